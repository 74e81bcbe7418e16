#include "recipes/port/unseen.h"

#include "recipes/common/conditions.h"
#include "recipes/port/operands.h"
#include "rewrite/analysis/call_graph.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/library/python_names.h"

const Node *without_wrappers(const Node *node)
{
    while ((calls(node, HELPER_STEPPED) || calls(node, HELPER_WRAPPER)) && node->count > 1)
        node = node->kids[1];
    return node;
}

/* The expression that stands for it, with any such helpers around it. */
static const Node *with_wrappers(const Node *node)
{
    while (node->parent->kind == N_CALL && node->parent->count > 1 &&
           node->parent->kids[1] == node && without_wrappers(node->parent) != node->parent)
        node = node->parent;
    return node;
}

/* Of a variable, or of an attribute within its class. One whose type is asked for may be one thing
 * here and another there. */
static bool is_ever(const Node *reference, bool (*used_so)(const Node *))
{
    bool found = false;

    if (reference->kind == N_ATTRIBUTE) {
        each_node(node, tree_of(reference), top_statement(reference))
            found = found || (node->kind == N_ATTRIBUTE && node->name == reference->name &&
                              used_so(with_wrappers(node)));
    } else if (reference->kind == N_NAME && reference->symbol) {
        vec_each(mention, reference->symbol->mentions) {
            const Node *use = with_wrappers(*mention);
            if (row_of(use->parent)->traits & FN_ASKS_TYPE)
                return false;
            found = found || used_so(use);
        }
    }
    return found;
}

/* As a container, text or a module of array functions. */
static bool is_used_as_other(const Node *node)
{
    const Node *parent = node->parent;

    if (parent->kind == N_SUBSCRIPT)
        return parent->kids[0] == node && parent->count == 2 && parent->kids[1]->kind == N_STRING;
    if (parent->kind == N_COMPARE)
        return parent->kids[0]->kind == N_STRING || parent->kids[1]->kind == N_STRING;
    if (parent->kind != N_ATTRIBUTE || !node_is(parent->parent, N_CALL) ||
        is_array_member(parent->name))
        return false;
    ContainerMethod method = container_method(parent->name);
    return method.adds || method.gives || is_text_method(parent->name) ||
           text_equal(parent->name, "keys") ||
           (api_in("numpy", parent->name)->id && !api_method(parent->name, NULL)->id);
}

static bool is_tested(const Node *node)
{
    const Node *parent = node->parent;

    if (parent->kind == N_LOGICAL)
        return parent->kids[0] == node || is_tested(parent);
    return parent->kind == N_NOT || (parent->kind == N_CHOICE && parent->kids[1] == node) ||
           parent->kind == N_IF || parent->kind == N_WHILE;
}

bool is_used_singly(const Node *node)
{
    const Node *parent = node->parent;

    if (parent->kind == N_BINARY || parent->kind == N_UNARY)
        return parent->op <= OP_MODULO && parent->kids[0]->kind != N_STRING &&
               is_used_singly(parent);
    if (parent->kind == N_COMPARE)
        return parent->op < OP_IN ? is_tested(parent)
                                  : parent->op <= OP_NOT_IN && parent->kids[0] == node;
    return parent->kind == N_SLICE || is_tested(node) ||
           (parent->kids[0] != node && (calls(parent, PY_RANGE) || calls(parent, PY_INT)));
}

static bool speaks_of_arrays(const Module *module)
{
    const Node *root = module->tree->root;

    return file_has(root, "numpy") || file_has(root, "np.") || file_has(root, "pylab");
}

/* What an update's target was is noted at the statement. */
static unsigned kinds_before(const LocationAnalysis *locations, const Node *node)
{
    bool is_updated = node->parent->kind == N_UPDATE && node->flags & IS_STORE;

    return location_at(locations, is_updated ? node->parent : node).kinds;
}

bool may_be_unseen_array(const LocationAnalysis *locations, const Node *node)
{
    node = without_wrappers(node);
    if (!(kinds_before(locations, node) & H_UNKNOWN) || !step_of(node) ||
        !module_test(node->scope->module, speaks_of_arrays))
        return false;
    Form form = guess_of(node).form;
    return form <= FORM_ARRAY && form != FORM_NUMBER && !is_ever(node, is_used_as_other) &&
           value_is(value_of(node), K_ARRAY | K_NUMPY_SCALAR) != NO;
}

static bool is_public_parameter(const LocationAnalysis *locations, const Node *name)
{
    const Symbol *symbol = local_symbol(name);
    const Node *parameter =
        symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;
    const Node *function = frame_of(name)->node;
    Module *module = name->scope->module;

    return parameter && parameter->kind == N_PARAMETER && !parameter->kids[1] &&
           !parameter->kids[2] && location_at(locations, name).kinds == H_NUMBER &&
           function->kind == N_FUNCTION && *function->kids[TARGET]->name != '_' &&
           !works_when_run(module) && module_test(module, speaks_of_arrays) &&
           !closed_calls(function).count;
}

bool may_be_unseen_values(const LocationAnalysis *locations, const Node *node)
{
    node = without_wrappers(node);
    const Node *value = earlier_value(node);

    if (node->kind == N_BINARY || node->kind == N_UNARY) {
        each_child(operand, node, 0)
            if (may_be_unseen_values(locations, operand))
                return true;
        return false;
    }
    if (node->kind == N_STARRED)
        return may_be_unseen_values(locations, node->kids[0]);
    return (may_be_unseen_array(locations, node) || is_public_parameter(locations, node)) &&
           !is_ever(node, is_used_singly) &&
           (!node_is(value, N_BINARY) || may_be_unseen_values(locations, value));
}

bool has_unseen_index(const LocationAnalysis *locations, const Node *subscript)
{
    each_child(index, subscript, 1)
        if (may_be_unseen_values(locations, index) && !is_mask(index))
            return true;
    return false;
}

bool is_unseen_total(const LocationAnalysis *locations, const Node *node)
{
    const Node *call = earlier_value(node) ? earlier_value(node) : node;

    if (call->kind != N_CALL)
        return false;
    const Node *method = call->kids[0];
    if (call->count == 4 && text_equal(helper_named_by(method), "helper._method"))
        return call->kids[2]->kind == N_NAME &&
               helper_row(call->kids[2]->name + 1)->result == AS_REDUCTION;
    return call->count == 1 && method->kind == N_ATTRIBUTE &&
           api_method(method->name, NULL)->result == AS_REDUCTION &&
           may_be_unseen_array(locations, method->kids[0]);
}
