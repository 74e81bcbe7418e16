#include "verify/verdict.h"

static const char *const OUTCOME_NAMES[] = {"identical", "close", "inconclusive", "different"};

bool verdict_holds_to_bits(const Verdict *self)
{
    return !self->across && !self->unordered;
}

const char *outcome_name(Outcome outcome)
{
    return OUTCOME_NAMES[outcome];
}

Outcome outcome_of_rule(RuleState state)
{
    return state == RULE_FAILED ? DIFFERENT : state == RULE_PASSED ? CLOSE : INCONCLUSIVE;
}
