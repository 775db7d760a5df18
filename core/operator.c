#include "core/operator.h"

#include "core/halo/halo.h"
#include "core/settings.h"

#include <math.h>
#include <stdlib.h>

/* Above this, a hop's output has left the cache before anything reads it. */
enum { STREAMING_BYTES = 12 << 20 };

static void set_mass(ql_operator *op, double mass)
{
    op->diagonal = op->fermion.diagonal + op->fermion.mass_factor * mass;
}

ql_status ql_operator_set_mass(ql_operator *op, double mass)
{
    QL_REQUIRE(op, "ql_operator_set_mass was given NULL");
    QL_EXPECT_SAME(op->lattice->ranks, mass);
    QL_TRY(ql_agree(op->lattice,
                    isfinite(mass)
                        ? QL_OK
                        : QL_FAIL(QL_ERROR_ARGUMENT, "the mass is %g: it must be finite", mass)));
    set_mass(op, mass);
    return QL_OK;
}

ql_status ql_operator_reserve(ql_operator *op, int members)
{
    if (!op->lattice->ranks)
        return QL_OK;
    const ql_field_shape shape = ql_operator_field_shape(op);
    const int triples = (shape.spins * shape.colours + 2) / 3;
    ql_halo_kind kind = {QL_REACH_1, triples,
                         op->fermion.pack_kernel ? op->fermion.sent_triples : triples};
    for (int term = 0; term < op->fermion.term_count; term++)
        if (op->fermion.terms[term].distance > 1)
            kind.reach = QL_REACH_3;
    return ql_halo_prepare(op->lattice, kind, members < QL_MAX_BATCH ? members : QL_MAX_BATCH,
                           &op->halo);
}

const char *ql_operator_halo_policy(const ql_operator *op)
{
    static _Thread_local char text[QL_POLICY_TEXT];
    text[0] = '\0';
    if (op->halo)
        ql_tuner_describe(&op->halo->tuners[op->halo->busiest], text);
    return text;
}

static ql_status set_up(ql_operator *op, const ql_action *action, const ql_setting *settings)
{
    QL_TRY(action->describe(settings, &op->fermion));
    set_mass(op, ql_setting_get(settings, "mass", (ql_setting){0}).value[0]);
    QL_TRY(ql_operator_reserve(op, 1));
    QL_TRY(ql_operator_prepare(op, QL_DOUBLE));
    return ql_wait(op->lattice);
}

ql_status ql_operator_from_action(ql_lattice *lattice, const char *name, const ql_action *action,
                                  const ql_setting *settings, ql_operator **out)
{
    QL_TRY(ql_settings_check(lattice, name, action->rules, settings));
    *out = ql_allocate(1, sizeof **out);
    if (!*out)
        return QL_ERROR_MEMORY;
    (*out)->lattice = lattice;
    return set_up(*out, action, settings);
}

void ql_operator_destroy(ql_operator *op)
{
    if (!op)
        return;
    for (int term = 0; term < QL_MAX_TERMS; term++) {
        ql_packed_links_free(op->lattice, &op->links[term]);
        ql_links_destroy(op->fermion.terms[term].links);
    }
    free(op);
}

ql_field_shape ql_operator_field_shape(const ql_operator *op)
{
    return (ql_field_shape){op->fermion.spins, ql_links_colours(op->fermion.terms[0].links), 1,
                            QL_ALL_SITES, QL_DOUBLE};
}

ql_status ql_operator_prepare(ql_operator *op, ql_precision links)
{
    for (int term = 0; term < op->fermion.term_count; term++)
        QL_TRY(ql_pack_links(&op->links[term], &op->fermion.terms[term], links));
    return QL_OK;
}

ql_uniform ql_for_all(double value)
{
    ql_uniform uniform;
    for (int m = 0; m < QL_MAX_BATCH; m++)
        uniform.of[m] = value;
    return uniform;
}

void ql_hop(const ql_hopping *hopping, unsigned members, const ql_hop_request *request)
{
    const ql_operator *op = hopping->op;
    const ql_batch *out = request->out;
    const bool negate = hopping->dagger && op->fermion.anti_hermitian;
    ql_hop_arguments arguments = {.out = out->vectors,
                                  .in = request->in->vectors,
                                  .add = (request->add ? request->add : out)->vectors,
                                  .dot = (request->dot ? request->dot : out)->vectors,
                                  .accumulates = request->step != NULL,
                                  .has_norm = request->sums != NULL,
                                  .first_ghost = op->lattice->geometry.first_ghost,
                                  .parity = request->parity,
                                  .stream = ql_vector_bytes(out) * __builtin_popcount(members) >
                                            STREAMING_BYTES,
                                  .has_add = request->add != NULL,
                                  .has_dot = request->dot != NULL};
    for (int term = 0; term < op->fermion.term_count; term++) {
        arguments.steps[term] = op->links[term].steps;
        arguments.links[term] = op->links[term].form[hopping->links].view;
    }
    QL_FOR_MEMBERS (m, members) {
        const double step = request->step ? request->step[m] : 1;
        arguments.factor[m] = step * (negate ? -request->factor : request->factor);
        arguments.add_factor[m] = request->add ? step * request->add_factor[m] : 0;
        /* Streaming over a line that was just read costs more than it saves. */
        arguments.stream &=
            !request->step && (!request->add || arguments.add.of[m] != arguments.out.of[m]);
    }
    const ql_hop_variant variant = {.dagger = hopping->dagger && !negate,
                                    .compressed = op->links[0].form[hopping->links].compressed,
                                    .half_links = hopping->links != out->precision};
    const ql_launch launch = {.kernels = op->fermion.kernels,
                              .name = op->fermion.hop_kernel(variant),
                              .precision = out->precision,
                              .arguments = &arguments,
                              .members = members,
                              .share_links = true,
                              .sums = request->sums};
    if (!op->halo) {
        ql_run(op->lattice, &launch);
        return;
    }
    QL_FOR_MEMBERS (m, members)
        arguments.ghosts.of[m] = (void *)((uintptr_t)op->halo->ghosts.of[m] - ql_vector_bytes(out));
    ql_halo_exchange(
        op->halo, &(ql_exchange){1 - request->parity, out->precision, members, arguments.in,
                                 op->halo->ghosts, op->fermion.kernels,
                                 op->fermion.pack_kernel ? op->fermion.pack_kernel(variant) : NULL,
                                 &launch, 0});
}

ql_schur ql_schur_of(const ql_operator *op, bool dagger, int parity, ql_precision links)
{
    ql_schur schur = {.hopping = {op, dagger, links}, .parity = parity};
    for (int m = 0; m < QL_MAX_BATCH; m++)
        schur.shift[m] = op->diagonal * op->diagonal;
    return schur;
}

void ql_schur_apply(const ql_schur *schur, unsigned members, const ql_batch *out,
                    const ql_batch *in, const ql_batch *scratch, const ql_batch *dot,
                    ql_member_sums *sums)
{
    ql_hop(&schur->hopping, members,
           &(ql_hop_request){.parity = 1 - schur->parity, .out = scratch, .in = in, .factor = 1});
    ql_hop(&schur->hopping, members,
           &(ql_hop_request){schur->parity, out, scratch, -1, in, schur->shift, dot, sums, NULL});
}

void ql_schur_apply_adjoint(const ql_schur *schur, unsigned members, const ql_batch *out,
                            const ql_batch *in, const ql_batch *scratch, ql_member_sums *sums)
{
    ql_schur adjoint = *schur;
    adjoint.hopping.dagger = !schur->hopping.dagger;
    ql_schur_apply(&adjoint, members, out, in, scratch, NULL, sums);
}
