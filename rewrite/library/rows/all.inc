/* Every row. Whoever includes this defines ROW(id, owners, names, parameters, columns...), and
 * VARIANT, with the same arguments, for a namesake that does the work of an id in another way. */
#define NP "numpy"
#define ARRAY "array"
#define BOTH "numpy array"
#define LINALG "numpy.linalg"
#define FFT "numpy.fft"
#define RANDOM "numpy.random rng"
#define PY "builtins"

#define UFUNC_PARAMETERS_1 "x | out * where casting order dtype subok"
#define UFUNC_PARAMETERS_2 "x1 x2 | out * where casting order dtype subok"
#define UFUNC(id, names, count, dtype_rule, defined, more)                                         \
    ROW(id, NP, names, UFUNC_PARAMETERS_##count, .inputs = (count), .result = AS_ELEMENTS,         \
        .dtype = (dtype_rule), .layout = LAYOUT_KEEPS, .domain = (defined),                        \
        .traits = FN_UFUNC | (more))
#define MATH(id, names, count, kind, defined, numpys, more)                                        \
    ROW(id, "math", names, NULL, .inputs = (count), .result = AS_KINDS, .kinds = (kind),           \
        .domain = (defined), .twin = (numpys), .traits = (more))

#include "rewrite/library/rows/numpy.inc"
#include "rewrite/library/rows/numpy_modules.inc"
#include "rewrite/library/rows/others.inc"
#include "rewrite/library/rows/python.inc"

#undef NP
#undef ARRAY
#undef BOTH
#undef LINALG
#undef FFT
#undef RANDOM
#undef PY
#undef UFUNC_PARAMETERS_1
#undef UFUNC_PARAMETERS_2
#undef UFUNC
#undef MATH
#undef ROW
#undef VARIANT
