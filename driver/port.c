#include "driver/port.h"

#include "base/process.h"
#include "driver/scope.h"
#include "driver/switch.h"
#include "driver/verify.h"
#include "recipes/registry.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/location/analysis.h"

#include <string.h>

static const char *recipe_name(const Site *site)
{
    return recipe_info(site->recipe)->name;
}

bool is_port_site(const Site *site)
{
    return !(registry_phase(&ALL_RECIPES, PHASE_NUMPY) >> site->recipe & 1);
}

bool is_needed_by_port(const Site *site)
{
    return text_among(recipe_name(site), "RR-import RR-api RR-rng RR-backend");
}

/* `rewritten` may be NULL. Otherwise its texts are followed in place of the originals. */
static void survey(Job *job, const Draft *rewritten)
{
    const JobSettings *settings = job->settings;
    SourceList *project = &job->context;
    StringList paths = {0};
    Map texts = {0};

    vec_each(file, job->files)
        vec_push(job->arena, &paths, (*file)->path);
    for (size_t i = 0; rewritten && i < rewritten->planned; i++) {
        const FilePlan *plan = &rewritten->plans.items[i];
        if (plan->plan.stages.count)
            map_put(job->arena, &texts, plan->file->path, (void *)&plan->plan.text);
    }
    if (texts.count)
        project = source_list_with(job->arena, &job->context, &texts);
    job->context.survey =
        survey_project(job->arena, paths,
                       &(LocationOptions){settings->defaults.target, settings->on_host, project,
                                          job->kept, settings->threads});
    job->context.survey_target = settings->defaults.target;
}

static uint32_t recipes_after(Phase last)
{
    uint32_t recipes = 0;

    for (Phase phase = last + 1; phase < PHASE_COUNT; phase++)
        recipes |= registry_phase(&ALL_RECIPES, phase);
    return recipes;
}

void port_prepare(Job *job)
{
    if (!job->settings->port)
        return;
    job->run.port = true;
    scope_by_source(job);
    switch_find(job);
    job->held_back = recipes_after(PHASE_PLACE);
}

static RunOptions *without_hardware(const Job *job)
{
    RunOptions *run = arena_copy(job->arena, &job->run, sizeof job->run);

    run->backend = TARGET_NUMPY;
    run->counts = (IntegerList){0};
    run->on_gpus = false;
    run->launcher = NULL;
    run->nodes = 0;
    return run;
}

const RunOptions *port_run_on_numpy(const Job *job)
{
    const char *package = target_package(job->settings->defaults.target);
    RunOptions *run = without_hardware(job);

    /* Where some of it is ported already, NumPy has to stand in for the target. */
    run->port = false;
    vec_each(file, job->context.files)
        run->port |= text_imports(job->arena, file->text, package);
    return run;
}

static Verifier *open_on(const Job *job, const RunOptions *run, Error *error)
{
    return verifier_open(job->arena, job->project.root, job->base, run, error);
}

/* The target is only the default. To name it, or its processors, is to insist on it. */
static bool insists_on_target(const Job *job)
{
    return job->settings->requires_backend || job->run.counts.count || job->run.launcher;
}

bool port_hold_back(Session *session, Error *error)
{
    Job *job = session->job;

    if (job->run.kind == RUN_NONE)
        return true;
    job->held_back = recipes_after(PHASE_NUMPY);
    if (!insists_on_target(job))
        return true;
    /* Now, and not after the runs on NumPy, which may take hours. */
    Verifier *verifier = open_on(job, &job->run, error);
    if (verifier)
        verifier_close(verifier);
    return verifier != NULL;
}

static void keep_results(Session *session, const Verdict *verdict, bool of_port)
{
    FileSiteList applied = session->draft->applied;

    for (size_t i = 0; i < applied.count && i < verdict->changes.count; i++)
        if (is_port_site(applied.items[i].site) == of_port)
            map_put(session->arena, &session->port.results,
                    text_copy(session->arena, applied.items[i].site->id),
                    &verdict->changes.items[i]);
}

static const Verdict *compare(Session *session, Error *error)
{
    const Draft *draft = session->draft;
    Verdict *verdict = arena_one(session->arena, Verdict);
    ChangeList changes = draft_changes(draft);

    /* Another backend rounds in its own way. */
    vec_each(change, changes)
        change->same_bits = false;
    if (!verifier_compare(session->verifier, draft->overlay, changes, NULL, verdict, error))
        return NULL;
    vec_each(result, verdict->changes)
        if (result->outcome == INCONCLUSIVE && !result->reason)
            result->reason = verdict->explanation ? verdict->explanation : "";
    return verdict;
}

/* The rewrites that only save time go if they may be to blame, or rest on a RUN that has not
 * confirmed them. Returns whether any did. */
