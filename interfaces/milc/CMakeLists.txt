pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# A folder of its own, which MILC takes as QUDA_HOME, so that a real QUDA is never overwritten.
set(home lib/quarkline/milc)
ql_sources(sources *.c)
add_library(milc SHARED ${sources})
target_include_directories(milc PUBLIC include)
target_link_libraries(milc PRIVATE shim OpenMP::OpenMP_C PkgConfig::XXHASH m)
target_link_options(milc PRIVATE LINKER:-z,defs)
set_target_properties(milc PROPERTIES
    OUTPUT_NAME quda
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${home}/lib
    INSTALL_RPATH $ORIGIN/../../..)
install(TARGETS milc LIBRARY DESTINATION ${home}/lib)
install(DIRECTORY include DESTINATION ${home})
