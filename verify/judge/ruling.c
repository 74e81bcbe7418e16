#include "verify/judge/ruling.h"

#include "verify/account.h"
#include "verify/changes/anchors.h"
#include "verify/judge/growth.h"
#include "verify/judge/results.h"
#include "verify/judge/tallies.h"
#include "verify/judge/wording.h"

/* With fewer calls than this, the chaos is within them. */
enum { LEFT_OUT_LIMIT = 12, LEAST_GUIDED_CALLS = 4 };

/* A repeat comes first where it is the likelier to explain a difference, as one in words. */
static bool wants_rounded_run(const Judge *self)
{
    const JudgeRequest *request = &self->request;
    const Findings *findings = &self->findings;
    bool is_open = findings->differences || findings_rounded_away(findings);

    if (!comparer_uses_spread(&self->comparer) || request->rounded_count == ROUNDED_RUNS ||
        findings->unsteady.list.count || (request->new->failure && !request->old->failure))
        return false;
    if (!request->rounded_count)
        return is_open &&
               (!findings->differences || findings->starts_with_number || request->repeat);
    if (!self->twins[TWIN_ROUNDED])
        return is_open && (findings->is_close || findings->starts_with_number) &&
               request->rounded_count == 1;
    return findings->is_nearly_explained && !findings->has_far_difference;
}

WantedRun judge_wanted_run(const Judge *self)
{
    const JudgeRequest *request = &self->request;
    const Findings *findings = &self->findings;

    if (wants_rounded_run(self))
        return WANTS_ROUNDED;
    if (request->repeat) {
        /* A program that stops by the clock goes wrong under a wild one. */
        bool went_wrong = findings->unsteady.list.count || request->repeat->failure;
        return request->repeat_is_wild && went_wrong ? WANTS_REPEAT : WANTS_NOTHING;
    }
    if (request->new->failure || (!findings->differences && !findings->doubt))
        return WANTS_NOTHING;
    return self->reads_clock ? WANTS_WILD_REPEAT : WANTS_REPEAT;
}

/* Returns how many more the new code made. */
static int64_t count_passes(const Judge *self, Verdict *verdict)
{
    int64_t extra = 0;

    verdict->passes = (__typeof__(verdict->passes)){0};
    for (size_t i = 0; !self->request.new->failure &&i < self->survey->loops.count; i++) {
        Passes loop = {self->survey->loops.items[i].place, saved_passes(self->old, i),
                       saved_passes(self->new, i)};
        if (loop.before != loop.after)
            vec_push(self->lasting, &verdict->passes, loop);
        extra += loop.after - loop.before;
    }
    return extra > 0 ? extra : 0;
}

static const char *failure_text(const Judge *self)
{
    const Run *run = self->request.new;
    Buffer out = {.arena = self->lasting};

    buffer_printf(&out, "the new code %s", run->failure);
    if (run->raised.path && saved_has(self->new, "runtime"))
        buffer_printf(&out, " at %s:%d", run->raised.path, run->raised.line);
    if (run->output && *run->output)
        buffer_printf(&out, ". Its output ends:\n%s", run->output);
    if (self->findings.differences)
        buffer_printf(&out, "\n%s", self->findings.first_sentence);
    return buffer_text(&out);
}

void judge_word_difference(const Judge *self, Verdict *verdict)
{
    const Findings *findings = &self->findings;
    int64_t extra = count_passes(self, verdict);

    verdict->outcome = DIFFERENT;
    verdict->explanation =
        findings->differences && (!self->request.new->failure || self->request.old->failure)
            ? findings_difference_text(findings, self->comparer.tolerance.exact, extra)
            : failure_text(self);
    verdict->difference = findings->first;
    if (findings->differences)
        verdict->difference.growth = growth_trace(self);
    blame_changes(self, verdict);
}

static bool is_one_plain_process(const SavedRun *run)
{
    return saved_events(run, "started").count == 1 && !saved_has(run, "tests");
}

static bool may_stop_between_calls(const Judge *self)
{
    vec_each(change, self->survey->changes) {
        MarkList marks = change->marks[change->marks[SIDE_NEW].count ? SIDE_NEW : SIDE_OLD];
        vec_each(mark, marks)
            if (mark->computes && !*change->function)
                return false;
    }
    return is_one_plain_process(self->old) && is_one_plain_process(self->new) &&
           !self->called_by_changed_script.list.count;
}

static bool changes_when_a_loop_ends(const Survey *survey, const Verdict *verdict)
{
    bool changes = verdict->passes.count > 0;

    vec_each(change, survey->changes)
        changes |= change->adds_passes;
    vec_each(loop, survey->loops)
        changes |= loop->tests_less_often;
    return changes;
}

