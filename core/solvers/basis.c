#include "core/solvers/basis.h"

#include "core/kernels/dense.h"

#include <math.h>
#include <quarkline/plugin/slices.h>
#include <stdlib.h>

/* A segment is short enough to stay in cache, and to be summed in single precision. A part of a
 * vector that starts at a whole tile is laid out like a vector, on every device. */
enum { SEGMENT_CELLS = 64, TILE_CELLS = QL_WARP / QL_LANES };

/* A block wastes less of a huge page than a vector would. The gap after each vector keeps the same
 * site of all of them from competing for one cache set. */
enum { BLOCK_VECTORS = 8, GAP_BYTES = 256 };

/* So many streams at once are about what a CPU's first cache and prefetchers can follow. */
enum { EXPANDED_AT_ONCE = 24 };

static uint32_t cell_count(const ql_basis *basis)
{
    return basis->shape.lattice->geometry.cells;
}

static uint32_t segment_count(const ql_basis *basis)
{
    return (cell_count(basis) + SEGMENT_CELLS - 1) / SEGMENT_CELLS;
}

static size_t cell_bytes(const ql_basis *basis)
{
    return (size_t)QL_LANES * basis->shape.triples * QL_TRIPLE_BYTES(basis->shape.precision);
}

static size_t number_bytes(const ql_basis *basis)
{
    return QL_TRIPLE_BYTES(basis->shape.precision) / 3;
}

/* For one member. */
static size_t partial_sum_bytes(const ql_basis *basis)
{
    return (size_t)segment_count(basis) * QL_PANEL * QL_LANES * number_bytes(basis);
}

/* Room for the partial sums of a batch, and for a rotation to work on a tile at least. */
static size_t scratch_bytes(const ql_basis *basis)
{
    const size_t sums = QL_MAX_BATCH * partial_sum_bytes(basis);
    const size_t tiles = (size_t)basis->capacity * TILE_CELLS * cell_bytes(basis);
    return sums > tiles ? sums : tiles;
}

ql_status ql_basis_create(ql_basis *basis, ql_batch shape, int capacity)
{
    const size_t numbers = (size_t)capacity * QL_MAX_BATCH, lanes = QL_LANES * sizeof(ql_number);
    *basis = (ql_basis){.shape = shape, .capacity = capacity};
    QL_TRY(ql_memory_allocate(shape.lattice, scratch_bytes(basis), &basis->scratch));
    QL_TRY(ql_memory_allocate(shape.lattice, numbers * lanes, &basis->exchange));
    basis->vectors = ql_allocate(capacity, sizeof *basis->vectors);
    basis->blocks = ql_allocate(capacity / BLOCK_VECTORS + 1, sizeof *basis->blocks);
    basis->coefficients = ql_allocate(numbers, sizeof *basis->coefficients);
    basis->host_exchange = ql_allocate(numbers, lanes);
    return basis->vectors && basis->blocks && basis->coefficients && basis->host_exchange
               ? QL_OK
               : QL_ERROR_MEMORY;
}

void ql_basis_free(ql_basis *basis)
{
    ql_basis_resize(basis, 0);
    ql_memory_free(basis->shape.lattice, basis->scratch);
    ql_memory_free(basis->shape.lattice, basis->exchange);
    free(basis->vectors);
    free(basis->blocks);
    free(basis->coefficients);
    free(basis->host_exchange);
    *basis = (ql_basis){0};
}

ql_status ql_basis_resize(ql_basis *basis, int count)
{
    while (basis->count > count)
        if (--basis->count % BLOCK_VECTORS == 0)
            ql_memory_free(basis->shape.lattice, basis->blocks[basis->count / BLOCK_VECTORS]);
    for (; basis->count < count; basis->count++) {
        const size_t each = ql_vector_bytes(&basis->shape) + GAP_BYTES;
        const int place = basis->count % BLOCK_VECTORS, left = basis->capacity - basis->count;
        void **block = &basis->blocks[basis->count / BLOCK_VECTORS];
        if (place == 0)
            QL_TRY(ql_memory_allocate(basis->shape.lattice,
                                      each * (left < BLOCK_VECTORS ? left : BLOCK_VECTORS), block));
        basis->vectors[basis->count] = (char *)*block + place * each;
    }
    return QL_OK;
}

