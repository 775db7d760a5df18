ql_add_plugin(wilson plugin.c)
ql_add_kernels(wilson BITS 64 32 16 SOURCES hop.c pack.c)
