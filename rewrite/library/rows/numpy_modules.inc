/* NumPy's submodules. */

/* numpy.linalg */
ROW(LINALG_NORM, LINALG, "norm", "x ord | axis keepdims", .inputs = 1, .result = AS_REDUCTION,
    .dtype = TO_NORM, .layout = LAYOUT_KEEPS)
VARIANT(LINALG_NORM, "scipy.linalg", "norm", "a ord | axis keepdims check_finite", .inputs = 1,
    .result = AS_REDUCTION, .dtype = TO_NORM, .kinds = K_FLOAT)
ROW(LINALG_SOLVE, LINALG, "solve", "a b", .inputs = 2, .result = AS_SOME_AXES, .dtype = TO_DOUBLE,
    .item_rank = 2,
    .traits = FN_SOLVES)
ROW(LINALG_INV, LINALG, "inv", "a", .inputs = 1, .result = AS_FIRST, .dtype = TO_QUOTIENT,
    .extent = EXTENT_FIRST, .item_rank = 2)
ROW(LINALG_CHOLESKY, LINALG, "cholesky", "a * upper", .inputs = 1, .result = AS_FIRST,
    .dtype = TO_QUOTIENT, .extent = EXTENT_FIRST, .item_rank = 2, .traits = FN_SOLVES)
ROW(LINALG_PINV, LINALG, "pinv", "a rcond hermitian * rtol", .inputs = 1, .result = AS_SAME_RANK,
    .extent = EXTENT_FIRST, .item_rank = 2)
ROW(LINALG_MATRIX_POWER, LINALG, "matrix_power", "a n", .inputs = 1, .effects = SHARES,
    .result = AS_FIRST, .extent = EXTENT_FIRST)
ROW(LINALG_DET, LINALG, "det", "a", .inputs = 1, .dtype = TO_QUOTIENT, .extent = EXTENT_NUMBER,
    .item_rank = 2)
ROW(LINALG_COND, LINALG, "cond", "x p", .inputs = 1, .extent = EXTENT_NUMBER)
ROW(LINALG_MATRIX_RANK, LINALG, "matrix_rank", "A tol hermitian * rtol", .inputs = 1,
    .extent = EXTENT_NUMBER)
ROW(LINALG_EIGVALSH, LINALG, "eigvalsh", "a UPLO", .inputs = 1, .result = AS_SOME_AXES,
    .dtype = TO_NORM, .extent = EXTENT_DERIVED, .item_rank = 2)
ROW(LINALG_EIGVALS, LINALG, "eigvals", "a", .inputs = 1, .result = AS_SOME_AXES,
    .extent = EXTENT_DERIVED)
ROW(LINALG_SLOGDET, LINALG, "slogdet", "a", .inputs = 1, .item_rank = 2, .traits = FN_SEVERAL)
ROW(LINALG_EIGH, LINALG, "eigh", "a UPLO", .inputs = 1, .item_rank = 2, .traits = FN_SEVERAL)
ROW(LINALG_QR, LINALG, "qr", "a mode", .inputs = 1, .item_rank = 2,
    .traits = FN_SEVERAL | FN_FACTORISES)
ROW(LINALG_SVD, LINALG, "svd", "a full_matrices compute_uv hermitian", .inputs = 1, .item_rank = 2,
    .traits = FN_SEVERAL | FN_FACTORISES)
ROW(LINALG_EIG, LINALG, "eig", "a", .inputs = 1, .traits = FN_SEVERAL)
ROW(LINALG_LSTSQ, LINALG, "lstsq", "a b rcond", .inputs = 2)

