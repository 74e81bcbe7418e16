#include "recipes/common/formula.h"

#include <string.h>

enum { MAX_BRANCHES = 6 };

static const char SMALL[] = "the function is only arithmetic, comparisons and returns";

typedef struct {
    Rewrite *rw;
    Formula *formula;
    /* The parameters that the result depends on. Any other would still have given it its shape. */
    uint64_t used;
} Reader;

static int parameter_place(const Formula *self, const Node *name)
{
    for (uint32_t i = 0; i < self->parameters->count; i++)
        if (name->symbol && self->parameters->kids[i]->kids[0]->symbol == name->symbol)
            return (int)i;
    return -1;
}

int formula_input(const Formula *self, const Node *name)
{
    for (size_t i = 0; i < self->outer.count; i++)
        if (self->outer.items[i]->symbol == name->symbol)
            return (int)(self->parameters->count + i);
    return parameter_place(self, name);
}

const Node *formula_local(const Formula *self, const Node *name)
{
    vec_each(local, self->locals)
        if (name->symbol && (*local)->kids[1]->symbol == name->symbol)
            return (*local)->kids[0];
    return NULL;
}

static bool is_constant(const Node *node)
{
    return node->kind == N_INT || node->kind == N_FLOAT ||
           (qualified_name(node) && surely(value_of(node), K_FLOAT));
}

static bool reject(Reader *self, const Node *node)
{
    return require_none(self->rw, node, text_format(arena_of(node), "has `%s`", brief_text(node)),
                        SMALL);
}

static bool read_name(Reader *self, const Node *name)
{
    Formula *formula = self->formula;
    int place = parameter_place(formula, name);

    if (place >= 0 || formula_local(formula, name))
        return true;
    if (!name->symbol || local_symbol(name))
        return reject(self, name);
    vec_each(known, formula->outer)
        if ((*known)->symbol == name->symbol)
            return true;
    vec_push(arena_of(name), &formula->outer, (Node *)name);
    return true;
}

static bool is_safe_everywhere(const Node *node)
{
    int64_t exponent;

    if (node->kind == N_CALL)
        return domain_has_every_finite(api_of(node)->domain);
    if (node->op == OP_POWER)
        return node_integer(tree_of(node), node->kids[1], &exponent) && exponent >= 0;
    return node->op != OP_DIVIDE ||
           (is_constant(node->kids[1]) && strpbrk(text_of(node->kids[1]), "123456789pe"));
}

static bool read_test(Reader *self, const Node *node, bool guarded);

static bool read_number(Reader *self, const Node *node, bool guarded);

/* It gives a float, or an absolute value, and NumPy has it. */
static bool is_real_function(const Node *call)
{
    const Api *api = api_of(call);

    if (api->inputs != 1 || call->count != 2 || !call_keywords_among(call, ""))
        return false;
    if (api->traits & FN_MAGNITUDE)
        return true;
    return api_is_ufunc(api) ? api->dtype == TO_INEXACT : api->twin && api->kinds == K_FLOAT;
}

static bool read_operands(Reader *self, const Node *node, bool guarded)
{
    int64_t exponent;

    if (is_constant(node))
        return true;
    if (node->kind == N_NAME)
        return read_name(self, node);
    if (node->kind == N_CHOICE)
        return read_test(self, node->kids[1], guarded) && read_number(self, node->kids[0], true) &&
               read_number(self, node->kids[2], true);
    bool call = node->kind == N_CALL && is_real_function(node);
    /* Python raises a negative number to a fraction by going complex. */
    bool power = node->op == OP_POWER && node_integer(tree_of(node), node->kids[1], &exponent) &&
                 exponent >= 0;
    bool arithmetic = (node->kind == N_BINARY || node->kind == N_UNARY) &&
                      !(node->flags & IS_MISREAD) && (node->op <= OP_DIVIDE || power);
    if (!call && !arithmetic)
        return reject(self, node);
    if (call || power)
        mark(self->rw, ROUNDS_DIFFERENTLY);
    if (!require_none(self->rw, !guarded || is_safe_everywhere(node) ? NULL : node,
                      text_format(arena_of(node), "guards `%s`", brief_text(node)),
                      "every branch is safe on every element"))
        return false;
    each_child(operand, node, call)
        if (!read_number(self, operand, guarded))
            return false;
    return true;
}

/* `guarded`: the original evaluates it for only some elements. */
static bool read_number(Reader *self, const Node *node, bool guarded)
{
    bool is_read = read_operands(self, node, guarded);

    vec_push(arena_of(node), &self->formula->numbers, (Node *)node);
    return is_read;
}

