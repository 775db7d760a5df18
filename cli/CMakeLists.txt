pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

ql_sources(sources *.c bench/*.c)
add_executable(command ${sources})
target_link_libraries(command PRIVATE formats PkgConfig::JANSSON m)
set_target_properties(command PROPERTIES
    OUTPUT_NAME quarkline
    C_VISIBILITY_PRESET default # argp reads its settings from the program's globals
    INSTALL_RPATH $ORIGIN/../lib)
add_executable(Quarkline::command ALIAS command)
install(TARGETS command EXPORT Quarkline RUNTIME DESTINATION bin)
