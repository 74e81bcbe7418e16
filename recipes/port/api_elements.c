/* An element of a CuPy array is a view, where NumPy's is a number. One that may still be in use
 * when the array changes is copied.
 *
 *     old = u[0]               ->   old = u[0].copy()
 *     x, v = state             ->   x, v = _elements(state)
 */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/api_imports.h"
#include "recipes/port/api_views.h"
#include "recipes/port/locations.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"
#include "rewrite/analysis/likely/guess.h"

static const Node *first_write(const Module *module)
{
    vec_each(at, module->tree->nodes) {
        const Node *node = *at;
        if (node->kind == N_UPDATE || (node->kind == N_SUBSCRIPT && node->flags & IS_STORE) ||
            (node->kind == N_KEYWORD && text_equal(node->name, "out")) ||
            (node->kind == N_CALL && api_namesake(node->kids[0]->name)->effects & WRITES &&
             !(api_namesake(node->kids[0]->name)->effects & COLLECTS)))
            return node;
    }
    return NULL;
}

static const Node *whole_of(const Node *node)
{
    while (node->parent->kind == N_TUPLE || node->parent->kind == N_LIST ||
           node->parent->kind == N_MAPPING || node->parent->kind == N_CHOICE ||
           node->parent->kind == N_COMPREHENSION || node->parent->kind == N_KEYWORD)
        node = node->parent;
    return node;
}

static bool is_returned(const Node *node)
{
    const Node *parent = whole_of(node)->parent;

    return parent->kind == N_RETURN ||
           (parent->kind == N_LAMBDA && !text_equal(parent->parent->name, "key"));
}

/* To one of the project's own functions or classes, or to something else that may keep it. */
static bool is_passed(const LocationAnalysis *locations, const Node *node)
{
    const Node *call = whole_of(node)->parent;

    if (call->kind != N_CALL || call->kids[0] == node)
        return false;
    Location callee = location_at(locations, call->kids[0]);
    return location_name(callee, NAMES_FUNCTION) || location_name(callee, NAMES_CLASS) ||
           (!residency_of(locations, call)->library && !helper_named_by(call->kids[0]) &&
            (!callee_of(call)->api || calls(call, PY_DICT)) &&
            !location_name(callee, NAMES_TARGET) &&
            location_at(locations, call).kinds & (H_UNKNOWN | H_DICT));
}

static bool outlives_frame(const Node *node, int depth);

static bool holder_outlives_frame(const Node *target, int depth)
{
    each_node(name, tree_of(target), target) {
        if (!(name->flags & IS_STORE) || name->kind == N_TUPLE || name->kind == N_LIST)
            continue;
        if (!local_symbol(name) || name->symbol->captured || depth > 2)
            return true;
        vec_each(mention, name->symbol->mentions)
            if (!((*mention)->flags & IS_STORE) && outlives_frame(*mention, depth + 1))
                return true;
    }
    return false;
}

static bool outlives_frame(const Node *node, int depth)
{
    const Node *parent = whole_of(node)->parent;

    if (parent->kind == N_ASSIGN)
        return holder_outlives_frame(parent->kids[1], depth);
    if (parent->kind == N_FOR)
        return holder_outlives_frame(parent->kids[TARGET], depth);
    return is_returned(node) || is_kept(node);
}

/* Whether the items of a loop's pass are done with when the pass ends. */
static bool ends_with_pass(const Node *loop)
{
    each_node(name, tree_of(loop), loop->kids[TARGET]) {
        if (name->kind == N_TUPLE)
            continue;
        if (!local_symbol(name) || name->symbol->captured)
            return false;
        NodeList reads = reads_of(name);
        vec_each(read, reads)
            if (!node_contains(loop, *read) || is_kept(*read))
                return false;
    }
    return true;
}

/* The loop or statement within which the elements are used, if they are kept no longer. */
static const Node *extent_of(const LocationAnalysis *locations, const Node *use)
{
    const Node *parent = whole_of(use)->parent;

    if (parent->kind == N_FOR)
        return ends_with_pass(parent) ? parent : NULL;
    return parent->kind == N_CALL && !is_kept(parent) && !is_kept(use) &&
                   location_name(location_at(locations, parent->kids[0]), NAMES_FUNCTION)
               ? node_statement((Node *)use)
               : NULL;
}

static bool is_written_later(const LocationAnalysis *locations, const Node *use, const Node *array)
{
    if (!step_of(use) || is_too_large(frame_of(use)))
        return true;
    const Node *extent = extent_of(locations, use), *first = use;
    for (const Node *loop = node_loop(use); loop && !extent; loop = node_loop(loop))
        first = loop;
    vec_each(step, flow_of(frame_of(use))->steps)
        if ((*step)->id >= step_of(first)->id &&
            (!extent || node_contains(extent, (*step)->owner)) && may_write(*step, array))
            return true;
    return false;
}

