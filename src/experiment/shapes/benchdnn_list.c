/* A list of benchdnn's problems, or a command that runs some. As in benchdnn, an option holds for
 * the problems after it, until --reset. */
#include <string.h>

#include "experiment/shapes/list.h"
#include "util/mem.h"
#include "util/text.h"

struct reader {
    struct shape_list *list;
    bool has_driver; /* --conv or --deconv was given, so benchdnn's own defaults hold */
    bool transposed;
    const char *direction, *bias_type; /* NULL unless given */
    int64_t batch;                     /* 0 leaves each problem its own */
    struct names unused;               /* options that would change what is timed */
};

/* A quoted name may hold spaces. */
static size_t word_length(const char *at)
{
    size_t length = strcspn(at, " \t\n\"");

    if (at[length] == '"')
        length += 1 + strcspn(at + length + 1, "\"\n");
    return length + strcspn(at + length, " \t\n");
}

/* Moves to the start of the next word, or to the text's end. */
static void skip_blanks(const char **at, struct where *where)
{
    while (**at && strchr(" \t\n#", **at))
        where_advance(at, where, **at == '#' ? strcspn(*at, "\n") : 1);
}

/* A backslash at a word's end joins the next word to it, unless that is an option. A backslash by
 * itself only continues a shell's line, and gives "". */
static const char *take_word(const char **at, struct where *where)
{
    struct buffer word = {0};

    for (bool continues = true; continues;) {
        size_t length = word_length(*at);

        continues = length && (*at)[length - 1] == '\\';
        buffer_add(&word, *at, length - continues);
        where_advance(at, where, length);
        skip_blanks(at, where);
        continues &= length > 1 && **at != '-';
    }
    return buffer_finish(&word);
}

/* The length of the line up to and including "benchdnn", to skip a prompt or a numactl too. */
static size_t command_length(const char *line)
{
    for (const char *at = line; *at && !strchr("#\n", *at); at += strspn(at, " \t")) {
        const char *word = text_slice(at, word_length(at));

        at += strlen(word);
        if (text_equal(word, "benchdnn") || text_ends_with(word, "/benchdnn") ||
            text_ends_with(word, "benchdnn.exe"))
            return (size_t)(at - line);
    }
    return 0;
}

static int read_batch(struct reader *reader, const char *value, struct where where)
{
    char *end;

    reader->batch = strtoll(value, &end, 10);
    if (end > value && !*end && reader->batch >= 0 && reader->batch <= LAYER_SIZE_MAX)
        return CX_OK;
    error_describe(reader->list->err, where, "--mb takes one size here, not '%.40s'", value);
    return error_hinted(reader->list->err, CX_EINPUT,
                        "for several, put a line such as batch = 1, 32 in the experiment");
}

static int read_option(struct reader *reader, const char *word, struct where where)
{
    const char *name = text_slice(word, strcspn(word, "=")),
               *value = word + strlen(name) + (word[strlen(name)] != 0);

    if (text_equal(name, "--conv") || text_equal(name, "--deconv")) {
        reader->has_driver = true;
        reader->transposed = text_equal(name, "--deconv");
    } else if (text_equal(name, "--reset")) {
        reader->direction = reader->bias_type = NULL;
        reader->batch = 0;
    } else if (text_equal(name, "--mb")) {
        return read_batch(reader, value, where);
    } else if (text_equal(name, "--batch")) {
        error_describe(reader->list->err, where, "benchdnn's --batch is not followed");
        return error_hinted(reader->list->err, CX_EINPUT,
                            "name that file itself, as in shapes = %.200s", value);
    } else if (text_equal(name, "--bia-dt")) {
        reader->bias_type = value;
    } else if (text_equal(name, "--dir")) {
        reader->direction = text_lower(value);
        if (strchr(value, ',') || !text_starts_with(reader->direction, "fwd"))
            names_include(&reader->unused, word);
    } else if (!text_equal(name, "--mode") && !text_starts_with(name, "-v")) {
        names_include(&reader->unused, word);
    }
    return CX_OK;
}

/* benchdnn's default direction is FWD_B, which has a bias. A bare list says nothing of one. */
static bool has_bias(const struct reader *reader)
{
    if (reader->bias_type)
        return !text_equal(reader->bias_type, "undef");
    if (reader->direction)
        return strstr(reader->direction, "fwd_b") || strstr(reader->direction, "bwd_wb");
    return reader->has_driver;
}

static int read_problem(const struct reader *reader, const char *word, struct where where)
{
    struct layer layer;
    const char *name;

    TRY(benchdnn_parse(word, reader->transposed, where, &layer, &name, reader->list->err));
    if (reader->batch)
        layer.input.at[0] = reader->batch;
    layer.bias = has_bias(reader);
    return shape_list_add(reader->list, &layer, NO_ORIGIN, name, 1, where);
}

int read_benchdnn_list(struct shape_list *list, const char *text)
{
    struct reader reader = {list};
    struct where where = {list->path, 1, 1};
    int rc = CX_OK, last_line = 0;

    for (skip_blanks(&text, &where); rc == CX_OK && *text; skip_blanks(&text, &where)) {
        if (where.line != last_line) {
            last_line = where.line;
            where_advance(&text, &where, command_length(text));
            continue;
        }
        struct where start = where;
        const char *word = take_word(&text, &where);
        if (*word)
            rc = *word == '-' ? read_option(&reader, word, start)
                              : read_problem(&reader, word, start);
    }
    if (reader.unused.count)
        shape_list_note(list,
                        text_format("%zu of benchdnn's options %s left out: %.400s; set "
                                    "direction, dtype and layout in the experiment",
                                    reader.unused.count, reader.unused.count == 1 ? "is" : "are",
                                    text_join(reader.unused.items, " ")));
    names_free(&reader.unused);
    return rc;
}
