#include "recipes/common/totals.h"

#include "recipes/common/conditions.h"
#include "recipes/common/guards.h"
#include "recipes/common/operation.h"

typedef struct {
    const Node *anchor, *item, *table;
    const Node *total; /* the variable that a loop adds to, or NULL */
} Terms;

Truth sums_in_order(Value array)
{
    return array.shape.ranked && array.shape.rank <= 2 ? YES : is_in_c_order(array);
}

bool only_truth_matters(const Node *node)
{
    const Node *parent = node->parent;

    if (parent->kind == N_LOGICAL)
        return only_truth_matters(parent);
    if (parent->kind == N_CHOICE)
        return node == parent->kids[1];
    return parent->kind == N_NOT || parent->kind == N_IF || parent->kind == N_WHILE ||
           (parent->kind == N_ASSERT && node == parent->kids[0]);
}

void require_truth(Rewrite *self, const Node *node)
{
    if (!only_truth_matters(node))
        require(self, text_equal(qualified_name_in(node->scope, "bool"), "builtins.bool"),
                "`bool` is the builtin");
}

static Truth is_wide_number(Value value)
{
    return truth_and(value_is(value, K_SCALAR),
                     value_has_dtype(value, WIDE | DT_WEAK_INT | DT_WEAK_FLOAT));
}

static Truth test_factor(const OperandValues *self)
{
    return is_wide_number(self->values[0]);
}

static bool is_elementwise(const Node *node, bool compares)
{
    Operation operation;

    if (node->kind == N_INT || node->kind == N_FLOAT || calls(node, PY_ABS))
        return true;
    if (!match_operation(node, &operation) || !operation.elementwise)
        return false;
    return compares || (node->kind != N_COMPARE &&
                        (node->kind != N_CALL || callee_of(node)->api->dtype != TO_BOOL));
}

/* A function of booleans gives a narrow number. */
static bool may_compare(Terms self, const Node *term, const Node *node)
{
    while (node != term && node->parent->kind != N_CALL)
        node = node->parent;
    return !self.total && node == term;
}

static Truth test_inexact(const OperandValues *self)
{
    return value_has_dtype(self->values[0], DT_FLOAT | DT_COMPLEX);
}

/* The term with the whole array in place of the item. NULL, and refuted, unless it is elementwise.
 */
static const char *whole_term(Rewrite *rw, Terms self, const Node *term)
{
    const Tree *tree = tree_of(term);
    Buffer out = {.arena = tree->arena};
    uint32_t copied = term->span.start;
    bool elementwise = true;

    expect(rw, self.table, value_array(DT_FLOAT64, shape_make(tree->arena, 1, NULL)));
    require_lenient(rw, self.anchor);
    each_node(node, tree, term) {
        bool is_part =
            node != term && (node->parent->kind == N_ATTRIBUTE ||
                             (node->parent->kind == N_CALL && node == node->parent->kids[0]));
        if (node->symbol == self.item->symbol && !is_part) {
            buffer_printf(&out, "%s%s", tree_text(tree, (Span){copied, node->span.start}),
                          text_of(self.table));
            copied = node->span.end;
        } else if (!is_reference(node)) {
            elementwise &= is_elementwise(node, may_compare(self, term, node));
            /* That raises, perhaps for a later item only. */
            if (calls(node, NP_POWER))
                require_fact(
                    rw,
                    (Predicate){self.anchor, OPERANDS(ON_ENTRY(self.table)), .test = test_inexact},
                    "no integer is raised to a power that may be negative");
        } else if (mentions_symbol(node, self.item->symbol) ||
                   (self.total && mentions_symbol(node, self.total->symbol))) {
            elementwise = false;
        } else if (!is_part) {
            if (!qualified_name(node))
                expect(rw, node, value_of_kind(K_FLOAT));
            require_fact(rw,
                         (Predicate){self.anchor, OPERANDS(ON_ENTRY(node)), .test = test_factor},
                         "`%s` is a number", brief_text(node));
        }
    }
    buffer_puts(&out, tree_text(tree, (Span){copied, term->span.end}));
    mark(rw, ROUNDS_DIFFERENTLY);
    return require(rw, elementwise && copied > term->span.start, "the term is elementwise in `%s`",
                   self.item->name)
               ? buffer_text(&out)
               : NULL;
}

