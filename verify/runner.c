#include "verify/runner.h"

#include "base/files.h"
#include "base/process.h"
#include "verify/events.h"
#include "verify/launch.h"
#include "verify/notebooks.h"
#include "verify/output.h"
#include "verify/overlap.h"
#include "verify/run/environment.h"
#include "verify/run/interference.h"
#include "verify/scratch.h"

#include <string.h>
#include <unistd.h>

enum { OUTPUT_LIMIT_MB = 64, PROMPT_PATIENCE = 10 };

/* An editor or a CI job may leave us a pipe on which nothing will ever come. */
static void watch_prompt(Launch *self, double seconds)
{
    Verifier *verifier = self->verifier;

    if (self->prompted == 0 && access(launch_file(self, "prompted"), F_OK) == 0)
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
    return access(launch_file(self, "enough"), F_OK) != 0;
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
    const char *project = launch_path(self, self->verifier->root);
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
    if (self->request->is_sampled)
        (void)run_read_profile(verifier->arena, run);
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
    if (!folder_create(self->arena, launch_file(self, "arrays"), self->error) ||
        !isolation_begin(self->isolation, &self->version, self->run->folder, self->error) ||
        !launch_write_plan(self))
        return false;
    const char *cwd = launch_path(self, verifier->cwd);
    *process = (Process){.argv = launch_command(self, cwd),
                         .cwd = cwd,
                         .environment = launch_environment(self),
                         .feed = verifier->feed,
                         .out_path = launch_file(self, "stdout"),
                         .err_path = launch_file(self, "stderr"),
                         .output_limit = (size_t)OUTPUT_LIMIT_MB << 20,
                         .timeout = time_limit(self),
                         .tick = tick,
                         .prepare = enter,
                         .data = self};
    if (!launch_has_launcher(self))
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
    if (!run->failure)
        return true;
    const char *last = strrchr(run->output, '\n');
    bool lacks_module = strstr(last ? last : run->output, "ModuleNotFoundError: ") != NULL;
    return fail(error, "%s %s%s%s%s", who, run->failure, *run->output ? ". Its output ends:\n" : "",
                run->output,
                lacks_module ? "\nActivate the environment in which the program runs, or install "
                               "that package"
                             : "");
}
