/* Costs are counted in CG iterations of one source. */
#include "core/solvers/learning.h"

#include "core/profile.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

/* The modes kept on a parity, and those with a harvest beside them. */
enum { MOST_MODES = 128 };
enum { MOST_HARVESTED = 80 };
enum { MOST_VECTORS = MOST_MODES + 32 };
enum { FEWEST_VECTORS = 64 };

static const double SHARE_OF_MEMORY = 0.1;

/* Learning may spend what it has saved, and this share of what plain CG would have cost. */
static const double ALLOWANCE = 0.15;

/* What harvesting adds to an iteration. */
static const double HARVESTING = 0.1;

/* Solves shorter than this have little to gain. Before any has been seen only the diagonal tells:
 * a solve that may be the only one harvests if it is very light, since then it pays most. */
enum { FEWEST_ITERATIONS = 200, ACCOUNTS = 8 };
static const double LIGHT_DIAGONAL = 0.2, VERY_LIGHT_DIAGONAL = 0.05;

/* Links that change after every solve, as in molecular dynamics, stop paying after so many. */
enum { UNUSED_HARVESTS = 2 };

/* Solves of one mass and target. */
typedef struct {
    double shift;
    ql_residual target;
    int solves, plain_solves;
    double plain, latest; /* the mean cost without deflation, and the cost in the last batch */
} account;

typedef struct {
    ql_low_modes modes;
    ql_harvest harvest;
    ql_deflation deflation;
    ql_precision links; /* under which the latest solve iterated, or else single */
    double top, reach; /* from a survey: A's largest eigenvalue, and how high modes could deflate */
    double harvested;  /* the steps behind the modes */
    int lessons;       /* harvests absorbed since those were enough */
    bool stopped;      /* no more are wanted */
    double credit;
    account accounts[ACCOUNTS], *current;
    int accounts_opened;
} ledger;

static void destroy(void *state)
{
    ledger *ledgers = state;
    for (int parity = 0; parity < 2; parity++)
        ql_low_modes_free(&ledgers[parity].modes);
    free(ledgers);
}

static ledger *ledger_of(const ql_operator *op, int parity)
{
    ledger *ledgers = op->learned[QL_LEARNED_LOW_MODES].state;
    return ledgers ? &ledgers[parity] : NULL;
}

/* Afterwards all ranks have the ledgers, or none has. */
static ql_status open_ledgers(ql_operator *op)
{
    if (ledger_of(op, QL_EVEN))
        return QL_OK;
    QL_TRY(ql_ranks_doubt(op->lattice->ranks));
    ledger *ledgers = ql_allocate(2, sizeof *ledgers);
    const ql_status status = ledgers ? ql_ranks_vote(op->lattice->ranks) : QL_ERROR_MEMORY;
    if (status != QL_OK) {
        free(ledgers);
        return status;
    }
    for (int parity = 0; parity < 2; parity++)
        ledgers[parity].deflation = (ql_deflation){&ledgers[parity].modes, NULL, parity};
    op->learned[QL_LEARNED_LOW_MODES] = (ql_learned){ledgers, destroy};
    return QL_OK;
}

static account *account_for(ledger *book, double shift, ql_residual target)
{
    for (int i = 0; i < book->accounts_opened && i < ACCOUNTS; i++) {
        account *old = &book->accounts[i];
        if (old->shift == shift && old->target.l2 == target.l2 &&
            old->target.fermilab == target.fermilab)
            return old;
    }
    account *opened = &book->accounts[book->accounts_opened++ % ACCOUNTS];
    *opened = (account){.shift = shift, .target = target};
    return opened;
}

static void give_up(ledger *book)
{
    ql_low_modes_free(&book->modes);
    book->stopped = true;
}

