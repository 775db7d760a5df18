/* The group "correlators": sums over time slices, of one propagator with itself or of two vectors.
 */
#include "cli/bench/objects.h"

#include <quarkline/contract.h>

enum { MOST_MOMENTA = 27 };

typedef struct {
    const char *name;
    ql_contraction kind;
    int spins, momenta;
    bool propagator;
    int products; /* of complex numbers, for each number that is read */
} correlator;

static const correlator cases[] = {
    {"mesons", QL_CONTRACT_MESONS, 4, 1, true, 4},
    {"mesons-27-momenta", QL_CONTRACT_MESONS, 4, MOST_MOMENTA, true, 4},
    {"nucleon", QL_CONTRACT_NUCLEON, 4, 1, true, 12},
    {"staggered-mesons", QL_CONTRACT_STAGGERED_MESONS, 1, 1, true, 1},
    {"loops", QL_CONTRACT_INSERTIONS, 4, 1, false, 2}};

static ql_status prepare(bench_run *run, bench_row *row)
{
    const correlator *which = row->variant;
    const int colours = run->choices.colours, fields = which->propagator ? 1 : 2;
    row->batch = which->propagator ? which->spins * colours : 1;
    const double numbers = (double)fields * row->batch * which->spins * colours;
    row->cost =
        (bench_cost){8 * numbers * which->products, 2 * numbers * storage_bytes(row->precision)};
    QL_TRY(bench_make_host(run, 2 * sizeof(double) * which->momenta * run->job->extents[3] *
                                    ql_contraction_channels(which->kind)));
    return bench_make_fields(
        run, fields,
        (ql_field_shape){which->spins, colours, row->batch, QL_ALL_SITES, row->precision});
}

static ql_status correlate(bench_run *run, bench_row *row)
{
    static const double components[] = {0, 1, -1};
    const correlator *which = row->variant;
    ql_momentum momenta[MOST_MOMENTA];
    for (int i = 0; i < which->momenta; i++)
        momenta[i] =
            (ql_momentum){.p = {components[i % 3], components[i / 3 % 3], components[i / 9]}};
    const ql_slice_contraction how = {which->kind, .direction = 3, .momentum_count = which->momenta,
                                      .momenta = momenta};
    return ql_contract_slices(run->fields[0], run->fields[!which->propagator], &how, run->host);
}

ql_status bench_correlators(bench_run *run)
{
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        QL_TRY(bench_time(run, (bench_row){NULL, cases[i].name, QL_DOUBLE, 1, prepare, correlate,
                                           &cases[i],
                                           .needs_su3 = cases[i].kind == QL_CONTRACT_NUCLEON}));
    return QL_OK;
}
