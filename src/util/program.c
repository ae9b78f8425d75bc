#include "util/program.h"

#include <glib.h>
#include <string.h>

#include "util/mem.h"

const char *program_find(const char *name)
{
    g_autofree char *found = g_find_program_in_path(name);
    g_autofree char *absolute = found ? g_canonicalize_filename(found, NULL) : NULL;

    return text_intern(absolute);
}

const char *program_quote(const char *word)
{
    bool is_plain =
        *word && !word[strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+=/.,:%@")];
    g_autofree char *quoted = g_shell_quote(word);

    return text_intern(is_plain ? word : quoted);
}

static const char *last_line(const char *text)
{
    const char *line = strrchr(text, '\n') ? strrchr(text, '\n') : text;

    return *text ? text_trimmed(line, strlen(line)) : "it gave no reason";
}

int program_call(const struct names *arguments, const char *directory, const char **said,
                 struct error *err)
{
    /* PATH is searched here, since a relative entry must not be looked for inside `directory`. */
    const char *name = arguments->items[0], *program = program_find(name);
    g_autofree char *output = NULL, *errors = NULL;
    g_autoptr(GError) problem = NULL;
    int status;

    *said = "";
    if (!program)
        return error_set(err, CX_EUNSUPPORTED, "%s is not installed", name);
    g_autofree char **argv = mem_copy(arguments->items, arguments->count + 1, sizeof *argv);
    argv[0] = (char *)program;
    if (!g_spawn_sync(directory, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, &errors, &status,
                      &problem))
        return error_set(err, CX_EFAIL, "%s failed: %s", name, problem->message);
    *said = text_intern(g_strstrip(output));
    if (status != 0)
        return error_set(err, CX_EFAIL, "%s failed: %s", name,
                         last_line(*g_strstrip(errors) ? errors : output));
    return CX_OK;
}
