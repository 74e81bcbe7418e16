/* Makes a node from each of the grammar's productions. Where the grammar is known to build a tree
 * that CPython would not, the tree is repaired, or else marked so that nothing relies on it. */
#include "rewrite/syntax/lower.h"

#include <string.h>

struct Lowering {
    const char *types;
    NodeKind kind;
    Node *(*build)(const Production *, NodeKind);
};

static Node *make(const Production *p, NodeKind kind, size_t count)
{
    Node *node = arena_one(p->tree->arena, Node);

    *node = (Node){.kind = kind, .span = p->span, .outer = p->span, .count = (uint32_t)count};
    node->kids = arena_array(p->tree->arena, Node *, count);
    return node;
}

static Node *make_of(const Production *p, NodeKind kind, size_t count, Node *const *kids)
{
    Node *node = make(p, kind, count);

    for (size_t i = 0; i < count; i++)
        node->kids[i] = kids[i];
    return node;
}

#define MAKE(p, kind, ...)                                                                         \
    make_of(p, kind, COUNT_OF(((Node *[]){__VA_ARGS__})), (Node *[]){__VA_ARGS__})

static Node *field(const Production *p, const char *name)
{
    for (size_t i = 0; i < p->count; i++)
        if (text_equal(p->parts[i].field, name))
            return p->parts[i].node;
    return NULL;
}

static const Part *part(const Production *p, const char *type)
{
    for (size_t i = 0; i < p->count; i++)
        if (text_equal(p->parts[i].type, type))
            return &p->parts[i];
    return NULL;
}

static Node *node_of(const Production *p, const char *type)
{
    const Part *found = part(p, type);

    return found ? found->node : NULL;
}

static void append(const Production *p, NodeList *list, Node *node)
{
    if (node)
        vec_push(p->tree->arena, list, node);
}

static void append_children(const Production *p, NodeList *list, const Node *node, uint32_t first)
{
    each_child(child, node, first)
        append(p, list, child);
}

static Node *stored(Node *target)
{
    if (!target)
        return NULL;
    target->flags |= IS_STORE;
    if (target->kind == N_TUPLE || target->kind == N_LIST || target->kind == N_STARRED)
        each_child(item, target, 0)
            stored(item);
    return target;
}

/* The grammar lets a block run on over the comments that follow it. */
static Node *end_with_children(Node *node)
{
    node->span.end = node->span.start;
    each_child(child, node, 0)
        if (child->outer.end > node->span.end)
            node->span.end = child->outer.end;
    node->outer = node->span;
    return node;
}

static Node *nothing(const Production *p, NodeKind kind)
{
    (void)p;
    (void)kind;
    return NULL;
}

static Node *all(const Production *p, NodeKind kind)
{
    Node *node = make(p, kind, p->count);

    node->count = 0;
    for (size_t i = 0; i < p->count; i++)
        if (p->parts[i].node)
            node->kids[node->count++] = p->parts[i].node;
    return node;
}

static Node *first(const Production *p, NodeKind kind)
{
    for (size_t i = 0; i < p->count; i++)
        if (p->parts[i].node)
            return p->parts[i].node;
    return make(p, kind, 0);
}

/* Expressions */

static Node *identifier(const Production *p, NodeKind kind)
{
    Node *node = make(p, kind, 0);

    node->name = tree_text(p->tree, p->span);
    return node;
}

static Node *number(const Production *p, NodeKind kind)
{
    char last = p->tree->text.data[p->span.end - 1];

    return make(p, last == 'j' || last == 'J' ? N_IMAGINARY : kind, 0);
}

static Node *parenthesized(const Production *p, NodeKind kind)
{
    Node *inner = first(p, kind);

    inner->outer = p->span;
    return inner;
}

static Node *tuple_pattern(const Production *p, NodeKind kind)
{
    return part(p, ",") || p->count == 2 ? all(p, kind) : parenthesized(p, kind);
}

