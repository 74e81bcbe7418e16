/* What the CUDA plug-in exports. numlift_probe/plugin.py declares the same for ctypes.
 *
 * Each call waits for earlier work on the GPUs that it uses, has finished when it returns, and
 * leaves the current device as it was. Arrays are contiguous; a dtype goes by NumPy's name. */
#ifndef NUMLIFT_KERNELS_CUDA_API_H
#define NUMLIFT_KERNELS_CUDA_API_H

#include "base/error.h"

#define EXPORTED __attribute__((visibility("default")))

/* A stretch of both arrays. It is compared on the GPU that holds `actual`. */
typedef struct {
    const void *expected; /* on any GPU, or on the host */
    const void *actual;
    size_t count;
} Piece;

/* The fields of ArrayErrors. */
typedef struct {
    uint64_t elements, unequal, first_unequal, mismatches, first_mismatch, misplaced;
    double absolute, relative, ulps, rtol_needed, normwise;
} DeviceErrors;

/* That of the numlift that it was built with. */
EXPORTED const char *numlift_cuda_version(void);
/* Where else cuBLAS, cuRAND and NCCL may be: colon-separated folders. */
EXPORTED bool numlift_cuda_search(const char *folders, Error *error);
/* Fails when there is none. */
EXPORTED bool numlift_cuda_count(int *gpus, Error *error);

/* Places count through the pieces in order. NCCL merges the results of several GPUs;
 * `always_merge` sends those of a single one through it too, so that one GPU can test that. */
EXPORTED bool numlift_cuda_compare(const char *dtype, const Piece *pieces, size_t count,
                                   double rtol, double atol, bool always_merge, DeviceErrors *out,
                                   Error *error);

/* Uniform draws in (0, 1], for float32 or float64. */
EXPORTED bool numlift_cuda_fill(const char *dtype, void *values, size_t count, uint64_t seed,
                                Error *error);
/* Shrinks each element by a drawn share of up to `size`. Zeros get that share of `typical`.
 * For float32, float64 and their complex types. */
EXPORTED bool numlift_cuda_perturb(const char *dtype, void *values, size_t count, uint64_t seed,
                                   double size, double typical, Error *error);

#endif
