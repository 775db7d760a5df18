/* Import and export. The layout is converted by a kernel, on whichever device holds the field. */
#ifndef QL_CORE_TRANSFER_H
#define QL_CORE_TRANSFER_H

#include "core/lattice.h"

typedef struct {
    const char *what; /* for messages */
    unsigned parities;
    ql_precision precision;
    int parts, numbers; /* as in ql_transfer_arguments */
    bool in_triples;
    int spins;
    ql_matrices field[4];
} ql_transfer;

ql_status ql_import(ql_lattice *lattice, const ql_transfer *to, const void *host,
                    ql_host_layout layout);
ql_status ql_export(ql_lattice *lattice, const ql_transfer *from, void *host,
                    ql_host_layout layout);

#endif
