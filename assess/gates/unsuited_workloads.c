/* Work that is written out by hand, with no library to give it away. */
#include "assess/gates/unsuited_workloads.h"

#include "assess/rules/heat.h"
#include "rewrite/analysis/calls.h"
#include "rewrite/library/python_names.h"

static bool calls_any(const Node *root, const char *names)
{
    each_node(node, tree_of(root), root)
        if (node->kind == N_CALL && text_among(node->kids[0]->name, names))
            return true;
    return false;
}

static bool parses_numbers(const Node *root)
{
    each_node(node, tree_of(root), root)
        if (row_of(node)->traits & FN_PARSES)
            return true;
    return false;
}

bool is_string_work(const Node *node)
{
    const Node *function = node->kind == N_CALL ? node->kids[0] : NULL;

    if (!node_is(function, N_ATTRIBUTE))
        return false;
    const char *dotted = qualified_name(function);
    if (dotted ? !text_starts_with(dotted, "re.") && !text_starts_with(dotted, "regex.")
               : !is_text_method(function->name))
        return false;
    const Node *statement = node_statement((Node *)node), *around = statement;
    while (node_loop(around))
        around = node_loop(around);
    if (around == statement && frame_of(node)->parent)
        around = frame_of(node)->node;
    return statement->kind != N_RAISE && statement->kind != N_ASSERT &&
           !(statement->kind == N_EXPRESSION && calls_any(statement, "print write info warn")) &&
           !parses_numbers(around);
}

/* A queue of other things, such as intervals to refine, has no neighbours to look up. */
static bool visits_neighbours(const Node *search, const Node *inner)
{
    if (inner->kids[HEAD]->kind == N_TUPLE || inner->kids[HEAD]->kind == N_LIST)
        return false;
    each_node(name, tree_of(inner), inner->kids[HEAD])
        for (size_t i = 0; name->symbol && i < name->symbol->bindings.count; i++) {
            const Node *statement = node_statement(name->symbol->bindings.items[i]);
            if (statement->kind == N_ASSIGN && node_loop(statement) == search &&
                calls_any(statement, "popleft heappop pop"))
                return true;
        }
    return false;
}

static bool adds_to_queue(const Node *search, const Node *inner)
{
    each_node(call, tree_of(inner), inner) {
        if (call->kind != N_CALL || !text_among(call->kids[0]->name, "append heappush"))
            continue;
        const Node *queue = api_argument(call, 0, NULL);
        if (queue && queue->symbol && mentions_symbol(search->kids[HEAD], queue->symbol))
            return true;
    }
    return false;
}

bool is_graph_search(const Node *loop)
{
    if (loop->kind != N_WHILE)
        return false;
    each_node(inner, tree_of(loop), loop)
        if (inner->kind == N_FOR && adds_to_queue(loop, inner) &&
            (visits_neighbours(loop, inner) || calls_any(loop, "popleft")))
            return true;
    return false;
}

/* `a[i + offset]`, with that as its only index. */
static bool is_element_at(const Node *node, const Symbol *counter, int64_t *offset)
{
    const Node *index = node_is(node, N_SUBSCRIPT) && node->count == 2 ? node->kids[1] : NULL;

    *offset = 0;
    if (!node_is(index, N_BINARY))
        return index && index->symbol == counter;
    if ((index->op != OP_ADD && index->op != OP_SUBTRACT) || index->kids[0]->symbol != counter ||
        !node_integer(tree_of(node), index->kids[1], offset))
        return false;
    *offset = index->op == OP_ADD ? *offset : -*offset;
    return true;
}

/* `x[i] = x[i - 1] + y[i]` is np.cumsum. */
static bool is_running_total(const Node *store, const Node *read)
{
    const Node *value = store->parent->kids[0];

    return read->parent == value && value->kind == N_BINARY && value->op == OP_ADD &&
           store->parent->parent->count == 1;
}

/* Reading both neighbours is a sweep of a relaxation, which a stencil can replace. */
static bool reads_own_past(const Node *loop, const Node *store, int64_t stored_at)
{
    const Symbol *counter = loop->kids[TARGET]->symbol;
    bool below = false, above = false;

    each_node(read, tree_of(loop), loop->kids[BODY]) {
        int64_t offset;
        if ((read->flags & IS_STORE) || !is_element_at(read, counter, &offset) ||
            !node_equal(tree_of(loop), read->kids[0], store->kids[0]) ||
            is_running_total(store, read))
            continue;
        below |= offset < stored_at;
        above |= offset > stored_at;
    }
    const Node *range = loop->kids[HEAD];
    bool descends = text_equal(range->kids[0]->name, "reversed") ||
                    node_is(call_argument(range, 2, NULL), N_UNARY);
    return descends ? above && !below : below && !above;
}

/* `s = a * s + x[i]`, and then `y[i] = s`. */
static bool stores_carried_number(const Node *loop, const Node *store)
{
    const Node *stored = store->parent->kids[0];

    if (stored->kind != N_NAME || !stored->symbol || holds_array(stored))
        return false;
    vec_each(binding, stored->symbol->bindings) {
        const Node *statement = (*binding)->parent;
        if (!node_contains(loop, statement) || assignment_target(statement) != *binding)
            continue;
        const Node *value = statement->kids[0];
        bool only_adds = value->kind == N_BINARY && value->op == OP_ADD &&
                         value->kids[0]->symbol == stored->symbol &&
                         !mentions_symbol(value->kids[1], stored->symbol);
        /* The first assignment of a pass decides whether anything is carried into it. */
        return value->kind == N_BINARY && !only_adds && mentions_symbol(value, stored->symbol);
    }
    return false;
}

bool is_recurrence(const Node *loop)
{
    if (loop->kind != N_FOR || loop->kids[HEAD]->kind != N_CALL)
        return false;
    const Node *target = loop->kids[TARGET];
    const Symbol *counter =
        (target->kind == N_TUPLE && target->count ? target->kids[0] : target)->symbol;
    each_node(store, tree_of(loop), loop->kids[BODY]) {
        int64_t offset;
        if (!counter || assignment_target(store->parent) != store || node_loop(store) != loop ||
            !is_element_at(store, counter, &offset))
            continue;
        /* The same steps over whole rows are a simulation, and fine. */
        if (passes_of(loop)->over != OVER_CELLS && guess_of(store->kids[0]).rank != 1)
            continue;
        /* Many such sequences, one after another, can be advanced side by side. */
        if (reads_own_past(loop, store, offset) || stores_carried_number(loop, store))
            return !piecemeal_loop_around(loop);
    }
    return false;
}
