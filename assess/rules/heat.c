#include "assess/rules/heat.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/likely/guess.h"

enum { MAX_CALL_DEPTH = 16 };

/* How far to follow calls back. */
typedef struct {
    int depth;
    bool other_files;
} Reach;

static bool changes_arrays(const Node *statement)
{
    each_node(node, tree_of(statement), statement) {
        if (node->kind == N_CALL && node->parent->kind == N_EXPRESSION &&
            (callee_of(node)->function || call_argument(node, -1, "out")))
            return true;
        bool keeps_copy = node->parent->kind == N_ASSIGN && node->kind == N_NAME &&
                          numpy_row_of(node->parent->kids[0])->id == NP_COPY;
        if ((node->flags & IS_STORE) && !keeps_copy &&
            holds_data(node->kind == N_SUBSCRIPT ? node->kids[0] : node))
            return true;
    }
    return false;
}

/* Each pass takes many steps in a loop of its own, and then only looks at where they led. That is
 * another way to write `if step % 100 == 0`. */
static bool counts_off_steps(const Node *loop)
{
    size_t runs = 0;

    if (!node_is_loop(loop) || passes_of(loop)->over >= OVER_CELLS)
        return false;
    each_child(statement, loop->kids[BODY], 0) {
        if (statement->kind == N_FOR && passes_of(statement)->over == OVER_STEPS)
            runs++;
        else if (changes_arrays(statement))
            return false;
    }
    return runs == 1;
}

/* `while is_singular(a): a = rng.random(shape)` nearly always ends at once. */
static bool only_draws_again(const Node *loop)
{
    const Node *body = loop->kind == N_WHILE ? loop->kids[BODY] : NULL;
    const Node *target = body && body->count == 1 ? assignment_target(body->kids[0]) : NULL;

    return target && is_draw(body->kids[0]->kids[0]) &&
           mentions_reference(loop->kids[HEAD], target);
}

/* By custom these hold one item for each argument, axis or variable. */
static bool lists_parts(const Node *iterable)
{
    while ((row_of(iterable)->traits & FN_PAIRS || row_of(iterable)->id == PY_REVERSED) &&
           iterable->count > 1)
        iterable = iterable->kids[1];
    if (iterable->kind == N_SUBSCRIPT && iterable->count == 2 && iterable->kids[1]->kind == N_SLICE)
        iterable = iterable->kids[0];
    return !holds_array(iterable) &&
           text_among(
               iterable->name,
               "names keys variables constraints args arrays operands samples points index sigmas");
}

/* The directions of a stencil, or the variables of a state by name. */
static bool spells_out_parts(const Node *loop)
{
    int64_t count;

    if (loop->kind != N_FOR || passes_of(loop)->over >= OVER_CELLS)
        return false;
    const Node *iterable = loop->kids[HEAD], *item = loop->kids[TARGET];
    if (lists_parts(iterable))
        return true;
    if (passes_of(loop)->over != OVER_OTHER)
        return false;
    if (!is_counting(iterable))
        return text_among(item->name, "name key var field label arg param option");
    return iterable->kind == N_CALL && iterable->count == 2 && item->symbol &&
           node_integer(tree_of(loop), iterable->kids[1], &count) && count <= SHORT_LENGTH &&
           mentions_symbol(loop->kids[BODY], item->symbol);
}

/* `for _ in range(3)` repeats a step, where `for axis in range(3)` spells three out. */
static bool repeats(const Node *loop)
{
    if (passes_of(loop)->over != OVER_FEW)
        return !counts_off_steps(loop) && !only_draws_again(loop) && !spells_out_parts(loop);
    const Symbol *counter = loop->kind == N_FOR ? loop->kids[TARGET]->symbol : NULL;
    return counter && row_of(loop->kids[HEAD])->id == PY_RANGE &&
           !mentions_symbol(loop->kids[BODY], counter);
}

/* Next to a time loop of its own, the rest of a function is set-up. */
static bool has_time_loop(const Node *function)
{
    vec_each(loop, scope_inside(function)->loops)
        if (passes_of(*loop)->over == OVER_STEPS)
            return true;
    return false;
}

/* Unlike an inner solver, it is given no array, and what it makes is its result. */
static bool is_whole_simulation(const Node *call)
{
    const Node *function = callee_of(call)->function;

    if (!function || function->kind != N_FUNCTION || call->kids[0]->kind != N_NAME ||
        call->parent->kind == N_EXPRESSION || !has_time_loop(function))
        return false;
    each_child(parameter, function->kids[HEAD], 0)
        if (parameter->kind == N_PARAMETER && holds_array(parameter->kids[0]))
            return false;
    return true;
}

static bool runs_simulation(const Node *function)
{
    each_node(node, tree_of(function), function->kids[BODY])
        if (node->kind == N_CALL && frame_of(node)->node == function && is_whole_simulation(node))
            return true;
    return has_time_loop(function);
}

/* `self.solve_pressure()` in a counted loop takes one simulation further, and starts none. */
static bool advances_object(const Node *loop, const Node *call)
{
    const Node *root = call->kids[0];

    if (loop->kind != N_FOR || !is_counting(loop->kids[HEAD]) || root->kind != N_ATTRIBUTE)
        return false;
    while (root->kind == N_ATTRIBUTE)
        root = root->kids[0];
    return root->symbol && !qualified_name(root) && !binds_symbol(loop, root->symbol);
}

