# ql_add_adapter(<name> <variable>) builds the current folder into a libquda, and sets the variable
# to its home. Each has a home of its own, so that a real QUDA is never overwritten.
function(ql_add_adapter name home_variable)
    set(home lib/quarkline/${name})
    ql_sources(sources *.c)
    add_library(${name} SHARED ${sources})
    target_include_directories(${name} PUBLIC include)
    target_link_libraries(${name} PRIVATE shim OpenMP::OpenMP_C m)
    target_link_options(${name} PRIVATE LINKER:-z,defs)
    set_target_properties(${name} PROPERTIES
        OUTPUT_NAME quda
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${home}/lib
        INSTALL_RPATH $ORIGIN/../../..)
    install(TARGETS ${name} LIBRARY DESTINATION ${home}/lib)
    install(DIRECTORY include DESTINATION ${home})
    set(${home_variable} ${home} PARENT_SCOPE)
endfunction()
