#include "core/operator.h"

#include "core/halo/halo.h"
#include "core/settings.h"

#include <math.h>
#include <stdlib.h>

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

static ql_status reserve_rooms(ql_operator *op, int members)
{
    const size_t bytes = ql_parity_bytes(op->lattice, op->fermion.room_numbers * sizeof(ql_number));
    QL_TRY(ql_ranks_doubt(op->lattice->ranks));
    for (int m = 0; m < members && bytes; m++)
        if (!op->rooms.of[m])
            QL_TRY(ql_memory_allocate(op->lattice, bytes, &op->rooms.of[m]));
    return QL_OK;
}

ql_status ql_operator_reserve(ql_operator *op, int members)
{
    members = members < QL_MAX_BATCH ? members : QL_MAX_BATCH;
    QL_TRY(reserve_rooms(op, members));
    if (!op->lattice->ranks)
        return QL_OK;
    const ql_field_shape shape = ql_operator_field_shape(op);
    const int triples = QL_TRIPLES(shape.spins * shape.colours);
    ql_halo_kind kind = {QL_REACH_1, triples,
                         op->fermion.pack_kernel ? op->fermion.sent_triples : triples};
    for (int term = 0; term < op->fermion.term_count; term++)
        if (op->fermion.terms[term].distance > 1)
            kind.reach = QL_REACH_3;
    return ql_halo_prepare(op->lattice, kind, members, &op->halo);
}

const char *ql_operator_halo_policy(const ql_operator *op)
{
    static _Thread_local char text[QL_POLICY_TEXT];
    text[0] = '\0';
    if (op->halo)
        ql_tuner_describe(&op->halo->tuners[op->halo->busiest], text);
    return text;
}

/* The adjoint's leg is the conjugate of the opposite one. */
static ql_status weigh_legs(ql_operator *op)
{
    for (int dagger = 0; dagger < 2; dagger++) {
        ql_hop_weights *weights = &op->weights[dagger];
        for (int parity = 0; parity < 2; parity++)
            QL_TRY(ql_lattice_table(op->lattice, QL_TABLE_WRAPS, parity,
                                    (const void **)&weights->wraps[parity]));
        for (int leg = 0; leg < QL_LEGS; leg++) {
            const int from = dagger ? leg ^ QL_BACKWARD : leg, sign = dagger ? -1 : 1;
            const ql_number own = op->fermion.leg_weights[from],
                            wrap = op->fermion.wrap_phases[from];
            const double complex inside = own.re + sign * I * own.im;
            const double complex wrapping = inside * (wrap.re + sign * I * wrap.im);
            weights->inside[leg] = (ql_number){creal(inside), cimag(inside)};
            weights->wrapping[leg] = (ql_number){creal(wrapping), cimag(wrapping)};
            weights->needed[leg] = inside != 1     ? QL_EVERYWHERE
                                   : wrapping != 1 ? QL_WHERE_WRAPPING
                                                   : 0;
        }
    }
    return QL_OK;
}

static ql_status set_up(ql_operator *op, const ql_action *action, const ql_setting *settings)
{
    QL_TRY(action->describe(settings, &op->fermion));
    op->colours = ql_links_colours(op->fermion.terms[0].links);
    set_mass(op, ql_setting_get(settings, "mass", (ql_setting){0}).value[0]);
    if (op->fermion.hop_stages)
        QL_TRY(weigh_legs(op));
    QL_TRY(ql_operator_reserve(op, 1));
    QL_TRY(ql_operator_prepare(op, QL_DOUBLE));
    if (op->fermion.offers_round_trips) {
        QL_TRY(ql_round_trips_plan(op));
        QL_TRY(reserve_rooms(op, 1));
    }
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
    for (int kind = 0; kind < QL_LEARNED_KINDS; kind++)
        if (op->learned[kind].state)
            op->learned[kind].destroy(op->learned[kind].state);
    for (int term = 0; term < QL_MAX_TERMS; term++) {
        ql_packed_links_free(op->lattice, &op->links[term]);
        ql_links_destroy(op->fermion.terms[term].links);
    }
    for (int m = 0; m < QL_MAX_BATCH; m++)
        ql_memory_free(op->lattice, op->rooms.of[m]);
    ql_round_trips_free(op->trips);
    if (op->fermion.block_state)
        op->fermion.blocks->destroy(op->fermion.block_state);
    free(op);
}

double ql_operator_learning_seconds(const ql_operator *op)
{
    return op->learning_seconds;
}

ql_field_shape ql_operator_field_shape(const ql_operator *op)
{
    return (ql_field_shape){op->fermion.spins, op->colours, 1, QL_ALL_SITES, QL_DOUBLE};
}

/* 1 / z, with no overflow on the way. */
static ql_number reciprocal(ql_number z)
{
    const double complex inverse = 1 / (z.re + I * z.im);
    return (ql_number){creal(inverse), cimag(inverse)};
}

static ql_status prepare_site_term(ql_operator *op, bool inverse, ql_precision precision)
{
    const ql_fermion *fermion = &op->fermion;
    ql_site_factor *out = &op->site[inverse][precision];
    if (fermion->blocks)
        return fermion->blocks->prepare(fermion->block_state, op->diagonal, fermion->twist, inverse,
                                        precision, out);
    const ql_number own = {op->diagonal, fermion->twist}, z = inverse ? reciprocal(own) : own;
    QL_REQUIRE(
        isfinite(z.re) && isfinite(z.im),
        "the site term is singular at every site: its diagonal is %g, and its twisted mass %g",
        own.re, own.im);
    *out = (ql_site_factor){.number = {z, {z.re, -z.im}}};
    return QL_OK;
}

ql_status ql_operator_prepare(ql_operator *op, ql_precision links)
{
    for (int term = 0; term < op->fermion.term_count; term++)
        QL_TRY(ql_pack_links(&op->links[term], &op->fermion.terms[term], links, false));
    return prepare_site_term(op, false, links);
}

ql_status ql_operator_prepare_inverse(ql_operator *op, ql_precision links)
{
    QL_TRY(ql_operator_prepare(op, links));
    return prepare_site_term(op, true, links);
}

ql_status ql_operator_prepare_schur(ql_operator *op, ql_precision links)
{
    return op->fermion.has_site_term ? ql_operator_prepare_inverse(op, links)
                                     : ql_operator_prepare(op, links);
}

ql_status ql_operator_prepare_legs(ql_operator *op, ql_precision links)
{
    QL_REQUIRE(op->fermion.hop_stages, "this action cannot hop along single legs");
    return ql_pack_links(&op->links[0], &op->fermion.terms[0], links, true);
}

ql_status ql_operator_sum_log_determinants(ql_operator *op, unsigned parities, double *out)
{
    const ql_fermion *fermion = &op->fermion;
    if (fermion->blocks)
        return fermion->blocks->log_determinant(fermion->block_state, op->diagonal, fermion->twist,
                                                parities, out);
    QL_TRY(prepare_site_term(op, true, QL_DOUBLE));
    const ql_field_shape shape = ql_operator_field_shape(op);
    *out = ql_lattice_volume(op->lattice) / 2 * __builtin_popcount(parities) * shape.spins *
           shape.colours * log(hypot(op->diagonal, fermion->twist));
    return QL_OK;
}