/* A loop over cases, each of which is a whole simulation. The rest of what it calls is set-up. */
static bool is_sweep(const Node *loop)
{
    if (loop->kind == N_CALL || passes_of(loop)->over != OVER_OTHER || loop->kind == N_WHILE)
        return false;
    each_node(node, tree_of(loop), loop) {
        const char *name = node->kind == N_CALL ? node->kids[0]->name : NULL;
        const NodeList *named = name ? map_get(&loop->scope->module->functions, name) : NULL;
        if (named && has_time_loop(named->items[0]) && !advances_object(loop, node))
            return true;
    }
    return false;
}

bool is_surely_long(const Node *loop)
{
    if (loop->kind == N_CALL || loop->kind == N_WHILE || passes_of(loop)->over != OVER_OTHER)
        return true;
    const Node *iterable = iterable_of(loop);
    while ((row_of(iterable)->traits & FN_PAIRS || row_of(iterable)->id == PY_REVERSED) &&
           iterable->count > 1)
        iterable = iterable->kids[1];
    Form form = guess_of(iterable).form;
    return form == FORM_ARRAY || form == FORM_ARRAYS || is_counting(iterable);
}

static Heat heat_within(const Node *node, Reach reach);

static Heat heat_of_calls(NodeList calls, Reach reach)
{
    vec_each(call, calls) {
        if (is_compiled(*call))
            continue;
        const Node *loop = heat_within(*call, reach).loop;
        if (loop && !is_sweep(loop) && is_surely_long(loop))
            return (Heat){loop, *call};
    }
    return (Heat){0};
}

/* `rk4(slope, u)`, where `rk4` calls its parameter again and again. */
static Heat heat_as_argument(const Node *mention, Reach reach)
{
    const Node *call =
        mention->parent->kind == N_KEYWORD ? mention->parent->parent : mention->parent;
    const Node *taker =
        call->kind == N_CALL && call->kids[0] != mention ? callee_of(call)->function : NULL;

    if (calls_function(call, "matplotlib.animation", "FuncAnimation") &&
        call_argument(call, 1, "func") == mention)
        return (Heat){call, call};
    for (uint32_t i = 0; taker && i < taker->kids[HEAD]->count; i++) {
        if (argument_for(call, taker, i) != mention)
            continue;
        vec_each(use, taker->kids[HEAD]->kids[i]->kids[0]->symbol->mentions) {
            const Node *inner = (*use)->parent;
            const Node *loop = inner->kind == N_CALL && inner->kids[0] == *use
                                   ? heat_within(inner, reach).loop
                                   : NULL;
            if (loop)
                return (Heat){loop, inner};
        }
    }
    return (Heat){0};
}

static Heat heat_of_function(const Node *function, Reach reach)
{
    Module *module = function->scope->module;
    const Symbol *symbol = function->kids[TARGET]->symbol;
    size_t place = 2 * (size_t)function->id + reach.other_files;

    if (!module->heats)
        module->heats = arena_array(module->arena, Heat *, 2 * module->tree->nodes.count);
    if (module->heats[place])
        return *module->heats[place];
    Heat *heat = module->heats[place] = arena_one(module->arena, Heat);
    if (!reach.depth-- || runs_simulation(function))
        return *heat;
    *heat = heat_of_calls(near_calls_of(function), reach);
    for (size_t i = 0; !heat->loop && symbol && i < symbol->mentions.count; i++)
        *heat = heat_as_argument(symbol->mentions.items[i], reach);
    CallSearch search = far_search(function);
    search.among.needs_loop = true;
    for (NodeList calls;
         !heat->loop && reach.other_files && (calls = far_calls_up_to(&search, 1)).count;)
        *heat = heat_of_calls(calls, reach);
    return *heat;
}

static Heat heat_within(const Node *node, Reach reach)
{
    const Node *function = frame_of(node)->node, *loop = loop_around(node);
    bool breaks = false, returns = false, branches = false;

    /* A test's loops are over its cases, and its callbacks see a few points. */
    if (function->kind == N_FUNCTION
            ? is_test(function->scope->module->path) || is_in_test(function)
            : !loop)
        return (Heat){0};
    for (const Node *at = node; at != function; at = node_above(at)) {
        const Node *parent = at->parent;
        if (is_cold_part(at))
            return (Heat){0};
        branches |= parent->kind == N_IF && at != parent->kids[HEAD];
        breaks |= parent->kind == N_BLOCK && last_kind(parent) == N_BREAK;
        returns |= parent->kind == N_BLOCK && last_kind(parent) == N_RETURN;
        if (parent != loop)
            continue;
        if (!breaks && !returns && repeats(loop))
            return (Heat){loop, NULL};
        breaks = false;
        loop = loop_around(loop);
    }
    Heat heat = function->kind == N_FUNCTION ? heat_of_function(function, reach) : (Heat){0};
    /* A function that other files share has branches for all of them. */
    return heat.loop && branches && heat.loop->scope->module != node->scope->module ? (Heat){0}
                                                                                    : heat;
}

Heat heat_of(const Node *node)
{
    return heat_within(node, (Reach){MAX_CALL_DEPTH, true});
}

bool is_repeated(const Node *node)
{
    return heat_of(node).loop != NULL;
}

Heat nearby_heat_of(const Node *node)
{
    return heat_within(node, (Reach){MAX_CALL_DEPTH, false});
}

bool is_repeated_nearby(const Node *node)
{
    return nearby_heat_of(node).loop != NULL;
}
