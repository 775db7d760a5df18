/* Reading what examples/tifr_hmc.F90 prints. */
#ifndef QL_TEST_TIFR_HMC_OUTPUT_H
#define QL_TEST_TIFR_HMC_OUTPUT_H

#include "tests/support/command.h"

#include <math.h>
#include <stdlib.h>

/* A short run that ends with the example's checks of its integrator. */
#define HMC_CHECK "lattice=2,2,2,4 mass=1 length=0.2 steps=4 warm_ups=2 trajectories=1 check=T"

static inline double number_after(const char *output, const char *word)
{
    const char *found = strstr(output, word);
    cr_assert(found, "no '%s' in: %s", word, output);
    return strtod(found + strlen(word), NULL);
}

static inline void expect_sound_integrator(const char *output)
{
    BELOW(number_after(output, "rational_error"), 1e-8);
    BELOW(number_after(output, "reversed_H"), 1e-9);
    BELOW(number_after(output, "reversed_links"), 1e-11);
    BELOW(fabs(number_after(output, "last_ratio") - 4), 0.1);
}

#endif
