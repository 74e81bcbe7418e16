/* Other packages. */

/* Progress bars, compiled ranges and files. */
ROW(TQDM, "tqdm tqdm.auto", "tqdm", NULL, .effects = SHARES, .result = AS_KINDS,
    .kinds = K_CONTAINER, .traits = FN_ITERATES)
ROW(TQDM_RANGE, "tqdm tqdm.auto", "trange", NULL, .effects = SHARES, .result = AS_KINDS,
    .kinds = K_CONTAINER, .traits = FN_COUNTS)
ROW(NUMBA_PRANGE, "numba", "prange", NULL, .effects = ANYTHING, .traits = FN_COUNTS)
ROW(H5PY_FILE, "h5py", "File", NULL, .effects = ANYTHING, .traits = FN_PASSES_EXCEPTIONS)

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
ROW(HELPER_STEPPED, "helper", "_stepped _cut", NULL, .effects = SHARES)
ROW(HELPER_VIEW, "helper", "_host_copy _host_number _asarray_chkfinite _trim_zeros _element _elements _rows _in_order _hsplit", NULL, .effects = SHARES)
ROW(HELPER_WRITER, "helper", "_copy_back _add_at _subtract_at _sort _place _put", NULL, .effects = WRITES, .result = AS_KINDS,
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
    "_matrix_rank _svdvals _vander _ediff1d _unwrap _ndenumerate", NULL, .effects = 0)
