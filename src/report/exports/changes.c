/* What `compare --json` prints. */
#include "report/exports/json_values.h"
#include "report/report.h"

static void add_unmatched(json_t *list, const struct run *run, const size_t *points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("{s:I, s:o, s:s}", "id", (json_int_t)points[i],
                                              "axes", json_of_axes(run, points[i], -1), "status",
                                              status_names[run->points[points[i]].status]));
}

static void add_differences(json_t *list, const struct changed_fact *changes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:o}", "name", json_of_string(changes[i].name), "old",
                            json_of_string(changes[i].old), "new", json_of_string(changes[i].new)));
}

void report_changes_json(FILE *out, const struct changes *changes)
{
    json_t *root =
        json_pack("{s:i, s:o}", "format", JSON_FORMAT, "drift", json_of_number(changes->drift));
    json_t *list = json_put_list(root, "comparisons");

    for (const struct match *match = changes->matches;
         match < changes->matches + changes->match_count; match++)
        json_array_append_new(
            list,
            json_pack("{s:I, s:I, s:o, s:s, s:o, s:o, s:o, s:s}", "point", (json_int_t)match->new,
                      "baseline", (json_int_t)match->old, "axes",
                      json_of_axes(changes->new, match->new, -1), "statistic",
                      statistic_names[changes->statistic], "old", json_of_number(match->old_time),
                      "new", json_of_number(match->new_time), "ratio",
                      json_of_estimate(match->ratio), "verdict", verdict_names[match->verdict]));
    add_unmatched(json_put_list(root, "only_old"), changes->old, changes->only_old,
                  changes->only_old_count);
    add_unmatched(json_put_list(root, "only_new"), changes->new, changes->only_new,
                  changes->only_new_count);
    add_differences(json_put_list(root, "machine_changes"), changes->machine,
                    changes->machine_count);
    add_differences(json_put_list(root, "setting_changes"), changes->settings,
                    changes->settings_count);
    json_print(out, root);
}
