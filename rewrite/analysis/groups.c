#include "rewrite/analysis/groups.h"

Groups groups_new(Arena *arena, uint32_t count)
{
    Groups self = {arena_array(arena, Slot, count), count};

    for (uint32_t i = 0; i < count; i++)
        self.slots[i].group = i;
    return self;
}

Groups groups_copy(Arena *arena, Groups self)
{
    return (Groups){arena_copy(arena, self.slots, sizeof(Slot) * self.count), self.count};
}

void groups_isolate(Groups self, uint32_t slot)
{
    uint32_t heir = slot;

    for (uint32_t i = slot + 1; i < self.count; i++)
        if (self.slots[i].group == slot) {
            heir = heir == slot ? i : heir;
            self.slots[i].group = heir;
        }
    self.slots[slot] = (Slot){.group = slot};
}

static Sources outside_of(Slot slot)
{
    return (Sources){.outside = slot.outside, .origins = slot.origins};
}

static void add_outside(Sources *self, const Node *outside, Origins origins)
{
    if (!outside)
        return;
    if (self->outside)
        origins = self->origins && origins ? self->origins | origins : 0;
    self->outside = self->outside ? self->outside : outside;
    self->origins = origins;
}

/* Joins the groups of two slots, the second of which need not be in the list. */
static bool relabel(Groups self, Slot a, Slot b)
{
    Sources both = outside_of(a);

    add_outside(&both, b.outside, b.origins);
    if (a.group == b.group && both.outside == a.outside && both.origins == a.origins)
        return false;
    Slot merged = {a.group < b.group ? a.group : b.group, both.outside, both.origins};
    for (uint32_t i = merged.group; i < self.count; i++)
        if (self.slots[i].group == a.group || self.slots[i].group == b.group)
            self.slots[i] = merged;
    return true;
}

void groups_merge(Groups self, uint32_t a, uint32_t b)
{
    if (!groups_together(self, a, b))
        relabel(self, self.slots[a], self.slots[b]);
}

static bool expose(Groups self, uint32_t slot, const Node *cause, Origins origins)
{
    Slot own = self.slots[slot];

    return cause && !(own.outside && !own.origins) &&
           relabel(self, own, (Slot){own.group, cause, origins});
}

bool groups_together(Groups self, uint32_t a, uint32_t b)
{
    return self.slots[a].group == self.slots[b].group;
}

bool groups_join(Groups self, Groups other)
{
    bool changed = false;

    for (uint32_t i = 0; i < self.count; i++) {
        changed |= !groups_together(self, i, other.slots[i].group);
        groups_merge(self, i, other.slots[i].group);
        changed |= expose(self, i, other.slots[i].outside, other.slots[i].origins);
    }
    return changed;
}

Sources sources_of_slot(uint32_t slot)
{
    return (Sources){.slots = {slot}, .count = 1};
}

Sources sources_union(Groups groups, Sources a, Sources b)
{
    for (uint32_t i = 0; i < b.count; i++) {
        if (a.count < MAX_SOURCES)
            a.slots[a.count++] = b.slots[i];
        else
            groups_merge(groups, a.slots[0], b.slots[i]);
    }
    add_outside(&a, b.outside, b.origins);
    return a;
}

void groups_add(Groups self, uint32_t slot, Sources sources)
{
    for (uint32_t i = 0; i < sources.count; i++)
        groups_merge(self, slot, sources.slots[i]);
    expose(self, slot, sources.outside, sources.origins);
}

void groups_expose(Groups self, Sources sources, const Node *cause)
{
    for (uint32_t i = 0; i < sources.count; i++)
        expose(self, sources.slots[i], cause, 0);
}

Sources groups_outside(Groups self, Sources sources)
{
    for (uint32_t i = 0; i < sources.count; i++) {
        Slot slot = self.slots[sources.slots[i]];
        add_outside(&sources, slot.outside, slot.origins);
    }
    sources.count = 0;
    return sources;
}

bool groups_reach_outside(Groups self, Sources sources)
{
    return groups_outside(self, sources).outside;
}

bool groups_meet(Groups self, Sources a, Sources b)
{
    for (uint32_t i = 0; i < a.count; i++)
        for (uint32_t j = 0; j < b.count; j++)
            if (groups_together(self, a.slots[i], b.slots[j]))
                return true;
    return false;
}

bool groups_may_share(Groups self, Sources a, Sources b)
{
    return groups_meet(self, a, b) ||
           (groups_reach_outside(self, a) && groups_reach_outside(self, b));
}
