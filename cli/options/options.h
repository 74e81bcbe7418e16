/* The command line, parsed and checked. Nothing here touches the project. */
#ifndef NUMLIFT_CLI_OPTIONS_OPTIONS_H
#define NUMLIFT_CLI_OPTIONS_OPTIONS_H

#include "base/shell.h"
#include "verify/verify.h"

typedef enum {
    STATUS_DONE = 0,      /* or equivalent */
    STATUS_DIFFERENT = 1, /* `verify` found a difference */
    STATUS_NOT_READY = 1, /* or `check` has another verdict than READY */
    STATUS_PORT_FAILED = 1,
    STATUS_BAD_INPUT = 2,    /* bad usage, bad input, or a backend that will not start */
    STATUS_INCONCLUSIVE = 3, /* `verify` could not tell */
    STATUS_PORT_UNFINISHED = 3,
} Status;

typedef enum {
    COMMAND_NONE,
    COMMAND_CHECK,
    COMMAND_DIFF,
    COMMAND_FIX,
    COMMAND_VERIFY,
    COMMAND_EXPLAIN,
    COMMAND_ENV,
    COMMAND_COUNT,
} Command;

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_JUNIT,
    FORMAT_HTML,
    FORMAT_SARIF,
    FORMAT_GITHUB,
} Format;

typedef enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } ColorChoice;

/* The "schema" of every JSON result. Fields may be added under it; none is changed or removed. */
enum { JSON_SCHEMA = 1 };

/* A flag and its value, among the arguments. */
typedef struct {
    int id; /* a FlagId */
    const char *const *words;
    size_t count;
} TypedFlag;

typedef struct {
    Command command; /* COMMAND_NONE only with `help` or `version` */
    bool help, version;
    StringList arguments; /* all of them, as typed */
    Vec(TypedFlag) typed_flags;
    StringList paths; /* as typed; for `verify`, exactly BEFORE and AFTER */

    Target target;
    uint32_t recipes;                         /* as in PlanOptions */
    bool chose_recipes;                       /* with --select or --ignore */
    StringList selected_rules, ignored_rules; /* for selection_rules */
    int check_every;
    bool assume;
    bool compile; /* the flag; `recipes` says what came of it */
    bool port, host_rng;
    StringList on_host; /* calls that a port may leave to NumPy, or "ALL" */
    const char *config; /* the pyproject.toml that gave settings, or NULL */
    bool isolated;
    StringList configured_exclude; /* from its folder */
    StringList exclude;            /* patterns, as in .gitignore */
    bool force_exclude;            /* the patterns also hold for files given as PATHs */
    const char *stdin_name;        /* what to call the PATH `-`; or NULL */

    /* What `check` cannot see; 0 where not given. The numbers of GPUs are in `run`. */
    double size; /* elements of the hot arrays */
    int nodes;
    double compute_capability;
    double gpu_memory;    /* bytes, on each */
    int cuda_version;     /* the major one */
    const char *os;       /* "linux", "wsl2", "windows" or "macos" */
    StringList have;      /* of "input", "benchmark", "reference" and "none" */
    bool needs_same_bits; /* at every number of GPUs */

    const char *branch; /* NULL for the default */
    bool in_place;

    /* `module` is left for the command to set. `python` is never NULL, and holds no relative path.
     * `verify` always has a RUN. */
    RunOptions run;
    /* NUMLIFT_TEST_SKIP_VERIFICATION=1 lets tests see what the analysis decides by itself. */
    bool skip_verification;

    bool chose_backend; /* with --backend, and not by default */

    const char *module; /* --module, as typed; or NULL */

    Format format;
    const char *report;     /* the page to write, or NULL */
    bool fails_on_findings; /* and not on the verdict */
    ColorChoice color;
    bool verbose;
    size_t threads; /* 0 for one on each processor */

    StringList notes; /* what was accepted but has no effect, for the user to read */
} Options;

/* `arguments` leaves out the program's name. `out->format` and `out->color` are set even when
 * this fails, if the arguments say, so that the failure can be reported in kind. */
bool options_parse(Arena *arena, StringList arguments, Options *out, Error *error);
/* The same with the settings of `config`, which may be NULL, wherever the PATHs are. */
bool options_parse_under(Arena *arena, StringList arguments, const char *config, Options *out,
                         Error *error);
/* The nearest pyproject.toml with [tool.numlift], from an absolute folder up to the top of its
 * repository. `path` is NULL if there is none. */
bool config_find(Arena *arena, const char *folder, const char **path, Error *error);

const char *command_name(Command command);
const char *target_name(Target target);
/* The RUN in a few words that a shell would take: "python sim.py", "sim.py --call 'f(2)'". */
const char *run_description(Arena *arena, const RunOptions *run);
/* For a sentence, with the constants that it overrides: "`python sim.py` and steps=10". */
const char *run_with_settings(Arena *arena, const RunOptions *run);

#endif
