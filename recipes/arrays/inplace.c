/* RR-inplace: update an array where it is, instead of making a new one for the same name.
 *
 *     x = x + y                ->      np.add(x, y, out=x)
 *     x = 0.5 * (x + a / x)    ->      x += a / x
 *                                      x *= 0.5
 *
 * Beside a number or an expression, `+=` makes the same call as `out=` and keeps the equation
 * readable. An array that others can see is first copied, once, before the loop.
 */
#include "recipes/common/buffers.h"
#include "recipes/common/conditions.h"
#include "recipes/common/failure.h"
#include "recipes/common/guards.h"
#include "recipes/common/operation.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/bounds.h"

#include <string.h>

enum { MAX_STATEMENTS = 3, MAX_CALL_DEPTH = 4 };

/* The operations that lead from the target to the new value, innermost first. */
typedef struct {
    const Node *statement, *target;
    const Node *start; /* the mention of the target that they start from */
    Operation steps[MAX_STATEMENTS];
    size_t count;
} Update;

static size_t count_mentions(const Node *root, const Node *target)
{
    size_t count = 0;

    each_node(node, tree_of(root), root)
        count += node_equal(tree_of(root), node, target);
    return count;
}

static bool match_step(const Node *node, Operation *out)
{
    /* `x **= p` takes the same short cuts as `x ** p`. */
    if (node->kind == N_BINARY && node->op == OP_POWER && !(node->flags & IS_MISREAD)) {
        *out = (Operation){node, NP_POWER, {node->kids[0], node->kids[1]}, 2, true};
        return true;
    }
    return node->kind != N_COMPARE && match_operation(node, out) && out->elementwise;
}

/* Only the first step may read the target elsewhere: the later ones would find it changed. */
static bool match_steps(Update *self, const Node *node, size_t room)
{
    Operation step;

    if (!node || !room || !match_step(node, &step))
        return false;
    size_t sides = node->op == OP_POWER ? 1 : step.count;
    for (size_t i = 0; i < sides && !self->start; i++)
        if (node_equal(tree_of(node), step.operands[i], self->target))
            self->start = step.operands[i];
    for (size_t i = 0; i < sides && !self->start; i++)
        if (step.count == 1 || !count_mentions(step.operands[1 - i], self->target))
            match_steps(self, step.operands[i], room - 1);
    if (self->start)
        self->steps[self->count++] = step;
    return self->start != NULL;
}

static const Node *other_operand(const Update *self, Operation step)
{
    return step.count == 1 ? NULL : step.operands[node_contains(step.operands[0], self->start)];
}

static const char *step_text(Rewrite *rw, const Update *self, Operation step)
{
    const Node *node = step.node, *other = other_operand(self, step);
    const char *name = text_of(self->target);
    Arena *arena = arena_of(node);
    int column = column_of(tree_of(node), self->statement->span.start);
    bool leads = other != step.operands[0], first = node == self->steps[0].node;
    bool real = other && surely(value_of(other), K_SCALAR) &&
                !(value_of(other).dtypes & (DT_COMPLEX | DT_WEAK_COMPLEX));
    bool spelled_out = first && other && is_reference(other) &&
                       !surely(value_of(other), K_SCALAR) && node->op != OP_POWER;

    if (other && node->kind == N_BINARY && !spelled_out &&
        (leads ||
         (real && !effects_of(other) && (node->op == OP_ADD || node->op == OP_MULTIPLY)))) {
        const char *start = text_format(arena, "%s %s= ", name, operator_text(node->op));
        bool hangs = tree_line(tree_of(node), other->outer.start) !=
                     tree_line(tree_of(node), other->span.start);
        const char *value =
            hangs ? tree_text(tree_of(node), other->outer) : text_as(other, BINDS_ARGUMENT);
        int shift = column + (int)strlen(start) + (*value == '(') -
                    column_of(tree_of(node), other->span.start);
        return text_format(arena, "%s%s", start, hangs ? value : shift_lines(other, value, shift));
    }
    if (first)
        return operation_into(rw, step, name, column);
    const char *function = node->kind == N_CALL ? text_of(node->kids[0])
                                                : numpy_name(rw, node, api_name(step.function));
    if (!other)
        return text_format(arena, "%s(%s, out=%s)", function, name, name);
    const char *value = text_as(other, BINDS_ARGUMENT);
    return text_format(arena, "%s(%s, %s, out=%s)", function, leads ? name : value,
                       leads ? value : name, name);
}

