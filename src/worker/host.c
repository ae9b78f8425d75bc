#include "worker/host.h"

#include <alloca.h>
#include <hwloc.h>
#include <malloc.h>
#include <math.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

#include "util/mem.h"
#include "util/path.h"
#include "util/random.h"

enum { CACHE_LINE = 64, MMAP_THRESHOLD = 128 << 10, ASSUMED_CACHE = 64 << 20 };

void host_steady_allocator(void)
{
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
}

void host_settle_allocator(size_t largest_bytes, bool recycle)
{
    /* Importing a framework already raises the threshold to about FLOOR. CEILING is glibc's own. */
    enum { FLOOR = 1 << 20, CEILING = 32 << 20, ROUNDING = 8 << 10, MOST_MAPPINGS = 65536 };
    int threshold = (int)CLAMP(largest_bytes + ROUNDING, FLOOR, CEILING);

    mallopt(M_MMAP_THRESHOLD, threshold);
    mallopt(M_MMAP_MAX, recycle ? 0 : MOST_MAPPINGS);
    mallopt(M_TRIM_THRESHOLD, recycle ? -1 : 2 * threshold);
}

void host_trim_allocator(void)
{
    malloc_trim(0);
}

void host_shift_addresses(uint64_t seed, void (*rest)(void))
{
    /* Each range is many times the span after which a cache's or TLB's sets repeat. */
    enum {
        HEAP_BLOCKS = 512,
        SIZE_CLASSES = 10,
        MOST_MAPPED_PAGES = 8192,
        MOST_STACK_BYTES = 64 << 10
    };
    /* The blocks are never written, so they take no physical memory. */
    static void *volatile blocks[HEAP_BLOCKS];

    /* Large blocks move the end of the heap. Small ones fill some of the holes that importing the
     * library left, in which a small tensor would otherwise always land. */
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = malloc(1 + random_below(&seed, MMAP_THRESHOLD / 2 >> i % SIZE_CLASSES));
    (void)!mmap(NULL, (1 + random_below(&seed, MOST_MAPPED_PAGES)) * (size_t)sysconf(_SC_PAGESIZE),
                PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    volatile char *gap = alloca(1 + random_below(&seed, MOST_STACK_BYTES));
    *gap = 0;
    rest();
    /* Used again, so that the compiler keeps it until now. */
    *gap = 1;
}

void host_prefault(void *buffer, size_t bytes)
{
#ifdef MADV_POPULATE_WRITE
    size_t lead = (uintptr_t)buffer % (size_t)sysconf(_SC_PAGESIZE);

    /* An older kernel refuses, and the pages then fault as usual. */
    if (bytes >= MMAP_THRESHOLD)
        madvise((char *)buffer - lead, lead + bytes, MADV_POPULATE_WRITE);
#else
    (void)buffer, (void)bytes;
#endif
}

static double read_number(const char *path, const char *prefix, double otherwise)
{
    const char *line = path_read_line(path, prefix);
    char *end;
    double number = line ? strtod(line, &end) : 0;

    return line && end != line ? number : otherwise;
}

double host_free_bytes(void)
{
    const char *group = path_read_line("/proc/self/cgroup", "0:");
    const char *directory = text_format("/sys/fs/cgroup%s", group ? group : "");
    double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double available = 1024 * read_number("/proc/meminfo", "MemAvailable", physical / 1024);
    double group_limit = read_number(path_join(directory, "memory.max"), "", INFINITY);
    struct rlimit address_space;

    if (isfinite(group_limit))
        available = fmin(
            available, group_limit - read_number(path_join(directory, "memory.stat"), "anon ", 0));
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY)
        available = fmin(available, (double)address_space.rlim_cur -
                                        1024 * read_number("/proc/self/status", "VmSize", 0));
    return fmax(available, 0);
}

