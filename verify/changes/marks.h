/* Which statements and expressions must run for a change to have been tried. */
#ifndef NUMLIFT_VERIFY_CHANGES_MARKS_H
#define NUMLIFT_VERIFY_CHANGES_MARKS_H

#include "verify/changes/hunks.h"

typedef struct {
    Survey *survey;
    const FilePair *pair;
    StringSet deferred[2]; /* by side: the conditional parts of expressions */
} Marker;

Marker marker_of(Survey *survey, const FilePair *pair);

/* The hunk, with the unchanged statements that must run as well. */
Hunk marker_widen(const Marker *self, Hunk hunk);
/* For a hunk that has been widened. */
MarkList marker_marks(const Marker *self, Hunk hunk, Side side);

#endif
