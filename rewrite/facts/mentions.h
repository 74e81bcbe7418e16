/* Which of a file's functions mention which names, found without parsing them. */
#ifndef NUMLIFT_FACTS_MENTIONS_H
#define NUMLIFT_FACTS_MENTIONS_H

#include "rewrite/syntax/outline.h"

typedef struct Mentions Mentions;

/* For a sure outline. The arena is used through shared_copy. */
const Mentions *mentions_of(Arena *arena, const Outline *outline, Bytes text);

/* A flag for each unit: whether it mentions `name`, leads to one that does, or is used by those or
 * by the code outside functions. */
const bool *mentions_around(Arena *arena, const Mentions *self, const char *name);

#endif
