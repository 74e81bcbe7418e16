/* A command line on its way to becoming Options. Only the code that reads options sees this. */
#ifndef NUMLIFT_CLI_OPTIONS_PARSER_H
#define NUMLIFT_CLI_OPTIONS_PARSER_H

#include "cli/options/flags.h"

typedef struct {
    Arena *arena;
    Options *options;
    StringList values[FLAG_COUNT]; /* one for each time that the flag was given */
    bool from_file[FLAG_COUNT];    /* given by pyproject.toml alone */
    StringList words;              /* the command and its paths */
    bool has_separator;
    bool takes_all; /* of the settings, whichever command they are for */
    Error *error;
} Parser;

/* Goes on after the first mistake, to learn in which format to report it. */
bool sort_words(Parser *self, StringList arguments);

/* The last one given, or NULL. */
const char *flag_value(const Parser *self, FlagId id);
/* The value's place among the flag's choices: the first by default, and -1 for a wrong one. */
int flag_choice(const Parser *self, FlagId id);
/* Both leave `out` alone if the flag was not given. */
bool read_count(const Parser *self, FlagId id, int least, int *out);
bool read_number(const Parser *self, FlagId id, bool may_be_zero, double *out);
/* Tells the user, if the flag was given, that it "has no effect <when>". */
void note_idle(const Parser *self, FlagId id, const char *when);

/* Adds the values that a pyproject.toml gives. The command must have been read. */
bool config_read(Parser *self, const char *path);

/* Processors, nodes, sizes and the backend. The target and the RUN must have been read. */
bool read_hardware(const Parser *self);

#endif
