/* What host code and kernels agree on. Plain data: a GPU receives it by value. */
#ifndef QUARKLINE_KERNEL_ARGUMENTS_H
#define QUARKLINE_KERNEL_ARGUMENTS_H

#include <quarkline/quarkline.h>

/* A cell is QL_LANES sites of one parity, related by half-extent translations, and the site index
 * is cell * QL_LANES + lane. A launch covers up to QL_MAX_BATCH vectors, its members, and returns
 * up to QL_MAX_SUMS numbers for each. See docs/architecture.md. */
enum { QL_LANES = 8, QL_WARP = 32, QL_MAX_BATCH = 12, QL_MAX_SUMS = 3 };

/* The room that three complex numbers of a vector take. */
#define QL_TRIPLE_BYTES(precision) ((precision) == QL_HALF ? 16 : 48 >> (precision))

/* What a full-scale 16-bit number reads as. */
#define QL_WORD_RANGE (32766.0 * 65536.0)

#define QL_TRIPLES(numbers) (((numbers) + 2) / 3)

/* An index within one parity. Byte offsets are computed from it in 64 bits. */
typedef uint32_t ql_site;

/* Steps of one length from each cell of either parity. Entry [cell][leg] is the neighbour of lane
 * 0; any other lane's is entry ^ lane. Leg mu goes forward and leg 4 + mu backward. */
enum { QL_BACKWARD = 4, QL_LEGS = 8 };
typedef struct {
    const ql_site *from[2];
} ql_steps;

/* Where sites lie: lexicographic[parity][site] is x + X (y + Y (z + Z t)) within the rank's block.
 */
typedef struct {
    const uint32_t *lexicographic[2];
    int block_origin[4], block_extents[4];
    int extents[4]; /* of the whole lattice */
} ql_coordinates;

typedef struct {
    void *of[QL_MAX_BATCH];
} ql_vectors;

typedef struct {
    double re, im;
} ql_number;

typedef struct {
    double of[QL_MAX_BATCH][QL_MAX_SUMS];
} ql_member_sums;

/* One matrix for each site. */
typedef struct {
    void *on[2];
} ql_matrices;

/* How a hop's links are stored. Two rows serve for SU(3): the third is their cross product. Real
 * links keep a direction's forward leg in the real parts, and its backward leg in the imaginary. */
enum { QL_WHOLE_LINKS, QL_TWO_ROWS, QL_REAL_LINKS };

/* Links as a hop reads them. Whole ones in double precision are the links themselves. Otherwise
 * each site has its own copy of all eight legs, adjoint if backward, so that memory is read in
 * order. */
typedef struct {
    ql_matrices along[4];
    ql_matrices legs[2]; /* forward and backward, each of the four directions */
    double largest;      /* what a full-scale 16-bit number stands for */
} ql_link_view;

/* Numbers that multiply the legs. They stay outside the links, which can then be SU(3) or real. A
 * leg wraps round in the lanes that wraps[parity][cell * QL_LEGS + leg] marks. */
enum { QL_WHERE_WRAPPING = (1 << QL_LANES) - 1, QL_EVERYWHERE = 1 << QL_LANES };
typedef struct {
    ql_number inside[QL_LEGS], wrapping[QL_LEGS];
    unsigned needed[QL_LEGS]; /* where they are not 1 */
    const uint8_t *wraps[2];
} ql_hop_weights;

/* A matrix at each site that keeps the two halves of the site's numbers apart. On half h it is
 * number[h] + blocks[0] + i sign blocks[1], with `count` Hermitian blocks in a plugin's layout. */
typedef struct {
    ql_number number[2];
    ql_matrices blocks[2];
    int count;
    double sign;
} ql_site_factor;

/* A hop may be one half of a round trip (core/round_trips.h). A cell's legs have bit
 * term * QL_LEGS + leg. */
typedef enum { QL_ONE_WAY, QL_OUTWARD, QL_HOMEWARD } ql_trip_half;
typedef struct {
    uint16_t sent;     /* outward: along these, its result is added to the neighbours' rooms */
    uint16_t received; /* homeward: its room holds the sum of these */
} ql_trip_legs;

/* out = factor * hop(in) + add_factor * add, where `site` may multiply either term. If it
 * accumulates, out = keep * out + step * (all of that). Sums: |out|^2, then <dot, out> as re, im.
 */
