/* What the plug-in's own code needs, beside the device, to run where there is no GPU. It cannot
 * show what NVIDIA's compiler, driver and libraries really do. */
#ifndef NUMLIFT_TESTS_GPU_SIMULATOR_H
#define NUMLIFT_TESTS_GPU_SIMULATOR_H

#include "tests/gpu/simulator/device/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For kernels. */
extern uint3 threadIdx, blockIdx, gridDim;
void simulator_launch(unsigned blocks, unsigned threads, cudaStream_t stream, void (*body)(void *),
                      void *data);
void simulator_barrier(void);

#ifdef __cplusplus
}
#endif

#endif
