/* What a plugin exports, and the services that core gives it. */
#ifndef QUARKLINE_PLUGIN_PLUGIN_H
#define QUARKLINE_PLUGIN_PLUGIN_H

#include <quarkline/errors.h>
#include <quarkline/kernel/arguments.h>

/* ---- The descriptor ---- */

/* Raise the version with any change to the headers under plugin/ or kernel/. */
enum { QL_PLUGIN_MAGIC = 0x514c504c, QL_PLUGIN_ABI = 3 };

/* The name fixes the type of the table: "action/NAME" is a ql_action. */
typedef struct {
    const char *name;
    const void *table;
} ql_interface;

typedef struct {
    uint32_t magic, abi;
    const char *name; /* as in the file name, quarkline-NAME.so */
    const char *summary;
    const ql_interface *interfaces; /* ends with a NULL name */
} ql_plugin;

/* A plugin's one exported symbol. */
QL_API extern const ql_plugin quarkline_plugin;

/* ---- Kernels ---- */

typedef struct {
    const ql_kernel_entry *begin, *end;
} ql_kernel_table;

/* The kernels compiled into the shared object that says this. */
extern const ql_kernel_entry ql_first_kernel[] __asm__("__start_ql_kernels")
    __attribute__((visibility("hidden")));
extern const ql_kernel_entry ql_end_of_kernels[] __asm__("__stop_ql_kernels")
    __attribute__((visibility("hidden")));
#define QL_OWN_KERNELS ((ql_kernel_table){ql_first_kernel, ql_end_of_kernels})

/* Kernels on links take the parity as their member. */
enum { QL_BOTH_PARITIES = 3 };

typedef struct {
    ql_kernel_table kernels;
    const char *name; /* a string that is never freed */
    ql_precision precision;
    const void *arguments;
    unsigned members;     /* a bit for each */
    bool share_links;     /* members read the same links, so they should run close together */
    bool maximum;         /* the kernel is a QL_MAX_KERNEL */
    ql_member_sums *sums; /* where the members' sums go, or NULL */
    int variant;          /* on a GPU, which the tuner has chosen; otherwise 0 */
    int parts; /* on a GPU, threads for each site, if more than one; there are then no sums */
    uint32_t run_cells; /* on a CPU, one thread takes each run of so many cells, in order; or 0 */
} ql_launch;

/* Runs a kernel on every site of one parity, for each member, in order with earlier launches; it
 * waits only if sums are wanted, which cover all ranks. After a device failure sums are NaN, and
 * ql_wait says why. */
QL_API void ql_run(ql_lattice *lattice, const ql_launch *launch);
QL_API ql_status ql_wait(ql_lattice *lattice);

/* Runs a double-precision kernel on both parities and, unless `totals` is NULL, adds their sums. */
QL_API void ql_run_on_links(ql_lattice *lattice, ql_kernel_table kernels, const char *name,
                            const void *arguments, double totals[QL_MAX_SUMS]);

/* ---- Geometry ---- */

QL_API ql_coordinates ql_lattice_coordinates(const ql_lattice *lattice);
QL_API double ql_lattice_volume(const ql_lattice *lattice);

/* `distance` is 1 or 3. The table belongs to the lattice. */
QL_API ql_status ql_lattice_steps(ql_lattice *lattice, int distance, ql_steps *out);

/* ---- Device memory ---- */

/* The size of a field on one parity, padded as every device needs. */
QL_API size_t ql_parity_bytes(const ql_lattice *lattice, size_t site_bytes);

/* The contents are undefined. Freeing accepts NULL. Collective, like uploading. */
QL_API ql_status ql_memory_allocate(ql_lattice *lattice, size_t bytes, void **out);
QL_API void ql_memory_free(ql_lattice *lattice, void *memory);
QL_API ql_status ql_memory_upload(ql_lattice *lattice, const void *host, size_t bytes, void **out);

/* Keeps the memory for the next request of that size, so that repeated work allocates nothing. */
QL_API void ql_memory_recycle(ql_lattice *lattice, void *memory);

/* ---- Fields ---- */

QL_API ql_lattice *ql_field_lattice(const ql_field *field);

/* For ql_locate_vector. NULL on a parity that the field lacks. */
QL_API void *ql_field_vector(const ql_field *field, int index, int parity);

/* ---- Links ---- */

/* Makes links whose contents are undefined. */
QL_API ql_status ql_links_allocate(ql_lattice *lattice, int colours, ql_links **out);

/* Before a kernel reads neighbours' matrices: fetches those that other ranks hold, for up to four
 * fields that are parts of links of 3 colours. `parities` has a bit for each. Collective. */
QL_API ql_status ql_share_edges(ql_lattice *lattice, const ql_matrices *fields, int count,
                                unsigned parities);

/* The same on both parities, for less: only the sites one step from the rank's block. */
QL_API ql_status ql_share_faces(ql_lattice *lattice, const ql_matrices *fields, int count);

/* As ql_share_edges, for whole links of any number of colours. */
QL_API ql_status ql_links_share_edges(const ql_links *links);

/* ql_links_represent within a public call. Destroy the result also if it fails. */
QL_API ql_status ql_links_make_represented(const ql_links *links, const char *name, ql_links **out);

/* A second handle to the same matrices, which are copied only if either is written. */
QL_API ql_status ql_links_share(const ql_links *links, ql_links **out);
QL_API void ql_links_read(const ql_links *links, ql_matrices along[4]);
QL_API ql_status ql_links_write(ql_links *links, ql_matrices along[4]);

/* Link mu at x gets (-1)^(offset[mu] + sum of the x[nu] whose bit is set in mask[mu]), and
 * exp(i pi boundary[mu]) if it wraps round. */
typedef struct {
    unsigned mask[4], offset[4];
    double boundary[4];
} ql_link_phases;

QL_API ql_status ql_links_apply_phases(ql_links *links, const ql_link_phases *phases);

/* exp(i pi turns), exact at multiples of one half. */
QL_API ql_number ql_half_turns(double turns);

#endif
