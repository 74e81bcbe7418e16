/* All that `check` keeps of a file once its tree is gone. */
#ifndef NUMLIFT_ASSESS_SURVEY_H
#define NUMLIFT_ASSESS_SURVEY_H

#include "assess/profile.h"
#include "assess/sizes.h"
#include "assess/work.h"

typedef struct {
    const char *path;
    int line;
    double seconds;
} HostLine;

/* What the gates and the verdict rest on, for a file or for many. */
typedef struct {
    size_t blockers, hot_blockers, refactors; /* distinct causes */
    size_t gaps;                              /* on the main path, and mended by no recipe */
    size_t mended_gaps;                       /* distinct, on the main path, and mended by one */
    bool uses_mpi;
    Sizes sizes;
    double weights[WORK_COUNT]; /* as in Workload */
    double seconds[WORK_COUNT]; /* from a RUN */
    HostLine slowest_on_host;   /* of the lines that are not array code */
} Tally;

/* What a finding's place counts as. Every count in a report is of places. */
typedef enum {
    STANDING_BLOCKER,
    STANDING_GAP, /* each use is a place */
    STANDING_REFACTOR,
    STANDING_MENDED_GAP,
    STANDING_NOTE,
    /* It scales, is a gap off the main path, or has its cause in common with a graver finding. */
    STANDING_NONE,
} Standing;

typedef struct {
    Finding finding; /* without its node */
    double seconds;  /* of the RUN, in its lines and in what they call */
    double cost;     /* as likely_cost; 0 in a test, or in the handling of a failure */
    Standing standing;
    size_t rank; /* from 1, for the one finding that stands for each place; else 0 */
} TimedFinding;

typedef struct {
    const char *path;
    bool is_test;
    Vec(TimedFinding) findings; /* by place */
    size_t suppressed, deselected;
    Tally tally;
    /* Only with observations. */
    Workload workload;
    WatchList watches;
    StringList notes;
} FileAssessment;

/* As assess_file. What `options` does not select still tells the gates what the code does. */
bool survey_file(Arena *arena, SourceText source, const AssessOptions *options, FileAssessment *out,
                 Error *error);
/* So that the arena that it was made in can go. The path is borrowed. */
FileAssessment survey_copy(Arena *arena, const FileAssessment *self);

/* Charges each stack to the findings that it passes through, and to its innermost line's work. */
void survey_charge(Arena *arena, FileAssessment *self, const Profile *profile);

typedef Vec(FileAssessment *) SurveyList;

/* The whole program's. */
Tally surveys_tally(SurveyList surveys);

/* Whether the program would stop here, and no recipe can help. */
bool is_unmended_gap(const Finding *finding);
bool tally_has_arrays(const Tally *self);

#endif
