#include "recipes/common/buffers.h"

#include "recipes/common/conditions.h"
#include "recipes/common/failure.h"
#include "recipes/common/guards.h"
#include "rewrite/analysis/alteration.h"
#include "rewrite/analysis/bounds.h"

#include <stdlib.h>

/* `old = state` and `state = buffer`, as one statement or as two. Without `old` there is only the
 * second. */
typedef struct {
    const Node *first; /* the statement with which it starts */
    const Node *old, *state, *buffer;
} Rotation;

static bool match_rotation(const Node *statement, const Symbol *buffer, Rotation *out)
{
    const Node *target = assignment_target(statement), *value = target ? statement->kids[0] : NULL;
    const Node *before = node_sibling(statement, -1), *shifted = NULL;

    if (!value)
        return false;
    *out = (Rotation){statement, NULL, target, value};
    if (target->kind == N_TUPLE && value->kind == N_TUPLE && target->count == 2 &&
        value->count == 2) {
        size_t last = value->kids[1]->symbol == buffer;
        *out = (Rotation){statement, target->kids[1 - last], target->kids[last], value->kids[last]};
        shifted = value->kids[1 - last];
    } else if (local_symbol(assignment_target(before)) && target->symbol &&
               before->kids[0]->symbol == target->symbol) {
        *out = (Rotation){before, before->kids[1], target, value};
        shifted = before->kids[0];
    }
    if (shifted && (!local_symbol(out->old) || shifted->symbol != out->state->symbol ||
                    out->old->symbol == shifted->symbol || out->old->symbol == buffer))
        return false;
    return local_symbol(out->state) && out->state->symbol != buffer &&
           out->buffer->symbol == buffer;
}

static const Node *handover_after(const Node *statement, const Symbol *symbol)
{
    Rotation rotation;

    for (const Node *later = node_sibling(statement, 1); later; later = node_sibling(later, 1))
        if (match_rotation(later, symbol, &rotation))
            return later;
    return NULL;
}

static Rotation rotation_of(Hoist hoist)
{
    Rotation rotation = {0};

    match_rotation(hoist.handover, hoist.statement->kids[1]->symbol, &rotation);
    return rotation;
}

HoistList hoists_of(const Node *statement)
{
    const Symbol *symbol = local_symbol(assignment_target(statement));
    const Node *inner = node_loop(statement);
    HoistList found = {0};

    if (!symbol || !inner || mentions_symbol(statement->kids[0], symbol))
        return found;
    const Node *handover = handover_after(statement, symbol);
    for (const Node *loop = inner; loop; loop = handover ? NULL : node_loop(loop))
        vec_push(arena_of(statement), &found, (Hoist){statement, loop, handover});
    for (size_t i = 0; i < found.count / 2; i++) {
        Hoist first = found.items[i];
        found.items[i] = found.items[found.count - 1 - i];
        found.items[found.count - 1 - i] = first;
    }
    return found;
}

const char *hoist_phrase(Hoist hoist)
{
    int levels = 1;

    for (const Node *loop = node_loop(hoist.statement); loop != hoist.loop; loop = node_loop(loop))
        levels++;
    const Node *state = hoist.handover ? rotation_of(hoist).state : NULL;
    if (state)
        return text_format(arena_of(hoist.loop), "before the loop, and swap it with `%s`",
                           state->name);
    return levels == 1 ? "before the loop"
                       : text_format(arena_of(hoist.loop), "before the %d loops", levels);
}

/* An update in place keeps the array. */
static const Node *other_binding(const Node *loop, const Node *binding)
{
    NodeList bindings = nodes_within(binding->symbol->bindings, loop);

    vec_each(other, bindings)
        if (*other != binding && (*other)->parent->kind != N_UPDATE)
            return *other;
    return NULL;
}

