/* Python's builtins and standard library. */

/* math */
MATH(MATH_SQRT, "sqrt", 1, K_FLOAT, DOMAIN_NOT_NEGATIVE, NP_SQRT, FN_EXACT)
MATH(MATH_FABS, "fabs", 1, K_FLOAT, DOMAIN_ALL, NP_FABS, FN_EXACT | FN_MAGNITUDE)
MATH(MATH_COPYSIGN, "copysign", 2, K_FLOAT, DOMAIN_ALL, NP_COPYSIGN, FN_EXACT)
MATH(MATH_FMOD, "fmod", 2, K_FLOAT, DOMAIN_DIVISION, NP_FMOD, FN_EXACT)
MATH(MATH_POW, "pow", 2, K_FLOAT, DOMAIN_POWER, NP_POWER, 0)
MATH(MATH_SIN, "sin", 1, K_FLOAT, DOMAIN_NOT_INFINITE, NP_SIN, 0)
MATH(MATH_COS, "cos", 1, K_FLOAT, DOMAIN_NOT_INFINITE, NP_COS, 0)
MATH(MATH_TAN, "tan", 1, K_FLOAT, DOMAIN_NOT_INFINITE, NP_TAN, 0)
MATH(MATH_ASIN, "asin", 1, K_FLOAT, DOMAIN_UNIT, NP_ARCSIN, 0)
MATH(MATH_ACOS, "acos", 1, K_FLOAT, DOMAIN_UNIT, NP_ARCCOS, 0)
MATH(MATH_ATAN, "atan", 1, K_FLOAT, DOMAIN_ALL, NP_ARCTAN, 0)
MATH(MATH_ATAN2, "atan2", 2, K_FLOAT, DOMAIN_ALL, NP_ARCTAN2, 0)
MATH(MATH_TANH, "tanh", 1, K_FLOAT, DOMAIN_ALL, NP_TANH, 0)
MATH(MATH_ASINH, "asinh", 1, K_FLOAT, DOMAIN_ALL, NP_ARCSINH, 0)
MATH(MATH_HYPOT, "hypot", 2, K_FLOAT, DOMAIN_ALL, NP_HYPOT, 0)
MATH(MATH_RADIANS, "radians", 1, K_FLOAT, DOMAIN_ALL, NP_DEG2RAD, 0)
MATH(MATH_DEGREES, "degrees", 1, K_FLOAT, DOMAIN_ALL, NP_RAD2DEG, 0)
MATH(MATH_CBRT, "cbrt", 1, K_FLOAT, DOMAIN_ALL, NP_CBRT, 0)
MATH(MATH_ACOSH, "acosh", 1, K_FLOAT, DOMAIN_FROM_ONE, NP_ARCCOSH, 0)
MATH(MATH_ATANH, "atanh", 1, K_FLOAT, DOMAIN_OPEN_UNIT, NP_ARCTANH, 0)
MATH(MATH_EXP, "exp", 1, K_FLOAT, DOMAIN_EXPONENT, NP_EXP, 0)
MATH(MATH_EXP2, "exp2", 1, K_FLOAT, DOMAIN_EXPONENT, NP_EXP2, 0)
MATH(MATH_EXPM1, "expm1", 1, K_FLOAT, DOMAIN_EXPONENT, NP_EXPM1, 0)
MATH(MATH_SINH, "sinh", 1, K_FLOAT, DOMAIN_HYPERBOLIC, NP_SINH, 0)
MATH(MATH_COSH, "cosh", 1, K_FLOAT, DOMAIN_HYPERBOLIC, NP_COSH, 0)
MATH(MATH_LOG, "log", 1, K_FLOAT, DOMAIN_POSITIVE, NP_LOG, 0)
MATH(MATH_LOG2, "log2", 1, K_FLOAT, DOMAIN_POSITIVE, NP_LOG2, 0)
MATH(MATH_LOG10, "log10", 1, K_FLOAT, DOMAIN_POSITIVE, NP_LOG10, 0)
MATH(MATH_LOG1P, "log1p", 1, K_FLOAT, DOMAIN_ABOVE_MINUS_ONE, NP_LOG1P, 0)
MATH(MATH_ERF, "erf", 1, K_FLOAT, DOMAIN_ALL, NO_FUNCTION, 0)
MATH(MATH_ERFC, "erfc", 1, K_FLOAT, DOMAIN_ALL, NO_FUNCTION, 0)
ROW(MATH_GAMMA, "math", "gamma", NULL, .result = AS_KINDS, .kinds = K_FLOAT)
ROW(MATH_LGAMMA, "math", "lgamma", NULL, .result = AS_KINDS, .kinds = K_FLOAT)
MATH(MATH_FLOOR, "floor", 1, K_INT, DOMAIN_FINITE, NP_FLOOR, FN_EXACT | FN_ROUNDS)
MATH(MATH_CEIL, "ceil", 1, K_INT, DOMAIN_FINITE, NP_CEIL, FN_EXACT | FN_ROUNDS)
MATH(MATH_TRUNC, "trunc", 1, K_INT, DOMAIN_FINITE, NP_TRUNC, FN_EXACT | FN_ROUNDS)
ROW(MATH_FACTORIAL, "math", "factorial", NULL, .result = AS_KINDS, .kinds = K_INT)
MATH(MATH_ISNAN, "isnan", 1, K_BOOL, DOMAIN_ALL, NP_ISNAN, FN_EXACT)
MATH(MATH_ISINF, "isinf", 1, K_BOOL, DOMAIN_ALL, NP_ISINF, FN_EXACT)
MATH(MATH_ISFINITE, "isfinite", 1, K_BOOL, DOMAIN_ALL, NP_ISFINITE, FN_EXACT)
ROW(MATH_ISCLOSE, "math", "isclose", NULL, .result = AS_KINDS, .kinds = K_BOOL)

