# Compiles each kernel source once for each storage precision and target. This file is installed, for
# plugins outside the tree. Its variables are cached, so that the functions work in any directory.

include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)

set(QL_FLAGS_portable -DQL_CPU_TARGET=QL_TARGET_PORTABLE -DQL_VECTOR_BITS=128 CACHE INTERNAL "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(QL_FLAGS_avx2 -DQL_CPU_TARGET=QL_TARGET_AVX2 -DQL_VECTOR_BITS=256 -mavx2 -mfma
        CACHE INTERNAL "")
    set(QL_FLAGS_avx512 -DQL_CPU_TARGET=QL_TARGET_AVX512 -DQL_VECTOR_BITS=512 -mfma
        -mavx512f -mavx512vl -mavx512dq -mavx512bw CACHE INTERNAL "")
    set(QUARKLINE_CPU_TARGETS "portable;avx2;avx512" CACHE STRING "Instruction sets to build for")
else()
    set(QUARKLINE_CPU_TARGETS portable CACHE STRING "Instruction sets to build for")
endif()
set(QL_CPU_TARGETS ${QUARKLINE_CPU_TARGETS} CACHE INTERNAL "")
foreach(ql_cpu IN LISTS QL_CPU_TARGETS)
    if(NOT QL_FLAGS_${ql_cpu})
        message(FATAL_ERROR "QUARKLINE_CPU_TARGETS names '${ql_cpu}'; there are portable and, "
                            "on x86-64, avx2 and avx512")
    endif()
endforeach()

# Fused multiply-adds, but never -ffast-math. Wide vectors only pass between inlined functions, so
# the warning about their calling convention does not apply. Without the parameter, GCC would copy
# structures of vectors through memory, 16 bytes at a time, and stall on reading them back.
# clang-tidy reads the same command line, and has no use for it.
set(QL_KERNEL_FLAGS -ffp-contract=fast -fno-math-errno -Wno-psabi
    $<$<C_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=2048>
    -Wno-unused-command-line-argument CACHE INTERNAL "")

set(QL_KERNEL_LINK_OPTIONS LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/Kernels.map
    CACHE INTERNAL "")

# What a part of a plugin needs, whatever the project's own defaults are.
function(ql_compile_as_plugin target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 11 C_EXTENSIONS ON C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2>)
    target_include_directories(${target} PRIVATE ${QL_INCLUDE_DIRECTORIES})
endfunction()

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
                ql_compile_as_plugin(${objects})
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
    ql_compile_as_plugin(${name})
    # In the build tree, Quarkline::quarkline waits for the plugins.
    target_link_libraries(${name} PRIVATE
        $<IF:$<TARGET_EXISTS:quarkline>,quarkline,Quarkline::quarkline> m)
    # libltdl would load a module with undefined symbols, and fail later.
    target_link_options(${name} PRIVATE LINKER:-z,defs LINKER:-z,now ${QL_KERNEL_LINK_OPTIONS})
    set_target_properties(${name} PROPERTIES PREFIX quarkline- INSTALL_RPATH $ORIGIN/..)
    if(CMAKE_LIBRARY_OUTPUT_DIRECTORY)
        set_target_properties(${name} PROPERTIES
            LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/quarkline)
    endif()
    install(TARGETS ${name} LIBRARY DESTINATION lib/quarkline)
endfunction()
