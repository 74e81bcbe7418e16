#include "recipes/common/conditions.h"

#include "recipes/common/failure.h"
#include "recipes/common/guards.h"
#include "recipes/loops/ir/header.h"
#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/refinement.h"

#include <string.h>

enum { MAX_GUARDED_LINES = 15 };

bool is_reference(const Node *node)
{
    while (node->kind == N_ATTRIBUTE)
        node = node->kids[0];
    return node->kind == N_NAME;
}

bool is_computed(const Node *node)
{
    if (node->kind == N_CALL) {
        const Callee *callee = callee_of(node);
        return callee->api && !callee->out && !(callee->effects & (SHARES | KEEPS));
    }
    return node->kind == N_BINARY || node->kind == N_UNARY || node->kind == N_COMPARE ||
           (node->kind >= N_INT && node->kind <= N_NONE);
}

static void add_references(const Node *node, NodeList *found)
{
    if (node->kind == N_CALL && node->kids[0]->kind == N_ATTRIBUTE)
        add_references(node->kids[0]->kids[0], found);
    if (!is_reference(node)) {
        each_child(child, node, node->kind == N_CALL)
            add_references(child, found);
        return;
    }
    if (text_starts_with(qualified_name(node), "numpy") ||
        surely(value_of(node), K_SCALAR | K_INERT))
        return;
    vec_each(known, *found)
        if (node_equal(tree_of(node), *known, node))
            return;
    vec_push(arena_of(node), found, (Node *)node);
}

NodeList references_in(const Node *expression)
{
    NodeList found = {0};

    add_references(expression, &found);
    return found;
}

NodeList expressions_in(const Node *statement)
{
    Node **nodes = tree_of(statement)->nodes.items;
    NodeList found = {0};

    for (uint32_t id = statement->id + 1; id <= statement->last_id; id++) {
        Node *node = nodes[id];
        if (node->kind == N_BLOCK || node->kind == N_LAMBDA || node->kind == N_STRING ||
            node->kind == N_PARAMETER)
            id = node->last_id;
        else
            vec_push(arena_of(statement), &found, node);
    }
    return found;
}

bool is_always_evaluated(const Node *expression)
{
    for (const Node *at = expression; !node_is_statement(at); at = at->parent) {
        NodeKind around = at->parent->kind;
        if (at->scope != at->parent->scope || around == N_COMPREHENSION || around == N_CHOICE ||
            around == N_WHILE || around == N_ASSERT ||
            ((around == N_LOGICAL || (around == N_COMPARE && at->parent->count > 2)) &&
             at != at->parent->kids[0]))
            return false;
    }
    return true;
}

bool calls_unlisted_code(const Node *expression)
{
    each_node(node, tree_of(expression), expression)
        if (node->kind == N_CALL && !callee_of(node)->api)
            return true;
    return false;
}

static Truth test_array(const OperandValues *self)
{
    return value_is_array(self->values[0]);
}

void require_array(Rewrite *self, const Node *anchor, Operand operand, FactRole role)
{
    const char *text = brief_text(operand.node);

    require_fact(self, (Predicate){anchor, OPERANDS(operand), .test = test_array, .role = role},
                 "%s is a plain array",
                 text_ends_with(text, "...") ? "the result"
                                             : text_format(arena_of(anchor), "`%s`", text));
}

static Truth test_integer(const OperandValues *self)
{
    return value_is_integer(self->values[0]);
}

void require_integer(Rewrite *self, const Node *anchor, Operand operand)
{
    require_fact(self, (Predicate){anchor, OPERANDS(operand), .test = test_integer},
                 "`%s` is an integer", brief_text(operand.node));
}

static Truth test_alike(const OperandValues *self)
{
    return values_are_alike(self->values[0], self->values[1]);
}

static Truth test_fits(const OperandValues *self)
{
    return truth_and(test_alike(self), self->values[0].writable);
}

void require_alike(Rewrite *self, const Node *anchor, Operand pattern, Operand result)
{
    require_fact(self, (Predicate){anchor, OPERANDS(pattern, result), .test = test_alike},
                 "`%s` has the result's shape and dtype", brief_text(pattern.node));
}

void require_fits(Rewrite *self, const Node *anchor, Operand target, Operand result)
{
    require_fact(self, (Predicate){anchor, OPERANDS(target, result), .test = test_fits},
                 "`%s` is writable, with the result's shape and dtype", brief_text(target.node));
}

