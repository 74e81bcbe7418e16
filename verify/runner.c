#include "verify/runner.h"

#include "base/files.h"
#include "base/process.h"
#include "kernels/plugin.h"
#include "verify/account.h"
#include "verify/draw_service.h"
#include "verify/notebooks.h"
#include "verify/output.h"
#include "verify/scratch.h"
#include "verify/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OUTPUT_LIMIT_MB = 64 };

/* One run in the making. Its arena is the view's. */
typedef struct {
    Verifier *verifier;
    const RunRequest *request;
    Version version; /* with its notebooks as scripts */
    Placement placement;
    View view;
    Run *run;
    Error *error;
} Launch;

static const char *in_folder(const Launch *self, const char *name)
{
    return path_join(self->view.arena, self->run->folder, name);
}

static bool is_launched(const Launch *self)
{
    return self->verifier->options.launcher && self->placement.backend == TARGET_CUPYNUMERIC;
}

static bool write_plan(const Launch *self)
{
    const Verifier *verifier = self->verifier;
    const RunRequest *request = self->request;
    json_t *plan = json_pack(
        "{s:s, s:s, s:s, s:[s,s], s:s?, s:s?, s:s?, s:o, s:o, s:b, s:s?, s:f, s:O?}", "scratch",
        verifier->scratch, "view", self->view.top, "project",
        view_path(&self->view, verifier->root), "roots", verifier->root, verifier->original.folder,
        "alias", verifier->alias, "aliased", verifier->aliased, "module", verifier->options.module,
        "calls", json_of_list(verifier->options.calls), "settings",
        json_of_list(verifier->options.settings), "wild_clocks", request->wild_clocks, "partner",
        request->partner ? request->partner->folder : NULL, "array_budget", verifier->array_budget,
        "probes", request->probes);
    (void)json_object_update_new(plan, json_pack("{s:s, s:b, s:b, s:b, s:O?}", "backend",
                                                 backend_package(self->placement.backend),
                                                 "redirected", !self->placement.as_written,
                                                 "rounds", request->other_rounding, "launched",
                                                 is_launched(self), "draws", request->draws));
    (void)json_object_update_new(
        plan, json_pack("{s:i, s:[s,s]}", "emulated_gpus",
                        self->placement.emulated ? self->placement.processors : 0, "draw_service",
                        text_format(self->view.arena, "/proc/%d/exe", (int)getpid()),
                        DRAW_SERVICE_COMMAND));
    /* cuPyNumeric hands out only host memory. */
    const char *plugin =
        self->placement.backend == TARGET_CUPY ? plugin_path(self->view.arena) : NULL;
    (void)json_object_set_new(plan, "cuda_plugin", plugin ? json_of_text(plugin) : json_null());
    const char *text = json_text(self->view.arena, plan);

    if (!plan)
        return fail(self->error, "the path %s is not UTF-8: rename it", verifier->root);
    json_decref(plan);
    return file_write(in_folder(self, "plan.json"), bytes_of(text), self->error);
}

static StringList command_line(const Launch *self, const char *cwd)
{
    const RunOptions *options = &self->verifier->options;
    Arena *arena = self->view.arena;
    StringList words = {0};

    vec_each(word, options->command)
        vec_push(arena, &words, *word);
    if (words.count) {
        /* Two folders that are compared need not hold the environment that runs them. */
        const char *program = words.items[0], *here = path_real(arena, ".");
        if (here && strchr(program, '/') && access(path_join(arena, cwd, program), F_OK) != 0)
            words.items[0] = access(program, F_OK) == 0 ? path_join(arena, here, program) : program;
        return words;
    }
    vec_push(arena, &words, options->python);
    if (options->kind == RUN_CALL) {
        vec_push(arena, &words, "-c");
        vec_push(arena, &words, "from numlift_probe.inside.call import main; main()");
    } else {
        vec_push(arena, &words,
                 view_path(&self->view, path_join(arena, self->verifier->root, options->module)));
    }
    return words;
}

static StringList environment(const Launch *self, const char *cwd)
{
    static const char *const FIXED[] = {"MPLBACKEND=agg",      "DISPLAY",
                                        "WAYLAND_DISPLAY",     "NUMLIFT_PARENT",
                                        "PYTEST_CURRENT_TEST", "SOURCE_DATE_EPOCH=1000000000"};
    Arena *arena = self->view.arena;
    const char *scratch = self->verifier->scratch, *path = getenv("PYTHONPATH");
    const char *hash_seed = getenv("PYTHONHASHSEED");
    StringList settings = {0};

    for (size_t i = 0; i < COUNT_OF(FIXED); i++)
        vec_push(arena, &settings, FIXED[i]);
    vec_push(arena, &settings, text_format(arena, "NUMLIFT_PLAN=%s", in_folder(self, "plan.json")));
    vec_push(arena, &settings,
             text_format(arena, "PYTHONPATH=%s/probe%s%s", scratch, path && *path ? ":" : "",
                         path ? path : ""));
    vec_push(arena, &settings, text_format(arena, "TMPDIR=%s/tmp", scratch));
    vec_push(arena, &settings, text_format(arena, "PWD=%s", cwd));
    if (!hash_seed || !*hash_seed || text_equal(hash_seed, "random"))
        vec_push(arena, &settings, "PYTHONHASHSEED=0");
    /* Moves every field of a date that the probe cannot reach, as in datetime.now(). */
    if (self->request->wild_clocks)
        vec_push(arena, &settings, "TZ=WILD-23:37:29");
    placement_environment(arena, &self->placement, &self->verifier->runtime, &settings);
    return settings;
}

