ql_add_plugin(covariant job.c plugin.c smear.c spin_taste.c)
ql_add_kernels(covariant BITS 64 SOURCES kernels.c)
