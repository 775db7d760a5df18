add_library(delayed_link MODULE delayed_link.c)
target_link_libraries(delayed_link PRIVATE MPI::MPI_C)
set_target_properties(delayed_link PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
