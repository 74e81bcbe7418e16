/* Between the rules for NumPy's functions (infer_call.c) and for Python's own (infer_python.c). */
#ifndef NUMLIFT_ANALYSIS_INFER_CALL_H
#define NUMLIFT_ANALYSIS_INFER_CALL_H

#include "rewrite/analysis/infer.h"
#include "rewrite/library/api.h"

/* Whether one of Python's rules is for this function, in which case `out` gets the result. */
bool infer_python_call(const Inference *self, const Node *call, const Api *api, Value *out);
/* The length of what range() or arange() gives. */
Dim infer_count(const Inference *self, const Node *call);

#endif
