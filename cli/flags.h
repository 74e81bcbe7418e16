/* The one table of flags, which both the parser and --help read. */
#ifndef NUMLIFT_CLI_FLAGS_H
#define NUMLIFT_CLI_FLAGS_H

#include "cli/options.h"

typedef enum {
    FLAG_RUN,
    FLAG_CALL,
    FLAG_MODULE,
    FLAG_SET,
    FLAG_TARGET,
    FLAG_SELECT,
    FLAG_IGNORE,
    FLAG_CHECK_EVERY,
    FLAG_ASSUME,
    FLAG_BRANCH,
    FLAG_IN_PLACE,
    FLAG_PYTHON,
    FLAG_BACKEND,
    FLAG_RTOL,
    FLAG_ATOL,
    FLAG_TIMEOUT,
    FLAG_NO_NOISE,
    FLAG_REPEAT,
    FLAG_SNAPSHOTS,
    FLAG_FORMAT,
    FLAG_REPORT,
    FLAG_COLOR,
    FLAG_VERBOSE,
    FLAG_THREADS,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_COUNT,
} FlagId;

typedef struct {
    const char *name;
    const char *alias;    /* or NULL */
    const char *value;    /* "N", or the choices as "text|json"; NULL if it takes none */
    const char *commands; /* those that take it, space-separated */
    const char *heading;  /* of the part of --help that it starts, or NULL */
    const char *help;
} Flag;

const Flag *flag_info(FlagId id);

#endif
