/* An edit can break code that it leaves as it is: by taking away a function that another file
 * calls, say. Such code has to run too, or the edit is inconclusive. */
#ifndef NUMLIFT_VERIFY_CHANGES_DEPENDENCIES_H
#define NUMLIFT_VERIFY_CHANGES_DEPENDENCIES_H

#include "verify/changes/survey.h"

typedef struct {
    const char *sign; /* under which a run reports it; NULL if none could show it to be right */
    ChangeResult place;
} Use;

typedef struct Dependency {
    const char *complaint; /* what to say at a use that has not been seen */
    Vec(Use) uses;
    bool needs_each;       /* or else one use is enough */
    const char *data_file; /* the path whose opening is the sign, or NULL */
} Dependency;

/* The survey's dependency with this complaint, which is added if it is new. */
Dependency *dependency_for(Survey *survey, const char *complaint);
/* A use at `node`, which is seen when `place` runs, or when the data file is opened. With neither,
 * it never is. */
void dependency_add_use(const Survey *survey, Dependency *self, const struct Node *node,
                        const struct Node *place);

/* Adds "uses" and "data_files" to the new side's probes. */
void dependencies_add_probes(const Survey *survey, json_t *probes);
/* Adds a result for each that the new code's run, which reported `signs`, has left open. */
void dependencies_judge(const Survey *survey, StringList signs, Verdict *verdict);

#endif