static const Node *keeper_in_statement(const Update *self)
{
    const Node *value = self->statement->kids[0];

    each_node(node, tree_of(value), value)
        if (node_equal(tree_of(value), node, self->target) && use_of(node) == USE_KEEPS)
            return node;
    return NULL;
}

/* A function or a property may read the target, and another object's attribute may be it. */
static bool may_reach(const Node *operand, const Node *target)
{
    each_node(node, tree_of(operand), operand)
        if (node->kind == N_ATTRIBUTE && !qualified_name(node) &&
            (!target->symbol || target->symbol->captured))
            return true;
    return calls_unlisted_code(operand);
}

static Truth test_inexact(const OperandValues *self)
{
    return value_has_dtype(self->values[0], DT_FLOAT | DT_COMPLEX);
}

/* For a target that outlives an exception, Ctrl-C included. */
static void require_all_or_nothing(Rewrite *rw, const Update *self)
{
    const Node *statement = self->statement, *target = self->target;
    const char *sentence = text_format(arena_of(target), "no exception can leave `%s` half updated",
                                       brief_text(target));

    require(rw, self->count == 1, "%s", sentence);
    require_lenient(rw, statement);
    /* Integers stop at the first negative exponent. */
    if (self->steps[0].function == NP_POWER && integer_bounds(self->steps[0].operands[1]).least < 0)
        require_fact(rw, (Predicate){statement, OPERANDS(ON_ENTRY(target)), .test = test_inexact},
                     "%s", sentence);
}

/* It is now evaluated after the earlier steps have changed the target. */
static void require_late_operand(Rewrite *rw, const Update *self, Operation step)
{
    const Node *other = other_operand(self, step);

    require(rw, !effects_of(other) && !may_reach(other, self->target),
            "`%s` cannot tell that `%s` is half updated", brief_text(other),
            brief_text(self->target));
    if (other == step.operands[0])
        require_infallible(rw, self->statement, IN_PLACE(other),
                           text_format(arena_of(other), "`%s` cannot fail, and so may come later",
                                       brief_text(other)));
}

static void update_in_place(Rewrite *rw, RecipeContext *context, const Update *self, bool copied)
{
    const Node *statement = self->statement, *target = self->target;

    allow_loop_guard(rw, node_loop(statement));
    require_array(rw, statement, ON_ENTRY(target), FACT_GATE);
    doubt_unless_none(rw, keeper_in_statement(self), "passes it to code that may hold on to it",
                      "nothing else can see the array `%s`", brief_text(target));
    for (size_t i = 0; i < self->count; i++) {
        Operation step = self->steps[i];
        (copied ? require_alike : require_fits)(rw, statement, ON_ENTRY(target),
                                                IN_PLACE(step.node));
        require_numpy_operation(rw, context, statement, step);
        if (i == 0)
            require_no_overlap(rw, statement, step, target, true);
        else if (step.count > 1)
            require_late_operand(rw, self, step);
        if (i + 1 < self->count)
            insert_before(rw, statement, "%s", step_text(rw, self, step));
        else
            replace(rw, statement, "%s", step_text(rw, self, step));
    }
    require_row_order(rw, statement, ON_ENTRY(target));
    require_row_order(rw, statement, IN_PLACE(statement->kids[0]));
    if (is_named_after_error(statement, target))
        require_all_or_nothing(rw, self);
}

static bool is_stored_attribute(const Node *attribute)
{
    vec_each(store, attribute->scope->module->attribute_stores)
        if (text_equal((*store)->name, attribute->name))
            return true;
    return false;
}

static bool is_harmless_store(const Node *store)
{
    const Node *statement = store->parent;

    return statement->kind == N_UPDATE ||
           (assignment_target(statement) == store && is_computed(statement->kids[0]));
}

static bool runs_unknown_code(const Node *node)
{
    if (node->kind == N_FOR || node->kind == N_CLAUSE)
        return may_run_code(node->kids[0]);
    return node->kind == N_YIELD ||
           (node->kind == N_CALL && !callee_of(node)->api && !callee_of(node)->function);
}

/* `self[0]`, `tuple(self)` and `self.__dict__` reach attributes without naming them. */
static bool exposes_owner(const Node *node, const Node *attribute)
{
    return node->kind == N_NAME &&
           (text_equal(node->name, "self") || text_equal(node->name, attribute->kids[0]->name)) &&
           (node->parent->kind != N_ATTRIBUTE || text_starts_with(node->parent->name, "__"));
}

/* What in this code, or in the methods and properties that it uses, may take the attribute's array.
 */
