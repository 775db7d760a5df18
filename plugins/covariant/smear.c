/* Gaussian smearing. Halos reach one link, so a two-link hop crosses a product of links only where
 * one rank holds the whole direction. Elsewhere its first half goes into a relay, which the second
 * half reads. */
#include "plugins/covariant/job.h"

enum { SPACE = 7 };

typedef struct {
    covariant_job job;
    ql_gaussian_smearing smearing;
    covariant_batch spare, relay;
} smearer;

/* The slice may be another rank's, and is then empty here. */
static void choose_slice(covariant_arguments *arguments, int slice)
{
    const int *extents = arguments->lattice.block_extents;
    const int time = slice - arguments->lattice.block_origin[3];
    arguments->everywhere = false;
    if (time < 0 || time >= extents[3])
        return;
    arguments->slice_sites = (uint32_t)extents[0] * extents[1] * extents[2];
    arguments->slice_start = arguments->slice_sites * time;
}

static ql_status double_links(covariant_job *job)
{
    covariant_arguments *arguments = &job->arguments;
    const size_t matrix_bytes = sizeof(ql_number) * arguments->colours * arguments->colours;
    for (int parity = 0; parity < 2; parity++) {
        if (!covariant_has_parity(job, parity))
            continue;
        for (int mu = 0; mu < 3; mu++)
            if (arguments->doubled >> mu & 1)
                QL_TRY(covariant_borrow(job, matrix_bytes, &arguments->products[mu].on[parity]));
        arguments->parity = parity;
        ql_run(job->lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                          .name = "covariant_double_links",
                                          .arguments = arguments,
                                          .members = 1});
    }
    for (int mu = 0; mu < 3; mu++)
        if (arguments->doubled >> mu & 1)
            arguments->links[mu] = arguments->products[mu];
    return QL_OK;
}

/* The parities take turns, so they share one relay. */
static ql_status plan_relay(smearer *s, int members)
{
    covariant_arguments *arguments = &s->job.arguments;
    int numbers = 0;
    for (int leg = 0; leg < QL_LEGS; leg++) {
        arguments->relay_start[leg] = numbers;
        if ((SPACE & s->job.split) >> leg % QL_BACKWARD & 1)
            numbers += arguments->spins * arguments->colours;
    }
    arguments->relay_triples = QL_TRIPLES(numbers);
    arguments->reads_relay = numbers > 0;
    if (arguments->reads_relay)
        QL_TRY(
            covariant_borrow_vectors(&s->job, members, arguments->relay_triples, &s->relay.on[0]));
    s->relay.on[1] = s->relay.on[0];
    return QL_OK;
}

static ql_status prepare(smearer *s, const ql_links *links, const ql_field *field)
{
    covariant_job *job = &s->job;
    QL_TRY(covariant_begin(job, links, SPACE, field));
    if (s->smearing.one_slice)
        choose_slice(&job->arguments, s->smearing.slice);
    const int members = job->shape.count < QL_MAX_BATCH ? job->shape.count : QL_MAX_BATCH;
    for (int parity = 0; parity < 2; parity++)
        if (covariant_has_parity(job, parity))
            QL_TRY(covariant_borrow_vectors(job, members, job->triples, &s->spare.on[parity]));
    if (!s->smearing.two_link)
        return QL_OK;
    job->arguments.doubled = SPACE & ~job->split;
    QL_TRY(plan_relay(s, members));
    return double_links(job);
}

static ql_status fill_relay(const smearer *s, int parity, const covariant_batch *from)
{
    covariant_arguments arguments = s->job.arguments;
    arguments.parity = 1 - parity;
    arguments.out = s->relay.on[1 - parity];
    arguments.reads_relay = false;
    arguments.writes_relay = true;
    for (int mu = 0; mu < 3; mu++)
        arguments.weights[mu] = arguments.weights[QL_BACKWARD + mu] =
            !(arguments.doubled >> mu & 1);
    return covariant_carry(&s->job, &arguments, &from->on[parity], s->job.triples);
}

static ql_status take_step(const smearer *s, int parity, const covariant_batch *to,
                           const covariant_batch *from)
{
    const ql_gaussian_smearing *how = &s->smearing;
    const double hop = how->width * how->width / ((how->two_link ? 16.0 : 4.0) * how->steps);
    const ql_leg_weights weights = {{hop, hop, hop, 0}, {hop, hop, hop, 0}};
    const bool relayed = s->job.arguments.reads_relay;
    if (relayed)
        QL_TRY(fill_relay(s, parity, from));
    return covariant_shift_batch(&s->job, parity, to, weights, relayed ? &s->relay : from,
                                 1 - 6 * hop, from);
}

/* Steps go back and forth between the field and the spare, and end in the field. Two-link hops
 * keep parity, so each parity takes all of its steps while its links are in cache. */
static ql_status smear_batch(const smearer *s, const covariant_batch *field)
{
    const covariant_batch *const sides[2] = {field, &s->spare};
    const int steps = s->smearing.steps;
    for (int parity = 0; parity < 2 && steps % 2; parity++)
        if (covariant_has_parity(&s->job, parity))
            covariant_sign_batch(&s->job, parity, &s->spare, 1, 0, field);
    for (long i = 0; i < 2L * steps; i++) {
        const int parity = (int)(s->smearing.two_link ? i / steps : i % 2);
        const int left = steps - (int)(s->smearing.two_link ? i % steps : i / 2);
        if (covariant_has_parity(&s->job, parity))
            QL_TRY(take_step(s, parity, sides[1 - left % 2], sides[left % 2]));
    }
    return QL_OK;
}

ql_status covariant_smear(const ql_links *links, ql_gaussian_smearing smearing, ql_field *field)
{
    smearer s = {.smearing = smearing};
    ql_status status = prepare(&s, links, field);
    if (status == QL_OK) /* no rank changes the field unless all have their work space */
        status = ql_wait(s.job.lattice);
    while (status == QL_OK && covariant_next_batch(&s.job, QL_MAX_BATCH)) {
        const covariant_batch batch = covariant_batch_of(&s.job, field);
        status = smear_batch(&s, &batch);
    }
    return covariant_end(&s.job, status);
}