static void tick(double seconds, void *data)
{
    const Launch *self = data;

    if (self->verifier->options.progress)
        self->verifier->options.progress(self->request->activity, seconds);
}

static const char *failure_of(Arena *arena, const Process *process, const ProcessResult *result)
{
    if (result->flooded)
        return text_format(arena, "was stopped after printing more than %d MB", OUTPUT_LIMIT_MB);
    if (result->timed_out)
        return text_format(arena, "did not end within %.3g s (--timeout sets the limit)",
                           process->timeout);
    if (result->signal)
        return text_format(arena, "was ended by signal %d (%s)", result->signal,
                           strsignal(result->signal));
    return result->status ? text_format(arena, "failed with exit status %d", result->status) : NULL;
}

static bool check_settings(const Launch *self, StringList applied)
{
    vec_each(setting, self->verifier->options.settings) {
        const char *name = text_slice(self->view.arena, *setting, strcspn(*setting, "="));
        if (!list_contains(applied, name))
            return fail(self->error,
                        "--set %s: when %s, nothing assigned to `%s` at module level or in main(). "
                        "For another function's, write FUNCTION.NAME=VALUE",
                        *setting, self->request->activity, name);
    }
    return true;
}

static void note_once(Verifier *verifier, const char *note)
{
    if (!list_contains(verifier->notes, note))
        vec_push(verifier->arena, &verifier->notes, note);
}

static void note_other_copy(Verifier *verifier, const json_t *event)
{
    Arena *arena = verifier->arena;

    note_once(verifier,
              text_format(arena,
                          "the RUN imported the installed copy %s, and not the project's %s: "
                          "install the project with `pip install -e .`",
                          field_text(arena, event, "installed"), field_text(arena, event, "own")));
}

static bool read_events(const Launch *self)
{
    Verifier *verifier = self->verifier;
    Arena *arena = verifier->arena;
    Run *run = self->run;
    json_t *events = json_read_lines(in_folder(self, "events.jsonl"));
    StringList applied = {0};
    double peak = 0, probing = 0;
    bool started = false;

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const char *kind = json_string_value(json_object_get(event, "event"));
        const char *numpy = field_text(arena, event, "numpy");
        account_read_event(arena, event, run);
        run->had_noise |= text_equal(kind, "noise");
        run->ran_tests |= text_equal(kind, "tests");
        started |= text_equal(kind, "started");
        if (text_equal(kind, "other copy"))
            note_other_copy(verifier, event);
        if (text_equal(kind, "set"))
            vec_push(arena, &applied, field_text(arena, event, "name"));
        peak = fmax(peak, field_number(event, "peak_bytes"));
        probing = fmax(probing, field_number(event, "probe_seconds"));
        run->numpy = numpy ? numpy : run->numpy;
        if (field_text(arena, event, "python"))
            verifier->python = field_text(arena, event, "python");
    }
    json_decref(events);
    if (!started && !run->failure)
        note_once(verifier, "the RUN was not watched: it must start Python 3.10 or later, without "
                            "-I, -E, -S or a PYTHONPATH of its own");
    run->was_watched = started;
    run->seconds = fmax(run->wall_seconds - probing, 0);
    /* The kernel's own figure for a child starts from our size. */
    if (peak > 0)
        run->peak_bytes = (size_t)peak;
    return run->failure || check_settings(self, applied);
}

