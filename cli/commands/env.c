/* numlift env: which backends an interpreter can really start, and the GPUs here. */
#include "base/files.h"
#include "cli/commands/commands.h"
#include "cli/reports/rewrite/report.h"
#include "cli/reports/terminal.h"
#include "kernels/plugin.h"
#include "rewrite/library/target.h"
#include "verify/runtime.h"

#include <string.h>
#include <unistd.h>

static const Target ORDER[] = {TARGET_NUMPY, TARGET_CUPYNUMERIC, TARGET_CUPY};

typedef struct {
    Arena *arena;
    Machine machine;
    PluginStatus plugin;
    StringList others; /* the interpreters of environments in this folder */
} Environment;

/* They are only named: one that came with a project is the project's code, which needs a RUN. */
static StringList interpreters_here(Arena *arena, const char *tried)
{
    StringList names = folder_names(arena, "."), found = {0};
    const char *known = path_real(arena, path_folder(arena, tried));

    vec_each(name, names) {
        const char *python = path_join(arena, *name, "bin/python");
        if (access(python, X_OK) == 0 &&
            !text_equal(path_real(arena, path_folder(arena, python)), known))
            vec_push(arena, &found, python);
    }
    return found;
}

static const char *status_of(const Runtime *runtime)
{
    if (!runtime->installed)
        return "not installed";
    return runtime->problem ? "will not start" : "works";
}

static const char *detail_of(Arena *arena, const Runtime *runtime)
{
    if (runtime->problem && !runtime->installed)
        return runtime->problem + strcspn(runtime->problem, "`");
    if (runtime->problem)
        return runtime->problem;
    if (runtime->stand_in)
        return "on a stand-in device";
    return runtime->gpus ? text_format(arena, "on %s", counted(arena, (size_t)runtime->gpus, "GPU"))
                         : "on the CPU";
}

static void print_runtime(Arena *arena, Target backend, const Runtime *runtime)
{
    Style style = runtime->installed ? STYLE_BAD : STYLE_DIM;

    terminal_print(stdout, STYLE_PLAIN, "  %-13s%-10s ", runtime_name(backend),
                   runtime->version ? runtime->version : "");
    terminal_print(stdout, runtime->problem ? style : STYLE_GOOD, "%s", status_of(runtime));
    terminal_print(stdout, STYLE_PLAIN, "%s %s\n", runtime->problem ? ":" : "",
                   detail_of(arena, runtime));
}

static void print_heading(const char *heading, const char *text)
{
    terminal_print(stdout, STYLE_BOLD, "%s:", heading);
    terminal_print(stdout, STYLE_PLAIN, "%s%s\n", *text ? " " : "", text);
}

static void print_text(const Environment *self)
{
    Arena *arena = self->arena;
    const Machine *machine = &self->machine;

    print_heading(text_format(arena, "Python %s", machine->python_version), machine->python);
    for (size_t i = 0; i < COUNT_OF(ORDER); i++)
        print_runtime(arena, ORDER[i], &machine->runtimes[ORDER[i]]);
    print_heading("GPUs", machine->gpus.count ? "" : "none that nvidia-smi shows");
    vec_each(gpu, machine->gpus)
        terminal_print(stdout, STYLE_PLAIN, "  %s, %s, compute capability %s\n", gpu->name,
                       gpu->memory_bytes > 0
                           ? text_format(arena, "%.0f GB", gpu->memory_bytes / 1e9)
                           : "shared memory",
                       gpu->compute_capability);
    print_heading(
        "CUDA plug-in",
        self->plugin.problem
            ? self->plugin.problem
            : text_format(arena, "works on %s", counted(arena, (size_t)self->plugin.gpus, "GPU")));
    if (self->others.count)
        print_heading("Other interpreters here", "");
    vec_each(python, self->others)
        terminal_print(stdout, STYLE_PLACE, "  numlift env --python %s\n",
                       shell_quote(arena, *python));
}

static json_t *backends_of(const Machine *machine)
{
    json_t *array = json_array();

    for (size_t i = 0; i < COUNT_OF(ORDER); i++) {
        const Runtime *runtime = &machine->runtimes[ORDER[i]];
        (void)json_array_append_new(array, json_pack("{s:s, s:b, s:b, s:o, s:i, s:o}", "name",
                                                     target_name(ORDER[i]), "installed",
                                                     runtime->installed, "works", !runtime->problem,
                                                     "version", json_of_text(runtime->version),
                                                     "gpus", runtime->problem ? 0 : runtime->gpus,
                                                     "problem", json_of_text(runtime->problem)));
    }
    return array;
}

static json_t *gpus_of(const Machine *machine)
{
    json_t *array = json_array();

    vec_each(gpu, machine->gpus)
        (void)json_array_append_new(
            array, json_pack("{s:s, s:o, s:s}", "name", gpu->name, "memory_bytes",
                             gpu->memory_bytes > 0 ? json_integer((json_int_t)gpu->memory_bytes)
                                                   : json_null(),
                             "compute_capability", gpu->compute_capability));
    return array;
}

static void print_json(const Environment *self)
{
    const Machine *machine = &self->machine;
    json_t *result = terminal_json_result();
    json_t *plugin = json_pack("{s:o, s:b, s:i, s:o}", "path", json_of_text(self->plugin.path),
                               "works", !self->plugin.problem, "gpus", self->plugin.gpus, "problem",
                               json_of_text(self->plugin.problem));

    (void)json_object_update_new(
        result, json_pack("{s:{s:s, s:s}, s:o, s:o, s:o, s:o}", "python", "path", machine->python,
                          "version", machine->python_version, "backends", backends_of(machine),
                          "gpus", gpus_of(machine), "cuda_plugin", plugin, "other_interpreters",
                          json_of_list(self->others)));
    terminal_print_json(result);
}

int command_env(Arena *arena, const Options *options)
{
    Environment environment = {.arena = arena};
    RunOptions run = options->run;
    Error error;

    run.progress = terminal_progress;
    if (!machine_probe(arena, &run, &environment.machine, &error))
        return terminal_fail(&error);
    environment.plugin = plugin_status(arena);
    environment.others = interpreters_here(arena, environment.machine.python);
    if (options->format == FORMAT_JSON)
        print_json(&environment);
    else
        print_text(&environment);
    return STATUS_DONE;
}
