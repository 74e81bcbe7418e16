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
    const Api *api;
    Location first;
    int skipped;
} ArrayCall;

static const Node *given(const ArrayCall *call, int place, const char *keyword)
{
    return call_argument(call->node, place - call->skipped, keyword);
}

static const Node *given_for(const ArrayCall *call, const char *parameter)
{
    int place = api_place(call->api, parameter);

    return given(call, place < call->skipped ? -1 : place, parameter);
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
    const Node *axis = given_for(call, "axis");
    unsigned ranks = ranks_as_array(call->first);

    if (call_argument(call->node, -1, "keepdims"))
        return ANY_RANK;
    if (!axis || axis->kind == N_NONE)
        return RANK_0;
    return location_only(location_at(call->locations, axis), H_NUMBER) ? ranks_shifted(ranks, -1)
                                                                       : ANY_RANK;
}

/* Where the table has no rule. */
static unsigned usual_ranks(const ArrayCall *call)
{
    const Api *api = call->api;

    if (api->traits & FN_ELEMENTWISE)
        return ranks_as_array(call->first);
    if (api->traits & FN_SPACED || api->id == NP_UNIQUE)
        return SOME_AXES;
    /* A quantile may be given several fractions. */
    return api->extent == EXTENT_NUMBER && !(api->traits & FN_SORTS) && !given_for(call, "axis")
               ? RANK_0
               : ANY_RANK;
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

    if (call->api->id == NP_MESHGRID)
        return grids(call);
    if (call->api->id == NP_NONZERO || (call->api->id == NP_WHERE && !second.kinds))
        return location_container(self->arena, H_TUPLE, location_device(RANK_1));
    switch (call->api->result) {
    case AS_ELEMENTS:
        return location_device(elementwise_ranks(call));
    case AS_FIRST:
    case AS_ALONG:
    case AS_LIKE:
    case AS_CONVERSION:
    case AS_DIFFERENCE:
    case AS_SAME_RANK:
        return location_device(ranks_as_array(call->first));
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
    case AS_VECTOR:
        return location_device(RANK_1);
    case AS_SCALAR:
        return location_device(RANK_0);
    case AS_SQUARE:
    case AS_MATRIX:
        return location_device(RANK_2);
    case AS_SCAN:
    case AS_JOIN:
    case AS_SOME_AXES:
        return location_device(SOME_AXES);
    case AS_SOME_ARRAY:
        return location_device(call->api->id == NP_SQUEEZE ? ANY_RANK : SOME_AXES);
    default:
        return location_device(usual_ranks(call));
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
    const char *name = node->kids[0]->name;
    ArrayCall call = {self, node, api_method(name, NULL), receiver, 1};

    if (receiver.kinds & H_GENERATOR)
        return draw(self, node);
    if (call.api->id == ARRAY_ITEM)
        return location_kind(H_NUMBER);
    if (call.api->traits & FN_EXPORTS || call.api->id == ARRAY_FILL || call.api->id == ARRAY_SORT)
        return location_kind(H_INERT);
    if (!(receiver.kinds & H_DEVICE))
        return location_kind(H_UNKNOWN);
    return text_equal(name, "get") ? location_kind(H_HOST) : device_result(&call);
}

Location call_helper(LocationAnalysis *self, Node *node, const char *name)
{
    ArrayCall call = {self, node, api_in("numpy", name), argument_value(self, node, 0, NULL), 0};

    each_child(argument, node, 1)
        let_escape(self, location_at(self, argument));
    if (text_equal(name, "stepped"))
        return call.first;
    if (text_equal(name, "Random"))
        return location_kind(H_GENERATOR);
    if (api_function(text_format(self->arena, "helper._%s", name))->kinds == K_INT)
        return location_kind(H_NUMBER);
    return awaits_operands(&call) ? (Location){0} : device_result(&call);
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
    if (!(call->api->traits & FN_BUILDS))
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
    unsigned gives = !is_cast ? H_INERT : ranks_as_array(first) & SOME_AXES ? H_RESULT : H_NUMBER;
    return call_on_host(self, node, (LibraryCall){"NumPy", gives, false});
}

static Location call_host_numpy(const ArrayCall *call, const char *dotted, bool as_written)
{
    LocationAnalysis *self = call->locations;
    NumpyRole role = numpy_role(dotted);
    Location foreign = foreign_argument(call);
    LibraryCall library = {role == ROLE_READER || role == ROLE_WRITER ? "NumPy's I/O" : "NumPy",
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
        library = (LibraryCall){foreign.library, foreign.kinds & H_FOREIGN, false};
    else if (as_written && role == ROLE_ARRAY_WORK &&
             target_support(self->target, dotted) != SUPPORT_MISSING)
        library.gives = H_HOST;
    if (foreign.kinds && role == ROLE_ARRAY_WORK && !api_is_ufunc(call->api))
        library.gives |= H_RESULT;
    return call_on_host(self, call->node, library);
}

static Location call_random(LocationAnalysis *self, const Node *node, const Api *api,
                            bool on_target)
{
    if (api->traits & FN_MAKES_STREAM)
        return location_kind(on_target ? H_GENERATOR : H_HOST_GENERATOR);
    return on_target ? draw(self, node) : location_kind(H_HOST);
}

Location call_numpy(LocationAnalysis *self, Node *node, const char *dotted, bool on_target)
{
    ArrayCall call = {self, node, api_function(dotted), argument_value(self, node, 0, NULL), 0};

    if (text_starts_with(dotted, "numpy.random."))
        return call_random(self, node, call.api, on_target);
    if (!on_target || is_numpys_name(self, dotted) || numpy_role(dotted) == ROLE_SETTING)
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
