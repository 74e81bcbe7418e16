/* Makes a node from each of the grammar's productions for expressions. */
#include "rewrite/syntax/lower.h"

#include <string.h>

static Node *number(const Production *p, NodeKind kind)
{
    char first = p->tree->text.data[p->span.start], last = p->tree->text.data[p->span.end - 1];

    if ((unsigned char)first > '9') /* see respell.h */
        return lower_identifier(p, N_NAME);
    return make_node(p, last == 'j' || last == 'J' ? N_IMAGINARY : kind, 0);
}

static Node *parenthesized(const Production *p, NodeKind kind)
{
    Node *inner = lower_first(p, kind);

    inner->outer = p->span;
    return inner;
}

static Node *tuple_pattern(const Production *p, NodeKind kind)
{
    return part_of(p, ",") || p->count == 2 ? lower_all(p, kind) : parenthesized(p, kind);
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

Operator operator_in(const Production *p, const char *suffix)
{
    for (size_t i = 0; i < p->count; i++) {
        const char *token = p->parts[i].type;
        for (Operator op = OP_ADD; !p->parts[i].node && op < OP_COUNT; op++)
            if (*token == *operator_text(op) && text_starts_with(token, operator_text(op)) &&
                text_equal(token + strlen(operator_text(op)), suffix))
                return op;
    }
    return OP_NONE;
}

static Node *operation(const Production *p, NodeKind kind)
{
    Node *node = lower_all(p, kind);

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
    Node *both = lower_all(p, kind);

    both->name = both->kids[1]->name;
    both->count = 1;
    return with_star_outside(both);
}

static Node *subscript(const Production *p, NodeKind kind)
{
    Node *node = lower_all(p, kind);

    node->flags |= part_of(p, ",") ? IS_TUPLE_INDEX : 0;
    return with_star_outside(node);
}

static Node *slice(const Production *p, NodeKind kind)
{
    Node *node = make_node(p, kind, 3);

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
    Node *both = lower_all(p, kind);
    NodeList kids = {0};

    if (both->kids[1]->kind != N_GROUP)
        return with_star_outside(both);
    append_node(p, &kids, both->kids[0]);
    append_children(p, &kids, both->kids[1], 0);
    return with_star_outside(make_node_of(p, kind, kids.count, kids.items));
}

static Node *keyword(const Production *p, NodeKind kind)
{
    Node *both = lower_all(p, kind), *node = MAKE(p, kind, both->kids[1]);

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
            append_node(p, &kids, piece);
    }
    /* In f'{x:=5}' the grammar sees an assignment, where there is a read and a format. */
    vec_each(kid, kids)
        if (is_bare(*kid, N_WALRUS)) {
            (*kid)->kind = N_OPAQUE;
            (*kid)->kids[1]->flags &= ~(unsigned)IS_STORE;
        }
    return make_node_of(p, kind, kids.count, kids.items);
}

/* One that unpacks has any number of elements for each item. */
static Node *comprehension(const Production *p, NodeKind kind)
{
    Node *node = lower_all(p, kind);

    if (node->kids[0]->kind == N_STARRED) {
        node->kids[0]->kind = N_OPAQUE;
        node->flags |= IS_MISREAD;
    }
    return node;
}

static Node *lazy(const Production *p, NodeKind kind)
{
    Node *node = comprehension(p, kind);

    node->flags |= IS_LAZY;
    return node;
}

static Node *clause(const Production *p, NodeKind kind)
{
    Node *parts = lower_all(p, kind);
    Node *iterable = parts->count == 2
                         ? parts->kids[1]
                         : make_node_of(p, N_TUPLE, parts->count - 1, parts->kids + 1);

    return MAKE(p, kind, iterable, as_stored(parts->kids[0]));
}

static Node *walrus(const Production *p, NodeKind kind)
{
    return MAKE(p, kind, field_of(p, "value"), as_stored(field_of(p, "name")));
}

/* Definitions */

static Node *parameter(const Production *p, NodeKind kind)
{
    Node *name = lower_first(p, N_OPAQUE);
    bool variadic = name->kind == N_STARRED || name->kind == N_KEYWORD;
    Node *node = MAKE(p, kind, as_stored(variadic ? name->kids[0] : name), field_of(p, "value"),
                      field_of(p, "type"));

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
        if (text_equal(p->parts[i].type, "positional_separator"))
            vec_each(earlier, kids)
                (*earlier)->flags |= IS_POSITIONAL_ONLY;
        if (!node)
            continue;
        if (node->kind != N_PARAMETER)
            node = parameter(&(Production){p->tree, node->outer, &p->parts[i], 1}, N_PARAMETER);
        node->flags |= keyword_only ? IS_KEYWORD_ONLY : 0;
        keyword_only |= (node->flags & IS_VARIADIC) != 0;
        append_node(p, &kids, node);
    }
    return make_node_of(p, kind, kids.count, kids.items);
}

static Node *lambda(const Production *p, NodeKind kind)
{
    Node *given = field_of(p, "parameters");

    return MAKE(p, kind, given ? given : make_node(p, N_GROUP, 0), field_of(p, "body"));
}

const Lowering EXPRESSION_LOWERINGS[] = {
    {"identifier", N_NAME, lower_identifier},
    {"integer", N_INT, number},
    {"float", N_FLOAT, number},
    {"true", N_TRUE, lower_all},
    {"false", N_FALSE, lower_all},
    {"none", N_NONE, lower_all},
    {"ellipsis", N_ELLIPSIS, lower_all},
    {"string concatenated_string", N_STRING, string},
    {"interpolation format_specifier format_expression", N_GROUP, string},
    {"string_start string_content string_end escape_sequence escape_interpolation "
     "type_conversion keyword_separator positional_separator",
     N_OPAQUE, lower_to_nothing},
    {"parenthesized_expression", N_OPAQUE, parenthesized},
    {"type decorator if_clause else_clause finally_clause as_pattern_target", N_OPAQUE,
     lower_first},
    {"tuple expression_list pattern_list", N_TUPLE, lower_all},
    {"tuple_pattern", N_TUPLE, tuple_pattern},
    {"list list_pattern", N_LIST, lower_all},
    {"dictionary set pair", N_MAPPING, lower_all},
    {"list_comprehension set_comprehension dictionary_comprehension", N_COMPREHENSION,
     comprehension},
    {"generator_expression", N_COMPREHENSION, lazy},
    {"for_in_clause", N_CLAUSE, clause},
    {"list_splat list_splat_pattern", N_STARRED, lower_all},
    {"dictionary_splat dictionary_splat_pattern keyword_pattern", N_KEYWORD, lower_all},
    {"keyword_argument", N_KEYWORD, keyword},
    {"argument_list with_clause", N_GROUP, lower_all},
    {"attribute", N_ATTRIBUTE, attribute},
    {"subscript", N_SUBSCRIPT, subscript},
    {"slice", N_SLICE, slice},
    {"call", N_CALL, call},
    {"class_pattern", N_CALL, lower_all},
    {"binary_operator", N_BINARY, operation},
    {"unary_operator", N_UNARY, operation},
    {"not_operator", N_NOT, lower_all},
    {"boolean_operator", N_LOGICAL, operation},
    {"comparison_operator", N_COMPARE, operation},
    {"conditional_expression", N_CHOICE, operation},
    {"named_expression", N_WALRUS, walrus},
    {"yield await", N_YIELD, lower_all},
    {"lambda", N_LAMBDA, lambda},
    {"parameters lambda_parameters", N_GROUP, parameters},
    {"typed_parameter default_parameter typed_default_parameter", N_PARAMETER, parameter},
    {0},
};
