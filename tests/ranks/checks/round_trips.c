/* For blocks large enough that the Schur operator reads its links only once. */
#include "tests/ranks/checks/world.h"

RANK_CHECK(round_trips)
{
    const size_t length = 3UL * volume_of(w->shape);
    const matrix *whole = (matrix *)random_numbers(12 * length);
    const naive_operator naive = {w->shape, 1, 0, whole, whole};
    const number *in = random_numbers(length);
    const ql_host_layout layout = {0};
    ql_lattice *lattice = NULL;
    ql_links *links = NULL;
    ql_operator *op = NULL;
    ql_field *field = NULL;
    OK(ql_lattice_create_on(w->partition, w->shape.extent, QL_DEVICE_AUTO, &lattice));
    const ql_block block = ql_lattice_block(lattice);
    OK(ql_links_create(lattice, 3, &links));
    OK(ql_links_import(links, own_part(w->shape, block, false, whole, 4 * sizeof *whole), layout));
    const ql_setting settings[] = {
        {"fat-links", .links = links}, {"long-links", .links = links}, {0}};
    OK(ql_operator_create(lattice, "improved-staggered", settings, &op));
    OK(ql_field_create(lattice, ql_operator_field_shape(op), &field));
    number *own = own_part(w->shape, block, false, in, 3 * sizeof *in);
    OK(ql_field_import(field, 0, own, layout));
    for (int parity = 0; parity < 2; parity++)
        OK(ql_operator_schur(op, false, parity, field, field));
    OK(ql_field_export(field, 0, own, layout));
    const number *expected = naive_schur(&naive, false, 0, in);
    BELOW(relative_error(3UL * block.extents[0] * block.extents[1] * block.extents[2] *
                             block.extents[3],
                         own, own_part(w->shape, block, false, expected, 3 * sizeof *in)),
          1e-14);
    ql_field_destroy(field);
    ql_operator_destroy(op);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
}