static bool execute(Launch *self)
{
    const Verifier *verifier = self->verifier;
    const char *cwd = view_path(&self->view, verifier->cwd);
    double chosen = verifier->options.timeout, timeout = self->request->timeout;
    Run *run = self->run;
    Process process = {.argv = command_line(self, cwd),
                       .cwd = cwd,
                       .environment = environment(self, cwd),
                       .out_path = in_folder(self, "stdout"),
                       .err_path = in_folder(self, "stderr"),
                       .output_limit = (size_t)OUTPUT_LIMIT_MB << 20,
                       .timeout = chosen > 0 ? chosen : timeout,
                       .tick = tick,
                       .tick_data = self};
    ProcessResult result;

    if (is_launched(self))
        process.argv = launcher_command(self->view.arena, &verifier->options, &verifier->runtime,
                                        process.argv, &process.environment);
    tick(0, self);
    bool ran = process_run(self->view.arena, &process, &result, self->error);
    if (verifier->options.progress)
        verifier->options.progress(NULL, 0);
    if (!ran || !scratch_check_room(verifier->scratch, self->error))
        return false;
    run->status = result.status;
    run->wall_seconds = result.seconds;
    run->peak_bytes = result.peak_bytes;
    run->failure = failure_of(verifier->arena, &process, &result);
    if (run->failure) {
        run->output =
            notebooks_relabel_traceback(verifier->arena, &self->version,
                                        output_ending(verifier->arena, run->folder, &self->view));
        run->raised = output_crash(verifier->arena, run->folder, &self->view);
    }
    if (run->failure && output_tells_of_full_disk(run->output))
        return scratch_fail_full(verifier->scratch, self->error);
    return read_events(self) && view_collect(&self->view, in_folder(self, "files"), self->error);
}

static bool launch(Verifier *verifier, const RunRequest *request, Run *run, Error *error)
{
    Arena *arena = arena_new();
    const char *temporary = path_join(arena, verifier->scratch, "tmp");
    Placement on_numpy = {.backend = TARGET_NUMPY,
                          .as_written = verifier->options.backend == TARGET_NUMPY &&
                                        !verifier->options.port && !verifier->emulates};
    Launch self = {.verifier = verifier,
                   .request = request,
                   .version = *request->version,
                   .placement = request->placement ? *request->placement : on_numpy,
                   .view = {.arena = arena,
                            .scratch = verifier->scratch,
                            .top = path_join(arena, verifier->scratch, "view"),
                            .root = verifier->root,
                            .must_copy = verifier->breaches},
                   .run = run,
                   .error = error};

    *run = (Run){
        .folder = text_format(verifier->arena, "%s/run-%d", verifier->scratch, ++verifier->runs)};
    bool done = folder_create(arena, in_folder(&self, "arrays"), error) &&
                folder_create(arena, temporary, error) &&
                notebooks_make_runnable(arena, &verifier->options, &self.version, error) &&
                view_build(&self.view, &self.version, verifier->cwd, error) && write_plan(&self) &&
                execute(&self);
    if (!done)
        (void)scratch_check_room(verifier->scratch, error);
    StringList breaches = view_breaches(&self.view);
    vec_each(path, breaches)
        vec_push(verifier->arena, &verifier->breaches, text_copy(verifier->arena, *path));
    tree_remove(self.view.top);
    tree_remove(temporary);
    arena_free(arena);
    return done;
}

Run *runner_run(Verifier *self, const RunRequest *request, Error *error)
{
    Run *run = arena_one(self->arena, Run);
    size_t known = self->breaches.count;

    if (!launch(self, request, run, error))
        return NULL;
    if (self->breaches.count == known)
        return run;
    /* From now on those files are copied, so that what is written to them is compared. */
    run_discard(run);
    return launch(self, request, run, error) ? run : NULL;
}

void run_discard(const Run *run)
{
    if (run)
        tree_remove(run->folder);
}

bool run_check(const Run *run, const char *who, Error *error)
{
    return !run->failure || fail(error, "%s %s%s%s", who, run->failure,
                                 *run->output ? ". Its output ends:\n" : "", run->output);
}

json_t *runner_ask(Verifier *self, const char *task, const json_t *request, Error *error)
{
    Arena *arena = self->arena;
    const char *path = path_join(arena, self->scratch, "answer.json");
    const char *const words[] = {self->python, "-m", "numlift_probe.outside", task, path};
    Process process = {.cwd = path_join(arena, self->scratch, "probe"),
                       .input = bytes_of(json_text(arena, request))};
    ProcessResult result;

    for (size_t i = 0; i < COUNT_OF(words); i++)
        vec_push(arena, &process.argv, words[i]);
    vec_push(arena, &process.environment, "PYTHONSAFEPATH");
    vec_push(arena, &process.environment, "NUMLIFT_PLAN");
    vec_push(arena, &process.environment, "PYTHONDONTWRITEBYTECODE");
    if (!process_run(arena, &process, &result, error)) {
        if (!interrupt_pending())
            error_set(error, "%s. Name a Python with --python PATH",
                      text_copy(arena, error->message));
        return NULL;
    }
    json_t *answer = result.status ? NULL : json_pooled(self->pool, json_load_file(path, 0, NULL));
    const char *refusal = field_text(arena, answer, "error");
    if (answer && !refusal)
        return answer;
    if (refusal)
        error_set(error, "%s", refusal);
    else if (output_tells_of_full_disk(result.err.data))
        (void)scratch_fail_full(self->scratch, error);
    else
        error_set(error,
                  "numlift's %s step failed under %s, which must be Python 3.10 or later:\n%s",
                  task, self->python, output_last_lines(arena, result.err.data));
    return NULL;
}
