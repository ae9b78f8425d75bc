/* Gives each column of a table its role. Each step chooses among the columns that are left:
 *
 *   1. those that --time and --by name;
 *   2. bookkeeping: replicates, counters, units and indices;
 *   3. the times: the columns whose headings suggest a time most strongly, or if no heading does,
 *      those that look measured;
 *   4. other columns that look measured, which are ignored;
 *   5. the rest, which are axes. */
#include <math.h>
#include <string.h>

#include "import/columns.h"
#include "util/mem.h"

/* In fewer rows, values may all differ or keep rising by chance. */
enum { ROWS_FOR_A_PATTERN = 6 };

/* One bad cell does not change what a column is. It is reported when its row is read. */
static bool is_numeric(const struct column *column)
{
    return 2 * column->contents.numbers > column->contents.filled;
}

static bool is_whole(const struct column *column)
{
    return is_numeric(column) && column->contents.wholes == column->contents.numbers &&
           !column->contents.with_unit;
}

static bool is_consecutive(const struct column *column)
{
    const struct contents *contents = &column->contents;

    return is_whole(column) && contents->most - contents->least < (double)contents->distinct;
}

static bool is_sorted(const struct column *column)
{
    return !column->contents.rises || !column->contents.falls;
}

static int take_named(struct columns *columns, const struct names *names, const char *option,
                      enum column_role role, struct error *err)
{
    for (size_t i = 0; i < names->count; i++) {
        struct column *found = NULL;

        EACH_COLUMN (column, columns)
            if (strcasecmp(column->name, names->items[i]) == 0)
                found = column;
        if (!found && role == COLUMN_AXIS && text_equal(names->items[i], "none"))
            continue;
        if (found && (found->role == COLUMN_UNDECIDED || found->role == role)) {
            found->role = role;
            continue;
        }
        error_describe(err, columns->items[0].where, "%s names '%.80s', which is %s", option,
                       names->items[i], found ? "a time" : "no column");
        return error_hinted(err, CX_EINPUT, "the other columns are: %s",
                            columns_list(columns, COLUMN_UNDECIDED));
    }
    return CX_OK;
}

/* Recognises the table that `report --samples` prints, and sets aside its bookkeeping columns. All
 * its other columns but the time are axes. */
static bool take_own_columns(struct columns *columns)
{
    const char *const *own = WORDS("point", "start_s", "age", "outlier");
    size_t present = 0;

    EACH_COLUMN (column, columns)
        present += text_find(own, column->name) >= 0;
    if (own[present])
        return false;
    EACH_COLUMN (column, columns)
        if (column->role == COLUMN_UNDECIDED &&
            (text_find(own, column->name) >= 0 || text_equal(column->name, "dispatch_s")))
            column->role = text_equal(column->name, "point") ? COLUMN_POINT : COLUMN_SPARE;
    return true;
}

static enum column_role bookkeeping_role(const struct column *column)
{
    const struct contents *contents = &column->contents;
    int special = text_find(WORDS("replicate", "round", "iteration"), text_lower(column->name));

    if (special >= 0)
        return (enum column_role)(COLUMN_REPLICATE + special);
    if (!contents->filled && column->heading.claim != CLAIM_TIME)
        return COLUMN_EMPTY;
    if (contents->units && (column->heading.meaning == MEANS_UNIT ||
                            (contents->units == contents->filled && contents->distinct > 1)))
        return COLUMN_UNIT;
    /* An unnamed column of whole numbers is usually the index of a pandas frame. It is a setting,
     * though, if its values repeat and have gaps, or if a few values have many rows each. */
    if (!column->is_unnamed || !is_whole(column) ||
        (contents->rarest > 1 && !is_consecutive(column)) || contents->rarest > contents->distinct)
        return COLUMN_UNDECIDED;
    /* A word in the index, such as "mean", marks a row that is no sample. The column gets a role in
     * which its cells are parsed, so that this row is refused. */
    if (contents->numbers < contents->filled)
        return COLUMN_ITERATION;
    return is_consecutive(column) ? COLUMN_SPARE : COLUMN_IGNORED;
}

