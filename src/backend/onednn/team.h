/* The OpenMP threads on which oneDNN runs, and the instructions that it may use. */
#ifndef CX_ONEDNN_TEAM_H
#define CX_ONEDNN_TEAM_H

#include "model/visit.h"

/* Carries out `threads`, `pin`, `ftz` and `isa`. It must come before any other call to oneDNN. */
int team_start(const struct process *process, int64_t first_cpu, struct worker_info *info,
               struct error *err);
/* Every thread reads a share of the buffer, and so clears its own core's caches too. */
void team_sweep(const char *buffer, size_t bytes);

#endif
