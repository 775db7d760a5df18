#include "core/device/cuda_driver.h"

#include <dlfcn.h>

#define QUOTE(text) #text
#define SYMBOL_NAME(function) QUOTE(function)

/* Asking for the versioned symbol that cuda.h names gets exactly the prototype that was compiled
 * against, on any later driver. */
ql_status ql_cuda_driver_load(ql_cuda_driver *driver)
{
#define WANTED(function) {SYMBOL_NAME(function), (void **)&driver->function},
    const struct {
        const char *symbol;
        void **member;
    } wanted[] = {QL_CUDA_FUNCTIONS(WANTED)};
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return QL_FAIL(QL_ERROR_DEVICE, "no CUDA driver (libcuda.so.1)");
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        *wanted[i].member = dlsym(library, wanted[i].symbol);
        if (!*wanted[i].member)
            return QL_FAIL(QL_ERROR_DEVICE, "the CUDA driver lacks %s", wanted[i].symbol);
    }
    return QL_OK;
}
