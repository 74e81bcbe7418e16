/* Whether a loop may go on for a few passes after it has converged. */
#include "recipes/common/conditions.h"
#include "recipes/common/convergence.h"
#include "rewrite/analysis/project.h"

enum { MAX_DEPTH = 4 };

static const char UNSEEN[] = "nothing records or depends on the number of passes";

static const Node *stored_array(const Node *target)
{
    while (target->kind == N_SUBSCRIPT)
        target = target->kids[0];
    return target;
}

/* What `x += step` or `x = x + step` adds; else NULL. */
static const Node *increment_of(const Node *statement)
{
    const Node *target = assignment_target(statement),
               *sum = target ? statement->kids[0] : statement;

    if ((sum->kind != N_UPDATE && !(target && sum->kind == N_BINARY)) ||
        (sum->op != OP_ADD && sum->op != OP_SUBTRACT))
        return NULL;
    if (!target)
        return statement->kids[0];
    for (size_t side = 0; side < 2; side++)
        if (node_equal(tree_of(sum), sum->kids[side], target))
            return sum->kids[1 - side];
    return NULL;
}

static bool is_only_change(const Node *loop, const Node *statement)
{
    const Node *changed = stored_array(statement->kids[1]);

    each_node(node, tree_of(loop), loop)
        if (!node_contains(statement, node) && node_equal(tree_of(loop), node, changed) &&
            ((node->flags & IS_STORE) || use_of(node) == USE_WRITES))
            return false;
    return true;
}

/* A count, a clock or steady motion: it never settles. */
static bool is_counter(const Node *statement, const Node *loop)
{
    const Node *step = node_is_statement(statement) ? increment_of(statement) : NULL;

    return step && !is_changed_in(loop, step) && !calls_unlisted_code(step) &&
           is_only_change(loop, statement);
}

bool is_cap(const Node *statement, const Node *loop)
{
    if (statement->kind != N_IF || statement->kids[ELSE] || statement->parent != loop->kids[BODY] ||
        statement->kids[BODY]->count != 1 || statement->kids[BODY]->kids[0]->kind != N_BREAK)
        return false;
    const Node *test = statement->kids[HEAD];
    Measure measure;
    return test->kind == N_COMPARE && !match_measure(loop, test, &measure) &&
           !calls_unlisted_code(test) &&
           (surely(value_of(test->kids[0]), K_INT) || surely(value_of(test->kids[1]), K_INT));
}

static bool only_limits_passes(const Convergence *found, const Node *binding, const Node *read)
{
    const Node *loop = found->measure.loop, *statement = node_statement((Node *)read);

    if (node_contains(found->measure.user, read))
        return false;
    const Node *target =
        statement->kind == N_UPDATE ? statement->kids[1] : assignment_target(statement);
    return (target && target->symbol == binding->symbol && node_contains(loop, statement)) ||
           (statement == loop && loop->kind == N_WHILE) || statement == found->exit ||
           is_cap(statement, loop);
}

static void require_unseen(Rewrite *self, const Convergence *found, const Node *counter)
{
    const char *does = text_format(arena_of(counter), "reads `%s`, which changes on every pass",
                                   brief_text(counter));

    if (!local_symbol(counter) || is_read_by_others(counter->symbol) ||
        frame_of(counter)->dynamic) {
        require_none(
            self, counter,
            text_format(arena_of(counter), "advances `%s` on every pass", brief_text(counter)),
            UNSEEN);
        return;
    }
    NodeList reads = reads_of(counter);
    vec_each(read, reads)
        require_none(self, only_limits_passes(found, counter, *read) ? NULL : *read, does, UNSEEN);
    mark_dead(self, counter->symbol);
}

static bool reads_itself(const Node *target)
{
    const Node *statement = node_statement((Node *)target);

    if (statement->kind == N_ASSIGN)
        each_node(node, tree_of(target), statement->kids[0])
            if (node_equal(tree_of(node), node, target))
                return true;
    return statement->kind == N_UPDATE;
}

/* A running total, a schedule, a dict or a count for each element need not be converging. */
static Truth test_may_converge(const OperandValues *self)
{
    Value state = self->values[0];

    return surely(state, K_SCALAR | K_HOLDER | K_INERT) || value_has_dtype(state, DT_INTEGER) == YES
               ? NO
               : MAYBE;
}

static bool starts_as_number(const Node *loop, const Node *name)
{
    return surely(inferred_before(sample_at(frame_of(loop), 0).analysis, name, step_of(loop)),
                  K_SCALAR);
}

static bool may_vanish(const Convergence *found, const Node *value, int depth);

static bool every_term_vanishes(const Convergence *found, const Node *step)
{
    if (step->kind == N_BINARY && step->op == OP_ADD)
        return every_term_vanishes(found, step->kids[0]) &&
               every_term_vanishes(found, step->kids[1]);
    return may_vanish(found, step, MAX_DEPTH);
}

