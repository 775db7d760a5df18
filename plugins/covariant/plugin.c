#include "plugins/covariant/job.h"

#include <quarkline/plugin/covariant.h>

static ql_status shift_batches(covariant_job *job, const ql_links *links, ql_leg_weights weights,
                               ql_field *out, const ql_field *in)
{
    unsigned backward = 0;
    for (int mu = 0; mu < 4; mu++)
        backward |= (unsigned)(weights.backward[mu] != 0) << mu;
    QL_TRY(covariant_begin(job, links, backward, out));
    while (covariant_next_batch(job, QL_MAX_BATCH)) {
        const covariant_batch to = covariant_batch_of(job, out), from = covariant_batch_of(job, in);
        for (int parity = 0; parity < 2; parity++)
            if (covariant_has_parity(job, parity))
                QL_TRY(covariant_shift_batch(job, parity, &to, weights, &from, 0, &to));
    }
    return QL_OK;
}

static ql_status shift(const ql_links *links, ql_leg_weights weights, ql_field *out,
                       const ql_field *in)
{
    covariant_job job = {0};
    return covariant_end(&job, shift_batches(&job, links, weights, out, in));
}

static const ql_covariant_interface covariant = {shift, covariant_smear, covariant_spin_taste};
static const ql_interface interfaces[] = {{"covariant", &covariant}, {0}};

const ql_plugin quarkline_plugin = {QL_PLUGIN_MAGIC, QL_PLUGIN_ABI, "covariant",
                                    "covariant shifts, Gaussian smearing and spin-taste operators",
                                    interfaces};
