/* Where a RUN's time goes. Every line here is the original's, whichever version ran, so that two
 * versions can be asked the same question. */
#ifndef NUMLIFT_DRIVER_TIMING_H
#define NUMLIFT_DRIVER_TIMING_H

#include "driver/draft.h"
#include "rewrite/syntax/tree.h"

/* Holds the trees of the original files, which are parsed on first need. */
typedef struct {
    Arena *arena;
    const Job *job;
    Map trees; /* by path */
} Originals;

/* NULL for a path that is none of the job's files. */
const SourceFile *originals_file(const Originals *self, const char *path);
/* The innermost loop or comprehension that has the line, in the same function; or NULL. */
const Node *originals_loop_at(Originals *self, const SourceFile *file, int line);

typedef struct {
    const char *path;
    LineRange lines;
} Region;

typedef Vec(Region) RegionList;

Region region_of_node(Originals *originals, const SourceFile *file, const Node *node);
/* The statement, with its block if the site replaces a loop. */
Region region_of_site(Originals *originals, FileSite placed);
/* The outermost loop around it in its function, or else itself. */
Region region_widened(Originals *originals, const SourceFile *file, Region region);
bool region_contains(Region self, Region inner);

/* Whether its recipe puts other code in the place of a Python loop. */
bool site_replaces_loop(const Site *site);

/* For a line of the draft. One that a site wrote has that site's own, and a helper's has 0. */
int line_in_original(Arena *arena, const Draft *draft, const char *path, int line);
/* Likewise for all of a profile of the draft. */
Profile profile_by_original_lines(Arena *arena, const Draft *draft, const Profile *profile);
bool stack_enters(const Stack *stack, RegionList regions);
/* Of the stacks that pass through any of them, so calls are included. Numba's start-up is not. */
double seconds_within_any(const Profile *profile, RegionList regions);
double seconds_within(const Profile *profile, Region region);

#endif
