/* The CPU back end: OpenMP over fixed chunks of cells, with the best instruction set present. */
#include "core/device/device.h"
#include "core/members.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FEWEST_CHUNKS = 16, LINE_BYTES = 64, PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

typedef struct {
    ql_device device;

    ql_member_sums *chunk_sums;
    unsigned allocations;
} cpu_device;

/* Stands just before the memory that allocate() hands out. */
typedef struct {
    void *start;
    size_t mapped_bytes; /* 0 if from malloc */
} allocation;

static const char *const target_names[] = {"portable", "avx2", "avx512"};

static ql_target best_in_hardware(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        return QL_TARGET_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return QL_TARGET_AVX2;
#endif
    return QL_TARGET_PORTABLE;
}

static bool is_built(ql_target target)
{
    for (const ql_kernel_entry *entry = ql_first_kernel; entry < ql_end_of_kernels; entry++)
        if (entry->target == target)
            return true;
    return false;
}

static ql_status choose_target(ql_target *target)
{
    *target = best_in_hardware();
    const char *wanted = getenv("QUARKLINE_ISA");
    if (!wanted || !*wanted || !strcmp(wanted, "auto")) {
        while (*target > QL_TARGET_PORTABLE && !is_built(*target))
            --*target;
        return QL_OK;
    }
    for (ql_target named = QL_TARGET_PORTABLE; named <= QL_TARGET_AVX512; named++) {
        if (strcmp(wanted, target_names[named]) != 0)
            continue;
        if (named > *target)
            return QL_FAIL(QL_ERROR_DEVICE, "QUARKLINE_ISA is %s, but this CPU stops at %s", wanted,
                           target_names[*target]);
        *target = named;
        return QL_OK;
    }
    return QL_FAIL(QL_ERROR_ARGUMENT,
                   "QUARKLINE_ISA is '%s'; it must be auto, portable, avx2 or avx512", wanted);
}

static void cpu_close(ql_device *device)
{
    free(((cpu_device *)device)->chunk_sums);
    free(device);
}

/* Large fields get huge pages. Each starts at another offset, or the same site of every field
 * would compete for one cache set. */