static Truth test_premise(const OperandValues *self)
{
    const Premise *premise = self->data;

    return truth_and(value_is(self->values[0], premise->kinds),
                     premise->kinds & K_ARRAY ? value_has_dtype(self->values[0], ~DT_OTHER) : YES);
}

/* Whether the node can have run by the time that the statement ends, in the same call. */
static bool may_precede(const Node *node, const Node *statement)
{
    const Node *common = statement;

    while (!node_contains(common, node))
        common = common->parent;
    if (node_is_loop(common) || node_loop(common) || common == statement ||
        (statement->scope->module->has_cells && !frame_of(statement)->parent))
        return true;
    return node->span.start < statement->span.start &&
           (common->kind != N_IF || node_contains(common->kids[HEAD], node));
}

static bool bears_on(const Premise *premise, const Node *statement, const Node *renewed_at)
{
    if (premise->node->scope != statement->scope)
        return true;
    return renewed_at ? node_contains(renewed_at, premise->node)
                      : may_precede(premise->node, statement);
}

static void require_premises(Rewrite *self, const Node *statement, const Symbol *symbol,
                             const Node *renewed_at)
{
    PremiseList premises = premises_about(symbol);

    vec_each(premise, premises)
        if (bears_on(premise, statement, renewed_at))
            require_fact(self,
                         (Predicate){node_statement((Node *)premise->node),
                                     OPERANDS(IN_PLACE(premise->node)), .test = test_premise,
                                     .data = premise},
                         "`%s` is %s", brief_text(premise->node),
                         premise->kinds == K_SCALAR    ? "a number"
                         : premise->kinds == K_NUMERIC ? "a number or a plain array"
                                                       : "a plain array");
}

static bool is_opaque(const Node *node)
{
    return node->kind == N_CALL && (!callee_of(node)->function || may_be_patched(node->kids[0])) &&
           (!callee_of(node)->api || text_equal(callee_of(node)->owner, "array"));
}

void require_unshared(Rewrite *self, const Node *statement, const Symbol *symbol,
                      const Node *renewed_at, const Symbol *ignored)
{
    Holder holder = holder_of(step_of(statement), symbol, renewed_at, ignored);
    Arena *arena = arena_of(statement);
    const char *sentence = text_format(arena, "nothing else can see the array `%s`", symbol->name);

    if (holder.alias)
        require_none(
            self, statement,
            text_format(arena, "would also change `%s`, which may share it", holder.alias->name),
            "%s", sentence);
    else if (holder.loop)
        require_none(self, holder.loop, "iterates over it", "%s", sentence);
    else if (node_is(holder.outside, N_PARAMETER))
        require_none(self, holder.outside, "takes it from the caller", "%s", sentence);
    else if (holder.outside && is_opaque(holder.outside))
        doubt_unless_none(self, holder.outside,
                          text_format(arena, "calls `%s`, which may hold on to it",
                                      brief_text(holder.outside->kids[0])),
                          "%s", sentence);
    else
        require_none(self, holder.outside, "shares it with other code", "%s", sentence);
    require_none(self, statement->scope->module->alters_arrays, "may do so",
                 "no array in the file has its shape or flags set");
    if (!is_refuted(self))
        require_premises(self, statement, symbol, renewed_at);
}

bool is_unshared(const Node *statement, const Symbol *symbol)
{
    Holder holder = holder_of(step_of(statement), symbol, NULL, NULL);

    return !holder.alias && !holder.loop && !holder.outside;
}

const Node *sole_store(const Step *step)
{
    const Node *statement = step->owner, *target = assignment_target(statement);

    if (node_is(statement, N_EXPRESSION) && node_is(statement->kids[0], N_CALL)) {
        const Node *call = statement->kids[0];
        each_child(argument, call, 1)
            if (effects_of(argument))
                return NULL;
        target = callee_of(call)->api ? callee_of(call)->out : NULL;
    } else if (node_is(statement, N_UPDATE) || node_is(target, N_SUBSCRIPT)) {
        target = effects_of(statement->kids[0]) ? NULL : statement->kids[1];
    } else {
        return NULL;
    }
    while (node_is(target, N_SUBSCRIPT))
        target = target->kids[0];
    return target && is_reference(target) ? target : NULL;
}

