#include "driver/session.h"

#include "driver/bisect.h"
#include "driver/compile_check.h"
#include "driver/record.h"
#include "driver/scope.h"
#include "driver/slower.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/location/analysis.h"
#include "verify/profile.h"

bool site_rests_on(const Site *site, Evidence evidence)
{
    vec_each(condition, site->conditions)
        if (condition->evidence == evidence)
            return true;
    return site->evidence == evidence;
}

const char *condition_text(Arena *arena, const Condition *condition)
{
    if (!condition->detail)
        return condition->sentence;
    return text_format(arena, "%s (%s)", condition->sentence, condition->detail);
}

static const Site *copy_site(Arena *arena, const Site *site)
{
    Site *copy = arena_one(arena, Site);

    *copy = (Site){.id = text_copy(arena, site->id),
                   .recipe = site->recipe,
                   .line = site->line,
                   .summary = text_copy(arena, site->summary),
                   .kind = site->kind,
                   .evidence = site->evidence,
                   .guard = site->guard ? text_copy(arena, site->guard) : NULL,
                   .excluded = true,
                   .same_bits = site->same_bits,
                   .adds_passes = site->adds_passes,
                   .thins_output = site->thins_output};
    vec_each(condition, site->conditions)
        vec_push(
            arena, &copy->conditions,
            (Condition){.sentence = text_copy(arena, condition->sentence),
                        .evidence = condition->evidence,
                        .is_guarded = condition->is_guarded,
                        .detail = condition->detail ? text_copy(arena, condition->detail) : NULL});
    return copy;
}

void session_drop(Session *self, FileSite placed, DropCause cause, const char *reason)
{
    if (map_get(&self->dropped, placed.site->id))
        return;
    placed.site = copy_site(self->arena, placed.site);
    vec_push(self->arena, &self->drops, (Drop){placed, cause, text_copy(self->arena, reason)});
    map_put(self->arena, &self->dropped, placed.site->id, self);
}

bool session_open(Job *job, Session *out, Error *error)
{
    *out =
        (Session){.job = job, .arena = job->arena, .originals = {.arena = job->arena, .job = job}};
    port_prepare(job);
    return session_start_over(out, error);
}

static void free_drafts(Session *self)
{
    if (self->draft != self->first)
        draft_free(self->draft);
    draft_free(self->first);
    self->draft = self->first = NULL;
}

bool session_start_over(Session *self, Error *error)
{
    Job *job = self->job;

    job_forget_skipped(job);
    free_drafts(self);
    self->draft = self->first = draft_first(job);
    return compile_check_originals(self, error);
}

void session_close(Session *self)
{
    if (self->verifier)
        verifier_close(self->verifier);
    self->verifier = NULL;
    free_drafts(self);
}

static bool may_port(const Job *job)
{
    const char *target = target_package(job->settings->defaults.target);

    vec_each(file, job->files)
        if (text_imports(job->arena, (*file)->text, "numpy") &&
            !text_imports(job->arena, (*file)->text, target) &&
            !strstr((*file)->text.data, DEVICE_FLAG))
            return true;
    return false;
}

bool session_may_rewrite(const Session *self)
{
    return self->first->applied.count || (self->job->settings->port && may_port(self->job)) ||
           (self->job->run.kind != RUN_NONE && self->first->watches.count);
}

static void replan(Session *self)
{
    if (self->draft != self->first)
        draft_free(self->draft);
    self->draft =
        draft_again(self->job, self->first, &self->observations,
                    (SiteFilter){.except = &self->dropped, .withheld = &self->kernels.withheld});
    self->compared = false;
}

/* A guard that was chosen for the RUN is only clutter if the RUN then shows nothing behind it. So
 * is a kernel that never runs. */
static void drop_inconclusive(Session *self, const Verdict *verdict)
{
    for (size_t i = 0; i < self->draft->applied.count; i++) {
        FileSite placed = self->draft->applied.items[i];
        ChangeResult result = verdict->changes.items[i];
        bool is_idle =
            site_is_compiled(placed.site) ? result.fell_back : placed.site->guard_is_from_run;
        if (result.outcome == INCONCLUSIVE && is_idle)
            session_drop(self, placed, DROP_INCONCLUSIVE, result.reason);
    }
}

