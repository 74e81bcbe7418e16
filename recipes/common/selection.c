#include "recipes/common/selection.h"

#include "recipes/common/operation.h"
#include "rewrite/facts/flow.h"

enum { MOST_FOLLOWED = 24 };

typedef struct {
    Rewrite *rewrite;
    const Node *loop;
    const char *sentence;
    NodeList followed; /* bindings */
} Search;

static void search(Search *self, const Node *node);

static Truth test_no_mask(const Case *self)
{
    Value index = self->values[0];
    Truth is_mask = truth_and(value_is_array(index), value_has_dtype(index, DT_BOOL));

    return is_mask == MAYBE ? MAYBE : truth_of(is_mask == NO);
}

/* np.nonzero gives a tuple. */
static bool may_hold_array(const Node *node)
{
    return value_is(value_of(node), K_ARRAY | K_TUPLE) != NO;
}

static bool varies(const Search *self, const Node *node)
{
    return first_to_change(steps_of_loop(self->loop), node) != NULL;
}

static void search_index(Search *self, const Node *index)
{
    if (index->kind == N_SLICE || !may_hold_array(index) || !varies(self, index))
        return;
    require_fact(self->rewrite,
                 (Fact){node_statement((Node *)index), OPERANDS(IN_PLACE(index)),
                        .test = test_no_mask, .role = FACT_VETO},
                 "%s", self->sentence);
    search(self, index);
}

static bool selects(const Node *call)
{
    return (is_call_to(call, "numpy", "where") && call->count == 2) ||
           is_call_to(call, "numpy",
                      "nonzero flatnonzero argwhere extract compress unique trim_zeros "
                      "intersect1d setdiff1d setxor1d union1d") ||
           (call->kids[0]->kind == N_ATTRIBUTE &&
            text_among(call->kids[0]->name, "nonzero compress"));
}

static void search_call(Search *self, const Node *call)
{
    const Node *function = call->kids[0];

    if (selects(call) && varies(self, call)) {
        doubt_unless_none(self->rewrite, call, "selects by value", "%s", self->sentence);
    } else if (is_call_to(call, "numpy", "array asarray copy where clip cumsum diff sort")) {
        each_child(argument, call, 1)
            search(self, argument);
    } else if (function->kind == N_ATTRIBUTE &&
               text_among(function->name, "copy astype ravel clip cumsum conj")) {
        search(self, function->kids[0]);
    }
}

static bool is_new(Search *self, Node *binding)
{
    vec_each(known, self->followed)
        if (*known == binding)
            return false;
    vec_push(arena_of(binding), &self->followed, binding);
    return true;
}

static void search_bindings(Search *self, const Node *name)
{
    NodeList bindings = name->symbol ? bindings_of(name) : (NodeList){0};

    vec_each(binding, bindings) {
        const Node *statement = node_statement(*binding);
        if (statement->kind == N_ASSIGN && node_contains(self->loop, statement) &&
            self->followed.count < MOST_FOLLOWED && is_new(self, *binding))
            search(self, statement->kids[0]);
    }
}

/* Follows only what passes its operands' length on. */
static void search(Search *self, const Node *node)
{
    Operation operation;

    if (!may_hold_array(node) || is_refuted(self->rewrite))
        return;
    if (match_operation(node, &operation)) {
        for (size_t i = 0; i < operation.count; i++)
            search(self, operation.operands[i]);
    } else if (node->kind == N_NAME) {
        search_bindings(self, node);
    } else if (node->kind == N_CALL) {
        search_call(self, node);
    } else if (node->kind == N_SUBSCRIPT) {
        search(self, node->kids[0]);
        each_child(index, node, 1)
            search_index(self, index);
    } else if (node->kind == N_TUPLE) {
        each_child(item, node, 0)
            search(self, item);
    }
}

void require_no_selection(Rewrite *self, const Node *loop, const Node *array)
{
    const char *sentence = text_format(
        arena_of(array), "the length of `%s` does not depend on the data", brief_text(array));

    if (loop)
        search(&(Search){.rewrite = self, .loop = loop, .sentence = sentence}, array);
}
