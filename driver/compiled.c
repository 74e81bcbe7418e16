#include "driver/compiled.h"

#include "driver/verify.h"
#include "recipes/registry.h"
#include "verify/profile.h"

#include <math.h>

/* To import Numba and load a kernel from its cache, in each process. */
static const double USUAL_START_SECONDS = 0.3;
/* What is saved must exceed the start-up by this factor. */
static const double MARGIN = 1.1;
/* One more kernel is worth its lines if it saves this long, and this share of its loop's time. */
static const double LEAST_SECONDS = 0.05, LEAST_SAVING = 0.2;
/* Of the RUN's time, for a loop to be tried at all. */
static const double LEAST_SHARE = 0.02;

static const char REPAYS[] = "the loop takes long enough to repay Numba's start-up";

uint32_t compiling_recipe(void)
{
    for (size_t i = 0; i < recipe_count(); i++)
        if (text_equal(recipe_info(i)->name, "RR-compile"))
            return 1U << i;
    return 0;
}

bool site_is_compiled(const Site *site)
{
    return compiling_recipe() >> site->recipe & 1;
}

bool job_compiles(const Job *job)
{
    vec_each(file, job->files)
        if (job_file_settings(job, *file)->recipes & compiling_recipe())
            return true;
    return false;
}

static double usual_start(const Profile *profile, RegionList regions)
{
    size_t processes = 1;

    vec_each(stack, profile->stacks)
        if (stack->processes > processes && stack_enters(stack, regions))
            processes = stack->processes;
    return USUAL_START_SECONDS * (double)processes;
}

bool repays_numba(const Profile *profile, RegionList regions)
{
    return seconds_within_any(profile, regions) >= MARGIN * usual_start(profile, regions);
}

static void withhold(Session *session, const Site *site, const char *sentence, const char *detail)
{
    Condition failed = {.sentence = sentence, .evidence = REFUTED, .detail = detail};

    map_put(session->arena, &session->kernels.withheld, text_copy(session->arena, site->id),
            arena_copy(session->arena, &failed, sizeof failed));
}

static void withhold_as_cold(Session *session, FileSite placed)
{
    double seconds =
        seconds_within(&session->kernels.uncompiled, region_of_site(&session->originals, placed));

    withhold(session, placed.site, REPAYS,
             seconds < 0.01 ? "the RUN spends next to no time there"
                            : text_format(session->arena, "it takes %.2f s of the RUN", seconds));
}

static bool is_worth_trying(const KernelChoice *self, Region region)
{
    const Profile *profile = &self->uncompiled;
    double seconds = seconds_within(profile, region);

    return seconds >= LEAST_SECONDS && seconds >= LEAST_SHARE * profile->seconds &&
           profile->seconds >= MARGIN * USUAL_START_SECONDS;
}

/* On a GPU the array form is the one that is wanted. */
static bool may_give_way(Session *session, FileSite placed)
{
    const KernelChoice *self = &session->kernels;
    Region region = region_of_site(&session->originals, placed);

    vec_each(rival, self->rivals)
        if (rival->is_back && region_contains(rival->region, region))
            return false;
    return !self->unrepaid && !session->job->run.prepares_for_gpu &&
           (job_file_settings(session->job, placed.file)->recipes & compiling_recipe()) &&
           is_worth_trying(self, region_widened(&session->originals, placed.file, region));
}

static bool withhold_site(Session *session, FileSite placed)
{
    KernelChoice *self = &session->kernels;
    const char *id = text_copy(session->arena, placed.site->id);
    Region region = region_of_site(&session->originals, placed);

    if (!site_is_compiled(placed.site)) {
        if (!self->is_timed || !may_give_way(session, placed))
            return false;
        vec_push(session->arena, &self->rivals, (Rival){.id = id, .region = region});
        withhold(session, placed.site, "it is faster than compiled code", NULL);
    } else if (!self->is_timed) {
        vec_push(session->arena, &self->waiting, id);
        withhold(session, placed.site, REPAYS, "the RUN could not be timed");
    } else if (!is_worth_trying(self, region)) {
        withhold_as_cold(session, placed);
    } else if (self->unrepaid) {
        withhold(session, placed.site, REPAYS, self->unrepaid);
    } else {
        return false;
    }
    return true;
}

static bool goes_by_time(const Session *session)
{
    const Job *job = session->job;

    return job->run.kind != RUN_NONE && !job->settings->skip_verification && job_compiles(job);
}

bool kernel_choice_withhold(Session *session)
{
    bool withheld = false;

    if (!goes_by_time(session))
        return false;
    vec_each(placed, session->draft->applied)
        if (site_replaces_loop(placed->site))
            withheld |= withhold_site(session, *placed);
    return withheld;
}

static bool time_draft(Session *session, Timed *out, Error *error)
{
    const Draft *draft = session->draft;

    if (!verifier_time(session->verifier, draft->overlay, draft_changes(draft), out, error))
        return false;
    out->profile = profile_by_original_lines(session->arena, draft, &out->profile);
    return true;
}

/* If the draft fails, verification will find the cause. */
static bool time_uncompiled(Session *session, bool *changed, Error *error)
{
    KernelChoice *self = &session->kernels;
    bool has_loops = self->waiting.count > 0;
    Timed timed = verifier_original_times(session->verifier);
    /* A recording may have run this very text, and seen most of its time. */
    bool is_known = !session->draft->overlay.count && timed.profile.seconds > timed.seconds / 2;

    vec_each(placed, session->draft->applied)
        has_loops |= site_replaces_loop(placed->site);
    if (!has_loops)
        return true;
    if (!is_known && !time_draft(session, &timed, error))
        return false;
    if (timed.failure)
        return true;
    self->uncompiled = timed.profile;
    self->uncompiled_seconds = timed.seconds;
    self->is_timed = *changed = true;
    vec_each(id, self->waiting)
        map_put(session->arena, &self->withheld, *id, NULL);
    return true;
}

