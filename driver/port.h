/* What --port adds to a session. The ordinary rewrites are settled and verified on NumPy first. The
 * port then goes on top of them, and is compared as a whole, on the target, with the original on
 * NumPy. It is never bisected, since half a port does not run. */
#ifndef NUMLIFT_DRIVER_PORT_H
#define NUMLIFT_DRIVER_PORT_H

#include "driver/job.h"

struct Session;

/* From best to worst. */
typedef enum {
    PORT_NOT_NEEDED,
    PORT_VERIFIED,
    PORT_PARTLY_VERIFIED, /* the results agree, and the RUN did not reach every site */
    PORT_UNVERIFIED,
    PORT_UNFINISHED, /* something is left for a person */
    PORT_FAILED,     /* nothing is known to be left, and yet it fails or gives other results */
} PortStatus;

typedef struct {
    const SourceFile *file;
    int line; /* in the original text */
    const char *task;
    StringList reasons; /* the conditions that do not hold */
} ManualTask;

typedef struct {
    bool started; /* the ordinary rewrites are settled */
    PortStatus status;
    size_t sites, sites_run;
    Vec(ManualTask) left;
    bool withheld; /* from the user's own files, as the RUN showed it not to work */

    /* Each is NULL if that comparison was not made. */
    const Verdict *on_numpy; /* of the ordinary rewrites */
    const Verdict *on_target;
    const Verdict
        *standing_in;     /* of the port, with NumPy in place of a target that will not start */
    const char *obstacle; /* why the target will not start, or NULL */
    Map results;          /* Site.id to ChangeResult * */
} Port;

/* Before the first draft: chooses the files, and keeps out the recipes that have to know where the
 * arrays go. Does nothing without --port. */
void port_prepare(Job *job);
/* With a RUN, keeps the port out of the drafts for now. Fails if a backend was asked for that will
 * not start. */
bool port_hold_back(struct Session *session, Error *error);
const RunOptions *port_run_on_numpy(const Job *job);
/* Once the ordinary rewrites stand: adds the port to the session's draft, and tries it. */
bool port_settle(struct Session *session, Error *error);

bool is_port_site(const Site *site);
/* Whether the program cannot run on the target without it, unlike one that only saves time. */
bool is_needed_by_port(const Site *site);

#endif
