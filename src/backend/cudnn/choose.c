#include "backend/cudnn/choose.h"

#include <inttypes.h>
#include <string.h>

#include "backend/cudnn/engine.h"
#include "backend/cudnn/graph.h"
#include "model/algorithm.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

#define FUSED "fused_"

struct engine_search {
    struct descriptors *owner;
    cudnnHandle_t handle;
    const struct settings *settings;
    const struct pass *pass;
    descriptor graph;
    bool fused;

    struct names *listed; /* if set, collects every usable name; else stop at the first plan */
    const struct names *failed;
    struct chosen_plan *chosen;
    struct error *err; /* why the latest candidate was rejected */
};

static bool is_over(const struct engine_search *search)
{
    return !search->listed && search->chosen->plan;
}

const char *choose_tag(const struct pass *pass, const char *engine)
{
    return text_format("%zu %d %s", pass->layer, pass->direction, engine);
}

static int try_config(struct engine_search *search, descriptor config)
{
    struct chosen_plan chosen = {.fused = search->fused};
    struct error *err = search->err;

    TRY(engine_examine(config, search->settings, &chosen.name, err));
    chosen.name = text_format("%s%s", search->fused ? FUSED : "", chosen.name);
    if (search->listed && text_find(search->listed->items, chosen.name) >= 0)
        return CX_OK;
    if (search->failed &&
        text_find(search->failed->items, choose_tag(search->pass, chosen.name)) >= 0)
        return error_set(err, CX_EUNSUPPORTED, "%s failed when it was run", chosen.name);
    TRY(descriptors_add(
        search->owner, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR,
        ATTRIBUTES(ATTRIBUTE(EXECUTION_PLAN_HANDLE, HANDLE, 1, &search->handle),
                   ATTRIBUTE(EXECUTION_PLAN_ENGINE_CONFIG, BACKEND_DESCRIPTOR, 1, &config)),
        &chosen.plan, err));
    TRY(descriptors_read_integer(chosen.plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                                 &chosen.workspace_bytes, err));
    if (chosen.workspace_bytes > search->settings->workspace_limit)
        return error_set(err, CX_EUNSUPPORTED, "%s needs %s, more than the workspace_limit",
                         chosen.name, units_bytes((double)chosen.workspace_bytes));
    if (search->listed)
        names_add(search->listed, chosen.name);
    *search->chosen = chosen;
    return CX_OK;
}

/* Tries `config`, or if that is NULL the named engine. Any failure just skips the candidate. */
static void consider(struct engine_search *search, descriptor config, const char *name)
{
    size_t before = search->owner->count;

    if (config ||
        engine_from_name(search->owner, search->graph, name, &config, search->err) == CX_OK)
        try_config(search, config);
    if (!is_over(search))
        descriptors_trim(search->owner, before);
}

static int consider_heuristic(struct engine_search *search, cudnnBackendHeurMode_t mode)
{
    struct error *err = search->err;
    descriptor heuristic;
    int64_t announced = 0, count;
    size_t first;

    if (is_over(search))
        return CX_OK;
    TRY(descriptors_add(
        search->owner, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR,
        ATTRIBUTES(ATTRIBUTE(ENGINEHEUR_OPERATION_GRAPH, BACKEND_DESCRIPTOR, 1, &search->graph),
                   ATTRIBUTE(ENGINEHEUR_MODE, HEUR_MODE, 1, &mode)),
        &heuristic, err));
    TRY(CUDNN(cudnnBackendGetAttribute, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
              CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, &announced, NULL));
    /* cuDNN may return fewer results than it announced. */
    TRY(descriptors_read_list(search->owner, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                              CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, announced, &first, &count, err));
    for (size_t i = first; i < first + (size_t)count && !is_over(search); i++)
        consider(search, search->owner->items[i], NULL);
    return CX_OK;
}