/* A kernel takes in the functions that its loop calls. */
static bool is_taken_in(const Profile *profile, Region region, RegionList kernels)
{
    double within = 0;

    vec_each(kernel, kernels)
        if (region_contains(*kernel, region) || region_contains(region, *kernel))
            return true;
    vec_each(stack, profile->stacks)
        if (stack_passes_through(stack, region.path, region.lines) && stack_enters(stack, kernels))
            within += stack->seconds;
    return within > seconds_within(profile, region) / 2;
}

static bool bring_rivals_back(Session *session, RegionList kernels)
{
    KernelChoice *self = &session->kernels;
    bool any = false;

    vec_each(rival, self->rivals) {
        if (rival->is_back || is_taken_in(&self->uncompiled, rival->region, kernels))
            continue;
        map_put(session->arena, &self->withheld, rival->id, NULL);
        any = rival->is_back = true;
    }
    return any;
}

double numba_seconds(const Profile *profile)
{
    double seconds = 0;

    vec_each(stack, profile->stacks)
        seconds += text_within(stack->library, "numba") ? stack->seconds : 0;
    return seconds;
}

/* Python takes longer to exit with Numba loaded, which no sample sees. It takes less than to start.
 */
static double start_seconds(const KernelChoice *self, const Timed *warm)
{
    double start = numba_seconds(&warm->profile) - numba_seconds(&self->uncompiled);
    double unseen = (warm->seconds - warm->profile.seconds) -
                    (self->uncompiled_seconds - self->uncompiled.seconds);

    return start + fmin(fmax(unseen, 0), start);
}

typedef struct {
    FileSiteList sites;
    RegionList regions; /* one for each */
} KernelList;

static KernelList kernels_of(Session *session)
{
    KernelList kernels = {0};

    vec_each(placed, session->draft->applied) {
        if (!site_is_compiled(placed->site))
            continue;
        vec_push(session->arena, &kernels.sites, *placed);
        vec_push(session->arena, &kernels.regions, region_of_site(&session->originals, *placed));
    }
    return kernels;
}

static const char *why_it_fell_back(const Session *session, FileSite placed, const Timed *timed)
{
    vec_each(call, timed->fallbacks)
        if (text_equal(call->path, placed.file->path) &&
            line_in_original(session->arena, session->draft, call->path, call->line) ==
                placed.site->line)
            return call->message;
    return NULL;
}

static bool drop_idle_kernels(Session *session, KernelList kernels, const Timed *timed)
{
    size_t earlier_drops = session->drops.count;

    for (size_t i = 0; i < kernels.sites.count; i++) {
        double before = seconds_within(&session->kernels.uncompiled, kernels.regions.items[i]);
        double after = seconds_within(&timed->profile, kernels.regions.items[i]);
        if (before - after >= LEAST_SAVING * before)
            continue;
        const char *cause = why_it_fell_back(session, kernels.sites.items[i], timed);
        if (cause)
            session_drop(
                session, kernels.sites.items[i], DROP_INCONCLUSIVE,
                text_format(session->arena, "the original ran in place of its kernel: %s", cause));
        else
            session_drop(session, kernels.sites.items[i], DROP_SLOWER,
                         text_format(session->arena, "it took %.2f s, and %.2f s without Numba",
                                     after, before));
    }
    return session->drops.count > earlier_drops;
}

/* Where the usual start-up leaves no doubt, it need not be measured, on a cache that is warm. */
static bool check_repaid(Session *session, KernelList kernels, Timed *timed, Error *error)
{
    const Profile *uncompiled = &session->kernels.uncompiled;
    double saved = seconds_within_any(uncompiled, kernels.regions) -
                   seconds_within_any(&timed->profile, kernels.regions);

    if (saved > 3 * usual_start(uncompiled, kernels.regions))
        return true;
    if (timed->has_compiled && !time_draft(session, timed, error))
        return false;
    double start = start_seconds(&session->kernels, timed);
    if (saved < MARGIN * start)
        session->kernels.unrepaid = text_format(
            session->arena, "compiling saves the RUN %.2f s, and Numba adds %.2f s", saved, start);
    return true;
}

static bool try_kernels(Session *session, KernelList kernels, bool *changed, Error *error)
{
    size_t earlier_drops = session->drops.count;
    Timed timed;

    if (!time_draft(session, &timed, error))
        return false;
    if (!timed.failure && !drop_idle_kernels(session, kernels, &timed) &&
        !check_repaid(session, kernels, &timed, error))
        return false;
    *changed = session->drops.count > earlier_drops || session->kernels.unrepaid;
    for (size_t i = 0; !*changed && i < kernels.sites.count; i++)
        map_put(session->arena, &session->kernels.approved,
                text_copy(session->arena, kernels.sites.items[i].site->id), session);
    return true;
}

bool kernel_choice_advance(Session *session, bool *changed, Error *error)
{
    KernelChoice *self = &session->kernels;
    bool is_open = false;

    *changed = false;
    if (!goes_by_time(session))
        return true;
    if (!self->is_timed)
        return time_uncompiled(session, changed, error);
    KernelList kernels = kernels_of(session);
    if (kernels.sites.count && !repays_numba(&self->uncompiled, kernels.regions)) {
        vec_each(placed, kernels.sites)
            withhold_as_cold(session, *placed);
        *changed = true;
        return true;
    }
    *changed = bring_rivals_back(session, kernels.regions);
    vec_each(placed, kernels.sites)
        is_open |= !map_get(&self->approved, placed->site->id);
    return *changed || !is_open || try_kernels(session, kernels, changed, error);
}
