#include "core/loader.h"

#include "core/error.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <ltdl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FILE_PREFIX "quarkline-"
#define FILE_SUFFIX ".so"
enum { SEARCH_PATH_BYTES = 4 * PATH_MAX };

typedef struct loaded_plugin {
    const ql_plugin *plugin;
    char path[PATH_MAX];
    struct loaded_plugin *next;
} loaded_plugin;

/* libltdl is not thread-safe. The list only grows, at its head. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static loaded_plugin *loaded;
static char installed_directory[PATH_MAX];

/* Beside this library, so that an installation can be moved. Found at load time, because the name
 * may be relative to a working directory that the program goes on to change. */
__attribute__((constructor)) static void find_installed_directory(void)
{
    Dl_info library;
    char path[PATH_MAX];
    if (dladdr(&lock, &library) && realpath(library.dli_fname, path))
        snprintf(installed_directory, sizeof installed_directory, "%.*s/quarkline",
                 (int)(strrchr(path, '/') - path), path);
}

/* Directories, separated by colons. */
static void search_path(char path[SEARCH_PATH_BYTES])
{
    const char *first = getenv("QUARKLINE_PLUGIN_PATH");
    const bool has_first = first && *first;
    snprintf(path, SEARCH_PATH_BYTES, "%s%s%s", has_first ? first : "", has_first ? ":" : "",
             installed_directory);
}

static bool was_left_out(const char *name)
{
    static const char *const names[] = {QL_LEFT_OUT_PLUGINS NULL};
    for (const char *const *left_out = names; *left_out; left_out++)
        if (!strcmp(name, *left_out))
            return true;
    return false;
}

static ql_status locate(const char *name, char found[PATH_MAX])
{
    char path[SEARCH_PATH_BYTES], *rest = NULL;
    search_path(path);
    for (char *directory = strtok_r(path, ":", &rest); directory && !strchr(name, '/');
         directory = strtok_r(NULL, ":", &rest)) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%s/" FILE_PREFIX "%s" FILE_SUFFIX, directory, name);
        if (realpath(file, found))
            return QL_OK;
    }
    search_path(path);
    return QL_FAIL(QL_ERROR_PLUGIN,
                   "plugin '%s' not found%s: looked for " FILE_PREFIX "%s" FILE_SUFFIX
                   " in %s (QUARKLINE_PLUGIN_PATH adds directories)",
                   name, was_left_out(name) ? " (QUARKLINE_PLUGINS left it out of this build)" : "",
                   name, path);
}

static ql_status check_descriptor(const ql_plugin *plugin, const char *name, const char *path)
{
    if (!plugin || plugin->magic != QL_PLUGIN_MAGIC)
        return QL_FAIL(QL_ERROR_PLUGIN, "plugin '%s': %s is not a Quarkline plugin", name, path);
    if (plugin->abi != QL_PLUGIN_ABI)
        return QL_FAIL(QL_ERROR_PLUGIN,
                       "plugin '%s': %s has ABI version %u, but this library has %d; rebuild it",
                       name, path, plugin->abi, QL_PLUGIN_ABI);
    if (strcmp(plugin->name, name) != 0)
        return QL_FAIL(QL_ERROR_PLUGIN, "plugin '%s': %s holds the plugin '%s'", name, path,
                       plugin->name);
    return QL_OK;
}

static ql_status open_module(const char *name, loaded_plugin *entry)
{
    lt_dlhandle module = lt_dlinit() == 0 ? lt_dlopen(entry->path) : NULL;
    ql_status status = QL_OK;
    if (module) {
        entry->plugin = lt_dlsym(module, "quarkline_plugin");
        status = check_descriptor(entry->plugin, name, entry->path);
        if (status == QL_OK)
            return QL_OK;
        lt_dlclose(module);
    } else {
        /* libltdl says "file not found" whatever went wrong; the system loader knows better. */
        const char *why = dlopen(entry->path, RTLD_NOW) ? lt_dlerror() : dlerror();
        status =
            QL_FAIL(QL_ERROR_PLUGIN, "plugin '%s': cannot load %s: %s", name, entry->path, why);
    }
    lt_dlexit();
    return status;
}

