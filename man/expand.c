/* Copies a manual page from standard input. In place of a line such as @KEYS@ it writes that list
 * from the program's own tables, so that each item is described in one place. */
#include <ctype.h>
#include <string.h>

#include "analyze/findings/findings.h"
#include "experiment/key_help.h"
#include "explain/causes/cause.h"
#include "model/pytorch_names.h"
#include "util/text.h"

enum { SOURCE_WIDTH = 76 };

/* A sentence to a line, and no line too long, as roff likes its input. */
static void put_text(const char *text)
{
    for (size_t column = 0; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");

        if (column && column + length > SOURCE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        fputs(column ? " " : *text == '.' || *text == '\'' ? "\\&" : "", stdout);
        for (size_t i = 0; i < length; i++)
            fputs(text[i] == '-' ? "\\-" : text_slice(text + i, 1), stdout);
        text += length;
        column += length + 1;
        if (!*text || (length > 1 && text[-1] == '.' && text[-2] != '.')) {
            putchar('\n');
            column = 0;
        }
    }
}

static void put_key(const struct key *key)
{
    printf(".TP\n.B %s\n", key->name);
    put_text(text_format("%c%s.", toupper((unsigned char)*key->summary), key->summary + 1));
    if (key->manual)
        put_text(key->manual);
    put_text(pytorch_names_describe(key->name));
    if (key->home == HOME_PROCESS)
        put_text("Each value runs in a worker process of its own.");
    puts(".br");
    put_text(text_format("Values: %s. Default: %s.", key_allowed(key),
                         key->initial ? key->initial : "see above"));
    printf(".br\nExample:\n\\fI%s = %s\\fP\n", key->name, key->example);
}

static void put_keys(void)
{
    EACH_KEY (key) {
        if (key == keys_all() || key->group != key[-1].group)
            printf(".SS The %s keys\n", key_group_names[key->group]);
        put_key(key);
    }
}

static void put_item(const char *name, const char *text)
{
    printf(".TP\n.B %s\n", name);
    put_text(text);
}

static void put_timers(void)
{
    for (const struct timer *const *timer = all_timers; *timer; timer++)
        put_item((*timer)->name, text_format("%s%s", (*timer)->manual,
                                             (*timer)->needs_device_clock ? " It needs a GPU."
                                             : (*timer)->needs_torch ? " It needs backend = torch."
                                                                     : ""));
}

static void put_findings(void)
{
    for (const struct finding_kind *const *kind = finding_kinds; *kind; kind++)
        put_item((*kind)->name, (*kind)->manual);
}

static void put_cell(const char *text, const char *end)
{
    put_text(text ? text : "None.");
    printf("T}%s", end);
}

static void put_causes(void)
{
    puts(".na\n.nh\n.TS\nlbw(21) lbw(21) lbw(23)\nlw(21) lw(21) lw(23).\n"
         "Cause and meaning\tControl\tOther evidence");
    for (const struct cause *const *cause = all_causes; *cause; cause++) {
        printf("_\nT{\n\\fB%s\\fP:\n", (*cause)->name);
        put_cell((*cause)->meaning, "\tT{\n");
        put_cell((*cause)->control, "\tT{\n");
        put_cell((*cause)->other_evidence, "\n");
    }
    puts(".TE\n.hy\n.ad");
}

int main(void)
{
    for (char line[512]; fgets(line, sizeof line, stdin);) {
        if (text_equal(line, "@KEYS@\n"))
            put_keys();
        else if (text_equal(line, "@TIMERS@\n"))
            put_timers();
        else if (text_equal(line, "@FINDINGS@\n"))
            put_findings();
        else if (text_equal(line, "@CAUSES@\n"))
            put_causes();
        else
            fputs(line, stdout);
    }
    return fflush(stdout) != 0;
}
