/* The lengths of the arrays in the parameter types, and the version of QUDA that they follow. */
#ifndef QUDA_CONSTANTS_H
#define QUDA_CONSTANTS_H

#define QUDA_VERSION_MAJOR 1
#define QUDA_VERSION_MINOR 1
#define QUDA_VERSION_SUBMINOR 0

#define QUDA_MAX_DIM 6
#define QUDA_MAX_DWF_LS 32
#define QUDA_MAX_MULTI_SHIFT 32
#define QUDA_MAX_MULTI_SRC 128

#endif
