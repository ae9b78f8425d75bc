/* Copies convexp.exp.5.in from standard input, writing the key table in place of @KEYS@. */
#include <ctype.h>
#include <string.h>

#include "spec/keys.h"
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
    if (key_belongs_to_process(key))
        put_text("Each value runs in a worker process of its own.");
    puts(".br");
    put_text(text_format("Values: %s. Default: %s.", key_allowed(key),
                         key->initial ? key->initial : "see above"));
    printf(".br\nExample:\n\\fI%s = %s\\fP\n", key->name, key->example);
}

int main(void)
{
    for (char line[512]; fgets(line, sizeof line, stdin);) {
        if (!text_starts_with(line, "@KEYS@")) {
            fputs(line, stdout);
            continue;
        }
        for (const struct key *key = keys; key < keys + key_count; key++) {
            if (key == keys || key->group != key[-1].group)
                printf(".SS The %s keys\n", key_group_names[key->group]);
            put_key(key);
        }
    }
    return fflush(stdout) != 0;
}
