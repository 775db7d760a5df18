target_sources(quarkline PRIVATE
    actions.c checks.c gauge.c operator.c solver.c staggered.c version.c)
target_compile_definitions(quarkline PRIVATE QL_VERSION="${PROJECT_VERSION}")
