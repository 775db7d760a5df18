/* The benchmark's results, as a table and as JSON. */
#ifndef QL_CLI_BENCH_TABLE_H
#define QL_CLI_BENCH_TABLE_H

#include "cli/bench/bench.h"

void bench_report_row(bench_run *run, const bench_row *row, double seconds);
void bench_report_skipped(bench_run *run, const bench_row *row, const char *reason);

#endif
