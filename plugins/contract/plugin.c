#include "plugins/contract/channels.h"
#include "plugins/contract/slices.h"

#include <quarkline/plugin/contract.h>
#include <quarkline/plugin/slices.h>

/* Results beyond this size would only push the operands out of the cache. */
enum { CACHED_BYTES = 4 << 20 };

/* Returns the members that the field has from `first` on. */
static unsigned take_vectors(const ql_field *field, int first, int parity, ql_vectors *out)
{
    int member = 0;
    for (; member < QL_MAX_BATCH && first + member < ql_field_get_shape(field).count; member++)
        out->of[member] = ql_field_vector(field, first + member, parity);
    return (1U << member) - 1;
}

static site_arguments describe_sites(const ql_field *left, const ql_site_contraction *how)
{
    const ql_field_shape shape = ql_field_get_shape(left);
    const size_t site_bytes =
        (size_t)ql_contraction_channels(how->kind) * shape.count * (16 >> shape.precision);
    site_arguments a = {.spins = shape.spins,
                        .colours = shape.colours,
                        .lanes = ALL_LANES,
                        .accumulates = how->mode != QL_RESULT_STORE};
    a.stream = !a.accumulates && !how->on_one_slice &&
               ql_parity_bytes(ql_field_lattice(left), site_bytes) > CACHED_BYTES;
    for (int spin = 0; spin < SPINS; spin++) {
        a.left_spin[spin] = spin;
        a.factor[spin] = how->mode == QL_RESULT_SUBTRACT ? -1 : 1;
        if (how->kind == QL_CONTRACT_OPEN_SPIN_GAMMA5)
            a.factor[spin] *= gamma5_entry(how->basis, spin, &a.left_spin[spin]);
    }
    list_insertions(a.insertions);
    return a;
}

static ql_status contract_sites(ql_field *out, const ql_field *left, const ql_field *right,
                                const ql_site_contraction *how, unsigned parities)
{
    ql_lattice *lattice = ql_field_lattice(out);
    const ql_field_shape shape = ql_field_get_shape(out);
    site_arguments a = describe_sites(left, how);
    ql_launch launch = {.kernels = QL_OWN_KERNELS,
                        .name = how->kind == QL_CONTRACT_INNER        ? "contract_inner"
                                : how->kind == QL_CONTRACT_INSERTIONS ? "contract_insertions"
                                                                      : "contract_open_spin",
                        .precision = shape.precision,
                        .arguments = &a};
    for (int parity = 0; parity < 2; parity++)
        for (int first = 0; parities >> parity & 1 && first < shape.count; first += QL_MAX_BATCH) {
            launch.members = take_vectors(out, first, parity, &a.out);
            take_vectors(left, first, parity, &a.left);
            take_vectors(right, first, parity, &a.right);
            if (how->on_one_slice)
                QL_TRY(ql_run_on_slice(lattice, &launch, parity, 3, how->time_slice, &a.lanes));
            else
                ql_run(lattice, &launch);
        }
    return ql_wait(lattice);
}

static ql_status fill_source(ql_field *field, const ql_source *source, unsigned parities)
{
    ql_lattice *lattice = ql_field_lattice(field);
    const ql_field_shape shape = ql_field_get_shape(field);
    source_arguments a = {.lattice = ql_lattice_coordinates(lattice),
                          .source = *source,
                          .precision = shape.precision,
                          .numbers = shape.spins * shape.colours};
    for (a.parity = 0; a.parity < 2; a.parity++)
        for (a.first = 0; parities >> a.parity & 1 && a.first < shape.count;
             a.first += QL_MAX_BATCH)
            ql_run(lattice,
                   &(ql_launch){.kernels = QL_OWN_KERNELS,
                                .name = "fill_source",
                                .arguments = &a,
                                .members = take_vectors(field, a.first, a.parity, &a.out)});
    return ql_wait(lattice);
}

static const ql_contract_interface contract = {contract_sites, contract_slices, fill_source};
static const ql_interface interfaces[] = {{"contract", &contract}, {0}};

const ql_plugin quarkline_plugin = {QL_PLUGIN_MAGIC, QL_PLUGIN_ABI, "contract",
                                    "sources, contractions and correlators", interfaces};
