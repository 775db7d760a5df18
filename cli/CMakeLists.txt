pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_executable(command
    apply.c bench.c generate.c info.c job.c job_fields.c main.c options.c plugins.c report.c
    solve.c)
target_link_libraries(command PRIVATE formats PkgConfig::JANSSON m)
set_target_properties(command PROPERTIES
    OUTPUT_NAME quarkline
    C_VISIBILITY_PRESET default # argp reads its settings from the program's globals
    INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS command RUNTIME DESTINATION bin)
