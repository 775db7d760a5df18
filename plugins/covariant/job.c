#include "plugins/covariant/job.h"

#include <quarkline/plugin/neighbours.h>

/* Only a backward leg out of the block crosses another rank's link. */
static ql_status share_links(const covariant_job *job, const ql_links *links, unsigned backward)
{
    ql_matrices shared[4];
    int count = 0;
    for (int mu = 0; mu < 4; mu++)
        if ((backward & job->split) >> mu & 1)
            shared[count++] = job->arguments.links[mu];
    if (count == 0)
        return QL_OK;
    return job->shape.colours == 3 ? ql_share_edges(job->lattice, shared, count, QL_BOTH_PARITIES)
                                   : ql_links_share_edges(links);
}

ql_status covariant_begin(covariant_job *job, const ql_links *links, unsigned backward,
                          const ql_field *field)
{
    job->lattice = ql_field_lattice(field);
    job->shape = ql_field_get_shape(field);
    job->triples = QL_TRIPLES(job->shape.spins * job->shape.colours);
    covariant_arguments *arguments = &job->arguments;
    *arguments = (covariant_arguments){.lattice = ql_lattice_coordinates(job->lattice),
                                       .precision = job->shape.precision,
                                       .spins = job->shape.spins,
                                       .colours = job->shape.colours,
                                       .everywhere = true};
    for (int mu = 0; mu < 4; mu++)
        job->split |=
            (unsigned)(arguments->lattice.block_extents[mu] != arguments->lattice.extents[mu])
            << mu;
    if (!links)
        return QL_OK;
    ql_links_read(links, arguments->links);
    QL_TRY(ql_lattice_steps(job->lattice, 1, &arguments->steps));
    return share_links(job, links, backward);
}

ql_status covariant_end(covariant_job *job, ql_status status)
{
    for (int i = 0; i < job->loan_count; i++)
        ql_memory_recycle(job->lattice, job->loans[i]);
    return status == QL_OK ? ql_wait(job->lattice) : status;
}

bool covariant_next_batch(covariant_job *job, int most)
{
    job->first += job->members;
    const int left = job->shape.count - job->first;
    job->members = left < most ? left : most;
    return left > 0;
}

covariant_batch covariant_batch_of(const covariant_job *job, const ql_field *field)
{
    covariant_batch batch = {0};
    for (int m = 0; m < job->members; m++)
        for (int parity = 0; parity < 2; parity++)
            batch.on[parity].of[m] = ql_field_vector(field, job->first + m, parity);
    return batch;
}

ql_status covariant_borrow(covariant_job *job, size_t site_bytes, void **out)
{
    const size_t bytes = ql_parity_bytes(job->lattice, site_bytes);
    QL_TRY(ql_memory_allocate(job->lattice, bytes, out));
    job->loans[job->loan_count++] = *out;
    return QL_OK;
}

ql_status covariant_borrow_vectors(covariant_job *job, int count, int triples, ql_vectors *out)
{
    for (int m = 0; m < count; m++)
        QL_TRY(covariant_borrow(job, (size_t)triples * QL_TRIPLE_BYTES(job->shape.precision),
                                &out->of[m]));
    return QL_OK;
}

static ql_launch launch_of(const covariant_job *job, const char *kernel,
                           const covariant_arguments *arguments)
{
    return (ql_launch){.kernels = QL_OWN_KERNELS,
                       .name = kernel,
                       .arguments = arguments,
                       .members = (1U << job->members) - 1,
                       .share_links = true};
}

ql_status covariant_carry(const covariant_job *job, covariant_arguments *arguments,
                          const ql_vectors *across, int triples)
{
    const ql_launch launch = launch_of(job, "covariant_carry", arguments);
    arguments->across = (ql_neighbours){.vectors = *across,
                                        .parity = 1 - arguments->parity,
                                        .triples = triples,
                                        .first_ghost = UINT32_MAX};
    for (int leg = 0; leg < QL_LEGS; leg++)
        if (arguments->weights[leg] != 0 && job->split >> leg % QL_BACKWARD & 1)
            return ql_run_on_neighbours(job->lattice, &launch, &arguments->across,
                                        job->shape.precision);
    ql_run(job->lattice, &launch);
    return QL_OK;
}

static covariant_arguments arguments_for(const covariant_job *job, int parity,
                                         const covariant_batch *out, double own_weight,
                                         const covariant_batch *own)
{
    covariant_arguments arguments = job->arguments;
    arguments.parity = parity;
    arguments.out = out->on[parity];
    arguments.own = own->on[parity];
    arguments.own_weight = own_weight;
    return arguments;
}

ql_status covariant_shift_batch(const covariant_job *job, int parity, const covariant_batch *out,
                                ql_leg_weights weights, const covariant_batch *in,
                                double own_weight, const covariant_batch *own)
{
    covariant_arguments arguments = arguments_for(job, parity, out, own_weight, own);
    for (int mu = 0; mu < 4; mu++) {
        arguments.weights[mu] = weights.forward[mu];
        arguments.weights[QL_BACKWARD + mu] = weights.backward[mu];
    }
    return covariant_carry(job, &arguments, &in->on[1 - parity],
                           arguments.reads_relay ? arguments.relay_triples : job->triples);
}

void covariant_sign_batch(const covariant_job *job, int parity, const covariant_batch *out,
                          double factor, unsigned mask, const covariant_batch *in)
{
    covariant_arguments arguments = arguments_for(job, parity, out, factor, in);
    arguments.sign_mask = mask;
    double stride = 1;
    for (int mu = 0; mu < 4; stride *= arguments.lattice.block_extents[mu++]) {
        arguments.per_stride[mu] = (mask >> mu & 1) / stride;
        arguments.origin_exponent += (mask >> mu & 1) * arguments.lattice.block_origin[mu];
    }
    const ql_launch launch = launch_of(job, "covariant_sign", &arguments);
    ql_run(job->lattice, &launch);
}
