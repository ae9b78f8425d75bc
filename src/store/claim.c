#include "store/claim.h"

#include "util/lock.h"
#include "util/mem.h"
#include "util/path.h"

struct claim {
    const char *directory;
    struct lock *lock;
    struct claim *outer; /* the one that was taken before; NULL for the command's own run */
};

/* Claims belong to the process, whichever part of the command took them. They form a stack. */
static struct claim *latest;

static struct claim *find(const char *directory)
{
    struct claim *claim = latest;

    while (claim && !text_equal(claim->directory, directory))
        claim = claim->outer;
    return claim;
}

static void release_latest(void)
{
    struct claim *claim = latest;

    latest = claim->outer;
    lock_release(claim->lock);
    free(claim);
}

int claim_take(const char *directory, struct error *err)
{
    if (find(directory))
        return claim_check(directory, err);
    TRY(path_make_directories(directory, err));
    struct claim claim = {.directory = text_intern(directory), .outer = latest};
    TRY(lock_take(&claim.lock, path_join(directory, "run.lock"),
                  text_format("writing to %s", directory), err));
    latest = mem_copy(&claim, 1, sizeof claim);
    return CX_OK;
}

int claim_check(const char *directory, struct error *err)
{
    const struct claim *claim = find(directory);

    if (!claim || lock_is_held(claim->lock))
        return CX_OK;
    error_describe(err, (struct where){0},
                   "this process has lost its lock on %s, and writes no more there", directory);
    return error_hinted(err, CX_EFAIL,
                        "the directory was moved, or its run.lock was removed; what was stored is "
                        "kept, and --resume goes on from there");
}

void claim_release_part(const char *directory)
{
    if (latest && latest->outer && text_equal(latest->directory, directory))
        release_latest();
}

void claim_release_all(void)
{
    while (latest)
        release_latest();
}
