#include "cli/reports/rewrite/advice.h"

#include "cli/options/retype.h"
#include "cli/reports/rewrite/likely_run.h"
#include "driver/compiled.h"
#include "recipes/registry.h"
#include "rewrite/library/target.h"

typedef struct {
    const Report *report;
    const Options *options;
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

bool might_compile(const Report *report)
{
    return report->time && report->time->left.repays_numba && compiling_recipe() &&
           !report->options->compile && !job_compiles(report->job);
}

const char *branch_name(const Options *options, const Job *job)
{
    if (options->branch)
        return options->branch;
    return text_format(job->arena, "numlift/%s", branch_start_name(job->project.repository));
}

static void advise(AdviceBuilder *self, Aim aim, const char *purpose, const char *command)
{
    vec_push(self->arena, &self->list, (Advice){purpose, command, aim, false});
}

static const char *joined(Arena *arena, const char *first, const char *second)
{
    if (!first || !second)
        return first ? first : second;
    return text_format(arena, "%s %s", first, second);
}

/* One that a `fix` could make now; NULL if something other than the name stands in the way. */
static const char *free_branch(const AdviceBuilder *self)
{
    enum { MOST_TRIED = 50 };
    const char *wanted = branch_name(self->options, self->job);
    Error refusal;

    for (int i = 1; i <= MOST_TRIED; i++) {
        /* A branch called `numlift` rules out all of numlift/. */
        const char *name = i == MOST_TRIED ? "numlift-rewrites"
                           : i == 1        ? wanted
                                           : text_format(self->arena, "%s-%d", wanted, i);
        if (branch_check(self->job->project.repository, name, &refusal))
            return name;
    }
    return NULL;
}

/* For a `fix` that commits: the user's line would be refused once its branch exists. */
static Retyping on_branch(const AdviceBuilder *self, Retyping changes, const char *branch)
{
    if (text_equal(branch, branch_name(self->options, self->job)))
        return changes;
    changes.without = joined(self->arena, changes.without, "--branch");
    changes.extra = joined(
        self->arena, text_format(self->arena, "--branch %s", shell_quote(self->arena, branch)),
        changes.extra);
    return changes;
}

static void advise_again(AdviceBuilder *self, Aim aim, const char *purpose, Retyping changes)
{
    const char *branch = job_commits(self->job) ? free_branch(self) : NULL;

    if (branch) {
        changes = on_branch(self, changes, branch);
    } else if (job_commits(self->job)) {
        changes.command = COMMAND_DIFF;
        changes.without = joined(self->arena, changes.without, "--format");
    }
    advise(self, aim, purpose, retype(self->arena, self->options, changes));
}

/* NULL where a branch would lack some of the patch, or cannot be made. */
static const char *branch_for_patch(const AdviceBuilder *self)
{
    Repository *repository = self->job->project.repository;
    Error reason;

    if (!branch_check_start(repository, &reason))
        return NULL;
    vec_each(plan, self->report->draft->plans) {
        const SourceFile *file = plan->file;
        if (!file->is_new && (plan->plan.stages.count || file->named) &&
            (file->foreign ||
             repository_file_state(repository, file->path, file->raw) != FILE_COMMITTED))
            return NULL;
    }
    return free_branch(self);
}

static void advise_on_patch(AdviceBuilder *self)
{
    const char *branch = branch_for_patch(self);
    Retyping changes = {.command = COMMAND_FIX, .extra = branch ? NULL : "--in-place"};

    advise(self, AIM_TAKE, branch ? "To commit this to a new branch" : "To write this to the files",
           retype(self->arena, self->options, branch ? on_branch(self, changes, branch) : changes));
}

static void advise_on_branch(AdviceBuilder *self)
{
    const Report *report = self->report;
    Arena *arena = self->arena;
    const char *branch = shell_quote(arena, report->branch);

    /* Rewrites that nothing has run are to be read before they are taken. */
    advise(self, report->verified ? AIM_LOOK_FURTHER : AIM_TAKE, "To review the commits",
           text_format(arena, "git log -p --reverse %s..%s",
                       shell_quote(arena, branch_start_name(self->job->project.repository)),
                       branch));
    if (report->port && report->port->status >= PORT_UNFINISHED)
        advise(self, AIM_FINISH, "To finish the port", text_format(arena, "git switch %s", branch));
    else
        advise(self, AIM_TAKE, "To take the commits",
               text_format(arena, "git merge %s && git branch -d %s", branch, branch));
}

static void advise_on_result(AdviceBuilder *self)
{
    const Report *report = self->report;
    Error reason;

    if (report->branch)
        advise_on_branch(self);
    else if (report->rewritten.count && self->options->command == COMMAND_DIFF)
        advise_on_patch(self);
    else if (report->rewritten.count && branch_check_start(self->job->project.repository, &reason))
        advise(self, AIM_TAKE, "To review the changes", "git diff");
}

static const SourceFile *named_file(const Job *job)
{
    vec_each(file, job->project.files)
        if (text_equal((*file)->path, job->run.module))
            return *file;
    return NULL;
}

/* `run` is as it would be typed, or NULL for the user's own. */
static const char *verify_command(const Report *report, bool on_target, const char *run)
{
    Arena *arena = report->arena;
    const SourceFile *module = named_file(report->job);
    Retyping changes = {.command = COMMAND_VERIFY, .without = OUTPUT_FLAGS " --backend"};
    const Options *options = report->options;
    Target backend = on_target ? options->target : options->run.backend;

    vec_push(arena, &changes.operands, branch_start_name(report->job->project.repository));
    vec_push(arena, &changes.operands, report->branch);
    if (backend != TARGET_NUMPY)
        changes.extra = text_format(arena, "--backend %s", target_name(backend));
    if (module)
        run = text_format(arena, "--module %s", shell_quote(arena, module->shown));
    changes.extra = joined(arena, changes.extra, run);
    return retype(arena, options, changes);
}

const char *verifying_command(const Report *report)
{
    if (!report->branch || report->job->run.kind == RUN_NONE)
        return NULL;
    return verify_command(report, report->port != NULL, NULL);
}

static bool is_unsettled_by_draws(const Port *port)
{
    return port && port->status == PORT_UNVERIFIED && port->on_target &&
           port->on_target->device_draws;
}

static void advise_on_port(AdviceBuilder *self)
{
    const Report *report = self->report;
    const Port *port = report->port;
    const char *name = runtime_name(self->options->target);
    bool is_elsewhere = port->status == PORT_UNVERIFIED && !port->on_target;

    if (is_unsettled_by_draws(port))
        advise_again(self, AIM_VERIFY, "To compare with NumPy's own draws",
                     (Retyping){.extra = "--host-rng"});
    else if (report->branch && port->status >= PORT_UNVERIFIED)
        advise(self, is_elsewhere ? AIM_VERIFY : AIM_LOOK_FURTHER,
               text_format(self->arena,
                           is_elsewhere ? "To verify the port where %s runs"
                                        : "To verify it on %s afterwards",
                           name),
               verifying_command(report));
}

static void advise_on_backend(AdviceBuilder *self)
{
    const Report *report = self->report;
    const Options *options = self->options;
    Arena *arena = self->arena;

    if (!report->verdict || options->run.backend != TARGET_NUMPY || options->in_place ||
        options->target == TARGET_NUMPY || !report->verdict->installed[options->target])
        return;
    Retyping changes = {.without = "--backend",
                        .extra = text_format(arena, "--backend %s", target_name(options->target))};
    advise(self, AIM_LOOK_FURTHER,
           text_format(arena, "To verify on %s too", runtime_name(options->target)),
           report->branch ? verify_command(report, true, NULL) : retype(arena, options, changes));
}

/* --run takes the one file among the PATHs, which folders may follow. */
static StringList paths_to_run(const AdviceBuilder *self, const SourceFile *notebook)
{
    StringList paths = {0};

    vec_push(self->arena, &paths, notebook->shown);
    vec_each(path, self->options->paths)
        if (!text_ends_with(*path, ".py") && !path_is_notebook(*path))
            vec_push(self->arena, &paths, *path);
    if (!self->options->paths.count && self->job->files.count > 1)
        vec_push(self->arena, &paths, ".");
    return paths;
}

static void advise_on_run(AdviceBuilder *self)
{
    const Report *report = self->report;
    Arena *arena = self->arena;
    size_t waiting = 0, earlier = self->list.count;

    vec_each(entry, report->declined)
        waiting += site_awaits_run(entry->site);
    const SourceFile *program = waiting || report->rewritten.count ? likely_program(report) : NULL;
    if (!program)
        return;
    const char *name = shell_quote(arena, program->shown);
    Retyping again = {.extra = text_format(arena, "-- %s %s%s", likely_python(arena, self->options),
                                           *program->shown == '-' ? "./" : "", name)};
    if (program->notebook)
        again = (Retyping){.operands = paths_to_run(self, program), .extra = "--run"};
    if (report->branch)
        advise(self, AIM_VERIFY,
               report->port ? text_format(arena, "To verify the port where %s runs",
                                          runtime_name(self->options->target))
                            : "To verify the branch",
               verify_command(report, report->port != NULL,
                              program->notebook ? text_format(arena, "--module %s --run", name)
                                                : again.extra));
    if (waiting)
        advise_again(self, AIM_VERIFY,
                     text_format(arena, "To let a RUN settle %s, and verify the result",
                                 counted(arena, waiting, "site")),
                     again);
    else if (!report->branch && !self->options->in_place)
        advise_again(self, AIM_VERIFY, "To verify it with a RUN", again);
    for (size_t i = earlier; i < self->list.count; i++)
        self->list.items[i].has_run = true;
}

static void advise_on_flags(AdviceBuilder *self)
{
    const Options *options = self->options;
    size_t waiting = 0;

    vec_each(entry, self->report->declined)
        waiting += entry->site->needs_flag;
    if (waiting)
        advise_again(self, AIM_GAIN_MORE,
                     text_format(self->arena, "To test or print only every 10 passes at %s",
                                 counted(self->arena, waiting, "site")),
                     (Retyping){.extra = "--check-every 10"});
    for (size_t i = 0; i < recipe_count(); i++)
        if (recipe_info(i)->opt_in && 1U << i != compiling_recipe() && !options->chose_recipes &&
            !options->port && self->job->files.count)
            advise_again(self, AIM_LOOK_FURTHER,
                         text_format(self->arena, "To try %s too, which is off by default",
                                     recipe_info(i)->name),
                         (Retyping){.extra = "--select ALL"});
}

static void advise_on_time(AdviceBuilder *self)
{
    if (!might_compile(self->report))
        return;
    const SlowestLoop *left = &self->report->time->left;
    advise_again(self, AIM_GAIN_MORE,
                 text_format(self->arena, "To try compiling the loop at %s, which needs Numba",
                             source_label(self->arena, left->file, left->file->shown, left->line)),
                 (Retyping){.extra = "--compile"});
}

static void advise_on_skips(AdviceBuilder *self)
{
    vec_each(skip, self->job->skips) {
        if (skip->kind == SKIP_UNCOMMITTED) {
            advise(self, AIM_GAIN_MORE,
                   "To rewrite the files that were left out, commit them first, or use",
                   retype(self->arena, self->options,
                          (Retyping){.without = "--branch", .extra = "--in-place"}));
            return;
        }
    }
}

AdviceList advice_for(const Report *report)
{
    AdviceBuilder self = {report, report->options, report->job, report->arena, {0}};

    advise_on_result(&self);
    if (report->job->run.kind == RUN_NONE)
        advise_on_run(&self);
    else if (report->port)
        advise_on_port(&self);
    else
        advise_on_backend(&self);
    advise_on_time(&self);
    advise_on_flags(&self);
    advise_on_skips(&self);
    if (report->port && report->port->withheld)
        advise(&self, AIM_LOOK_FURTHER, "To see the port that was not written",
               retype(self.arena, self.options,
                      (Retyping){.command = COMMAND_DIFF, .without = "--format"}));
    return self.list;
}

Advice advice_foremost(const Report *report, AdviceList list)
{
    const Advice *best = NULL;

    vec_each(advice, list)
        if (!best || advice->aim < best->aim)
            best = advice;
    if (best && (best->aim < AIM_LOOK_FURTHER || (report->port && report->port->withheld)))
        return *best;
    return (Advice){.purpose = "To see what would hold the code back on a GPU",
                    .command = retype(report->arena, report->options,
                                      (Retyping){.command = COMMAND_CHECK,
                                                 .without = OUTPUT_FLAGS " --select --ignore"})};
}
