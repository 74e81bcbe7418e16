/* Finds the visible calls of a function, in this file and those that import it, and follows their
 * arguments back through the callers' own callers. */
#include "rewrite/facts/calls.h"
#include "rewrite/facts/world.h"

enum { MAX_SAMPLES = 64 };

typedef struct {
    Scope *frame;
    Vec(const Value *) tried;
    Value *spare; /* arguments that were not kept */
} Gathering;

static bool already_tried(const Gathering *self, const Value *arguments, uint32_t count)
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

static void add_sample(Gathering *self, const Node *call, Node *const *given, World *caller)
{
    Arena *arena = self->frame->module->arena;
    const Node *parameters = self->frame->node->kids[HEAD];

    if (!self->spare)
        self->spare = arena_array(arena, Value, parameters->count);
    Value *arguments = self->spare;
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Node *fallback = parameters->kids[i]->kids[1];
        if (given[i])
            arguments[i] = world_value(caller, given[i]);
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
    vec_push(arena, &self->frame->callers->samples,
             (Sample){sample_world(self->frame, arguments), call});
}

static void add_call(Gathering *self, const Node *call)
{
    Node *receiver;

    may_call(call, self->frame->node, &receiver);
    Node **given = match_arguments(call, receiver, self->frame->node);
    const Callers *outer = given ? callers_of(frame_of(call)) : NULL;
    for (size_t i = 0; outer && i < outer->samples.count && self->tried.count < MAX_SAMPLES; i++)
        add_sample(self, call, given, outer->samples.items[i].world);
}

const Callers *callers_of(Scope *frame)
{
    Module *module = frame->module;
    Gathering gathering = {.frame = frame};

    if (frame->callers)
        return frame->callers;
    general_world(module->scope);
    frame->callers = arena_one(module->arena, Callers);
    vec_push(module->arena, &frame->callers->samples, (Sample){sample_world(frame, NULL), NULL});
    if (frame->node->kind != N_FUNCTION)
        return frame->callers;
    CallSearch search = {.function = frame->node};
    NodeList calls = {0};
    for (size_t i = 0; gathering.tried.count < MAX_SAMPLES && next_calls(&search, &calls);)
        for (; i < calls.count && gathering.tried.count < MAX_SAMPLES; i++)
            add_call(&gathering, calls.items[i]);
    return frame->callers;
}
