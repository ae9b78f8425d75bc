#include "run/first_release_text.h"

#include <string.h>

#include "util/mem.h"
#include "util/text.h"

/* Moves `*text` past the prefix, if it has it. */
static bool skip(const char **text, const char *prefix)
{
    bool found = text_starts_with(*text, prefix);

    *text += found ? strlen(prefix) : 0;
    return found;
}

/* One path, as the PyTorch worker names it: "oneDNN", "native:Slow2d", "generated code". */
static struct library_use path_of_torch(const char *path, const char *torch_version,
                                        const char *worker, const struct facts *machine)
{
    static const struct fact libraries[] = {{"native", "PyTorch"},
                                            {"depthwise", "PyTorch depthwise"},
                                            {"generated", "Inductor"},
                                            {"matrix", "BLAS"}};
    const char *kind = text_slice(path, strcspn(path, ": "));
    struct library_use use = {.library = kind,
                              .algorithm = strpbrk(path, ":(") ? text_intern(path) : NULL};

    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (text_equal(libraries[i].name, kind))
            use.library = libraries[i].value;
    if (text_starts_with(use.library, "PyTorch"))
        use.version = torch_version;
    /* Not cuDNN's: that release took it from a text in which 9.19 reads as 91.9. */
    if (text_equal(use.library, "oneDNN"))
        use.version = facts_get(machine, text_format("%s.onednn", worker));
    return use;
}

void first_release_read_implementation(struct point *point, const struct facts *machine)
{
    struct implementation *implementation = &point->implementation;
    const char *worker = process_name(&point->settings.process), *rest = implementation->name;
    const char *library = facts_get(machine, worker); /* "oneDNN 2.6.3" */

    if (implementation->library_count || !rest || !library)
        return;
    const char *space = strrchr(library, ' '), *version = space ? text_intern(space + 1) : NULL;
    implementation->framework = text_starts_with(library, "PyTorch") ? "PyTorch" : NULL;
    skip(&rest, "compiled ");
    while (rest) {
        const char *next = strstr(rest, ", then "),
                   *layer = next ? text_slice(rest, (size_t)(next - rest)) : text_intern(rest);
        struct library_use use = {.library = space ? text_slice(library, (size_t)(space - library))
                                                   : library,
                                  .version = version,
                                  .algorithm = layer};

        if (implementation->framework && skip(&layer, "pad + "))
            APPEND(
                implementation->libraries, implementation->library_count,
                (struct library_use){.library = "PyTorch", .version = version, .algorithm = "pad"});
        APPEND(implementation->libraries, implementation->library_count,
               implementation->framework ? path_of_torch(layer, version, worker, machine) : use);
        rest = next ? next + strlen(", then ") : NULL;
    }
}

/* Where the next item of "work (a reason), cache (another)" begins, after the "), ". A reason may
 * hold commas and brackets of its own, so only a cause's name marks the place. */
static const char *next_item(const char *text)
{
    static const char *const causes[] = {
        "work",  "implementation", "subnormals", "cache",  "page_faults", "idle", "threads",
        "setup", "reorder",        "launch",     "clocks", "framework",   NULL};

    while ((text = strstr(text, "), "))) {
        text += strlen("), ");
        size_t length = strcspn(text, " ");
        if (text_starts_with(text + length, " (") &&
            text_find(causes, text_slice(text, length)) >= 0)
            return text;
    }
    return NULL;
}

static void read_items(struct explanation *explanation, const char *item, bool ruled_out)
{
    while (item && strstr(item, " (")) {
        const char *reason = strstr(item, " (") + strlen(" ("), *next = next_item(reason);
        const char *end = next ? next - strlen("), ") : strrchr(reason, ')');

        APPEND(explanation->unnamed, explanation->unnamed_count,
               (struct unnamed_cause){
                   .cause = text_slice(item, strcspn(item, " ")),
                   .ruled_out = ruled_out,
                   .reason = text_slice(reason, end ? (size_t)(end - reason) : strlen(reason))});
        item = next;
    }
}

void first_release_read_remarks(struct explanation *explanation, const char *remarks)
{
    struct names lines = {0};

    names_split(&lines, remarks, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        bool ruled_out = skip(&line, "Ruled out: ");

        if (ruled_out || skip(&line, "Left open: "))
            read_items(explanation, line, ruled_out);
    }
    names_free(&lines);
}
