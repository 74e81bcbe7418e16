/* RR-batch: give a whole stack to solve, inv, det, qr, svd or fft, instead of one item at a time.
 *
 *     for i in range(len(a)):        ->    out[:] = np.linalg.inv(a)
 *         out[i] = np.linalg.inv(a[i])
 *
 *     np.array([det(m) for m in a])  ->    det(a)
 */
#include "recipes/arrays/batch_match.h"
#include "recipes/common/conditions.h"
#include "recipes/common/guards.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/project.h"

enum { MAX_GUARDED_LINES = 8 };

/* A singular matrix, or a NaN, stops the loop half way. */
static bool may_fail_late(const Batch *self)
{
    return !calls_any_that(self->call, FN_TRANSFORMS) && !calls(self->call, LINALG_DET) &&
           !calls(self->call, LINALG_SLOGDET) && !calls(self->call, LINALG_QR);
}

/* The fewest axes that an input can have. */
static int least_rank(const Batch *self, size_t place)
{
    return 1 + api_of(self->call)->item_rank - (place == 1 && self->vectors);
}

static Truth suits(const Batch *self, size_t place, Value stack)
{
    Shape shape = stack.shape;
    Truth truth =
        truth_and(value_is_array(stack),
                  shape.ranked ? truth_of(self->indices[place] <= (uint32_t)shape.rank) : MAYBE);

    if (place >= self->inputs)
        return truth_and(truth,
                         truth_and(value_has_dtype(stack, DT_FLOAT | DT_COMPLEX), stack.writable));
    truth = truth_and(truth, value_has_dtype(stack, DT_NUMERIC));
    if (!calls_any_that(self->call, FN_TRANSFORMS))
        return truth_and(truth, shape_rank_is(shape, least_rank(self, place)));
    return truth_and(truth, shape.ranked ? truth_of(shape.rank >= least_rank(self, place)) : MAYBE);
}

/* An integer, and how a guard would write it. */
typedef struct {
    Dim dim;
    const char *text;
} Length;

static Length length_of(const Node *stack, Value value, int axis)
{
    return (Length){value.shape.dims[axis],
                    text_format(arena_of(stack), "%s.shape[%d]", text_as(stack, BINDS_ATOM), axis)};
}

/* `op` is one of ==, <= and >=. */
static Truth compares(const OperandValues *self, Length a, Operator op, Length b)
{
    Dim excess = dim_subtract(dim_as_number(a.dim), dim_as_number(b.dim));
    Truth truth = dim_equal(a.dim, b.dim);

    if (truth != YES && op != OP_EQUAL)
        truth = !dim_is_constant(excess)
                    ? MAYBE
                    : truth_of(op == OP_LESS_EQUAL ? excess.offset <= 0 : excess.offset >= 0);
    return truth == MAYBE ? given_term(self, (Term){TERM_COMPARE, a.text, b.text, .op = op})
                          : truth;
}

static Truth test_stacks(const OperandValues *self)
{
    const Batch *batch = self->data;
    Truth result = batch->count ? value_is_integer(self->values[batch->total]) : YES;

    for (size_t i = 0; i < batch->total; i++)
        result = truth_and(result, suits(batch, i, self->values[i]));
    if (result != YES)
        return result;
    Length count = length_of(batch->stacks[0], self->values[0], 0);
    if (batch->count)
        count = (Length){self->values[batch->total].number, text_as(batch->count, BINDS_BIT_OR)};
    for (size_t i = 0; i < batch->total; i++)
        result = truth_and(result, compares(self, count, batch->whole ? OP_EQUAL : OP_LESS_EQUAL,
                                            length_of(batch->stacks[i], self->values[i], 0)));
    /* No items make an array of another shape, or an error. */
    if (batch->whole && has_items(batch->call->scope->module, self->values[0]) == YES)
        return result;
    return truth_and(result,
                     compares(self, count, OP_GREATER_EQUAL, (Length){dim_constant(1), "1"}));
}

