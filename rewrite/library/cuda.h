/* The GPUs that each runtime's packages can use, for gate 1 and for `numlift env`. */
#ifndef NUMLIFT_LIBRARY_CUDA_H
#define NUMLIFT_LIBRARY_CUDA_H

#include "rewrite/library/target.h"

enum { OLDEST_CUDA = 12, NEWEST_CUDA = 13 };

/* The least compute capability, with the package for that major version of CUDA. */
double oldest_capability(Target target, int cuda);

#endif
