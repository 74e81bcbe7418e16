/* What a run left in its TMPDIR, and what the probe kept of the files that it deleted there. */
#ifndef NUMLIFT_VERIFY_RUN_TEMPORARY_FILES_H
#define NUMLIFT_VERIFY_RUN_TEMPORARY_FILES_H

#include "base/arena.h"

#define TEMPORARY_FILES "temporary" /* under a run's folder */
/* Within that: the Nth file to be deleted at PATH is DELETED_FILES/N/PATH. */
#define DELETED_FILES ".numlift-deleted"

/* Moves the program's own files from `folder` to the run's. */
void temporary_files_gather(Arena *arena, const char *folder, const char *run_folder);

#endif
