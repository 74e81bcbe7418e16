/* Starts the RUN under the probe, and the probe's own tasks. Only verify/ sees this. */
#ifndef NUMLIFT_VERIFY_RUNNER_H
#define NUMLIFT_VERIFY_RUNNER_H

#include "base/feed.h"
#include "verify/messages.h"
#include "verify/placement.h"
#include "verify/run/isolation.h"
#include "verify/traffic.h"

typedef struct {
    const char *folder;  /* holds its output, its records and the files that it wrote */
    const char *failure; /* "failed with exit status 1", or NULL */
    const char *output;  /* with a failure: the end of what it printed */
    int status;
    bool timed_out;
    bool ended_early; /* at its own request, and with no failure */
    int processes;    /* of Python, under the probe */
    bool was_watched; /* the probe started */
    bool reads_clock;
    bool ran_tests;      /* under pytest */
    bool had_noise;      /* on at least one variable, or made a call again */
    bool kept_structure; /* that its noise would otherwise have broken */
    double wall_seconds, processor_seconds;
    double seconds; /* without the probe's own work */
    size_t peak_bytes;
    const char *numpy;   /* its version, or NULL if it was never imported */
    const char *runtime; /* "cuPyNumeric 26.06.01", or NULL if it imported no other backend */
    int processors, gpus, ranks;
    bool stand_in; /* CuPy's device was no GPU */
    bool device_draws;
    bool installed[BACKEND_COUNT];
    Work work;
    Kernels kernels;
    const char *compiler; /* Numba's version, if one of RR-compile's kernels ran compiled */
    bool has_compiled;    /* such a kernel, which was not yet in the cache */
    RemarkList fallbacks; /* the first call at which each such kernel gave up, and why */
    StringList used;      /* the signs of dependencies that it reported */
    StringList loaded;    /* the project's files whose code it loaded */
    Remark raised;        /* its first uncaught exception */
    Ledger ledger;        /* if it counted its traffic */
    FailureList failures; /* if it recovered from them */
    Profile profile;      /* if it was sampled */
} Run;

typedef struct {
    const char *activity; /* for the progress line */
    const Version *version;
    const Placement *placement; /* NULL for NumPy */
    const json_t *draws;        /* what the probe is to do about random numbers; may be NULL */
    const json_t *probes; /* what the probe is to do; NULL for nothing but keeping the run steady */
    const Run *partner;   /* arrays that it has stored need not be stored again; may be NULL */
    const json_t *rounding; /* see changes/rounding_plan.h; may be NULL */
    bool wild_clocks;
    bool counts_traffic;
    bool is_sampled; /* by processor time, and lightly enough for a run that is compared */
    bool recovers;   /* NumPy does what fails on the backend */
    bool is_brief;   /* it is expected to stop early */
    double timeout;  /* 0 for none; the user's own outranks it */
} RunRequest;

/* A run of the original, and what it was asked to do. */
typedef struct {
    const char *key;
    Run *run;
} KeptRun;

enum { ROUNDED_RUNS = 3 };
enum {
    KEPT_PLAIN,
    KEPT_REPEAT,
    KEPT_WILD,
    KEPT_NOISY,
    KEPT_GUIDE,
    KEPT_ROUNDED,
    KEPT_COUNT = KEPT_ROUNDED + ROUNDED_RUNS,
};

struct Verifier {
    Arena *arena;
    json_t *pool;
    RunOptions options;
    const char *scratch;
    int scratch_lock;
    Isolation *isolation; /* NULL before the first run */
    Feed *feed;           /* NULL if no input is piped to us */
    const char *root, *cwd;
    Version original;
    const char *alias, *aliased; /* as in VersionPair, and the path that it stands for */
    const char *python;          /* for the probe's tasks: the RUN's own, once that is known */
    const char *packages;        /* where that finds NumPy, if not by itself; or NULL */
    bool knows_python;
    Runtime runtime;     /* unless the backend is NumPy */
    bool emulates;       /* GPUs on NumPy, for want of cuPyNumeric */
    double array_budget; /* bytes, for each run */
    int runs;
    StringList notes;            /* for verifier_notes */
    KeptRun kept[2][KEPT_COUNT]; /* on NumPy, and on another backend */
    StringList functions;        /* those that the kept runs were watched at */
    const Run *original_run;     /* the latest to its end, whose folder may be gone; or NULL */
    Outlook outlook;
};

/* As verifier_open, but the backend is yet to be tried. */
Verifier *runner_open(Arena *arena, const char *root, Overlay base, const RunOptions *options,
                      Error *error);
/* Makes `python` the RUN's own, by running the original if nothing else tells. */
bool runner_find_python(Verifier *self, Error *error);

/* A program that runs and fails is a result. NULL on an error. */
Run *runner_run(Verifier *self, const RunRequest *request, Error *error);
/* Likewise for runs that are not timed and do not need one another. They go side by side where the
 * machine has room, so none may be another's partner. */
bool runner_run_all(Verifier *self, const RunRequest *requests, size_t count, Run **runs,
                    Error *error);
/* Frees the disk. NULL is fine. */
void run_discard(const Run *run);
/* Turns a run's failure into an error. `who` is "the RUN", say. */
bool run_check(const Run *run, const char *who, Error *error);
/* What the original takes; 0 until it has run. */
double runner_original_seconds(const Verifier *self);
/* The time after which changed code counts as hanging; 0 while the original's is not known. */
double runner_patience(const Verifier *self);

/* Fills in the run's profile. Returns false if a process was ended in the middle of a report. */
bool run_read_profile(Arena *arena, Run *run);

/* For verifier_notes. The text is borrowed. */
void runner_note(Verifier *self, const char *note);

/* The original with `changed` laid over it. */
Version runner_version(const Verifier *self, Overlay changed);

/* Has numlift_probe.tasks.TASK answer the request. The answer is borrowed; NULL on an error. */
json_t *runner_ask(Verifier *self, const char *task, const json_t *request, Error *error);

#endif
