/* Reads bytes as a gauge file. libFuzzer calls this, and so does the mutation test. */
#ifndef QL_TEST_FUZZ_TARGET_H
#define QL_TEST_FUZZ_TARGET_H

#include <quarkline/quarkline.h>

/* Aborts on a refusal that does not name the file. */
ql_status read_as_gauge_file(const void *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
