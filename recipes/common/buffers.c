#include "recipes/common/buffers.h"

#include "recipes/common/conditions.h"
#include "recipes/common/failure.h"
#include "recipes/common/guards.h"
#include "recipes/common/invariants.h"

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
