/* NumPy's own namespace, and the methods of arrays. */

/* Ufuncs. */
UFUNC(NP_ADD, "add", 2, TO_PROMOTED, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_SUBTRACT, "subtract", 2, TO_PROMOTED, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_MULTIPLY, "multiply", 2, TO_PROMOTED, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_MAXIMUM, "maximum", 2, TO_PROMOTED, DOMAIN_ALL, FN_EXACT | FN_EXTREME)
UFUNC(NP_MINIMUM, "minimum", 2, TO_PROMOTED, DOMAIN_ALL, FN_EXACT | FN_EXTREME)
UFUNC(NP_FMAX, "fmax", 2, TO_PROMOTED, DOMAIN_ALL, FN_EXACT | FN_EXTREME)
UFUNC(NP_FMIN, "fmin", 2, TO_PROMOTED, DOMAIN_ALL, FN_EXACT | FN_EXTREME)
UFUNC(NP_BITWISE_AND, "bitwise_and", 2, TO_PROMOTED, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_BITWISE_OR, "bitwise_or", 2, TO_PROMOTED, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_BITWISE_XOR, "bitwise_xor", 2, TO_PROMOTED, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_DIVIDE, "divide true_divide", 2, TO_QUOTIENT, DOMAIN_DIVISION, FN_EXACT)
UFUNC(NP_REMAINDER, "remainder mod", 2, TO_DOUBLE, DOMAIN_DIVISION, FN_EXACT)
UFUNC(NP_FMOD, "fmod", 2, TO_DOUBLE, DOMAIN_DIVISION, FN_EXACT)
UFUNC(NP_FLOOR_DIVIDE, "floor_divide", 2, TO_DOUBLE, DOMAIN_DIVISION, FN_EXACT)
UFUNC(NP_POWER, "power pow", 2, TO_DOUBLE, DOMAIN_POWER, 0)
UFUNC(NP_FLOAT_POWER, "float_power", 2, TO_DOUBLE, DOMAIN_POWER, 0)
UFUNC(NP_ARCTAN2, "arctan2 atan2", 2, TO_DOUBLE, DOMAIN_ALL, 0)
UFUNC(NP_HYPOT, "hypot", 2, TO_DOUBLE, DOMAIN_ALL, 0)
UFUNC(NP_LOGADDEXP, "logaddexp", 2, TO_DOUBLE, DOMAIN_ALL, 0)
UFUNC(NP_LOGADDEXP2, "logaddexp2", 2, TO_DOUBLE, DOMAIN_ALL, 0)
UFUNC(NP_COPYSIGN, "copysign", 2, TO_DOUBLE, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_HEAVISIDE, "heaviside", 2, TO_DOUBLE, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_NEXTAFTER, "nextafter", 2, TO_DOUBLE, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_LEFT_SHIFT, "left_shift bitwise_left_shift", 2, TO_UNKNOWN, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_RIGHT_SHIFT, "right_shift bitwise_right_shift", 2, TO_UNKNOWN, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_GCD, "gcd", 2, TO_UNKNOWN, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_LCM, "lcm", 2, TO_UNKNOWN, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_LESS, "less", 2, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_LESS_EQUAL, "less_equal", 2, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_GREATER, "greater", 2, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_GREATER_EQUAL, "greater_equal", 2, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_EQUAL, "equal", 2, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_NOT_EQUAL, "not_equal", 2, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_LOGICAL_AND, "logical_and", 2, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_LOGICAL_OR, "logical_or", 2, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_LOGICAL_XOR, "logical_xor", 2, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_NEGATIVE, "negative", 1, TO_PROMOTED, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_POSITIVE, "positive", 1, TO_PROMOTED, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_SIGN, "sign", 1, TO_PROMOTED, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_INVERT, "invert bitwise_not bitwise_invert", 1, TO_PROMOTED, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_SQUARE, "square", 1, TO_DOUBLE, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_CONJ, "conj conjugate", 1, TO_DOUBLE, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_FLOOR, "floor", 1, TO_DOUBLE, DOMAIN_ALL, FN_EXACT | FN_ROUNDS)
UFUNC(NP_CEIL, "ceil", 1, TO_DOUBLE, DOMAIN_ALL, FN_EXACT | FN_ROUNDS)
UFUNC(NP_TRUNC, "trunc", 1, TO_DOUBLE, DOMAIN_ALL, FN_EXACT | FN_ROUNDS)
UFUNC(NP_RECIPROCAL, "reciprocal", 1, TO_DOUBLE, DOMAIN_UNSTATED, FN_EXACT)
UFUNC(NP_SPACING, "spacing", 1, TO_DOUBLE, DOMAIN_UNSTATED, FN_EXACT)
UFUNC(NP_SQRT, "sqrt", 1, TO_INEXACT, DOMAIN_NOT_NEGATIVE, FN_EXACT)
UFUNC(NP_RINT, "rint", 1, TO_INEXACT, DOMAIN_ALL, FN_EXACT | FN_ROUNDS)
UFUNC(NP_FABS, "fabs", 1, TO_INEXACT, DOMAIN_ALL, FN_EXACT | FN_MAGNITUDE)
UFUNC(NP_CBRT, "cbrt", 1, TO_INEXACT, DOMAIN_ALL, 0)
UFUNC(NP_ARCTAN, "arctan atan", 1, TO_INEXACT, DOMAIN_ALL, 0)
UFUNC(NP_TANH, "tanh", 1, TO_INEXACT, DOMAIN_ALL, 0)
UFUNC(NP_ARCSINH, "arcsinh asinh", 1, TO_INEXACT, DOMAIN_ALL, 0)
UFUNC(NP_DEG2RAD, "deg2rad radians", 1, TO_INEXACT, DOMAIN_ALL, 0)
UFUNC(NP_RAD2DEG, "rad2deg degrees", 1, TO_INEXACT, DOMAIN_ALL, 0)
UFUNC(NP_EXP, "exp", 1, TO_INEXACT, DOMAIN_EXPONENT, 0)
UFUNC(NP_EXP2, "exp2", 1, TO_INEXACT, DOMAIN_EXPONENT, 0)
UFUNC(NP_EXPM1, "expm1", 1, TO_INEXACT, DOMAIN_EXPONENT, 0)
UFUNC(NP_LOG, "log", 1, TO_INEXACT, DOMAIN_POSITIVE, 0)
UFUNC(NP_LOG2, "log2", 1, TO_INEXACT, DOMAIN_POSITIVE, 0)
UFUNC(NP_LOG10, "log10", 1, TO_INEXACT, DOMAIN_POSITIVE, 0)
UFUNC(NP_LOG1P, "log1p", 1, TO_INEXACT, DOMAIN_ABOVE_MINUS_ONE, 0)
UFUNC(NP_SIN, "sin", 1, TO_INEXACT, DOMAIN_NOT_INFINITE, 0)
UFUNC(NP_COS, "cos", 1, TO_INEXACT, DOMAIN_NOT_INFINITE, 0)
UFUNC(NP_TAN, "tan", 1, TO_INEXACT, DOMAIN_NOT_INFINITE, 0)
UFUNC(NP_ARCSIN, "arcsin asin", 1, TO_INEXACT, DOMAIN_UNIT, 0)
UFUNC(NP_ARCCOS, "arccos acos", 1, TO_INEXACT, DOMAIN_UNIT, 0)
UFUNC(NP_SINH, "sinh", 1, TO_INEXACT, DOMAIN_HYPERBOLIC, 0)
UFUNC(NP_COSH, "cosh", 1, TO_INEXACT, DOMAIN_HYPERBOLIC, 0)
UFUNC(NP_ARCCOSH, "arccosh acosh", 1, TO_INEXACT, DOMAIN_FROM_ONE, 0)
UFUNC(NP_ARCTANH, "arctanh atanh", 1, TO_INEXACT, DOMAIN_OPEN_UNIT, 0)
UFUNC(NP_ABS, "abs absolute", 1, TO_REAL, DOMAIN_ALL, FN_EXACT | FN_MAGNITUDE)
UFUNC(NP_ISNAN, "isnan", 1, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_ISINF, "isinf", 1, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_ISFINITE, "isfinite", 1, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_LOGICAL_NOT, "logical_not", 1, TO_BOOL, DOMAIN_ALL, FN_EXACT)
UFUNC(NP_SIGNBIT, "signbit", 1, TO_BOOL, DOMAIN_ALL, FN_EXACT)

