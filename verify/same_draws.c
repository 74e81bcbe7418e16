#include "verify/same_draws.h"

#include "verify/chaos.h"

/* Every run that the judge asks for later takes its probes from here too. */
static void add_to_probes(Comparison *self, const char *key, json_t *value)
{
    for (Side side = SIDE_OLD; side <= SIDE_NEW; side++) {
        self->probes[side] = json_pooled(self->verifier->pool, json_copy(self->probes[side]));
        (void)json_object_set(self->probes[side], key, value);
    }
}

/* Code that draws on the device has no noise trial against NumPy, so that slot is free. */
static bool run_both(Comparison *self)
{
    RunRequest request = {.activity = "running the original, on draws that the new code will get",
                          .probes = self->probes[SIDE_OLD],
                          .timeout = comparison_patience(self)};

    run_discard(self->after);
    self->after = NULL;
    self->partner = self->before = comparison_run_original(self, KEPT_NOISY, request);
    if (!self->before || self->before->failure)
        return self->before != NULL;
    self->after = comparison_run_new(self, "running the new code on the same draws",
                                     self->probes[SIDE_NEW], self->before);
    return self->after != NULL;
}

static const char *failure_text(Arena *arena, const char *who, const Run *run)
{
    Remark at = run->raised;

    return text_format(arena, "on other draws than its own, the %s %s%s", who, run->failure,
                       at.path ? text_format(arena, ", at %s:%d: %s", at.path, at.line, at.message)
                               : "");
}

bool same_draws_run(const Study *study, DrawSettings settings, SameDraws *out)
{
    Comparison *self = &out->comparison;
    json_t *draws =
        json_pack("{s:b, s:b}", "on_host", settings.on_host, "numbered", settings.numbered);

    *out = (SameDraws){.comparison = study->comparison,
                       .how = settings.numbered ? "both were given the same draws"
                                                : "its draws were made on the host"};
    self->after = NULL;
    comparison_move_original_to_numpy(self);
    add_to_probes(self, "draws", json_pooled(self->verifier->pool, draws));
    if (!run_both(self))
        return false;
    if (!self->after)
        out->match.obstacle = failure_text(study->arena, "original", self->before);
    else if (self->after->failure)
        out->match.obstacle = failure_text(study->arena, "new code", self->after);
    else if (settings.numbered)
        out->match = draws_match_by_number(study, self->before, self->after);
    else
        out->match = draws_match_by_value(study, self->before, self->after);
    return true;
}

static bool judge(Comparison *self, Ruling *out)
{
    JudgeRequest request = comparison_request(self, self->before, self->after);

    request.may_want_calls = !json_object_get(self->probes[SIDE_OLD], "wanted");
    if (!comparison_judge(self, request, NULL, out))
        return false;
    if (!out->wanted_calls)
        return chaos_judge_calls(self, out);
    add_to_probes(self, "wanted", out->wanted_calls);
    return run_both(self) && run_check(self->before, "a repeat of the RUN", self->error) &&
           judge(self, out);
}

bool same_draws_judge(SameDraws *self, Verdict *verdict)
{
    Arena *arena = self->comparison.verifier->arena;

    if (!judge(&self->comparison, &self->ruling))
        return false;
    verdict->reference = ruling_as_reference(arena, &self->ruling, self->comparison.before);
    const char *detail =
        self->ruling.verdict.outcome == DIFFERENT ? "" : verdict->reference.explanation;
    verdict->reference.explanation =
        text_format(arena, "%s%s%s", self->how, *detail ? "; " : "", detail);
    return true;
}

void same_draws_close(SameDraws *self)
{
    run_discard(self->comparison.after);
    self->comparison.after = NULL;
}