static void *cpu_allocate(ql_device *device, size_t bytes)
{
    const size_t offset =
        LINE_BYTES + ((cpu_device *)device)->allocations++ % 13 * (PAGE_BYTES + 5 * LINE_BYTES);
    allocation made = {0};
    char *memory = NULL;
    if (bytes > device->memory_bytes)
        return NULL;
    if (bytes < HUGE_PAGE_BYTES / 2) {
        if (posix_memalign(&made.start, LINE_BYTES, bytes + offset % PAGE_BYTES + LINE_BYTES))
            return NULL;
        memory = (char *)made.start + offset % PAGE_BYTES + LINE_BYTES;
    } else {
        made.mapped_bytes =
            (bytes + offset + 2UL * HUGE_PAGE_BYTES) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        made.start = mmap(NULL, made.mapped_bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (made.start == MAP_FAILED)
            return NULL;
        madvise(made.start, made.mapped_bytes, MADV_HUGEPAGE);
        memory = (char *)made.start + -(uintptr_t)made.start % HUGE_PAGE_BYTES + offset;
    }
    ((allocation *)memory)[-1] = made;
    return memory;
}

static void cpu_release(ql_device *device, void *memory)
{
    (void)device;
    const allocation made = ((allocation *)memory)[-1];
    if (made.mapped_bytes)
        munmap(made.start, made.mapped_bytes);
    else
        free(made.start);
}

/* In parallel, so that each thread is the first to touch the part that it will work on. */
static void fill(const ql_device *device, char *to, const char *from, size_t bytes)
{
    enum { PIECE = 16 * PAGE_BYTES };
#pragma omp parallel for schedule(static) if (bytes > PIECE) num_threads(ql_device_threads(device))
    for (size_t start = 0; start < bytes; start += PIECE) {
        const size_t size = bytes - start < PIECE ? bytes - start : PIECE;
        if (from)
            memcpy(to + start, from + start, size);
        else
            memset(to + start, 0, size);
    }
}

static void cpu_zero(ql_device *device, void *memory, size_t bytes)
{
    fill(device, memory, NULL, bytes);
}

static void cpu_copy(ql_device *device, void *to, const void *from, size_t bytes,
                     ql_copy_direction direction)
{
    (void)direction;
    fill(device, to, from, bytes);
}

static const void *cpu_find_kernel(ql_device *device, const ql_launch *launch)
{
    for (const ql_kernel_entry *entry = launch->kernels.begin; entry < launch->kernels.end; entry++)
        if (entry->target == device->target && entry->precision == launch->precision &&
            !strcmp(entry->name, launch->name))
            return entry;
    return NULL;
}

/* Several chunks where the lattice allows, each long enough to hide its overhead. The volume alone
 * sets them, so sums never depend on the thread count. */
static uint32_t chunk_cells(uint32_t cells)
{
    uint32_t each = QL_REGION_UNIT;
    while (each > 8 && cells < FEWEST_CHUNKS * each)
        each /= 2;
    return each;
}

static void cpu_collect(ql_device *device, const ql_launch *launch, uint32_t cells)
{
    const cpu_device *cpu = (const cpu_device *)device;
    const uint32_t chunks = (cells + chunk_cells(cells) - 1) / chunk_cells(cells);
    QL_FOR_MEMBERS (member, launch->members) {
        double total[QL_MAX_SUMS] = {0};
        for (uint32_t chunk = 0; chunk < chunks; chunk++)
            for (int i = 0; i < QL_MAX_SUMS; i++) {
                const double part = cpu->chunk_sums[chunk].of[member][i];
                total[i] = launch->maximum ? fmax(total[i], part) : total[i] + part;
            }
        memcpy(launch->sums->of[member], total, sizeof total);
    }
}

/* The chunk at which a thread's share begins: the nearest to an equal one that cuts no run. */
static uint32_t share_edge(uint32_t start, uint32_t chunks, uint32_t run, uint64_t thread,
                           uint64_t threads)
{
    const uint32_t edge = (start + chunks * thread / threads + run / 2) / run * run;
    if (thread == 0 || edge < start)
        return start;
    return thread == threads || edge > start + chunks ? start + chunks : edge;
}

/* Without sums to keep apart, chunks run as one. */
static void run_chunks(const cpu_device *cpu, const ql_kernel_entry *kernel,
                       const ql_launch *launch, ql_chunk work, uint32_t first, uint32_t end)
{
    const uint32_t each = chunk_cells(work.region.count), last = work.region.end;
    const uint32_t step = launch->sums ? 1 : end - first;
    for (uint32_t chunk = first; chunk < end; chunk += step) {
        work.region.first = chunk * each;
        work.region.end = (chunk + step) * each < last ? (chunk + step) * each : last;
        work.sums = launch->sums ? cpu->chunk_sums[chunk].of : NULL;
        kernel->run(launch->arguments, &work);
    }
}

/* One thread's share of the chunks. Members that do not work on each cell together take turns on a
 * stretch of cells: long enough for the hardware to prefetch, and short enough for what they have
 * in common to stay in cache. */
static void run_share(const cpu_device *cpu, const ql_kernel_entry *kernel, const ql_launch *launch,
                      ql_region region, uint64_t thread, uint64_t threads)
{
    enum { STRETCH_CELLS = 256 };
    const uint32_t each = chunk_cells(region.count), start = region.first / each;
    const uint32_t chunks = (region.end - region.first + each - 1) / each;
    const uint32_t run = launch->run_cells ? launch->run_cells / each : 1;
    const uint32_t first = share_edge(start, chunks, run, thread, threads);
    const uint32_t end = share_edge(start, chunks, run, thread + 1, threads);
    if (launch->share_links || !(launch->members & (launch->members - 1))) {
        run_chunks(cpu, kernel, launch, (ql_chunk){region, launch->members, NULL}, first, end);
        return;
    }
    for (uint32_t from = first, stretch = STRETCH_CELLS / each; from < end; from += stretch)
        QL_FOR_MEMBERS (member, launch->members)
            run_chunks(cpu, kernel, launch, (ql_chunk){region, 1U << member, NULL}, from,
                       from + stretch < end ? from + stretch : end);
}

static void cpu_launch(ql_device *device, const void *kernel, const ql_launch *launch,
                       ql_region region)
{
    const cpu_device *cpu = (const cpu_device *)device;
    const int threads = ql_device_threads(device);
    /* Even a parallel region of one thread costs a system call. */
    if (region.end - region.first <= chunk_cells(region.count) || threads == 1) {
        run_share(cpu, kernel, launch, region, 0, 1);
    } else {
#pragma omp parallel num_threads(threads)
        run_share(cpu, kernel, launch, region, omp_get_thread_num(), omp_get_num_threads());
    }
}

static void cpu_wait(ql_device *device)
{
    (void)device;
}

static void describe(ql_device *device)
{
    const int threads = ql_device_threads(device);
    snprintf(device->description, sizeof device->description, "%s, %d thread%s",
             target_names[device->target], threads, threads == 1 ? "" : "s");
    char line[160] = "";
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file) && strncmp(line, "model name", 10) != 0 &&
           strncmp(line, "CPU part", 8) != 0)
        ;
    if (file)
        fclose(file);
    snprintf(device->hardware, sizeof device->hardware, "%.100s, %s", device->description, line);
}

ql_status ql_cpu_open(ql_device_request request, ql_device **out)
{
    static const ql_device_operations operations = {
        cpu_close,  cpu_allocate, cpu_release, cpu_zero, cpu_copy, cpu_find_kernel,
        cpu_launch, cpu_collect,  cpu_wait,    NULL,     NULL};
    ql_target target = QL_TARGET_PORTABLE;
    QL_TRY(choose_target(&target));
    if (!is_built(target))
        return QL_FAIL(QL_ERROR_DEVICE, "this build has no %s kernels (QUARKLINE_CPU_TARGETS)",
                       target_names[target]);
    cpu_device *cpu = ql_allocate(1, sizeof *cpu);
    if (!cpu)
        return QL_ERROR_MEMORY;

    cpu->chunk_sums =
        ql_allocate((request.cells + QL_REGION_PADDING) / QL_REGION_UNIT + 2UL * FEWEST_CHUNKS,
                    sizeof(ql_member_sums));
    if (!cpu->chunk_sums) {
        free(cpu);
        return QL_ERROR_MEMORY;
    }
    ql_device *device = *out = &cpu->device;
    device->operations = &operations;
    device->kind = QL_DEVICE_CPU;
    device->target = target;
    device->thread_limit = ql_thread_limit(request);
    device->memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    describe(device);
    return QL_OK;
}
