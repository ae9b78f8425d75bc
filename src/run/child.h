/* One worker process, seen from the supervisor. */
#ifndef CX_RUN_CHILD_H
#define CX_RUN_CHILD_H

#include <sys/types.h>

#include "run/worker_registry.h"
#include "wire/channel.h"

struct child {
    pid_t pid; /* 0 once it has ended */
    struct channel channel;
    int output_fd; /* a file, so that a talkative library never wakes the supervisor */
    FILE *chatter; /* where that output is passed on between requests; may be NULL */
    int lifeline_fd;
};

int child_start(struct child *child, const struct launch *launch, FILE *chatter, struct error *err);
/* Consumes the request, whose reply may hold that many `samples`. After a crash, a time-out or an
 * interruption the child has ended. */
int child_ask(struct child *child, json_t *request, size_t samples, double timeout_s,
              json_t **reply, struct error *err);
/* Returns only once it has stopped. */
void child_suspend(struct child *child);
void child_resume(struct child *child);
/* Lets it exit by itself if it does so promptly. */
void child_end(struct child *child);

#endif
