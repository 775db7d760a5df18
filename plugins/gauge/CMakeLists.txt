ql_add_plugin(gauge plugin.c)
ql_add_kernels(gauge BITS 64 SOURCES measure.c update.c)
