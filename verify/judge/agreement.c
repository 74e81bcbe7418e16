#include "verify/judge/agreement.h"

#include "verify/judge/results.h"
#include "verify/judge/wording.h"

static Tolerance tolerance_for(const Judge *self, Standard standard)
{
    Tolerance usual = self->comparer.tolerance;
    bool counts = standard == HELD_TO_COUNTS;

    if (standard == HELD_TO_CHANGE)
        return usual;
    if (standard == HELD_TO_BITS)
        return (Tolerance){.exact = true};
    return (Tolerance){.rtol = usual.rtol,
                       .atol = usual.atol,
                       .across_counts = counts,
                       .tf32 = counts && saved_has(self->new, "tf32")};
}

static const char *limit_text(Arena *arena, const Tolerance *tolerance)
{
    double usual = tolerance_relative(tolerance, "float64", 1);
    double single = tolerance_relative(tolerance, "float32", 1);

    if (single == usual)
        return text_format(arena, "rtol %g", usual);
    return text_format(arena, "rtol %g (%g for float32, under TF32)", usual, single);
}

static const char *on_one_line(Arena *arena, const char *text)
{
    StringList lines = {0};

    text_split(arena, text, "\n", &lines);
    return text_join(arena, lines, "; ");
}

static Agreement agreement_of(const Judge *self, Standard standard)
{
    const Findings *findings = &self->findings;
    const Tolerance *tolerance = &self->comparer.tolerance;
    Arena *arena = self->lasting;
    const char *limit = standard == HELD_TO_COUNTS ? limit_text(arena, tolerance) : NULL;
    const char *obstacle = why_nothing_follows(self);
    StringList residues = findings->residues.list;

    if (findings->differences)
        return (Agreement){
            DIFFERENT, on_one_line(arena, findings_difference_text(findings, tolerance->exact, 0)),
            limit, 0, false};
    /* The rule is about just that: results that depend on the order of a sum. */
    if (findings->is_chaotic && standard == HELD_TO_COUNTS)
        return (Agreement){DIFFERENT, findings->doubt, limit, 0, false};
    if (findings->unsteady.list.count && standard <= HELD_TO_ROUNDING)
        return (Agreement){.outcome = DIFFERENT,
                           .explanation = text_format(arena, "%s varied",
                                                      say_list(arena, findings->unsteady.list, 3))};
    if (obstacle)
        return (Agreement){.outcome = INCONCLUSIVE, .explanation = obstacle};
    return (Agreement){findings->is_close || residues.count ? CLOSE : IDENTICAL,
                       residues.count ? text_format(arena, "not compared: %s", residues.items[0])
                                      : NULL,
                       limit, findings->errors.relative, false};
}

bool judge_agreement(const JudgeRequest *request, Standard standard, Agreement *out)
{
    Judge *self = judge_open(request);

    self->comparer.tolerance = tolerance_for(self, standard);
    bool compared = judge_compare(self);
    *out = agreement_of(self, standard);
    out->wants_rounded = judge_wanted_run(self) == WANTS_ROUNDED;
    judge_close(self);
    return compared;
}
