# One program for every device, since building the plugin is most of its time.
add_test_program(extension extension/laplacian_test.c)
target_compile_definitions(extension_tests PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}")
if(QL_HAVE_MPI)
    target_sources(extension_tests PRIVATE ranks/mpirun.c)
    target_compile_definitions(extension_tests PRIVATE
        MPIEXEC="${MPIEXEC_EXECUTABLE}" RANK_CHECKS="$<TARGET_FILE:rank_checks>")
endif()
if(QL_HAVE_CUDA)
    target_compile_definitions(extension_tests PRIVATE
        EMULATED_DRIVER="$<TARGET_FILE_DIR:emulated_driver>")
endif()
run_on(all PROGRAMS extension ENVIRONMENT QUARKLINE_DEVICE=cpu)
