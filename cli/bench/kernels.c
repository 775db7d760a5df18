/* The group "kernels": hops and Schur operators. */
#include "cli/bench/objects.h"

static ql_status hop(bench_run *run, bench_row *row)
{
    row->cost = hop_cost(bench_stencil_of(run, row));
    return ql_operator_hop(run->job->op, false, QL_ODD, run->fields[1], 1, run->fields[0], 0, NULL);
}

static ql_status schur(bench_run *run, bench_row *row)
{
    row->cost = schur_cost(bench_stencil_of(run, row));
    return ql_operator_schur(run->job->op, false, QL_EVEN, run->fields[1], run->fields[0]);
}

static ql_status apply(bench_run *run, bench_row *row)
{
    row->cost = operator_cost(bench_stencil_of(run, row));
    return ql_operator_apply(run->job->op, false, run->fields[1], run->fields[0]);
}

static ql_status prepare(bench_run *run, bench_row *row)
{
    QL_TRY(bench_need_operator(run, row->action));
    const bool whole = row->call == apply;
    row->passes = (whole ? 1 : 0.5) * row->batch;
    ql_field_shape shape = bench_shape_of(run, row, whole ? QL_ALL_SITES : QL_EVEN);
    QL_TRY(bench_make_fields(run, 1, shape));
    if (row->call == hop)
        shape.sites = QL_ODD;
    return ql_field_create(run->job->lattice, shape, &run->fields[1]);
}

/* With a site term the hop alone is Wilson's, so the whole operator takes its place. */
static ql_status time_pair(bench_run *run, bench_row row)
{
    const bool has_term = row.action->clover || row.action->twisted_mass != 0;
    const bool by_default = !option_text(run->job->options, OPTION_BATCH);
    const bool extra = by_default && row.batch > 1;
    if ((extra || run->is_brief) && row.action->is_variant)
        return QL_OK;
    row.kernel = has_term ? "apply" : "hop";
    row.call = has_term ? apply : hop;
    if (!extra || !has_term)
        QL_TRY(bench_time(run, row));
    row.kernel = "schur";
    row.call = schur;
    return !extra || has_term ? bench_time(run, row) : QL_OK;
}

ql_status bench_kernels(bench_run *run)
{
    for (const bench_action *action = bench_actions; action->name; action++)
        for (ql_precision precision = QL_DOUBLE; precision <= QL_HALF; precision++)
            for (int i = 0; i < run->choices.batch_count; i++)
                QL_TRY(time_pair(run, (bench_row){action, .precision = precision,
                                                  .batch = run->choices.batches[i],
                                                  .prepare = prepare}));
    return QL_OK;
}