/* A store to one parameter may be a store to another, unless a guard shows that they are apart. */
static bool may_miss(Rewrite *self, const Step *step, const Node *expression)
{
    const Node *stored = sole_store(step);
    NodeList reads = references_in(expression);

    if (!stored || (effects_of_step(step) & ANYTHING))
        return false;
    vec_each(read, reads) {
        if (node_equal(tree_of(stored), stored, *read))
            return false;
        if (may_share_memory(step, stored, *read))
            require_apart(self, step->owner, ON_ENTRY(stored), ON_ENTRY(*read), NO_SHARING,
                          "`%s` and `%s` share no memory", brief_text(stored), brief_text(*read));
    }
    return true;
}

void require_unchanged(Rewrite *self, StepList steps, const Node *expression, const char *when)
{
    const char *sentence =
        text_format(arena_of(expression), "`%s` does not change %s", brief_text(expression), when);

    require(self, true, "%s", sentence);
    vec_each(step, steps) {
        if (is_refuted(self))
            return;
        if (!may_rebind(*step, expression) &&
            (!may_write(*step, expression) || may_miss(self, *step, expression)))
            require_known_operands(self, *step, expression);
        else if (effects_of_step(*step) & ANYTHING)
            doubt_unless_none(self, (*step)->owner, "runs code that may change it", "%s", sentence);
        else
            require_none(self, (*step)->owner, "may change it", "%s", sentence);
    }
}

/* Whether the program can go on after the node raises. Only a script is known to end there. */
static bool may_go_on_after(const Node *node, int depth)
{
    Module *module = node->scope->module;
    const Node *function = frame_of(node)->node;

    for (const Node *at = node->parent; at && at != function; at = at->parent)
        if (at->kind == N_TRY || (at->kind == N_WITH && handler_around(node)))
            return true;
    if (function->kind == N_MODULE)
        return module->has_cells;
    NodeList callers =
        function->kind == N_FUNCTION && depth ? closed_calls(function) : (NodeList){0};
    vec_each(call, callers)
        if (frame_of(*call)->node != function && may_go_on_after(*call, depth - 1))
            return true;
    return !callers.count;
}

static bool ends_on_error(const Node *statement)
{
    enum { MAX_CALL_DEPTH = 8 };

    return is_script(statement->scope->module) && !may_go_on_after(statement, MAX_CALL_DEPTH);
}

bool is_named_after_error(const Node *statement, const Node *reference)
{
    const Symbol *symbol = local_symbol(reference);

    return !ends_on_error(statement) && (!symbol || symbol->captured || handler_around(statement) ||
                                         !frame_of(statement)->parent);
}

bool is_seen_after_error(const Node *statement, const Node *reference, bool is_variable)
{
    if (is_named_after_error(statement, reference))
        return true;
    return !ends_on_error(statement) &&
           !(is_variable && surely(inferred_before(general_values(frame_of(statement)), reference,
                                                   step_of(statement)),
                                   K_SCALAR)) &&
           holder_of(step_of(statement), reference->symbol, NULL, NULL).outside;
}

static Truth test_row_order(const OperandValues *self)
{
    return is_in_c_order(self->values[0]);
}

void require_row_order(Rewrite *self, const Node *anchor, Operand array)
{
    require_fact(self, (Predicate){anchor, OPERANDS(array), .test = test_row_order},
                 "the arrays are laid out in memory row by row");
}

void require_no_handler(Rewrite *self, const Node *statement)
{
    require_none(self, handler_around(statement), "carries on after an exception",
                 "no handler can see a half-done update");
}

/* Whether the outer loop makes something for the inner one, which a guard outside cannot test. */
static bool feeds(const Node *outer, const Node *inner)
{
    each_node(node, tree_of(inner), inner) {
        NodeList bindings =
            local_symbol(node) ? nodes_within(node->symbol->bindings, outer) : (NodeList){0};
        vec_each(binding, bindings)
            if (!node_contains(inner, *binding) &&
                (value_of(*binding).kinds != K_INT || node_contains(inner->kids[HEAD], node)))
                return true;
    }
    return false;
}

