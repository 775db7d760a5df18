/* The correlators that `quarkline spectrum` measures, and what it makes of them. */
#ifndef QL_CLI_SPECTRUM_H
#define QL_CLI_SPECTRUM_H

#include "cli/job.h"

#include <complex.h>
#include <quarkline/contract.h>

/* The channels after the library's mesons. */
enum { CHANNEL_RHO = QL_GAMMA_COUNT, CHANNEL_NUCLEON, CHANNEL_NUCLEON_MINUS, MOST_CHANNELS };

typedef struct {
    int direction, slices, channels, momentum_count;
    bool staggered;
    ql_momentum *momenta;   /* the first is zero */
    double complex *values; /* [momentum][channel][distance from the source] */
    int shown[MOST_CHANNELS], shown_count;
} correlators;

static inline double complex *correlator(const correlators *all, int momentum, int channel)
{
    return all->values + ((size_t)momentum * all->channels + channel) * all->slices;
}

/* From --channels, once the number of channels is known. */
ql_status choose_shown_channels(const cli_options *options, correlators *all);

void print_correlators(const cli_options *options, const correlators *all);
void describe_correlators(const correlators *all, json_t *object);

/* To --out, if that is given: `object` if the name ends in .json, and otherwise the array. */
ql_status save_correlators(const cli_options *options, const correlators *all,
                           const json_t *object);

#endif
