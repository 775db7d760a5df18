/* Using the build as its users do: installed, and from outside the checkout. */
#ifndef QL_TEST_INSTALLATION_H
#define QL_TEST_INSTALLATION_H

#include "tests/support/command.h"

#define EXAMPLES "moved/share/doc/quarkline/examples"

/* For tests that link a user's program, which would need the sanitizers as well. */
#ifdef SANITIZED
#define UNLESS_SANITIZED .disabled = true
#else
#define UNLESS_SANITIZED .disabled = false
#endif

/* Leaves an installation in moved/, which is not where it was installed. */
void install_and_move(void);

/* Builds the CMake project in that folder of the installed examples. */
void build_against_installation(const char *folder, const char *build_directory);

#endif
