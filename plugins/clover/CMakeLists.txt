ql_add_plugin(clover plugin.c term.c)
ql_add_kernels(clover BITS 64 SOURCES functions.c leaves.c)
target_link_libraries(clover PRIVATE wilson_family)
