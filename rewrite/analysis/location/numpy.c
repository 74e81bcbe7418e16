/* Where calls of NumPy's own functions will run. What they give there is the interpreter's to say.
 */
#include "rewrite/analysis/location/parts.h"

#include "rewrite/library/api.h"
#include "rewrite/library/target.h"

#include <string.h>

/* A function's call or a method's. `skipped` is 1 when the receiver stands for the first argument.
 */
typedef struct {
    LocationAnalysis *locations;
    Node *node;
    const Api *api;
    Location first;
    int skipped;
} ArrayCall;

static const Node *given(const ArrayCall *call, int place, const char *keyword)
{
    return call_argument(call->node, place - call->skipped, keyword);
}

static bool has_axes_by_row(const Api *row)
{
    ResultRule rule = row->result;

    return row->traits & (FN_SPACED | FN_JOINS) || row->id == NP_UNIQUE || rule == AS_FILLED ||
           rule == AS_RESHAPE || rule == AS_DIFFERENCE || rule == AS_SOME_AXES ||
           (rule == AS_SOME_ARRAY && row->id != NP_SQUEEZE);
}

/* What the row leads one to expect, where the interpreter can prove nothing. */
static const Shape *usual_shape(const ArrayCall *call)
{
    const Api *row = call->api;
    int axis = api_place(row, "axis");

    if (has_axes_by_row(row))
        return &SOME_AXES;
    if (call_has_splat(call->node))
        return &ANY_SHAPE;
    if ((row->traits & FN_ELEMENTWISE && row->inputs == 1) || row->result == AS_ELEMENTS) {
        Location all = call->first;
        each_child(argument, call->node, 1)
            if (location_at(call->locations, argument).kinds & ~(unsigned)H_NONE)
                all = location_device(operation_shape(call->locations->arena, OP_ADD, all,
                                                      location_at(call->locations, argument)));
        return location_shape(all);
    }
    /* A quantile may be given several fractions. */
    bool is_number = row->extent == EXTENT_NUMBER && !(row->traits & FN_SORTS) &&
                     !given(call, axis < call->skipped ? -1 : axis, "axis");
    return is_number ? shape_of_rank(0) : &ANY_SHAPE;
}

/* Where NumPy gives a scalar, the target gives an array with no axes. */
static Location device_result(const ArrayCall *call)
{
    LocationAnalysis *self = call->locations;
    Node *receiver = call->skipped ? call->node->kids[0]->kids[0] : NULL;

    if (call->api->result == AS_PRODUCT)
        return follow_arithmetic(self, call->node, location_device(location_shape(call->first)),
                                 location_at(self, given(call, 1, NULL)));
    Value value = interpreted_call(self, call->node, call->api, receiver);
    if (surely(value, K_TUPLE | K_LIST)) {
        bool are_positions = call->api->id == NP_NONZERO || call->api->id == NP_WHERE;
        Shape item = value_any_part(self->arena, value).shape;
        return location_container(
            self->arena, value.kinds & K_TUPLE ? H_TUPLE : H_LIST,
            location_device(are_positions ? shape_of_rank(1) : shape_kept(item)));
    }
    const Shape *shape = shape_kept(value.shape);
    return location_device(shape == &ANY_SHAPE ? usual_shape(call) : shape);
}

static Location draw(const LocationAnalysis *self, const Node *call, const Api *row)
{
    if (row->result == AS_DRAW)
        return location_device(shape_kept(interpreted_call(self, call, row, NULL).shape));
    Location size = argument_value(self, call, -1, "size");
    return location_device(size.kinds && !(size.kinds & H_NONE) ? shape_asked_by(size)
                                                                : &ANY_SHAPE);
}

static bool awaits_operands(const ArrayCall *call)
{
    return !call->first.kinds && given(call, 0, NULL);
}

Location call_array_method(LocationAnalysis *self, Node *node, Location receiver)
{
    const char *name = node->kids[0]->name, *owner = NULL;
    ArrayCall call = {self, node, api_method(name, &owner), receiver, 1};

    if (receiver.kinds & H_GENERATOR)
        return draw(self, node, call.api);
    if (call.api->id == ARRAY_ITEM)
        return location_kind(H_NUMBER);
    if (call.api->traits & FN_EXPORTS || call.api->id == ARRAY_FILL || call.api->id == ARRAY_SORT)
        return location_kind(H_INERT);
    if (!(receiver.kinds & H_DEVICE))
        return location_kind(H_UNKNOWN);
    if (text_equal(name, "get"))
        return location_kind(H_HOST);
    return text_equal(owner, "array") ? device_result(&call) : location_device(&ANY_SHAPE);
}

