/* The command line: options, commands, and what the commands share. */
#ifndef CX_CLI_CLI_H
#define CX_CLI_CLI_H

#include "analyze/analysis.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "measure/worker_pool.h"
#include "report/report.h"
#include "util/text.h"

enum option {
    OPTION_OUTPUT,
    OPTION_SET,
    OPTION_CODE,
    OPTION_WORKER,
    OPTION_ENV,
    OPTION_FAIL_ON,
    OPTION_RESUME,
    OPTION_SHARD,
    OPTION_SLURM,
    OPTION_SBATCH,
    OPTION_DRIFT,
    OPTION_NO_PLOTS,
    OPTION_UNIT,
    OPTION_TIME,
    OPTION_BY,
    OPTION_DECIMAL,
    OPTION_SAVE,
    OPTION_POINT,
    OPTION_VERBOSE,
    OPTION_EVENTS,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_SAMPLES,
    OPTION_HTML,
    OPTION_MARKDOWN,
    OPTION_COUNT,
};

struct option_row {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
    bool is_essential; /* see `essentials` below */
};

struct invocation {
    struct names operands;
    const char *operand;                /* the first, or NULL */
    struct names options[OPTION_COUNT]; /* every value given; for a switch, its own name */
    /* The options that decide what is measured or how a file is read, each followed by its value.
     * Those that only say where the results go, or in what form, are not among them. */
    struct names essentials;
    const char *command_line; /* the command again, with its operands and the essentials */
    int64_t began_ns;
};

struct command {
    const char *name;
    const char *operand; /* NULL if it takes none */
    size_t fewest, most; /* operands */
    unsigned options;    /* a bit for each that it takes */
    int (*run)(const struct invocation *, struct error *);
    const char *help;
    const char *details;  /* for its own --help */
    const char *examples; /* each line follows "convexp " */
};

extern const struct option_row option_rows[OPTION_COUNT];
extern const struct command commands[]; /* ends with a NULL name */

/* Sets `*command` to NULL where --help or --version has been answered. The caller frees the
 * invocation whatever this returns. */
int cli_parse(int argc, char **argv, const struct command **command, struct invocation *invocation,
              struct error *err);
/* The last value given, or NULL. */
const char *cli_option(const struct invocation *invocation, enum option option);
void cli_free(struct invocation *invocation);
/* About one command, or with NULL about them all. */
void cli_print_help(FILE *out, const struct command *command);

int command_run(const struct invocation *invocation, struct error *err);
int command_explain(const struct invocation *invocation, struct error *err);
int command_tune(const struct invocation *invocation, struct error *err);
int command_check(const struct invocation *invocation, struct error *err);
int command_verify(const struct invocation *invocation, struct error *err);
int command_layers(const struct invocation *invocation, struct error *err);
int command_report(const struct invocation *invocation, struct error *err);
int command_plot(const struct invocation *invocation, struct error *err);
int command_analyze(const struct invocation *invocation, struct error *err);
int command_compare(const struct invocation *invocation, struct error *err);
int command_merge(const struct invocation *invocation, struct error *err);
int command_new(const struct invocation *invocation, struct error *err);
int command_submit(const struct invocation *invocation, struct error *err);
int command_doctor(const struct invocation *invocation, struct error *err);

/* An experiment, and the workers that it may need. */
struct job {
    struct source source; /* the user's code, which only the command line can name */
    struct worker_registry registry;
    struct worker_pool workers;
    struct run run;
    struct analysis analysis;
    struct bar bar;
};

/* job_prepare and job_load take a zeroed job, which the caller closes even after a failure. */
int job_prepare(struct job *job, const struct invocation *invocation, struct error *err);
enum survey_purpose { SURVEY_TO_RUN, SURVEY_TO_TUNE, SURVEY_TO_LIST };
/* With SURVEY_TO_LIST, none of the user's code is run, and the back ends need not be installed. */
int job_survey(struct job *job, const struct invocation *invocation, enum survey_purpose purpose,
               struct error *err);
int job_load(struct job *job, const char *directory, bool with_starts, struct error *err);
/* Chooses which findings are printed. The run must have been analysed. */
void job_choose_findings(struct job *job, const struct invocation *invocation);
void job_close(struct job *job);

/* The steps of a command that measures, in order. `rc` is the result of the measuring. */
struct study job_study(struct job *job, const struct invocation *invocation);
int job_begin(struct job *job, const struct invocation *invocation, bool **chosen,
              struct error *err);
int job_finish(struct job *job, const struct invocation *invocation, const struct study *study,
               const bool *chosen, int rc, struct error *err);

/* Prints the results in the form that the options ask for, or else with `table`. */
void job_print(const struct job *job, const struct invocation *invocation, report_writer *table);
/* Marks the points that --point names. The caller frees `*chosen`, also after a failure. */
int job_choose_points(const struct job *job, const struct invocation *invocation, bool **chosen,
                      struct error *err);
/* Draws the run's figures, and those of the chosen points. Their names are added to `drawn`. */
int job_draw(const struct job *job, const bool *chosen, const char *directory, struct names *drawn,
             struct error *err);
/* Analyses a stored run, saves the summaries and prints the results. Unless `chosen` is NULL it
 * also draws, and a figure that cannot be drawn costs only a warning. */
int job_present(struct job *job, const struct invocation *invocation, const char *directory,
                const bool *chosen, struct error *err);
/* Calls `work` with a new job and a place for its chosen points, and frees both afterwards. */
int job_conduct(int (*work)(struct job *, const struct invocation *, bool **chosen, struct error *),
                const struct invocation *invocation, struct error *err);
/* CX_EFAIL, with the first reason, if a point failed or none could run. */
int job_outcome(const struct job *job, struct error *err);
/* Where the shipped experiments are installed; NULL if they are not. */
const char *job_examples(void);

/* These carry out --fail-on. They return CX_EGATE if a verdict matches, and CX_EFAIL if something
 * that should be judged has no verdict. */
int gate_check_option(const struct invocation *invocation, struct error *err);
int gate_check_plan(const struct invocation *invocation, const struct run *run, struct error *err);
int gate_run(const struct invocation *invocation, const struct job *job, struct error *err);
int gate_changes(const struct invocation *invocation, const struct changes *changes,
                 struct error *err);

/* The value of an option as a count from 1 to `most`; `*end` gets what follows it. */
int cli_count(const char *option, const char *text, long most, long *count, const char **end,
              struct error *err);

#endif
