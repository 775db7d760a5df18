/* The bases of the two-index representations. See docs/conventions.md. */
#include "core/kernels/arguments.h"
#include "core/lattice.h"

#include <math.h>
#include <string.h>

typedef enum { FUNDAMENTAL, ADJOINT, SYMMETRIC, ANTISYMMETRIC, KINDS } representation_kind;

static void add_entry(ql_represent_arguments *basis, int row, int column, ql_number value)
{
    basis->entries[basis->first[basis->dimension]++] = (ql_basis_entry){value, row, column};
}

static void begin_matrix(ql_represent_arguments *basis)
{
    basis->first[basis->dimension + 1] = basis->first[basis->dimension];
    basis->dimension++;
}

/* phase (E_ab + sign E_ba) / sqrt(2) */
static void add_pair(ql_represent_arguments *basis, int a, int b, ql_number phase, double sign)
{
    const ql_number value = {M_SQRT1_2 * phase.re, M_SQRT1_2 * phase.im};
    begin_matrix(basis);
    add_entry(basis, a, b, value);
    add_entry(basis, b, a, (ql_number){sign * value.re, sign * value.im});
}

static void add_diagonal(ql_represent_arguments *basis, int a, bool traceless)
{
    const double unit = traceless ? 1 / sqrt(a * (a + 1)) : 1;
    begin_matrix(basis);
    for (int b = 0; b < a && traceless; b++)
        add_entry(basis, b, b, (ql_number){unit, 0});
    add_entry(basis, a, a, (ql_number){traceless ? -a * unit : 1, 0});
}

static void make_basis(ql_represent_arguments *basis, representation_kind kind)
{
    for (int a = 0; a < basis->colours; a++)
        for (int b = 0; b < basis->colours; b++) {
            if (b < a)
                add_pair(basis, a, b, (ql_number){1, 0}, kind == ANTISYMMETRIC ? -1 : 1);
            else if (b > a && kind == ADJOINT)
                add_pair(basis, a, b, (ql_number){0, 1}, -1);
            else if (b == a && (kind == SYMMETRIC || (kind == ADJOINT && a > 0)))
                add_diagonal(basis, a, kind == ADJOINT);
        }
}

ql_status ql_links_make_represented(const ql_links *links, const char *name, ql_links **out)
{
    static const char *const names[] = {"fundamental", "adjoint", "symmetric", "antisymmetric"};
    QL_REQUIRE(links && name && out, "ql_links_represent was given NULL");
    representation_kind kind = FUNDAMENTAL;
    while (kind < KINDS && strcmp(name, names[kind]) != 0)
        kind++;
    QL_REQUIRE(
        kind < KINDS,
        "unknown representation '%s': it must be fundamental, adjoint, symmetric or antisymmetric",
        name);
    ql_lattice *lattice = ql_links_lattice(links);
    QL_EXPECT_SAME(lattice->ranks, kind);
    if (kind == FUNDAMENTAL)
        return ql_links_share(links, out);
    const int n = ql_links_colours(links);
    const int dimension = kind == ADJOINT ? n * n - 1 : n * (kind == SYMMETRIC ? n + 1 : n - 1) / 2;
    QL_REQUIRE(dimension >= 1 && dimension <= QL_MAX_COLOURS,
               "the %s representation of SU(%d) has dimension %d: it must be from 1 to %d", name, n,
               dimension, QL_MAX_COLOURS);
    ql_represent_arguments arguments = {.colours = n, .real = kind == ADJOINT};
    make_basis(&arguments, kind);
    ql_links_read(links, arguments.fundamental);
    QL_TRY(ql_links_allocate(lattice, dimension, out));
    QL_TRY(ql_links_write(*out, arguments.represented));
    ql_run_on_links(lattice, QL_OWN_KERNELS, "represent_links", &arguments, NULL);
    return ql_wait(lattice);
}

ql_status ql_links_represent(const ql_links *links, const char *representation, ql_links **out)
{
    if (out)
        *out = NULL;
    const ql_status status = ql_agree(links ? ql_links_lattice(links) : NULL,
                                      ql_links_make_represented(links, representation, out));
    if (status != QL_OK && out) {
        ql_links_destroy(*out);
        *out = NULL;
    }
    return status;
}