ql_batch ql_basis_view(const ql_basis *basis, int first)
{
    ql_batch view = basis->shape;
    for (int m = 0; m < QL_MAX_BATCH; m++)
        view.vectors.of[m] = first + m < basis->count ? basis->vectors[first + m] : NULL;
    return view;
}

void ql_basis_swap(const ql_basis *basis, int i, int j)
{
    void *vector = basis->vectors[i];
    basis->vectors[i] = basis->vectors[j];
    basis->vectors[j] = vector;
}

/* Kernels get the members that are present as members 0, 1, ... Returns their number. */
static int describe(const ql_basis *basis, ql_span span, const ql_batch *w, unsigned members,
                    ql_dense_arguments *arguments)
{
    *arguments = (ql_dense_arguments){.triples = basis->shape.triples,
                                      .stride = span.count,
                                      .cells = cell_count(basis),
                                      .segments = segment_count(basis),
                                      .segment_cells = SEGMENT_CELLS};
    int present = 0;
    QL_FOR_MEMBERS (m, members) {
        arguments->partial_sums.of[present] =
            (char *)basis->scratch + present * partial_sum_bytes(basis);
        arguments->vectors.of[present++] = w->vectors.of[m];
    }
    return present;
}

/* As many as `most` of the span's vectors after the first `done`, from `first_cell` on. */
static void choose_panel(const ql_basis *basis, ql_span span, int done, int most,
                         uint32_t first_cell, ql_dense_arguments *arguments)
{
    arguments->count = span.count - done < most ? span.count - done : most;
    for (int i = 0; i < most; i++) {
        const int index = span.first + done + (i < arguments->count ? i : arguments->count - 1);
        arguments->basis[i] = (char *)basis->vectors[index] + first_cell * cell_bytes(basis);
    }
}

static void run(const ql_basis *basis, const char *kernel, const ql_dense_arguments *arguments,
                int present, uint32_t items)
{
    ql_run_on_items(basis->shape.lattice,
                    &(ql_launch){.kernels = QL_OWN_KERNELS,
                                 .name = kernel,
                                 .precision = basis->shape.precision,
                                 .arguments = arguments,
                                 .members = ql_first_members(present),
                                 .share_links = true},
                    items);
}

static void copy(const ql_basis *basis, void *to, const void *from, size_t bytes,
                 ql_copy_direction direction)
{
    ql_device *device = basis->shape.lattice->device;
    if (!device->failure[0])
        device->operations->copy(device, to, from, bytes, direction);
}

void ql_basis_products(const ql_basis *basis, ql_span span, const ql_batch *w, unsigned members)
{
    ql_dense_arguments arguments;
    const int present = describe(basis, span, w, members, &arguments);
    for (int done = 0; done < span.count; done += QL_PANEL) {
        choose_panel(basis, span, done, QL_PANEL, 0, &arguments);
        arguments.lane_sums = (ql_number *)basis->exchange + (size_t)done * QL_LANES;
        run(basis, "segment_products", &arguments, present,
            arguments.segments * ((arguments.count + QL_GROUP - 1) / QL_GROUP));
        run(basis, "add_segments", &arguments, present, arguments.count);
    }
    const int numbers = present * span.count;
    const double complex *lanes = basis->host_exchange;
    copy(basis, basis->host_exchange, basis->exchange, sizeof *lanes * numbers * QL_LANES,
         QL_TO_HOST);
    for (int i = 0; i < numbers; i++) {
        basis->coefficients[i] = basis->shape.lattice->device->failure[0] ? NAN : 0;
        for (int lane = 0; lane < QL_LANES; lane++)
            basis->coefficients[i] += *lanes++;
    }
    ql_ranks_reduce(basis->shape.lattice->ranks, (double *)basis->coefficients, 2 * numbers, false);
}

