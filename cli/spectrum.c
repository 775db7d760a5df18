#include "cli/spectrum.h"

#include "cli/job_solver.h"

#include <math.h>
#include <quarkline/covariant.h>
#include <stdlib.h>
#include <string.h>

static const struct argp_option spectrum_options[] = {
    {NULL, 0, NULL, 0, "The source:", 2},
    {"source-type", OPTION_SOURCE_TYPE, "NAME", 0, "point, gaussian, wall or z2 (point)", 2},
    {"origin", OPTION_ORIGIN, "X,Y,Z,T", 0, "Where it lies (0,0,0,0)", 2},
    {"seed", OPTION_SEED, "S", 0, "For z2 (0)", 2},
    {"smear-sink", OPTION_SMEAR_SINK, NULL, 0, "Smear the sink, as gaussian does the source", 2},
    {"width", OPTION_WIDTH, "W", 0, "Of the smearing, exp(-r^2 / W^2) on unit links (3)", 2},
    {"smearing-steps", OPTION_SMEARING_STEPS, "N", 0, "Its steps (enough for the width)", 2},
    {NULL, 0, NULL, 0, "The correlators:", 4},
    {"slices", OPTION_SLICES, "x|y|z|t", 0, "The direction along which they run (t)", 4},
    {"momenta", OPTION_MOMENTA, "P,Q,R:...", 0,
     "Beside zero: in units of 2 pi / L, along the other three directions", 4},
    {"channels", OPTION_CHANNELS, "NAME,...", 0, "For the table, or all (pion,rho,nucleon)", 4},
    {"out", OPTION_OUT, "FILE", 0, "Where to write every channel, as .json or .npy", 4},
    {0}};

enum { POINT, GAUSSIAN, WALL, Z2 };
static const char *const source_names[] = {"point", "gaussian", "wall", "z2", NULL};

typedef struct {
    int source_type;
    ql_source source;
    double boundary[4], theta[4];
    bool smears_sink;
    ql_gaussian_smearing smearing;
    job_solves solves;
    correlators all;
    double complex *sums; /* as the library gives them */
} measurement;

static ql_status read_source(const cli_options *options, measurement *m)
{
    static const char *const directions[] = {"x", "y", "z", "t", NULL};
    double origin[4] = {0};
    m->all.direction = 3;
    QL_TRY(option_choice(options, OPTION_SLICES, directions, &m->all.direction));
    QL_TRY(option_choice(options, OPTION_SOURCE_TYPE, source_names, &m->source_type));
    QL_TRY(option_numbers(options, OPTION_ORIGIN, 4, origin));
    m->source = (ql_source){.kind = m->source_type == WALL ? QL_SOURCE_WALL
                                    : m->source_type == Z2 ? QL_SOURCE_Z2_WALL
                                                           : QL_SOURCE_POINT,
                            .direction = m->all.direction};
    for (int mu = 0; mu < 4; mu++) {
        QL_REQUIRE(origin[mu] == floor(origin[mu]) && fabs(origin[mu]) <= INT_MAX,
                   "--origin '%s': expected whole numbers", option_text(options, OPTION_ORIGIN));
        m->source.origin[mu] = (int)origin[mu];
    }
    QL_REQUIRE(m->source_type == Z2 || !option_text(options, OPTION_SEED),
               "--seed goes only with --source-type z2");
    return option_seed(options, OPTION_SEED, &m->source.seed);
}

/* The correlators depend on these as the operator does, so they must not reach it unseen. */
static ql_status read_phases(const cli_options *options, measurement *m)
{
    for (int i = 0; i < options->extra_setting_count; i++) {
        const char *name = options->extra_settings[i];
        QL_REQUIRE(strcmp(name, "boundary") != 0 && strcmp(name, "theta") != 0 &&
                       strcmp(name, "representation") != 0,
                   "spectrum needs --%s in place of --set %s", name, name);
    }
    m->boundary[3] = !option_text(options, OPTION_THETA);
    QL_TRY(option_numbers(options, OPTION_BOUNDARY, 4, m->boundary));
    return option_numbers(options, OPTION_THETA, 4, m->theta);
}

static ql_status read_smearing(cli_job *job, measurement *m)
{
    enum { WIDEST = 1000 };
    const cli_options *options = job->options;
    m->smears_sink = option_text(options, OPTION_SMEAR_SINK);
    job->keeps_links = m->smears_sink || m->source_type == GAUSSIAN;
    QL_REQUIRE(job->keeps_links || (!option_text(options, OPTION_WIDTH) &&
                                    !option_text(options, OPTION_SMEARING_STEPS)),
               "--width and --smearing-steps need --source-type gaussian or --smear-sink");
    QL_REQUIRE(!job->keeps_links || m->all.direction == 3,
               "smearing spreads along x, y and z, so it needs --slices t");
    m->smearing.width = 3;
    QL_TRY(option_numbers(options, OPTION_WIDTH, 1, &m->smearing.width));
    QL_REQUIRE(m->smearing.width > 0 && m->smearing.width <= WIDEST,
               "--width %g: it must be positive, and at most %d", m->smearing.width, WIDEST);
    /* With fewer steps the shortest waves would change sign at each. */
    m->smearing.steps = (int)ceil(3 * m->smearing.width * m->smearing.width);
    return option_integer(options, OPTION_SMEARING_STEPS, 1, &m->smearing.steps);
}