/* Whether the array may change while what `use` takes from it is still there. */
static bool may_change(const RecipeContext *context, const Node *use, const Node *array)
{
    while (array->kind == N_SUBSCRIPT)
        array = array->kids[0];
    if (is_computed(array) ||
        (!module_search(context->module, first_write) && !has_company(context->module)))
        return false;
    bool is_own = local_symbol(array) && array->symbol->bindings.count &&
                  array->symbol->bindings.items[0]->parent->kind != N_PARAMETER;
    return (frame_of(use)->parent && !is_own && outlives_frame(use, 0)) ||
           is_written_later(port_locations(context, node_statement((Node *)use)), use, array);
}

static void wrap_in_helper(RecipeContext *context, const Node *node, const char *helper)
{
    Rewrite *rw =
        propose(context, node, "copy what `%s` gives, which is a view on CuPy", brief_text(node));
    Library library = {.rw = rw, .where = node};

    wrap_in_call(rw, node, library_helper(&library, helper));
    library_close(&library);
}

static void copy_element(RecipeContext *context, const Node *node)
{
    const LocationAnalysis *locations = port_locations(context, node_statement((Node *)node));
    const Node *target = assignment_target(node->parent), *array = node->kids[0];
    Location element = location_at(locations, node);

    each_child(index, node, 1)
        if (index->kind == N_SLICE || index->kind == N_STRING || likely_has_axes(index) ||
            (index->kind == N_CALL && target_name_at(locations, index->kids[0])))
            return;
    Guess guess = guess_of(node);
    if ((guess.form == FORM_ARRAY && guess.rank) ||
        !(is_kept(node) || is_returned(node) || is_passed(locations, node)) ||
        (node_is(target, N_SUBSCRIPT) && is_plain_array(context, target->kids[0])) ||
        !may_reach_target(context, array) || (element.shape && element.shape->has_axes) ||
        !may_change(context, node, array))
        return;
    if (!is_scalar(element) || !is_plain_array(context, array))
        wrap_in_helper(context, node, "_element");
    else
        replace(propose(context, node, "copy `%s`, which is a view on CuPy", brief_text(node)),
                node, "%s.copy()", text_of(node));
}

/* What stands for the elements once the node has been taken apart; NULL if it is not. */
static const Node *taken_apart_by(const LocationAnalysis *locations, const Node *node)
{
    const Node *parent = node->parent, *target = assignment_target(parent);

    if (parent->kids[0] == node &&
        (parent->kind == N_FOR || node_is(target, N_TUPLE) || node_is(target, N_LIST)))
        return node;
    if (parent->kind == N_CLAUSE)
        return !is_computed(parent->parent->kids[0]) &&
                       (is_kept(parent->parent) || is_returned(parent->parent))
                   ? parent->parent
                   : NULL;
    if (parent->kind == N_STARRED)
        return is_kept(parent) || is_passed(locations, parent) ? parent : NULL;
    if (parent->kind != N_CALL || parent->kids[0] == node)
        return NULL;
    if (parent->kids[0]->kind == N_ATTRIBUTE && text_equal(parent->kids[0]->name, "extend"))
        return parent;
    if (!text_starts_with(qualified_name(parent->kids[0]), "builtins."))
        return NULL;
    Traits traits = row_of(parent)->traits;
    if (traits & FN_PAIRS)
        return taken_apart_by(locations, parent);
    /* RR-import gives those NumPy's numbers. */
    if (traits & FN_HASHES)
        return NULL;
    return traits & FN_GATHERS || (traits & FN_EXTREME && parent->count == 2) ? parent : NULL;
}

/* What each of its items is bound to, or NULL. */
static const Node *target_of_items(const Node *node)
{
    const Node *parent = node->parent;

    if (parent->kind == N_FOR || parent->kind == N_CLAUSE)
        return parent->kids[parent->kind == N_FOR ? TARGET : 1];
    if (parent->kind == N_ASSIGN) {
        each_child(part, parent->kids[1], 0)
            if (part->kind != N_TUPLE)
                return NULL;
        return parent->kids[1]->count ? parent->kids[1]->kids[0] : NULL;
    }
    const Node *pair = parent->kind == N_CALL && row_of(parent)->traits & FN_PAIRS
                           ? target_of_items(parent)
                           : NULL;
    uint32_t place = node_index(node) - !calls(parent, PY_ENUMERATE);
    return node_is(pair, N_TUPLE) && place < pair->count ? pair->kids[place] : NULL;
}

void copy_elements(RecipeContext *context, const Node *node)
{
    const Node *array = node->count == 2 && calls(node, PY_REVERSED) ? node->kids[1] : node;

    if ((!is_reference(array) && array->kind != N_SUBSCRIPT) || !step_of(node))
        return;
    const LocationAnalysis *locations = port_locations(context, node_statement((Node *)node));
    const Node *use = taken_apart_by(locations, node);
    if (use && may_reach_target(context, array)) {
        const Shape *shape = location_at(locations, array).shape;
        int rank = shape && shape->ranked ? shape->rank : guess_of(array).rank;
        bool has_rows = node_is(target_of_items(node), N_TUPLE);
        if ((!rank || rank == 1 + has_rows) && may_change(context, use, array))
            wrap_in_helper(context, node, has_rows ? "_rows" : "_elements");
    } else if (node->kind == N_SUBSCRIPT) {
        copy_element(context, node);
    }
}

