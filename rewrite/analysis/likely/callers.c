/* The calls of a function that a rule may believe in. */
#include "rewrite/analysis/likely/guess.h"

#include "rewrite/analysis/project.h"

enum { MAX_BASES = 4 };

static bool is_method(const Node *function)
{
    return function->scope->node->kind == N_CLASS;
}

static bool derives_from(const Node *class, const Node *ancestor, int depth)
{
    if (class == ancestor)
        return true;
    if (!depth || class->kind != N_CLASS || !class->kids[HEAD])
        return false;
    each_node(base, tree_of(class), class->kids[HEAD])
        if (base->symbol && base->symbol->bindings.count &&
            derives_from(base->symbol->bindings.items[0]->parent, ancestor, depth - 1))
            return true;
    return false;
}

/* Two classes of one file share no methods just because they have a base in common. */
static bool are_siblings(const Node *a, const Node *b)
{
    return a->kind == N_CLASS && a->kids[HEAD] && b->kids[HEAD] && !derives_from(a, b, MAX_BASES) &&
           !derives_from(b, a, MAX_BASES);
}

/* By its name alone, `x.update()` would be a call of every class's `update`. */
static bool is_own_call(const Node *call, const Node *function)
{
    const Node *callee = call->kids[0];

    if (!is_method(function) || callee->kind != N_ATTRIBUTE || text_equal(callee->name, "__init__"))
        return true;
    const Module *module = call->scope->module;
    const char *class_name = function->scope->node->kids[TARGET]->name;
    const NodeList *namesakes = map_get(&module->functions, callee->name);
    bool is_near = module == function->scope->module;
    if (!is_near && namesakes)
        return false;
    if (text_equal(callee->kids[0]->name, "self")) {
        const Scope *class = frame_of(call)->parent;
        if (class && is_near && are_siblings(class->node, function->scope->node))
            return false;
        return !class || class == function->scope || !map_get(&class->symbols, callee->name);
    }
    const Node *made = sole_value(callee->kids[0]);
    if (node_is(made, N_CALL) && text_equal(made->kids[0]->name, class_name))
        return true;
    return (!is_near || namesakes->count == 1) && !qualified_name(callee) &&
           !api_is_complete(api_method(callee->name, NULL)) &&
           !text_among(callee->name, "get pop add keys items values write read close index count");
}

NodeList near_calls_of(const Node *function)
{
    const char *name = function->kids[TARGET]->name;
    const Node *named =
        is_method(function) && text_equal(name, "__init__") ? function->scope->node : function;
    const NodeList *calls = map_get(&function->scope->module->calls, named->kids[TARGET]->name);
    NodeList found = {0};

    for (size_t i = 0; calls && i < calls->count; i++) {
        Node *call = calls->items[i], *receiver;
        if (frame_of(call)->node != function && frame_of(call)->parent != scope_inside(function) &&
            may_call(call, function, &receiver) && is_own_call(call, function))
            vec_push(arena_of(function), &found, call);
    }
    return found;
}

bool is_test(const char *path)
{
    return is_test_file(path);
}

bool is_in_test(const Node *node)
{
    for (const Node *at = node->parent; at; at = at->parent)
        if (at->kind == N_FUNCTION && (text_starts_with(at->kids[TARGET]->name, "test_") ||
                                       is_test(node->scope->module->path)))
            return true;
    return false;
}

CallSearch far_search(const Node *function)
{
    const char *class = is_method(function) ? function->scope->node->kids[TARGET]->name : NULL;

    return (CallSearch){.function = function, .among = {.is_rough = true, .needs_word = class}};
}

NodeList far_calls_up_to(CallSearch *search, size_t enough)
{
    NodeList all = {0}, found = {0};

    for (size_t i = 0; found.count < enough && next_calls(search, &all);)
        for (; i < all.count; i++)
            if (is_own_call(all.items[i], search->function))
                vec_push(arena_of(search->function), &found, all.items[i]);
    return found;
}

NodeList far_calls_of(const Node *function, size_t enough)
{
    CallSearch search = far_search(function);

    return far_calls_up_to(&search, enough);
}

const Node *argument_for(const Node *call, const Node *function, uint32_t place)
{
    Node *receiver;

    may_call(call, function, &receiver);
    Node **given = match_arguments(call, receiver, function);
    return given && given[place] != receiver ? given[place] : NULL;
}
