/* Pairs the files that the runs wrote, whose names need not be the same in each. */
#ifndef NUMLIFT_VERIFY_JUDGE_FILE_SETS_H
#define NUMLIFT_VERIFY_JUDGE_FILE_SETS_H

#include "verify/judge/streams.h"

/* One file in each run. */
typedef struct {
    const char *name;
    const WrittenFile *versions[VERSIONS];    /* NULL where it was not written */
    const WrittenFile *rounded[ROUNDED_RUNS]; /* likewise, and only if it differs */
    bool is_picture, is_temporary;
    bool is_occasional; /* whether it is written at all varies in the original */
    bool is_same;       /* byte for byte, in all */
} FileSet;

typedef Vec(FileSet *) FileSetList;

/* In the order in which to compare them. */
FileSetList file_sets_pair(Judge *self);

#endif
