/* The first level of isolation: a mount namespace in which an overlay covers every folder, so that
 * each file is at its real path and each write goes to the mirror tree. */
#ifndef NUMLIFT_VERIFY_RUN_OVERLAYS_H
#define NUMLIFT_VERIFY_RUN_OVERLAYS_H

#include "verify/run/workspace.h"

typedef Vec(struct Mount) MountList;

/* Why the scratch folder cannot hold upper layers, or NULL. */
const char *overlays_obstacle(const Workspace *space);
/* Adds the folders and mount points to a mirror tree that has the version's own files already. */
bool overlays_plan(Workspace *space, const Version *version, MountList *out, Error *error);
/* The top of the overlay that holds the folder, unless it is the folder itself; or NULL. */
const char *overlays_folder_above(MountList mounts, const char *folder);
/* Moves the calling process, which must have one thread, into the namespace. */
bool overlays_enter(const Workspace *space, MountList mounts, Error *error);

#endif
