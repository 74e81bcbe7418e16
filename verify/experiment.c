/* The runs that disturb the changed expressions, for as long as some have yet to show:
 *
 *     one on NumPy, which tries each in short-lived copies of its process
 *     the same with the noise trial's inputs
 *     whole runs, which the judge sets against the original
 *
 * A copy can only find that a mistake would show. That it would not takes a whole run. */
#include "verify/experiment.h"

#include "verify/changes/kernels.h"
#include "verify/judge/sensitivity.h"

typedef struct {
    const Comparison *comparison;
    Sensitivity sensitivity;
    Side side;
    int whole_runs;
    double whole_seconds;
} Experiment;

static bool has_any_in_kernel(SpecimenList specimens)
{
    vec_each(specimen, specimens)
        if (is_in_kernel((*specimen)->parts.items[0]))
            return true;
    return false;
}

static Run *run_with(const Experiment *self, const json_t *probes, SpecimenList specimens,
                     json_t *plan, const Placement *placement)
{
    const Comparison *comparison = self->comparison;
    Verifier *verifier = comparison->verifier;
    bool is_whole = field_is_true(plan, "whole");
    json_t *all = json_pooled(verifier->pool, json_copy((json_t *)probes));
    RunRequest request = {
        .activity = "trying whether a mistake would show",
        .version = self->side == SIDE_NEW ? comparison->changed : &verifier->original,
        .placement = placement,
        .probes = all,
        .partner = comparison->before,
        .is_brief = !is_whole,
        .timeout = is_whole ? 3 * comparison->after->wall_seconds +
                                  3 * comparison->before->wall_seconds + 5
                            : comparison_patience(comparison) + 2 * field_number(plan, "budget")};

    (void)json_object_set_new(all, "experiment", plan);
    (void)json_object_set_new(all, "uncompiled", json_boolean(has_any_in_kernel(specimens)));
    return runner_run(verifier, &request, comparison->error);
}

static const Placement *own_placement(const Experiment *self)
{
    return self->side == SIDE_NEW ? &self->comparison->new_placement
                                  : &self->comparison->old_placement;
}

static bool try_in_copies(const Experiment *self, const json_t *probes)
{
    static const Placement ON_NUMPY = {.backend = TARGET_NUMPY};
    const Comparison *comparison = self->comparison;
    SpecimenList due = sensitivity_unshown(&self->sensitivity, self->side);
    double seconds = comparison->before->wall_seconds;

    if (!due.count)
        return true;
    json_t *plan = sensitivity_plan(&self->sensitivity, due, false);
    double budget = comparison->survey->is_listed ? 3 + seconds / 2 : 30 + 4 * seconds;
    (void)json_object_update_new(
        plan, json_pack("{s:f, s:f}", "seconds", 2 + seconds / 4, "budget", budget));
    bool is_on_numpy = own_placement(self)->backend == TARGET_NUMPY;
    const Run *run =
        run_with(self, probes, due, plan, is_on_numpy ? own_placement(self) : &ON_NUMPY);
    if (!run)
        return false;
    sensitivity_read(&self->sensitivity, due, run);
    run_discard(run);
    return true;
}

static int64_t extra_passes(const Verdict *verdict)
{
    int64_t extra = 0;

    vec_each(loop, verdict->passes)
        extra += loop->after - loop->before;
    return extra;
}

/* Whether the judge would have noticed that this is not the code that it passed. */
static bool has_moved(const Experiment *self, const Ruling *ruling)
{
    const Verdict *plain = &self->sensitivity.ruling->verdict;

    if (ruling->wanted_calls || ruling->verdict.outcome == DIFFERENT ||
        (ruling->obstacle && !ruling->is_chaotic))
        return true;
    return self->side == SIDE_NEW && extra_passes(&ruling->verdict) != extra_passes(plain);
}

