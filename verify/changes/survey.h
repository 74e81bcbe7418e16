/* What changed between two versions of a project, and where the probes go that show whether each
 * change ran. Notebooks are their scripts here, and lines count from 1. */
#ifndef NUMLIFT_VERIFY_CHANGES_SURVEY_H
#define NUMLIFT_VERIFY_CHANGES_SURVEY_H

#include "verify/verify.h"

#include <jansson.h>

typedef enum { SIDE_OLD, SIDE_NEW } Side;

/* A statement, or a part of one that may be left unevaluated, which a run reports on reaching. */
typedef struct {
    const char *name; /* in the probe's reports: "sim.py:12:4s", or "sim.py:12:8e12.20" */
    const struct Node *node;
    LineRange lines; /* its own, without those of the statements nested in it */
    bool is_statement;
    bool computes; /* it does arithmetic or selects, unlike a copy or a boundary value */
} Mark;

typedef Vec(Mark) MarkList;

typedef struct {
    const char *path;
    const char *function; /* the one that it is in, or "" */
    int line;             /* its first; 0 for a whole file */
    /* By side. A change with no new marks only takes statements away. */
    MarkList marks[2];
    /* Why no run can show that it is right, such as that it is not Python; or NULL. */
    const char *obstacle;
    bool is_foreign;  /* not Python, so it may be the cause of a difference though no mark ran */
    bool is_compiled; /* likewise: in a function that Numba or the like compiles */
    bool same_bits, adds_passes, thins_output; /* as in Site */
    StringList dead_names;                     /* likewise */
} SurveyedChange;

/* A changed loop that ends on a test. The probe counts its passes under its place in the list. */
typedef struct {
    const char *marks[2]; /* by side */
    const char *place;    /* "sim.py:12" */
    bool tests_less_often;
} CountedLoop;

/* A module-level statement, with all that is nested in it. */
typedef struct {
    const char *path;
    LineRange lines;
} FileLines;

typedef Vec(FileLines) FileLinesList;

typedef struct {
    ChangedFileList files;         /* as they are stored */
    const ChangeList *listed;      /* NULL to have the changes found */
    const Version *before, *after; /* the whole project, with those files */
    const RunOptions *options;
    const char *python; /* the RUN's, which has the last word on syntax */
    /* Those of an earlier survey. They are kept if they suffice, so that its runs can be. */
    StringList known_functions;
} SurveyRequest;

/* Functions are named as "path:Class.method". */
typedef struct {
    Arena *arena;
    SurveyRequest request;
    Arena *trees;               /* holds nodes and texts, which last until survey_close */
    Vec(struct FilePair) files; /* see versions.h */
    struct FileIndex *index;    /* likewise */
    Vec(SurveyedChange) changes;
    Vec(struct Dependency *) dependencies; /* see dependencies.h */
    bool is_listed;                        /* the caller gave the changes, as `fix` does */
    Vec(CountedLoop) loops;
    StringList functions; /* whose calls are compared; sorted */
    StringList unpaired;  /* whose calls on one side have no counterparts on the other */
    StringList rewired;   /* those of `functions` that changed code outside any call may wrap */
    FileLinesList top_level[2]; /* by side: the module-level statements that the other lacks */
    bool is_port;               /* as asked for, or a file has come to import the backend */
    bool is_ported;             /* a changed file imports it */
    StringList new_backends;    /* the packages that only the new code always imports */
} Survey;

/* NULL if either version of a file is not valid Python. */
Survey *survey_changes(Arena *arena, const SurveyRequest *request, Error *error);
/* NULL is fine. */
void survey_close(const Survey *self);

/* A new object for the probe's plan. */
json_t *survey_probes(const Survey *self, Side side);

/* The text that the lines of a changed file refer to; empty if that side lacks it. */
Bytes survey_text(const Survey *self, Side side, const char *path);
/* A test, or pytest's conftest.py. */
bool belongs_to_tests(const char *path);

/* "path:Class.method". */
const char *function_label(Arena *arena, const char *path, const char *function);
/* "method" for that. */
const char *label_last_name(const char *label);

/* The first line of what a mark names. */
int mark_line(const char *name);
/* NULL if it is not among them. */
const Mark *mark_named(MarkList marks, const char *name);

#endif
