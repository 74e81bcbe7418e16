#include "cli/reports/rewrite/advice.h"

#include "cli/reports/verify/backend.h"
#include "driver/compiled.h"
#include "recipes/registry.h"
#include "rewrite/library/target.h"

typedef struct {
    const Report *report;
    const Job *job;
    Arena *arena;
    AdviceList list;
} AdviceBuilder;

bool site_awaits_run(const Site *site)
{
    if (site->evidence != UNKNOWN)
        return false;
    vec_each(condition, site->conditions)
        if (condition->evidence == UNKNOWN && !condition->observable)
            return false;
    return true;
}

static void advise(AdviceBuilder *self, const char *purpose, const char *command)
{
    vec_push(self->arena, &self->list, (Advice){purpose, command});
}

/* The user's own line, with another command, and with `extra` after its flags. */
static const char *retyped(const AdviceBuilder *self, Command command, const char *extra)
{
    const Options *options = self->report->options;
    size_t own = options->arguments.count - options->run.command.count;
    Buffer out = {.arena = self->arena};
    bool renamed = false;

    own -= options->run.kind == RUN_COMMAND;
    buffer_puts(&out, "numlift");
    for (size_t i = 0; i < own; i++) {
        const char *word = options->arguments.items[i];
        if (!renamed && text_equal(word, command_name(options->command))) {
            word = command_name(command);
            renamed = true;
        }
        buffer_printf(&out, " %s", shell_quote(self->arena, word));
    }
    buffer_printf(&out, "%s%s", *extra ? " " : "", extra);
    if (options->run.kind == RUN_COMMAND)
        buffer_printf(&out, " -- %s", run_description(self->arena, &options->run));
    return buffer_text(&out);
}

/* Once the branch exists, the same line would be refused. */
static void advise_again(AdviceBuilder *self, const char *purpose, const char *extra)
{
    if (self->report->branch)
        purpose = text_format(self->arena, "%s, after merging or deleting the branch", purpose);
    advise(self, purpose, retyped(self, self->report->options->command, extra));
}

static void advise_on_result(AdviceBuilder *self)
{
    const Report *report = self->report;
    const Repository *repository = self->job->project.repository;
    Arena *arena = self->arena;

    if (report->branch) {
        const char *branch = shell_quote(arena, report->branch);
        advise(self, "To review the commits",
               text_format(arena, "git log -p --reverse %s..%s",
                           shell_quote(arena, branch_start_name(repository)), branch));
        if (report->port && report->port->status >= PORT_UNFINISHED)
            advise(self, "To finish the port", text_format(arena, "git switch %s", branch));
        else
            advise(self, "To take them",
                   text_format(arena, "git merge %s && git branch -d %s", branch, branch));
    } else if (report->rewritten.count && self->report->options->command == COMMAND_DIFF) {
        Error reason;
        bool commits = branch_check_start(repository, &reason);
        vec_each(entry, report->rewritten)
            commits = commits && !entry->file->foreign;
        advise(self, commits ? "To commit this to a new branch" : "To write this to the files",
               retyped(self, COMMAND_FIX, commits ? "" : "--in-place"));
    }
}

static const char *likely_script(const AdviceBuilder *self)
{
    const Job *job = self->job;

    return job->files.count == 1 ? shell_quote(self->arena, job->files.items[0]->shown)
                                 : "YOUR_SCRIPT.py";
}

/* `run` is as it would be typed. */
static const char *verify_command(const AdviceBuilder *self, bool on_target, const char *run)
{
    const Report *report = self->report;
    const char *start = on_target ? branch_start_name(self->job->project.repository) : "HEAD";

    return text_format(self->arena, "numlift verify %s %s%s%s %s", shell_quote(self->arena, start),
                       shell_quote(self->arena, report->branch), on_target ? " --backend " : "",
                       on_target ? target_name(self->report->options->target) : "", run);
}

static const char *typed_run(const AdviceBuilder *self)
{
    const RunOptions *run = &self->job->run;
    Buffer out = {.arena = self->arena};

    vec_each(setting, run->settings)
        buffer_printf(&out, "--set %s ", shell_quote(self->arena, *setting));
    if (run->kind == RUN_COMMAND)
        buffer_printf(&out, "-- %s", run_description(self->arena, run));
    else
        buffer_printf(&out, "--module %s%s", shell_quote(self->arena, run->module),
                      run->kind == RUN_SCRIPT ? " --run" : "");
    vec_each(call, run->calls)
        buffer_printf(&out, " --call %s", shell_quote(self->arena, *call));
    return buffer_text(&out);
}

