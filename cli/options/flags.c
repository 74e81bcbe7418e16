#include "cli/options/flags.h"

#define REWRITING "diff fix"
#define ANALYSING "check diff fix"
#define COMPARING "diff fix verify"
#define RUNNING "check diff fix verify"
#define EVERY "check diff fix verify explain env"

static const Flag FLAGS[FLAG_COUNT] = {
    [FLAG_RUN] = {"--run", NULL, NULL, RUNNING, NULL, "the given script or notebook itself", false},
    [FLAG_CALL] = {"--call", NULL, "EXPR", RUNNING, NULL,
                   "an expression in the given module; repeatable", false},
    [FLAG_MODULE] = {"--module", NULL, "FILE", "verify", NULL,
                     "for folders and revisions: the file for --run or --call", false},
    [FLAG_SET] = {"--set", NULL, "NAME=VALUE", RUNNING, NULL,
                  "override a constant, to shorten the RUN; repeatable", false},

    [FLAG_TARGET] = {"--target", NULL, "cupynumeric|cupy|numpy", ANALYSING, "What to look at",
                     "the runtime to aim at (default cupynumeric)", true},
    [FLAG_SELECT] = {"--select", NULL, "IDS", ANALYSING, NULL,
                     "only these recipes or rule codes, or ALL", true},
    [FLAG_IGNORE] = {"--ignore", NULL, "IDS", ANALYSING, NULL, "all but these", true},
    [FLAG_EXCLUDE] = {"--exclude", NULL, "PATTERN", ANALYSING, NULL,
                      "pass over these files, as in .gitignore; repeatable", true},
    [FLAG_FORCE_EXCLUDE] = {"--force-exclude", NULL, NULL, ANALYSING, NULL,
                            "exclude even the files that are given as PATHs", true},
    [FLAG_STDIN_NAME] = {"--stdin-filename", NULL, "FILE", "check", NULL,
                         "what to call standard input, which is the PATH -", false},
    [FLAG_ISOLATED] = {"--isolated", NULL, NULL, RUNNING, NULL,
                       "take no settings from pyproject.toml", false},

    [FLAG_CHECK_EVERY] = {"--check-every", NULL, "N", REWRITING, "What to rewrite",
                          "let loops test and print only every N passes", true},
    [FLAG_ASSUME] = {"--assume", NULL, NULL, REWRITING, NULL,
                     "also rewrite where a condition is unknown", false},
    [FLAG_COMPILE] = {"--compile", NULL, NULL, REWRITING, NULL,
                      "compile the hot loops that stay; the result needs Numba", true},
    [FLAG_PORT] = {"--port", NULL, NULL, REWRITING, NULL,
                   "also swap the import, and mend what the target lacks", false},
    [FLAG_HOST_RNG] = {"--host-rng", NULL, NULL, REWRITING, NULL,
                       "in a port, keep random draws on the host", true},
    [FLAG_ON_HOST] = {"--on-host", NULL, "NAMES", REWRITING, NULL,
                      "in a port, leave these calls, or ALL that the target lacks, to NumPy", true},

    [FLAG_BRANCH] = {"--branch", NULL, "NAME", "fix", "Where to write",
                     "the new branch (default numlift/<current branch>)", false},
    [FLAG_IN_PLACE] = {"--in-place", NULL, NULL, "fix", NULL,
                       "change the files themselves; needs no repository", false},

    [FLAG_GPUS] = {"--gpus", NULL, "1,2,4", RUNNING, "Hardware",
                   "numbers of GPUs to assess or verify at", true},
    [FLAG_CPUS] = {"--cpus", NULL, "1,2,4", RUNNING, NULL, "the same for cuPyNumeric on CPUs",
                   false},
    [FLAG_NODES] = {"--nodes", NULL, "N", RUNNING, NULL, "how many machines (default 1)", true},
    [FLAG_LAUNCHER] = {"--launcher", NULL, "CMD", COMPARING, NULL,
                       "have Legate start the nodes with mpirun, srun or the like", false},
    [FLAG_SIZE] = {"--size", NULL, "N", "check", NULL,
                   "elements in the hot arrays: 4e7, 40M or 4096x4096", true},
    [FLAG_CAPABILITY] = {"--compute-capability", NULL, "X", "check", NULL,
                         "of the GPUs, such as 9.0", true},
    [FLAG_GPU_MEMORY] = {"--gpu-memory", NULL, "GB", "check", NULL, "on each GPU", true},
    [FLAG_CUDA] = {"--cuda", NULL, "VERSION", "check", NULL,
                   "the CUDA that will be used, such as 13", true},
    [FLAG_OS] = {"--os", NULL, "linux|wsl2|windows|macos", "check", NULL,
                 "of the machine with the GPUs", true},
    [FLAG_SAME_BITS] = {"--bit-identical", NULL, NULL, "check", NULL,
                        "results must be identical at every number of GPUs", true},
    [FLAG_HAVE] = {"--have", NULL, "LIST", "check", NULL,
                   "which of input,benchmark,reference you have, or none", true},

    [FLAG_PYTHON] = {"--python", NULL, "PATH", RUNNING " env", "Running",
                     "for --run, --call and syntax checks (default python3)", false},
    [FLAG_BACKEND] = {"--backend", NULL, "numpy|cupy|cupynumeric", COMPARING, NULL,
                      "default numpy, or the target with --port, --gpus or --cpus", false},
    [FLAG_RTOL] = {"--rtol", NULL, "X", COMPARING, NULL,
                   "relative tolerance (default follows dtype and size)", true},
    [FLAG_ATOL] = {"--atol", NULL, "X", COMPARING, NULL, "absolute tolerance", true},
    [FLAG_TIMEOUT] = {"--timeout", NULL, "SECONDS", RUNNING, NULL, "the limit for each run", true},
    [FLAG_ISOLATION] = {"--isolation", NULL, "auto|overlay|landlock|copy", RUNNING, NULL,
                        "what keeps the RUN from your files (default the best there is)", false},
    [FLAG_SHARE] = {"--share", NULL, "PATH", RUNNING, NULL,
                    "let the RUN use this in place, and really change it; repeatable", false},
    [FLAG_NO_NOISE] = {"--no-noise", NULL, NULL, COMPARING, NULL,
                       "leave out the pair of runs with noise on the inputs", true},
    [FLAG_SEEDS] = {"--seeds", NULL, "N", COMPARING, NULL,
                    "the most seeds for comparing random results (default 24)", true},
    [FLAG_MAX_BIAS] = {"--max-bias", NULL, "X", COMPARING, NULL,
                       "the bias that those must rule out (default 0.01)", true},
    [FLAG_REPEAT] = {"--repeat", NULL, "N", COMPARING, NULL, "also time N runs of each side",
                     false},
    [FLAG_SNAPSHOTS] = {"--max-snapshots", NULL, "MB", COMPARING, NULL,
                        "disk for the arrays to compare (default 16000)", true},

    [FLAG_FORMAT] = {"--format", NULL, "text|json|markdown|junit|html|sarif|github", EVERY,
                     "Output", "default text; check, fix and verify have more than json", false},
    [FLAG_REPORT] = {"--report", NULL, "FILE.html", "check fix verify", NULL,
                     "also write the result as one self-contained page", false},
    [FLAG_FAIL_ON] = {"--fail-on", NULL, "verdict|findings", "check", NULL,
                      "what gives exit status 1 (default verdict)", true},
    [FLAG_COLOR] = {"--color", "--colour", "auto|always|never", EVERY, NULL,
                    "auto: on a terminal, unless NO_COLOR is set", false},
    [FLAG_VERBOSE] = {"--verbose", "-v", NULL, EVERY, NULL, "list everything, not the first few",
                      false},
    [FLAG_THREADS] = {"--threads", NULL, "N", ANALYSING, NULL,
                      "files to analyse at once (default all processors)", true},
    [FLAG_HELP] = {"--help", "-h", NULL, EVERY, NULL, "show this", false},
    [FLAG_VERSION] = {"--version", "-V", NULL, EVERY, NULL, "show the version", false},
};

