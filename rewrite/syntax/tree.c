#include "rewrite/syntax/tree.h"

#include <string.h>

__extension__ const bool WORD_BYTES[256] = {
    ['0' ... '9'] = true, ['A' ... 'Z'] = true,   ['_'] = true,
    ['a' ... 'z'] = true, [0x80 ... 0xff] = true,
};

int tree_line(const Tree *self, uint32_t offset)
{
    size_t low = 0, high = self->line_starts.count;

    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (self->line_starts.items[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return (int)low + 1;
}

uint32_t tree_line_start(const Tree *self, uint32_t offset)
{
    return self->line_starts.items[tree_line(self, offset) - 1];
}

size_t tree_comment_from(const Tree *self, uint32_t offset)
{
    size_t low = 0, high = self->comments.count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (self->comments.items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *tree_text(const Tree *self, Span span)
{
    return text_slice(self->arena, self->text.data + span.start, span.end - span.start);
}

bool node_is_loop(const Node *self)
{
    return node_is(self, N_FOR) || node_is(self, N_WHILE);
}

bool node_is_statement(const Node *self)
{
    return self->kind >= N_EXPRESSION && self->kind <= N_CLASS;
}

Node *node_statement(Node *self)
{
    while (self->parent && !node_is_statement(self))
        self = node_above(self);
    return self;
}

uint32_t node_index(const Node *self)
{
    uint32_t index = 0;

    /* A block may be very long, and lacks no child. */
    for (uint32_t end = self->parent->count; self->parent->kind == N_BLOCK && end - index > 1;) {
        uint32_t middle = (index + end) / 2;
        if (self->parent->kids[middle]->id <= self->id)
            index = middle;
        else
            end = middle;
    }
    while (self->parent->kids[index] != self)
        index++;
    return index;
}

Node *node_sibling(const Node *self, int offset)
{
    int64_t index = (int64_t)node_index(self) + offset;

    return index >= 0 && index < self->parent->count ? self->parent->kids[index] : NULL;
}

Node *node_loop(const Node *self)
{
    for (; self->parent; self = node_above(self)) {
        Node *parent = self->parent;
        if (parent->kind == N_FUNCTION || parent->kind == N_LAMBDA || parent->kind == N_CLASS)
            return NULL;
        if (!node_is_loop(parent) || self == parent->kids[ELSE])
            continue;
        if (parent->kind == N_WHILE || self != parent->kids[HEAD])
            return parent;
    }
    return NULL;
}

size_t nodes_before(NodeList nodes, uint32_t id)
{
    size_t low = 0;

    for (size_t high = nodes.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (nodes.items[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

NodeList nodes_within(NodeList nodes, const Node *root)
{
    if (!root || !nodes.count)
        return (NodeList){0};
    size_t first = nodes_before(nodes, root->id);
    size_t count = nodes_before(nodes, root->last_id + 1) - first;
    return (NodeList){nodes.items + first, count, count};
}

static Bytes spelling(const Tree *tree, const Node *node)
{
    return (Bytes){tree->text.data + node->span.start, node->span.end - node->span.start};
}

bool node_equal(const Tree *tree, const Node *a, const Node *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || a->op != b->op || a->count != b->count ||
        ((a->flags ^ b->flags) & IS_TUPLE_INDEX))
        return false;
    if ((a->name || b->name) && !text_equal(a->name, b->name))
        return false;
    if ((a->kind >= N_INT && a->kind <= N_STRING) || (a->kind == N_COMPARE && a->count > 2))
        return bytes_equal(spelling(tree, a), spelling(tree, b));
    for (uint32_t i = 0; i < a->count; i++)
        if (!node_equal(tree, a->kids[i], b->kids[i]))
            return false;
    return true;
}

bool node_integer(const Tree *tree, const Node *self, int64_t *out)
{
    if (node_is(self, N_UNARY) && self->op == OP_SUBTRACT) {
        if (!node_integer(tree, self->kids[0], out))
            return false;
        *out = -*out;
        return true;
    }
    if (!node_is(self, N_INT))
        return false;
    /* Fifteen digits leave room for arithmetic on the result. */
    int64_t value = 0;
    Bytes digits = spelling(tree, self);
    for (size_t i = 0; i < digits.size; i++) {
        if (digits.data[i] == '_')
            continue;
        if (digits.data[i] < '0' || digits.data[i] > '9' || i >= 15)
            return false;
        value = 10 * value + (digits.data[i] - '0');
    }
    *out = value;
    return true;
}

Node *assignment_target(const Node *statement)
{
    bool plain = node_is(statement, N_ASSIGN) && statement->count == 2 &&
                 !(statement->flags & (IS_ANNOTATED | IS_MISREAD));

    return plain ? statement->kids[1] : NULL;
}

int call_positional_count(const Node *call)
{
    int count = 0;

    each_child(argument, call, 1)
        count += argument->kind != N_KEYWORD;
    return count;
}

Node *call_argument(const Node *call, int place, const char *keyword)
{
    each_child(argument, call, 1) {
        if (argument->kind != N_KEYWORD && place-- == 0)
            return argument;
        if (argument->kind == N_KEYWORD && text_equal(argument->name, keyword))
            return argument->kids[0];
    }
    return NULL;
}

bool call_has_splat(const Node *call)
{
    each_child(argument, call, 1)
        if (argument->kind == N_STARRED || (argument->kind == N_KEYWORD && !argument->name))
            return true;
    return false;
}

bool call_keywords_among(const Node *call, const char *allowed)
{
    each_child(argument, call, 1)
        if (argument->kind == N_KEYWORD && !text_among(argument->name, allowed))
            return false;
    return !call_has_splat(call);
}

const char *operator_text(Operator op)
{
    static const char *const spellings[OP_COUNT] = {
        "",  "+", "-",  "*", "/",  "//", "%",  "**", "@",      "&",  "|",      "^",   "<<", ">>",
        "~", "<", "<=", ">", ">=", "==", "!=", "in", "not in", "is", "is not", "and", "or",
    };

    return spellings[op];
}
