# The mutation test calls the parsers directly, to get through many files in little time.
target_sources(command_tests PRIVATE formats/fuzz_target.c)
target_link_libraries(command_tests PRIVATE formats)
