/* The mass of the one state that would give a correlator's ratio of C(t) to C(t + step). Each is
 * NaN where there is no such mass. */
#ifndef QL_CLI_EFFECTIVE_MASS_H
#define QL_CLI_EFFECTIVE_MASS_H

/* For exp(-m t). */
double exponential_mass(double ratio, int step);

/* For cosh(m (t - period / 2)). */
double periodic_mass(double ratio, int step, int t, int period);

#endif
