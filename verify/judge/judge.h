/* One comparison of two runs in the making, and the steps that the judge's parts share. */
#ifndef NUMLIFT_VERIFY_JUDGE_JUDGE_H
#define NUMLIFT_VERIFY_JUDGE_JUDGE_H

#include "verify/judge/findings.h"
#include "verify/judge/leaves.h"
#include "verify/judge/ruling.h"
#include "verify/judge/saved_run.h"
#include "verify/judge/witnesses.h"

/* The passes of a loop, or calls, after which a noise trial stops at first. As in noise.py. */
enum { SHORT_TRIAL = 128 };

typedef struct {
    Arena *arena;   /* freed with the judge */
    Arena *lasting; /* the verifier's, for what goes into a ruling */
    JudgeRequest request;
    const Survey *survey;
    SavedRun *old, *new;
    SavedRun *repeat;       /* `old` itself, if there is none or it failed */
    SavedRun *twins[TWINS]; /* NULL for one that was not made, or shows nothing */
    StringSet varying;      /* what an earlier comparison of the same RUN had to leave out */
    bool reads_clock;
    bool has_freedom; /* see freedoms.h */
    Comparer comparer;
    /* Of the survey's functions: those that both sides called equally often, and those that changed
     * module-level code calls or wraps. */
    StringList called_alike;
    StringSet called_by_changed_script;
    StringSet diverted; /* callbacks that rounding has given other inputs */
    Findings findings;
    Witnesses witnesses;
} Judge;

/* Reads the runs, and compares nothing yet. */
Judge *judge_open(const JudgeRequest *request);
void judge_close(Judge *self);
const SavedRun *judge_side(const Judge *self, Side side);
/* Fills in the findings and the witnesses. */
bool judge_compare(Judge *self);

/* The run that would settle what has been found, if any. */
WantedRun judge_wanted_run(const Judge *self);
/* Makes the verdict that of runs which differ. */
void judge_word_difference(const Judge *self, Verdict *verdict);

#endif
