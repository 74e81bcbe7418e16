#include "verify/reproducibility/reproducibility.h"

#include "verify/reproducibility/rule_check.h"
#include "verify/reproducibility/sampling.h"
#include "verify/reproducibility/statistics.h"
#include "verify/same_draws.h"

/* The ordinary verdict on two of the study's runs. `out` stays as it is if one of them fails. */
static bool judge_again(Check *self, Variant before, Variant after, Verdict *out)
{
    const Comparison *comparison = &self->study.comparison;
    const Run *old = study_run(&self->study, before);
    const Run *new = old ? study_run(&self->study, after) : NULL;

    if (!new || old->failure || new->failure)
        return new != NULL;
    JudgeRequest request = comparison_request(comparison, old, new);
    Ruling ruling;
    request.across = !before.processors;
    Variant repeat = before;
    repeat.is_repeat = true;
    while (judge_runs(&request, &ruling)) {
        if (!ruling.wanted) {
            *out = ruling.verdict;
            return true;
        }
        if (ruling.wanted != WANTS_ROUNDED)
            request.repeat = study_run(&self->study, repeat);
        if (ruling.wanted == WANTS_ROUNDED ? !study_add_rounded(&self->study, before, &request)
                                           : !request.repeat)
            break;
    }
    return false;
}

/* Two versions that ask the device for other draws are bound to differ there. */
static bool allow_for_other_draws(Check *self)
{
    DrawFacts old = study_facts(&self->study, self->study.comparison.before);
    Variant after = {.processors = count_at(self, 0), .draws.on_host = true}, before = after;
    Verdict again = {.outcome = DIFFERENT};

    if (self->verdict->outcome != DIFFERENT || text_equal(old.sequence, self->study.facts.sequence))
        return true;
    before.original = true;
    if (!judge_again(self, before, after, &again))
        return false;
    if (again.outcome != DIFFERENT) {
        self->stream = STREAM_REGROUPED;
    } else if (old.ignored_seed && self->study.facts.on_device && !self->study.facts.ignored_seed) {
        after.draws.on_host = false;
        if (!judge_again(self, (Variant){.original = true}, after, &again))
            return false;
        self->stream = again.outcome == DIFFERENT ? STREAM_KEPT : STREAM_REPLACED;
    }
    if (again.explanation)
        adopt(self->verdict, &again, "the two sides draw differently");
    self->compares_counts |= self->stream == STREAM_REPLACED;
    return true;
}

static const char *agreement_text(const Check *self, Agreement worst)
{
    const char *error = worst.outcome == IDENTICAL
                            ? "the bits are the same"
                            : text_format(self->arena, "the largest error is %.2g", worst.error);

    return text_format(self->arena, "results agree across counts to %s; %s%s%s", worst.limit, error,
                       worst.explanation ? "; " : "", worst.explanation ? worst.explanation : "");
}

/* Rules 3 and 4 share their runs. Device draws would hide the sums, so the host makes them. */
static bool check_across_counts(Check *self)
{
    const DrawFacts *facts = &self->study.facts;
    Variant first = {.processors = count_at(self, 0), .draws.on_host = facts->on_device};
    Agreement worst = {0};

    for (size_t i = 1; i < self->study.counts.count && worst.outcome != DIFFERENT; i++) {
        Variant other = first;
        Agreement found;
        other.processors = count_at(self, i);
        if (!study_compare(&self->study, HELD_TO_COUNTS, first, other, &found))
            return false;
        if (found.outcome >= INCONCLUSIVE)
            found.explanation = text_format(self->arena, "from %s to %s: %s", place_at(self, 0),
                                            place_at(self, i), found.explanation);
        if (found.outcome > worst.outcome ||
            (found.outcome == worst.outcome && found.error >= worst.error))
            worst = found;
    }
    RuleState state = state_of(worst.outcome);
    const char *text = state == RULE_PASSED ? agreement_text(self, worst) : worst.explanation;
    if (state == RULE_PASSED && self->study.comparison.new_placement.emulated && !facts->tiles_sums)
        record(self, RULE_REDUCTIONS, RULE_NOT_APPLICABLE,
               "the emulation splits only sum, mean, var and std, and none of them ran on floats; "
               "other reductions take cuPyNumeric itself");
    else
        record(self, RULE_REDUCTIONS, state, text);
    if (facts->on_device || facts->on_host)
        record(self, RULE_HOST_DRAWS, state,
               text_format(self->arena, "with the draws %s the host, %s",
                           facts->on_device ? "moved to" : "made on",
                           state == RULE_PASSED
                               ? "every count gives the same results"
                               : "the counts were not shown to agree: see rule 4"));
    return true;
}

