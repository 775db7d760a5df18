#ifndef QL_CONTRACT_SLICES_H
#define QL_CONTRACT_SLICES_H

#include <quarkline/contract.h>

ql_status contract_slices(const ql_field *left, const ql_field *right,
                          const ql_slice_contraction *how, double *out);

#endif
