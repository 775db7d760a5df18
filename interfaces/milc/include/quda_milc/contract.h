/* WANT_KS_CONT_GPU. Include through quda_milc_interface.h. */
#ifndef QUARKLINE_QUDA_MILC_CONTRACT_H
#define QUARKLINE_QUDA_MILC_CONTRACT_H

/* MILC has its own copy of these two types, so their values and layout are fixed. With theta =
 * 2 pi mode (x - source position) / extent, the factors are i sin, cos and exp(+i theta). */
typedef enum { QUDA_FFT_SYMM_ODD = 1, QUDA_FFT_SYMM_EVEN, QUDA_FFT_SYMM_EO } QudaFFTSymmType;

typedef struct {
    int n_mom;
    int *mom_modes;            /* x, y, z, t for each momentum */
    QudaFFTSymmType *fft_type; /* likewise */
    int *source_position;
    double flops, dtime; /* set by the call */
} QudaContractArgs_t;

/* correlators[momentum][t][re, im] += the sum over time slice t, on all ranks, of the four factors
 * times left^+ right. */
void qudaContractFT(int host_precision, QudaContractArgs_t *args, void *left, void *right,
                    double *correlators);

#endif
