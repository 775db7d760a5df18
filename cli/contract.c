#include "cli/job.h"

#include <quarkline/contract.h>
#include <string.h>

static const struct argp_option contract_options[] = {
    {NULL, 0, NULL, 0, "The fields, as .npy files:", 1},
    {"left", OPTION_LEFT, "FILE", 0, "X, of shape (T,Z,Y,X,4,d), or a batch of that", 1},
    {"right", OPTION_RIGHT, "FILE", 0, "Y, of the same shape and precision", 1},
    {"out", OPTION_OUT, "FILE", 0, "Where to write C, of shape (T,Z,Y,X,4,4)", 1},
    {"gamma-basis", OPTION_GAMMA_BASIS, "NAME", 0,
     "Of all three: degrand-rossi, hirep or ukqcd (degrand-rossi)", 1},
    {NULL, 0, NULL, 0, "The contraction:", 2},
    {"gamma5", OPTION_GAMMA5, NULL, 0, "Put g5 X for X", 2},
    {"insertions", OPTION_INSERTIONS, NULL, 0,
     "In place of open spins, X^+ G Y for the 16 matrices G, along one axis", 2},
    {"time-slice", OPTION_TIME_SLICE, "T", 0, "Only that slice, without the time axis", 2},
    {0}};

enum { VECTOR_AXES = 6 };

typedef struct {
    const char *path;
    input_file file;
    npy_array array;
    ql_field *field;
} operand;

static ql_status read_request(cli_job *job, ql_site_contraction *how)
{
    const cli_options *options = job->options;
    QL_TRY(option_require(options, OPTION_LEFT));
    QL_TRY(option_require(options, OPTION_RIGHT));
    QL_TRY(option_require(options, OPTION_OUT));
    QL_TRY(job_read_basis(job));
    const bool gamma5 = option_text(options, OPTION_GAMMA5);
    *how = (ql_site_contraction){.kind = QL_CONTRACT_INSERTIONS,
                                 .on_one_slice = option_text(options, OPTION_TIME_SLICE),
                                 .time_slice = EVERY_SLICE};
    QL_TRY(option_integer(options, OPTION_TIME_SLICE, 0, &how->time_slice));
    if (option_text(options, OPTION_INSERTIONS)) {
        QL_REQUIRE(!gamma5, "--gamma5 does not go with --insertions, which has g5 among its 16");
        return QL_OK;
    }
    /* Open spins stay in the files' basis if nothing is converted. */
    how->kind = gamma5 ? QL_CONTRACT_OPEN_SPIN_GAMMA5 : QL_CONTRACT_OPEN_SPIN;
    how->basis = job->basis;
    job->basis = QL_BASIS_DEGRAND_ROSSI;
    return QL_OK;
}

static ql_status open_operands(operand operands[2])
{
    char text[2][NPY_SHAPE_TEXT];
    for (int i = 0; i < 2; i++) {
        QL_TRY(input_open(operands[i].path, &operands[i].file));
        QL_TRY(npy_open(&operands[i].file, &operands[i].array));
        const npy_shape *shape = &operands[i].array.shape;
        npy_shape_text(shape, text[i]);
        QL_REQUIRE((shape->axes == VECTOR_AXES || shape->axes == VECTOR_AXES + 1) &&
                       shape->size[shape->axes - 2] == 4,
                   "%s has shape %s, but a Wilson field has (T, Z, Y, X, 4, d), or a batch of that",
                   operands[i].path, text[i]);
    }
    const operand *left = &operands[0], *right = &operands[1];
    QL_REQUIRE(!strcmp(text[0], text[1]), "the fields differ in shape: %s has %s, and %s has %s",
               left->path, text[0], right->path, text[1]);
    QL_REQUIRE(left->array.precision == right->array.precision,
               "the fields differ in precision: %s is complex%d, and %s is complex%d", left->path,
               128 >> left->array.precision, right->path, 128 >> right->array.precision);
    return QL_OK;
}

static npy_shape result_shape(const cli_job *job, const ql_site_contraction *how)
{
    npy_shape shape = {0};
    if (job->batched)
        shape.size[shape.axes++] = job->sources;
    for (int mu = how->on_one_slice ? 2 : 3; mu >= 0; mu--)
        shape.size[shape.axes++] = job->extents[mu];
    if (how->kind != QL_CONTRACT_INSERTIONS)
        shape.size[shape.axes++] = 4;
    shape.size[shape.axes++] = how->kind == QL_CONTRACT_INSERTIONS ? QL_GAMMA_COUNT : 4;
    return shape;
}

static ql_status contract_operands(cli_job *job, operand operands[2])
{
    ql_site_contraction how;
    QL_TRY(read_request(job, &how));
    QL_TRY(ql_ranks_agree(job->options->ranks, open_operands(operands)));
    const npy_shape *given = &operands[0].array.shape;
    job->batched = given->axes > VECTOR_AXES;
    job->sources = job->batched ? given->size[0] : 1;
    for (int mu = 0; mu < 4; mu++)
        job->extents[mu] = given->size[job->batched + 3 - mu];
    QL_TRY(job_create_lattice(job));
    const ql_field_shape shape = {4, given->size[given->axes - 1], job->sources, QL_ALL_SITES,
                                  QL_DOUBLE};
    for (operand *each = operands; each < operands + 2; each++) {
        QL_TRY(about_file(each->path, ql_field_create(job->lattice, shape, &each->field)));
        QL_TRY(job_import_field(job, each->field, each->path, &each->array));
    }
    QL_TRY(ql_field_create(
        job->lattice, (ql_field_shape){1, QL_GAMMA_COUNT, job->sources, QL_ALL_SITES, QL_DOUBLE},
        &job->result));
    QL_TRY(ql_contract_sites(job->result, operands[0].field, operands[1].field, how));
    job->basis = QL_BASIS_DEGRAND_ROSSI; /* channels are not converted */
    const npy_shape written = result_shape(job, &how);
    QL_TRY(job_write_array(job, &written, how.time_slice));
    report_run(job->options, job->lattice, json_object());
    return QL_OK;
}

static ql_status contract(cli_job *job)
{
    operand operands[2] = {{.path = option_text(job->options, OPTION_LEFT)},
                           {.path = option_text(job->options, OPTION_RIGHT)}};
    const ql_status status = contract_operands(job, operands);
    for (int i = 0; i < 2; i++) {
        ql_field_destroy(operands[i].field);
        input_close(&operands[i].file);
    }
    return status;
}

static int run(const cli_options *options)
{
    return job_run(options, contract);
}

CLI_COMMAND contract_command = {
    .name = "contract",
    .help = "Contract two Wilson fields over colour, site by site\v"
            "C_ab = sum over c of conj(X_ac) Y_bc.\n\nExample:\n"
            "  quarkline contract --left x.npy --right y.npy --out c.npy --gamma5",
    .options = contract_options,
    .run = run};