static void upload_coefficients(const ql_basis *basis, int numbers)
{
    const void *host = basis->coefficients;
    if (basis->shape.precision == QL_SINGLE) {
        float complex *rounded = basis->host_exchange;
        for (int i = 0; i < numbers; i++)
            rounded[i] = (float complex)basis->coefficients[i];
        host = rounded;
    }
    copy(basis, basis->exchange, host, numbers * number_bytes(basis), QL_TO_DEVICE);
}

/* The vectors of w start at `first_cell` of the basis, and have `cells`. */
static void expand_part(const ql_basis *basis, ql_span span, const ql_batch *w, unsigned members,
                        bool accumulate, uint32_t first_cell, uint32_t cells)
{
    ql_dense_arguments arguments;
    const int present = describe(basis, span, w, members, &arguments);
    upload_coefficients(basis, present * span.count);
    for (int done = 0; done < span.count; done += EXPANDED_AT_ONCE) {
        choose_panel(basis, span, done, EXPANDED_AT_ONCE, first_cell, &arguments);
        arguments.coefficients = (char *)basis->exchange + done * number_bytes(basis);
        arguments.accumulates = accumulate || done > 0;
        run(basis, "add_panel", &arguments, present, cells);
    }
}

void ql_basis_expand(const ql_basis *basis, ql_span span, const ql_batch *w, unsigned members,
                     bool accumulate)
{
    expand_part(basis, span, w, members, accumulate, 0, cell_count(basis));
}

/* In place, through the scratch space, a slab of cells at a time. */
void ql_basis_rotate(const ql_basis *basis, ql_span span, int outputs, const double *columns,
                     int parts)
{
    if (outputs == 0)
        return;
    const size_t each = cell_bytes(basis), whole = ql_vector_bytes(&basis->shape);
    const uint32_t slab = scratch_bytes(basis) / (outputs * each) / TILE_CELLS * TILE_CELLS;
    for (uint32_t first = 0; first < cell_count(basis); first += slab) {
        const uint32_t left = cell_count(basis) - first;
        for (int done = 0; done < outputs; done += QL_MAX_BATCH) {
            const int present = outputs - done < QL_MAX_BATCH ? outputs - done : QL_MAX_BATCH;
            ql_batch out = basis->shape;
            for (int m = 0; m < present; m++)
                out.vectors.of[m] = (char *)basis->scratch + each * slab * (done + m);
            const double *number = columns + (size_t)done * span.count * parts;
            for (int i = 0; i < present * span.count; i++, number += parts)
                basis->coefficients[i] = number[0] + I * (parts > 1 ? number[1] : 0);
            expand_part(basis, span, &out, ql_first_members(present), false, first,
                        left < slab ? left : slab);
        }
        for (int j = 0; j < outputs; j++)
            copy(basis, (char *)basis->vectors[span.first + j] + first * each,
                 (char *)basis->scratch + each * slab * j,
                 left < slab ? whole - first * each : slab * each, QL_WITHIN_DEVICE);
    }
}

void ql_basis_project_out(const ql_basis *basis, ql_span span, const ql_batch *w, unsigned members)
{
    if (span.count == 0)
        return;
    ql_basis_products(basis, span, w, members);
    for (int i = 0; i < span.count * __builtin_popcount(members); i++)
        basis->coefficients[i] *= -1;
    ql_basis_expand(basis, span, w, members, true);
}

static double norm_of(const ql_batch *v)
{
    ql_member_sums sums;
    ql_batch_dot(v, 1, v, &sums);
    return sqrt(ql_sum_norm2(&sums, 0));
}

/* A pass that cancels much of the vector leaves rounding errors that need another. */
double ql_basis_orthonormalise(const ql_basis *basis, ql_span span, double least)
{
    const ql_batch w = ql_basis_view(basis, span.first + span.count);
    for (double norm = norm_of(&w); norm > least;) {
        const double before = norm;
        ql_basis_project_out(basis, span, &w, 1);
        norm = norm_of(&w);
        if (norm > 0.5 * before) {
            ql_batch_combine(&w, 1, &(double){1 / norm}, &w, NULL, NULL, NULL);
            return norm;
        }
    }
    return 0;
}
