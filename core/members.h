/* Sets of batch members, as bits of an unsigned. */
#ifndef QL_CORE_MEMBERS_H
#define QL_CORE_MEMBERS_H

#include <quarkline/kernel/arguments.h>

static inline bool ql_has(unsigned members, int member)
{
    return members >> member & 1;
}

static inline unsigned ql_first_members(int count)
{
    return (1U << count) - 1;
}

/* The lowest member from `from` up, or QL_MAX_BATCH. */
static inline int ql_next_member(unsigned members, int from)
{
    while (from < QL_MAX_BATCH && !ql_has(members, from))
        from++;
    return from;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is being declared */
#define QL_FOR_MEMBERS(member, members)                                                            \
    for (int member = ql_next_member(members, 0); (member) < QL_MAX_BATCH;                         \
         (member) = ql_next_member(members, (member) + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
