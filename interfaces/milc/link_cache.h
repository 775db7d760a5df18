/* The operator for MILC's fat and long links. MILC changes those in place without saying so (for
 * twists and boundary conditions), so the cache is keyed on their contents, read on every call. */
#ifndef QL_MILC_LINK_CACHE_H
#define QL_MILC_LINK_CACHE_H

#include "interfaces/milc/session.h"

#include <xxhash.h>

/* Whether two arrays of 72 reals a site differ, on any rank, from those that gave `key`, which is
 * then brought up to date. Either array may be NULL. Collective. */
bool milc_contents_changed(const milc_session *session, ql_host_layout layout, XXH128_hash_t *key,
                           const void *const arrays[2]);

/* `long_links` may be NULL. The operator lasts until the next call. */
ql_operator *milc_operator(const milc_session *session, ql_host_layout layout, const void *fat,
                           const void *long_links);

#endif
