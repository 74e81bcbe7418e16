/* Compares the lines of a stream or a file, but not what the original itself varies. */
#ifndef NUMLIFT_VERIFY_JUDGE_TEXTS_H
#define NUMLIFT_VERIFY_JUDGE_TEXTS_H

#include "verify/judge/judge.h"

enum { VERSION_OLD, VERSION_NEW, VERSION_REPEAT, VERSIONS };

/* One of the original's lines that was compared, and holds a steady number. */
typedef struct {
    size_t number;
    Holding holding;
} TellingLine;

typedef Vec(TellingLine) TellingLines;

const SavedRun *judge_version(const Judge *self, size_t version);
/* `rounded` has the like lines of each run with other rounding. With `thins`, the new lines may be
 * any subsequence of the old. */
TellingLines texts_compare(Judge *judge, const char *name, const LineList versions[VERSIONS],
                           const LineList rounded[ROUNDED_RUNS], bool thins);
/* What the lines after number `after` hold. */
Holding evidence_after(TellingLines evidence, size_t after);

#endif
