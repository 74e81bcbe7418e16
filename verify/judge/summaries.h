/* Reduces values and text to named numbers, which runs with other seeds have in common. */
#ifndef NUMLIFT_VERIFY_JUDGE_SUMMARIES_H
#define NUMLIFT_VERIFY_JUDGE_SUMMARIES_H

#include "verify/judge/stored_array.h"
#include "verify/reproducibility/statistics.h"

typedef struct {
    const char *name;
    double value;
    SeriesRole role;
    double scale, last_digit; /* as in Series */
    bool is_result;
} SampledNumber;

typedef Vec(SampledNumber) SampledNumberList;

typedef struct {
    Arena *arena;
    SampledNumberList numbers;
    size_t limit;      /* no more are added once there are so many */
    SeriesRole role;   /* ROLE_RESULT or ROLE_STATE */
    const char *where; /* ends every name */
} Summary;

void summary_add_scalar(Summary *self, const char *name, const Leaf *scalar);
void summary_add_array(Summary *self, const char *name, const StoredArray *array);
void summary_add_text(Summary *self, const char *name, Bytes text);

#endif
