#include "tests/support/installation.h"

#include <stdlib.h>

void install_and_move(void)
{
#ifdef SANITIZED
    /* A user's program is built without the sanitizers, and gets them only with the library. */
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
#endif
    SUCCEEDS("'" CMAKE_PROGRAM "' --install '" BUILD_DIRECTORY "' --prefix \"$PWD/first\" && "
             "mv first moved");
}

void build_against_installation(const char *folder, const char *build_directory)
{
    SUCCEEDS("'" CMAKE_PROGRAM "' -S " EXAMPLES "/%s -B %s -DCMAKE_PREFIX_PATH=\"$PWD/moved\" "
             "-DCMAKE_C_COMPILER='" C_COMPILER "' && '" CMAKE_PROGRAM "' --build %s --parallel 2",
             folder, build_directory, build_directory);
}
