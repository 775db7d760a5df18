/* Spin-taste operators, as docs/smearing.md defines them. The sign z_nu anticommutes with a shift
 * along any other direction, so all signs can be applied at once, after the shifts. */
#include "plugins/covariant/job.h"

enum { SUBSETS = 16, ALL_DIRECTIONS = 15, X_AND_Z = 5 };

typedef struct {
    covariant_job job;
    unsigned offset;                  /* the directions to shift along */
    covariant_batch partial[SUBSETS]; /* the input, shifted along each subset of them */
} shifter;

static int count_of(unsigned directions)
{
    return __builtin_popcount(directions);
}

static bool is_within(unsigned subset, unsigned directions)
{
    return !(subset & ~directions);
}

/* The mean over the orders of the shifts, positive if the lowest direction goes first. Grouping
 * the orders by their last shift takes 32 shifts for four directions, not 96. */
static ql_status antisymmetrise(shifter *s, unsigned subset, int parity)
{
    const covariant_batch *out = &s->partial[subset];
    double weight = 0.5 / count_of(subset), kept = 0;
    for (int mu = 3; mu >= 0; mu--) {
        if (!(subset >> mu & 1))
            continue;
        ql_leg_weights weights = {0};
        weights.forward[mu] = weights.backward[mu] = weight;
        QL_TRY(covariant_shift_batch(&s->job, parity, out, weights, &s->partial[subset ^ 1U << mu],
                                     kept, out));
        weight = -weight;
        kept = 1;
    }
    return QL_OK;
}

static void apply_signs(const shifter *s, ql_spin_taste gammas, const covariant_batch *out)
{
    const int links = count_of(s->offset);
    /* The antiquark's sign, times the z_mu of the spin and of the shifts: those of the taste. */
    unsigned mask = gammas.taste ^ (count_of(gammas.taste) % 2 ? 0 : ALL_DIRECTIONS);
    int flips = links * (links - 1) / 2;
    flips += links * count_of(gammas.spin) - count_of(gammas.spin & s->offset);
    flips += links == 2 && s->offset != X_AND_Z;
    for (int mu = 0; mu < 4; mu++)
        flips += mask >> mu & 1 && gammas.origin[mu] % 2;
    for (int parity = 0; parity < 2; parity++)
        covariant_sign_batch(&s->job, parity, out, flips % 2 ? -1 : 1, mask,
                             &s->partial[s->offset]);
}

static ql_status apply(shifter *s, const ql_links *links, ql_spin_taste gammas, ql_field *out,
                       const ql_field *in)
{
    covariant_job *job = &s->job;
    QL_TRY(covariant_begin(job, links, s->offset, out));
    for (unsigned subset = 1; subset < s->offset; subset++)
        for (int parity = 0; parity < 2 && is_within(subset, s->offset); parity++)
            QL_TRY(covariant_borrow_vectors(job, 1, job->triples, &s->partial[subset].on[parity]));
    /* With up to 14 work vectors for each, the vectors go one at a time. */
    while (covariant_next_batch(job, 1)) {
        const covariant_batch result = s->partial[s->offset] = covariant_batch_of(job, out);
        s->partial[0] = covariant_batch_of(job, in);
        for (unsigned subset = 1; subset <= s->offset; subset++)
            for (int parity = 0; parity < 2 && is_within(subset, s->offset); parity++)
                QL_TRY(antisymmetrise(s, subset, parity));
        apply_signs(s, gammas, &result);
    }
    return QL_OK;
}

ql_status covariant_spin_taste(const ql_links *links, ql_spin_taste gammas, ql_field *out,
                               const ql_field *in)
{
    shifter s = {.offset = gammas.spin ^ gammas.taste};
    return covariant_end(&s.job, apply(&s, links, gammas, out, in));
}
