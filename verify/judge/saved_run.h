/* What one finished run left in its folder. */
#ifndef NUMLIFT_VERIFY_JUDGE_SAVED_RUN_H
#define NUMLIFT_VERIFY_JUDGE_SAVED_RUN_H

#include "base/string_set.h"
#include "verify/judge/tokens.h"
#include "verify/judge/values.h"
#include "verify/runner.h"

typedef Vec(const json_t *) EventList;

typedef struct {
    const char *name; /* to show: from the project's root, if it is within that */
    const char *path; /* where it is now */
    const Run *run;
} WrittenFile;

typedef Vec(WrittenFile) WrittenFileList;

typedef struct {
    Arena *arena;
    const Run *run;
    json_t *pool;
    Map events;                  /* an EventList for each kind */
    StringSet reached;           /* marks */
    IntegerList ranks;           /* those that an MPI launcher started, if there were several */
    Vec(const Record *) records; /* in the order in which a difference is best explained */
    Map by_key;
    bool is_damaged; /* a record could not be read */
} SavedRun;

SavedRun *saved_open(Arena *arena, const Run *run);
/* NULL is fine. */
void saved_close(SavedRun *self);

EventList saved_events(const SavedRun *self, const char *kind);
bool saved_has(const SavedRun *self, const char *kind);
/* Whether an event of that kind names the mark. */
bool saved_has_mark(const SavedRun *self, const char *kind, const char *mark);
/* The counterpart of another run's record, or NULL. */
const Record *saved_record(const SavedRun *self, const Record *other);
/* "stdout" or "stderr-2"; empty if there is none. */
Bytes saved_output(const SavedRun *self, const char *name);
/* By name. */
WrittenFileList saved_files(const SavedRun *self, const char *root);
/* Likewise, from its TMPDIR. */
WrittenFileList saved_temporary_files(const SavedRun *self);

/* The marks that any other process reached. */
StringList saved_reached_elsewhere(const SavedRun *self, const char *process);
/* How often changed code called it, by test or else by process. */
StringSet saved_inner_calls(const SavedRun *self, const char *function);
int64_t saved_passes(const SavedRun *self, size_t loop);
/* Names for whatever it made that holds NaN or infinity. */
StringList saved_not_finite(Arena *arena, const SavedRun *self, const char *root);

#endif
