#include "plugins/clover/term.h"

#include "plugins/clover/arguments.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    ql_matrices parts[2]; /* the second is for the inverse of a twisted term */
    bool ready;
} block_set;

typedef struct {
    ql_lattice *lattice;
    const ql_links *links;
    clover_recipe recipe;
    double diagonal;      /* the one that the ready sets are for */
    block_set sets[2][3]; /* the term and its inverse, by precision */
} clover_term;

static clover_arguments arguments_for(const clover_term *term, double first, double second)
{
    return (clover_arguments){.lattice = ql_lattice_coordinates(term->lattice),
                              .colours = ql_links_colours(term->links),
                              .factor = {first, second}};
}

/* The parities take turns, so that a GPU's workspace has to hold only one. `total` may be NULL. */
static ql_status run(const clover_term *term, const char *kernel, clover_arguments arguments,
                     unsigned parities, double *total)
{
    if (ql_lattice_device(term->lattice) != QL_DEVICE_CPU)
        QL_TRY(ql_memory_allocate(
            term->lattice,
            ql_parity_bytes(term->lattice,
                            CLOVER_ROOM_NUMBERS(arguments.colours) * sizeof(ql_number)),
            &arguments.workspace));
    for (int parity = 0; parity < 2; parity++) {
        ql_member_sums sums = {0};
        ql_run(term->lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                           .name = kernel,
                                           .arguments = &arguments,
                                           .members = parities & 1U << parity,
                                           .sums = total ? &sums : NULL});
        if (total)
            *total += sums.of[parity][0];
    }
    ql_memory_free(term->lattice, arguments.workspace);
    return ql_wait(term->lattice);
}

static ql_status allocate(const clover_term *term, ql_precision precision, ql_matrices *blocks)
{
    const size_t site_bytes = BLOCK_SITE_NUMBERS(precision, 2 * ql_links_colours(term->links)) *
                              (sizeof(ql_number) >> precision);
    /* After an earlier failure some ranks may have the memory already; all of them vote. */
    QL_TRY(ql_wait(term->lattice));
    for (int parity = 0; parity < 2; parity++)
        if (!blocks->on[parity])
            QL_TRY(ql_memory_allocate(term->lattice, ql_parity_bytes(term->lattice, site_bytes),
                                      &blocks->on[parity]));
    return QL_OK;
}

static ql_status check_finite(const clover_term *term, ql_matrices blocks, const char *complaint)
{
    const double volume = ql_lattice_volume(term->lattice);
    clover_arguments arguments = arguments_for(term, volume, 0);
    arguments.in = blocks;
    ql_member_sums marks;
    ql_run(term->lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                       .name = "clover_first_bad_site",
                                       .arguments = &arguments,
                                       .members = QL_BOTH_PARITIES,
                                       .maximum = true,
                                       .sums = &marks});
    QL_TRY(ql_wait(term->lattice));
    const long long site = (long long)(volume - fmax(marks.of[QL_EVEN][0], marks.of[QL_ODD][0]));
    const int *size = arguments.lattice.extents;
    QL_REQUIRE(site == (long long)volume, "the clover term %s at site x=%lld y=%lld z=%lld t=%lld",
               complaint, site % size[0], site / size[0] % size[1],
               site / size[0] / size[1] % size[2], site / size[0] / size[1] / size[2]);
    return QL_OK;
}

static ql_status copy(const clover_term *term, ql_matrices *to, ql_precision precision,
                      double factor, ql_matrices from)
{
    QL_TRY(allocate(term, precision, to));
    clover_arguments arguments = arguments_for(term, factor, 0);
    arguments.in = from;
    arguments.out[0] = *to;
    arguments.precision = precision;
    ql_run_on_links(term->lattice, QL_OWN_KERNELS, "clover_copy", &arguments, NULL);
    return ql_wait(term->lattice);
}

/* C, or for the exponential kind d exp(C / d) or its inverse. */
static ql_status build_from_links(const clover_term *term, bool inverse, ql_matrices *out)
{
    const double d = term->diagonal;
    QL_REQUIRE(!term->recipe.exponential || d != 0,
               "the exponential clover term divides by 4 + mass, which is 0");
    QL_TRY(allocate(term, QL_DOUBLE, out));
    clover_arguments arguments = arguments_for(term, term->recipe.csw[0], term->recipe.csw[1]);
    arguments.out[0] = *out;
    ql_links_read(term->links, arguments.links);
    QL_TRY(ql_lattice_steps(term->lattice, 1, &arguments.steps));
    QL_TRY(run(term, "clover_from_links", arguments, QL_BOTH_PARITIES, NULL));
    if (term->recipe.exponential) {
        arguments.factor[0] = inverse ? 1 / d : d;
        arguments.factor[1] = inverse ? -1 / d : 1 / d;
        QL_TRY(run(term, "clover_exponential", arguments, QL_BOTH_PARITIES, NULL));
    }
    return check_finite(term, *out, "overflows");
}

static clover_arguments inversion(const clover_term *term, double twist)
{
    clover_arguments arguments =
        arguments_for(term, term->recipe.exponential ? 0 : term->diagonal, twist);
    arguments.in = term->sets[false][QL_DOUBLE].parts[0];
    return arguments;
}

