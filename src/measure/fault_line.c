#include "measure/fault_line.h"

#include <glib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/mem.h"
#include "util/text.h"

/* The stack is printed from a signal handler, so it comes at once unless the machine is swamped. */
enum { TAIL_BYTES = 64 << 10, LOOKS = 50, BETWEEN_LOOKS_NS = 20000000 };

/* faulthandler writes each character that is not printable ASCII as an escape. */
static const char *as_printed(const char *file)
{
    struct buffer text = {0};

    for (size_t length; *file; file += length) {
        length = MAX(text_sequence_length(file), 1);
        unsigned point = length > 1 ? g_utf8_get_char(file) : (unsigned char)*file;

        if (point >= ' ' && point <= '~')
            buffer_add(&text, file, 1);
        else
            buffer_printf(&text,
                          point <= 0xff     ? "\\x%02x"
                          : point <= 0xffff ? "\\u%04x"
                                            : "\\U%08x",
                          point);
    }
    return buffer_finish(&text);
}

/* faulthandler prints the innermost frame first, as `File "F", line N in NAME`. An ordinary
 * traceback has a comma after N, and so does not match. */
const char *fault_line_read(int output_fd, const struct source *code)
{
    static char tail[TAIL_BYTES + 1];
    const char *frame = text_format("File \"%s\", line ", as_printed(code->file));
    ssize_t length =
        pread(output_fd, tail, TAIL_BYTES, MAX(lseek(output_fd, 0, SEEK_END) - TAIL_BYTES, 0));
    char *end = tail + MAX(length, 0);

    *end = '\0';
    for (char *at = tail; (at = memmem(at, (size_t)(end - at), frame, strlen(frame)));) {
        long line = strtol(at + strlen(frame), &at, 10);

        if (text_starts_with(at, " in "))
            return text_format("%s:%ld", code->path, line);
    }
    return NULL;
}

const char *fault_line_ask(pid_t worker, int output_fd, const struct source *code)
{
    const char *place = NULL;

    kill(worker, SIGUSR1);
    for (int look = 0; !place && look < LOOKS; look++) {
        clock_sleep_ns(BETWEEN_LOOKS_NS);
        place = fault_line_read(output_fd, code);
    }
    return place;
}
