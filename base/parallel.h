/* Runs independent jobs on threads whose stacks are deep enough for a recursive analysis. */
#ifndef NUMLIFT_BASE_PARALLEL_H
#define NUMLIFT_BASE_PARALLEL_H

#include <stddef.h>

/* Calls `job` once for each index below `count`, in no set order, and returns when all are done.
 * `threads` is the most to use; 0 means one for each processor that this process may run on. */
void parallel_for(size_t count, size_t threads, void (*job)(size_t index, void *data), void *data);
/* How many it uses for `threads`, at most. */
size_t parallel_width(size_t threads);

#endif
