#include "tests/support/fixture.h"

const double tolerance_of[3] = {[QL_DOUBLE] = 1e-14, [QL_SINGLE] = 1e-6, [QL_HALF] = 1e-4};
const char *const all_actions[4] = {"wilson", "staggered", "asqtad", "hisq"};

void expect_below(double value, double limit, const char *what, const char *file, int line)
{
    cr_expect(value < limit, "%s:%d: %s is %g, not below %g", file, line, what, value, limit);
}

ql_lattice *make_lattice(box shape)
{
    ql_lattice *lattice = NULL;
    OK(ql_lattice_create(shape.extent, QL_DEVICE_AUTO, &lattice));
    return lattice;
}

ql_links *make_links(ql_lattice *lattice, const matrix *links)
{
    ql_links *made = NULL;
    OK(ql_links_create(lattice, 3, &made));
    if (links)
        OK(ql_links_import(made, links, (ql_host_layout){0}));
    return made;
}

matrix *links_of(box shape, const ql_links *links)
{
    matrix *host = allocate(volume_of(shape), 4 * sizeof *host);
    OK(ql_links_export(links, host, (ql_host_layout){0}));
    return host;
}

fixture make_bare_fixture(box shape, recipe how)
{
    const bool wilson = !strcmp(how.action, "wilson");
    fixture f = {.lattice = make_lattice(shape),
                 .naive = {shape, wilson ? 4 : 1, wilson ? 4 + how.mass : 2 * how.mass, NULL, NULL},
                 .thin_links = how.links ? how.links : random_links(shape, 0.8)};
    f.length = vector_length(&f.naive);
    ql_links *links = make_links(f.lattice, f.thin_links);
    ql_setting settings[] = {{"links", .links = links},
                             {"mass", .value = {how.mass}},
                             {.name = "boundary"},
                             {how.phases ? "phases" : NULL, .text = how.phases},
                             {0}};
    memcpy(settings[2].value, how.boundary, sizeof how.boundary);
    OK(ql_operator_create(f.lattice, how.action, settings, &f.op));
    ql_links_destroy(links);
    return f;
}

fixture make_fixture(box shape, recipe how)
{
    static const double asqtad[] = {5. / 8, -1. / 24, -1. / 16, 1. / 64, -1. / 384, -1. / 16};
    static const double first[] = {1. / 8, 0, -1. / 16, 1. / 64, -1. / 384, 0};
    static const double second[] = {1, -1. / 24, -1. / 16, 1. / 64, -1. / 384, -1. / 8};
    fixture f = make_bare_fixture(shape, how);
    const char *phases = f.naive.spins == 4 ? NULL : how.phases ? how.phases : "milc";
    const matrix *links = with_phases(shape, f.thin_links, phases, how.boundary);
    const bool hisq = !strcmp(how.action, "hisq");
    if (hisq)
        links = projected_links(shape, fat_links(shape, links, first));
    f.naive.links = links;
    if (hisq || !strcmp(how.action, "asqtad")) {
        f.naive.links = fat_links(shape, links, hisq ? second : asqtad);
        f.naive.long_links = long_links(shape, links, -1. / 24);
    }
    return f;
}

static void destroy_fields(fixture *f, int kept)
{
    while (f->field_count > kept)
        ql_field_destroy(f->fields[--f->field_count]);
}

void destroy_fixture(fixture *f)
{
    destroy_fields(f, 0);
    ql_operator_destroy(f->op);
    ql_lattice_destroy(f->lattice);
}

ql_field *make_field(fixture *f, ql_sites sites, ql_precision precision, int count,
                     const number *data)
{
    cr_assert_lt(f->field_count, 64);
    ql_field **field = &f->fields[f->field_count++];
    const ql_field_shape own = ql_operator_field_shape(f->op);
    OK(ql_field_create(f->lattice,
                       (ql_field_shape){f->naive.spins ? f->naive.spins : own.spins, own.colours,
                                        count, sites, precision},
                       field));
    for (int index = 0; data && index < count; index++)
        OK(ql_field_import(*field, index, data + index * f->length, (ql_host_layout){0}));
    return *field;
}

number *vector_of(const fixture *f, const ql_field *field, int index)
{
    number *host = allocate(f->length, sizeof *host);
    OK(ql_field_export(field, index, host, (ql_host_layout){0}));
    return host;
}

number *applied(fixture *f, bool dagger, const number *in)
{
    ql_field *out = make_field(f, QL_ALL_SITES, QL_DOUBLE, 1, NULL);
    OK(ql_operator_apply(f->op, dagger, out, make_field(f, QL_ALL_SITES, QL_DOUBLE, 1, in)));
    number *result = vector_of(f, out, 0);
    destroy_fields(f, f->field_count - 2);
    return result;
}

number *solved(fixture *f, ql_solver_options options, const number *b, ql_residual target,
               ql_solve_result *result)
{
    ql_solver *solver = NULL;
    ql_field *x = make_field(f, QL_ALL_SITES, QL_DOUBLE, 1, NULL);
    OK(ql_solver_create(f->op, &options, &solver));
    OK(ql_solve(solver, x, make_field(f, QL_ALL_SITES, QL_DOUBLE, 1, b), target, result));
    ql_solver_destroy(solver);
    number *solution = vector_of(f, x, 0);
    destroy_fields(f, f->field_count - 2);
    return solution;
}

ql_status solve_on_unit_links(ql_device_kind device, const int extents[4], const char *action,
                              double mass, const number *source, double tolerance,
                              ql_solve_result *result)
{
    ql_lattice *lattice = NULL;
    ql_links *links = NULL;
    ql_operator *op = NULL;
    ql_solver *solver = NULL;
    ql_field *x = NULL, *b = NULL;
    ql_status status = ql_lattice_create(extents, device, &lattice);
    status = status ? status : ql_links_create(lattice, 3, &links);
    const ql_setting settings[] = {{"links", .links = links}, {"mass", .value = {mass}}, {0}};
    status = status ? status : ql_operator_create(lattice, action, settings, &op);
    status = status ? status : ql_solver_create(op, NULL, &solver);
    status = status ? status : ql_field_create(lattice, ql_operator_field_shape(op), &x);
    status = status ? status : ql_field_create(lattice, ql_operator_field_shape(op), &b);
    status = status ? status : ql_field_import(b, 0, source, (ql_host_layout){0});
    status = status ? status : ql_solve(solver, x, b, (ql_residual){tolerance, 0}, result);
    ql_field_destroy(x);
    ql_field_destroy(b);
    ql_solver_destroy(solver);
    ql_operator_destroy(op);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
    return status;
}
