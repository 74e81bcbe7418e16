/* Merges the summaries of several GPUs with NCCL. */
#ifndef NUMLIFT_KERNELS_CUDA_MERGE_H
#define NUMLIFT_KERNELS_CUDA_MERGE_H

#include "kernels/cuda/gpu.h"

/* A GPU's rank is its position here. */
typedef struct {
    Gpu *members[MOST_GPUS];
    int count;
} Team;

/* Queues work that leaves each with the totals, `squares` aside, and the norms of all. */
MUST_CHECK bool team_merge(const Team *team, Error *error);

#endif
