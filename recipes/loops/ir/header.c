#include "recipes/loops/ir/header.h"

#include <stdlib.h>

bool is_plain_arithmetic(const Node *number)
{
    each_node(node, tree_of(number), number)
        if (node->kind == N_CHOICE || (node->kind == N_CALL && !calls(node, PY_LEN)))
            return false;
    return true;
}

bool is_line_of_reals(const Node *node)
{
    bool has_real = calls(node, NP_LINSPACE);

    if (api_of(node)->result != AS_LINE)
        return false;
    each_child(argument, node, 1) {
        if (!is_plain_arithmetic(argument))
            return false;
        has_real |= argument->kind != N_KEYWORD &&
                    value_has_dtype(value_of(argument), DT_FLOAT64 | DT_WEAK_FLOAT) == YES;
    }
    return has_real;
}

static bool is_plain_call(const Node *node, FunctionId function)
{
    return calls(node, function) && node->count > 1 && call_keywords_among(node, "");
}

static Range read_call(const Node *call)
{
    bool is_numpy = is_plain_call(call, NP_ARANGE) && !is_line_of_reals(call);

    if (!(is_numpy || is_plain_call(call, PY_RANGE)) || call->count > 4)
        return (Range){0};
    return (Range){call, call->count > 2 ? call->kids[1] : NULL,
                   call->kids[call->count > 2 ? 2 : 1], call->count > 3 ? call->kids[3] : NULL,
                   .is_numpy = is_numpy};
}

/* `range(n)[1:-1]` or `range(n)[::-1]`: the same range without its ends, or backwards. */
static Range read_cut(const Node *whole, const Node *slice)
{
    Range range = read_call(whole);
    int64_t limits[] = {0, 0, 1};

    if (!range.call || range.step)
        return (Range){0};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (slice->kids[i] && !node_integer(tree_of(slice), slice->kids[i], &limits[i]))
            return (Range){0};
    if (limits[2] < 1 ? limits[2] != -1 || slice->kids[0] || slice->kids[1]
                      : limits[0] < 0 || (slice->kids[1] && limits[1] >= 0))
        return (Range){0};
    range.is_cut = true;
    range.is_reversed = limits[2] < 0;
    range.first = limits[0];
    range.last = limits[1];
    range.stride = llabs(limits[2]);
    return range;
}

Range read_range(const Node *source)
{
    if (source->kind == N_SUBSCRIPT && source->count == 2 && source->kids[1]->kind == N_SLICE)
        return read_cut(source->kids[0], source->kids[1]);
    if (!is_plain_call(source, PY_REVERSED) || source->count != 2)
        return read_call(source);
    Range range = read_call(source->kids[1]);
    range.is_reversed = range.call != NULL;
    return range;
}

Range plain_range(const Node *loop)
{
    return loop->kind == N_FOR || loop->kind == N_CLAUSE ? read_call(loop->kids[HEAD]) : (Range){0};
}

Range python_range(const Node *loop)
{
    Range range = plain_range(loop);

    return range.is_numpy ? (Range){0} : range;
}

bool is_handful(const Node *loop)
{
    Range range = plain_range(loop);
    const Node *bounds[] = {range.start, range.stop, range.step};
    int64_t numbers[] = {0, 0, 1};

    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        if (bounds[i] && !node_integer(tree_of(loop), bounds[i], &numbers[i]))
            return false;
    return range.call && numbers[2] && (numbers[1] - numbers[0]) / numbers[2] <= HANDFUL;
}

/* One for each of the names in `target`, from the call's first arguments. */
static void add_strands(Header *self, const Node *call, const Node *target)
{
    each_child(name, target, 0)
        vec_push(arena_of(call), &self->strands, (Strand){call->kids[1 + node_index(name)], name});
}

static void read_items(Header *self, const Node *source, const Node *target)
{
    self->kind = OVER_ITEMS;
    if (calls(source, PY_ZIP) && call_keywords_among(source, "strict") && target->kind == N_TUPLE &&
        (int)target->count == call_positional_count(source)) {
        add_strands(self, source, target);
        self->is_strict = !call_keywords_among(source, "");
    } else {
        vec_push(arena_of(source), &self->strands, (Strand){source, target});
    }
}

Header read_header(const Node *loop)
{
    const Node *source = loop->kids[HEAD], *target = loop->kids[loop->kind == N_FOR ? TARGET : 1];
    Header header = {OVER_RANGE, source, target, .range = read_range(source)};
    uint32_t names = target->kind == N_TUPLE ? target->count : 0;

    if (header.range.call)
        return header;
    if (is_plain_call(source, ITERTOOLS_PRODUCT) && names == source->count - 1) {
        header.kind = OVER_PRODUCT;
        add_strands(&header, source, target);
    } else if (names && row_of(source)->id == NP_NDINDEX && source->count > 1) {
        header.kind = OVER_INDICES;
    } else if (names == 2 && calls(source, PY_ENUMERATE) && call_positional_count(source) &&
               call_keywords_among(source, "start")) {
        header.index = target->kids[0];
        header.first_index = call_argument(source, 1, "start");
        read_items(&header, source->kids[1], target->kids[1]);
    } else {
        read_items(&header, source, target);
    }
    return header;
}
