/* NumPy copies an operand that overlaps its destination, which the runtimes do not always. Where
 * the source does not show two views of one array, `_apart` tells at run time.
 *
 *     u[:-1] = parts["tail"]    ->   u[:-1] = _apart(parts["tail"], u)
 *     np.take(u, i, out=v)      ->   np.take(_apart(u, v), i, out=v)
 *     a[:, None] - b            ->   a[:, None] - _apart(b, a)            for cuPyNumeric
 */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/import.h"
#include "recipes/port/locations.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"

static void keep_apart(RecipeContext *context, const Node *value, const Node *other)
{
    while (other->kind == N_SUBSCRIPT &&
           (other->count > 2 || is_plain_array(context, other->kids[0])))
        other = without_wrappers(other->kids[0]);
    Rewrite *rw = propose(context, value, "copy `%s` if it overlaps `%s`", brief_text(value),
                          brief_text(other));
    Library library = {.rw = rw, .where = value};
    insert_at(rw, value, value->outer.start,
              text_format(context->arena, "%s(", library_helper(&library, "_apart")));
    insert_at(rw, value, value->outer.end,
              calls_unlisted_code(other) ? ")"
                                         : text_format(context->arena, ", %s)", text_of(other)));
    library_close(&library);
}

static bool is_settled(const Node *value)
{
    const char *helper = value->kind == N_CALL ? helper_named_by(value->kids[0]) : NULL;

    return is_computed(value) || value->kind == N_TUPLE || value->kind == N_LIST ||
           value->kind == N_STARRED || value->kind == N_STRING ||
           (helper && text_among(helper, "helper._apart helper._checked"));
}

static bool has_axes_on_target(const RecipeContext *context, const Node *node)
{
    Location held = location_at(port_locations(context, node), node);

    return may_reach_target(context, node) &&
           ((held.shape && held.shape->has_axes) || likely_has_axes(node));
}

static bool may_have_axes(const RecipeContext *context, const Node *node)
{
    const LocationAnalysis *locations = port_locations(context, node);
    Location held = location_at(locations, node);

    return (held.kinds & H_DEVICE && !location_has_rank(held, 0)) ||
           (held.kinds & H_UNKNOWN && may_be_unseen_values(locations, node));
}

static bool has_range(const Node *subscript)
{
    each_child(index, subscript, 1)
        if (index->kind == N_SLICE || index->kind == N_ELLIPSIS)
            return true;
    return false;
}

bool may_store_own_view(const RecipeContext *context, const Node *target, const Node *value)
{
    if (is_settled(value) || !step_of(value))
        return false;
    const LocationAnalysis *locations = port_locations(context, node_statement((Node *)target));
    return (has_range(target) || picks_by_array(locations, target)
                ? may_have_axes(context, value)
                : has_axes_on_target(context, value)) &&
           may_reach_target(context, target->kids[0]) &&
           !residency_of(locations, target)->library && may_overlap(locations, target, value);
}

static void mend_store(RecipeContext *context, const Node *statement)
{
    const Node *value = statement->kids[0], *target = statement->kids[1];

    if (statement->count == 2 && target->kind == N_SUBSCRIPT &&
        !(target->kids[0]->kind == N_CALL && helper_named_by(target->kids[0]->kids[0])) &&
        may_store_own_view(context, target, value) &&
        !are_seen_to_overlap(port_locations(context, statement), target, value))
        keep_apart(context, value, target->kids[0]);
}

/* cuPyNumeric's elementwise work does copy an operand, unless that is all of the destination laid
 * along other axes. An outsider may pass such a pair. */
static bool may_be_turned(const RecipeContext *context, const Node *value, Location destination)
{
    Location held = location_at(port_locations(context, value), value);

    return context->options->target == TARGET_CUPYNUMERIC && !location_has_rank(destination, 1) &&
           !location_has_rank(held, 1) &&
           (held.is_turned || destination.is_turned ||
            (held.kinds & destination.kinds & H_UNKNOWN && !(destination.kinds & H_NUMBER)));
}