static const CommandInfo COMMANDS[COMMAND_COUNT] = {
    [COMMAND_CHECK] = {"check", "[PATH...] [RUN]",
                       "Say what will not scale on a GPU, and whether to port at all.",
                       "text json markdown html sarif github",
                       "  numlift check\n"
                       "  numlift check --gpus 1,8 --size 4096x4096 -- python sim.py\n"},
    [COMMAND_DIFF] = {"diff", "[PATH...] [RUN]",
                      "Print the rewrites as a patch that `git apply` takes. Changes nothing.",
                      "text json",
                      "  numlift diff\n"
                      "  numlift diff solver.py --call 'solve(64, 100)' > faster.patch\n"},
    [COMMAND_FIX] = {"fix", "[PATH...] [RUN]",
                     "Commit the rewrites to a new branch, one commit for each recipe.",
                     "text json markdown",
                     "  numlift fix -- python sim.py\n"
                     "  numlift fix --in-place --select ALL -- pytest -q\n"
                     "  numlift fix --port --target cupynumeric -- python sim.py\n"},
    [COMMAND_VERIFY] = {"verify", "BEFORE AFTER RUN",
                        "Compare two files, folders or git revisions (. is the work tree).",
                        "text json markdown junit",
                        "  numlift verify old.py new.py --call 'solve(64, 100)'\n"
                        "  numlift verify main . --cpus 1,2,4 -- python sim.py\n"},
    [COMMAND_EXPLAIN] = {"explain", "[ID]", "Describe a rule or recipe, or list them all.",
                         "text json markdown", "  numlift explain R201\n"},
    [COMMAND_ENV] = {"env", "", "Show the interpreters, runtimes and GPUs that numlift can use.",
                     "text json", "  numlift env --python .venv/bin/python\n"},
};

const Flag *flag_info(FlagId id)
{
    return &FLAGS[id];
}

const CommandInfo *command_info(Command command)
{
    return &COMMANDS[command];
}