/* Whether the column counts runs or steps. A setting may be named "step" too, but then its values
 * are few or unevenly spaced. */
static bool is_counter(const struct column *column)
{
    const struct contents *contents = &column->contents;

    if (!is_whole(column) || column->heading.meaning != MEANS_POSITION)
        return is_whole(column) && column->heading.meaning == MEANS_RUN;
    if (is_consecutive(column))
        return contents->distinct > 2 || contents->least == 0 || contents->rarest == 1;
    return contents->distinct >= ROWS_FOR_A_PATTERN &&
           fmod(contents->most - contents->least, (double)contents->distinct - 1) == 0;
}

static void take_bookkeeping(struct columns *columns, bool are_own)
{
    EACH_COLUMN (column, columns)
        if (column->role == COLUMN_UNDECIDED)
            column->role = bookkeeping_role(column);
    /* place_counters gives these their final roles, once the axes are known. */
    EACH_COLUMN (column, columns)
        if (column->role == COLUMN_UNDECIDED && !are_own && is_counter(column))
            column->role = COLUMN_SPARE;
}

/* A counter of runs gives the replicates, if each run has several rows for a point. Any other
 * counter gives the order of the samples. */
static void place_counters(struct columns *columns)
{
    double points = 1;

    EACH_COLUMN (column, columns)
        points *= column->role == COLUMN_AXIS ? (double)column->contents.distinct : 1;
    EACH_COLUMN (column, columns) {
        if (column->role != COLUMN_SPARE || !is_counter(column))
            continue;
        bool has_several = (double)columns->rows > points * (double)column->contents.distinct;
        if (column->heading.meaning == MEANS_RUN && has_several)
            column->role = !columns_count(columns, COLUMN_REPLICATE) ? COLUMN_REPLICATE
                           : !columns_count(columns, COLUMN_ROUND)   ? COLUMN_ROUND
                                                                     : COLUMN_IGNORED;
        else if (!columns_count(columns, COLUMN_ITERATION))
            column->role = has_several ? COLUMN_IGNORED : COLUMN_ITERATION;
    }
}

static enum claim claim_of(const struct column *column)
{
    const struct contents *contents = &column->contents;

    if (column->role != COLUMN_UNDECIDED ||
        (column->heading.claim < CLAIM_TIME && !contents->numbers))
        return CLAIM_NONE;
    return MAX(column->heading.claim, contents->with_unit ? CLAIM_UNIT : CLAIM_NONE);
}

/* For a table in which no heading names a time. Its numeric columns are times, except for leading
 * ones that look like settings: those repeat each value equally often, or are sorted whole numbers.
 */
static void take_measured_as_times(struct columns *columns)
{
    bool after_a_time = false;

    EACH_COLUMN (column, columns) {
        const struct contents *contents = &column->contents;
        bool is_swept = (contents->rarest > 1 && contents->rarest == contents->commonest) ||
                        (is_whole(column) && is_sorted(column));

        if (column->role == COLUMN_UNDECIDED && is_numeric(column) && (after_a_time || !is_swept) &&
            column->heading.meaning != MEANS_SETTING && column->heading.meaning != MEANS_RESULT) {
            column->role = COLUMN_TIME;
            after_a_time = true;
        }
    }
}

