#include "recipes/common/measure.h"

#include "recipes/common/conditions.h"
#include "recipes/loops/ir/header.h"
#include "rewrite/analysis/project.h"

enum { MAX_DEPTH = 3 };

static bool reduces(const Node *node, int depth);

static bool returns_reduction(const Node *function, int depth)
{
    const Node *body = function->kids[BODY], *last = body->kids[body->count - 1];

    if (depth && last->kind == N_RETURN && last->count)
        each_node(node, tree_of(last), last)
            if (reduces(node, depth - 1))
                return true;
    return false;
}

static bool reduces(const Node *node, int depth)
{
    if (node->kind == N_BINARY && node->op == OP_MATMUL)
        return node_equal(tree_of(node), node->kids[0], node->kids[1]);
    if (node->kind != N_CALL)
        return false;
    const Callee *callee = callee_of(node);
    if (callee->function)
        return callee->arguments.count && returns_reduction(callee->function, depth);
    if (!callee->api || !callee->arguments.count)
        return false;
    if (callee->api->result == AS_REDUCTION)
        return !api_argument(node, calls(node, LINALG_NORM) ? -1 : 1, "axis");
    if (calls_any_that(node, FN_INNER_PRODUCT))
        return callee->arguments.count == 2 &&
               node_equal(tree_of(node), callee->arguments.items[0], callee->arguments.items[1]);
    return calls_any_that(node, FN_COMPARES) && callee->api->result == AS_KINDS;
}

bool has_reduction(const Node *expression)
{
    each_node(node, tree_of(expression), expression)
        if (reduces(node, MAX_DEPTH))
            return true;
    return false;
}

const Node *sole_assignment(const Node *loop, const Node *name)
{
    const Node *found = NULL;

    if (!local_symbol(name))
        return NULL;
    NodeList bindings = nodes_within(name->symbol->bindings, loop);
    vec_each(binding, bindings) {
        if (found || assignment_target((*binding)->parent) != *binding ||
            (*binding)->parent->parent != loop->kids[BODY])
            return NULL;
        found = (*binding)->parent;
    }
    return found;
}

static void add_feeder(Measure *self, const Node *statement)
{
    vec_each(known, self->feeders)
        if (*known == statement)
            return;
    vec_push(arena_of(statement), &self->feeders, (Node *)statement);
    for (Node **at = self->feeders.items + self->feeders.count - 1;
         at > self->feeders.items && at[-1]->id > at[0]->id; at--) {
        at[0] = at[-1];
        at[-1] = (Node *)statement;
    }
}

static const Node *reduced_array(const Node *reduction)
{
    if (reduction->kind != N_CALL)
        return reduction->kids[0];
    NodeList arguments = callee_of(reduction)->arguments;
    bool of_object = callee_of(reduction)->function && callee_of(reduction)->receiver;
    return arguments.items[of_object && arguments.count > 1];
}

static bool gather(Measure *self, const Node *node, int depth)
{
    bool found = false;

    self->converts |= calls_any_that(node, FN_TO_PYTHON) || calls(node, NP_ALLCLOSE);
    if (reduces(node, MAX_DEPTH)) {
        self->array = self->array ? self->array : reduced_array(node);
        self->is_inline |= depth == MAX_DEPTH;
        return true;
    }
    const Node *feeder = depth ? sole_assignment(self->loop, node) : NULL;
    if (feeder && gather(self, feeder->kids[0], depth - 1)) {
        add_feeder(self, feeder);
        return true;
    }
    if (node->kind != N_LAMBDA && node->kind != N_COMPREHENSION)
        each_child(child, node, 0)
            found |= gather(self, child, depth);
    return found;
}

bool match_measure(const Node *loop, const Node *user, Measure *out)
{
    *out = (Measure){.loop = loop, .user = user};
    return gather(out, user, MAX_DEPTH);
}

/* A feeder that reads a later one would get the value from many passes ago. */
static bool is_own_read(const Measure *measure, const Node *feeder, const Node *read)
{
    vec_each(other, measure->feeders)
        if (node_contains(*other, read))
            return (*other)->id > feeder->id;
    return node_contains(measure->user, read) &&
           (read->id > feeder->id || node_contains(measure->loop->kids[HEAD], read));
}