/* Other elementwise work. */
VARIANT(NP_CLIP, ARRAY, "clip", "a min max | out", .inputs = 3, .result = AS_ELEMENTS,
    .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .domain = DOMAIN_ALL, .traits = FN_EXACT)
ROW(NP_CLIP, NP, "clip", "a a_min a_max | out * min max", .inputs = 3, .result = AS_ELEMENTS,
    .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .domain = DOMAIN_ALL, .traits = FN_EXACT)
ROW(NP_WHERE, NP, "where", "condition x y |", .inputs = 3, .result = AS_ELEMENTS,
    .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .traits = FN_SELECTS | FN_EXACT)
ROW(NP_ISCLOSE, NP, "isclose", "a b rtol atol equal_nan |", .inputs = 2, .result = AS_ELEMENTS,
    .dtype = TO_BOOL, .layout = LAYOUT_KEEPS, .traits = FN_COMPARES)
ROW(NP_NAN_TO_NUM, NP, "nan_to_num", "x | copy nan posinf neginf", .inputs = 1, .result = AS_FIRST,
    .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST, .traits = FN_ELEMENTWISE)
ROW(NP_ROUND, BOTH, "round around", "a decimals | out", .inputs = 1, .effects = SHARES,
    .result = AS_FIRST, .dtype = TO_DOUBLE, .extent = EXTENT_FIRST,
    .traits = FN_ELEMENTWISE | FN_ROUNDS)
ROW(NP_FIX, NP, "fix", "x | out", .inputs = 1, .result = AS_FIRST, .dtype = TO_DOUBLE,
    .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST, .traits = FN_ELEMENTWISE | FN_ROUNDS)
ROW(NP_SINC, NP, "sinc", "x", .inputs = 1, .result = AS_FIRST, .dtype = TO_DOUBLE,
    .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST, .domain = DOMAIN_ALL, .traits = FN_ELEMENTWISE)
ROW(NP_ANGLE, NP, "angle", "z deg", .inputs = 1, .result = AS_FIRST, .dtype = TO_DOUBLE,
    .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST, .domain = DOMAIN_ALL, .traits = FN_ELEMENTWISE)
ROW(NP_REAL, NP, "real", "val", .inputs = 1, .effects = SHARES, .extent = EXTENT_FIRST,
    .traits = FN_ELEMENTWISE)
ROW(NP_IMAG, NP, "imag", "val", .inputs = 1, .effects = SHARES, .extent = EXTENT_FIRST,
    .traits = FN_ELEMENTWISE)
VARIANT(NP_CONJ, ARRAY, "conj conjugate", "a | out", .inputs = 1, .effects = SHARES,
    .extent = EXTENT_FIRST, .traits = FN_ELEMENTWISE)
ROW(NP_ISREAL, NP, "isreal", "x", .inputs = 1, .dtype = TO_BOOL, .extent = EXTENT_FIRST,
    .traits = FN_ELEMENTWISE)
ROW(NP_ISCOMPLEX, NP, "iscomplex", "x", .inputs = 1, .dtype = TO_BOOL, .extent = EXTENT_FIRST,
    .traits = FN_ELEMENTWISE)
ROW(NP_ISPOSINF, NP, "isposinf", "x | out", .inputs = 1, .dtype = TO_BOOL, .extent = EXTENT_FIRST,
    .traits = FN_ELEMENTWISE)
ROW(NP_ISNEGINF, NP, "isneginf", "x | out", .inputs = 1, .dtype = TO_BOOL, .extent = EXTENT_FIRST,
    .traits = FN_ELEMENTWISE)
ROW(NP_INTERP, NP, "interp", "x xp fp left right period", .inputs = 3, .result = AS_FIRST,
    .extent = EXTENT_FIRST, .traits = FN_ELEMENTWISE)
ROW(NP_DIGITIZE, NP, "digitize", "x bins right", .inputs = 2, .result = AS_FIRST, .dtype = TO_INDEX,
    .extent = EXTENT_FIRST, .traits = FN_ELEMENTWISE)
ROW(NP_POLYVAL, NP, "polyval", "p x", .inputs = 2, .extent = EXTENT_FIRST, .traits = FN_ELEMENTWISE)
ROW(NP_ISIN, NP, "isin", "element test_elements assume_unique invert * kind", .inputs = 2,
    .result = AS_FIRST, .dtype = TO_BOOL, .extent = EXTENT_FIRST)
ROW(NP_SELECT, NP, "select", "condlist choicelist default", .inputs = 2, .extent = EXTENT_ANY,
    .traits = FN_SELECTS)
ROW(NP_PIECEWISE, NP, "piecewise", NULL, .effects = ANYTHING)
ROW(NP_POLY, NP, "poly", "seq_of_zeros", .inputs = 1)
ROW(NP_POLYADD, NP, "polyadd", "a1 a2", .inputs = 2)
ROW(NP_POLYSUB, NP, "polysub", "a1 a2", .inputs = 2)
ROW(NP_POLYMUL, NP, "polymul", "a1 a2", .inputs = 2)
ROW(NP_POLYFIT, NP, "polyfit", "x y deg rcond full w cov", .inputs = 2)
ROW(NP_CHOOSE, NP, "choose", "a choices | out mode", .inputs = 2, .extent = EXTENT_ANY,
    .traits = FN_SELECTS)

