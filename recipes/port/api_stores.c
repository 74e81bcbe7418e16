/* Of several stores to one element, NumPy's last counts. On either runtime they race.
 *
 *     grid[cell] = mass        ->   _in_order(grid)[cell] = mass
 *
 * It also copies a value or an index that overlaps the array, just as the store is made.
 */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/import.h"
#include "recipes/port/locations.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"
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
        if (!may_be_index_array(locations, index) && !may_be_unseen_values(locations, index))
            continue;
        if (is_distinct(index))
            return false;
        picks = true;
    }
    return picks;
}

/* `order[order] = places` */
static bool changes_own_index(const LocationAnalysis *locations, const Node *target)
{
    each_child(index, target, 1)
        if (may_be_index_array(locations, index) && are_seen_to_overlap(locations, target, index))
            return true;
    return false;
}

/* What the statement gives this target; NULL if that is a part of something else. */
static const Node *value_for(const Node *target)
{
    const Node *parent = target->parent;

    if (parent->kind == N_ASSIGN || parent->kind == N_UPDATE)
        return parent->kids[0];
    const Node *whole = parent->kind == N_TUPLE ? value_for(parent) : NULL;
    return whole && whole->kind == N_TUPLE && whole->count == parent->count
               ? whole->kids[node_index(target)]
               : NULL;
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
    const Node *statement = node_statement((Node *)target), *array = target->kids[0];

    if ((statement->kind != N_ASSIGN && statement->kind != N_UPDATE) || !step_of(array) ||
        (array->kind == N_CALL && helper_named_by(array->kids[0])))
        return;
    const LocationAnalysis *locations = port_locations(context, statement);
    const Node *value = value_for(target);
    /* The value may change with an earlier store of the statement, so it is not copied ahead. */
    bool is_one_of_several = target->parent != statement || statement->count > 2;
    bool repeats =
        may_repeat(locations, target) && !(value && follows_index(locations, value, target));
    if (!(repeats || changes_own_index(locations, target) ||
          (is_one_of_several && value && may_store_own_view(context, target, value))) ||
        !may_reach_target(context, array))
        return;
    Rewrite *rw = propose(context, target,
                          repeats ? "let the last store count where `%s` repeats a place"
                                  : "copy what overlaps `%s` before the store",
                          brief_text(target));
    Library library = {.rw = rw, .where = target};
    wrap_in_call(rw, array, library_helper(&library, "_in_order"));
    library_close(&library);
}
