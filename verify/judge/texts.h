/* Compares the lines of a stream or a file, but not what the original itself varies. */
#ifndef NUMLIFT_VERIFY_JUDGE_TEXTS_H
#define NUMLIFT_VERIFY_JUDGE_TEXTS_H

#include "verify/judge/judge.h"

enum { VERSION_OLD, VERSION_NEW, VERSION_REPEAT, VERSIONS };

/* The original's lines that were compared, and hold a steady number. */
typedef struct {
    size_t count;
    Holding holding; /* among them all */
} TellingLines;

const SavedRun *judge_version(const Judge *self, size_t version);
/* `rounded` has the like lines of each run with other rounding. With `thins`, the new lines may be
 * any subsequence of the old. */
TellingLines texts_compare(Judge *judge, const char *name, const LineList versions[VERSIONS],
                           const LineList rounded[ROUNDED_RUNS], bool thins);

#endif
