/* What the driver is asked to do, and how it tells its caller what it is doing. */
#ifndef NUMLIFT_DRIVER_SETTINGS_H
#define NUMLIFT_DRIVER_SETTINGS_H

#include "verify/verify.h"

typedef enum {
    GOAL_ASSESS, /* nothing is rewritten */
    GOAL_PATCH,
    GOAL_BRANCH, /* the result must start from committed code */
    GOAL_IN_PLACE,
} Goal;

/* What may differ from one folder of a project to the next. */
typedef struct {
    Target target;
    uint32_t recipes; /* as in PlanOptions */
    int check_every;
    StringList rules;   /* the codes of those that report */
    bool lists_scaling; /* what scales is listed among the findings */
} FileSettings;

/* Both take a real, absolute path, and are called from one thread. */
typedef struct {
    const FileSettings *(*settings_for)(void *data, const char *file, Error *error);
    bool (*excludes)(void *data, const char *file);
    void *data;
} FileLookup;

/* The driver prints nothing. Notes that can wait for the result are in Job.notes. */
typedef struct {
    void (*running)(const RunProgress *progress); /* as RunOptions.progress */
    void (*note)(const char *format, ...) PRINTF_LIKE(1);
} Progress;

typedef struct {
    Goal goal;
    const char *command; /* as the user would type it, for messages */

    StringList paths;
    bool excludes_named;    /* the lookup may also exclude a file that is among the paths */
    Bytes input;            /* the text of the path `-`; its data is NULL without one */
    const char *input_name; /* what to call that, or NULL */
    FileSettings defaults;  /* a port, and a file that was not asked for, go by these */
    FileLookup lookup;

    bool assume, port, host_rng; /* as in PlanOptions */
    StringList on_host;          /* likewise */

    RunOptions run;         /* less its module and its progress */
    bool requires_backend;  /* a port fails, and is not merely unverified, if that will not start */
    bool skip_verification; /* facts are recorded, and nothing is compared */
    size_t threads;         /* 0 for one on each processor */
    Progress progress;
} JobSettings;

#endif
