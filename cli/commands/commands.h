/* One function for each command. Each prints its result, and returns a Status. */
#ifndef NUMLIFT_CLI_COMMANDS_COMMANDS_H
#define NUMLIFT_CLI_COMMANDS_COMMANDS_H

#include "cli/options/options.h"
#include "driver/job.h"
#include "driver/port.h"

int command_check(Arena *arena, const Options *options);
int command_diff(Arena *arena, const Options *options);
int command_fix(Arena *arena, const Options *options);
int command_verify(Arena *arena, const Options *options);
int command_explain(Arena *arena, const Options *options);
int command_env(Arena *arena, const Options *options);

/* job_open, for what the options ask. Call job_close afterwards, even if this fails. */
bool command_open_job(Arena *arena, const Options *options, Job *out, Error *error);
/* Of `diff` or `fix`, once it has made its result. */
int command_status_after(const Port *port);

#endif
