// KERNEL opens the definition of a kernel that runs in blocks of `threads`, with few enough registers for
// `resident` blocks to share a multiprocessor. The simulated driver has its own, which also registers the
// kernel.
#pragma once

#ifdef __CUDACC__
#define KERNEL(name, threads, resident, ...) \
  extern "C" __global__ void __launch_bounds__(threads, resident) name(__VA_ARGS__)
#endif
