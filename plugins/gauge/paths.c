/* Turns paths into programs for the kernel walk_paths. Where a walk would go too deep, or beyond
 * the ghosts of this rank, the rest of its branch is first summed into a field of its own, and that
 * is shared. */
#include "plugins/gauge/paths.h"

#include "plugins/gauge/arguments.h"

#include <stdlib.h>
#include <string.h>

/* A branch from the root has at most this many paths, which bounds its part of a program. */
enum { BRANCH_PATHS = 8, BRANCH_INSTRUCTIONS = BRANCH_PATHS * (2 * PATH_LEVELS + 1) };

/* Sorted paths that agree in their first `done` legs, and all go on. */
typedef struct {
    const gauge_path *paths;
    size_t count;
    int done;
} path_tree;

typedef struct {
    path_walker *walker;
    path_arguments arguments;
    int weights, fields;
} path_program;

typedef struct {
    int along[4];
} displacement;

ql_status path_walker_open(const ql_links *links, path_walker *walker)
{
    ql_lattice *lattice = ql_links_lattice(links);
    *walker = (path_walker){.pool.lattice = lattice, .split = ql_split_directions(lattice)};
    ql_links_read(links, walker->links);
    QL_TRY(ql_lattice_steps(lattice, 1, &walker->steps));
    return ql_links_share_edges(links);
}

static displacement stepped(displacement from, int leg)
{
    from.along[leg % QL_BACKWARD] += leg < QL_BACKWARD ? 1 : -1;
    return from;
}

/* The steps of one sign in the directions that are split. */
static int split_steps(unsigned split, displacement to, int sign)
{
    int steps = 0;
    for (int mu = 0; mu < 4; mu++)
        steps += split >> mu & 1 && sign * to.along[mu] > 0 ? sign * to.along[mu] : 0;
    return steps;
}

/* Ghosts lie one step back, up to three straight forward, or one back and one forward. */
static bool has_ghosts(unsigned split, displacement to)
{
    const int forward = split_steps(split, to, 1), backward = split_steps(split, to, -1);
    for (int mu = 0; mu < 4; mu++)
        if (split >> mu & 1 && to.along[mu] == forward && backward == 0)
            return forward <= 3;
    return forward == 0 ? backward <= 1 : forward == 1 && backward == 1;
}

/* Takes from the tree one path that ends with its next leg, or those that go on after it. */
static path_tree next_branch(path_tree *tree)
{
    const gauge_path *first = tree->paths;
    path_tree branch = {first, 1, tree->done + 1};
    while (first->length > branch.done && branch.count < tree->count &&
           branch.count < BRANCH_PATHS &&
           first[branch.count].legs[tree->done] == first->legs[tree->done])
        branch.count++;
    tree->paths += branch.count;
    tree->count -= branch.count;
    return branch;
}

/* Such a link lies at its start, so its end need not be reached. */
static bool is_last_link_forward(const gauge_path *path, int k)
{
    return k + 1 == path->length && path->legs[k] < QL_BACKWARD;
}

static bool can_walk_on(const path_walker *walker, path_tree tree, int level, displacement at)
{
    for (size_t i = 0; i < tree.count; i++) {
        const int leg = tree.paths[i].legs[tree.done];
        const bool ends = tree.paths[i].length == tree.done + 1;
        if (!ends && level + 1 == PATH_LEVELS)
            return false;
        if (!is_last_link_forward(&tree.paths[i], tree.done) &&
            !has_ghosts(walker->split, stepped(at, leg)))
            return false;
    }
    return true;
}

/* Whether the branch is one path whose end, from its last common leg on, the kernel takes at once.
 */
static bool is_line(const path_walker *walker, path_tree branch, displacement at)
{
    const gauge_path *path = branch.paths;
    if (branch.count > 1 || path->length - branch.done >= PATH_LINE)
        return false;
    for (int k = branch.done - 1; k < path->length; k++) {
        at = stepped(at, path->legs[k]);
        if (!is_last_link_forward(path, k) && !has_ghosts(walker->split, at))
            return false;
    }
    return true;
}