static const Node *attribute_keeper(const Node *code, const Node *attribute, int depth)
{
    Module *module = code->scope->module;

    each_node(node, module->tree, code) {
        if (runs_unknown_code(node) || exposes_owner(node, attribute))
            return node;
        const NodeList *named = node->kind == N_ATTRIBUTE || node->kind == N_NAME
                                    ? map_get(&module->functions, node->name)
                                    : NULL;
        for (size_t i = 0; named && i < named->count; i++)
            if (!depth || attribute_keeper(named->items[i]->kids[BODY], attribute, depth - 1))
                return node;
        if (node->kind != N_ATTRIBUTE || named || qualified_name(node) ||
            (node->parent->kind == N_CALL && node == node->parent->kids[0]))
            continue;
        /* One that this file never sets may be a property that gives ours. */
        bool ours = text_equal(node->name, attribute->name);
        if (node->flags & IS_STORE
                ? ours && !is_harmless_store(node)
                : !(member_traits(node->name) & MEMBER_DESCRIBES) && use_of(node) == USE_KEEPS &&
                      (ours || !is_stored_attribute(node)))
            return node;
    }
    return NULL;
}

static void update_copy(RecipeContext *context, const Update *self, const Node *loop)
{
    const Node *statement = self->statement, *target = self->target;
    const char *name = brief_text(target);
    Rewrite *rw =
        propose(context, statement, "copy `%s` once before the loop, and update it in place", name);

    claim(rw, target->symbol ? (const void *)target->symbol : frame_of(target));

    if (target->symbol) {
        require_unshared(rw, statement, target->symbol, loop, NULL);
    } else {
        doubt_unless_none(rw, attribute_keeper(loop, target, MAX_CALL_DEPTH), "may hold on to it",
                          "nothing else can see the array `%s`", name);
        doubt_unless_none(rw, is_plain_field(target) ? NULL : target, "may run code to store it",
                          "`%s` is a plain field of a class that only this file uses", name);
        require(rw, !target->kids[0]->symbol || !binds_symbol(loop, target->kids[0]->symbol),
                "`%s` is one object throughout the loop", brief_text(target->kids[0]));
    }
    update_in_place(rw, context, self, true);
    copy_before_loop(rw, loop, statement, target);
}

static void visit(RecipeContext *context, Node *statement)
{
    const Node *target = assignment_target(statement), *loop = node_loop(statement);
    Update update = {.statement = statement, .target = target};
    bool is_attribute = node_is(target, N_ATTRIBUTE) && target->kids[0]->kind == N_NAME;

    if (!target || !(local_symbol(target) || is_attribute) ||
        !match_steps(&update, statement->kids[0], MAX_STATEMENTS))
        return;
    if (value_is_array(value_of(update.start)) == NO || !is_hot(statement))
        return;
    if (loop && (is_attribute || !is_unshared(statement, target->symbol))) {
        update_copy(context, &update, loop);
        return;
    }
    Rewrite *rw = propose(context, statement, "update `%s` in place", brief_text(target));
    if (is_attribute)
        require_none(rw, target,
                     "keeps it in an attribute between calls, where any code may take it",
                     "nothing else can see the array `%s`", brief_text(target));
    else
        require_unshared(rw, statement, target->symbol, NULL, NULL);
    update_in_place(rw, context, &update, false);
    /* No guard can tell whether `u = start * 2` made a new array, or gave `start` back. */
    if (loop && premises_about(target->symbol).count)
        update_copy(context, &update, loop);
}

const Recipe RR_INPLACE = {
    {.name = "RR-inplace",
     .rules = "R202",
     .title = "Update arrays in place",
     .why = "`x = x + y` makes a new array and drops the old one. Updating the old one allocates "
            "nothing.",
     .before = "import numpy as np\n"
               "x, v = np.zeros(100), np.ones(100)\n"
               "for step in range(50):\n"
               "    x = x + 0.01 * v\n"
               "print(x.sum())\n",
     .after = "import numpy as np\n"
              "x, v = np.zeros(100), np.ones(100)\n"
              "for step in range(50):\n"
              "    x += 0.01 * v\n"
              "print(x.sum())\n",
     .needs = "Nothing else can see the array. A shared one is copied once, before the loop.\n"
              "It is writable, and has the shape, dtype and row order of each result.\n"
              "It overlaps no shifted or transposed operand.\n"
              "The statement becomes at most three, with its operations in their order.\n"
              "If the array outlives an exception, it becomes one, and floating-point errors are "
              "not trapped.\n"},
    visit};
