/* GitHub's Markdown, kept short enough for one comment in an issue tracker. */
#include <ctype.h>
#include <string.h>

#include "report/pages/page.h"
#include "util/mem.h"
#include "util/text.h"

enum { LONGEST_TEXT = 600, LONGEST_CELL = 100, LONGEST_CODE = 6000 };

static size_t whole_characters(const char *text, size_t most)
{
    size_t length = strnlen(text, most);

    while (length && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

/* Escapes only what Markdown would interpret, so that names like ops_per_iter stay readable. */
static bool needs_escape(const char *start, const char *at)
{
    size_t digits = strspn(start, "0123456789");

    if (*at == '_')
        return at == start || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    if (*at == ']')
        return at[1] == '(' || at[1] == '[' || at[1] == ':';
    return strchr("\\`*<>|&~$#@", *at) || (at == start && strchr("-+=", *at) && at[1]) ||
           (digits && at == start + digits && strchr(".)", *at) && at[1] == ' ');
}

static void put_text(FILE *out, const char *text, size_t most)
{
    text = text_printable(text);
    size_t length = whole_characters(text, most);
    for (const char *at = text; at < text + length; at++)
        fprintf(out, "%s%c", needs_escape(text, at) ? "\\" : "", *at);
    fputs(text[length] ? "..." : "", out);
}

static void markdown_text(FILE *out, const char *text)
{
    put_text(out, text, LONGEST_TEXT);
}

static void markdown_begin(FILE *out, const char *title)
{
    fputs("## ", out);
    markdown_text(out, title);
    fputs("\n\n", out);
}

static void markdown_table(FILE *out, const struct grid *grid, const bool *column_is_used)
{
    const struct grid_cell *end = grid->cells + grid->count;
    bool heading = true;

    for (const struct grid_cell *cell = grid->cells; cell < end; cell++) {
        if (column_is_used[cell->column]) {
            fputs("| ", out);
            put_text(out, cell->text,
                     cell->alignment == ALIGN_SPILL ? LONGEST_TEXT / 2 : LONGEST_CELL);
            fputc(' ', out);
        }
        if (cell + 1 < end && cell[1].column)
            continue;
        fputs("|\n", out);
        for (const struct grid_cell *head = grid->cells; heading && head <= cell; head++)
            fputs(!column_is_used[head->column]    ? ""
                  : head->alignment == ALIGN_RIGHT ? "|--:"
                                                   : "|---",
                  out);
        fputs(heading ? "|\n" : "", out);
        heading = false;
    }
    fputc('\n', out);
}

/* The block is indented, not fenced, because the text could close a fence. */
static void markdown_code(FILE *out, const char *text)
{
    const char *end = text + whole_characters(text, LONGEST_CODE);

    for (const char *at = text; at < end;) {
        size_t length = MIN(strcspn(at, "\n"), (size_t)(end - at));

        fprintf(out, "%s%s\n", length ? "    " : "", text_printable(text_slice(at, length)));
        at += length + 1;
    }
    fputs(*end ? "    ...\n\n" : "\n", out);
}

const struct markup markdown_markup = {.heading = {"### ", "\n\n"},
                                       .paragraph = {"", "\n\n"},
                                       .list = {"", "\n"},
                                       .item = {"- ", "\n"},
                                       .end = "Reported by convexp " PACKAGE_VERSION
                                              ". report.html, beside the run, has the plots.\n",
                                       .begin = markdown_begin,
                                       .text = markdown_text,
                                       .table = markdown_table,
                                       .code = markdown_code,
                                       .most_rows = 41,
                                       .most_items = 12};
