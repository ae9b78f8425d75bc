/* One entry point for each parser written here. libFuzzer drives them, and `make check` replays the
 * corpus, which keeps every input that once caused a crash. */
#ifndef CX_TESTS_FUZZ_TARGETS_H
#define CX_TESTS_FUZZ_TARGETS_H

#include <stddef.h>

/* The bytes are in the file at `path` too, and end in a NUL that `size` does not count. Returns
 * whether they were accepted. */
typedef int fuzz_target(const char *bytes, size_t size, const char *path);

extern const char *const fuzz_names[];
int fuzz_run(const char *name, const void *bytes, size_t size);

#endif
