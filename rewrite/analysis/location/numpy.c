/* Where calls of NumPy's own functions will run, and the ranks of what they give. */
#include "rewrite/analysis/location/parts.h"

#include "rewrite/library/api.h"
#include "rewrite/library/target.h"

#include <string.h>

/* A function's call or a method's. `skipped` is 1 when the receiver stands for the first argument.
 */
typedef struct {
    LocationAnalysis *locations;
    Node *node;
    const char *name;
    const Api *api; /* or NULL */
    Location first;
    int skipped;
} ArrayCall;

static const Node *given(const ArrayCall *call, int place, const char *keyword)
{
    return call_argument(call->node, place - call->skipped, keyword);
}

static unsigned ranks_of_shape(Location shape)
{
    if (shape.kinds == H_TUPLE && shape.part_count && shape.part_count < 6)
        return 1U << shape.part_count;
    return shape.kinds && ranks_as_array(shape) != RANK_0 ? SOME_AXES : RANK_1;
}

static unsigned elementwise_ranks(const ArrayCall *call)
{
    unsigned ranks = ranks_as_array(call->first);

    for (int place = 1; place < call->api->inputs; place++) {
        unsigned other = ranks_as_array(location_at(call->locations, given(call, place, NULL)));
        ranks = other ? ranks_broadcast(ranks, other) : ranks;
    }
    return ranks;
}

static unsigned reduced_ranks(const ArrayCall *call)
{
    const Node *axis = given(call, text_equal(call->name, "norm") ? 2 : 1, "axis");
    unsigned ranks = ranks_as_array(call->first);

    if (call_argument(call->node, -1, "keepdims"))
        return ANY_RANK;
    if (!axis || axis->kind == N_NONE)
        return RANK_0;
    return location_only(location_at(call->locations, axis), H_NUMBER) ? ranks_shifted(ranks, -1)
                                                                       : ANY_RANK;
}

static unsigned ranks_by_name(const ArrayCall *call)
{
    if (text_among(call->name, "allclose array_equal vdot det trace"))
        return RANK_0;
    if (text_among(call->name, "eye identity outer"))
        return RANK_2;
    if (text_among(call->name, "transpose swapaxes moveaxis flip fliplr flipud pad conj real imag"))
        return ranks_as_array(call->first);
    if (text_among(call->name, "concatenate stack vstack hstack dstack column_stack tile repeat "
                               "append cumsum cumprod argsort unique bincount logspace diag "
                               "expand_dims flatnonzero argwhere solve inv fft ifft fft2 ifft2"))
        return SOME_AXES;
    return ANY_RANK;
}

static Location grids(const ArrayCall *call)
{
    Location grid = location_device(ranks_shifted(RANK_0, call_positional_count(call->node)));

    return location_container(call->locations->arena, H_TUPLE, grid);
}

static Location device_result(const ArrayCall *call)
{
    LocationAnalysis *self = call->locations;
    Location second = location_at(self, given(call, 1, NULL));

    if (text_equal(call->name, "meshgrid"))
        return grids(call);
    if (text_equal(call->name, "nonzero") || (text_equal(call->name, "where") && !second.kinds))
        return location_container(self->arena, H_TUPLE, location_device(RANK_1));
    switch (call->api ? call->api->result : AS_UNKNOWN) {
    case AS_ELEMENTS:
    case AS_FIRST:
    case AS_LIKE:
    case AS_CONVERSION:
    case AS_DIFFERENCE:
        return location_device(elementwise_ranks(call));
    case AS_REDUCTION:
        return location_device(reduced_ranks(call));
    case AS_PRODUCT:
        return follow_arithmetic(self, call->node, location_device(ranks_as_array(call->first)),
                                 second);
    case AS_FILLED:
        return location_device(ranks_of_shape(argument_value(self, call->node, 0, "shape")));
    case AS_RESHAPE:
        return location_device(given(call, 2, NULL) ? SOME_AXES : ranks_of_shape(second));
    case AS_LINE:
    case AS_FLAT:
        return location_device(RANK_1);
    default:
        return location_device(ranks_by_name(call));
    }
}

static Location draw(const LocationAnalysis *self, const Node *call)
{
    const Node *size = call_argument(call, -1, "size");

    return location_device(size ? ranks_of_shape(location_at(self, size)) : ANY_RANK);
}

static bool awaits_operands(const ArrayCall *call)
{
    return !call->first.kinds && given(call, 0, NULL);
}

Location call_array_method(LocationAnalysis *self, Node *node, Location receiver)
{
    const char *name = node->kids[0]->name, *owner;
    ArrayCall call = {self, node, name, api_method(name, &owner), receiver, 1};

    if (receiver.kinds & H_GENERATOR)
        return draw(self, node);
    if (text_equal(name, "item"))
        return location_kind(H_NUMBER);
    if (text_among(name, "tolist tobytes tofile fill sort"))
        return location_kind(H_INERT);
    if (!(receiver.kinds & H_DEVICE))
        return location_kind(H_UNKNOWN);
    return text_equal(name, "get") ? location_kind(H_HOST) : device_result(&call);
}

Location call_helper(LocationAnalysis *self, Node *node, const char *name)
{
    const Api *api = api_function(text_format(self->arena, "numpy.%s", name));
    ArrayCall call = {self, node, name, api, argument_value(self, node, 0, NULL), 0};

    each_child(argument, node, 1)
        let_escape(self, location_at(self, argument));
    if (text_equal(name, "stepped"))
        return call.first;
    if (text_among(name, "Random size seed"))
        return location_kind(*name == 'R' ? H_GENERATOR : H_NUMBER);
    return awaits_operands(&call) ? (Location){0} : device_result(&call);
}