static ql_status read_momenta(const cli_options *options, measurement *m)
{
    const char *text = option_text(options, OPTION_MOMENTA), *at = text;
    correlators *all = &m->all;
    QL_REQUIRE(!text || m->source_type == POINT || m->source_type == GAUSSIAN,
               "--momenta needs a point or Gaussian source: a wall has only zero momentum");
    all->momenta = calloc(option_item_count(options, OPTION_MOMENTA) + 1UL, sizeof *all->momenta);
    QL_TRY(job_have_memory(options, all->momenta));
    all->momentum_count = 1;
    for (bool more = text; more; all->momentum_count++)
        for (int axis = 0; axis < 3; axis++) {
            char *end = NULL;
            const long p = strtol(at, &end, 10);
            more = *end;
            QL_REQUIRE(end != at && p > INT_MIN && p < INT_MAX &&
                           (axis < 2 ? *end == ',' : *end == ':' || !more),
                       "--momenta '%s': expected whole numbers in threes, as in 1,0,0:1,1,0", text);
            all->momenta[all->momentum_count].p[axis + (axis >= all->direction)] = (double)p;
            at = end + 1;
        }
    return QL_OK;
}

/* Noise cancels between two quarks but not among three, so it gives no nucleon. */
static ql_status list_channels(const cli_job *job, measurement *m)
{
    const ql_field_shape shape = ql_operator_field_shape(job->op);
    correlators *all = &m->all;
    all->staggered = m->source.corners = m->smearing.two_link = shape.spins == 1;
    all->slices = job->extents[all->direction];
    all->channels = !all->staggered && shape.colours == 3 && m->source_type != Z2 ? MOST_CHANNELS
                                                                                  : CHANNEL_NUCLEON;
    const size_t rows = (size_t)all->momentum_count * all->slices;
    all->values = calloc(rows * all->channels, sizeof *all->values);
    m->sums = calloc(rows * QL_GAMMA_COUNT, sizeof *m->sums);
    QL_TRY(job_have_memory(job->options, all->values && m->sums));
    return choose_shown_channels(job->options, all);
}

/* Smearing needs the operator's representation and boundary. */
static ql_status prepare_smearing_links(cli_job *job, const measurement *m)
{
    const char *representation = option_text(job->options, OPTION_REPRESENTATION);
    if (representation) {
        ql_links *represented = NULL;
        QL_TRY(ql_links_represent(job->links, representation, &represented));
        ql_links_destroy(job->links);
        job->links = represented;
    }
    return ql_links_apply_boundary(job->links, m->boundary);
}

static ql_status propagate(cli_job *job, measurement *m)
{
    ql_field_shape shape = ql_operator_field_shape(job->op);
    shape.count = job->sources = shape.spins * shape.colours;
    QL_TRY(ql_field_create(job->lattice, shape, &job->source));
    QL_TRY(ql_source_fill(job->source, m->source));
    if (job->keeps_links)
        QL_TRY(prepare_smearing_links(job, m));
    if (m->source_type == GAUSSIAN)
        QL_TRY(ql_covariant_smear(job->links, m->smearing, job->source));
    QL_TRY(job_create_solutions(job, QL_ALL_SITES, 0, &m->solves));
    QL_TRY(ql_solve(job->solver, job->result, job->source, m->solves.target, m->solves.results));
    return m->smears_sink ? ql_covariant_smear(job->links, m->smearing, job->result) : QL_OK;
}

/* Fills channels from `first` on. Slices before the source are those beyond the boundary, which
 * multiplies them by `wrap`. */
static ql_status correlate(const cli_job *job, measurement *m, ql_contraction kind,
                           const ql_momentum *momenta, int first, double complex wrap)
{
    const correlators *all = &m->all;
    ql_slice_contraction how = {.kind = kind,
                                .direction = all->direction,
                                .momentum_count = all->momentum_count,
                                .momenta = momenta};
    memcpy(how.origin, m->source.origin, sizeof how.origin);
    QL_TRY(ql_contract_slices(job->result, job->result, &how, (double *)m->sums));
    /* Noise stands for the mean of the point sources that it covers. */
    const double points =
        m->source_type == Z2 ? job_volume(job) / all->slices / (all->staggered ? 8 : 1) : 1;
    const double complex *sum = m->sums;
    for (int momentum = 0; momentum < all->momentum_count; momentum++)
        for (int slice = 0; slice < all->slices; slice++) {
            const int t = slice - how.origin[all->direction];
            for (int channel = 0; channel < ql_contraction_channels(kind); channel++)
                correlator(all, momentum, first + channel)[t < 0 ? t + all->slices : t] =
                    *sum++ * (t < 0 ? wrap : 1) / points;
        }
    return QL_OK;
}

