/* CuPy wraps an array of indices around, where NumPy raises `IndexError`.
 *
 *     field = grid[cell]        ->   field = _bounded(grid)[cell]
 *     left = u[(i - 1) % n]     ->   left = _bounded(u, n)[(i - 1) % n]
 *
 * The second looks at the indices, which costs a wait, only if `u` is shorter than `n`. */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/index_ranges.h"
#include "recipes/port/locations.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"
#include "rewrite/library/quirks.h"

bool may_be_out_of_range(const RecipeContext *context, const Node *index, Dim length)
{
    if (index->kind == N_SLICE || index->kind == N_INT)
        return false;
    const LocationAnalysis *locations = port_locations(context, index);
    Location value = location_at(locations, index);
    /* RR-import makes a number of a scalar, which CuPy does test, at the cost of a wait. */
    return (may_be_index_array(locations, index) ||
            (value.kinds & H_DEVICE && (!is_scalar(value) || range_of_index(index).text)) ||
            (value.kinds & H_UNKNOWN && range_of_index(index).is_found) ||
            may_be_unseen_values(locations, index)) &&
           may_wrap_around(index, length);
}

/* The last arguments of `_bounded` or `_checked`, and the parenthesis after them. */
static const char *spans_and_end(Arena *arena, Node *const *indices, uint32_t count)
{
    const char *text = ")";

    while (count--) {
        const char *span = range_of_index(indices[count]).text;
        if (indices[count]->kind == N_STARRED)
            return ")";
        if (span || *text != ')')
            text = text_format(arena, ", %s%s", span ? span : "None", text);
    }
    return text;
}

/* As `nonzero` and `ix_` give. */
static bool is_key_of_arrays(const RecipeContext *context, const Node *subscript)
{
    const Node *key = subscript->kids[1], *made = earlier_value(key) ? earlier_value(key) : key;
    Location value = location_at(port_locations(context, key), key);
    const Node *mask = made->kind == N_CALL && made->count == 2 &&
                               places_given_by(api_of(made)->id) == PLACES_BY_AXES
                           ? made->kids[1]
                           : NULL;

    return subscript->count == 2 && value.kinds & H_TUPLE && location_has(value, H_DEVICE) &&
           !(mask && shape_equal(value_of(mask).shape, value_of(subscript->kids[0]).shape) == YES);
}

void check_bounds(RecipeContext *context, const Node *subscript)
{
    const Node *array = subscript->kids[0];
    bool may_wrap = false;

    if (!step_of(array) || is_compiled(array) || calls(array, HELPER_STEPPED) ||
        qualified_name(array) || subscript->parent->kind == N_DELETE || subscript->count < 2)
        return;
    /* Its `flat` takes no array of indices at all, which is mended where that can be seen. */
    if (array->kind == N_ATTRIBUTE && text_equal(array->name, "flat"))
        return;
    each_child(index, subscript, 1)
        may_wrap = may_wrap || may_be_out_of_range(context, index, indexed_length(index));
    if (!(may_wrap || (subscript->kids[1]->kind != N_SLICE && subscript->kids[1]->kind != N_INT &&
                       is_key_of_arrays(context, subscript))) ||
        !may_reach_target(context, array))
        return;
    Rewrite *rw = propose(context, subscript, "test the bounds of the indices in `%s`",
                          brief_text(subscript));
    Library library = {.rw = rw, .where = subscript};
    insert_at(rw, array, array->outer.start,
              text_format(context->arena, "%s(", library_helper(&library, "_bounded")));
    insert_at(rw, array, array->outer.end,
              spans_and_end(context->arena, subscript->kids + 1, subscript->count - 1));
    library_close(&library);
}

bool check_scatter(RecipeContext *context, const Node *call)
{
    const Node *array = call_argument(call, 0, NULL), *key = call_argument(call, 1, NULL);

    if (!key || !is_reference(array) || context->options->only_weighs ||
        (key->kind == N_CALL && text_equal(helper_named_by(key->kids[0]), "helper._checked")) ||
        stays_on_host(context, array))
        return false;
    Node *const *indices = key->kind == N_TUPLE ? key->kids : call->kids + node_index(key);
    uint32_t count = key->kind == N_TUPLE ? key->count : 1;
    bool may_wrap = false;
    for (uint32_t i = 0; i < count; i++)
        may_wrap = may_wrap ||
                   may_be_out_of_range(context, indices[i], i ? (Dim){0} : axis_length(array, 0));
    if (!may_wrap)
        return false;
    Rewrite *rw =
        propose(context, call, "test the bounds of the indices in `%s`", brief_text(call));
    Library library = {.rw = rw, .where = call};
    insert_at(rw, key, key->outer.start,
              text_format(context->arena, "%s(%s, ", library_helper(&library, "_checked"),
                          text_of(array)));
    insert_at(rw, key, key->outer.end, spans_and_end(context->arena, indices, count));
    library_close(&library);
    return true;
}
