/* The tables of commands and options, and the parser that walks them. */
#include <string.h>

#include "cli/cli.h"
#include "util/mem.h"
#include "util/path.h"

#define TAKES(option) (1U << OPTION_##option)
#define EXPERIMENT_OPTIONS (TAKES(SET) | TAKES(WORKER) | TAKES(JSON))

#define RUN_OPTIONS (EXPERIMENT_OPTIONS | TAKES(OUTPUT) | TAKES(NO_PLOTS) | TAKES(POINT))

const struct option_row option_rows[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"-o", "DIR",
                       "write here, not to results/NAME/TIMESTAMP or the run's directory"},
    [OPTION_SET] = {"--set", "KEY=VALUE", "override a key of the experiment; may be repeated"},
    [OPTION_WORKER] = {"--worker", "NAME=COMMAND", "add a back end, for backend = NAME"},
    [OPTION_NO_PLOTS] = {"--no-plots", NULL, "draw nothing"},
    [OPTION_UNIT] = {"--unit", "UNIT",
                     "of times for which the file names none: ns, us, ms, s, min or h"},
    [OPTION_SAVE] = {"--save", "DIR", "write each point's tensors as ID-input.npy and so on"},
    [OPTION_POINT] = {"--point", "ID",
                      "also draw this point's samples and distribution; a list, or all"},
    [OPTION_JSON] = {"--json", NULL, "print JSON"},
    [OPTION_CSV] = {"--csv", NULL, "print CSV, one row for each point"},
    [OPTION_SAMPLES] = {"--samples", NULL, "print CSV, one row for each sample"},
};

const struct command commands[] = {
    {"run", "FILE.exp", RUN_OPTIONS, command_run,
     "measure, analyse and draw; the word run may be left out"},
    {"explain", "FILE.exp|DIR", RUN_OPTIONS, command_explain,
     "find the cause of each difference by control experiments"},
    {"check", "FILE.exp", EXPERIMENT_OPTIONS, command_check,
     "list the points, and measure nothing"},
    {"verify", "FILE.exp", EXPERIMENT_OPTIONS | TAKES(SAVE), command_verify,
     "run each point once against a float64 reference"},
    {"report", "DIR", TAKES(JSON) | TAKES(CSV) | TAKES(SAMPLES), command_report,
     "analyse a stored run again"},
    {"plot", "DIR", TAKES(OUTPUT) | TAKES(POINT), command_plot, "redraw a stored run's figures"},
    {"analyze", "FILE",
     TAKES(SET) | TAKES(JSON) | TAKES(OUTPUT) | TAKES(NO_PLOTS) | TAKES(POINT) | TAKES(UNIT),
     command_analyze, "analyse other tools' timings: numbers, CSV or JSON"},
    {"doctor", NULL, TAKES(WORKER) | TAKES(JSON), command_doctor,
     "show the back ends, the clock and sources of noise"},
    {0},
};

static int usage_error(struct error *err, const char *message, const char *nearest)
{
    error_describe(err, (struct where){0}, "%s", message);
    if (nearest)
        return error_hinted(err, CX_EINPUT, "did you mean '%s'?", nearest);
    return error_hinted(err, CX_EINPUT, "convexp --help lists the commands and their options");
}

static int unknown_option(const char *name, struct error *err)
{
    const char *names[OPTION_COUNT + 1] = {0};

    for (size_t i = 0; i < OPTION_COUNT; i++)
        names[i] = option_rows[i].name;
    return usage_error(err, text_format("unknown option %s", name), text_nearest(names, name));
}

