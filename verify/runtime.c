#include "verify/runtime.h"

#include "base/files.h"
#include "rewrite/library/cuda.h"
#include "verify/runner.h"

#include <stdlib.h>
#include <unistd.h>

static const char *const PACKAGES[] = {
    [TARGET_CUPYNUMERIC] = "cupynumeric", [TARGET_CUPY] = "cupy", [TARGET_NUMPY] = "numpy"};

const char *backend_package(Target backend)
{
    return PACKAGES[backend];
}

static Runtime runtime_of(Arena *arena, const json_t *answer, Target backend)
{
    const json_t *object = json_object_get(json_object_get(answer, "runtimes"), PACKAGES[backend]);

    return (Runtime){.problem = field_text(arena, object, "problem"),
                     .version = field_text(arena, object, "version"),
                     .python = field_text(arena, answer, "python"),
                     .installed = field_is_true(object, "installed"),
                     .gpus = (int)field_number(object, "gpus"),
                     .stand_in = field_is_true(object, "stand_in"),
                     .settings = field_texts(arena, object, "settings")};
}

/* By package, and then by the major version of CUDA. */
static json_t *oldest_capabilities(Arena *arena)
{
    json_t *all = json_object();

    for (Target target = 0; target < TARGET_NUMPY; target++) {
        json_t *by_cuda = json_object();
        for (int cuda = OLDEST_CUDA; cuda <= NEWEST_CUDA; cuda++)
            (void)json_object_set_new(by_cuda, text_format(arena, "%d", cuda),
                                      json_real(oldest_capability(target, cuda)));
        (void)json_object_set_new(all, PACKAGES[target], by_cuda);
    }
    return all;
}

/* `names` is taken over. `ranks` is from launcher_describe_ranks, or NULL for this machine. */
static json_t *ask(Verifier *verifier, json_t *names, const char *ranks, Error *error)
{
    const RunOptions *options = &verifier->options;
    json_t *counts = json_array();

    vec_each(count, options->counts)
        (void)json_array_append_new(counts, json_integer(*count));
    json_t *request = json_pack(
        "{s:o, s:o, s:b, s:b, s:o, s:o}", "names", names, "counts", counts, "on_cpus",
        options->counts.count && !options->on_gpus, "is_launched", options->launcher != NULL,
        "ranks", json_of_text(ranks), "oldest_capabilities", oldest_capabilities(verifier->arena));
    return runner_ask(verifier, "runtime", json_pooled(verifier->pool, request), error);
}

static bool probe(Verifier *verifier, Target backend, const char *ranks, Runtime *out, Error *error)
{
    void (*progress)(const RunProgress *) = verifier->options.progress;

    if (!runner_find_python(verifier, error))
        return false;
    if (progress)
        progress(&(RunProgress){
            .activity = text_format(verifier->arena, "starting %s", runtime_name(backend))});
    const json_t *answer = ask(verifier, json_pack("[s]", PACKAGES[backend]), ranks, error);
    if (progress)
        progress(NULL);
    *out = runtime_of(verifier->arena, answer, backend);
    return answer != NULL;
}

/* Its runs would be alike at every count, and so pass any rule. */
static bool check_cupy_counts(const RunOptions *options, Error *error)
{
    vec_each(count, options->counts)
        if (*count > 1)
            return fail(error, "CuPy does not split arrays between GPUs, so it has no other count "
                               "to check: give --gpus 1, or use cuPyNumeric");
    return true;
}

/* The GPUs that count are those of the ranks, and not of the machine that submits them. */
static bool probe_ranks(Verifier *verifier, Error *error)
{
    Arena *arena = verifier->arena;
    Runtime *runtime = &verifier->runtime;
    const char *script = path_join(arena, verifier->scratch, "probe/numlift_probe/hardware.py");
    const char *ranks = launcher_describe_ranks(arena, &verifier->options, runtime, script, error);

    return ranks && probe(verifier, TARGET_CUPYNUMERIC, ranks, runtime, error) &&
           launcher_check(arena, &verifier->options, runtime, error);
}

