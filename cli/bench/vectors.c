/* The group "vectors": linear algebra on Wilson fields, and covariant shifts of staggered ones. */
#include "cli/bench/objects.h"

#include <quarkline/covariant.h>

enum { SMEARING_STEPS = 10 };

static ql_status combine(bench_run *run, bench_row *row)
{
    (void)row;
    return ql_field_combine(run->fields[2], QL_ALL_SITES, 0.5, run->fields[0], 2, run->fields[1]);
}

static ql_status dot(bench_run *run, bench_row *row)
{
    (void)row;
    double product[1][2];
    return ql_field_dot(run->fields[0], QL_ALL_SITES, run->fields[1], product);
}

static ql_status prepare_algebra(bench_run *run, bench_row *row)
{
    const int colours = run->choices.colours, count = row->call == dot ? 2 : 3;
    const double reals = 8 * colours;
    row->cost = (bench_cost){(row->call == dot ? 4 : 3) * reals,
                             count * reals * storage_bytes(row->precision)};
    return bench_make_fields(run, count,
                             (ql_field_shape){4, colours, 1, QL_ALL_SITES, row->precision});
}

static ql_status shift(bench_run *run, bench_row *row)
{
    (void)row;
    const ql_leg_weights along_z = {.forward[2] = 0.5, .backward[2] = 0.5};
    return ql_covariant_shift(run->job->links, along_z, run->fields[1], run->fields[0]);
}

static ql_status smear(bench_run *run, bench_row *row)
{
    row->passes = SMEARING_STEPS;
    const ql_gaussian_smearing smearing = {.width = 0.5, .steps = SMEARING_STEPS};
    return ql_covariant_smear(run->job->links, smearing, run->fields[0]);
}

/* Links are double, and each serves two legs. */
static ql_status prepare_shifts(bench_run *run, bench_row *row)
{
    const int d = run->choices.colours, directions = row->call == shift ? 1 : 3;
    row->cost =
        add_cost(matrix_cost(d, 0, directions), 1,
                 (bench_cost){16.0 * directions * d * d, 4.0 * d * storage_bytes(row->precision)});
    QL_TRY(bench_need_links(run, 1));
    return bench_make_fields(run, 2, (ql_field_shape){1, d, 1, QL_ALL_SITES, row->precision});
}

ql_status bench_vectors(bench_run *run)
{
    static const bench_row rows[] = {
        {.kernel = "combine", .precision = QL_HALF, .prepare = prepare_algebra, .call = combine},
        {.kernel = "dot", .precision = QL_HALF, .prepare = prepare_algebra, .call = dot},
        {.kernel = "shift", .precision = QL_SINGLE, .prepare = prepare_shifts, .call = shift},
        {.kernel = "gaussian-step",
         .precision = QL_SINGLE,
         .prepare = prepare_shifts,
         .call = smear}};
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        bench_row row = rows[i];
        for (row.precision = QL_DOUBLE; row.precision <= rows[i].precision; row.precision++)
            QL_TRY(bench_time(run, row));
    }
    return QL_OK;
}
