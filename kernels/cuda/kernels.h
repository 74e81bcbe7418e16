/* Launches the kernels on the current device. Each returns the status of the launch alone. */
#ifndef NUMLIFT_KERNELS_CUDA_KERNELS_H
#define NUMLIFT_KERNELS_CUDA_KERNELS_H

#include "kernels/pair.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BLOCKS_PER_MULTIPROCESSOR = 3 };

/* Each block of threads keeps its own totals, so no atomics are needed and sums repeat. */
typedef struct {
    cudaStream_t stream;
    unsigned blocks;
    Totals *totals; /* one for each block */
} Grid;

typedef struct {
    const void *expected, *actual; /* aligned to the size of an element */
    uint64_t count, first_place;
    bool is_first; /* the blocks' totals start afresh */
} Window;

cudaError_t launch_compare(Grid grid, Yardstick stick, Window window);
/* Merges the blocks' totals into `sum`. `norms` gets a row of the blocks' roots for each of their
 * SQUARES. */
cudaError_t launch_collect(Grid grid, Totals *sum, double *norms);
/* `draws` has one for each element. */
cudaError_t launch_perturb(Grid grid, ElementType type, void *values, const double *draws,
                           uint64_t count, double size, double typical);

#ifdef __cplusplus
}
#endif

#endif
