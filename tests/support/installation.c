#include "tests/support/installation.h"

void install_and_move(void)
{
    SUCCEEDS("'" CMAKE_PROGRAM "' --install '" BUILD_DIRECTORY "' --prefix \"$PWD/first\" && "
             "mv first moved");
}

void build_against_installation(const char *folder, const char *build_directory)
{
    SUCCEEDS("'" CMAKE_PROGRAM "' -S " EXAMPLES "/%s -B %s -DCMAKE_PREFIX_PATH=\"$PWD/moved\" "
             "-DCMAKE_C_COMPILER='" C_COMPILER "' && '" CMAKE_PROGRAM "' --build %s --parallel 2",
             folder, build_directory, build_directory);
}
