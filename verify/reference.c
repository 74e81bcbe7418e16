#include "verify/reference.h"

#include "rewrite/library/target.h"
#include "verify/account.h"

static json_t *compare_with_numpy(Comparison *self)
{
    const json_t *probes = self->probes[SIDE_OLD];

    self->request = json_pooled(self->verifier->pool, json_copy(self->request));
    comparison_show(self, "partner", self->before);
    comparison_move_original_to_numpy(self);
    self->before = comparison_run_original(
        self, KEPT_PLAIN,
        (RunRequest){.activity = "running the original on NumPy", .probes = probes});
    if (!self->before)
        return NULL;
    if (self->before->failure)
        return json_pooled(self->verifier->pool,
                           json_pack("{s:s, s:s+}", "result", "not compared", "explanation",
                                     "there it ", self->before->failure));
    comparison_show(self, "old", self->before);
    comparison_show(self, "new", self->after);
    return comparison_judge(self, "reference", probes, self->before);
}

/* No change is to blame for what both versions do, but none can be called verified either. */
static void amend(const Comparison *comparison, const json_t *answer, Verdict *verdict)
{
    Arena *arena = comparison->verifier->arena;
    const char *reason =
        text_format(arena, "on %s, both versions differ from the original on NumPy",
                    runtime_name(comparison->new_placement.backend));
    bool is_rewrite = json_is_array(json_object_get(comparison->request, "changes"));
    Verdict across;

    verdict_read(arena, answer, &across);
    verdict->outcome = is_rewrite ? INCONCLUSIVE : DIFFERENT;
    verdict->explanation = text_format(arena, "%s, though they agree with each other", reason);
    verdict->difference = across.difference;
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

    if (self.old_placement.backend == TARGET_NUMPY || self.after->failure)
        return true;
    if (self.after->device_draws) {
        verdict->reference = (Reference){"NumPy", "not compared",
                                         "the backend's random numbers are never NumPy's", false};
        return true;
    }
    const json_t *answer = compare_with_numpy(&self);
    if (!answer)
        return false;
    const char *numpy = account_backend(arena, self.before);
    verdict->reference = (Reference){numpy ? numpy : "NumPy", field_text(arena, answer, "result"),
                                     field_text(arena, answer, "explanation"), false};
    if (text_equal(verdict->reference.result, "different") && verdict->outcome != DIFFERENT)
        amend(comparison, answer, verdict);
    return true;
}
