/* What the driver knows of RR-compile, whose rewrites need Numba. */
#ifndef NUMLIFT_DRIVER_COMPILED_H
#define NUMLIFT_DRIVER_COMPILED_H

#include "driver/job.h"

/* Its bit, as in PlanOptions. */
uint32_t compiling_recipe(void);
/* Whether it is selected for any of the files. */
bool job_compiles(const Job *job);

#endif