/* `pytest` comes from elsewhere on PATH if the active environment lacks it. */
static bool fail_to_start(const Verifier *verifier, Error *error)
{
    const Runtime *runtime = &verifier->runtime;
    const char *name = runtime_name(verifier->options.backend);
    const char *active = getenv("VIRTUAL_ENV") ? getenv("VIRTUAL_ENV") : getenv("CONDA_PREFIX");
    StringList command = verifier->options.command;

    if (runtime->installed || !active || !command.count || strchr(command.items[0], '/') ||
        !runtime->python || path_contains(active, runtime->python) ||
        access(text_format(verifier->arena, "%s/bin/%s", active, command.items[0]), X_OK) == 0)
        return fail(error,
                    "the backend %s will not start under %s: %s. `numlift env` shows what does",
                    name, runtime->python, runtime->problem);
    return fail(error,
                "the backend %s will not start under %s: it is not installed. The RUN uses that "
                "Python because the active environment, %s, has no `%s`: install it there",
                name, runtime->python, active, command.items[0]);
}

bool runtime_require(Verifier *verifier, Error *error)
{
    Target backend = verifier->options.backend;
    const Runtime *runtime = &verifier->runtime;

    if (backend == TARGET_NUMPY)
        return true;
    if (!probe(verifier, backend, NULL, &verifier->runtime, error))
        return false;
    verifier->emulates = runtime->problem && backend == TARGET_CUPYNUMERIC &&
                         verifier->options.may_emulate && !verifier->options.launcher;
    if (verifier->emulates)
        verifier->options.backend = TARGET_NUMPY;
    if (!runtime->problem && backend == TARGET_CUPY)
        return check_cupy_counts(&verifier->options, error);
    if (!runtime->problem && verifier->options.launcher)
        return probe_ranks(verifier, error);
    return !runtime->problem || verifier->emulates || fail_to_start(verifier, error);
}

bool verifier_require_numba(Verifier *self, Error *error)
{
    if (!runner_find_python(self, error))
        return false;
    const json_t *answer =
        runner_ask(self, "compiler", json_pooled(self->pool, json_object()), error);
    const char *problem = field_text(self->arena, answer, "problem");

    if (problem)
        return fail(error, "--compile needs Numba, which %s cannot use: %s",
                    field_text(self->arena, answer, "python"), problem);
    return answer != NULL;
}

bool runtime_probe(Arena *arena, const RunOptions *run, Target backend, Runtime *out, Error *error)
{
    Verifier *verifier = runner_open(arena, "/", (Overlay){0}, run, error);

    if (!verifier)
        return false;
    /* Only a verifier that knows the project may run it to learn its interpreter. */
    verifier->knows_python = true;
    bool probed = probe(verifier, backend, NULL, out, error);
    verifier_close(verifier);
    return probed;
}

static void read_machine(Arena *arena, const json_t *answer, Machine *out)
{
    const json_t *gpus = json_object_get(answer, "gpus");

    *out = (Machine){.python = field_text(arena, answer, "python"),
                     .python_version = field_text(arena, answer, "python_version")};
    for (size_t i = 0; i < BACKEND_COUNT; i++)
        out->runtimes[i] = runtime_of(arena, answer, (Target)i);
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *gpu = json_array_get(gpus, i);
        vec_push(arena, &out->gpus,
                 (Gpu){field_text(arena, gpu, "name"), field_text(arena, gpu, "compute_capability"),
                       field_number(gpu, "memory_bytes")});
    }
}

bool machine_probe(Arena *arena, const RunOptions *run, Machine *out, Error *error)
{
    Verifier *verifier = runner_open(arena, "/", (Overlay){0}, run, error);

    if (!verifier)
        return false;
    const json_t *answer =
        ask(verifier, json_pack("[s,s,s]", PACKAGES[0], PACKAGES[1], PACKAGES[2]), NULL, error);
    read_machine(arena, answer, out);
    verifier_close(verifier);
    return answer != NULL;
}
