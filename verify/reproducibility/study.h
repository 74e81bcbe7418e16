/* The runs behind the reproducibility rules: the same RUN at other counts and with other draws.
 * Only verify/ sees this. */
#ifndef NUMLIFT_VERIFY_REPRODUCIBILITY_STUDY_H
#define NUMLIFT_VERIFY_REPRODUCIBILITY_STUDY_H

#include "verify/comparison.h"
#include "verify/judge/agreement.h"

/* As in the probe's inside/draws.py. */
typedef struct {
    size_t shift;
    bool shift_host, on_host, numbered;
} DrawSettings;

typedef struct {
    bool original;  /* or else the new code */
    int processors; /* 0 for plain NumPy */
    bool is_repeat; /* of another: with no fences after draws, and under a wild clock if one is read
                     */
    size_t rounding; /* which of the runs with other rounding it is, from 1; or 0 */
    DrawSettings draws;
} Variant;

/* What the probe saw of one run's draws. */
typedef struct {
    bool on_device, on_host, unseeded, reads_clock;
    bool draws_again;         /* from one of cuPyNumeric's generators, so that two may race */
    bool tiles_sums;          /* the emulation added one tile by tile */
    const char *ignored_seed; /* "sim.py:3: random.seed()", or NULL */
    /* Stands for the seeds, kinds and shapes of the device's draws; or, once they are moved to the
     * host, for their values. Empty if there are none. */
    const char *sequence;
} DrawFacts;

typedef struct {
    Variant variant;
    const Run *run;
} StudyRun;

typedef struct {
    Comparison comparison;
    Arena *arena;
    IntegerList counts;
    DrawFacts facts; /* of the new code */
    Vec(StudyRun) runs;
    size_t borrowed; /* how many of the first are the comparison's */
} Study;

Study study_open(const Comparison *comparison);
void study_close(Study *self);

/* The run's events of one kind. They last as long as the verifier. */
json_t *study_events(const Study *self, const Run *run, const char *kind);
DrawFacts study_facts(const Study *self, const Run *run);
/* "4 GPUs", or "NumPy". */
const char *study_place(const Study *self, int processors);
/* "1, 2 and 4 GPUs", from the count at `first` on. */
const char *study_places(const Study *self, size_t first);
/* Which counts are emulated and how, or NULL. */
const char *study_emulation(const Study *self);

/* An error unless the run had that many processors: runs that are all alike would pass any rule. */
bool study_check_count(const Study *self, const Run *run, int processors);

/* The caller discards this run. It may have failed; NULL is an error. */
Run *study_fresh_run(const Study *self, Variant variant);
/* Likewise, but made only once and kept. */
const Run *study_run(Study *self, Variant variant);

/* "running the new code on 4 GPUs failed with exit status 1: ValueError: ..." */
const char *study_failure(const Study *self, Variant variant, const Run *run);

/* Adds to the request the next run of that variant with other rounding. */
bool study_add_rounded(Study *self, Variant variant, JudgeRequest *request);
/* A run that fails makes them different. */
bool study_compare(Study *self, Standard standard, Variant first, Variant second, Agreement *out);

#endif
