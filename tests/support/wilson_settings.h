/* Random Wilson-type operators, and the settings that ask the library for the same one. */
#ifndef QL_TEST_WILSON_SETTINGS_H
#define QL_TEST_WILSON_SETTINGS_H

#include "tests/support/naive_wilson.h"

#include <quarkline/quarkline.h>

typedef enum {
    PLAIN,
    TWISTED,
    CLOVER,
    TWISTED_CLOVER,
    EXP_CLOVER,
    TWISTED_EXP_CLOVER,
    WILSON_KINDS
} wilson_kind;

static inline naive_wilson random_wilson(box shape, int colours, bool real, wilson_kind kind,
                                         bool weighted)
{
    naive_wilson op = {.lattice = shape,
                       .colours = colours,
                       .links = random_group_links(shape, colours, real),
                       .mass = 0.3 + 0.2 * uniform(),
                       .exponential = kind >= EXP_CLOVER};
    op.twisted_mass = kind % 2 * 0.4 * uniform();
    op.csw[0] = (kind >= CLOVER) * 2 * uniform();
    op.csw[1] = weighted ? 0.7 * op.csw[0] : op.csw[0];
    op.potential = weighted * 0.2 * (uniform() + I * uniform());
    for (int mu = 0; mu < 4; mu++) {
        op.boundary[mu] = mu == 1 ? 0 : uniform();
        op.theta[mu] = weighted * (mu > 0) * uniform();
        op.anisotropy[mu] = 1 + weighted * (mu > 1) * 0.3 * uniform();
    }
    op.site_term = naive_site_term(&op);
    return op;
}

static inline ql_status create_like(const naive_wilson *twin, ql_lattice *lattice,
                                    const ql_links *links, ql_operator **out)
{
    const double *b = twin->boundary, *t = twin->theta, *a = twin->anisotropy;
    ql_setting settings[10] = {
        {"links", .links = links},
        {"mass", .value = {twin->mass}},
        {"boundary", .value = {b[0], b[1], b[2], b[3]}},
        {"theta", .value = {t[0], t[1], t[2], t[3]}},
        {"anisotropy", .value = {a[0], a[1], a[2], a[3]}},
        {"chemical-potential", .value = {creal(twin->potential), cimag(twin->potential)}}};
    ql_setting *next = &settings[6];
    if (twin->twisted_mass != 0)
        *next++ = (ql_setting){"twisted-mass", .value = {twin->twisted_mass}};
    for (int i = 0; i < 2 && twin->csw[0] != 0; i++)
        *next++ = (ql_setting){i ? "temporal-csw" : "csw", .value = {twin->csw[i]}};
    return ql_operator_create(lattice,
                              twin->exponential   ? "exp-clover"
                              : twin->csw[0] != 0 ? "clover"
                                                  : "wilson",
                              settings, out);
}

#endif
