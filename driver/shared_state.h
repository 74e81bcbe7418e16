/* Ported code hands a module that stays on NumPy only copies of its arrays. That will not do for
 * one that writes to them, keeps arrays of its own, or shares objects with the port. */
#ifndef NUMLIFT_DRIVER_SHARED_STATE_H
#define NUMLIFT_DRIVER_SHARED_STATE_H

#include "driver/job.h"

/* `taken` maps the paths of some of the job's files to them. */
void add_files_that_share_state(const Job *job, Map *taken);

#endif
