/* RR-import: operations on two views of one array that a runtime gets wrong, with no error.
 * A copy of one view mends each. */
#include "recipes/port/import.h"

#include "recipes/common/conditions.h"
#include "recipes/port/operands.h"
#include "rewrite/library/api.h"

typedef struct {
    const Node *array; /* that it is a view of */
    const Node *turn;  /* the last step that lays it along other axes, or NULL */
} View;

/* What the file's one store to an attribute of that name gives it, if that is a slice. */
static const Node *stored_slice(const Node *attribute)
{
    const Node *value = NULL;

    vec_each(store, attribute->scope->module->attribute_stores) {
        if (!text_equal((*store)->name, attribute->name) || (*store)->parent->kind == N_UPDATE)
            continue;
        if (value || assignment_target((*store)->parent) != *store)
            return NULL;
        value = (*store)->parent->kids[0];
    }
    return value && value->kind == N_SUBSCRIPT && value->last_id < attribute->id ? value : NULL;
}

/* By way of variables and attributes too. */
static View view_of(const Porter *self, const Node *operand)
{
    if (calls(operand, HELPER_STEPPED))
        return view_of(self, operand->kids[1]);
    const Node *member = operand->kind == N_CALL ? operand->kids[0] : operand;
    const Node *source = earlier_value(operand);
    bool turns = turns_axes(operand);

    if (operand->kind == N_SUBSCRIPT)
        source = operand->kids[0];
    else if (turns && operand->kind == N_CALL && target_name_at(self->locations, member))
        source = call_argument(operand, text_equal(member->name, api_name(NP_EINSUM)), NULL);
    else if (turns)
        source = member->kind == N_ATTRIBUTE ? member->kids[0] : NULL;
    else if (operand->kind == N_ATTRIBUTE)
        source = stored_slice(operand);
    View view = source ? view_of(self, source) : (View){operand, NULL};
    if (is_reference(operand) && !is_reference(view.array))
        return (View){operand, NULL};
    return (View){view.array, turns ? operand : view.turn};
}

static const Node *parameter_of(const Node *name)
{
    const Node *binding = local_symbol(name) && name->symbol->bindings.count
                              ? name->symbol->bindings.items[0]->parent
                              : NULL;

    return node_is(binding, N_PARAMETER) ? binding : NULL;
}

/* By their names, or as two parameters to which some call gives one array. */
static bool are_one_array(const Porter *self, const Node *a, const Node *b, int depth)
{
    const Node *first = parameter_of(a), *second = parameter_of(b);

    if (is_reference(a) && node_equal(tree_of(a), a, b))
        return true;
    if (!first || !second || depth > 2 || frame_of(a)->node->kind != N_FUNCTION)
        return false;
    const Node *function = frame_of(a)->node;
    NodeList calls = calls_of(function);
    vec_each(call, calls) {
        Node **given = match_arguments(*call, callee_of(*call)->receiver, function);
        const Node *x = given ? given[node_index(first)] : NULL;
        const Node *y = given ? given[node_index(second)] : NULL;
        if (!x || !y || tree_of(x) != tree_of(y))
            continue;
        if (tree_of(x) == tree_of(a)
                ? are_one_array(self, view_of(self, x).array, view_of(self, y).array, depth + 1)
                : node_equal(tree_of(x), x, y))
            return true;
    }
    return false;
}

static bool are_views_of_one(const Porter *self, const Node *a, const Node *b, bool *turned)
{
    View first = view_of(self, a), second = view_of(self, b);

    *turned |= first.turn != second.turn;
    return (*turned || self->target == TARGET_CUPY) &&
           location_at(self->locations, b).kinds & (H_DEVICE | H_UNKNOWN) &&
           are_one_array(self, first.array, second.array, 0);
}

/* `u[0, :] = u[1, :]`, where the two are either apart or the same. */
static bool picks_places(const Porter *self, const Node *target, const Node *value)
{
    for (uint32_t i = 1; value->kind == N_SUBSCRIPT &&
                         node_equal(tree_of(value), value->kids[0], target->kids[0]) &&
                         i < target->count && i < value->count;
         i++)
        if (target->kids[i]->kind != N_SLICE && target->kids[i]->kind != N_ELLIPSIS &&
            value->kids[i]->kind != N_SLICE && value->kids[i]->kind != N_ELLIPSIS)
            return true;
    return is_scalar(location_at(self->locations, value));
}

