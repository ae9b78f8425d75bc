#include "fuzz/targets.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analyze/analyze.h"
#include "experiment/baseline.h"
#include "experiment/expand.h"
#include "experiment/imported.h"
#include "experiment/shapes/shapes.h"
#include "experiment/starter.h"
#include "import/import.h"
#include "report/report.h"
#include "stats/interval.h"
#include "util/mem.h"
#include "util/npy.h"
#include "util/text.h"
#include "wire/message.h"

enum { MOST_POINTS_SHOWN = 50 };

/* Whatever a parser accepts, the analysis and the reports must cope with. */
static void show(const struct run *run)
{
    struct analysis analysis = {0};
    FILE *nowhere = run->point_count <= MOST_POINTS_SHOWN ? fopen("/dev/null", "we") : NULL;

    if (!nowhere)
        return;
    analyze_run(run, &analysis);
    report_table(nowhere, run, &analysis);
    report_json(nowhere, run, &analysis);
    report_markdown(nowhere, run, &analysis);
    analysis_free(&analysis);
    fclose(nowhere);
}

static bool on_gpu(void *context, const char *backend, const char *device)
{
    (void)context;
    return text_equal(backend, "cudnn") || text_starts_with(device, "gpu");
}

static int experiment(const char *bytes, size_t size, const char *path)
{
    struct document document = {0};
    struct run run = {0};
    struct where where;
    struct error err;
    const char *note;

    /* It could name a device to read, and wait for it. */
    if (memmem(bytes, size, "dev/", 4))
        return 0;
    int accepted =
        document_load(&document, path, NULL, &err) == CX_OK &&
        expand_document(&document, &(struct placement){on_gpu}, &run, &where, &err) == CX_OK &&
        baseline_apply(&run, where, NULL, &note, &err) == CX_OK;
    if (accepted)
        show(&run);
    run_free(&run);
    document_free(&document);
    return accepted;
}

static int shapes(const char *bytes, size_t size, const char *path)
{
    struct binding binding = {0};
    struct error err;
    int accepted = shapes_load(&binding, path, &err) == CX_OK;

    (void)bytes, (void)size;
    for (size_t i = 0; accepted && i < binding.count; i++) {
        struct layer layer = shapes_layer(&binding.values[i]);

        if (layer_check(&layer, NULL, &err) != CX_OK || !(layer_multiply_adds(&layer) > 0))
            abort();
    }
    binding_free(&binding);
    return accepted;
}

static int timings(const char *bytes, size_t size, const char *path)
{
    struct run run = {0};
    struct error err;
    int accepted = import_timings(path, &(struct import_choices){0}, &run, &(const char *){NULL},
                                  &err) == CX_OK &&
                   imported_apply_settings(&run, &(struct names){0}, &err) == CX_OK;

    (void)bytes, (void)size;
    run.provenance.started = "now";
    if (accepted)
        show(&run);
    run_free(&run);
    return accepted;
}

static int npy(const char *bytes, size_t size, const char *path)
{
    struct dims shape;
    struct error err;
    float *values = NULL;
    int accepted = npy_read(path, &shape, &values, &err) == CX_OK;

    (void)bytes, (void)size;
    free(values);
    return accepted;
}

/* The call, and on a last line the input's shape. */
static int starter(const char *bytes, size_t size, const char *path)
{
    const char *shape = strrchr(bytes, '\n'), *text;
    struct names notes = {0};
    struct error err;
    int accepted =
        starter_text(bytes, shape && shape[1] ? shape + 1 : NULL, &text, &notes, &err) == CX_OK;

    (void)size, (void)path;
    names_free(&notes);
    return accepted;
}

/* As every kind of request and of reply. */
static int message(const char *bytes, size_t size, const char *path)
{
    json_t *root = json_loadb(bytes, size, 0, NULL);
    struct settings settings = {0};
    struct worker_info info = {0};
    struct visit visit = visit_blank();
    struct names algorithms = {0};
    struct error err;

    (void)path;
    reply_read_status(root, &err);
    reply_read_list(root, "algorithms", &algorithms);
    message_read_visit(root, &(struct visit_request){0}, &err);
    int accepted =
        (message_read_hello(root, &settings.process, &(int64_t){0}, &err) == CX_OK) |
        (message_read_settings(root, key_defaults(HOME_PROCESS), &settings, &err) == CX_OK &&
         settings_bytes(&settings) > 0) |
        (reply_read_hello(root, &info, &err) == CX_OK) |
        (reply_read_visit(root, 1, true, &visit, &err) == CX_OK);
    settings_free(&settings);
    worker_info_free(&info);
    visit_free(&visit);
    names_free(&algorithms);
    json_decref(root);
    return accepted;
}

const char *const fuzz_names[] = {"experiment", "shapes",  "timings", "npy",
                                  "starter",    "message", NULL};

int fuzz_run(const char *name, const void *bytes, size_t size)
{
    static fuzz_target *const targets[] = {experiment, shapes, timings, npy, starter, message};
    int file = memfd_create("input", MFD_CLOEXEC), target = text_find(fuzz_names, name);
    char *ended = NEW(char, size + 1);

    if (target < 0 || write(file, bytes, size) != (ssize_t)size)
        abort();
    stats_init();
    memcpy(ended, bytes, size);
    int accepted = targets[target](ended, size, text_format("/proc/self/fd/%d", file));
    free(ended);
    close(file);
    return accepted;
}