/* NumPy 1 widened a number that met one of Python's, but not an array. */
static Truth test_wide(const OperandValues *self)
{
    Truth wide = value_has_dtype(self->values[0], ~(Dtypes)(DT_FLOAT32 | DT_COMPLEX64));

    return wide == YES ? YES : given_term(self, (Term){TERM_NUMPY_2, .subject = NULL});
}

/* How many axes of its input the result at this place lacks. */
static int axes_lost(const Batch *self, size_t place)
{
    const Node *call = self->call;

    if (calls(call, LINALG_DET) || calls(call, LINALG_SLOGDET))
        return 2;
    return calls(call, LINALG_EIGVALSH) || (calls(call, LINALG_EIGH) && place == 0) ||
           (calls(call, LINALG_SVD) && place == 1);
}

static const char *stack_text(const Batch *self, size_t place)
{
    const Node *stack = self->stacks[place];

    if (self->whole)
        return text_format(arena_of(stack), place < self->inputs ? "%s" : "%s[:]", text_of(stack));
    return text_format(arena_of(stack), "%s[:%s]", text_of(stack),
                       text_as(self->count, BINDS_ARGUMENT));
}

/* With as many systems as unknowns, solve would take stacked vectors for one matrix. */
static const char *call_text(const Batch *self)
{
    Buffer out = {.arena = arena_of(self->call)};

    const Tree *tree = tree_of(self->call);

    buffer_puts(&out, tree_text(tree, (Span){self->value->span.start, self->call->span.start}));
    buffer_printf(&out, "%s(%s", text_as(self->call->kids[0], BINDS_ATOM), stack_text(self, 0));
    if (self->inputs == 2)
        buffer_printf(&out, ", %s%s", stack_text(self, 1), self->vectors ? "[..., None]" : "");
    each_child(keyword, self->call, 1 + self->inputs)
        buffer_printf(&out, ", %s", text_of(keyword));
    buffer_puts(&out, self->vectors ? ")[..., 0]" : ")");
    buffer_puts(&out, tree_text(tree, (Span){self->call->span.end, self->value->span.end}));
    return buffer_text(&out);
}

/* Results that are kept must lie in memory as those of each item did. */
static void require_c_order(Rewrite *rw, const Batch *self)
{
    if (calls_any_that(self->call, FN_TRANSFORMS))
        require_row_order(rw, self->statement, ON_ENTRY(self->stacks[0]));
}

/* In place of an array that was made of the items, which was no view and so could be resized. */
static const char *stacked_text(Rewrite *rw, const Batch *self)
{
    const char *text = call_text(self);

    require_c_order(rw, self);
    if (self->value->kind == N_ATTRIBUTE || (self->vectors && self->value == self->call))
        return text_format(arena_of(self->call), "%s.copy()", text);
    return text;
}

/* Likewise for items that a list keeps. */
static const char *items_text(const Batch *self)
{
    if (self->value->kind == N_ATTRIBUTE || axes_lost(self, 0) == 2)
        return call_text(self);
    return text_format(arena_of(self->call), "item.copy() for item in %s", call_text(self));
}

static void require_unseen_if_late(Rewrite *rw, const Batch *self, const Node *result)
{
    require_no_handler(rw, self->statement);
    if (!is_seen_after_error(self->statement, result, false))
        return;
    require(rw, !may_fail_late(self) && !calls_any_that(self->call, FN_SEVERAL),
            "nothing sees `%s` if an item raises", brief_text(result));
    require_lenient(rw, self->statement);
}

/* A guard for whole stacks would turn away a count that is meant to fall short of them. */
static bool may_have_guard(const Batch *self)
{
    bool measures_stack = !self->count;

    for (size_t i = 0; i < self->total && self->count; i++)
        each_node(node, tree_of(self->count), self->count)
            measures_stack |=
                self->count->kind != N_BINARY && node_equal(tree_of(node), node, self->stacks[i]);
    return measures_stack == self->whole;
}

