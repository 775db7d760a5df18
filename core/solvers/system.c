#include "core/solvers/system.h"

#include "core/field.h"
#include "core/multigrid/multigrid.h"

#include <math.h>

ql_system ql_system_of(ql_operator *op, bool dagger, ql_sites sites)
{
    return (ql_system){op, ql_parities(sites), ql_schur_of(op, dagger, sites == QL_ODD, QL_DOUBLE),
                       NULL};
}

/* out = hop_factor H in + own_factor own, where `in` lies on the other parity. */
static void hop(const ql_system *system, unsigned members, int parity, const ql_batch *out,
                double hop_factor, const ql_batch *in, double own_factor, const ql_batch *own)
{
    ql_hop(&system->schur.hopping, members,
           &(ql_hop_request){parity, out, in, hop_factor, own,
                             .add_factor = ql_for_all(own_factor).of});
}

ql_status ql_system_apply(const ql_system *system, unsigned members, const ql_parity_pair *out,
                          const ql_parity_pair *in)
{
    if (system->parities == QL_BOTH_PARITIES) {
        for (int p = 0; p < 2; p++)
            ql_hop(&system->schur.hopping, members,
                   &(ql_hop_request){p, &out->on[p], &in->on[1 - p], 1, &in->on[p],
                                     .site = QL_TERM_ON_ADD});
        return QL_OK;
    }
    const int p = system->schur.parity;
    ql_status status = QL_OK;
    ql_batch scratch = ql_batch_allocate(&in->on[p], QL_DOUBLE, members, &status);
    if (status == QL_OK)
        ql_schur_apply(&system->schur, members, &scratch,
                       (ql_hop_request){.out = &out->on[p], .add = &in->on[p]});
    ql_batch_free(&scratch);
    return status;
}

static ql_status solve_parity(const ql_system *system, ql_method method, ql_krylov_job *job,
                              int parity, const ql_parity_pair *y, const ql_parity_pair *b)
{
    job->schur = system->schur;
    job->schur.parity = parity;
    job->y = &y->on[parity];
    job->b = &b->on[parity];
    if (method == QL_METHOD_MULTIGRID)
        return ql_multigrid(system->op, job);
    return method == QL_METHOD_CG ? ql_cg(job) : ql_bicgstab(job, system->alternative);
}

/* S step_e = d r_e - H r_o, then step_o = (r_o - H step_e) / d. M's residual is S's over d. */
static ql_status eliminate_odd_sites(const ql_system *system, ql_method method, ql_krylov_job *job,
                                     const ql_parity_pair *step, const ql_parity_pair *r)
{
    const double d = system->op->diagonal;
    QL_FOR_MEMBERS (m, job->members) {
        job->target[m] *= fabs(d);
        job->unit[m] *= fabs(d);
    }
    hop(system, job->members, QL_EVEN, &r->on[QL_EVEN], -1, &r->on[QL_ODD], d, &r->on[QL_EVEN]);
    QL_TRY(solve_parity(system, method, job, QL_EVEN, step, r));
    hop(system, job->members, QL_ODD, &step->on[QL_ODD], -1 / d, &step->on[QL_EVEN], 1 / d,
        &r->on[QL_ODD]);
    return QL_OK;
}

static void divide_by_site_term(const ql_system *system, unsigned members, int parity,
                                const ql_batch *v)
{
    ql_hop(&system->schur.hopping, members,
           &(ql_hop_request){parity, v, .add = v, .site = QL_INVERSE_ON_ADD});
}

/* Turns (A - H A^-1 H) y = factor b into the same divided by A, which takes fewer iterations and
 * reads only the inverse. The targets are scaled as b is. */
static void normalise(ql_system *system, ql_krylov_job *job, double factor, const ql_batch *b)
{
    ql_member_sums before, after;
    ql_batch_dot(b, job->members, b, &before);
    ql_hop(&system->schur.hopping, job->members,
           &(ql_hop_request){system->schur.parity, b, .add = b, .add_factor = ql_for_all(factor).of,
                             .site = QL_INVERSE_ON_ADD, .sums = &after});
    QL_FOR_MEMBERS (m, job->members) {
        const double ratio = ql_sum_norm2(&before, m) > 0
                                 ? sqrt(ql_sum_norm2(&after, m) / ql_sum_norm2(&before, m))
                                 : 1;
        job->target[m] *= ratio;
        job->unit[m] *= ratio;
    }
    system->schur.normalised = true;
}

/* S step_e = r_e - H A^-1 r_o, then step_o = A^-1 (r_o - H step_e). */
static ql_status eliminate_odd_blocks(ql_system system, ql_method method, ql_krylov_job *job,
                                      const ql_parity_pair *step, const ql_parity_pair *r)
{
    divide_by_site_term(&system, job->members, QL_ODD, &r->on[QL_ODD]);
    hop(&system, job->members, QL_EVEN, &r->on[QL_EVEN], -1, &r->on[QL_ODD], 1, &r->on[QL_EVEN]);
    if (method != QL_METHOD_CG)
        normalise(&system, job, 1, &r->on[QL_EVEN]);
    QL_TRY(solve_parity(&system, method, job, QL_EVEN, step, r));
    ql_hop(&system.schur.hopping, job->members,
           &(ql_hop_request){QL_ODD, &step->on[QL_ODD], &step->on[QL_EVEN], -1, &r->on[QL_ODD],
                             .site = QL_INVERSE_ON_HOP});
    return QL_OK;
}

/* M (d - H) is S on each parity, so S y = r on both and then step = (d - H) y. */
static ql_status solve_each_parity(const ql_system *system, ql_method method, ql_krylov_job *job,
                                   const ql_parity_pair *step, const ql_parity_pair *r)
{
    QL_FOR_MEMBERS (m, job->members)
        job->target[m] *= M_SQRT1_2;
    for (int p = 0; p < 2; p++)
        QL_TRY(solve_parity(system, method, job, p, step, r));
    for (int p = 0; p < 2; p++)
        hop(system, job->members, p, &r->on[p], -1, &step->on[1 - p], system->op->diagonal,
            &step->on[p]);
    for (int p = 0; p < 2; p++)
        ql_batch_copy(&step->on[p], job->members, &r->on[p]);
    return QL_OK;
}

static ql_status solve_own_parity(ql_system system, ql_method method, ql_krylov_job *job,
                                  const ql_parity_pair *step, const ql_parity_pair *r)
{
    const bool has_site_term = system.op->fermion.has_site_term;
    if (method == QL_METHOD_MULTIGRID || (method == QL_METHOD_BICGSTAB && has_site_term))
        normalise(&system, job, has_site_term ? 1 : 1 / system.op->diagonal,
                  &r->on[system.schur.parity]);
    return solve_parity(&system, method, job, system.schur.parity, step, r);
}

ql_status ql_system_correct(const ql_system *system, ql_method method, ql_krylov_job *job,
                            const ql_parity_pair *step, const ql_parity_pair *r)
{
    QL_TRY(ql_operator_prepare_schur(system->op, ql_inner_link_precision(job->inner)));
    if (system->parities != QL_BOTH_PARITIES)
        return solve_own_parity(*system, method, job, step, r);
    if (system->op->fermion.has_site_term || method == QL_METHOD_MULTIGRID)
        return eliminate_odd_blocks(*system, method, job, step, r);
    if (fabs(system->op->diagonal) < QL_SMALLEST_DIAGONAL)
        return solve_each_parity(system, method, job, step, r);
    return eliminate_odd_sites(system, method, job, step, r);
}
