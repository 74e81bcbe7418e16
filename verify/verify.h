/* Runs the user's program: to record facts, and to compare a changed project with the original.
 * Every run is a separate process in a scratch copy of the project. */
#ifndef NUMLIFT_VERIFY_VERIFY_H
#define NUMLIFT_VERIFY_VERIFY_H

#include "rewrite/engine.h"

typedef enum { RUN_NONE, RUN_COMMAND, RUN_SCRIPT, RUN_CALL } RunKind;

typedef struct {
    RunKind kind;
    StringList command; /* RUN_COMMAND */
    const char *module; /* RUN_SCRIPT and RUN_CALL: the file, from the project's root */
    StringList calls;   /* RUN_CALL */
    const char *python;
    double timeout;    /* seconds for each run; 0 chooses one from the original's time */
    double rtol, atol; /* negative when not given */
    /* Called several times a second during a run, and with NULL when it ends. May be NULL. */
    void (*progress)(const char *activity, double seconds);
} RunOptions;

/* A file that differs from the one on disk, as the bytes to store. */
typedef struct {
    const char *path; /* from the project's root */
    Bytes content;
} Replacement;

typedef Vec(Replacement) Overlay;

/* A piece of changed code that gets a result of its own. */
typedef struct {
    const char *path;
    const LineRange *lines; /* in the new text */
    size_t line_count;
    bool same_bits, adds_passes, thins_output; /* as in Site */
    StringList dead_names;                     /* likewise */
} Change;

typedef Vec(Change) ChangeList;

typedef enum { IDENTICAL, CLOSE, INCONCLUSIVE, DIFFERENT } Outcome;

typedef struct {
    Outcome outcome;
    const char *reason; /* why it is inconclusive, or NULL */
} ChangeResult;

typedef struct {
    Outcome outcome;         /* the worst of the changes' */
    const char *explanation; /* what was compared, the largest errors, or the first difference */
    const char *backend;     /* "NumPy 2.4.6" */
    const char *too_costly;  /* why the new code is too slow or too large to keep, or NULL */
    StringList left_out;     /* what varies between two runs of the original */
    Vec(ChangeResult) changes;
    double seconds_before, seconds_after;
} Verdict;

/* Holds the scratch folders and the original's runs, so that comparisons can share them. */
typedef struct Verifier Verifier;

/* `root` is the project's absolute path. `base` turns what is on disk into the original. */
Verifier *verifier_open(Arena *arena, const char *root, Overlay base, const RunOptions *options,
                        Error *error);
void verifier_close(Verifier *self);

/* Runs the original with `changed` laid over it, and adds an entry for each watch. A RUN that
 * fails is an error, which quotes the end of its output. */
bool verifier_record(Verifier *self, Overlay changed, WatchList watches, Observations *into,
                     Error *error);

/* An error means that the original fails, or that nothing could be run. New code that fails is
 * merely DIFFERENT. */
bool verifier_compare(Verifier *self, Overlay changed, ChangeList changes, Verdict *out,
                      Error *error);

const char *outcome_name(Outcome outcome);

#endif
