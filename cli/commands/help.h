/* The text of --help. */
#ifndef NUMLIFT_CLI_COMMANDS_HELP_H
#define NUMLIFT_CLI_COMMANDS_HELP_H

#include "cli/options/options.h"

/* COMMAND_NONE gives the overview, with every flag. */
void help_print(Arena *arena, Command command);

#endif
