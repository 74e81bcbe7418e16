/* The folder that holds the probe and everything that runs write. */
#ifndef NUMLIFT_VERIFY_SCRATCH_H
#define NUMLIFT_VERIFY_SCRATCH_H

#include "base/error.h"

typedef struct {
    const char *path, *text;
} ProbeFile;

/* Made by the build from verify/probe, and ended by a NULL path. */
extern const ProbeFile PROBE_FILES[];

/* Makes one under TMPDIR, with the probe in its folder `probe`. NULL on failure. */
const char *scratch_create(Arena *arena, Error *error);
double scratch_free_bytes(const char *scratch);
/* Fails, and says how to make room, when next to none is left. */
bool scratch_check_room(const char *scratch, Error *error);
bool scratch_fail_full(const char *scratch, Error *error);

/* Creates the folders above the file as well. */
bool file_write_under(Arena *arena, const char *path, Bytes content, Error *error);
bool folder_create(Arena *arena, const char *path, Error *error);
/* In order, without `.` and `..`; none if it cannot be read. */
StringList folder_names(Arena *arena, const char *path);
/* Removes a file or a whole folder, and never follows a link. */
void tree_remove(const char *path);

#endif