static int refuse_times(const struct columns *columns, const char *why, struct error *err)
{
    int first = columns_find(columns, COLUMN_TIME);

    error_describe(err, columns->items[MAX(first, 0)].where, "%s", why);
    if (first == NO_COLUMN && !columns_count(columns, COLUMN_UNDECIDED))
        return error_hinted(err, CX_EINPUT, "each column is empty, or counts the rows");
    EACH_COLUMN (column, columns)
        if (first == NO_COLUMN && column->heading.is_rate)
            return error_hinted(err, CX_EINPUT,
                                "%.80s looks like a rate; " HOW_TO_TIME_A_RATE
                                ", or --time to name them",
                                column->name);
    if (first == NO_COLUMN)
        return error_hinted(err, CX_EINPUT, "--time names it, among: %s",
                            columns_list(columns, COLUMN_UNDECIDED));
    return error_hinted(
        err, CX_EINPUT, "choose with --time, as in --time '%.80s'%s", columns->items[first].name,
        columns_count(columns, COLUMN_TIME) > 1 ? "; a list, with commas, compares them as variants"
                                                : "");
}

/* Whether a column of words, such as old and new, may tell the variants apart. */
static bool has_labels(const struct columns *columns)
{
    EACH_COLUMN (column, columns)
        if ((column->role == COLUMN_UNDECIDED || column->role == COLUMN_AXIS) &&
            !is_numeric(column) && column->contents.distinct > 1 &&
            (column->heading.meaning != MEANS_RESULT || column->contents.rarest > 1))
            return true;
    return false;
}

/* Whether several columns of times can be compared as variants. They cannot if they give one time
 * in two units, are statistics such as mean and max, or are parts such as cpu and gpu in a table
 * whose rows already name the variants. */
static bool can_be_variants(const struct columns *columns)
{
    EACH_COLUMN (column, columns) {
        if (column->role != COLUMN_TIME)
            continue;
        if (column->heading.meaning == MEANS_STATISTIC || column->heading.claim == CLAIM_TIME ||
            (column->heading.meaning == MEANS_PART && has_labels(columns)))
            return false;
        for (const struct column *other = columns->items; other < column; other++)
            if (other->role == COLUMN_TIME && text_equal(other->heading.stem, column->heading.stem))
                return false;
    }
    return true;
}

/* In a log, the column `time` may be a timestamp, with the duration in another column. If it never
 * falls, such other columns count as times too, and the user is then asked to choose. */
static void add_durations_beside_timestamps(struct columns *columns)
{
    const struct column *time = &columns->items[columns_find(columns, COLUMN_TIME)];

    if (columns->rows < ROWS_FOR_A_PATTERN || (is_numeric(time) && time->contents.falls))
        return;
    EACH_COLUMN (column, columns)
        if (claim_of(column) != CLAIM_NONE && !is_sorted(column) && column->contents.rarest == 1)
            column->role = COLUMN_TIME;
}

static int take_times(struct columns *columns, struct builder *builder)
{
    enum claim surest = CLAIM_NONE;

    EACH_COLUMN (column, columns)
        surest = MAX(surest, claim_of(column));
    EACH_COLUMN (column, columns)
        if (surest != CLAIM_NONE && claim_of(column) == surest)
            column->role = COLUMN_TIME;
    if (surest == CLAIM_TIME)
        add_durations_beside_timestamps(columns);
    if (surest == CLAIM_NONE)
        take_measured_as_times(columns);

    size_t count = columns_count(columns, COLUMN_TIME),
           others = columns_count(columns, COLUMN_UNDECIDED) + columns_count(columns, COLUMN_AXIS);
    const char *times = columns_list(columns, COLUMN_TIME);
    bool is_guess = surest == CLAIM_NONE && !columns_count(columns, COLUMN_UNIT);
    /* A single guessed column beside others may be a score, for which higher is better. */
    if (!count || (count == 1 && is_guess && others))
        return refuse_times(columns, "no heading names a time or its unit, as time_ms does",
                            builder->err);
    if (count > 1 && !can_be_variants(columns))
        return refuse_times(columns, text_format("several columns may be the time: %s", times),
                            builder->err);
    enum meaning meaning = columns->items[columns_find(columns, COLUMN_TIME)].heading.meaning;
    if (count > 1 && (is_guess || others || meaning == MEANS_PART) && meaning != MEANS_NTH_RUN)
        builder_note(builder,
                     "the columns %s are compared as the times of variants; if "
                     "they hold different quantities, --time names the one to read",
                     times);
    return CX_OK;
}

