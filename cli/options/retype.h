/* The user's own command line with changes, as a shell would take it. */
#ifndef NUMLIFT_CLI_OPTIONS_RETYPE_H
#define NUMLIFT_CLI_OPTIONS_RETYPE_H

#include "cli/options/options.h"

/* The flags that only shape what is shown. */
#define OUTPUT_FLAGS "--format --report --color --verbose"

typedef struct {
    Command command;     /* COMMAND_NONE for the user's own. It gets the flags that it takes */
    StringList operands; /* in place of the user's, if there are any */
    const char *without; /* flags to leave out, space-separated; or NULL */
    const char *extra;   /* already quoted, to follow the user's flags; or NULL */
} Retyping;

const char *retype(Arena *arena, const Options *options, Retyping changes);

#endif