static void expect_inputs(Rewrite *rw, const Batch *self)
{
    Arena *arena = arena_of(self->call);

    for (size_t i = 0; i < self->total; i++) {
        int rank = least_rank(self, i < self->inputs ? i : self->inputs - 1) -
                   (i < self->inputs ? 0 : axes_lost(self, i - self->inputs));
        expect(rw, self->stacks[i], value_array(DT_FLOAT64, shape_make(arena, rank, NULL)));
    }
    if (!self->count)
        return;
    if (is_reference(self->count) && !is_array_attribute(self->count))
        expect(rw, self->count, value_of_kind(K_INT));
    else
        each_node(node, tree_of(self->count), self->count)
            if (node->symbol)
                expect(rw, node,
                       node->parent->kind == N_BINARY ? value_of_kind(K_INT) : value_unknown());
}

typedef void Edit(Rewrite *rw, const Batch *batch, const Node *site);

static void propose_one(RecipeContext *context, Batch found, const Node *site, Edit *edit)
{
    Batch *self = arena_copy(context->arena, &found, sizeof found);
    Operand operands[MAX_STACKS + 1];
    Rewrite *rw =
        propose(context, site, "call `%s` once, on %s `%s`%s", callee_of(self->call)->name,
                self->whole ? "all of" : "the first items of", brief_text(self->stacks[0]),
                self->vectors ? " and its vectors" : "");

    for (size_t i = 0; i < self->total; i++)
        operands[i] = ON_ENTRY(self->stacks[i]);
    operands[self->total] = NUMBER_ON_ENTRY(self->count);
    require_fact(rw,
                 (Predicate){self->statement, operands, self->total + (self->count != NULL),
                             test_stacks, .data = self},
                 self->whole ? "the loop covers whole arrays of %s, at least one"
                             : "the loop stays within arrays of %s, and takes at least one",
                 calls_any_that(self->call, FN_TRANSFORMS) ? "signals" : "matrices");
    require(rw, !self->count || !effects_of(self->count), "the count has no side effects");
    require(rw, target_takes_stack(context->options->target, callee_of(self->call)->name),
            "%s's `%s` takes a stack", runtime_name(context->options->target),
            callee_of(self->call)->name);
    /* Either of two errors could come first. */
    if (may_fail_late(self) && (self->value != self->call || self->total > self->inputs))
        require_lenient(rw, self->statement);
    if (self->value != self->call && calls(self->call, LINALG_DET))
        require_fact(rw, (Predicate){self->statement, OPERANDS(operands[0]), .test = test_wide},
                     "a number is promoted as an array is");
    mark(rw, ROUNDS_DIFFERENTLY);
    edit(rw, self, site);
    if (may_have_guard(self))
        expect_inputs(rw, self);
    else
        forbid_guard(rw);
}

static void propose_all(RecipeContext *context, Batch found, const Node *site, Edit *edit)
{
    for (int part = 0; part <= (found.count != NULL); part++) {
        for (size_t matrices = 0; matrices < found.inputs; matrices++) {
            found.whole = !part;
            found.vectors = found.inputs == 2 && !matrices;
            propose_one(context, found, site, edit);
        }
    }
}

static void require_dead_variable(Rewrite *rw, const Batch *self)
{
    each_node(name, tree_of(self->call), self->header.target) {
        if (name->kind != N_NAME)
            continue;
        require(rw, !is_live_before(step_of(self->statement)->after, name->symbol),
                "`%s` is not read after the loop", name->name);
        mark_dead(rw, name->symbol);
    }
}

typedef struct {
    const Batch *batch;
    size_t place; /* among the results */
} Result;

/* The axis of the last input that is as long as this one of a result. */
static int matching_axis(Result result, Shape input, int axis)
{
    const Node *call = result.batch->call, *full = call_argument(call, -1, "full_matrices");

    if (calls(call, LINALG_PINV))
        return 3 - axis;
    if (!calls(call, LINALG_SVD))
        return axis;
    bool is_outer =
        result.place != 1 && (axis == (result.place ? 2 : 1) || !full || full->kind == N_TRUE);
    if (is_outer)
        return result.place ? 2 : 1;
    /* The shorter of the two, which is taken to be the last where that is not known. */
    Dim excess = dim_subtract(input.dims[2], input.dims[1]);
    return dim_is_constant(excess) && excess.offset > 0 ? 1 : 2;
}

