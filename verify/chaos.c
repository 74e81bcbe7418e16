#include "verify/chaos.h"

static void adopt(Arena *arena, Ruling *ruling, const Ruling *guided)
{
    *ruling = *guided;
    ruling->verdict.explanation =
        text_format(arena,
                    "%s\nrounding errors grow in this program, so each call was given the inputs "
                    "that it has in the original",
                    guided->verdict.explanation);
}

/* `out` stays as it is if either run fails, since the guide may be to blame. */
static bool judge_guided(Comparison *self, bool may_want_calls, Ruling *out)
{
    self->before =
        comparison_run_original(self, KEPT_GUIDE,
                                (RunRequest){.activity = "running the original, to note its path",
                                             .probes = self->probes[SIDE_OLD],
                                             .timeout = 10 * comparison_patience(self)});
    if (!self->before || self->before->failure)
        return self->before != NULL;
    Run *after = comparison_run_new(self, "running the new code on the original's path",
                                    self->probes[SIDE_NEW], self->before);
    JudgeRequest request = comparison_request(self, self->before, after);
    request.wants_noise = !self->verifier->options.without_noise;
    request.may_want_calls = may_want_calls;
    bool judged = after && (after->failure || comparison_judge(self, request, NULL, out));
    run_discard(after);
    return judged;
}

static void add_to_probes(Comparison *self, const char *key, json_t *value)
{
    for (Side side = SIDE_OLD; side <= SIDE_NEW; side++) {
        self->probes[side] = json_pooled(self->verifier->pool, json_copy(self->probes[side]));
        (void)json_object_set(self->probes[side], key, value);
    }
}

bool chaos_judge_calls(const Comparison *comparison, Ruling *ruling)
{
    Comparison self = *comparison;
    Ruling guided = *ruling;

    if (!ruling->wants_guide)
        return true;
    add_to_probes(&self, "guided", json_true());
    if (!judge_guided(&self, true, &guided))
        return false;
    if (guided.wanted_calls) {
        add_to_probes(&self, "wanted", guided.wanted_calls);
        guided = *ruling;
        if (!judge_guided(&self, false, &guided))
            return false;
    }
    if (!guided.is_chaotic)
        adopt(self.verifier->arena, ruling, &guided);
    return true;
}
