/* What kind of work each statement does: the evidence for gates 4 and 5. */
#ifndef NUMLIFT_ASSESS_WORK_H
#define NUMLIFT_ASSESS_WORK_H

#include "assess/finding.h"

typedef enum {
    WORK_OTHER,
    /* Array work, which a GPU runtime speeds up. Of two in one statement, the first counts. */
    WORK_ELEMENT_LOOP,
    WORK_MONTE_CARLO,
    WORK_FFT,
    WORK_DENSE,
    WORK_STENCIL,
    WORK_REDUCTION,
    WORK_ELEMENTWISE,
    /* Work that it does not. */
    WORK_SPARSE,
    WORK_GRAPH,
    WORK_LEARNING,
    WORK_STRING,
    WORK_RECURRENCE,
    WORK_COUNT,
} WorkKind;

typedef struct {
    const char *id;     /* "sparse" */
    const char *phrase; /* "sparse-matrix work" */
    const char *tool;   /* what suits it better than an array runtime; NULL for array work */
} WorkInfo;

const WorkInfo *work_info(WorkKind work);
bool work_suits_arrays(WorkKind work);
/* What a library does, by the dotted name of a module or of something in it. */
WorkKind work_of_library(const char *dotted);

typedef struct {
    LineRange lines; /* of a simple statement, or of a compound one's header */
    WorkKind work;
} WorkLines;

typedef struct {
    /* A guess at each kind's share of the time, in units of one statement that runs once. */
    double weights[WORK_COUNT];
    Vec(WorkLines) statements; /* in order, without those of WORK_OTHER */
} Workload;

Workload workload_of(const Assessment *assessment, const Observations *observations);

#endif
