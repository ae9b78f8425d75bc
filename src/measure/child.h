/* One worker process, seen from the supervisor. */
#ifndef CX_MEASURE_CHILD_H
#define CX_MEASURE_CHILD_H

#include <sys/types.h>

#include "measure/worker_registry.h"
#include "wire/channel.h"

/* A process that a child has forked is handed over as its channel, its output and its lifeline. */
enum { HANDED_FDS = 3 };

struct child {
    pid_t pid; /* 0 once it has ended */
    struct channel channel;
    int output_fd; /* a file, so that a talkative library never wakes the supervisor */
    FILE *chatter; /* where that output is passed on between requests; may be NULL */
    int lifeline_fd;
    const struct code *code; /* the user's, once it runs that; else NULL */
    int handed[HANDED_FDS];  /* descriptors that came with its replies */
    size_t handed_count;
};

int child_start(struct child *child, const struct launch *launch, FILE *chatter, struct error *err);
/* Consumes the request, whose reply may hold that many `samples`. After a crash, a time-out or an
 * interruption the child has ended. */
int child_ask(struct child *child, json_t *request, size_t samples, double timeout_s,
              json_t **reply, struct error *err);
/* The same, for a request whose reply may hand over a new process. */
int child_ask_for_offspring(struct child *child, json_t *request, double timeout_s, json_t **reply,
                            struct error *err);
/* Takes over the process with that number, which `parent` has just handed over. False if there is
 * none, or it has not become a child of ours, as behind a relay or in a container. */
bool child_adopt(struct child *child, struct child *parent, pid_t pid);
/* Returns only once it has stopped. */
void child_suspend(struct child *child);
void child_resume(struct child *child);
/* Lets it exit by itself if it does so promptly. */
void child_end(struct child *child);

#endif
