#include "core/packed_links.h"

#include "core/kernels/arguments.h"
#include "core/links.h"

#include <float.h>
#include <math.h>

/* What dropping a row may add to an entry's error: about what the precision costs anyway. Links
 * from single-precision files pass; double precision keeps all rows. */
static const double row_limit[] = {[QL_DOUBLE] = -1, [QL_SINGLE] = 1e-6, [QL_HALF] = 2e-5};

static ql_link_copy *own_links(ql_packed_links *packed)
{
    return &packed->copies[QL_DOUBLE][QL_WHOLE_LINKS];
}

static ql_status view_own_links(ql_packed_links *packed, const ql_stencil_term *term)
{
    ql_links_read(term->links, own_links(packed)->view.along);
    QL_TRY(ql_lattice_steps(ql_links_lattice(term->links), term->distance, &packed->steps));
    QL_TRY(ql_links_share_edges(term->links));
    own_links(packed)->ready = true;
    return QL_OK;
}

static ql_status survey(ql_packed_links *packed, const ql_stencil_term *term)
{
    ql_lattice *lattice = ql_links_lattice(term->links);
    const int colours = ql_links_colours(term->links);
    const bool may_drop_row = term->offers_compression && colours == 3;
    const ql_pack_arguments arguments = {packed->steps, own_links(packed)->view, QL_DOUBLE,
                                         may_drop_row ? QL_TWO_ROWS : QL_WHOLE_LINKS, colours};
    ql_member_sums maxima;
    ql_run(lattice, &(ql_launch){.kernels = QL_OWN_KERNELS,
                                 .name = "survey_links",
                                 .arguments = &arguments,
                                 .members = QL_BOTH_PARITIES,
                                 .share_links = true,
                                 .maximum = true,
                                 .sums = &maxima});
    QL_TRY(ql_wait(lattice));
    double most[QL_MAX_SUMS];
    for (int i = 0; i < QL_MAX_SUMS; i++)
        most[i] = fmax(maxima.of[QL_EVEN][i], maxima.of[QL_ODD][i]);
    packed->largest = most[0] > 0 ? most[0] : 1;
    /* A CPU is slower at unpacking two 16-bit rows and crossing them than at reading three. */
    const bool on_cpu = lattice->device->kind == QL_DEVICE_CPU;
    for (int precision = 0; precision < 3; precision++)
        if (term->offers_compression && most[2] <= DBL_EPSILON * packed->largest)
            packed->smallest_form[precision] = QL_REAL_LINKS;
        else if (may_drop_row && !(on_cpu && precision == QL_HALF) &&
                 most[1] <= row_limit[precision] * packed->largest)
            packed->smallest_form[precision] = QL_TWO_ROWS;
    packed->surveyed = true;
    return QL_OK;
}

int ql_packed_form(const ql_packed_links *packed, ql_precision precision, bool all_rows)
{
    const int form = packed->smallest_form[precision];
    return form == QL_TWO_ROWS && all_rows ? QL_WHOLE_LINKS : form;
}

ql_status ql_pack_links(ql_packed_links *packed, const ql_stencil_term *term,
                        ql_precision precision, bool all_rows)
{
    if (!own_links(packed)->ready)
        QL_TRY(view_own_links(packed, term));
    if (!packed->surveyed && (precision != QL_DOUBLE || term->offers_compression))
        QL_TRY(survey(packed, term));
    const int form = ql_packed_form(packed, precision, all_rows);
    ql_link_copy *copy = &packed->copies[precision][form];
    if (copy->ready)
        return QL_OK;
    ql_lattice *lattice = ql_links_lattice(term->links);
    const size_t sites = lattice->geometry.first_ghost;
    const int colours = ql_links_colours(term->links), parts = form == QL_REAL_LINKS ? 1 : 2;
    const size_t site_bytes =
        4 * (sizeof(ql_number) >> precision) * colours * (form == QL_TWO_ROWS ? 2 : colours);
    QL_TRY(ql_ranks_doubt(lattice->ranks));
    copy->bytes = ql_link_field_bytes(sites, parts, site_bytes);
    if (!copy->memory)
        QL_TRY(ql_memory_allocate(lattice, copy->bytes, &copy->memory));
    copy->view = own_links(packed)->view;
    copy->view.largest = packed->largest;
    ql_link_field_split(sites, copy->memory, parts, site_bytes, copy->view.legs);
    const ql_pack_arguments arguments = {packed->steps, copy->view, precision, form, colours};
    ql_run_on_links(lattice, QL_OWN_KERNELS, "pack_links", &arguments, NULL);
    /* Either every rank has the copy or none counts it, so all of them do the same next time. */
    QL_TRY(ql_ranks_vote(lattice->ranks));
    copy->ready = true;
    return QL_OK;
}

void ql_packed_links_free(ql_lattice *lattice, ql_packed_links *packed)
{
    for (int precision = 0; precision < 3; precision++)
        for (int form = 0; form < 3; form++)
            ql_memory_recycle_modestly(lattice, packed->copies[precision][form].memory,
                                       packed->copies[precision][form].bytes);
}
