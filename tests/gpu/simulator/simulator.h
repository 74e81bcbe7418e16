/* A stand-in for three GPUs, on which the plug-in's own code runs where there is none.
 *
 * It aborts on what a real one punishes: touching a GPU's memory from the host, from another GPU
 * or past its end; using a stream on the wrong GPU; reading a result that was never waited for.
 * It cannot show what NVIDIA's compiler, driver and libraries really do. */
#ifndef NUMLIFT_TESTS_GPU_SIMULATOR_H
#define NUMLIFT_TESTS_GPU_SIMULATOR_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SIMULATED_GPUS = 3, EVERY_GPU = -1, NO_GPU = -2 };

/* For the tests. The call that is `calls` from now fails, counting from 1; 0 for none. */
void simulator_fail_after(int calls);
/* The name of the call that was made to fail, or NULL if it has not come. */
const char *simulator_failed_call(void);
/* Whether any stream has work that nobody has waited for. */
bool simulator_is_busy(void);
/* cuRAND's own host generators make the draws. */
bool simulator_use_curand(const char *path);

/* For its own parts. */
void simulator_require(bool condition, const char *rule);
bool simulator_fails(const char *call);
int simulator_current(void);
/* Makes that GPU's memory, and no other's, readable and writable. */
void simulator_expose(int gpu);
/* Checks that the stream is that GPU's, and leaves it busy. */
void simulator_queue(cudaStream_t stream, int gpu);
void simulator_set_last_error(cudaError_t status);

/* For kernels. */
extern uint3 threadIdx, blockIdx, gridDim;
void simulator_launch(unsigned blocks, unsigned threads, cudaStream_t stream, void (*body)(void *),
                      void *data);
void simulator_barrier(void);

#ifdef __cplusplus
}
#endif

#endif
