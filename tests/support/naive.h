/* Slow operators on plain arrays, straight from the formulas. They share no code with the library.
 * Sites are lexicographic. Every array returned lives until the test's process ends. */
#ifndef QL_TEST_NAIVE_H
#define QL_TEST_NAIVE_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

typedef double complex number;

typedef struct {
    number e[3][3];
} matrix;

typedef struct {
    int extent[4];
} box;

void *allocate(size_t count, size_t size);
int volume_of(box lattice);
int coordinate(box lattice, int site, int mu);
int parity_of(box lattice, int site);
int neighbour(box lattice, int site, int mu, int distance);

void seed_random(unsigned seed);
double uniform(void);
box random_box(void); /* small, with extents from 2 to 10 */
number *random_numbers(size_t count);
matrix random_su3(double spread); /* near the unit matrix for a small spread */
matrix *random_links(box lattice, double spread);

matrix product(matrix a, matrix b);
matrix adjoint(matrix a);
matrix combined(number x, matrix a, number y, matrix b);
number trace(matrix a);

/* Steps are mu + 1 forward and -(mu + 1) backward. */
matrix path_product(box lattice, const matrix *links, int site, int length, const int *steps);

/* `phases` is "milc", "tifr" or NULL. */
matrix *with_phases(box lattice, const matrix *links, const char *phases, const double boundary[4]);

/* The weights are one-link, Naik, three-, five- and seven-staple, and Lepage. */
matrix *fat_links(box lattice, const matrix *links, const double weights[6]);
matrix *long_links(box lattice, const matrix *links, double weight);
matrix *projected_links(box lattice, const matrix *links);

extern const number gamma_matrices[4][4][4];

/* M = diagonal + H, on links that carry their phases. */
typedef struct {
    box lattice;
    int spins;
    double diagonal;
    const matrix *links, *long_links;
} naive_operator;

size_t vector_length(const naive_operator *op);
number *naive_hop(const naive_operator *op, bool dagger, const number *in);
number *naive_apply(const naive_operator *op, bool dagger, const number *in);
number *naive_schur(const naive_operator *op, bool dagger, double shift, const number *in);

/* A copy that is zero on the other parity. */
number *on_parity(const naive_operator *op, int parity, const number *in);
number *sum_of(size_t length, number a, const number *x, number b, const number *y);
number dot_product(size_t length, const number *x, const number *y);

/* |found - expected| / |expected|, for any size of the numbers. */
double relative_error(size_t length, const void *found, const void *expected);

#endif