static int capacity_for(const ql_operator *op)
{
    const double site_bytes =
        ql_square_shape(op, QL_SINGLE).triples * QL_TRIPLE_BYTES(QL_SINGLE) / 2.0;
    const double fit = SHARE_OF_MEMORY * op->lattice->memory_per_site / site_bytes;
    return (int)fmin(fmin(fit, MOST_VECTORS), ql_square_dimension(op) / 4);
}

static int most_modes(const ql_operator *op)
{
    return capacity_for(op) * MOST_MODES / MOST_VECTORS;
}

static int room_for_harvest(const ledger *book, const ql_operator *op)
{
    return (int)fmin(capacity_for(op) - book->modes.count, MOST_HARVESTED);
}

static int waiting(const ledger *book)
{
    return book->modes.basis.count - book->modes.count;
}

/* It takes so many steps to tell the modes apart. Harvests gain little until they add up to that,
 * then much at once, and after it less and less. */
static double steps_still_needed(const ledger *book, const ql_operator *op)
{
    return 1.1 * most_modes(op) * sqrt(book->top / book->reach) - book->harvested;
}

/* Windows must not hold more modes than can be kept. */
static int spacing_of(const ledger *book)
{
    return ql_harvest_spacing(book->top == 0 ? 1 : 1.7 * book->reach / book->top);
}

static double digits_of(const account *own)
{
    return fmax(1, -log10(own->target.l2 > 0 ? own->target.l2 : own->target.fermilab));
}

static int survey_steps(const account *own)
{
    return (int)fmin(fmax(own->plain / 12, 24), 200);
}

static ql_status survey(ledger *book, ql_operator *op)
{
    ql_square square;
    ql_spectrum spectrum;
    ql_status status =
        ql_square_create(&square, op, book->deflation.parity, 1, QL_SINGLE, book->links);
    if (status == QL_OK)
        status = ql_survey_spectrum(&square, survey_steps(book->current), &spectrum);
    ql_square_free(&square);
    QL_TRY(status);
    book->credit -= (double)square.applications;
    book->top = spectrum.top;
    book->reach = fmax(ql_spectrum_at(&spectrum, 0.75 * most_modes(op)), 1e-9 * spectrum.top);
    if (waiting(book))
        ql_harvest_coarsen(&book->harvest, spacing_of(book));
    return QL_OK;
}

static bool can_afford(const ledger *book, double cost, int left)
{
    const account *own = book->current;
    return cost <
           book->credit + left * (ALLOWANCE * own->plain + fmax(own->plain - own->latest, 0));
}

/* For a harvest of so many steps and vectors, which has `other_costs` beside its absorption, and
 * for as many like it as are still needed. After a lone solve, as many more solves are expected as
 * there were before it. */
static bool lesson_pays(const ledger *book, const ql_operator *op, int left, double steps,
                        int vectors, double other_costs)
{
    const account *own = book->current;
    const double needed = steps_still_needed(book, op), lessons = fmax(needed / steps, 1);
    const double best =
        digits_of(own) * (1.1 * ql_iterations_a_digit(book->top, own->shift + book->reach) +
                          ql_projection_cost(most_modes(op)));
    const double gain = (own->latest - best) * (needed > 0 ? 1 : 0.3 / sqrt(book->lessons + 1));
    const int half_way = (int)fmin(book->modes.count + (lessons - 1) * vectors / 2, most_modes(op));
    const double each = other_costs + ql_absorption_cost(op, half_way, vectors, needed <= 0);
    const double expected = (left > 1 ? left : own->solves) - (lessons - 1);
    const double committed = each * fmin(lessons, left) - gain * fmax(left - (lessons - 1), 0) / 2;
    return vectors > 0 && gain > 0 && gain * expected > each * lessons &&
           can_afford(book, committed, left);
}