/* A result that is broadcast into `out[i]` would meet the wrong axes of the whole. One that does
 * not fit raises on the first pass, ahead of any error of a later item. */
static Truth test_result_fits(const OperandValues *self)
{
    const Result *result = self->data;
    const Batch *batch = result->batch;
    const Node *input = batch->stacks[batch->inputs - 1],
               *output = batch->stacks[batch->inputs + result->place];
    Shape given = self->values[0].shape, taken = self->values[1].shape;
    Truth truth =
        given.ranked ? shape_rank_is(taken, given.rank - axes_lost(batch, result->place)) : MAYBE;

    if (truth != YES || !may_fail_late(batch) || given.rank != least_rank(batch, batch->inputs - 1))
        return truth;
    for (int axis = 1; axis < taken.rank; axis++) {
        int source = matching_axis(*result, given, axis);
        Length length = length_of(input, self->values[0], source);
        if (calls(batch->call, LINALG_SVD) && result->place == 1)
            truth = truth_and(truth, compares(self, length, OP_LESS_EQUAL,
                                              length_of(input, self->values[0], 3 - source)));
        truth = truth_and(
            truth, compares(self, length_of(output, self->values[1], axis), OP_EQUAL, length));
    }
    return truth;
}

static void store_results(Rewrite *rw, const Batch *self, const Node *loop)
{
    StringList targets = {0};

    allow_guard(rw, loop, loop);
    require_dead_variable(rw, self);
    for (size_t i = self->inputs; i < self->total; i++) {
        const Node *output = self->stacks[i];
        Result *result = arena_one(arena_of(loop), Result);
        *result = (Result){self, i - self->inputs};
        require_unseen_if_late(rw, self, output);
        require_fact(
            rw,
            (Predicate){loop, OPERANDS(ON_ENTRY(self->stacks[self->inputs - 1]), ON_ENTRY(output)),
                        .test = test_result_fits, .data = result},
            "`%s` has the results' axes", brief_text(output));
        for (size_t other = 0; other < i; other++)
            require_apart(rw, loop, ON_ENTRY(output), ON_ENTRY(self->stacks[other]),
                          SAME_VIEW_ALLOWED, "no item of `%s` is another's input",
                          brief_text(output));
        vec_push(arena_of(loop), &targets, stack_text(self, i));
    }
    replace(rw, loop, "%s = %s", text_join(arena_of(loop), targets, ", "), call_text(self));
}

static bool is_stacking(const Node *call, const Node *items)
{
    return (calls(call, NP_ARRAY) || calls(call, NP_ASARRAY) || calls(call, NP_STACK)) &&
           call->count == 2 && call->kids[1] == items;
}

/* The `np.stack(found)` that is the list's only other use, if it starts empty just before the loop.
 */
static const Node *sole_stacking(const Node *loop, const Node *list)
{
    const Node *start = node_sibling(loop, -1), *name = assignment_target(start), *use = NULL;

    if (!name || !local_symbol(list) || name->symbol != list->symbol ||
        start->kids[0]->kind != N_LIST || start->kids[0]->count || list->symbol->captured ||
        frame_of(list)->dynamic)
        return NULL;
    NodeList reads = reads_of(name);
    vec_each(read, reads)
        use = *read == list ? use : *read;
    bool once = reads.count == 2 && use && bindings_of(use).count == 1 &&
                is_always_evaluated(use) && node_statement((Node *)use)->parent == loop->parent;
    return once && is_stacking(use->parent, use) ? use->parent : NULL;
}

static Truth test_list(const OperandValues *self)
{
    return value_is(self->values[0], K_LIST);
}

static void collect_results(Rewrite *rw, const Batch *self, const Node *loop)
{
    const Node *list = callee_of(self->value->parent)->receiver,
               *stacking = sole_stacking(loop, list);

    require_dead_variable(rw, self);
    require_unseen_if_late(rw, self, list);
    if (!stacking || is_read_by_others(list->symbol)) {
        allow_guard(rw, loop, loop);
        require_c_order(rw, self);
        require_fact(rw, (Predicate){loop, OPERANDS(ON_ENTRY(list)), .test = test_list},
                     "`%s` is a list", brief_text(list));
        replace(rw, loop, "%s.extend(%s)", text_of(list), items_text(self));
        return;
    }
    allow_short_guard(rw, node_sibling(loop, -1), node_statement((Node *)stacking),
                      MAX_GUARDED_LINES);
    mark_dead(rw, list->symbol);
    delete_statement(rw, node_sibling(loop, -1));
    replace(rw, loop, "%s = %s", list->name, stacked_text(rw, self));
    replace(rw, stacking, "%s", list->name);
}

