#include "verify/steps.h"

#include "verify/changes/anchors.h"
#include "verify/judge/growth.h"

/* `fix` compares many drafts, and a difference that took noise to show is in no plain run. */
static bool is_wanted(const Comparison *self, const Verdict *verdict)
{
    return self->verifier->options.follows_steps && !self->survey->is_listed &&
           verdict->outcome == DIFFERENT && verdict->difference.variable &&
           !verdict->difference.growth.points.count && !self->after->failure &&
           !text_equal(verdict->noise, "failed") && !comparison_is_across(self);
}

bool steps_trace(const Comparison *comparison, Verdict *verdict)
{
    json_t *pool = comparison->verifier->pool;

    if (!is_wanted(comparison, verdict))
        return true;
    json_t *const probes[] = {json_pooled(pool, survey_probes(comparison->survey, SIDE_OLD)),
                              json_pooled(pool, survey_probes(comparison->survey, SIDE_NEW))};
    if (!anchors_add_steps(comparison->survey, probes))
        return true;
    const Run *old =
        comparison_run_original(comparison, KEPT_NOISY,
                                (RunRequest){.activity = "following the original step by step",
                                             .probes = probes[SIDE_OLD],
                                             .timeout = comparison_patience(comparison)});
    const Run *new = old ? comparison_run_new(comparison, "following the new code step by step",
                                              probes[SIDE_NEW], old)
                         : NULL;
    if (!new)
        return false;
    JudgeRequest request = comparison_request(comparison, old, new);
    verdict->difference.growth = growth_over_steps(&request, verdict->difference.variable);
    run_discard(new);
    return true;
}
