/* The functions of SciPy's that need no trip to the host. Names are dotted: "scipy.fft.fft2". */
#ifndef NUMLIFT_LIBRARY_SCIPY_TWINS_H
#define NUMLIFT_LIBRARY_SCIPY_TWINS_H

#include "rewrite/syntax/tree.h"

/* NumPy's function that does what this call does, without its "numpy."; or NULL. Every target then
 * runs it as it does NumPy's. */
const char *numpy_twin(Arena *arena, const char *dotted, const Node *call);
/* Whether that keyword only tunes SciPy's own, so that the twin does without it. */
bool is_tuning_keyword(const char *keyword);
/* Of a function that has such a twin: whether it raises for a NaN or an infinity, unless its
 * `check_finite` is false. */
bool refuses_infinities(const char *dotted);

/* The port's helper that does on CuPy what this call does, or NULL. */
const char *helper_twin(Arena *arena, const char *dotted, const Node *call);

/* Whether `cupyx.scipy` has the function, with the parameters that the call gives. */
bool has_cupyx_twin(const char *dotted, const Node *call);
/* Whether that twin takes an array on the device for this argument, and not a plain value. */
bool cupyx_takes_array(const char *dotted, const Node *argument);
/* Whether it works element by element, and so takes numbers too. */
bool cupyx_is_elementwise(const char *dotted);

#endif