static bool read_test(Reader *self, const Node *node, bool guarded)
{
    if (node->kind == N_LOGICAL)
        return read_test(self, node->kids[0], guarded) && read_test(self, node->kids[1], true);
    if (node->kind == N_NOT)
        return read_test(self, node->kids[0], guarded);
    if (node->kind != N_COMPARE)
        return reject(self, node);
    for (uint32_t i = 0; i < node->count; i++) {
        Span gap = {i ? node->kids[i - 1]->outer.end : 0, i ? node->kids[i]->outer.start : 0};
        if (strpbrk(tree_text(tree_of(node), gap), "in#\\"))
            return reject(self, node);
        if (!read_number(self, node->kids[i], guarded || i > 1))
            return false;
    }
    return true;
}

static void add_branches(Formula *self, const Node *value)
{
    if (value->kind == N_CHOICE) {
        add_branches(self, value->kids[0]);
        add_branches(self, value->kids[2]);
    } else {
        vec_push(arena_of(value), &self->branches, (Node *)value);
    }
}

static uint64_t parameters_in(const Formula *self, const Node *root)
{
    uint64_t found = 0;

    each_node(node, tree_of(root), root) {
        if (parameter_place(self, node) >= 0)
            found |= (uint64_t)1 << parameter_place(self, node);
        else if (formula_local(self, node))
            found |= parameters_in(self, formula_local(self, node));
    }
    return found;
}

static const Node *following(const Node *statement)
{
    while (!node_sibling(statement, 1) && statement->parent->parent->kind == N_IF)
        statement = statement->parent->parent;
    return node_sibling(statement, 1);
}

/* What runs when the test of an `if` fails, given that its body returns. */
static const Node *otherwise(const Node *branch)
{
    return branch->kids[ELSE] ? branch->kids[ELSE]->kids[0] : following(branch);
}

/* `return value`, or `y = value` with `return y` next. */
static bool gives_result(const Node *statement)
{
    const Symbol *name = local_symbol(assignment_target(statement));
    const Node *last = name ? following(statement) : statement;

    return node_is(last, N_RETURN) && last->count && (!name || last->kids[0]->symbol == name);
}

static bool read_result(Reader *self, const Node *node, bool guarded)
{
    self->used |= parameters_in(
        self->formula,
        node_is_statement(node) && node->count && node->kids[0] ? node->kids[0] : node);
    if (node->kind == N_IF && otherwise(node))
        return read_test(self, node->kids[HEAD], guarded) &&
               read_result(self, node->kids[BODY]->kids[0], true) &&
               read_result(self, otherwise(node), true);
    if (node_is_statement(node) && !gives_result(node))
        return reject(self, node);
    const Node *value = node_is_statement(node) ? node->kids[0] : node;
    add_branches(self->formula, value);
    return read_number(self, value, guarded);
}

static bool read_locals(Reader *self)
{
    Formula *formula = self->formula;
    const Node *at = formula->function->kids[BODY]->kids[0];

    if (at->kind == N_EXPRESSION && at->kids[0]->kind == N_STRING && node_sibling(at, 1))
        at = node_sibling(at, 1);
    for (; local_symbol(assignment_target(at)) && at->kids[1]->symbol->bindings.count == 1 &&
           node_sibling(at, 1);
         at = node_sibling(at, 1)) {
        if (!read_number(self, at->kids[0], false))
            return false;
        vec_push(arena_of(at), &formula->locals, (Node *)at);
    }
    formula->first = at;
    return true;
}

/* The text moves to `where`, and gains names from NumPy that the function's own must not hide. */
static bool names_mean_the_same(Reader *self)
{
    const Formula *formula = self->formula;
    Scope *inside = scope_inside(formula->function), *there = formula->where->scope;

    each_node(name, tree_of(formula->function), formula->function) {
        if (name->kind != N_NAME || name->scope != inside)
            continue;
        bool own = name->symbol && name->symbol->scope == inside;
        if (own ? text_starts_with(
                      qualified_name_in(there == inside ? inside->parent : there, name->name),
                      "numpy")
                : scope_lookup(there, name->name) != name->symbol)
            return require(self->rw, false, "`%s` means the same in the new text", name->name);
    }
    return true;
}

bool formula_read(Rewrite *self, const Node *function, const Node *where, Formula *out)
{
    Reader reader = {self, out, 0};

    *out = (Formula){.function = function,
                     .parameters = function->kids[HEAD],
                     .where = where,
                     .first = function->kids[BODY]};
    each_child(parameter, out->parameters, 0)
        if (parameter->kids[1] || (parameter->flags & (IS_VARIADIC | IS_KEYWORD_ONLY)) ||
            node_index(parameter) >= MAX_BRANCHES)
            return reject(&reader, parameter);
    if (scope_inside(function)->suspends)
        return require_none(self, function, "is a generator or a coroutine", SMALL);
    if (!names_mean_the_same(&reader) || (function->kind == N_FUNCTION && !read_locals(&reader)) ||
        !read_result(&reader, out->first, false))
        return false;
    return require(self, out->branches.count <= MAX_BRANCHES,
                   "the function has at most %d branches", MAX_BRANCHES) &&
           require(self,
                   reader.used == ((uint64_t)1 << out->parameters->count) - 1 &&
                       (out->branches.count > 1 || out->branches.items[0]->kind != N_NAME),
                   "the result is worked out from every argument");
}

