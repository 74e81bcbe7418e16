/* Distinct strings in the order of their arrival, each with a count. A zeroed one is empty. */
#ifndef NUMLIFT_VERIFY_JUDGE_STRING_SET_H
#define NUMLIFT_VERIFY_JUDGE_STRING_SET_H

#include "base/map.h"
#include "base/text.h"

typedef struct {
    StringList list;
    Map counts;
} StringSet;

/* Both copy a string that is new, and return its count. */
int64_t set_add(Arena *arena, StringSet *self, const char *text);
int64_t set_tally(Arena *arena, StringSet *self, const char *text, int64_t amount);

bool set_has(const StringSet *self, const char *text);
int64_t set_count(const StringSet *self, const char *text);
bool set_counts_equal(const StringSet *a, const StringSet *b);

#endif
