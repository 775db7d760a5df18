# Each interface's libquda.so gets a copy of its own.
ql_sources(sources *.c)
add_library(shim STATIC ${sources})
target_link_libraries(shim PUBLIC quarkline)
