/* The links of shifts and smearing. MILC changes them in place and reuses their addresses without
 * always saying so, so the copy is keyed on their contents, read on every call. */
#ifndef QL_MILC_SHIFT_LINKS_H
#define QL_MILC_SHIFT_LINKS_H

#include "interfaces/milc/session.h"

/* Up to date in the `directions` whose bit is set. They last until the next call. */
const ql_links *milc_shift_links(const milc_session *session, ql_host_layout layout,
                                 const void *host, unsigned directions);
void milc_forget_shift_links(void);

#endif
