/* Finding kernels and their variants on a GPU, launching them, and fetching their sums. */
#include "core/device/cuda.h"
#include "core/members.h"

#include <stdio.h>
#include <string.h>

enum { TILE_CELLS = QL_WARP / QL_LANES };

/* cmake/Cuda.cmake makes the images. */
static const struct {
    const char *name, *image;
    uint32_t turns; /* the most members that a thread takes */
} builds[QL_VARIANT_BUILDS] = {{"plain", "plain", 1},
                               {"capped", "capped", 1},
                               {"looped", "looped", 1},
                               {"two-sources", "turns", 2},
                               {"three-sources", "turns", 3}};

/* Any kernel can run 256 threads a block. The last size holds a whole batch of one tile. */
static const uint32_t block_threads[QL_VARIANT_BLOCKS] = {128, 64, 256, QL_MAX_BATCH *QL_WARP};

static bool has_room(ql_cuda *cuda, int count)
{
    if (count == QL_CUDA_RECORDS)
        ql_device_fail(&cuda->device, "loading a kernel", "too many are loaded");
    return count < QL_CUDA_RECORDS;
}

/* Only the plain images carry PTX, so a later GPU does without the others. */
static CUmodule module_of(ql_cuda *cuda, const void *image, bool optional)
{
    ql_cuda_module *loaded = cuda->modules;
    for (; loaded < cuda->modules + cuda->module_count; loaded++)
        if (loaded->image == image)
            return loaded->module;
    if (!has_room(cuda, cuda->module_count))
        return NULL;
    CUmodule module = NULL;
    const CUresult result = cuda->driver.cuModuleLoadData(&module, image);
    if (!optional || result != CUDA_ERROR_NO_BINARY_FOR_GPU)
        ql_cuda_succeeded(cuda, "cuModuleLoadData", result);
    *loaded = (ql_cuda_module){image, result == CUDA_SUCCESS ? module : NULL};
    cuda->module_count++;
    return loaded->module;
}

static CUfunction find_function(ql_cuda *cuda, const ql_launch *launch, int build)
{
    char symbol[128];
    snprintf(symbol, sizeof symbol, "ql_%s_%d", launch->name, 64 >> launch->precision);
    for (const ql_kernel_entry *entry = launch->kernels.begin;
         entry < launch->kernels.end && !cuda->device.failure[0]; entry++) {
        if (entry->target != QL_TARGET_CUDA || entry->precision != launch->precision ||
            strcmp(entry->name, builds[build].image) != 0)
            continue;
        CUmodule module = module_of(cuda, entry->image, build > 0);
        CUfunction function = NULL;
        const CUresult result = module ? cuda->driver.cuModuleGetFunction(&function, module, symbol)
                                       : CUDA_ERROR_NOT_FOUND;
        if (result != CUDA_ERROR_NOT_FOUND && ql_cuda_succeeded(cuda, symbol, result))
            return function;
    }
    return NULL;
}

static const ql_cuda_build *build_of(ql_cuda *cuda, ql_cuda_kernel *kernel, const ql_launch *launch,
                                     int build)
{
    ql_cuda_build *own = &kernel->builds[build];
    if (own->sought)
        return own;
    ql_cuda_enter(&cuda->device);
    own->sought = true;
    own->function = find_function(cuda, launch, build);
    if (own->function) {
        QL_CUDA_CALL(cuda, cuFuncGetAttribute, &own->most_threads,
                     CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, own->function);
        QL_CUDA_CALL(cuda, cuFuncGetAttribute, &own->local_bytes,
                     CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, own->function);
    }
    ql_cuda_leave(cuda);
    return own;
}

/* A kernel that has run before is found without the driver, as recording needs. */
const void *ql_cuda_find_kernel(ql_device *device, const ql_launch *launch)
{
    ql_cuda *cuda = (ql_cuda *)device;
    ql_cuda_kernel *kernel = cuda->kernels, *end = kernel + cuda->kernel_count;
    while (kernel < end && (kernel->name != launch->name || kernel->precision != launch->precision))
        kernel++;
    if (kernel == end) {
        if (!has_room(cuda, cuda->kernel_count))
            return NULL;
        *kernel = (ql_cuda_kernel){.name = launch->name, .precision = launch->precision};
        cuda->kernel_count++;
    }
    return build_of(cuda, kernel, launch, 0)->function ? kernel : NULL;
}

void ql_cuda_unload_kernels(ql_cuda *cuda)
{
    for (int i = 0; i < cuda->module_count; i++)
        if (cuda->modules[i].module)
            QL_CUDA_CALL(cuda, cuModuleUnload, cuda->modules[i].module);
}