/* Along an axis. */
ROW(NP_ROLL, NP, "roll", "a shift axis |", .inputs = 1, .result = AS_FIRST, .dtype = TO_PROMOTED,
    .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST, .traits = FN_STENCIL | FN_MARKS_INPUT)
ROW(NP_SORT, NP, "sort", "a axis kind | order * stable", .inputs = 1, .result = AS_ALONG,
    .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST, .traits = FN_SORTS)
ROW(NP_PARTITION, NP, "partition", "a kth axis kind order", .inputs = 1, .result = AS_ALONG,
    .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST, .traits = FN_SORTS)
ROW(NP_ARGSORT, BOTH, "argsort", "a axis kind order * stable", .inputs = 1, .result = AS_ALONG,
    .dtype = TO_INDEX, .extent = EXTENT_FIRST, .traits = FN_SORTS)
ROW(NP_ARGPARTITION, BOTH, "argpartition", "a kth axis kind order", .inputs = 1, .result = AS_ALONG,
    .dtype = TO_INDEX, .extent = EXTENT_FIRST, .traits = FN_SORTS)
ROW(NP_CUMSUM, BOTH, "cumsum", "a axis dtype | out", .inputs = 1, .result = AS_SCAN,
    .dtype = TO_TOTAL, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST, .traits = FN_MARKS_RECEIVER |
    FN_MARKS_INPUT)
ROW(NP_CUMPROD, BOTH, "cumprod", "a axis dtype | out", .inputs = 1, .result = AS_SCAN,
    .dtype = TO_TOTAL, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST)
ROW(NP_NANCUMSUM, NP, "nancumsum", "a axis dtype | out", .inputs = 1, .result = AS_SCAN,
    .dtype = TO_TOTAL, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST)
ROW(NP_NANCUMPROD, NP, "nancumprod", "a axis dtype | out", .inputs = 1, .result = AS_SCAN,
    .dtype = TO_TOTAL, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST)
ROW(NP_DIFF, NP, "diff", "a | n axis prepend append", .inputs = 1, .result = AS_DIFFERENCE,
    .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST, .traits = FN_MARKS_INPUT)
ROW(NP_UNWRAP, NP, "unwrap", "p discont axis * period", .inputs = 1, .result = AS_FIRST,
    .extent = EXTENT_FIRST)
ROW(NP_GRADIENT, NP, "gradient", "f *varargs axis edge_order", .inputs = 1, .traits = FN_STENCIL |
    FN_MARKS_INPUT)
ROW(NP_CONVOLVE, NP, "convolve", "a v mode", .inputs = 2, .result = AS_VECTOR, .dtype = TO_PROMOTED,
    .layout = LAYOUT_C, .extent = EXTENT_DERIVED, .traits = FN_STENCIL)
ROW(NP_CORRELATE, NP, "correlate", "a v mode", .inputs = 2, .result = AS_VECTOR,
    .dtype = TO_PROMOTED, .layout = LAYOUT_C, .extent = EXTENT_DERIVED, .traits = FN_STENCIL)
ROW(NP_SEARCHSORTED, BOTH, "searchsorted", "a v side sorter", .inputs = 2, .dtype = TO_INDEX)

/* Reductions and products. */
ROW(NP_SUM, BOTH, "sum", "a axis | dtype out keepdims initial where", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_TOTAL, .layout = LAYOUT_KEEPS, .traits = FN_MARKS_RECEIVER |
    FN_MARKS_INPUT)
ROW(NP_PROD, BOTH, "prod", "a axis | dtype out keepdims initial where", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_TOTAL, .layout = LAYOUT_KEEPS)
ROW(NP_NANSUM, NP, "nansum", "a axis | dtype out keepdims initial where", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_TOTAL, .layout = LAYOUT_KEEPS)
ROW(NP_NANPROD, NP, "nanprod", "a axis | dtype out keepdims initial where", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_TOTAL, .layout = LAYOUT_KEEPS)
ROW(NP_MAX, BOTH, "max amax", "a axis | out keepdims initial where", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS,
    .traits = FN_EXACT | FN_EXTREME | FN_MARKS_RECEIVER)
ROW(NP_MIN, BOTH, "min amin", "a axis | out keepdims initial where", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS,
    .traits = FN_EXACT | FN_EXTREME | FN_MARKS_RECEIVER)
ROW(NP_NANMAX, NP, "nanmax", "a axis | out keepdims initial where", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS,
    .traits = FN_EXACT | FN_EXTREME)
ROW(NP_NANMIN, NP, "nanmin", "a axis | out keepdims initial where", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS,
    .traits = FN_EXACT | FN_EXTREME)
ROW(NP_PTP, NP, "ptp", "a axis | out keepdims", .inputs = 1, .result = AS_REDUCTION,
    .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .traits = FN_EXACT)
ROW(NP_MEAN, BOTH, "mean", "a axis | dtype out keepdims * where", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_QUOTIENT, .layout = LAYOUT_KEEPS,
    .traits = FN_MARKS_RECEIVER | FN_MARKS_INPUT)
ROW(NP_NANMEAN, NP, "nanmean", "a axis | dtype out keepdims * where", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_QUOTIENT, .layout = LAYOUT_KEEPS)
ROW(NP_MEDIAN, NP, "median", "a axis | out overwrite_input keepdims", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_QUOTIENT, .layout = LAYOUT_KEEPS, .traits = FN_SORTS)
ROW(NP_STD, BOTH, "std", "a axis | dtype out ddof keepdims * where mean correction", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_NORM, .layout = LAYOUT_KEEPS, .traits = FN_MARKS_RECEIVER |
    FN_MARKS_INPUT)
ROW(NP_VAR, BOTH, "var", "a axis | dtype out ddof keepdims * where mean correction", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_NORM, .layout = LAYOUT_KEEPS)
ROW(NP_NANSTD, NP, "nanstd", "a axis | dtype out ddof keepdims * where mean correction",
    .inputs = 1, .result = AS_REDUCTION, .dtype = TO_NORM, .layout = LAYOUT_KEEPS)
ROW(NP_NANVAR, NP, "nanvar", "a axis | dtype out ddof keepdims * where mean correction",
    .inputs = 1, .result = AS_REDUCTION, .dtype = TO_NORM, .layout = LAYOUT_KEEPS)
ROW(NP_ANY, BOTH, "any", "a axis | out keepdims * where", .inputs = 1, .result = AS_REDUCTION,
    .dtype = TO_BOOL, .layout = LAYOUT_KEEPS, .traits = FN_EXACT | FN_MARKS_RECEIVER)
ROW(NP_ALL, BOTH, "all", "a axis | out keepdims * where", .inputs = 1, .result = AS_REDUCTION,
    .dtype = TO_BOOL, .layout = LAYOUT_KEEPS, .traits = FN_EXACT | FN_MARKS_RECEIVER)
