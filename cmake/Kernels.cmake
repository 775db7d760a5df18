# Compiles each kernel source once for each storage precision and target.

include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)

set(QL_CPU_TARGETS portable)
set(QL_FLAGS_portable -DQL_CPU_TARGET=QL_TARGET_PORTABLE -DQL_VECTOR_BITS=128)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND QL_CPU_TARGETS avx2 avx512)
    set(QL_FLAGS_avx2 -DQL_CPU_TARGET=QL_TARGET_AVX2 -DQL_VECTOR_BITS=256 -mavx2 -mfma)
    set(QL_FLAGS_avx512 -DQL_CPU_TARGET=QL_TARGET_AVX512 -DQL_VECTOR_BITS=512 -mfma
        -mavx512f -mavx512vl -mavx512dq -mavx512bw)
endif()
set(QUARKLINE_CPU_TARGETS "${QL_CPU_TARGETS}" CACHE STRING "Instruction sets to build kernels for")
set(QL_CPU_TARGETS ${QUARKLINE_CPU_TARGETS})

# Fused multiply-adds, but never -ffast-math. Wide vectors only pass between inlined functions, so
# the warning about their calling convention does not apply.
set(QL_KERNEL_FLAGS -ffp-contract=fast -fno-math-errno -Wno-psabi)

# ql_add_kernels(<shared object> BITS <64, 32, 16>... SOURCES <file>... [GPU_ONLY])
function(ql_add_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 ARG GPU_ONLY "" "BITS;SOURCES")
    list(TRANSFORM ARG_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
    foreach(bits IN LISTS ARG_BITS)
        # The test driver compiles the same sources.
        set_property(GLOBAL APPEND PROPERTY QL_KERNEL_SOURCES_${bits} ${ARG_SOURCES})
        if(QL_HAVE_CUDA)
            foreach(source IN LISTS ARG_SOURCES)
                ql_add_cuda_image(${target} ${source} ${bits})
            endforeach()
        endif()
        if(ARG_GPU_ONLY)
            continue()
        endif()
        foreach(cpu IN LISTS QL_CPU_TARGETS)
            set(objects ${target}_${cpu}_${bits})
            if(NOT TARGET ${objects})
                add_library(${objects} OBJECT)
                target_compile_options(${objects} PRIVATE ${QL_FLAGS_${cpu}} ${QL_KERNEL_FLAGS}
                                       -DQL_STORAGE_BITS=${bits})
                target_include_directories(${objects} SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
                target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
            endif()
            target_sources(${objects} PRIVATE ${ARG_SOURCES})
        endforeach()
    endforeach()
endfunction()

# ql_add_plugin(<name> <host source>...) makes the target <name>, for ql_add_kernels.
function(ql_add_plugin name)
    add_library(${name} MODULE ${ARGN})
    target_link_libraries(${name} PRIVATE quarkline m)
    # libltdl would load a module with undefined symbols, and fail later.
    target_link_options(${name} PRIVATE LINKER:-z,defs LINKER:-z,now)
    set_target_properties(${name} PROPERTIES
        PREFIX quarkline-
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/quarkline
        INSTALL_RPATH $ORIGIN/..)
    install(TARGETS ${name} LIBRARY DESTINATION lib/quarkline)
endfunction()
