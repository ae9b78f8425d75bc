#include "worker/joint.h"

#include "util/clock.h"
#include "util/mem.h"
#include "util/random.h"
#include "worker/buffers.h"
#include "worker/host.h"
#include "worker/loop.h"
#include "worker/usage.h"

struct joint {
    struct joint_member *members;
    size_t count;
    struct turns turns;
    struct loop *loops[JOINT_POINTS_MAX];
};

/* Each cycle has an order of its own, so that no point always comes after the same other one. */
static int take_turns(const struct joint *joint, struct error *err)
{
    uint64_t state = (uint64_t)joint->members->request.seed;
    size_t order[JOINT_POINTS_MAX];

    /* The points that were prepared first have gone cold meanwhile. */
    for (size_t i = 0; i < joint->count; i++) {
        order[i] = i;
        TRY(loop_run_untimed(joint->loops[i], 1, err));
    }
    struct usage usage = usage_begin();
    for (int64_t taken = 0; taken < joint->members->settings.iterations;
         taken += joint->turns.burst) {
        if (!joint->turns.in_order)
            random_shuffle(&state, order, joint->count);
        for (size_t i = 0; i < joint->count; i++) {
            TRY(loop_run_untimed(joint->loops[order[i]], joint->turns.lead, err));
            TRY(loop_sample(joint->loops[order[i]], joint->turns.burst, err));
        }
    }
    usage_end(&usage);
    for (size_t i = 0; i < joint->count; i++)
        usage_share(&usage, joint->count, &joint->members[i].visit);
    return CX_OK;
}

static int measure(const struct joint *joint, struct error *err)
{
    for (size_t i = 0; i < joint->count; i++) {
        /* Or this point would reuse, unseen, the memory that the one before it has freed. */
        host_trim_allocator();
        TRY(loop_prepare(joint->loops[i], err));
        loop_note_memory(joint->loops[i]);
    }
    TRY(take_turns(joint, err));
    for (size_t i = 0; i < joint->count; i++) {
        TRY(loop_finish(joint->loops[i], err));
        joint->members[i].visit.wall /= (double)joint->count;
    }
    for (size_t i = 0; i < joint->count; i++)
        TRY(loop_check(joint->loops[i], err));
    return CX_OK;
}

int joint_visit(const struct backend_ops *ops, struct backend *backend,
                struct joint_member *members, size_t count, struct turns turns, struct error *err)
{
    struct joint joint = {.members = members, .count = count, .turns = turns};
    struct backend *clones[JOINT_POINTS_MAX];
    int64_t began_ns = clock_now_ns();
    double bytes = 0;

    for (size_t i = 0; i < count; i++) {
        TRY(problem_check_joint(&members[i].settings, &members[i].request,
                                members->settings.iterations, err));
        bytes += settings_bytes(&members[i].settings);
    }
    TRY(buffers_check_memory(&(struct buffers){.ops = ops, .backend = backend},
                             JOINT_MEMORY_FACTOR * bytes, err));
    for (size_t i = 0; i < count; i++) {
        clones[i] = ops->open_clone(backend);
        joint.loops[i] = loop_open(ops, clones[i], &members[i].settings, &members[i].request,
                                   began_ns, &members[i].visit);
    }
    int rc = measure(&joint, err);
    for (size_t i = 0; i < count; i++) {
        loop_close(joint.loops[i]);
        ops->close_clone(clones[i]);
    }
    return rc;
}
