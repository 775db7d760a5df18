ql_add_plugin(staggered force.c links.c plugin.c products.c smear.c)
ql_add_kernels(staggered BITS 64 32 16 SOURCES hop.c)
ql_add_kernels(staggered BITS 64 SOURCES multiply.c project.c)
