/* A difference is shown by t-tests with a pooled variance, under Bonferroni's correction. Agreement
 * is shown apart, by a confidence interval that lies within the bias allowed (two one-sided tests),
 * so that noise can never bring a pass. */
#include "verify/reproducibility/statistics.h"

#include <math.h>
#include <stdbool.h>

enum { FIRST_LOOK = 3 };
/* The chance, at each look, that a bias of the size allowed passes. */
static const double MISS_RATE = 0.005;
/* A corrected p below this is followed up, even if the bias is small. */
static const double SUSPICION = 0.02;
/* Such a spread, as a share of the mean, makes a number an error or a scatter about zero. */
static const double MOSTLY_NOISE = 0.4;

/* By the finite series for whole degrees of freedom: Abramowitz and Stegun, 26.7.3 and 26.7.4. */
double student_tail(double t, size_t freedom)
{
    double angle = atan(fabs(t) / sqrt((double)freedom)), cosine = cos(angle);
    bool is_odd = freedom % 2;
    double term = is_odd ? cosine : 1, sum = 0;

    for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    double inside = is_odd ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum;
    return fmax(1 - inside, 0);
}

static double student_quantile(double tail, size_t freedom)
{
    double low = 0, high = 1000;

    while (high - low > 1e-6) {
        double middle = (low + high) / 2;
        *(student_tail(middle, freedom) > tail ? &low : &high) = middle;
    }
    return high;
}

size_t statistics_next_look(size_t seeds, size_t most_seeds)
{
    size_t next = seeds ? 2 * seeds : FIRST_LOOK;

    return next < most_seeds ? next : most_seeds;
}

static size_t looks_with_alarms(size_t most_seeds)
{
    size_t looks = 1;

    for (size_t seeds = FIRST_ALARM; seeds < most_seeds; seeds *= 2)
        looks++;
    return looks;
}

static size_t freedom_of(const Sampling *sampling)
{
    return sampling->groups * (sampling->seeds - 1);
}

/* About the first value, so that equal values have exactly that mean. */
static double mean_of(const Series *series, const Sampling *sampling, size_t group)
{
    double first = series->values[group], sum = 0;

    for (size_t seed = 0; seed < sampling->seeds; seed++)
        sum += series->values[seed * sampling->groups + group] - first;
    return first + sum / (double)sampling->seeds;
}

static double pooled_spread(const Series *series, const Sampling *sampling)
{
    double spread = 0;

    for (size_t group = 0; group < sampling->groups; group++) {
        double mean = mean_of(series, sampling, group);
        for (size_t seed = 0; seed < sampling->seeds; seed++)
            spread = hypot(spread, series->values[seed * sampling->groups + group] - mean);
    }
    return spread / sqrt((double)freedom_of(sampling));
}

/* The step between the values of a count or a rounded number; 0 if no two values are equal. */
static double grain_of(const double *values, size_t count)
{
    double grain = INFINITY;
    bool has_tie = false;

    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            double gap = fabs(values[i] - values[j]);
            has_tie |= gap == 0;
            grain = gap > 0 && gap < grain ? gap : grain;
        }
    }
    return has_tie && isfinite(grain) ? grain : 0;
}

/* For groups that are each constant, where a t-test has no variance to go on: the most that the
 * chance can be of a two-valued result falling that way. */
static double chance_of_split(const Series *series, const Sampling *sampling)
{
    double alike = 0;

    for (size_t group = 0; group < sampling->groups; group++)
        alike += series->values[group] == series->values[0];
    double share = alike / (double)sampling->groups;
    double runs = (double)(sampling->groups * sampling->seeds);
    return 2 * pow(pow(share, share) * pow(1 - share, 1 - share), runs);
}

typedef struct {
    size_t group; /* the furthest from the reference */
    double reference, mean, size;
    double p;
    double bound, least_bound; /* now, and with no difference after the last look */
    bool varies, is_split, is_coarse, is_noise;
} Measure;

static void find_furthest(const Series *series, const Sampling *sampling, Measure *out)
{
    out->reference = out->mean = mean_of(series, sampling, 0);
    for (size_t group = 1; group < sampling->groups; group++) {
        double mean = mean_of(series, sampling, group);
        if (fabs(mean - out->reference) >= fabs(out->mean - out->reference)) {
            out->group = group;
            out->mean = mean;
        }
    }
}

static Measure measure(const Series *series, const Sampling *sampling, double quantile)
{
    Measure self = {.p = 1};
    double seeds = (double)sampling->seeds, spread = pooled_spread(series, sampling);

    find_furthest(series, sampling, &self);
    self.size = series->scale > 0 ? series->scale : fabs(self.reference);
    self.is_coarse = series->last_digit > sampling->max_bias * self.size;
    double shift = fabs(self.mean - self.reference);
    double rounding = sampling->atol + sampling->rtol * self.size;
    self.varies = spread > 0 || shift > rounding;
    if (!self.varies)
        return self;
    double margin = quantile * spread * sqrt(2 / seeds);
    self.bound = (shift + margin - sampling->atol) / self.size;
    self.least_bound = margin * sqrt(seeds / (double)sampling->most_seeds) / self.size;
    self.is_noise = series->scale == 0 && spread > MOSTLY_NOISE * self.size;
    self.is_split = spread == 0;
    double least_spread = grain_of(series->values, sampling->groups * sampling->seeds) / 2;
    if (self.is_split)
        self.p = chance_of_split(series, sampling);
    else if (shift > rounding)
        self.p = student_tail((shift - rounding) / (fmax(spread, least_spread) * sqrt(2 / seeds)),
                              freedom_of(sampling));
    return self;
}

