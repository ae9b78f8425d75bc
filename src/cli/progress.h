/* A progress bar on standard error, where that is a terminal, or else progress as events. */
#ifndef CX_CLI_PROGRESS_H
#define CX_CLI_PROGRESS_H

#include "study/study.h"

/* {0} to begin with. */
struct bar {
    int64_t drawn_ns; /* 0 while nothing is on the screen */
    int width;
};

bool bar_is_wanted(void);
/* Usable as `show` in struct study, with a struct bar as the context. */
void bar_draw(void *context, const struct progress *progress);
void bar_clear(struct bar *bar);

#endif
