#include "cli/commands.h"
#include "cli/terminal.h"

int command_explain(Arena *arena, const Options *options)
{
    Error error;

    (void)arena;
    (void)options;
    error_set(&error, "`explain` is not in this version of numlift");
    return terminal_fail(&error);
}
