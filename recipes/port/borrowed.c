#include "recipes/port/borrowed.h"

#include "recipes/common/conditions.h"
#include "recipes/port/api_imports.h"
#include "recipes/port/api_views.h"
#include "rewrite/analysis/location/analysis.h"
#include "rewrite/library/host_libraries.h"

static const Node *unconverted(const Node *node)
{
    return is_converter_call(node, TO_HOST) ? node->kids[1] : node;
}

static bool is_set_to(const Node *call, const char *keyword, NodeKind kind)
{
    return node_is(call_argument(call, -1, keyword), kind);
}

static const Node *lender_of_call(const Node *call)
{
    const Node *function = call->kids[0], *first = call_argument(call, 0, NULL);
    const char *dotted = qualified_name(function);
    const Api *row = api_function(dotted);

    if (is_set_to(call, "copy", N_TRUE))
        return NULL;
    if (row->id == NP_NDARRAY)
        return unconverted(call_argument(call, 2, "buffer"));
    if (dotted && first &&
        (views_memory(dotted) || (row->traits & FN_CONVERTS && row->effects & SHARES)))
        return unconverted(first);
    return !dotted && function->kind == N_ATTRIBUTE &&
                   may_give_own_array(function->name, call->count > 1 && !node_is(first, N_STRING))
               ? function->kids[0]
               : NULL;
}

const Node *lender_of(const Node *part)
{
    if (part->kind == N_CALL)
        return lender_of_call(part);
    return part->kind == N_ATTRIBUTE || part->kind == N_SUBSCRIPT ? part->kids[0] : NULL;
}

/* Whether more is done with it than to read its attributes. */
static bool is_put_to_work(const Node *owner)
{
    if (!local_symbol(owner))
        return true;
    vec_each(mention, owner->symbol->mentions) {
        const Node *parent = (*mention)->parent;
        if (parent->kind == N_PARAMETER ||
            (!((*mention)->flags & IS_STORE) &&
             (parent->kind != N_ATTRIBUTE ||
              (parent->parent->kind == N_CALL && parent->parent->kids[0] == parent))))
            return true;
    }
    return false;
}

/* An update of `holder`, or a store to an item of it or of its working array. */
static bool writes_to(const Node *target, const Node *holder)
{
    if (!(target->flags & IS_STORE) ||
        (target->kind != N_SUBSCRIPT && target->parent->kind != N_UPDATE))
        return false;
    while (!node_equal(tree_of(target), target, holder)) {
        if (target->kind != N_SUBSCRIPT &&
            (target->kind != N_ATTRIBUTE || !is_working_array(target->name)))
            return false;
        /* A column that is set is a new one. */
        if (target->kind == N_SUBSCRIPT && target->kids[1]->kind == N_STRING)
            return false;
        target = target->kids[0];
    }
    return target->symbol == holder->symbol;
}

static bool is_written_among(StepList steps, const Node *holder)
{
    vec_each(step, steps)
        vec_each(part, (*step)->parts)
            each_node(node, tree_of(*part), *part)
                if (writes_to(node, holder))
                    return true;
    return false;
}

/* While the variable or attribute that is given `value` is in use. */
static bool is_written_meanwhile(const Node *value, const Node *holder)
{
    const Node *target = assignment_target(value->parent);

    if (!target || !is_reference(target) || !is_reference(holder) || !step_of(value))
        return false;
    if (local_symbol(target) && !target->symbol->captured && !is_too_large(frame_of(target))) {
        NodeList reads = reads_of(target);
        vec_each(read, reads)
            if (is_written_among(steps_between(step_of(value), step_of(*read)), holder))
                return true;
        return false;
    }
    vec_each(node, tree_of(value)->nodes)
        if ((frame_of(*node) != frame_of(value) || (*node)->id > value->id) &&
            writes_to(*node, holder))
            return true;
    return false;
}

bool is_written_part(const Node *part, const Node *value)
{
    const Node *owner = lender_of(part), *root = owner;
    bool is_attribute = part->kind == N_ATTRIBUTE;

    if (is_attribute && member_traits(part->name) & MEMBER_DESCRIBES)
        return false;
    while (root && lender_of(root))
        root = lender_of(root);
    if (!root || !step_of(part) ||
        (root->kind == N_CALL ? !callee_of(root)->function : root->kind != N_NAME))
        return false;
    if ((is_attribute ? is_working_array(part->name) : part->kind == N_CALL) &&
        is_written_meanwhile(value, owner))
        return true;
    if (local_symbol(root) && !root->symbol->captured && !is_callers(root) &&
        (!is_live_after(step_of(part), root->symbol) ||
         binds_symbol(node_statement((Node *)part), root->symbol)))
        return false;
    Hazard hazard = hazard_of_writes_anywhere(value);
    return hazard.certain || (hazard.culprit && is_attribute && is_working_array(part->name) &&
                              is_put_to_work(owner));
}

const Node *kept_and_written(const Node *call)
{
    const char *dotted = qualified_name(call->kids[0]);

    if (!dotted || is_set_to(call, "copy", N_TRUE) || !assignment_target(call->parent))
        return NULL;
    const Node *first = call_argument(call, 0, NULL);
    const Node *parts = first ? unconverted(first) : NULL;
    if (node_is(parts, N_TUPLE) && keeps_sparse_data(dotted, parts->count))
        return is_written_meanwhile(call, unconverted(parts->kids[0])) ? unconverted(parts->kids[0])
                                                                       : NULL;
    if (!(may_keep_arguments(dotted) || is_set_to(call, "copy", N_FALSE)) ||
        !is_librarys(call->kids[0]))
        return NULL;
    each_child(argument, call, 1) {
        const Node *given = unconverted(argument->kind == N_KEYWORD ? argument->kids[0] : argument);
        if (is_written_meanwhile(call, given))
            return given;
    }
    return NULL;
}
