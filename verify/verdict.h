/* What a comparison found. */
#ifndef NUMLIFT_VERIFY_VERDICT_H
#define NUMLIFT_VERIFY_VERDICT_H

#include "assess/profile.h"
#include "verify/reproducibility/rules.h"

typedef enum { IDENTICAL, CLOSE, INCONCLUSIVE, DIFFERENT } Outcome;

typedef Vec(int64_t) IntegerList;

typedef struct {
    Outcome outcome;
    const char *reason;      /* why it is inconclusive, or NULL */
    const char *path;        /* from the project's root */
    const char *function;    /* the one that it is in, or "" */
    int line;                /* its first; 0 for a whole file */
    int cell;                /* of a notebook, within which its lines count; else 0 */
    bool removal;            /* it only takes statements away, so its lines are the original's */
    bool fell_back;          /* it has a kernel, which never ran to its end as compiled code */
    IntegerList ran, missed; /* the lines of its statements */
} ChangeResult;

/* Where two arrays differ, reduced to a small grid. */
typedef struct {
    int rows, columns;
    const char *axes;  /* how the grid maps to the array, as a sentence */
    const char *field; /* a digit for each cell: 0 to 9 from the original's least to its greatest */
    /* Likewise: 0 within tolerance, 1 to 9 up to the largest error, and ! for NaN or infinity. */
    const char *errors;
} Picture;

typedef struct {
    double at;
    double error; /* the largest; infinite where only one side has NaN or infinity */
} GrowthPoint;

/* The error of one value over the course of the run. */
typedef struct {
    const char *subject; /* "self.u" */
    const char *axis;    /* what `at` numbers: "step() call" */
    Vec(GrowthPoint) points;
} Growth;

/* The first value that diverged. Parts that do not apply are NULL or 0. */
typedef struct {
    const char *place;    /* "sim.py:12" */
    const char *context;  /* "after call 3 of solve()" */
    const char *variable; /* "self.u" */
    const char *index;    /* "[3, 4]" */
    const char *before, *after;
    int64_t count, total; /* of elements: those that differ, and all */
    Picture picture;
    Growth growth; /* of this value if it recurs, or else of another that differs */
} Difference;

typedef struct {
    double seconds, fastest, slowest; /* the median, and the spread */
    int runs;
    size_t peak_bytes; /* resident, of the largest process */
} Cost;

/* A loop that ends on a test, and made another number of passes. */
typedef struct {
    const char *place;
    int64_t before, after;
} Passes;

/* Something said about a line. */
typedef struct {
    const char *path; /* from the project's root; NULL for no remark at all */
    int line;
    const char *message;
} Remark;

typedef Vec(Remark) RemarkList;

/* What one side had its backend do. NumPy's work is not counted. */
typedef struct {
    bool counted;
    int64_t operations, allocations, allocated_bytes, syncs;
    RemarkList doctor; /* cuPyNumeric Doctor's findings */
} Work;

/* A line of the new code. */
typedef struct {
    const char *path;   /* from the project's root */
    int line, cell;     /* as in ChangeResult */
    const char *source; /* without its indentation */
} Quote;

/* A transfer is of more than one element. One to the host is also a wait. */
typedef struct {
    int64_t operations, to_host, to_host_bytes, to_device, to_device_bytes, waits;
} Traffic;

typedef struct {
    Quote quote;
    Traffic traffic;
} LineTraffic;

/* The loop in which ported code does its work. The counts are of all its steps together. */
typedef struct {
    Quote header;
    int64_t steps;             /* 0 if there is no such loop, or nothing was counted */
    int64_t steps_with_arrays; /* on which more than a handful of elements were transferred */
    bool goes_through_host;    /* as that is most of them */
    Traffic traffic;
    Vec(LineTraffic) lines; /* those that involve the host, the worst first */
} HotLoop;

/* A line at which ported code fails on its backend. */
typedef struct {
    Quote quote;
    const char *message;
    bool is_recovered; /* NumPy did its work, and the run went on */
} Failure;

typedef Vec(Failure) FailureList;

/* What one side had Numba's CUDA target do. */
typedef struct {
    const char *version; /* Numba's; NULL if it did nothing */
    bool simulated;
    int64_t launches, transfers;
    double seconds; /* in kernels, unless they were simulated */
} Kernels;

/* The new code on its backend, against the original on NumPy. */
typedef struct {
    const char *backend; /* "NumPy 2.4.6" */
    const char *result;  /* "identical", "close", "different" or "not compared"; or NULL */
    const char *explanation;
    bool decides; /* the two versions agree on the backend, and only this comparison failed */
} Reference;

enum { BACKEND_COUNT = 3 }; /* one for each Target */

typedef struct {
    Outcome outcome;         /* the worst of the changes' */
    const char *explanation; /* what was compared, the largest errors, or the first difference */
    const char *backend;     /* "NumPy 2.4.6" */
    const char *too_costly;  /* why the new code is too slow or too large to keep, or NULL */
    StringList left_out;     /* what varies between two runs of the original */
    Vec(ChangeResult) changes;
    Difference difference;
    const char *noise;      /* the noise trial: "passed", "failed", "discarded" or "not run" */
    const char *noise_text; /* what it perturbed, or why it did not count */
    Cost before, after;
    /* Processor time, each by its own lines. Empty except for listed changes on NumPy. */
    Profile profile_before, profile_after;
    Vec(Passes) passes;

    Work work_before, work_after;
    Kernels kernels_before, kernels_after;
    Reference reference; /* only when both sides ran on another backend */
    bool across;         /* the original ran on NumPy, and the new code on another backend */
    Remark obstacle;     /* if that is because the original fails on the backend: where */
    Remark failure;      /* the exception that ended the new code */
    bool device_draws;   /* the new code drew from the backend's generator */
    bool on_gpu;
    bool unordered;                /* the new code added its sums in no fixed order, as on a GPU */
    bool installed[BACKEND_COUNT]; /* by Target, for the RUN's interpreter */
    RuleResults rules;

    /* Only of ported code, on its backend. */
    HotLoop hot_loop;
    FailureList failures;    /* in the order in which they were met */
    bool may_fail_elsewhere; /* the run that looked for them failed too */
} Verdict;

/* Whether a rewrite that keeps every bit could be expected to give identical results. */
bool verdict_holds_to_bits(const Verdict *self);

/* Whether two processor times are too far apart for a busy machine to be the cause. */
bool is_surely_slower(double before, double after);

/* Whether both are of one line. */
bool quote_is_of(Quote self, Quote other);
bool traffic_involves_host(Traffic self);
/* A line keeps its first error. */
void failures_add(Arena *arena, FailureList *self, Failure failure);

const char *outcome_name(Outcome outcome);
Outcome outcome_of_rule(RuleState state);

#endif
