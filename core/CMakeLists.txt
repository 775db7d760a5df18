find_library(LTDL_LIBRARY ltdl REQUIRED)
find_path(LTDL_INCLUDE_DIR ltdl.h REQUIRED)

add_library(quarkline SHARED
    bandwidth.c batch.c error.c field.c geometry.c lattice.c links.c loader.c memory.c operator.c
    packed_links.c settings.c transfer.c
    device/cpu.c device/device.c
    solvers/bicgstab.c solvers/cg.c solvers/krylov.c solvers/multi_shift.c solvers/refine.c
    solvers/shifts.c solvers/solver.c solvers/system.c)
ql_add_kernels(quarkline BITS 64 32 16 SOURCES kernels/blas.c)
ql_add_kernels(quarkline BITS 64 SOURCES kernels/links.c kernels/sweep.c kernels/transfer.c)
ql_add_kernels(quarkline BITS 64 SOURCES kernels/fold.c GPU_ONLY)

target_include_directories(quarkline SYSTEM PRIVATE ${LTDL_INCLUDE_DIR})
target_link_libraries(quarkline PRIVATE
    OpenMP::OpenMP_C Threads::Threads ${LTDL_LIBRARY} ${CMAKE_DL_LIBS} m)
target_link_options(quarkline PRIVATE LINKER:-z,defs)
if(QL_HAVE_CUDA)
    target_sources(quarkline PRIVATE device/cuda.c device/cuda_driver.c)
    target_compile_definitions(quarkline PRIVATE QL_HAVE_CUDA)
    target_include_directories(quarkline SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
set_target_properties(quarkline PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
install(TARGETS quarkline LIBRARY DESTINATION lib)
