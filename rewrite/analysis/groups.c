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

static void relabel(Groups self, uint32_t a, uint32_t b, const Node *outside)
{
    Slot merged = {a < b ? a : b, outside};

    for (uint32_t i = merged.group; i < self.count; i++)
        if (self.slots[i].group == a || self.slots[i].group == b)
            self.slots[i] = merged;
}

void groups_merge(Groups self, uint32_t a, uint32_t b)
{
    Slot first = self.slots[a], second = self.slots[b];

    if (first.group != second.group)
        relabel(self, first.group, second.group, first.outside ? first.outside : second.outside);
}

static bool expose(Groups self, uint32_t slot, const Node *cause)
{
    if (!cause || self.slots[slot].outside)
        return false;
    relabel(self, self.slots[slot].group, self.slots[slot].group, cause);
    return true;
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
        changed |= expose(self, i, other.slots[i].outside);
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
    a.outside = a.outside ? a.outside : b.outside;
    return a;
}

void groups_add(Groups self, uint32_t slot, Sources sources)
{
    for (uint32_t i = 0; i < sources.count; i++)
        groups_merge(self, slot, sources.slots[i]);
    expose(self, slot, sources.outside);
}

void groups_expose(Groups self, Sources sources, const Node *cause)
{
    for (uint32_t i = 0; i < sources.count; i++)
        expose(self, sources.slots[i], cause);
}

bool groups_reach_outside(Groups self, Sources sources)
{
    for (uint32_t i = 0; i < sources.count; i++)
        if (self.slots[sources.slots[i]].outside)
            return true;
    return sources.outside != NULL;
}

bool groups_may_share(Groups self, Sources a, Sources b)
{
    for (uint32_t i = 0; i < a.count; i++)
        for (uint32_t j = 0; j < b.count; j++)
            if (groups_together(self, a.slots[i], b.slots[j]))
                return true;
    return groups_reach_outside(self, a) && groups_reach_outside(self, b);
}