ROW(NP_ARGMAX, BOTH, "argmax", "a axis | out * keepdims", .inputs = 1, .result = AS_REDUCTION,
    .dtype = TO_INDEX, .layout = LAYOUT_KEEPS, .traits = FN_EXACT | FN_EXTREME | FN_MARKS_RECEIVER |
    FN_MARKS_INPUT)
ROW(NP_ARGMIN, BOTH, "argmin", "a axis | out * keepdims", .inputs = 1, .result = AS_REDUCTION,
    .dtype = TO_INDEX, .layout = LAYOUT_KEEPS, .traits = FN_EXACT | FN_EXTREME | FN_MARKS_RECEIVER |
    FN_MARKS_INPUT)
ROW(NP_NANARGMAX, NP, "nanargmax", "a axis | out * keepdims", .inputs = 1, .result = AS_REDUCTION,
    .dtype = TO_INDEX, .layout = LAYOUT_KEEPS, .traits = FN_EXACT | FN_EXTREME)
ROW(NP_NANARGMIN, NP, "nanargmin", "a axis | out * keepdims", .inputs = 1, .result = AS_REDUCTION,
    .dtype = TO_INDEX, .layout = LAYOUT_KEEPS, .traits = FN_EXACT | FN_EXTREME)
ROW(NP_COUNT_NONZERO, NP, "count_nonzero", "a axis | * keepdims", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_INDEX, .kinds = K_INT, .layout = LAYOUT_KEEPS,
    .traits = FN_EXACT)
ROW(NP_PERCENTILE, NP, "percentile", "a q axis | out overwrite_input method keepdims * weights",
    .inputs = 1, .extent = EXTENT_NUMBER, .traits = FN_SORTS)
ROW(NP_QUANTILE, NP, "quantile", "a q axis | out overwrite_input method keepdims * weights",
    .inputs = 1, .extent = EXTENT_NUMBER, .traits = FN_SORTS)
ROW(NP_NANPERCENTILE, NP, "nanpercentile",
    "a q axis | out overwrite_input method keepdims * weights", .inputs = 1,
    .extent = EXTENT_NUMBER, .traits = FN_SORTS)
ROW(NP_NANQUANTILE, NP, "nanquantile", "a q axis | out overwrite_input method keepdims * weights",
    .inputs = 1, .extent = EXTENT_NUMBER, .traits = FN_SORTS)
ROW(NP_NANMEDIAN, NP, "nanmedian", "a axis | out overwrite_input keepdims", .inputs = 1,
    .extent = EXTENT_NUMBER)
ROW(NP_AVERAGE, NP, "average", "a axis weights returned * keepdims", .inputs = 1,
    .extent = EXTENT_NUMBER)
ROW(NP_TRAPEZOID, NP, "trapezoid trapz", "y x dx axis", .inputs = 1, .extent = EXTENT_NUMBER)
ROW(NP_TRACE, BOTH, "trace", "a offset axis1 axis2 dtype | out", .inputs = 1, .dtype = TO_TOTAL,
    .extent = EXTENT_NUMBER)
ROW(NP_DOT, BOTH, "dot", "a b | out", .inputs = 2, .result = AS_PRODUCT, .dtype = TO_PROMOTED,
    .traits = FN_PRODUCT | FN_INNER_PRODUCT | FN_MARKS_RECEIVER | FN_MARKS_INPUT)
ROW(NP_MATMUL, NP, "matmul", "x1 x2 | out * axes axis keepdims casting order dtype subok signature",
    .inputs = 2, .result = AS_PRODUCT, .dtype = TO_PROMOTED, .traits = FN_PRODUCT | FN_MARKS_INPUT)
ROW(NP_INNER, NP, "inner", "a b", .inputs = 2, .dtype = TO_PROMOTED,
    .traits = FN_PRODUCT | FN_INNER_PRODUCT)
ROW(NP_VDOT, NP, "vdot", "a b", .inputs = 2, .result = AS_SCALAR, .dtype = TO_PROMOTED,
    .extent = EXTENT_NUMBER, .traits = FN_PRODUCT | FN_INNER_PRODUCT)
ROW(NP_OUTER, NP, "outer", "a b | out", .inputs = 2, .result = AS_MATRIX, .dtype = TO_PROMOTED,
    .layout = LAYOUT_C, .extent = EXTENT_DERIVED, .traits = FN_PRODUCT)
ROW(NP_TENSORDOT, NP, "tensordot", "a b axes", .inputs = 2, .dtype = TO_PROMOTED,
    .extent = EXTENT_ANY, .traits = FN_PRODUCT)
ROW(NP_EINSUM, NP, "einsum", "*operands out optimize", .effects = SHARES, .traits = FN_PRODUCT)
ROW(NP_KRON, NP, "kron", "a b", .inputs = 2, .extent = EXTENT_DERIVED)
ROW(NP_CROSS, NP, "cross", "a b axisa axisb axisc axis", .inputs = 2, .extent = EXTENT_DERIVED)
ROW(NP_COV, NP, "cov", "m y rowvar bias ddof fweights aweights * dtype", .inputs = 1,
    .extent = EXTENT_DERIVED)
ROW(NP_CORRCOEF, NP, "corrcoef", "x y rowvar * dtype", .inputs = 1, .extent = EXTENT_DERIVED)
ROW(NP_ALLCLOSE, NP, "allclose", "a b rtol atol equal_nan |", .inputs = 2, .result = AS_KINDS,
    .kinds = K_BOOL, .extent = EXTENT_NUMBER, .traits = FN_COMPARES)
ROW(NP_ARRAY_EQUAL, NP, "array_equal", "a1 a2 equal_nan |", .inputs = 2, .result = AS_KINDS,
    .kinds = K_BOOL, .extent = EXTENT_NUMBER, .traits = FN_COMPARES)
ROW(NP_HISTOGRAM, NP, "histogram", "a bins range density weights", .inputs = 1, .effects = SHARES,
    .traits = FN_SEVERAL)
ROW(NP_HISTOGRAM2D, NP, "histogram2d", "x y bins range density weights", .inputs = 2,
    .effects = SHARES, .traits = FN_SEVERAL)

/* New arrays. */
ROW(NP_ZEROS, NP, "zeros", "shape dtype order | * device like", .result = AS_FILLED,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_CREATES | FN_BLANK)
ROW(NP_EMPTY, NP, "empty", "shape dtype order | * device like", .result = AS_FILLED,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_CREATES | FN_BLANK)
ROW(NP_ONES, NP, "ones", "shape dtype order | * device like", .result = AS_FILLED,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_CREATES)
ROW(NP_FULL, NP, "full", "shape fill_value dtype order | * device like", .result = AS_FILLED,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_CREATES)
ROW(NP_ZEROS_LIKE, NP, "zeros_like", "a dtype order | subok shape * device", .inputs = 1,
    .result = AS_LIKE, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST,
    .traits = FN_CREATES | FN_BLANK | FN_MARKS_INPUT)
