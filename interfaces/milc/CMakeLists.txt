pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

ql_add_adapter(milc home)
target_link_libraries(milc PRIVATE PkgConfig::XXHASH)
