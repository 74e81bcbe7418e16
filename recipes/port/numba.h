/* Numba's CUDA host code, as RR-transfer and its rules see it. */
#ifndef NUMLIFT_RECIPES_NUMBA_H
#define NUMLIFT_RECIPES_NUMBA_H

#include "rewrite/analysis/module.h"

bool uses_numba(Module *module);
/* A call of one of the space-separated `names` in numba.cuda: "to_device", "local.array". */
bool is_cuda_call(const Node *node, const char *names);
bool is_device_allocation(const Node *node);
/* `d` in `d.copy_to_host(...)`; else NULL. */
const Node *downloaded_array(const Node *node);
/* `kernel[blocks, threads](...)` or `kernel.forall(n)(...)` */
bool is_launch(const Node *node);
/* The function under `@cuda.jit` that a node lies in, or NULL. */
const Node *kernel_around(const Node *node);

/* A name or attribute that can only hold an array on the device here. */
bool is_device_array(const Node *node);
/* What is given to `to_device`, if it is `zeros`, `empty` or their like and has had no other use
 * since: that call. Else NULL. */
const Node *blank_shipped_by(const Node *upload);

typedef enum { ASKS_SHAPE, KERNEL_READS, KERNEL_WRITES, OTHER_USE } DeviceUse;

/* Of an array's mention in host code. A kernel that is not in the file may write anything. */
DeviceUse device_use_of(const Node *mention);

#endif
