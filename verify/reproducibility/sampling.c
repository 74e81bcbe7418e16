#include "verify/reproducibility/sampling.h"

#include "base/map.h"
#include "verify/judge/samples.h"

#include <math.h>

/* One of the judge's named numbers. A run that lacks it has NaN. */
typedef struct {
    const char *name;
    Vec(double) values;
    Series series;
    bool is_result, follows_clock;
} Column;

typedef struct {
    Study *study;
    Arena *arena;
    Variant *groups;
    Sampling sampling;
    Map by_name;
    Vec(Column *) columns;
    const char *obstacle; /* why the test cannot go on, or NULL */
} Sampler;

static Column *column_for(Sampler *self, const SampledNumber *number)
{
    Column *column = map_get(&self->by_name, number->name);

    if (column)
        return column;
    column = arena_one(self->arena, Column);
    *column = (Column){
        .name = text_copy(self->arena, number->name),
        .series = {.role = number->role, .scale = number->scale, .last_digit = number->last_digit},
        .is_result = number->is_result};
    map_put(self->arena, &self->by_name, column->name, column);
    vec_push(self->arena, &self->columns, column);
    return column;
}

static void pad(const Sampler *self, Column *column, size_t runs)
{
    while (column->values.count < runs)
        vec_push(self->arena, &column->values, NAN);
}

static bool read_sample(const Sampler *self, Arena *arena, const Run *run, RunSample *out)
{
    JudgeRequest request = comparison_request(&self->study->comparison, NULL, NULL);

    return judge_sample(arena, &request, run, out);
}

static bool add_sample(Sampler *self, const Run *run, size_t place)
{
    Arena *arena = arena_new();
    RunSample sample;
    bool read = read_sample(self, arena, run, &sample);

    vec_each(number, sample.numbers) {
        Column *column = column_for(self, number);
        pad(self, column, place + 1);
        column->values.items[place] = number->value;
        /* Python drops a last digit that happens to be 0. */
        column->series.last_digit = fmin(column->series.last_digit, number->last_digit);
    }
    self->sampling.rtol = fmax(self->sampling.rtol, sample.rtol);
    if (!self->obstacle && sample.unread)
        self->obstacle = text_copy(self->arena, sample.unread);
    arena_free(arena);
    return read;
}

/* The first seed is the program's own, whose runs the other rules share. After it, no two runs
 * have the same one, since the first tile's draws would be the same at every count. */
static const Run *run_for(Sampler *self, size_t group)
{
    Variant variant = self->groups[group];
    size_t seed = self->sampling.seeds;

    variant.draws.shift = seed ? seed * self->sampling.groups + group : 0;
    variant.draws.shift_host = seed && self->groups[0].original;
    const Run *run = seed ? study_fresh_run(self->study, variant) : study_run(self->study, variant);
    if (run && run->failure)
        self->obstacle = study_failure(self->study, variant, run);
    return run;
}

static bool add_seed(Sampler *self)
{
    Vec(const Run *) runs = {0};
    size_t groups = self->sampling.groups, seed = self->sampling.seeds;
    bool sound = true;

    while (sound && !self->obstacle && runs.count < groups) {
        vec_push(self->arena, &runs, run_for(self, runs.count));
        sound = runs.items[runs.count - 1] != NULL;
    }
    if (sound && !self->obstacle) {
        for (size_t group = 0; sound && group < groups; group++)
            sound = add_sample(self, runs.items[group], seed * groups + group);
        self->sampling.seeds++;
    }
    for (size_t i = 0; seed && i < runs.count; i++)
        run_discard(runs.items[i]);
    return sound;
}

