#include "rewrite/analysis/alteration.h"

#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/value_analysis.h"

/* Ids of nodes, both ends included. */
typedef struct {
    uint32_t first, last;
} Stretch;

static NodeList alterations_in(Scope *frame);

static bool may_alter(const Node *node)
{
    if (node->kind != N_CALL)
        return node->kind == N_YIELD || is_altering_target(node);
    const Callee *callee = callee_of(node);
    const Node *function =
        may_be_patched(node->kids[0]) ? NULL : invocation_of(node, NULL).function;
    if (function)
        return alterations_in(scope_inside(function)).count;
    /* A function of NumPy's runs other code only if it is given some. */
    return !callee->api &&
           (!text_within(qualified_name(node->kids[0]), "numpy") ||
            ((callee->row->traits & FN_CALLS_BACK) && callee->row->id != NP_VECTORIZE));
}

/* The places where a frame runs such code, or does so itself, in order. Mutual recursion
 * counts too. */
static NodeList alterations_in(Scope *frame)
{
    Arena *arena = frame->module->arena;
    NodeList found = {0};
    size_t own_calls = 0;

    if (frame->alterations)
        return *frame->alterations;
    frame->alterations = arena_one(arena, NodeList);
    vec_push(arena, frame->alterations, frame->node);
    each_node(node, frame->module->tree, frame->node)
        if (frame_of(node) == frame && may_alter(node)) {
            vec_push(arena, &found, node);
            own_calls += node->kind == N_CALL && callee_of(node)->function == frame->node &&
                         invocation_of(node, NULL).function && !may_be_patched(node->kids[0]);
        }
    found.count = found.count > own_calls ? found.count : 0;
    return *frame->alterations = found;
}

static bool hands_on(const Node *mention)
{
    const Node *user = mention->parent;

    if (mention->flags & IS_STORE) {
        const Node *value = assignment_target(user) ? user->kids[0] : NULL;
        const Callee *callee = node_is(value, N_CALL) ? callee_of(value) : NULL;
        return callee ? !callee->api || callee->out || (callee->effects & (SHARES | KEEPS))
                      : user->kind != N_UPDATE && !node_is(value, N_BINARY);
    }
    if (user->kind == N_ATTRIBUTE && member_traits(user->name))
        return is_altering_target(user) || is_altering_target(user->parent);
    if (user->kind == N_ATTRIBUTE || user->kind == N_KEYWORD)
        user = user->parent;
    if (user->kind == N_CALL)
        return !callee_of(user)->api || (callee_of(user)->effects & (SHARES | KEEPS | COLLECTS)) ||
               (callee_of(user)->out && user->parent->kind != N_EXPRESSION);
    return user->kind != N_BINARY && user->kind != N_UNARY && user->kind != N_COMPARE &&
           user->kind != N_SUBSCRIPT && user->kind != N_UPDATE && user->kind != N_FOR;
}

/* Whether the frame makes the array itself, and has given it no other name by then. */
static bool is_private(const Node *reference, Stretch stretch)
{
    const Symbol *symbol = local_symbol(reference);

    if (!symbol || symbol->captured || symbol->scope->dynamic || !symbol->scope->parent)
        return false;
    const Node *outermost = reference;
    for (const Node *loop = node_loop(reference); loop; loop = node_loop(loop))
        outermost = loop;
    vec_each(mention, symbol->mentions)
        if (((*mention)->id <= stretch.last || node_contains(outermost, *mention)) &&
            hands_on(*mention))
            return false;
    return true;
}

/* The place's own statement counts too, since `a + f(a)` uses `a` after the call. */
static uint32_t end_of(const Node *place, bool is_before)
{
    const Node *part = place;

    if (is_before)
        return place->id;
    while (!node_is_statement(part) &&
           !(node_is_statement(part->parent) && part->parent->kind >= N_IF))
        part = part->parent;
    return part->last_id;
}

/* `start` is the earliest node after which the value is in question. */
static bool is_altered_after(uint32_t start, const Node *reference, const Step *before)
{
    const Node *place = before && before->owner ? before->owner : reference;
    Stretch stretch = {start, end_of(place, place != reference)};
    NodeList alterations = alterations_in(frame_of(place));
    bool repeats = false;

    for (const Node *at = place->parent; at && at != frame_of(place)->node; at = at->parent) {
        if ((node_is_loop(at) || at->kind == N_COMPREHENSION) && at->id >= start) {
            stretch.last = at->last_id;
            repeats = true;
        }
    }
    for (size_t i = nodes_before(alterations, stretch.first);
         i < alterations.count && alterations.items[i]->id <= stretch.last; i++)
        if (repeats || !node_contains(alterations.items[i], place))
            return !is_private(reference, stretch);
    return false;
}

static bool has_alterations(const Module *module)
{
    vec_each(frame, module->frames)
        if (alterations_in(*frame).count)
            return true;
    return false;
}

bool may_be_altered(const Node *reference, const Step *before)
{
    Module *module = reference->scope->module;
    const Symbol *symbol = reference->symbol;
    const Node *place = before && before->owner ? before->owner : reference;

    if (!may_run_strange_code(module))
        return false;
    if (!symbol || symbol->scope->frame != frame_of(place))
        return module_test(module, has_alterations);
    if (!alterations_in(frame_of(place)).count)
        return false;
    NodeList bindings = possible_bindings(reference, before);
    uint32_t start = place->id;
    vec_each(binding, bindings) {
        const Node *origin = node_statement(*binding);
        /* One that comes later reaches the place round a loop. */
        if (origin->kind < N_IF && origin->last_id < place->id)
            origin = *binding;
        else if (origin->id > place->id || origin->kind < N_IF)
            origin = frame_of(place)->node;
        start = origin->id < start ? origin->id : start;
    }
    return is_altered_after(start, reference, before);
}

bool may_be_altered_since(const Node *first, const Node *reference, const Step *before)
{
    Module *module = reference->scope->module;

    return (module->alters_arrays || may_run_strange_code(module)) &&
           is_altered_after(first->id, reference, before);
}
