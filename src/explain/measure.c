/* Each control gets a run of its own, in which the difference as it was found is measured again in
 * the same rounds. The time left is shared among the controls still to come. Where it is too short
 * for that, as when workers are slow to start, several controls share one run. Measuring stops as
 * soon as the difference turns out not to be there. */
#include "explain/measure.h"

#include <math.h>

#include "explain/causes/cause.h"
#include "explain/control_file.h"
#include "util/clock.h"
#include "util/mem.h"
#include "util/random.h"
#include "util/text.h"

/* The time of a control's run is planned in replicates: 4 can decide it, and 8.5 nearly always do.
 * Starting the workers and the pilot take as long as another 1.5. */
static const double FEWEST_REPLICATES = 5.5, AMPLE_REPLICATES = 10;
/* In less time than this, the run's own bookkeeping would leave no room for those replicates. */
static const double SHORTEST_RUN_S = 0.7;
/* Measured again, a difference counts as gone if its interval ends below a tenth of its first size.
 * Where the interval also includes "no difference", ending below half is enough. */
static const double GONE_SHARE = 0.1, GONE_SHARE_IF_ABSENT = 0.5;
/* A seed stands in the control's file, so it is kept short. */
enum { SEEDS = 1000000 };

struct work {
    struct controls *controls;
    struct measurement *measurement;
    struct control plain;
    struct contrast_readings again;
    int64_t began_ns;
    size_t runs;
};

static double run_time(const struct difference *difference, struct control **controls, size_t count,
                       double replicates)
{
    const struct control_file file = {
        .difference = difference, .controls = controls, .count = count};

    return fmax(replicates * control_file_cost(&file), SHORTEST_RUN_S);
}

/* Of measuring one control by itself, or with NULL only the difference as it was found. */
static double time_alone(const struct difference *difference, struct control *control,
                         double replicates)
{
    struct control plain = control_plain(difference);
    struct control *both[] = {&plain, control};
    bool apart = control && control->warm_process;
    double time_s = run_time(difference, both, control && !apart ? 2 : 1, replicates);

    if (apart)
        time_s += run_time(difference, &control, 1, replicates);
    control_free(&plain);
    return time_s;
}

static double time_from(const struct controls *controls, size_t first, double replicates)
{
    double time_s = 0;

    for (size_t i = first; i < controls->count; i++)
        if (!controls->items[i].folder)
            time_s += time_alone(controls->difference, &controls->items[i], replicates);
    return time_s;
}

double measure_least_time(const struct controls *controls)
{
    return fmax(time_from(controls, 0, FEWEST_REPLICATES),
                time_alone(controls->difference, NULL, FEWEST_REPLICATES));
}

static double time_left(const struct work *work)
{
    return work->measurement->allowance_s - clock_seconds_since(work->began_ns);
}

/* Every control is a chance to name a wrong cause, so they divide the run's error rate among them.
 * A lone one gets half, which makes its one-sided tests as strict as the run's two-sided intervals.
 */
static double alpha_of(const struct work *work)
{
    return (1 - work->measurement->method.confidence) / (double)MAX(work->controls->count, 2);
}

static const char *refusal_of(const struct run *run, const struct control_file *file,
                              size_t control)
{
    size_t stride = run->point_count / file->count;

    for (size_t i = control * stride; i < (control + 1) * stride; i++)
        if (run->points[i].status != STATUS_OK)
            return run->points[i].reason ? run->points[i].reason : "it did not run";
    return NULL;
}

static const char *folder_name(const struct control_file *file)
{
    const struct control *last = file->controls[file->count - 1];

    return file->count > 2 ? "several" : last->set ? last->cause->name : "none";
}

/* Fills one set of readings for each control, or else its refusal. */
static int run_file(struct work *work, const struct control_file *file, double budget_s,
                    struct contrast_readings *readings, struct error *err)
{
    struct method *method = &work->measurement->method;
    struct run run = {0};
    const char *folder = NULL;

    /* Other data and another order than in the run that showed the difference, or in any other. */
    method->seed = (int64_t)(random_mix((uint64_t)method->seed) % SEEDS);
    work->runs++;
    int rc = control_run_conduct(work->controls->study, folder_name(file),
                                 control_file_text(file, method, budget_s), &run, &folder, err);
    for (size_t i = 0; i < file->count && (rc == CX_OK || rc == CX_EINPUT); i++) {
        struct control *control = file->controls[i];

        control->folder = folder;
        control->refusal = rc == CX_OK ? refusal_of(&run, file, i) : text_intern(err->message);
        control->result.outcome = control->refusal ? OUTCOME_REFUSED : OUTCOME_UNDECIDED;
        if (control->refusal)
            continue;
        struct contrast contrast = control_file_contrast(file, i, &run);
        contrast_read(&contrast, &readings[i]);
        if (!control->set)
            contrast_read(&contrast, &work->again);
    }
    run_free(&run);
    return rc == CX_EINPUT ? CX_OK : rc;
}

