/* A partition of a frame's variables into groups that may share memory, directly or by holding one
 * another. A group is outside when something beyond the frame's variables may reach it too. */
#ifndef NUMLIFT_ANALYSIS_GROUPS_H
#define NUMLIFT_ANALYSIS_GROUPS_H

#include "rewrite/syntax/tree.h"

/* A bit for each of the frame's origins (origins.c) that outside memory may have come by. With
 * none, it may be anything. */
typedef uint64_t Origins;

typedef struct {
    uint32_t group;      /* the lowest slot in it */
    const Node *outside; /* what put the group outside, or NULL */
    Origins origins;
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
    Origins origins;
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
/* Whether they have a group in common. */
bool groups_meet(Groups self, Sources a, Sources b);
/* That, or both reach outside, by whatever origins. */
bool groups_may_share(Groups self, Sources a, Sources b);
/* What they and their groups have from outside, without slots. */
Sources groups_outside(Groups self, Sources sources);
bool groups_reach_outside(Groups self, Sources sources);

#endif
