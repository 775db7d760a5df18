/* Quarkline's C API: lattices, fields, Dirac operators and solvers.
 *
 * A call that can fail returns a status and leaves a message for ql_last_error(). The library never
 * exits, and prints only if asked to (monitor.h). Every call has finished its work, on any device,
 * when it returns. Destroy functions accept NULL; destroy a lattice after everything made on it. */
#ifndef QUARKLINE_H
#define QUARKLINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define QL_API __attribute__((visibility("default")))

typedef enum {
    QL_OK,
    QL_ERROR_ARGUMENT,
    QL_ERROR_MEMORY,
    QL_ERROR_PLUGIN,
    QL_ERROR_DEVICE,
} ql_status;

/* The cause of the calling thread's latest failure. */
QL_API const char *ql_last_error(void);
QL_API const char *ql_version(void);

/* QL_HALF is 16-bit fixed point with a scale per colour vector; its arithmetic is single. */
typedef enum { QL_DOUBLE, QL_SINGLE, QL_HALF } ql_precision;

/* A site is even when x + y + z + t is even. */
typedef enum { QL_EVEN, QL_ODD, QL_ALL_SITES } ql_sites;

/* ---- Lattices ---- */

typedef struct ql_lattice ql_lattice;
typedef enum { QL_DEVICE_AUTO, QL_DEVICE_CPU, QL_DEVICE_CUDA } ql_device_kind;

/* Extents are x, y, z, t: even, and 2 or more. QL_DEVICE_AUTO follows the environment variable
 * QUARKLINE_DEVICE, and without it takes a GPU if there is one. */
QL_API ql_status ql_lattice_create(const int extents[4], ql_device_kind device, ql_lattice **out);
QL_API void ql_lattice_destroy(ql_lattice *lattice);
QL_API ql_device_kind ql_lattice_device(const ql_lattice *lattice);

/* The OpenMP threads that this rank works with. */
QL_API int ql_lattice_threads(const ql_lattice *lattice);

/* For people: the instruction set and thread count, or the GPU's name. */
QL_API const char *ql_lattice_device_description(const ql_lattice *lattice);

/* Times a sweep over 1 GiB on each rank, and adds them up: a read on a CPU, a copy on a GPU. */
QL_API ql_status ql_lattice_measure_bandwidth(ql_lattice *lattice, double *bytes_per_second);

/* Times multiply-adds in registers, two operations each, on all ranks. QL_HALF counts as single. */
QL_API ql_status ql_lattice_measure_flops(ql_lattice *lattice, ql_precision precision,
                                          double *per_second);

/* ---- Host arrays ---- */

typedef enum {
    QL_ORDER_LEXICOGRAPHIC,   /* l = x + X (y + Y (z + Z t)) */
    QL_ORDER_EVEN_ODD,        /* even sites at l / 2, odd ones at (l + volume) / 2 */
    QL_ORDER_CUSTOM,          /* at positions[l] */
    QL_ORDER_TMLQCD,          /* k = z + Z (y + Y (x + X t)) */
    QL_ORDER_TMLQCD_EVEN_ODD, /* even sites at k / 2, odd ones at (k + volume) / 2 */
} ql_site_order;

/* docs/conventions.md gives the matrices. Inside the library, fields are in the first basis. */
typedef enum { QL_BASIS_DEGRAND_ROSSI, QL_BASIS_HIREP, QL_BASIS_UKQCD } ql_gamma_basis;

/* How the caller stores a field. A host array always spans the whole lattice (or the rank's block
 * of it), and a site holds complex numbers as (re, im). All zeros means packed, lexicographic
 * doubles. */
typedef struct {
    ql_precision precision; /* QL_DOUBLE or QL_SINGLE */
    ql_site_order order;
    size_t site_stride;       /* bytes from one site to the next, or 0 if packed */
    const int64_t *positions; /* for QL_ORDER_CUSTOM */
    ql_gamma_basis basis;     /* for fields of four spins; others ignore it */
} ql_host_layout;

/* ---- Links: [site][mu = x, y, z, t][row][column], held in double ---- */

typedef struct ql_links ql_links;

enum { QL_MAX_COLOURS = 32 };

/* Makes unit links. */
QL_API ql_status ql_links_create(ql_lattice *lattice, int colours, ql_links **out);
QL_API void ql_links_destroy(ql_links *links);
QL_API ql_lattice *ql_links_lattice(const ql_links *links);
QL_API int ql_links_colours(const ql_links *links);

