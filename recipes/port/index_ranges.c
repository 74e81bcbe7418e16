/* `argsort(y)` stays below the length of `y`, `i % n` below `n`, and `clip(i, 0, n - 1)` likewise.
 * Whether the array that is indexed is as long is proved here, or else left to the run. */
#include "recipes/port/index_ranges.h"

#include "recipes/common/conditions.h"
#include "recipes/port/api_views.h"
#include "recipes/port/operands.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/library/quirks.h"

#include <string.h>

static const IndexRange UNBOUNDED = {0};

static bool keeps_binding(const Node *name, const Node *use)
{
    if (!name->symbol || name->symbol != scope_lookup(use->scope, name->name))
        return false;
    if (!step_of(name) || !step_of(use) || frame_of(name) != frame_of(use))
        return false;
    if (!local_symbol(name) && name->symbol->bindings.count > 1)
        return false;
    StepList steps = steps_between(step_of(name), step_of(use));
    vec_each(binding, name->symbol->bindings) {
        if (step_of(*binding) == step_of(name) ||
            (local_symbol(name) && frame_of(*binding) != frame_of(name)))
            return false;
        vec_each(step, steps)
            if (*step == step_of(*binding))
                return false;
    }
    return true;
}

/* `shape` and the like, or an attribute that only a constructor sets. */
static bool is_lasting(const Node *attribute)
{
    bool is_known = member_traits(attribute->name) & MEMBER_DESCRIBES;

    vec_each(store, attribute->scope->module->attribute_stores) {
        const Node *function = frame_of(*store)->node;
        if (!text_equal((*store)->name, attribute->name))
            continue;
        if (function->kind != N_FUNCTION || frame_of(*store) == frame_of(attribute) ||
            !text_equal(function->kids[TARGET]->name, "__init__"))
            return false;
        is_known = true;
    }
    return is_known;
}

/* Whether it costs nothing to work out again at `use`, and gives the same there. */
static bool can_repeat(const Node *node, const Node *use)
{
    bool is_beside = node_contains(use, node) && node->scope == use->scope;

    if (node->kind == N_NAME)
        return is_beside || keeps_binding(node, use);
    if (node->kind == N_ATTRIBUTE)
        return (is_beside || is_lasting(node)) && can_repeat(node->kids[0], use);
    if (node->kind == N_SUBSCRIPT)
        return node->count == 2 && text_equal(node->kids[0]->name, "shape") &&
               can_repeat(node->kids[0], use) && can_repeat(node->kids[1], use);
    if (calls(node, PY_LEN))
        return node->count == 2 && (is_beside || likely_has_axes(node->kids[1])) &&
               value_is(value_of(node->kids[1]), K_LIST) != YES && can_repeat(node->kids[1], use);
    if (node->kind == N_BINARY || node->kind == N_UNARY) {
        each_child(operand, node, 0)
            if (!can_repeat(operand, use))
                return false;
        return node->op <= OP_MULTIPLY || surely(value_of(node), K_INT);
    }
    return node->kind == N_INT;
}

static IndexRange below(const Node *end, const Node *use)
{
    return (IndexRange){
        value_of(end).number,
        can_repeat(end, use) && !likely_has_axes(end) ? text_as(end, BINDS_ARGUMENT) : NULL, false};
}

static IndexRange clipped(const Node *low, const Node *high, const Node *use)
{
    if (!node_is(low, N_INT) || !high)
        return UNBOUNDED;
    if (high->kind == N_BINARY && high->op == OP_SUBTRACT && high->kids[1]->kind == N_INT &&
        text_equal(text_of(high->kids[1]), "1"))
        return below(high->kids[0], use);
    IndexRange range = below(high, use);
    range.length = dim_add(range.length, dim_constant(1));
    if (range.text)
        range.text = text_format(arena_of(use), "%s + 1", text_as(high, BINDS_PRODUCT));
    return range;
}

/* Adds the variables that are broadcast to this elementwise expression's shape. */
static bool add_shapes(Buffer *text, const Node *node, const Node *use)
{
    bool is_ufunc = node->kind == N_CALL && call_keywords_among(node, "") &&
                    (api_is_ufunc(api_of(node)) || calls(node, PY_ABS)) &&
                    api_of(node)->id != NP_MATMUL && !callee_of(node)->receiver;

    if (surely(value_of(node), K_NUMBER | K_NUMPY_SCALAR))
        return true;
    if (is_reference(node)) {
        buffer_puts(text, text_format(text->arena, ", %s", text_of(node)));
        return can_repeat(node, use) && value_is(value_of(node), K_LIST) != YES;
    }
    if (!is_ufunc && node->kind != N_UNARY && node->kind != N_COMPARE &&
        (node->kind != N_BINARY || node->op == OP_MATMUL))
        return false;
    each_child(operand, node, is_ufunc)
        if (!add_shapes(text, operand, use))
            return false;
    return true;
}

