/* The coarse operator P^+ M P, a batch of columns at a time, through the operator's own hop. */
#include "core/multigrid/level.h"

#include <string.h>

/* One leg, where it leaves an aggregate; or for QL_COARSE_MATRICES all of M. */
static void apply_part(const ql_level *level, unsigned members, int which,
                       const ql_parity_pair *out, const ql_parity_pair *in)
{
    const ql_hopping hopping = ql_level_hopping(level);
    uint8_t legs[QL_MAX_BATCH];
    memset(legs, 1 << which % QL_LEGS, sizeof legs);
    for (int p = 0; p < 2; p++)
        ql_hop(&hopping, members,
               which < QL_LEGS
                   ? &(ql_hop_request){p, &out->on[p], &in->on[1 - p], 1,
                                       .wanted = level->aggregates.tables.leaving[p], .legs = legs}
                   : &(ql_hop_request){p, &out->on[p], &in->on[1 - p], 1, &in->on[p],
                                       .site = QL_TERM_ON_ADD});
}

static void restrict_columns(const ql_level *level, int first, unsigned members,
                             const ql_parity_pair *columns, const ql_parity_pair *products)
{
    const int n = 2 * level->vectors;
    for (int p = 0; p < 2; p++) {
        ql_level_arguments basis = ql_level_view(level, members, 1U << p, columns);
        basis.used = first;
        ql_run_multigrid(level->op->lattice, "multigrid_basis_column", &basis, members, 1);
    }
    ql_level_arguments basis = ql_level_view(level, members, QL_BOTH_PARITIES, products);
    QL_FOR_MEMBERS (m, members)
        basis.grouped.of[m] = level->projected;
    basis.grouped_numbers = (QL_COARSE_MATRICES + 1) * n * n;
    basis.step = n;
    for (int which = 0; which <= QL_COARSE_MATRICES; which++) {
        if (which == QL_OWN_MATRIX)
            continue;
        apply_part(level, members, which, products, columns);
        basis.first = (which * n + first) * n;
        basis.legs = which < QL_LEGS ? 1U << which : 0;
        ql_restrict_to_groups(level, &basis);
    }
}

static void divide_and_pack(ql_level *level)
{
    const int n = 2 * level->vectors;
    const ql_aggregates *aggregates = &level->aggregates;
    const ql_galerkin_arguments arguments = {level->projected, n};
    ql_member_sums largest;
    ql_run_on_groups(
        aggregates,
        (ql_launch){.name = "galerkin_factorise", .arguments = &arguments, .members = 1});
    ql_run_on_groups(aggregates, (ql_launch){.name = "galerkin_divide",
                                             .arguments = &arguments,
                                             .members = 1,
                                             .parts = QL_COARSE_MATRICES * n});
    ql_run_on_groups(aggregates, (ql_launch){.name = "galerkin_survey",
                                             .arguments = &arguments,
                                             .members = 1,
                                             .maximum = true,
                                             .sums = &largest});
    const double *most = largest.of[0];
    level->usable = most[2] == 0 && most[0] > 0 && most[1] > 0;
    ql_link_view *view = &level->coarse->links[0].copies[QL_HALF][QL_WHOLE_LINKS].view;
    view->largest = most[0];
    level->own_unit = most[1] / QL_WORD_RANGE;
    for (int p = 0; p < 2 && level->usable; p++)
        ql_run_multigrid(
            aggregates->coarse, "regroup_matrices",
            &(ql_regroup_arguments){{{{level->projected}}},
                                    {{view->legs[0].on[p]}},
                                    aggregates->from_groups[p],
                                    n,
                                    {QL_WORD_RANGE / most[0], QL_WORD_RANGE / most[1]}},
            1, QL_COARSE_MATRICES);
}

static double typical_diagonal(const ql_level *level, const ql_batch *noise,
                               const ql_batch *product)
{
    const ql_hopping hopping = ql_level_hopping(level);
    ql_member_sums own, both;
    ql_make_noise(level, 0, 1, noise);
    ql_hop(&hopping, 1,
           &(ql_hop_request){QL_EVEN, product, .add = noise, .site = QL_TERM_ON_ADD, .dot = noise,
                             .sums = &both});
    ql_batch_dot(noise, 1, noise, &own);
    return creal(ql_sum_product(&both, 0)) / ql_sum_norm2(&own, 0);
}

ql_status ql_level_project(ql_level *level)
{
    ql_lattice *lattice = level->op->lattice;
    const int n = 2 * level->vectors;
    const size_t bytes = ql_grouped_bytes(&level->aggregates, (QL_COARSE_MATRICES + 1UL) * n * n);
    ql_parity_pair columns, products;
    level->usable = false;
    ql_status status =
        level->projected ? QL_OK : ql_memory_allocate(lattice, bytes, &level->projected);
    for (int p = 0; p < 2; p++) {
        columns.on[p] = ql_work_vector(level->op, ql_first_members(QL_MULTIGRID_BATCH), &status);
        products.on[p] = ql_work_vector(level->op, ql_first_members(QL_MULTIGRID_BATCH), &status);
    }
    for (int first = 0; first < n && status == QL_OK; first += QL_MULTIGRID_BATCH)
        restrict_columns(level, first, ql_batch_from(first, n), &columns, &products);
    if (status == QL_OK) {
        divide_and_pack(level);
        level->typical_diagonal =
            typical_diagonal(level, &columns.on[QL_EVEN], &products.on[QL_EVEN]);
    }
    for (int p = 0; p < 2; p++) {
        ql_batch_free(&columns.on[p]);
        ql_batch_free(&products.on[p]);
    }
    return status == QL_OK ? ql_wait(lattice) : status;
}

void ql_level_end_projections(ql_level *level)
{
    ql_memory_free(level->op->lattice, level->projected);
    level->projected = NULL;
}
