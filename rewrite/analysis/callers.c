/* Finds the visible calls of a function, in this file and those that import it, and follows their
 * arguments back through the callers' own callers. Samples prove nothing, so the search is rough:
 * on a library, reading its tests too adds a quarter to the time for one site in fifteen. */
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/value_analysis.h"

enum { MAX_SAMPLES = 64 };

typedef struct Callers {
    Scope *frame;
    Vec(Sample) samples;
    Vec(const Value *) tried;
    Value *spare; /* arguments that were not kept */
    CallSearch search;
    NodeList calls;
    size_t call, outer_sample; /* the next of each to try */
    bool is_busy;              /* so that a cycle of calls makes do with what there is */
} Callers;

static bool already_tried(const Callers *self, const Value *arguments, uint32_t count)
{
    vec_each(other, self->tried) {
        uint32_t same = 0;
        while (same < count && value_identical((*other)[same], arguments[same]))
            same++;
        if (same == count)
            return true;
    }
    return false;
}

static void add_sample(Callers *self, const Node *call, Node *const *given, ValueAnalysis *caller)
{
    Arena *arena = self->frame->module->arena;
    const Node *parameters = self->frame->node->kids[HEAD];

    if (!self->spare)
        self->spare = arena_array(arena, Value, parameters->count);
    Value *arguments = self->spare;
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Node *fallback = parameters->kids[i]->kids[1];
        if (given[i])
            arguments[i] = inferred_value(caller, given[i]);
        else
            arguments[i] = fallback ? value_of(fallback) : value_unknown();
        /* The body replaces a None before it uses it, on paths that are not told apart here. */
        if (arguments[i].kinds & K_INERT)
            arguments[i] = value_unknown();
    }
    if (already_tried(self, arguments, parameters->count))
        return;
    self->spare = NULL;
    vec_push(arena, &self->tried, arguments);
    vec_push(arena, &self->samples, (Sample){sample_values(self->frame, arguments), call});
}

/* Returns false when no call is left. */
static bool try_next(Callers *self)
{
    Node *receiver;

    if (self->call == self->calls.count)
        return next_calls(&self->search, &self->calls);
    const Node *call = self->calls.items[self->call];
    may_call(call, self->frame->node, &receiver);
    Node **given = match_arguments(call, receiver, self->frame->node);
    ValueAnalysis *caller = given ? sample_at(frame_of(call), self->outer_sample++).analysis : NULL;
    if (caller) {
        add_sample(self, call, given, caller);
    } else {
        self->call++;
        self->outer_sample = 0;
    }
    return true;
}

/* Their atoms go by place, and so are the same in every function. Otherwise each function up a
 * chain of calls would seem to give all those below it a new sample. A parameter that an inner
 * function knows by them keeps its own. */
static const Value *unknown_arguments(const Scope *frame)
{
    if (frame->node->kind != N_FUNCTION)
        return NULL;
    Arena *arena = frame->module->arena;
    const Node *parameters = frame->node->kids[HEAD];
    Value *arguments = arena_array(arena, Value, parameters->count);
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Symbol *symbol = parameters->kids[i]->kids[0]->symbol;
        bool goes_by_place = symbol && !symbol->captured;
        arguments[i] = value_rename(arena, value_unknown(), goes_by_place ? atom_of(1, i) : 0);
    }
    return arguments;
}

static Callers *callers_of(Scope *frame)
{
    Arena *arena = frame->module->arena;

    if (!frame->callers) {
        general_values(frame->module->scope);
        frame->callers = arena_one(arena, Callers);
        CallSearch search = {.function = frame->node, .among.is_rough = true};
        *frame->callers = (Callers){.frame = frame, .search = search};
        vec_push(arena, &frame->callers->samples,
                 (Sample){sample_values(frame, unknown_arguments(frame)), NULL});
    }
    return frame->callers;
}

Sample sample_at(Scope *frame, size_t index)
{
    Callers *self = callers_of(frame);

    if (!self->is_busy && frame->node->kind == N_FUNCTION) {
        self->is_busy = true;
        while (index >= self->samples.count && self->tried.count < MAX_SAMPLES && try_next(self))
            continue;
        self->is_busy = false;
    }
    return index < self->samples.count ? self->samples.items[index] : (Sample){0};
}
