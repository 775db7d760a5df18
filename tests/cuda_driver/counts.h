/* What the emulated driver has been asked to do, for tests to find with dlsym. */
#ifndef QL_TEST_EMULATED_COUNTS_H
#define QL_TEST_EMULATED_COUNTS_H

typedef struct {
    long launches, replays, captures; /* a capture's launches are not counted */
    long kernels;                     /* queued by either */
    long waits, allocations, bytes_uploaded, bytes_downloaded;
    long link_conversions;  /* launches of pack_links */
    long hops_by_warps[33]; /* launches of hops, by the warps in a block */
} emulated_counts;

#endif