static const char *test_text(Rewrite *self, const Formula *formula, const Node *node, bool enclosed)
{
    Arena *arena = arena_of(node);
    StringList parts = {0};

    if (node->kind == N_NOT)
        return text_format(arena, "%s(%s)", numpy_name(self, formula->where, "logical_not"),
                           test_text(self, formula, node->kids[0], false));
    for (uint32_t i = 0; node->kind == N_LOGICAL && i < 2; i++)
        vec_push(arena, &parts,
                 test_text(self, formula, node->kids[i],
                           node->kids[i]->op != node->op || node->kids[i]->kind != N_LOGICAL));
    for (uint32_t i = 1; node->kind == N_COMPARE && i < node->count; i++) {
        const char *gap = tree_text(
            tree_of(node), (Span){node->kids[i - 1]->outer.end, node->kids[i]->outer.start});
        gap += strcspn(gap, "<>=!");
        vec_push(arena, &parts,
                 text_format(arena, node->count > 2 ? "(%s %.*s %s)" : "%s %.*s %s",
                             formula_part(self, formula, node->kids[i - 1]),
                             (int)strspn(gap, "<>=!"), gap,
                             formula_part(self, formula, node->kids[i])));
    }
    const char *text = text_join(arena, parts, node->op == OP_OR ? " | " : " & ");
    return enclosed ? text_format(arena, "(%s)", text) : text;
}

static const char *selection(Rewrite *self, const Formula *formula, const Node *test,
                             const char *yes, const char *no)
{
    return text_format(arena_of(test), "%s(%s, %s, %s)", numpy_name(self, formula->where, "where"),
                       test_text(self, formula, test, false), yes, no);
}

static const char *function_text(Rewrite *self, const Formula *formula, const Node *call)
{
    const Api *api = api_of(call);

    if (api_is_ufunc(api) || api->id == PY_ABS)
        return text_of(call->kids[0]);
    return numpy_name(self, formula->where, api_name(api->twin));
}

const char *formula_part(Rewrite *self, const Formula *formula, const Node *expression)
{
    Arena *arena = arena_of(expression);
    int place = formula->arguments ? parameter_place(formula, expression) : -1;

    if (place >= 0)
        return text_as(formula->arguments[place], BINDS_ATOM);
    const Node *local = formula->inlines_locals ? formula_local(formula, expression) : NULL;
    if (local)
        return text_format(arena, local->kind == N_BINARY || local->kind == N_UNARY ? "(%s)" : "%s",
                           formula_part(self, formula, local));
    if (expression->kind == N_NAME || is_constant(expression))
        return text_of(expression);
    if (expression->kind == N_CHOICE)
        return selection(self, formula, expression->kids[1],
                         formula_part(self, formula, expression->kids[0]),
                         formula_part(self, formula, expression->kids[2]));
    if (expression->kind == N_CALL)
        return text_format(arena, "%s(%s)", function_text(self, formula, expression),
                           formula_part(self, formula, expression->kids[1]));
    Buffer out = {.arena = arena};
    each_child(operand, expression, 0) {
        bool enclosed = operand->outer.start != operand->span.start && operand->kind != N_CHOICE;
        const char *blank = operand->outer.start &&
                                    tree_of(operand)->text.data[operand->outer.start - 1] == ' ' &&
                                    expression->count == 2
                                ? " "
                                : "";
        if (operand == expression->kids[expression->count - 1])
            buffer_printf(&out, "%s%s%s", blank, operator_text(expression->op), blank);
        buffer_printf(&out, enclosed ? "(%s)" : "%s", formula_part(self, formula, operand));
    }
    return buffer_text(&out);
}

static const char *result_text(Rewrite *self, const Formula *formula, const Node *node)
{
    if (node->kind == N_IF)
        return selection(self, formula, node->kids[HEAD],
                         result_text(self, formula, node->kids[BODY]->kids[0]),
                         result_text(self, formula, otherwise(node)));
    return formula_part(self, formula, node_is_statement(node) ? node->kids[0] : node);
}

const char *formula_result(Rewrite *self, const Formula *formula)
{
    return result_text(self, formula, formula->first);
}

const char *formula_atom(Rewrite *self, const Formula *formula)
{
    bool is_call = formula->branches.count > 1 || formula->branches.items[0]->kind == N_CALL;

    return text_format(arena_of(formula->first), is_call ? "%s" : "(%s)",
                       formula_result(self, formula));
}
