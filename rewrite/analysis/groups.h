/* A partition of a frame's variables into groups that may share memory, directly or by holding one
 * another. A group is outside when something beyond the frame's variables may reach it too. */
#ifndef NUMLIFT_ANALYSIS_GROUPS_H
#define NUMLIFT_ANALYSIS_GROUPS_H

#include "rewrite/syntax/tree.h"

typedef struct {
    uint32_t group;      /* the lowest slot in it */
    const Node *outside; /* what put the group outside, or NULL */
} Slot;

typedef struct {
    Slot *slots;
    uint32_t count;
} Groups;

enum { MAX_SOURCES = 12 };

/* Where a value's memory may come from. With neither slots nor `outside`, it is new. */
typedef struct {
    uint32_t slots[MAX_SOURCES], count;
    const Node *outside;
} Sources;

/* Every slot by itself. */
Groups groups_new(Arena *arena, uint32_t count);
Groups groups_copy(Arena *arena, Groups self);
void groups_isolate(Groups self, uint32_t slot);
void groups_merge(Groups self, uint32_t a, uint32_t b);
/* Adds what `other` allows. Returns whether that changed anything. */
bool groups_join(Groups self, Groups other);
bool groups_together(Groups self, uint32_t a, uint32_t b);

Sources sources_of_slot(uint32_t slot);
Sources sources_union(Groups groups, Sources a, Sources b);
/* Puts `slot` in one group with all the sources. */
void groups_add(Groups self, uint32_t slot, Sources sources);
void groups_expose(Groups self, Sources sources, const Node *cause);
bool groups_may_share(Groups self, Sources a, Sources b);
bool groups_reach_outside(Groups self, Sources sources);

#endif
