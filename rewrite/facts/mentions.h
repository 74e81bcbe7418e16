/* Which of a file's functions mention which names, found without parsing them. */
#ifndef NUMLIFT_FACTS_MENTIONS_H
#define NUMLIFT_FACTS_MENTIONS_H

#include "rewrite/syntax/outline.h"

typedef struct Mentions Mentions;

/* For a sure outline. The arena is used through shared_copy. */
const Mentions *mentions_of(Arena *arena, const Outline *outline, Bytes text);

/* Some of a file's units. */
typedef struct {
    const bool *wanted; /* NULL for all */
    size_t count;
    bool may_loop; /* around the calls that it was made for */
} Slice;

/* The units that mention `name`, those that lead to them, and what all of these use, or the code
 * outside functions does. */
Slice mentions_around(Arena *arena, const Mentions *self, const char *name);

/* Likewise for all units but the tests in which no recipe of PHASE_NUMPY could find a site. */
Slice mentions_of_sites(Arena *arena, const Mentions *self);

#endif