/* Builtins. */
ROW(PY_LEN, PY, "len", "obj |", .inputs = 1, .result = AS_LENGTH, .traits = FN_MEASURES)
ROW(PY_ABS, PY, "abs", "x |", .inputs = 1, .result = AS_ELEMENTS, .dtype = TO_REAL,
    .layout = LAYOUT_KEEPS, .domain = DOMAIN_ALL, .twin = NP_ABS, .traits = FN_EXACT | FN_MAGNITUDE)
ROW(PY_INT, PY, "int", NULL, .inputs = 1, .result = AS_KINDS, .kinds = K_INT,
    .domain = DOMAIN_FINITE, .twin = NP_TRUNC, .traits = FN_TO_PYTHON | FN_EXACT | FN_ROUNDS)
ROW(PY_FLOAT, PY, "float", NULL, .inputs = 1, .result = AS_KINDS, .kinds = K_FLOAT,
    .domain = DOMAIN_ALL, .traits = FN_TO_PYTHON | FN_EXACT | FN_PARSES)
ROW(PY_COMPLEX, PY, "complex", NULL, .result = AS_KINDS, .kinds = K_COMPLEX, .traits = FN_TO_PYTHON)
ROW(PY_BOOL, PY, "bool", NULL, .result = AS_KINDS, .kinds = K_BOOL, .traits = FN_TO_PYTHON)
ROW(PY_ROUND, PY, "round", "number | ndigits", .inputs = 1, .domain = DOMAIN_FINITE,
    .twin = NP_RINT, .traits = FN_EXACT | FN_ROUNDS)
ROW(PY_RANGE, PY, "range", NULL, .result = AS_KINDS, .kinds = K_RANGE, .traits = FN_COUNTS)
VARIANT(PY_RANGE, PY, "xrange", NULL, .effects = ANYTHING, .traits = FN_COUNTS)
ROW(PY_ISINSTANCE, PY, "isinstance", NULL, .result = AS_KINDS, .kinds = K_BOOL,
    .traits = FN_ASKS_TYPE)
