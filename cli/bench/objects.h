/* The links, operators and fields that rows work on. */
#ifndef QL_CLI_BENCH_OBJECTS_H
#define QL_CLI_BENCH_OBJECTS_H

#include "cli/bench/bench.h"

/* Makes job->links, if there are none. SU(3) links that come from no file get `sweeps` of heat
 * bath in all. Other groups get noise, which serves kernels but not solvers. */
ql_status bench_need_links(bench_run *run, int sweeps);

/* Makes the first `count` of run->links, as copies of the job's SU(3) links. */
ql_status bench_copy_links(bench_run *run, int count);

/* The first makes job->op afresh, and the second only if it is of another action. */
ql_status bench_create_operator(bench_run *run, const bench_action *action);
ql_status bench_need_operator(bench_run *run, const bench_action *action);
void bench_release_operator(bench_run *run);

/* Of job->op, with the row's batch and precision. */
bench_stencil bench_stencil_of(const bench_run *run, const bench_row *row);
ql_field_shape bench_shape_of(const bench_run *run, const bench_row *row, ql_sites sites);

/* Makes the first `count` of run->fields, full of noise. */
ql_status bench_make_fields(bench_run *run, int count, ql_field_shape shape);

/* Makes run->host, of zeros. */
ql_status bench_make_host(bench_run *run, size_t bytes);
size_t bench_own_sites(const bench_run *run);

void bench_release_row(bench_run *run);

#endif
