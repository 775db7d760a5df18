#include "core/packed_links.h"

#include "core/kernels/arguments.h"
#include "core/links.h"

#include <math.h>

/* What compression may add to an entry's error: about what the precision costs anyway. Links from
 * single-precision files pass; double precision is never compressed. */
static const double compression_limit[] = {[QL_SINGLE] = 1e-6, [QL_HALF] = 2e-5};

static ql_status view_in_double(ql_packed_links *packed, const ql_stencil_term *term)
{
    ql_link_view *view = &packed->form[QL_DOUBLE].view;
    ql_links_read(term->links, view->along);
    for (int mu = 0; mu < 4; mu++) {
        const ql_number determinant = view->wrap_determinant[mu] = term->wrap_determinant[mu];
        view->wrap_determinant[QL_BACKWARD + mu] = (ql_number){determinant.re, -determinant.im};
    }
    QL_TRY(ql_lattice_steps(ql_links_lattice(term->links), term->distance, &packed->steps));
    for (int parity = 0; parity < 2 && term->offers_compression; parity++)
        QL_TRY(ql_lattice_table(ql_links_lattice(term->links), QL_TABLE_WRAPS, parity,
                                (const void **)&view->wraps[parity]));
    QL_TRY(ql_share_edges(ql_links_lattice(term->links), view->along, 4, QL_BOTH_PARITIES));
    packed->form[QL_DOUBLE].ready = true;
    return QL_OK;
}

static void survey(ql_packed_links *packed, const ql_stencil_term *term)
{
    const ql_pack_arguments arguments = {.steps = packed->steps,
                                         .view = packed->form[QL_DOUBLE].view,
                                         .compressed = term->offers_compression};
    ql_member_sums maxima;
    ql_run(ql_links_lattice(term->links), &(ql_launch){.kernels = QL_OWN_KERNELS,
                                                       .name = "survey_links",
                                                       .arguments = &arguments,
                                                       .members = QL_BOTH_PARITIES,
                                                       .share_links = true,
                                                       .maximum = true,
                                                       .sums = &maxima});
    packed->largest = fmax(maxima.of[QL_EVEN][0], maxima.of[QL_ODD][0]);
    packed->compression_error = fmax(maxima.of[QL_EVEN][1], maxima.of[QL_ODD][1]);
}

ql_status ql_pack_links(ql_packed_links *packed, const ql_stencil_term *term,
                        ql_precision precision)
{
    ql_packed_form *form = &packed->form[precision];
    if (!packed->form[QL_DOUBLE].ready)
        QL_TRY(view_in_double(packed, term));
    if (form->ready)
        return QL_OK;
    ql_lattice *lattice = ql_links_lattice(term->links);
    survey(packed, term);
    QL_TRY(ql_wait(lattice));
    const int colours = ql_links_colours(term->links);
    form->compressed = term->offers_compression &&
                       packed->compression_error <= compression_limit[precision] * packed->largest;
    const size_t site_bytes =
        4 * (sizeof(ql_number) >> precision) * colours * (form->compressed ? 2 : colours);
    if (!form->memory)
        QL_TRY(ql_memory_allocate(lattice,
                                  ql_link_field_bytes(lattice->geometry.first_ghost, 2, site_bytes),
                                  &form->memory));
    form->view = packed->form[QL_DOUBLE].view;
    form->view.largest = packed->largest > 0 ? packed->largest : 1;
    ql_link_field_split(lattice->geometry.first_ghost, form->memory, 2, site_bytes,
                        form->view.legs);
    const ql_pack_arguments arguments = {packed->steps, form->view, precision, form->compressed};
    ql_run_on_links(lattice, QL_OWN_KERNELS, "pack_links", &arguments, NULL);
    /* Either every rank has the copy or none counts it, so all of them do the same next time. */
    QL_TRY(ql_ranks_vote(lattice->ranks));
    form->ready = true;
    return QL_OK;
}

void ql_packed_links_free(ql_lattice *lattice, ql_packed_links *packed)
{
    ql_memory_free(lattice, packed->form[QL_SINGLE].memory);
    ql_memory_free(lattice, packed->form[QL_HALF].memory);
}