void require_old_value_unused(Rewrite *self, const Node *statement, const Node *loop)
{
    Symbol *symbol = statement->kids[1]->symbol;
    bool live = is_live_before(step_of(loop), symbol);
    /* Then only a loop with no passes lets the old value through. */
    bool replaced = runs_on_every_pass(statement, loop) && !symbol->captured &&
                    !frame_of(loop)->dynamic && !handler_around(loop);
    NodeList mentions = nodes_within(symbol->mentions, loop);

    vec_each(mention, mentions)
        replaced &= (*mention)->id > statement->id;
    /* Or an exception earlier in the first pass would. */
    if (is_named_after_error(statement, statement->kids[1]))
        replaced &= is_evaluated_first(statement->kids[0], loop);
    if (require(self, !live || replaced, "nothing needs what `%s` was before the loop",
                symbol->name) &&
        live)
        require_entered(self, loop, statement->kids[0]);
    if (!live)
        mark_dead(self, symbol);
}

static bool is_own_copy(const Node *statement)
{
    const Node *target = assignment_target(statement);

    return target && calls(statement->kids[0], NP_COPY) &&
           callee_of(statement->kids[0])->receiver &&
           node_equal(tree_of(target), target, callee_of(statement->kids[0])->receiver);
}

/* Whether the loop works on a copy of it, made just before. */
static bool is_copied_for(const Node *loop, const Node *array)
{
    for (const Node *at = node_sibling(loop, -1); at && is_own_copy(at); at = node_sibling(at, -1))
        if (node_equal(tree_of(at), at->kids[1], array))
            return surely(value_of(at->kids[0]), K_ARRAY) && !rebinding_in(loop, array);
    return false;
}

/* On the first pass, until `statement`, the original works on the array that others see. Stores to
 * another's copy cannot reach it. */
static StepList steps_ahead_of(const Node *statement, const Node *loop, const Node *array)
{
    StepList steps = steps_of_loop(loop), ahead = {0};

    vec_each(step, steps) {
        const Node *stored = sole_store(*step);
        if ((*step)->id < step_of(statement)->id &&
            (!stored || text_equal(stored->name, array->name) || !is_copied_for(loop, stored)))
            vec_push(arena_of(loop), &ahead, *step);
    }
    return ahead;
}

/* What tells the copy from the original before `statement` has replaced that, or keeps it from
 * doing so on some pass. */
static const Node *sign_of_copy(const Node *loop, const Node *statement, const Node *array)
{
    each_node(node, tree_of(loop), loop) {
        if (node->id >= statement->id)
            continue;
        if (node->kind == N_CONTINUE && node_loop(node) == loop)
            return node;
        if (node_equal(tree_of(loop), node, array) && use_of(node) == USE_KEEPS &&
            (node->parent->kind == N_COMPARE || node_statement(node)->kind == N_RETURN ||
             node_statement(node)->kind == N_RAISE))
            return node;
    }
    return statement->parent == loop->kids[BODY] ? NULL : statement;
}

/* After an exception on the first pass, the name would be left with the copy. */
static void require_first_update(Rewrite *self, const Node *loop, const Node *statement,
                                 const Node *array)
{
    const char *sentence =
        text_format(arena_of(loop), "no exception can leave `%s` a mere copy", brief_text(array));

    require(self, is_evaluated_first(statement->kids[0], loop), "%s", sentence);
    require_infallible(self, statement, IN_PLACE(statement->kids[0]), sentence);
    require_lenient(self, statement);
}

