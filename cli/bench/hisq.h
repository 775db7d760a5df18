/* The two levels of HISQ smearing, for the rows that time its parts. */
#ifndef QL_CLI_BENCH_HISQ_H
#define QL_CLI_BENCH_HISQ_H

#include <quarkline/staggered.h>

static const ql_path_weights hisq_first_level = {1.0 / 8, 0, -1.0 / 16, 1.0 / 64, -1.0 / 384, 0};
static const ql_path_weights hisq_second_level = {1,        -1.0 / 24,  -1.0 / 16,
                                                  1.0 / 64, -1.0 / 384, -1.0 / 8};

#endif