/* On cuPyNumeric, `a[:] = a.T` does nothing and `a += a.T` aborts. CuPy hands `a[1:] = a[:-1]` to
 * cudaMemcpy, whose areas may not overlap. */
static void copy_own_view(Porter *self, const Node *statement)
{
    const Node *value = statement->kids[0], *target = statement->kids[1];
    bool turned = false, stores = statement->kind == N_ASSIGN;

    if ((stores && target->kind != N_SUBSCRIPT) || !are_views_of_one(self, target, value, &turned))
        return;
    if (self->target != TARGET_CUPY || (stores && !picks_places(self, target, value)))
        wrap(site_for(self, value, "copy %s, which overlaps its destination", brief_text(value)),
             value, "", ".copy()");
}

/* A variable whose array was made here, and that nothing else holds. */
static bool is_alone(const Node *array, const Node *statement)
{
    return local_symbol(array) && is_unshared(statement, array->symbol);
}

static bool is_new_array(const Node *operand)
{
    if (operand->kind != N_SUBSCRIPT)
        return is_computed(operand);
    return is_new_array(operand->kids[0]);
}

bool are_seen_to_overlap(const LocationAnalysis *locations, const Node *a, const Node *b)
{
    const Porter porter = {.locations = locations}, *self = &porter;

    View first = view_of(self, a), second = view_of(self, b);
    bool may_hide_turn =
        (location_at(locations, a).is_turned || location_at(locations, b).is_turned) &&
        (!node_equal(tree_of(a), first.array, second.array) ||
         location_at(locations, first.array).kinds & H_CONTAINER);

    return (first.turn != second.turn || !may_hide_turn) &&
           are_one_array(self, first.array, second.array, 0);
}

bool may_overlap(const LocationAnalysis *locations, const Node *destination, const Node *value)
{
    const Porter porter = {.locations = locations}, *self = &porter;
    const Node *statement = node_statement((Node *)value);
    View first = view_of(self, destination), second = view_of(self, value);

    if (is_new_array(value) || is_new_array(second.array) || is_new_array(first.array) ||
        picks_by_array(locations, value))
        return false;
    return are_one_array(self, first.array, second.array, 0) ||
           (!is_alone(first.array, statement) && !is_alone(second.array, statement) &&
            may_share_memory(step_of(value), first.array, second.array));
}

bool is_elementwise_pair(const Node *node)
{
    return (node->kind == N_BINARY || node->kind == N_COMPARE) && node->count == 2 &&
           node->op != OP_MATMUL && node->op < OP_IN;
}

/* On several processors, `x[:, None] - x` now and then reads a part of `x` before it is written. */
static void copy_crossed_view(Porter *self, const Node *left, const Node *right, bool is_outer)
{
    bool turned = is_outer;

    if (are_views_of_one(self, left, right, &turned) &&
        (is_outer || !node_equal(self->module->tree, left, right)))
        wrap(
            site_for(self, right, "copy %s, which meets another view of itself", brief_text(right)),
            right, "", ".copy()");
}

static void mend_call(Porter *self, const Node *call)
{
    const char *dotted = target_name_at(self->locations, call->kids[0]);
    bool is_outer = text_equal(dotted, "numpy.outer");
    const Node *receiver;

    if (is_outer || (api_is_ufunc(array_call_row(self, call, &receiver)) && !receiver))
        copy_crossed_view(self, call->kids[1], call->kids[2], is_outer);
}

void mend_overlaps(Porter *self, const Node *node)
{
    if (residency_of(self->locations, node)->library)
        return;
    if (node->kind == N_UPDATE || node->kind == N_ASSIGN)
        copy_own_view(self, node);
    else if (self->target != TARGET_CUPYNUMERIC)
        return;
    else if (is_elementwise_pair(node))
        copy_crossed_view(self, node->kids[0], node->kids[1], false);
    else if (node->kind == N_CALL && call_positional_count(node) >= 2)
        mend_call(self, node);
}