void ql_cuda_name_variant(int variant, char text[QL_VARIANT_TEXT])
{
    snprintf(text, QL_VARIANT_TEXT, "%s,%u", builds[variant / QL_VARIANT_BLOCKS].name,
             block_threads[variant % QL_VARIANT_BLOCKS]);
}

/* A build that spills is never offered in place of the plain one. */
bool ql_cuda_has_variant(ql_device *device, const void *kernel, const ql_launch *launch)
{
    const int build = launch->variant / QL_VARIANT_BLOCKS;
    if (builds[build].turns > (uint32_t)__builtin_popcount(launch->members))
        return false;
    const ql_cuda_build *own = build_of((ql_cuda *)device, (ql_cuda_kernel *)kernel, launch, build);
    return own->function && (build == 0 || own->local_bytes == 0) &&
           (uint32_t)own->most_threads >= block_threads[launch->variant % QL_VARIANT_BLOCKS];
}

static uint32_t divide_up(uint64_t count, uint32_t each)
{
    return (uint32_t)((count + each - 1) / each);
}

static uint32_t tree_nodes(uint32_t leaves)
{
    uint32_t nodes = leaves;
    while (leaves > 1)
        nodes += leaves = divide_up(leaves, QL_FAN_IN);
    return nodes;
}

size_t ql_cuda_plan_sums(ql_cuda *cuda, uint32_t cells)
{
    cuda->most_tiles = divide_up(cells + QL_REGION_PADDING, TILE_CELLS);
    return sizeof(ql_partial) * QL_MAX_BATCH * tree_nodes(cuda->most_tiles);
}

static void ask_for_sums(ql_cuda *cuda, const ql_launch *launch, ql_grid *grid)
{
    ql_device *device = &cuda->device;
    const bool in_loop = device->running.loop;
    grid->totals = in_loop ? ql_device_held(device, launch->sums) : &cuda->pinned->totals;
    grid->partials = cuda->partials;
    grid->tree_nodes = tree_nodes(grid->tiles);
    cuda->summed_tiles += in_loop ? 0 : grid->end_tile - grid->first_tile;
    if (!grid->totals || grid->parts > 1 ||
        (uint64_t)grid->tree_nodes * grid->members >
            (uint64_t)tree_nodes(cuda->most_tiles) * QL_MAX_BATCH)
        ql_device_fail(device, launch->name, "there is no place for its sums");
}

void ql_cuda_launch(ql_device *device, const void *kernel, const ql_launch *launch,
                    ql_region region)
{
    ql_cuda *cuda = ql_cuda_enter(device);
    const int build = launch->variant / QL_VARIANT_BLOCKS;
    const uint32_t threads = block_threads[launch->variant % QL_VARIANT_BLOCKS];
    ql_grid grid = {.gate = ql_device_held(device, device->running.gate),
                    .cells = region.cells,
                    .parts = launch->parts ? launch->parts : 1,
                    .first_tile = region.first / TILE_CELLS,
                    .end_tile = divide_up(region.end, TILE_CELLS),
                    .end_site = region.end * QL_LANES,
                    .tiles = divide_up(region.count, TILE_CELLS)};
    QL_FOR_MEMBERS (member, launch->members)
        grid.member_list |= (uint64_t)member << 4 * grid.members++;
    grid.teams = divide_up(grid.members, builds[build].turns);
    if (launch->sums)
        ask_for_sums(cuda, launch, &grid);
    const uint64_t warps = (uint64_t)(grid.end_tile - grid.first_tile) * grid.teams * grid.parts;
    void *parameters[] = {(void *)launch->arguments, &grid};
    if (!device->failure[0])
        ql_cuda_succeeded(
            cuda, launch->name,
            cuda->driver.cuLaunchKernel(((const ql_cuda_kernel *)kernel)->builds[build].function,
                                        divide_up(warps, threads / QL_WARP), 1, 1, threads, 1, 1, 0,
                                        cuda->stream, parameters, NULL));
    ql_cuda_leave(cuda);
}

/* Nothing is launched after a lost vote. Anything else short of the whole region would leave the
 * tree's counts half way. */
void ql_cuda_collect(ql_device *device, const ql_launch *launch, uint32_t cells)
{
    ql_cuda *cuda = (ql_cuda *)device;
    device->operations->wait(device);
    if (cuda->summed_tiles && cuda->summed_tiles != divide_up(cells, TILE_CELLS))
        ql_device_fail(device, launch->name, "its launches do not cover their region");
    QL_FOR_MEMBERS (member, launch->members)
        memcpy(launch->sums->of[member], cuda->pinned->totals.of[member],
               sizeof launch->sums->of[0]);
    cuda->pinned->totals = (ql_member_sums){0};
    cuda->summed_tiles = 0;
}
