/* What the whole project shows of an operand, where its own function does not. */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "recipes/port/api_views.h"
#include "recipes/port/locations.h"
#include "recipes/port/operands.h"
#include "recipes/port/unseen.h"
#include "rewrite/analysis/likely/guess.h"

static Location held_by(const RecipeContext *context, const Node *node)
{
    return location_at(port_locations(context, node), node);
}

bool is_plain_array(const RecipeContext *context, const Node *node)
{
    return surely(value_of(node), K_ARRAY | K_NUMPY_SCALAR) ||
           location_only(held_by(context, node), H_DEVICE);
}

bool may_be_array(const RecipeContext *context, const Node *node)
{
    return surely(value_of(node), K_ARRAY) || held_by(context, node).kinds & H_DEVICE;
}

bool is_likely_on_target(const RecipeContext *context, const Node *node)
{
    unsigned kinds = held_by(context, node).kinds;

    return kinds & H_DEVICE || (kinds & H_UNKNOWN && guess_of(node).form == FORM_ARRAY);
}

bool may_reach_target(const RecipeContext *context, const Node *node)
{
    return is_likely_on_target(context, node) ||
           may_be_unseen_array(port_locations(context, node), node);
}

bool stays_on_host(const RecipeContext *context, const Node *node)
{
    return node && !context->options->only_weighs && !surely(value_of(node), K_NUMERIC) &&
           location_only(held_by(context, node), H_TABLE | H_SPARSE | H_SINK | H_HOST | H_INSTANCE);
}

bool is_left_to_numpy(const RecipeContext *context, const Node *call)
{
    return !context->options->only_weighs &&
           residency_of(port_locations(context, call), call)->moves_to_host;
}

static bool is_store_to(const Node *culprit, const Node *base)
{
    if (!culprit || !(culprit->flags & IS_STORE))
        return false;
    while (culprit->kind == N_SUBSCRIPT)
        culprit = culprit->kids[0];
    return node_equal(tree_of(base), culprit, base);
}

static const Node *write_to_attribute(const Node *attribute, const Node *after)
{
    vec_each(node, tree_of(after)->nodes) {
        const Node *root = *node;
        if (!(root->flags & IS_STORE) ||
            (root->kind != N_SUBSCRIPT && root->parent->kind != N_UPDATE))
            continue;
        while (root->kind == N_SUBSCRIPT)
            root = root->kids[0];
        if (root->kind == N_ATTRIBUTE && text_equal(root->name, attribute->name) &&
            (frame_of(root) != frame_of(after) || root->id > after->id))
            return *node;
    }
    return NULL;
}

/* `self.flat = self.u.ravel()`, made once, where the file writes to either. */
static const Node *write_to_pair(const Node *view, const Node *base)
{
    const Node *kept = assignment_target(view->parent);

    if (!node_is(kept, N_ATTRIBUTE) || base->kind != N_ATTRIBUTE)
        return NULL;
    vec_each(store, view->scope->module->attribute_stores)
        if (*store != kept && (*store)->parent->kind != N_UPDATE &&
            text_equal((*store)->name, kept->name))
            return NULL;
    const Node *write = write_to_attribute(kept, view);
    return write ? write : write_to_attribute(base, view);
}

/* RR-import lists a store through the view, if that is in the same function. */
static Hazard sure_hazard(const Node *view, const Node *base, bool is_part)
{
    const Node *write = write_to_pair(view, base);
    Hazard hazard =
        write ? (Hazard){write, "writes to one of them", true, false} : hazard_of_view(view, base);

    hazard.certain = hazard.is_through ? is_part || frame_of(hazard.culprit) != frame_of(view)
                                       : hazard.certain || is_store_to(hazard.culprit, base);
    return hazard;
}

void watch_copy(RecipeContext *context, const Node *view, const Node *base, FunctionId id)
{
    Value value = value_of(base);
    bool is_part = member_traits(api_name(id)) & MEMBER_PART;
    bool is_for_callers = is_handed_out(view, base);

    if ((!is_reference(base) && !is_for_callers) ||
        (is_part && value_has_dtype(value, DT_COMPLEX) == NO) ||
        (id == NP_RAVEL && shape_has_rank(value.shape, 1)) ||
        (id == NP_DIAG && !shape_has_rank(value.shape, 2)) ||
        (id == NP_RESHAPE && may_only_add_axes(view, base)))
        return;
    Hazard hazard = sure_hazard(view, base, is_part);
    /* A plain number has parts too. */
    if (!(hazard.certain && (may_be_array(context, base) ||
                             (hazard.is_through && may_reach_target(context, base)))) &&
        !(is_for_callers && (is_part ? is_likely_on_target(context, base)
                                     : held_by(context, base).kinds & (H_DEVICE | H_UNKNOWN))))
        return;
    hazard.certain = true;
    require_no_hazard(propose(context, view,
                              "do not count on `%s` being a view, since cuPyNumeric "
                              "copies it",
                              brief_text(view)),
                      hazard, view, base);
}

/* `a.shape = n, m` to `a = a.reshape((n, m))`. */
static void rebind_instead(RecipeContext *context, const Node *attribute)
{
    const Node *array = attribute->kids[0], *statement = attribute->parent;
    Rewrite *rw = propose(context, attribute, "bind `%s` to a new array", brief_text(array));

    if (require(rw, text_equal(attribute->name, "shape") && assignment_target(statement),
                "cuPyNumeric lets `%s` be set", attribute->name) &&
        require(rw, local_symbol(array) && is_unshared(statement, array->symbol),
                "nothing else holds `%s`, whose shape cuPyNumeric cannot set", brief_text(array)))
        replace(rw, statement, "%s = %s.reshape(%s)", array->name, array->name,
                text_as(statement->kids[0], BINDS_ARGUMENT));
}

void watch_attribute(RecipeContext *context, const Node *attribute)
{
    const Node *array = attribute->kids[0];

    if (!(member_traits(attribute->name) & MEMBER_PART || text_equal(attribute->name, "shape")) ||
        !step_of(attribute) || qualified_name(attribute))
        return;
    if (!(attribute->flags & IS_STORE)) {
        if (!text_equal(attribute->name, "shape"))
            watch_copy(context, attribute, array, api_namesake(attribute->name)->id);
    } else if (is_plain_array(context, array)) {
        rebind_instead(context, attribute);
    }
}