static bool should_harvest(const ledger *book, const ql_operator *op, int left)
{
    const account *own = book->current;
    if (book->stopped || waiting(book))
        return false;
    if (own->solves == 0 && left == 1 && op->lattice->unused_harvests >= UNUSED_HARVESTS)
        return false;
    if (own->solves == 0)
        return book->top == 0 &&
               sqrt(own->shift) < (left > 1 ? LIGHT_DIAGONAL : VERY_LIGHT_DIAGONAL);
    /* What a solve loses by harvesting, and by leaving its batch. */
    const double slower = HARVESTING + (left == 1                                    ? 0
                                        : op->lattice->device->kind == QL_DEVICE_CPU ? 0.15
                                                                                     : 1.5);
    return own->plain >= FEWEST_ITERATIONS && book->top > 0 &&
           lesson_pays(book, op, left > 2 ? left - 1 : 1, own->latest,
                       ql_harvest_yield(own->latest, room_for_harvest(book, op), spacing_of(book)),
                       slower * own->latest);
}

static ql_status absorb(ledger *book, ql_operator *op)
{
    const bool filters = steps_still_needed(book, op) <= 0;
    book->credit -= ql_absorption_cost(op, book->modes.count, waiting(book), filters);
    book->harvested += book->harvest.steps;
    book->lessons += filters;
    book->modes.top = book->top;
    return ql_low_modes_absorb(&book->modes, (ql_absorption){op, book->deflation.parity,
                                                             book->links, filters, most_modes(op)});
}

/* Runs like a public call of its own, so that the ranks can agree on a failure and go on. */
static ql_status try_to(ql_status (*work)(ledger *, ql_operator *), ledger *book, ql_operator *op)
{
    QL_TRY(ql_ranks_vote(op->lattice->ranks));
    QL_PROFILE_AS(op->lattice, QL_PHASE_SETUP);
    const double start = omp_get_wtime();
    if (ql_agree(op->lattice, work(book, op)) != QL_OK)
        give_up(book);
    op->learning_seconds += omp_get_wtime() - start;
    return ql_wait(op->lattice);
}

static ql_status make_room(ledger *book, ql_operator *op)
{
    return ql_low_modes_create(&book->modes, op, capacity_for(op));
}

static bool may_deflate(const ql_solver *solver)
{
    return solver->options.method == QL_METHOD_AUTO && solver->op->fermion.anti_hermitian;
}

/* Modes that have yet to help could add the few iterations that make such a solve fail. */
static bool is_near_limit(const account *own, int limit)
{
    return fabs(limit - own->plain) < 0.2 * own->plain && own->latest > 0.7 * own->plain;
}

ql_status ql_learning_plan(const ql_solver *solver, const ql_problem *problem, ql_residual target,
                           int left, int *size, const ql_deflation **out)
{
    ql_operator *op = solver->op;
    *out = NULL;
    if (!may_deflate(solver))
        return QL_OK;
    /* A rank that has already failed would not keep its books in step with the others. */
    QL_TRY(ql_ranks_confirm(op->lattice->ranks));
    QL_TRY(open_ledgers(op));
    ledger *book = ledger_of(op, problem->system.schur.parity);
    book->current = account_for(book, problem->system.schur.shift[0], target);
    book->links =
        ql_inner_link_precision(problem->options.inner_precision) == QL_HALF ? QL_HALF : QL_SINGLE;
    if (is_near_limit(book->current, problem->options.max_iterations))
        return QL_OK;
    left = (int)fmax(left, solver->options.expected_sources - op->sources_solved);
    book->stopped |= capacity_for(op) < FEWEST_VECTORS;
    if (!book->stopped && book->current->plain >= FEWEST_ITERATIONS) {
        if (book->top == 0 && can_afford(book, 2 * survey_steps(book->current), left))
            QL_TRY(try_to(survey, book, op));
        if (book->top > 0 && waiting(book) &&
            lesson_pays(book, op, left, book->harvest.steps, waiting(book), 0))
            QL_TRY(try_to(absorb, book, op));
    }
    const bool learns = should_harvest(book, op, left);
    if (book->current->plain >= FEWEST_ITERATIONS)
        op->lattice->unused_harvests = 0;
    else if (learns && left == 1)
        op->lattice->unused_harvests++;
    if (learns && book->modes.basis.capacity == 0)
        QL_TRY(try_to(make_room, book, op));
    *out = &book->deflation;
    if (!learns || book->stopped)
        return QL_OK;
    book->harvest =
        ql_harvest_begin(&book->modes.basis, room_for_harvest(book, op), spacing_of(book));
    book->deflation.harvest = &book->harvest;
    *size = 1;
    return QL_OK;
}

