/* The Wilson family on many ranks, against the naive operators on the whole lattice. */
#include "tests/ranks/checks/world.h"
#include "tests/support/wilson_settings.h"

#include <math.h>
#include <string.h>

typedef struct {
    const naive_wilson *twin;
    ql_lattice *lattice;
    ql_operator *op;
} subject;

static void *own(const subject *s, const void *whole, size_t numbers)
{
    return own_part(s->twin->lattice, ql_lattice_block(s->lattice), false, whole,
                    numbers * sizeof(number));
}

static ql_field *field_of(const subject *s, ql_precision precision, int count, const number *whole)
{
    ql_field *field = NULL;
    OK(ql_field_create(
        s->lattice, (ql_field_shape){4, s->twin->colours, count, QL_ALL_SITES, precision}, &field));
    OK(ql_field_import(field, 0, own(s, whole, 4UL * s->twin->colours), (ql_host_layout){0}));
    return field;
}

static double error_of(const subject *s, const ql_field *field, int index, const number *whole)
{
    box block;
    memcpy(block.extent, ql_lattice_block(s->lattice).extents, sizeof block.extent);
    const size_t site = 4UL * s->twin->colours, length = site * volume_of(block);
    number *found = allocate(length, sizeof *found);
    OK(ql_field_export(field, index, found, (ql_host_layout){0}));
    return relative_error(length, found, own(s, whole, site));
}

static void check_operator(const subject *s, ql_precision precision, bool dagger)
{
    const double limit = (double[]){1e-14, 1e-6, 1e-4}[precision];
    const number *host = random_numbers(wilson_length(s->twin));
    ql_field *in = field_of(s, precision, 1, host), *out = field_of(s, precision, 1, host),
             *legs = field_of(s, precision, 8, host);
    OK(ql_operator_apply(s->op, dagger, out, in));
    BELOW(error_of(s, out, 0, naive_wilson_apply(s->twin, dagger, host)), limit);
    OK(ql_operator_leg(s->op, dagger, QL_ALL_LEGS, legs, in));
    for (int leg = 0; leg < 8; leg++)
        BELOW(error_of(s, legs, leg, naive_wilson_hop(s->twin, dagger, 1U << leg, host)), limit);
    ql_field_destroy(in);
    ql_field_destroy(out);
    ql_field_destroy(legs);
}

static void check_solve(const subject *s, ql_method method)
{
    const number *solution = random_numbers(wilson_length(s->twin));
    ql_field *b = field_of(s, QL_DOUBLE, 1, naive_wilson_apply(s->twin, false, solution)),
             *x = field_of(s, QL_DOUBLE, 1, solution);
    ql_solver *solver = NULL;
    ql_solve_result result;
    OK(ql_solver_create(s->op, &(ql_solver_options){.method = method}, &solver));
    OK(ql_solve(solver, x, b, (ql_residual){1e-12, 0}, &result));
    BELOW(error_of(s, x, 0, solution), 1e-10);
    CHECK(result.method == method && (method != QL_METHOD_MULTIGRID || result.iterations < 14));
    double found = 0;
    OK(ql_operator_log_determinant(s->op, QL_ODD, &found));
    BELOW(fabs(found / naive_log_determinant(s->twin, 1) - 1), 1e-13);
    ql_solver_destroy(solver);
    ql_field_destroy(x);
    ql_field_destroy(b);
}

RANK_CHECK(wilson)
{
    const struct {
        int colours;
        bool real;
        wilson_kind kind;
    } cases[] = {
        {3, false, TWISTED_CLOVER}, {2, false, EXP_CLOVER}, {4, true, CLOVER}, {3, true, TWISTED}};
    ql_lattice *lattice = NULL;
    OK(ql_lattice_create_on(w->partition, w->shape.extent, QL_DEVICE_AUTO, &lattice));
    for (int i = 0; i < 4; i++) {
        const naive_wilson twin =
            random_wilson(w->shape, cases[i].colours, cases[i].real, cases[i].kind, i != 1);
        subject s = {&twin, lattice, NULL};
        ql_links *links = NULL;
        OK(ql_links_create(lattice, twin.colours, &links));
        OK(ql_links_import(links, own(&s, twin.links, 4UL * twin.colours * twin.colours),
                           (ql_host_layout){0}));
        OK(create_like(&twin, lattice, links, &s.op));
        ql_links_destroy(links);
        for (ql_precision precision = QL_DOUBLE; precision <= QL_HALF; precision++)
            check_operator(&s, precision, (i + precision) % 2);
        check_solve(&s, i % 2 ? QL_METHOD_BICGSTAB : QL_METHOD_MULTIGRID);
        ql_operator_destroy(s.op);
    }
    ql_lattice_destroy(lattice);
}