ROW(NP_EMPTY_LIKE, NP, "empty_like", "prototype dtype order | subok shape * device", .inputs = 1,
    .result = AS_LIKE, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST,
    .traits = FN_CREATES | FN_BLANK | FN_MARKS_INPUT)
ROW(NP_ONES_LIKE, NP, "ones_like", "a dtype order | subok shape * device", .inputs = 1,
    .result = AS_LIKE, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST,
    .traits = FN_CREATES | FN_MARKS_INPUT)
ROW(NP_FULL_LIKE, NP, "full_like", "a fill_value dtype | order subok shape * device", .inputs = 1,
    .result = AS_LIKE, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST,
    .traits = FN_CREATES)
ROW(NP_EYE, NP, "eye", "N M k dtype | order * device like", .result = AS_SQUARE,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_CREATES)
ROW(NP_IDENTITY, NP, "identity", "n dtype | * like", .result = AS_SQUARE, .dtype = TO_FLOAT64,
    .layout = LAYOUT_C, .traits = FN_CREATES)
ROW(NP_LINSPACE, NP, "linspace", "start stop num endpoint | retstep dtype axis * device",
    .result = AS_LINE, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS,
    .traits = FN_CREATES | FN_SPACED)
ROW(NP_ARANGE, NP, "arange", "start stop step dtype | * device like", .result = AS_LINE,
    .dtype = TO_PROMOTED, .layout = LAYOUT_C, .traits = FN_CREATES | FN_SPACED | FN_COUNTS)
ROW(NP_LOGSPACE, NP, "logspace", "start stop num endpoint base dtype axis",
    .traits = FN_CREATES | FN_SPACED)
ROW(NP_GEOMSPACE, NP, "geomspace", "start stop num endpoint dtype axis",
    .traits = FN_CREATES | FN_SPACED)
ROW(NP_ARRAY, NP, "array", "object dtype | * copy order subok ndmin ndmax like", .inputs = 1,
    .result = AS_CONVERSION, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS,
    .traits = FN_CONVERTS | FN_BUILDS)
ROW(NP_COPY, NP, "copy", "a order | subok", .inputs = 1, .result = AS_CONVERSION,
    .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST, .traits = FN_MARKS_INPUT)
VARIANT(NP_COPY, ARRAY, "copy", "a order |", .inputs = 1, .result = AS_CONVERSION,
    .dtype = TO_PROMOTED, .layout = LAYOUT_C, .extent = EXTENT_FIRST)
ROW(NP_ASTYPE, NP, "astype", "x dtype | * copy device", .inputs = 1, .result = AS_CONVERSION,
    .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST)
VARIANT(NP_ASTYPE, ARRAY, "astype", "a dtype | order casting subok copy", .inputs = 1,
    .result = AS_CONVERSION, .dtype = TO_PROMOTED, .layout = LAYOUT_KEEPS, .extent = EXTENT_FIRST,
    .traits = FN_MARKS_RECEIVER)
ROW(ARRAY_FLATTEN, ARRAY, "flatten", "a | order", .inputs = 1, .result = AS_FLAT,
    .dtype = TO_PROMOTED, .layout = LAYOUT_C, .traits = FN_MARKS_RECEIVER)
ROW(NP_MESHGRID, NP, "meshgrid", "*xi copy sparse indexing", .inputs = 3, .result = AS_KINDS,
    .kinds = K_TUPLE | K_LIST, .traits = FN_SEVERAL)
ROW(NP_INDICES, NP, "indices", "dimensions dtype sparse", .extent = EXTENT_ANY)
ROW(NP_TRIU_INDICES, NP, "triu_indices", "n k m", .result = AS_KINDS, .kinds = K_TUPLE,
    .traits = FN_SEVERAL)
ROW(NP_TRIL_INDICES, NP, "tril_indices", "n k m", .result = AS_KINDS, .kinds = K_TUPLE,
    .traits = FN_SEVERAL)
ROW(NP_UNRAVEL_INDEX, NP, "unravel_index", "indices shape order", .inputs = 1, .result = AS_KINDS,
    .kinds = K_TUPLE)
ROW(NP_VANDER, NP, "vander", "x N increasing", .inputs = 1, .result = AS_MATRIX,
    .extent = EXTENT_DERIVED)
ROW(NP_TRIU, NP, "triu", "m k", .inputs = 1, .result = AS_SOME_AXES, .dtype = TO_PROMOTED,
    .extent = EXTENT_FIRST)
ROW(NP_TRIL, NP, "tril", "m k", .inputs = 1, .result = AS_SOME_AXES, .dtype = TO_PROMOTED,
    .extent = EXTENT_FIRST)

/* Joining, repeating and picking. */
ROW(NP_CONCATENATE, NP, "concatenate concat", "arrays axis | out * dtype casting", .inputs = 1,
    .result = AS_JOIN, .dtype = TO_PROMOTED, .traits = FN_JOINS | FN_RESIZES)
ROW(NP_STACK, NP, "stack", "arrays axis | out * dtype casting", .inputs = 1, .result = AS_JOIN,
    .dtype = TO_PROMOTED, .traits = FN_JOINS | FN_RESIZES)
ROW(NP_VSTACK, NP, "vstack row_stack", "tup * dtype casting", .inputs = 1, .result = AS_JOIN,
    .dtype = TO_PROMOTED, .traits = FN_JOINS | FN_RESIZES)
ROW(NP_HSTACK, NP, "hstack", "tup * dtype casting", .inputs = 1, .result = AS_JOIN,
    .dtype = TO_PROMOTED, .traits = FN_JOINS | FN_RESIZES)
ROW(NP_DSTACK, NP, "dstack", "tup", .inputs = 1, .result = AS_JOIN, .dtype = TO_PROMOTED,
    .traits = FN_JOINS | FN_RESIZES)
ROW(NP_COLUMN_STACK, NP, "column_stack", "tup", .inputs = 1, .result = AS_JOIN,
    .dtype = TO_PROMOTED, .traits = FN_JOINS | FN_RESIZES)
ROW(NP_BLOCK, NP, "block", "arrays", .inputs = 1, .traits = FN_JOINS | FN_RESIZES)
ROW(NP_APPEND, NP, "append", "arr values axis", .inputs = 2, .result = AS_SOME_AXES,
    .dtype = TO_PROMOTED, .extent = EXTENT_DERIVED, .traits = FN_JOINS | FN_RESIZES)
ROW(NP_INSERT, NP, "insert", "arr obj values axis", .inputs = 1, .result = AS_SOME_AXES,
    .dtype = TO_PROMOTED, .extent = EXTENT_DERIVED, .traits = FN_JOINS | FN_RESIZES)
