/* The backend modules of a draft: files that no plan starts from, and that hold what RR-backend's
 * sites have taken out of theirs. */
#ifndef NUMLIFT_DRIVER_BACKEND_H
#define NUMLIFT_DRIVER_BACKEND_H

#include "driver/draft.h"

/* Replaces the plans that follow those of the job's files. */
void draft_add_backends(Draft *self, const Job *job);

#endif