static bool holds_numbers(Location value)
{
    return location_only(value, H_LIST | H_TUPLE) && value.item && location_is_number(*value.item);
}

/* The target would make an array of no axes, and launch a task for every later use of it. */
static bool is_scalar_work(const ArrayCall *call)
{
    ResultRule rule = call->api ? call->api->result : AS_UNKNOWN;

    if (rule == AS_REDUCTION)
        return call->node->count == 2 && holds_numbers(call->first);
    each_child(argument, call->node, 1)
        if (!location_is_number(location_at(call->locations, argument)) &&
            location_at(call->locations, argument).kinds)
            return false;
    return call->node->count > 1 && !text_equal(call->name, "where") &&
           (rule == AS_ELEMENTS || text_among(call->name, "round around sinc spacing"));
}

static bool makes_text(const ArrayCall *call)
{
    const Node *dtype = call_argument(call->node, -1, "dtype");
    Location items = call->first;

    while (items.item)
        items = *items.item;
    if (dtype)
        return text_equal(dtype->name, "str") || strstr(text_of(dtype), "datetime64");
    return text_among(call->name, "array asarray") && call->node->count == 2 && call->first.item &&
           items.kinds == H_TEXT;
}

/* The argument whose own methods NumPy's function would defer to; no kinds if there is none. */
static Location foreign_argument(const ArrayCall *call)
{
    if (!text_among(call->name, "array asarray"))
        each_child(argument, call->node, 1) {
            Location value = location_at(call->locations, argument);
            if (value.kinds & (H_TABLE | H_SPARSE) && !(value.kinds & H_DEVICE))
                return value;
        }
    return (Location){0};
}

static Location call_setting(LocationAnalysis *self, Node *node, const char *name)
{
    Location first = argument_value(self, node, 0, NULL);
    bool is_cast = !text_among(name, "dtype finfo iinfo result_type can_cast issubdtype ndindex "
                                     "iterable promote_types errstate seterr printoptions");

    if (text_equal(name, "ndindex"))
        return location_container(
            self->arena, H_ITERABLE,
            location_container(self->arena, H_TUPLE, location_kind(H_NUMBER)));
    unsigned gives = !is_cast ? H_INERT : ranks_as_array(first) & SOME_AXES ? H_RESULT : H_NUMBER;
    return call_on_host(self, node, (LibraryCall){"NumPy", gives, false});
}

static Location call_host_numpy(const ArrayCall *call, const char *dotted, bool as_written)
{
    LocationAnalysis *self = call->locations;
    NumpyRole role = numpy_role(self->arena, dotted);
    Location foreign = foreign_argument(call);
    LibraryCall library = {role == ROLE_READER || role == ROLE_WRITER ? "NumPy's I/O" : "NumPy",
                           H_RESULT, false};

    if (role == ROLE_SETTING)
        return call_setting(self, call->node, call->name);
    if (role == ROLE_WRITER)
        library.gives = H_INERT;
    else if (text_equal(call->name, "memmap"))
        library.gives = H_STORE;
    else if (role == ROLE_MASKED)
        library = (LibraryCall){MASKED_ARRAYS, H_TABLE, false};
    else if (role == ROLE_TEXT || makes_text(call))
        library.gives = H_TABLE;
    else if (is_scalar_work(call))
        library.gives = awaits_operands(call) ? 0 : H_NUMBER;
    else if (foreign.kinds)
        library = (LibraryCall){foreign.library, foreign.kinds & H_FOREIGN, false};
    else if (as_written && role == ROLE_ARRAY_WORK &&
             target_support(self->target, dotted) != SUPPORT_MISSING)
        library.gives = H_HOST;
    if (foreign.kinds && role == ROLE_ARRAY_WORK && !api_is_ufunc(call->api))
        library.gives |= H_RESULT;
    return call_on_host(self, call->node, library);
}

static Location call_random(LocationAnalysis *self, const Node *node, const char *name,
                            bool on_target)
{
    if (text_among(name, "default_rng RandomState Generator"))
        return location_kind(on_target ? H_GENERATOR : H_HOST_GENERATOR);
    return on_target ? draw(self, node) : location_kind(H_HOST);
}

Location call_numpy(LocationAnalysis *self, Node *node, const char *dotted, bool on_target)
{
    const char *dot = strrchr(dotted, '.');
    ArrayCall call = {self,
                      node,
                      dot ? dot + 1 : dotted,
                      api_function(dotted),
                      argument_value(self, node, 0, NULL),
                      0};

    if (text_starts_with(dotted, "numpy.random."))
        return call_random(self, node, call.name, on_target);
    if (!on_target || is_numpys_name(self, dotted) ||
        numpy_role(self->arena, dotted) == ROLE_SETTING)
        return call_host_numpy(&call, dotted, !on_target);
    if (target_name_at(self, node->kids[0]) &&
        (is_scalar_work(&call) || makes_text(&call) || foreign_argument(&call).kinds)) {
        self->nodes[node->id].moves_to_host = true;
        return call_host_numpy(&call, dotted, false);
    }
    each_child(argument, node, 1)
        let_escape(self, location_at(self, argument));
    if (text_equal(call.name, "asnumpy"))
        return location_kind(H_HOST);
    if (text_among(call.name, "ndim size isscalar iscomplexobj isrealobj"))
        return location_kind(H_NUMBER);
    if (text_equal(call.name, "shape"))
        return location_container(self->arena, H_TUPLE, location_kind(H_NUMBER));
    if (text_among(call.name, "fuse vectorize frompyfunc"))
        return location_kind(H_UNKNOWN);
    return awaits_operands(&call) ? (Location){0} : device_result(&call);
}