static bool is_unsettled_by_draws(const Port *port)
{
    return port && port->status == PORT_UNVERIFIED && port->on_target &&
           port->on_target->device_draws;
}

static void advise_on_backend(AdviceBuilder *self)
{
    const Report *report = self->report;
    const Options *options = self->report->options;
    const char *name = runtime_name(options->target), *purpose;

    if (self->job->run.kind == RUN_NONE)
        return;
    if (is_unsettled_by_draws(report->port)) {
        advise_again(self, "To compare with NumPy's own draws", "--host-rng");
        return;
    }
    if (report->port && report->branch && report->port->status >= PORT_UNVERIFIED)
        purpose = report->port->status == PORT_UNVERIFIED && !report->port->on_target
                      ? "To verify the port where %s runs"
                      : "To verify it on %s afterwards";
    else if (!report->port && report->verdict && options->run.backend == TARGET_NUMPY &&
             options->target != TARGET_NUMPY && report->verdict->installed[options->target])
        purpose = "To verify on %s too";
    else
        return;
    if (report->branch || !options->in_place)
        advise(self, text_format(self->arena, purpose, name),
               report->branch ? verify_command(self, true, typed_run(self))
                              : backend_hint_command(self->arena, options));
}

static void advise_on_run(AdviceBuilder *self)
{
    const Report *report = self->report;
    size_t waiting = 0;

    if (self->job->run.kind != RUN_NONE)
        return;
    vec_each(entry, report->declined)
        waiting += site_awaits_run(entry->site);
    const char *run = text_format(self->arena, "-- python %s", likely_script(self));
    if (waiting)
        advise_again(self,
                     text_format(self->arena, "To let a RUN settle %s, and verify the result",
                                 counted(self->arena, waiting, "site")),
                     run);
    if (report->branch)
        advise(self, "To verify the branch", verify_command(self, report->port != NULL, run));
    else if (!waiting && report->rewritten.count && !self->report->options->in_place)
        advise_again(self, "To verify it with a RUN", run);
}

static void advise_on_flags(AdviceBuilder *self)
{
    const Options *options = self->report->options;
    size_t waiting = 0;

    vec_each(entry, self->report->declined)
        waiting += entry->site->needs_flag;
    if (waiting)
        advise_again(self,
                     text_format(self->arena, "To test or print only every 10 passes at %s",
                                 counted(self->arena, waiting, "site")),
                     "--check-every 10");
    for (size_t i = 0; i < recipe_count(); i++)
        if (recipe_info(i)->opt_in && 1U << i != compiling_recipe() && !options->chose_recipes &&
            !options->port && self->job->files.count)
            advise_again(self,
                         text_format(self->arena, "To try %s too, which is off by default",
                                     recipe_info(i)->name),
                         "--select ALL");
}

static void advise_on_time(AdviceBuilder *self)
{
    const Report *report = self->report;
    const SlowestLoop *left = report->time ? &report->time->left : NULL;

    if (left && left->repays_numba && compiling_recipe() && !report->options->compile &&
        !job_compiles(self->job))
        advise_again(
            self,
            text_format(self->arena, "To try compiling the loop at %s, which needs Numba",
                        source_label(self->arena, left->file, left->file->shown, left->line)),
            "--compile");
}

static void advise_on_skips(AdviceBuilder *self)
{
    vec_each(skip, self->job->skips) {
        if (skip->kind == SKIP_UNCOMMITTED && !self->report->options->branch) {
            advise(self, "To rewrite the files that were left out, commit them first, or use",
                   retyped(self, COMMAND_FIX, "--in-place"));
            return;
        }
    }
}

AdviceList advice_for(const Report *report)
{
    AdviceBuilder self = {.report = report, .job = report->job, .arena = report->arena};

    advise_on_result(&self);
    advise_on_run(&self);
    advise_on_backend(&self);
    advise_on_time(&self);
    advise_on_flags(&self);
    advise_on_skips(&self);
    return self.list;
}
