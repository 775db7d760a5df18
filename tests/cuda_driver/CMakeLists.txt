add_library(emulated_driver SHARED context.c memory.c stream.c)
target_include_directories(emulated_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(emulated_driver PRIVATE ${CMAKE_DL_LIBS} m)
set_target_properties(emulated_driver PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(bits 64 32 16)
    get_property(sources GLOBAL PROPERTY QL_KERNEL_SOURCES_${bits})
    add_library(emulated_kernels_${bits} OBJECT ${sources})
    # The tests spend their time in these, so they are worth unrolling.
    foreach(source IN LISTS sources)
        if(source MATCHES "${QL_SU3_HOPS}")
            set_property(SOURCE ${source} PROPERTY
                         COMPILE_DEFINITIONS QL_EMULATED_UNROLLED QL_WHOLE_PACKETS=1)
        elseif(source MATCHES "/multigrid/kernels/")
            set_property(SOURCE ${source} PROPERTY COMPILE_DEFINITIONS QL_EMULATED_UNROLLED)
        endif()
    endforeach()
    target_compile_definitions(emulated_kernels_${bits} PRIVATE
        QL_STORAGE_BITS=${bits} QL_EMULATED_GPU="tests/cuda_driver/kernel.h")
    target_include_directories(emulated_kernels_${bits} SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
    target_link_libraries(emulated_driver PRIVATE emulated_kernels_${bits})
endforeach()
