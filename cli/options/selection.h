/* From --select and --ignore to the recipes that run and the rules that report. */
#ifndef NUMLIFT_CLI_OPTIONS_SELECTION_H
#define NUMLIFT_CLI_OPTIONS_SELECTION_H

#include "cli/options/options.h"

/* Each value is a comma-separated list. Sets the options' recipes and rules, and may add notes. */
bool selection_resolve(Arena *arena, StringList select, StringList ignore, Options *options,
                       Error *error);
/* The codes of the rules that report. */
StringList selection_rules(Arena *arena, const Options *options);

/* Adds the words of a comma-separated list. */
void split_list(Arena *arena, const char *text, StringList *words);

#endif