static void visit_loop(RecipeContext *context, const Node *loop)
{
    const Node *statement = loop->kids[BODY]->kids[0],
               *value = statement->count ? statement->kids[0] : NULL;
    Batch found = {.statement = loop, .value = value, .header = read_header(loop)};

    if (assignment_target(statement) && match_stored_batch(&found, statement->kids[1]))
        propose_all(context, found, loop, store_results);
    if (statement->kind != N_EXPRESSION || !value || !calls(value, LIST_APPEND) ||
        value->count != 2 || callee_of(value)->receiver->kind != N_NAME)
        return;
    found.value = value->kids[1];
    if (match_batch(&found, false))
        propose_all(context, found, loop, collect_results);
}

static void replace_comprehension(Rewrite *rw, const Batch *self, const Node *site)
{
    bool rebinds = (effects_of_step(step_of(self->statement)) & REBINDS) &&
                   calls_unlisted_code(self->statement);

    each_node(node, tree_of(site), self->statement)
        rebinds |= node->kind == N_WALRUS;
    require(rw, is_always_evaluated(site) && !rebinds,
            "the statement always evaluates it, on the arrays that it starts with");
    allow_guard_on(rw, site);
    replace(rw, site,
            self->value->kind == N_BINARY && !node_is_statement(site->parent) ? "(%s)" : "%s",
            stacked_text(rw, self));
}

static void visit(RecipeContext *context, Node *statement)
{
    NodeList nodes = statement->kind < N_IF ? expressions_in(statement) : (NodeList){0};

    if (statement->kind == N_FOR && statement->kids[BODY]->count == 1 && !statement->kids[ELSE] &&
        !(statement->flags & IS_LAZY))
        visit_loop(context, statement);
    vec_each(at, nodes) {
        const Node *list = *at;
        if (list->kind != N_COMPREHENSION || list->count != 2 || *text_of(list) != '[' ||
            text_starts_with(text_of(list->kids[1]), "async") || !is_stacking(list->parent, list))
            continue;
        Batch found = {
            .statement = statement, .value = list->kids[0], .header = read_header(list->kids[1])};
        if (match_batch(&found, false))
            propose_all(context, found, list->parent, replace_comprehension);
    }
}

const Recipe RR_BATCH = {
    {.name = "RR-batch",
     .rules = "R302 R303",
     .title = "Solve and transform whole stacks at once",
     .why = "One call on a stack keeps the device busy, where a call for each small item mostly "
            "waits for Python.",
     .before = "import numpy as np\n"
               "a = np.ones((50, 2, 2))\n"
               "a[:, 0, 0] = 3.0\n"
               "inverses = np.empty((50, 2, 2))\n"
               "for i in range(len(a)):\n"
               "    inverses[i] = np.linalg.inv(a[i])\n"
               "print(inverses.sum())\n",
     .after = "import numpy as np\n"
              "a = np.ones((50, 2, 2))\n"
              "a[:, 0, 0] = 3.0\n"
              "inverses = np.empty((50, 2, 2))\n"
              "inverses[:] = np.linalg.inv(a)\n"
              "print(inverses.sum())\n",
     .needs = "The call, with any elementwise work on its result, is the loop's whole body.\n"
              "Its arguments are the current items of stacks, and there is at least one item.\n"
              "No result is a later input, and the arrays that take the results have their shape.\n"
              "If an item can raise, as a singular matrix does, nothing sees the results so far.\n"
              "Transforms that are not stored are of an array in C order.\n"
              "The target takes a stack there: cuPyNumeric does not in pinv, qr and svd.\n"},
    visit};
