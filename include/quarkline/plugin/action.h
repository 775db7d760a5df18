/* A fermion action: the plugin declares its stencil and names its kernels; core does the rest. */
#ifndef QUARKLINE_PLUGIN_ACTION_H
#define QUARKLINE_PLUGIN_ACTION_H

#include <quarkline/plugin/plugin.h>

/* Eight legs of one length, and the links that they cross. */
typedef struct {
    int distance;
    ql_links *links; /* core takes these over, also if `describe` then fails */
    /* The kernels also take QL_TWO_ROWS and QL_REAL_LINKS. Core checks what the links allow. */
    bool offers_compression;
} ql_stencil_term;

typedef struct {
    bool dagger;     /* never for an anti-Hermitian hop */
    int form;        /* of the links; never QL_TWO_ROWS in double precision or for some legs */
    bool half_links; /* 16-bit links under single-precision vectors */
    bool some_legs;
    bool on_gpu;
    int colours;
} ql_hop_variant;

/* A kernel that takes ql_hop_arguments, and the threads that a GPU gives each site. Only the first
 * stage of a hop reads neighbours, and only the last has sums. */
enum { QL_MAX_STAGES = 3 };
typedef struct {
    const char *kernel;
    int parts;
} ql_hop_stage;

/* Hermitian blocks in the site term, which a plugin keeps. `twist` is as in ql_fermion. Collective.
 */
typedef struct {
    /* Gives the site term or its inverse for hops with links of that precision. What it gives stays
     * valid until it is called with another diagonal. */
    ql_status (*prepare)(void *state, double diagonal, double twist, bool inverse,
                         ql_precision precision, ql_site_factor *out);
    ql_status (*log_determinant)(void *state, double diagonal, double twist, unsigned parities,
                                 double *out);
    void (*destroy)(void *state);
} ql_block_operations;

/* M = A + H, with A = diagonal + mass_factor * mass unless there is a site term. */
typedef struct {
    int spins;
    double diagonal, mass_factor;
    bool anti_hermitian; /* H^+ = -H */
    ql_inner_precision fastest_on_cpu, fastest_on_gpu;
    /* On a CPU, a batch's members take turns on stretches of cells, not on each cell. That suits
     * sites so large that several members' neighbours would crowd each other out of the caches. */
    bool members_apart;
    int term_count;
    ql_stencil_term terms[QL_MAX_TERMS];
    ql_kernel_table kernels;
    const char *(*hop_kernel)(ql_hop_variant variant); /* which takes ql_hop_arguments */
    /* Optional: a kernel that packs only `sent_triples` of a site for other ranks. A ghost has them
     * as its first triples, and zeros after. It takes ql_halo_arguments. */
    const char *(*pack_kernel)(ql_hop_variant variant);
    int sent_triples;
    bool offers_round_trips; /* on a CPU, its hop honours `trip`, with a room of one vector */

    /* In place of hop_kernel, for kernels that honour all of ql_hop_arguments: leg weights, site
     * factors and single legs. Returns the number of stages. The rest is for such actions alone. */
    int (*hop_stages)(ql_hop_variant variant, ql_hop_stage stages[QL_MAX_STAGES]);
    int room_numbers; /* a site, between stages */
    ql_number leg_weights[QL_LEGS], wrap_phases[QL_LEGS];
    bool has_site_term;
    double
        twist; /* A has +i twist on the first half of a site's numbers, and -i twist on the rest */
    const ql_block_operations *blocks; /* or NULL */
    void *block_state;                 /* core destroys it, also if `describe` then fails */
} ql_fermion;

typedef enum {
    QL_SETTING_NUMBERS,
    QL_SETTING_TEXT,
    QL_SETTING_LINKS,
    QL_SETTING_FIELD
} ql_setting_kind;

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

QL_API bool ql_setting_given(const ql_setting *settings, const char *name);

/* The "boundary" setting; antiperiodic in time unless it was given. */
QL_API void ql_setting_boundary(const ql_setting *settings, double boundary[4]);

#endif
