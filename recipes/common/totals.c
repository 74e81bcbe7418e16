#include "recipes/common/totals.h"

#include "recipes/common/conditions.h"
#include "recipes/common/operation.h"

typedef struct {
    const Node *anchor, *item, *table;
    const Node *total; /* the variable that a loop adds to, or NULL */
} Terms;

Truth has_items(Value array)
{
    if (!array.shape.ranked || !array.shape.rank || !dim_is_constant(array.shape.dims[0]))
        return MAYBE;
    return truth_of(array.shape.dims[0].offset > 0);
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

static Truth is_wide_number(Value value)
{
    return truth_and(value_is(value, K_SCALAR),
                     value_has_dtype(value, WIDE | DT_WEAK_INT | DT_WEAK_FLOAT));
}

static Truth test_factor(const OperandValues *self)
{
    return is_wide_number(self->values[0]);
}

static bool is_elementwise(const Node *node, bool may_compare)
{
    Operation operation;

    if (node->kind == N_INT || node->kind == N_FLOAT || is_call_to(node, "builtins", "abs"))
        return true;
    if (!match_operation(node, &operation) || !operation.elementwise)
        return false;
    return may_compare || (node->kind != N_COMPARE &&
                           (node->kind != N_CALL || callee_of(node)->api->dtype != TO_BOOL));
}

/* The term with the whole array in place of the item. NULL, and refuted, unless it is elementwise.
 */
static const char *whole_term(Rewrite *rw, Terms self, const Node *term)
{
    const Tree *tree = tree_of(term);
    Buffer out = {.arena = tree->arena};
    uint32_t copied = term->span.start;
    bool elementwise = true;

    each_node(node, tree, term) {
        bool is_part =
            node != term && (node->parent->kind == N_ATTRIBUTE ||
                             (node->parent->kind == N_CALL && node == node->parent->kids[0]));
        if (node->symbol == self.item->symbol && !is_part) {
            buffer_printf(&out, "%s%s", tree_text(tree, (Span){copied, node->span.start}),
                          text_of(self.table));
            copied = node->span.end;
        } else if (!is_reference(node)) {
            elementwise &= is_elementwise(node, !self.total);
        } else if (mentions_symbol(node, self.item->symbol) ||
                   (self.total && mentions_symbol(node, self.total->symbol))) {
            elementwise = false;
        } else if (!is_part) {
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
    Truth number = is_wide_number(total),
          whole = form->summed ? YES : shape_rank_is(table.shape, 1);

    /* With no items, the total must come out as it was. */
    Truth as_number =
        truth_and(truth_and(wide, number), truth_or(has_items(table), truth_and(floats, whole)));
    return truth_or(as_number,
                    truth_and(floats, truth_and(value_is_array(total), has_items(table))));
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

    form->converted = is_call_to(term, "builtins", "float") && term->count == 2;
    term = form->converted ? term->kids[1] : term;
    form->summed = is_call_to(term, "numpy array", "sum") &&
                   callee_of(term)->arguments.count == 1 && call_keywords_among(term, "");
    Rewrite *rw = propose(context, loop, "add up all of `%s` at once", brief_text(self.table));
    require_array(rw, loop, ON_ENTRY(self.table), FACT_QUIET_GATE);
    const char *whole =
        whole_term(rw, self, form->summed ? callee_of(term)->arguments.items[0] : term);
    if (!whole)
        return;
    require(rw, !is_live_before(step_of(loop)->after, self.item->symbol),
            "`%s` is not read after the loop", self.item->name);
    require_no_handler(rw, loop);
    require_fact(rw,
                 (Predicate){loop, OPERANDS(ON_ENTRY(self.table), ON_ENTRY(self.total)),
                             .test = test_rows, .data = form},
                 "`%s` is a 64-bit array, and `%s` is as wide", brief_text(self.table),
                 self.total->name);
    if (!surely(value_of(self.total), K_SCALAR))
        require_apart(rw, loop, ON_ENTRY(self.table), ON_ENTRY(self.total), NO_SHARING,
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
    Value table = self->values[0];

    return truth_and(truth_and(value_has_dtype(table, WIDE), shape_rank_is(table.shape, 1)),
                     self->data ? has_items(table) : YES);
}

void total_over_generator(RecipeContext *context, const Node *call)
{
    const Node *generator = call->kids[1], *clause = generator->kids[1],
               *statement = node_statement((Node *)call);
    Terms self = {statement, clause->kids[1], clause->kids[0], NULL};
    bool sums = is_call_to(call, "builtins", "sum");

    if (generator->count != 2 || *text_of(generator) == '{' || self.item->kind != N_NAME ||
        !is_reference(self.table) || call->scope != statement->scope ||
        statement->kind == N_WHILE || value_is_array(value_of(self.table)) == NO)
        return;
    Rewrite *rw = propose(context, call, "reduce all of `%s` at once", brief_text(self.table));
    require_array(rw, statement, IN_PLACE(self.table), FACT_QUIET_GATE);
    const char *whole = whole_term(rw, self, generator->kids[0]);
    if (!whole)
        return;
    require(rw, sums || !context->module->traps_floats,
            "the items after the deciding one can be looked at too");
    require_fact(rw,
                 (Predicate){statement, OPERANDS(IN_PLACE(self.table)), .test = test_items,
                             .data = sums ? call : NULL},
                 "`%s` is a 64-bit array with one axis%s", brief_text(self.table),
                 sums ? ", and not empty" : "");
    replace(rw, call, sums || only_truth_matters(call) ? "%s(%s)" : "bool(%s(%s))",
            numpy_name(rw, call, callee_of(call)->name), whole);
}
