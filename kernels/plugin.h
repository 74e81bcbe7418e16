/* Finds the CUDA plug-in, which numlift works without. */
#ifndef NUMLIFT_KERNELS_PLUGIN_H
#define NUMLIFT_KERNELS_PLUGIN_H

#include "base/text.h"

typedef struct {
    const char *path;    /* or NULL */
    int gpus;            /* that it can use */
    const char *problem; /* a sentence, or NULL when it works */
} PluginStatus;

/* What $NUMLIFT_CUDA_PLUGIN names, or else the one that came with this program. NULL when there
 * is none, or that variable is empty. */
const char *plugin_path(Arena *arena);
/* Loads it, and asks the driver. */
PluginStatus plugin_status(Arena *arena);

#endif
