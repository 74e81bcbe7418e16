#include "verify/changes/specimens.h"

#include "verify/changes/lone_parts.h"
#include "verify/changes/nodes.h"

enum { FARTHEST_TEST = 3 /* assignments away */ };

static bool has_value(const Node *node)
{
    const Node *parent = node->parent;

    if (node->kind < N_NAME || (node->flags & IS_STORE) || parent->kind == N_EXPRESSION ||
        (parent->kind == N_CALL && node == parent->kids[0]))
        return false;
    return node->kind != N_SLICE && node->kind != N_STARRED && node->kind != N_STRING &&
           node->kind != N_NONE && node->kind != N_ELLIPSIS && node->kind != N_LAMBDA;
}

/* A sum hides nothing, and may have thousands of terms. */
static bool is_partial_sum(const Node *node)
{
    return is_sum(node) && is_sum(node->parent);
}

/* A value that is stored through a mask is hidden by it, as an arm of `where` is by its test. */
static const Node *outer_expression(const Node *node)
{
    const Node *at = node->parent;

    for (; !node_is_statement(at); at = at->parent) {
        if (at->kind == N_LAMBDA || (at->flags & IS_STORE))
            return NULL;
        if (has_value(at) && !is_partial_sum(at))
            return at;
    }
    const Node *target = node == statement_value(at) ? assignment_target(at) : NULL;
    const Node *index = target && target->kind == N_SUBSCRIPT ? target->kids[1] : NULL;
    return node_is(index, N_COMPARE) ? index : NULL;
}

static bool feeds_test(const Node *statement, int reach)
{
    NodeList stores = statement_stores(statement);

    vec_each(target, stores) {
        const Symbol *symbol = (*target)->kind == N_NAME ? local_symbol(*target) : NULL;
        NodeList mentions = symbol ? symbol->mentions : (NodeList){0};
        vec_each(mention, mentions) {
            const Node *at = *mention;
            while (!node_is_statement(at) && at->kind != N_COMPARE)
                at = at->parent;
            bool is_passed_on = reach > 1 && at != statement && !((*mention)->flags & IS_STORE) &&
                                node_is(assignment_target(at), N_NAME);
            if (at->kind == N_COMPARE || (is_passed_on && feeds_test(at, reach - 1)))
                return true;
        }
    }
    return false;
}

static Specimen *new_specimen(Specimens *self, SpecimenKind kind, NodeList parts, unsigned flags)
{
    Specimen *specimen = arena_one(self->arena, Specimen);

    *specimen = (Specimen){kind, self->side, self->all.count, parts, flags, NULL};
    vec_push(self->arena, &self->all, specimen);
    return specimen;
}

static Specimen *specimen_for(Specimens *self, SpecimenKind kind, const Node *node, unsigned flags)
{
    const char *key = text_format(self->arena, "%d %d %u %s", self->side, kind, flags,
                                  mark_name(self->arena, node));
    Specimen *specimen = map_get(&self->known, key);
    NodeList parts = {0};

    if (specimen)
        return specimen;
    for (uint32_t i = 0; i < (kind == SPECIMEN_TIE ? 2U : 1U); i++)
        vec_push(self->arena, &parts, kind == SPECIMEN_TIE ? node->kids[i] : (Node *)node);
    specimen = new_specimen(self, kind, parts, flags);
    map_put(self->arena, &self->known, key, specimen);
    const Node *outer = kind == SPECIMEN_EXPRESSION ? outer_expression(node) : NULL;
    if (outer)
        specimen->outer = specimen_for(self, kind, outer, flags & FEEDS_TEST);
    return specimen;
}

static void add_to_change(Specimens *self, Specimen *specimen)
{
    vec_each(known, *self->current)
        if (*known == specimen)
            return;
    vec_push(self->arena, self->current, specimen);
}

/* Such a call is meant to ignore most changes to its input. */
static bool is_discrete(const Api *row)
{
    return row->dtype == TO_BOOL || row->dtype == TO_INDEX || row->kinds == K_BOOL ||
           (row->traits & FN_ROUNDS) || row->id == NP_SIGN;
}

/* The call around it, if that would rightly hide any disturbance; or else itself. */
static const Node *telling_whole(const Node *node)
{
    const Node *input = node->parent->kind == N_COMPREHENSION ? node->parent : node;
    bool is_receiver = input->parent->kind == N_ATTRIBUTE;
    const Node *call = is_receiver ? input->parent->parent : input->parent;
    int64_t length;

    if (call->kind != N_CALL || (is_receiver && call->kids[0] != input->parent))
        return node;
    const Api *row = called_row(call);
    /* NumPy takes any negative length for -1. */
    if (is_number(node))
        return row->result == AS_RESHAPE && node_integer(tree_of(node), node, &length) && length < 0
                   ? call
                   : node;
    return is_discrete(row) && (is_receiver || input == call->kids[1]) ? telling_whole(call) : node;
}

/* As `x[0]` in `x[1] - x[0]`. Grids start at zero, and that hides no factor. */
static bool is_origin(const Node *node)
{
    const Node *parent = node->parent;
    int64_t index;

    return node->kind == N_SUBSCRIPT && node->count == 2 &&
           node_integer(tree_of(node), node->kids[1], &index) && index == 0 &&
           parent->kind == N_BINARY && parent->op == OP_SUBTRACT && parent->kids[1] == node;
}

void specimens_add(Specimens *self, const Node *expression, unsigned flags)
{
    expression = telling_whole(expression);
    if (!has_value(expression))
        return;
    if (is_number(expression) || is_origin(expression))
        flags |= MOVES_ZEROS;
    if (!(flags & MAY_BE_BOUND) && feeds_test(node_statement((Node *)expression), FARTHEST_TEST))
        flags |= FEEDS_TEST;
    add_to_change(self, specimen_for(self, SPECIMEN_EXPRESSION, expression, flags));
}

void specimens_add_together(Specimens *self, NodeList expressions)
{
    NodeList parts = {0};

    vec_each(expression, expressions)
        if (has_value(*expression))
            vec_push(self->arena, &parts, *expression);
    if (parts.count == 1)
        specimens_add(self, parts.items[0], MOVES_ZEROS);
    else if (parts.count)
        add_to_change(self, new_specimen(self, SPECIMEN_EXPRESSION, parts, MOVES_ZEROS));
}

void specimens_add_check(Specimens *self, SpecimenKind kind, const Node *node)
{
    add_to_change(self, specimen_for(self, kind, node, 0));
}
