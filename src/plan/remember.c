#include "plan/remember.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/path.h"
#include "util/random.h"

static const char *digest(const char *text)
{
    return text_format("%016" PRIx64, random_hash(text, strlen(text)));
}

static const char *entry_path(const char *key)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

    if (!cache || *cache != '/')
        cache = home && *home ? path_join(home, ".cache") : NULL;
    return cache ? text_format("%s/convexp/algorithms/%s", cache, digest(key)) : NULL;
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

const char *remember_recall(const char *key)
{
    const char *path = entry_path(key);
    const char *algorithm = path ? path_read_line(path, "algorithm") : NULL;

    return algorithm && text_equal(path_read_line(path, "check"), check_of(key, algorithm))
               ? algorithm
               : NULL;
}

const char *remember_store(const char *key, const char *algorithm, const char *stale)
{
    const char *path = entry_path(key);
    struct new_file file;
    struct error ignored;

    if (!path || path_make_directories(path_directory(path), &ignored) != CX_OK ||
        new_file_open(&file, path, &ignored) != CX_OK)
        return algorithm;
    fprintf(file.stream, "algorithm: %s\ncheck: %s\nproblem: %s\n", algorithm,
            check_of(key, algorithm), key);
    bool had_entry = path_exists(path);
    const char *first = remember_recall(key);
    if (had_entry && (!first || text_equal(first, stale)))
        unlink(path);
    /* A link never replaces another shard's entry, but not every file system has links. */
    if (fclose(file.stream) == 0 && link(file.partial_path, path) != 0 && errno != EEXIST)
        rename(file.partial_path, path);
    unlink(file.partial_path);
    first = remember_recall(key);
    return first && !text_equal(first, stale) ? first : algorithm;
}