typedef struct {
    bool summed;    /* each item is first added up by itself */
    bool converted; /* and then made a Python float */
} Form;

static Truth test_rows(const OperandValues *self)
{
    const Form *form = self->data;
    Value table = self->values[0], total = self->values[1];
    Truth real = value_has_dtype(table, DT_FLOAT64);
    Truth floats = truth_and(real, value_has_dtype(total, DT_FLOAT64 | DT_WEAK_FLOAT));
    /* Integers that go into a float total one by one never wrap. */
    Truth integers = truth_and(value_has_dtype(table, DT_INT64), value_is_integer(total));
    Truth wide = form->converted
                     ? real
                     : truth_or(value_has_dtype(table, DT_FLOAT64 | DT_COMPLEX128), integers);
    /* float() takes only one number. */
    if (form->converted && !form->summed)
        wide = truth_and(wide, shape_rank_is(table.shape, 1));
    Truth in_place =
        truth_and(truth_and(wide, floats), truth_and(value_is_array(total), total.writable));

    return truth_and(form->summed ? YES : sums_in_order(table),
                     truth_or(truth_and(wide, is_wide_number(total)), in_place));
}

/* Whether adding the sum of no items leaves the total as it was, of the same type too. */
static bool needs_no_items(Terms self, const Form *form, const Node *summand)
{
    Value total =
        inferred_before(general_values(frame_of(self.anchor)), self.total, step_of(self.anchor));

    return form->converted && form->summed && summand->symbol == self.item->symbol &&
           surely(total, K_SCALAR) && value_has_dtype(total, DT_FLOAT64 | DT_WEAK_FLOAT) == YES;
}

/* `total += term` or `total = total + term`. */
static const Node *term_of(const Node *statement, Operator *op)
{
    const Node *sum = statement->kind == N_UPDATE    ? statement
                      : assignment_target(statement) ? statement->kids[0]
                                                     : NULL;

    if (!sum || (sum->flags & IS_MISREAD) || (sum->op != OP_ADD && sum->op != OP_SUBTRACT) ||
        !local_symbol(statement->kids[1]))
        return NULL;
    *op = sum->op;
    if (sum == statement)
        return sum->kids[0];
    return sum->kind == N_BINARY && sum->kids[0]->symbol == statement->kids[1]->symbol
               ? sum->kids[1]
               : NULL;
}

