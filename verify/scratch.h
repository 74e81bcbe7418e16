/* The folder that holds the probe and everything that runs write. */
#ifndef NUMLIFT_VERIFY_SCRATCH_H
#define NUMLIFT_VERIFY_SCRATCH_H

#include "base/error.h"

typedef struct {
    const char *path;
    Bytes content;
} ProbeFile;

/* Made by the build from verify/probe and verify/preload, and ended by a NULL path. */
extern const ProbeFile PROBE_FILES[];

/* Makes one under TMPDIR, with the probe in its folder `probe`. NULL on failure. It is in use
 * while the descriptor `lock` is open, in this process or one that is forked from it. */
const char *scratch_create(Arena *arena, int *lock, Error *error);
/* Removes those that a killed numlift left behind. */
void scratch_remove_stale(Arena *arena);
double scratch_free_bytes(const char *scratch);
/* Fails, and says how to make room, when next to none is left. */
bool scratch_check_room(const char *scratch, Error *error);
bool scratch_fail_full(const char *scratch, Error *error);

#endif
