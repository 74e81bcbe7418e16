#include "verify/runner.h"

#include "base/files.h"
#include "base/process.h"
#include "kernels/plugin.h"
#include "verify/events.h"
#include "verify/notebooks.h"
#include "verify/output.h"
#include "verify/overlap.h"
#include "verify/reproducibility/draw_service.h"
#include "verify/run/environment.h"
#include "verify/run/interference.h"
#include "verify/scratch.h"

#include <string.h>
#include <unistd.h>

enum { OUTPUT_LIMIT_MB = 64, PROMPT_PATIENCE = 10 };

/* One attempt at a run. */
typedef struct {
    Verifier *verifier;
    const RunRequest *request;
    Version version; /* with its notebooks as scripts */
    Placement placement;
    Arena *arena;
    Isolation *isolation;
    double prompted; /* the time at which it was first seen to wait in input(), or 0 */
    bool again;      /* its isolation has been changed, and it is to be repeated */
    int number;      /* for the progress line */
    bool is_shown;   /* there, which has room for one run */
    Run *run;
    Error *error;
} Launch;

static const char *in_folder(const Launch *self, const char *name)
{
    return path_join(self->arena, self->run->folder, name);
}

static bool is_launched(const Launch *self)
{
    return self->verifier->options.launcher && self->placement.backend == TARGET_CUPYNUMERIC;
}

static const char *as_seen(const Launch *self, const char *real)
{
    return isolation_path(self->isolation, self->arena, real);
}

static json_t *json_of_places(const Launch *self)
{
    const Verifier *verifier = self->verifier;
    StringList replaced = {0};

    vec_each(file, self->version.overlay)
        vec_push(self->arena, &replaced, file->path);
    return json_pack(
        "{s:o, s:o, s:o, s:[o,o], s:o, s:o, s:o, s:o, s:o}", "scratch",
        json_of_path(verifier->scratch), "mirror", json_of_path(self->isolation->space.mirror.top),
        "project", json_of_path(as_seen(self, verifier->root)), "roots",
        json_of_path(verifier->root), json_of_path(verifier->original.folder), "source",
        json_of_path(self->version.folder), "replaced", json_of_paths(replaced), "alias",
        json_of_path(verifier->alias), "aliased", json_of_path(verifier->aliased), "module",
        json_of_path(verifier->options.module));
}

static bool write_plan(const Launch *self)
{
    const Verifier *verifier = self->verifier;
    const RunRequest *request = self->request;
    /* An isolated process may not look into this one. */
    const char *program = path_real(self->arena, "/proc/self/exe");
    json_t *plan = json_pack(
        "{s:o, s:o, s:b, s:s?, s:f, s:O?}", "calls", json_of_list(verifier->options.calls),
        "settings", json_of_list(verifier->options.settings), "wild_clocks", request->wild_clocks,
        "partner", request->partner ? request->partner->folder : NULL, "array_budget",
        verifier->array_budget, "probes", request->probes);

    (void)json_object_update_new(plan, json_of_places(self));
    (void)json_object_update_new(plan, json_pack("{s:s, s:b, s:O?, s:b, s:O?}", "backend",
                                                 backend_package(self->placement.backend),
                                                 "redirected", !self->placement.as_written,
                                                 "rounding", request->rounding, "launched",
                                                 is_launched(self), "draws", request->draws));
    (void)json_object_update_new(
        plan, json_pack("{s:i, s:[o,s]}", "emulated_gpus",
                        self->placement.emulated ? self->placement.processors : 0, "draw_service",
                        json_of_path(program ? program : "numlift"), DRAW_SERVICE_COMMAND));
    /* cuPyNumeric hands out only host memory. */
    const char *plugin = self->placement.backend == TARGET_CUPY ? plugin_path(self->arena) : NULL;
    (void)json_object_set_new(plan, "cuda_plugin", plugin ? json_of_text(plugin) : json_null());
    const char *text = json_text(self->arena, plan);
    json_decref(plan);
    return file_write(in_folder(self, "plan.json"), bytes_of(text), self->error);
}

static StringList command_line(const Launch *self, const char *cwd)
{
    const RunOptions *options = &self->verifier->options;
    Arena *arena = self->arena;
    StringList words = {0};

    vec_each(word, options->command)
        vec_push(arena, &words, isolation_relocate(self->isolation, arena, *word));
    if (words.count) {
        /* A copy, or two folders that are compared, need not hold the environment that runs. */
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
                 as_seen(self, path_join(arena, self->verifier->root, options->module)));
    }
    return words;
}

static StringList environment(const Launch *self)
{
    StringList settings = environment_for(self->isolation, self->arena);

    /* Moves every field of a date that the probe cannot reach, as in datetime.now(). */
    if (self->request->wild_clocks)
        vec_push(self->arena, &settings, "TZ=WILD-22:37:29");
    placement_environment(self->arena, &self->placement, &self->verifier->runtime, &settings);
    return settings;
}

