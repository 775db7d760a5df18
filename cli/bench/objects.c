#include "cli/bench/objects.h"

#include "formats/stored_field.h"

#include <quarkline/contract.h>
#include <quarkline/gauge.h>
#include <stdlib.h>
#include <string.h>

size_t bench_own_sites(const bench_run *run)
{
    return block_volume(ql_lattice_block(run->job->lattice));
}

ql_status bench_make_host(bench_run *run, size_t bytes)
{
    free(run->host);
    run->host = calloc(bytes, 1);
    return job_have_memory(run->job->options, run->host);
}

static ql_status import_noise(bench_run *run)
{
    const size_t reals = bench_own_sites(run) * 8 * run->choices.colours * run->choices.colours;
    QL_TRY(bench_make_host(run, reals * sizeof(float)));
    for (size_t i = 0; i < reals; i++)
        ((float *)run->host)[i] = (float)drand48() - 0.5F;
    return ql_links_import(run->job->links, run->host, (ql_host_layout){.precision = QL_SINGLE});
}

ql_status bench_need_links(bench_run *run, int sweeps)
{
    cli_job *job = run->job;
    const int colours = run->choices.colours;
    if (!job->links) {
        run->sweeps = 0;
        QL_TRY(ql_links_create(job->lattice, colours, &job->links));
        if (colours != 3)
            QL_TRY(import_noise(run));
    }
    for (; colours == 3 && !job->format && run->sweeps < sweeps; run->sweeps++) {
        const ql_heat_bath sweep = {6, 1, run->sweeps, .over_relaxations = run->sweeps ? 2 : 0};
        report_progress("sweep %d of %d", run->sweeps + 1, sweeps);
        bench_release_operator(run);
        QL_TRY(ql_gauge_heat_bath(job->links, sweep));
    }
    return QL_OK;
}

ql_status bench_copy_links(bench_run *run, int count)
{
    QL_TRY(bench_need_links(run, 1));
    for (int i = 0; i < count; i++) {
        QL_TRY(ql_links_create(run->job->lattice, 3, &run->links[i]));
        QL_TRY(ql_gauge_rescale(run->links[i], run->job->links, 1, NULL));
    }
    return QL_OK;
}

static void release_solver(cli_job *job)
{
    ql_solver_destroy(job->solver);
    job->solver = NULL;
}

void bench_release_operator(bench_run *run)
{
    release_solver(run->job);
    ql_operator_destroy(run->job->op);
    run->job->op = NULL;
    run->action = NULL;
}

ql_status bench_create_operator(bench_run *run, const bench_action *action)
{
    const bench_choices *choices = &run->choices;
    bench_release_operator(run);
    const double mass = action->wilson_type ? 1 / (2 * choices->kappa) - 4 : choices->mass;
    ql_setting settings[6] = {{"links", .links = run->job->links}, {"mass", .value = {mass}}};
    ql_setting *next = &settings[2];
    if (action->wilson_type)
        *next++ = (ql_setting){"representation", .text = choices->representation};
    if (action->clover)
        *next++ = (ql_setting){"csw", .value = {choices->csw}};
    if (action->twisted_mass != 0)
        *next = (ql_setting){"twisted-mass", .value = {action->twisted_mass}};
    QL_TRY(ql_operator_create(run->job->lattice, action->library_name, settings, &run->job->op));
    run->action = action;
    return QL_OK;
}

ql_status bench_need_operator(bench_run *run, const bench_action *action)
{
    QL_TRY(bench_need_links(run, 1));
    return run->action == action ? QL_OK : bench_create_operator(run, action);
}

bench_stencil bench_stencil_of(const bench_run *run, const bench_row *row)
{
    return (bench_stencil){.action = run->action,
                           .dimension = ql_operator_field_shape(run->job->op).colours,
                           .real = !strcmp(run->choices.representation, "adjoint"),
                           .batch = row->batch,
                           .links = row->precision,
                           .vectors = row->precision};
}

ql_field_shape bench_shape_of(const bench_run *run, const bench_row *row, ql_sites sites)
{
    const ql_field_shape shape = ql_operator_field_shape(run->job->op);
    return (ql_field_shape){shape.spins, shape.colours, row->batch, sites, row->precision};
}

ql_status bench_make_fields(bench_run *run, int count, ql_field_shape shape)
{
    for (int i = 0; i < count; i++) {
        QL_TRY(ql_field_create(run->job->lattice, shape, &run->fields[i]));
        QL_TRY(ql_source_fill(run->fields[i], (ql_source){.kind = QL_SOURCE_Z2_VOLUME, .seed = i}));
    }
    return QL_OK;
}

void bench_release_row(bench_run *run)
{
    release_solver(run->job);
    for (int i = 0; i < BENCH_FIELDS; i++)
        ql_field_destroy(run->fields[i]);
    for (int i = 0; i < BENCH_LINKS; i++)
        ql_links_destroy(run->links[i]);
    memset(run->fields, 0, sizeof run->fields);
    memset(run->links, 0, sizeof run->links);
    free(run->host);
    run->host = NULL;
}
