/* What the plug-in keeps on each GPU, made on first use and held until the process ends. */
#ifndef NUMLIFT_KERNELS_CUDA_GPU_H
#define NUMLIFT_KERNELS_CUDA_GPU_H

#include "kernels/cuda/kernels.h"
#include "kernels/cuda/vendor.h"

enum { MOST_GPUS = 64, ON_HOST = -1 };

/* Small, since the user's program may have filled the GPU. */
#ifndef STAGING_BYTES
#define STAGING_BYTES ((size_t)32 << 20)
#endif

typedef struct {
    Totals totals;
    double norms[MOST_GPUS][SQUARES]; /* a row for each rank: the roots of its `squares` */
} Summary;

typedef struct {
    int ordinal;
    Grid grid;
    /* In its memory. */
    double *block_norms;
    Summary *summary;
    void *staging;
    cublasHandle_t cublas;
} Gpu;

/* Each exported call lies between these. They let in one thread at a time, and put back the
 * current device, which this CUDA runtime shares with the caller's. `gpus_leave` returns whether
 * both the call and that worked, and keeps the first error. */
MUST_CHECK bool gpus_enter(Error *error);
MUST_CHECK bool gpus_leave(bool worked, Error *error);

/* The ordinal of the GPU that holds it, or ON_HOST. */
MUST_CHECK bool gpu_holding(const void *pointer, int *ordinal, Error *error);
/* Makes current the GPU that holds the array, and waits for all of its streams. NULL on failure. */
MUST_CHECK Gpu *gpu_for(const void *array, ElementType type, Error *error);

MUST_CHECK bool gpu_select(const Gpu *self, Error *error);
/* These two are for the current GPU. */
MUST_CHECK bool gpu_need_staging(Gpu *self, Error *error);
MUST_CHECK bool gpu_need_cublas(Gpu *self, Error *error);

#endif
