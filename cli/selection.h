/* From --select and --ignore to the recipes that run and the rules that report. */
#ifndef NUMLIFT_CLI_SELECTION_H
#define NUMLIFT_CLI_SELECTION_H

#include "cli/options.h"

/* Each value is a comma-separated list. Sets the options' recipes and rules, and may add notes. */
bool selection_resolve(Arena *arena, StringList select, StringList ignore, Options *options,
                       Error *error);
bool selection_has_rule(const Options *options, const char *code);

/* Adds the words of a comma-separated list. */
void split_list(Arena *arena, const char *text, StringList *words);

#endif
