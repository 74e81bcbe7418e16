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

/* A profile of the draft, with each line that a site wrote charged to that site's own. */
Profile profile_by_original_lines(Arena *arena, const Draft *draft, const Profile *profile);
bool stack_enters(const Stack *stack, RegionList regions);
/* Of the stacks that pass through any of them, so calls are included. Numba's start-up is not. */
double seconds_within_any(const Profile *profile, RegionList regions);
double seconds_within(const Profile *profile, Region region);

#endif
