#include "cli/effective_mass.h"

#include <math.h>

double exponential_mass(double ratio, int step)
{
    return ratio > 0 && isfinite(ratio) ? log(ratio) / step : NAN;
}

/* The logarithm of 2 cosh x, which cannot overflow. */
static double log_cosh(double x)
{
    return x + log1p(exp(-2 * x));
}

double periodic_mass(double ratio, int step, int t, int period)
{
    const double here = fabs(t - period / 2.0), there = fabs(t + step - period / 2.0);
    const double far = fmax(here, there), near = fmin(here, there);
    const double fall = exponential_mass(ratio, 1) * (here > there ? 1 : -1);
    if (far == near || !(fall >= 0))
        return NAN;
    double low = 0, high = (fall + M_LN2) / (far - near);
    for (int halving = 0; halving < 60; halving++) {
        const double mass = (low + high) / 2;
        *(log_cosh(mass * far) - log_cosh(mass * near) < fall ? &low : &high) = mass;
    }
    return (low + high) / 2;
}