ROW(PY_HASATTR, PY, "hasattr", NULL, .result = AS_KINDS, .kinds = K_BOOL)
ROW(PY_CALLABLE, PY, "callable", NULL, .result = AS_KINDS, .kinds = K_BOOL)
ROW(PY_ANY, PY, "any", NULL, .result = AS_KINDS, .kinds = K_BOOL, .traits = FN_CONSUMES | FN_FOLDS)
ROW(PY_ALL, PY, "all", NULL, .result = AS_KINDS, .kinds = K_BOOL, .traits = FN_CONSUMES | FN_FOLDS)
ROW(PY_SUM, PY, "sum", "iterable | start", .traits = FN_CONSUMES | FN_FOLDS)
ROW(PY_MIN, PY, "min", NULL, .effects = SHARES, .traits = FN_CONSUMES | FN_FOLDS | FN_EXTREME)
ROW(PY_MAX, PY, "max", NULL, .effects = SHARES, .traits = FN_CONSUMES | FN_FOLDS | FN_EXTREME)
ROW(PY_TYPE, PY, "type", "object |", .traits = FN_ASKS_TYPE)
ROW(PY_STR, PY, "str", NULL, .result = AS_KINDS, .kinds = K_INERT, .traits = FN_FORMATS)
ROW(PY_REPR, PY, "repr", NULL, .result = AS_KINDS, .kinds = K_INERT, .traits = FN_FORMATS)
ROW(PY_FORMAT, PY, "format", NULL, .result = AS_KINDS, .kinds = K_INERT, .traits = FN_FORMATS)
ROW(PY_PRINT, PY, "print", NULL, .effects = EMITS, .result = AS_KINDS, .kinds = K_INERT,
    .traits = FN_FORMATS)
ROW(PY_LIST, PY, "list", NULL, .effects = SHARES, .result = AS_KINDS, .kinds = K_LIST,
    .traits = FN_CONSUMES | FN_GATHERS)
ROW(PY_SORTED, PY, "sorted", NULL, .effects = SHARES, .result = AS_KINDS, .kinds = K_LIST,
    .traits = FN_CONSUMES | FN_GATHERS)
ROW(PY_TUPLE, PY, "tuple", NULL, .effects = SHARES, .result = AS_KINDS, .kinds = K_TUPLE,
    .traits = FN_CONSUMES | FN_GATHERS)
ROW(PY_SET, PY, "set", NULL, .effects = SHARES, .result = AS_KINDS, .kinds = K_CONTAINER,
    .traits = FN_CONSUMES | FN_GATHERS | FN_HASHES)
ROW(PY_DICT, PY, "dict", NULL, .effects = SHARES, .result = AS_KINDS, .kinds = K_CONTAINER,
    .traits = FN_CONSUMES)
ROW(PY_ZIP, PY, "zip", NULL, .effects = SHARES, .result = AS_KINDS, .kinds = K_CONTAINER,
    .traits = FN_ITERATES | FN_PAIRS)
ROW(PY_ENUMERATE, PY, "enumerate", NULL, .effects = SHARES, .result = AS_KINDS,
    .kinds = K_CONTAINER, .traits = FN_ITERATES | FN_PAIRS)
ROW(PY_REVERSED, PY, "reversed", NULL, .effects = SHARES, .result = AS_KINDS, .kinds = K_CONTAINER,
    .traits = FN_ITERATES)
ROW(PY_SLICE, PY, "slice", NULL, .effects = SHARES, .result = AS_KINDS, .kinds = K_CONTAINER)
ROW(PY_ITER, PY, "iter", NULL, .effects = ANYTHING, .traits = FN_ITERATES)
ROW(PY_FROZENSET, PY, "frozenset", NULL, .effects = ANYTHING,
    .traits = FN_CONSUMES | FN_GATHERS | FN_HASHES)
