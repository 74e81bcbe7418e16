/* One `check`: the files' surveys, what the RUN measured, and the judgement of them. */
#ifndef NUMLIFT_DRIVER_INSPECTION_H
#define NUMLIFT_DRIVER_INSPECTION_H

#include "assess/gates/gates.h"
#include "driver/job.h"

typedef struct {
    const SourceFile *file;
    const FileSettings *settings;
    FileAssessment survey;
    const char *problem; /* why it could not be surveyed, or NULL */
    Judgement judgement;
    bool is_aside; /* a test whose problems count, and which gets no verdict of its own */
} InspectedFile;

typedef Vec(InspectedFile) InspectedFileList;

/* A finding, with its file. */
typedef struct {
    const SourceFile *file;
    const Finding *finding;
    double seconds;
    bool in_test;
    Standing standing;
    size_t rank; /* as in TimedFinding */
} Item;

typedef Vec(Item) ItemList;

typedef struct {
    Premises premises; /* less the profile and the label */
    bool may_be_empty; /* it is no failure that every file is excluded */
} InspectionSettings;

typedef struct {
    Arena *arena;
    /* For the surveys. While they are made, the engine's caches use the job's from other threads.
     */
    Arena *kept;
    Job *job;
    InspectionSettings settings;
    InspectedFileList modules;     /* by path; none has a problem */
    InspectedFileList unrequested; /* not asked for, but the RUN spent time in them */
    Profile profile;               /* empty without a RUN */
    Tally tally;
    Judgement judgement;
    ItemList items;   /* to be listed: by class, time, rank, not in a test, hot, and place */
    ItemList places;  /* those of them that stand for a place, by rank */
    ItemList scaling; /* all that scales, listed or not */
    size_t suppressed, deselected;
} Inspection;

/* Call inspection_close afterwards, even if this fails. */
bool inspect(Job *job, InspectionSettings settings, Inspection *out, Error *error);
void inspection_close(Inspection *self);

bool inspection_has_run(const Inspection *self);
/* Of the RUN's time; negative when that is not known. */
double item_share(const Inspection *self, const Item *item);

#endif