/* Places along an axis of `source`, or with no axis in all of it. */
static IndexRange places_in(const Node *source, const int64_t *axis, const Node *use)
{
    Buffer text = {.arena = arena_of(use)};

    if (!source)
        return UNBOUNDED;
    buffer_puts(&text, axis ? text_format(text.arena, "%d", (int)*axis) : "None");
    return (IndexRange){axis ? axis_length(source, *axis) : shape_size(value_of(source).shape),
                        add_shapes(&text, source, use) && strchr(buffer_text(&text), ',')
                            ? text_format(text.arena, "(%s)", buffer_text(&text))
                            : NULL,
                        true};
}

/* `part` is the item that is taken of the call's result, or NULL. */
static IndexRange range_of_call(const Node *call, const Node *part, const Node *use)
{
    const Node *function = call->kids[0];
    bool is_helper = helper_named_by(function);
    FunctionId id = api_namesake(is_helper ? function->name + 1 : function->name)->id;
    bool is_method = !is_helper && function->kind == N_ATTRIBUTE && !qualified_name(function);

    if (call_has_splat(call) ||
        !(is_helper || is_method || text_starts_with(qualified_name(function), "numpy.")))
        return UNBOUNDED;
    const Node *first = is_method ? function->kids[0] : call_argument(call, 0, NULL);
    const Node *second = call_argument(call, !is_method, NULL);
    const Node *given = call_argument(call, (id == NP_ARGPARTITION) + !is_method, "axis");
    int64_t axis = -1;

    if (id == NP_REMAINDER)
        return second ? below(second, use) : UNBOUNDED;
    if (id == NP_CLIP)
        return clipped(second, call_argument(call, 1 + !is_method, NULL), use);
    Places places = places_given_by(id);
    if (places == PLACES_BY_AXES) {
        if (second || (part && !node_integer(tree_of(part), part, &axis)))
            return UNBOUNDED;
        return places_in(first, part ? &axis : NULL, use);
    }
    if (!places || (given && !node_integer(tree_of(given), given, &axis)))
        return UNBOUNDED;
    return places_in(first, given || places == PLACES_ALONG_LAST ? &axis : NULL, use);
}

static IndexRange range_of_literals(const Node *list)
{
    int64_t length = 0, item;

    each_child(child, list, 0) {
        if (!node_integer(tree_of(list), child, &item))
            return UNBOUNDED;
        item = item < 0 ? -item : item + 1;
        length = item > length ? item : length;
    }
    return (IndexRange){.length = dim_constant(length)};
}

static IndexRange range_at(const Node *index, const Node *use)
{
    const Node *value = earlier_value(index);

    if (index->kind == N_LIST)
        return range_of_literals(index);
    if (index->kind == N_BINARY)
        return index->op == OP_MODULO ? below(index->kids[1], use) : UNBOUNDED;
    if (index->kind == N_SUBSCRIPT)
        return index->kids[0]->kind == N_CALL ? range_of_call(index->kids[0], index->kids[1], use)
                                              : range_at(index->kids[0], use);
    if (index->kind == N_CALL)
        return range_of_call(index, NULL, use);
    return value && !hazard_of_writes(value).certain ? range_at(value, use) : UNBOUNDED;
}

IndexRange range_of_index(const Node *index)
{
    return step_of(index) ? range_at(index, index) : UNBOUNDED;
}

Dim axis_length(const Node *array, int64_t axis)
{
    Shape shape = value_of(array).shape;

    axis += axis < 0 ? shape.rank : 0;
    return shape.ranked && axis >= 0 && axis < shape.rank ? shape.dims[axis] : (Dim){0};
}

Dim indexed_length(const Node *index)
{
    const Node *subscript = index->parent;

    for (uint32_t i = 1; i < node_index(index); i++)
        if (subscript->kids[i]->kind != N_SLICE &&
            !has_dtype(subscript->kids[i], DT_INTEGER | DT_WEAK_INT))
            return (Dim){0};
    return axis_length(subscript->kids[0], node_index(index) - 1);
}

bool may_wrap_around(const Node *index, Dim length)
{
    if (is_mask(index))
        return false;
    Dim needed = range_of_index(index).length;
    if (dim_is_constant(needed) && dim_is_constant(length))
        return needed.offset < 0 || needed.offset > length.offset;
    return dim_equal(needed, length) != YES;
}
