target_sources(reference_tests PRIVATE ${CMAKE_CURRENT_LIST_DIR}/milc_caller.c)
if(QL_HAVE_MPI)
    target_sources(rank_checks PRIVATE ${CMAKE_CURRENT_LIST_DIR}/milc_caller.c)
endif()
