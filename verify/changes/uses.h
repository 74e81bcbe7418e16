/* How changed code uses a variable. That tells a grid from a field that happens to be a ramp, and
 * labels from measurements that happen to be round. */
#ifndef NUMLIFT_VERIFY_CHANGES_USES_H
#define NUMLIFT_VERIFY_CHANGES_USES_H

#include "verify/changes/noisy_variables.h"

typedef struct {
    bool is_grid;  /* one side takes its spacing, or does without it */
    bool is_count; /* one side converts it, or tests it against a number */
    bool is_field; /* it is stored into */
} Uses;

Uses uses_in(const Block *block, const char *word);

#endif
