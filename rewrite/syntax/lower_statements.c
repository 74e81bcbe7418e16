/* Makes a node from each of the grammar's productions for statements. */
#include "rewrite/syntax/lower.h"

#include <string.h>

static Node *definition(const Production *p, NodeKind kind)
{
    Node *head = field_of(p, kind == N_CLASS ? "superclasses" : "parameters");
    Node *node = MAKE(p, kind, head, field_of(p, "body"), NULL, as_stored(field_of(p, "name")));

    node->flags |= part_of(p, "async") ? IS_LAZY : 0;
    return end_with_children(node);
}

static Node *decorated(const Production *p, NodeKind kind)
{
    Node *decorators = lower_all(p, kind), *node = decorators->kids[--decorators->count];

    node->kids[DECORATORS] = end_with_children(decorators);
    node->span.start = node->outer.start = p->span.start;
    return node;
}

/* Simple statements */

/* The grammar accepts `a += b = c`, `a = b += c` and `a, b += c`, and Python does not. */
static bool is_valid_assignment(NodeKind kind, const Node *target, const Node *value)
{
    if (kind == N_ASSIGN)
        return value->kind == N_ASSIGN || !node_is_statement(value);
    return !node_is_statement(value) &&
           (target->kind == N_NAME || target->kind == N_ATTRIBUTE || target->kind == N_SUBSCRIPT);
}

static Node *assignment(const Production *p, NodeKind kind)
{
    Node *target = as_stored(field_of(p, "left")), *value = field_of(p, "right");
    NodeList kids = {0};

    if (!value)
        return MAKE(p, N_DECLARE, target);
    if (!is_valid_assignment(kind, target, value)) {
        Node *invalid = MAKE(p, N_EXPRESSION, make_node(p, N_OPAQUE, 0));
        invalid->flags |= IS_MISREAD;
        return invalid;
    }
    if (value->kind == N_ASSIGN)
        append_children(p, &kids, value, 0);
    else
        append_node(p, &kids, value);
    append_node(p, &kids, target);
    Node *node = make_node_of(p, kind, kids.count, kids.items);
    node->op = kind == N_UPDATE ? operator_in(p, "=") : OP_NONE;
    node->flags |= field_of(p, "type") ? IS_ANNOTATED : 0;
    return node;
}

static Node *expression_statement(const Production *p, NodeKind kind)
{
    Node *value = part_of(p, ",") ? lower_all(p, N_TUPLE) : lower_first(p, N_OPAQUE);

    return node_is_statement(value) ? value : MAKE(p, kind, value);
}

/* Also `type(a).x = 1`, which the grammar takes for a type alias. */
static Node *opaque_statement(const Production *p, NodeKind kind)
{
    Node *node = MAKE(p, kind, lower_all(p, N_OPAQUE));

    node->flags |= IS_MISREAD;
    return node;
}

static Node *deletion(const Production *p, NodeKind kind)
{
    return MAKE(p, kind, as_stored(lower_first(p, N_OPAQUE)));
}

static Node *dotted_name(const Production *p, NodeKind kind)
{
    Node *names = lower_all(p, N_GROUP), *node = MAKE(p, kind, names->kids[0]);
    StringList parts = {0};

    each_child(name, names, 0)
        vec_push(p->tree->arena, &parts, name->name);
    node->name = text_join(p->tree->arena, parts, ".");
    return node;
}

static Node *relative_source(const Production *p, NodeKind kind)
{
    Node *node = make_node(p, kind, 0);
    Buffer name = {.arena = p->tree->arena};

    for (uint32_t at = p->span.start; at < p->span.end; at++) {
        const char *byte = p->tree->text.data + at;
        buffer_add(&name, byte, *byte == '.' || is_word_byte(*byte));
    }
    node->name = buffer_text(&name);
    return node;
}

static Node *aliased_import(const Production *p, NodeKind kind)
{
    Node *both = lower_all(p, kind), *node = MAKE(p, kind, both->kids[1]);

    node->name = both->kids[0]->name;
    return node;
}

static Node *import(const Production *p, NodeKind kind)
{
    Node *node = lower_all(p, kind), *module = field_of(p, "module_name");

    node->flags |= part_of(p, "from") ? IS_FROM : 0;
    if (module) {
        node->kids++;
        node->count--;
    }
    each_child(item, node, 0) {
        if (!item->count)
            item->name = module ? module->name : "";
        else if (module)
            item->name = text_format(p->tree->arena, "%s.%s", module->name, item->name);
        else if (item->kind != N_IMPORTED) /* `import a.b` binds a */
            item->name = item->kids[0]->name;
        item->kind = N_IMPORTED;
        each_child(name, item, 0)
            as_stored(name);
    }
    return node;
}

/* Compound statements */

static Node *block(const Production *p, NodeKind kind)
{
    Node *node = lower_all(p, kind);

    if (node->count)
        node->span.start = node->kids[0]->outer.start;
    return end_with_children(node);
}

static Node *module(const Production *p, NodeKind kind)
{
    return MAKE(p, kind, block(p, N_BLOCK));
}

static Node *branch(const Production *p, NodeKind kind)
{
    Node *rest = NULL;

    for (size_t i = p->count; i-- > 0;) {
        Node *alternative = p->parts[i].node;
        if (!text_equal(p->parts[i].field, "alternative"))
            continue;
        if (alternative->kind == N_IF) {
            alternative->kids[ELSE] = rest;
            alternative->flags |= IS_ELIF;
            Production own = {p->tree, end_with_children(alternative)->span, NULL, 0};
            alternative = MAKE(&own, N_BLOCK, alternative);
        }
        rest = alternative;
    }
    return end_with_children(MAKE(p, kind, field_of(p, "condition"), part_node(p, "block"), rest));
}

