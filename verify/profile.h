/* Where a RUN spends its time, by sampling. Start-up, imports and waiting for workers are left
 * out, and the times of all threads and processes are added up. */
#ifndef NUMLIFT_VERIFY_PROFILE_H
#define NUMLIFT_VERIFY_PROFILE_H

#include "assess/profile.h"
#include "verify/verify.h"

/* Runs the original once, with no other probe to slow it. A RUN that fails is an error. */
bool verifier_profile(Verifier *self, Profile *out, Error *error);

typedef struct {
    Profile profile;      /* of processor time */
    double seconds;       /* of the whole run */
    const char *failure;  /* or NULL */
    bool has_compiled;    /* a kernel that was not yet in the cache */
    RemarkList fallbacks; /* the calls at which a kernel gave up, and why */
} Timed;

/* Runs the original with `changed` laid over it. */
bool verifier_time(Verifier *self, Overlay changed, ChangeList changes, Timed *out, Error *error);
/* From a run of the original that was made anyway; empty if there is none. */
Timed verifier_original_times(const Verifier *self);
/* Likewise, the project's files whose code it loaded. */
StringList verifier_loaded_files(const Verifier *self);

/* Paths from the project's root. */
typedef struct {
    StringList ran;
    StringList repeated; /* the files with a line that ran several times */
} Reach;

/* The same, but it also traces the project's files, which adds a little to each call. */
bool verifier_reach(Verifier *self, Profile *profile, Reach *out, Error *error);

#endif