/* The grammar reads `*f(x)` as `(*f)(x)`. */
static Node *with_star_outside(Node *node)
{
    Node *star = node->count ? node->kids[0] : NULL;

    if (!node_is(star, N_STARRED))
        return node;
    node->kids[0] = star->kids[0];
    node->span.start = node->outer.start = star->kids[0]->outer.start;
    star->kids[0] = node;
    star->span.end = star->outer.end = node->span.end;
    return star;
}

static bool is_bare(const Node *node, NodeKind kind)
{
    return node->kind == kind && node->outer.start == node->span.start;
}

static Operator operator_in(const Production *p, const char *suffix)
{
    for (size_t i = 0; i < p->count; i++) {
        const char *token = p->parts[i].type;
        for (Operator op = OP_ADD; !p->parts[i].node && op < OP_COUNT; op++)
            if (text_starts_with(token, operator_text(op)) &&
                text_equal(token + strlen(operator_text(op)), suffix))
                return op;
    }
    return OP_NONE;
}

static Node *operation(const Production *p, NodeKind kind)
{
    Node *node = all(p, kind);

    node->op = operator_in(p, "");
    /* The grammar swaps the precedence of & and ^, and has that of `await` and := wrong. */
    Operator rival = node->op == OP_BIT_AND ? OP_BIT_XOR : OP_BIT_AND;
    each_child(operand, node, 0) {
        if ((node->op == OP_BIT_AND || node->op == OP_BIT_XOR) && is_bare(operand, N_BINARY) &&
            operand->op == rival)
            node->flags |= IS_MISREAD;
        if (is_bare(operand, N_WALRUS) || is_bare(operand, N_YIELD)) {
            node->flags |= IS_MISREAD;
            node->kind = N_OPAQUE;
        }
    }
    return with_star_outside(node);
}

static Node *attribute(const Production *p, NodeKind kind)
{
    Node *both = all(p, kind);

    both->name = both->kids[1]->name;
    both->count = 1;
    return with_star_outside(both);
}

static Node *subscript(const Production *p, NodeKind kind)
{
    Node *node = all(p, kind);

    node->flags |= part(p, ",") ? IS_TUPLE_INDEX : 0;
    return with_star_outside(node);
}

static Node *slice(const Production *p, NodeKind kind)
{
    Node *node = make(p, kind, 3);

    for (size_t i = 0, place = 0; i < p->count && place < 3; i++) {
        if (p->parts[i].node)
            node->kids[place] = p->parts[i].node;
        else
            place++;
    }
    return node;
}

static Node *call(const Production *p, NodeKind kind)
{
    Node *both = all(p, kind);
    NodeList kids = {0};

    if (both->kids[1]->kind != N_GROUP)
        return with_star_outside(both);
    append(p, &kids, both->kids[0]);
    append_children(p, &kids, both->kids[1], 0);
    return with_star_outside(make_of(p, kind, kids.count, kids.items));
}

static Node *keyword(const Production *p, NodeKind kind)
{
    Node *both = all(p, kind), *node = MAKE(p, kind, both->kids[1]);

    node->name = both->kids[0]->name;
    return node;
}

static Node *string(const Production *p, NodeKind kind)
{
    NodeList kids = {0};

    for (size_t i = 0; i < p->count; i++) {
        Node *piece = p->parts[i].node;
        if (node_is(piece, N_GROUP) || node_is(piece, N_STRING))
            append_children(p, &kids, piece, 0);
        else
            append(p, &kids, piece);
    }
    /* In f'{x:=5}' the grammar sees an assignment, where there is a read and a format. */
    vec_each(kid, kids)
        if (is_bare(*kid, N_WALRUS)) {
            (*kid)->kind = N_OPAQUE;
            (*kid)->kids[1]->flags &= ~(unsigned)IS_STORE;
        }
    return make_of(p, kind, kids.count, kids.items);
}

