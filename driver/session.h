/* The state of one `diff` or `fix`, from the first plan to the one that will be written. */
#ifndef NUMLIFT_DRIVER_SESSION_H
#define NUMLIFT_DRIVER_SESSION_H

#include "driver/compiled.h"
#include "driver/port.h"

typedef enum {
    DROP_DIFFERENT,
    DROP_TOO_COSTLY,
    DROP_INCONCLUSIVE,
    DROP_INVALID,
    DROP_SLOWER
} DropCause;

/* A site that the analysis accepted and a later check did not. */
typedef struct {
    FileSite placed; /* a copy, which outlives the drafts */
    DropCause cause;
    const char *reason;
} Drop;

/* A comparison already made. Runs are the expensive part, so none is made twice. */
typedef struct {
    Overlay overlay;
    StringList sites;
    Verdict verdict;
} CachedVerdict;

/* What one part of a round comes to. */
typedef enum { STEP_FAILED, STEP_AGAIN, STEP_DONE } Step;

typedef struct Session {
    Job *job;
    Arena *arena;
    Draft *first; /* with no observations and nothing dropped */
    Draft *draft; /* the current one, which may be `first` */

    Verifier *verifier; /* NULL without a RUN */
    Observations observations;
    int recordings; /* that the observations come from */
    Vec(CachedVerdict *) verdicts;

    Vec(Drop) drops;
    Map dropped;  /* by Site.id */
    Map compiled; /* by path: the versions that CPython has accepted */

    bool compared;   /* whether `verdict` is about `draft` */
    Verdict verdict; /* its `changes` go with draft->applied */

    KernelChoice kernels;
    Originals originals;
    Profile original_profile; /* of its latest whole run; may be empty */
    StringList loaded_files;  /* by that run; likewise */

    Port port; /* under --port. Its draft is the session's, unless it is withheld */
} Session;

/* Makes the first draft. Runs none of the user's code. Call session_close afterwards, even if
 * this fails. */
bool session_open(Job *job, Session *out, Error *error);
void session_close(Session *self);

/* Whether session_settle could end with something to write. */
bool session_may_rewrite(const Session *self);

/* Records, plans again, verifies and drops sites until the draft stands. Afterwards every stage
 * of it compiles and, with a RUN, `verdict` is about exactly its text. */
bool session_settle(Session *self, Error *error);

/* Plans again with the recipes that the job allows now, and has the result compile. With a
 * verifier, it records the facts that they need, but compares nothing. */
bool session_redraft(Session *self, Error *error);

/* Makes the first draft anew, for other files or recipes. */
bool session_start_over(Session *self, Error *error);
/* Takes that through the steps of session_redraft. */
bool session_finish_draft(Session *self, Error *error);

/* Keeps the site out of every later draft. */
void session_drop(Session *self, FileSite placed, DropCause cause, const char *reason);

bool site_rests_on(const Site *site, Evidence evidence);
/* The sentence, with its detail. */
const char *condition_text(Arena *arena, const Condition *condition);

#endif