static Node *for_loop(const Production *p, NodeKind kind)
{
    Node *iterable = field_of(p, "right");

    if (part_of(p, "async"))
        iterable = end_with_children(MAKE(p, N_YIELD, iterable));
    return end_with_children(MAKE(p, kind, iterable, field_of(p, "body"),
                                  field_of(p, "alternative"), as_stored(field_of(p, "left"))));
}

static Node *item(const Production *p, NodeKind kind)
{
    Node *both = lower_all(p, kind);

    if (both->count == 1 && both->kids[0]->kind == N_ITEM)
        return both->kids[0];
    return MAKE(p, kind, both->kids[0], both->count > 1 ? as_stored(both->kids[1]) : NULL);
}

static Node *with(const Production *p, NodeKind kind)
{
    return end_with_children(MAKE(p, kind, part_node(p, "with_clause"), field_of(p, "body")));
}

static Node *handler(const Production *p, NodeKind kind)
{
    Node *types = lower_all(p, N_TUPLE), *body = types->kids[--types->count];
    Node *target = field_of(p, "alias");

    types->count -= target != NULL;
    if (types->count == 1 && types->kids[0]->kind == N_ITEM) {
        target = types->kids[0]->kids[1];
        types->kids[0] = types->kids[0]->kids[0];
    }
    return end_with_children(
        MAKE(p, kind, end_with_children(types), body, NULL, as_stored(target)));
}

static Node *try_statement(const Production *p, NodeKind kind)
{
    NodeList kids = {0};

    vec_push(p->tree->arena, &kids, part_node(p, "finally_clause"));
    vec_push(p->tree->arena, &kids, field_of(p, "body"));
    vec_push(p->tree->arena, &kids, part_node(p, "else_clause"));
    for (size_t i = 0; i < p->count; i++)
        if (node_is(p->parts[i].node, N_HANDLER))
            append_node(p, &kids, p->parts[i].node);
    return end_with_children(make_node_of(p, kind, kids.count, kids.items));
}

static Node *match(const Production *p, NodeKind kind)
{
    Node *subject = lower_all(p, N_TUPLE), *cases = subject->kids[--subject->count];
    NodeList kids = {0};

    append_node(p, &kids, end_with_children(subject));
    append_children(p, &kids, cases, 0);
    return end_with_children(make_node_of(p, kind, kids.count, kids.items));
}

/* A pattern captures its plain names, and reads its dotted names and classes. */
static void pattern_names(const Production *p, Node *node, NodeList *names)
{
    if (node->kind == N_NAME) {
        append_node(p, names, as_stored(node));
    } else if (node->kind == N_OPAQUE && node->name && strchr(node->name, '.')) {
        append_node(p, names, node->kids[0]);
    } else if (node->kind == N_CALL) {
        append_node(p, names, node->kids[0]->kids[0]);
        each_child(child, node, 1)
            pattern_names(p, child, names);
    } else {
        each_child(child, node, node->kind == N_KEYWORD)
            pattern_names(p, child, names);
    }
}

static Node *case_clause(const Production *p, NodeKind kind)
{
    NodeList names = {0};

    for (size_t i = 0; i < p->count; i++)
        if (text_equal(p->parts[i].type, "case_pattern"))
            pattern_names(p, p->parts[i].node, &names);
    Node *pattern = end_with_children(make_node_of(p, N_OPAQUE, names.count, names.items));
    return end_with_children(
        MAKE(p, kind, field_of(p, "guard"), part_node(p, "block"), NULL, pattern));
}

const Lowering STATEMENT_LOWERINGS[] = {
    {"function_definition", N_FUNCTION, definition},
    {"class_definition", N_CLASS, definition},
    {"decorated_definition", N_GROUP, decorated},
    {"assignment", N_ASSIGN, assignment},
    {"augmented_assignment", N_UPDATE, assignment},
    {"expression_statement", N_EXPRESSION, expression_statement},
    {"print_statement exec_statement type_alias_statement", N_EXPRESSION, opaque_statement},
    {"return_statement", N_RETURN, lower_all},
    {"raise_statement", N_RAISE, lower_all},
    {"assert_statement", N_ASSERT, lower_all},
    {"delete_statement", N_DELETE, deletion},
    {"pass_statement", N_PASS, lower_all},
    {"break_statement", N_BREAK, lower_all},
    {"continue_statement", N_CONTINUE, lower_all},
    {"global_statement", N_GLOBAL, lower_all},
    {"nonlocal_statement", N_NONLOCAL, lower_all},
    {"import_statement import_from_statement future_import_statement", N_IMPORT, import},
    {"dotted_name", N_OPAQUE, dotted_name},
    {"relative_import", N_OPAQUE, relative_source},
    {"aliased_import", N_IMPORTED, aliased_import},
    {"block", N_BLOCK, block},
    {"module", N_MODULE, module},
    {"if_statement elif_clause", N_IF, branch},
    {"while_statement", N_WHILE, branch},
    {"for_statement", N_FOR, for_loop},
    {"with_item as_pattern", N_ITEM, item},
    {"with_statement", N_WITH, with},
    {"except_clause", N_HANDLER, handler},
    {"try_statement", N_TRY, try_statement},
    {"match_statement", N_MATCH, match},
    {"case_clause", N_CASE, case_clause},
    {0},
};