static bool drop_tuning(Session *session, const Verdict *verdict)
{
    FileSiteList applied = session->draft->applied;
    size_t earlier_drops = session->drops.count;

    for (size_t i = 0; i < applied.count; i++) {
        FileSite placed = applied.items[i];
        if (!is_port_site(placed.site) || is_needed_by_port(placed.site))
            continue;
        if (verdict->outcome == DIFFERENT && !session->port.left.count)
            session_drop(session, placed, DROP_DIFFERENT,
                         text_format(session->arena,
                                     "with the rewrites that tune it, the port %s: %s",
                                     verdict->failure.message ? "fails" : "differs",
                                     verdict->failure.message ? verdict->failure.message
                                                              : verdict->explanation));
        else if (i < verdict->changes.count && verdict->changes.items[i].outcome == INCONCLUSIVE &&
                 (placed.site->guard_is_from_run || site_rests_on(placed.site, OBSERVED)))
            session_drop(session, placed, DROP_INCONCLUSIVE, verdict->changes.items[i].reason);
    }
    return session->drops.count > earlier_drops;
}

static ManualTask *leave(Session *session, const SourceFile *file, int line, const char *task)
{
    Port *port = &session->port;

    vec_push(session->arena, &port->left,
             (ManualTask){.file = file, .line = line, .task = text_copy(session->arena, task)});
    return &port->left.items[port->left.count - 1];
}

/* RR-import sees again each gap that another recipe has declined, with less to say about it, and
 * may have sent it to the host. */
static bool is_told_by_another(const Plan *plan, const Site *site)
{
    bool is_imports = text_equal(recipe_name(site), "RR-import");

    vec_each(other, plan->sites) {
        if (other->line != site->line)
            continue;
        if (!is_imports && other->applied && other->kind == SITE_ASKED_HOST)
            return true;
        if (site->kind == SITE_TARGET_GAP && !other->applied &&
            text_among(recipe_name(other), "RR-api RR-rng"))
            return true;
    }
    return false;
}

static void leave_site(Session *session, const FilePlan *file, const Site *site)
{
    Arena *arena = session->arena;
    ManualTask *left = leave(session, file->file, site->line, site->summary);

    vec_each(condition, site->conditions)
        if (condition->evidence >= UNKNOWN)
            vec_push(arena, &left->reasons, text_copy(arena, condition_text(arena, condition)));
    vec_each(drop, session->drops)
        if (text_equal(drop->placed.site->id, site->id))
            vec_push(arena, &left->reasons, drop->reason);
}

/* A broken or untracked file beside a port is no part of it; RR-import tells if one is imported. */
static bool belongs_to_port(const Session *session, const Skip *skip)
{
    Repository *repository = session->job->project.repository;
    Bytes raw = skip->file->raw;

    if (!raw.data || !memmem(raw.data, raw.size, "numpy", strlen("numpy")))
        return false;
    if (!session->port.sites)
        return true;
    if (skip->kind == SKIP_UNCOMMITTED)
        return repository_file_state(repository, skip->file->path, raw) != FILE_UNTRACKED;
    return skip->kind != SKIP_UNPARSABLE;
}

static void collect_manual_tasks(Session *session)
{
    Port *port = &session->port;

    port->sites = port->left.count = 0;
    vec_each(placed, session->draft->applied)
        port->sites += is_port_site(placed->site);
    vec_each(file, session->draft->plans)
        vec_each(site, file->plan.sites)
            if (!site->applied && is_needed_by_port(site) && !is_told_by_another(&file->plan, site))
                leave_site(session, file, site);
    vec_each(skip, session->job->skips) {
        const SourceFile *file = skip->file;
        if (!belongs_to_port(session, skip))
            continue;
        ManualTask *left = leave(session, file, 1, "port this file too");
        vec_push(session->arena, &left->reasons,
                 text_format(session->arena, "numlift can rewrite it (%s)", skip->message));
    }
}

static bool redraft(Session *session, Error *error)
{
    if (!session_redraft(session, error))
        return false;
    collect_manual_tasks(session);
    return true;
}

/* With nothing to confirm them, no more facts are recorded. */
static bool redraft_without_runs(Session *session, Error *error)
{
    Verifier *verifier = session->verifier;

    session->verifier = NULL;
    bool drafted = redraft(session, error);
    session->verifier = verifier;
    return drafted;
}

static void acquit_tuning(Session *session)
{
    vec_each(drop, session->drops) {
        if (drop->cause != DROP_DIFFERENT || !is_port_site(drop->placed.site))
            continue;
        drop->cause = DROP_INCONCLUSIVE;
        drop->reason = "the port fails without it too";
    }
}

