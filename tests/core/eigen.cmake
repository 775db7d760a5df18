# The dense solver that eigenvalues are checked against.
find_library(LAPACKE_LIBRARY lapacke REQUIRED)
target_link_libraries(naive PUBLIC ${LAPACKE_LIBRARY})
