/* Whose function a call calls, and so what it gives. */
#include "rewrite/analysis/likely/policy.h"
#include "rewrite/library/host_libraries.h"

#include <string.h>

bool is_ported(Module *module)
{
    return guesses_of(module)->is_ported;
}

Home home_of_name(const Node *name)
{
    Home home = HOME_TARGET;

    while (name->kind == N_ATTRIBUTE)
        name = name->kids[0];
    if (!name->symbol || !is_ported(name->scope->module))
        return HOME_TARGET;
    vec_each(binding, name->symbol->bindings) {
        const char *source = (*binding)->parent->kind == N_IMPORTED ? (*binding)->parent->name : "";
        if (text_starts_with(source, "cupynumeric") || text_starts_with(source, "cunumeric"))
            return HOME_CUPYNUMERIC;
        if (text_starts_with(source, "cupy"))
            return HOME_CUPY;
        home = text_starts_with(source, "numpy") ? HOME_HOST : home;
    }
    return home;
}

bool is_draw(const Node *node)
{
    const Callee *callee = node_is(node, N_CALL) ? callee_of(node) : NULL;

    if (!callee || callee->function || !callee->name || *callee->name < 'a' ||
        !(callee->receiver ? guess_of(callee->receiver).form == FORM_GENERATOR
                           : text_equal(callee->owner, "numpy.random")))
        return false;
    return !(callee->row->traits & (FN_STREAM_STATE | FN_MAKES_STREAM));
}

const char *host_library(const Node *call)
{
    const Callee *callee = callee_of(call);

    if (callee->receiver || !callee->owner)
        return NULL;
    const char *package = text_slice(arena_of(call), callee->owner, strcspn(callee->owner, "."));
    return text_among(package, "scipy sklearn skimage pandas matplotlib cv2 PIL h5py xarray "
                               "statsmodels networkx seaborn netCDF4 imageio pyfftw pywt")
               ? package
               : NULL;
}

static Guess python_function(const Node *call)
{
    const Node *first = call_argument(call, 0, NULL);
    const Api *row = row_of(call);
    Guess number = guess_form(FORM_NUMBER);

    if (row->id == PY_LEN)
        return (Guess){.form = FORM_NUMBER, .few = first && has_few_items(first)};
    if ((row->kinds & (K_HOLDER | K_RANGE)) || row->id == PY_MAP)
        return (Guess){.form = FORM_PYTHON, .few = has_few_items(call)};
    if ((row->traits & FN_FORMATS) && !row->effects)
        return guess_form(FORM_PYTHON);
    if (!first || !(row->traits & (FN_MAGNITUDE | FN_FOLDS | FN_TO_PYTHON | FN_ROUNDS)))
        return guess_form(FORM_UNKNOWN);
    Guess source = guess_of(first);
    if (row->id == PY_ABS)
        return source;
    if ((row->traits & FN_EXTREME) && call_positional_count(call) > 1) {
        Guess result = guess_elementwise(call);
        result.few |= row->id == PY_MIN && (source.few || guess_argument(call, 1, NULL).few);
        return result;
    }
    if ((row->traits & FN_FOLDS) && !row->kinds)
        return source.form == FORM_ARRAY && source.rank < 2 ? number : guess_form(FORM_UNKNOWN);
    number.origin = source.origin;
    number.few = source.form == FORM_NUMBER && source.few;
    return number;
}

static Guess with_magnitude(Guess lead, const Node *call)
{
    return lead.form == FORM_NUMBER || row_of(call)->id == PY_RANGE
               ? guess_refined(lead, interpreted_as(call, row_of(call)), call)
               : lead;
}

/* The wait is at the call. Only a reduction is followed further, since a test of it is what a
 * recipe can put off. */
static Guess number_function(const Node *call)
{
    const Node *origin = guess_argument(call, 0, NULL).origin;

    if (row_of(call)->id == PY_RANDOM_PICK)
        return guess_form(FORM_UNKNOWN);
    return (Guess){.form = FORM_NUMBER, .origin = node_is(origin, N_CALL) ? origin : NULL};
}

