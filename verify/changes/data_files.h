#ifndef NUMLIFT_VERIFY_CHANGES_DATA_FILES_H
#define NUMLIFT_VERIFY_CHANGES_DATA_FILES_H

#include "verify/changes/survey.h"

/* Adds a dependency for each file that the project's code names, if it has changed and is not
 * source, or is gone. */
void find_data_dependencies(Survey *survey);

#endif
