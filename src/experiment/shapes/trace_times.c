#include "experiment/shapes/trace_times.h"

#include <math.h>

#include "util/lookup.h"
#include "util/mem.h"
#include "util/text.h"

struct launch_time {
    double thread, at;
    double device_time; /* of all that it started */
};

const char *event_text(const json_t *event, const char *name)
{
    const char *text = json_string_value(json_object_get(event, name));

    return text ? text : "";
}

static double event_number(const json_t *event, const char *name)
{
    return json_number_value(json_object_get(event, name));
}

static bool is_among(const json_t *event, const char *const *categories)
{
    return text_find(categories, event_text(event, "cat")) >= 0;
}

/* The id that links a launch to the kernel or copy that it started. */
static const char *correlation_of(const json_t *event)
{
    return text_format("%.0f", event_number(json_object_get(event, "args"), "correlation"));
}

static int in_order(const void *left, const void *right)
{
    const struct launch_time *a = left, *b = right;

    return a->thread != b->thread ? (a->thread > b->thread) - (a->thread < b->thread)
                                  : (a->at > b->at) - (a->at < b->at);
}

struct trace_times trace_times_of(const json_t *events)
{
    struct trace_times times = {0};
    SCOPED(lookup) places = {0};
    double first = INFINITY, last = -INFINITY; /* of the operators on the CPU */

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);

        if (text_equal(event_text(event, "cat"), "cpu_op")) {
            first = fmin(first, event_number(event, "ts"));
            last = fmax(last, event_number(event, "ts") + event_number(event, "dur"));
        }
        if (is_among(event, WORDS("cuda_runtime", "cuda_driver")) &&
            lookup_claim(&places, correlation_of(event), times.launch_count) == times.launch_count)
            APPEND(times.launches, times.launch_count,
                   (struct launch_time){.thread = event_number(event, "tid"),
                                        .at = event_number(event, "ts")});
    }
    for (size_t i = 0, place; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);

        /* If only the CPU was profiled, this is the only sign of a GPU. The shares are then NaN. */
        times.on_gpu |= text_starts_with(event_text(event, "name"), "aten::cudnn_");
        if (!is_among(event, WORDS("kernel", "gpu_memcpy", "gpu_memset")))
            continue;
        times.on_gpu = true;
        times.total += event_number(event, "dur");
        if (times.launches && lookup_find(&places, correlation_of(event), &place))
            times.launches[place].device_time += event_number(event, "dur");
    }
    if (times.launches)
        qsort(times.launches, times.launch_count, sizeof *times.launches, in_order);
    times.total = times.on_gpu ? times.total : last - first;
    return times;
}

double trace_times_share(const struct trace_times *times, const json_t *event)
{
    struct launch_time start = {event_number(event, "tid"), event_number(event, "ts")};
    struct launch_time end = {start.thread, start.at + event_number(event, "dur")};
    double own = times->on_gpu ? 0 : event_number(event, "dur");
    size_t low = 0, high = times->on_gpu ? times->launch_count : 0, count = high;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (in_order(&times->launches[middle], &start) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && in_order(&times->launches[low], &end) <= 0; low++)
        own += times->launches[low].device_time;
    return times->total > 0 ? own / times->total : NAN;
}