void allow_loop_guard(Rewrite *self, const Node *loop)
{
    if (loop && (is_behind_guard(loop) || !is_worth_duplicating(loop, loop, MAX_GUARDED_LINES)))
        loop = NULL;
    while (loop && node_loop(loop) &&
           is_worth_duplicating(node_loop(loop), node_loop(loop), MAX_GUARDED_LINES) &&
           !feeds(node_loop(loop), loop))
        loop = node_loop(loop);
    allow_guard(self, loop, loop);
    mark(self, SHARES_GUARD);
}

static bool counts_up(Range range)
{
    return range.call && (!range.step || integer_bounds(range.step).least > 0);
}

static Truth is_positive(Dim number)
{
    return dim_is_constant(number) ? truth_of(number.offset > 0) : MAYBE;
}

bool is_always_entered(const Node *loop)
{
    Range range = python_range(loop);
    const Node *start = range.start, *stop = range.stop;

    if (!counts_up(range))
        return loop->kind == N_WHILE && loop->kids[HEAD]->kind == N_TRUE;
    return is_positive(dim_subtract(value_of(stop).number,
                                    start ? value_of(start).number : dim_constant(0))) == YES ||
           integer_bounds(stop).least > (start ? integer_bounds(start).most : 0);
}

/* `high > low` before a loop. Without `low`, that is zero. */
typedef struct {
    const Rewrite *rewrite;
    const Node *loop, *high, *low;
} EntryTest;

static Truth test_counts(const OperandValues *self)
{
    const EntryTest *test = self->data;
    Value high = self->values[0],
          low = test->low ? self->values[1] : value_integer(dim_constant(0));
    Truth integers = truth_and(value_is_integer(high), value_is_integer(low));
    Truth truth = is_positive(dim_subtract(high.number, low.number));

    if (integers == YES && truth == MAYBE)
        truth = given_test(test->rewrite, self, test->loop, test->loop->kids[HEAD],
                           text_format(self->arena, "%s > %s", text_as(test->high, BINDS_BIT_OR),
                                       test->low ? text_as(test->low, BINDS_BIT_OR) : "0"));
    return truth_and(integers, truth);
}

static Truth test_continues(const OperandValues *self)
{
    const EntryTest *test = self->data;
    const Node *header = test->loop->kids[HEAD];
    Truth numbers =
        truth_and(value_is(self->values[0], K_SCALAR), value_is(self->values[1], K_SCALAR));

    return numbers == YES ? given_test(test->rewrite, self, test->loop, header, text_of(header))
                          : truth_and(numbers, MAYBE);
}

static void require_first_pass(Rewrite *self, const Node *loop, const char *sentence)
{
    const Node *header = loop->kids[HEAD];
    EntryTest *test = arena_one(arena_of(loop), EntryTest);
    Range range = python_range(loop);

    *test = (EntryTest){self, loop, range.stop, range.start};
    if (loop->kind == N_WHILE && header->kind == N_COMPARE && may_be_infallible(header) &&
        !strchr(text_of(header), '\n')) {
        require_infallible(self, loop, ON_ENTRY(header), sentence);
        require_fact(self,
                     (Predicate){loop,
                                 OPERANDS(ON_ENTRY(header->kids[0]), ON_ENTRY(header->kids[1])),
                                 .test = test_continues, .data = test},
                     "%s", sentence);
        return;
    }
    if (!counts_up(range) || !may_be_infallible(test->high) ||
        (test->low && !may_be_infallible(test->low))) {
        doubt_unless_none(self, loop, "may make none", "%s", sentence);
        return;
    }
    Operand ends[] = {NUMBER_ON_ENTRY(test->high), NUMBER_ON_ENTRY(test->low)};
    size_t count = test->low ? 2 : 1;
    for (size_t i = 0; i < count; i++)
        require_infallible(self, loop, ON_ENTRY(ends[i].node), sentence);
    require_fact(self, (Predicate){loop, ends, count, test_counts, .data = test}, "%s", sentence);
}

void require_entered(Rewrite *self, const Node *loop, const Node *expression)
{
    static const char sentence[] = "the loop makes at least one pass";

    require(self, is_always_evaluated(expression), sentence);
    for (const Node *at = node_statement((Node *)expression); at != loop; at = node_loop(at))
        if (doubt_unless_none(self, runs_on_every_pass(at, node_loop(at)) ? NULL : at,
                              "may be skipped", sentence) &&
            !is_always_entered(node_loop(at)))
            require_first_pass(self, node_loop(at), sentence);
}
