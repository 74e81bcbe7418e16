#include "rewrite/library/cuda.h"

/* CUDA 13 compiles for nothing under 7.5, and CUDA 12 for nothing under 5.0: the 3.0 in CuPy's
 * manual is from older toolkits than it now takes. The GPU code in cuPyNumeric's wheels for CUDA 12
 * starts at 7.0. */
double oldest_capability(Target target, int cuda)
{
    return cuda == NEWEST_CUDA ? 7.5 : target == TARGET_CUPY ? 5.0 : 7.0;
}
