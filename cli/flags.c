#include "cli/flags.h"

#define REWRITING "diff fix"
#define EVERY "diff fix verify"

static const Flag FLAGS[FLAG_COUNT] = {
    [FLAG_RUN] = {"--run", NULL, NULL, EVERY, NULL, "the given script itself"},
    [FLAG_CALL] = {"--call", NULL, "EXPR", EVERY, NULL,
                   "an expression in the given module; repeatable"},
    [FLAG_MODULE] = {"--module", NULL, "FILE", "verify", NULL,
                     "for folders and revisions: the file for --run or --call"},
    [FLAG_SET] = {"--set", NULL, "NAME=VALUE", EVERY, NULL,
                  "override a constant, to shorten the RUN; repeatable"},

    [FLAG_TARGET] = {"--target", NULL, "cupynumeric|cupy|numpy", REWRITING, "What to rewrite",
                     "the runtime to aim at (default cupynumeric)"},
    [FLAG_SELECT] = {"--select", NULL, "IDS", REWRITING, NULL,
                     "only these recipes or rule codes, or ALL"},
    [FLAG_IGNORE] = {"--ignore", NULL, "IDS", REWRITING, NULL, "all but these"},
    [FLAG_CHECK_EVERY] = {"--check-every", NULL, "N", REWRITING, NULL,
                          "let loops test and print only every N passes"},
    [FLAG_ASSUME] = {"--assume", NULL, NULL, REWRITING, NULL,
                     "also rewrite where a condition is unknown"},

    [FLAG_BRANCH] = {"--branch", NULL, "NAME", "fix", "Where to write",
                     "the new branch (default numlift/<current branch>)"},
    [FLAG_IN_PLACE] = {"--in-place", NULL, NULL, "fix", NULL,
                       "change the files themselves; needs no repository"},

    [FLAG_PYTHON] = {"--python", NULL, "PATH", EVERY, "Verification",
                     "for --run, --call and syntax checks (default python3)"},
    [FLAG_BACKEND] = {"--backend", NULL, "numpy|cupy|cupynumeric", EVERY, NULL,
                      "where to verify; this version has only numpy"},
    [FLAG_RTOL] = {"--rtol", NULL, "X", EVERY, NULL,
                   "relative tolerance (default follows dtype and size)"},
    [FLAG_ATOL] = {"--atol", NULL, "X", EVERY, NULL, "absolute tolerance"},
    [FLAG_TIMEOUT] = {"--timeout", NULL, "SECONDS", EVERY, NULL, "the limit for each run"},
    [FLAG_NO_NOISE] = {"--no-noise", NULL, NULL, EVERY, NULL,
                       "leave out the pair of runs with noise on the inputs"},
    [FLAG_REPEAT] = {"--repeat", NULL, "N", EVERY, NULL, "also time N runs of each side"},
    [FLAG_SNAPSHOTS] = {"--max-snapshots", NULL, "MB", EVERY, NULL,
                        "disk for the arrays to compare (default 16000)"},

    [FLAG_FORMAT] = {"--format", NULL, "text|json|markdown|junit", EVERY, "Output",
                     "default text; the last two are for verify"},
    [FLAG_REPORT] = {"--report", NULL, "FILE.html", "verify", NULL,
                     "also write the result as one self-contained page"},
    [FLAG_COLOR] = {"--color", "--colour", "auto|always|never", EVERY, NULL,
                    "auto: on a terminal, unless NO_COLOR is set"},
    [FLAG_VERBOSE] = {"--verbose", "-v", NULL, EVERY, NULL, "list everything, not the first few"},
    [FLAG_THREADS] = {"--threads", NULL, "N", REWRITING, NULL,
                      "files to analyse at once (default all processors)"},
    [FLAG_HELP] = {"--help", "-h", NULL, EVERY, NULL, "show this"},
    [FLAG_VERSION] = {"--version", "-V", NULL, EVERY, NULL, "show the version"},
};

const Flag *flag_info(FlagId id)
{
    return &FLAGS[id];
}
