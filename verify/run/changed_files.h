/* Puts in the mirror tree the files in which a version differs from the disk. */
#ifndef NUMLIFT_RUN_CHANGED_FILES_H
#define NUMLIFT_RUN_CHANGED_FILES_H

#include "verify/run/workspace.h"

/* `is_layered` if overlays will show the disk under the mirror tree. */
bool changed_files_place(Workspace *space, const Version *version, bool is_layered, Error *error);

#endif
