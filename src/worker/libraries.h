/* Where the shared libraries of this process were found. NVIDIA's others lie near them. */
#ifndef CX_WORKER_LIBRARIES_H
#define CX_WORKER_LIBRARIES_H

/* The path of a loaded library whose file name starts so; NULL if there is none. */
const char *libraries_find_loaded(const char *prefix);

#endif
