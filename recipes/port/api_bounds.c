/* CuPy wraps an array of indices around, where NumPy raises `IndexError`.
 *
 *     field = grid[cell]        ->   field = _bounded(grid)[cell]
 */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/locations.h"
#include "recipes/port/operands.h"

bool may_be_out_of_range(const RecipeContext *context, const Node *index)
{
    if (index->kind == N_SLICE || index->kind == N_INT || !may_wrap_around(index))
        return false;
    const LocationAnalysis *locations = port_locations(context, index);
    Location value = location_at(locations, index);
    /* RR-import makes a number of a scalar, which CuPy does test. */
    return may_be_index_array(locations, index) || (value.kinds & H_DEVICE && !is_scalar(value));
}

void check_bounds(RecipeContext *context, const Node *subscript)
{
    const Node *array = subscript->kids[0];
    bool may_wrap = false;

    if (!step_of(array) || is_compiled(array) || calls(array, HELPER_STEPPED) ||
        qualified_name(array) || subscript->parent->kind == N_DELETE)
        return;
    each_child(index, subscript, 1)
        may_wrap = may_wrap || may_be_out_of_range(context, index);
    if (!may_wrap || !is_likely_on_target(context, array))
        return;
    Rewrite *rw = propose(context, subscript, "test the bounds of the indices in `%s`",
                          brief_text(subscript));
    Library library = {.rw = rw, .where = subscript};
    wrap_in_call(rw, array, library_helper(&library, "_bounded"));
    library_close(&library);
}

bool check_scatter(RecipeContext *context, const Node *call)
{
    const Node *array = call_argument(call, 0, NULL), *key = call_argument(call, 1, NULL);

    if (!key || !is_reference(array) || context->options->only_weighs ||
        (key->kind == N_CALL && text_equal(helper_named_by(key->kids[0]), "helper._checked")) ||
        stays_on_host(context, array))
        return false;
    bool may_wrap = key->kind != N_TUPLE && may_be_out_of_range(context, key);
    for (uint32_t i = 0; key->kind == N_TUPLE && i < key->count; i++)
        may_wrap = may_wrap || may_be_out_of_range(context, key->kids[i]);
    if (!may_wrap)
        return false;
    Rewrite *rw =
        propose(context, call, "test the bounds of the indices in `%s`", brief_text(call));
    Library library = {.rw = rw, .where = call};
    insert_at(rw, key, key->outer.start,
              text_format(context->arena, "%s(%s, ", library_helper(&library, "_checked"),
                          text_of(array)));
    insert_at(rw, key, key->outer.end, ")");
    library_close(&library);
    return true;
}
