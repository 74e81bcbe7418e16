#include "rewrite/library/host_libraries.h"

#include "base/map.h"
#include "rewrite/library/python_names.h"

#include <pthread.h>
#include <string.h>

/* The first match counts. A row with no names covers all that is in its modules. */
static const struct {
    const char *modules, *names;
    LibraryCall call;
} LIBRARIES[] = {
    /* These never look inside an array. */
    {"math cmath", NULL, {NULL, H_NUMBER, false}},
    {"time", "time perf_counter process_time monotonic", {NULL, H_NUMBER, false}},
    {"random", "random uniform gauss randint randrange", {NULL, H_NUMBER, false}},
    {"io gzip bz2 lzma tempfile wave", NULL, {"a file", H_SINK, false}},
    {"__future__ abc argparse click configparser enum gc getopt glob importlib inspect "
     "logging os pathlib platform re resource shutil signal string subprocess sys textwrap time "
     "doctest errno fnmatch getpass locale secrets socket uuid zipfile tarfile "
     "tomli tomllib traceback tracemalloc typer warnings",
     NULL,
     {NULL, H_INERT, false}},
    {"asyncio atexit attr attrs bisect builtins cProfile collections concurrent contextlib copy "
     "cupy cupynumeric cupyx dataclasses functools heapq itertools legate multiprocessing numbers "
     "nvmath operator progressbar queue random threading timeit tqdm types typing "
     "typing_extensions unittest "
     "weakref",
     NULL,
     {NULL, H_UNKNOWN, false}},
    {"joblib", "Parallel delayed Memory", {NULL, H_UNKNOWN, false}},
    {"pytest", "approx", {"pytest", H_SINK, false}},
    {"pytest", NULL, {NULL, H_UNKNOWN, false}},

    {"datetime json nose yaml toml tomli_w struct pprint tabulate hashlib base64 fractions decimal",
     NULL,
     {"", H_INERT, false}},
    {"statistics", NULL, {"", H_NUMBER, false}},
    {"csv sqlite3", NULL, {"", H_SINK, false}},
    {"pickle shelve marshal joblib dill", NULL, {"", H_RESULT, false}},

    {"matplotlib pylab", "imread hist hist2d", {"matplotlib", H_RESULT, false}},
    {"matplotlib mpl_toolkits pylab", NULL, {"matplotlib", H_SINK, false}},
    {"sympy", "lambdify", {"", H_RESULT, false}},
    {"sympy seaborn plotly bokeh pyvista mayavi vtk pyevtk IPython", NULL, {"", H_SINK, false}},
    {"h5py netCDF4 zarr tables", NULL, {"", H_STORE, false}},
    {"pandas polars xarray astropy.units", NULL, {"", H_TABLE, false}},

    {"scipy.integrate", "quad dblquad tplquad nquad", {"SciPy", H_INERT, true}},
    {"scipy.optimize", "brentq brenth bisect ridder fminbound", {"SciPy", H_NUMBER, true}},
    {"scipy.optimize", "root_scalar minimize_scalar", {"SciPy", H_INERT, true}},
    {"scipy.sparse.linalg", "LinearOperator aslinearoperator inv", {"SciPy", H_SPARSE, false}},
    {"scipy.sparse.linalg scipy.sparse.csgraph", NULL, {"SciPy", H_RESULT, false}},
    {"scipy.sparse", NULL, {"SciPy", H_SPARSE, false}},
    {"scipy", NULL, {"SciPy", H_RESULT, false}},
    {"__host__", NULL, {"a function that stays on NumPy", H_RESULT, false}},
    {"numba", NULL, {"compiled code", H_RESULT, false}},
    {"sklearn skimage PIL cv2 imageio torch jax mpi4py astropy", NULL, {"", H_RESULT, false}},
};

static const struct {
    const char *names;
    NumpyRole role;
} ROLES[] = {
    {"load loadtxt genfromtxt fromfile frombuffer fromstring fromregex memmap", ROLE_READER},
    {"save savez savez_compressed savetxt testing array2string array_repr array_str "
     "format_float_positional format_float_scientific binary_repr base_repr",
     ROLE_WRITER},
    {"char strings datetime64 timedelta64 datetime_as_string datetime_data busday_count "
     "busday_offset busdaycalendar is_busday isnat",
     ROLE_TEXT},
    {"ma", ROLE_MASKED},
    {"errstate seterr geterr seterrcall geterrcall set_printoptions get_printoptions printoptions "
     "setbufsize getbufsize show_config show_runtime info get_include __version__ version typing "
     "exceptions dtypes dtype finfo iinfo issubdtype isdtype can_cast result_type promote_types "
     "min_scalar_type common_type mintypecode typename typecodes sctypeDict ScalarType iterable "
     "ndindex s_ index_exp pi e euler_gamma inf nan newaxis little_endian True_ False_ generic "
     "number integer signedinteger unsignedinteger inexact floating complexfloating flexible "
     "character bool bool_ byte ubyte short ushort intc uintc int_ uint intp uintp long ulong "
     "longlong ulonglong int8 int16 int32 int64 uint8 uint16 uint32 uint64 half single double "
     "longdouble float16 float32 float64 float128 csingle cdouble clongdouble complex64 "
     "complex128 complex256 str_ bytes_ object_ void float_ complex_ int float complex Inf NaN NAN "
     "PINF NINF infty",
     ROLE_SETTING},
};