static ql_status build_inverse(const clover_term *term, double twist, block_set *out)
{
    if (term->recipe.exponential && twist == 0)
        return build_from_links(term, true, &out->parts[0]);
    clover_arguments arguments = inversion(term, twist);
    for (int part = 0; part < (twist == 0 ? 1 : 2); part++) {
        QL_TRY(allocate(term, QL_DOUBLE, &out->parts[part]));
        arguments.out[part] = out->parts[part];
    }
    QL_TRY(run(term, "clover_inverse", arguments, QL_BOTH_PARITIES, NULL));
    return check_finite(term, out->parts[0], "is singular");
}

/* Brings one set up to date, given those that it is made from. */
static ql_status refresh(clover_term *term, double twist, bool inverse, ql_precision precision)
{
    block_set *set = &term->sets[inverse][precision];
    if (set->ready)
        return QL_OK;
    const block_set *exact = &term->sets[inverse][QL_DOUBLE];
    if (precision == QL_DOUBLE)
        QL_TRY(inverse ? build_inverse(term, twist, set)
                       : build_from_links(term, false, &set->parts[0]));
    for (int part = 0; precision != QL_DOUBLE && part < 2 && exact->parts[part].on[0]; part++)
        QL_TRY(copy(term, &set->parts[part], precision, 1, exact->parts[part]));
    set->ready = true;
    return QL_OK;
}

static ql_status prepare(void *state, double diagonal, double twist, bool inverse,
                         ql_precision precision, ql_site_factor *out)
{
    clover_term *term = state;
    for (int stale = 0; stale < 3 && diagonal != term->diagonal; stale++) {
        term->sets[true][stale].ready = false;
        term->sets[false][stale].ready &= !term->recipe.exponential;
    }
    term->diagonal = diagonal;
    QL_TRY(refresh(term, twist, false, QL_DOUBLE));
    QL_TRY(refresh(term, twist, inverse, QL_DOUBLE));
    QL_TRY(refresh(term, twist, inverse, precision));
    const ql_matrices *parts = term->sets[inverse][precision].parts;
    *out = (ql_site_factor){.blocks = {parts[0], parts[1]}, .count = parts[1].on[0] ? 2 : 1};
    for (int half = 0; half < 2 && !inverse; half++)
        out->number[half] =
            (ql_number){term->recipe.exponential ? 0 : diagonal, half ? -twist : twist};
    return QL_OK;
}

static ql_status log_determinant(void *state, double diagonal, double twist, unsigned parities,
                                 double *out)
{
    clover_term *term = state;
    ql_site_factor unused;
    QL_TRY(prepare(term, diagonal, twist, false, QL_DOUBLE, &unused));
    double total = 0;
    if (term->recipe.exponential && twist == 0) /* C has no trace */
        total = ql_lattice_volume(term->lattice) * __builtin_popcount(parities) * 2 *
                ql_links_colours(term->links) * log(fabs(diagonal));
    else
        QL_TRY(run(term, "clover_inverse", inversion(term, twist), parities, &total));
    if (!isfinite(total)) /* the inverse names the site */
        QL_TRY(prepare(term, diagonal, twist, true, QL_DOUBLE, &unused));
    *out = total;
    return QL_OK;
}

static void destroy(void *state)
{
    clover_term *term = state;
    for (int set = 0; set < 6; set++)
        for (int part = 0; part < 4; part++)
            ql_memory_free(term->lattice,
                           term->sets[set / 3][set % 3].parts[part / 2].on[part % 2]);
    free(term);
}

static ql_status take_blocks(clover_term *term, const ql_field *field)
{
    const ql_field_shape shape = ql_field_get_shape(field);
    const int numbers = BLOCK_NUMBERS(2 * ql_links_colours(term->links));
    QL_REQUIRE(shape.spins == 2 && shape.colours == numbers && shape.count == 1 &&
                   shape.sites == QL_ALL_SITES && shape.precision == QL_DOUBLE,
               "the clover blocks must be one double-precision vector on all sites, of 2 spins and "
               "%d colours",
               numbers);
    block_set *set = &term->sets[false][QL_DOUBLE];
    const ql_matrices given = {
        {ql_field_vector(field, 0, QL_EVEN), ql_field_vector(field, 0, QL_ODD)}};
    QL_TRY(copy(term, &set->parts[0], QL_DOUBLE, term->recipe.blocks_factor, given));
    set->ready = true;
    return QL_OK;
}

ql_status clover_attach(ql_fermion *fermion, clover_recipe recipe)
{
    static const ql_block_operations operations = {prepare, log_determinant, destroy};
    const ql_links *links = fermion->terms[0].links;
    QL_TRY(ql_wait(ql_links_lattice(links)));
    clover_term *term = calloc(1, sizeof *term);
    if (!term)
        return QL_FAIL(QL_ERROR_MEMORY, "out of host memory for a clover term");
    *term = (clover_term){.lattice = ql_links_lattice(links), .links = links, .recipe = recipe};
    fermion->has_site_term = true;
    fermion->blocks = &operations;
    fermion->block_state = term;
    return recipe.blocks ? take_blocks(term, recipe.blocks) : QL_OK;
}