const Api *helper_row(const char *name)
{
    static const char *const MODULES[] = {"numpy.fft", "numpy"};

    for (size_t i = 0; i < COUNT_OF(MODULES); i++)
        if (api_in(MODULES[i], name)->id)
            return api_in(MODULES[i], name);
    return api_in("numpy.linalg", name);
}

Location call_helper(LocationAnalysis *self, Node *node, const char *name)
{
    ArrayCall call = {self, node, helper_row(name), argument_value(self, node, 0, NULL), 0};

    each_child(argument, node, 1)
        let_escape(self, location_at(self, argument));
    if (text_among(name, "stepped cut bounded element elements rows in_order apart into"))
        return call.first;
    if (text_equal(name, "checked"))
        return argument_value(self, node, 1, NULL);
    if (text_among(name, "host_copy OnHost"))
        return location_kind(H_HOST | H_CELLS);
    /* An index may as well be an array of them, which it hands back. */
    if (text_equal(name, "host_number"))
        return node->parent->kind == N_SUBSCRIPT ? call.first : location_kind(H_NUMBER);
    if (text_among(name, "Sparse signal_convolve signal_correlate solve_triangular"))
        return location_device(&SOME_AXES);
    if (text_equal(name, "cg"))
        return location_tuple(
            self->arena,
            (const Location[]){location_device(shape_of_rank(1)), location_kind(H_NUMBER)}, 2);
    if (text_equal(name, "ndenumerate"))
        return location_container(self->arena, H_ITERABLE, location_kind(H_INERT | H_NUMBER));
    if (text_equal(name, "matrix_rank"))
        return location_kind(H_NUMBER);
    if (text_equal(name, "copy_back"))
        return location_kind(H_NONE);
    if (text_equal(name, "Random"))
        return location_kind(H_GENERATOR);
    if (name && api_function(text_format(self->arena, "helper._%s", name))->kinds == K_INT)
        return location_kind(H_NUMBER);
    if (text_equal(name, "contains"))
        return location_kind(H_NUMBER);
    if (awaits_operands(&call))
        return (Location){0};
    Location result = device_result(&call), second = argument_value(self, node, 1, NULL);
    if (text_equal(name, "pow") && !((call.first.kinds | second.kinds) & H_DEVICE))
        return follow_arithmetic(self, node, call.first, second);
    /* These stand for operators, and so for Python's own too. */
    if (call.api->id == NP_FLOOR_DIVIDE || call.api->id == NP_REMAINDER || call.api->id == NP_POWER)
        result.kinds |= call.first.kinds & second.kinds & H_NUMBER;
    return result;
}

static bool holds_numbers(Location value)
{
    return location_only(value, H_LIST | H_TUPLE) && value.item && location_is_number(*value.item);
}

/* The target would make an array of no axes, and launch a task for every later use of it. */
static bool is_scalar_work(const ArrayCall *call)
{
    ResultRule rule = call->api->result;

    if (rule == AS_REDUCTION)
        return call->node->count == 2 && holds_numbers(call->first);
    each_child(argument, call->node, 1)
        if (!location_is_number(location_at(call->locations, argument)) &&
            location_at(call->locations, argument).kinds)
            return false;
    return call->node->count > 1 && call->api->id != NP_WHERE &&
           (rule == AS_ELEMENTS || (rule == AS_FIRST && call->api->traits & FN_ELEMENTWISE));
}

static bool makes_text(const ArrayCall *call)
{
    const Node *dtype = call_argument(call->node, -1, "dtype");
    Location items = call->first;

    while (items.item)
        items = *items.item;
    if (dtype)
        return text_equal(dtype->name, "str") || strstr(text_of(dtype), "datetime64");
    return call->api->traits & FN_BUILDS && call->node->count == 2 && call->first.item &&
           items.kinds == H_TEXT;
}

/* The argument whose own methods NumPy's function would defer to; no kinds if there is none. */
static Location foreign_argument(const ArrayCall *call)
{
    const Api *row = call->api;
    bool takes_only_lengths =
        (row->result == AS_FILLED && row->id != NP_FULL) || row->result == AS_SQUARE;

    if (!(row->traits & FN_BUILDS) && !takes_only_lengths)
        each_child(argument, call->node, 1) {
            Location value = location_at(call->locations, argument);
            if (value.kinds & (H_TABLE | H_SPARSE) && !(value.kinds & H_DEVICE))
                return value;
        }
    return (Location){0};
}