typedef Vec(size_t) PlaceList;

/* Made once, and kept to the end. */
static struct {
    Arena *arena;
    Map roles;    /* a name within NumPy, to its NumpyRole */
    Map packages; /* a package, to the PlaceList of the LIBRARIES that speak of it */
} lookup;

static void index_names(void)
{
    Arena *arena = lookup.arena = arena_new();

    for (size_t i = 0; i < COUNT_OF(ROLES); i++) {
        StringList names = {0};
        text_split(arena, ROLES[i].names, " ", &names);
        vec_each(name, names)
            map_put(arena, &lookup.roles, *name, (void *)&ROLES[i].role);
    }
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++) {
        StringList modules = {0};
        text_split(arena, LIBRARIES[i].modules, " ", &modules);
        vec_each(module, modules) {
            const char *package = text_slice(arena, *module, strcspn(*module, "."));
            PlaceList *places = map_get(&lookup.packages, package);
            if (!places)
                map_put(arena, &lookup.packages, package, places = arena_one(arena, PlaceList));
            vec_push(arena, places, i);
        }
    }
}

static const void *find_first_name(const Map *map, const char *dotted)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char first[64] = "";
    size_t size = strcspn(dotted, ".");

    (void)pthread_once(&once, index_names);
    return size < sizeof first ? map_get(map, memcpy(first, dotted, size)) : NULL;
}

static const char *last_name(const char *dotted)
{
    const char *dot = strrchr(dotted, '.');

    return dot ? dot + 1 : dotted;
}

LibraryCall library_call(Arena *arena, const char *dotted)
{
    const PlaceList *places = find_first_name(&lookup.packages, dotted);
    LibraryCall call = {"", H_RESULT, false};

    for (size_t i = places ? places->count : 0; i-- > 0;) {
        size_t place = places->items[i];
        if (text_within(dotted, LIBRARIES[place].modules) &&
            (!LIBRARIES[place].names || text_among(last_name(dotted), LIBRARIES[place].names)))
            call = LIBRARIES[place].call;
    }
    if (call.title && !*call.title)
        call.title = text_slice(arena, dotted, strcspn(dotted, "."));
    return call;
}

bool is_known_library(const char *package)
{
    return find_first_name(&lookup.packages, package);
}

unsigned foreign_method(unsigned kinds, const char *name)
{
    if (text_among(name, "tolist to_list item tobytes to_dict keys"))
        return H_INERT;
    if (text_among(name, "Get_rank Get_size"))
        return H_NUMBER;
    if (text_among(name, "to_numpy toarray filled compressed get_xdata get_ydata hist2d") ||
        (kinds & H_SINK && text_equal(name, "hist")) ||
        (kinds & H_SPARSE && text_among(name, "dot diagonal matvec")))
        return H_RESULT;
    return kinds & H_FOREIGN;
}

unsigned foreign_attribute(unsigned kinds, const char *name)
{
    if (text_among(name, "size ndim nnz nit nfev success status"))
        return H_NUMBER;
    if (text_among(name, "shape dtype message columns"))
        return H_INERT;
    if (kinds & (H_TABLE | H_SPARSE) && text_among(name, "values data mask"))
        return H_RESULT;
    return kinds & H_FOREIGN;
}

HandsOn library_hands_on(const char *dotted)
{
    if (text_among(dotted, "copy.copy copy.deepcopy") || api_function(dotted)->id == TQDM)
        return HANDS_ON_ARGUMENT;
    if (text_among(dotted, "tqdm.trange itertools.count"))
        return HANDS_ON_NUMBERS;
    if (text_among(dotted, "collections.defaultdict collections.OrderedDict"))
        return HANDS_ON_MAPPING;
    if (text_equal(dotted, "collections.deque"))
        return HANDS_ON_ITEMS;
    return text_equal(dotted, "functools.partial") ? HANDS_ON_FUNCTION : HANDS_ON_NOTHING;
}

