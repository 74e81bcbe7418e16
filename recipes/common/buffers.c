#include "recipes/common/buffers.h"

#include "recipes/common/conditions.h"
#include "recipes/common/operation.h"
#include "recipes/common/selection.h"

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
    if (hoist.handover)
        return text_format(arena_of(hoist.loop), "before the loop, and swap it with `%s`",
                           rotation_of(hoist).state->name);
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

static void require_old_value_unused(Rewrite *self, Hoist hoist)
{
    const Node *statement = hoist.statement, *loop = hoist.loop;
    Symbol *symbol = statement->kids[1]->symbol;
    bool live = is_live_before(step_of(loop), symbol);
    /* Then only a loop with no passes lets the old value through. */
    bool replaced = runs_on_every_pass(statement, loop) && !symbol->captured &&
                    !frame_of(loop)->dynamic && !handler_around(loop);
    NodeList mentions = nodes_within(symbol->mentions, loop);

    vec_each(mention, mentions)
        replaced &= (*mention)->id > statement->id;
    if (require(self, !live || replaced, "nothing needs what `%s` was before the loop",
                symbol->name) &&
        live)
        require_entered(self, loop, statement->kids[0]);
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
    veto_other_layout(self, rotation.first, ON_ENTRY(state), ON_ENTRY(rotation.buffer));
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
    mark(self, hoist.loop == node_loop(hoist.statement) ? 0 : IS_LONG_SHOT);
    require_none(self, other_binding(hoist.loop, name), "does",
                 "nothing else assigns to `%s` in the loop", name->name);
    require_old_value_unused(self, hoist);
    if (!is_live_before(step_of(hoist.loop), name->symbol))
        mark_dead(self, name->symbol);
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
    mark(self, IS_LONG_SHOT);
    require_unshared(self, statement, name->symbol, NULL, NULL);
    require_fits(self, statement, ON_ENTRY(name), IN_PLACE(value));
    require_no_selection(self, node_loop(statement), value);
    veto_other_layout(self, statement, ON_ENTRY(name), IN_PLACE(value));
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

/* `a[i + 1]` may be out of range just when the loop has no passes. */
bool require_evaluable(Rewrite *self, const Node *loop, const Node *array)
{
    const Node *statement = node_statement((Node *)array);
    bool indexed = false;

    each_node(node, tree_of(array), array)
        if (node->kind == N_SUBSCRIPT)
            each_child(index, node, 1)
                indexed |= index->kind != N_SLICE && index->kind != N_ELLIPSIS;
    if (!require_bound(self, loop, array))
        return false;
    if (indexed && require(self, runs_on_every_pass(statement, loop), "`%s` exists before the loop",
                           brief_text(array)))
        require_entered(self, loop, array);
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

void require_steady_pattern(Rewrite *self, const Node *loop, const Node *array)
{
    if (!require_evaluable(self, loop, array))
        return;
    if (!rebinding_in(loop, array)) {
        require_fact(self, (Predicate){loop, OPERANDS(ON_ENTRY(array)), .test = test_plain},
                     "`%s` is a plain array", brief_text(array));
        return;
    }
    require_fact(
        self,
        (Predicate){loop, OPERANDS(ON_ENTRY(array), IN_PLACE(array)), .test = test_same_pattern},
        "`%s` keeps its shape and dtype in the loop", brief_text(array));
    require_no_selection(self, loop, array);
    veto_other_layout(self, loop, ON_ENTRY(array), IN_PLACE(array));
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

void require_steady(Rewrite *self, const Node *loop, const Node *argument)
{
    const char *dotted = qualified_name(argument);

    if (is_refuted(self))
        return;
    if (text_starts_with(dotted, "numpy.") || text_starts_with(dotted, "builtins.")) {
        require_bound(self, loop, argument);
    } else if (argument->kind == N_ATTRIBUTE && is_array_attribute(argument)) {
        require_steady_pattern(self, loop, argument->kids[0]);
    } else if (is_call_to(argument, "builtins", "len") && argument->count == 2) {
        require_steady_length(self, loop, argument->kids[1]);
    } else if (is_reference(argument)) {
        const Node *change = assignment_in(loop, argument, true);
        if (require_none(self, change ? change : direct_write(loop, argument), "changes it",
                         "`%s` is the same on every pass", brief_text(argument)))
            require_bound(self, loop, argument);
    } else if (argument->kind == N_SUBSCRIPT && !text_equal(argument->kids[0]->name, "shape")) {
        require_unchanged(self, steps_of_loop(loop), argument, "in the loop");
        require_bound(self, loop, argument);
    } else if (argument->kind == N_CALL && !is_call_to(argument, "builtins", "int float min max")) {
        require(self, false, "`%s` is the same on every pass", brief_text(argument));
    } else {
        require(self,
                argument->kind < N_LAMBDA || argument->kind == N_TUPLE || argument->kind == N_LIST,
                "the arguments can be evaluated before the loop");
        each_child(part, argument, argument->kind == N_CALL)
            require_steady(self, loop, part);
    }
}

static bool is_never_negative(const Node *size)
{
    if (size->kind == N_TUPLE || size->kind == N_LIST ||
        (size->kind == N_BINARY && (size->op == OP_ADD || size->op == OP_MULTIPLY))) {
        each_child(part, size, 0)
            if (!is_never_negative(part))
                return false;
        return true;
    }
    if (size->kind == N_SUBSCRIPT)
        size = size->kids[0];
    Value value = value_of(size);
    return (size->kind == N_ATTRIBUTE && text_among(size->name, "shape size")) ||
           is_call_to(size, "builtins", "len") ||
           (value_is_integer(value) == YES && dim_is_constant(value.number) &&
            value.number.offset >= 0);
}

/* A guard may be there because the array would not fit in memory. */
static bool is_small(Shape shape)
{
    double size = shape.ranked ? 1 : -1;

    for (int i = 0; i < shape.rank && size >= 0; i++)
        size = dim_is_constant(shape.dims[i]) ? size * (double)shape.dims[i].offset : -1;
    return size >= 0 && size <= 1e6;
}

static bool shape_exists_before(const Node *loop, Shape shape)
{
    Scope *frame = frame_of(loop);

    vec_each(symbol, frame->variables) {
        if (!(*symbol)->bindings.count || (*symbol)->scope != frame)
            continue;
        Value value =
            inferred_before(general_values(frame), (*symbol)->bindings.items[0], step_of(loop));
        if (value.kinds == K_ARRAY && shape_equal(value.shape, shape) == YES &&
            is_bound_before(step_of(loop), *symbol))
            return true;
    }
    return false;
}

static Truth is_length(Dim number)
{
    return dim_is_constant(number) ? truth_of(number.offset >= 0) : MAYBE;
}

static Truth test_size(const OperandValues *self)
{
    Value size = self->values[0];
    Truth result = YES;

    if (!size.items.ranked || !surely(size, K_TUPLE | K_LIST))
        return size.kinds & K_HOLDER ? MAYBE
                                     : truth_and(value_is_integer(size), is_length(size.number));
    for (int i = 0; i < size.items.rank; i++)
        result = truth_and(result, is_length(size.items.dims[i]));
    return result;
}

static bool is_guarded(Hoist hoist)
{
    for (const Node *at = hoist.statement; at != hoist.loop; at = node_loop(at))
        if (!runs_on_every_pass(at, node_loop(at)))
            return true;
    return false;
}

static bool may_raise(const Node *node, bool guarded)
{
    int64_t place;

    if (node->kind == N_SUBSCRIPT && text_equal(node->kids[0]->name, "shape") &&
        node_integer(tree_of(node), node->kids[1], &place)) {
        Shape shape = value_of(node->kids[0]->kids[0]).shape;
        return shape.ranked ? place >= shape.rank || -place > shape.rank
                            : place != 0 && place != -1;
    }
    if (node->kind == N_BINARY && node->op >= OP_DIVIDE)
        return node->kids[1]->kind != N_INT ||
               !node_integer(tree_of(node), node->kids[1], &place) || place == 0;
    if (node->kind == N_ATTRIBUTE)
        return guarded && !qualified_name(node) && !is_array_attribute(node);
    return node->kind == N_SUBSCRIPT ||
           (node->kind == N_CALL && !is_call_to(node, "builtins", "len"));
}

void require_safe_arguments(Rewrite *self, Hoist hoist, const Node *call)
{
    bool guarded = is_guarded(hoist);

    require_bound(self, hoist.loop, call->kids[0]);
    each_node(node, tree_of(call), call)
        if (node != call && !node_contains(call->kids[0], node) && may_raise(node, guarded) &&
            require(self, !guarded, "`%s` can be worked out where the original skips it",
                    brief_text(node)))
            require_entered(self, hoist.loop, call);
}

void require_valid_size(Rewrite *self, Hoist hoist, const Node *array, const Node *size)
{
    const char *sentence =
        text_format(arena_of(size), "`%s` is a valid size before the loop", brief_text(size));
    bool guarded = is_guarded(hoist), entered = true;

    for (const Node *at = hoist.statement; at != hoist.loop; at = node_loop(at))
        entered &= is_always_entered(node_loop(at));
    if ((entered && !guarded) || (!guarded && is_never_negative(size)) ||
        is_small(value_of(array).shape) || shape_exists_before(hoist.loop, value_of(array).shape))
        require(self, true, "%s", sentence);
    else if (guarded)
        require_none(self, hoist.statement, "does not run on every pass, and that may be why", "%s",
                     sentence);
    else
        require_fact(self,
                     (Predicate){hoist.loop, OPERANDS(NUMBER_ON_ENTRY(size)), .test = test_size},
                     "%s", sentence);
}
