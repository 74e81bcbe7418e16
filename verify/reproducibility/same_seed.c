/* Rule 1: one seed at one count gives the same bits, from run to run and from before to after. */
#include "verify/account.h"
#include "verify/reproducibility/rule_check.h"

static bool compare_change(Check *self, size_t index, Outcome *outcome)
{
    Variant after = {.processors = count_at(self, index),
                     .draws.on_host = self->stream == STREAM_REGROUPED};
    Variant before = after;
    Agreement found;

    before.original = true;
    if (!study_compare(&self->study, HELD_TO_CHANGE, before, after, &found))
        return false;
    *outcome = found.outcome;
    if (found.outcome > self->change) {
        self->change = found.outcome;
        self->change_text = text_format(self->arena, "before against after on %s: %s",
                                        place_at(self, index), found.explanation);
    }
    if (found.outcome >= INCONCLUSIVE)
        record(self, after.draws.on_host ? RULE_HOST_DRAWS : RULE_SAME_SEED,
               state_of(found.outcome), self->change_text);
    return true;
}

/* The run has been made by now. */
static bool is_ordered(Check *self, Variant variant)
{
    return account_is_ordered(study_run(&self->study, variant));
}

static bool compare_with_repeat(Check *self, Variant variant, Agreement *out)
{
    Variant other = variant;
    Agreement rounded;

    if (!study_compare(&self->study, HELD_TO_BITS, variant, variant, out))
        return false;
    if (out->outcome != DIFFERENT || is_ordered(self, variant))
        return true;
    /* Under a wild clock the repeat has other timings, so it can only show what varies. */
    other.is_repeat = !self->study.facts.reads_clock;
    if (!study_compare(&self->study, HELD_TO_ROUNDING, variant, other, &rounded))
        return false;
    if (rounded.outcome < INCONCLUSIVE) {
        *out = rounded;
        self->has_rounded_repeat |= !variant.original;
    }
    return true;
}

/* The fences hid the race from the comparison, so a change that brings one is blamed here. */
static bool blame_race(Check *self, Variant variant, const char *explanation)
{
    Agreement found;

    variant.original = true;
    if (!compare_with_repeat(self, variant, &found))
        return false;
    if (found.outcome != DIFFERENT) {
        self->change = DIFFERENT;
        self->change_text = explanation;
    }
    return true;
}

/* A program that amplifies the rounding of unordered sums repeats in neither version. */
static bool allow_for_original(Check *self, Variant variant, Agreement *found)
{
    Agreement original;

    variant.original = true;
    if (!compare_with_repeat(self, variant, &original))
        return false;
    if (original.outcome == DIFFERENT)
        *found = (Agreement){.outcome = INCONCLUSIVE,
                             .explanation = text_format(
                                 self->arena,
                                 "%s; the original varies too, where sums have no fixed order",
                                 found->explanation)};
    return true;
}

static bool compare_repeat(Check *self, size_t index)
{
    static const char RACE[] =
        "; cuPyNumeric makes one generator's draws in any order, unless each is followed by "
        "legate.core.get_legate_runtime().issue_execution_fence()";
    Variant variant = {.processors = count_at(self, index)};
    Agreement found;

    if (!compare_with_repeat(self, variant, &found))
        return false;
    if (found.outcome < INCONCLUSIVE)
        return true;
    bool races = self->study.facts.draws_again && found.outcome == DIFFERENT;
    bool may_be_shared = found.outcome == DIFFERENT && !races && !self->is_port;
    if (may_be_shared && !is_ordered(self, variant) && !allow_for_original(self, variant, &found))
        return false;
    const char *text = text_format(self->arena, "run to run on %s: %s%s", place_at(self, index),
                                   found.explanation, races ? RACE : "");
    record(self, RULE_SAME_SEED, state_of(found.outcome), text);
    return !races || self->is_port || blame_race(self, variant, text);
}

static const char *same_seed_text(const Check *self)
{
    bool is_exact = self->change == IDENTICAL && self->verdict->outcome != CLOSE;
    const char *change =
        is_exact ? ", and before to after" : "; before and after agree to rounding";
    const char *repeats = self->has_rounded_repeat
                              ? "the same run to run, though only to rounding, as the parts of a "
                                "sum are added in any order"
                              : "the same bits run to run";

    if (is_exact && self->has_rounded_repeat)
        change = "; before and after gave the same bits";
    if (self->stream == STREAM_REGROUPED)
        change = "; the change regroups the draws, so rule 3 compares before and after";
    else if (self->is_port || self->stream == STREAM_REPLACED)
        change = "";
    return text_format(self->arena, "%s%s%s", repeats, change,
                       self->study.facts.unseeded ? "; numlift seeded the unseeded draws" : "");
}

bool check_same_seed(Check *self)
{
    bool has_before = !self->is_port && self->stream != STREAM_REPLACED;

    if (self->study.facts.ignored_seed)
        record(self, RULE_SAME_SEED, RULE_FAILED,
               text_format(self->arena,
                           "%s is ignored by cuPyNumeric, which seeds these draws from the clock; "
                           "draw from default_rng(seed), with a seed other than 0",
                           self->study.facts.ignored_seed));
    for (size_t i = 0; i < self->study.counts.count; i++) {
        Outcome outcome = self->verdict->outcome;
        if (has_before && i > 0 && !compare_change(self, i, &outcome))
            return false;
        /* Two processes have then given the same bits already, unless it took numlift's fences. */
        bool is_shown = has_before && self->stream == STREAM_KEPT && outcome == IDENTICAL &&
                        !self->study.facts.draws_again;
        if (!is_shown && !self->study.facts.ignored_seed && !compare_repeat(self, i))
            return false;
    }
    record(self, RULE_SAME_SEED, RULE_PASSED, same_seed_text(self));
    return true;
}
