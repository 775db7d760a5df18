/* A fermion action: the plugin declares its stencil and names its kernels; core does the rest. */
#ifndef QUARKLINE_PLUGIN_ACTION_H
#define QUARKLINE_PLUGIN_ACTION_H

#include <quarkline/plugin/plugin.h>

/* Eight legs of one length, and the links that they cross. */
typedef struct {
    int distance;
    ql_links *links; /* core takes these over, also if `describe` then fails */
    /* The kernels can rebuild a third row. Core checks the links before it drops one. */
    bool offers_compression;
    ql_number wrap_determinant[4];
} ql_stencil_term;

typedef struct {
    bool dagger;     /* never for an anti-Hermitian hop */
    bool compressed; /* never in double precision */
    bool half_links; /* 16-bit links under single-precision vectors */
} ql_hop_variant;

/* M = diagonal + mass_factor * mass + H */
typedef struct {
    int spins;
    double diagonal, mass_factor;
    bool anti_hermitian; /* H^+ = -H */
    ql_inner_precision fastest_on_cpu, fastest_on_gpu;
    int term_count;
    ql_stencil_term terms[QL_MAX_TERMS];
    ql_kernel_table kernels;
    const char *(*hop_kernel)(ql_hop_variant variant); /* which takes ql_hop_arguments */
    /* Optional: a kernel that packs only `sent_triples` of a site for other ranks. A ghost has them
     * as its first triples, and zeros after. It takes ql_halo_arguments. */
    const char *(*pack_kernel)(ql_hop_variant variant);
    int sent_triples;
} ql_fermion;

typedef enum { QL_SETTING_NUMBERS, QL_SETTING_TEXT, QL_SETTING_LINKS } ql_setting_kind;

typedef struct {
    const char *name;
    ql_setting_kind kind;
    bool required;
} ql_setting_rule;

typedef struct {
    /* Ends with a NULL name. Core refuses other settings, and handles "mass" itself. */
    const ql_setting_rule *rules;
    ql_status (*describe)(const ql_setting *settings, ql_fermion *out);
} ql_action;

/* The setting of that name, or `fallback` if it was not given. */
QL_API ql_setting ql_setting_get(const ql_setting *settings, const char *name, ql_setting fallback);

/* The "boundary" setting; antiperiodic in time unless it was given. */
QL_API void ql_setting_boundary(const ql_setting *settings, double boundary[4]);

#endif
