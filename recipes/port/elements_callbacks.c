/* RR-elements: a function that a host library calls over and over stays on NumPy, if it needs
 * nothing from the device. Its arrays would otherwise cross twice on every call.
 *
 *     def slope(t, y):          ->    def slope(t, y):  # stays on NumPy: a host library calls it
 *     solve_ivp(slope, ...)
 */
#include "recipes/port/elements.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/engine/proposal.h"

enum { MAX_FUNCTIONS = 16 };

static bool is_callback(const Node *mention)
{
    const Node *call =
        mention->parent->kind == N_KEYWORD ? mention->parent->parent : mention->parent;

    return call->kind == N_CALL && call->kids[0] != mention &&
           text_within(qualified_name(call->kids[0]), "scipy.integrate scipy.optimize");
}

static bool is_within_any(NodeList functions, const Node *node)
{
    vec_each(function, functions)
        if (node_contains(*function, node))
            return true;
    return false;
}

/* With the functions that it calls. False if it reads anything else but numbers and imports. */
static bool gather(const Node *function, NodeList *functions)
{
    if (is_within_any(*functions, function))
        return true;
    if (functions->count == MAX_FUNCTIONS || function->kids[DECORATORS] ||
        scope_inside(function)->suspends || !starts_line(function->kids[BODY]->kids[0]))
        return false;
    vec_push(arena_of(function), functions, (Node *)function);
    each_node(node, tree_of(function), function) {
        const char *dotted = qualified_name(node);
        if (node->kind == N_GLOBAL || node->kind == N_NONLOCAL || text_starts_with(dotted, ".") ||
            text_starts_with(dotted, "numpy.random"))
            return false;
        if (node->kind != N_NAME || node == function->kids[TARGET] ||
            (dotted && text_within(dotted, "numpy scipy math cmath builtins")) ||
            (node->symbol && node_contains(function, node->symbol->scope->node)))
            continue;
        const Node *called = function_named_by(node);
        if (called ? !gather(called, functions)
                   : !step_of(node) || guess_of(node).form != FORM_NUMBER)
            return false;
    }
    return true;
}

/* Any other call has its arrays converted, which is no matter outside of loops. */
static bool has_other_work(NodeList functions)
{
    vec_each(function, functions) {
        Symbol *symbol = (*function)->kids[TARGET]->symbol;
        if (!symbol->scope->parent && is_read_in_project(symbol))
            return true;
        vec_each(mention, symbol->mentions) {
            const Node *user = (*mention)->parent;
            if (user != *function && !is_callback(*mention) &&
                !is_within_any(functions, *mention) &&
                (user->kind != N_CALL || user->kids[0] != *mention || is_hot(*mention) ||
                 frame_of(user)->node->kind == N_LAMBDA))
                return true;
        }
    }
    return false;
}

void keep_callback_on_host(RecipeContext *context, const Node *function)
{
    const Symbol *symbol = function->kids[TARGET]->symbol;
    const Tree *tree = tree_of(function);
    NodeList functions = {0};
    bool is_handed_over = false;

    vec_each(mention, symbol->mentions)
        is_handed_over |= is_callback(*mention);
    if (!is_handed_over || symbol->bindings.count != 1 || !gather(function, &functions) ||
        has_other_work(functions))
        return;
    Rewrite *rw =
        propose(context, function, "keep `%s` on NumPy, since SciPy calls it", symbol->name);
    claim(rw, context->module);
    vec_each(each, functions) {
        uint32_t end = line_end(tree, (*each)->kids[TARGET]->span.end);
        if (!is_kept_on_host(*each))
            add_edit(rw, (Edit){.span = {end, end}, .text = "  " HOST_MARK});
    }
}
