find_library(LTDL_LIBRARY ltdl REQUIRED)
find_path(LTDL_INCLUDE_DIR ltdl.h REQUIRED)

# Only the header: the library is loaded when an eigenproblem first needs it.
find_path(LAPACKE_INCLUDE_DIR lapacke.h REQUIRED)

ql_sources(sources *.c halo/*.c multigrid/*.c solvers/*.c)
add_library(quarkline SHARED
    ${sources} device/cpu.c device/device.c ranks/grid.c ranks/ranks.c ranks/redistribute.c)
ql_add_kernels(quarkline BITS 64 32 16 SOURCES kernels/blas.c kernels/halo.c)
ql_add_kernels(quarkline BITS 64 SOURCES kernels/links.c kernels/represent.c
               kernels/sweep.c kernels/transfer.c)
ql_add_kernels(quarkline BITS 64 32 SOURCES kernels/dense.c kernels/peak.c)
ql_add_kernels(quarkline BITS 32 SOURCES
               multigrid/kernels/basis.c multigrid/kernels/coarse.c multigrid/kernels/galerkin.c)
ql_add_kernels(quarkline BITS 64 SOURCES kernels/fold.c GPU_ONLY)

target_include_directories(quarkline SYSTEM PRIVATE ${LTDL_INCLUDE_DIR} ${LAPACKE_INCLUDE_DIR})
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
    target_sources(quarkline PRIVATE device/cuda.c device/cuda_driver.c)
    target_compile_definitions(quarkline PRIVATE QL_HAVE_CUDA)
    target_include_directories(quarkline SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
set_target_properties(quarkline PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${QL_SOVERSION})
install(TARGETS quarkline LIBRARY DESTINATION lib)