enum { QL_MAX_TERMS = 2 };
typedef struct {
    ql_steps steps[QL_MAX_TERMS]; /* one for each term of the stencil */
    ql_link_view links[QL_MAX_TERMS];
    ql_hop_weights weights;
    ql_site_factor site;
    ql_vectors out, in, add, dot;
    ql_vectors ghosts; /* indexed like `in`, which they continue from `first_ghost` on */
    ql_vectors rooms;  /* for what one stage hands to the next */
    ql_site first_ghost;
    double factor[QL_MAX_BATCH], add_factor[QL_MAX_BATCH], step[QL_MAX_BATCH];
    const double *held_step; /* if not NULL, in place of `step`: a GPU has worked it out */
    uint8_t
        legs[QL_MAX_BATCH]; /* a bit for each that counts, if the variant says that not all do */
    const uint8_t
        *wanted; /* or NULL; a cell with none of these bits among its legs is left alone */
    const ql_trip_legs *trip_legs; /* by cell, unless the trip is QL_ONE_WAY */
    ql_trip_half trip;
    double keep;
    unsigned members;
    int colours;
    int parity;  /* of out */
    bool stream; /* out is too large to stay in cache */
    bool dagger, accumulates, has_add, has_norm, has_dot, has_site, site_on_hop;
} ql_hop_arguments;

/* Messages are made of slots, in tiles of QL_WARP. A ghost site's source is its peer's number above
 * QL_SLOT_BITS, and its slot in that peer's message below. */
enum { QL_MAX_PEERS = 64, QL_SLOT_BITS = 26 };
typedef struct {
    ql_vectors field, ghosts;
    const ql_site *sent_sites; /* by slot */
    const uint32_t *sent_legs; /* by tile: the leg on which the receiver reaches them */
    const uint32_t *sources;   /* by ghost site */
    char *packed;
    const char *messages[QL_MAX_PEERS];
    int triples, sent_triples, members;
    int entries; /* of a field of matrices, whose last triple is not filled up; otherwise 0 */
    uint8_t place[QL_MAX_BATCH]; /* each member's, among those present */
} ql_halo_arguments;

/* A launch covers entries `first` to `end` of a list of `count` cells, or without a list the cells
 * of those numbers. A list's parts start at multiples of QL_REGION_UNIT, after QL_NO_CELL padding.
 */
enum { QL_REGION_UNIT = 64 };
#define QL_NO_CELL UINT32_MAX
typedef struct {
    const uint32_t *cells;
    uint32_t first, end, count;
} ql_region;

/* A node of the tree in which a GPU adds a member's sums. Its leaves are tiles. */
enum { QL_FAN_IN = 128 };
typedef struct __attribute__((aligned(32))) {
    double sum[QL_MAX_SUMS];
    uint32_t arrivals; /* of its children; zero between reductions */
} ql_partial;

/* What a GPU kernel receives beside its arguments. Warps take each team in turn, then each part of
 * a site, then each tile. Team t has members t, t + teams and so on of the list. Tiles and sites
 * are positions in the region's list, which has `tiles` in all. */
typedef struct {
    double *totals;       /* [member][sum], or NULL if none are wanted */
    ql_partial *partials; /* `tree_nodes` for each member */
    const uint32_t *gate; /* or NULL; a member whose entry is zero is left alone */
    const uint32_t *cells;
    uint64_t member_list; /* four bits each */
    uint32_t members, teams, parts, first_tile, end_tile, end_site, tiles, tree_nodes;
} ql_grid;

/* ---- Compiled kernels, gathered by the linker into one table for each shared object ---- */

typedef enum { QL_TARGET_PORTABLE, QL_TARGET_AVX2, QL_TARGET_AVX512, QL_TARGET_CUDA } ql_target;

typedef struct {
    ql_region region;
    uint32_t members;            /* a bit for each */
    double (*sums)[QL_MAX_SUMS]; /* or NULL */
} ql_chunk;

typedef void ql_cpu_kernel(const void *arguments, const ql_chunk *chunk);

typedef struct {
    ql_target target;
    ql_precision precision;
    const char *name; /* of `run`, for a CPU; of the variant, for a GPU */
    ql_cpu_kernel *run;
    const void *image; /* for a GPU: every kernel of one source file */
} ql_kernel_entry;

#define QL_KERNEL_TABLE_ENTRY                                                                      \
    static const ql_kernel_entry __attribute__((used, section("ql_kernels"), aligned(8)))

#endif