void copy_before_loop(Rewrite *self, const Node *loop, const Node *statement, const Node *array)
{
    bool is_named = is_named_after_error(statement, array);

    require_none(self, sign_of_copy(loop, statement, array), "may find the old one",
                 "`%s` gets a new value on every pass", brief_text(array));
    require_unchanged(self, steps_ahead_of(statement, loop, array), array, "earlier in the pass");
    require_array(self, loop, ON_ENTRY(array), FACT_GATE);
    require_evaluable(self, loop, array);
    require_row_order(self, loop, ON_ENTRY(array));
    if (is_named)
        require_first_update(self, loop, statement, array);
    /* Or the caller would get a copy back, and no longer its own array. */
    if (!is_refuted(self) && (is_named || !array->symbol || loop->kids[ELSE] ||
                              is_live_before(step_of(loop)->after, array->symbol)))
        require_entered(self, loop, statement->kids[0]);
    insert_above(self, loop, "%s = %s.copy()", text_of(array), text_of(array));
}

/* In the original, `old` is the array that others see for all of the second pass. */
static void require_old_unseen(Rewrite *self, Hoist hoist, Rotation rotation)
{
    StepList all = steps_of_loop(hoist.loop), steps = {0};

    vec_each(step, all)
        if ((*step)->owner != rotation.first && (*step)->owner != hoist.handover)
            vec_push(arena_of(hoist.loop), &steps, *step);
    require(self,
            !is_live_before(step_of(hoist.loop)->after, rotation.old->symbol) &&
                !hoist.loop->kids[ELSE] && !jump_in(hoist.loop->kids[BODY], hoist.loop),
            "`%s`, which gets a shared array, is not read after the loop", rotation.old->name);
    require_unchanged(self, steps, rotation.old, "in the loop");
}

/* The array that `state` lets go of becomes the buffer, sooner or later. */
static void require_spare(Rewrite *self, Hoist hoist, Rotation rotation, const Node *state)
{
    require_none(self, other_binding(hoist.loop, state), "does too",
                 "only the swap assigns to `%s` in the loop", state->name);
    if (!require(self, is_bound_before(step_of(hoist.loop), state->symbol),
                 "`%s` has a value before the loop", state->name))
        return;
    bool copied = !is_unshared(rotation.first, state->symbol);
    require_unshared(self, rotation.first, state->symbol, copied ? hoist.loop : NULL,
                     copied && state == rotation.old ? rotation.state->symbol : NULL);
    (copied ? require_alike : require_fits)(self, rotation.first, ON_ENTRY(state),
                                            ON_ENTRY(rotation.buffer));
    require_row_order(self, rotation.first, ON_ENTRY(state));
    require_row_order(self, rotation.first, ON_ENTRY(rotation.buffer));
    if (copied && rotation.old && state != rotation.old)
        require_old_unseen(self, hoist, rotation);
    if (copied)
        copy_before_loop(self, hoist.loop, rotation.first, state);
}

static void swap_buffers(Rewrite *self, Hoist hoist, Rotation rotation)
{
    const char *state = rotation.state->name, *buffer = rotation.buffer->name;
    Span span = {rotation.first->span.start, hoist.handover->span.end};

    require(self, !is_live_after(step_of(hoist.handover), rotation.buffer->symbol),
            "`%s` is not read after `%s` takes it over", buffer, state);
    require_spare(self, hoist, rotation, rotation.state);
    mark_dead(self, rotation.buffer->symbol);
    if (!rotation.old) {
        replace_span(self, rotation.first, span, "%s, %s = %s, %s", state, buffer, buffer, state);
        return;
    }
    const char *old = rotation.old->name;
    require_spare(self, hoist, rotation, rotation.old);
    replace_span(self, rotation.first, span, "%s, %s, %s = %s, %s, %s", old, state, buffer, state,
                 buffer, old);
}

void keep_buffer(Rewrite *self, Hoist hoist)
{
    const Node *name = hoist.statement->kids[1];

    claim(self, frame_of(name));
    allow_loop_guard(self, hoist.loop);
    mark(self, hoist.loop == node_loop(hoist.statement) ? 0 : IS_LONG_SHOT);
    require_none(self, other_binding(hoist.loop, name), "does",
                 "nothing else assigns to `%s` in the loop", name->name);
    require_old_value_unused(self, hoist.statement, hoist.loop);
    Rotation rotation = hoist.handover ? rotation_of(hoist) : (Rotation){0};
    if (rotation.state)
        swap_buffers(self, hoist, rotation);
    require_unshared(self, hoist.statement, name->symbol, hoist.loop,
                     rotation.state ? rotation.state->symbol : NULL);
}

