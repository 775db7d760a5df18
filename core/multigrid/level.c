#include "core/multigrid/level.h"

#include "core/links.h"

#include <stdlib.h>

static int coarse_stages(ql_hop_variant variant, ql_hop_stage stages[QL_MAX_STAGES])
{
    stages[0] = (ql_hop_stage){"coarse_hop", variant.colours};
    stages[1] = (ql_hop_stage){"coarse_finish", 1};
    return 2;
}

static ql_status create_coarse_operator(ql_level *level)
{
    ql_lattice *lattice = level->aggregates.coarse;
    const size_t n = 2UL * level->vectors;
    ql_operator *op = level->coarse = ql_allocate(1, sizeof *op);
    if (!op)
        return QL_ERROR_MEMORY;
    *op = (ql_operator){.lattice = lattice,
                        .fermion = {.spins = 2,
                                    .term_count = 1,
                                    .terms = {{.distance = 1}},
                                    .kernels = QL_OWN_KERNELS,
                                    .hop_stages = coarse_stages,
                                    .room_numbers = (int)n},
                        .colours = level->vectors,
                        .diagonal = 1};
    ql_link_copy *matrices = &op->links[0].copies[QL_HALF][QL_WHOLE_LINKS];
    const size_t sites = lattice->geometry.first_ghost,
                 site_bytes = QL_COARSE_MATRICES * n * n * sizeof(uint32_t);
    matrices->bytes = ql_link_field_bytes(sites, 1, site_bytes);
    QL_TRY(ql_memory_allocate(lattice, matrices->bytes, &matrices->memory));
    ql_link_field_split(sites, matrices->memory, 1, site_bytes, matrices->view.legs);
    QL_TRY(ql_lattice_steps(lattice, 1, &op->links[0].steps));
    return ql_operator_reserve(op, QL_MULTIGRID_BATCH);
}

static int site_numbers(const ql_operator *op)
{
    return op->fermion.spins * op->colours;
}

ql_status ql_level_create(ql_operator *op, ql_blocking blocking, int vectors, ql_level **out)
{
    QL_TRY(ql_ranks_doubt(op->lattice->ranks));
    ql_level *level = *out = ql_allocate(1, sizeof *level);
    if (!level)
        return QL_ERROR_MEMORY;
    *level = (ql_level){.op = op, .vectors = vectors};
    QL_TRY(ql_aggregates_create(op->lattice, blocking, &level->aggregates));
    ql_device *device = op->lattice->device;
    const size_t bytes =
        ql_parity_bytes(op->lattice, sizeof(uint32_t) * site_numbers(op) * vectors);
    for (int parity = 0; parity < 2; parity++) {
        QL_TRY(ql_memory_allocate(op->lattice, bytes, &level->basis.on[parity]));
        device->operations->zero(device, level->basis.on[parity], bytes);
    }
    for (int m = 0; m < QL_MULTIGRID_BATCH; m++)
        QL_TRY(ql_memory_allocate(
            op->lattice, ql_grouped_bytes(&level->aggregates, 3UL * QL_TRIPLES(2 * vectors)),
            &level->grouped.of[m]));
    QL_TRY(ql_operator_reserve(op, QL_MULTIGRID_BATCH));
    return create_coarse_operator(level);
}

/* NOLINTNEXTLINE(misc-no-recursion): there are at most three levels */
void ql_level_destroy(ql_level *level)
{
    if (!level)
        return;
    ql_level_destroy(level->next);
    ql_operator_destroy(level->coarse);
    for (int parity = 0; parity < 2; parity++)
        ql_memory_free(level->op->lattice, level->basis.on[parity]);
    for (int m = 0; m < QL_MULTIGRID_BATCH; m++)
        ql_memory_free(level->op->lattice, level->grouped.of[m]);
    ql_level_end_projections(level);
    ql_aggregates_free(&level->aggregates);
    free(level);
}

ql_batch ql_work_vector(const ql_operator *op, unsigned members, ql_status *status)
{
    return ql_batch_allocate(&(ql_batch){op->lattice, .triples = QL_TRIPLES(site_numbers(op))},
                             QL_SINGLE, members, status);
}

