/* Link construction and the HISQ force. */
#include "interfaces/milc/fields.h"

#include <quarkline/staggered.h>
#include <stdlib.h>
#include <string.h>

static double force_filter = 5e-5;

static ql_path_weights weights_of(const double c[6])
{
    if (!c)
        shim_fail("the path coefficients are NULL");
    return (ql_path_weights){c[0], c[1], c[2], c[3], c[4], c[5]};
}

/* Makes the fat links, and exports the long ones unless they are NULL. */
static ql_links *smear(const milc_session *session, ql_host_layout layout,
                       const double coefficients[6], const void *links, void *long_links)
{
    ql_links *thin = milc_import_links(session, links, layout),
             *fat = shim_new_links(session->lattice);
    ql_links *lines = long_links ? shim_new_links(session->lattice) : NULL;
    shim_check(ql_staggered_smear(thin, weights_of(coefficients), fat, lines));
    if (lines)
        shim_check(ql_links_export(lines, long_links, layout));
    ql_links_destroy(lines);
    ql_links_destroy(thin);
    return fat;
}

void qudaLoadKSLink(int host_precision, QudaFatLinkArgs_t args, const double coefficients[6],
                    void *links, void *fat, void *long_links)
{
    (void)args;
    const milc_session *session = milc_enter(__func__);
    const ql_host_layout layout = milc_layout(host_precision);
    ql_links *smeared = smear(session, layout, coefficients, links, long_links);
    shim_check(ql_links_export(smeared, fat, layout));
    ql_links_destroy(smeared);
}

void qudaLoadUnitarizedLink(int host_precision, QudaFatLinkArgs_t args,
                            const double coefficients[6], void *links, void *fat, void *projected)
{
    (void)args;
    const milc_session *session = milc_enter(__func__);
    const ql_host_layout layout = milc_layout(host_precision);
    ql_links *smeared = smear(session, layout, coefficients, links, NULL);
    if (fat)
        shim_check(ql_links_export(smeared, fat, layout));
    shim_check(ql_staggered_project(smeared));
    shim_check(ql_links_export(smeared, projected, layout));
    ql_links_destroy(smeared);
}

void qudaHisqParamsInit(QudaHisqParams_t params)
{
    force_filter = params.force_filter;
}

static ql_hisq_weights *weights_of_vectors(int count, int epsilon_count, double *const *rows)
{
    ql_hisq_weights *weights = shim_allocate(count, sizeof *weights);
    for (int k = 0; k < count; k++) {
        const double *more = k >= count - epsilon_count ? rows[k + epsilon_count] : (double[2]){0};
        weights[k] = (ql_hisq_weights){rows[k][0], more[0], rows[k][1] + more[1]};
    }
    return weights;
}

void qudaHisqForce(int host_precision, int count, int epsilon_count, double dt, double **weights,
                   void **vectors, const double second_level[6], const double first_level[6],
                   const void *w, const void *v, const void *u, void *increment)
{
    const milc_session *session = milc_enter(__func__);
    const ql_host_layout layout = milc_layout(host_precision);
    if (epsilon_count < 0 || epsilon_count > count)
        shim_fail("%d of %d terms have a Naik epsilon", epsilon_count, count);
    const milc_array out =
        milc_site_momenta(host_precision, &(QudaMILCSiteArg_t){.mom = increment});
    memset(out.data, 0, session->volume * out.layout.site_stride);
    if (count == 0)
        return;
    ql_field *x = NULL;
    shim_check(ql_field_create(session->lattice,
                               (ql_field_shape){1, 3, count, QL_ALL_SITES, QL_DOUBLE}, &x));
    for (int k = 0; k < count; k++)
        shim_check(ql_field_import(x, k, vectors[k], layout));
    ql_hisq_weights *couplings = weights_of_vectors(count, epsilon_count, weights);
    ql_links *fields[] = {milc_import_links(session, u, layout),
                          milc_import_links(session, v, layout),
                          milc_import_links(session, w, layout), milc_zero_momenta(session)};
    const ql_hisq_links links = {
        fields[0],   fields[1], fields[2], weights_of(first_level), weights_of(second_level),
        force_filter};
    shim_check(ql_staggered_hisq_force(fields[3], links, (ql_force_vectors){x, x}, couplings, dt));
    milc_add_momenta(session, fields[3], out);
    for (int i = 0; i < 4; i++)
        ql_links_destroy(fields[i]);
    free(couplings);
    ql_field_destroy(x);
}
