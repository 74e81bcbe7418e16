/* The plug-in's kernels as ordinary C++. */
#include "tests/gpu/simulator/simulator.h"

#undef __global__
#undef __device__
#undef __forceinline__
#undef __launch_bounds__
#undef __shared__
#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
/* Blocks run one after another. */
#define __shared__ static
#define __syncthreads simulator_barrier

template <typename Body>
static void launch(unsigned blocks, unsigned threads, cudaStream_t stream, Body body)
{
    auto call = [](void *data) { (*static_cast<Body *>(data))(); };

    simulator_launch(blocks, threads, stream, call, &body);
}

#define LAUNCH(kernel, blocks, stream)                                                             \
    [&](auto... arguments) { launch((blocks), THREADS, (stream), [&] { kernel(arguments...); }); }

#include "kernels/cuda/kernels.cu"
