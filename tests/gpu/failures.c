/* Fails each CUDA and cuDNN call of a visit in turn. The stand-in ends the process if one of its
 * rules is broken on the way out, and a wait behind a closed gate, the one way to hang, is such a
 * rule. */
#include "support/unit.h"

#include "gpu/fixture.h"
#include "standin/standin.h"
#include "util/text.h"
#include "worker/loop.h"

enum { OPERATION_NS = 7000 };

static int visit_once(const struct settings *settings, struct visit *visit, struct error *err)
{
    struct backend *backend;
    int rc = fixture_open(&backend, settings, err);

    *visit = visit_blank();
    if (rc == CX_OK)
        rc = loop_visit(&cudnn_ops, backend, settings, &(struct visit_request){.verify = true},
                        visit, err);
    cudnn_ops.close(backend);
    return rc;
}

/* A failure is either reported by the call's name, or harmless: one candidate among many was passed
 * over, or a wait during clean-up. Then the samples are still whole and the output still right. */
static void fail_each_call(const struct settings *settings)
{
    long reported = 0, call = 0;

    script.op = OPERATION_NS;
    do {
        struct error err = {0};
        struct visit visit;

        standin_fail_call(++call);
        int rc = visit_once(settings, &visit, &err);
        if (rc != CX_OK && (!standin_failed_call() || !strstr(err.message, standin_failed_call())))
            fail_msg("call %ld, %s: %s", call, standin_failed_call(), err.message);
        for (size_t i = 0; rc == CX_OK && i < (size_t)settings->iterations; i++)
            assert_within(visit.times[i] * 1e9, OPERATION_NS - 1, 10 * OPERATION_NS);
        reported += rc != CX_OK;
        visit_free(&visit);
        assert_int_equal(standin_live_objects(), 0);
    } while (standin_failed_call());
    assert_true(reported > 30);
}

TEST(events_with_the_heuristic_a_bias_and_every_untimed_step)
{
    struct layer layer = fixture_layer();
    struct settings settings = fixture_settings(&layer);

    settings.refresh = 1;
    settings.flush = FLUSH_ALL;
    settings.allocator = ALLOCATOR_SYSTEM;
    fail_each_call(&settings);
    layer.bias = true;
    fail_each_call(&settings);
}

static void fail_with_timer(const char *timer, enum sync sync)
{
    struct layer layer = fixture_layer();
    struct settings settings = fixture_settings(&layer);

    layer.algorithm = "eng1";
    layer.bias = true;
    settings.direction =
        text_equal(timer, "gated") ? DIRECTION_BACKWARD_WEIGHTS : DIRECTION_FORWARD;
    settings.layout = LAYOUT_NHWC;
    settings.reorder = REORDER_ALL;
    settings.refresh = 1;
    settings.refresh_mode = text_equal(timer, "graph") ? REFRESH_ROTATE : REFRESH_DECOY;
    settings.output = OUTPUT_ALLOCATE;
    settings.ops_per_iter = 3;
    settings.timer = timer;
    settings.sync = sync;
    fail_each_call(&settings);
}

TEST(the_gate)
{
    fail_with_timer("gated", SYNC_EACH);
}

TEST(graphs)
{
    fail_with_timer("graph", SYNC_END);
}

TEST(the_host_timer)
{
    fail_with_timer("host", SYNC_EACH);
}

/* It comes last, since the process is traced from then on. */
TEST(the_kernel_timer)
{
    fail_with_timer("kernel", SYNC_EACH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_with_the_heuristic_a_bias_and_every_untimed_step),
        cmocka_unit_test(the_gate),
        cmocka_unit_test(graphs),
        cmocka_unit_test(the_host_timer),
        cmocka_unit_test(the_kernel_timer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
