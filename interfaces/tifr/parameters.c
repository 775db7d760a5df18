#include "interfaces/tifr/parameters.h"

#include <math.h>
#include <stdio.h>

/* Storage on the device is the library's choice, so these need only make sense. */
#define CHECK_DEVICE_PRECISION(from, member)                                                       \
    TIFR_ONE_OF(from, member, QUDA_QUARTER_PRECISION, QUDA_HALF_PRECISION, QUDA_SINGLE_PRECISION,  \
                QUDA_DOUBLE_PRECISION, QUDA_INVALID_PRECISION)
#define CHECK_RECONSTRUCT(from, member)                                                            \
    TIFR_ONE_OF(from, member, 8, 9, 10, 12, 13, QUDA_RECONSTRUCT_NO, QUDA_RECONSTRUCT_INVALID)

void new_quda_gauge_param_(quda_gauge_param *g)
{
    set_default_quda_gauge_param(g);
}

void new_quda_invert_param_(quda_invert_param *p)
{
    set_default_quda_invert_param(p);
}

void tifr_refuse(const char *member, double value, const char *needed)
{
    if (value == TIFR_UNSET || value == TIFR_UNSET_REAL)
        shim_fail("%s is unset; it must be %s", member, needed);
    shim_fail("%s is %.15g; it must be %s", member, value, needed);
}

int tifr_one_of(const char *member, double value, const char *names, const double *allowed,
                int count)
{
    for (int i = 0; i < count; i++)
        if (value == allowed[i])
            return (int)value;
    char needed[400];
    snprintf(needed, sizeof needed, "%s%s", count > 1 ? "one of " : "", names);
    tifr_refuse(member, value, needed);
}

double tifr_real(const char *member, int index, double value, double least)
{
    if (value != TIFR_UNSET_REAL && isfinite(value) && value >= least)
        return value;
    char name[64], needed[64];
    snprintf(name, sizeof name, index ? "%s(%d)" : "%s", member, index);
    snprintf(needed, sizeof needed, isfinite(least) ? "finite and at least %g" : "finite", least);
    tifr_refuse(name, value, needed);
}

#define CHECK_SIZE(from)                                                                           \
    TIFR_REQUIRE((from)->struct_size == TIFR_UNSET || (from)->struct_size == sizeof *(from), from, \
                 struct_size, "unset, or the size of the type in Quarkline's module")

void tifr_check_gauge_param(const quda_gauge_param *g)
{
    CHECK_SIZE(g);
    for (int mu = 0; mu < 4; mu++)
        if (g->x[mu] < 2 || g->x[mu] % 2)
            tifr_refuse((char[]){'x', '(', (char)('1' + mu), ')', 0}, g->x[mu],
                        "even, and 2 or more");
    TIFR_ONE_OF(g, location, QUDA_CPU_FIELD_LOCATION);
    TIFR_ONE_OF(g, gauge_order, QUDA_TIFR_GAUGE_ORDER, QUDA_TIFR_PADDED_GAUGE_ORDER);
    TIFR_ONE_OF(g, t_boundary, QUDA_ANTI_PERIODIC_T, QUDA_PERIODIC_T, QUDA_INVALID_T_BOUNDARY);
    TIFR_ONE_OF(g, staggered_phase_type, QUDA_STAGGERED_PHASE_NO, QUDA_STAGGERED_PHASE_MILC,
                QUDA_STAGGERED_PHASE_CHROMA, QUDA_STAGGERED_PHASE_TIFR);
    TIFR_ONE_OF(g, gauge_fix, QUDA_GAUGE_FIXED_NO, QUDA_GAUGE_FIXED_INVALID);
    TIFR_REQUIRE(g->anisotropy == 1 || g->anisotropy == TIFR_UNSET_REAL, g, anisotropy, "1");
    TIFR_REQUIRE(isnormal(g->scale) && g->scale != TIFR_UNSET_REAL, g, scale, "finite and not 0");
    tifr_real("i_mu", 0, g->i_mu, -INFINITY);
    TIFR_ONE_OF(g, overlap, 0);
    TIFR_ONE_OF(g, gauge_offset, 0);
    TIFR_ONE_OF(g, mom_offset, 0);
    TIFR_ONE_OF(g, site_size, 0);
    CHECK_DEVICE_PRECISION(g, cuda_prec);
    CHECK_DEVICE_PRECISION(g, cuda_prec_sloppy);
    CHECK_RECONSTRUCT(g, reconstruct);
    CHECK_RECONSTRUCT(g, reconstruct_sloppy);
}