/* Marks the timings: whatever a wild clock moves, with the seed unchanged. */
static bool mark_timings(Sampler *self)
{
    size_t last = self->sampling.groups - 1;
    Variant variant = self->groups[last];
    Map steady = {0};
    RunSample sample = {0};

    variant.is_repeat = true;
    const Run *wild = study_run(self->study, variant);
    if (wild && wild->failure)
        self->obstacle = study_failure(self->study, variant, wild);
    bool read = wild && read_sample(self, self->arena, wild, &sample);
    vec_each(number, sample.numbers) {
        Column *column = column_for(self, number);
        pad(self, column, last + 1);
        if (column->values.items[last] == number->value)
            map_put(self->arena, &steady, column->name, column);
        else
            column->follows_clock = true;
    }
    vec_each(column, self->columns) {
        pad(self, *column, last + 1);
        (*column)->follows_clock |=
            !isnan((*column)->values.items[last]) && !map_get(&steady, (*column)->name);
    }
    return read;
}

/* What the test is given. */
typedef struct {
    Vec(Series) series;
    StringList names;
    size_t occasional; /* results that only some runs have */
} Table;

/* For a number that some runs lack, the test is of how often it is there. */
static void add_column(const Sampler *self, Column *column, Table *table)
{
    size_t runs = self->sampling.seeds * self->sampling.groups;
    Vec(double) present = {0};
    bool is_whole = true;

    pad(self, column, runs);
    vec_each(value, column->values) {
        vec_push(self->arena, &present, isnan(*value) ? 0 : 1);
        is_whole = is_whole && !isnan(*value);
    }
    if (is_whole) {
        column->series.values = column->values.items;
        vec_push(self->arena, &table->series, column->series);
        vec_push(self->arena, &table->names, column->name);
    } else if (column->is_result && column->series.role != ROLE_FLAW) {
        vec_push(self->arena, &table->series,
                 (Series){.values = present.items, .role = ROLE_DETAIL});
        vec_push(self->arena, &table->names,
                 text_format(self->arena, "the share of runs that give %s", column->name));
        table->occasional += column->series.role != ROLE_DETAIL;
    }
}

static Table table_of(const Sampler *self)
{
    Table table = {0};

    vec_each(column, self->columns)
        if (!(*column)->follows_clock)
            add_column(self, *column, &table);
    return table;
}

static const char *name_of(const Table *table, size_t series)
{
    return series < table->names.count ? table->names.items[series] : "";
}

static const char *shift_text(const Sampler *self, const Table *table, SampleVerdict verdict)
{
    const Study *study = self->study;
    double share = 100 * (verdict.mean - verdict.reference) / fabs(verdict.reference);

    return text_format(self->arena, "%s averages %.6g on %s and %.6g on %s%s",
                       name_of(table, verdict.series), verdict.reference,
                       study_place(study, self->groups[0].processors), verdict.mean,
                       study_place(study, self->groups[verdict.group].processors),
                       isfinite(share) ? text_format(self->arena, " (%+.2g%%)", share) : "");
}

static const char *agreement_text(const Sampler *self, const Table *table, SampleVerdict verdict)
{
    Buffer out = {.arena = self->arena};

    buffer_printf(&out,
                  "no difference%s in %zu random number%s (t-tests, false-alarm rate %g%%), and a "
                  "bias of %g%% in the results is ruled out",
                  self->groups[0].original ? " from NumPy" : "", verdict.varying,
                  verdict.varying == 1 ? "" : "s", 100 * FALSE_ALARM_RATE,
                  100 * self->sampling.max_bias);
    if (verdict.excused)
        buffer_printf(&out, ", except in %s%s, which is mostly noise or has too few digits",
                      name_of(table, verdict.first_excused),
                      verdict.excused > 1
                          ? text_format(self->arena, " and %zu more", verdict.excused - 1)
                          : "");
    if (table->occasional)
        buffer_printf(&out, "; not compared: %zu that only some runs give", table->occasional);
    return buffer_text(&out);
}

static const char *noise_text(const Sampler *self, const Table *table, SampleVerdict verdict)
{
    const char *name = name_of(table, verdict.series);
    const char *remedy = self->study->comparison.verifier->options.port ? "port with --host-rng"
                                                                        : "draw on the host";

    if (!(verdict.bound < 0.5))
        return text_format(self->arena, "too noisy to tell: %s is mostly noise; %s", name, remedy);
    return text_format(self->arena,
                       "too noisy to tell: a bias of %.2g%% in %s could hide, and %g%% must be "
                       "ruled out; draw more samples, raise --seeds or --max-bias, or %s",
                       100 * verdict.bound, name, 100 * self->sampling.max_bias, remedy);
}

