/* Memory that reaches a frame from outside it is still known to be apart when it comes by routes
 * that never carry the same array: parameters for which every caller gives distinct arrays, and
 * fields and outer variables that are only ever given new ones. */
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/transfer.h"
#include "rewrite/analysis/value_analysis.h"

enum { MAX_ORIGINS = 64, MAX_QUESTIONS = 400 };

typedef struct {
    const Node *a, *b;
} Pair;

/* A pair that is asked about again is taken to be apart: if it is not, the first asking will fail,
 * and the whole inquiry with it. */
typedef struct {
    Arena *arena;
    Vec(Pair) asked;
} Inquiry;

static bool is_parameter(const Node *origin)
{
    return origin->kind == N_PARAMETER;
}

static bool same_origin(const Node *a, const Node *b)
{
    if (a->kind != b->kind || is_parameter(a))
        return a == b;
    return a->kind == N_NAME ? a->symbol == b->symbol : text_equal(a->name, b->name);
}

Sources sources_from(Scope *frame, const Node *origin)
{
    Sources sources = {.outside = origin};
    Value value = value_of(is_parameter(origin) ? origin->kids[0] : origin);
    size_t place = 0;

    /* Anything else may come to hold other arrays. */
    if (value.kinds != K_ARRAY || (value.dtypes & DT_OTHER) ||
        (origin->kind == N_ATTRIBUTE && !is_plain_field(origin)) ||
        (origin->kind == N_NAME && (!origin->symbol || qualified_name(origin))))
        return sources;
    while (place < frame->origins.count && !same_origin(frame->origins.items[place], origin))
        place++;
    if (place == frame->origins.count && place < MAX_ORIGINS)
        vec_push(frame->module->arena, &frame->origins, (Node *)origin);
    sources.origins = place < MAX_ORIGINS ? (Origins)1 << place : 0;
    return sources;
}

/* Whether another frame can reach them through a variable of this one. */
static bool is_captured(const Transfer *transfer, Sources sources, const Symbol *only)
{
    vec_each(symbol, transfer->frame->variables)
        for (uint32_t i = 0; (*symbol)->captured && (!only || *symbol == only) && i < sources.count;
             i++)
            if (groups_together(transfer->groups, sources.slots[i], (*symbol)->slot))
                return true;
    return false;
}

static bool gets_new_array(Arena *arena, const Node *target)
{
    const Node *statement = node_statement((Node *)target), *source = source_of_target(target);

    if (statement->kind == N_UPDATE)
        return value_of(source ? source : target).kinds == K_ARRAY;
    if (!source || statement->count != 2 || is_too_large(frame_of(target)))
        return false;
    Transfer transfer = transfer_at(arena, step_of(target));
    Sources sources = transfer_expression(&transfer, source);
    if (groups_reach_outside(transfer.groups, sources) || is_doubtful(&transfer, sources, source))
        return false;
    /* A store to a field puts a local array outside, so that no other field can take it for new. */
    return !sources.count || (target->kind == N_ATTRIBUTE && target->parent == statement &&
                              !is_captured(&transfer, sources, NULL));
}

static bool owns_its_arrays(Arena *arena, const Node *origin)
{
    NodeList stores = origin->kind == N_NAME
                          ? origin->symbol->bindings
                          : attributes_named(origin->scope->module, origin->name);

    vec_each(store, stores)
        if (((*store)->flags & IS_STORE) && !gets_new_array(arena, *store))
            return false;
    return true;
}

static bool are_apart(Inquiry *self, const Node *a, const Node *b);

static bool is_apart_from(Inquiry *self, const Transfer *transfer, Sources sources,
                          const Node *origin)
{
    Sources reach = groups_outside(transfer->groups, sources);

    if (reach.outside && !reach.origins)
        return false;
    for (size_t i = 0; i < transfer->frame->origins.count; i++)
        if ((reach.origins >> i & 1) && !are_apart(self, transfer->frame->origins.items[i], origin))
            return false;
    return true;
}

static bool share(Inquiry *self, const Transfer *transfer, Sources a, Sources b)
{
    Sources reach = groups_outside(transfer->groups, b);

    if (groups_meet(transfer->groups, a, b))
        return true;
    if (!reach.outside || !groups_reach_outside(transfer->groups, a))
        return false;
    for (size_t i = 0; i < transfer->frame->origins.count; i++)
        if ((reach.origins >> i & 1) &&
            !is_apart_from(self, transfer, a, transfer->frame->origins.items[i]))
            return true;
    return !reach.origins;
}

/* The groups as they are once all that comes before the call in its statement has run. */
static bool transfer_at_call(Arena *arena, const Node *call, Transfer *out)
{
    const Node *whole = call;

    if (is_too_large(frame_of(call)) || call->scope != frame_of(call))
        return false;
    *out = transfer_at(arena, step_of(call));
    while (whole->parent->kind >= N_KEYWORD && whole->parent->scope == call->scope)
        whole = whole->parent;
    if (whole != call)
        transfer_expression(out, whole);
    return true;
}

static bool are_given_apart(Inquiry *self, const Node *call, const Node *parameter,
                            const Node *other)
{
    Node **given = arguments_to(call, parameter->parent->parent);
    const Node *first = given[node_index(parameter)];
    const Node *second = is_parameter(other) ? given[node_index(other)] : other;
    Transfer transfer;

    if (!first || !second || !transfer_at_call(self->arena, call, &transfer))
        return false;
    each_child(argument, call, 1)
        transfer_expression(&transfer, argument);
    Sources sources = transfer_expression(&transfer, first);
    if (is_doubtful(&transfer, sources, first))
        return false;
    if (!is_parameter(other))
        return !(other->symbol && is_captured(&transfer, sources, other->symbol)) &&
               is_apart_from(self, &transfer, sources, other);
    Sources others = transfer_expression(&transfer, second);
    return !is_doubtful(&transfer, others, second) && !share(self, &transfer, sources, others);
}

static bool are_apart(Inquiry *self, const Node *a, const Node *b)
{
    if (!is_parameter(a) && is_parameter(b))
        return are_apart(self, b, a);
    /* An argument enters only once, so whatever has it is in one group. */
    if (same_origin(a, b))
        return is_parameter(a);
    if (self->asked.count == MAX_QUESTIONS)
        return false;
    vec_each(pair, self->asked)
        if (same_origin(pair->a, a) && same_origin(pair->b, b))
            return true;
    vec_push(self->arena, &self->asked, (Pair){a, b});
    if (!is_parameter(b) && !owns_its_arrays(self->arena, b))
        return false;
    if (!is_parameter(a))
        return owns_its_arrays(self->arena, a);
    NodeList calls = closed_calls(a->parent->parent);
    vec_each(call, calls)
        if (!are_given_apart(self, *call, a, b))
            return false;
    return calls.count;
}

bool sources_may_share(const Transfer *transfer, Sources a, Sources b)
{
    if (!groups_may_share(transfer->groups, a, b))
        return false;
    Inquiry inquiry = {.arena = arena_new()};
    bool shared = share(&inquiry, transfer, a, b);
    arena_free(inquiry.arena);
    return shared;
}
