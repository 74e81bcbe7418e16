/* Runs a translated kernel's threads, one at a time.
 *
 * CUDA promises no order among them. With SIMULATOR_SHUFFLE=1, each launch takes its blocks, their
 * warps and their lanes in another. */
#ifndef NUMLIFT_TESTS_GPU_GRID_H
#define NUMLIFT_TESTS_GPU_GRID_H

#include "tests/gpu/simulator/device/kernel.h"

#include <stdbool.h>

/* False if a thread trapped. For one caller at a time. */
bool grid_run(const Kernel *kernel, Triple blocks, Triple threads, char **parameters);

#endif
