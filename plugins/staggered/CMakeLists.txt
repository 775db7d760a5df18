ql_add_plugin(staggered links.c plugin.c)
ql_add_kernels(staggered BITS 64 32 16 SOURCES hop.c)
ql_add_kernels(staggered BITS 64 SOURCES smear.c)
