/* Failing as the library does: with a status, and a message for ql_last_error(). */
#ifndef QUARKLINE_ERRORS_H
#define QUARKLINE_ERRORS_H

#include <quarkline/quarkline.h>

#ifdef __cplusplus
extern "C" {
#endif

QL_API void ql_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Leaves a message and gives `status`. */
#define QL_FAIL(status, ...) (ql_set_error(__VA_ARGS__), (status))

#define QL_TRY(call)                                                                               \
    do {                                                                                           \
        const ql_status ql_tried = (call);                                                         \
        if (ql_tried != QL_OK)                                                                     \
            return ql_tried;                                                                       \
    } while (0)

#define QL_REQUIRE(condition, ...)                                                                 \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return QL_FAIL(QL_ERROR_ARGUMENT, __VA_ARGS__);                                        \
    } while (0)

#ifdef __cplusplus
}
#endif
#endif