/* Returns why there is to be none, if that is worth saying. */
static const char *plan_trial(const Judge *self, Ruling *ruling)
{
    json_t *pool = self->request.verifier->pool;

    if (!self->request.wants_noise)
        return "--no-noise was given";
    if (changes_when_a_loop_ends(self->survey, &ruling->verdict))
        return "it does not suit a change to when a loop ends";
    if ((!self->old->reached.list.count && !self->new->reached.list.count) ||
        self->findings.unsteady.list.count)
        return NULL;
    json_t *const probes[] = {json_pooled(pool, survey_probes(self->survey, SIDE_OLD)),
                              json_pooled(pool, survey_probes(self->survey, SIDE_NEW))};
    /* numlift's own rewrites hold for every input, and a process with a backend has no copies. */
    bool replays = !self->survey->is_listed && self->survey->functions.count &&
                   !saved_has(self->new, "runtime");
    if (!anchors_add(self->survey, self->called_alike, probes) && !replays)
        return "no variable enters the changed code on both sides";
    for (Side side = SIDE_OLD; side <= SIDE_NEW; side++) {
        json_t *last_call = may_stop_between_calls(self) ? json_integer(SHORT_TRIAL) : json_null();
        (void)json_object_update_new(probes[side], json_pack("{s:o, s:b}", "last_call", last_call,
                                                             "across", self->request.across));
        if (replays)
            (void)json_object_set_new(probes[side], "replay", json_string("inputs"));
        ruling->trial[side] = probes[side];
    }
    return NULL;
}

static void rule_on_change(const Judge *self, const SurveyedChange *change, Ruling *ruling)
{
    const char *reason = why_it_never_ran(self, change);
    Verdict *verdict = &ruling->verdict;

    if (!reason)
        reason = ruling->obstacle;
    vec_push(self->lasting, &ruling->counted, change - self->survey->changes.items);
    vec_push(self->lasting, &verdict->changes,
             change_result(self, change, ruling->agreement, reason));
    if (reason)
        verdict->outcome = INCONCLUSIVE;
}

static void rule_on_agreement(const Judge *self, Ruling *ruling)
{
    const Findings *findings = &self->findings;
    SurveyedChangeList changes = counted_changes(self);
    Verdict *verdict = &ruling->verdict;

    verdict->outcome = ruling->agreement = findings->is_close ? CLOSE : IDENTICAL;
    verdict->explanation = findings_agreement_text(findings);
    ruling->errors = findings->is_close ? findings_errors_text(findings) : NULL;
    ruling->obstacle = why_nothing_follows(self);
    ruling->rounded_away = why_digits_fall_short(self);
    ruling->witnesses = json_pooled(self->request.verifier->pool,
                                    json_of_witnesses(&self->witnesses, !ruling->rounded_away));
    (void)count_passes(self, verdict);
    vec_each(change, changes)
        rule_on_change(self, *change, ruling);
    if (!changes.count && ruling->obstacle) {
        verdict->outcome = INCONCLUSIVE;
        verdict->explanation = ruling->obstacle;
    }
    verdict->noise_text = plan_trial(self, ruling);
}

static void rule_on_other_draws(const Judge *self, Ruling *ruling)
{
    const char *reason = "it draws random numbers on the backend, and those are never NumPy's";
    SurveyedChangeList changes = counted_changes(self);
    Verdict *verdict = &ruling->verdict;

    verdict->outcome = INCONCLUSIVE;
    verdict->explanation = ruling->obstacle = reason;
    vec_each(change, changes) {
        const char *unrun = why_it_never_ran(self, *change);
        vec_push(self->lasting, &verdict->changes,
                 change_result(self, *change, INCONCLUSIVE, unrun ? unrun : reason));
    }
}

static void note_backend_events(Judge *self)
{
    int64_t compared = (int64_t)saved_events(self->new, "gpu compared").count;
    EventList failures = saved_events(self->new, "gpu failure");
    EventList crossings = saved_events(self->new, "boundary");
    EventList runtimes = saved_events(self->new, "runtime");
    bool stands_in = runtimes.count && field_is_true(runtimes.items[0], "stand_in");
    const char *device = stands_in ? "stand-in device" : "GPU";
    StringList names = {0};

    if (compared)
        findings_note(&self->findings, "%s %s compared on the %s",
                      say_count(self->arena, compared, "array"), compared == 1 ? "was" : "were",
                      device);
    if (failures.count)
        findings_note(&self->findings, "arrays were compared on the host, not on the %s: %s",
                      device, field_text(self->arena, failures.items[0], "cause"));
    vec_each(event, crossings)
        vec_push(self->arena, &names, field_text(self->arena, *event, "name"));
    if (names.count)
        findings_note(&self->findings, "arrays were copied to or from the host for %s",
                      say_list(self->arena, names, 6));
}

static void note_fallbacks(Judge *self)
{
    vec_each(call, self->request.new->fallbacks)
        findings_note(&self->findings,
                      "at %s:%d of the new code, the original loop ran in place of a kernel at "
                      "least once: %s",
                      call->path, call->line, call->message);
}

