# ql_add_adapter(<name> <variable>) builds the current folder into a libquda, and sets the variable
# to its home. Each has a home of its own, so that a real QUDA is never overwritten.
function(ql_add_adapter name home_variable)
    set(home lib/quarkline/${name})
    ql_sources(sources *.c)
    add_library(${name} SHARED ${sources})
    target_include_directories(${name} PUBLIC
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${home}/include>)
    target_link_libraries(${name} PRIVATE shim OpenMP::OpenMP_C m)
    if(NOT PROJECT_IS_TOP_LEVEL)
        add_dependencies(${name} quarkline_with_plugins)
    endif()
    target_link_options(${name} PRIVATE LINKER:-z,defs)
    set_target_properties(${name} PROPERTIES
        OUTPUT_NAME quda
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${home}/lib
        INSTALL_RPATH $ORIGIN/../../..)
    add_library(Quarkline::${name} ALIAS ${name})
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/adapter.pc.in quarkline-${name}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/quarkline-${name}.pc DESTINATION lib/pkgconfig)
    install(TARGETS ${name} EXPORT Quarkline LIBRARY DESTINATION ${home}/lib)
    install(DIRECTORY include DESTINATION ${home})
    set(${home_variable} ${home} PARENT_SCOPE)
endfunction()
