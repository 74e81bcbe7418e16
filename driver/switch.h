/* A project may choose between NumPy and the target already, in a module of its own. */
#ifndef NUMLIFT_DRIVER_SWITCH_H
#define NUMLIFT_DRIVER_SWITCH_H

#include "driver/job.h"

/* Sets Job.own_switch to one that a backend module can follow, and notes why others cannot be. */
void switch_find(Job *job);
/* The statement with which the backend module at that path takes `np` from it; or NULL. */
const char *switch_import(Arena *arena, const Job *job, const char *backend);

#endif