ROW(NP_DELETE, NP, "delete", "arr obj axis", .inputs = 1, .result = AS_SOME_AXES,
    .dtype = TO_PROMOTED, .extent = EXTENT_DERIVED, .traits = FN_RESIZES)
ROW(NP_PAD, NP, "pad", "array pad_width mode", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_PROMOTED, .extent = EXTENT_DERIVED)
ROW(NP_REPEAT, BOTH, "repeat", "a repeats axis", .inputs = 1, .result = AS_SOME_AXES,
    .dtype = TO_PROMOTED, .layout = LAYOUT_C, .extent = EXTENT_ANY,
    .traits = FN_REPEATS | FN_RESIZES)
ROW(NP_TILE, NP, "tile", "A reps", .inputs = 1, .result = AS_SOME_ARRAY, .dtype = TO_PROMOTED,
    .extent = EXTENT_ANY, .traits = FN_REPEATS)
ROW(NP_RESIZE, NP, "resize", "a new_shape", .inputs = 1, .dtype = TO_PROMOTED, .extent = EXTENT_ANY)
ROW(NP_TAKE, BOTH, "take", "a indices axis | out mode", .inputs = 1, .dtype = TO_PROMOTED)
ROW(NP_TAKE_ALONG_AXIS, NP, "take_along_axis", "arr indices axis", .inputs = 1,
    .result = AS_SOME_AXES, .dtype = TO_PROMOTED, .extent = EXTENT_DERIVED)

/* As long as the values make them. So is `where` with one argument. */
ROW(NP_NONZERO, BOTH, "nonzero", "a |", .inputs = 1, .result = AS_KINDS, .dtype = TO_INDEX,
    .kinds = K_TUPLE, .traits = FN_SIZED_BY_VALUES | FN_SEVERAL | FN_MARKS_RECEIVER |
    FN_MARKS_INPUT)
ROW(NP_FLATNONZERO, NP, "flatnonzero", "a |", .inputs = 1, .result = AS_VECTOR, .dtype = TO_INDEX,
    .layout = LAYOUT_C, .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES)
ROW(NP_ARGWHERE, NP, "argwhere", "a |", .inputs = 1, .result = AS_MATRIX, .dtype = TO_INDEX,
    .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES)
ROW(NP_EXTRACT, NP, "extract", "condition arr", .inputs = 2, .result = AS_VECTOR,
    .layout = LAYOUT_C, .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES)
ROW(NP_COMPRESS, NP, "compress", "condition a axis | out", .inputs = 2, .result = AS_SOME_AXES,
    .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES)
VARIANT(NP_COMPRESS, ARRAY, "compress", "a condition axis | out", .inputs = 2, .effects = ANYTHING,
    .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES)
ROW(NP_UNIQUE, NP, "unique", "ar return_index return_inverse return_counts axis * equal_nan sorted",
    .inputs = 1, .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES | FN_SORTS)
ROW(NP_BINCOUNT, NP, "bincount", "x weights minlength", .inputs = 1, .result = AS_VECTOR,
    .layout = LAYOUT_C, .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES)
ROW(NP_UNION1D, NP, "union1d", "ar1 ar2", .inputs = 2, .result = AS_VECTOR, .layout = LAYOUT_C,
    .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES)
ROW(NP_SETDIFF1D, NP, "setdiff1d", "ar1 ar2 assume_unique", .inputs = 2, .result = AS_VECTOR,
    .layout = LAYOUT_C, .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES)
ROW(NP_SETXOR1D, NP, "setxor1d", "ar1 ar2 assume_unique", .inputs = 2, .result = AS_VECTOR,
    .layout = LAYOUT_C, .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES)
ROW(NP_INTERSECT1D, NP, "intersect1d", "ar1 ar2 assume_unique return_indices", .inputs = 2,
    .extent = EXTENT_DERIVED, .traits = FN_SIZED_BY_VALUES)
ROW(NP_TRIM_ZEROS, NP, "trim_zeros", "filt trim axis", .inputs = 1, .effects = SHARES,
    .traits = FN_SIZED_BY_VALUES)

/* Views, or possibly the argument itself. */
ROW(NP_ASARRAY, NP, "asarray", "a dtype | order * device copy like", .inputs = 1, .effects = SHARES,
    .result = AS_CONVERSION, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW_OR_COPY,
    .traits = FN_CONVERTS | FN_BUILDS)
ROW(NP_ASCONTIGUOUSARRAY, NP, "ascontiguousarray", "a dtype | * like", .inputs = 1,
    .effects = SHARES, .result = AS_CONVERSION, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW_OR_COPY,
    .traits = FN_CONVERTS | FN_CHOOSES_LAYOUT)
ROW(NP_ASFORTRANARRAY, NP, "asfortranarray", "a dtype * like", .inputs = 1, .effects = SHARES,
    .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW_OR_COPY, .traits = FN_CONVERTS | FN_CHOOSES_LAYOUT)
ROW(NP_ASANYARRAY, NP, "asanyarray", "a dtype order * device copy like", .inputs = 1,
    .effects = SHARES, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW_OR_COPY, .traits = FN_CONVERTS)
ROW(NP_ASARRAY_CHKFINITE, NP, "asarray_chkfinite", "a dtype order", .inputs = 1, .effects = SHARES,
    .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW_OR_COPY, .traits = FN_CONVERTS)
ROW(NP_REQUIRE, NP, "require", "a dtype requirements * like", .inputs = 1, .effects = SHARES,
    .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW_OR_COPY, .traits = FN_CONVERTS)
ROW(NP_ATLEAST_1D, NP, "atleast_1d", "*arys", .inputs = 1, .effects = SHARES,
    .result = AS_SOME_AXES, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .traits = FN_CONVERTS)
ROW(NP_ATLEAST_2D, NP, "atleast_2d", "*arys", .inputs = 1, .effects = SHARES,
    .result = AS_SOME_AXES, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .traits = FN_CONVERTS)
ROW(NP_ATLEAST_3D, NP, "atleast_3d", "*arys", .inputs = 1, .effects = SHARES,
    .result = AS_SOME_AXES, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .traits = FN_CONVERTS)
ROW(NP_RESHAPE, NP, "reshape", "a shape order * copy", .inputs = 1, .effects = SHARES,
    .result = AS_RESHAPE, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW_OR_COPY)
VARIANT(NP_RESHAPE, ARRAY, "reshape", "a *shape order copy", .inputs = 1, .effects = SHARES,
    .result = AS_RESHAPE, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW_OR_COPY,
    .traits = FN_MARKS_RECEIVER)
ROW(NP_RAVEL, BOTH, "ravel", "a | order", .inputs = 1, .effects = SHARES, .result = AS_FLAT,
    .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW_OR_COPY, .traits = FN_MARKS_RECEIVER)
