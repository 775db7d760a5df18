#include "tests/support/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch[] = "/tmp/quarkline-test-XXXXXX";

void enter_scratch_directory(void)
{
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
}

void leave_scratch_directory(void)
{
    char line[100];
    snprintf(line, sizeof line, "rm -r %s", scratch);
    cr_assert(chdir("/") == 0 && system(line) == 0);
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    cr_assert(file && fseek(file, 0, SEEK_END) == 0, "cannot read %s", path);
    const size_t length = ftell(file);
    char *bytes = allocate(length + 1, 1);
    rewind(file);
    cr_assert_eq(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

outcome shell(const char *format, ...)
{
    char command[4000], line[8000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "PATH='%s/bin':$PATH; (%s) >.output 2>.errors", BUILD_DIRECTORY,
             command);
    const int status = system(line);
    outcome run = {WEXITSTATUS(status), read_file(".output", NULL), read_file(".errors", NULL),
                   NULL};
    run.json = json_loads(run.output, 0, NULL);
    return run;
}

outcome expect_success(outcome run)
{
    cr_assert(run.status == 0 && !*run.errors, "status %d: %s", run.status, run.errors);
    return run;
}

void expect_refusal(outcome run, const char *text)
{
    cr_expect(run.status == 2 && strstr(run.errors, text) && !*run.output,
              "wanted '%s', got status %d: %s%s", text, run.status, run.errors, run.output);
}

double number_at(const json_t *object, const char *key)
{
    cr_assert(json_is_number(json_object_get(object, key)), "no number '%s'", key);
    return json_number_value(json_object_get(object, key));
}

const char *text_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    cr_assert(value, "no '%s'", key);
    return json_is_string(value) ? json_string_value(value)
                                 : json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
}

void save_raw_array(const char *path, const char *header, const void *bytes, size_t size)
{
    enum { DATA_AT = 256 };
    char *file = allocate(DATA_AT + size + 1, 1);
    sprintf(file, "\x93NUMPY\x01%c%c%c%-245s\n", 0, DATA_AT - 10, 0, header);
    memcpy(file + DATA_AT, bytes, size);
    write_file(path, file, DATA_AT + size);
}

void save_array(const char *path, const char *shape, const void *numbers, size_t count)
{
    char header[200];
    snprintf(header, sizeof header, "{'descr': '<c16', 'fortran_order': False, 'shape': %s, }",
             shape);
    save_raw_array(path, header, numbers, count * sizeof(number));
}

number *load_array(const char *path, const char *shape, size_t *count)
{
    size_t size = 0;
    char *file = read_file(path, &size);
    const size_t start = 10 + (unsigned char)file[8] + 256UL * (unsigned char)file[9];
    cr_assert(!memcmp(file, "\x93NUMPY\x01", 8) && start % 64 == 0 && file[start - 1] == '\n');
    file[start - 1] = '\0';
    cr_assert(strstr(file + 10, "'descr': '<c16', 'fortran_order': False"));
    cr_assert(!shape || strstr(file + 10, shape), "%s has the header %s", path, file + 10);
    if (count)
        *count = (size - start) / sizeof(number);
    return (number *)(file + start);
}