ql_hopping ql_level_hopping(const ql_level *level)
{
    return (ql_hopping){level->op, level->dagger, QL_HALF};
}

ql_level_arguments ql_level_view(const ql_level *level, unsigned members, unsigned parities,
                                 const ql_parity_pair *fine)
{
    return (ql_level_arguments){.tables = level->aggregates.tables,
                                .basis = level->basis,
                                .half = site_numbers(level->op) / 2,
                                .vectors = level->vectors,
                                .used = level->vectors,
                                .fine = {fine->on[QL_EVEN].vectors, fine->on[QL_ODD].vectors},
                                .grouped = level->grouped,
                                .grouped_numbers = 3 * QL_TRIPLES(2 * level->vectors),
                                .members = members,
                                .parities = parities,
                                .lattice = ql_lattice_coordinates(level->op->lattice)};
}

void ql_run_multigrid(ql_lattice *lattice, const char *kernel, const void *arguments,
                      unsigned members, int parts)
{
    ql_run(lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                 .name = kernel,
                                 .precision = QL_SINGLE,
                                 .arguments = arguments,
                                 .members = members,
                                 .parts = parts});
}

void ql_make_noise(const ql_level *level, int first, unsigned members, const ql_batch *out)
{
    ql_level_arguments noise =
        ql_level_view(level, members, 1U << QL_EVEN, &(ql_parity_pair){{*out, *out}});
    noise.used = first;
    ql_run_multigrid(level->op->lattice, "multigrid_noise", &noise, members, 1);
}

void ql_restrict_to_groups(const ql_level *level, const ql_level_arguments *arguments)
{
    ql_run_on_groups(&level->aggregates, (ql_launch){.name = "multigrid_restrict",
                                                     .arguments = arguments,
                                                     .members = 1,
                                                     .parts = (arguments->used + 1) / 2});
}

void ql_prolong_from_groups(const ql_level *level, const ql_level_arguments *arguments)
{
    ql_run_multigrid(level->op->lattice, "multigrid_prolong", arguments, arguments->parities,
                     arguments->half / 2);
}

void ql_restrict(const ql_level *level, unsigned members, const ql_parity_pair *coarse,
                 const ql_batch *spare, int parity, const ql_batch *fine)
{
    const ql_level_arguments basis =
        ql_level_view(level, members, 1U << parity, &(ql_parity_pair){{*fine, *fine}});
    ql_restrict_to_groups(level, &basis);
    const ql_matrices *matrices = level->coarse->links[0].copies[QL_HALF][QL_WHOLE_LINKS].view.legs;
    const int n = 2 * level->vectors;
    for (int p = 0; p < 2; p++) {
        ql_run_multigrid(
            level->coarse->lattice, "regroup_vectors",
            &(ql_regroup_arguments){
                {level->grouped}, spare->vectors, level->aggregates.from_groups[p], .numbers = n},
            members, 1);
        ql_run_multigrid(level->coarse->lattice, "coarse_site_product",
                         &(ql_coarse_site_arguments){matrices->on[p], coarse->on[p].vectors,
                                                     spare->vectors, level->own_unit, members, n},
                         1, n / 2);
    }
}

void ql_prolong(const ql_level *level, unsigned members, int parity, const ql_batch *fine,
                double factor, const ql_parity_pair *coarse)
{
    const ql_regroup_arguments regroup = {{coarse->on[QL_EVEN].vectors, coarse->on[QL_ODD].vectors},
                                          level->grouped,
                                          level->aggregates.to_groups,
                                          .numbers = 2 * level->vectors};
    ql_run_on_groups(
        &level->aggregates,
        (ql_launch){.name = "regroup_vectors", .arguments = &regroup, .members = members});
    ql_level_arguments basis =
        ql_level_view(level, members, 1U << parity, &(ql_parity_pair){{*fine, *fine}});
    basis.factor = factor;
    ql_prolong_from_groups(level, &basis);
}