/* Takes the matrices as they are. A NaN or infinity is refused, and the links are then undefined.
 */
QL_API ql_status ql_links_import(ql_links *links, const void *host, ql_host_layout layout);
QL_API ql_status ql_links_export(const ql_links *links, void *host, ql_host_layout layout);

/* Multiplies the links that wrap round along mu by exp(i pi boundary[mu]). */
QL_API ql_status ql_links_apply_boundary(ql_links *links, const double boundary[4]);

/* Makes the links of "fundamental", "adjoint", "symmetric" or "antisymmetric" fermions from SU(N)
 * ones, in the bases of docs/conventions.md. */
QL_API ql_status ql_links_represent(const ql_links *links, const char *representation,
                                    ql_links **out);

/* ---- Fermion fields: a batch of vectors, each [site][spin][colour] ---- */

typedef struct ql_field ql_field;

typedef struct {
    int spins; /* 4 for Wilson, 1 for staggered */
    int colours;
    int count; /* vectors in the batch */
    ql_sites sites;
    ql_precision precision;
} ql_field_shape;

/* Makes a zeroed field. */
QL_API ql_status ql_field_create(ql_lattice *lattice, ql_field_shape shape, ql_field **out);
QL_API void ql_field_destroy(ql_field *field);
QL_API ql_field_shape ql_field_get_shape(const ql_field *field);

/* Move vector `index` of the batch. Only the sites that the field has are read or written. A number
 * that the field's precision cannot hold is refused, and the vector is then undefined. */
QL_API ql_status ql_field_import(ql_field *field, int index, const void *host,
                                 ql_host_layout layout);
QL_API ql_status ql_field_export(const ql_field *field, int index, void *host,
                                 ql_host_layout layout);

/* out = a x + b y on `sites`, for each vector. y may be NULL, and any of the fields may be the same
 * one. They agree in all but precision. */
QL_API ql_status ql_field_combine(ql_field *out, ql_sites sites, double a, const ql_field *x,
                                  double b, const ql_field *y);

/* <x, y> as (re, im) on `sites`, for each vector of two fields of one shape. */
QL_API ql_status ql_field_dot(const ql_field *x, ql_sites sites, const ql_field *y,
                              double (*products)[2]);

/* ---- Operators: M = A + H, with A a term at each site and H a hop between the parities ---- */

typedef struct ql_operator ql_operator;

/* One setting of an action; docs/c-api.md lists them. Give the member that the setting needs. */
typedef struct {
    const char *name;
    double value[4];
    const char *text;
    const ql_links *links;
    const ql_field *field;
} ql_setting;

/* Loads the action's plugin if need be. `settings` ends with a NULL name. The operator keeps the
 * links and fields as they are now: changing or destroying them later does not affect it. */
QL_API ql_status ql_operator_create(ql_lattice *lattice, const char *action,
                                    const ql_setting *settings, ql_operator **out);
QL_API void ql_operator_destroy(ql_operator *op);
QL_API ql_status ql_operator_set_mass(ql_operator *op, double mass);

/* The time spent so far on what solvers keep with the operator, such as multigrid's set-up. */
QL_API double ql_operator_learning_seconds(const ql_operator *op);

/* The shape of one double-precision vector on all sites, for the caller to adjust. */
QL_API ql_field_shape ql_operator_field_shape(const ql_operator *op);

/* out = M in, or its adjoint. The fields differ, and agree in count and precision. */
QL_API ql_status ql_operator_apply(ql_operator *op, bool dagger, ql_field *out, const ql_field *in);

/* out = factor H in + add_factor add on the sites of `parity`; out's other sites are left alone.
 * `add` may be NULL, and any of the fields may be the same one. */
QL_API ql_status ql_operator_hop(ql_operator *op, bool dagger, ql_sites parity, ql_field *out,
                                 double factor, const ql_field *in, double add_factor,
                                 const ql_field *add);

/* The part of H that reads one neighbour, for Wilson-type actions: leg mu = 0 to 3 reads n + mu,
 * and leg 4 + mu reads n - mu. For QL_ALL_LEGS, out has eight vectors for each of in, at index 8 *
 * vector + leg. The fields differ. */
enum { QL_ALL_LEGS = -1 };
QL_API ql_status ql_operator_leg(ql_operator *op, bool dagger, int leg, ql_field *out,
                                 const ql_field *in);

typedef struct {
    bool dagger, inverse;
    bool accumulate; /* add to out, rather than overwrite it */
} ql_site_term_form;

