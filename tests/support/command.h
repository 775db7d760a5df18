/* Runs the `quarkline` command as a user would, in a scratch directory. */
#ifndef QL_TEST_COMMAND_H
#define QL_TEST_COMMAND_H

#include "tests/support/fixture.h"

#include <jansson.h>

/* For a suite's .init and .fini. */
void enter_scratch_directory(void);
void leave_scratch_directory(void);

typedef struct {
    int status;
    const char *output, *errors;
    json_t *json; /* the output, if it is exactly one object */
} outcome;

/* A shell command line, in which `quarkline` is the command under test. */
outcome shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define SUCCEEDS(...) expect_success(shell(__VA_ARGS__))
outcome expect_success(outcome run);

/* Exit status 2, a message with `text` in it, and nothing on standard output. */
void expect_refusal(outcome run, const char *text);

double number_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);

/* NUL-terminated. */
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *bytes, size_t size);

/* `shape` is as Python prints it. */
void save_array(const char *path, const char *shape, const void *numbers, size_t count);
void save_raw_array(const char *path, const char *header, const void *bytes, size_t size);

/* Checks that the file is complex128 in C order, and has `shape` unless that is NULL. */
number *load_array(const char *path, const char *shape, size_t *count);

#endif
