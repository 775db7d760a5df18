ql_add_plugin(gauge dynamics.c paths.c plugin.c)
ql_add_kernels(gauge BITS 64 SOURCES measure.c motion.c update.c walk.c)