/* `*at` is left on the last argument used. */
static int parse_option(char ***at, struct invocation *invocation, struct error *err)
{
    const char *word = **at, *end = word[1] == '-' ? strchrnul(word, '=') : word + 2;
    const char *name = text_slice(word, (size_t)(end - word)),
               *value = *end ? end + (*end == '=') : NULL;

    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const struct option_row *row = &option_rows[option];

        if (!text_equal(row->name, name))
            continue;
        if (!row->argument && value)
            return usage_error(err, text_format("%s takes no value", name), NULL);
        if (row->argument && !value)
            value = *++*at;
        if (row->argument && (!value || !*value))
            return usage_error(
                err, text_format("%s needs a value: %s %s", name, name, row->argument), NULL);
        names_add(&invocation->options[option], value ? value : name);
        return CX_OK;
    }
    return unknown_option(word[1] == '-' ? name : word, err);
}

/* A first word that is no command is the file for `run`, unless it looks like a slip for one. */
static int choose_command(const struct names *words, const struct command **command, size_t *used,
                          struct error *err)
{
    struct names names = {0};

    for (*command = commands; (*command)->name; ++*command)
        names_add(&names, (*command)->name);
    int found = text_find(names.items, words->items[0]);
    const char *nearest = text_nearest(names.items, words->items[0]);
    names_free(&names);
    *command = &commands[MAX(found, 0)];
    *used = found >= 0;
    if (found < 0 && !path_exists(words->items[0]) && !strpbrk(words->items[0], "./"))
        return usage_error(
            err, text_format("'%s' is neither a command nor a file", words->items[0]), nearest);
    return CX_OK;
}

static int check_invocation(const struct names *words, const struct command **out,
                            struct invocation *invocation, struct error *err)
{
    size_t used, forms = 0;

    if (!words->count)
        return usage_error(
            err, "name an experiment file, as in: convexp experiments/refresh_rate.exp", NULL);
    TRY(choose_command(words, out, &used, err));
    const struct command *command = *out;
    if (command->operand && words->count == used)
        return usage_error(err, text_format("%s needs its %s", command->name, command->operand),
                           NULL);
    invocation->operand = command->operand ? words->items[used++] : NULL;
    if (words->count > used)
        return usage_error(
            err, text_format("%s does not expect '%s'", command->name, words->items[used]), NULL);
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (invocation->options[option].count && !(command->options & 1U << option))
            return usage_error(
                err, text_format("%s does not take %s", command->name, option_rows[option].name),
                NULL);
        forms += option >= OPTION_JSON && invocation->options[option].count;
    }
    return forms > 1 ? usage_error(err, "give only one of --json, --csv and --samples", NULL)
                     : CX_OK;
}

int cli_parse(int argc, char **argv, const struct command **command, struct invocation *invocation,
              struct error *err)
{
    struct buffer line = {0};
    struct names words = {0};
    bool only_words = false, answered = false;
    int rc = CX_OK;

    buffer_printf(&line, "convexp");
    for (int i = 1; i < argc; i++)
        buffer_printf(&line, " %s", path_shell_quote(argv[i]));
    invocation->command_line = buffer_finish(&line);
    for (char **at = argv + 1; rc == CX_OK && !answered && at < argv + argc; at++) {
        if (only_words || (*at)[0] != '-' || !(*at)[1]) {
            names_add(&words, *at);
        } else if (text_equal(*at, "--")) {
            only_words = true;
        } else if (text_equal(*at, "--help") || text_equal(*at, "-h")) {
            cli_print_help(stdout);
            answered = true;
        } else if (text_equal(*at, "--version")) {
            puts("convexp " PACKAGE_VERSION);
            answered = true;
        } else {
            rc = parse_option(&at, invocation, err);
        }
    }
    *command = NULL;
    if (rc == CX_OK && !answered)
        rc = check_invocation(&words, command, invocation, err);
    names_free(&words);
    return rc;
}

const char *cli_option(const struct invocation *invocation, enum option option)
{
    const struct names *values = &invocation->options[option];

    return values->count ? values->items[values->count - 1] : NULL;
}

void cli_free(struct invocation *invocation)
{
    for (enum option option = 0; option < OPTION_COUNT; option++)
        names_free(&invocation->options[option]);
}
