/* The group "contractions": two Wilson vectors to 16 numbers at each site. */
#include "cli/bench/objects.h"

#include <quarkline/contract.h>

static const struct {
    const char *name;
    ql_site_contraction how;
} cases[] = {{"open-spin", {.kind = QL_CONTRACT_OPEN_SPIN}},
             {"gamma5", {.kind = QL_CONTRACT_OPEN_SPIN_GAMMA5}},
             {"add", {.mode = QL_RESULT_ADD}},
             {"insertions", {.kind = QL_CONTRACT_INSERTIONS}}};

static ql_status prepare(bench_run *run, bench_row *row)
{
    const ql_site_contraction *how = row->variant;
    const int colours = run->choices.colours;
    const double numbers = 8.0 * colours + QL_GAMMA_COUNT * (how->mode == QL_RESULT_STORE ? 1 : 2);
    row->cost =
        (bench_cost){8.0 * QL_GAMMA_COUNT * colours, 2 * numbers * storage_bytes(row->precision)};
    QL_TRY(
        bench_make_fields(run, 2, (ql_field_shape){4, colours, 1, QL_ALL_SITES, row->precision}));
    return ql_field_create(run->job->lattice,
                           (ql_field_shape){1, QL_GAMMA_COUNT, 1, QL_ALL_SITES, row->precision},
                           &run->fields[2]);
}

static ql_status contract(bench_run *run, bench_row *row)
{
    return ql_contract_sites(run->fields[2], run->fields[0], run->fields[1],
                             *(const ql_site_contraction *)row->variant);
}

ql_status bench_contractions(bench_run *run)
{
    for (ql_precision precision = QL_DOUBLE; precision <= QL_SINGLE; precision++)
        for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
            QL_TRY(bench_time(run, (bench_row){NULL, cases[i].name, precision, 1, prepare, contract,
                                               .variant = &cases[i].how}));
    return QL_OK;
}
