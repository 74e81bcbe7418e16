/* Two-sample Kolmogorov-Smirnov tests, under Bonferroni's correction, on the distances that the
 * probe's draw_samples.py has measured. */
#include "verify/reproducibility/draw_tests.h"

#include "verify/judge/wording.h"
#include "verify/reproducibility/statistics.h"

#include <math.h>

typedef struct {
    const json_t *sample;
    int processors;
    bool of_steps;
    double count, distance;
} Test;

typedef Vec(Test) TestList;

static void add_tests(const Study *study, const Run *run, int processors, TestList *tests)
{
    const json_t *samples = study_events(study, run, "draw sample");

    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        double count = field_number(sample, "count");
        if (count <= 0)
            continue;
        vec_push(study->arena, tests,
                 (Test){sample, processors, false, count, field_number(sample, "values")});
        vec_push(study->arena, tests,
                 (Test){sample, processors, true, count / 2, field_number(sample, "steps")});
    }
}

/* Two samples of n from one distribution are d apart with a chance of at most e exp(-n d^2), by Wei
 * and Dudley's form of the Dvoretzky-Kiefer-Wolfowitz inequality. */
static double limit_for(const Test *test, TestList all)
{
    return sqrt(log(M_E * (double)all.count / FALSE_ALARM_RATE) / test->count);
}

static const char *site_text(const Study *study, const Test *test)
{
    return text_format(
        study->arena, "%s: `%s` on %s", field_text(study->arena, test->sample, "place"),
        field_text(study->arena, test->sample, "name"), study_place(study, test->processors));
}

static const char *fault_of(const Study *study, const Test *test, TestList all)
{
    if (field_is_true(test->sample, "recurs"))
        return text_format(study->arena, "%s repeats its numbers within one array",
                           site_text(study, test));
    if (test->distance <= limit_for(test, all))
        return NULL;
    return text_format(study->arena,
                       "%s does not have NumPy's distribution: its %s are %.2g away, and chance "
                       "allows %.2g (Kolmogorov-Smirnov, false-alarm rate %g%%)",
                       site_text(study, test),
                       test->of_steps ? "steps between neighbours" : "values", test->distance,
                       limit_for(test, all), 100 * FALSE_ALARM_RATE);
}

static RuleResult result_of(const Study *study, TestList tests)
{
    double loosest = 0;

    if (!tests.count)
        return (RuleResult){RULE_INCONCLUSIVE, "none of the device's draws could be sampled"};
    vec_each(test, tests) {
        const char *fault = fault_of(study, test, tests);
        if (fault)
            return (RuleResult){RULE_FAILED, fault};
        loosest = test->of_steps ? loosest : fmax(loosest, limit_for(test, tests));
    }
    int64_t sites = (int64_t)(tests.count / 2 / study->counts.count);
    return (RuleResult){
        RULE_PASSED,
        text_format(study->arena,
                    "no difference from NumPy in the distributions drawn at %s, to within %.2g "
                    "(Kolmogorov-Smirnov, false-alarm rate %g%%)",
                    say_count(study->arena, sites, "call site"), fmin(loosest, 1),
                    100 * FALSE_ALARM_RATE)};
}

bool draw_tests_check(Study *study, const Run *first, RuleResult *out)
{
    TestList tests = {0};

    for (size_t i = 0; i < study->counts.count; i++) {
        Variant variant = {.processors = (int)study->counts.items[i], .draws.numbered = true};
        const Run *run = !i && first ? first : study_run(study, variant);
        size_t earlier = tests.count;
        if (!run)
            return false;
        add_tests(study, run, variant.processors, &tests);
        if (run->failure && tests.count == earlier) {
            *out = (RuleResult){RULE_INCONCLUSIVE, study_failure(study, variant, run)};
            return true;
        }
    }
    *out = result_of(study, tests);
    return true;
}
