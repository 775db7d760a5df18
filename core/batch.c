#include "core/batch.h"

#include "core/kernels/arguments.h"

size_t ql_vector_bytes(const ql_batch *batch)
{
    return ql_parity_bytes(batch->lattice,
                           (size_t)batch->triples * QL_TRIPLE_BYTES(batch->precision));
}

ql_batch ql_batch_allocate(const ql_batch *like, ql_precision precision, unsigned members,
                           ql_status *status)
{
    ql_batch batch = {.lattice = like->lattice, .triples = like->triples, .precision = precision};
    QL_FOR_MEMBERS (m, members)
        if (*status == QL_OK)
            *status =
                ql_memory_allocate(batch.lattice, ql_vector_bytes(&batch), &batch.vectors.of[m]);
    return batch;
}

void ql_batch_free(ql_batch *batch)
{
    for (int m = 0; m < QL_MAX_BATCH; m++) {
        ql_memory_recycle(batch->lattice, batch->vectors.of[m]);
        batch->vectors.of[m] = NULL;
    }
}

void ql_batch_zero(const ql_batch *out, unsigned members)
{
    ql_device *device = out->lattice->device;
    QL_FOR_MEMBERS (m, members)
        device->operations->zero(device, out->vectors.of[m], ql_vector_bytes(out));
}

void ql_batch_copy(const ql_batch *out, unsigned members, const ql_batch *in)
{
    ql_device *device = out->lattice->device;
    QL_FOR_MEMBERS (m, members)
        device->operations->copy(device, out->vectors.of[m], in->vectors.of[m],
                                 ql_vector_bytes(out), QL_WITHIN_DEVICE);
}

void ql_batch_run(const ql_vector_operation *operation, unsigned members, ql_member_sums *sums)
{
    const ql_batch *first = operation->vectors[0];
    ql_blas_arguments arguments = {.triples = first->triples};
    for (int i = 0; i < QL_BLAS_OPERANDS && operation->vectors[i]; i++, arguments.operands++) {
        arguments.vector[i] = operation->vectors[i]->vectors;
        arguments.precision[i] = operation->vectors[i]->precision;
    }
    for (int i = 0; i < 3 && first->lattice->device->running.loop; i++)
        arguments.held[i] = ql_device_held(first->lattice->device, operation->factors[i]);
    QL_FOR_MEMBERS (m, members)
        for (int i = 0; i < 3; i++) {
            const double complex factor = operation->factors[i] ? operation->factors[i][m] : 1;
            arguments.factor[i][m] = (ql_number){creal(factor), cimag(factor)};
        }
    ql_run(first->lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                        .name = operation->kernel,
                                        .precision = operation->precision,
                                        .arguments = &arguments,
                                        .members = members,
                                        .maximum = operation->maximum,
                                        .sums = sums});
}

void ql_batch_combine(const ql_batch *out, unsigned members, const double *a, const ql_batch *x,
                      const double complex *b, const ql_batch *y, double *norm2)
{
    double complex first[QL_MAX_BATCH];
    QL_FOR_MEMBERS (m, members)
        first[m] = a ? a[m] : 1;
    const bool mixed = x->precision != out->precision || (y && y->precision != out->precision);
    ql_member_sums sums;
    ql_batch_run(&(ql_vector_operation){.kernel = mixed ? "combine_precisions" : "combine",
                                        .precision = mixed ? QL_DOUBLE : out->precision,
                                        .vectors = {out, x, y},
                                        .factors = {first, b}},
                 members, norm2 ? &sums : NULL);
    if (norm2)
        QL_FOR_MEMBERS (m, members)
            norm2[m] = ql_sum_norm2(&sums, m);
}

void ql_batch_dot(const ql_batch *x, unsigned members, const ql_batch *y, ql_member_sums *sums)
{
    ql_batch_run(
        &(ql_vector_operation){.kernel = "dot", .precision = x->precision, .vectors = {x, y}},
        members, sums);
}
