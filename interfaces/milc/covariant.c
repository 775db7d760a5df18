/* Shifts, spin-taste operators and smearing of staggered vectors. */
#include "interfaces/milc/shift_links.h"

#include <quarkline/covariant.h>

/* Kept from call to call, since a new field is zeroed. */
static ql_field *input, *output;

static void free_fields(void)
{
    ql_field_destroy(input);
    ql_field_destroy(output);
    input = output = NULL;
}

/* Fills `input`, and returns links that are good in `directions`, or NULL if there are none. */
static const ql_links *load(const milc_session *session, int host_precision, const void *links,
                            unsigned directions, const void *src)
{
    const ql_host_layout layout = milc_layout(host_precision);
    if (!input) {
        const ql_field_shape shape = {1, 3, 1, QL_ALL_SITES, QL_DOUBLE};
        milc_at_finalize(free_fields);
        shim_check(ql_field_create(session->lattice, shape, &input));
        shim_check(ql_field_create(session->lattice, shape, &output));
    }
    shim_check(ql_field_import(input, 0, src, layout));
    return directions ? milc_shift_links(session, layout, links, directions) : NULL;
}

void qudaShift(int host_precision, int solve_precision, const void *links, const void *src,
               void *dst, int direction, int sides, int reload)
{
    (void)solve_precision;
    (void)reload;
    const milc_session *session = milc_enter(__func__);
    if (direction < 0 || direction > 3)
        shim_fail("the direction is %d; it must be 0 to 3", direction);
    if (sides < 1 || sides > 3)
        shim_fail("the kind of shift is %d; it must be 1, 2 or 3", sides);
    ql_leg_weights weights = {0};
    weights.forward[direction] = sides == 3 ? 0.5 : sides == 1;
    weights.backward[direction] = sides == 3 ? 0.5 : sides == 2;
    const ql_links *loaded = load(session, host_precision, links, 1U << direction, src);
    shim_check(ql_covariant_shift(loaded, weights, output, input));
    shim_check(ql_field_export(output, 0, dst, milc_layout(host_precision)));
}

void qudaSpinTaste(int host_precision, int solve_precision, const void *links, const void *src,
                   void *dst, int spin, int taste, int reload)
{
    (void)solve_precision;
    (void)reload;
    const ql_spin_taste gammas = {.spin = spin, .taste = taste};
    const ql_links *loaded =
        load(milc_enter(__func__), host_precision, links, gammas.spin ^ gammas.taste, src);
    shim_check(ql_covariant_spin_taste(loaded, gammas, output, input));
    shim_check(ql_field_export(output, 0, dst, milc_layout(host_precision)));
}

void qudaTwoLinkGaussianSmear(int host_precision, int solve_precision, void *links, void *vector,
                              QudaTwoLinkQuarkSmearArgs_t args)
{
    enum { SPACE = 7 };
    (void)solve_precision;
    const milc_session *session = milc_enter(__func__);
    if (args.laplaceDim != 3)
        shim_fail("laplaceDim is %d; only 3 is provided", args.laplaceDim);
    const ql_gaussian_smearing smearing = {.width = args.width,
                                           .steps = args.n_steps,
                                           .two_link = true,
                                           .one_slice = args.t0 >= 0,
                                           .slice = args.t0};
    const ql_links *loaded = load(session, host_precision, links, SPACE, vector);
    shim_check(ql_covariant_smear(loaded, smearing, input));
    shim_check(ql_field_export(input, 0, vector, milc_layout(host_precision)));
    if (args.delete_2link)
        qudaFreeTwoLink();
}

void qudaFreeTwoLink(void)
{
    milc_forget_shift_links();
}
