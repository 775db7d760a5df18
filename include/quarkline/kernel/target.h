/* Picks the arithmetic and the target that the build asks for.
 *
 * A kernel source is compiled once for each storage precision (QL_STORAGE_BITS) and target. Each
 * target header supplies ql_real, holding one number for each of QL_WIDTH neighbouring sites, a few
 * operations on it, the addressing of fields, and the loop over sites. */
#ifndef QUARKLINE_KERNEL_TARGET_H
#define QUARKLINE_KERNEL_TARGET_H

#include <math.h>
#include <quarkline/kernel/arguments.h>

#if QL_STORAGE_BITS == 64
#define QL_STORED QL_DOUBLE
#define QL_COMPUTED QL_DOUBLE
typedef double ql_scalar;
#else
#define QL_STORED (QL_STORAGE_BITS == 32 ? QL_SINGLE : QL_HALF)
#define QL_COMPUTED QL_SINGLE
typedef float ql_scalar;
#endif

#ifndef QL_COLOURS
#define QL_COLOURS 3
#endif

/* A loop with constant bounds, always unrolled so that arrays stay in registers. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is being declared */
#define QL_UNROLLED(index, count) QL_UNROLL for (int index = 0; (index) < (count); (index)++)

/* The same on a GPU, but never unrolled on a CPU, where that would crowd the instruction cache. */
/* NOLINTBEGIN(bugprone-macro-parentheses): likewise */
#define QL_LOOPED(index, count)                                                                    \
    QL_UNROLL_ON_GPU for (int index = 0; (index) < ql_unknown(count); (index)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The parts of a site's work: a CPU takes them in turn, and a GPU gives each a thread. */
/* NOLINTBEGIN(bugprone-macro-parentheses): likewise */
#define QL_FOR_PARTS(index, count, work)                                                           \
    for (int index = QL_FIRST_PART(work); (index) < (count); (index) += QL_WIDTH > 1 ? 1 : (count))
/* NOLINTEND(bugprone-macro-parentheses) */

#if defined(__CUDACC__) || defined(QL_EMULATED_GPU)
#include <quarkline/kernel/target_gpu.h>
#else
#include <quarkline/kernel/target_cpu.h>
#endif

/* Work space whose size is known only at run time. QL_ROOM(name, numbers, workspace, site) declares
 * one: on a CPU's stack, or for a GPU in a field of that many numbers a site. */
typedef struct {
    ql_complex *start;
    int stride;
} ql_room;

QL_INLINE ql_complex *ql_in_room(ql_room room, int index)
{
    return room.start + index * room.stride;
}

QL_INLINE ql_room ql_room_from(ql_room room, int index)
{
    room.start = ql_in_room(room, index);
    return room;
}

/* Each makes a launchable kernel of `void name(const type *, ql_work, ql_sums *)`. The first
 * `count` sums are added up over sites, or for QL_MAX_KERNEL their maximum is taken. */
#define QL_KERNEL(name, type, count) QL_DEFINE_KERNEL(name, type, count, false)
#define QL_MAX_KERNEL(name, type, count) QL_DEFINE_KERNEL(name, type, count, true)

#endif
