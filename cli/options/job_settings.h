/* From the options to the driver's settings. A project's folders may have pyproject.toml files of
 * their own. */
#ifndef NUMLIFT_CLI_OPTIONS_JOB_SETTINGS_H
#define NUMLIFT_CLI_OPTIONS_JOB_SETTINGS_H

#include "cli/options/options.h"
#include "driver/settings.h"

/* The progress and the input are left for the caller. */
JobSettings *job_settings_of(Arena *arena, const Options *options);

#endif
