/* The steps of staggered link construction, for callers who assemble their own action. These calls
 * load the staggered plugin. The actions "asqtad" and "hisq" do all of it themselves. */
#ifndef QUARKLINE_STAGGERED_H
#define QUARKLINE_STAGGERED_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Multiplies in the staggered phases of `convention` ("milc" or "tifr"), and exp(i pi boundary[mu])
 * on the links that wrap round. The negated boundary undoes it. */
QL_API ql_status ql_staggered_apply_phases(ql_links *links, const char *convention,
                                           const double boundary[4]);

/* Weights of each path, with the signs that phased links need. */
typedef struct {
    double one_link, naik, three_staple, five_staple, seven_staple, lepage;
} ql_path_weights;

/* Builds fat links, and long links unless they are NULL, from phased links. All three differ. */
QL_API ql_status ql_staggered_smear(const ql_links *links, ql_path_weights weights, ql_links *fat,
                                    ql_links *long_links);

/* V becomes V (V^+ V)^(-1/2), the nearest matrix in U(3). */
QL_API ql_status ql_staggered_project(ql_links *links);

#ifdef __cplusplus
}
#endif
#endif