ROW(NP_TRANSPOSE, NP, "transpose permute_dims", "a axes", .inputs = 1, .effects = SHARES,
    .result = AS_SAME_RANK, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_DERIVED,
    .traits = FN_TRANSPOSES)
VARIANT(NP_TRANSPOSE, ARRAY, "transpose", "a *axes", .inputs = 1, .effects = SHARES,
    .result = AS_SAME_RANK, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_DERIVED,
    .traits = FN_TRANSPOSES)
ROW(NP_SWAPAXES, BOTH, "swapaxes", "a axis1 axis2", .inputs = 1, .effects = SHARES,
    .result = AS_SAME_RANK, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_DERIVED,
    .traits = FN_TRANSPOSES)
ROW(NP_MOVEAXIS, NP, "moveaxis", "a source destination", .inputs = 1, .effects = SHARES,
    .result = AS_SAME_RANK, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_DERIVED,
    .traits = FN_TRANSPOSES)
ROW(NP_ROLLAXIS, NP, "rollaxis", "a axis start", .inputs = 1, .effects = SHARES,
    .result = AS_SAME_RANK, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_DERIVED,
    .traits = FN_TRANSPOSES)
ROW(NP_MATRIX_TRANSPOSE, NP, "matrix_transpose", "x", .inputs = 1, .effects = SHARES,
    .result = AS_SAME_RANK, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_DERIVED,
    .traits = FN_TRANSPOSES)
ROW(NP_ROT90, NP, "rot90", "m k axes", .inputs = 1, .effects = SHARES, .result = AS_SAME_RANK,
    .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_DERIVED)
ROW(NP_FLIP, NP, "flip", "m axis |", .inputs = 1, .effects = SHARES, .result = AS_FIRST,
    .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_FIRST)
ROW(NP_FLIPLR, NP, "fliplr", "m |", .inputs = 1, .effects = SHARES, .result = AS_FIRST,
    .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_FIRST)
ROW(NP_FLIPUD, NP, "flipud", "m |", .inputs = 1, .effects = SHARES, .result = AS_FIRST,
    .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_FIRST)
ROW(NP_SQUEEZE, BOTH, "squeeze", "a axis", .inputs = 1, .effects = SHARES, .result = AS_SOME_ARRAY,
    .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_DERIVED)
ROW(NP_EXPAND_DIMS, NP, "expand_dims", "a axis", .inputs = 1, .effects = SHARES,
    .result = AS_SOME_ARRAY, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_DERIVED)
ROW(NP_BROADCAST_TO, NP, "broadcast_to", "array shape | subok", .inputs = 1, .effects = SHARES,
    .result = AS_SOME_ARRAY, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_ANY,
    .traits = FN_READ_ONLY)
ROW(NP_DIAGONAL, BOTH, "diagonal", "a offset axis1 axis2", .inputs = 1, .effects = SHARES,
    .result = AS_SOME_AXES, .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW, .extent = EXTENT_DERIVED,
    .traits = FN_READ_ONLY)
ROW(NP_DIAG, NP, "diag", "v k", .inputs = 1, .effects = SHARES, .result = AS_SOME_AXES,
    .dtype = TO_PROMOTED, .layout = LAYOUT_VIEW_OR_COPY, .extent = EXTENT_DERIVED)
ROW(ARRAY_VIEW, ARRAY, "view", "a dtype type", .inputs = 1, .effects = SHARES,
    .layout = LAYOUT_VIEW, .extent = EXTENT_FIRST, .traits = FN_SHOWS_LAYOUT)
ROW(NP_SPLIT, NP, "split", "ary indices_or_sections axis", .inputs = 1, .effects = SHARES,
    .traits = FN_SEVERAL)
ROW(NP_ARRAY_SPLIT, NP, "array_split", "ary indices_or_sections axis", .inputs = 1,
    .effects = SHARES, .traits = FN_SEVERAL)
ROW(NP_HSPLIT, NP, "hsplit", "ary indices_or_sections", .inputs = 1, .effects = SHARES,
    .traits = FN_SEVERAL)
ROW(NP_VSPLIT, NP, "vsplit", "ary indices_or_sections", .inputs = 1, .effects = SHARES,
    .traits = FN_SEVERAL)
ROW(NP_DSPLIT, NP, "dsplit", "ary indices_or_sections", .inputs = 1, .effects = SHARES,
    .traits = FN_SEVERAL)
ROW(NP_UNSTACK, NP, "unstack", "x * axis", .inputs = 1, .effects = SHARES, .traits = FN_SEVERAL)
ROW(NP_BROADCAST_ARRAYS, NP, "broadcast_arrays", "*args subok", .effects = SHARES,
    .traits = FN_SEVERAL)
ROW(NP_NDENUMERATE, NP, "ndenumerate", "arr", .effects = SHARES, .traits = FN_ITERATES |
    FN_MARKS_INPUT)
ROW(NP_FROMBUFFER, NP, "frombuffer", "buffer dtype count offset * like", .effects = ANYTHING,
    .extent = EXTENT_ANY, .traits = FN_LOADS)
ROW(NP_FLOAT32, NP, "float32 single", "value", .inputs = 1, .effects = SHARES, .traits = FN_CASTS)
ROW(NP_FLOAT64, NP, "float64 double", "value", .inputs = 1, .effects = SHARES, .traits = FN_CASTS)
ROW(NP_INT32, NP, "int32 intc", "value", .inputs = 1, .effects = SHARES, .traits = FN_CASTS)
ROW(NP_INT64, NP, "int64 intp int_", "value", .inputs = 1, .effects = SHARES, .traits = FN_CASTS)
ROW(NP_COMPLEX128, NP, "complex128 cdouble", "value", .inputs = 1, .effects = SHARES,
    .traits = FN_CASTS)
ROW(NP_MATRIX, NP, "matrix", "data dtype | copy", .effects = SHARES, .result = AS_KINDS,
    .kinds = K_OTHER, .traits = FN_SUBCLASS)
ROW(NP_ASMATRIX, NP, "asmatrix mat", "data dtype", .effects = SHARES, .result = AS_KINDS,
    .kinds = K_OTHER, .traits = FN_SUBCLASS)

/* Changes in place. */
ROW(NP_COPYTO, NP, "copyto", "dst src casting where", .effects = WRITES, .result = AS_KINDS,
    .kinds = K_INERT)
ROW(NP_PLACE, NP, "place", "arr mask vals", .effects = WRITES, .result = AS_KINDS, .kinds = K_INERT)
ROW(NP_PUT, NP, "put", "a ind v mode", .effects = WRITES, .result = AS_KINDS, .kinds = K_INERT)
ROW(NP_PUT_ALONG_AXIS, NP, "put_along_axis", "arr indices values axis", .effects = WRITES,
    .result = AS_KINDS, .kinds = K_INERT)
