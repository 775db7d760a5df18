/* Timing one row. */
#include "cli/bench/objects.h"
#include "cli/bench/table.h"

#include <stdlib.h>
#include <string.h>

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A first call may build or tune something, so it uses none of the time allowed, and of an even
 * number of samples the lower middle is taken. */
static ql_status median_seconds(bench_run *run, bench_row *row, double *median)
{
    enum { USUAL_SAMPLES = 6, MOST_SAMPLES = 2001 };
    const double enough = run->choices.seconds;
    double samples[MOST_SAMPLES], spent = 0;
    int count = 0;
    for (bool more = true; more;) {
        const double start = seconds_now();
        QL_TRY(row->call(run, row));
        samples[count] = seconds_now() - start;
        spent += count > 0 || row->is_long ? samples[count] : 0;
        count++;
        const double limit = count < USUAL_SAMPLES && !row->is_long ? 3 * enough : enough;
        more = (count == 1 && !row->is_long) || (count < MOST_SAMPLES && spent < limit);
        QL_TRY(ql_ranks_broadcast(run->job->options->ranks, &more, sizeof more));
    }
    qsort(samples, count, sizeof samples[0], compare_doubles);
    *median = samples[(count - 1) / 2];
    return QL_OK;
}

static bool is_wanted(const bench_choices *choices, const bench_row *row)
{
    const bool su3 = choices->colours == 3;
    if (row->needs_su3 && !su3)
        return false;
    /* Naming such an action gets the library's refusal. */
    if (row->action && !row->action->wilson_type && !option_text(choices->options, OPTION_ACTION) &&
        (!su3 || strcmp(choices->representation, "fundamental") != 0))
        return false;
    return bench_is_chosen(choices, OPTION_ACTION, row->action ? row->action->name : NULL) &&
           bench_is_chosen(choices, OPTION_KERNEL, row->kernel) &&
           bench_is_chosen(choices, OPTION_PRECISION, precision_names[row->precision]);
}

ql_status bench_time(bench_run *run, bench_row row)
{
    if (!is_wanted(&run->choices, &row))
        return QL_OK;
    row.batch += !row.batch;
    row.passes = 1;
    report_progress("%s %s in %s precision", row.action ? row.action->name : run->group, row.kernel,
                    precision_names[row.precision]);
    double seconds = 0;
    ql_status status = row.prepare(run, &row);
    if (status == QL_OK)
        status = median_seconds(run, &row, &seconds);
    if (status == QL_OK)
        bench_report_row(run, &row, seconds);
    if (status == QL_ERROR_MEMORY)
        bench_report_skipped(run, &row, ql_last_error());
    json_decref(row.details);
    bench_release_row(run);
    return status == QL_ERROR_MEMORY ? QL_OK : status;
}

ql_status bench_time_each(bench_run *run, const bench_row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        QL_TRY(bench_time(run, rows[i]));
    return QL_OK;
}
