#include "core/solvers/guess.h"

#include "api/checks.h"

static ql_status check(ql_operator *op, ql_sites sites, const ql_field *x, const ql_field *b,
                       int count, const ql_field *const *guesses)
{
    QL_REQUIRE(op && (guesses || count == 0), "the operator or the list of guesses is NULL");
    QL_REQUIRE(sites <= QL_ALL_SITES, "unknown set of sites %d", (int)sites);
    QL_REQUIRE(count >= 0 && count <= QL_MAX_GUESSES, "%d guesses: there must be from 0 to %d",
               count, QL_MAX_GUESSES);
    QL_TRY(ql_check_field(op, "solution", x, sites));
    QL_REQUIRE(x->shape.precision == QL_DOUBLE, "guesses need double-precision fields");
    for (int j = -1; j < count; j++) {
        const ql_field *field = j < 0 ? b : guesses[j];
        QL_TRY(ql_check_field(op, j < 0 ? "source" : "guess", field, sites));
        QL_TRY(ql_check_alike(x, field));
        QL_REQUIRE(field != x, "the solution must differ from the source and from each guess");
    }
    return QL_OK;
}

static ql_status combine(ql_operator *op, bool dagger, ql_sites sites, ql_field *x,
                         const ql_field *b, int count, const ql_field *const *guesses)
{
    QL_TRY(check(op, sites, x, b, count, guesses));
    QL_EXPECT_SAME(op->lattice->ranks, dagger, sites, count, x->shape.count);
    return ql_combine_guesses(op, dagger, sites, x, b, count, guesses);
}

ql_status ql_operator_combine_guesses(ql_operator *op, bool dagger, ql_sites sites, ql_field *x,
                                      const ql_field *b, int count, const ql_field *const *guesses)
{
    return ql_agree(op ? op->lattice : NULL, combine(op, dagger, sites, x, b, count, guesses));
}