void reuse_buffer(Rewrite *self, const Node *statement)
{
    const Node *name = statement->kids[1], *value = statement->kids[0];

    claim(self, frame_of(name));
    allow_loop_guard(self, node_loop(statement));
    mark(self, IS_LONG_SHOT);
    require_unshared(self, statement, name->symbol, NULL, NULL);
    require_fits(self, statement, ON_ENTRY(name), IN_PLACE(value));
    require_row_order(self, statement, ON_ENTRY(name));
    require_row_order(self, statement, IN_PLACE(value));
}

static const Node *assignment_in(const Node *loop, const Node *expression, bool updates_count)
{
    StepList steps = steps_of_loop(loop);

    vec_each(step, steps) {
        const Node *statement = (*step)->owner;
        bool in_place = statement->kind == N_UPDATE &&
                        node_equal(tree_of(loop), statement->kids[1], expression) &&
                        !(effects_of(statement->kids[0]) & REBINDS);
        if (may_rebind(*step, expression) && (updates_count || !in_place))
            return statement;
    }
    return NULL;
}

const Node *rebinding_in(const Node *loop, const Node *array)
{
    return assignment_in(loop, array, false);
}

static bool require_bound(Rewrite *self, const Node *loop, const Node *expression)
{
    each_node(node, tree_of(expression), expression)
        if (local_symbol(node) && !is_bound_before(step_of(loop), node->symbol))
            return require(self, false, "`%s` has a value before the loop", node->name);
    return true;
}

void require_first_act(Rewrite *self, const Node *loop, const Node *call)
{
    if (require(self, is_evaluated_first(call, loop),
                "`%s` cannot fail, or is the first thing that the loop does", brief_text(call)))
        require_entered(self, loop, call);
}

static void require_no_failure(Rewrite *self, const Node *anchor, Operand operand)
{
    require_infallible(self, anchor, operand,
                       text_format(arena_of(anchor), "`%s` can be worked out before the loop",
                                   brief_text(operand.node)));
}

void require_plain_attributes(Rewrite *self, const Node *loop, const Node *expression)
{
    if (expression->kind == N_ATTRIBUTE && is_reference(expression))
        require_no_failure(self, loop, ON_ENTRY(expression));
    else
        each_child(part, expression, expression->kind == N_CALL)
            require_plain_attributes(self, loop, part);
}

/* `a[i + 1]` may be out of range just when the loop has no passes. */
bool require_evaluable(Rewrite *self, const Node *loop, const Node *array)
{
    if (!require_bound(self, loop, array))
        return false;
    if (may_be_infallible(array))
        require_no_failure(self, loop, ON_ENTRY(array));
    else
        require_first_act(self, loop, array);
    require_plain_attributes(self, loop, array);
    return require(self, !effects_of(array), "`%s` has no side effects", brief_text(array));
}

static Truth test_same_pattern(const OperandValues *self)
{
    return values_are_alike(self->values[0], self->values[1]);
}

static Truth test_plain(const OperandValues *self)
{
    return value_is(self->values[0], K_ARRAY);
}

static Truth test_sized(const OperandValues *self)
{
    return value_is(self->values[0], K_ARRAY | K_LIST | K_TUPLE);
}

static bool stays_the_same_array(const Node *loop, const Node *array)
{
    return is_reference(array) && !rebinding_in(loop, array) &&
           !may_be_altered_since(loop, array, NULL);
}

