#include "cli/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "report/exports/json_values.h"
#include "util/interrupt.h"
#include "util/text.h"

static int events_fd = -1;

int messages_send_to(const char *descriptor, struct error *err)
{
    char *end;
    long fd = strtol(descriptor, &end, 10);

    /* Workers must not inherit it, or the reader would see no end of file until they exit too. */
    if (*end || fd <= STDERR_FILENO || fd > INT_MAX || fcntl((int)fd, F_SETFD, FD_CLOEXEC) != 0) {
        error_describe(err, (struct where){0}, "--events cannot be '%.40s'", descriptor);
        return error_hinted(err, CX_EINPUT, "give an open file descriptor, as in --events 3 3>log");
    }
    events_fd = (int)fd;
    return CX_OK;
}

bool messages_are_events(void)
{
    return events_fd >= 0;
}

/* A reader that has gone, such as a notebook's restarted kernel, stops the run as Ctrl-C would. */
static void send_event(const char *kind, json_t *value)
{
    json_t *event = json_pack("{s:o}", kind, value);
    char *line = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(6));

    if (dprintf(events_fd, "%s\n", line) < 0 && errno == EPIPE && !interrupt_requested())
        raise(SIGINT);
    free(line);
    json_decref(event);
}

void cli_say(const char *kind, const char *text)
{
    fflush(stdout);
    if (messages_are_events())
        send_event(kind, json_of_string(text));
    else
        fprintf(stderr, "%s: %s\n", kind, text_printable(text));
}

void messages_progress(const struct progress *progress)
{
    send_event("progress", json_pack("{s:o, s:o, s:o}", "stage", json_of_string(progress->stage),
                                     "fraction", json_of_number(progress->fraction), "seconds_left",
                                     json_of_number(progress->left_s)));
}

static json_t *error_object(const struct error *err)
{
    const char *hint = err->example ? text_format("%s\n\n%s", err->hint, err->example) : err->hint;

    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "file", json_of_string(err->where.file), "line",
                     err->where.line ? json_integer(err->where.line) : json_null(), "column",
                     err->where.column ? json_integer(err->where.column) : json_null(), "message",
                     json_of_string(err->message), "hint", json_of_string(*hint ? hint : NULL));
}

void messages_fail(const struct error *err, bool as_json)
{
    if (as_json)
        json_print(stdout, json_pack("{s:o}", "error", error_object(err)));
    if (messages_are_events())
        send_event("error", error_object(err));
    else
        error_print(stderr, err);
}
