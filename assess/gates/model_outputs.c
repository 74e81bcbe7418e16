/* Values that come from what a model or a sparse solver worked out. Ranking, counting and scoring
 * them is the tail of that library's work, however many lines it takes. */
#include "assess/gates/unsuited_workloads.h"

#include "rewrite/analysis/likely/guess.h"

enum { MOST_SOURCES = 8, MAX_DEPTH = 64 };
enum { UNASKED, NO_ANSWER, AN_ANSWER };

static bool is_answer(Origins *self, const Node *node, int depth);

static bool is_given_answer(Origins *self, const Node *parameter, int depth)
{
    const Node *function = parameter->parent->parent;
    NodeList calls = function->kind == N_FUNCTION ? near_calls_of(function) : (NodeList){0};

    for (size_t i = 0; i < calls.count && i < MOST_SOURCES; i++)
        if (is_answer(self, argument_for(calls.items[i], function, node_index(parameter)), depth))
            return true;
    return false;
}

static bool is_bound_to_answer(Origins *self, const Node *target, int depth)
{
    const Node *owner = target->parent;

    while (owner->kind == N_TUPLE || owner->kind == N_LIST)
        owner = owner->parent;
    if (owner->kind == N_PARAMETER)
        return is_given_answer(self, owner, depth);
    return (owner->kind == N_ASSIGN || owner->kind == N_FOR || owner->kind == N_CLAUSE) &&
           is_answer(self, owner->kids[0], depth);
}

static bool returns_answer(Origins *self, const Node *function, int depth)
{
    each_node(node, tree_of(function), function)
        if (node->kind == N_RETURN && node->count && is_answer(self, node->kids[0], depth))
            return true;
    return false;
}

/* What a transform gives is input to whatever follows, and so no answer. */
static bool gives_answer(Origins *self, const Node *node)
{
    WorkKind work = library_work_at(self, node);

    return work && is_heavy_library_work(node, work) &&
           !(node->kind == N_CALL && text_among(node->kids[0]->name, "fit fit_transform"));
}

static bool find_answer(Origins *self, const Node *node, int depth)
{
    /* Sizes say nothing of the values. */
    if ((node->kind == N_ATTRIBUTE && member_traits(node->name) & MEMBER_DESCRIBES) ||
        row_of(node)->id == PY_LEN)
        return false;
    if (gives_answer(self, node))
        return true;
    if (node->kind == N_CALL && callee_of(node)->function)
        return returns_answer(self, callee_of(node)->function, depth);
    for (size_t i = 0; node->symbol && i < node->symbol->bindings.count && i < MOST_SOURCES; i++)
        if (is_bound_to_answer(self, node->symbol->bindings.items[i], depth))
            return true;
    each_child(child, node, 0)
        if (is_answer(self, child, depth))
            return true;
    return false;
}

static bool is_answer(Origins *self, const Node *node, int depth)
{
    if (!node || node->scope->module != self->module || depth > MAX_DEPTH)
        return false;
    if (self->answers[node->id] == UNASKED) {
        self->answers[node->id] = NO_ANSWER;
        self->answers[node->id] = find_answer(self, node, depth + 1) ? AN_ANSWER : NO_ANSWER;
    }
    return self->answers[node->id] == AN_ANSWER;
}

bool uses_library_answer(Origins *self, const Node *root)
{
    if (self->imports_any && !self->answers)
        self->answers =
            arena_array(self->module->arena, unsigned char, self->module->tree->nodes.count);
    return self->imports_any && is_answer(self, root, 0);
}