void require_steady_pattern(Rewrite *self, const Node *loop, const Node *array)
{
    if (!require_evaluable(self, loop, array))
        return;
    if (stays_the_same_array(loop, array)) {
        require_fact(self, (Predicate){loop, OPERANDS(ON_ENTRY(array)), .test = test_plain},
                     "`%s` is a plain array", brief_text(array));
        return;
    }
    require_fact(
        self,
        (Predicate){loop, OPERANDS(ON_ENTRY(array), IN_PLACE(array)), .test = test_same_pattern},
        "`%s` keeps its shape and dtype in the loop", brief_text(array));
}

void require_steady_copy(Rewrite *self, const Node *loop, const Node *call, const Node *array)
{
    require_steady_pattern(self, loop, array);
    if (api_of(call)->layout == LAYOUT_C || stays_the_same_array(loop, array))
        return;
    require_row_order(self, loop, ON_ENTRY(array));
    require_row_order(self, node_statement((Node *)call), IN_PLACE(call));
}

static void require_steady_length(Rewrite *self, const Node *loop, const Node *whole)
{
    if (first_to_change(steps_of_loop(loop), whole))
        require_steady_pattern(self, loop, whole);
    else if (require_bound(self, loop, whole))
        require_fact(self, (Predicate){loop, OPERANDS(ON_ENTRY(whole)), .test = test_sized},
                     "`%s` has a length", brief_text(whole));
}

/* A size may be a list. Unless it is known to be one, only its own name is followed. */
static const Node *direct_write(const Node *loop, const Node *reference)
{
    each_node(node, tree_of(loop), loop)
        if (node_equal(tree_of(loop), node, reference) &&
            (use_of(node) == USE_WRITES ||
             (node->parent->kind == N_ATTRIBUTE && use_of(node) == USE_KEEPS)))
            return node;
    const Step *change =
        value_of(reference).kinds & K_LIST ? first_to_change(steps_of_loop(loop), reference) : NULL;
    return change ? change->owner : NULL;
}

static bool is_scalar_builtin(const Node *call)
{
    return calls_any_that(call, FN_TO_PYTHON | FN_EXTREME) &&
           text_equal(callee_of(call)->owner, "builtins");
}

void require_steady(Rewrite *self, const Node *loop, const Node *argument)
{
    const char *dotted = qualified_name(argument);

    if (is_refuted(self))
        return;
    if (text_starts_with(dotted, "numpy.") || text_starts_with(dotted, "builtins.")) {
        require_bound(self, loop, argument);
    } else if (argument->kind == N_ATTRIBUTE && is_array_attribute(argument)) {
        require_steady_pattern(self, loop, argument->kids[0]);
    } else if (calls(argument, PY_LEN) && argument->count == 2) {
        require_steady_length(self, loop, argument->kids[1]);
    } else if (is_reference(argument)) {
        const Node *change = assignment_in(loop, argument, true);
        if (require_none(self, change ? change : direct_write(loop, argument), "changes it",
                         "`%s` is the same on every pass", brief_text(argument)))
            require_bound(self, loop, argument);
    } else if (argument->kind == N_SUBSCRIPT && !text_equal(argument->kids[0]->name, "shape")) {
        require_unchanged(self, steps_of_loop(loop), argument, "in the loop");
        require_bound(self, loop, argument);
    } else if (argument->kind == N_CALL && !is_scalar_builtin(argument)) {
        require(self, false, "`%s` is the same on every pass", brief_text(argument));
    } else {
        require(self,
                argument->kind < N_LAMBDA || argument->kind == N_TUPLE || argument->kind == N_LIST,
                "the arguments can be evaluated before the loop");
        /* `int(a)` and `max(a)` read what `a` holds. */
        if (argument->kind == N_CALL)
            require_unchanged(self, steps_of_loop(loop), argument, "in the loop");
        each_child(part, argument, argument->kind == N_CALL)
            require_steady(self, loop, part);
    }
}