void tifr_check_invert_param(const quda_invert_param *p)
{
    CHECK_SIZE(p);
    TIFR_ONE_OF(p, dslash_type, QUDA_STAGGERED_DSLASH, QUDA_ASQTAD_DSLASH, QUDA_WILSON_DSLASH,
                QUDA_CLOVER_WILSON_DSLASH);
    TIFR_ONE_OF(p, input_location, QUDA_CPU_FIELD_LOCATION);
    TIFR_ONE_OF(p, output_location, QUDA_CPU_FIELD_LOCATION);
    TIFR_ONE_OF(p, distance_pc_alpha0, 0);
    CHECK_DEVICE_PRECISION(p, cuda_prec);
    CHECK_DEVICE_PRECISION(p, cuda_prec_sloppy);
}

int tifr_offset_count(const quda_invert_param *p, bool with_residues)
{
    TIFR_REQUIRE(p->num_offset >= 1 && p->num_offset <= QUDA_MAX_MULTI_SHIFT, p, num_offset,
                 "from 1 to 32");
    for (int k = 0; k < p->num_offset && with_residues; k++)
        tifr_real("residue", k + 1, p->residue[k], -INFINITY);
    return p->num_offset;
}

ql_sites tifr_parity(const int *parity)
{
    if (*parity != QUDA_EVEN_PARITY && *parity != QUDA_ODD_PARITY)
        tifr_refuse("parity", *parity, "QUDA_EVEN_PARITY or QUDA_ODD_PARITY");
    return *parity == QUDA_EVEN_PARITY ? QL_EVEN : QL_ODD;
}

static void refuse_other_solvers(const quda_invert_param *p)
{
    TIFR_ONE_OF(p, inv_type_precondition, QUDA_INVALID_INVERTER);
    TIFR_ONE_OF(p, accelerator_type_precondition, QUDA_INVALID_ACCELERATOR);
    TIFR_ONE_OF(p, preconditioner, 0);
    TIFR_ONE_OF(p, deflation_op, 0);
    TIFR_ONE_OF(p, eig_param, 0);
    TIFR_ONE_OF(p, deflate, QUDA_BOOLEAN_FALSE, QUDA_BOOLEAN_INVALID);
    TIFR_ONE_OF(p, overlap, 0);
    TIFR_ONE_OF(p, num_src, 1);
    TIFR_ONE_OF(p, num_src_per_sub_partition, 1);
    for (int mu = 0; mu < 4; mu++)
        if (p->split_grid[mu] != 1)
            tifr_refuse("split_grid", p->split_grid[mu], "1 in each direction");
}

ql_solver_options tifr_solver_options(const quda_invert_param *p)
{
    refuse_other_solvers(p);
    TIFR_REQUIRE(p->maxiter > 0, p, maxiter, "positive");
    TIFR_ONE_OF(p, inv_type, QUDA_CG_INVERTER, QUDA_BICGSTAB_INVERTER);
    TIFR_ONE_OF(p, solver_normalization, QUDA_DEFAULT_NORMALIZATION, QUDA_SOURCE_NORMALIZATION);
    TIFR_ONE_OF(p, use_init_guess, QUDA_USE_INIT_GUESS_NO, QUDA_USE_INIT_GUESS_YES);
    return (ql_solver_options){
        .method = p->inv_type == QUDA_CG_INVERTER ? QL_METHOD_CG : QL_METHOD_BICGSTAB,
        .inner_precision = p->cuda_prec_sloppy == QUDA_DOUBLE_PRECISION   ? QL_INNER_DOUBLE
                           : p->cuda_prec_sloppy == QUDA_SINGLE_PRECISION ? QL_INNER_SINGLE
                                                                          : QL_INNER_AUTO,
        .max_iterations = p->maxiter};
}