const char *library_of_method(const char *name)
{
    if (text_among(name, "plot scatter imshow matshow contour contourf pcolor pcolormesh quiver "
                         "streamplot hist hist2d hexbin bar barh errorbar fill_between semilogx "
                         "semilogy loglog plot_surface plot_wireframe tricontourf tripcolor "
                         "axhline axvline hlines vlines set_data set_xdata set_ydata set_array "
                         "set_offsets set_UVC set_3d_properties set_xlim set_ylim set_zlim "
                         "set_clim set_xticks set_yticks set_xticklabels set_yticklabels"))
        return "matplotlib";
    if (text_among(name, "create_dataset require_dataset"))
        return "h5py";
    return text_among(name, "writerow writerows") ? "csv" : NULL;
}

bool only_reads_arguments(const char *method)
{
    return library_of_method(method) || text_equal(method, "join");
}

bool reduces_column(const char *method)
{
    return text_among(method, "sum mean median min max std var count");
}

bool keeps_shape(const char *module, const char *name)
{
    return text_among(module, "scipy.ndimage scipy.fft scipy.fftpack scipy.special") &&
           !text_among(name, "label sum mean maximum minimum logsumexp");
}

bool keeps_numbers(const char *dotted, const char *name)
{
    return text_starts_with(dotted, "scipy.special.") ||
           text_among(name, "cdf pdf ppf sf isf logpdf pmf");
}

bool only_moves_mask(const char *name)
{
    return text_starts_with(name, "masked_") ||
           text_among(name, "array asarray MaskedArray filled copy savetxt");
}

bool is_working_array(const char *name)
{
    return text_among(name, "data values");
}

bool may_give_own_array(const char *method, bool is_given_data)
{
    if (text_among(method, "to_numpy view"))
        return true;
    if (*method == '_' || api_namesake(method)->id || is_text_method(method) ||
        container_method(method).gives || text_among(method, "rvs sample recv keys") ||
        text_starts_with(method, "to") || text_starts_with(method, "read") ||
        text_starts_with(method, "load"))
        return false;
    return !is_given_data || text_starts_with(method, "get");
}

bool views_memory(const char *dotted)
{
    return dotted &&
           (api_function(dotted)->id == NP_FROMBUFFER ||
            text_among(last_name(dotted), "as_array from_dlpack vtk_to_numpy pixels2d pixels3d"));
}

bool may_keep_arguments(const char *dotted)
{
    const char *name = last_name(dotted);

    if (!is_known_library(dotted))
        return *name >= 'A' && *name <= 'Z';
    return text_among(name, "RegularGridInterpolator DataArray from_numpy as_tensor");
}

bool keeps_sparse_data(const char *dotted, size_t parts)
{
    const char *name = last_name(dotted);

    return text_within(dotted, "scipy.sparse") &&
           (parts == 3 ? text_starts_with(name, "cs") || text_starts_with(name, "bsr_")
                       : text_starts_with(name, "coo_") || text_starts_with(name, "dia_"));
}

bool fills_its_argument(const char *name)
{
    return api_in("numpy", name)->effects & WRITES ||
           text_among(name, "at read_direct readinto recv_into Recv Irecv Sendrecv Bcast Reduce "
                            "Allreduce Gather Gatherv Allgather Allgatherv Scatter Scatterv "
                            "Alltoall");
}

bool may_give_named_tuple(const char *dotted)
{
    return text_within(dotted, "scipy.stats numpy.linalg");
}

bool takes_no_data(const char *function, const char *keyword, int place)
{
    if (text_among(function,
                   "title suptitle xlabel ylabel set_title set_xlabel set_ylabel "
                   "set_zlabel set_label legend savefig figure subplot subplots "
                   "add_subplot colorbar pause close use open File load loads loadtxt "
                   "genfromtxt fromfile loadmat imread read_csv to_csv create_group "
                   "dtype finfo iinfo issubdtype ndindex errstate seterr set_printoptions"))
        return true;
    if (keyword)
        return text_among(keyword, "label title fmt header delimiter cmap color marker linestyle "
                                   "fontsize dpi figsize alpha linewidth lw ax method mode axis "
                                   "dtype indent interval fps writer compression name");
    if (text_equal(function, "dump"))
        return place == 1;
    return place == 0 && text_among(function, "save savez savez_compressed savetxt savemat imsave "
                                              "imwrite create_dataset FuncAnimation write");
}

NumpyRole numpy_role(const char *dotted)
{
    const char *rest = dotted + strcspn(dotted, ".");
    const NumpyRole *role = find_first_name(&lookup.roles, rest + (*rest == '.'));

    if (role)
        return *role;
    return text_ends_with(dotted, "Error") || text_ends_with(dotted, "Warning") ? ROLE_SETTING
                                                                                : ROLE_ARRAY_WORK;
}

bool works_on_types(const char *dotted)
{
    return text_among(last_name(dotted),
                      "dtype finfo iinfo result_type can_cast issubdtype ndindex "
                      "iterable promote_types errstate seterr printoptions");
}
