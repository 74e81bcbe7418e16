/* A test case for each change. A difference is a failure and an inconclusive result an error,
 * since a skipped test would show as green. */
#include "cli/reports/markup.h"
#include "cli/reports/verify/review.h"

typedef struct {
    Buffer cases;
    const Review *review;
    const char *evidence;
    size_t counts[DIFFERENT + 1], total;
} Suite;

static void add_case(Suite *self, const char *group, const char *name, Outcome outcome,
                     const char *detail)
{
    Arena *arena = self->cases.arena;

    self->counts[outcome]++;
    self->total++;
    buffer_printf(&self->cases, "    <testcase classname=\"%s\" name=\"%s\">\n",
                  markup_escaped(arena, group), markup_escaped(arena, name));
    detail = markup_escaped(arena, detail);
    if (outcome == DIFFERENT)
        buffer_printf(&self->cases,
                      "      <failure type=\"different\" message=\"%s\">%s\n"
                      "To reproduce it: %s</failure>\n",
                      markup_escaped(arena, review_claim(self->review)), self->evidence,
                      markup_escaped(arena, self->review->command));
    else if (outcome == INCONCLUSIVE)
        buffer_printf(&self->cases, "      <error type=\"inconclusive\" message=\"%s\"/>\n",
                      detail);
    else
        buffer_printf(&self->cases, "      <system-out>%s: %s</system-out>\n",
                      outcome_name(outcome), detail);
    buffer_puts(&self->cases, "    </testcase>\n");
}

static void add_rules(Suite *self, const RuleResults *rules)
{
    for (int rule = 0; rule < REPRODUCIBILITY_RULES; rule++) {
        RuleResult result = rules->items[rule];
        if (result.state != RULE_NOT_APPLICABLE && (rules->decided || result.state == RULE_PASSED))
            add_case(self, "reproducibility",
                     reproducibility_title(self->cases.arena, (ReproducibilityRule)rule),
                     outcome_of_rule(result.state), result.explanation);
    }
}

const char *review_junit(const Review *self)
{
    Arena *arena = self->arena;
    const Verdict *verdict = &self->verdict;
    const char *evidence = text_join(arena, verdict_evidence(arena, verdict), "\n");
    Suite suite = {
        .cases = {.arena = arena}, .review = self, .evidence = markup_escaped(arena, evidence)};

    vec_each(change, verdict->changes)
        add_case(&suite, change->path, change_place(arena, change), change->outcome,
                 change_detail(arena, change));
    add_rules(&suite, &verdict->rules);
    if (!suite.counts[verdict->outcome])
        add_case(&suite, "numlift", "the whole RUN", verdict->outcome, verdict->explanation);
    return text_format(
        arena,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"numlift verify\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
        "skipped=\"0\" time=\"%.3f\">\n"
        "    <properties>\n      <property name=\"backend\" value=\"%s\"/>\n"
        "      <property name=\"command\" value=\"%s\"/>\n    </properties>\n"
        "%s    <system-out>%s\n%s</system-out>\n  </testsuite>\n</testsuites>\n",
        suite.total, suite.counts[DIFFERENT], suite.counts[INCONCLUSIVE],
        verdict->before.seconds + verdict->after.seconds, markup_escaped(arena, verdict->backend),
        markup_escaped(arena, self->command), buffer_text(&suite.cases), suite.evidence,
        markup_escaped(arena, text_join(arena, verdict_costs(arena, verdict), "\n")));
}
