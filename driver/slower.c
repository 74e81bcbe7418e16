#include "driver/slower.h"

#include "driver/verify.h"
#include "verify/profile.h"

/* A loss counts if it is this long, this share of the RUN, and this much of the loop's own time. */
static const double LEAST_SECONDS = 0.06, LEAST_SHARE = 0.04, LEAST_RATIO = 1.15;

/* A loop that was rewritten as a whole, perhaps in several steps. */
typedef struct {
    Region region;
    double before, after;
} Suspect;

typedef Vec(Suspect) SuspectList;

static RegionList outermost_loops(Session *session, const Draft *draft)
{
    RegionList all = {0}, outermost = {0};

    vec_each(placed, draft->applied)
        if (site_replaces_loop(placed->site))
            vec_push(session->arena, &all, region_of_site(&session->originals, *placed));
    vec_each(region, all) {
        bool is_inner = false;
        vec_each(other, all)
            is_inner |= region_contains(*other, *region) &&
                        (other < region || !region_contains(*region, *other));
        if (!is_inner)
            vec_push(session->arena, &outermost, *region);
    }
    return outermost;
}

static bool has_lost(Suspect loop, double whole_seconds)
{
    double loss = loop.after - loop.before;

    return loss >= LEAST_SECONDS && loss >= LEAST_SHARE * whole_seconds &&
           loop.after >= LEAST_RATIO * loop.before;
}

static void drop_loop(Session *session, const Draft *draft, Suspect loop)
{
    const char *reason =
        text_format(session->arena, "on the RUN's sizes it took %.2f s, and the original %.2f s",
                    loop.after, loop.before);

    vec_each(placed, draft->applied)
        if (site_replaces_loop(placed->site) &&
            region_contains(loop.region, region_of_site(&session->originals, *placed)))
            session_drop(session, *placed, DROP_SLOWER, reason);
}

/* The new code goes first, so that a load which drifts meets the two in the other order. */
static bool confirm(Session *session, const Draft *draft, SuspectList suspects, Error *error)
{
    Timed old, new;

    if (!verifier_time(session->verifier, draft->overlay, draft_changes(draft), &new, error) ||
        !verifier_time(session->verifier, (Overlay){0}, (ChangeList){0}, &old, error))
        return false;
    if (old.failure || new.failure)
        return true;
    Profile after = profile_by_original_lines(session->arena, draft, &new.profile);
    vec_each(first, suspects) {
        Region region = first->region;
        Suspect second = {region, seconds_within(&old.profile, region),
                          seconds_within(&after, region)};
        Suspect mean = {region, (first->before + second.before) / 2,
                        (first->after + second.after) / 2};
        if (second.after > second.before && has_lost(mean, old.profile.seconds))
            drop_loop(session, draft, mean);
    }
    return true;
}

/* The kernels have been set against array forms, which may themselves be slower than the original.
 */
static void drop_unrepaid_kernels(Session *session, const Draft *draft, const Profile *before,
                                  const Profile *after)
{
    RegionList kernels = {0};

    vec_each(placed, draft->applied)
        if (site_is_compiled(placed->site))
            vec_push(session->arena, &kernels, region_of_site(&session->originals, *placed));
    Suspect all = {.before = seconds_within_any(before, kernels),
                   .after = seconds_within_any(after, kernels) + numba_seconds(after) -
                            numba_seconds(before)};
    if (!kernels.count || !has_lost(all, before->seconds))
        return;
    session->kernels.unrepaid = text_format(
        session->arena, "with Numba's start-up the loops took %.2f s, and the original %.2f s",
        all.after, all.before);
    vec_each(placed, draft->applied)
        if (site_is_compiled(placed->site))
            session_drop(session, *placed, DROP_SLOWER, session->kernels.unrepaid);
}

static bool drop_slower_sites(Session *session, const Draft *draft, const Profile *before,
                              const Profile *new, Error *error)
{
    SuspectList doubtful = {0};

    if (new->seconds < LEAST_SECONDS || !before->samples)
        return true;
    Profile after = profile_by_original_lines(session->arena, draft, new);
    RegionList regions = outermost_loops(session, draft);
    drop_unrepaid_kernels(session, draft, before, &after);
    vec_each(region, regions) {
        Suspect loop = {*region, seconds_within(before, *region), seconds_within(&after, *region)};
        if (!has_lost(loop, before->seconds))
            continue;
        if (is_surely_slower(loop.before, loop.after))
            drop_loop(session, draft, loop);
        else
            vec_push(session->arena, &doubtful, loop);
    }
    return !doubtful.count || confirm(session, draft, doubtful, error);
}

typedef struct {
    Weighing weighing;
    Session *session;
    const Draft *draft;
} Scales;

static bool weigh(void *data, const Profile *before, const Profile *after, Error *error)
{
    Scales *self = data;
    size_t earlier_drops = self->session->drops.count;
    bool weighed = drop_slower_sites(self->session, self->draft, before, after, error);

    self->weighing.gives_up = self->session->drops.count > earlier_drops;
    return weighed;
}

bool verify_unless_slower(Session *session, const Draft *draft, Verdict *out, Error *error)
{
    Scales scales = {.weighing = {weigh, &scales}, .session = session, .draft = draft};

    return verify_draft(session, draft,
                        session->job->run.prepares_for_gpu ? NULL : &scales.weighing, out, error);
}

static bool is_form_of(const Drop *drop, FileSite placed)
{
    return drop->placed.file == placed.file && drop->placed.site->line == placed.site->line &&
           drop->placed.site->recipe == placed.site->recipe;
}

bool exclude_forms_of_slower_sites(Session *session)
{
    size_t earlier = session->dropped.count;

    vec_each(drop, session->drops)
        vec_each(placed, session->draft->applied)
            if (drop->cause == DROP_SLOWER && is_form_of(drop, *placed))
                map_put(session->arena, &session->dropped,
                        text_copy(session->arena, placed->site->id), session);
    return session->dropped.count > earlier;
}
