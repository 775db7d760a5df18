#include "plugins/contract/kernels/arguments.h"

#include <Random123/philox.h>
#include <quarkline/kernel/links.h>

QL_INLINE bool is_lit(const source_arguments *a, ql_site site)
{
    const ql_source *source = &a->source;
    uint32_t x[4];
    ql_site_coordinates(&a->lattice, a->parity, site, x);
    bool lit = true;
    QL_UNROLLED (mu, 4) {
        const uint32_t distance = x[mu] - (uint32_t)source->origin[mu];
        const bool pinned = source->kind == QL_SOURCE_POINT ||
                            (source->kind != QL_SOURCE_Z2_VOLUME && mu == source->direction);
        lit = lit && (pinned ? distance == 0 : !source->corners || distance % 2 == 0);
    }
    return lit;
}

/* The top byte of the last word keeps these numbers apart from a heat bath's with the same seed. */
QL_INLINE double draw_sign(uint64_t seed, uint64_t index, int draw, int number)
{
    const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    const philox4x32_ctr_t counter = {
        {(uint32_t)index, (uint32_t)(index >> 32), (uint32_t)draw, 0xff000000U | (uint32_t)number}};
    return 1 - 2 * (int)(philox4x32_R(10, counter, key).v[0] & 1);
}

/* Found once for all of a site's numbers, since coordinates take divisions. */
typedef struct {
    bool lit[QL_WIDTH];
    uint64_t index[QL_WIDTH];
} source_sites;

QL_INLINE ql_real source_number(const source_arguments *a, const source_sites *sites, int vector,
                                int number)
{
    const bool diluted = a->source.kind != QL_SOURCE_Z2_VOLUME;
    ql_real value = ql_splat(0);
    if (diluted ? number != vector % a->numbers : number >= a->numbers)
        return value;
    for (int lane = 0; lane < QL_WIDTH; lane++)
        if (sites->lit[lane])
            QL_LANE(value, lane) =
                a->source.kind < QL_SOURCE_Z2_WALL
                    ? 1
                    : draw_sign(a->source.seed, sites->index[lane],
                                diluted ? vector / a->numbers : vector, diluted ? 0 : number + 1);
    return value;
}

QL_INLINE void fill_source(const source_arguments *a, ql_work work, ql_sums *sums)
{
    (void)sums;
    const int triples = QL_TRIPLES(a->numbers);
    char *out = ql_locate_vector(a->precision, a->out.of[work.member], triples, work.site);
    source_sites sites;
    for (int lane = 0; lane < QL_WIDTH; lane++) {
        sites.lit[lane] = is_lit(a, work.site + lane);
        sites.index[lane] = ql_global_index(&a->lattice, a->parity, work.site + lane);
    }
    for (int t = 0; t < triples; t++) {
        ql_triple v;
        for (int i = 0; i < 3; i++)
            v.c[i] =
                ql_make(source_number(a, &sites, a->first + work.member, 3 * t + i), ql_splat(0));
        ql_store_triple(a->precision, out, t, v, false);
    }
}
QL_KERNEL(fill_source, source_arguments, 0);
