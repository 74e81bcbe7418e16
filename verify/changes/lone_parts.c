#include "verify/changes/lone_parts.h"

#include "verify/changes/canonical.h"
#include "verify/changes/nodes.h"

/* Generated code may have thousands, and each costs a trial. */
enum { MOST_TERMS = 24 };

typedef struct {
    Specimens *specimens;
    const StringSet *known;
    int terms;
} TermFinder;

const Api *called_row(const Node *call)
{
    const Node *callee = call->kids[0];
    const char *dotted = qualified_name(callee);

    if (dotted && api_function(dotted)->id != NO_FUNCTION)
        return api_function(dotted);
    return callee->kind == N_ATTRIBUTE ? api_namesake(callee->name) : api_row(NO_FUNCTION);
}

bool is_choice(const Node *node)
{
    const Node *argument = node->parent->kind == N_KEYWORD ? node->parent : node;
    const Node *call = argument->parent;

    if (!node_is(call, N_CALL) || argument == call->kids[0])
        return false;
    const Api *row = called_row(call);
    int count = call_positional_count(call);
    uint32_t place = node_index(argument);
    if (argument != node)
        return row->id == NP_CLIP && text_among(argument->name, "min max a_min a_max");
    if (row->id == NP_WHERE)
        return place > 1;
    if (row->id == NP_CLIP)
        return place <= 3;
    return (row->traits & FN_EXTREME) && count > 1 &&
           (api_is_ufunc(row) ? place <= 2 : row->traits & FN_FOLDS);
}

bool reads_shape(const Node *node)
{
    if (node->kind == N_ATTRIBUTE)
        return member_traits(node->name) & MEMBER_DESCRIBES;
    if (node->kind != N_CALL)
        return node->kind == N_SUBSCRIPT && reads_shape(node->kids[0]);
    const Api *row = called_row(node);
    return (row->traits & FN_MEASURES) || row->result == AS_LIKE;
}

bool is_sum(const Node *node)
{
    return node->kind == N_BINARY && (node->op == OP_ADD || node->op == OP_SUBTRACT);
}

bool is_number(const Node *node)
{
    if (node->kind == N_UNARY)
        return node->op != OP_INVERT && is_number(node->kids[0]);
    return node->kind >= N_INT && node->kind <= N_IMAGINARY;
}

/* Then it fails only once, if at all, and that it matters is enough. */
static bool ends_loop(const Node *comparison)
{
    const Node *statement = node_statement((Node *)comparison);

    if (statement->kind != N_IF)
        return statement->kind == N_WHILE;
    const Node *body = statement->kids[BODY], *last = body->kids[body->count - 1];
    return node_loop(statement) && (last->kind == N_BREAK || last->kind == N_RETURN);
}

void lone_parts_add_comparison(Specimens *specimens, const Node *comparison)
{
    bool is_of_numbers = true;

    if (comparison->op >= OP_IN)
        return;
    each_child(operand, comparison, 0)
        is_of_numbers &= operand->kind != N_STRING && operand->kind != N_NONE;
    if (is_of_numbers && !ends_loop(comparison))
        specimens_add_check(specimens, SPECIMEN_COMPARISON, comparison);
    specimens_add(specimens, comparison, 0);
}

static bool within(TermFinder *self, const Node *node);

static bool is_known(const TermFinder *self, const Node *node)
{
    return !is_sum(node) && set_has(self->known, canonical_form(node));
}

static bool within_new(TermFinder *self, const Node *node)
{
    return !is_known(self, node) && within(self, node);
}

static bool add_term(TermFinder *self, const Node *node)
{
    if (is_known(self, node))
        return false;
    if (within(self, node))
        return true;
    if (is_sum(node) || node->kind == N_COMPARE || ++self->terms > MOST_TERMS)
        return false;
    specimens_add(self->specimens, node, 0);
    return true;
}

/* An arm that the other version has too may have been taken there. */
static void add_choice(TermFinder *self, const Node *node)
{
    bool is_read = node->kind != N_BINARY && node->kind != N_CALL;

    if (!within_new(self, node))
        specimens_add(self->specimens, node, MAY_BE_BOUND | (is_read ? MOVES_ZEROS : 0));
}

/* Other keywords are mostly options, which need not change the result. */
static bool within_call(TermFinder *self, const Node *call)
{
    const Node *callee = call->kids[0];
    bool found = false;

    if (called_row(call)->traits & (FN_COUNTS | FN_BLANK))
        return false;
    if (callee->kind == N_ATTRIBUTE)
        found = within_new(self, callee->kids[0]);
    each_child(argument, call, 1) {
        const Node *value = argument->kind == N_KEYWORD ? argument->kids[0] : argument;
        if (is_choice(value)) {
            add_choice(self, value);
            found = true;
        } else if (value == argument || text_equal(argument->name, "where")) {
            found |= within_new(self, value);
        }
    }
    return found;
}

static bool within_subscript(TermFinder *self, const Node *subscript)
{
    bool found = within_new(self, subscript->kids[0]);

    each_child(index, subscript, 1)
        if (index->kind == N_COMPARE || (index->kind == N_BINARY && index->op >= OP_BIT_AND))
            found |= within_new(self, index);
    return found;
}

static bool has_terms(const Node *node)
{
    switch (node->kind) {
    case N_BINARY:
        return is_sum(node) || (node->op >= OP_BIT_AND && node->op <= OP_BIT_XOR);
    case N_TUPLE:
        return node_is_statement(node->parent);
    default:
        return node->kind == N_CHOICE || node->kind == N_LAMBDA;
    }
}

static bool within(TermFinder *self, const Node *node)
{
    bool found = false;

    if (reads_shape(node))
        return false;
    switch (node->kind) {
    case N_CALL:
        return within_call(self, node);
    case N_SUBSCRIPT:
        return within_subscript(self, node);
    case N_COMPARE:
        lone_parts_add_comparison(self->specimens, node);
        return node->op < OP_IN;
    case N_COMPREHENSION:
        return within_new(self, node->kids[0]);
    default:
        each_child(child, node, node->kind == N_LAMBDA)
            found |= has_terms(node) ? add_term(self, child) : within_new(self, child);
        return found;
    }
}

bool lone_parts_add_within(Specimens *specimens, const Node *expression, const StringSet *known)
{
    return within_new(&(TermFinder){specimens, known, 0}, expression);
}

void lone_parts_add(Specimens *specimens, const Node *expression, const StringSet *known,
                    unsigned flags)
{
    if (!lone_parts_add_within(specimens, expression, known))
        specimens_add(specimens, expression, flags);
}