/* numpy.fft */
ROW(FFT_FFT, FFT, "fft", "a n axis norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_COMPLEX, .item_rank = 1, .traits = FN_TRANSFORMS)
ROW(FFT_IFFT, FFT, "ifft", "a n axis norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_COMPLEX, .item_rank = 1, .traits = FN_TRANSFORMS)
ROW(FFT_RFFT, FFT, "rfft", "a n axis norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_COMPLEX, .item_rank = 1, .traits = FN_TRANSFORMS)
ROW(FFT_IHFFT, FFT, "ihfft", "a n axis norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_COMPLEX, .item_rank = 1, .traits = FN_TRANSFORMS)
ROW(FFT_IRFFT, FFT, "irfft", "a n axis norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_DOUBLE, .item_rank = 1, .traits = FN_TRANSFORMS)
ROW(FFT_HFFT, FFT, "hfft", "a n axis norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_DOUBLE, .item_rank = 1, .traits = FN_TRANSFORMS)
ROW(FFT_FFT2, FFT, "fft2", "a s axes norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_COMPLEX, .item_rank = 2, .traits = FN_TRANSFORMS)
ROW(FFT_IFFT2, FFT, "ifft2", "a s axes norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_COMPLEX, .item_rank = 2, .traits = FN_TRANSFORMS)
ROW(FFT_RFFT2, FFT, "rfft2", "a s axes norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_COMPLEX, .item_rank = 2, .traits = FN_TRANSFORMS)
ROW(FFT_IRFFT2, FFT, "irfft2", "a s axes norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .dtype = TO_DOUBLE, .item_rank = 2, .traits = FN_TRANSFORMS)
ROW(FFT_FFTN, FFT, "fftn", "a s axes norm | out", .inputs = 1, .effects = SHARES,
    .result = AS_SAME_RANK, .traits = FN_TRANSFORMS)
ROW(FFT_IFFTN, FFT, "ifftn", "a s axes norm | out", .inputs = 1, .effects = SHARES,
    .result = AS_SAME_RANK, .traits = FN_TRANSFORMS)
ROW(FFT_RFFTN, FFT, "rfftn", "a s axes norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .traits = FN_TRANSFORMS)
ROW(FFT_IRFFTN, FFT, "irfftn", "a s axes norm | out", .inputs = 1, .result = AS_SAME_RANK,
    .traits = FN_TRANSFORMS)
ROW(FFT_FFTSHIFT, FFT, "fftshift", "x axes", .inputs = 1, .result = AS_FIRST, .dtype = TO_PROMOTED,
    .extent = EXTENT_FIRST)
ROW(FFT_IFFTSHIFT, FFT, "ifftshift", "x axes", .inputs = 1, .result = AS_FIRST,
    .dtype = TO_PROMOTED, .extent = EXTENT_FIRST)
ROW(FFT_FFTFREQ, FFT, "fftfreq", "n d device", .result = AS_VECTOR, .layout = LAYOUT_C)
ROW(FFT_RFFTFREQ, FFT, "rfftfreq", "n d device", .result = AS_VECTOR, .layout = LAYOUT_C)

/* Views by strides, and masked arrays. */
ROW(NP_AS_STRIDED, "numpy.lib.stride_tricks", "as_strided", NULL, .effects = ANYTHING | SHARES,
    .traits = FN_SHOWS_LAYOUT)
ROW(NP_SLIDING_WINDOW_VIEW, "numpy.lib.stride_tricks", "sliding_window_view",
    "x window_shape axis * subok writeable", .inputs = 1, .effects = SHARES)
ROW(MA_ARRAY, "numpy.ma", "array masked_array MaskedArray masked_where masked_invalid masked_less "
    "masked_greater masked_equal masked_values masked_inside masked_outside zeros ones", NULL,
    .effects = SHARES, .result = AS_KINDS, .kinds = K_OTHER, .traits = FN_SUBCLASS)
VARIANT(NP_APPLY_ALONG_AXIS, "numpy.ma", "apply_along_axis", NULL, .effects = ANYTHING | WRITES,
    .traits = FN_CALLS_BACK)

/* numpy.random, and the methods of its generators. */
ROW(RANDOM_DEFAULT_RNG, "numpy.random", "default_rng", "seed", .effects = SHARES | DRAWS,
    .result = AS_KINDS, .kinds = K_GENERATOR, .traits = FN_MAKES_STREAM)
ROW(RANDOM_STATE, "numpy.random", "RandomState", "seed", .effects = ANYTHING,
    .traits = FN_MAKES_STREAM)
ROW(RANDOM_GENERATOR, "numpy.random", "Generator", "bit_generator", .effects = ANYTHING,
    .traits = FN_MAKES_STREAM)
ROW(RANDOM_SEED, RANDOM, "seed", "seed", .effects = DRAWS, .traits = FN_STREAM_STATE)
ROW(RANDOM_GET_STATE, RANDOM, "get_state", NULL, .effects = ANYTHING, .traits = FN_STREAM_STATE)
ROW(RANDOM_SET_STATE, RANDOM, "set_state", NULL, .effects = ANYTHING, .traits = FN_STREAM_STATE)
ROW(RANDOM_SPAWN, "rng", "spawn", NULL, .effects = ANYTHING, .traits = FN_STREAM_STATE)
ROW(RANDOM_RAND, RANDOM, "rand", "*lengths", .effects = DRAWS, .result = AS_DRAW,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_MARKS_RECEIVER)
ROW(RANDOM_RANDN, RANDOM, "randn", "*lengths", .effects = DRAWS, .result = AS_DRAW,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_MARKS_RECEIVER)
ROW(RANDOM_RANDOM, RANDOM, "random", "size dtype | out", .effects = DRAWS, .result = AS_DRAW,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_MARKS_RECEIVER)
ROW(RANDOM_STANDARD_NORMAL, RANDOM, "standard_normal", "size dtype | out", .effects = DRAWS,
    .result = AS_DRAW, .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_MARKS_RECEIVER)
ROW(RANDOM_STANDARD_EXPONENTIAL, RANDOM, "standard_exponential", "size dtype method | out",
    .effects = DRAWS, .result = AS_DRAW, .dtype = TO_FLOAT64, .layout = LAYOUT_C)
ROW(RANDOM_NORMAL, RANDOM, "normal", "loc scale size", .effects = DRAWS, .result = AS_DRAW,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_MARKS_RECEIVER)
ROW(RANDOM_UNIFORM, RANDOM, "uniform", "low high size", .effects = DRAWS, .result = AS_DRAW,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_MARKS_RECEIVER)
VARIANT(RANDOM_RANDOM_SAMPLE, "numpy.random", "ranf sample", "size", .effects = DRAWS,
    .result = AS_DRAW, .dtype = TO_FLOAT64, .layout = LAYOUT_C)
ROW(RANDOM_RANDOM_SAMPLE, RANDOM, "random_sample", "size", .effects = DRAWS, .result = AS_DRAW,
    .dtype = TO_FLOAT64, .layout = LAYOUT_C, .traits = FN_MARKS_RECEIVER)
ROW(RANDOM_INTEGERS, "rng", "integers", "low high size dtype endpoint", .effects = DRAWS,
    .result = AS_DRAW, .dtype = TO_INDEX, .layout = LAYOUT_C, .traits = FN_MARKS_RECEIVER)
ROW(RANDOM_RANDINT, RANDOM, "randint", "low high size dtype", .effects = DRAWS,
    .result = AS_DRAW, .dtype = TO_INDEX, .layout = LAYOUT_C, .traits = FN_MARKS_RECEIVER)
ROW(RANDOM_EXPONENTIAL, RANDOM, "exponential", "scale size", .effects = DRAWS,
    .result = AS_DRAW, .dtype = TO_FLOAT64, .layout = LAYOUT_C)
ROW(RANDOM_POISSON, RANDOM, "poisson", "lam size", .effects = DRAWS,
    .result = AS_DRAW, .dtype = TO_INDEX, .layout = LAYOUT_C)
ROW(RANDOM_BINOMIAL, RANDOM, "binomial", "n p size", .effects = DRAWS,
    .result = AS_DRAW, .dtype = TO_INDEX, .layout = LAYOUT_C)
ROW(RANDOM_LOGNORMAL, RANDOM, "lognormal", "mean sigma size", .effects = DRAWS,
    .result = AS_DRAW, .dtype = TO_FLOAT64, .layout = LAYOUT_C)
ROW(RANDOM_MULTIVARIATE_NORMAL, RANDOM, "multivariate_normal",
    "mean cov size check_valid tol * method", .effects = DRAWS)
ROW(RANDOM_PERMUTATION, RANDOM, "permutation", "x axis", .effects = DRAWS)
ROW(RANDOM_STANDARD_CAUCHY, RANDOM, "standard_cauchy", "size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_STANDARD_GAMMA, RANDOM, "standard_gamma", "shape size dtype | out",
    .effects = ANYTHING | DRAWS)
ROW(RANDOM_STANDARD_T, RANDOM, "standard_t", "df size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_CHISQUARE, RANDOM, "chisquare", "df size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_GEOMETRIC, RANDOM, "geometric", "p size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_RAYLEIGH, RANDOM, "rayleigh", "scale size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_WEIBULL, RANDOM, "weibull", "a size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_PARETO, RANDOM, "pareto", "a size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_POWER, RANDOM, "power", "a size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_ZIPF, RANDOM, "zipf", "a size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_DIRICHLET, RANDOM, "dirichlet", "alpha size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_GAMMA, RANDOM, "gamma", "shape scale size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_BETA, RANDOM, "beta", "a b size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_LAPLACE, RANDOM, "laplace", "loc scale size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_LOGISTIC, RANDOM, "logistic", "loc scale size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_GUMBEL, RANDOM, "gumbel", "loc scale size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_VONMISES, RANDOM, "vonmises", "mu kappa size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_WALD, RANDOM, "wald", "mean scale size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_TRIANGULAR, RANDOM, "triangular", "left mode right size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_HYPERGEOMETRIC, RANDOM, "hypergeometric", "ngood nbad nsample size",
    .effects = ANYTHING | DRAWS)
ROW(RANDOM_MULTINOMIAL, RANDOM, "multinomial", "n pvals size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_NEGATIVE_BINOMIAL, RANDOM, "negative_binomial", "n p size", .effects = ANYTHING | DRAWS)
ROW(RANDOM_CHOICE, RANDOM, "choice", "a size replace p axis shuffle",
    .effects = DRAWS | SHARES | WRITES)
ROW(RANDOM_SHUFFLE, RANDOM, "shuffle", "x axis", .effects = DRAWS | SHARES | WRITES)
