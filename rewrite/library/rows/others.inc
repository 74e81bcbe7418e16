/* Other packages. */

/* Progress bars, compiled ranges and files. */
ROW(TQDM, "tqdm tqdm.auto", "tqdm", NULL, .effects = SHARES, .result = AS_KINDS,
    .kinds = K_CONTAINER, .traits = FN_ITERATES)
ROW(TQDM_RANGE, "tqdm tqdm.auto", "trange", NULL, .effects = SHARES, .result = AS_KINDS,
    .kinds = K_CONTAINER, .traits = FN_COUNTS)
ROW(NUMBA_PRANGE, "numba", "prange", NULL, .effects = ANYTHING, .traits = FN_COUNTS)
ROW(H5PY_FILE, "h5py", "File", NULL, .effects = ANYTHING, .traits = FN_PASSES_EXCEPTIONS)

/* SciPy's functions of numbers, and the methods of its distributions. */
#define OF_DOUBLES(id, owners, names, parameters, count)                                           \
    ROW(id, owners, names, parameters, .inputs = (count), .traits = FN_OF_DOUBLES)
#define STATS(name) "scipy.stats." #name " "
OF_DOUBLES(SPECIAL_OF_ONE, "scipy.special",
    "erf erfc erfcx erfi erfinv erfcinv ndtr ndtri log_ndtr expit logit gamma gammaln rgamma "
    "digamma psi j0 j1 y0 y1 i0 i1 k0 k1 i0e i1e k0e k1e expi exp1 exprel ellipk ellipe dawsn entr",
    "x | out", 1)
OF_DOUBLES(SPECIAL_OF_TWO, "scipy.special",
    "jv yv iv kv ive kve beta betaln binom gammainc gammaincc xlogy rel_entr eval_legendre "
    "eval_chebyt eval_laguerre", "x1 x2 | out", 2)
OF_DOUBLES(STATS_PLAIN,
    STATS(norm) STATS(logistic) STATS(expon) STATS(uniform) STATS(laplace) STATS(cauchy)
    STATS(rayleigh) STATS(maxwell) STATS(gumbel_r) STATS(halfnorm),
    "pdf logpdf cdf logcdf sf logsf ppf isf", "value loc scale", 1)
OF_DOUBLES(STATS_OF_FREEDOM, STATS(t) STATS(chi2), "pdf logpdf cdf sf", "value df loc scale", 2)
OF_DOUBLES(STATS_GAMMA, STATS(gamma), "pdf logpdf cdf sf", "value a loc scale", 2)
OF_DOUBLES(STATS_LOGNORM, STATS(lognorm), "pdf logpdf cdf sf", "value s loc scale", 2)
OF_DOUBLES(STATS_WEIBULL, STATS(weibull_min), "pdf logpdf cdf sf", "value c loc scale", 2)
OF_DOUBLES(STATS_BETA, STATS(beta), "logpdf cdf sf", "value a b loc scale", 3)
OF_DOUBLES(STATS_POISSON, STATS(poisson), "pmf logpmf cdf sf", "value mu loc", 2)
OF_DOUBLES(STATS_BINOM, STATS(binom), "pmf logpmf cdf sf", "value n p loc", 3)
#undef OF_DOUBLES
#undef STATS

/* What the runtimes add to NumPy's interface. */
ROW(CUPY_ASNUMPY, "numpy", "asnumpy", NULL, .effects = ANYTHING)
ROW(CUPY_FUSE, "numpy", "fuse", NULL, .effects = ANYTHING)

/* Lines, meshes and log records may keep a reference to their data; images take a copy. */
ROW(PYPLOT_COPYING, "matplotlib.pyplot", "imshow matshow imsave hist title savefig pause show",
    NULL, .effects = EMITS)
ROW(PYPLOT_KEEPING, "matplotlib.pyplot",
    "plot scatter semilogx semilogy loglog contour contourf pcolormesh quiver figure subplot "
    "subplots cla clf close xlabel ylabel xlim ylim clim legend colorbar draw grid axis gca", NULL,
    .effects = EMITS | KEEPS)

/* What a port has added to the file: see recipes/port/api_helpers.py.in. */
ROW(HELPER_STEPPED, "helper", "_stepped _cut _bounded", NULL, .effects = SHARES)
ROW(HELPER_VIEW, "helper", "_host_copy _asarray_chkfinite _trim_zeros _elements _rows _hsplit _matrix_power _checked", NULL, .effects = SHARES)
ROW(HELPER_WRAPPER, "helper", "_host_number _element _in_order _apart", NULL, .effects = SHARES)
ROW(HELPER_INTO, "helper", "_into", NULL, .effects = WRITES | SHARES)
ROW(HELPER_WRITER, "helper", "_copy_back _add_at _subtract_at _sort _place _put _put_along_axis", NULL, .effects = WRITES, .result = AS_KINDS,
    .kinds = K_INERT)
ROW(HELPER_SEED, "helper", "_seed", NULL, .result = AS_KINDS, .kinds = K_INT)
ROW(HELPER_SIZE, "helper", "_size", NULL, .result = AS_KINDS, .kinds = K_INT)
ROW(HELPER_GUARD, "helper", "guard", NULL, .result = AS_KINDS, .kinds = K_BOOL,
    .traits = FN_MEASURES)
ROW(HELPER_PURE, "helper",
    "_var _std _nanvar _nanstd _ptp _corrcoef _r _c _outer _where _along _accumulate _running "
    "_resize _interp _polyval _trapezoid _convolve _correlate _kron _fftfreq _rfftfreq _sinc "
    "_heaviside _spacing _divmod _setdiff1d _intersect1d _union1d _vecdot _geomspace _block "
    "_ogrid _det _slogdet _insert _multi_dot _sum _mean _extreme _mgrid _either _cumsum _cumprod "
    "_clip _round _count_nonzero _unique _max _min _argmax _argmin _sign _maximum _minimum _fmax "
    "_fmin _method _floor_divide _remainder _transform _select _choose _full _pad "
    "_add_reduceat _sorted _argsort _searchsorted _quantile _percentile _nancumsum _nancumprod "
    "_histogram _histogram2d _any _all _contains _reciprocal _pinv _angle _lstsq _cond "
    "_matrix_rank _svdvals _vander _ediff1d _unwrap _ndenumerate _power _take _take_along_axis "
    "_solve _inv _cholesky _tensorsolve _tensorinv _solve_triangular _cg _signal_convolve "
    "_signal_correlate _pow _median _nanmedian _nanquantile _nanpercentile _fmod _polyadd _polysub "
    "_polymul", NULL, .effects = 0)
