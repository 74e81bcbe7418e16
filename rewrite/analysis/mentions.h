/* Which of a file's functions mention which names, found without parsing them. */
#ifndef NUMLIFT_ANALYSIS_MENTIONS_H
#define NUMLIFT_ANALYSIS_MENTIONS_H

#include "rewrite/syntax/outline.h"

typedef struct Mentions Mentions;

/* For a sure outline. The arena is used through shared_copy. */
const Mentions *mentions_of(Arena *arena, const Outline *outline, Bytes text);

/* Some of a file's units. */
typedef struct {
    const bool *wanted; /* NULL for all */
    size_t count;
} Slice;

/* Which calls are of interest. */
typedef struct {
    bool is_rough;          /* for a guess: tests are left out, and so are distant callees */
    bool needs_loop;        /* around the call, or around one that leads to it */
    const char *needs_word; /* in the file; or NULL */
} Among;

/* The units that call `name`, those that lead to them, and what all of these use, or the code
 * outside functions does. False if no call is of interest. */
bool mentions_around(Arena *arena, const Mentions *self, const char *name, Among among, Slice *out);

/* Likewise for all units but the tests in which no recipe of PHASE_NUMPY could find a site. */
Slice mentions_of_sites(Arena *arena, const Mentions *self);

#endif
