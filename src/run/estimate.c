#include "run/estimate.h"

#include <math.h>

#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

/* An interval whose upper end is more than this many times its estimate says next to nothing. */
static const double WIDEST = 10;

struct estimate estimate_unknown(void)
{
    return estimate_exact(NAN);
}

struct estimate estimate_exact(double value)
{
    return (struct estimate){.value = value, .low = NAN, .high = NAN};
}

bool estimate_is_bounded(struct estimate estimate)
{
    return estimate.high <= WIDEST * estimate.value;
}

static const char *with_interval(struct estimate estimate, double scale, int decimals,
                                 const char *unit)
{
    const char *value = text_format("%.*f%s", decimals, estimate.value / scale, unit);

    if (isnan(estimate.low))
        return isnan(estimate.value) ? "-" : value;
    if (!estimate_is_bounded(estimate))
        return text_format("%s [unbounded]", value);
    return text_format("%s [%.*f, %.*f]", value, decimals, estimate.low / scale, decimals,
                       estimate.high / scale);
}

static int decimals_for(double value)
{
    return fabs(value) >= 1000 ? 0 : fabs(value) >= 100 ? 1 : fabs(value) >= 10 ? 2 : 3;
}

const char *estimate_as_time(struct estimate time)
{
    const struct unit *unit = units_for_time(time.value);

    return with_interval(time, unit->size, decimals_for(time.value / unit->size),
                         text_format(" %s", unit->name));
}

double estimate_clarity(struct estimate ratio)
{
    double size = fabs(log(ratio.value));

    return ratio.low > 0 && size > 0 ? size / (log(ratio.high / ratio.low) / 2) : 0;
}

/* Near 1, three digits would show a factor as 1.00, so it gets four. */
static int digits_for(struct estimate ratio)
{
    static const double NEAR_TO_ONE = 0.02;

    return fmin(fabs(ratio.value - 1), fmin(fabs(ratio.low - 1), fabs(ratio.high - 1))) <
                   NEAR_TO_ONE
               ? 4
               : 3;
}

static const char *as_factor(double ratio, int digits)
{
    return text_format("%sx", units_figure(ratio >= 1 ? ratio : 1 / ratio, digits));
}

static const char *direction_of(double ratio)
{
    return ratio >= 1 ? "slower" : "faster";
}

const char *estimate_as_times(struct estimate ratio)
{
    bool slower = ratio.value >= 1;
    int digits = digits_for(ratio);
    const char *least = units_figure(slower ? ratio.low : 1 / ratio.high, digits),
               *most = units_figure(slower ? ratio.high : 1 / ratio.low, digits);

    if (!(ratio.value > 0) || isinf(ratio.value))
        return "unknown";
    return text_format("%s %s%s", as_factor(ratio.value, digits), direction_of(ratio.value),
                       isnan(ratio.low)                  ? ""
                       : estimate_is_bounded(ratio)      ? text_format(" [%s, %s]", least, most)
                       : ratio.low > 1 || ratio.high < 1 ? text_format(" [at least %s]", least)
                                                         : " [unbounded]");
}

const char *estimate_as_range(struct estimate ratio)
{
    int digits = digits_for(ratio);

    if (!(ratio.value > 0) || isinf(ratio.value))
        return "unknown";
    if (!estimate_is_bounded(ratio) || !(ratio.low > 0))
        return text_format("looks %s", estimate_as_times(ratio));
    if (ratio.low < 1 && ratio.high >= 1)
        return text_format("%s faster to %s slower", as_factor(ratio.low, digits),
                           as_factor(ratio.high, digits));
    return text_format("%s to %s %s", as_factor(ratio.low >= 1 ? ratio.low : ratio.high, digits),
                       as_factor(ratio.low >= 1 ? ratio.high : ratio.low, digits),
                       direction_of(ratio.value));
}
