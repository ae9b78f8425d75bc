#include <math.h>

#include "report/text/sentences.h"
#include "util/text.h"
#include "util/units.h"

const char *networks_backend(const struct run *run, const struct network *network)
{
    struct names backends = {0};

    for (size_t i = 0; i < network->point_count; i++)
        names_include(&backends, run->points[network->points[i]].settings.process.backend);
    const char *text = text_join(backends.items, ", ");
    names_free(&backends);
    return text;
}

const char *networks_on_total(const struct run *run, const struct network *network)
{
    const char *setting = run_describe(run, network->points[0], run_axis(run, "shape"));
    const char *library =
        facts_get(&run->machine, process_name(&run->points[network->points[0]].settings.process));

    return text_format(
        "%s%s%s layers take %s in all on the back end %s%s, each counted as often as it occurs.%s",
        *setting ? "With " : "", setting, *setting ? ", the" : "The", units_time(network->time),
        networks_backend(run, network), library ? text_format(" (%s)", library) : "",
        network->listed > network->point_count ? text_format(" That leaves out %zu without a time.",
                                                             network->listed - network->point_count)
                                               : "");
}

static const char *with_gradients(double gradient_share)
{
    return gradient_share > 0
               ? text_format(", and their gradients %s more", units_percent(gradient_share))
               : "";
}

static bool leaves_pytorch(const struct run *run, const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->network_count; i++)
        if (!text_equal(networks_backend(run, &analysis->networks[i]), "torch"))
            return true;
    return false;
}

const char *networks_on_the_rest(const struct run *run, const struct analysis *analysis)
{
    const struct network *network = analysis->networks;
    struct buffer text = {0};

    buffer_printf(&text,
                  "A total covers the convolutions alone, each with its data in the cache. It "
                  "leaves out everything between them, such as normalisation, activations "
                  "and pooling.");
    if (network->model_share > 0)
        buffer_printf(&text, " In the model they were %s of the time%s.",
                      units_percent(network->model_share), with_gradients(network->gradient_share));
    if (leaves_pytorch(run, analysis))
        buffer_printf(&text, " PyTorch brings its own libraries and chooses its own paths, so only "
                             "backend = torch describes a PyTorch model.");
    buffer_printf(&text, " To see what the model itself gains, time it as a case in a .py file.");
    return buffer_finish(&text);
}

const char *networks_on_census(const char *call, const struct census *census)
{
    double share = census_total(census, "model_share");

    return text_format("case_%s ran %s, of %s; %s", call,
                       units_count(census_total(census, "count"), "convolution"),
                       units_count((double)census->count, "kind"),
                       isnan(share)
                           ? "their share of its time is unknown"
                           : text_format("they were %s of its time%s", units_percent(share),
                                         with_gradients(census_total(census, "gradient_share"))));
}
