#include "core/solvers/guess.h"

#include "core/field.h"
#include "core/solvers/system.h"

#include <math.h>
#include <stdlib.h>

/* Less than this of an image's length is rounding error. */
static const double INDEPENDENT = 1e-11;

/* Column j is the image of guess j, and column `count` the source. On the way out, each is what it
 * was less the sum over i < j of share[i][j] times column i. */
typedef struct {
    ql_system system;
    int count;
    ql_parity_pair columns[QL_MAX_GUESSES + 1];
    double complex share[QL_MAX_GUESSES][QL_MAX_GUESSES + 1];
} least_squares;

static ql_parity_pair vector_of(const ql_field *field, int index)
{
    return (ql_parity_pair){
        {ql_field_batch(field, QL_EVEN, index), ql_field_batch(field, QL_ODD, index)}};
}

static double complex dot(const least_squares *job, int i, int j)
{
    double complex sum = 0;
    QL_FOR_MEMBERS (p, job->system.parities) {
        ql_member_sums sums;
        ql_batch_dot(&job->columns[i].on[p], 1, &job->columns[j].on[p], &sums);
        sum += ql_sum_product(&sums, 0);
    }
    return sum;
}

static void add(const least_squares *job, const ql_parity_pair *to, double complex factor,
                const ql_parity_pair *from)
{
    const double complex factors[QL_MAX_BATCH] = {factor};
    if (factor != 0)
        QL_FOR_MEMBERS (p, job->system.parities)
            ql_batch_combine(&to->on[p], 1, NULL, &to->on[p], factors, &from->on[p], NULL);
}

static void orthogonalise(least_squares *job)
{
    double norm2[QL_MAX_GUESSES + 1];
    for (int j = 0; j <= job->count; j++) {
        const double before = creal(dot(job, j, j));
        for (int i = 0; i < j; i++) {
            job->share[i][j] = norm2[i] > 0 && isfinite(before) ? dot(job, i, j) / norm2[i] : 0;
            add(job, &job->columns[j], -job->share[i][j], &job->columns[i]);
        }
        const double after = creal(dot(job, j, j));
        norm2[j] = isnormal(after) && after > INDEPENDENT * INDEPENDENT * before ? after : 0;
    }
}

static ql_status combine_vector(least_squares *job, int index, ql_field *x, const ql_field *b,
                                const ql_field *const *guesses)
{
    const ql_parity_pair out = vector_of(x, index), source = vector_of(b, index);
    QL_FOR_MEMBERS (p, job->system.parities) {
        ql_batch_copy(&job->columns[job->count].on[p], 1, &source.on[p]);
        ql_batch_zero(&out.on[p], 1);
    }
    for (int j = 0; j < job->count; j++) {
        const ql_parity_pair guess = vector_of(guesses[j], index);
        QL_TRY(ql_system_apply(&job->system, 1, &job->columns[j], &guess));
    }
    orthogonalise(job);
    for (int j = job->count - 1; j >= 0; j--) {
        const double complex weight = job->share[j][job->count];
        const ql_parity_pair guess = vector_of(guesses[j], index);
        add(job, &out, weight, &guess);
        for (int i = 0; i < j; i++)
            job->share[i][job->count] -= weight * job->share[i][j];
    }
    return ql_wait(x->lattice);
}

ql_status ql_combine_guesses(ql_operator *op, bool dagger, ql_sites sites, ql_field *x,
                             const ql_field *b, int count, const ql_field *const *guesses)
{
    QL_TRY(ql_operator_reserve(op, 1));
    QL_TRY(ql_operator_prepare_schur(op, QL_DOUBLE));
    least_squares *job = ql_allocate(1, sizeof *job);
    if (!job)
        return QL_ERROR_MEMORY;
    job->system = ql_system_of(op, dagger, sites);
    job->count = count;
    ql_status status = QL_OK;
    const ql_parity_pair like = vector_of(x, 0);
    for (int j = 0; j <= count; j++)
        QL_FOR_MEMBERS (p, job->system.parities)
            job->columns[j].on[p] = ql_batch_allocate(&like.on[p], QL_DOUBLE, 1, &status);
    for (int index = 0; index < x->shape.count && status == QL_OK; index++)
        status = combine_vector(job, index, x, b, guesses);
    for (int j = 0; j <= count; j++)
        QL_FOR_MEMBERS (p, job->system.parities)
            ql_batch_free(&job->columns[j].on[p]);
    free(job);
    return status;
}