static Node *lazy(const Production *p, NodeKind kind)
{
    Node *node = all(p, kind);

    node->flags |= IS_LAZY;
    return node;
}

static Node *clause(const Production *p, NodeKind kind)
{
    Node *parts = all(p, kind);
    Node *iterable =
        parts->count == 2 ? parts->kids[1] : make_of(p, N_TUPLE, parts->count - 1, parts->kids + 1);

    return MAKE(p, kind, iterable, stored(parts->kids[0]));
}

static Node *walrus(const Production *p, NodeKind kind)
{
    return MAKE(p, kind, field(p, "value"), stored(field(p, "name")));
}

/* Definitions */

static Node *parameter(const Production *p, NodeKind kind)
{
    Node *name = first(p, N_OPAQUE);
    bool variadic = name->kind == N_STARRED || name->kind == N_KEYWORD;
    Node *node =
        MAKE(p, kind, stored(variadic ? name->kids[0] : name), field(p, "value"), field(p, "type"));

    node->flags |= variadic ? IS_VARIADIC : 0;
    return node;
}

static Node *parameters(const Production *p, NodeKind kind)
{
    NodeList kids = {0};
    bool keyword_only = false;

    for (size_t i = 0; i < p->count; i++) {
        Node *node = p->parts[i].node;
        keyword_only |= text_equal(p->parts[i].type, "keyword_separator");
        if (!node)
            continue;
        if (node->kind != N_PARAMETER)
            node = parameter(&(Production){p->tree, node->outer, &p->parts[i], 1}, N_PARAMETER);
        node->flags |= keyword_only ? IS_KEYWORD_ONLY : 0;
        keyword_only |= (node->flags & IS_VARIADIC) != 0;
        append(p, &kids, node);
    }
    return make_of(p, kind, kids.count, kids.items);
}

static Node *lambda(const Production *p, NodeKind kind)
{
    Node *given = field(p, "parameters");

    return MAKE(p, kind, given ? given : make(p, N_GROUP, 0), field(p, "body"));
}

static Node *definition(const Production *p, NodeKind kind)
{
    Node *head = field(p, kind == N_CLASS ? "superclasses" : "parameters");
    Node *node = MAKE(p, kind, head, field(p, "body"), NULL, stored(field(p, "name")));

    node->flags |= part(p, "async") ? IS_LAZY : 0;
    return end_with_children(node);
}

static Node *decorated(const Production *p, NodeKind kind)
{
    Node *decorators = all(p, kind), *node = decorators->kids[--decorators->count];

    node->kids[DECORATORS] = end_with_children(decorators);
    node->span.start = node->outer.start = p->span.start;
    return node;
}

/* Simple statements */

static Node *assignment(const Production *p, NodeKind kind)
{
    Node *target = stored(field(p, "left")), *value = field(p, "right");
    NodeList kids = {0};

    if (!value)
        return MAKE(p, N_DECLARE, target);
    if (value->kind == N_ASSIGN)
        append_children(p, &kids, value, 0);
    else
        append(p, &kids, value);
    append(p, &kids, target);
    Node *node = make_of(p, kind, kids.count, kids.items);
    node->op = kind == N_UPDATE ? operator_in(p, "=") : OP_NONE;
    node->flags |= field(p, "type") ? IS_ANNOTATED : 0;
    return node;
}

static Node *expression_statement(const Production *p, NodeKind kind)
{
    Node *value = part(p, ",") ? all(p, N_TUPLE) : first(p, N_OPAQUE);

    return node_is_statement(value) ? value : MAKE(p, kind, value);
}

/* Also `type(a).x = 1`, which the grammar takes for a type alias. */
static Node *opaque_statement(const Production *p, NodeKind kind)
{
    Node *node = MAKE(p, kind, all(p, N_OPAQUE));

    node->flags |= IS_MISREAD;
    return node;
}

static Node *deletion(const Production *p, NodeKind kind)
{
    return MAKE(p, kind, stored(first(p, N_OPAQUE)));
}

