#include "core/solvers/history.h"

#include "core/log.h"

#include <stdlib.h>

/* A lack of memory ends the history, not the solve: the other ranks are going on. */
static void keep(ql_history *history, ql_history_step step)
{
    if (history->count == history->room && !history->overflowed) {
        const size_t room = 2 * history->room + 1024;
        ql_history_step *steps = reallocarray(history->steps, room, sizeof *steps);
        history->overflowed = !steps;
        history->steps = steps ? steps : history->steps;
        history->room = steps ? room : history->room;
    }
    if (!history->overflowed)
        history->steps[history->count++] = step;
}

static void follow(void *context, int iterations, double residual)
{
    ql_history *history = context;
    const int first = history->first_source;
    if (history->options->keep_history)
        keep(history, (ql_history_step){first, history->sources, iterations, residual});
    ql_log(history->lattice, QL_LOG_DEBUG, "sources %d to %d: iteration %d, residual %.6e", first,
           first + history->sources - 1, iterations, residual);
    if (history->options->progress)
        history->options->progress(history->options->progress_context, iterations, residual);
}

void ql_history_attach(ql_history *history, ql_solver_options *options)
{
    if (!history->options->keep_history && !ql_log_wants(QL_LOG_DEBUG))
        return;
    options->progress = follow;
    options->progress_context = history;
}

void ql_history_begin_batch(ql_history *history, int first_source, int sources)
{
    if (first_source == 0) {
        history->count = 0;
        history->overflowed = false;
    }
    history->first_source = first_source;
    history->sources = sources;
}

void ql_log_results(const ql_lattice *lattice, const ql_solve_result *results, int count)
{
    for (const ql_solve_result *result = results; result < results + count; result++)
        ql_log(lattice, result->converged ? QL_LOG_INFO : QL_LOG_WARNING,
               "solution %d %s after %d iterations (%s, %s): residual %.3e, Fermilab %.3e",
               (int)(result - results), result->converged ? "converged" : "NOT CONVERGED",
               result->iterations, ql_method_name(result->method),
               ql_inner_precision_name(result->inner_precision), result->residual.l2,
               result->residual.fermilab);
}
