/* Has the kernel refuse writes outside a few paths. It needs no namespace and no privilege. */
#ifndef NUMLIFT_RUN_LANDLOCK_H
#define NUMLIFT_RUN_LANDLOCK_H

#include "base/error.h"

bool landlock_is_available(void);
/* Binds the calling process, and all that it starts. */
bool landlock_enter(StringList writable, Error *error);

#endif