/* Loaded on first use only: it takes milliseconds, and a one-thread worker rarely needs it. */
static hwloc_topology_t topology(void)
{
    static hwloc_topology_t loaded;

    if (loaded || hwloc_topology_init(&loaded) != 0)
        return loaded;
    hwloc_topology_set_flags(loaded, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM);
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    if (hwloc_topology_load(loaded) != 0) {
        hwloc_topology_destroy(loaded);
        loaded = NULL;
    } else if (hwloc_get_cpubind(loaded, allowed, HWLOC_CPUBIND_PROCESS) == 0) {
        (void)!hwloc_topology_restrict(loaded, allowed, 0);
    }
    hwloc_bitmap_free(allowed);
    return loaded;
}

size_t host_cache_bytes(void)
{
    hwloc_obj_t object = topology() ? hwloc_get_obj_by_type(topology(), HWLOC_OBJ_PU, 0) : NULL;
    size_t bytes = 0;

    for (; object; object = object->parent)
        if (hwloc_obj_type_is_dcache(object->type))
            bytes += object->attr->cache.size;
    return bytes ? bytes : ASSUMED_CACHE;
}

#if defined(__x86_64__)
__attribute__((target("clflushopt"))) static void evict_line(const char *line)
{
    static int unordered = -1;

    if (unordered < 0) {
        unsigned a, b, c, d;
        unordered = __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_CLFLUSHOPT);
    }
    if (unordered)
        _mm_clflushopt((void *)line);
    else
        _mm_clflush(line);
}
#elif defined(__aarch64__)
static void evict_line(const char *line)
{
    __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
}
#endif

int host_evict(const void *buffer, size_t bytes, struct error *err)
{
#if defined(__x86_64__) || defined(__aarch64__)
    (void)err;
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        evict_line((const char *)buffer + at);
#if defined(__x86_64__)
    _mm_mfence();
#else
    __asm__ volatile("dsb ish" : : : "memory");
#endif
    return CX_OK;
#else
    (void)buffer;
    (void)bytes;
    return error_set(err, CX_EUNSUPPORTED, "this processor cannot flush by address");
#endif
}

void host_sweep(const void *buffer, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        (void)((const volatile char *)buffer)[at];
}

int host_core_count(void)
{
    int cores = topology() ? hwloc_get_nbobjs_by_type(topology(), HWLOC_OBJ_CORE) : 0;

    return MAX(cores, 1);
}

void host_choose_cpus(int64_t first_cpu, int *cpus, int count)
{
    int cores = count > 1 && topology() ? hwloc_get_nbobjs_by_type(topology(), HWLOC_OBJ_CORE) : 0;
    int first_core = 0;
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || first_cpu < 0 ||
        first_cpu >= CPU_SETSIZE || !CPU_ISSET(first_cpu, &allowed))
        first_cpu = sched_getcpu();
    for (int i = 0; i < cores; i++)
        if (hwloc_bitmap_isset(
                hwloc_get_obj_by_type(topology(), HWLOC_OBJ_CORE, (unsigned)i)->cpuset,
                (unsigned)first_cpu))
            first_core = i;
    for (int i = 0; i < count; i++) {
        cpus[i] = (int)first_cpu;
        if (cores < 1)
            continue;
        hwloc_obj_t core =
            hwloc_get_obj_by_type(topology(), HWLOC_OBJ_CORE, (unsigned)((first_core + i) % cores));
        cpus[i] = hwloc_bitmap_first(core->cpuset);
        for (int thread = i / cores % hwloc_bitmap_weight(core->cpuset); thread > 0; thread--)
            cpus[i] = hwloc_bitmap_next(core->cpuset, cpus[i]);
    }
}

bool host_pin(int cpu)
{
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0;
}

bool host_flush_subnormals(bool flush)
{
#if defined(__x86_64__)
    const unsigned results_and_operands = 0x8040;

    _mm_setcsr(flush ? _mm_getcsr() | results_and_operands : _mm_getcsr() & ~results_and_operands);
    return true;
#elif defined(__aarch64__)
    uint64_t control, flush_bit = (uint64_t)1 << 24;

    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(flush ? control | flush_bit : control & ~flush_bit));
    return true;
#else
    return !flush;
#endif
}
