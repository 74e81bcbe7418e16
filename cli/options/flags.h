/* The tables of commands and flags, which both the parser and --help read. */
#ifndef NUMLIFT_CLI_OPTIONS_FLAGS_H
#define NUMLIFT_CLI_OPTIONS_FLAGS_H

#include "cli/options/options.h"

typedef enum {
    FLAG_RUN,
    FLAG_CALL,
    FLAG_MODULE,
    FLAG_SET,
    FLAG_TARGET,
    FLAG_SELECT,
    FLAG_IGNORE,
    FLAG_EXCLUDE,
    FLAG_FORCE_EXCLUDE,
    FLAG_STDIN_NAME,
    FLAG_ISOLATED,
    FLAG_CHECK_EVERY,
    FLAG_ASSUME,
    FLAG_COMPILE,
    FLAG_PORT,
    FLAG_HOST_RNG,
    FLAG_ON_HOST,
    FLAG_BRANCH,
    FLAG_IN_PLACE,
    FLAG_GPUS,
    FLAG_CPUS,
    FLAG_NODES,
    FLAG_LAUNCHER,
    FLAG_SIZE,
    FLAG_CAPABILITY,
    FLAG_GPU_MEMORY,
    FLAG_CUDA,
    FLAG_OS,
    FLAG_SAME_BITS,
    FLAG_HAVE,
    FLAG_PYTHON,
    FLAG_BACKEND,
    FLAG_RTOL,
    FLAG_ATOL,
    FLAG_TIMEOUT,
    FLAG_ISOLATION,
    FLAG_SHARE,
    FLAG_NO_NOISE,
    FLAG_SEEDS,
    FLAG_MAX_BIAS,
    FLAG_REPEAT,
    FLAG_SNAPSHOTS,
    FLAG_FORMAT,
    FLAG_REPORT,
    FLAG_FAIL_ON,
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
    bool is_setting; /* pyproject.toml may give it */
} Flag;

typedef struct {
    const char *name, *operands, *purpose;
    const char *formats; /* space-separated */
    const char *examples;
} CommandInfo;

const Flag *flag_info(FlagId id);
const CommandInfo *command_info(Command command);

#endif
