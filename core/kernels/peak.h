/* The arguments of the kernel in peak.c. */
#ifndef QL_CORE_KERNELS_PEAK_H
#define QL_CORE_KERNELS_PEAK_H

/* Enough independent chains to fill two pipelines, and few enough for 16 registers. */
enum { QL_PEAK_CHAINS = 12, QL_PEAK_STEPS = 4 };

typedef struct {
    int rounds; /* each of QL_PEAK_STEPS multiply-adds on every chain */
    double growth;
    int *went_negative; /* never set, but a compiler cannot know that and drop the work */
} ql_peak_arguments;

#endif
