/* The functions that RR-compile cuts out, whose lines only a run without Numba can see. */
#ifndef NUMLIFT_VERIFY_CHANGES_KERNELS_H
#define NUMLIFT_VERIFY_CHANGES_KERNELS_H

#include "rewrite/analysis/module.h"

/* Whether it is in the body of one. The probe's syntax.py goes by the same signs. */
bool is_in_kernel(const Node *node);
/* A statement by which a kernel ends or gives up. The code that calls it shows which it did. */
bool is_kernel_exit(const Node *statement);
/* A copy of a loop's body for one pass, most of whose branches no input takes. */
bool is_in_first_pass(const Node *node);

#endif