static void emit(path_program *program, path_instruction instruction)
{
    program->arguments.program[program->arguments.length++] = instruction;
}

static ql_status evaluate(path_walker *walker, path_tree tree, ql_matrices *out, double *trace);

/* NOLINTBEGIN(misc-no-recursion): no deeper than a path is long */
static ql_status emit_branch(path_program *program, path_tree branch, int level, displacement from,
                             bool adds)
{
    path_walker *walker = program->walker;
    const int leg = branch.paths->legs[branch.done - 1];
    if (is_line(walker, branch, from)) {
        path_instruction line = {PATH_ADD_LINE, program->weights,
                                 branch.paths->length - branch.done + 1, .adds = adds};
        memcpy(line.legs, &branch.paths->legs[branch.done - 1], line.length);
        program->arguments.weights[program->weights++] = branch.paths->weight;
        emit(program, line);
        return QL_OK;
    }
    const displacement at = stepped(from, leg);
    emit(program, (path_instruction){PATH_DESCEND, .legs = {leg}});
    if (can_walk_on(walker, branch, level + 1, at)) {
        for (bool later = false; branch.count; later = true)
            QL_TRY(emit_branch(program, next_branch(&branch), level + 1, at, later));
    } else {
        ql_matrices *field = &program->arguments.fields[program->fields];
        QL_TRY(evaluate(walker, branch, field, NULL));
        QL_TRY(ql_share_within(walker->pool.lattice, field, 1,
                               split_steps(walker->split, at, 1) +
                                   split_steps(walker->split, at, -1)));
        emit(program, (path_instruction){PATH_LOAD_FIELD, .index = program->fields++});
    }
    emit(program, (path_instruction){PATH_ASCEND, .legs = {leg}, .adds = adds});
    return QL_OK;
}

static bool has_room(const path_program *program)
{
    return program->arguments.length + BRANCH_INSTRUCTIONS <= PATH_INSTRUCTIONS &&
           program->weights + BRANCH_PATHS <= PATH_WEIGHTS &&
           program->fields + BRANCH_PATHS <= PATH_FIELDS;
}

/* Gives either a field, or the trace of a tree that is one path. */
static ql_status evaluate(path_walker *walker, path_tree tree, ql_matrices *out, double *trace)
{
    bool accumulates = false;
    do {
        path_program program = {walker, {.steps = walker->steps, .accumulates = accumulates}, 0, 0};
        memcpy(program.arguments.links, walker->links, sizeof walker->links);
        while (tree.count && has_room(&program))
            QL_TRY(emit_branch(&program, next_branch(&tree), 0, (displacement){{0}}, true));
        if (out && !accumulates)
            QL_TRY(ql_matrix_pool_take(&walker->pool, out));
        if (out)
            program.arguments.out = *out;
        ql_run_on_links(walker->pool.lattice, QL_OWN_KERNELS, "walk_paths", &program.arguments,
                        trace);
        for (int i = 0; i < program.fields; i++)
            ql_matrix_pool_give_back(&walker->pool, program.arguments.fields[i]);
        accumulates = true;
    } while (tree.count);
    return QL_OK;
}
/* NOLINTEND(misc-no-recursion) */

/* A path comes before those that continue it. */
static int compare_paths(const void *first, const void *second)
{
    const gauge_path *a = first, *b = second;
    const int order = memcmp(a->legs, b->legs, a->length < b->length ? a->length : b->length);
    return order                    ? order
           : a->length != b->length ? a->length - b->length
                                    : (a->weight > b->weight) - (a->weight < b->weight);
}

ql_status sum_paths(path_walker *walker, gauge_path *paths, size_t count, ql_matrices *out)
{
    qsort(paths, count, sizeof *paths, compare_paths);
    return evaluate(walker, (path_tree){paths, count, 0}, out, NULL);
}

ql_status trace_path(path_walker *walker, const gauge_path *path, double trace[2])
{
    double sums[QL_MAX_SUMS];
    QL_TRY(evaluate(walker, (path_tree){path, 1, 0}, NULL, sums));
    memcpy(trace, sums, 2 * sizeof *trace);
    return QL_OK;
}
