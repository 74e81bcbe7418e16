/* Sets and counts of strings, in an arena. A zeroed one is empty. The strings are borrowed. */
#ifndef NUMLIFT_VERIFY_CHANGES_NAME_SET_H
#define NUMLIFT_VERIFY_CHANGES_NAME_SET_H

#include "base/map.h"
#include "base/text.h"

typedef struct {
    StringList names; /* in the order in which they came */
    Map counts;       /* to int *: how often each was added */
} NameSet;

/* Whether it is new. */
bool name_set_add(Arena *arena, NameSet *self, const char *name);
void name_set_add_all(Arena *arena, NameSet *self, StringList names);
int name_set_count(const NameSet *self, const char *name);
bool name_set_has(const NameSet *self, const char *name);
bool name_set_has_any(const NameSet *self, StringList names);
StringList name_set_sorted(Arena *arena, const NameSet *self);

/* The set that a map has under a key, which is made if need be. */
NameSet *name_set_under(Arena *arena, Map *map, const char *key);

#endif
