# AddressSanitizer and UBSan, for the host's code and the CPU's kernels. Any finding ends the program.
set(QL_SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(${QL_SANITIZERS} -O1 -g1)
# Instrumented code gives GCC false alarms.
add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
add_link_options(${QL_SANITIZERS})
# A kernel inlines thousands of accesses. Checking each twice, or the scope of each temporary, would
# make it several times slower to compile. Bounds and arithmetic are still checked, and inline: GCC
# would make calls of them in so large a function, which run five times slower.
# Its checks also make it warn that it cannot unroll some loops.
set(QL_KERNEL_FLAGS ${QL_KERNEL_FLAGS} -Wno-error -fno-sanitize=null,alignment,object-size,pointer-overflow
    -fno-sanitize-address-use-after-scope
    $<$<C_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=1000000>)