/* Three quarks take the boundary's phase three times, which shifts the momenta that they can have.
 * A wave first gathers theta from the links on to the boundary. */
static ql_status correlate_nucleon(const cli_job *job, measurement *m)
{
    const correlators *all = &m->all;
    ql_momentum *momenta = calloc(all->momentum_count, sizeof *momenta);
    ql_status status = job_have_memory(job->options, momenta);
    double turns[4];
    for (int mu = 0; mu < 4; mu++) {
        turns[mu] = remainder(3 * (m->boundary[mu] + m->theta[mu]), 2);
        const double shift = 1.5 * m->theta[mu] - (mu == all->direction ? 0 : turns[mu] / 2);
        for (int i = 0; i < all->momentum_count && status == QL_OK; i++)
            momenta[i].p[mu] = all->momenta[i].p[mu] + shift;
    }
    if (status == QL_OK)
        status = correlate(job, m, QL_CONTRACT_NUCLEON, momenta, CHANNEL_NUCLEON,
                           cexp(I * M_PI * turns[all->direction]));
    free(momenta);
    return status;
}

static ql_status contract(const cli_job *job, measurement *m)
{
    const correlators *all = &m->all;
    QL_TRY(correlate(job, m, all->staggered ? QL_CONTRACT_STAGGERED_MESONS : QL_CONTRACT_MESONS,
                     all->momenta, 0, 1));
    for (int momentum = 0; momentum < all->momentum_count; momentum++)
        for (int mu = 0; mu < 4; mu++)
            for (int t = 0; mu != all->direction && t < all->slices; t++)
                correlator(all, momentum, CHANNEL_RHO)[t] +=
                    correlator(all, momentum, QL_GAMMA_X + mu)[t] / 3;
    return all->channels > CHANNEL_NUCLEON ? correlate_nucleon(job, m) : QL_OK;
}

static ql_status report(cli_job *job, const measurement *m, double contract_seconds)
{
    json_t *object = job_describe_solves(job, &m->solves);
    json_object_set_new(json_object_get(object, "seconds"), "contract",
                        json_real(contract_seconds));
    json_object_set_new(object, "lattice", report_extents(job->extents));
    json_object_set_new(object, "source_type", json_string(source_names[m->source_type]));
    json_object_set_new(object, "origin", report_extents(m->source.origin));
    describe_correlators(&m->all, object);
    const ql_status status = save_correlators(job->options, &m->all, object);
    if (status != QL_OK) {
        json_decref(object);
        return status;
    }
    print_correlators(job->options, &m->all);
    report_text(job->options, "contract    %.3f s\n", contract_seconds);
    job_report_solves(job, &m->solves, object);
    return QL_OK;
}

static ql_status measure(cli_job *job, measurement *m)
{
    QL_TRY(read_source(job->options, m));
    QL_TRY(read_phases(job->options, m));
    QL_TRY(read_smearing(job, m));
    QL_TRY(read_momenta(job->options, m));
    QL_TRY(job_create_solver(job, true, &m->solves));
    QL_TRY(list_channels(job, m));
    const double start = seconds_now();
    QL_TRY(propagate(job, m));
    const double solved = seconds_now();
    m->solves.solve_seconds = solved - start;
    QL_TRY(contract(job, m));
    const double contracted = seconds_now();
    QL_TRY(job_save_history(job));
    return report(job, m, contracted - solved);
}

static ql_status spectrum(cli_job *job)
{
    measurement m = {0};
    const ql_status status = measure(job, &m);
    free(m.solves.results);
    free(m.all.momenta);
    free(m.all.values);
    free(m.sums);
    return status;
}

static int run(const cli_options *options)
{
    return job_run(options, spectrum);
}

CLI_COMMAND spectrum_command = {
    .name = "spectrum",
    .help = "Solve for a propagator, and give correlators and effective masses\v"
            "Exit status: 0 converged; 1 not converged (the correlators are still given); 2 bad "
            "usage or input.\n\nExample:\n"
            "  quarkline spectrum --gauge q.milc --action wilson --kappa 0.153 \\\n"
            "      --source-type gaussian --momenta 1,0,0 --out spectrum.json",
    .options = spectrum_options,
    .takes_operator = true,
    .takes_solver = true,
    .run = run};