/* An editor or a CI job may leave us a pipe on which nothing will ever come. */
static void watch_prompt(Launch *self, double seconds)
{
    Verifier *verifier = self->verifier;

    if (self->prompted == 0 && access(in_folder(self, "prompted"), F_OK) == 0)
        self->prompted = seconds;
    if (self->prompted > 0 && seconds > self->prompted + PROMPT_PATIENCE &&
        feed_give_up(verifier->feed))
        runner_note(verifier, text_format(verifier->arena,
                                          "input() got empty lines, since nothing came on standard "
                                          "input within %d s. For slower input, use `< FILE`",
                                          PROMPT_PATIENCE));
}

static void show_progress(const Launch *self, double seconds)
{
    const Verifier *verifier = self->verifier;
    RunProgress progress = outlook_progress(&verifier->outlook, runner_original_seconds(verifier),
                                            self->request->is_brief, seconds);

    progress.activity = self->request->activity;
    progress.run = self->number;
    if (verifier->options.progress)
        verifier->options.progress(&progress);
}

static bool tick(double seconds, void *data)
{
    Launch *self = data;

    if (self->verifier->feed)
        watch_prompt(self, seconds);
    if (self->is_shown)
        show_progress(self, seconds);
    return access(in_folder(self, "enough"), F_OK) != 0;
}

static bool enter(void *data, Error *error)
{
    return isolation_enter(((const Launch *)data)->isolation, error);
}

