/* An operator of the library beside its naive twin. The environment picks the device. */
#ifndef QL_TEST_FIXTURE_H
#define QL_TEST_FIXTURE_H

#include "tests/support/naive.h"

#include <criterion/criterion.h>
#include <quarkline/quarkline.h>
#include <string.h>

#define OK(call) cr_assert_eq((call), QL_OK, "%s: %s", #call, ql_last_error())

/* The call fails with a message that contains `text`. */
#define REFUSED(call, text)                                                                        \
    cr_expect((call) != QL_OK && strstr(ql_last_error(), text), "%s: wanted '%s', got '%s'",       \
              #call, text, ql_last_error())

#define BELOW(value, limit) expect_below(value, limit, #value, __FILE__, __LINE__)
void expect_below(double value, double limit, const char *what, const char *file, int line);

/* What rounding may cost one application of an operator, by precision. */
extern const double tolerance_of[3];

typedef struct {
    const char *action;
    double mass;
    double boundary[4];
    const char *phases;  /* NULL for the default */
    const matrix *links; /* NULL for random ones */
} recipe;

typedef struct {
    ql_lattice *lattice;
    ql_operator *op;
    naive_operator naive;
    size_t length; /* of one vector */
    const matrix *thin_links;
    ql_field *fields[64];
    int field_count;
} fixture;

extern const char *const all_actions[4];

ql_lattice *make_lattice(box shape);
ql_links *make_links(ql_lattice *lattice, const matrix *links);
matrix *links_of(box shape, const ql_links *links);

/* Without the naive twin's links, which are slow to make for the improved actions. */
fixture make_bare_fixture(box shape, recipe how);
fixture make_fixture(box shape, recipe how);
void destroy_fixture(fixture *f);

/* `data` holds the vectors one after another, or is NULL. The fixture owns the field. */
ql_field *make_field(fixture *f, ql_sites sites, ql_precision precision, int count,
                     const number *data);
number *vector_of(const fixture *f, const ql_field *field, int index);

/* One vector through the library, in double precision. */
number *applied(fixture *f, bool dagger, const number *in);
number *solved(fixture *f, ql_solver_options options, const number *b, ql_residual target,
               ql_solve_result *result);

/* Creates everything that a solve needs, solves and destroys it all, without any assertion. */
ql_status solve_on_unit_links(ql_device_kind device, const int extents[4], const char *action,
                              double mass, const number *source, double tolerance,
                              ql_solve_result *result);

#endif
