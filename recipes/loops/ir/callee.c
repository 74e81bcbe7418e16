/* Which definition a call certainly runs. */
#include "recipes/common/conditions.h"
#include "recipes/loops/idioms/idiom.h"
#include "rewrite/analysis/project.h"

static const Node *function_held_by(const Node *node, int depth);

/* The one function that every caller gives for it. */
static const Node *function_given(const Node *parameter, int depth)
{
    const Node *owner = parameter->parent->parent, *found = NULL;
    NodeList callers = owner->kind == N_FUNCTION ? closed_calls(owner) : (NodeList){0};

    vec_each(call, callers) {
        Node **given = arguments_to(*call, owner);
        const Node *argument = given ? given[node_index(parameter)] : NULL;
        const Node *function = argument ? function_held_by(argument, depth - 1) : NULL;
        if (!function || (found && found != function) ||
            function->scope->module != owner->scope->module)
            return NULL;
        found = function;
    }
    return found;
}

static const Node *function_held_by(const Node *node, int depth)
{
    Symbol *symbol = node->kind == N_NAME ? node->symbol : NULL;

    /* One that is made elsewhere may hold the variables of another call. */
    if (node->kind == N_LAMBDA)
        return node->scope->parent ? NULL : node;
    if (!depth || !symbol || symbol->bindings.count != 1 || symbol->may_be_replaced ||
        !is_confined(symbol))
        return NULL;
    const Node *binding = symbol->bindings.items[0], *owner = binding->parent;
    if (owner->kind == N_PARAMETER)
        return function_given(owner, depth);
    if (owner->kind == N_FUNCTION)
        return symbol->scope->parent ? NULL : function_named_by(node);
    bool is_lambda = assignment_target(owner) == binding && owner->kids[0]->kind == N_LAMBDA;
    return is_lambda && !may_be_undefined(node, node) ? owner->kids[0] : NULL;
}

static const Node *method_called(const Node *call)
{
    const Node *called = call->kids[0];

    if (!map_get(&call->scope->module->functions, called->name) || !is_reference(called) ||
        !callee_of(call)->receiver)
        return NULL;
    const Node *method = sure_invocation(call).function;
    return method && method->scope->module == call->scope->module && !method->kids[DECORATORS] &&
                   !scope_inside(method)->suspends && value_of(called->kids[0]).class
               ? method
               : NULL;
}

/* All that is followed in another file: arithmetic and branches on numbers. */
static bool is_formula(const Node *function, int depth)
{
    if (!depth || function->kids[DECORATORS] || scope_inside(function)->suspends)
        return false;
    each_node(node, tree_of(function), function->kids[BODY]) {
        if (node->kind == N_SUBSCRIPT || node->kind == N_COMPREHENSION || node->kind == N_LAMBDA ||
            node_is_loop(node) || (node->kind == N_ATTRIBUTE && !qualified_name(node)))
            return false;
        if (node->kind != N_CALL)
            continue;
        const Callee *callee = callee_of(node);
        if (callee->function ? !is_formula(callee->function, depth - 1)
                             : !callee->api || (callee->effects & ~SHARES) || calls(node, PY_LEN))
            return false;
    }
    return true;
}

static const Node *imported_function(const Node *call)
{
    enum { MAX_DEPTH = 3 };
    const Node *function = is_script(call->scope->module) ? sure_invocation(call).function : NULL;

    return node_is(function, N_FUNCTION) && !function->scope->parent &&
                   is_formula(function, MAX_DEPTH)
               ? function
               : NULL;
}

const Node *helper_called(const Node *call)
{
    enum { MAX_HANDOVERS = 4 };
    const Node *called = call->kids[0];

    /* A guard sees to a helper that may be patched. */
    if (callee_of(call)->function)
        return (may_be_patched(called) ? invocation_of(call, NULL) : sure_invocation(call)).function
                   ? callee_of(call)->function
                   : NULL;
    if (qualified_name(called))
        return row_of(call)->id ? NULL : imported_function(call);
    if (called->kind == N_ATTRIBUTE)
        return method_called(call);
    if (callee_of(call)->api)
        return NULL;
    const Node *cached = cached_function(call);
    return cached ? cached : function_held_by(called, MAX_HANDOVERS);
}
