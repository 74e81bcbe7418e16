#include "verify/placement.h"

#include "base/process.h"
#include "verify/output.h"

#include <string.h>

static const char *count_flags(Arena *arena, const Placement *self, const Runtime *runtime)
{
    if (!self->processors)
        return "";
    if (self->on_gpus && self->processors <= runtime->gpus)
        return text_format(arena, " --gpus %d", self->processors);
    /* With no driver, Legate refuses even `--gpus 0`. */
    return text_format(arena, " --cpus %d%s", self->processors, runtime->gpus ? " --gpus 0" : "");
}

void placement_environment(Arena *arena, const Placement *self, const Runtime *runtime,
                           StringList *environment)
{
    /* For a port's backend module. On NumPy as written, the user's own setting holds. */
    if (self->backend != TARGET_NUMPY || !self->as_written)
        vec_push(arena, environment,
                 text_format(arena, "ARRAY_BACKEND=%s",
                             backend_package(self->emulated ? TARGET_CUPYNUMERIC : self->backend)));
    if (self->backend == TARGET_NUMPY)
        return;
    vec_each(setting, runtime->settings) {
        bool is_config = text_starts_with(*setting, "LEGATE_CONFIG=");
        vec_push(arena, environment,
                 text_format(arena, "%s%s", *setting,
                             is_config ? count_flags(arena, self, runtime) : ""));
    }
}

StringList launcher_command(Arena *arena, const RunOptions *options, const Runtime *runtime,
                            StringList command, StringList *environment)
{
    StringList words = {0}, kept = {0};

    vec_push(arena, &words, runtime->python);
    vec_push(arena, &words, "-c");
    vec_push(arena, &words, "from legate.driver import main; raise SystemExit(main())");
    text_split(arena,
               text_format(arena, "--nodes %d --launcher %s --run-mode exec env",
                           options->nodes ? options->nodes : 1, options->launcher),
               " ", &words);
    vec_each(setting, *environment) {
        bool is_legates = text_starts_with(*setting, "LEGATE_") || !strchr(*setting, '=');
        vec_push(arena, is_legates ? &kept : &words, *setting);
    }
    vec_each(word, command)
        vec_push(arena, &words, *word);
    *environment = kept;
    return words;
}

/* Runs Python on every rank, and gives what they printed, unless that lacks `expected`. */
static const char *launch(Arena *arena, const RunOptions *options, const Runtime *runtime,
                          StringList arguments, const char *expected, Error *error)
{
    Placement placement = {.backend = TARGET_CUPYNUMERIC};
    /* With no limit of our own, since a scheduler may keep the job waiting. */
    Process process = {.timeout = options->timeout};
    ProcessResult result;
    StringList command = {0};

    vec_push(arena, &command, runtime->python);
    vec_each(argument, arguments)
        vec_push(arena, &command, *argument);
    placement_environment(arena, &placement, runtime, &process.environment);
    process.argv = launcher_command(arena, options, runtime, command, &process.environment);
    if (!process_run(arena, &process, &result, error))
        return NULL;
    if (!result.status && strstr(result.out.data, expected))
        return result.out.data;
    if (strstr(result.err.data, "not built with networking"))
        error_set(error,
                  "--launcher: this build of Legate has no networking, so it runs one rank only. "
                  "Install one that has, such as nvidia-cupynumeric 26.1");
    else
        error_set(error,
                  "cuPyNumeric will not start through `--launcher %s`%s. The output ends:\n%s",
                  options->launcher, result.timed_out ? " within --timeout" : "",
                  output_last_lines(arena, result.err.size ? result.err.data : result.out.data));
    return NULL;
}

const char *launcher_describe_ranks(Arena *arena, const RunOptions *options, const Runtime *runtime,
                                    const char *script, Error *error)
{
    StringList arguments = {0};

    vec_push(arena, &arguments, "-IB");
    vec_push(arena, &arguments, script);
    return launch(arena, options, runtime, arguments, "numlift hardware", error);
}

bool launcher_check(Arena *arena, const RunOptions *options, const Runtime *runtime, Error *error)
{
    static const char TRIAL[] = "import cupynumeric; print(f'sum {cupynumeric.arange(8).sum()}')";
    StringList arguments = {0};

    if (options->on_gpus && !runtime->gpus && text_starts_with(options->launcher, "srun"))
        return fail(error,
                    "--gpus: the ranks that srun starts see no GPU, and Slurm gives none unless it "
                    "is asked. Run numlift in an allocation that has some, or give "
                    "--launcher 'srun --launcher-extra=--gpus-per-node=%d'",
                    (int)options->counts.items[options->counts.count - 1]);
    vec_push(arena, &arguments, "-c");
    vec_push(arena, &arguments, TRIAL);
    return launch(arena, options, runtime, arguments, "sum 28", error) != NULL;
}
