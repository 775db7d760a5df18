#include "api/checks.h"
#include "core/loader.h"

#include <math.h>
#include <quarkline/plugin/gauge.h>
#include <stdlib.h>

static ql_status load(bool has_arguments, const ql_gauge_interface **gauge)
{
    QL_REQUIRE(has_arguments, "a ql_gauge call was given NULL");
    return ql_plugin_interface("gauge", "gauge", (const void **)gauge);
}

ql_status ql_gauge_plaquette(const ql_links *links, ql_plaquette *out)
{
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load(links && out, &gauge);
    return ql_agree_on_links(links, status == QL_OK ? gauge->plaquette(links, out) : status);
}

ql_status ql_gauge_polyakov_loop(const ql_links *links, int direction, double trace[2])
{
    const ql_gauge_interface *gauge = NULL;
    if (links)
        QL_EXPECT_SAME(ql_links_lattice(links)->ranks, direction);
    const ql_status status = load(links && trace, &gauge);
    return ql_agree_on_links(links, status == QL_OK ? gauge->polyakov_loop(links, direction, trace)
                                                    : status);
}

ql_status ql_gauge_kinetic_energy(const ql_links *momenta, double *out)
{
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load(momenta && out, &gauge);
    return ql_agree_on_links(momenta,
                             status == QL_OK ? gauge->kinetic_energy(momenta, out) : status);
}

ql_status ql_gauge_reunitarise(ql_links *links)
{
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load(links, &gauge);
    return ql_agree_on_links(links, status == QL_OK ? gauge->reunitarise(links) : status);
}

ql_status ql_gauge_heat_bath(ql_links *links, ql_heat_bath sweep)
{
    if (links)
        QL_EXPECT_SAME(ql_links_lattice(links)->ranks, sweep.beta, (double)sweep.seed, sweep.sweep,
                       sweep.over_relaxations);
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load(links, &gauge);
    return ql_agree_on_links(links, status == QL_OK ? gauge->heat_bath(links, sweep) : status);
}

ql_status ql_gauge_rescale(ql_links *out, const ql_links *in, double factor, const double turns[4])
{
    static const double none[4];
    turns = turns ? turns : none;
    if (out)
        QL_EXPECT_SAME(ql_links_lattice(out)->ranks, factor, turns[0], turns[1], turns[2],
                       turns[3]);
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load(out && in, &gauge);
    return ql_agree_on_links(out,
                             status == QL_OK ? gauge->rescale(out, in, factor, turns) : status);
}

int ql_gauge_symanzik_loops(int kinds, const double *weights, ql_loop loops[QL_SYMANZIK_LOOPS])
{
    if (kinds < 1 || kinds > 3 || !weights || !loops)
        return 0;
    int count = 0;
    for (int8_t a = 1; a <= 4; a++)
        for (int8_t b = 1; b < a; b++)
            loops[count++] = (ql_loop){weights[0], 4, {a, b, (int8_t)-a, (int8_t)-b}};
    for (int8_t a = 1; a <= 4 && kinds > 1; a++)
        for (int8_t b = 1; b <= 4; b++)
            if (a != b)
                loops[count++] =
                    (ql_loop){weights[1], 6, {a, a, b, (int8_t)-a, (int8_t)-a, (int8_t)-b}};
    /* One loop round each diagonal of each cube. */
    static const int8_t cubes[4][3] = {{1, 2, 3}, {1, 2, 4}, {1, 3, 4}, {2, 3, 4}};
    for (int i = 0; i < 16 && kinds > 2; i++) {
        ql_loop *loop = &loops[count++];
        *loop = (ql_loop){.weight = weights[2], .length = 6};
        for (int k = 0; k < 6; k++)
            loop->steps[k] = (int8_t)(cubes[i / 4][k % 3] * ((k % 3 == i % 4) == (k < 3) ? -1 : 1));
    }
    return count;
}

static ql_status check_loop(const ql_lattice *lattice, int index, const ql_loop *loop)
{
    QL_REQUIRE(loop->length >= 1 && loop->length <= QL_MAX_LOOP_LENGTH,
               "loop %d has %d steps: it must have from 1 to %d", index, loop->length,
               QL_MAX_LOOP_LENGTH);
    QL_REQUIRE(isfinite(loop->weight), "the weight of loop %d is not finite", index);
    QL_EXPECT_SAME(lattice->ranks, loop->weight, loop->length);
    int end[4] = {0};
    for (int k = 0; k < loop->length; k++) {
        const int step = (int)loop->steps[k];
        QL_REQUIRE(step != 0 && abs(step) <= 4,
                   "step %d of loop %d is %d: it must be 1 to 4, or -1 to -4", k, index, step);
        QL_EXPECT_SAME(lattice->ranks, step);
        end[abs(step) - 1] += step / abs(step);
    }
    for (int mu = 0; mu < 4; mu++)
        QL_REQUIRE(end[mu] % lattice->grid.extents[mu] == 0,
                   "loop %d is not closed: it ends at %d along %c", index, end[mu], "xyzt"[mu]);
    return QL_OK;
}

static ql_status load_for_loops(bool has_arguments, const ql_links *links, int count,
                                const ql_loop *loops, const ql_gauge_interface **gauge)
{
    QL_TRY(load(has_arguments && links && (loops || count <= 0), gauge));
    QL_REQUIRE(count >= 0, "the number of loops is negative: %d", count);
    for (int i = 0; i < count; i++)
        QL_TRY(check_loop(ql_links_lattice(links), i, &loops[i]));
    return QL_OK;
}

ql_status ql_gauge_loop_traces(const ql_links *links, int count, const ql_loop *loops,
                               double *traces)
{
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load_for_loops(traces || count <= 0, links, count, loops, &gauge);
    return ql_agree_on_links(
        links, status == QL_OK ? gauge->loop_traces(links, count, loops, traces) : status);
}

ql_status ql_gauge_force(ql_links *momenta, const ql_links *links, int count, const ql_loop *loops,
                         double dt)
{
    if (momenta)
        QL_EXPECT_SAME(ql_links_lattice(momenta)->ranks, dt);
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load_for_loops(momenta, links, count, loops, &gauge);
    return ql_agree_on_links(
        momenta, status == QL_OK ? gauge->force(momenta, links, count, loops, dt) : status);
}

ql_status ql_gauge_update(ql_links *links, const ql_links *momenta, double dt,
                          ql_exponential exponential)
{
    if (links)
        QL_EXPECT_SAME(ql_links_lattice(links)->ranks, dt, exponential);
    const ql_gauge_interface *gauge = NULL;
    const ql_status status = load(links && momenta, &gauge);
    return ql_agree_on_links(links, status == QL_OK ? gauge->update(links, momenta, dt, exponential)
                                                    : status);
}
