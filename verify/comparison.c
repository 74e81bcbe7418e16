#include "verify/comparison.h"

void comparison_set(const Comparison *self, const char *key, json_t *value)
{
    (void)json_object_set_new(self->request, key, value);
}

void comparison_show(const Comparison *self, const char *name, const Run *run)
{
    Remark at = run->raised;
    const char *place =
        at.path ? text_format(self->verifier->arena, "%s:%d", at.path, at.line) : NULL;

    comparison_set(self, name,
                   json_pack("{s:s, s:o, s:o, s:o}", "folder", run->folder, "failure",
                             json_of_text(run->failure), "output", json_of_text(run->output),
                             "failed_at", json_of_path(place)));
}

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
    comparison_set(self, "across", json_boolean(comparison_is_across(self)));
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
    const char *key = json_text(verifier->arena, request.probes);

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

static bool repeat_original(const Comparison *self, const char *how, const json_t *probes,
                            const Run *original)
{
    bool wild = text_equal(how, "wild"), rounds = text_equal(how, "rounded");
    RunRequest request = {.activity = rounds ? "running the original with other rounding"
                                             : "running the original again, to see what varies",
                          .probes = probes,
                          .partner = original,
                          .wild_clocks = wild,
                          .other_rounding = rounds,
                          .timeout = (rounds ? 100 : 10) * self->before->wall_seconds + 15};
    size_t slot = wild ? KEPT_WILD : KEPT_REPEAT;
    const Run *repeat = comparison_run_original(self, rounds ? KEPT_ROUNDED : slot, request);

    if (!repeat)
        return false;
    comparison_show(self, rounds ? "rounded" : "repeat", repeat);
    if (!rounds)
        comparison_set(self, "repeat_is_wild", json_boolean(wild));
    return true;
}

json_t *comparison_judge(const Comparison *self, const char *task, const json_t *probes,
                         const Run *original)
{
    comparison_set(self, "repeat", json_null());
    comparison_set(self, "rounded", json_null());
    for (;;) {
        json_t *answer = runner_ask(self->verifier, task, self->request, self->error);
        const char *wanted = json_string_value(json_object_get(answer, "repeat"));
        if (!wanted)
            return answer;
        if (!repeat_original(self, wanted, probes, original))
            return NULL;
    }
}