ROW(PY_MAP, PY, "map", NULL, .effects = ANYTHING)
ROW(PY_FILTER, PY, "filter", NULL, .effects = ANYTHING)
ROW(PY_NEXT, PY, "next", NULL, .effects = ANYTHING)
ROW(PY_DIVMOD, PY, "divmod", NULL, .effects = ANYTHING)
ROW(PY_POW, PY, "pow", NULL, .effects = ANYTHING)
ROW(PY_HASH, PY, "hash", NULL, .effects = ANYTHING, .traits = FN_ASKS_TYPE)
ROW(PY_GETATTR, PY, "getattr", NULL, .effects = ANYTHING)
ROW(PY_SETATTR, PY, "setattr", NULL, .effects = ANYTHING)
ROW(PY_SUPER, PY, "super", NULL, .effects = ANYTHING)
ROW(PY_INPUT, PY, "input", NULL, .effects = ANYTHING, .traits = FN_FORMATS)
ROW(PY_CHR, PY, "chr", NULL, .effects = ANYTHING, .traits = FN_FORMATS)
ROW(PY_OPEN, PY, "open", NULL, .effects = ANYTHING, .traits = FN_PASSES_EXCEPTIONS)
ROW(PY_EVAL, PY, "eval", NULL, .effects = ANYTHING, .traits = FN_EVALUATES)
ROW(PY_EXEC, PY, "exec", NULL, .effects = ANYTHING, .traits = FN_EVALUATES)
ROW(PY_LOCALS, PY, "locals", NULL, .effects = ANYTHING, .traits = FN_SHOWS_NAMES)
ROW(PY_VARS, PY, "vars", NULL, .effects = ANYTHING, .traits = FN_SHOWS_NAMES)
ROW(PY_GLOBALS, PY, "globals", NULL, .effects = ANYTHING, .traits = FN_SHOWS_NAMES)
ROW(PY_EXCEPTION, PY, "Exception ValueError RuntimeError TypeError ArithmeticError", NULL,
    .effects = SHARES, .result = AS_KINDS, .kinds = K_OTHER)
ROW(TEXT_FORMAT, "text", "format", NULL, .result = AS_KINDS, .kinds = K_INERT, .traits = FN_FORMATS)
ROW(LIST_APPEND, "list", "append appendleft", NULL, .effects = WRITES | COLLECTS,
    .result = AS_KINDS, .kinds = K_INERT, .traits = FN_ADDS_ITEM)
ROW(LIST_INSERT, "list", "insert", NULL, .effects = WRITES | COLLECTS, .result = AS_KINDS,
    .kinds = K_INERT, .traits = FN_ADDS_ITEM)
ROW(LIST_EXTEND, "list", "extend", NULL, .effects = WRITES | COLLECTS, .result = AS_KINDS,
    .kinds = K_INERT)

/* The rest of the standard library. */
ROW(ITERTOOLS_COUNT, "itertools", "count", NULL, .effects = SHARES, .result = AS_KINDS,
    .kinds = K_CONTAINER)
ROW(ITERTOOLS_PRODUCT, "itertools", "product", NULL, .effects = SHARES, .result = AS_KINDS,
    .kinds = K_CONTAINER, .traits = FN_ITERATES)
ROW(TIME_CLOCK, "time", "time perf_counter process_time monotonic", NULL, .effects = EMITS,
    .result = AS_KINDS, .kinds = K_FLOAT)
ROW(PY_RANDOM_FRACTION, "random", "random", NULL, .effects = DRAWS, .result = AS_KINDS,
    .kinds = K_FLOAT)
ROW(PY_RANDOM_REAL, "random", "gauss normalvariate", "mu sigma", .effects = DRAWS,
    .result = AS_KINDS, .kinds = K_NUMBER)
VARIANT(PY_RANDOM_REAL, "random", "uniform", "a b", .effects = DRAWS, .result = AS_KINDS,
    .kinds = K_NUMBER)
ROW(PY_RANDOM_INTEGER, "random", "randint", "a b", .effects = DRAWS, .result = AS_KINDS,
    .kinds = K_INT)
ROW(PY_RANDOM_NUMBER, "random", "randrange", NULL, .effects = DRAWS,
    .result = AS_KINDS, .kinds = K_NUMBER)
ROW(PY_RANDOM_PICK, "random", "choice shuffle", NULL, .effects = DRAWS | SHARES | WRITES)
VARIANT(PY_RANDOM_PICK, "random", "sample", NULL, .effects = ANYTHING | DRAWS)
ROW(WARNINGS_CATCH, "warnings", "catch_warnings", NULL, .effects = ANYTHING,
    .traits = FN_PASSES_EXCEPTIONS)
