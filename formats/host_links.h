/* A rank's links in host memory, on their way from a file or to one. */
#ifndef QL_FORMATS_HOST_LINKS_H
#define QL_FORMATS_HOST_LINKS_H

#include "formats/gauge_file.h"

/* Which of the file's links, counting from 0, is U_mu(x). */
typedef size_t link_locator(const int extents[4], const int x[4], int mu);

/* `locate` is NULL for lexicographic sites with directions in the order x, y, z, t. */
ql_status host_links_read(const gauge_file *gauge, link_locator *locate, ql_block block,
                          host_block *out);

/* The mean over every rank's links of Re tr / N. Collective. */
ql_status host_links_trace(ql_ranks *ranks, const host_block *links, ql_block block, int colours,
                           double *out);

/* Refuses numbers that overflowed when they were rounded. */
ql_status host_links_check_singles(const float *reals, size_t count);

/* For the formats whose sites run z, y, x, t from fastest to slowest. */
static inline size_t site_with_z_fastest(const int extents[4], const int x[4])
{
    return x[2] + extents[2] * (x[1] + extents[1] * (x[0] + extents[0] * (size_t)x[3]));
}

#endif
