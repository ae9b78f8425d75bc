#include "cli/progress.h"

#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/messages.h"
#include "util/clock.h"
#include "util/mem.h"
#include "util/text.h"

enum { BAR_CELLS = 30 };
static const double REDRAW_S = 0.25;
/* Time for the terminal to finish its own drawing before anything is timed again. */
static const int64_t SETTLE_NS = 2000000;

bool bar_is_wanted(void)
{
    return messages_are_events() || (isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb"));
}

static void draw_on_terminal(struct bar *bar, const struct progress *progress)
{
    struct winsize size = {0};
    char line[160];

    if (isnan(progress->fraction)) {
        snprintf(line, sizeof line, "%s...", progress->stage);
    } else {
        int filled = (int)CLAMP(progress->fraction * BAR_CELLS, 0, BAR_CELLS),
            left = (int)fmin(ceil(progress->left_s), 1e9);

        snprintf(line, sizeof line, "[%.*s%*s] %3.0f%%  %d:%02d left  %s", filled,
                 "##############################", BAR_CELLS - filled, "", 100 * progress->fraction,
                 left / 60, left % 60, progress->stage);
    }
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    /* Padded rather than erased, so that no escape code is ever written. */
    int width = MIN((int)strlen(line), size.ws_col ? size.ws_col - 1 : (int)sizeof line);
    bar->width = MAX(bar->width, width);
    fprintf(stderr, "\r%-*.*s", bar->width, width, line);
    /* Back to the line's start, so that a note replaces the bar instead of following it. */
    fputc('\r', stderr);
}

void bar_draw(void *context, const struct progress *progress)
{
    struct bar *bar = context;

    if (!isnan(progress->fraction) && clock_seconds_since(bar->drawn_ns) < REDRAW_S)
        return;
    if (messages_are_events())
        messages_progress(progress);
    else
        draw_on_terminal(bar, progress);
    clock_sleep_ns(SETTLE_NS);
    /* A stage without a fraction is replaced by the next update at once, so it does not linger. */
    bar->drawn_ns = isnan(progress->fraction) ? 0 : clock_now_ns();
}

void bar_clear(struct bar *bar)
{
    if (bar->width)
        fprintf(stderr, "\r%*s\r", bar->width, "");
    *bar = (struct bar){0};
}
