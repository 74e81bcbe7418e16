#include "verify/verdict.h"

static const char *const OUTCOME_NAMES[] = {"identical", "close", "inconclusive", "different"};

bool verdict_holds_to_bits(const Verdict *self)
{
    return !self->across && !self->unordered;
}

bool is_surely_slower(double before, double after)
{
    return after >= 2 * before && after >= before + 0.3;
}

bool quote_is_of(Quote self, Quote other)
{
    return self.line == other.line && self.cell == other.cell && text_equal(self.path, other.path);
}

bool traffic_involves_host(Traffic self)
{
    return self.to_host || self.to_device || self.waits;
}

void failures_add(Arena *arena, FailureList *self, Failure failure)
{
    vec_each(known, *self) {
        if (quote_is_of(known->quote, failure.quote)) {
            known->is_recovered &= failure.is_recovered;
            return;
        }
    }
    vec_push(arena, self, failure);
}

const char *outcome_name(Outcome outcome)
{
    return OUTCOME_NAMES[outcome];
}

Outcome outcome_of_rule(RuleState state)
{
    return state == RULE_FAILED ? DIFFERENT : state == RULE_PASSED ? CLOSE : INCONCLUSIVE;
}