/* What the ordinary comparison has shown of rule 3. */
static void credit_host_draws(Check *self)
{
    const DrawFacts *facts = &self->study.facts;
    const Verdict *verdict = self->verdict;
    bool is_ported = self->is_port && facts->on_host && !facts->on_device;

    if (!is_ported && self->stream != STREAM_REGROUPED)
        return;
    RuleResult *result = &self->rules.items[RULE_HOST_DRAWS];
    const char *claim = is_ported ? "NumPy's results" : "the same results before and after";
    if (!shows_agreement(verdict))
        record(self, RULE_HOST_DRAWS, state_of(verdict->outcome),
               text_format(self->arena, "draws made on the host were not shown to give %s", claim));
    else if (result->state <= RULE_PASSED)
        *result = (RuleResult){RULE_PASSED,
                               text_format(self->arena, "draws made on the host give %s%s", claim,
                                           self->study.counts.count > 1 ? ", at every count" : "")};
}

static void explain_the_rest(Check *self)
{
    const DrawFacts *facts = &self->study.facts;
    const char *single = "it takes several counts, as in --cpus 1,2,4";

    record(self, RULE_DEVICE_DRAWS, RULE_NOT_APPLICABLE,
           facts->on_device ? single : "nothing is drawn on the device");
    record(self, RULE_HOST_DRAWS, RULE_NOT_APPLICABLE,
           facts->on_device || facts->on_host ? single : "nothing is drawn");
    record(self, RULE_REDUCTIONS, RULE_NOT_APPLICABLE, single);
}

/* A program that draws on the device has had no comparison with NumPy. No rewrite is to blame for
 * what both versions do. */
static bool check_against_numpy(Check *self)
{
    SameDraws same;

    if (!self->study.facts.on_device || self->study.comparison.new_placement.emulated)
        return true;
    bool ran = same_draws_run(&self->study, (DrawSettings){.on_host = true}, &same);
    bool is_compared = ran && !same.match.obstacle;
    bool judged = is_compared ? same_draws_judge(&same, self->verdict) : ran;
    same_draws_close(&same);
    if (!judged || !is_compared || same.ruling.verdict.outcome != DIFFERENT)
        return judged;
    record(self, RULE_HOST_DRAWS, RULE_FAILED,
           "with the same draws, made on the host, the results are not NumPy's");
    self->verdict->difference = same.ruling.verdict.difference;
    Outcome outcome = self->is_rewrite ? INCONCLUSIVE : DIFFERENT;
    if (outcome > self->change) {
        self->change = outcome;
        self->verdict->reference.decides = true;
        self->change_text = text_format(
            self->arena,
            "given the same draws, both versions differ from the original on NumPy:\n%s",
            same.ruling.verdict.explanation);
    }
    return true;
}

static bool check_draws(Check *self)
{
    bool wants_seeds = self->study.facts.on_device && self->compares_counts;

    if (self->stream == STREAM_PORTED)
        return check_ported_draws(self);
    return (!wants_seeds || sampling_check(&self->study, USUAL_MOST_SEEDS, &self->rules)) &&
           check_against_numpy(self);
}

/* More runs would only find the same difference again. */
static void stop_at_difference(Check *self)
{
    if (!self->is_port)
        record(self, RULE_SAME_SEED, RULE_FAILED,
               text_format(self->arena, "before and after differ on %s", place_at(self, 0)));
    credit_host_draws(self);
    for (int rule = 0; rule < REPRODUCIBILITY_RULES; rule++)
        record(self, (ReproducibilityRule)rule, RULE_INCONCLUSIVE,
               "not checked, since before and after differ");
}

