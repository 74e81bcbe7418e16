/* The lower levels of isolation: a true copy of the project in the mirror tree, with what its links
 * lead to. It is made once, and after each run only what that changed is copied again. */
#ifndef NUMLIFT_VERIFY_RUN_PROJECT_COPY_H
#define NUMLIFT_VERIFY_RUN_PROJECT_COPY_H

#include "verify/run/workspace.h"

typedef struct {
    const char *folder; /* the version's */
    /* Only where the kernel refuses writes through them. Links then stand for large data, for
     * environments and for all that lies around the project. */
    bool may_link;
    bool needs_environments; /* whether, without links, they must be copied */
    Vec(struct ProjectCopyEntry) entries;
} ProjectCopy;

/* Lists the entries. Fails, before anything is copied, if they would take too much. */
bool project_copy_plan(ProjectCopy *self, const Workspace *space, Error *error);
/* Puts in the mirror tree whichever of them it lacks. */
bool project_copy_restore(const ProjectCopy *self, Workspace *space, Error *error);

#endif
