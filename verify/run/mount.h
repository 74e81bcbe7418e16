/* One step in building a run's namespace. overlays.c plans them, and namespace.c takes them. */
#ifndef NUMLIFT_RUN_MOUNT_H
#define NUMLIFT_RUN_MOUNT_H

#include <stdbool.h>

typedef enum {
    MOUNT_OVERLAY,
    MOUNT_READ_ONLY,
    MOUNT_SHARED, /* the real thing, with all that is mounted under it */
    MOUNT_ALIAS,  /* what the namespace has at `source` */
} MountKind;

typedef struct Mount {
    MountKind kind;
    const char *path, *source;
    bool required; /* otherwise an overlay may give way to a read-only mount, and that to nothing */
} Mount;

#endif
