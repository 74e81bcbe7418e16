/* Runs the user's program: to record facts, and to compare a changed project with the original.
 * Every run is a separate process, whose writes are private: see run/isolation.h. */
#ifndef NUMLIFT_VERIFY_VERIFY_H
#define NUMLIFT_VERIFY_VERIFY_H

#include "rewrite/engine/engine.h"
#include "verify/outlook.h"
#include "verify/verdict.h"
#include "verify/version.h"

typedef enum { RUN_NONE, RUN_COMMAND, RUN_SCRIPT, RUN_CALL } RunKind;

/* From the strongest to the weakest, in the order of --isolation's choices. */
typedef enum {
    ISOLATION_AUTO,
    ISOLATION_OVERLAY,
    ISOLATION_LANDLOCK,
    ISOLATION_COPY
} IsolationLevel;

typedef struct {
    RunKind kind;
    StringList command;  /* RUN_COMMAND */
    const char *module;  /* RUN_SCRIPT and RUN_CALL: the file, from the project's root */
    StringList calls;    /* RUN_CALL */
    StringList settings; /* constants to override: "NAME=VALUE" */
    const char *python;
    IsolationLevel isolation;
    StringList shared; /* paths at which its writes are real, as the user gave them */
    Target backend;
    bool port;             /* the original runs on NumPy, and the new code imports the backend */
    bool prepares_for_gpu; /* so the time that the new code takes on NumPy is no cause to drop it */
    IntegerList counts;    /* of processors, ascending; empty when none were asked for */
    bool on_gpus;          /* whether those are GPUs or CPUs */
    bool may_emulate;      /* those GPUs on NumPy, if cuPyNumeric will not start */
    int nodes;             /* 0 when not given */
    const char *launcher;  /* Legate's, for a run on several nodes; or NULL */
    double timeout;        /* seconds for each run; 0 chooses one from the original's time */
    double rtol, atol;     /* negative when not given */
    int seeds;             /* the most, for a statistical comparison; 0 for the default */
    double max_bias;       /* that it must rule out; 0 for the default */
    int repeats;           /* runs of each side that are only timed */
    bool follows_steps;    /* two more runs may be spent on plotting a difference */
    bool without_noise;    /* leave the noise trial out */
    double snapshot_bytes; /* the most that arrays may take on disk; 0 for the default */
    /* Called several times a second during a run, and with NULL when it ends. May be NULL. */
    void (*progress)(const RunProgress *progress);
} RunOptions;

/* A piece of changed code that gets a result of its own. */
typedef struct {
    const char *path;
    const LineRange *lines; /* in the new text */
    size_t line_count;
    bool same_bits, adds_passes, thins_output; /* as in Site */
    StringList dead_names;                     /* likewise */
} Change;

typedef Vec(Change) ChangeList;

/* Holds the scratch folders and the original's runs, so that comparisons can share them.
 * While one is open, Ctrl-C makes its functions fail, and takes effect once it is closed. */
typedef struct Verifier Verifier;

/* `root` is the project's absolute path. `base` turns what is on disk into the original.
 * A backend that will not start is an error. */
Verifier *verifier_open(Arena *arena, const char *root, Overlay base, const RunOptions *options,
                        Error *error);
void verifier_close(Verifier *self);
/* Why the runs so far may have missed the project's code, for the user to read. */
StringList verifier_notes(const Verifier *self);

/* Fails unless the RUN's interpreter can import Numba. */
bool verifier_require_numba(Verifier *self, Error *error);

/* Whether the original is known to run to its end. */
bool verifier_has_run_original(const Verifier *self);
/* Has the progress line count on the runs of one comparison. */
void verifier_expect_comparison(Verifier *self);

/* A sample passes most visits over, and ends the RUN once it finds nothing new. */
typedef enum { RECORD_ALL, RECORD_A_SAMPLE } Thoroughness;

/* Runs the original with `changed` laid over it, and adds an entry for each watch. A RUN that
 * fails is an error, which quotes the end of its output. */
bool verifier_record(Verifier *self, Overlay changed, WatchList watches, Thoroughness thoroughness,
                     Observations *into, Error *error);

/* Lets the caller see the two sides' times as soon as their results agree, and spare the other runs
 * of a comparison that it has no more use for. `weigh` returns false on an error. */
typedef struct {
    bool (*weigh)(void *data, const Profile *before, const Profile *after, Error *error);
    void *data;
    bool gives_up; /* for `weigh` to set. The verdict then says nothing */
} Weighing;

/* An error means that the original fails, or that nothing could be run. New code that fails is
 * merely DIFFERENT. `weighing` may be NULL. */
bool verifier_compare(Verifier *self, Overlay changed, ChangeList changes, const Weighing *weighing,
                      Verdict *out, Error *error);

/* Likewise for changes that nobody has listed: the verdict has one for each run of changed
 * statements. It adds to `notes` what verifier_notes would give. */
bool verify_versions(Arena *arena, const VersionPair *pair, const RunOptions *options, Verdict *out,
                     StringList *notes, Error *error);

#endif
