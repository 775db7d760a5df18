#include "core/halo/tuning_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADING "Quarkline tuning cache 1\n"
enum { KEY_DIGITS = 16, LINE_BYTES = 128, MOST_LINES = 100000 };

/* Opens the cache's directory, or gives -1. */
static int open_directory(bool create)
{
    const char *given = getenv("QUARKLINE_CACHE_DIR"), *base = getenv("XDG_CACHE_HOME"),
               *home = getenv("HOME");
    char path[PATH_MAX] = "";
    if (given)
        snprintf(path, sizeof path, "%s", given);
    else if (base && *base)
        snprintf(path, sizeof path, "%s/quarkline", base);
    else if (home && *home)
        snprintf(path, sizeof path, "%s/.cache/quarkline", home);
    for (size_t end = 1; create && end <= strlen(path); end++) {
        const char kept = path[end];
        path[end] = '\0';
        if (kept == '/' || !kept)
            mkdir(path, 0777);
        path[end] = kept;
    }
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static FILE *open_in(int directory, const char *name, int flags, const char *mode)
{
    const int descriptor = openat(directory, name, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

/* Calls `visit` on each whole, well-formed entry. */
static void read_entries(int directory, const char *name,
                         void (*visit)(void *, uint64_t, const char *), void *context)
{
    char line[LINE_BYTES];
    FILE *file = open_in(directory, name, O_RDONLY, "r");
    if (!file)
        return;
    const bool ours = fgets(line, sizeof line, file) && !strcmp(line, HEADING);
    for (int count = 0; ours && count < MOST_LINES && fgets(line, sizeof line, file); count++) {
        char *choice = NULL;
        const uint64_t key = strtoull(line, &choice, 16);
        if (choice != line + KEY_DIGITS || *choice++ != ' ')
            continue;
        char *end = choice + strspn(choice, "abcdefghijklmnopqrstuvwxyz0123456789,-");
        if (*end != '\n')
            continue;
        *end = '\0';
        visit(context, key, choice);
    }
    fclose(file);
}

typedef struct {
    uint64_t key;
    char *choice;
    size_t size;
    FILE *draft;
} search;

static void take_if_wanted(void *context, uint64_t key, const char *choice)
{
    const search *wanted = context;
    if (key == wanted->key)
        snprintf(wanted->choice, wanted->size, "%s", choice);
}

void ql_tuning_cache_find(const char *name, uint64_t key, char *choice, size_t size)
{
    const int directory = open_directory(false);
    if (directory < 0)
        return;
    read_entries(directory, name, take_if_wanted, &(search){key, choice, size, NULL});
    close(directory);
}

static void write_entry(FILE *file, uint64_t key, const char *choice)
{
    fprintf(file, "%0*" PRIx64 " %s\n", KEY_DIGITS, key, choice);
}

static void keep_others(void *context, uint64_t key, const char *choice)
{
    const search *replaced = context;
    if (key != replaced->key)
        write_entry(replaced->draft, key, choice);
}

/* A lock dies with its holder, but a stopped job must not hold this one up for long. */
static bool take_lock(FILE *lock)
{
    for (int attempt = 0; attempt < 200; attempt++) {
        if (flock(fileno(lock), LOCK_EX | LOCK_NB) == 0)
            return true;
        usleep(5000);
    }
    return false;
}

void ql_tuning_cache_save(const char *name, uint64_t key, const char *choice)
{
    const int directory = open_directory(true);
    if (directory < 0)
        return;
    char lock_name[NAME_MAX], draft_name[NAME_MAX];
    snprintf(lock_name, sizeof lock_name, "%s.lock", name);
    snprintf(draft_name, sizeof draft_name, "%s.new", name);
    FILE *lock = open_in(directory, lock_name, O_RDWR | O_CREAT, "r+");
    FILE *draft = lock && take_lock(lock)
                      ? open_in(directory, draft_name, O_WRONLY | O_CREAT | O_TRUNC, "w")
                      : NULL;
    if (draft) {
        fputs(HEADING, draft);
        write_entry(draft, key, choice);
        read_entries(directory, name, keep_others, &(search){.key = key, .draft = draft});
        const bool written = !ferror(draft);
        if (fclose(draft) == 0 && written)
            renameat(directory, draft_name, directory, name);
    }
    if (lock)
        fclose(lock);
    close(directory);
}