/* `x += v * dt`, where nothing looks at `x`: the test says nothing of whether it has stopped. */
static bool drifts(const Convergence *found, const Node *statement, const Symbol *symbol)
{
    const Node *step = increment_of(statement);
    NodeList mentions = nodes_within(symbol->mentions, found->measure.loop);

    vec_each(mention, mentions)
        if (!node_contains(statement, *mention))
            return false;
    return step && !mentions_symbol(step, symbol) && !every_term_vanishes(found, step);
}

static void require_converging(Rewrite *self, const Convergence *found, const Node *target,
                               NodeList *counters)
{
    const Node *loop = found->measure.loop, *statement = node_statement((Node *)target),
               *state = stored_array(target);
    Symbol *symbol = local_symbol(target);

    if (symbol &&
        (!reads_itself(target) || !is_live_before(step_of(loop->kids[BODY]->kids[0]), symbol)))
        return;
    if (is_counter(statement, loop) ||
        (symbol && (starts_as_number(loop, target) || drifts(found, statement, symbol)))) {
        require_unseen(self, found, target);
        if (is_counter(statement, loop))
            vec_push(arena_of(loop), counters, (Node *)statement);
    } else if (is_reference(state) && (target != state || reads_itself(target))) {
        require_fact(self,
                     (Predicate){statement, OPERANDS(ON_ENTRY(state)), .test = test_may_converge,
                                 .role = FACT_VETO},
                     UNSEEN);
    }
}

/* What keeps a tally or a history in the code, or in the functions that it calls. */
static const Node *bookkeeper_in(const Node *code, const Node *skipped, int depth)
{
    each_node(node, tree_of(code), code) {
        if (node_contains(skipped, node))
            continue;
        if ((api_of(node)->effects & COLLECTS) ||
            (calls_any_that(node, FN_JOINS) && assignment_target(node->parent) &&
             reads_itself(node->parent->kids[1])))
            return node;
        const Node *step = node_is_statement(node) ? increment_of(node) : NULL;
        if (step && !local_symbol(node->kids[1]) &&
            (step->kind == N_INT || (depth < MAX_DEPTH && step->kind == N_FLOAT)))
            return node;
        const Node *function = node->kind == N_CALL ? callee_of(node)->function : NULL;
        if (function && (!depth || bookkeeper_in(function->kids[BODY], NULL, depth - 1)))
            return node;
    }
    return NULL;
}

static void require_no_effects(Rewrite *self, const Convergence *found)
{
    const Node *loop = found->measure.loop, *leaving = found->exit ? found->exit->kids[BODY] : NULL;
    StepList steps = steps_of_loop(loop);

    vec_each(step, steps) {
        const Node *statement = (*step)->owner;
        unsigned effects = node_contains(leaving, statement) ? 0 : effects_of_step(*step);
        bool stores = statement->kind == N_ASSIGN || statement->kind == N_UPDATE;
        if (effects & ANYTHING)
            doubt_unless_none(self, statement, "runs code that numlift cannot see", UNSEEN);
        else if (effects & (DRAWS | EMITS))
            require_none(self, statement,
                         effects & DRAWS ? "draws random numbers"
                                         : "prints, writes or reads a clock",
                         UNSEEN);
        else if ((effects & REBINDS) && (!stores || (effects_of(statement->kids[0]) & REBINDS)))
            doubt_unless_none(self, statement, "calls code that assigns to attributes or globals",
                              UNSEEN);
    }
    require_none(self, bookkeeper_in(loop->kids[BODY], leaving, MAX_DEPTH), "keeps a record",
                 UNSEEN);
}

static const Node *other_way_out(const Convergence *found)
{
    const Node *loop = found->measure.loop;

    each_child(statement, loop->kids[BODY], 0) {
        if (statement == found->exit || is_cap(statement, loop))
            continue;
        if (jump_in(statement, loop))
            return jump_in(statement, loop);
        each_node(node, tree_of(loop), statement)
            if (node->kind == N_RAISE || node->kind == N_ASSERT)
                return node;
    }
    return NULL;
}

/* The array that the test wants to be near zero, if it is a plain variable. */
static const Symbol *residual_of(const Convergence *found)
{
    const Node *array = found->measure.array;

    while (calls_any_that(array, FN_MAGNITUDE) || calls(array, NP_SQUARE) ||
           (array->kind == N_BINARY && array->op == OP_POWER))
        array = array->kind == N_CALL ? callee_of(array)->arguments.items[0] : array->kids[0];
    return array->symbol;
}

