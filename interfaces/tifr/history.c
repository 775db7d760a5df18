#include "interfaces/tifr/history.h"

#include "interfaces/tifr/arrays.h"

#include <quarkline/guess.h>

enum { HISTORIES = 12 };

/* Newest first, and NULL after the last. */
static ql_field *histories[HISTORIES][QL_MAX_GUESSES];

static ql_field **history_of(const quda_invert_param *p)
{
    TIFR_REQUIRE(p->chrono_index >= 0 && p->chrono_index < HISTORIES, p, chrono_index,
                 "from 0 to 11");
    return histories[p->chrono_index];
}

static void shorten(ql_field **history, int length)
{
    for (int age = length; age < QL_MAX_GUESSES; age++)
        tifr_replace_field(&history[age], NULL);
}

void flush_chrono_quda_(const int *index)
{
    shim_begin("flush_chrono_quda");
    if (*index >= HISTORIES)
        tifr_refuse("index", *index, "from 0 to 11, or negative for all");
    for (int i = 0; i < HISTORIES; i++)
        if (*index < 0 || i == *index)
            shorten(histories[i], 0);
}

bool tifr_wants_history(const quda_invert_param *p)
{
    return p->chrono_use_resident || p->use_resident_chrono;
}

/* A solution of another kind of system is no guess for this one. */
void tifr_guess_from_history(const quda_invert_param *p, const tifr_system *system, ql_field *x,
                             const ql_field *b)
{
    ql_field *const *history = history_of(p);
    const ql_field *guesses[QL_MAX_GUESSES];
    int count = 0;
    for (int age = 0; age < QL_MAX_GUESSES && history[age]; age++) {
        const ql_field_shape shape = ql_field_get_shape(history[age]);
        if (shape.spins == ql_field_get_shape(x).spins &&
            (shape.sites == QL_ALL_SITES || shape.sites == system->sites))
            guesses[count++] = history[age];
    }
    shim_check(ql_operator_combine_guesses(system->op, system->dagger, system->sites, x, b, count,
                                           guesses));
}

void tifr_remember(const tifr_session *session, const quda_invert_param *p, const ql_field *x)
{
    if (!p->chrono_make_resident && !p->make_resident_chrono)
        return;
    const int depth = p->max_chrono_dim ? p->max_chrono_dim : p->chrono_max_dim;
    _Static_assert(QL_MAX_GUESSES == 64, "the message gives the limit");
    if (depth < 1 || depth > QL_MAX_GUESSES)
        tifr_refuse(p->max_chrono_dim ? "max_chrono_dim" : "chrono_max_dim", depth, "from 1 to 64");
    ql_field **history = history_of(p);
    shorten(history, p->chrono_replace_last ? depth : depth - 1);
    if (p->chrono_replace_last)
        ql_field_destroy(history[0]);
    else
        for (int age = depth - 1; age > 0; age--)
            history[age] = history[age - 1];
    const ql_sites sites = ql_field_get_shape(x).sites;
    history[0] = tifr_new_field(session, p, sites, 1);
    shim_check(ql_field_combine(history[0], sites, 1, x, 0, NULL));
}
