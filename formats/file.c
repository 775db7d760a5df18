#include "formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static ql_status system_error(const char *doing, const char *path)
{
    return QL_FAIL(QL_ERROR_ARGUMENT, "cannot %s %s: %s", doing, path, strerror(errno));
}

static ql_status map(int descriptor, input_file *file)
{
    struct stat about;
    if (fstat(descriptor, &about) != 0)
        return system_error("read", file->path);
    QL_REQUIRE(S_ISREG(about.st_mode), "%s is %s", file->path,
               S_ISDIR(about.st_mode) ? "a directory" : "not a regular file");
    QL_REQUIRE(about.st_size > 0, "%s is empty", file->path);
    void *bytes = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return system_error("read", file->path);
    file->bytes = bytes;
    file->size = (size_t)about.st_size;
    return QL_OK;
}

ql_status input_open(const char *path, input_file *out)
{
    *out = (input_file){.path = path};
    /* Without O_NONBLOCK a named pipe would hang here, before it could be refused. */
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return system_error("open", path);
    const ql_status status = map(descriptor, out);
    close(descriptor);
    return status;
}

void input_close(input_file *file)
{
    if (file->bytes)
        munmap(file->bytes, file->size);
    file->bytes = NULL;
}

ql_status input_check_size(const input_file *file, double expected)
{
    QL_REQUIRE((double)file->size == expected,
               "%s is %s: its size is %zu bytes, but its header calls for %.0f", file->path,
               (double)file->size < expected ? "truncated" : "too long", file->size, expected);
    return QL_OK;
}

/* A process has one output at a time. */
static const char *volatile unfinished_draft;

static void remove_draft_and_end(int signal_number)
{
    if (unfinished_draft)
        unlink(unfinished_draft);
    raise(signal_number);
}

/* Signals that are ignored, or that someone else handles, are left alone. */
static void remove_when_stopped(const char *draft)
{
    const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction removal = {.sa_handler = remove_draft_and_end, .sa_flags = SA_RESETHAND};
    unfinished_draft = draft;
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++) {
        struct sigaction present;
        if (sigaction(signals[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(signals[i], &removal, NULL);
    }
}

static ql_status create_draft(output_file *out)
{
    const char *path = out->path;
    QL_REQUIRE(*path && strlen(path) < PATH_MAX, "the output file's name is empty or too long");
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (exists && !S_ISREG(about.st_mode)) {
        QL_REQUIRE(!S_ISFIFO(about.st_mode) || ql_ranks_count(out->ranks) == 1,
                   "%s is a pipe, which many ranks cannot write", path);
        /* A device or a pipe has no contents to protect, and must not be replaced. */
        out->stream = fopen(path, "wb");
        return out->stream ? QL_OK : system_error("write", path);
    }
    if (exists && access(path, W_OK) != 0)
        return system_error("write", path);
    if (!realpath(path, out->destination))
        snprintf(out->destination, sizeof out->destination, "%s", path);
    const char *slash = strrchr(out->destination, '/');
    snprintf(out->draft, sizeof out->draft, "%.*s.quarkline-XXXXXX",
             slash ? (int)(slash + 1 - out->destination) : 0, out->destination);
    const int descriptor = mkstemp(out->draft);
    if (descriptor < 0)
        return system_error("write", path);
    remove_when_stopped(out->draft);
    const mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, exists ? about.st_mode & 0777 : 0666 & ~mask);
    out->stream = fdopen(descriptor, "wb");
    return out->stream ? QL_OK : system_error("write", path);
}

static ql_status join_draft(output_file *file)
{
    if (!file->stream)
        file->stream = fopen(file->draft[0] ? file->draft : file->path, "r+b");
    return file->stream ? QL_OK : system_error("write", file->path);
}

ql_status output_open(ql_ranks *ranks, const char *path, output_file *out)
{
    *out = (output_file){.ranks = ranks, .path = path};
    ql_status status = ql_ranks_agree(ranks, ql_ranks_own(ranks) == 0 ? create_draft(out) : QL_OK);
    if (status == QL_OK)
        status = ql_ranks_broadcast(ranks, out->draft, sizeof out->draft);
    if (status == QL_OK)
        status = ql_ranks_agree(ranks, join_draft(out));
    return status == QL_OK ? QL_OK : output_close(out, status);
}

/* One rank writes in order and never seeks, so it can write to a pipe. */
ql_status output_write(output_file *file, size_t offset, const void *bytes, size_t size)
{
    if ((offset != file->position && fseeko(file->stream, (off_t)offset, SEEK_SET) != 0) ||
        fwrite(bytes, 1, size, file->stream) != size)
        return system_error("write", file->path);
    file->position = offset + size;
    return QL_OK;
}

ql_status output_write_once(output_file *file, size_t offset, const void *bytes, size_t size)
{
    return ql_ranks_own(file->ranks) == 0 ? output_write(file, offset, bytes, size) : QL_OK;
}

static ql_status finish_writing(output_file *file, ql_status status)
{
    if (!file->stream)
        return status;
    if (status == QL_OK &&
        (fflush(file->stream) != 0 || (file->draft[0] && fsync(fileno(file->stream)) != 0)))
        status = system_error("write", file->path);
    if (fclose(file->stream) != 0 && status == QL_OK)
        status = system_error("write", file->path);
    file->stream = NULL;
    return status;
}

ql_status output_close(output_file *file, ql_status status)
{
    status = ql_ranks_agree(file->ranks, finish_writing(file, status));
    if (file->draft[0] && ql_ranks_own(file->ranks) == 0) {
        if (status == QL_OK && rename(file->draft, file->destination) != 0)
            status = system_error("write", file->path);
        if (status != QL_OK)
            unlink(file->draft);
    }
    unfinished_draft = NULL;
    file->draft[0] = '\0';
    return ql_ranks_agree(file->ranks, status);
}

ql_status output_check(ql_ranks *ranks, const char *path)
{
    struct stat about;
    if (ql_ranks_count(ranks) == 1 && stat(path, &about) == 0 && S_ISFIFO(about.st_mode))
        return QL_OK; /* opening and closing it would end its reader */
    output_file probe;
    QL_TRY(output_open(ranks, path, &probe));
    output_close(&probe, QL_ERROR_ARGUMENT);
    return QL_OK;
}