typedef struct {
    size_t series;
    Measure measure;
    bool is_set;
} Pick;

/* The varying series of one role. */
typedef struct {
    Pick loosest, excused;
    size_t excused_count;
    bool is_hopeless;
} Tier;

typedef struct {
    Tier tiers[ROLE_FLAW + 1];
    Pick clearest, split, coarse;
    size_t varying;
} Tally;

static void add_to_tier(Tier *self, Pick pick, const Sampling *sampling)
{
    if (pick.measure.is_noise || pick.measure.is_coarse) {
        if (!self->excused_count++)
            self->excused = pick;
        return;
    }
    self->is_hopeless |= pick.measure.least_bound > sampling->max_bias;
    if (!self->loosest.is_set || pick.measure.bound > self->loosest.measure.bound)
        self->loosest = pick;
}

static Tally tally_of(const Series *series, size_t count, const Sampling *sampling)
{
    double quantile = student_quantile(2 * MISS_RATE, freedom_of(sampling));
    Tally self = {0};

    for (size_t i = 0; i < count; i++) {
        Pick pick = {i, measure(&series[i], sampling, quantile), true};
        if (pick.measure.is_coarse && pick.measure.size > 0)
            self.coarse = pick;
        if (!pick.measure.varies)
            continue;
        self.varying++;
        if (!self.clearest.is_set || pick.measure.p < self.clearest.measure.p)
            self.clearest = pick;
        if (pick.measure.is_split || series[i].role == ROLE_FLAW)
            self.split = pick;
        add_to_tier(&self.tiers[series[i].role], pick, sampling);
    }
    return self;
}

static SampleVerdict verdict_on(SampleOutcome outcome, Pick pick)
{
    return (SampleVerdict){.outcome = outcome,
                           .series = pick.series,
                           .group = pick.measure.group,
                           .reference = pick.measure.reference,
                           .mean = pick.measure.mean,
                           .p = pick.measure.p,
                           .bound = pick.measure.bound};
}

static bool is_empty(const Tier *tier)
{
    return !tier->loosest.is_set && !tier->excused_count;
}

/* The bulk of an array of draws is always precise, and must not vouch for a noisy price. */
static SampleVerdict judge_precision(const Tier *single, const Tier *bulk, const Sampling *sampling)
{
    const Tier *leading = is_empty(single) ? bulk : single;
    bool may_grow = sampling->seeds < sampling->most_seeds;
    bool is_hopeless = single->is_hopeless || bulk->is_hopeless || !leading->loosest.is_set;
    SampleOutcome failure = may_grow && (!is_hopeless || sampling->seeds < FIRST_ALARM)
                                ? SAMPLES_TOO_FEW
                                : SAMPLES_TOO_NOISY;

    if (!leading->loosest.is_set) {
        bool is_coarse = failure == SAMPLES_TOO_NOISY && !leading->excused.measure.is_noise;
        return verdict_on(is_coarse ? SAMPLES_TOO_COARSE : failure, leading->excused);
    }
    Pick loosest = leading->loosest;
    if (bulk->loosest.is_set && bulk->loosest.measure.bound > loosest.measure.bound)
        loosest = bulk->loosest;
    SampleVerdict verdict =
        verdict_on(loosest.measure.bound < sampling->max_bias ? SAMPLES_AGREE : failure, loosest);
    verdict.excused = single->excused_count + bulk->excused_count;
    verdict.first_excused = (single->excused_count ? single : bulk)->excused.series;
    return verdict;
}

static SampleVerdict judge_agreement(const Tally *tally, const Sampling *sampling)
{
    const Tier *tiers = tally->tiers;

    if (!is_empty(&tiers[ROLE_RESULT]) || !is_empty(&tiers[ROLE_RESULT_BULK]))
        return judge_precision(&tiers[ROLE_RESULT], &tiers[ROLE_RESULT_BULK], sampling);
    if (!is_empty(&tiers[ROLE_STATE]) || !is_empty(&tiers[ROLE_STATE_BULK]))
        return judge_precision(&tiers[ROLE_STATE], &tiers[ROLE_STATE_BULK], sampling);
    if (tally->coarse.is_set)
        return verdict_on(SAMPLES_TOO_COARSE, tally->coarse);
    return (SampleVerdict){.outcome = SAMPLES_EMPTY};
}

static SampleVerdict judge(const Tally *tally, const Sampling *sampling)
{
    Pick clearest = tally->clearest;
    bool may_grow = sampling->seeds < sampling->most_seeds;
    double comparisons = (double)(tally->varying * (sampling->groups - 1));
    double p = clearest.is_set ? clearest.measure.p * comparisons : 1;

    clearest.measure.p = p * (double)looks_with_alarms(sampling->most_seeds);
    if (clearest.measure.p < FALSE_ALARM_RATE && sampling->seeds >= FIRST_ALARM)
        return verdict_on(SAMPLES_DIFFER, clearest);
    if (tally->split.is_set)
        return verdict_on(may_grow ? SAMPLES_TOO_FEW : SAMPLES_SUSPECT, tally->split);
    if (p < SUSPICION && may_grow)
        return verdict_on(SAMPLES_TOO_FEW, clearest);
    if (clearest.measure.p < FALSE_ALARM_RATE)
        return verdict_on(SAMPLES_SUSPECT, clearest);
    return judge_agreement(tally, sampling);
}

SampleVerdict statistics_decide(const Series *series, size_t count, const Sampling *sampling)
{
    Tally tally = tally_of(series, count, sampling);
    SampleVerdict verdict = judge(&tally, sampling);

    verdict.varying = tally.varying;
    return verdict;
}