static const char *failure_of(Arena *arena, const Process *process, const ProcessResult *result)
{
    if (result->dismissed)
        return NULL;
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

static void describe_failure(const Launch *self, const char *tail)
{
    Arena *arena = self->verifier->arena;
    const char *project = as_seen(self, self->verifier->root);
    Run *run = self->run;

    run->output = notebooks_relabel_traceback(
        arena, &self->version,
        output_ending(arena, tail, project, self->isolation->space.mirror.top));
    run->raised = output_crash(arena, self->arena, run->folder, project);
}

static bool conclude(Launch *self)
{
    Verifier *verifier = self->verifier;
    Run *run = self->run;
    const char *tail = run->failure ? output_tail(self->arena, run->folder) : NULL;
    Interference interference;

    if ((verifier->feed && feed_failed(verifier->feed)) ||
        (tail && output_tells_of_full_disk(tail)))
        return scratch_fail_full(verifier->scratch, self->error);
    if (!interference_find(self->isolation, tail, &interference, self->error))
        return false;
    self->again = interference.again;
    if (self->again)
        return true;
    if (tail)
        describe_failure(self, tail);
    /* Neither side is to blame, and what went unwritten cannot be compared. */
    if (interference.obstacle)
        return fail(self->error, "%s%s%s", interference.obstacle,
                    tail ? ". Its output ends:\n" : "", tail ? run->output : "");
    if (interference.note && tail)
        run->output = text_format(verifier->arena, "%s\nNote: %s", run->output, interference.note);
    else if (interference.note)
        runner_note(verifier, interference.note);
    return events_read(verifier, self->request->activity, run, self->error);
}

static double time_limit(const Launch *self)
{
    double chosen = self->verifier->options.timeout;
    double limit = chosen > 0 ? chosen : self->request->timeout;

    /* Replays take some seconds, and a worker's call may be made three times over. */
    return json_object_get(self->request->probes, "replay") ? 2 * limit + 20 : limit;
}

static bool prepare(Launch *self, Process *process)
{
    Verifier *verifier = self->verifier;

    *self->run = (Run){
        .folder = text_format(verifier->arena, "%s/run-%d", verifier->scratch, ++verifier->runs)};
    self->prompted = 0;
    if (!folder_create(self->arena, in_folder(self, "arrays"), self->error) ||
        !isolation_begin(self->isolation, &self->version, self->run->folder, self->error) ||
        !write_plan(self))
        return false;
    const char *cwd = as_seen(self, verifier->cwd);
    *process = (Process){.argv = command_line(self, cwd),
                         .cwd = cwd,
                         .environment = environment(self),
                         .feed = verifier->feed,
                         .out_path = in_folder(self, "stdout"),
                         .err_path = in_folder(self, "stderr"),
                         .output_limit = (size_t)OUTPUT_LIMIT_MB << 20,
                         .timeout = time_limit(self),
                         .tick = tick,
                         .prepare = enter,
                         .data = self};
    if (!is_launched(self))
        return environment_export(self->isolation, self->arena, &process->environment, self->error);
    process->argv = launcher_command(self->arena, &verifier->options, &verifier->runtime,
                                     process->argv, &process->environment);
    return true;
}

static bool take_result(Launch *self, const Process *process, const ProcessResult *result, bool ran)
{
    Verifier *verifier = self->verifier;
    Run *run = self->run;

    self->again = result->unprepared && !interrupt_pending();
    if (self->again)
        return isolation_step_down(self->isolation, self->isolation->level + 1,
                                   text_copy(self->arena, self->error->message), self->error);
    if (!ran || !scratch_check_room(verifier->scratch, self->error))
        return false;
    run->status = result->status;
    run->timed_out = result->timed_out;
    run->ended_early = result->dismissed;
    run->wall_seconds = result->seconds;
    run->processor_seconds = result->processor_seconds;
    run->peak_bytes = result->peak_bytes;
    run->failure = failure_of(verifier->arena, process, result);
    if (self->request->is_brief)
        verifier->outlook.brief_seconds = result->seconds;
    return conclude(self);
}

static bool execute(Launch *launches, const Process *processes, size_t count)
{
    const RunOptions *options = &launches->verifier->options;
    ProcessResult *results = arena_array(launches->arena, ProcessResult, count);
    bool done = true;

    for (size_t i = 0; i < count; i++)
        show_progress(&launches[i], 0);
    launches[count - 1].is_shown = true;
    bool ran = process_run_all(launches->arena, processes, count, results, launches->error);
    if (options->progress)
        options->progress(NULL);
    for (size_t i = 0; done && i < count; i++)
        done = take_result(&launches[i], &processes[i], &results[i], ran);
    return done;
}

static bool attempt(Launch *launches, size_t count)
{
    Process *processes = arena_array(launches->arena, Process, count);
    size_t begun = 0;
    bool done = true;
    Error later;

    for (; done && begun < count; begun++)
        done = prepare(&launches[begun], &processes[begun]);
    done = done && execute(launches, processes, count);
    if (!done)
        (void)scratch_check_room(launches->verifier->scratch, launches->error);
    for (size_t i = 0; i < begun; i++)
        done = isolation_end(launches[i].isolation, done ? launches->error : &later) && done;
    return done;
}

static bool launch_open(Launch *self, Verifier *verifier, Arena *arena, const RunRequest *request,
                        Error *error)
{
    Placement on_numpy = {.backend = TARGET_NUMPY,
                          .as_written = verifier->options.backend == TARGET_NUMPY &&
                                        !verifier->options.port && !verifier->emulates};

    outlook_begin_run(&verifier->outlook, request->is_brief);
    *self = (Launch){.verifier = verifier,
                     .request = request,
                     .version = *request->version,
                     .placement = request->placement ? *request->placement : on_numpy,
                     .arena = arena,
                     .isolation = verifier->isolation,
                     .number = verifier->outlook.begun,
                     .run = arena_one(verifier->arena, Run),
                     .error = error};
    return notebooks_make_runnable(arena, &verifier->options, &self->version, error);
}

Run *runner_run(Verifier *self, const RunRequest *request, Error *error)
{
    Launch launch;

    if (!self->isolation)
        self->isolation = isolation_open(self->arena, &self->options, self->root, self->cwd,
                                         self->scratch, error);
    if (!self->isolation)
        return NULL;
    Arena *arena = arena_new();
    bool done = launch_open(&launch, self, arena, request, error) && attempt(&launch, 1);
    while (done && launch.again) {
        run_discard(launch.run);
        done = attempt(&launch, 1);
    }
    arena_free(arena);
    return done ? launch.run : NULL;
}

/* Leaves NULL for a run that went wrong, since its neighbours may be to blame. */
static void run_side_by_side(Verifier *self, const RunRequest *requests, size_t count, Run **runs)
{
    Arena *arena = arena_new();
    Launch *launches = arena_array(arena, Launch, count);
    bool done = true;
    Error passing;

    for (size_t i = 0; i < count; i++) {
        done = launch_open(&launches[i], self, arena, &requests[i], &passing) && done;
        launches[i].isolation = isolation_beside(self->isolation, i);
    }
    done = done && attempt(launches, count);
    for (size_t i = 0; i < count; i++) {
        Run *run = launches[i].run;
        if (done && !launches[i].again && (!run->failure || run->timed_out))
            runs[i] = run;
        else if (run->folder)
            run_discard(run);
        isolation_close(launches[i].isolation);
    }
    arena_free(arena);
}

bool runner_run_all(Verifier *self, const RunRequest *requests, size_t count, Run **runs,
                    Error *error)
{
    for (size_t i = 0; i < count; i++)
        runs[i] = NULL;
    for (size_t i = 0, width = 0; i < count; i += width) {
        width = overlap_width(self, requests + i, count - i);
        if (width > 1)
            run_side_by_side(self, requests + i, width, runs + i);
    }
    for (size_t i = 0; i < count; i++) {
        runs[i] = runs[i] ? runs[i] : runner_run(self, &requests[i], error);
        if (!runs[i])
            return false;
    }
    return true;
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
