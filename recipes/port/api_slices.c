/* Slices with a step, or beside an array of indices.
 *
 *     np.sort(a)[::-1]              ->   np.flip(np.sort(a), 0)
 *     u[1:-1:2, ::2] += r[::2]      ->   _stepped(u)[1:-1:2, ::2] += _stepped(r)[::2]
 */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/api_views.h"
#include "recipes/port/locations.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"
#include "rewrite/analysis/likely/guess.h"

/* "0" or "(0, -1)", if the subscript does nothing but reverse those axes; else NULL. */
static const char *reversed_axes(const Node *subscript)
{
    Arena *arena = arena_of(subscript);
    StringList axes = {0};
    int axis = 0;
    int64_t step;

    each_child(index, subscript, 1) {
        bool is_whole = index->kind == N_SLICE && !index->kids[0] && !index->kids[1];
        if (index->kind == N_ELLIPSIS)
            axis = (int)node_index(index) - (int)subscript->count;
        else if (is_whole && index->kids[2] &&
                 node_integer(tree_of(index), index->kids[2], &step) && step == -1)
            vec_push(arena, &axes, text_format(arena, "%d", axis));
        else if (!is_whole || index->kids[2])
            return NULL;
        axis++;
    }
    return text_format(arena, axes.count == 1 ? "%s" : "(%s)", text_join(arena, axes, ", "));
}

static bool has_numpy(const Module *module)
{
    vec_each(node, module->tree->nodes)
        if ((*node)->kind == N_IMPORTED && text_starts_with((*node)->name, "numpy"))
            return true;
    return false;
}

static Truth test_no_array(const OperandValues *self)
{
    return value_is(self->values[0], K_ARRAY) == YES ? NO : MAYBE;
}

/* A list's slice is a copy already, so a hazard counts only once a RUN has shown an array. */
static void require_copy_will_do(Rewrite *rw, const Node *subscript, Hazard hazard, bool may_wait)
{
    const Node *base = subscript->kids[0];

    if (hazard.culprit && may_wait)
        require_fact(rw,
                     (Predicate){node_statement((Node *)base), OPERANDS(IN_PLACE(base)),
                                 .test = test_no_array},
                     "a copy will do for the view `%s`, although line %d %s", brief_text(subscript),
                     line_of(rw, hazard.culprit), hazard.does);
    else
        require_no_hazard(rw, hazard, subscript, base);
}

void mend_step(RecipeContext *context, const Node *subscript, Gap gap)
{
    const Node *base = subscript->kids[0], *statement = node_statement((Node *)subscript);
    bool stores = subscript->flags & IS_STORE;
    bool is_array = !gap.doubt || (function_row_of(base)->extent == EXTENT_FIRST &&
                                   !(function_row_of(base)->traits & FN_ELEMENTWISE));
    const char *axes = is_array && !stores ? reversed_axes(subscript) : NULL;

    if (statement->kind == N_DELETE)
        return;
    Rewrite *rw = propose(context, subscript, "%s `%s` without a step", stores ? "store" : "load",
                          brief_text(subscript));
    Library library = {.rw = rw, .where = subscript};
    Hazard hazard = stores ? (Hazard){0} : hazard_of_view(subscript, base);

    /* The helper passes anything else on, but is not worth an import of NumPy for a string. */
    if (gap.doubt && (hazard.culprit || !module_test(context->module, has_numpy)))
        require_array(rw, statement, IN_PLACE(base), FACT_WORTH);
    if (!stores)
        require_copy_will_do(rw, subscript, hazard, gap.doubt && !context->options->assume);
    if (axes) {
        insert_at(rw, base, base->outer.start,
                  text_format(context->arena, "%s(", library_array_name(&library, base, "flip")));
        replace_span(rw, statement, (Span){base->outer.end, subscript->span.end}, ", %s)", axes);
    } else {
        wrap_in_call(rw, base, library_helper(&library, "_stepped"));
    }
    library_close(&library);
}

static bool may_lose_its_end(const Node *index)
{
    int64_t start;

    return index->kind == N_SLICE && index->kids[1] &&
           !(index->kids[0] && node_integer(tree_of(index), index->kids[0], &start) && start > 0);
}

static bool is_plain_index(const Node *index)
{
    return index->kind == N_SLICE || index->kind == N_ELLIPSIS || index->kind == N_NONE;
}

/* A `slice` object, or a whole key, that is made elsewhere. */
static bool may_hide_slice(const LocationAnalysis *locations, const Node *index)
{
    Location held = location_at(locations, index);

    return !is_plain_index(index) &&
           (location_has(held, H_INERT)
                ? !step_of(index) || guess_of(index).form != FORM_NUMBER
                : held.kinds & H_UNKNOWN && !likely_has_axes(index) && !is_mask(index) &&
                      index->kind != N_BINARY && may_be_unseen_values(locations, index));
}

static bool may_pick(const LocationAnalysis *locations, const Node *index)
{
    Location held = location_at(locations, index);

    return !is_plain_index(index) && (location_has(held, H_DEVICE | H_LIST | H_HOST | H_RESULT) ||
                                      may_be_unseen_values(locations, index));
}

static bool cuts_beside_array(const RecipeContext *context, const Node *subscript)
{
    if (subscript->count < 2 || (subscript->count == 2 && is_plain_index(subscript->kids[1])))
        return false;
    const LocationAnalysis *locations = port_locations(context, subscript);
    const Node *key = subscript->kids[1];

    Location held = location_at(locations, key);
    if (subscript->count == 2 && held.kinds & H_TUPLE && held.item)
        return held.item->kinds & (H_INERT | H_UNKNOWN) &&
               held.item->kinds & (H_DEVICE | H_LIST | H_UNKNOWN);
    if (subscript->count == 2)
        return may_hide_slice(locations, key) && may_pick(locations, key);
    each_child(index, subscript, 1)
        if (may_lose_its_end(index) || may_hide_slice(locations, index))
            each_child(other, subscript, 1)
                if (other != index && may_pick(locations, other))
                    return true;
    return false;
}

static bool stores_to_new_axis(const Node *subscript)
{
    const Node *last = subscript->kids[subscript->count - 1];

    return subscript->count > 2 && subscript->flags & IS_STORE &&
           (last->kind == N_NONE || text_equal(qualified_name(last), "numpy.newaxis"));
}

/* `x[rows, :2]` to `_cut(x)[rows, :2]`, and `x[:, None] *= 2` likewise. It also raises the
 * `IndexError` for which cuPyNumeric has a `ValueError`. */
void mend_cut(RecipeContext *context, const Node *subscript)
{
    const Node *base = subscript->kids[0];

    if (subscript->parent->kind == N_DELETE || calls(base, HELPER_STEPPED) ||
        qualified_name(base) ||
        !(stores_to_new_axis(subscript) || catches_index_errors(subscript) ||
          cuts_beside_array(context, subscript)) ||
        !may_reach_target(context, base))
        return;
    Rewrite *rw = propose(context, subscript, "slice `%s` before indexing it", brief_text(base));
    Library library = {.rw = rw, .where = subscript};
    wrap_in_call(rw, base, library_helper(&library, "_cut"));
    library_close(&library);
}
