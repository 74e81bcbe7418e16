#include "cli/commands.h"
#include "cli/terminal.h"

int command_check(Arena *arena, const Options *options)
{
    Error error;

    (void)arena;
    (void)options;
    error_set(&error, "`check` is not in this version of numlift");
    return terminal_fail(&error);
}
