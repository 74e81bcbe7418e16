#include "verify/reference.h"

#include "rewrite/library/target.h"

/* No change is to blame for what both versions do, but none can be called verified either. */
static void amend(const Comparison *comparison, const Ruling *across, Verdict *verdict)
{
    Arena *arena = comparison->verifier->arena;
    const char *reason =
        text_format(arena, "on %s, both versions differ from the original on NumPy",
                    runtime_name(comparison->new_placement.backend));

    verdict->outcome = comparison->survey->is_listed ? INCONCLUSIVE : DIFFERENT;
    verdict->explanation = text_format(arena, "%s, though they agree with each other", reason);
    verdict->difference = across->verdict.difference;
    verdict->reference.decides = true;
    vec_each(change, verdict->changes) {
        change->outcome = INCONCLUSIVE;
        change->reason = reason;
    }
}

bool reference_check(const Comparison *comparison, Verdict *verdict)
{
    Arena *arena = comparison->verifier->arena;
    Comparison self = *comparison;
    Ruling ruling = {0};

    if (self.old_placement.backend == TARGET_NUMPY || self.after->failure)
        return true;
    if (self.after->device_draws) {
        verdict->reference = (Reference){"NumPy", "not compared",
                                         "the backend's random numbers are never NumPy's", false};
        return true;
    }
    comparison_move_original_to_numpy(&self);
    self.before = comparison_run_original(
        &self, KEPT_PLAIN,
        (RunRequest){.activity = "running the original on NumPy", .probes = self.probes[SIDE_OLD]});
    if (!self.before)
        return false;
    if (self.before->failure)
        ruling.obstacle = text_format(arena, "there it %s", self.before->failure);
    else if (!comparison_judge(&self, comparison_request(&self, self.before, self.after), NULL,
                               &ruling))
        return false;
    verdict->reference = ruling_as_reference(arena, &ruling, self.before);
    if (ruling.verdict.outcome == DIFFERENT && verdict->outcome != DIFFERENT)
        amend(comparison, &ruling, verdict);
    return true;
}