ROW(NP_FILL_DIAGONAL, NP, "fill_diagonal", "a val wrap", .effects = WRITES, .result = AS_KINDS,
    .kinds = K_INERT)
ROW(NP_PUTMASK, NP, "putmask", "a mask values", .effects = WRITES, .result = AS_KINDS,
    .kinds = K_INERT, .traits = FN_SELECTS)
ROW(ARRAY_FILL, ARRAY, "fill", "a value", .effects = WRITES, .result = AS_KINDS, .kinds = K_INERT,
    .traits = FN_MARKS_RECEIVER)
ROW(ARRAY_SORT, ARRAY, "sort", "a axis kind order * stable", .effects = WRITES, .result = AS_KINDS,
    .kinds = K_INERT, .traits = FN_SORTS)
ROW(ARRAY_PARTITION, ARRAY, "partition", "a kth axis kind order", .effects = ANYTHING | WRITES,
    .traits = FN_SORTS)
ROW(ARRAY_RESIZE, ARRAY, "resize", NULL, .effects = ANYTHING, .traits = FN_ALTERS_ARRAY)
ROW(ARRAY_SETFLAGS, ARRAY, "setflags", NULL, .effects = ANYTHING, .traits = FN_ALTERS_ARRAY)
ROW(UFUNC_AT, "numpy.add numpy.subtract numpy.maximum numpy.minimum", "at", "a indices b",
    .effects = WRITES, .result = AS_KINDS, .kinds = K_INERT)

/* Questions about an array or a type. */
ROW(NP_SHAPE, NP, "shape", "a", .traits = FN_MEASURES)
ROW(NP_SIZE, NP, "size", "a axis", .traits = FN_MEASURES)
ROW(NP_NDIM, NP, "ndim", "a", .traits = FN_MEASURES)
ROW(NP_ISSCALAR, NP, "isscalar", "element |", .inputs = 1, .result = AS_KINDS, .kinds = K_BOOL)
ROW(NP_ISCOMPLEXOBJ, NP, "iscomplexobj", "x |", .inputs = 1, .result = AS_KINDS, .kinds = K_BOOL)
ROW(NP_ISREALOBJ, NP, "isrealobj", "x |", .inputs = 1, .result = AS_KINDS, .kinds = K_BOOL)
ROW(NP_ISFORTRAN, NP, "isfortran", "a", .effects = ANYTHING, .traits = FN_SHOWS_LAYOUT)
ROW(NP_FINFO, NP, "finfo", NULL, .effects = 0)
ROW(NP_IINFO, NP, "iinfo", NULL, .effects = 0)
ROW(NP_RESULT_TYPE, NP, "result_type", NULL, .effects = 0)
ROW(NP_ERRSTATE, NP, "errstate", NULL, .traits = FN_SETS_TRAPS | FN_PASSES_EXCEPTIONS)
ROW(NP_SETERR, NP, "seterr", NULL, .effects = ANYTHING, .traits = FN_SETS_TRAPS)
ROW(NP_PRINTOPTIONS, NP, "printoptions", NULL, .effects = ANYTHING, .traits = FN_PASSES_EXCEPTIONS)
ROW(NP_DTYPE, NP, "dtype", NULL, .effects = ANYTHING)
ROW(NP_POLY1D, NP, "poly1d", NULL, .effects = ANYTHING)
ROW(NP_NDINDEX, NP, "ndindex", NULL, .result = AS_KINDS, .kinds = K_CONTAINER, .traits = FN_COUNTS)
ROW(NP_MEMMAP, NP, "memmap", NULL, .effects = ANYTHING)
ROW(NP_NDARRAY, NP, "ndarray", "shape dtype buffer offset strides order", .effects = ANYTHING)

/* Those that run Python's code. */
ROW(NP_VECTORIZE, NP, "vectorize", NULL, .effects = ANYTHING, .traits = FN_CALLS_BACK)
ROW(NP_FROMPYFUNC, NP, "frompyfunc", NULL, .effects = ANYTHING, .traits = FN_CALLS_BACK)
ROW(NP_APPLY_ALONG_AXIS, NP, "apply_along_axis", "func1d axis arr *args", .effects = ANYTHING | WRITES,
    .traits = FN_CALLS_BACK)
ROW(NP_FROMITER, NP, "fromiter", "iter dtype count * like", .effects = ANYTHING,
    .extent = EXTENT_ANY)
ROW(NP_FROMFUNCTION, NP, "fromfunction", "function shape * dtype like", .effects = ANYTHING,
    .extent = EXTENT_ANY)
ROW(NP_NDITER, NP, "nditer", NULL, .effects = ANYTHING | WRITES,
    .traits = FN_ITERATES | FN_SHOWS_LAYOUT | FN_MARKS_INPUT)

/* Leaving the array world. */
ROW(ARRAY_ITEM, ARRAY, "item", "a *args", .result = AS_KINDS, .kinds = K_NUMBER,
    .traits = FN_TO_PYTHON)
ROW(ARRAY_TOLIST, ARRAY, "tolist", "a", .traits = FN_TO_PYTHON | FN_EXPORTS | FN_MARKS_RECEIVER)
ROW(ARRAY_TOBYTES, ARRAY, "tobytes", "a order", .traits = FN_EXPORTS)
ROW(ARRAY_TOFILE, ARRAY, "tofile", "a fid sep format", .effects = EMITS, .traits = FN_EXPORTS)
ROW(NP_SAVE, NP, "save", "file arr allow_pickle", .effects = EMITS)
ROW(NP_SAVEZ, NP, "savez", "file *args allow_pickle", .effects = EMITS)
ROW(NP_SAVEZ_COMPRESSED, NP, "savez_compressed", "file *args allow_pickle", .effects = EMITS)
ROW(NP_SAVETXT, NP, "savetxt", "fname X fmt delimiter newline header footer comments encoding",
    .effects = EMITS)
ROW(NP_LOADTXT, NP, "loadtxt",
    "fname dtype comments delimiter converters skiprows usecols unpack ndmin encoding "
    "max_rows * quotechar like", .effects = EMITS, .extent = EXTENT_ANY,
    .traits = FN_LOADS | FN_PARSES)
ROW(NP_GENFROMTXT, NP, "genfromtxt",
    "fname dtype comments delimiter skip_header skip_footer converters missing_values "
    "filling_values usecols names excludelist deletechars replace_space autostrip "
    "case_sensitive defaultfmt unpack usemask loose invalid_raise max_rows encoding * ndmin like",
    .effects = EMITS, .extent = EXTENT_ANY, .traits = FN_LOADS | FN_PARSES)
ROW(NP_FROMFILE, NP, "fromfile", "file dtype count sep offset * like", .effects = EMITS,
    .extent = EXTENT_ANY, .traits = FN_LOADS)
ROW(NP_FROMSTRING, NP, "fromstring", NULL, .effects = ANYTHING, .traits = FN_LOADS | FN_PARSES)
