ql_sources(sources *.c)
target_sources(quarkline PRIVATE ${sources})
target_compile_definitions(quarkline PRIVATE QL_VERSION="${PROJECT_VERSION}")
