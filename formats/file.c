#include "formats/file.h"

#include <byteswap.h>
#include <errno.h>
#include <fcntl.h>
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
    /* The sizes agree, so the data is worth reading. */
    madvise(file->bytes, file->size, MADV_WILLNEED);
    return QL_OK;
}

ql_status input_swap_words(input_file *file, size_t offset, size_t word_bytes)
{
    if (mprotect(file->bytes, file->size, PROT_READ | PROT_WRITE) != 0)
        return system_error("convert", file->path);
    for (char *word = file->bytes + offset; word + word_bytes <= file->bytes + file->size;
         word += word_bytes) {
        if (word_bytes == sizeof(uint64_t))
            *(uint64_t *)word = bswap_64(*(uint64_t *)word);
        else
            *(uint32_t *)word = bswap_32(*(uint32_t *)word);
    }
    return QL_OK;
}

ql_status output_open(const char *path, output_file *out)
{
    *out = (output_file){.path = path};
    QL_REQUIRE(*path && strlen(path) < PATH_MAX, "the output file's name is empty or too long");
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (exists && !S_ISREG(about.st_mode)) {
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
    const mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, exists ? about.st_mode & 0777 : 0666 & ~mask);
    out->stream = fdopen(descriptor, "wb");
    return out->stream ? QL_OK : system_error("write", path);
}

ql_status output_write(output_file *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, file->stream) == size ? QL_OK : system_error("write", file->path);
}

ql_status output_close(output_file *file, ql_status status)
{
    if (!file->stream)
        return status;
    const bool drafted = file->draft[0];
    if (status == QL_OK && (fflush(file->stream) != 0 || (drafted && fsync(fileno(file->stream)))))
        status = system_error("write", file->path);
    if (fclose(file->stream) != 0 && status == QL_OK)
        status = system_error("write", file->path);
    file->stream = NULL;
    if (drafted && status == QL_OK && rename(file->draft, file->destination) != 0)
        status = system_error("write", file->path);
    if (drafted && status != QL_OK)
        unlink(file->draft);
    return status;
}

ql_status output_check(const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0 && S_ISFIFO(about.st_mode))
        return QL_OK; /* opening and closing it would end its reader */
    output_file probe;
    QL_TRY(output_open(path, &probe));
    output_close(&probe, QL_ERROR_ARGUMENT);
    return QL_OK;
}
