/* Which files a port takes. The others stay as they are, and go on using NumPy's arrays. */
#ifndef NUMLIFT_DRIVER_SCOPE_H
#define NUMLIFT_DRIVER_SCOPE_H

#include "driver/job.h"

/* Each moves files from Job.files to Job.kept, and notes why. Neither moves one that was named. */

/* Tests, build scripts, and the code of other array libraries. */
void scope_by_source(Job *job);
/* The files that the RUN's hot path does not need. With one file, nothing is run. */
bool scope_by_run(Job *job, Verifier *verifier, Error *error);

#endif
