/* The results of Python's own functions on numbers and sequences. */
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/infer_call.h"

#include <math.h>

enum { MAX_ARGUMENTS = 8 };

typedef struct {
    const Inference *inference;
    const Node *node;
    const Api *api;
    Value arguments[MAX_ARGUMENTS];
    uint32_t count;
} Call;

Dim infer_count(const Inference *self, const Node *call)
{
    NodeList ends = callee_of(call)->arguments;
    const Node *step = api_argument(call, 2, "step");

    if (!ends.count || call_has_splat(call))
        return (Dim){0};
    Value stop = infer(self, ends.items[ends.count > 1]);
    Dim length = {0};
    Value start = ends.count > 1 ? infer(self, ends.items[0]) : value_integer(dim_constant(0));
    bool is_plain =
        !step && call->count == ends.count + 1 + (call_argument(call, -1, "dtype") != NULL);
    if (is_plain && value_is_integer(stop) == YES && value_is_integer(start) == YES) {
        length = dim_subtract(stop.number, start.number);
        length.clipped = length.atom != 0;
        length.known &= length.atom || length.offset >= 0;
    } else if (is_plain && ends.count == 1 && ends.items[0]->kind == N_FLOAT) {
        double count = ceil(magnitude_about(magnitude_of_literal(text_of(ends.items[0]))));
        length = count < INT32_MAX ? dim_constant((int64_t)count) : length;
    }
    length.size = magnitude_span(start.number.size, stop.number.size,
                                 step ? infer(self, step).number.size : magnitude_of(1));
    return length;
}

static Value length_of(Value whole)
{
    if (surely(whole, K_ARRAY | K_RANGE) && whole.shape.rank)
        return value_integer(dim_as_number(whole.shape.dims[0]));
    if (surely(whole, K_TUPLE | K_LIST) && whole.part_count)
        return value_integer(dim_constant(whole.part_count));
    return value_of_kind(K_INT);
}

/* `min` and `max` give one of what they are given. */
static Value extreme(const Call *self)
{
    Arena *arena = self->inference->arena;
    Value any = self->count == 1 ? infer_element(arena, self->arguments[0]) : self->arguments[0];
    Magnitude size = any.number.size;

    for (uint32_t i = 1; i < self->count; i++) {
        Magnitude other = self->arguments[i].number.size;
        any = value_join(arena, any, self->arguments[i]);
        size = self->api->id == PY_MIN ? magnitude_least(size, other) : magnitude_join(size, other);
    }
    any.number.size = size;
    return surely(any, K_SCALAR) && self->node->count == self->count + 1 ? any : value_unknown();
}

static Value tuples_of(const Call *self, Value *items, uint32_t count)
{
    Value item = value_holding(self->inference->arena, K_TUPLE, items, count);

    return value_holding(self->inference->arena, K_CONTAINER, &item, 0);
}

static Value iterator(const Call *self)
{
    Arena *arena = self->inference->arena;
    Value items[MAX_ARGUMENTS], number = value_of_kind(K_INT);

    for (uint32_t i = 0; i < self->count; i++)
        items[i] = infer_element(arena, self->arguments[i]);
    switch (self->api->id) {
    case PY_ENUMERATE:
        return tuples_of(self, (Value[]){number, items[0]}, 2);
    case NP_NDINDEX:
        return tuples_of(self, &number, 0);
    case ITERTOOLS_PRODUCT:
    case PY_ZIP:
        return self->node->count == self->count + 1 ? tuples_of(self, items, self->count)
                                                    : value_of_kind(K_CONTAINER);
    default:
        return value_holding(arena, self->api->kinds, items, 0);
    }
}

static Value listed(const Call *self)
{
    Value array = self->arguments[0];
    unsigned kinds =
        (array.dtypes & DT_BOOL ? K_BOOL : 0) | (array.dtypes & DT_INTEGER ? K_INT : 0) |
        (array.dtypes & DT_FLOAT ? K_FLOAT : 0) | (array.dtypes & DT_COMPLEX ? K_COMPLEX : 0);
    Value item = value_of_kind(kinds);

    if (array.kinds != K_ARRAY || !shape_has_rank(array.shape, 1) || (array.dtypes & DT_OTHER))
        return value_unknown();
    return value_holding(self->inference->arena, K_LIST, &item, 0);
}

static Value number_of(const Call *self)
{
    Value given = self->arguments[0], result = value_of_kind(self->api->kinds);

    if (self->api->id == PY_ROUND)
        result = surely(given, K_SCALAR) && self->node->count == 2 && !(given.dtypes & DT_OTHER)
                     ? value_of_kind(K_INT)
                     : value_unknown();
    if (self->api->id == PY_INT && self->count == 1 && value_is_integer(given) == YES)
        result.number = given.number;
    result.number.size = magnitude_apply(self->api, given.number.size);
    return result;
}

static Value (*rule_for(const Api *api))(const Call *)
{
    switch (api->id) {
    case PY_MIN:
    case PY_MAX:
        return extreme;
    case PY_ENUMERATE:
    case PY_ZIP:
    case PY_REVERSED:
    case PY_LIST:
    case PY_TUPLE:
    case PY_SORTED:
    case ITERTOOLS_PRODUCT:
    case NP_NDINDEX:
        return iterator;
    case ARRAY_TOLIST:
        return listed;
    case PY_ROUND:
        return number_of;
    default:
        return api->result == AS_KINDS && api->inputs == 1 && !(api->kinds & ~(K_INT | K_FLOAT))
                   ? number_of
                   : NULL;
    }
}

bool infer_python_call(const Inference *self, const Node *call, const Api *api, Value *out)
{
    NodeList arguments = callee_of(call)->arguments;
    Value (*rule)(const Call *) = rule_for(api);

    if (!arguments.count || arguments.count > MAX_ARGUMENTS || call_has_splat(call))
        return false;
    if (api->id == PY_RANGE) {
        Dim length = infer_count(self, call);
        *out = value_of_kind(K_RANGE);
        out->shape = shape_make(self->arena, 1, &length);
        return true;
    }
    if (!rule && api->result != AS_LENGTH)
        return false;
    Call parts = {.inference = self, .node = call, .api = api, .count = (uint32_t)arguments.count};
    for (uint32_t i = 0; i < parts.count; i++) {
        *out = parts.arguments[i] = infer(self, arguments.items[i]);
        if (!out->kinds)
            return true;
    }
    *out = rule ? rule(&parts) : length_of(parts.arguments[0]);
    return true;
}