static bool is_kept_somewhere(const Node *target)
{
    if (target->kind == N_NAME) {
        vec_each(mention, target->symbol->mentions)
            if (!((*mention)->flags & IS_STORE) && is_kept(*mention))
                return true;
        return false;
    }
    vec_each(node, tree_of(target)->nodes)
        if ((*node)->kind == N_ATTRIBUTE && !((*node)->flags & IS_STORE) &&
            text_equal((*node)->name, target->name) && is_kept(*node))
            return true;
    return false;
}

/* Where the source does not show whether it is a scalar, that is settled at run time. */
void unshare_total(RecipeContext *context, const Node *update)
{
    const Node *target = update->kids[1], *above = node_sibling(update, -1);
    const Node *copied = above && assignment_target(above) ? above->kids[0] : NULL;

    if (!is_reference(target) || (target->kind == N_NAME && !target->symbol) || !step_of(update) ||
        (node_is(copied, N_CALL) &&
         text_equal(helper_named_by(copied->kids[0]), "helper._element")) ||
        !starts_line(update) || !is_kept_somewhere(target))
        return;
    const LocationAnalysis *locations = port_locations(context, update);
    Location old = location_at(locations, update);
    if (!(may_be_scalar(old) || (!old.shape && may_be_unseen_array(locations, target))) ||
        is_scalar(old) || is_shared_total(target, old) ||
        (guess_of(target).form == FORM_ARRAY && guess_of(target).rank) ||
        residency_of(locations, update)->library)
        return;
    Rewrite *rw = propose(context, update, "copy `%s` if it is a number that others hold too",
                          brief_text(target));
    Library library = {.rw = rw, .where = update};
    insert_before(rw, update, "%s = %s(%s)", text_of(target), library_helper(&library, "_element"),
                  text_of(target));
    library_close(&library);
}

static bool asks_if_number(const Node *call)
{
    const Node *kinds = call_argument(call, 1, NULL);

    return calls(call, NP_ISSCALAR) ||
           (calls(call, PY_ISINSTANCE) && kinds &&
            (strstr(text_of(kinds), "float") || strstr(text_of(kinds), "int") ||
             strstr(text_of(kinds), "Number") || strstr(text_of(kinds), "ndarray")));
}

static bool may_be_unseen_element(const LocationAnalysis *locations, const Node *node)
{
    const Node *made = earlier_value(node) ? earlier_value(node) : node;

    return is_unseen_total(locations, node) ||
           (made->kind == N_SUBSCRIPT && made->kids[1]->kind != N_SLICE &&
            may_be_unseen_array(locations, made->kids[0]));
}

/* An index of no axes picks a copy of a row, where NumPy's integer gives a view. */
static bool must_give_view(const RecipeContext *context, const Node *index, bool is_unsure)
{
    const Node *subscript = index->parent, *array = subscript->kids[0];

    if (!(is_unsure ? !may_be_array(context, array)
                    : may_be_unseen_values(port_locations(context, subscript), index)) ||
        likely_has_axes(index) || is_mask(index) || !may_reach_target(context, array))
        return false;
    Hazard hazard = hazard_of_view(subscript, array);
    return hazard.certain ||
           (hazard.culprit && ((is_unsure && hazard.culprit->flags & IS_STORE) ||
                               is_unseen_total(port_locations(context, index), index)));
}

/* RR-import sees to those that the source shows to be scalars. */
void settle_scalar(RecipeContext *context, const Node *node)
{
    const Node *user = node->parent;
    bool is_index = user->kind == N_SUBSCRIPT && user->kids[0] != node &&
                    !(user->flags & IS_STORE) && node->kind != N_SLICE && node->kind != N_INT &&
                    node->kind != N_STARRED;

    if (!(is_index || (user->kind == N_CALL && user->count > 1 && user->kids[1] == node &&
                       asks_if_number(user))) ||
        without_wrappers(node) != node || !step_of(node) || is_compiled(node))
        return;
    const LocationAnalysis *locations = port_locations(context, user);
    Location held = location_at(locations, node);
    bool is_unsure = held.kinds & H_DEVICE && !held.shape->has_axes;
    if (is_index ? !must_give_view(context, node, is_unsure)
                 : is_scalar(held) || !((is_unsure && guess_of(node).form != FORM_ARRAY) ||
                                        may_be_unseen_element(locations, node)))
        return;
    Rewrite *rw = propose(context, node, "make a number of `%s` if it is one", brief_text(node));
    Library library = {.rw = rw, .where = node};
    wrap_in_call(rw, node, library_helper(&library, "_host_number"));
    library_close(&library);
}