/* A process is new or warm for a whole run, so that control takes two, one after the other. */
static int run_and_judge(struct work *work, const struct control_file *file, double budget_s,
                         struct error *err)
{
    struct contrast_readings *readings = NEW(struct contrast_readings, file->count);
    bool apart = file->count > 1 && file->controls[1]->warm_process;
    struct control_file part = {.difference = file->difference,
                                .controls = file->controls,
                                .count = apart ? 1 : file->count};
    int rc = run_file(work, &part, apart ? budget_s / 2 : budget_s, readings, err);

    if (rc == CX_OK && apart) {
        part.controls++;
        rc = run_file(work, &part, budget_s / 2, readings + 1, err);
    }
    for (size_t i = 1; rc == CX_OK && i < file->count; i++)
        if (!file->controls[i]->refusal)
            file->controls[i]->result =
                contrast_judge(readings, &readings[i], !apart,
                               file->difference->ratio.value > 1 ? 1 : -1, alpha_of(work));
    for (size_t i = 0; i < file->count; i++)
        readings_free(&readings[i].readings);
    free(readings);
    return rc;
}

static void add_later_controls(const struct work *work, const struct control *first,
                               struct control_file *file)
{
    const struct controls *controls = work->controls;

    for (size_t i = (size_t)(first - controls->items) + 1; i < controls->count; i++) {
        struct control *later = &controls->items[i];

        if (later->warm_process || later->folder || later->slow_samples != first->slow_samples)
            continue;
        file->controls[file->count++] = later;
        /* It is dropped again if the run could no longer hold the fewest replicates. */
        if (FEWEST_REPLICATES * control_file_cost(file) > time_left(work))
            file->count--;
    }
}

/* With an `index` beyond the last control, only the difference as it was found is measured. */
static int try_control(struct work *work, size_t index, struct error *err)
{
    const struct controls *controls = work->controls;
    const struct difference *difference = controls->difference;
    struct control *control = index < controls->count ? &controls->items[index] : NULL;
    double left_s = time_left(work), least_s = time_alone(difference, control, FEWEST_REPLICATES);
    double all_s = time_from(controls, index, AMPLE_REPLICATES), budget_s = left_s;
    bool fixed = work->measurement->method.replicates != COUNT_AUTO;
    bool owed = work->measurement->insists && !work->runs;

    if (fixed ? left_s <= 0 : least_s > left_s && !owed)
        return CX_OK;
    struct control_file file = {.difference = difference,
                                .controls = NEW(struct control *, controls->count + 1)};
    file.controls[file.count++] = &work->plain;
    if (control)
        file.controls[file.count++] = control;
    if (control && !fixed && all_s > left_s && !control->warm_process)
        add_later_controls(work, control, &file);
    if (file.count == 2)
        budget_s = left_s * time_alone(difference, control, AMPLE_REPLICATES) / all_s;
    int rc = run_and_judge(work, &file, fmax(budget_s, least_s), err);
    free(file.controls);
    return rc;
}

/* Decides whether the difference has vanished on being measured again. While controls remain, the
 * interval must rule out a good part of its first size. After the `last`, nothing more will be
 * measured, so it is enough that the difference cannot be told from none. */
static void review(struct work *work, bool last)
{
    struct measurement *measurement = work->measurement;
    double original = work->controls->difference->ratio.value;
    struct estimate again = measurement->again =
        contrast_ratio(&work->again, 1 - measurement->method.confidence);
    /* On a log scale, and in the direction of the original. */
    double least = original > 1 ? log(again.low) : -log(again.high),
           most = original > 1 ? log(again.high) : -log(again.low);
    double size = original > 1 ? log(again.value) : -log(again.value);
    bool absent = least <= 0 || size < log1p(measurement->method.threshold) / 2;

    measurement->vanished =
        (absent && last) ||
        most < fabs(log(original)) * (absent ? GONE_SHARE_IF_ABSENT : GONE_SHARE);
}

int measure_controls(struct controls *controls, struct measurement *measurement, struct error *err)
{
    struct work work = {.controls = controls,
                        .measurement = measurement,
                        .plain = control_plain(controls->difference),
                        .began_ns = clock_now_ns()};
    int rc = CX_OK;

    for (size_t i = 0; rc == CX_OK && i < controls->count && !measurement->vanished; i++) {
        if (!controls->items[i].folder)
            rc = try_control(&work, i, err);
        review(&work, false);
    }
    if (rc == CX_OK && !work.runs)
        rc = try_control(&work, controls->count, err);
    review(&work, true);
    control_free(&work.plain);
    readings_free(&work.again.readings);
    return rc;
}
