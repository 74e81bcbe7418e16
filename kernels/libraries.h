/* Opens NVIDIA's libraries at run time, so that nothing needs them until it uses them. */
#ifndef NUMLIFT_KERNELS_LIBRARIES_H
#define NUMLIFT_KERNELS_LIBRARIES_H

#include <stddef.h>

/* Looks in $NUMLIFT_CUDA_LIBRARIES, in `folders` (both colon-separated; may be NULL), where the
 * system's loader does, and in the toolkit. Returns dlopen's handle, or NULL with the cause in
 * `why`. numlift_probe/nvidia.py does the same for Python. */
void *library_open(const char *soname, const char *folders, char *why, size_t size);

#endif
