# Compiled once, and linked whole into this plugin and the clover one.
add_library(wilson_kernels STATIC family.c)
ql_add_kernels(wilson_kernels BITS 64 32 16 SOURCES hop_any.c hop_three.c pack.c)
target_link_libraries(wilson_kernels PRIVATE quarkline m)
add_library(wilson_family INTERFACE)
target_link_libraries(wilson_family INTERFACE -Wl,--whole-archive wilson_kernels -Wl,--no-whole-archive)

ql_add_plugin(wilson plugin.c)
target_link_libraries(wilson PRIVATE wilson_family)