/* Doing less often what is no array work would gain nothing, but would do no other harm. */
static Truth test_may_be_array(const OperandValues *self)
{
    return value_is_array(self->values[0]) == NO ? NO : YES;
}

void require_private_measure(Rewrite *self, const Measure *measure)
{
    require_fact(self,
                 (Predicate){node_statement((Node *)measure->array),
                             OPERANDS(IN_PLACE(measure->array)), .test = test_may_be_array,
                             .role = FACT_GATE},
                 "`%s` may be an array", brief_text(measure->array));
    vec_each(feeder, measure->feeders) {
        const Node *name = (*feeder)->kids[1];
        NodeList reads = reads_of(name);
        vec_each(read, reads)
            require_none(self, is_own_read(measure, *feeder, *read) ? NULL : *read, "reads it",
                         "`%s` is needed for nothing else", name->name);
        require(self, !is_read_by_others(name->symbol) && !frame_of(name)->dynamic,
                "`%s` is needed for nothing else", name->name);
        require(self, !effects_of((*feeder)->kids[0]), "working out `%s` has no side effects",
                name->name);
        mark_dead(self, name->symbol);
    }
}

bool guard_feeders(Rewrite *self, const Measure *measure, const Node *statement,
                   const char *condition)
{
    NodeList feeders = measure->feeders;
    bool joined = false;

    for (size_t first = 0, last = 0; first < feeders.count; first = ++last) {
        while (last + 1 < feeders.count &&
               node_sibling(feeders.items[last], 1) == feeders.items[last + 1])
            last++;
        joined = statement && node_sibling(feeders.items[last], 1) == statement;
        wrap_in_if(self, feeders.items[first], joined ? statement : feeders.items[last], condition);
    }
    return joined;
}

static bool first_pass(const Node *loop, int64_t *start)
{
    Range range = python_range(loop);

    *start = 0;
    return range.call && !range.step &&
           (!range.start || (node_integer(tree_of(loop), range.start, start) && *start >= 0));
}

const Node *pass_number(const Node *loop)
{
    int64_t start;

    if (!first_pass(loop, &start) || !local_symbol(loop->kids[TARGET]))
        return NULL;
    return binds_symbol(loop->kids[BODY], loop->kids[TARGET]->symbol) ? NULL : loop->kids[TARGET];
}

bool has_steady_bound(const Node *loop)
{
    const Node *stop = python_range(loop).stop;

    if (!stop)
        return false;
    StepList steps = steps_of_loop(loop);
    each_node(node, tree_of(loop), stop)
        if (node->kind == N_CALL ||
            (node->kind == N_SUBSCRIPT && !text_equal(node->kids[0]->name, "shape")))
            return false;
    vec_each(step, steps)
        if (may_rebind(*step, stop))
            return false;
    return !is_changed_in(loop, stop);
}

static const char *last_pass(const Node *stop)
{
    int64_t number;

    if (node_integer(tree_of(stop), stop, &number))
        return text_format(arena_of(stop), "%lld", (long long)number - 1);
    if (stop->kind == N_BINARY && stop->op == OP_ADD &&
        node_integer(tree_of(stop), stop->kids[1], &number) && number == 1)
        return text_as(stop->kids[0], BINDS_SUM);
    return text_format(arena_of(stop), "%s - 1", text_as(stop, BINDS_SUM));
}

const char *periodic_test(const Node *loop, int period, bool also_last)
{
    const char *name = loop->kids[TARGET]->name;
    int64_t start;

    first_pass(loop, &start);
    const char *test =
        text_format(arena_of(loop), "%s %% %d == %d", name, period, (int)(start % period));
    return also_last ? text_format(arena_of(loop), "%s or %s == %s", test, name,
                                   last_pass(python_range(loop).stop))
                     : test;
}

bool is_changed_in(const Node *loop, const Node *expression)
{
    const Tree *tree = tree_of(loop);

    each_node(read, tree, expression) {
        if (!is_reference(read) ||
            (read->parent->kind == N_ATTRIBUTE && is_reference(read->parent) &&
             !(read->parent->parent->kind == N_CALL &&
               read->parent == read->parent->parent->kids[0])))
            continue;
        each_node(node, tree, loop)
            if (node_equal(tree, node, read) &&
                ((node->flags & IS_STORE) || use_of(node) == USE_WRITES))
                return true;
    }
    return false;
}
