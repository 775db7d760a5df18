/* What the Wilson-type actions share. Both of their plugins carry it, so neither needs the other.
 */
#ifndef QL_WILSON_FAMILY_H
#define QL_WILSON_FAMILY_H

#include <quarkline/plugin/action.h>

#define WILSON_RULES                                                                               \
    {"links", QL_SETTING_LINKS, true}, {"representation", QL_SETTING_TEXT, false},                 \
        {"boundary", QL_SETTING_NUMBERS, false}, {"theta", QL_SETTING_NUMBERS, false},             \
        {"chemical-potential", QL_SETTING_NUMBERS, false},                                         \
        {"anisotropy", QL_SETTING_NUMBERS, false}, {"twisted-mass", QL_SETTING_NUMBERS, false},    \
        {"gamma-basis", QL_SETTING_TEXT, false},

/* Everything but the blocks of a site term. */
ql_status wilson_describe(const ql_setting *settings, ql_fermion *out);

#endif
