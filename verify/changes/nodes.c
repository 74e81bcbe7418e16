#include "verify/changes/nodes.h"

#include "rewrite/syntax/names.h"

const char *past_layout(const char *at)
{
    while (*(at += strspn(at, " \t\f\r\n\\")) == '#')
        at = strchrnul(at, '\n');
    return at;
}

uint32_t start_offset(const Node *node)
{
    const char *text = tree_of(node)->text.data;

    if (!is_definition(node) || !node->kids[DECORATORS])
        return node->span.start;
    return (uint32_t)(past_layout(text + node->kids[DECORATORS]->span.end) - text);
}

int start_line(const Node *node)
{
    return tree_line(tree_of(node), start_offset(node));
}

LineRange lines_of(const Node *node)
{
    return (LineRange){start_line(node), tree_line(tree_of(node), node->span.end)};
}

static uint32_t column_of(const Node *node, uint32_t offset)
{
    return offset - tree_line_start(tree_of(node), offset);
}

const char *mark_name(Arena *arena, const Node *node)
{
    const char *path = node->scope->module->path;
    LineRange lines = lines_of(node);
    uint32_t column = column_of(node, start_offset(node));

    if (node_is_statement(node))
        return text_format(arena, "%s:%d:%us", path, lines.first, column);
    return text_format(arena, "%s:%d:%ue%d.%u", path, lines.first, column, lines.last,
                       column_of(node, node->span.end));
}

const char *last_name(const Node *node)
{
    bool is_named = node->kind == N_NAME || node->kind == N_ATTRIBUTE;

    return is_named ? name_record(node->name)->variable.text : "";
}

const char *scope_name(const Scope *scope)
{
    if (!scope->parent)
        return "";
    const char *outer = scope_name(scope->parent);
    if (!is_definition(scope->node))
        return outer;
    return text_format(scope->module->arena, "%s%s%s", outer, *outer ? "." : "",
                       last_name(scope->node->kids[TARGET]));
}

bool is_definition(const Node *node)
{
    return node->kind == N_FUNCTION || node->kind == N_CLASS;
}

bool holds_statements(const Node *node)
{
    return node->kind == N_BLOCK || node->kind == N_HANDLER || node->kind == N_CASE;
}

bool is_literal(const Node *node)
{
    return node->kind >= N_INT && node->kind <= N_ELLIPSIS && !node->count;
}

bool is_bytes(const Node *string)
{
    const char *start = tree_of(string)->text.data + string->span.start;

    return *strpbrk(start, "bB'\"") >= 'B';
}

bool is_inert(const Node *statement)
{
    const char *start = tree_of(statement)->text.data + statement->span.start;

    if (statement->kind == N_IMPORT)
        return text_starts_with(start, "from") &&
               text_starts_with(past_layout(start + strlen("from")), "__future__");
    return statement->kind == N_PASS ||
           (statement->kind == N_EXPRESSION && is_literal(statement->kids[0]));
}

bool is_filler_call(const Node *node)
{
    const char *name = node->kind == N_CALL ? last_name(node->kids[0]) : "";

    return text_starts_with(name, "zeros") || text_starts_with(name, "ones") ||
           text_starts_with(name, "empty") || text_starts_with(name, "full");
}

bool is_loaded(const Node *node)
{
    NodeKind around = node->parent->kind;

    return node->flags & IS_STORE ? around == N_UPDATE : around != N_GLOBAL && around != N_NONLOCAL;
}

/* The `key: value` of a dict, as opposed to a display in braces. */
static bool is_pair(const Node *node)
{
    return node->kind == N_MAPPING && node->count && node->span.start == node->kids[0]->outer.start;
}

bool is_deferred(const Node *node)
{
    const Node *parent = node->parent;

    switch (parent ? parent->kind : N_MODULE) {
    case N_CHOICE:
        return node != parent->kids[1];
    case N_LOGICAL:
    case N_LAMBDA:
        return node == parent->kids[1];
    case N_OPAQUE: /* one of those with a bare `:=` or `await`, of which the last part is sure */
        return (parent->flags & IS_MISREAD) && node == parent->kids[parent->count - 1] &&
               (parent->op == OP_AND || parent->op == OP_OR || parent->op == OP_NONE);
    case N_COMPREHENSION:
        return node == parent->kids[0] && !is_pair(node);
    case N_MAPPING:
        return is_pair(parent) && parent->parent->kind == N_COMPREHENSION &&
               node == parent->kids[1];
    default:
        return false;
    }
}

const Node *place_of(const Node *node)
{
    while (!node_is_statement(node) && !is_deferred(node))
        node = node->parent;
    return node;
}

Node *statement_value(const Node *statement)
{
    bool has_value = statement->kind == N_ASSIGN || statement->kind == N_UPDATE ||
                     statement->kind == N_EXPRESSION || statement->kind == N_RETURN;

    return has_value && statement->count ? statement->kids[0] : NULL;
}

static void add_call_stores(Arena *arena, NodeList *stores, const Node *call)
{
    const Node *function = call->kids[0];
    Node *out = call_argument(call, -1, "out"), *first = call_argument(call, 0, NULL);

    if (function->kind == N_ATTRIBUTE && text_equal(function->name, "fill"))
        vec_push(arena, stores, function->kids[0]);
    if (out)
        vec_push(arena, stores, out);
    if (first && text_among(last_name(function), "copyto putmask put place fill_diagonal"))
        vec_push(arena, stores, first);
}

NodeList statement_stores(const Node *statement)
{
    Arena *arena = arena_of(statement);
    NodeList stores = {0};

    if (statement->kind == N_EXPRESSION && statement->kids[0]->kind == N_CALL)
        add_call_stores(arena, &stores, statement->kids[0]);
    if (statement->kind != N_ASSIGN && statement->kind != N_UPDATE)
        return stores;
    /* The tree has the last target first. */
    for (uint32_t i = statement->count; i-- > 1;) {
        Node *target = statement->kids[i];
        if (target->kind != N_TUPLE && target->kind != N_LIST) {
            vec_push(arena, &stores, target);
            continue;
        }
        each_child(item, target, 0)
            vec_push(arena, &stores, item);
    }
    return stores;
}

Node *whole_target(Node *target)
{
    while (target->kind == N_SUBSCRIPT)
        target = target->kids[0];
    return target;
}

static bool computes(const Node *node)
{
    if (node->kind == N_BINARY || node->kind == N_COMPARE ||
        (node->kind == N_KEYWORD && text_equal(node->name, "out")))
        return true;
    if (node->kind == N_SUBSCRIPT) {
        each_node(part, tree_of(node), node)
            if (part->kind == N_COMPARE && !node_contains(node->kids[0], part))
                return true;
        return computes(node->kids[0]);
    }
    if (is_filler_call(node))
        return false;
    each_child(child, node, 0)
        if (computes(child))
            return true;
    return false;
}

bool statement_computes(const Node *statement)
{
    return statement->kind == N_UPDATE || computes(statement);
}

StringList parameter_names(const Node *function)
{
    StringList names = {0};

    each_child(parameter, function->kids[HEAD], 0)
        vec_push(arena_of(function), &names, last_name(parameter->kids[0]));
    return names;
}

const Node *parameter_named(const Node *function, const char *name)
{
    each_child(parameter, function->kids[HEAD], 0)
        if (text_equal(last_name(parameter->kids[0]), name))
            return parameter;
    return NULL;
}
