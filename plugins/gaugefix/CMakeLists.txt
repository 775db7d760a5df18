ql_add_plugin(gaugefix plugin.c)
ql_add_kernels(gaugefix BITS 64 SOURCES relax.c)
