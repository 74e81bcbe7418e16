#include "rewrite/syntax/packed.h"

#include "rewrite/syntax/limits.h"
#include "rewrite/syntax/names.h"

#include <stdlib.h>
#include <string.h>

/* A node is its kind, which of the rarer parts follow, its numbers, those parts, and its children.
 */
enum { ABSENT = 0xff };
enum { HAS_FLAGS = 1, HAS_PARENTHESES = 2, HAS_NAME = 4, OPERATOR_SHIFT = 3 };
_Static_assert(OP_COUNT << OPERATOR_SHIFT <= 256, "an operator fits beside the three bits");

typedef struct {
    Buffer out;
    uint32_t nodes, previous;
    Fault *fault;
} Packer;

static char *put_number(char *at, uint32_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    return at;
}

/* Differences wrap around, and the sign goes in the lowest bit. */
static char *put_difference(char *at, uint32_t difference)
{
    return put_number(at, (difference << 1) ^ (0 - (difference >> 31)));
}

static void pack_fields(Packer *self, const Node *node)
{
    bool has_parentheses = memcmp(&node->span, &node->outer, sizeof(Span)) != 0;
    char bytes[48], *at = bytes;

    *at++ = (char)node->kind;
    *at++ = (char)(node->op << OPERATOR_SHIFT | (node->flags ? HAS_FLAGS : 0) |
                   (has_parentheses ? HAS_PARENTHESES : 0) | (node->name ? HAS_NAME : 0));
    at = put_number(at, node->count);
    at = put_difference(at, node->span.start - self->previous);
    at = put_number(at, node->span.end - node->span.start);
    if (node->flags)
        at = put_number(at, node->flags);
    if (has_parentheses) {
        at = put_number(at, node->span.start - node->outer.start);
        at = put_number(at, node->outer.end - node->span.end);
    }
    if (node->name)
        at = mempcpy(at, &(const char *){name_kept(node->name)}, sizeof node->name);
    buffer_add(&self->out, bytes, (size_t)(at - bytes));
    self->previous = node->span.start;
}

static void pack_node(Packer *self, const Node *node, int depth)
{
    if (!node) {
        buffer_add(&self->out, &(char){(char)ABSENT}, 1);
        return;
    }
    self->nodes++;
    pack_fields(self, node);
    if (depth > MAX_DEPTH)
        fault_note(self->fault, TOO_DEEP, node->span.start);
    for (uint32_t i = 0; i < node->count && !self->fault->cause; i++)
        pack_node(self, node->kids[i], depth + 1);
}

Packed *pack(Arena *arena, const Node *node, uint32_t origin, Fault *fault)
{
    Packer self = {.out.arena = arena, .previous = origin, .fault = fault};

    buffer_add(&self.out, (const char *)&(uint32_t[2]){0}, sizeof(Packed));
    pack_node(&self, node, 0);
    Packed *packed = (Packed *)(void *)self.out.data;
    packed->nodes = self.nodes;
    packed->size = (uint32_t)self.out.size;
    return fault->cause ? NULL : packed;
}

typedef struct {
    Tree *tree;
    const unsigned char *at;
    uint32_t previous;
    GraftList grafts;
} Unpacker;

static inline uint32_t take_number(const unsigned char **at)
{
    uint32_t number = *(*at)++;

    if (number < 0x80)
        return number;
    number &= 0x7f;
    for (int shift = 7; (*at)[-1] >= 0x80; shift += 7)
        number |= (uint32_t)(*(*at)++ & 0x7f) << shift;
    return number;
}

static Node *take_fields(Unpacker *self)
{
    const unsigned char *at = self->at + 2;
    unsigned kind = at[-2], parts = at[-1];
    uint32_t count = take_number(&at), difference = take_number(&at);
    uint32_t start = self->previous + ((difference >> 1) ^ (0 - (difference & 1)));
    Span span = {start, start + take_number(&at)}, outer = span;
    unsigned flags = parts & HAS_FLAGS ? take_number(&at) : 0;
    size_t links = count + (kind == N_BINARY);
    Node *node = arena_alloc(self->tree->arena, sizeof(Node) + links * sizeof(Node *));

    if (parts & HAS_PARENTHESES) {
        outer.start -= take_number(&at);
        outer.end += take_number(&at);
    }
    if (parts & HAS_NAME) {
        memcpy((void *)&node->name, at, sizeof node->name);
        at += sizeof node->name;
    }
    node->kind = (NodeKind)kind;
    node->op = (Operator)(parts >> OPERATOR_SHIFT);
    node->flags = flags;
    node->count = count;
    node->kids = (Node **)(node + 1);
    node->span = span;
    node->outer = outer;
    self->previous = start;
    self->at = at;
    return node;
}

static int compare_offsets(const void *key, const void *item)
{
    uint32_t wanted = *(const uint32_t *)key, found = ((const Graft *)item)->offset;

    return (wanted > found) - (wanted < found);
}

/* Searched for, since the clauses of a `try` are not visited in the order of their text. */
static const Graft *graft_for(const Unpacker *self, const Node *node)
{
    if (node->kind != N_PASS || !self->grafts.count)
        return NULL;
    return bsearch(&node->span.start, self->grafts.items, self->grafts.count, sizeof(Graft),
                   compare_offsets);
}

static Node *unpack_node(Unpacker *self, Node *parent)
{
    NodeList *nodes = &self->tree->nodes;

    if (*self->at == ABSENT) {
        self->at++;
        return NULL;
    }
    Node *node = take_fields(self);
    const Graft *graft = graft_for(self, node);
    if (graft) {
        if (graft->packed)
            return unpack_node(&(Unpacker){self->tree, graft->packed->bytes, graft->offset, {0}},
                               parent);
        if (parent && parent->kids[0])
            return NULL;
    }
    node->parent = parent;
    if (node->kind == N_BINARY)
        node->kids[node->count] = node_is(parent, N_BINARY) ? node_above(node) : node;
    node->id = (uint32_t)nodes->count;
    nodes->items[nodes->count++] = node;
    if (node->flags & IS_MISREAD && node_is_statement(node_statement(node)))
        node_statement(node)->flags |= IS_MISREAD;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        node->kids[kept] = unpack_node(self, node);
        kept += node->kids[kept] || node->kind != N_BLOCK;
    }
    node->count = kept;
    node->last_id = (uint32_t)nodes->count - 1;
    return node;
}

void unpack(Tree *tree, const Packed *module, GraftList grafts)
{
    size_t count = module->nodes;

    vec_each(graft, grafts)
        count += graft->packed ? graft->packed->nodes : 0;
    tree->nodes = (NodeList){arena_array(tree->arena, Node *, count), 0, count};
    tree->root = unpack_node(&(Unpacker){tree, module->bytes, 0, grafts}, NULL);
}

Node *unpack_part(Arena *arena, const Packed *packed, NodeList *nodes)
{
    if (nodes->capacity < packed->nodes) {
        nodes->capacity = 2 * (size_t)packed->nodes;
        nodes->items = arena_array(arena, Node *, nodes->capacity);
    }
    Tree tree = {.arena = arena, .nodes = {nodes->items, 0, nodes->capacity}};
    Node *root = unpack_node(&(Unpacker){&tree, packed->bytes, 0, {0}}, NULL);
    *nodes = tree.nodes;
    return root;
}