static const char *verdict_text(const Sampler *self, const Table *table, SampleVerdict verdict)
{
    Arena *arena = self->arena;

    switch (verdict.outcome) {
    case SAMPLES_AGREE:
        return agreement_text(self, table, verdict);
    case SAMPLES_DIFFER:
        return text_format(arena, "%s; p %s, against a false-alarm rate of %g%%",
                           shift_text(self, table, verdict),
                           verdict.p < 1e-9 ? "< 1e-9" : text_format(arena, "= %.1g", verdict.p),
                           100 * FALSE_ALARM_RATE);
    case SAMPLES_SUSPECT:
        return text_format(arena, "%s, which may be chance; raise --seeds",
                           shift_text(self, table, verdict));
    case SAMPLES_TOO_NOISY:
        return noise_text(self, table, verdict);
    case SAMPLES_TOO_COARSE:
        return text_format(arena, "%s has too few digits to tell", name_of(table, verdict.series));
    default:
        return "nothing that was compared depends on the draws; return, print or save a result";
    }
}

static RuleResult result_of(const Sampler *self, const Table *table, SampleVerdict verdict)
{
    RuleState state = verdict.outcome == SAMPLES_AGREE    ? RULE_PASSED
                      : verdict.outcome == SAMPLES_DIFFER ? RULE_FAILED
                                                          : RULE_INCONCLUSIVE;

    return (RuleResult){state, text_format(self->arena, "over %zu seeds, %s", self->sampling.seeds,
                                           verdict_text(self, table, verdict))};
}

static bool choose_groups(Sampler *self)
{
    const Run *reference = study_run(self->study, (Variant){.original = true});

    if (!reference)
        return false;
    if (!reference->failure)
        self->groups[self->sampling.groups++] = (Variant){.original = true};
    vec_each(count, self->study->counts)
        self->groups[self->sampling.groups++] = (Variant){.processors = (int)*count};
    if (self->sampling.groups < 2)
        self->obstacle = study_failure(self->study, (Variant){.original = true}, reference);
    return true;
}

static Sampling sampling_for(const RunOptions *options, size_t usual_seeds)
{
    return (Sampling){.most_seeds = options->seeds ? (size_t)options->seeds : usual_seeds,
                      .max_bias = options->max_bias > 0 ? options->max_bias : USUAL_MAX_BIAS,
                      .atol = fmax(options->atol, 0)};
}

bool sampling_check(Study *study, size_t usual_seeds, RuleResults *rules)
{
    Sampler self = {.study = study,
                    .arena = study->arena,
                    .groups = arena_array(study->arena, Variant, study->counts.count + 1),
                    .sampling = sampling_for(&study->comparison.verifier->options, usual_seeds)};
    SampleVerdict verdict = {.outcome = SAMPLES_TOO_FEW};
    Table table = {0};

    if (!choose_groups(&self) || !add_seed(&self) ||
        (study->facts.reads_clock && !self.obstacle && !mark_timings(&self)))
        return false;
    for (size_t look = 0; verdict.outcome == SAMPLES_TOO_FEW && !self.obstacle;) {
        look = statistics_next_look(look, self.sampling.most_seeds);
        while (self.sampling.seeds < look && !self.obstacle)
            if (!add_seed(&self))
                return false;
        if (self.obstacle)
            break;
        table = table_of(&self);
        verdict = statistics_decide(table.series.items, table.series.count, &self.sampling);
    }
    rules->seeds = (int)self.sampling.seeds;
    rules->items[RULE_DEVICE_DRAWS] = self.obstacle ? (RuleResult){RULE_INCONCLUSIVE, self.obstacle}
                                                    : result_of(&self, &table, verdict);
    return true;
}
