#include "backend/cudnn/choose.h"

#include <inttypes.h>
#include <string.h>

#include "backend/cudnn/engine.h"
#include "backend/cudnn/graph.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

#define FUSED "fused_"

struct hunt {
    struct descriptors *owner;
    cudnnHandle_t handle;
    const struct settings *settings;
    size_t layer;
    descriptor graph;
    bool fused;

    struct names *listed; /* if set, every usable name is wanted; if not, the first plan */
    struct choice *choice;
    struct error *err; /* keeps why the latest candidate was passed over */
};

static bool is_over(const struct hunt *hunt)
{
    return !hunt->listed && hunt->choice->plan;
}

static int try_config(struct hunt *hunt, descriptor config)
{
    struct choice choice = {.fused = hunt->fused};
    struct error *err = hunt->err;

    TRY(engine_examine(config, hunt->settings, &choice.name, err));
    choice.name = text_format("%s%s", hunt->fused ? FUSED : "", choice.name);
    if (hunt->listed && text_find(hunt->listed->items, choice.name) >= 0)
        return CX_OK;
    TRY(descriptors_add(
        hunt->owner, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR,
        ATTRIBUTES(ATTRIBUTE(EXECUTION_PLAN_HANDLE, HANDLE, 1, &hunt->handle),
                   ATTRIBUTE(EXECUTION_PLAN_ENGINE_CONFIG, BACKEND_DESCRIPTOR, 1, &config)),
        &choice.plan, err));
    TRY(descriptors_read_integer(choice.plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                                 &choice.workspace_bytes, err));
    if (choice.workspace_bytes > hunt->settings->workspace_limit)
        return error_set(err, CX_EUNSUPPORTED, "%s needs %s, more than the workspace_limit",
                         choice.name, units_bytes((double)choice.workspace_bytes));
    if (hunt->listed)
        names_add(hunt->listed, choice.name);
    *hunt->choice = choice;
    return CX_OK;
}

/* A candidate that cuDNN turns down, for whatever reason, is simply not on offer. */
static void consider(struct hunt *hunt, descriptor config, const char *name)
{
    size_t before = hunt->owner->count;

    if (config || engine_from_name(hunt->owner, hunt->graph, name, &config, hunt->err) == CX_OK)
        try_config(hunt, config);
    if (!is_over(hunt))
        descriptors_trim(hunt->owner, before);
}

static int consider_heuristic(struct hunt *hunt, cudnnBackendHeurMode_t mode)
{
    struct error *err = hunt->err;
    descriptor heuristic;
    int64_t announced = 0, count;
    size_t first;

    if (is_over(hunt))
        return CX_OK;
    TRY(descriptors_add(
        hunt->owner, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR,
        ATTRIBUTES(ATTRIBUTE(ENGINEHEUR_OPERATION_GRAPH, BACKEND_DESCRIPTOR, 1, &hunt->graph),
                   ATTRIBUTE(ENGINEHEUR_MODE, HEUR_MODE, 1, &mode)),
        &heuristic, err));
    TRY(CUDNN(cudnnBackendGetAttribute, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
              CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, &announced, NULL));
    /* Fewer are filled in than were announced. */
    TRY(descriptors_read_list(hunt->owner, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                              CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, announced, &first, &count, err));
    for (size_t i = first; i < first + (size_t)count && !is_over(hunt); i++)
        consider(hunt, hunt->owner->items[i], NULL);
    return CX_OK;
}

static int consider_defaults(struct hunt *hunt)
{
    int64_t engines = 0;

    if (!is_over(hunt))
        TRY(descriptors_read_integer(hunt->graph, CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT,
                                     &engines, hunt->err));
    for (int64_t index = 0; index < engines && !is_over(hunt); index++)
        consider(hunt, NULL, text_format("eng%" PRId64, index));
    return CX_OK;
}

static int unless_unsupported(int rc)
{
    return rc == CX_EUNSUPPORTED ? CX_OK : rc;
}

static int open_graph(struct hunt *hunt, bool fused)
{
    hunt->fused = fused;
    return graph_build(hunt->owner, hunt->handle, hunt->settings, hunt->layer, fused, &hunt->graph,
                       hunt->err);
}

static bool can_fuse(const struct hunt *hunt)
{
    return hunt->settings->layers[hunt->layer].bias &&
           hunt->settings->direction == DIRECTION_FORWARD;
}

/* Only the quick heuristic may choose a fused engine: a merely functional one would lose to a good
 * convolution with a separate addition. That way is always open, so no failure to fuse matters. */
static int hunt_all(struct hunt *hunt)
{
    error_describe(hunt->err, (struct where){0}, "it offered none");
    if (can_fuse(hunt) && open_graph(hunt, true) == CX_OK)
        consider_heuristic(hunt, CUDNN_HEUR_MODE_A);
    if (is_over(hunt))
        return CX_OK;
    TRY(open_graph(hunt, false));
    TRY(unless_unsupported(consider_heuristic(hunt, CUDNN_HEUR_MODE_A)));
    if (hunt->listed)
        TRY(unless_unsupported(consider_heuristic(hunt, CUDNN_HEUR_MODE_B)));
    TRY(unless_unsupported(consider_heuristic(hunt, CUDNN_HEUR_MODE_FALLBACK)));
    TRY(consider_defaults(hunt));
    if (!hunt->choice->plan)
        return error_set(hunt->err, CX_EUNSUPPORTED,
                         "cuDNN has no engine for this layer with these settings (last: %s)",
                         hunt->err->message);
    return CX_OK;
}

static int hunt_named(struct hunt *hunt, const char *name)
{
    bool fused = text_starts_with(name, FUSED);
    descriptor config;

    if (fused && !can_fuse(hunt))
        return error_set(hunt->err, CX_EUNSUPPORTED, "%s is for a forward layer with a bias", name);
    TRY(open_graph(hunt, fused));
    if (engine_from_name(hunt->owner, hunt->graph, name + (fused ? strlen(FUSED) : 0), &config,
                         hunt->err) != CX_OK ||
        try_config(hunt, config) != CX_OK)
        return error_set(hunt->err, CX_EUNSUPPORTED, "cuDNN cannot use %s for this layer: %s", name,
                         hunt->err->message);
    return CX_OK;
}

int choose_plan(struct descriptors *owner, cudnnHandle_t handle, const struct settings *settings,
                size_t layer, struct choice *choice, struct error *err)
{
    struct hunt hunt = {owner, handle, settings, layer, .choice = choice, .err = err};
    const char *name = settings->layers[layer].algorithm;

    *choice = (struct choice){0};
    return name ? hunt_named(&hunt, text_lower(name)) : hunt_all(&hunt);
}

int choose_list(cudnnHandle_t handle, const struct settings *settings, struct names *names,
                struct error *err)
{
    struct descriptors owner = {0};
    struct choice latest = {0};
    int rc = hunt_all(
        &(struct hunt){&owner, handle, settings, .listed = names, .choice = &latest, .err = err});

    descriptors_trim(&owner, 0);
    return rc;
}