static bool check_rules(Check *self)
{
    if (!self->is_port && !allow_for_other_draws(self))
        return false;
    if (self->verdict->outcome == DIFFERENT) {
        stop_at_difference(self);
        return true;
    }
    if (!check_same_seed(self) || (self->study.counts.count > 1 && !check_across_counts(self)) ||
        !check_draws(self))
        return false;
    credit_host_draws(self);
    explain_the_rest(self);
    return true;
}

/* The judge left each change that ran inconclusive, for the reason that it gave the verdict. */
static void settle_by_statistics(Check *self)
{
    const RuleResult *rule = &self->rules.items[RULE_DEVICE_DRAWS];
    Verdict *verdict = self->verdict;

    verdict->outcome = outcome_of_rule(rule->state);
    vec_each(change, verdict->changes) {
        if (text_equal(change->reason, verdict->explanation)) {
            change->outcome = outcome_of_rule(rule->state);
            change->reason = change->outcome == INCONCLUSIVE ? rule->explanation : NULL;
        }
        verdict->outcome = change->outcome > verdict->outcome ? change->outcome : verdict->outcome;
    }
    verdict->explanation =
        "the draws are not NumPy's, so rule 2 compared the results statistically";
}

static void worsen(Check *self, Outcome outcome, const char *explanation)
{
    Verdict *verdict = self->verdict;

    if (outcome <= verdict->outcome)
        return;
    verdict->outcome = outcome;
    if (outcome == CLOSE)
        return;
    verdict->explanation = explanation;
    vec_each(change, verdict->changes) {
        if (change->outcome < INCONCLUSIVE && !self->rules.decided) {
            change->outcome = outcome;
            change->reason = outcome == INCONCLUSIVE ? explanation : NULL;
        }
    }
}

/* A rewrite that gives the same results at every count is not to blame for a rule that the
 * original breaks too, so `fix` reports that and keeps it. A port answers for them all. */
static void conclude(Check *self)
{
    bool answers_for_all = self->is_port || (self->compares_counts && !self->is_rewrite);

    if (self->stream == STREAM_REPLACED && self->verdict->outcome != DIFFERENT)
        settle_by_statistics(self);
    worsen(self, self->change, self->change_text);
    for (int rule = 0; answers_for_all && rule < REPRODUCIBILITY_RULES; rule++) {
        const RuleResult *result = &self->rules.items[rule];
        Outcome outcome = outcome_of_rule(result->state);
        if (result->state < RULE_INCONCLUSIVE || outcome <= self->verdict->outcome)
            continue;
        self->rules.decided = !self->is_port;
        worsen(self, outcome,
               text_format(self->arena, "%s, %s",
                           reproducibility_title(self->arena, (ReproducibilityRule)rule),
                           outcome == DIFFERENT ? "failed" : "is inconclusive"));
    }
    self->rules.where = study_places(&self->study, 0);
    self->rules.emulation = study_emulation(&self->study);
    self->verdict->rules = self->rules;
}

bool reproducibility_check(const Comparison *comparison, Verdict *verdict)
{
    const Verifier *verifier = comparison->verifier;
    bool has_counts = verifier->options.counts.count > 0;

    if (comparison->after->failure || (!comparison->after->runtime && !verifier->emulates))
        return true;
    Check self = {.study = study_open(comparison),
                  .arena = verifier->arena,
                  .verdict = verdict,
                  .is_rewrite = comparison->survey->is_listed,
                  .is_port = comparison_is_across(comparison)};
    const DrawFacts *facts = &self.study.facts;
    if (!has_counts && !facts->on_device && !(self.is_port && facts->on_host))
        return true;
    self.compares_counts = has_counts || self.is_port;
    if (self.is_port && facts->on_device)
        self.stream = comparison->new_placement.emulated ? STREAM_REPLACED : STREAM_PORTED;
    bool checked =
        study_check_count(&self.study, comparison->after, count_at(&self, 0)) && check_rules(&self);
    if (checked)
        conclude(&self);
    study_close(&self.study);
    return checked;
}
