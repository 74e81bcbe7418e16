#include "verify/comparison.h"

#include "verify/account.h"
#include "verify/changes/rounding_plan.h"

bool comparison_is_across(const Comparison *self)
{
    /* With no --backend, the new code may still import one by itself. */
    if (self->before && self->after && !self->before->runtime && self->after->runtime)
        return true;
    return self->old_placement.backend != self->new_placement.backend ||
           self->old_placement.emulated != self->new_placement.emulated;
}

void comparison_move_original_to_numpy(Comparison *self)
{
    self->old_placement = (Placement){.backend = TARGET_NUMPY};
}

double comparison_patience(const Comparison *self)
{
    const Run *original = self->before;

    /* On tiny arrays, one of a backend's operations takes as long as a thousand of NumPy's. */
    if (comparison_is_across(self))
        return 1000 * original->seconds + 120;
    return 10 * original->wall_seconds + 15;
}

Run *comparison_run_original(const Comparison *self, size_t slot, RunRequest request)
{
    Verifier *verifier = self->verifier;
    KeptRun *kept = &verifier->kept[self->old_placement.backend != TARGET_NUMPY][slot];
    const char *key =
        text_format(verifier->arena, "%s %s", json_text(verifier->arena, request.probes),
                    json_text(verifier->arena, request.rounding));

    if (kept->run && text_equal(kept->key, key)) {
        outlook_spare_run(&verifier->outlook, request.is_brief);
        return kept->run;
    }
    run_discard(kept->run);
    request.version = &verifier->original;
    request.placement = &self->old_placement;
    *kept = (KeptRun){key, runner_run(verifier, &request, self->error)};
    return kept->run;
}

Run *comparison_run_new(const Comparison *self, const char *activity, const json_t *probes,
                        const Run *partner)
{
    RunRequest request = {.activity = activity,
                          .version = self->changed,
                          .placement = &self->new_placement,
                          .probes = probes,
                          .partner = partner,
                          .is_brief = partner != self->before,
                          .timeout = comparison_patience(self)};

    return runner_run(self->verifier, &request, self->error);
}

JudgeRequest comparison_request(const Comparison *self, const Run *old, const Run *new)
{
    return (JudgeRequest){.verifier = self->verifier,
                          .survey = self->survey,
                          .old = old,
                          .new = new,
                          .partner = self->partner,
                          .across = comparison_is_across(self),
                          .error = self->error};
}

static bool repeat_original(const Comparison *self, bool wild, const json_t *probes,
                            JudgeRequest *judged)
{
    RunRequest request = {.activity = "running the original again, to see what varies",
                          .probes = probes,
                          .partner = judged->old,
                          .wild_clocks = wild,
                          .timeout = 10 * self->before->wall_seconds + 15};

    judged->repeat = comparison_run_original(self, wild ? KEPT_WILD : KEPT_REPEAT, request);
    judged->repeat_is_wild = wild;
    return judged->repeat != NULL;
}

static bool round_original(const Comparison *self, const json_t *probes, JudgeRequest *judged)
{
    size_t number = judged->rounded_count++;
    bool in_libraries = judged->across || !account_is_ordered(judged->old);
    json_t *plan = rounding_plan(self->survey, number, in_libraries);
    RunRequest request = {.activity = "running the original with other rounding",
                          .probes = probes,
                          .partner = judged->old,
                          .rounding = plan,
                          .timeout = 30 * judged->old->wall_seconds + 15};

    judged->rounded[number] = comparison_run_original(self, KEPT_ROUNDED + number, request);
    json_decref(plan);
    return judged->rounded[number] != NULL;
}

bool comparison_judge(const Comparison *self, JudgeRequest request, const Ruling *plain,
                      Ruling *out)
{
    const json_t *probes = plain ? plain->trial[SIDE_OLD] : self->probes[SIDE_OLD];

    while (plain ? judge_trial(&request, plain, out) : judge_runs(&request, out)) {
        if (!out->wanted)
            return true;
        if (out->wanted == WANTS_ROUNDED
                ? !round_original(self, probes, &request)
                : !repeat_original(self, out->wanted == WANTS_WILD_REPEAT, probes, &request))
            break;
    }
    return false;
}
