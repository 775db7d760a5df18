#include "interfaces/milc/session.h"

#include <omp.h>
#include <quarkline/contract.h>
#include <stdlib.h>
#include <string.h>

static ql_wave wave_of(QudaFFTSymmType symmetry)
{
    if (symmetry < QUDA_FFT_SYMM_ODD || symmetry > QUDA_FFT_SYMM_EO)
        shim_fail("a momentum's symmetry is %d; it must be 1, 2 or 3", (int)symmetry);
    return symmetry == QUDA_FFT_SYMM_ODD    ? QL_WAVE_I_SIN
           : symmetry == QUDA_FFT_SYMM_EVEN ? QL_WAVE_COS
                                            : QL_WAVE_EXP;
}

static ql_field *import_quark(const milc_session *session, ql_host_layout layout, const void *quark)
{
    ql_field *field = NULL;
    shim_check(ql_field_create(session->lattice,
                               (ql_field_shape){1, 3, 1, QL_ALL_SITES, layout.precision}, &field));
    shim_check(ql_field_import(field, 0, quark, layout));
    return field;
}

void qudaContractFT(int host_precision, QudaContractArgs_t *args, void *left, void *right,
                    double *correlators)
{
    const milc_session *session = milc_enter(__func__);
    const ql_host_layout layout = milc_layout(host_precision);
    const double start = omp_get_wtime();
    if (!args || !args->mom_modes || !args->fft_type || !args->source_position)
        shim_fail("the momenta, their symmetries or the source position are NULL");
    if (args->n_mom < 0)
        shim_fail("the number of momenta is %d", args->n_mom);
    args->flops = args->dtime = 0;
    if (args->n_mom == 0)
        return;
    ql_momentum *momenta = shim_allocate(args->n_mom, sizeof *momenta);
    for (size_t i = 0; i < 4 * (size_t)args->n_mom; i++) {
        momenta[i / 4].p[i % 4] = args->mom_modes[i];
        momenta[i / 4].wave[i % 4] = wave_of(args->fft_type[i]);
    }
    ql_slice_contraction how = {.kind = QL_CONTRACT_INNER,
                                .mode = QL_RESULT_ADD,
                                .direction = 3,
                                .momentum_count = args->n_mom,
                                .momenta = momenta};
    memcpy(how.origin, args->source_position, sizeof how.origin);
    ql_field *first = import_quark(session, layout, left);
    ql_field *second = import_quark(session, layout, right);
    shim_check(ql_contract_slices(first, second, &how, correlators));
    ql_field_destroy(first);
    ql_field_destroy(second);
    free(momenta);
    args->flops = (double)session->volume * (24 + 14.0 * args->n_mom);
    args->dtime = omp_get_wtime() - start;
}
