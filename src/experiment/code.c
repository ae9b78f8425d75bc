#include "experiment/code.h"

#include <ctype.h>
#include <glib.h>
#include <string.h>

#include "util/decode.h"
#include "util/mem.h"
#include "util/path.h"
#include "util/pattern.h"

#define CASE_PREFIX "case_"

static const char EXAMPLE[] =
    "    import torch\n\n"
    "    def case_plain(batch=8):\n"
    "        model = torch.nn.Conv2d(64, 64, 3).eval()          # not timed\n"
    "        return model, (torch.randn(batch, 64, 56, 56),)    # the callable, and its arguments\n"
    "\n"
    "    def case_other():\n"
    "        x = torch.randn(512, 512)\n"
    "        return lambda: x @ x                               # or a callable alone\n";

bool code_is_path(const char *path)
{
    return text_ends_with(text_lower(path), ".py");
}

int code_load(struct source *code, const char *path, struct error *err)
{
    SCOPED(buffer) text = {0};

    TRY(decode_file(path, DOCUMENT_BYTES_MAX, &text, err));
    *code = (struct source){
        .path = text_intern(path), .file = path_absolute(path), .text = text_intern(text.data)};
    return CX_OK;
}

size_t code_name_length(const char *text)
{
    const unsigned char *end = (const unsigned char *)text;

    while (isalnum(*end) || *end == '_' || *end >= 0x80)
        end++;
    return (size_t)((const char *)end - text);
}

/* Skips the comment, the string or the single character at `at`. */
static const char *skip(const char *at)
{
    if (*at == '#')
        return strchrnul(at, '\n');
    if (*at != '"' && *at != '\'')
        return at + 1;
    size_t quotes = at[1] == *at && at[2] == *at ? 3 : 1;
    const char *end = at + quotes;

    while (*end && strncmp(end, at, quotes) != 0 && (quotes == 3 || *end != '\n'))
        end += *end == '\\' && end[1] ? 2 : 1;
    return *end == *at ? end + quotes : end;
}

/* The case that the line defines, or NULL. */
static const char *case_defined_by(const char *line)
{
    if (!text_starts_with(line, "def"))
        return NULL;
    return pattern_find("^def[ \t]+" CASE_PREFIX "\\K" NAME_LETTER "+", line, strcspn(line, "\n"));
}

/* Python keeps only the last of two functions with one name, which is seldom what was meant. */
static int find_cases(const struct source *code, struct section **cases, size_t *count,
                      struct error *err)
{
    struct where where = {code->path, 1, 1};

    for (const char *at = code->text; *at;) {
        const char *name = at == code->text || at[-1] == '\n' ? case_defined_by(at) : NULL;

        for (size_t i = 0; name && i < *count; i++)
            if ((*cases)[i].name == name)
                return error_at(err, CX_EINPUT, where, "line %d already defines case_%.80s",
                                (*cases)[i].where.line, name);
        if (name)
            APPEND(*cases, *count, (struct section){.name = name, .where = where, .layers = 1});
        for (const char *next = skip(at); at < next; at++)
            where.line += *at == '\n';
    }
    return CX_OK;
}

/* A case need not come from a plain def, so any mention of its name is accepted here. */
static bool mentions(const struct source *code, const char *name)
{
    const char *function = text_format(CASE_PREFIX "%s", name);

    for (const char *at = code->text; (at = strstr(at, function)); at++)
        if (code_name_length(at) == strlen(function))
            return true;
    return false;
}

static int check_calls(const struct section *section, const struct source *code,
                       const struct names *defined, struct error *err)
{
    const struct binding *call = section_find(section, key_find("call"), 0);

    if (call && !code->text) {
        error_describe(err, call->where, "call names a case of a Python file, and none was given");
        return error_hinted(err, CX_EINPUT, "add --code FILE.py");
    }
    for (size_t i = 0; call && i < call->count; i++) {
        if (!mentions(code, call->values[i].text)) {
            error_describe(err, call->where, "%s has no function case_%.80s", code->path,
                           call->values[i].text);
            return defined->count ? error_hinted(err, CX_EINPUT, "its cases are: %s",
                                                 text_join(defined->items, ", "))
                                  : CX_EINPUT;
        }
    }
    return CX_OK;
}

static int check_all_calls(const struct document *document, const struct source *code,
                           const struct names *defined, struct error *err)
{
    const struct section *shared[] = {&document->top, &document->on_cpu, &document->on_gpu,
                                      &document->overrides};

    for (size_t i = 0; i < COUNT_OF(shared); i++)
        TRY(check_calls(shared[i], code, defined, err));
    for (size_t i = 0; i < document->case_count; i++)
        TRY(check_calls(&document->cases[i], code, defined, err));
    return CX_OK;
}

static int add_cases(struct document *document, const struct source *code,
                     const struct section *cases, const struct names *names, struct error *err)
{
    if (!names->count) {
        error_describe(err, (struct where){.file = code->path},
                       "there is no top-level function case_NAME, so nothing can be timed");
        err->example = EXAMPLE;
        return error_hinted(err, CX_EINPUT,
                            "write one for each variant, which returns what is to be timed:");
    }
    /* The experiment's own cases are then tried with each of the code's. */
    if (document->case_count)
        return document_add_first_axis(document, "call", names->items, err);
    for (size_t i = 0; i < names->count; i++) {
        struct section section = cases[i];
        struct binding call = {.key = key_find("call"), .where = section.where};

        APPEND(call.values, call.count,
               (struct value){.kind = VALUE_WORD, .label = section.name, .text = section.name});
        APPEND(section.bindings, section.count, call);
        APPEND(document->cases, document->case_count, section);
    }
    return CX_OK;
}

int code_join(struct document *document, const struct source *code, struct names *notes,
              struct error *err)
{
    g_autofree struct section *cases = NULL;
    SCOPED(names) names = {0};
    size_t count = 0;

    if (code->text)
        TRY(find_cases(code, &cases, &count, err));
    for (size_t i = 0; i < count; i++)
        names_add(&names, cases[i].name);
    if (text_find(document->appearance.items, "call") >= 0)
        return check_all_calls(document, code, &names, err);
    if (!code->text)
        return CX_OK;
    if (text_find(document->appearance.items, "kernel") >= 0 ||
        text_find(document->appearance.items, "shapes") >= 0)
        names_add(notes, text_format("the cases of %s take the place of the layer in %s",
                                     code->path, document->path));
    return add_cases(document, code, cases, &names, err);
}
