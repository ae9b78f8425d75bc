#include "plan/algorithms.h"

#include "model/algorithm.h"
#include "util/mem.h"
#include "util/text.h"

struct points {
    struct point *items;
    size_t count;
};

/* The first offered name that chooses an algorithm for this pass of training and leaves the other
 * passes to the heuristic. It is the heuristic's own favourite for that pass. */
static const char *favourite_of(const struct names *offered, enum direction pass)
{
    for (size_t i = 0; i < offered->count; i++)
        if (algorithm_goes_by_pass(offered->items[i]) && algorithm_of_pass(offered->items[i], pass))
            return offered->items[i];
    return NULL;
}

/* Keeps the names that are in `others`, or if `among` is false those that are not. */
static void filter(struct names *names, const struct names *others, bool among)
{
    struct names kept = {0};

    for (size_t i = 0; i < names->count; i++)
        if ((text_find(others->items, names->items[i]) >= 0) == among)
            names_add(&kept, names->items[i]);
    names_free(names);
    *names = kept;
}

/* A chain can use only the algorithms that are offered for all its layers. In training, naming the
 * favourite of any one pass runs the same three favourites, so those of the backward passes are
 * dropped as duplicates of the forward pass's. */
static int list_common(struct worker_pool *workers, const struct settings *settings,
                       struct names *common, struct error *err)
{
    struct names duplicates = {0};
    int rc = CX_OK;

    for (size_t layer = 0; rc == CX_OK && layer < MAX(settings->layer_count, 1); layer++) {
        struct settings alone = settings_for_layer(settings, layer);
        struct names offered = {0}, favourites = {0};

        rc = worker_pool_algorithms(workers, &alone, &offered, err);
        for (enum direction pass = DIRECTION_BACKWARD_DATA; pass < DIRECTION_TRAINING; pass++)
            if (favourite_of(&offered, pass))
                names_add(&favourites, favourite_of(&offered, pass));
        if (layer > 0) {
            filter(&offered, common, true);
            filter(&favourites, &duplicates, true);
        }
        names_free(common);
        names_free(&duplicates);
        settings_free(&alone);
        *common = offered;
        duplicates = favourites;
    }
    filter(common, &duplicates, false);
    names_free(&duplicates);
    if (rc == CX_OK && !common->count)
        return error_set(err, CX_EUNSUPPORTED, "no algorithm serves every layer of the chain");
    return rc;
}

/* A block is a run of points that agree on every axis up to and including the algorithm. The whole
 * block is repeated for each algorithm, so that the later axes still vary fastest. */
static int expand_block(const struct run *run, struct worker_pool *workers, size_t axis,
                        struct points block, struct points *out, struct error *err)
{
    struct names *offers = NEW(struct names, block.count), all = {0};
    int rc = CX_OK;

    for (size_t i = 0; rc == CX_OK && i < block.count; i++) {
        struct point *point = &block.items[i];

        if (point_is_live(point) && !point->reason && text_equal(point->settings.algorithm, "each"))
            rc = point_reject_if_failed(
                point, list_common(workers, &point->settings, &offers[i], err), err);
        for (size_t j = 0; j < offers[i].count; j++)
            names_include(&all, offers[i].items[j]);
    }
    for (size_t j = 0; j < all.count; j++) {
        for (size_t i = 0; i < block.count; i++) {
            if (text_find(offers[i].items, all.items[j]) < 0)
                continue;
            struct point named = point_copy(&block.items[i], run->axes.count);
            named.axes[axis] = named.settings.algorithm = all.items[j];
            APPEND(out->items, out->count, named);
        }
    }
    for (size_t i = 0; i < block.count; i++) {
        if (!offers[i].count)
            APPEND(out->items, out->count, point_copy(&block.items[i], run->axes.count));
        names_free(&offers[i]);
    }
    names_free(&all);
    free(offers);
    return rc;
}

static bool agree_up_to(const struct point *a, const struct point *b, size_t axis)
{
    for (size_t i = 0; i <= axis; i++)
        if (a->axes[i] != b->axes[i])
            return false;
    return true;
}

static int expand_each(struct run *run, struct worker_pool *workers, size_t axis, struct error *err)
{
    struct points out = {0};
    int rc = CX_OK;

    for (size_t first = 0, end = 0; rc == CX_OK && first < run->point_count; first = end) {
        while (end < run->point_count && agree_up_to(&run->points[first], &run->points[end], axis))
            end++;
        rc = expand_block(run, workers, axis,
                          (struct points){.items = &run->points[first], .count = end - first}, &out,
                          err);
        if (out.count > POINTS_MAX)
            rc = error_at(err, CX_EINPUT, ((struct where){run->provenance.path, 1, 1}),
                          "algorithm = each makes more than the limit of 100,000 points");
    }
    for (size_t i = 0; i < run->point_count; i++)
        point_free(&run->points[i]);
    free(run->points);
    run->points = out.items;
    run->point_count = out.count;
    return rc;
}

int algorithms_expand(struct run *run, struct worker_pool *workers, struct error *err)
{
    if (run_axis(run, "algorithm") >= 0)
        TRY(expand_each(run, workers, (size_t)run_axis(run, "algorithm"), err));
    for (size_t i = 0; i < run->point_count; i++)
        settings_name_algorithm(&run->points[i].settings);
    return CX_OK;
}