/* Given that its parts are integers. */
static bool is_never_negative(const Node *length)
{
    if (length->kind == N_BINARY && length->op != OP_SUBTRACT)
        return is_never_negative(length->kids[0]) && is_never_negative(length->kids[1]);
    if (integer_bounds(length).least >= 0 || calls(length, PY_LEN))
        return true;
    if (length->kind == N_SUBSCRIPT)
        length = length->kids[0];
    return length->kind == N_ATTRIBUTE && (member_traits(length->name) & MEMBER_LENGTHS) &&
           is_array_attribute(length);
}

/* A test may be there because the array would not fit in memory. */
static bool is_small(Shape shape)
{
    double size = shape.ranked ? 1 : -1;

    for (int i = 0; i < shape.rank && size >= 0; i++)
        size = dim_is_constant(shape.dims[i]) ? size * (double)shape.dims[i].offset : -1;
    return size >= 0 && size <= 1e6;
}

/* `a[1:]` has no elements where np.zeros(len(a) - 1) would fail. */
static bool is_clipped(Shape shape)
{
    for (int i = 0; i < shape.rank; i++)
        if (shape.dims[i].clipped)
            return true;
    return false;
}

/* The binding of an array of that shape which the frame has before the loop, or NULL. */
static const Node *precedent_for(const Node *loop, Shape shape)
{
    Scope *frame = frame_of(loop);

    vec_each(symbol, frame->variables) {
        if (!(*symbol)->bindings.count || (*symbol)->scope != frame)
            continue;
        const Node *binding = (*symbol)->bindings.items[0];
        Value value = inferred_before(general_values(frame), binding, step_of(loop));
        if (value.kinds == K_ARRAY && shape_equal(value.shape, shape) == YES &&
            !is_clipped(value.shape) && is_bound_before(step_of(loop), *symbol))
            return binding;
    }
    return NULL;
}

typedef struct {
    const Rewrite *rewrite;
    const Node *loop, *length;
    bool is_in_range;
} LengthTest;

static Truth is_length(const Module *module, Dim number)
{
    Bounds bounds = dim_bounds(module, number);

    return bounds.least >= 0 ? YES : bounds.most < 0 ? NO : MAYBE;
}

/* Of one length, or of a name for a tuple of them. */
static Truth test_length(const OperandValues *self)
{
    const LengthTest *test = self->data;
    const Module *module = test->loop->scope->module;
    Value size = self->values[0];
    Truth truth = YES;

    if (size.kinds == K_TUPLE && test->length->parent->kind != N_TUPLE &&
        test->length->parent->kind != N_LIST) {
        for (int i = 0; i < size.items.rank; i++)
            truth = truth_and(truth, is_length(module, size.items.dims[i]));
        if (!size.items.ranked)
            return test->length->kind == N_ATTRIBUTE && test->is_in_range ? YES : MAYBE;
        return test->is_in_range ? YES : truth;
    }
    if (value_is_integer(size) != YES)
        return MAYBE;
    truth = test->is_in_range ? YES : is_length(module, size.number);
    if (truth != MAYBE)
        return truth;
    return given_test(test->rewrite, self, test->loop, test->length,
                      text_format(self->arena, "%s >= 0", text_as(test->length, BINDS_BIT_OR)));
}

static void require_lengths(Rewrite *self, const Node *loop, const Node *size, bool has_precedent)
{
    if (size->kind == N_TUPLE || size->kind == N_LIST) {
        each_child(length, size, 0)
            require_lengths(self, loop, length, has_precedent);
        return;
    }
    LengthTest *test = arena_one(arena_of(size), LengthTest);
    *test = (LengthTest){self, loop, size, has_precedent || is_never_negative(size)};
    require_fact(
        self, (Predicate){loop, OPERANDS(NUMBER_ON_ENTRY(size)), .test = test_length, .data = test},
        "`%s` is a valid size before the loop", brief_text(size));
}

