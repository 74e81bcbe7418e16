#include "verify/same_draws.h"

#include "verify/account.h"

static const json_t *judge(const Study *study, const Run *old, const Run *new)
{
    Comparison self = study->comparison;

    self.request = json_pooled(self.verifier->pool, json_copy(self.request));
    comparison_move_original_to_numpy(&self);
    comparison_show(&self, "old", old);
    comparison_show(&self, "new", new);
    return comparison_judge(&self, "reference", self.probes[SIDE_OLD], old);
}

static void report(Arena *arena, const json_t *answer, const Run *old, Verdict *verdict,
                   const char **difference)
{
    const char *numpy = account_backend(arena, old), *result = field_text(arena, answer, "result");
    const char *detail = field_text(arena, answer, "explanation");
    Verdict found;

    if (text_equal(result, "different")) {
        verdict_read(arena, answer, &found);
        verdict->difference = found.difference;
        *difference = detail;
        detail = "";
    }
    verdict->reference =
        (Reference){.backend = numpy ? numpy : "NumPy",
                    .result = result,
                    .explanation = text_format(arena, "its draws were made on the host%s%s",
                                               *detail ? "; " : "", detail)};
}

bool same_draws_check(Study *study, Verdict *verdict, const char **difference)
{
    Variant after = {.processors = (int)study->counts.items[0], .draws.on_host = true};
    const Run *old = study_run(study, (Variant){.original = true, .draws.on_host = true});

    if (!old)
        return false;
    const char *drawn = study_facts(study, old).sequence;
    if (old->failure || !*drawn)
        return true;
    const Run *new = study_run(study, after);
    if (!new)
        return false;
    if (new->failure || !text_equal(drawn, study_facts(study, new).sequence))
        return true;
    const json_t *answer = judge(study, old, new);
    if (answer)
        report(study->arena, answer, old, verdict, difference);
    return answer != NULL;
}
