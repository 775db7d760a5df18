#include "formats/gauge_format.h"
#include "formats/host_links.h"

#include <math.h>
#include <stdlib.h>

/* The last two have no magic number, only a plausible header. */
static const gauge_format *const formats[] = {
    &npy_format, &milc_format, &ildg_format, &nersc_format, &openqcd_format, &hirep_format, NULL};

const char *const writable_formats[] = {"npy", "milc", "ildg", "nersc", NULL};

ql_status gauge_file_parse(input_file file, gauge_file *out)
{
    const gauge_format *const *format = formats;
    while (*format && !(*format)->recognise(&file))
        format++;
    *out = (gauge_file){.format = *format, .file = file};
    QL_REQUIRE(*format,
               "%s is not a gauge file in a known format (MILC, ILDG, SciDAC, NERSC, openQCD, "
               "HiRep or .npy)%s",
               file.path,
               file.size > 1 && !memcmp(file.bytes, "\x1f\x8b", 2) ? "; gunzip it first" : "");
    out->name = out->format->name;
    return out->format->read_header(out);
}

ql_status gauge_file_open(ql_ranks *ranks, const char *path, gauge_file *out)
{
    input_file file;
    *out = (gauge_file){0};
    const ql_status status = input_open(path, &file);
    return ql_ranks_agree(ranks, status == QL_OK ? gauge_file_parse(file, out) : status);
}

static ql_status verify_mean(const gauge_file *gauge, const char *name, stored_mean mean,
                             double measured, const char *advice)
{
    QL_REQUIRE(!mean.stored || fabs(measured - mean.value) <= mean.tolerance,
               "%s is damaged: its links have the %s %.13g, but it says %.13g%s", gauge->file.path,
               name, measured, mean.value, advice);
    return QL_OK;
}

ql_status gauge_file_verify_plaquette(const gauge_file *gauge, double measured)
{
    return verify_mean(gauge, "plaquette", gauge->plaquette, measured,
                       " (if its boundaries are not periodic, use convert --ignore-plaquette)");
}

ql_status gauge_file_read(ql_ranks *ranks, const gauge_file *gauge, ql_block block, host_block *out)
{
    *out = (host_block){0};
    QL_TRY(ql_ranks_agree(ranks, gauge->format->read_links(ranks, gauge, block, out)));
    double trace = 0;
    if (gauge->link_trace.stored)
        QL_TRY(host_links_trace(ranks, out, block, gauge->colours, &trace));
    return verify_mean(gauge, "link trace", gauge->link_trace, trace, "");
}

static const gauge_format *format_named(const char *name)
{
    const gauge_format *const *format = formats;
    while (strcmp((*format)->name, name) != 0)
        format++;
    return *format;
}

bool gauge_format_stores_plaquette(const char *format)
{
    return format_named(format)->written.with_means;
}

static ql_status export_links(ql_ranks *ranks, const gauge_format *format, const ql_links *links,
                              host_block *host, gauge_output *out)
{
    const ql_precision precision = format->written.precision;
    const size_t reals = 8UL * out->colours * out->colours,
                 count = reals * block_volume(out->block);
    QL_TRY(ql_ranks_agree(ranks, host_block_allocate(out->block, reals, precision, host)));
    QL_TRY(ql_links_export(links, host->copy, (ql_host_layout){.precision = precision}));
    if (precision == QL_SINGLE)
        QL_TRY(ql_ranks_agree(ranks, host_links_check_singles(host->data, count)));
    if (format->written.with_means)
        QL_TRY(host_links_trace(ranks, host, out->block, out->colours, &out->link_trace));
    copy_reals(host->copy, host->data, count, precision, format->written.swapped);
    out->own =
        packed_field(host->data, out->block.extents, reals, precision, format->written.swapped);
    return QL_OK;
}

ql_status gauge_file_write(ql_ranks *ranks, const char *path, const char *format_name,
                           const int extents[4], const ql_links *links, double plaquette)
{
    const gauge_format *format = format_named(format_name);
    gauge_output out = {.extents = extents,
                        .colours = ql_links_colours(links),
                        .plaquette = plaquette,
                        .block = ql_lattice_block(ql_links_lattice(links))};
    QL_REQUIRE(!format->written.only_colours || format->written.only_colours == out.colours,
               "cannot write %s: the %s format holds links of %d colours, not %d", path,
               format->name, format->written.only_colours, out.colours);
    QL_REQUIRE(!format->written.with_means || isfinite(plaquette),
               "cannot write %s: the links are too large to have a finite plaquette", path);
    host_block host = {0};
    output_file file;
    ql_status status = export_links(ranks, format, links, &host, &out);
    if (status == QL_OK)
        status = output_open(ranks, path, &file);
    if (status == QL_OK)
        status = output_close(&file, format->write(&file, &out));
    free(host.copy);
    return status;
}
