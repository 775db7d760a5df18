# TIFR's interface is tested by Fortran programs, which Criterion tests start.

# A test that cannot be built is reported as skipped, or as failed where everything is required.
function(report_missing name tool)
    add_test(NAME ${name} COMMAND sh -c
             "echo 'no ${tool} was found'; test -n \"$QL_TEST_REQUIRE_DATA\" && exit 1; exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# The sources are in the order in which they use each other.
function(add_fortran_program name compiler)
    set(home ${PROJECT_BINARY_DIR}/lib/quarkline/tifr)
    set(modules ${CMAKE_CURRENT_BINARY_DIR}/${name}_modules)
    file(MAKE_DIRECTORY ${modules})
    add_custom_command(OUTPUT ${name}
        COMMAND ${compiler} -Og -J${modules} -I${home}/include
                -I${PROJECT_SOURCE_DIR}/interfaces/tifr/include ${ARGN} -o ${name}
                -L${home}/lib -Wl,-rpath,${home}/lib -lquda ${QL_SANITIZERS}
        DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/interfaces/tifr/include/quda_fortran.F90 VERBATIM)
    add_custom_target(${name}_program DEPENDS ${name})
    add_dependencies(${name}_program tifr)
endfunction()

add_executable(tifr_overhead ${PROJECT_SOURCE_DIR}/benchmarks/tifr_overhead.c)
target_link_libraries(tifr_overhead PRIVATE quarkline tifr OpenMP::OpenMP_C m)

if(NOT QUARKLINE_GFORTRAN)
    report_missing(tifr/cpu gfortran)
    return()
endif()

set(fortran ${QUARKLINE_GFORTRAN})
set(example ${PROJECT_SOURCE_DIR}/examples/tifr_hmc.F90)
set(checks naive host staggered_checks dynamics_checks clover_checks checks)
list(TRANSFORM checks REPLACE "(.+)" "${CMAKE_CURRENT_LIST_DIR}/tifr/\\1.F90")
set(tifr_definitions TIFR_CHECKS="${CMAKE_CURRENT_BINARY_DIR}/tifr_checks"
    TIFR_HMC="${CMAKE_CURRENT_BINARY_DIR}/tifr_hmc" TIFR_EXAMPLE="${example}"
    GFORTRAN="${QUARKLINE_GFORTRAN}")

if(QL_HAVE_MPI)
    find_program(QUARKLINE_MPIFORT NAMES mpifort mpif90 DOC "MPI's wrapper for gfortran")
    if(QUARKLINE_MPIFORT)
        set(fortran ${QUARKLINE_MPIFORT} -DUSE_MPI)
        add_fortran_program(tifr_hmc "${fortran}" ${example})
        target_sources(ranks_tests PRIVATE interfaces/tifr/ranks_test.c)
        target_compile_definitions(ranks_tests PRIVATE ${tifr_definitions})
        add_dependencies(ranks_tests tifr_checks_program tifr_hmc_program)
    else()
        report_missing(tifr/ranks mpifort)
    endif()
endif()

add_fortran_program(tifr_checks "${fortran}" ${checks})
add_test_program(tifr interfaces/tifr/tifr_test.c)
target_link_libraries(tifr_tests PRIVATE milc)
target_compile_definitions(tifr_tests PRIVATE ${tifr_definitions})
add_dependencies(tifr_tests tifr_checks_program)
run_on(cpu PROGRAMS tifr ENVIRONMENT QUARKLINE_DEVICE=cpu)
if(QL_HAVE_CUDA)
    run_on(emulated-gpu PROGRAMS tifr ENVIRONMENT QUARKLINE_DEVICE=cuda QL_TEST_EMULATED=1
           LD_LIBRARY_PATH=$<TARGET_FILE_DIR:emulated_driver>)
    run_on(gpu PROGRAMS tifr ENVIRONMENT QUARKLINE_DEVICE=cuda QL_TEST_HARDWARE_IS_OPTIONAL=1)
endif()