static void mend_update(RecipeContext *context, const Node *update)
{
    const Node *value = update->kids[0], *target = update->kids[1];

    if (context->options->target != TARGET_CUPYNUMERIC || is_settled(value))
        return;
    const LocationAnalysis *locations = port_locations(context, update);
    if (may_be_turned(context, value, location_at(locations, update)) &&
        may_have_axes(context, value) &&
        (may_be_array(context, update) || may_be_unseen_values(locations, target)) &&
        !residency_of(locations, update)->library && may_overlap(locations, target, value) &&
        !picks_by_array(locations, target) && !are_seen_to_overlap(locations, target, value))
        keep_apart(context, value, target);
}

/* On several processors, such a pair now and then reads a part before it is written. */
static void mend_pair(RecipeContext *context, const Node *left, const Node *right, bool is_outer)
{
    if (context->options->target != TARGET_CUPYNUMERIC || is_settled(left) || is_settled(right))
        return;
    const LocationAnalysis *locations = port_locations(context, left->parent);
    if ((is_outer || location_at(locations, left).is_turned ||
         location_at(locations, right).is_turned) &&
        may_have_axes(context, left) && may_have_axes(context, right) &&
        !residency_of(locations, left->parent)->library && may_overlap(locations, left, right) &&
        !picks_by_array(locations, left) && !are_seen_to_overlap(locations, left, right))
        keep_apart(context, right, left);
}

static const Node *destination_of(const Node *call)
{
    const Callee *callee = callee_of(call);
    const Node *out = output_argument(call, callee->row);

    if (out)
        return out->kind == N_NONE || out->kind == N_TUPLE ? NULL : out;
    return callee->row->effects & WRITES && api_is_complete(callee->row) &&
                   callee->arguments.count > 1
               ? callee->arguments.items[0]
               : NULL;
}

static void mend_input(RecipeContext *context, const Node *call, const Node *input,
                       const Node *destination)
{
    const Api *row = row_of(call);
    const LocationAnalysis *locations = port_locations(context, call);
    bool is_same = node_equal(tree_of(call), input, destination);

    if (input == destination || is_settled(input) ||
        (is_same && (api_is_ufunc(row) || row->result == AS_ELEMENTS)) ||
        (api_is_ufunc(row) && !may_be_turned(context, input, location_at(locations, destination))))
        return;
    if (may_have_axes(context, input) && may_overlap(locations, destination, input))
        keep_apart(context, input, destination);
}

static void mend_call(RecipeContext *context, const Node *call)
{
    const Callee *callee = callee_of(call);

    if (!callee->row->id || !(callee->receiver ? text_equal(callee->owner, "array")
                                               : text_within(callee->owner, "numpy")))
        return;
    const Node *destination = destination_of(call);
    if (destination && may_reach_target(context, destination) &&
        !residency_of(port_locations(context, call), call)->library) {
        if (callee->receiver)
            mend_input(context, call, callee->receiver, destination);
        each_child(argument, call, 1)
            if (argument->kind != N_KEYWORD || argument->name)
                mend_input(context, call,
                           argument->kind == N_KEYWORD ? argument->kids[0] : argument, destination);
    } else if (!callee->receiver && callee->arguments.count == 2 &&
               (api_is_ufunc(callee->row) || callee->row->id == NP_OUTER)) {
        mend_pair(context, call->kids[1], call->kids[2], callee->row->id == NP_OUTER);
    }
}

void part_operands(RecipeContext *context, const Node *node)
{
    if (!step_of(node) || is_compiled(node))
        return;
    if (node->kind == N_ASSIGN)
        mend_store(context, node);
    else if (node->kind == N_UPDATE)
        mend_update(context, node);
    else if (node->kind == N_CALL)
        mend_call(context, node);
    else if (is_elementwise_pair(node))
        mend_pair(context, node->kids[0], node->kids[1], false);
}
