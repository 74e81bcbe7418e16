#include "verify/comparison.h"

#include "verify/account.h"
#include "verify/changes/rounding_plan.h"
#include "verify/overlap.h"

static const double NOTICEABLE_SECONDS = 1;

bool comparison_is_across(const Comparison *self)
{
    /* With no --backend, the new code may still import one by itself. */
    if (self->before && self->after && !self->before->runtime && self->after->runtime)
        return true;
    return self->old_placement.backend != self->new_placement.backend ||
           self->old_placement.emulated != self->new_placement.emulated;
}

bool comparison_is_of_port(const Comparison *self)
{
    return self->new_placement.backend != TARGET_NUMPY &&
           (self->survey->is_port || self->survey->is_ported);
}

bool comparison_is_sampled(const Comparison *self)
{
    return self->survey->is_listed && self->new_placement.backend == TARGET_NUMPY &&
           !self->new_placement.emulated;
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

static KeptRun *kept_run(const Comparison *self, size_t slot)
{
    return &self->verifier->kept[self->old_placement.backend != TARGET_NUMPY][slot];
}

/* Completes the request. A slot that holds another run is emptied for it. */
static bool is_kept(const Comparison *self, size_t slot, RunRequest *request)
{
    Arena *arena = self->verifier->arena;
    KeptRun *kept = kept_run(self, slot);
    const char *key = text_format(arena, "%s %s", json_text(arena, request->probes),
                                  json_text(arena, request->rounding));

    request->version = &self->verifier->original;
    request->placement = &self->old_placement;
    if (kept->run && text_equal(kept->key, key))
        return true;
    run_discard(kept->run);
    *kept = (KeptRun){key, NULL};
    return false;
}

Run *comparison_run_original(const Comparison *self, size_t slot, RunRequest request)
{
    if (is_kept(self, slot, &request))
        outlook_spare_run(&self->verifier->outlook, request.is_brief);
    else
        kept_run(self, slot)->run = runner_run(self->verifier, &request, self->error);
    return kept_run(self, slot)->run;
}

/* Makes a run of the original that is due and, if that adds nothing to a noticeable wait, one that
 * may well be due next. */
static Run *run_original_and_next(const Comparison *self, const size_t slots[2],
                                  RunRequest requests[2])
{
    Run *runs[2];

    if (self->before->wall_seconds < NOTICEABLE_SECONDS || is_kept(self, slots[0], &requests[0]) ||
        is_kept(self, slots[1], &requests[1]) || overlap_width(self->verifier, requests, 2) < 2)
        return comparison_run_original(self, slots[0], requests[0]);
    if (!runner_run_all(self->verifier, requests, 2, runs, self->error))
        return NULL;
    kept_run(self, slots[1])->run = runs[1];
    return kept_run(self, slots[0])->run = runs[0];
}

Run *comparison_run_new(const Comparison *self, const char *activity, const json_t *probes,
                        const Run *partner)
{
    RunRequest request = {.activity = activity,
                          .version = self->changed,
                          .placement = &self->new_placement,
                          .probes = probes,
                          .partner = partner,
                          .counts_traffic = partner == self->before && comparison_is_of_port(self),
                          .is_sampled = partner == self->before && comparison_is_sampled(self),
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
                          .reached_uncompiled = self->reached_uncompiled,
                          .across = comparison_is_across(self),
                          .error = self->error};
}

static RunRequest repeat_request(const Comparison *self, bool wild, const json_t *probes,
                                 const JudgeRequest *judged)
{
    return (RunRequest){.activity = "running the original again, to see what varies",
                        .probes = probes,
                        .partner = judged->old,
                        .wild_clocks = wild,
                        .timeout = 10 * self->before->wall_seconds + 15};
}

static bool repeat_original(const Comparison *self, bool wild, const json_t *probes,
                            JudgeRequest *judged)
{
    judged->repeat = comparison_run_original(self, wild ? KEPT_WILD : KEPT_REPEAT,
                                             repeat_request(self, wild, probes, judged));
    judged->repeat_is_wild = wild;
    return judged->repeat != NULL;
}

/* What rounding does not explain, a repeat is asked to. */
static bool round_original(const Comparison *self, const json_t *probes, JudgeRequest *judged)
{
    size_t number = judged->rounded_count++;
    bool in_libraries = judged->across || !account_is_ordered(judged->old);
    bool wild = judged->old->reads_clock;
    json_t *plan = rounding_plan(self->survey, number, in_libraries);
    const size_t slots[] = {KEPT_ROUNDED + number, wild ? KEPT_WILD : KEPT_REPEAT};
    RunRequest requests[] = {{.activity = "running the original with other rounding",
                              .probes = probes,
                              .partner = judged->old,
                              .rounding = plan,
                              .timeout = 30 * judged->old->wall_seconds + 15},
                             repeat_request(self, wild, probes, judged)};

    judged->rounded[number] = judged->repeat ? comparison_run_original(self, slots[0], requests[0])
                                             : run_original_and_next(self, slots, requests);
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
