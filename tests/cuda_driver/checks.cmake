if(QL_HAVE_CUDA)
    target_link_libraries(cuda_tests PRIVATE milc ${CMAKE_DL_LIBS})
    add_test(NAME spills/nvcc COMMAND_EXPAND_LISTS
             COMMAND ${PROJECT_SOURCE_DIR}/scripts/gpu-resources --hops
                     "$<TARGET_PROPERTY:gpu-resources,IMAGES>")
endif()