static int consider_defaults(struct engine_search *search)
{
    int64_t engines = 0;

    if (!is_over(search))
        TRY(descriptors_read_integer(search->graph, CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT,
                                     &engines, search->err));
    for (int64_t index = 0; index < engines && !is_over(search); index++)
        consider(search, NULL, text_format("eng%" PRId64, index));
    return CX_OK;
}

static int unless_unsupported(int rc)
{
    return rc == CX_EUNSUPPORTED ? CX_OK : rc;
}

static int open_graph(struct engine_search *search, bool fused)
{
    search->fused = fused;
    return graph_build(search->owner, search->handle, search->settings, search->pass, fused,
                       &search->graph, search->err);
}

/* To cuDNN, a transposed layer's output is a gradient, to which no engine adds a bias. */
static bool can_fuse(const struct engine_search *search)
{
    const struct layer *layer = &search->settings->layers[search->pass->layer];

    return layer->bias && !layer->transposed && search->pass->direction == DIRECTION_FORWARD;
}

/* Fused engines come only from the quick heuristic, since a fallback one would be slower than a
 * good convolution and a separate addition. That always works, so failures to fuse are ignored. */
static int search_all(struct engine_search *search)
{
    error_describe(search->err, (struct where){0}, "it offered none");
    if (can_fuse(search) && open_graph(search, true) == CX_OK)
        consider_heuristic(search, CUDNN_HEUR_MODE_A);
    if (is_over(search))
        return CX_OK;
    TRY(open_graph(search, false));
    TRY(unless_unsupported(consider_heuristic(search, CUDNN_HEUR_MODE_A)));
    if (search->listed)
        TRY(unless_unsupported(consider_heuristic(search, CUDNN_HEUR_MODE_B)));
    TRY(unless_unsupported(consider_heuristic(search, CUDNN_HEUR_MODE_FALLBACK)));
    TRY(consider_defaults(search));
    if (!search->chosen->plan)
        return error_set(search->err, CX_EUNSUPPORTED,
                         "cuDNN has no engine for this layer with these settings (last: %s)",
                         search->err->message);
    return CX_OK;
}

static int take_named(struct engine_search *search, const char *name)
{
    bool fused = text_starts_with(name, FUSED);
    descriptor config;

    if (fused && !can_fuse(search))
        return error_set(search->err, CX_EUNSUPPORTED,
                         "%s is for the forward pass of an ordinary layer with a bias", name);
    TRY(open_graph(search, fused));
    if (engine_from_name(search->owner, search->graph, name + (fused ? strlen(FUSED) : 0), &config,
                         search->err) != CX_OK ||
        try_config(search, config) != CX_OK)
        return error_set(search->err, CX_EUNSUPPORTED, "cuDNN cannot use %s for this layer: %s",
                         name, search->err->message);
    return CX_OK;
}

int choose_plan(struct descriptors *owner, cudnnHandle_t handle, const struct settings *settings,
                const struct pass *pass, const struct names *failed, const char *earlier,
                struct chosen_plan *chosen, struct error *err)
{
    struct engine_search search = {.owner = owner,
                                   .handle = handle,
                                   .settings = settings,
                                   .pass = pass,
                                   .failed = failed,
                                   .chosen = chosen,
                                   .err = err};
    const char *name = algorithm_of_pass(settings->layers[pass->layer].algorithm, pass->direction);

    *chosen = (struct chosen_plan){0};
    if (!name && earlier && take_named(&search, earlier) == CX_OK)
        return CX_OK;
    int rc = name ? take_named(&search, text_lower(name)) : search_all(&search);
    chosen->was_named = name != NULL;
    return rc;
}

int choose_list(cudnnHandle_t handle, const struct settings *settings, const struct pass *pass,
                struct names *names, struct error *err)
{
    struct descriptors owner = {0};
    struct chosen_plan latest = {0};
    int rc = search_all(&(struct engine_search){.owner = &owner,
                                                .handle = handle,
                                                .settings = settings,
                                                .pass = pass,
                                                .listed = names,
                                                .chosen = &latest,
                                                .err = err});

    descriptors_trim(&owner, 0);
    return rc;
}