/* out = A in on `sites`. out may be in. A singular A has no inverse: the error names the site. */
QL_API ql_status ql_operator_site_term(ql_operator *op, ql_site_term_form form, ql_sites sites,
                                       ql_field *out, const ql_field *in);

/* The sum over `sites` of log |det A|. */
QL_API ql_status ql_operator_log_determinant(ql_operator *op, ql_sites sites, double *out);

/* out = S in on the sites of `parity`, or its adjoint. out may be in. Where A is a number d, the
 * Schur operator S is d^2 - H H. With a clover term or a twisted mass it is A - H A^-1 H. */
QL_API ql_status ql_operator_schur(ql_operator *op, bool dagger, ql_sites parity, ql_field *out,
                                   const ql_field *in);

/* ---- Solvers ---- */

typedef struct ql_solver ql_solver;
typedef enum { QL_METHOD_AUTO, QL_METHOD_CG, QL_METHOD_BICGSTAB, QL_METHOD_MULTIGRID } ql_method;

/* The precision that iterations start in. A solver raises it when it stalls. */
typedef enum {
    QL_INNER_AUTO,
    QL_INNER_HALF,
    QL_INNER_HALF_LINKS, /* 16-bit links, single-precision vectors */
    QL_INNER_SINGLE,
    QL_INNER_DOUBLE,
} ql_inner_precision;

/* All zeros gives the defaults. */
typedef struct {
    ql_method method;
    ql_inner_precision inner_precision;
    int max_iterations; /* for each source; 0 means 100000 */
    bool use_guess;     /* start from the contents of the solution */
    bool dagger;        /* invert the adjoint */
    /* Called after each iteration with the largest estimated relative residual. */
    void (*progress)(void *context, int iterations, double residual);
    void *progress_context;
    int expected_sources; /* on this operator in all, if more than one call brings; helps
                             QL_METHOD_AUTO */
    int multigrid_levels; /* 2 or 3; 0 means as many as suit the lattice */
    bool keep_history;    /* for ql_solver_history, in monitor.h */
} ql_solver_options;

/* As a target, 0 switches a test off, and both must hold if both are set. */
typedef struct {
    double l2;       /* |r| / |b| */
    double fermilab; /* root mean square over sites of |r(n)| / |x(n)|, or of 1 where x(n) = 0 */
} ql_residual;

/* Not converging is a result, not an error: the solution is then the best one found. */
typedef struct {
    bool converged;
    int iterations;
    ql_residual residual;               /* recomputed in double from the solution */
    ql_method method;                   /* the one in use at the end */
    ql_inner_precision inner_precision; /* likewise */
} ql_solve_result;

/* The operator must outlive the solver. `options` may be NULL. */
QL_API ql_status ql_solver_create(ql_operator *op, const ql_solver_options *options,
                                  ql_solver **out);
QL_API void ql_solver_destroy(ql_solver *solver);

/* M x = b for each vector of b. The fields are double and differ; one result per vector. */
QL_API ql_status ql_solve(ql_solver *solver, ql_field *x, const ql_field *b, ql_residual target,
                          ql_solve_result *results);

/* S x = b on the sites of `parity`. */
QL_API ql_status ql_solve_schur(ql_solver *solver, ql_sites parity, ql_field *x, const ql_field *b,
                                ql_residual target, ql_solve_result *results);

/* (shifts[i] - H H) x_i = b on the sites of `parity`, for an anti-Hermitian hop (staggered).
 * Shifts are not negative and come in any order, each with its target; a shift with no target is
 * carried on as long as any other, and held to the first one's. Solutions and results are indexed
 * i * (vectors in b) + vector. No guess is read. */
QL_API ql_status ql_solve_shifts(ql_solver *solver, ql_sites parity, int shift_count,
                                 const double *shifts, ql_field *x, const ql_field *b,
                                 const ql_residual *targets, ql_solve_result *results);

/* ---- Plugins ---- */

typedef struct {
    const char *name;
    const char *path;
    const char *summary; /* NULL if the plugin cannot load */
    const char *problem; /* NULL if it can */
} ql_plugin_info;

/* The strings last until the visitor returns. */
typedef void ql_plugin_visitor(void *context, const ql_plugin_info *plugin);

/* Visits the plugins that this process has loaded. */
QL_API void ql_plugins_visit_loaded(ql_plugin_visitor *visit, void *context);

/* Tries to load every plugin on the search path, and visits each. */
QL_API void ql_plugins_visit_installed(ql_plugin_visitor *visit, void *context);

#ifdef __cplusplus
}
#endif
#endif
