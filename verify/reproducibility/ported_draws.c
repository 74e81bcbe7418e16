/* A port that draws on the device is verified in two halves: its arithmetic against the original's,
 * on the same draws, and the device's draws against NumPy's, by their distributions. Statistics of
 * its results pass a stencil that is one cell out, so they can only fail it. */
#include "verify/experiment.h"
#include "verify/notebooks.h"
#include "verify/reproducibility/draw_tests.h"
#include "verify/reproducibility/rule_check.h"
#include "verify/reproducibility/sampling.h"
#include "verify/reproducibility/statistics.h"
#include "verify/same_draws.h"

static void withhold(Verdict *verdict, const char *reason)
{
    if (verdict->outcome == DIFFERENT)
        return;
    verdict->outcome = INCONCLUSIVE;
    vec_each(change, verdict->changes) {
        if (change->outcome < INCONCLUSIVE || text_equal(change->reason, verdict->explanation)) {
            change->outcome = INCONCLUSIVE;
            change->reason = reason;
        }
    }
    verdict->explanation = reason;
}

/* The numbers that a user will see are other ones. */
static void deny_identity(Verdict *verdict)
{
    verdict->outcome = verdict->outcome == IDENTICAL ? CLOSE : verdict->outcome;
    vec_each(change, verdict->changes)
        change->outcome = change->outcome == IDENTICAL ? CLOSE : change->outcome;
}

static bool check_arithmetic(Check *self, SameDraws *same)
{
    Verdict *verdict = self->verdict, *found = &same->ruling.verdict;
    RuleResult *rule = &self->rules.items[RULE_HOST_DRAWS];

    if (!same_draws_judge(same, verdict) ||
        !experiment_check(&same->comparison, NULL, &same->ruling))
        return false;
    notebooks_relabel(self->arena, same->comparison.survey, found);
    adopt(verdict, found, "the two sides draw differently");
    deny_identity(verdict);
    verdict->explanation = text_format(
        self->arena, "given the same draws, %s%s",
        found->outcome == DIFFERENT ? "the new code differs from the original on NumPy:\n" : "",
        found->explanation);
    if (!shows_agreement(verdict))
        record(self, RULE_HOST_DRAWS, state_of(verdict->outcome),
               text_format(self->arena, "with the same draws, the results %s NumPy's",
                           verdict->outcome == DIFFERENT ? "are not" : "were not shown to be"));
    else if (rule->state <= RULE_PASSED)
        *rule = (RuleResult){
            RULE_PASSED,
            text_format(self->arena, "with the same draws, the results are NumPy's%s",
                        self->study.counts.count > 1 ? ", and every count gives the same" : "")};
    return true;
}

static bool check_results(Check *self)
{
    RuleResult *rule = &self->rules.items[RULE_DEVICE_DRAWS], draws = *rule;

    if (!sampling_check(&self->study, FIRST_ALARM, &self->rules))
        return false;
    if (rule->state != RULE_FAILED)
        *rule = (RuleResult){
            draws.state, text_format(self->arena, "%s; %s", draws.explanation, rule->explanation)};
    return true;
}

/* Draws that have been regrouped are the same only on the host, under the same seeds. */
static bool check_both_halves(Check *self, SameDraws *same, const char **obstacle)
{
    RuleResult *rule = &self->rules.items[RULE_DEVICE_DRAWS];

    if (!same_draws_run(&self->study, (DrawSettings){.numbered = true}, same) ||
        !draw_tests_check(&self->study, same->comparison.after, rule))
        return false;
    DrawMatch numbered = same->match;
    if (numbered.obstacle) {
        same_draws_close(same);
        if (!same_draws_run(&self->study, (DrawSettings){.on_host = true}, same))
            return false;
    }
    if (!same->match.obstacle)
        return check_arithmetic(self, same);
    if (numbered.fault)
        record(self, RULE_DEVICE_DRAWS, RULE_FAILED, numbered.fault);
    *obstacle = text_format(self->arena, "the two could not be given the same draws: %s",
                            numbered.obstacle);
    return true;
}

bool check_ported_draws(Check *self)
{
    const RuleResult *rule = &self->rules.items[RULE_DEVICE_DRAWS];
    const char *obstacle = NULL;
    SameDraws same;
    bool checked = check_both_halves(self, &same, &obstacle);

    same_draws_close(&same);
    if (!checked)
        return false;
    if (obstacle)
        record(self, RULE_HOST_DRAWS, RULE_INCONCLUSIVE, obstacle);
    bool is_asked = self->study.comparison.verifier->options.seeds > 0;
    if (rule->state != RULE_FAILED && (is_asked || obstacle) && !check_results(self))
        return false;
    if (obstacle || rule->state != RULE_PASSED)
        withhold(self->verdict, obstacle ? obstacle : rule->explanation);
    return true;
}
