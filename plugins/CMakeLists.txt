ql_add_plugin(gauge gauge/plugin.c)
ql_add_kernels(gauge BITS 64 SOURCES gauge/measure.c gauge/update.c)

ql_add_plugin(staggered staggered/links.c staggered/plugin.c)
ql_add_kernels(staggered BITS 64 32 16 SOURCES staggered/hop.c)
ql_add_kernels(staggered BITS 64 SOURCES staggered/smear.c)

ql_add_plugin(wilson wilson/plugin.c)
ql_add_kernels(wilson BITS 64 32 16 SOURCES wilson/hop.c wilson/pack.c)
