/* Finds where this process's shared libraries are, so that others can be looked for nearby. */
#ifndef CX_WORKER_LIBRARIES_H
#define CX_WORKER_LIBRARIES_H

/* The path of a loaded library whose file name starts with `prefix`, or NULL. */
const char *libraries_find_loaded(const char *prefix);

#endif