/* Whether the column was measured rather than set. A setting's values repeat in other rows, or are
 * sorted. `is_labelled` says that another column tells the variants apart. */
static bool is_measured(const struct column *column, bool is_labelled)
{
    const struct contents *contents = &column->contents;
    bool mostly_differ = 2 * contents->distinct > contents->filled;

    if (column->heading.claim == CLAIM_TIME)
        return true;
    /* A rounded result repeats too, but not each of its values equally often. */
    if (column->heading.meaning == MEANS_RESULT && is_numeric(column) &&
        (column->heading.is_rate || contents->rarest != contents->commonest))
        return true;
    if (contents->rarest > 1 || column->heading.meaning == MEANS_SETTING)
        return false;
    if (column->heading.meaning == MEANS_RESULT)
        return is_numeric(column) || mostly_differ;
    if (!is_numeric(column))
        return false;
    if (column->heading.claim != CLAIM_NONE || column->heading.meaning == MEANS_STATISTIC)
        return is_labelled || (mostly_differ && !is_sorted(column));
    if (!mostly_differ || contents->filled < ROWS_FOR_A_PATTERN)
        return false;
    if (!is_whole(column))
        return is_labelled || !is_sorted(column);
    return is_labelled && (!is_sorted(column) || is_consecutive(column));
}

static void take_axes(struct columns *columns, bool are_chosen, bool are_own)
{
    bool is_labelled = has_labels(columns);

    EACH_COLUMN (column, columns)
        if (column->role == COLUMN_UNDECIDED)
            column->role = are_chosen                                     ? COLUMN_SPARE
                           : !are_own && is_measured(column, is_labelled) ? COLUMN_IGNORED
                                                                          : COLUMN_AXIS;
}

static void note_doubts(const struct columns *columns, struct builder *builder)
{
    size_t ignored = columns_count(columns, COLUMN_IGNORED);

    if (ignored)
        builder_note(builder,
                     "%s left out, as measured or counted rather than set: %s; "
                     "--by names the axes, and --time the times",
                     ignored == 1 ? "1 column is" : text_format("%zu columns are", ignored),
                     columns_list(columns, COLUMN_IGNORED));
    EACH_COLUMN (column, columns) {
        if (column->role == COLUMN_IGNORED && column->heading.claim != CLAIM_NONE &&
            column->heading.meaning != MEANS_STATISTIC && !builder->choices->times.count)
            builder_note(builder,
                         "%.80s holds times too, but the verdicts are about %s; --time chooses",
                         column->name, columns_list(columns, COLUMN_TIME));
        if (column->role == COLUMN_TIME && column->heading.is_rate)
            builder_note(builder,
                         "%.80s is read as a time; if it is a rate, slower and faster are swapped",
                         column->name);
    }
}

int columns_assign(struct columns *columns, struct builder *builder)
{
    const struct import_choices *choices = builder->choices;

    TRY(take_named(columns, &choices->times, "--time", COLUMN_TIME, builder->err));
    TRY(take_named(columns, &choices->axes, "--by", COLUMN_AXIS, builder->err));
    bool are_own = take_own_columns(columns);
    take_bookkeeping(columns, are_own);
    if (!choices->times.count)
        TRY(take_times(columns, builder));
    take_axes(columns, choices->axes.count, are_own);
    place_counters(columns);
    note_doubts(columns, builder);
    EACH_COLUMN (column, columns) {
        if (column->role == COLUMN_TIME && column->heading.wrong_unit && !choices->times.count) {
            error_describe(builder->err, column->where, "'%.40s' is not a unit of time",
                           column->heading.wrong_unit);
            return error_hinted(builder->err, CX_EINPUT, "use ns, us, ms, s, min or h");
        }
    }
    return CX_OK;
}
