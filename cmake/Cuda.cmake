# Compiles a kernel source with nvcc, and embeds the result in a target.
function(ql_add_cuda_image target source bits)
    get_filename_component(name ${source} NAME_WE)
    set(image ${CMAKE_CURRENT_BINARY_DIR}/${target}_${name}_${bits}.fatbin)
    set(architectures)
    foreach(architecture IN LISTS QUARKLINE_CUDA_ARCHITECTURES)
        list(APPEND architectures -gencode=arch=compute_${architecture},code=sm_${architecture})
    endforeach()
    # PTX for the last of them serves later GPUs.
    list(GET QUARKLINE_CUDA_ARCHITECTURES -1 newest)
    list(APPEND architectures -gencode=arch=compute_${newest},code=compute_${newest})
    add_custom_command(
        OUTPUT ${image}
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -x cu -std=c++17 -fatbin ${architectures}
                $<$<BOOL:${QUARKLINE_WERROR}>:-Werror=all-warnings> -DQL_STORAGE_BITS=${bits}
                -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
                -Xcompiler=-idirafter,${RANDOM123_INCLUDE_DIR}
                -MD -MF ${image}.d -o ${image} ${source}
        DEPENDS ${source}
        DEPFILE ${image}.d
        COMMAND_EXPAND_LISTS VERBATIM)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cuda_image.c.in ${image}.c @ONLY)
    set_source_files_properties(${image}.c PROPERTIES OBJECT_DEPENDS ${image})
    target_sources(${target} PRIVATE ${image}.c)
endfunction()
