/* What the lowering of expressions and of statements have in common. */
#include "rewrite/syntax/lower.h"

Node *make_node(const Production *p, NodeKind kind, size_t count)
{
    Node *node = arena_alloc(p->tree->arena, sizeof(Node) + count * sizeof(Node *));

    node->kind = kind;
    node->span = node->outer = p->span;
    node->count = (uint32_t)count;
    node->kids = (Node **)(node + 1);
    return node;
}

Node *make_node_of(const Production *p, NodeKind kind, size_t count, Node *const *kids)
{
    Node *node = make_node(p, kind, count);

    for (size_t i = 0; i < count; i++)
        node->kids[i] = kids[i];
    return node;
}

Node *field_of(const Production *p, const char *name)
{
    for (size_t i = 0; i < p->count; i++)
        if (text_equal(p->parts[i].field, name))
            return p->parts[i].node;
    return NULL;
}

const Part *part_of(const Production *p, const char *type)
{
    for (size_t i = 0; i < p->count; i++)
        if (*p->parts[i].type == *type && text_equal(p->parts[i].type, type))
            return &p->parts[i];
    return NULL;
}

Node *part_node(const Production *p, const char *type)
{
    const Part *found = part_of(p, type);

    return found ? found->node : NULL;
}

void append_node(const Production *p, NodeList *list, Node *node)
{
    if (node)
        vec_push(p->tree->arena, list, node);
}

void append_children(const Production *p, NodeList *list, const Node *node, uint32_t first)
{
    each_child(child, node, first)
        append_node(p, list, child);
}

Node *as_stored(Node *target)
{
    if (!target)
        return NULL;
    target->flags |= IS_STORE;
    if (target->kind == N_TUPLE || target->kind == N_LIST || target->kind == N_STARRED)
        each_child(item, target, 0)
            as_stored(item);
    return target;
}

/* The grammar lets a block run on over the comments that follow it. */
Node *end_with_children(Node *node)
{
    node->span.end = node->span.start;
    each_child(child, node, 0)
        if (child->outer.end > node->span.end)
            node->span.end = child->outer.end;
    node->outer = node->span;
    return node;
}

Node *lower_to_nothing(const Production *p, NodeKind kind)
{
    (void)p;
    (void)kind;
    return NULL;
}

Node *lower_all(const Production *p, NodeKind kind)
{
    Node *node = make_node(p, kind, p->count);

    node->count = 0;
    for (size_t i = 0; i < p->count; i++)
        if (p->parts[i].node)
            node->kids[node->count++] = p->parts[i].node;
    return node;
}

Node *lower_first(const Production *p, NodeKind kind)
{
    for (size_t i = 0; i < p->count; i++)
        if (p->parts[i].node)
            return p->parts[i].node;
    return make_node(p, kind, 0);
}

/* Expressions */

Node *lower_identifier(const Production *p, NodeKind kind)
{
    Node *node = make_node(p, kind, 0);

    node->name = tree_text(p->tree, p->span);
    return node;
}

const Lowering *lowering_for(const char *type)
{
    static const Lowering opaque = {"", N_OPAQUE, lower_all};
    const Lowering *tables[] = {EXPRESSION_LOWERINGS, STATEMENT_LOWERINGS};

    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Lowering *row = tables[i]; row->types; row++)
            if (text_among(type, row->types))
                return row;
    return &opaque;
}

bool lowering_reads_fields(const Lowering *how)
{
    switch (how->kind) {
    case N_FUNCTION:
    case N_CLASS:
    case N_ASSIGN:
    case N_UPDATE:
    case N_IMPORT:
    case N_IF:
    case N_WHILE:
    case N_FOR:
    case N_WITH:
    case N_HANDLER:
    case N_TRY:
    case N_CASE:
    case N_WALRUS:
    case N_LAMBDA:
    case N_PARAMETER:
        return true;
    default:
        return false;
    }
}

Node *lower(const Lowering *how, const Production *production)
{
    return how->build(production, how->kind);
}
