pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
get_filename_component(default_data ${PROJECT_SOURCE_DIR}/../shared ABSOLUTE)
set(QUARKLINE_REFERENCE_DATA ${default_data} CACHE PATH "Results of other programs, for the tests")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The sanitizers watch the product. Watching the tests' own arithmetic too would only take time.
if(QUARKLINE_SANITIZE)
    add_compile_options(-fno-sanitize=all)
    add_compile_definitions(SANITIZED)
endif()

# Slow twins of the library's arithmetic. They use neither the library nor Criterion.
ql_sources(sources support/naive*.c)
add_library(naive STATIC ${sources})
target_link_libraries(naive PUBLIC m)

ql_sources(sources support/*.c)
list(FILTER sources EXCLUDE REGEX "/(main|naive[^/]*)\\.c$")
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC
    naive quarkline OpenMP::OpenMP_C PkgConfig::CRITERION PkgConfig::JANSSON)
target_compile_definitions(test_support PUBLIC BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")
set_source_files_properties(support/installation.c PROPERTIES COMPILE_DEFINITIONS
    "C_COMPILER=\"${CMAKE_C_COMPILER}\";CMAKE_PROGRAM=\"${CMAKE_COMMAND}\"")

function(add_test_program name)
    add_executable(${name}_tests support/main.c ${ARGN})
    target_link_libraries(${name}_tests PRIVATE test_support)
    # Criterion's workers look for main by name.
    set_target_properties(${name}_tests PROPERTIES C_VISIBILITY_PRESET default)
endfunction()

ql_sources(sources core/*.c interfaces/*.c plugins/*.c)
list(FILTER sources EXCLUDE REGEX "/cuda_test\\.c$")
add_test_program(library ${sources})
target_link_libraries(library_tests PRIVATE milc)

ql_sources(sources reference/*.c)
add_test_program(reference ${sources})
target_link_libraries(reference_tests PRIVATE milc)
target_compile_definitions(reference_tests PRIVATE SHARED_DATA="${QUARKLINE_REFERENCE_DATA}")

add_library(other_abi_plugin MODULE cli/bad_plugin.c)
add_library(unresolved_plugin MODULE cli/bad_plugin.c)
target_compile_definitions(unresolved_plugin PRIVATE CALLS_MISSING_FUNCTION)
ql_sources(sources cli/*_test.c formats/*_test.c)
add_test_program(command ${sources})
target_compile_definitions(command_tests PRIVATE
    C_COMPILER="${CMAKE_C_COMPILER}"
    SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}" OTHER_ABI_PLUGIN="$<TARGET_FILE:other_abi_plugin>"
    UNRESOLVED_PLUGIN="$<TARGET_FILE:unresolved_plugin>")

# run_on(<name of the device> PROGRAMS <program>... ENVIRONMENT <variable=value>...)
function(run_on device)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "PROGRAMS;ENVIRONMENT")
    foreach(program IN LISTS ARG_PROGRAMS)
        add_test(NAME ${program}/${device} COMMAND ${program}_tests --jobs 1)
        set_tests_properties(${program}/${device} PROPERTIES
            ENVIRONMENT "${ARG_ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT 900
            # Criterion passes a test that leaks, or that crashes after its last assertion.
            FAIL_REGULAR_EXPRESSION "SUMMARY: [A-Za-z]+Sanitizer;crashed during its setup or teardown")
    endforeach()
endfunction()

run_on(cpu PROGRAMS command ENVIRONMENT QUARKLINE_DEVICE=cpu)
foreach(cpu IN LISTS QL_CPU_TARGETS)
    run_on(${cpu} PROGRAMS library reference ENVIRONMENT QUARKLINE_DEVICE=cpu QUARKLINE_ISA=${cpu}
           QL_TEST_HARDWARE_IS_OPTIONAL=1)
endforeach()

# Tests build the examples outside the tree. This puts them under the warnings and linters too, and
# gives the emulated driver the Laplacian's kernel.
ql_sources(sources ${PROJECT_SOURCE_DIR}/examples/*.c ${PROJECT_SOURCE_DIR}/examples/*/*.c)
add_library(examples OBJECT ${sources})
target_compile_options(examples PRIVATE -DQL_STORAGE_BITS=32 ${QL_KERNEL_FLAGS}
                       -DQL_CPU_TARGET=0 -DQL_VECTOR_BITS=128)
foreach(bits 64 32 16)
    set_property(GLOBAL APPEND PROPERTY QL_KERNEL_SOURCES_${bits}
                 ${PROJECT_SOURCE_DIR}/examples/laplacian/hop.c)
endforeach()

if(QL_HAVE_MPI)
    ql_sources(sources ranks/checks/*.c)
    add_executable(rank_checks ${sources})
    target_link_libraries(rank_checks PRIVATE naive quarkline milc MPI::MPI_C ${CMAKE_DL_LIBS})
    # It stands in for the allocator and for QMP.
    set_target_properties(rank_checks PROPERTIES C_VISIBILITY_PRESET default)
    ql_sources(sources ranks/*.c)
    add_test_program(ranks ${sources})
    target_compile_definitions(ranks_tests PRIVATE
        MPIEXEC="${MPIEXEC_EXECUTABLE}" RANK_CHECKS="$<TARGET_FILE:rank_checks>")
    set(many_ranks ranks)
    run_on(cpu PROGRAMS ranks ENVIRONMENT QUARKLINE_DEVICE=cpu)
endif()

if(QL_HAVE_CUDA)
    add_subdirectory(cuda_driver)
    add_test_program(cuda core/cuda_test.c)
    run_on(emulated-gpu PROGRAMS library reference cuda ${many_ranks}
           ENVIRONMENT QUARKLINE_DEVICE=cuda QL_TEST_EMULATED=1
                       LD_LIBRARY_PATH=$<TARGET_FILE_DIR:emulated_driver>)
    run_on(gpu PROGRAMS library reference ${many_ranks}
           ENVIRONMENT QUARKLINE_DEVICE=cuda QL_TEST_HARDWARE_IS_OPTIONAL=1)
endif()

# Programs that need more than a file in one of the folders above.
ql_sources(scripts */*.cmake)
foreach(script IN LISTS scripts)
    include(${script})
endforeach()
