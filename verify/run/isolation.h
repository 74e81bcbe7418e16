/* Keeps runs from changing the user's files, by the best means that the machine has. It guards
 * against accidents, not against a program that wants to get out. */
#ifndef NUMLIFT_RUN_ISOLATION_H
#define NUMLIFT_RUN_ISOLATION_H

#include "verify/run/overlays.h"
#include "verify/run/project_copy.h"
#include "verify/verify.h"

typedef struct {
    Workspace space;
    const RunOptions *options;
    IsolationLevel level; /* never ISOLATION_AUTO */
    bool is_settled;      /* a run has been kept, so the paths that runs see must stay */
    int repeats;          /* of the present run, for which more was copied each time */
    ProjectCopy copy;
    const char *git_index; /* what runs get in place of the user's; or NULL */

    /* Of the present run. */
    const Version *version;
    const char *run_folder;
    const char *temporary; /* its TMPDIR */
    MountList mounts;
} Isolation;

/* The paths are real and absolute. NULL if the level that the options force is not to be had. */
Isolation *isolation_open(Arena *arena, const RunOptions *options, const char *root,
                          const char *cwd, const char *scratch, Error *error);
/* A second one, for a run that goes on beside those of `self`. Each has a number of its own. */
Isolation *isolation_beside(const Isolation *self, size_t number);
/* Whether two runs can see the same paths at once, and yet not one another's writes. */
bool isolation_allows_overlap(const Isolation *self);
/* NULL is fine. */
void isolation_close(Isolation *self);
/* Gives up the present level, which failed for this cause. Fails if no other may be taken. */
bool isolation_step_down(Isolation *self, IsolationLevel highest, const char *cause, Error *error);

/* One run: begin, enter in the process that starts the program, and end. */
bool isolation_begin(Isolation *self, const Version *version, const char *run_folder, Error *error);
bool isolation_enter(const Isolation *self, Error *error);
/* Leaves each file that the run wrote under its real path in the run's folder `files`. */
bool isolation_end(Isolation *self, Error *error);

/* Where runs find a real, absolute path. */
const char *isolation_path(const Isolation *self, Arena *arena, const char *real);
/* Likewise for each path into the project that a word or a setting holds. */
const char *isolation_relocate(const Isolation *self, Arena *arena, const char *text);
/* All that the run may change, apart from its private layer. */
StringList isolation_writable(const Isolation *self, Arena *arena);
/* Why a program cannot load a library from the scratch folder, or NULL. */
const char *isolation_preload_obstacle(const Isolation *self);

#endif
