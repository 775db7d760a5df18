/* Correlators and effective masses as a table, JSON or an array. */
#include "cli/effective_mass.h"
#include "cli/spectrum.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const channel_names[MOST_CHANNELS] = {
    "scalar",    "vector_x",  "vector_y", "vector_z",  "vector_t",     "pion",      "axial_x",
    "axial_y",   "axial_z",   "axial_t",  "tensor_xy", "tensor_xz",    "tensor_xt", "tensor_yz",
    "tensor_yt", "tensor_zt", "rho",      "nucleon",   "nucleon_minus"};

static ql_status find_channel(const correlators *all, const char *name, size_t length, int *out)
{
    char known[256] = "all";
    for (*out = 0; *out < all->channels; ++*out) {
        if (strlen(channel_names[*out]) == length && !strncmp(name, channel_names[*out], length))
            return QL_OK;
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, ", %s", channel_names[*out]);
    }
    return QL_FAIL(QL_ERROR_ARGUMENT, "--channels '%.*s': this action and source have %s",
                   (int)length, name, known);
}

ql_status choose_shown_channels(const cli_options *options, correlators *all)
{
    const char *text = option_text(options, OPTION_CHANNELS);
    if (!text)
        text = all->channels > CHANNEL_NUCLEON ? "pion,rho,nucleon" : "pion,rho";
    if (!strcmp(text, "all")) {
        for (; all->shown_count < all->channels; all->shown_count++)
            all->shown[all->shown_count] = all->shown_count;
        return QL_OK;
    }
    do {
        const size_t length = strcspn(text, ",");
        QL_REQUIRE(all->shown_count < MOST_CHANNELS, "--channels has too many names");
        QL_TRY(find_channel(all, text, length, &all->shown[all->shown_count++]));
        text += length;
    } while (*text++);
    return QL_OK;
}

/* A staggered correlator has a partner that alternates in sign, so it takes steps of two. */
static double effective_mass(const correlators *all, int momentum, int channel, int t)
{
    const double complex *values = correlator(all, momentum, channel);
    const int step = all->staggered ? 2 : 1;
    const double ratio = creal(values[t]) / creal(values[(t + step) % all->slices]);
    if (channel >= CHANNEL_NUCLEON)
        return t + step < all->slices ? exponential_mass(ratio, step) : NAN;
    return t + step <= all->slices ? periodic_mass(ratio, step, t, all->slices) : NAN;
}

static void print_row(const cli_options *options, const correlators *all, int momentum, int t)
{
    report_text(options, "%3d", t);
    for (int i = 0; i < all->shown_count; i++) {
        const double mass = effective_mass(all, momentum, all->shown[i], t);
        report_text(options, "  %13.6e", creal(correlator(all, momentum, all->shown[i])[t]));
        if (isnan(mass))
            report_text(options, " %7s", "-");
        else
            report_text(options, " %7.4f", mass);
    }
    report_text(options, "\n");
}

void print_correlators(const cli_options *options, const correlators *all)
{
    for (int momentum = 0; momentum < all->momentum_count; momentum++) {
        const double *p = all->momenta[momentum].p;
        if (all->momentum_count > 1)
            report_text(options, "momentum x=%g y=%g z=%g t=%g\n", p[0], p[1], p[2], p[3]);
        report_text(options, "%3c", "xyzt"[all->direction]);
        for (int i = 0; i < all->shown_count; i++)
            report_text(options, "  %13s %7s", channel_names[all->shown[i]],
                        momentum ? "energy" : "mass");
        report_text(options, "\n");
        for (int t = 0; t < all->slices; t++)
            print_row(options, all, momentum, t);
        report_text(options, "\n");
    }
}

static void describe_momentum(const correlators *all, int momentum, json_t *object)
{
    static const char *const keys[] = {"correlators", "imaginary_parts", "effective_masses"};
    for (int key = 0; key < 3; key++) {
        json_t *channels = json_object();
        for (int channel = 0; channel < all->channels; channel++) {
            json_t *series = json_array();
            for (int t = 0; t < all->slices; t++) {
                const double complex value = correlator(all, momentum, channel)[t];
                json_array_append_new(
                    series, report_number(key == 0   ? creal(value)
                                          : key == 1 ? cimag(value)
                                                     : effective_mass(all, momentum, channel, t)));
            }
            json_object_set_new(channels, channel_names[channel], series);
        }
        json_object_set_new(object, keys[key], channels);
    }
}

void describe_correlators(const correlators *all, json_t *object)
{
    json_t *names = json_array(), *moving = json_array();
    for (int channel = 0; channel < all->channels; channel++)
        json_array_append_new(names, json_string(channel_names[channel]));
    json_object_set_new(object, "slices", json_stringn(&"xyzt"[all->direction], 1));
    json_object_set_new(object, "channels", names);
    describe_momentum(all, 0, object);
    for (int momentum = 1; momentum < all->momentum_count; momentum++) {
        const double *p = all->momenta[momentum].p;
        json_t *entry =
            json_pack("{s[iiii]}", "momentum", (int)p[0], (int)p[1], (int)p[2], (int)p[3]);
        describe_momentum(all, momentum, entry);
        json_array_append_new(moving, entry);
    }
    json_object_set_new(object, "momenta", moving);
}

static ql_status write_array(output_file *file, const correlators *all)
{
    const npy_shape shape = {3, {all->momentum_count, all->channels, all->slices}};
    size_t offset = 0;
    QL_TRY(npy_write_header(file, &shape, &offset));
    return output_write(file, offset, all->values,
                        sizeof *all->values * all->momentum_count * all->channels * all->slices);
}

static ql_status write_json(output_file *file, const json_t *object)
{
    char *text = json_dumps(object, 0);
    if (!text)
        return QL_FAIL(QL_ERROR_MEMORY, "out of host memory");
    const size_t length = strlen(text);
    text[length] = '\n';
    const ql_status status = output_write(file, 0, text, length + 1);
    free(text);
    return status;
}

ql_status save_correlators(const cli_options *options, const correlators *all, const json_t *object)
{
    const char *path = option_text(options, OPTION_OUT);
    if (!path)
        return QL_OK;
    const char *extension = strrchr(path, '.');
    output_file file = {0};
    QL_TRY(output_open(options->ranks, path, &file));
    if (ql_ranks_own(options->ranks) > 0)
        return output_close(&file, QL_OK);
    return output_close(&file, extension && !strcasecmp(extension, ".json")
                                   ? write_json(&file, object)
                                   : write_array(&file, all));
}
