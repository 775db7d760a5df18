/* The arguments of core's own kernels. */
#ifndef QL_CORE_KERNELS_ARGUMENTS_H
#define QL_CORE_KERNELS_ARGUMENTS_H

#include <quarkline/kernel/arguments.h>

/* Each kernel in blas.c says what its vectors and factors are. */
enum { QL_BLAS_OPERANDS = 5 };
typedef struct {
    ql_vectors vector[QL_BLAS_OPERANDS];
    ql_precision precision[QL_BLAS_OPERANDS];
    ql_number factor[3][QL_MAX_BATCH];
    const ql_number *held[3]; /* if not NULL, in place of that factor: a GPU has worked it out */
    int operands, triples;
} ql_blas_arguments;

/* Between a field and a host array that the device can reach. Members are parities. A site's
 * numbers are `parts` runs of `numbers`, each with a field of its own. */
typedef struct {
    char *host;
    const uint32_t *positions[2];
    uint32_t first_position; /* the one at `host` */
    size_t stride;
    ql_precision host_precision, field_precision;
    ql_matrices field[4];
    int parts, numbers;
    bool in_triples;
    /* Unless `colours` is 0: what spin t of the source gives spin s of the result is mix[s][t]. */
    int colours;
    double mix[4][4];
    double limit; /* importing counts the numbers that are not below this */
} ql_transfer_arguments;

typedef struct {
    ql_matrices links[4];
    int colours;
    ql_coordinates lattice;
    unsigned mask[4], offset[4];
    ql_number boundary[4];
} ql_phase_arguments;

typedef struct {
    ql_steps steps;
    ql_link_view view;
    ql_precision precision;
    int form, colours;
} ql_pack_arguments;

/* R_AB = tr(e_A^+ U e_B V), with V the adjoint of U for a real representation and its transpose
 * otherwise. Basis matrix A has the entries from first[A] up to first[A + 1]. */
typedef struct {
    ql_number value;
    int row, column;
} ql_basis_entry;

typedef struct {
    ql_matrices fundamental[4], represented[4];
    int colours, dimension;
    bool real;
    int first[QL_MAX_COLOURS + 1];
    ql_basis_entry entries[3 * QL_MAX_COLOURS];
} ql_represent_arguments;

/* The iterations that a GPU runs between two looks by the host. */
enum { QL_LOOP_RUN = 8 };

enum { QL_SWEEP_STREAMS = 4, QL_SWEEP_NUMBERS = 4 };
typedef struct {
    void *stream[QL_SWEEP_STREAMS];
    bool copy;
} ql_sweep_arguments;

#endif
