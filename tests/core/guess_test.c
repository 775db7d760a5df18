/* A least-squares residual is orthogonal to the image of every guess; the images here are naive. */
#include "tests/support/fixture.h"

#include <math.h>
#include <quarkline/guess.h>

enum { GUESSES = 5, BATCH = 2 };

static number *image_of(const fixture *f, ql_sites sites, const number *v)
{
    if (sites == QL_ALL_SITES)
        return naive_apply(&f->naive, true, v);
    return naive_schur(&f->naive, true, pow(f->naive.diagonal, 2), on_parity(&f->naive, sites, v));
}

static void expect_least_squares(fixture *f, ql_sites sites)
{
    const size_t length = BATCH * f->length;
    number *data[GUESSES] = {random_numbers(length), allocate(length, sizeof(number)),
                             random_numbers(length)};
    data[3] = sum_of(length, I, data[0], 2, data[2]);
    data[4] = sum_of(length, 1, data[0], 1e-4, random_numbers(length));
    const ql_field *guesses[GUESSES];
    for (int j = 0; j < GUESSES; j++)
        guesses[j] = make_field(f, sites, QL_DOUBLE, BATCH, data[j]);
    const ql_field *b = make_field(f, sites, QL_DOUBLE, BATCH, random_numbers(length));
    ql_field *x = make_field(f, sites, QL_DOUBLE, BATCH, random_numbers(length));
    OK(ql_operator_combine_guesses(f->op, true, sites, x, b, GUESSES, guesses));
    for (int index = 0; index < BATCH; index++) {
        const number *r = sum_of(f->length, 1, vector_of(f, b, index), -1,
                                 image_of(f, sites, vector_of(f, x, index)));
        for (int j = 0; j < GUESSES; j++)
            BELOW(cabs(dot_product(f->length, image_of(f, sites, data[j] + index * f->length), r)),
                  1e-8);
    }
    OK(ql_operator_combine_guesses(f->op, true, sites, x, b, 0, NULL));
    cr_expect_eq(dot_product(f->length, vector_of(f, x, 1), vector_of(f, x, 1)), 0);
    REFUSED(ql_operator_combine_guesses(f->op, true, sites, x, x, 0, NULL), "must differ");
    REFUSED(ql_operator_combine_guesses(f->op, true, sites, x, b, 65, guesses), "65 guesses");
}

Test(guess, leaves_the_least_residual_despite_zero_and_dependent_guesses)
{
    for (int action = 0; action < 2; action++) {
        fixture f = make_fixture((box){{2, 4, 2, 6}},
                                 (recipe){all_actions[action], 0.2, {0, 0, 0, 1}, NULL, NULL});
        expect_least_squares(&f, QL_ALL_SITES);
        expect_least_squares(&f, QL_ODD);
        destroy_fixture(&f);
    }
}
