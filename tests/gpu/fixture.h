/* The cuDNN back end, opened in the test's own process on the stand-in. */
#ifndef CX_TESTS_FIXTURE_H
#define CX_TESTS_FIXTURE_H

#include "backend/cudnn/backend.h"

static inline struct layer fixture_layer(void)
{
    const struct dims ones = {.count = 2, .at = {1, 1}};

    return (struct layer){.input = {4, {2, 8, 6, 6}},
                          .filters = 8,
                          .groups = 1,
                          .kernel = {2, {3, 3}},
                          .stride = ones,
                          .dilation = ones,
                          .padding = ones,
                          .padding_end = ones};
}

static inline struct settings fixture_settings(struct layer *layer)
{
    return (struct settings){.process = {"cudnn", "gpu:0", 1, false, "native"},
                             .layers = layer,
                             .layer_count = 1,
                             .workspace_limit = 1 << 30,
                             .data = "normal",
                             .weights = "xavier",
                             .allocator = ALLOCATOR_POOL,
                             .warmup = 1,
                             .iterations = 2,
                             .ops_per_iter = 1,
                             .timer = "event"};
}

/* `*backend` is to be closed whatever this returns. */
static inline int fixture_open(struct backend **backend, const struct settings *settings,
                               struct error *err)
{
    struct worker_info info = {0};
    int rc = cudnn_ops.open(backend, &settings->process, -1, &info, err);

    worker_info_free(&info);
    return rc;
}

#endif