static Location call_setting(LocationAnalysis *self, Node *node, const char *dotted)
{
    Location first = argument_value(self, node, 0, NULL);
    bool is_cast = !works_on_types(dotted);

    if (api_function(dotted)->id == NP_NDINDEX)
        return location_container(
            self->arena, H_ITERABLE,
            location_container(self->arena, H_TUPLE, location_kind(H_NUMBER)));
    unsigned gives = !is_cast ? H_INERT : adds_no_axes(first) ? H_NUMBER : H_RESULT;
    return call_on_host(self, node, (LibraryCall){"NumPy", gives, false});
}

static Location call_host_numpy(const ArrayCall *call, const char *dotted, bool as_written)
{
    LocationAnalysis *self = call->locations;
    NumpyRole role = numpy_role(dotted);
    Location foreign = foreign_argument(call);
    LibraryCall library = {role == ROLE_READER || role == ROLE_WRITER ? NUMPYS_FILES : "NumPy",
                           H_RESULT, false};

    if (role == ROLE_SETTING)
        return call_setting(self, call->node, dotted);
    if (role == ROLE_WRITER)
        library.gives = H_INERT;
    else if (call->api->id == NP_MEMMAP)
        library.gives = H_STORE;
    else if (role == ROLE_MASKED)
        library = (LibraryCall){MASKED_ARRAYS, H_TABLE, false};
    else if (role == ROLE_TEXT || makes_text(call))
        library.gives = H_TABLE;
    else if (is_scalar_work(call))
        library.gives = awaits_operands(call) ? 0 : H_NUMBER;
    else if (foreign.kinds)
        library = (LibraryCall){foreign.library ? foreign.library : "NumPy",
                                foreign.kinds & H_FOREIGN, false};
    else if (as_written && role == ROLE_ARRAY_WORK &&
             target_support(self->target, dotted) != SUPPORT_MISSING)
        library.gives =
            call->api->traits & FN_BUILDS || call->api->id == NP_ARANGE ? H_HOST | H_CELLS : H_HOST;
    if (foreign.kinds && role == ROLE_ARRAY_WORK && !api_is_ufunc(call->api))
        library.gives |= H_RESULT;
    return call_on_host(self, call->node, library);
}

static Location call_random(LocationAnalysis *self, const Node *node, const Api *api,
                            bool on_target)
{
    if (api->traits & FN_MAKES_STREAM)
        return location_kind(on_target ? H_GENERATOR : H_HOST_GENERATOR);
    return on_target ? draw(self, node, api) : location_kind(H_HOST);
}

Location call_numpy(LocationAnalysis *self, Node *node, const char *dotted, bool on_target)
{
    ArrayCall call = {self, node, api_function(dotted), argument_value(self, node, 0, NULL), 0};

    if (text_starts_with(dotted, "numpy.random."))
        return call_random(self, node, call.api, on_target);
    if (!on_target || is_numpys_at(self, node->kids[0], dotted) ||
        numpy_role(dotted) == ROLE_SETTING)
        return call_host_numpy(&call, dotted, !on_target);
    if (target_name_at(self, node->kids[0]) &&
        (is_scalar_work(&call) || makes_text(&call) || foreign_argument(&call).kinds)) {
        self->nodes[node->id].moves_to_host = true;
        return call_host_numpy(&call, dotted, false);
    }
    each_child(argument, node, 1)
        let_escape(self, location_at(self, argument));
    if (call.api->id == CUPY_ASNUMPY)
        return location_kind(H_HOST);
    if (call.api->id == NP_SHAPE)
        return location_container(self->arena, H_TUPLE, location_kind(H_NUMBER));
    if (call.api->traits & FN_MEASURES ||
        (call.api->kinds == K_BOOL && !(call.api->traits & FN_COMPARES)))
        return location_kind(H_NUMBER);
    if (call.api->id == CUPY_FUSE ||
        (call.api->traits & FN_CALLS_BACK && call.api->id != NP_APPLY_ALONG_AXIS))
        return location_kind(H_UNKNOWN);
    return awaits_operands(&call) ? (Location){0} : device_result(&call);
}
