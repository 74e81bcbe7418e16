/* RR-batch: give a whole stack to solve, inv, det, qr, svd or fft, instead of one item at a time.
 *
 *     for i in range(len(a)):        ->    out[:] = np.linalg.inv(a)
 *         out[i] = np.linalg.inv(a[i])
 *
 *     np.array([det(m) for m in a])  ->    det(a)
 */
#include "recipes/common/conditions.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/project.h"

#include <string.h>

enum { MAX_STACKS = 5 };

static const char SINGLE[] =
    "solve inv pinv det cholesky eigvalsh fft ifft rfft irfft fft2 ifft2 rfft2 irfft2";
static const char SEVERAL[] = "qr svd eigh slogdet";

/* One call for each item of some stacks, by index or by iteration. */
typedef struct {
    const Node *statement, *call;
    const Node *value; /* the call, or elementwise work on its result */
    const Node *variable, *iterable;
    const Node *index;              /* the variable that counts, or NULL */
    const Node *count;              /* `n` of range(n), or NULL */
    const Node *stacks[MAX_STACKS]; /* the inputs, then the arrays that take the results */
    size_t inputs, total;
    /* What one alternative takes for granted. */
    bool whole;   /* the loop covers every stack to its end */
    bool vectors; /* the right-hand sides of solve have one axis */
} Batch;

static bool is_whole_slice(const Node *index)
{
    return index->kind == N_ELLIPSIS || (index->kind == N_SLICE && index->last_id == index->id);
}

/* The stack of which `item` is the current one: `a[i]`, `a[i, :]`, or a variable of the loop. */
static const Node *stack_of(const Batch *self, const Node *item)
{
    const Node *stack = NULL;

    if (self->index && item->kind == N_SUBSCRIPT && item->kids[1]->symbol == self->index->symbol) {
        stack = item->kids[0];
        each_child(index, item, 2)
            stack = is_whole_slice(index) ? stack : NULL;
    } else if (!self->count && item->symbol && self->variable->kind == N_NAME) {
        stack = item->symbol == self->variable->symbol ? self->iterable : NULL;
    } else if (!self->count && item->symbol) {
        each_child(name, self->variable, 0)
            if (name->symbol == item->symbol && name != self->index)
                stack = self->iterable->kids[self->index ? 1 : 1 + node_index(name)];
    }
    if (!stack || !is_reference(stack))
        return NULL;
    each_node(name, tree_of(item), self->variable)
        if (name->symbol && mentions_symbol(stack, name->symbol))
            return NULL;
    return stack;
}

static bool match_iteration(Batch *self)
{
    const Node *iterable = self->iterable, *variable = self->variable;

    if (is_call_to(iterable, "builtins", "range") && iterable->count == 2 &&
        call_keywords_among(iterable, ""))
        self->count = iterable->kids[1];
    self->index = self->count ? variable : NULL;
    if (variable->kind == N_NAME)
        return local_symbol(variable) != NULL;
    bool counts = is_call_to(iterable, "builtins", "enumerate");
    if (variable->kind != N_TUPLE || variable->count != 2 ||
        !(counts || is_call_to(iterable, "builtins", "zip")) ||
        iterable->count != (counts ? 2 : 3) || !call_keywords_among(iterable, ""))
        return false;
    self->index = counts ? variable->kids[0] : NULL;
    return local_symbol(variable->kids[0]) && local_symbol(variable->kids[1]);
}

/* Looks through `np.abs(...) ** 2` and the like. */
static const Node *inner_call(const Node *value)
{
    if (!value)
        return NULL;
    if (value->kind == N_ATTRIBUTE && text_among(value->name, "real imag"))
        return inner_call(value->kids[0]);
    if (value->kind == N_CALL && value->count == 2 && api_is_ufunc(callee_of(value)->api) &&
        call_keywords_among(value, ""))
        return inner_call(value->kids[1]);
    for (size_t side = 0; value->kind == N_BINARY && value->op <= OP_POWER && side < 2; side++)
        if (value->kids[side]->kind == N_INT || value->kids[side]->kind == N_FLOAT)
            return inner_call(value->kids[1 - side]);
    return value;
}

