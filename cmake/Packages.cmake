# The targets `package`, for a Debian package, and `package_source`, for a tarball.

set(CPACK_PACKAGE_NAME quarkline)
set(CPACK_PACKAGE_CONTACT "Quarkline developers" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "The library with its plugins and headers, the quarkline command, and
stand-ins for QUDA's MILC and Fortran interfaces.")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Loaded at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS liblapacke)
if(QL_HAVE_MPI)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mpi-default-bin)
endif()
file(CONFIGURE OUTPUT package/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/package/triggers)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME quarkline-${PROJECT_VERSION})
# These match whole paths, so they start at the checkout: that may itself lie in a folder "build".
string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" roots "${PROJECT_SOURCE_DIR};${PROJECT_BINARY_DIR}")
list(POP_FRONT roots source binary)
set(CPACK_SOURCE_IGNORE_FILES "^${source}/(\\.git(/|$)|build)" "/__pycache__/" "/_CPack_Packages/")
if(NOT binary STREQUAL source)
    list(APPEND CPACK_SOURCE_IGNORE_FILES "^${binary}(/|$)")
endif()
include(CPack)