static Guess host_function(const Node *call, const char *package)
{
    const Callee *callee = callee_of(call);
    Guess first = guess_argument(call, 0, NULL);

    if (keeps_shape(callee->owner, callee->name) && is_data(first))
        return first;
    if (text_starts_with(callee->owner, "scipy.sparse") || text_among(package, "pandas xarray"))
        return guess_form(text_ends_with(callee->owner, "linalg") ? FORM_UNKNOWN : FORM_FOREIGN);
    return guess_form(FORM_UNKNOWN);
}

static Guess method(const Node *call)
{
    const Callee *callee = callee_of(call);
    Guess receiver = guess_of(callee->receiver);
    const char *name = callee->name;
    FunctionId id = callee->row->id;

    if (receiver.form == FORM_GENERATOR)
        return is_draw(call) ? guess_drawn(call) : guess_form(FORM_UNKNOWN);
    if (receiver.form == FORM_ARRAY && text_equal(name, "get")) {
        receiver.home = HOME_HOST;
        return receiver;
    }
    if (receiver.form == FORM_ARRAY)
        return guess_array_function(call);
    if (receiver.form == FORM_SCALAR && (id == ARRAY_ITEM || text_equal(name, "get")))
        return (Guess){.form = FORM_NUMBER, .origin = receiver.origin};
    if (text_among(name, "toarray to_numpy"))
        return guess_array(0, 0, 0);
    if (text_among(name, "tocsr tocsc tocoo tolil"))
        return guess_form(FORM_FOREIGN);
    if (text_among(name, "items keys values split"))
        return (Guess){.form = FORM_PYTHON, .few = true};
    if (receiver.form == FORM_NOTHING || receiver.form == FORM_FOREIGN || id == NP_COPY ||
        id == NP_ASTYPE || id == NP_CONJ)
        return receiver;
    /* `(a - b).max()`, where nothing else is known of either. */
    if (receiver.form <= FORM_SCALAR && callee->api && callee->api->result == AS_REDUCTION &&
        callee->receiver->kind != N_NAME && !guesses_of(call->scope->module)->has_tensors &&
        (callee->receiver->kind != N_CALL || callee_of(callee->receiver)->api))
        return guess_reduced(call);
    return guess_form(FORM_UNKNOWN);
}

Guess guess_call(const Node *call)
{
    const Callee *callee = callee_of(call);

    if (callee->function) {
        Guess result = guess_result(callee->function, -1);
        return result.form <= FORM_UNKNOWN && guess_promised(callee->function).form == FORM_ARRAY
                   ? guess_promised(callee->function)
                   : result;
    }
    if (callee->receiver) {
        Guess result = method(call), receiver = guess_of(callee->receiver);
        result.home = result.home ? result.home : receiver.home;
        return result;
    }
    if (!callee->owner)
        return row_of(sole_value(call->kids[0]))->id == NP_VECTORIZE ? guess_elementwise(call)
                                                                     : guess_form(FORM_UNKNOWN);
    if (text_equal(callee->owner, "builtins"))
        return with_magnitude(python_function(call), call);
    if (text_among(callee->owner, "math cmath random time"))
        return with_magnitude(number_function(call), call);
    if (text_equal(callee->owner, "numpy") || text_starts_with(callee->owner, "numpy.")) {
        bool leaves = callee->row->id == CUPY_ASNUMPY;
        Guess result =
            leaves ? guess_converted(api_argument(call, 0, NULL)) : guess_numpy_function(call);
        if (result.form == FORM_ARRAY || result.form == FORM_GENERATOR)
            result.home = leaves ? HOME_HOST : home_of_name(call->kids[0]);
        if (result.form == FORM_SCALAR && home_of_name(call->kids[0]) == HOME_HOST)
            return guess_form(FORM_NUMBER);
        return result;
    }
    if (text_among(callee->owner, "torch jax.numpy tensorflow dask.array numba.cuda"))
        return guess_form(FORM_FOREIGN);
    const char *package = host_library(call);
    return package ? host_function(call, package) : guess_form(FORM_UNKNOWN);
}
