#include "verify/same_draws.h"

static bool judge(const Study *study, const Run *old, const Run *new, Verdict *verdict,
                  const char **difference)
{
    Comparison self = study->comparison;
    Ruling ruling;

    comparison_move_original_to_numpy(&self);
    if (!comparison_judge(&self, comparison_request(&self, old, new), NULL, &ruling))
        return false;
    verdict->reference = ruling_as_reference(study->arena, &ruling, old);
    const char *detail = verdict->reference.explanation;
    if (ruling.verdict.outcome == DIFFERENT) {
        verdict->difference = ruling.verdict.difference;
        *difference = detail;
        detail = "";
    }
    verdict->reference.explanation = text_format(
        study->arena, "its draws were made on the host%s%s", *detail ? "; " : "", detail);
    return true;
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
    return judge(study, old, new, verdict, difference);
}
