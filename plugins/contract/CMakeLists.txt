ql_add_plugin(contract plugin.c channels.c projection.c slices.c)
ql_add_kernels(contract BITS 64 32 SOURCES kernels/sites.c)
ql_add_kernels(contract BITS 64 SOURCES kernels/densities.c kernels/project.c kernels/sources.c)
