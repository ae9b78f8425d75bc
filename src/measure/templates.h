/* Importing PyTorch takes seconds, and every replicate needs new workers. So such a worker hands
 * over a template: a copy of itself from just after the import, which has run nothing. Later
 * workers are forked from that. */
#ifndef CX_MEASURE_TEMPLATES_H
#define CX_MEASURE_TEMPLATES_H

#include "measure/child.h"
#include "wire/message.h"

/* {0} is empty. */
struct templates {
    struct template *items;
    size_t count;
};

/* Keeps the template that came with the reply to `hello`, if there is one and it is the first. */
void templates_collect(struct templates *templates, const struct process *process,
                       struct child *worker, const json_t *reply);
bool templates_have(const struct templates *templates, const struct process *process);
/* Gives a worker that has yet to be greeted. It needs templates_have. */
int templates_fork(struct templates *templates, const struct process *process,
                   struct fork_purpose purpose, double timeout_s, struct child *worker,
                   struct error *err);
/* For one whose workers fail where a newly started one might not. No other takes its place. */
void templates_give_up(struct templates *templates, const struct process *process);
void templates_free(struct templates *templates);

#endif