static void settle(ledger *book, int solves, double iterations)
{
    account *own = book->current;
    own->solves += solves;
    own->latest = iterations;
    if (ql_low_modes_help(&book->modes, own->shift)) {
        own->latest += fmin(digits_of(own), iterations) * ql_projection_cost(book->modes.count);
        own->plain = own->plain_solves ? own->plain : own->latest;
    } else {
        own->plain_solves += solves;
        own->plain += (iterations - own->plain) * solves / own->plain_solves;
    }
    book->credit += solves * ((1 + ALLOWANCE) * own->plain - own->latest);
    if (book->deflation.harvest)
        book->credit -= HARVESTING * iterations;
}

void ql_learning_review(const ql_problem *problem, const ql_deflation *deflation, ql_status status)
{
    if (!deflation)
        return;
    ledger *book = ledger_of(problem->system.op, deflation->parity);
    /* After a failure the ranks may have got unequally far, and memory may be what was short. */
    if (status != QL_OK || ql_ranks_doubt(problem->system.op->lattice->ranks) != QL_OK) {
        ql_low_modes_free(&book->modes);
        *book = (ledger){.deflation = {&book->modes, NULL, deflation->parity}};
        return;
    }
    int solves = 0;
    double total = 0;
    QL_FOR_MEMBERS (m, problem->members) {
        solves += problem->result[m]->iterations > 0;
        total += problem->result[m]->iterations;
    }
    if (solves > 0)
        settle(book, solves, total / solves);
    if (book->deflation.harvest && (solves == 0 || book->current->plain < FEWEST_ITERATIONS))
        ql_basis_resize(&book->modes.basis, book->modes.count);
    book->deflation.harvest = NULL;
}

const ql_deflation *ql_learned_deflation(const ql_solver *solver, int parity)
{
    const ledger *book = may_deflate(solver) ? ledger_of(solver->op, parity) : NULL;
    return book ? &book->deflation : NULL;
}

static ql_status adopt(ledger *book, ql_operator *op, const ql_field *vectors)
{
    const int count = vectors->shape.count, parity = book->deflation.parity;
    QL_TRY(ql_low_modes_create(&book->modes, op, count));
    QL_TRY(ql_basis_resize(&book->modes.basis, count));
    for (int first = 0; first < count; first += QL_MAX_BATCH) {
        const ql_batch from = ql_field_batch(vectors, parity, first),
                       to = ql_basis_view(&book->modes.basis, first);
        ql_batch_combine(&to, ql_field_members(vectors, first, QL_MAX_BATCH), NULL, &from, NULL,
                         NULL, NULL);
    }
    return ql_low_modes_absorb(&book->modes, (ql_absorption){op, parity, QL_SINGLE, false, count});
}

ql_status ql_learn_from_field(ql_operator *op, int parity, const ql_field *vectors)
{
    QL_TRY(open_ledgers(op));
    QL_TRY(ql_ranks_vote(op->lattice->ranks));
    ledger *book = ledger_of(op, parity);
    give_up(book);
    const ql_status status = ql_agree(op->lattice, vectors ? adopt(book, op, vectors) : QL_OK);
    if (status != QL_OK)
        give_up(book);
    return status;
}

int ql_learned_mode_count(const ql_operator *op, int parity)
{
    const ledger *book = ledger_of(op, parity);
    return book ? book->modes.count : 0;
}
