/* For the program that runs under mpirun. Criterion cannot, since it forks for each test. Every
 * rank makes the same whole-lattice data from one seed, and gives the library its own block of
 * that. */
#ifndef QL_TEST_WORLD_H
#define QL_TEST_WORLD_H

#include "tests/support/naive.h"

#include <quarkline/ranks.h>

typedef struct {
    box shape;
    ql_partition partition;
    int rank;
} world;

_Noreturn void give_up(const char *file, int line, const char *what, double value);

#define CHECK(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition, 0))
#define OK(call) CHECK((call) == QL_OK)
#define BELOW(value, limit) check_below(value, limit, __FILE__, __LINE__, #value)
void check_below(double value, double limit, const char *file, int line, const char *what);

/* The block's sites, lexicographic or in MILC's order. */
void *own_part(box shape, ql_block block, bool even_odd, const void *whole, size_t site_bytes);

/* The same on every rank. */
bool same_everywhere(const void *bytes, size_t size);

/* Defines a check that `rank_checks NAME` runs. */
void offer_check(const char *name, void (*run)(const world *));
#define RANK_CHECK(name)                                                                           \
    static void check_##name(const world *w);                                                      \
    __attribute__((constructor)) static void offer_##name(void)                                    \
    {                                                                                              \
        offer_check(#name, check_##name);                                                          \
    }                                                                                              \
    static void check_##name(const world *w)

#endif
