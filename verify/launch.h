/* What the process of a run is given: its plan, its command and its environment. */
#ifndef NUMLIFT_VERIFY_LAUNCH_H
#define NUMLIFT_VERIFY_LAUNCH_H

#include "verify/runner.h"

/* One attempt at a run. */
typedef struct {
    Verifier *verifier;
    const RunRequest *request;
    Version version; /* with its notebooks as scripts */
    Placement placement;
    Arena *arena;
    Isolation *isolation;
    double prompted; /* the time at which it was first seen to wait in input(), or 0 */
    bool again;      /* its isolation has been changed, and it is to be repeated */
    int number;      /* for the progress line */
    bool is_shown;   /* there, which has room for one run */
    Run *run;
    Error *error;
} Launch;

/* In the run's own folder. */
const char *launch_file(const Launch *self, const char *name);
/* Where the run finds a real, absolute path. */
const char *launch_path(const Launch *self, const char *real);
bool launch_has_launcher(const Launch *self);

bool launch_write_plan(const Launch *self);
StringList launch_command(const Launch *self, const char *cwd);
StringList launch_environment(const Launch *self);

#endif