static bool is_conditional(const Node *statement, const Node *loop)
{
    for (const Node *at = statement; at != loop; at = node_loop(at))
        if (!runs_on_every_pass(at, node_loop(at)))
            return true;
    return false;
}

static void require_valid_size(Rewrite *self, const Node *loop, const Node *call, const Node *size)
{
    const Node *statement = node_statement((Node *)call);
    const Node *precedent = precedent_for(loop, value_of(call).shape);
    const Node *source = precedent ? source_of_target(precedent) : NULL;

    if (!precedent && !is_small(value_of(call).shape) && is_conditional(statement, loop))
        require_none(self, statement, "does not run on every pass, and that may be why",
                     "`%s` is a valid size before the loop", brief_text(size));
    /* Other functions take a bool for a length. */
    else if (api_of(source)->result != AS_FILLED ||
             precedent->symbol->bindings.items[0]->id > loop->id)
        require_lengths(self, loop, size, precedent != NULL);
}

static Truth test_dtype(const OperandValues *self)
{
    return value_has_dtype(self->values[0], DT_NUMERIC) == YES ? YES : MAYBE;
}

/* Whether the array takes its fill without overflow, or a complaint about the kind of number. */
static Truth test_fill(const OperandValues *self)
{
    enum { LARGEST_INT8 = 127 };
    Value array = self->values[0], fill = self->values[1];
    const Node *node = self->data;
    bool is_small = dim_is_constant(fill.number) && fill.number.offset >= 0 &&
                    fill.number.offset <= LARGEST_INT8;
    bool is_modest_literal = node->kind == N_FLOAT && strtod(text_of(node), NULL) <= LARGEST_INT8;
    bool is_double =
        !(array.dtypes & ~(Dtypes)(DT_FLOAT64 | DT_COMPLEX128)) &&
        value_has_dtype(fill, DT_FLOAT | DT_WEAK_FLOAT |
                                  (dim_is_constant(fill.number) ? DT_WEAK_INT : 0)) == YES;

    return surely(fill, K_SCALAR) && (is_small || is_modest_literal || is_double ||
                                      array.dtypes == dtype_strong(fill.dtypes))
               ? YES
               : MAYBE;
}

static bool has_infallible_arguments(const Node *call)
{
    each_child(argument, call, 1)
        if (!may_be_infallible(argument->kind == N_KEYWORD ? argument->kids[0] : argument))
            return false;
    return !named_argument(call, "order");
}

void require_safe_allocation(Rewrite *self, const Node *loop, const Node *call, const Node *size)
{
    const Node *statement = node_statement((Node *)call), *dtype = named_argument(call, "dtype");
    const Node *fill = named_argument(call, "fill_value");
    bool is_certain = is_evaluated_first(call, loop);

    for (const Node *at = statement; at != loop; at = node_loop(at))
        is_certain &= is_always_entered(node_loop(at));
    if (!callee_of(call)->receiver)
        require_bound(self, loop, call->kids[0]);
    each_child(argument, call, 1)
        require_plain_attributes(self, loop, argument);
    if (is_certain || !has_infallible_arguments(call)) {
        require_first_act(self, loop, call);
        return;
    }
    each_child(argument, call, 1)
        require_no_failure(self, loop,
                           ON_ENTRY(argument->kind == N_KEYWORD ? argument->kids[0] : argument));
    if (size)
        require_valid_size(self, loop, call, size);
    if (dtype && (dtype->kind != N_ATTRIBUTE || !is_array_attribute(dtype)))
        require_fact(self, (Predicate){statement, OPERANDS(IN_PLACE(call)), .test = test_dtype},
                     "`%s` is a dtype of numbers", brief_text(dtype));
    if (fill)
        require_fact(self,
                     (Predicate){statement, OPERANDS(IN_PLACE(call), IN_PLACE(fill)),
                                 .test = test_fill, .data = fill},
                     "`%s` is a number that the array can hold", brief_text(fill));
}
