#ifndef NUMLIFT_VERIFY_CHANGES_DEPENDENTS_H
#define NUMLIFT_VERIFY_CHANGES_DEPENDENTS_H

#include "verify/changes/survey.h"

/* Adds a dependency for the code, anywhere in the project, in which a name has lost its meaning,
 * has another, or calls something whose parameters no longer fit. */
void find_dependents(Survey *survey);

#endif
