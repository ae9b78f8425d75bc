/* The points of one run may come from different files of the user's code. */
#include "support/unit.h"

#include <unistd.h>

#include "measure/worker_pool.h"
#include "store/claim.h"
#include "store/store.h"

/* Two versions of one file, and another file. Each has the same case. */
static struct run run_of_three_sources(void)
{
    static const struct source sources[] = {
        {"m.py", "/old/m.py", "old"}, {"m.py", "/new/m.py", "new"}, {"n.py", "/n.py", "old"}};
    struct run run = {.method = *(const struct method *)key_defaults(HOME_METHOD)};

    run.method.title = "three";
    for (size_t i = 0; i < 2 * COUNT_OF(sources); i++) {
        const struct source *source = &sources[i % COUNT_OF(sources)];
        struct point point = point_blank();

        point.settings = settings_default();
        point.settings.process.backend = "logger";
        point.settings.user_case.call = "step";
        point.settings.source = (struct source){
            text_intern(source->path), text_intern(source->file), text_intern(source->text)};
        APPEND(run.points, run.point_count, point);
    }
    return run;
}

static const char *new_directory(void)
{
    char name[] = "/tmp/convexp-sources-XXXXXX";

    assert_non_null(mkdtemp(name));
    return text_intern(name);
}

TEST(each_source_is_stored_once_and_never_with_the_place_to_run_it_from)
{
    struct run run = run_of_three_sources(), stored = {0};
    const char *directory = new_directory();
    struct store *store;
    struct error err;
    size_t count;

    assert_int_equal(store_open(&store, directory, &err), CX_OK);
    assert_int_equal(store_create(store, &run, &err), CX_OK);
    store_close(store);
    claim_release_all();
    assert_int_equal(store_load(directory, true, &stored, &err), CX_OK);
    assert_int_equal(stored.point_count, run.point_count);
    for (size_t i = 0; i < run.point_count; i++) {
        const struct source *source = &stored.points[i].settings.source;

        assert_string_equal(source->path, run.points[i].settings.source.path);
        assert_string_equal(source->text, run.points[i].settings.source.text);
        assert_null(source->file);
    }
    free(run_sources(&stored, &count));
    assert_int_equal(count, 3);
    run_free(&run);
    run_free(&stored);
    unlink(path_join(directory, STORE_FILE));
    assert_int_equal(rmdir(directory), 0);
}

TEST(each_source_gets_a_worker_of_its_own)
{
    struct run run = run_of_three_sources();
    const char *directory = new_directory(), *log = path_join(directory, "log");
    struct worker_registry registry = {0};
    struct worker_pool pool = {.registry = &registry};
    struct buffer greetings;
    struct error err;

    assert_int_equal(
        worker_registry_add(
            &registry,
            text_format("logger=head -n 1 <&3 | jq -j '.code | .file, \" \", .text, \";\"' >>%s;"
                        "echo "
                        "'{\"protocol\":1,\"status\":\"ok\",\"version\":\"1\",\"device\":\"cpu\","
                        "\"offers\":{}}' >&3;"
                        "read -r _ <&3",
                        log),
            &err),
        CX_OK);
    for (size_t i = 0; i < run.point_count; i++)
        assert_int_equal(worker_pool_ready(&pool, &run.points[i].settings, &err), CX_OK);
    assert_int_equal(path_read(log, 1000, &greetings, &err), CX_OK);
    assert_string_equal(buffer_finish(&greetings), "/old/m.py old;/new/m.py new;/n.py old;");
    assert_int_equal(run_count_cases(&run), 3);
    worker_pool_close(&pool);
    worker_registry_free(&registry);
    run_free(&run);
    unlink(log);
    rmdir(directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_source_is_stored_once_and_never_with_the_place_to_run_it_from),
        cmocka_unit_test(each_source_gets_a_worker_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