static Node *dotted_name(const Production *p, NodeKind kind)
{
    Node *names = all(p, N_GROUP), *node = MAKE(p, kind, names->kids[0]);
    StringList parts = {0};

    each_child(name, names, 0)
        vec_push(p->tree->arena, &parts, name->name);
    node->name = text_join(p->tree->arena, parts, ".");
    return node;
}

static Node *aliased_import(const Production *p, NodeKind kind)
{
    Node *both = all(p, kind), *node = MAKE(p, kind, both->kids[1]);

    node->name = both->kids[0]->name;
    return node;
}

static Node *import(const Production *p, NodeKind kind)
{
    Node *node = all(p, kind), *module = field(p, "module_name");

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
            stored(name);
    }
    return node;
}

/* Compound statements */

static Node *block(const Production *p, NodeKind kind)
{
    Node *node = all(p, kind);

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
    return end_with_children(MAKE(p, kind, field(p, "condition"), node_of(p, "block"), rest));
}

static Node *for_loop(const Production *p, NodeKind kind)
{
    Node *iterable = field(p, "right");

    if (part(p, "async"))
        iterable = MAKE(p, N_YIELD, iterable);
    return end_with_children(MAKE(p, kind, iterable, field(p, "body"), field(p, "alternative"),
                                  stored(field(p, "left"))));
}

static Node *item(const Production *p, NodeKind kind)
{
    Node *both = all(p, kind);

    if (both->count == 1 && both->kids[0]->kind == N_ITEM)
        return both->kids[0];
    return MAKE(p, kind, both->kids[0], both->count > 1 ? stored(both->kids[1]) : NULL);
}

static Node *with(const Production *p, NodeKind kind)
{
    return end_with_children(MAKE(p, kind, node_of(p, "with_clause"), field(p, "body")));
}

static Node *handler(const Production *p, NodeKind kind)
{
    Node *types = all(p, N_TUPLE), *body = types->kids[--types->count];
    Node *target = field(p, "alias");

    types->count -= target != NULL;
    if (types->count == 1 && types->kids[0]->kind == N_ITEM) {
        target = types->kids[0]->kids[1];
        types->kids[0] = types->kids[0]->kids[0];
    }
    return end_with_children(MAKE(p, kind, end_with_children(types), body, NULL, stored(target)));
}

static Node *try_statement(const Production *p, NodeKind kind)
{
    NodeList kids = {0};

    vec_push(p->tree->arena, &kids, node_of(p, "finally_clause"));
    vec_push(p->tree->arena, &kids, field(p, "body"));
    vec_push(p->tree->arena, &kids, node_of(p, "else_clause"));
    for (size_t i = 0; i < p->count; i++)
        if (node_is(p->parts[i].node, N_HANDLER))
            append(p, &kids, p->parts[i].node);
    return end_with_children(make_of(p, kind, kids.count, kids.items));
}

static Node *match(const Production *p, NodeKind kind)
{
    Node *subject = all(p, N_TUPLE), *cases = subject->kids[--subject->count];
    NodeList kids = {0};

    append(p, &kids, end_with_children(subject));
    append_children(p, &kids, cases, 0);
    return end_with_children(make_of(p, kind, kids.count, kids.items));
}

