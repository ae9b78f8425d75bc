#include "plan/remember.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/clock.h"
#include "util/interrupt.h"
#include "util/mem.h"
#include "util/path.h"
#include "util/random.h"

/* Most searches are short. The waits grow, so that many shards do not keep a file server busy. */
enum { FIRST_WAIT_NS = 10000000, LONGEST_WAIT_NS = 1000000000 };

static const char *digest(const char *text)
{
    return text_format("%016" PRIx64, random_hash(text, strlen(text)));
}

static const char *entry_path(const char *folder, const char *key)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

    if (!cache || *cache != '/')
        cache = home && *home ? path_join(home, ".cache") : NULL;
    return cache ? text_format("%s/convexp/%s/%s", cache, folder, digest(key)) : NULL;
}

/* A name that was cut short may be another algorithm's, so the entry carries a check of both parts.
 */
static const char *check_of(const char *key, const char *algorithm)
{
    return digest(text_format("%s\n%s", key, algorithm));
}

const char *remember_key(const struct settings *problem, const struct worker_info *info,
                         const char *cpu)
{
    struct settings anywhere = *problem;
    struct buffer key = {0};
    const char *device = info->device_name ? info->device_name : cpu;

    /* A device goes by its model, not by its number. */
    anywhere.process.device = NULL;
    anywhere.process.threads = info->threads;
    buffer_printf(&key, "%s;%s;", info->version, device ? device : "");
    for (size_t i = 0; i < info->facts.count; i++)
        buffer_printf(&key, "%s=%s;", info->facts.items[i].name, info->facts.items[i].value);
    buffer_printf(&key, "%s", settings_identity(&anywhere));
    return text_printable(buffer_finish(&key));
}

struct lock *remember_lock(const char *key)
{
    const char *path = entry_path("searching", key);
    struct lock *lock = NULL;
    struct error ignored;

    if (!path || path_make_directories(path_directory(path), &ignored) != CX_OK)
        return NULL;
    for (int64_t wait_ns = FIRST_WAIT_NS;
         lock_take(&lock, path, "", &ignored) == CX_EINPUT && !strstr(ignored.message, "may be") &&
         !interrupt_requested();
         wait_ns = MIN(2 * wait_ns, LONGEST_WAIT_NS))
        clock_sleep_ns(wait_ns);
    return lock;
}

const char *remember_recall(const char *key)
{
    const char *path = entry_path("algorithms", key);
    const char *algorithm = path ? path_read_line(path, "algorithm") : NULL;

    return algorithm && text_equal(path_read_line(path, "check"), check_of(key, algorithm))
               ? algorithm
               : NULL;
}

void remember_store(const char *key, const char *algorithm)
{
    const char *path = entry_path("algorithms", key);
    struct new_file file;
    struct error ignored;

    if (!path || path_make_directories(path_directory(path), &ignored) != CX_OK ||
        new_file_open(&file, path, &ignored) != CX_OK)
        return;
    fprintf(file.stream, "algorithm: %s\ncheck: %s\nproblem: %s\n", algorithm,
            check_of(key, algorithm), key);
    new_file_commit(&file, &ignored);
}
