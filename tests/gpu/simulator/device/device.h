/* A stand-in for CUDA's runtime and driver, under both CuPy and the simulated plug-in.
 *
 * Work is done when it is asked for, on the CPU. With SIMULATOR_STRICT=1 there are three devices,
 * and it aborts on what real ones punish: touching a device's memory from the host, from another
 * device or past its end; using a stream on the wrong device; reading a result that was never
 * waited for. Otherwise there is one, whose memory is the heap. */
#ifndef NUMLIFT_TESTS_GPU_DEVICE_H
#define NUMLIFT_TESTS_GPU_DEVICE_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SIMULATED_GPUS = 3, EVERY_GPU = -1, NO_GPU = -2 };
enum { MOST_BLOCK_THREADS = 1024, MOST_SHARED_BYTES = 48 << 10 };

#define RUNTIME_MAY_FAIL()                                                                         \
    if (simulator_fails(__func__))                                                                 \
    return simulator_set_last_error(cudaErrorUnknown)

/* For the tests. The call that is `calls` from now fails, counting from 1; 0 for none. */
void simulator_fail_after(int calls);
/* The name of the call that was made to fail, or NULL if it has not come. */
const char *simulator_failed_call(void);
/* Whether that device, or EVERY_GPU, has a stream with work that nobody has waited for. */
bool simulator_is_busy(int gpu);

/* For its own parts. */
bool simulator_is_set(const char *variable);
bool simulator_is_strict(void);
void simulator_require(bool condition, const char *rule);
bool simulator_fails(const char *call);
int simulator_current(void);
double simulator_seconds(void);
cudaError_t simulator_set_last_error(cudaError_t status);
/* Gives cudaErrorInvalidValue, which the driver's API spells alike, with this as its text. */
cudaError_t simulator_refuse(const char *reason);
/* Takes the place of each function that is not written here. */
cudaError_t simulator_unsupported(void);
/* Makes that device's memory, and no other's, readable and writable. */
void simulator_expose(int gpu);
/* Checks that the stream is that device's, and leaves it busy. */
void simulator_queue(cudaStream_t stream, int gpu);
/* The same on the current device, where the default stream will do too. */
void simulator_queue_here(cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
