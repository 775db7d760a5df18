/* What the calls share: batches of a field's vectors, work space, and launching. A set of
 * directions has a bit for each. */
#ifndef QL_COVARIANT_JOB_H
#define QL_COVARIANT_JOB_H

#include "plugins/covariant/arguments.h"

#include <quarkline/covariant.h>
#include <quarkline/plugin/plugin.h>

typedef struct {
    ql_vectors on[2];
} covariant_batch;

typedef struct {
    ql_lattice *lattice;
    ql_field_shape shape;
    int triples;
    unsigned split;     /* the directions that are divided among ranks */
    int first, members; /* the batch in hand */
    covariant_arguments arguments;
    int loan_count;
    void *loans[4 * QL_MAX_BATCH];
} covariant_job;

/* For work on fields like `field`, with backward legs in the directions `backward`. `links` may be
 * NULL. Start with a zeroed job, and end it whatever the status. */
ql_status covariant_begin(covariant_job *job, const ql_links *links, unsigned backward,
                          const ql_field *field);
ql_status covariant_end(covariant_job *job, ql_status status);

/* Takes up to `most` further vectors in hand; false if there are none. */
bool covariant_next_batch(covariant_job *job, int most);
covariant_batch covariant_batch_of(const covariant_job *job, const ql_field *field);

/* Work space on one parity, with undefined contents, that lasts until the job ends. */
ql_status covariant_borrow(covariant_job *job, size_t site_bytes, void **out);
ql_status covariant_borrow_vectors(covariant_job *job, int count, int triples, ql_vectors *out);

/* Runs the kernel of this name on the batch in hand, with `across`, of `triples` a site, exchanged
 * if need be. */
ql_status covariant_carry(const covariant_job *job, covariant_arguments *arguments,
                          const ql_vectors *across, int triples);

/* On one parity: out = own_weight own + the weighted legs of `in`. `own` may be out. */
ql_status covariant_shift_batch(const covariant_job *job, int parity, const covariant_batch *out,
                                ql_leg_weights weights, const covariant_batch *in,
                                double own_weight, const covariant_batch *own);

/* On one parity: out = factor (-1)^(sum of the coordinates in `mask`) in. */
void covariant_sign_batch(const covariant_job *job, int parity, const covariant_batch *out,
                          double factor, unsigned mask, const covariant_batch *in);

static inline bool covariant_has_parity(const covariant_job *job, int parity)
{
    return job->shape.sites == QL_ALL_SITES || (int)job->shape.sites == parity;
}

ql_status covariant_smear(const ql_links *links, ql_gaussian_smearing smearing, ql_field *field);
ql_status covariant_spin_taste(const ql_links *links, ql_spin_taste gammas, ql_field *out,
                               const ql_field *in);

#endif
