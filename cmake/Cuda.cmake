# Compiles kernel sources with nvcc, and embeds the results in their targets.

# The hops for three colours. They are built in several variants, and must not spill.
set(QL_SU3_HOPS "/plugins/(wilson/hop_three|staggered/hop)\\.c$")
# Those whose directions can be looped over without indexing registers.
set(QL_LOOPABLE_HOPS "/plugins/staggered/hop\\.c$")

# ql_add_cuda_build(<target> <source> <bits> <variant> <flag>...). Beside each image lies what ptxas
# said of it, for scripts/gpu-resources.
function(ql_add_cuda_build target source bits variant)
    get_filename_component(name ${source} NAME_WE)
    set(symbol ${target}_${name}_${bits}_${variant})
    set(image ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.fatbin)
    set(architectures)
    foreach(architecture IN LISTS QUARKLINE_CUDA_ARCHITECTURES)
        list(APPEND architectures -gencode=arch=compute_${architecture},code=sm_${architecture})
    endforeach()
    # PTX for the last of them serves later GPUs.
    if(variant STREQUAL plain)
        list(GET QUARKLINE_CUDA_ARCHITECTURES -1 newest)
        list(APPEND architectures -gencode=arch=compute_${newest},code=compute_${newest})
    endif()
    list(TRANSFORM QL_INCLUDE_DIRECTORIES PREPEND -I OUTPUT_VARIABLE includes)
    get_source_file_property(own_flags ${source} QL_NVCC_FLAGS)
    add_custom_command(
        OUTPUT ${image}
        BYPRODUCTS ${image}.log
        COMMAND sh -c "\"$@\" 2>\"$0\" || ! cat \"$0\" >&2" ${image}.log
                ${CUDAToolkit_NVCC_EXECUTABLE} -x cu -std=c++17 -fatbin ${architectures} -Xptxas=-v
                $<$<BOOL:${QUARKLINE_WERROR}>:-Werror=all-warnings> -DQL_STORAGE_BITS=${bits}
                ${ARGN} $<$<BOOL:${own_flags}>:${own_flags}> ${includes}
                -Xcompiler=-idirafter,${RANDOM123_INCLUDE_DIR}
                -MD -MF ${image}.d -o ${image} ${source}
        DEPENDS ${source}
        DEPFILE ${image}.d
        COMMAND_EXPAND_LISTS VERBATIM)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cuda_image.c.in ${image}.c @ONLY)
    set_source_files_properties(${image}.c PROPERTIES OBJECT_DEPENDS ${image})
    target_sources(${target} PRIVATE ${image}.c)
    if(TARGET gpu-resources)
        set(role other)
        if(source MATCHES "${QL_SU3_HOPS}")
            set(role hop)
        endif()
        set_property(TARGET gpu-resources APPEND PROPERTY IMAGES ${role}:${variant}:${image}.log)
        add_dependencies(gpu-resources ${target})
    endif()
endfunction()

# core/device/cuda_launch.c knows the variants by these names.
function(ql_add_cuda_image target source bits)
    if(NOT QL_SU3_HOPS OR NOT source MATCHES "${QL_SU3_HOPS}")
        ql_add_cuda_build(${target} ${source} ${bits} plain)
        return()
    endif()
    set(hop ${target} ${source} ${bits})
    set(packets -DQL_WHOLE_PACKETS=1)
    # Given a cap, ptxas uses all of it to start loads early. Lower ones make Wilson hops spill.
    set(registers 128)
    if(bits EQUAL 64 AND source MATCHES /wilson/)
        set(registers 255)
    endif()
    ql_add_cuda_build(${hop} plain ${packets})
    ql_add_cuda_build(${hop} capped ${packets} -maxrregcount=${registers})
    ql_add_cuda_build(${hop} turns ${packets} -DQL_TAKES_TURNS=1)
    if(source MATCHES "${QL_LOOPABLE_HOPS}")
        ql_add_cuda_build(${hop} looped ${packets} -DQL_LOOPED_VARIANT)
    endif()
endfunction()
