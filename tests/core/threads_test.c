/* Several lattices in one process. */
#include "tests/support/fixture.h"

#include <pthread.h>
#include <quarkline/gauge.h>
#include <quarkline/monitor.h>
#include <stdlib.h>

typedef struct {
    box shape;
    const char *action, *bad_setting;
    double mass;
    ql_method method;
    const number *source;
    number *solution;
    pthread_barrier_t *barrier; /* or NULL */
    bool sound;
} task;

/* Criterion's assertions are for one thread, so this only keeps its outcome. */
static void *work(void *argument)
{
    task *t = argument;
    ql_lattice *lattice = NULL;
    ql_links *links = NULL;
    ql_operator *op = NULL;
    ql_solver *solver = NULL;
    ql_field *x = NULL, *b = NULL;
    ql_solve_result result = {0};
    bool failed = ql_lattice_create(t->shape.extent, QL_DEVICE_AUTO, &lattice) ||
                  ql_links_create(lattice, 3, &links) ||
                  ql_gauge_heat_bath(links, (ql_heat_bath){.beta = 6, .seed = 7});
    ql_setting settings[] = {
        {"links", .links = links}, {"mass", .value = {t->mass}}, {.name = t->bad_setting}, {0}};
    ql_operator_create(lattice, t->action, settings, &op);
    if (t->barrier)
        pthread_barrier_wait(t->barrier);
    failed |= !strstr(ql_last_error(), t->bad_setting);
    settings[2].name = NULL;
    failed = failed || ql_operator_create(lattice, t->action, settings, &op) ||
             ql_solver_create(op, &(ql_solver_options){.method = t->method}, &solver) ||
             ql_field_create(lattice, ql_operator_field_shape(op), &x) ||
             ql_field_create(lattice, ql_operator_field_shape(op), &b) ||
             ql_field_import(b, 0, t->source, (ql_host_layout){0}) ||
             ql_solve(solver, x, b, (ql_residual){1e-10, 0}, &result) ||
             ql_field_export(x, 0, t->solution, (ql_host_layout){0});
    t->sound = !failed && result.converged;
    ql_field_destroy(x);
    ql_field_destroy(b);
    ql_solver_destroy(solver);
    ql_operator_destroy(op);
    ql_links_destroy(links);
    ql_lattice_destroy(lattice);
    return NULL;
}

static void count_line(void *lines, ql_log_level level, const char *line)
{
    (void)level;
    (void)line;
    ++*(long *)lines;
}

Test(threads, lattices_on_threads_of_their_own_give_the_bits_that_they_give_alone)
{
    if (getenv("QL_TEST_EMULATED"))
        cr_skip_test("unlike a real driver, the emulated one serves a single thread");
    enum { TASKS = 4, NUMBERS = 12 * 256 };
    task tasks[TASKS] = {{{{4, 4, 4, 4}}, "wilson", "first", -0.2, .method = QL_METHOD_MULTIGRID},
                         {{{6, 2, 4, 4}}, "hisq", "second", .mass = 0.02},
                         {{{2, 4, 6, 4}}, "hisq", "third", .mass = 0.1},
                         {{{2, 6, 2, 10}}, "wilson", "fourth", .mass = 0.1}};
    long together = 0, alone = 0;
    pthread_t threads[TASKS];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, TASKS);
    ql_log_set_level(QL_LOG_DEBUG);
    ql_log_set_callback(count_line, &together);
    /* Together first, so that the threads also race to load the plugins. */
    for (int i = 0; i < TASKS; i++) {
        tasks[i].source = random_numbers(NUMBERS);
        tasks[i].solution = allocate(NUMBERS, sizeof(number));
        tasks[i].barrier = &barrier;
        cr_assert_eq(pthread_create(&threads[i], NULL, work, &tasks[i]), 0);
    }
    for (int i = 0; i < TASKS; i++)
        pthread_join(threads[i], NULL);
    ql_log_set_callback(count_line, &alone);
    for (int i = 0; i < TASKS; i++) {
        task again = tasks[i];
        again.solution = allocate(NUMBERS, sizeof(number));
        again.barrier = NULL;
        work(&again);
        cr_expect(tasks[i].sound && again.sound, "task %d", i);
        cr_expect_eq(relative_error(NUMBERS, tasks[i].solution, again.solution), 0, "task %d", i);
    }
    cr_expect(together == alone && alone > 100);
}

Test(threads, one_thread_can_take_two_lattices_in_turn_and_outlive_either)
{
    fixture f[2] = {make_fixture((box){{4, 2, 6, 4}}, (recipe){.action = "hisq", .mass = 0.2}),
                    make_fixture((box){{2, 6, 2, 2}}, (recipe){.action = "wilson", .mass = 0.2})};
    for (int turn = 0; turn < 4; turn++) {
        fixture *own = &f[turn % 2];
        const number *b = random_numbers(own->length);
        const number *x =
            solved(own, (ql_solver_options){0}, b, (ql_residual){1e-10, 0}, &(ql_solve_result){0});
        BELOW(relative_error(own->length, naive_apply(&own->naive, false, x), b), 1e-10);
        if (turn >= 2)
            destroy_fixture(own);
    }
}
