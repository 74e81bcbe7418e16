/* Summarises a function by running each of its steps once on groups that only grow. */
#include "rewrite/analysis/transfer.h"
#include "rewrite/library/api.h"

static uint32_t parameter_slot(const Node *function, uint32_t parameter)
{
    return function->kids[HEAD]->kids[parameter]->kids[0]->symbol->slot;
}

static bool group_is_written(const Summary *self, uint32_t slot)
{
    for (uint32_t other = 0; other < self->groups.count; other++)
        if (self->written[other] && groups_together(self->groups, slot, other))
            return true;
    return false;
}

static bool concerns_callers(const Scope *frame, Sources involved)
{
    Groups groups = frame->summary->groups;

    for (uint32_t which = SLOT_RESULT; which < SLOT_ITEMS + MAX_ITEMS; which++)
        if (groups_meet(groups, involved, sources_of_slot(extra_slot(frame, which))))
            return true;
    vec_each(parameter, frame->flow->entry->bindings)
        if (groups_meet(groups, involved, sources_of_slot((*parameter)->symbol->slot)))
            return true;
    return false;
}

static void pass_on(Arena *arena, Summary *self, Premise premise)
{
    if (self->passed_on.count <= MAX_PREMISES) {
        vec_each(known, self->passed_on)
            if (known->node == premise.node && known->kinds == premise.kinds)
                return;
        vec_push(arena, &self->passed_on, premise);
    }
}

const Summary *summary_of(Scope *frame)
{
    if (frame->summary)
        return frame->summary;
    Arena *arena = frame->module->arena;
    Summary *self = frame->summary = arena_one(arena, Summary);
    const Flow *flow = flow_of(frame);
    StepList steps = flow->steps;
    uint32_t loops =
        flow->for_count > OWN_LOOP_SLOTS ? OWN_LOOP_SLOTS + flow->for_depth : flow->for_count;

    self->groups = groups_new(arena, extra_slot(frame, SLOT_LOOPS + loops));
    self->written = arena_array(arena, bool, self->groups.count);
    Transfer transfer = {.frame = frame, .groups = self->groups, .summary = self};
    vec_each(step, steps)
        transfer_step(&transfer, *step);
    /* Writes to its own arrays are no concern of a caller's. */
    self->effects = transfer.effects & ~(unsigned)WRITES;
    for (uint32_t slot = 0; slot < self->groups.count; slot++)
        self->writes_outside |= self->written[slot] && self->groups.slots[slot].outside;
    vec_each(reliance, self->reliances)
        if (concerns_callers(frame, reliance->involved))
            pass_on(arena, self, reliance->premise);
    self->finished = true;
    return self;
}

/* Two parameters in one group may have been stored one in the other, if either was written. */
bool summary_keeps(const Summary *self, const Node *function, uint32_t parameter)
{
    uint32_t slot = parameter_slot(function, parameter);

    for (uint32_t other = 0; other < function->kids[HEAD]->count; other++)
        if (other != parameter &&
            groups_together(self->groups, slot, parameter_slot(function, other)) &&
            group_is_written(self, slot))
            return true;
    return self->groups.slots[slot].outside != NULL;
}

bool summary_writes(const Summary *self, const Node *function, uint32_t parameter)
{
    return group_is_written(self, parameter_slot(function, parameter));
}

/* With UINT32_MAX for the parameter: whether it may return something from outside. */
bool summary_returns(const Summary *self, const Node *function, uint32_t parameter, int item)
{
    const Scope *frame = scope_inside(function);

    for (uint32_t which = SLOT_RESULT; which < SLOT_ITEMS + MAX_ITEMS; which++) {
        uint32_t slot = extra_slot(frame, which);
        if (item >= 0 && which != SLOT_ITEMS + (uint32_t)item)
            continue;
        if (parameter == UINT32_MAX
                ? self->groups.slots[slot].outside != NULL
                : groups_together(self->groups, slot, parameter_slot(function, parameter)))
            return true;
    }
    return false;
}

bool summary_items_are_apart(const Summary *self, const Node *function, uint32_t count)
{
    uint32_t first = extra_slot(scope_inside(function), SLOT_ITEMS);

    if (!self->finished || self->items != (int)count)
        return false;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < i; j++)
            if (groups_together(self->groups, first + i, first + j))
                return false;
    return true;
}
