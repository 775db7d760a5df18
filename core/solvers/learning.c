/* Costs are counted in CG iterations of one source. */
#include "core/solvers/learning.h"

#include <math.h>
#include <stdlib.h>

/* The modes kept on a parity, and those with a harvest beside them. */
enum { MOST_MODES = 128 };
enum { MOST_HARVESTED = 80 };
enum { MOST_VECTORS = MOST_MODES + 32 };
enum { FEWEST_VECTORS = 24 };
static const double SHARE_OF_MEMORY = 0.1;

/* Learning may spend what it has saved, and this share of what plain CG would have cost. */
static const double ALLOWANCE = 0.12;

/* Solves shorter than this have little to gain. Before any has been seen only the diagonal tells:
 * a solve that may be the only one harvests if it is very light, since then it pays most. */
enum { FEWEST_ITERATIONS = 200, ACCOUNTS = 8 };
static const double LIGHT_DIAGONAL = 0.2, VERY_LIGHT_DIAGONAL = 0.05;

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
    ql_precision links; /* under which the waiting vectors were harvested */
    int lessons;        /* harvests absorbed */
    bool stopped;       /* no more are wanted */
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
    const ql_field_shape shape = ql_operator_field_shape(op);
    const int numbers = shape.spins * shape.colours;
    const double site_bytes = QL_TRIPLES(numbers) * QL_TRIPLE_BYTES(QL_SINGLE) / 2.0;
    const double fit = SHARE_OF_MEMORY * op->lattice->memory_per_site / site_bytes;
    return (int)fmin(fmin(fit, MOST_VECTORS), ql_lattice_volume(op->lattice) * numbers / 8);
}

static int room_for_harvest(const ledger *book, const ql_operator *op)
{
    return (int)fmin(capacity_for(op) - book->modes.count, MOST_HARVESTED);
}

static double lesson_cost(const ledger *book, const ql_operator *op, int vectors)
{
    return ql_absorption_cost(op, book->modes.count, vectors);
}

/* Lessons bring less and less: about a third off the second, and 1 / n^1.5 of that off later ones.
 * As many solves are expected after this call as there were before it. */
static bool lesson_pays(const ledger *book, const ql_operator *op, int left)
{
    const account *own = book->current;
    if (book->stopped || capacity_for(op) < FEWEST_VECTORS)
        return false;
    if (own->solves == 0)
        return book->modes.count == 0 &&
               sqrt(own->shift) < (left > 1 ? LIGHT_DIAGONAL : VERY_LIGHT_DIAGONAL);
    if (own->plain < FEWEST_ITERATIONS)
        return false;
    const double alone = left == 1 ? 0 : op->lattice->device->kind == QL_DEVICE_CPU ? 0.15 : 1.5;
    const double cost =
        (0.05 + alone) * own->latest +
        lesson_cost(book, op, ql_harvest_yield(own->latest, room_for_harvest(book, op)));
    const double gain = 0.33 * own->latest / pow(fmax(book->lessons, 1), 1.5);
    const int expected = left > 1 ? left - 1 : own->solves;
    return gain * expected > cost &&
           cost <
               book->credit + left * (ALLOWANCE * own->plain + fmax(own->plain - own->latest, 0));
}

static ql_status absorb(ledger *book, ql_operator *op)
{
    book->credit -= lesson_cost(book, op, book->modes.basis.count - book->modes.count);
    book->lessons++;
    const int most = book->modes.basis.capacity * MOST_MODES / MOST_VECTORS;
    return ql_low_modes_absorb(
        &book->modes, (ql_absorption){op, book->deflation.parity, book->links, true, most});
}

/* Runs like a public call of its own, so that the ranks can agree on a failure and go on. */
static ql_status try_to(ql_status (*work)(ledger *, ql_operator *), ledger *book, ql_operator *op)
{
    QL_TRY(ql_ranks_vote(op->lattice->ranks));
    if (ql_agree(op->lattice, work(book, op)) != QL_OK)
        give_up(book);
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

ql_status ql_learning_plan(const ql_solver *solver, const ql_problem *problem, ql_residual target,
                           int left, int *size, const ql_deflation **out)
{
    ql_operator *op = solver->op;
    *out = NULL;
    if (!may_deflate(solver))
        return QL_OK;
    QL_TRY(open_ledgers(op));
    ledger *book = ledger_of(op, problem->system.schur.parity);
    book->current = account_for(book, problem->system.schur.shift[0], target);
    if (book->modes.basis.count > book->modes.count && book->current->plain > 0)
        QL_TRY(try_to(absorb, book, op));
    const bool learns = book->modes.basis.count == book->modes.count && lesson_pays(book, op, left);
    if (learns && book->modes.basis.capacity == 0)
        QL_TRY(try_to(make_room, book, op));
    *out = &book->deflation;
    if (!learns || book->stopped)
        return QL_OK;
    book->harvest = ql_harvest_begin(&book->modes.basis, room_for_harvest(book, op));
    book->deflation.harvest = &book->harvest;
    book->links =
        ql_inner_link_precision(problem->options.inner_precision) == QL_HALF ? QL_HALF : QL_SINGLE;
    *size = 1;
    return QL_OK;
}

static void settle(ledger *book, int solves, double iterations)
{
    account *own = book->current;
    own->solves += solves;
    own->latest = iterations;
    if (ql_low_modes_help(&book->modes, own->shift)) {
        const double digits = -log10(own->target.l2 > 0 ? own->target.l2 : own->target.fermilab);
        own->latest += fmin(digits, iterations) * ql_projection_cost(&book->modes);
        own->plain = own->plain_solves ? own->plain : own->latest;
    } else {
        own->plain_solves += solves;
        own->plain += (iterations - own->plain) * solves / own->plain_solves;
    }
    book->credit += solves * ((1 + ALLOWANCE) * own->plain - own->latest);
}

void ql_learning_review(const ql_problem *problem, const ql_deflation *deflation, ql_status status)
{
    if (!deflation)
        return;
    ledger *book = ledger_of(problem->system.op, deflation->parity);
    int solves = 0;
    double total = 0;
    QL_FOR_MEMBERS (m, status == QL_OK ? problem->members : 0) {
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