static bool match_call(Batch *self, const char *names)
{
    const Node *call = self->call = names == SINGLE ? inner_call(self->value) : self->value;

    if (!call || !is_call_to(call, "numpy.linalg numpy.fft", names) || !match_iteration(self) ||
        !call_keywords_among(call, "full_matrices norm UPLO"))
        return false;
    self->inputs = self->total = text_equal(callee_of(call)->name, "solve") ? 2 : 1;
    if ((size_t)call_positional_count(call) != self->inputs ||
        (self->variable->kind == N_TUPLE && !self->index && self->inputs != 2))
        return false;
    for (size_t i = 0; i < self->inputs; i++)
        if (!(self->stacks[i] = stack_of(self, call->kids[1 + i])))
            return false;
    each_child(keyword, call, 1 + self->inputs)
        if (keyword->kids[0]->kind < N_STRING || keyword->kids[0]->kind > N_NONE ||
            keyword->kids[0]->count)
            return false;
    /* What the loop iterates over sets the count, so it must be among the stacks. */
    if (self->variable->kind == N_TUPLE && self->index)
        return self->stacks[0] == self->iterable->kids[1] ||
               self->stacks[self->inputs - 1] == self->iterable->kids[1];
    return self->variable->kind != N_TUPLE || self->stacks[0] != self->stacks[1];
}

static Truth has_rank(const Batch *self, size_t place, Shape shape)
{
    const char *name = callee_of(self->call)->name;

    if (place >= self->inputs)
        return YES;
    if (!strstr(name, "fft"))
        return shape_rank_is(shape, place == 1 && self->vectors ? 2 : 3);
    return shape.ranked ? truth_of(shape.rank > (text_ends_with(name, "2") ? 2 : 1)) : MAYBE;
}

static Truth is_at_least(Dim a, Dim b)
{
    Dim excess = dim_subtract(dim_as_number(a), b);

    return dim_is_constant(excess) ? truth_of(excess.offset >= 0) : MAYBE;
}

static Truth test_stacks(const OperandValues *self)
{
    const Batch *batch = self->data;
    Truth result = YES;

    for (size_t i = 0; i < batch->total; i++)
        result = truth_and(
            result, truth_and(value_is_array(self->values[i]),
                              truth_and(value_has_dtype(self->values[i],
                                                        i < batch->inputs ? DT_NUMERIC
                                                                          : DT_FLOAT | DT_COMPLEX),
                                        has_rank(batch, i, self->values[i].shape))));
    for (size_t i = 0; result == YES && i < batch->total; i++)
        result = self->values[i].shape.ranked ? YES : MAYBE;
    if (result != YES)
        return result;
    Dim count = batch->count ? self->values[batch->total].number : self->values[0].shape.dims[0];
    for (size_t i = 0; i < batch->total; i++) {
        Dim length = self->values[i].shape.dims[0];
        result =
            truth_and(result, batch->whole ? dim_equal(length, count) : is_at_least(length, count));
    }
    /* No items make an array of another shape, or an error. */
    return truth_and(result, is_at_least(count, dim_constant(1)));
}

/* A result that is broadcast into `out[i]` would meet the wrong axes of the whole. */
static Truth test_same_rank(const OperandValues *self)
{
    const int *loses = self->data;
    Shape input = self->values[0].shape, output = self->values[1].shape;

    return input.ranked ? shape_rank_is(output, input.rank - *loses) : MAYBE;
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
                 strstr(callee_of(self->call)->name, "fft") ? "signals" : "matrices");
    require(rw, !self->count || !effects_of(self->count), "the count has no side effects");
    require(rw, target_takes_stack(context->options->target, callee_of(self->call)->name),
            "%s's `%s` takes a stack", runtime_name(context->options->target),
            callee_of(self->call)->name);
    require_no_handler(rw, self->call);
    veto_other_order(rw, self->statement, self->stacks[0]);
    mark(rw, ROUNDS_DIFFERENTLY);
    edit(rw, self, site);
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
    each_node(name, tree_of(self->call), self->variable) {
        if (name->kind != N_NAME)
            continue;
        require(rw, !is_live_before(step_of(self->statement)->after, name->symbol),
                "`%s` is not read after the loop", name->name);
        mark_dead(rw, name->symbol);
    }
}