static void list_left_out(const Judge *self, Ruling *ruling)
{
    const Findings *findings = &self->findings;
    Arena *arena = self->lasting;
    StringList *shown = &ruling->verdict.left_out;

    vec_each(name, findings->left_out.list) {
        vec_push(arena, &ruling->varying, *name);
        if (shown->count < LEFT_OUT_LIMIT)
            vec_push(arena, shown, *name);
    }
    if (ruling->varying.count > LEFT_OUT_LIMIT)
        vec_push(arena, shown,
                 text_format(arena, "%s more",
                             say_integer(arena, (int64_t)ruling->varying.count - LEFT_OUT_LIMIT)));
    vec_each(owner, findings->unrounded_varying.list)
        vec_push(arena, &ruling->varying, *owner);
    vec_each(name, findings->residues.list)
        if (ruling->residues.count < LEFT_OUT_LIMIT) {
            vec_push(arena, &ruling->residues, *name);
            vec_push(arena, shown, *name);
        }
}

/* The new code can follow the original only if the two make the same calls. */
static bool suits_a_guide(const Judge *self)
{
    bool has_many_calls = false;

    vec_each(record, self->old->records)
        has_many_calls |= (*record)->kind == RECORD_COUNT &&
                          leaves_find(&(*record)->leaves, "")->real >= LEAST_GUIDED_CALLS &&
                          list_contains(self->called_alike, (*record)->owner) &&
                          !set_has(&self->called_by_changed_script, (*record)->owner);
    return has_many_calls && !self->findings.unsteady.list.count;
}

static void conclude(Judge *self, Ruling *ruling)
{
    const JudgeRequest *request = &self->request;
    Findings *findings = &self->findings;

    note_backend_events(self);
    note_fallbacks(self);
    if (request->repeat && request->repeat->failure) {
        findings_leave_out(
            findings,
            text_format(self->arena, "a second run %s, so its outcome", request->repeat->failure),
            true, false);
        findings->differences = 0;
    }
    list_left_out(self, ruling);
    ruling->not_finite = saved_not_finite(self->lasting, self->old, request->verifier->root);
    if (findings->differences || request->new->failure)
        judge_word_difference(self, &ruling->verdict);
    else
        rule_on_agreement(self, ruling);
}

static json_t *wanted_calls(Judge *self)
{
    const JudgeRequest *request = &self->request;
    /* `fix` drops a rewrite wherever its difference starts. */
    bool is_settled = self->findings.differences && self->survey->is_listed;

    if (is_settled || request->new->failure || self->findings.unsteady.list.count)
        return NULL;
    json_t *calls = tallies_compare(self);
    return request->may_want_calls ? calls : NULL;
}

static bool rule(Judge *self, Ruling *ruling)
{
    const JudgeRequest *request = &self->request;

    if (request->across && saved_has(self->new, "device draws") && !request->new->failure) {
        rule_on_other_draws(self, ruling);
        return true;
    }
    /* Two dates may agree by chance, and would later seem to move when the code is disturbed. */
    if (saved_has(self->old, "own clock") && !request->repeat && !request->new->failure) {
        ruling->wanted = WANTS_WILD_REPEAT;
        return true;
    }
    if (!judge_compare(self))
        return false;
    ruling->wanted = judge_wanted_run(self);
    ruling->is_chaotic = (self->findings.is_chaotic && !self->findings.differences) ||
                         saved_has(self->new, "astray");
    ruling->wants_guide = ruling->is_chaotic && suits_a_guide(self);
    if (!ruling->wanted && !ruling->is_chaotic)
        ruling->wanted_calls = wanted_calls(self);
    if (!ruling->wanted && !ruling->wanted_calls)
        conclude(self, ruling);
    return true;
}

static const Ruling OPEN = {.verdict = {.outcome = INCONCLUSIVE, .noise = "not run"}};

/* No rewrite can keep the bits of an original that adds in whatever order its threads finish. */
static bool rule_without_bits(const JudgeRequest *request, Ruling *out)
{
    Judge *self = judge_open(request);
    Ruling lenient = OPEN;

    self->comparer.tolerance.exact = false;
    bool ruled = rule(self, &lenient);
    lenient.verdict.unordered = true;
    if (!self->findings.unsteady.list.count)
        *out = lenient;
    judge_close(self);
    return ruled;
}

bool judge_runs(const JudgeRequest *request, Ruling *out)
{
    Judge *self = judge_open(request);

    *out = OPEN;
    bool ruled = rule(self, out);
    bool keeps_no_bits = self->comparer.tolerance.exact && self->findings.unsteady.list.count;
    judge_close(self);
    return ruled && (!keeps_no_bits || out->wanted || rule_without_bits(request, out));
}

Reference ruling_as_reference(Arena *arena, const Ruling *self, const Run *original)
{
    const char *version = account_backend(arena, original), *numpy = version ? version : "NumPy";
    StringList parts = {0};

    if (self->verdict.outcome == DIFFERENT)
        return (Reference){numpy, "different", self->verdict.explanation, false};
    if (self->obstacle)
        return (Reference){numpy, "not compared", self->obstacle, false};
    if (self->errors)
        vec_push(arena, &parts, self->errors);
    vec_each(name, self->residues)
        vec_push(arena, &parts, text_format(arena, "not compared: %s", *name));
    return (Reference){numpy, outcome_name(self->agreement), text_join(arena, parts, "; "), false};
}
