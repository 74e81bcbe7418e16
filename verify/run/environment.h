/* The variables that start the probe in a run, and that its isolation needs. */
#ifndef NUMLIFT_RUN_ENVIRONMENT_H
#define NUMLIFT_RUN_ENVIRONMENT_H

#include "verify/run/isolation.h"

/* In a run's folder; see preload/notices.h. */
#define NOTICES_FILE "notices"

/* For the present run, in the form that a Process takes. */
StringList environment_for(const Isolation *isolation, Arena *arena);
/* Has Open MPI pass the settings on to other nodes, as other launchers do unasked. */
bool environment_export(const Isolation *isolation, Arena *arena, StringList *settings,
                        Error *error);

#endif
