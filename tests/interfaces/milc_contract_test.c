#include "tests/support/fixture.h"
#include "tests/support/naive_contract.h"

#include <quda_milc_interface.h>

static const box shape = {{4, 2, 6, 4}};

static void *in_milc_order(const number *quark, int precision)
{
    const int volume = volume_of(shape);
    void *array = allocate(volume, 3 * sizeof(number));
    for (int i = 0; i < 3 * volume; i++) {
        const int at = (i / 3 + parity_of(shape, i / 3) * volume) / 2 * 3 + i % 3;
        if (precision == 1)
            ((float complex *)array)[at] = (float complex)quark[i];
        else
            ((number *)array)[at] = quark[i];
    }
    return array;
}

Test(milc_contract, adds_each_symmetry_to_the_callers_array)
{
    int modes[] = {0, 0, 0, 0, 1, 1, -2, 0, -1, 0, 1, 0};
    QudaFFTSymmType symmetries[] = {2, 2, 2, 3, 1, 2, 3, 3, 3, 2, 1, 3};
    const ql_momentum momenta[] = {{{0}, {0}},
                                   {{1, 1, -2}, {QL_WAVE_I_SIN, QL_WAVE_COS, QL_WAVE_EXP}},
                                   {{-1, 0, 1}, {QL_WAVE_EXP, QL_WAVE_COS, QL_WAVE_I_SIN}}};
    ql_slice_contraction how = {QL_CONTRACT_INNER, 0, 3, {3, 1, 2, 1}, 3, momenta};
    const naive_pair pair = random_pair(shape, 1, 3, 1);
    const number *expected = naive_slice_contraction(&pair, &how);
    number found[3 * 4] = {0};
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {shape.extent, (int[]){1, 1, 1, 1}, 0}});
    for (int precision = 1; precision <= 2; precision++) {
        QudaContractArgs_t args = {3, modes, symmetries, how.origin, 0, 0};
        qudaContractFT(precision, &args, in_milc_order(pair.left, precision),
                       in_milc_order(pair.right, precision), (double *)found);
        BELOW(relative_error(12, found, sum_of(12, precision, expected, 0, expected)), 1e-14);
        cr_expect(args.flops > 0 && args.dtime > 0);
    }
    qudaFinalize();
}