static bool try_on_target(Session *session, Error *error)
{
    Port *port = &session->port;

    do {
        if (!redraft(session, error) || !(port->on_target = compare(session, error)))
            return false;
    } while (drop_tuning(session, port->on_target));
    if (port->on_target->outcome == DIFFERENT)
        acquit_tuning(session);
    return true;
}

static bool changes_random_stream(const Session *session)
{
    vec_each(placed, session->draft->applied)
        if (text_equal(recipe_name(placed->site), "RR-rng") &&
            text_ends_with(placed->site->summary, "changes the random stream"))
            return true;
    return false;
}

/* That verifies nothing about the target, but it does find a rewrite that is wrong anywhere. */
static bool try_standing_in(Session *session, Error *error)
{
    RunOptions *run = without_hardware(session->job);

    run->without_noise |= session->port.on_target != NULL;
    session->verifier = open_on(session->job, run, error);
    if (!session->verifier)
        return false;
    return changes_random_stream(session) ||
           (session->port.standing_in = compare(session, error)) != NULL;
}

static bool has_backend_module(const Session *session)
{
    vec_each(placed, session->draft->applied)
        if (placed->site->backend)
            return true;
    return false;
}

/* Such a branch has to work where the target is not installed, too. */
static bool try_without_target(Session *session, Error *error)
{
    Port *port = &session->port;

    if (port->on_target->outcome == DIFFERENT || !has_backend_module(session))
        return true;
    job_note_each(session->job, verifier_notes(session->verifier));
    verifier_close(session->verifier);
    if (!try_standing_in(session, error))
        return false;
    if (port->standing_in && port->standing_in->outcome == DIFFERENT)
        port->on_target = NULL;
    return true;
}

static bool try_port(Session *session, Error *error)
{
    const Job *job = session->job;

    verifier_close(session->verifier);
    session->verifier = open_on(job, &job->run, error);
    if (session->verifier)
        return try_on_target(session, error) && try_without_target(session, error);
    if (interrupt_pending() || insists_on_target(job))
        return false;
    session->port.obstacle = text_copy(session->arena, error->message);
    return try_standing_in(session, error);
}

static bool has_failed(const Port *port)
{
    const Verdict *verdict = port->on_target ? port->on_target : port->standing_in;

    return verdict && verdict->outcome == DIFFERENT;
}

static PortStatus status_of(const Port *port)
{
    if (port->left.count)
        return PORT_UNFINISHED;
    if (!port->sites)
        return PORT_NOT_NEEDED;
    if (has_failed(port))
        return PORT_FAILED;
    if (!port->sites_run)
        return PORT_UNVERIFIED;
    return port->sites_run == port->sites ? PORT_VERIFIED : PORT_PARTLY_VERIFIED;
}

static void conclude(Session *session)
{
    Port *port = &session->port;
    FileSiteList applied = session->draft->applied;

    for (size_t i = 0; port->on_target && i < port->on_target->changes.count; i++)
        port->sites_run += is_port_site(applied.items[i].site) &&
                           port->on_target->changes.items[i].outcome <= CLOSE;
    port->status = status_of(port);
    if (port->on_target && port->status <= PORT_UNVERIFIED)
        keep_results(session, port->on_target, true);
}

bool port_settle(Session *session, Error *error)
{
    Job *job = session->job;
    Port *port = &session->port;

    if (session->compared) {
        port->on_numpy = &session->verdict;
        keep_results(session, port->on_numpy, false);
    }
    port->started = true;
    session->recordings = 0;
    job->held_back = recipes_after(PHASE_PLACE);
    if (job->run.kind != RUN_NONE &&
        !(session_start_over(session, error) && session_redraft(session, error)))
        return false;
    /* What the earlier recipes have moved to the host, or taken out of loops, is known by now. */
    survey(job, session->draft);
    job->held_back = 0;
    if (!session_start_over(session, error))
        return false;
    if (job->run.kind == RUN_NONE) {
        if (!session_finish_draft(session, error))
            return false;
        collect_manual_tasks(session);
        conclude(session);
        return true;
    }
    job->held_back = recipes_after(PHASE_MEND);
    if (!session_redraft(session, error))
        return false;
    job->held_back = 0;
    if (!redraft_without_runs(session, error))
        return false;
    if (session->verifier && port->sites && !job->settings->skip_verification &&
        !try_port(session, error))
        return false;
    conclude(session);
    /* A branch harms nothing, and gives a person somewhere to start. */
    port->withheld = job->settings->goal == GOAL_IN_PLACE && has_failed(port);
    if (!port->withheld)
        return true;
    job->held_back = recipes_after(PHASE_NUMPY);
    verifier_close(session->verifier);
    session->verifier = NULL;
    return session_redraft(session, error);
}