static bool run_whole(Experiment *self, SpecimenList specimens, Response *out)
{
    const Comparison *comparison = self->comparison;
    json_t *plan = sensitivity_plan(&self->sensitivity, specimens, true);
    const Run *run =
        run_with(self, comparison->probes[self->side], specimens, plan, own_placement(self));
    Ruling ruling;

    if (!run)
        return false;
    self->whole_runs++;
    self->whole_seconds += run->wall_seconds;
    JudgeRequest request = comparison_request(comparison, comparison->before, run);
    request.across &= self->side == SIDE_NEW;
    request.may_want_calls = true;
    bool judged = run->failure || comparison_judge(comparison, request, NULL, &ruling);
    /* Kernels may be that slow uncompiled, whatever the disturbance does. */
    if (run->timed_out && has_any_in_kernel(specimens))
        *out = RESPONSE_OPEN;
    else if (run->failure)
        *out = text_starts_with(run->raised.message, "AssertionError") ? RESPONSE_SHOWN
                                                                       : RESPONSE_CRASHED;
    else if (judged)
        *out = has_moved(self, &ruling) ? RESPONSE_SHOWN : RESPONSE_UNMOVED;
    run_discard(run);
    return judged;
}

static bool may_run_more(const Experiment *self)
{
    if (self->comparison->survey->is_listed)
        return self->whole_runs < 3 || self->whole_seconds < 5;
    return self->whole_runs < 8 || self->whole_seconds < 60;
}

/* If nothing moves when all of them are disturbed, one run has settled them all. */
static bool settle(Experiment *self, SpecimenList specimens, bool may_share)
{
    Response response = RESPONSE_OPEN;

    if (!specimens.count || !may_run_more(self))
        return true;
    if (!run_whole(self, specimens, &response))
        return false;
    if (specimens.count == 1 || response == RESPONSE_UNMOVED || response == RESPONSE_OPEN ||
        (may_share && response == RESPONSE_SHOWN)) {
        vec_each(specimen, specimens)
            sensitivity_note(&self->sensitivity, *specimen, response);
        return true;
    }
    size_t half = specimens.count / 2;
    return settle(self, (SpecimenList){specimens.items, half, half}, may_share) &&
           settle(self, (SpecimenList){specimens.items + half, specimens.count - half, 0},
                  may_share);
}

static SpecimenList unshown_that(const Experiment *self, bool are_open)
{
    SpecimenList all = sensitivity_unshown(&self->sensitivity, self->side), found = {0};

    vec_each(specimen, all)
        if ((sensitivity_progress(&self->sensitivity, *specimen)->response == RESPONSE_OPEN) ==
            are_open)
            vec_push(self->comparison->survey->trees, &found, *specimen);
    return found;
}

static bool try_in_whole_runs(Experiment *self)
{
    bool is_listed = self->comparison->survey->is_listed;
    SpecimenList left = sensitivity_unshown(&self->sensitivity, self->side);

    vec_each(specimen, left)
        if ((*specimen)->kind != SPECIMEN_EXPRESSION)
            sensitivity_note(&self->sensitivity, *specimen, RESPONSE_UNMOVED);
    /* The judge would take a printed line for a witness, though it has let a difference pass. */
    if (self->sensitivity.ruling->rounded_away)
        return true;
    if (!settle(self, unshown_that(self, false), false))
        return false;
    /* Rewrites that are proved or guarded are not worth a run each. */
    while ((left = unshown_that(self, true)).count && may_run_more(self)) {
        left.count = is_listed ? left.count : 1;
        if (!settle(self, left, is_listed))
            return false;
    }
    return true;
}

bool experiment_check(const Comparison *comparison, json_t *const *noisy, Ruling *ruling)
{
    if (ruling->verdict.outcome == DIFFERENT)
        return true;
    Experiment self = {.comparison = comparison,
                       .sensitivity = sensitivity_of(comparison->survey, ruling)};
    for (int side = SIDE_NEW; side >= SIDE_OLD; side--) {
        self.side = (Side)side;
        if (!try_in_copies(&self, comparison->probes[side]) ||
            (noisy && unshown_that(&self, false).count && !try_in_copies(&self, noisy[side])) ||
            !try_in_whole_runs(&self))
            return false;
    }
    sensitivity_amend(&self.sensitivity, &ruling->verdict);
    return true;
}
