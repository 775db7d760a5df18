#include "core/hop.h"

#include "core/halo/halo.h"
#include "core/hop_tuner.h"

/* Above this, a hop's output has left the cache before anything reads it. */
enum { STREAMING_BYTES = 12 << 20 };

ql_uniform ql_for_all(double value)
{
    ql_uniform uniform;
    for (int m = 0; m < QL_MAX_BATCH; m++)
        uniform.of[m] = value;
    return uniform;
}

static ql_site_factor site_factor(const ql_hopping *hopping, ql_site_use use)
{
    if (use == QL_NO_SITE_TERM)
        return (ql_site_factor){.number = {{1, 0}, {1, 0}}};
    ql_site_factor factor = hopping->op->site[use != QL_TERM_ON_ADD][hopping->links];
    factor.sign = hopping->dagger ? -1 : 1;
    for (int half = 0; half < 2; half++)
        factor.number[half].im *= factor.sign;
    return factor;
}

/* Without a site term A is a number, which joins the factors. */
static void set_factors(const ql_hopping *hopping, unsigned members, const ql_hop_request *request,
                        ql_hop_arguments *arguments)
{
    const ql_operator *op = hopping->op;
    const ql_site_use use = arguments->has_site ? QL_NO_SITE_TERM : request->site;
    const double sign = hopping->dagger && op->fermion.anti_hermitian ? -1 : 1;
    const double on_hop = use == QL_INVERSE_ON_HOP ? sign / op->diagonal : sign;
    const double on_add = use == QL_TERM_ON_ADD      ? op->diagonal
                          : use == QL_INVERSE_ON_ADD ? 1 / op->diagonal
                                                     : 1;
    arguments->held_step = ql_device_held(op->lattice->device, request->step);
    QL_FOR_MEMBERS (m, members) {
        arguments->factor[m] = on_hop * request->factor;
        arguments->add_factor[m] = on_add * (request->add_factor ? request->add_factor[m] : 1);
        arguments->step[m] = request->step ? request->step[m] : 1;
    }
}

static void describe(const ql_hopping *hopping, unsigned members, const ql_hop_request *request,
                     ql_hop_variant variant, ql_hop_arguments *arguments)
{
    const ql_operator *op = hopping->op;
    const ql_batch *out = request->out;
    const bool has_site = op->fermion.has_site_term && request->site != QL_NO_SITE_TERM;
    *arguments = (ql_hop_arguments){
        .weights = op->weights[hopping->dagger],
        .site = site_factor(hopping, has_site ? request->site : QL_NO_SITE_TERM),
        .out = out->vectors,
        .in = (request->in ? request->in : out)->vectors,
        .add = (request->add ? request->add : out)->vectors,
        .dot = (request->dot ? request->dot : out)->vectors,
        .rooms = op->rooms,
        .first_ghost = op->lattice->geometry.first_ghost,
        .wanted = request->wanted,
        .trip_legs = op->trips ? op->trips->cells[request->parity] : NULL,
        .keep = 1 - request->decay,
        .members = members,
        .colours = variant.colours,
        .parity = request->parity,
        .stream = ql_vector_bytes(out) * __builtin_popcount(members) > STREAMING_BYTES,
        .dagger = variant.dagger,
        .accumulates = request->step != NULL,
        .has_add = request->add != NULL,
        .has_norm = request->sums != NULL,
        .has_dot = request->dot != NULL,
        .has_site = has_site,
        .site_on_hop = has_site && request->site == QL_INVERSE_ON_HOP};
    for (int term = 0; term < op->fermion.term_count; term++) {
        arguments->steps[term] = op->links[term].steps;
        arguments->links[term] = op->links[term].copies[hopping->links][variant.form].view;
    }
    set_factors(hopping, members, request, arguments);
    QL_FOR_MEMBERS (m, members) {
        const int input = request->one_input ? 0 : m;
        arguments->in.of[m] = arguments->in.of[input];
        if (op->halo)
            arguments->ghosts.of[m] =
                (void *)((uintptr_t)op->halo->ghosts.of[input] - ql_vector_bytes(out));
        arguments->legs[m] = !request->in ? 0 : request->legs ? request->legs[m] : UINT8_MAX;
        /* Streaming over a line that was just read costs more than it saves. */
        arguments->stream &=
            !request->step && (!request->add || arguments->add.of[m] != arguments->out.of[m]);
    }
}

static void run_with_ghosts(const ql_operator *op, const ql_hop_request *request,
                            ql_hop_variant variant, const ql_launch *launch)
{
    ql_halo_exchange(op->halo, &(ql_exchange){.parity = 1 - request->parity,
                                              .precision = launch->precision,
                                              .members = request->one_input ? 1 : launch->members,
                                              .field = request->in->vectors,
                                              .ghosts = op->halo->ghosts,
                                              .kernels = op->fermion.kernels,
                                              .pack_kernel = op->fermion.pack_kernel
                                                                 ? op->fermion.pack_kernel(variant)
                                                                 : NULL,
                                              .reader = launch});
}

void ql_hop(const ql_hopping *hopping, unsigned members, const ql_hop_request *request)
{
    const ql_operator *op = hopping->op;
    const bool some_legs = request->legs || !request->in;
    const ql_hop_variant variant = {.dagger = hopping->dagger && !op->fermion.anti_hermitian,
                                    .form =
                                        ql_packed_form(&op->links[0], hopping->links, some_legs),
                                    .half_links = hopping->links != request->out->precision,
                                    .some_legs = some_legs,
                                    .on_gpu = op->lattice->device->kind != QL_DEVICE_CPU,
                                    .colours = op->colours};
    ql_hop_arguments arguments;
    describe(hopping, members, request, variant, &arguments);
    ql_hop_stage stages[QL_MAX_STAGES] = {0};
    const int count = op->fermion.hop_stages ? op->fermion.hop_stages(variant, stages) : 1;
    if (!op->fermion.hop_stages)
        stages[0].kernel = op->fermion.hop_kernel(variant);
    arguments.trip =
        ql_round_trips_enter(op, request->trip, members, request->out->precision, hopping->links);
    for (int stage = 0; stage < count; stage++) {
        ql_launch launch = {.kernels = op->fermion.kernels,
                            .name = stages[stage].kernel,
                            .precision = request->out->precision,
                            .arguments = &arguments,
                            .members = members,
                            .share_links = !op->fermion.members_apart,
                            .sums = stage == count - 1 ? request->sums : NULL,
                            .parts = stages[stage].parts,
                            .run_cells = arguments.trip == QL_OUTWARD ? op->trips->run_cells : 0};
        if (count == 1)
            launch.variant = ql_tuned_variant(op->lattice, &launch, ql_vector_bytes(request->out));
        if (op->halo && request->in && stage == 0)
            run_with_ghosts(op, request, variant, &launch);
        else
            ql_run(op->lattice, &launch);
    }
}
