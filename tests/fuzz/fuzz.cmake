# scripts/fuzz builds and runs this; here it only comes under the warnings and linters.
add_library(tuning_cache_fuzz_target OBJECT fuzz/tuning_cache.c)