/* How many axes of its input the result at this place lacks. */
static const int *axes_lost(const Batch *self, size_t place)
{
    static const int counts[] = {0, 1, 2};
    const char *name = callee_of(self->call)->name;
    bool values = text_equal(name, "eigvalsh") || (text_equal(name, "eigh") && place == 0) ||
                  (text_equal(name, "svd") && place == 1);

    return &counts[text_among(name, "det slogdet") ? 2 : values];
}

static void store_results(Rewrite *rw, const Batch *self, const Node *loop)
{
    StringList targets = {0};

    require_dead_variable(rw, self);
    for (size_t i = self->inputs; i < self->total; i++) {
        const Node *output = self->stacks[i];
        require_fact(
            rw,
            (Predicate){loop, OPERANDS(ON_ENTRY(self->stacks[self->inputs - 1]), ON_ENTRY(output)),
                        .test = test_same_rank, .data = axes_lost(self, i - self->inputs)},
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
    return is_call_to(call, "numpy", "array asarray stack") && call->count == 2 &&
           call->kids[1] == items;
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
    if (!stacking || is_read_by_others(list->symbol)) {
        require_fact(rw, (Predicate){loop, OPERANDS(ON_ENTRY(list)), .test = test_list},
                     "`%s` is a list", brief_text(list));
        replace(rw, loop, "%s.extend(%s)", text_of(list), call_text(self));
        return;
    }
    mark_dead(rw, list->symbol);
    delete_statement(rw, node_sibling(loop, -1));
    replace(rw, loop, "%s = %s", list->name, call_text(self));
    replace(rw, stacking, "%s", list->name);
}

static bool match_stores(Batch *self, const Node *target)
{
    bool several = target->kind == N_TUPLE;

    if (!match_call(self, several ? SEVERAL : SINGLE) || !self->index ||
        (several && target->count > MAX_STACKS - self->inputs))
        return false;
    for (uint32_t i = 0; i < (several ? target->count : 1); i++)
        if (!(self->stacks[self->total++] = stack_of(self, several ? target->kids[i] : target)))
            return false;
    return true;
}

static void visit_loop(RecipeContext *context, const Node *loop)
{
    const Node *statement = loop->kids[BODY]->kids[0],
               *value = statement->count ? statement->kids[0] : NULL;
    Batch found = {.statement = loop,
                   .value = value,
                   .variable = loop->kids[TARGET],
                   .iterable = loop->kids[HEAD]};

    if (assignment_target(statement) && match_stores(&found, statement->kids[1]))
        propose_all(context, found, loop, store_results);
    if (statement->kind != N_EXPRESSION || !is_call_to(value, "list", "append") ||
        value->count != 2 || callee_of(value)->receiver->kind != N_NAME)
        return;
    found.value = value->kids[1];
    if (match_call(&found, SINGLE))
        propose_all(context, found, loop, collect_results);
}

static void replace_comprehension(Rewrite *rw, const Batch *self, const Node *site)
{
    require(rw,
            is_always_evaluated(site) && !(effects_of_step(step_of(self->statement)) & REBINDS &&
                                           calls_unlisted_code(self->statement)),
            "the statement always evaluates it, on the arrays that it starts with");
    replace(rw, site, "%s", call_text(self));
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
            !is_stacking(list->parent, list))
            continue;
        Batch found = {.statement = statement,
                       .value = list->kids[0],
                       .variable = list->kids[1]->kids[1],
                       .iterable = list->kids[1]->kids[0]};
        if (match_call(&found, SINGLE))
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
              "No result is a later input.\n"
              "The target takes a stack there: cuPyNumeric does not in pinv, qr and svd.\n"},
    visit};