static void rewrite_loop(RecipeContext *context, Terms self, const Node *term, Operator op)
{
    const Node *loop = self.anchor, *update = self.total->parent;
    Form *form = arena_one(context->arena, Form);

    form->converted = calls(term, PY_FLOAT) && term->count == 2;
    term = form->converted ? term->kids[1] : term;
    form->summed = calls(term, NP_SUM) && callee_of(term)->arguments.count == 1 &&
                   call_keywords_among(term, "");
    Rewrite *rw = propose(context, loop, "add up all of `%s` at once", brief_text(self.table));
    allow_guard(rw, loop, loop);
    require_array(rw, loop, ON_ENTRY(self.table), FACT_GATE);
    const Node *summand = form->summed ? callee_of(term)->arguments.items[0] : term;
    const char *whole = whole_term(rw, self, summand);
    if (!whole)
        return;
    expect(rw, self.total, value_of_kind(K_FLOAT));
    if (!needs_no_items(self, form, summand))
        require_items(rw, loop, ON_ENTRY(self.table));
    require(rw, !is_live_before(step_of(loop)->after, self.item->symbol),
            "`%s` is not read after the loop", self.item->name);
    require_no_handler(rw, loop);
    require_fact(rw,
                 (Predicate){loop, OPERANDS(ON_ENTRY(self.table), ON_ENTRY(self.total)),
                             .test = test_rows, .data = form},
                 "`%s` is a 64-bit array, and `%s` is as wide", brief_text(self.table),
                 self.total->name);
    if (!surely(value_of(self.total), K_SCALAR))
        require_apart(rw, loop, ON_ENTRY(self.total), ON_ENTRY(self.table), NO_SHARING,
                      "`%s` is no part of it", self.total->name);
    mark_dead(rw, self.item->symbol);
    const char *sum =
        text_format(context->arena, form->summed || form->converted ? "%s(%s)" : "%s(%s, axis=0)",
                    numpy_name(rw, loop, "sum"), whole);
    const char *name = self.total->name, *sign = operator_text(op);
    sum = form->converted ? text_format(context->arena, "float(%s)", sum) : sum;
    if (update->kind == N_UPDATE)
        replace(rw, loop, "%s %s= %s", name, sign, sum);
    else
        replace(rw, loop, "%s = %s %s %s", name, name, sign, sum);
}

void total_over_loop(RecipeContext *context, const Node *loop)
{
    const Node *body = loop->kids[BODY], *item = loop->kids[TARGET], *table = loop->kids[HEAD];
    Operator op = OP_NONE;
    const Node *term = body->count == 1 ? term_of(body->kids[0], &op) : NULL;

    if (term && !loop->kids[ELSE] && !(loop->flags & IS_LAZY) && is_reference(table) &&
        local_symbol(item) && body->kids[0]->kids[1]->symbol != item->symbol &&
        value_is_array(value_of(table)) != NO)
        rewrite_loop(context, (Terms){loop, item, table, body->kids[0]->kids[1]}, term, op);
}

static Truth test_items(const OperandValues *self)
{
    return truth_and(value_has_dtype(self->values[0], WIDE),
                     shape_rank_is(self->values[0].shape, 1));
}

/* Whether the term does anything that could raise though there are no items. */
static bool has_factors(Terms self, const Node *term)
{
    each_node(node, tree_of(term), term)
        if ((node->kind == N_BINARY && !mentions_symbol(node, self.item->symbol)) ||
            (node->symbol && node->symbol != self.item->symbol && !qualified_name(node)))
            return true;
    return false;
}

void total_over_generator(RecipeContext *context, const Node *call)
{
    const Node *generator = call->kids[1], *clause = generator->kids[1],
               *statement = node_statement((Node *)call);
    Terms self = {statement, clause->kids[1], clause->kids[0], NULL};
    bool sums = calls(call, PY_SUM);

    if (generator->count != 2 || *text_of(generator) == '{' || self.item->kind != N_NAME ||
        !is_reference(self.table) || call->scope != statement->scope ||
        statement->kind == N_WHILE || value_is_array(value_of(self.table)) == NO)
        return;
    Rewrite *rw = propose(context, call, "reduce all of `%s` at once", brief_text(self.table));
    allow_guard_on(rw, call);
    require_array(rw, statement, IN_PLACE(self.table), FACT_GATE);
    const char *whole = whole_term(rw, self, generator->kids[0]);
    if (!whole)
        return;
    require_fact(rw, (Predicate){statement, OPERANDS(IN_PLACE(self.table)), .test = test_items},
                 "`%s` is a 64-bit array with one axis", brief_text(self.table));
    if (sums || has_factors(self, generator->kids[0]))
        require_items(rw, statement, IN_PLACE(self.table));
    if (!sums)
        require_truth(rw, call);
    replace(rw, call, sums || only_truth_matters(call) ? "%s(%s)" : "bool(%s(%s))",
            numpy_name(rw, call, callee_of(call)->name), whole);
}
