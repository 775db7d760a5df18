find_library(LTDL_LIBRARY ltdl REQUIRED)
find_path(LTDL_INCLUDE_DIR ltdl.h REQUIRED)

# Only the headers: LAPACKE is loaded when an eigenproblem first needs it, and xxHash is inline.
find_path(LAPACKE_INCLUDE_DIR lapacke.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

if(QL_HAVE_CUDA)
    add_custom_target(gpu-resources VERBATIM COMMAND_EXPAND_LISTS COMMENT "Listing kernels"
        COMMAND ${PROJECT_SOURCE_DIR}/scripts/gpu-resources "$<TARGET_PROPERTY:gpu-resources,IMAGES>")
endif()

ql_sources(sources *.c halo/*.c multigrid/*.c solvers/*.c)
add_library(quarkline SHARED
    ${sources} device/cpu.c device/device.c device/pool.c
    ranks/grid.c ranks/ranks.c ranks/redistribute.c)
ql_add_kernels(quarkline BITS 64 32 16 SOURCES kernels/blas.c kernels/halo.c)
ql_add_kernels(quarkline BITS 64 SOURCES kernels/links.c kernels/represent.c
               kernels/sweep.c kernels/transfer.c)
ql_add_kernels(quarkline BITS 64 32 SOURCES kernels/dense.c kernels/peak.c)
ql_add_kernels(quarkline BITS 32 SOURCES
               multigrid/kernels/basis.c multigrid/kernels/coarse.c multigrid/kernels/galerkin.c)
# Without fused multiply-adds a GPU's scalars have the same bits as the host's.
set_source_files_properties(kernels/recurrences.c PROPERTIES QL_NVCC_FLAGS -fmad=false)
ql_add_kernels(quarkline BITS 64 SOURCES kernels/recurrences.c GPU_ONLY)

target_include_directories(quarkline SYSTEM PRIVATE
    ${LTDL_INCLUDE_DIR} ${LAPACKE_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(quarkline PRIVATE
    OpenMP::OpenMP_C Threads::Threads ${LTDL_LIBRARY} ${CMAKE_DL_LIBS} m)
target_link_options(quarkline PRIVATE LINKER:-z,defs)
if(QL_HAVE_MPI)
    target_sources(quarkline PRIVATE ranks/mpi.c)
    target_compile_definitions(quarkline PRIVATE QL_HAVE_MPI)
    target_link_libraries(quarkline PRIVATE MPI::MPI_C)
    # An installed library still has to find an MPI that is not in the system's path.
    set_target_properties(quarkline PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
if(QL_HAVE_CUDA)
    ql_sources(sources device/cuda*.c)
    target_sources(quarkline PRIVATE ${sources})
    target_compile_definitions(quarkline PRIVATE QL_HAVE_CUDA)
    target_include_directories(quarkline SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
set_target_properties(quarkline PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${QL_SOVERSION})
install(TARGETS quarkline LIBRARY DESTINATION lib)
