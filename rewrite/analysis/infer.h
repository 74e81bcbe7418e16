/* Between the parts of inference: variables (value_analysis.c), expressions (infer.c), library
 * calls (infer_call.c). */
#ifndef NUMLIFT_ANALYSIS_INFER_H
#define NUMLIFT_ANALYSIS_INFER_H

#include "rewrite/analysis/value_analysis.h"

typedef struct {
    Arena *arena;
    ValueAnalysis *analysis;
    const Step *before; /* where to look variables up; NULL for where each stands */
} Inference;

Value infer(const Inference *self, const Node *node);
Value infer_expression(const Inference *self, const Node *node);
Value infer_api_call(const Inference *self, const Node *node);
/* One of the arrays that a call of meshgrid gives. */
Value infer_grid(const Inference *self, const Node *call, size_t place);
Value infer_result_of(const Node *function);

Value infer_arithmetic(Arena *arena, Operator op, Value left, Value right);
Value infer_product(Arena *arena, Value left, Value right);
/* What iterating over the value, or unpacking it, yields. */
Value infer_element(Arena *arena, Value whole);
/* The dtypes that an expression such as `np.float32` or `u.dtype` names. */
Dtypes infer_dtype(const Inference *self, const Node *node);

#endif
