/* Between fine vectors and their coefficients in each aggregate's basis. A launch has one member:
 * the kernels take the batch together, so that it shares each load of the basis. */
#include "core/multigrid/kernels/product.h"

typedef ql_level_arguments basis;

QL_INLINE char *locate_basis(const basis *a, int parity, ql_site site, int half, int vector)
{
    const char *words = ql_locate(QL_HALF, a->basis.on[parity], 2 * a->vectors * a->half, site);
    return ql_skip(QL_HALF, words, (half * a->vectors + vector) * a->half);
}

QL_INLINE char *locate_fine(const basis *a, int member, int parity, ql_site site, int half)
{
    return locate_numbers(a->fine[parity].of[member], 3 * QL_TRIPLES(2 * a->half), site,
                          half * a->half);
}

QL_INLINE char *locate_grouped(const basis *a, int member, ql_site site, int half)
{
    return locate_numbers(a->grouped.of[member], a->grouped_numbers, site,
                          a->first + member * a->step + half * a->vectors);
}

/* For a kernel on groups: the sites in the same lanes of entry `index` in its list of cells. */
QL_INLINE ql_site member_site(const basis *a, ql_work work, int parity, uint32_t index)
{
    return a->tables.cells[parity][index] * QL_LANES + work.site % QL_LANES;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the loops declare their arguments
#define FOR_GROUP_CELLS(a, work, parity, index)                                                    \
    for (int parity = 0; (parity) < 2; (parity)++)                                                 \
        for (uint32_t index = (a)->tables.starts[parity][(work).site / QL_LANES];                  \
             (a)->parities >> (parity)&1 &&                                                        \
             (index) < (a)->tables.starts[parity][(work).site / QL_LANES + 1];                     \
             (index)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Moves on to a cell of the group that is to be restricted. Past the last, the parity is 2. */
QL_INLINE bool next_cell(const basis *a, uint32_t group, int *parity, uint32_t *index)
{
    for (; *parity < 2; ++*parity, *index = a->tables.starts[1][group])
        for (; a->parities >> *parity & 1 && *index < a->tables.starts[*parity][group + 1];
             ++*index)
            if (!a->legs || a->legs & a->tables.leaving[*parity][a->tables.cells[*parity][*index]])
                return true;
    return false;
}

/* A half of one site is too short a sum to pay for its ending, so cells are taken several at a
 * time. */
enum { TILE = 4 };
typedef struct {
    int count, parity[TILE];
    ql_site site[TILE];
} cell_tile;

QL_INLINE cell_tile next_tile(const basis *a, ql_work work, int *parity, uint32_t *index)
{
    cell_tile tile = {0, {0}, {0}};
    QL_UNROLLED (c, TILE)
        if (next_cell(a, work.site / QL_LANES, parity, index)) {
            tile.parity[c] = *parity;
            tile.site[c] = member_site(a, work, *parity, (*index)++);
            tile.count = c + 1;
        }
    return tile;
}

/* `after` has the half that comes next. */
QL_INLINE void restrict_tile(const basis *a, ql_work work, const cell_tile *tile,
                             const cell_tile *after, int half, bool accumulates)
{
    const char *words[TILE][2], *in[TILE][2], *soon[TILE][2];
    QL_UNROLLED (c, TILE) {
        words[c][0] = locate_basis(a, tile->parity[c], tile->site[c], half, a->first_used);
        words[c][1] = locate_basis(a, after->parity[c], after->site[c], !half, a->first_used);
    }
    for (member_pair pair = before_pairs(a->members); take_pair(&pair);) {
        char *out[2] = {locate_grouped(a, pair.of[0], work.site, half),
                        locate_grouped(a, pair.of[1], work.site, half)};
        QL_UNROLLED (c, TILE)
            QL_UNROLLED (m, 2) {
                in[c][m] = locate_fine(a, pair.of[m], tile->parity[c], tile->site[c], half);
                soon[c][m] = locate_fine(a, pair.of[m], after->parity[c], after->site[c], !half);
            }
        QL_FOR_PARTS (part, (a->used + 1) / 2, work) {
            row_sums sums = no_sums();
            QL_UNROLL_ON_GPU
            for (int c = 0; c < TILE; c++) {
                const word_matrix adjoint = {
                    words[c][0], words[c][1], a->used, c < tile->count ? a->half : 0,
                    a->half,     1,           true,    ql_splat(1)};
                ql_prefetch_line(soon[c][part % 2] + (size_t)(part / 2 * QL_LINE_BYTES));
                add_rows(&sums, &adjoint, 2 * part, &pair, in[c]);
            }
            store_rows(out, accumulates, 2 * part, ql_splat(1 / QL_WORD_RANGE), sums);
        }
    }
}

/* On groups: grouped = basis^+ fine. Its parts are pairs of vectors. */
QL_INLINE void multigrid_restrict(const basis *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    int parity = !(a->parities & 1);
    uint32_t index = a->tables.starts[parity][work.site / QL_LANES];
    cell_tile tile = next_tile(a, work, &parity, &index);
    for (bool begun = false; tile.count || !begun; begun = true) {
        const cell_tile following = next_tile(a, work, &parity, &index);
        QL_LOOPED (half, 2)
            restrict_tile(a, work, &tile, half ? &following : &tile, half, begun);
        tile = following;
    }
}
QL_KERNEL(multigrid_restrict, basis, 0);

/* On the fine sites of the launch's member, which is a parity: fine = factor basis grouped, or +=.
 * Its parts are pairs of numbers in a half. */
QL_INLINE void multigrid_prolong(const basis *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int parity = work.member;
    const ql_site group =
        a->tables.group_of[parity][work.site / QL_LANES] * QL_LANES + work.site % QL_LANES;
    QL_LOOPED (half, 2) {
        const char *words = locate_basis(a, parity, work.site, half, a->first_used);
        const word_matrix matrix = {words,   ql_skip(QL_HALF, words, a->vectors * a->half),
                                    a->half, a->used,
                                    1,       a->half,
                                    false,   ql_splat(a->factor / QL_WORD_RANGE)};
        for (member_pair pair = before_pairs(a->members); take_pair(&pair);) {
            const char *in[2] = {locate_grouped(a, pair.of[0], group, half),
                                 locate_grouped(a, pair.of[1], group, half)};
            char *out[2] = {locate_fine(a, pair.of[0], parity, work.site, half),
                            locate_fine(a, pair.of[1], parity, work.site, half)};
            QL_FOR_PARTS (part, a->half / 2, work)
                multiply_rows(out, a->accumulates, &matrix, 2 * part, &pair, in);
            for (int m = 0; m < 2 && half == 0; m++)
                clear_padding(out[m], 2 * a->half);
        }
    }
}
QL_KERNEL(multigrid_prolong, basis, 0);

/* On groups: member 0, normalised on each half of each aggregate, becomes basis vector `used`. */
QL_INLINE void multigrid_extend_basis(const basis *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    QL_FOR_PARTS (half, 2, work) {
        ql_real norm2 = ql_splat(1e-36);
        FOR_GROUP_CELLS (a, work, parity, index) {
            const char *from = locate_fine(a, 0, parity, member_site(a, work, parity, index), half);
            for (int k = 0; k < a->half; k++)
                norm2 += ql_add_norm2(ql_splat(0), ql_load_complex(QL_SINGLE, from, k));
        }
        const ql_real to_word = ql_splat(QL_WORD_RANGE) / ql_sqrt(norm2);
        FOR_GROUP_CELLS (a, work, parity, index) {
            const ql_site site = member_site(a, work, parity, index);
            const char *from = locate_fine(a, 0, parity, site, half);
            char *to = locate_basis(a, parity, site, half, a->used);
            for (int k = 0; k < a->half; k++)
                ql_store_entry(QL_HALF, to, k, ql_load_complex(QL_SINGLE, from, k), to_word);
        }
    }
}
QL_KERNEL(multigrid_extend_basis, basis, 0);

/* On fine sites of one parity: the launch's member m becomes column `used` + m of the basis. */
QL_INLINE void multigrid_basis_column(const basis *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int parity = (int)a->parities / 2, column = a->used + work.member,
              half = column / a->vectors;
    const char *from = locate_basis(a, parity, work.site, half, column % a->vectors);
    char *to = locate_fine(a, work.member, parity, work.site, 0);
    for (int k = 0; k < 3 * QL_TRIPLES(2 * a->half); k++) {
        const int own = k - half * a->half;
        ql_store_complex(QL_SINGLE, to, k,
                         own >= 0 && own < a->half ? ql_scale(ql_splat(1 / QL_WORD_RANGE),
                                                              ql_load_entry(QL_HALF, from, own))
                                                   : ql_zero(),
                         false);
    }
}
QL_KERNEL(multigrid_basis_column, basis, 0);

/* MurmurHash3's finaliser. Start vectors need no better randomness than this. */
QL_INLINE ql_word scramble(ql_word x)
{
    x = (x ^ x >> 16) * 0x85ebca6bU;
    x = (x ^ x >> 13) * 0xc2b2ae35U;
    return x ^ x >> 16;
}

/* On even sites: the launch's member m becomes noise number `used` + m, keyed on the global site.
 */
QL_INLINE void multigrid_noise(const basis *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    ql_word key = ql_to_word(ql_splat(0));
    for (int lane = 0; lane < QL_WIDTH; lane++) {
        const uint64_t index = ql_global_index(&a->lattice, QL_EVEN, work.site + lane);
        QL_LANE(key, lane) = (uint32_t)(index ^ index >> 32);
    }
    key = scramble(scramble(key) + (uint32_t)(a->used + work.member));
    char *to = locate_fine(a, work.member, QL_EVEN, work.site, 0);
    for (int k = 0; k < 2 * a->half; k++)
        ql_store_complex(QL_SINGLE, to, k,
                         ql_scale(ql_splat(1 / QL_WORD_RANGE),
                                  ql_unpack(scramble(key + (uint32_t)k * 0x9e3779b9U))),
                         false);
    clear_padding(to, 2 * a->half);
}
QL_KERNEL(multigrid_noise, basis, 0);