/* A pattern captures its plain names, and reads its dotted names and classes. */
static void pattern_names(const Production *p, Node *node, NodeList *names)
{
    if (node->kind == N_NAME) {
        append(p, names, stored(node));
    } else if (node->kind == N_OPAQUE && node->name && strchr(node->name, '.')) {
        append(p, names, node->kids[0]);
    } else if (node->kind == N_CALL) {
        append(p, names, node->kids[0]->kids[0]);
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
    Node *pattern = end_with_children(make_of(p, N_OPAQUE, names.count, names.items));
    return end_with_children(MAKE(p, kind, field(p, "guard"), node_of(p, "block"), NULL, pattern));
}

static const Lowering LOWERINGS[] = {
    {"identifier", N_NAME, identifier},
    {"integer", N_INT, number},
    {"float", N_FLOAT, number},
    {"true", N_TRUE, all},
    {"false", N_FALSE, all},
    {"none", N_NONE, all},
    {"ellipsis", N_ELLIPSIS, all},
    {"string concatenated_string", N_STRING, string},
    {"interpolation format_specifier format_expression", N_GROUP, string},
    {"string_start string_content string_end escape_sequence escape_interpolation "
     "type_conversion keyword_separator positional_separator",
     N_OPAQUE, nothing},
    {"parenthesized_expression", N_OPAQUE, parenthesized},
    {"type decorator if_clause else_clause finally_clause as_pattern_target", N_OPAQUE, first},
    {"tuple expression_list pattern_list", N_TUPLE, all},
    {"tuple_pattern", N_TUPLE, tuple_pattern},
    {"list list_pattern", N_LIST, all},
    {"dictionary set pair", N_MAPPING, all},
    {"list_comprehension set_comprehension dictionary_comprehension", N_COMPREHENSION, all},
    {"generator_expression", N_COMPREHENSION, lazy},
    {"for_in_clause", N_CLAUSE, clause},
    {"list_splat list_splat_pattern", N_STARRED, all},
    {"dictionary_splat dictionary_splat_pattern keyword_pattern", N_KEYWORD, all},
    {"keyword_argument", N_KEYWORD, keyword},
    {"argument_list with_clause", N_GROUP, all},
    {"attribute", N_ATTRIBUTE, attribute},
    {"subscript", N_SUBSCRIPT, subscript},
    {"slice", N_SLICE, slice},
    {"call", N_CALL, call},
    {"class_pattern", N_CALL, all},
    {"binary_operator", N_BINARY, operation},
    {"unary_operator", N_UNARY, operation},
    {"not_operator", N_NOT, all},
    {"boolean_operator", N_LOGICAL, operation},
    {"comparison_operator", N_COMPARE, operation},
    {"conditional_expression", N_CHOICE, operation},
    {"named_expression", N_WALRUS, walrus},
    {"yield await", N_YIELD, all},
    {"lambda", N_LAMBDA, lambda},
    {"parameters lambda_parameters", N_GROUP, parameters},
    {"typed_parameter default_parameter typed_default_parameter", N_PARAMETER, parameter},
    {"function_definition", N_FUNCTION, definition},
    {"class_definition", N_CLASS, definition},
    {"decorated_definition", N_GROUP, decorated},
    {"assignment", N_ASSIGN, assignment},
    {"augmented_assignment", N_UPDATE, assignment},
    {"expression_statement", N_EXPRESSION, expression_statement},
    {"print_statement exec_statement type_alias_statement", N_EXPRESSION, opaque_statement},
    {"return_statement", N_RETURN, all},
    {"raise_statement", N_RAISE, all},
    {"assert_statement", N_ASSERT, all},
    {"delete_statement", N_DELETE, deletion},
    {"pass_statement", N_PASS, all},
    {"break_statement", N_BREAK, all},
    {"continue_statement", N_CONTINUE, all},
    {"global_statement", N_GLOBAL, all},
    {"nonlocal_statement", N_NONLOCAL, all},
    {"import_statement import_from_statement future_import_statement", N_IMPORT, import},
    {"dotted_name", N_OPAQUE, dotted_name},
    {"relative_import", N_OPAQUE, identifier},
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
};

const Lowering *lowering_for(const char *type)
{
    static const Lowering opaque = {"", N_OPAQUE, all};

    for (size_t i = 0; i < COUNT_OF(LOWERINGS); i++)
        if (text_among(type, LOWERINGS[i].types))
            return &LOWERINGS[i];
    return &opaque;
}

Node *lower(const Lowering *how, const Production *production)
{
    return how->build(production, how->kind);
}