static Step verify(Session *self, Error *error)
{
    size_t earlier_drops = self->drops.count;
    bool has_chosen_anew;

    if (!kernel_choice_advance(self, &has_chosen_anew, error))
        return STEP_FAILED;
    if (has_chosen_anew)
        return STEP_AGAIN;
    if (!self->draft->applied.count || self->job->settings->skip_verification)
        return STEP_DONE;
    if (!bisect_draft(self, self->draft, &self->verdict, error))
        return STEP_FAILED;
    if (self->drops.count == earlier_drops)
        drop_inconclusive(self, &self->verdict);
    self->compared = self->drops.count == earlier_drops;
    return self->compared ? STEP_DONE : STEP_AGAIN;
}

/* Without this, an engine that ignored the filter would have us loop, or write a dropped site. */
static bool check_draft(const Session *self, Error *error)
{
    vec_each(plan, self->draft->plans)
        if (plan->problem && self->draft != self->first)
            return fail(error, "%s\nThis is a fault in numlift, which had read that file before",
                        plan->problem);
    vec_each(placed, self->draft->applied)
        if (map_get(&self->dropped, placed->site->id))
            return fail(error, "%s:%d: a dropped rewrite came back, which is a fault in numlift",
                        placed->file->shown, placed->site->line);
    return true;
}

static Step step(Session *self, Error *error)
{
    size_t earlier_drops = self->drops.count;

    if (!check_draft(self, error))
        return STEP_FAILED;
    if (kernel_choice_withhold(self) || exclude_forms_of_slower_sites(self))
        return STEP_AGAIN;
    if (!compile_check_stages(self, error))
        return STEP_FAILED;
    if (self->drops.count > earlier_drops)
        return STEP_AGAIN;
    if (!self->verifier)
        return STEP_DONE;
    Step result = record_watches(self, error);
    if (result == STEP_DONE && !self->port.started)
        result = verify(self, error);
    forget_observations_if_tainted(self, earlier_drops);
    return result;
}

static bool open_verifier(Session *self, Error *error)
{
    Job *job = self->job;

    /* With every file left out, the user would wait for a run that can lead to nothing. */
    if (job->run.kind == RUN_NONE || (!job->files.count && job->skips.count))
        return true;
    self->verifier = verifier_open(self->arena, job->project.root, job->base,
                                   job->settings->port ? port_run_on_numpy(job) : &job->run, error);
    return self->verifier && (!job_compiles(job) || verifier_require_numba(self->verifier, error));
}

/* A RUN that fails must be reported even when there is nothing to rewrite. */
static bool check_original_runs(Session *self, Error *error)
{
    Observations none = {0};

    return verifier_has_run_original(self->verifier) ||
           (self->draft->applied.count && !self->port.started) ||
           verifier_record(self->verifier, (Overlay){0}, (WatchList){0}, RECORD_ALL, &none, error);
}

/* This ends: each round drops a site for good, or uses up one of the recordings. A site that is
 * withheld comes back once at most. */
static bool take_steps(Session *self, Error *error)
{
    Step result = step(self, error);

    for (; result == STEP_AGAIN; result = step(self, error))
        replan(self);
    return result == STEP_DONE;
}

bool session_redraft(Session *self, Error *error)
{
    replan(self);
    return take_steps(self, error);
}

bool session_finish_draft(Session *self, Error *error)
{
    /* Compiling the originals may have dropped sites of the first draft. */
    if (self->drops.count || self->kernels.withheld.count)
        replan(self);
    return take_steps(self, error);
}

static bool narrow_port(Session *self, Error *error)
{
    return !self->verifier ||
           (scope_by_run(self->job, self->verifier, error) && session_start_over(self, error));
}

bool session_settle(Session *self, Error *error)
{
    bool ports = self->job->settings->port;

    if ((ports && !port_hold_back(self, error)) || !open_verifier(self, error))
        return false;
    bool settled = (!ports || narrow_port(self, error)) && session_finish_draft(self, error) &&
                   (!ports || port_settle(self, error));
    if (!self->verifier)
        return settled;
    settled = settled && check_original_runs(self, error);
    self->original_profile = verifier_original_times(self->verifier).profile;
    self->loaded_files = verifier_loaded_files(self->verifier);
    job_note_each(self->job, verifier_notes(self->verifier));
    /* Closing delivers a deferred Ctrl-C, which must come before anything is written. */
    verifier_close(self->verifier);
    self->verifier = NULL;
    return settled;
}