static ql_status load_while_locked(const char *name, const loaded_plugin **out)
{
    for (*out = loaded; *out; *out = (*out)->next)
        if (!strcmp((*out)->plugin->name, name))
            return QL_OK;
    loaded_plugin *entry = ql_allocate(1, sizeof *entry);
    ql_status status = entry ? locate(name, entry->path) : QL_ERROR_MEMORY;
    if (status == QL_OK)
        status = open_module(name, entry);
    if (status != QL_OK) {
        free(entry);
        return status;
    }
    entry->next = loaded;
    *out = loaded = entry;
    return QL_OK;
}

static ql_status load(const char *name, const loaded_plugin **out)
{
    pthread_mutex_lock(&lock);
    const ql_status status = load_while_locked(name, out);
    pthread_mutex_unlock(&lock);
    return status;
}

ql_status ql_plugin_interface(const char *plugin, const char *interface, const void **table)
{
    const loaded_plugin *entry = NULL;
    QL_TRY(load(plugin, &entry));
    for (const ql_interface *offered = entry->plugin->interfaces; offered->name; offered++)
        if (!strcmp(offered->name, interface)) {
            *table = offered->table;
            return QL_OK;
        }
    return QL_FAIL(QL_ERROR_PLUGIN, "plugin '%s' (%s) does not offer %s", plugin, entry->path,
                   interface);
}

static void visit_entry(const loaded_plugin *entry, ql_plugin_visitor *visit, void *context)
{
    visit(context,
          &(ql_plugin_info){entry->plugin->name, entry->path, entry->plugin->summary, NULL});
}

void ql_plugins_visit_loaded(ql_plugin_visitor *visit, void *context)
{
    pthread_mutex_lock(&lock);
    const loaded_plugin *first = loaded;
    pthread_mutex_unlock(&lock);
    for (const loaded_plugin *entry = first; entry; entry = entry->next)
        visit_entry(entry, visit, context);
}

static void visit_file(const char *directory, const char *file, ql_plugin_visitor *visit,
                       void *context)
{
    const int length = (int)strlen(file) - (int)strlen(FILE_PREFIX FILE_SUFFIX);
    if (length < 1 || strncmp(file, FILE_PREFIX, strlen(FILE_PREFIX)) != 0 ||
        strcmp(file + strlen(FILE_PREFIX) + length, FILE_SUFFIX) != 0)
        return;
    char name[NAME_MAX + 1], path[PATH_MAX], real[PATH_MAX], chosen[PATH_MAX];
    snprintf(name, sizeof name, "%.*s", length, file + strlen(FILE_PREFIX));
    snprintf(path, sizeof path, "%s/%s", directory, file);
    const loaded_plugin *entry = NULL;
    if (realpath(path, real) && locate(name, chosen) == QL_OK && strcmp(real, chosen) != 0)
        ql_set_error("hidden by %s", chosen);
    else if (load(name, &entry) != QL_OK)
        entry = NULL;
    if (entry)
        visit_entry(entry, visit, context);
    else
        visit(context, &(ql_plugin_info){name, path, NULL, ql_last_error()});
}

void ql_plugins_visit_installed(ql_plugin_visitor *visit, void *context)
{
    char path[SEARCH_PATH_BYTES], *rest = NULL;
    search_path(path);
    for (char *directory = strtok_r(path, ":", &rest); directory;
         directory = strtok_r(NULL, ":", &rest)) {
        struct dirent **files = NULL;
        const int count = scandir(directory, &files, NULL, alphasort);
        for (int i = 0; i < count; i++) {
            visit_file(directory, files[i]->d_name, visit, context);
            free(files[i]);
        }
        free(files);
    }
}
