/* The group "transfers": between double-precision objects and host arrays of the row's precision,
 * in MILC's site order. */
#include "cli/bench/objects.h"

typedef struct {
    const char *names[2]; /* import and export */
    int spins;            /* 0 for links */
} transferred;

static const transferred cases[] = {{{"import-links", "export-links"}, 0},
                                    {{"import-wilson", "export-wilson"}, 4},
                                    {{"import-staggered", "export-staggered"}, 1}};

static ql_host_layout layout_of(const bench_row *row)
{
    return (ql_host_layout){.precision = row->precision, .order = QL_ORDER_EVEN_ODD};
}

static ql_status import(bench_run *run, bench_row *row)
{
    return run->links[0] ? ql_links_import(run->links[0], run->host, layout_of(row))
                         : ql_field_import(run->fields[0], 0, run->host, layout_of(row));
}

static ql_status export(bench_run *run, bench_row *row)
{
    return run->links[0] ? ql_links_export(run->links[0], run->host, layout_of(row))
                         : ql_field_export(run->fields[0], 0, run->host, layout_of(row));
}

static ql_status prepare(bench_run *run, bench_row *row)
{
    const int spins = ((const transferred *)row->variant)->spins, colours = run->choices.colours;
    QL_TRY(spins ? bench_make_fields(run, 1,
                                     (ql_field_shape){spins, colours, 1, QL_ALL_SITES, QL_DOUBLE})
                 : ql_links_create(run->job->lattice, colours, &run->links[0]));
    const size_t reals = 2UL * colours * (spins ? spins : 4 * colours);
    row->cost.bytes = (double)reals * (storage_bytes(QL_DOUBLE) + storage_bytes(row->precision));
    QL_TRY(bench_make_host(run, bench_own_sites(run) * reals * storage_bytes(row->precision)));
    return export(run, row);
}

ql_status bench_transfers(bench_run *run)
{
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        for (ql_precision precision = QL_DOUBLE; precision <= QL_SINGLE; precision++)
            for (int out = 0; out < 2; out++)
                QL_TRY(bench_time(run, (bench_row){NULL, cases[i].names[out], precision, 1, prepare,
                                                   out ? export : import, .variant = &cases[i]}));
    return QL_OK;
}