/* Whether the value may reach zero as the loop converges: a residual, a norm, a difference. */
static bool may_vanish(const Convergence *found, const Node *value, int depth)
{
    const Node *loop = found->measure.loop;

    if (!is_changed_in(loop, value))
        return false;
    if (has_reduction(value) || calls_any_that(value, FN_INNER_PRODUCT) ||
        (value->symbol && value->symbol == residual_of(found)))
        return true;
    if (value->kind == N_BINARY && (value->op == OP_MATMUL || value->op == OP_SUBTRACT) &&
        is_changed_in(loop, value->kids[0]) && is_changed_in(loop, value->kids[1]))
        return true;
    const Symbol *symbol = local_symbol(value);
    if (symbol) {
        vec_each(binding, symbol->bindings) {
            const Node *statement = (*binding)->parent;
            if (node_contains(loop, statement) && assignment_target(statement) &&
                !mentions_symbol(statement->kids[0], value->symbol) && depth &&
                may_vanish(found, statement->kids[0], depth - 1))
                return true;
        }
    }
    each_child(part, value, value->kind == N_CALL && !callee_of(value)->receiver)
        if (may_vanish(found, part, depth))
            return true;
    return false;
}

static bool measures_size(const Node *node)
{
    return calls(node, LINALG_NORM) || calls(node, NP_SUM);
}

/* `v / norm(v)`, of something other than the residual. */
static bool normalises(const Convergence *found, const Node *dividend, const Node *divisor)
{
    return (measures_size(divisor) || calls(divisor, NP_MAX)) && dividend->symbol &&
           dividend->symbol != residual_of(found) && callee_of(divisor)->arguments.count &&
           callee_of(divisor)->arguments.items[0]->symbol == dividend->symbol;
}

static bool is_part_of_test(const Convergence *found, const Node *node)
{
    vec_each(feeder, found->measure.feeders)
        if (node_contains(*feeder, node))
            return true;
    return node_contains(found->measure.user, node);
}

static bool match_division(const Node *node, const Node **dividend, const Node **divisor)
{
    if (calls(node, NP_DIVIDE) && callee_of(node)->arguments.count == 2) {
        *dividend = callee_of(node)->arguments.items[0];
        *divisor = callee_of(node)->arguments.items[1];
        return true;
    }
    if (node->kind != N_BINARY && node->kind != N_UPDATE)
        return false;
    bool inverts = node->kind == N_BINARY && node->op == OP_POWER && node->kids[1]->kind == N_UNARY;
    *divisor = node->kids[node->kind == N_BINARY && !inverts];
    *dividend = node->kids[node->kind != N_BINARY || inverts];
    return inverts || node->op == OP_DIVIDE;
}

/* In a helper, any product or norm is taken to be one of the residual. */
static bool divides_by_product(const Node *function, int depth)
{
    bool divides = false, multiplies = false;
    const Node *dividend, *divisor;

    each_node(node, tree_of(function), function) {
        const Node *inner = node->kind == N_CALL ? callee_of(node)->function : NULL;
        if (inner && depth && divides_by_product(inner, depth - 1))
            return true;
        divides |=
            match_division(node, &dividend, &divisor) && !surely(value_of(divisor), K_NUMBER);
        multiplies |=
            node->op == OP_MATMUL || calls_any_that(node, FN_INNER_PRODUCT) || measures_size(node);
    }
    return divides && multiplies;
}

static const Node *breakdown_in(const Convergence *found)
{
    const Node *dividend, *divisor;

    each_node(node, tree_of(found->measure.loop), found->measure.loop->kids[BODY]) {
        if (is_part_of_test(found, node))
            continue;
        if (node->kind == N_CALL && callee_of(node)->function &&
            divides_by_product(callee_of(node)->function, MAX_DEPTH))
            return node;
        if (match_division(node, &dividend, &divisor) && !normalises(found, dividend, divisor) &&
            may_vanish(found, divisor, MAX_DEPTH))
            return node;
    }
    return NULL;
}

NodeList require_harmless_passes(Rewrite *self, const Convergence *found)
{
    const Node *loop = found->measure.loop;
    NodeList counters = {0};

    require_no_effects(self, found);
    if (loop->kind == N_FOR)
        require_unseen(self, found, loop->kids[TARGET]);
    each_node(node, tree_of(loop), loop->kids[BODY]) {
        NodeKind kind = node_statement(node)->kind;
        bool is_target = (node->flags & IS_STORE) && node->kind != N_TUPLE &&
                         node->kind != N_LIST && node->kind != N_STARRED;
        if (is_target && node->scope == loop->scope && (kind == N_ASSIGN || kind == N_UPDATE))
            require_converging(self, found, node, &counters);
    }
    require_none(self, other_way_out(found), "also leaves or restarts it",
                 "only this test and a cap on the passes end the loop");
    require_none(self, breakdown_in(found),
                 "divides by something that may vanish once it has converged",
                 "the test does not guard against a breakdown");
    return counters;
}
