/* Of several stores to one element, NumPy's last counts. On either runtime they race.
 *
 *     grid[cell] = mass        ->   _in_order(grid)[cell] = mass
 *
 * And NumPy copies a value that overlaps its destination, which they do not always.
 *
 *     u[:-1] = parts["tail"]   ->   u[:-1] = _apart(parts["tail"], u)
 */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/import.h"
#include "recipes/port/locations.h"
#include "recipes/port/operands.h"
#include "rewrite/library/quirks.h"

static bool is_distinct_list(const Node *list)
{
    each_child(item, list, 0)
        each_child(other, list, node_index(item) + 1)
            if (node_equal(tree_of(list), item, other))
                return false;
    return true;
}

/* A mask, or positions that were made to be different. */
static bool is_distinct(const Node *index)
{
    const Node *value = earlier_value(index);

    if (is_mask(index))
        return true;
    if (index->kind == N_LIST)
        return index->count <= 8 && is_distinct_list(index);
    if (index->kind == N_CALL)
        return gives_distinct_places(api_namesake(index->kids[0]->name)->id) &&
               (api_namesake(index->kids[0]->name)->id != NP_WHERE || index->count == 2);
    if (index->kind == N_BINARY)
        return index->op <= OP_SUBTRACT && surely(value_of(index->kids[1]), K_INT) &&
               is_distinct(index->kids[0]);
    if (index->kind == N_SUBSCRIPT)
        return (index->kids[1]->kind == N_SLICE || is_distinct(index->kids[1]) ||
                (index->kids[0]->kind == N_CALL && index->kids[1]->kind == N_INT)) &&
               is_distinct(index->kids[0]);
    return value && is_distinct(value);
}

static bool may_repeat(const LocationAnalysis *locations, const Node *target)
{
    bool picks = false;

    each_child(index, target, 1) {
        if (!may_be_index_array(locations, index))
            continue;
        if (is_distinct(index))
            return false;
        picks = true;
    }
    return picks;
}

/* `a[i] = 2 * b[i]` stores the same value each time. */
static bool follows_index(const LocationAnalysis *locations, const Node *value, const Node *target)
{
    if (value->kind == N_BINARY || value->kind == N_UNARY) {
        each_child(operand, value, 0)
            if (!follows_index(locations, operand, target))
                return false;
        return true;
    }
    bool is_alike = value->kind == N_SUBSCRIPT && value->count == target->count;
    for (uint32_t i = 1; is_alike && i < value->count; i++)
        is_alike = node_equal(tree_of(value), value->kids[i], target->kids[i]);
    Location held = location_at(locations, value);
    return is_alike || location_is_number(held) || is_scalar(held);
}

void order_stores(RecipeContext *context, const Node *target)
{
    const Node *statement = target->parent, *array = target->kids[0];

    if ((statement->kind != N_ASSIGN && statement->kind != N_UPDATE) || !step_of(array) ||
        (array->kind == N_CALL && helper_named_by(array->kids[0])))
        return;
    const LocationAnalysis *locations = port_locations(context, statement);
    if (!is_likely_on_target(context, array) || !may_repeat(locations, target) ||
        follows_index(locations, statement->kids[0], target))
        return;
    Rewrite *rw = propose(context, target, "let the last store count where `%s` repeats a place",
                          brief_text(target));
    Library library = {.rw = rw, .where = target};
    wrap_in_call(rw, array, library_helper(&library, "_in_order"));
    library_close(&library);
}

void part_from_destination(RecipeContext *context, const Node *target)
{
    const Node *statement = target->parent, *array = target->kids[0];

    if (statement->kind != N_ASSIGN || statement->count != 2 || !step_of(array) ||
        is_compiled(array))
        return;
    const Node *value = statement->kids[0];
    if (is_computed(value) || value->kind == N_TUPLE || value->kind == N_LIST ||
        (value->kind == N_CALL && text_equal(helper_named_by(value->kids[0]), "helper._apart")) ||
        (array->kind == N_CALL && helper_named_by(array->kids[0])))
        return;
    const LocationAnalysis *locations = port_locations(context, statement);
    if (!is_likely_on_target(context, array) || residency_of(locations, target)->library ||
        !may_overlap_unseen(locations, context->options->target, target))
        return;
    while (array->kind == N_SUBSCRIPT && is_plain_array(context, array->kids[0]))
        array = array->kids[0];
    Rewrite *rw =
        propose(context, target, "copy `%s` if it overlaps its destination", brief_text(value));
    Library library = {.rw = rw, .where = target};
    insert_at(rw, value, value->outer.start,
              text_format(context->arena, "%s(", library_helper(&library, "_apart")));
    insert_at(rw, value, value->outer.end,
              calls_unlisted_code(array) ? ")"
                                         : text_format(context->arena, ", %s)", text_of(array)));
    library_close(&library);
}
