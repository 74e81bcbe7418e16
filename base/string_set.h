/* Distinct strings in the order of their arrival, each with a count. A zeroed one is empty. */
#ifndef NUMLIFT_BASE_STRING_SET_H
#define NUMLIFT_BASE_STRING_SET_H

#include "base/map.h"
#include "base/text.h"

typedef struct {
    StringList list;
    Map counts;
} StringSet;

/* Both copy a string that is new, and return its count. */
int64_t set_add(Arena *arena, StringSet *self, const char *text);
int64_t set_tally(Arena *arena, StringSet *self, const char *text, int64_t amount);
/* These borrow it instead. The first returns whether it is new. */
bool set_borrow(Arena *arena, StringSet *self, const char *text);
void set_borrow_all(Arena *arena, StringSet *self, StringList texts);

bool set_has(const StringSet *self, const char *text);
bool set_has_any(const StringSet *self, StringList texts);
int64_t set_count(const StringSet *self, const char *text);
bool set_counts_equal(const StringSet *a, const StringSet *b);
StringList set_sorted(Arena *arena, const StringSet *self);

/* The set that a map has under a key, which is made if need be. */
StringSet *set_under(Arena *arena, Map *map, const char *key);

#endif
