/* Amends a ruling with what the pair of runs with noise showed. */
#include "verify/judge/replays.h"
#include "verify/judge/results.h"
#include "verify/judge/stages.h"
#include "verify/judge/wording.h"

typedef struct {
    Judge *judge;
    const Ruling *plain;
    Ruling *out;
    const Replays *replays;
    bool is_short;
} Trial;

static bool discard(const Trial *self, const char *reason)
{
    self->out->verdict.noise = "discarded";
    self->out->verdict.noise_text = reason;
    return true;
}

/* A line for each event of that kind, in order, from the two or three fields that matter. */
static StringList summaries(const SavedRun *run, const char *kind)
{
    EventList events = saved_events(run, kind);
    Arena *arena = run->arena;
    StringList lines = {0};

    vec_each(event, events) {
        const char *label = field_text(arena, *event, "label");
        vec_push(arena, &lines,
                 text_format(arena, "%09.0f\n%s\n%s %s", field_number(*event, "anchor"),
                             label ? label : "", json_text(arena, json_object_get(*event, "shape")),
                             json_text(arena, json_object_get(*event, "seed"))));
    }
    list_sort(lines);
    return lines;
}

static bool both_report_alike(const Judge *judge, const char *kind)
{
    return text_equal(text_join(judge->arena, summaries(judge->old, kind), "\n"),
                      text_join(judge->arena, summaries(judge->new, kind), "\n"));
}

static StringList noisy_variables(const Trial *self)
{
    const Judge *judge = self->judge;
    StringList lines = summaries(judge->old, "noise");
    StringList pooled = replays_noisy_variables(self->replays);
    StringSet names = {0};

    vec_each(label, pooled)
        vec_push(judge->arena, &lines, text_format(judge->arena, "\n%s", *label));
    vec_each(line, lines) {
        const char *label = strchr(*line, '\n') + 1;
        size_t size = strcspn(label, "\n");
        set_add(judge->arena, &names,
                text_slice(judge->arena, label, size - (size && label[size - 1] == '.')));
    }
    return names.list;
}

static const char *noise_phrase(const Trial *self)
{
    Arena *arena = self->judge->arena;

    return text_format(arena, "noise of up to 0.001 on %s",
                       say_list(arena, noisy_variables(self), 6));
}

static bool new_code_fails(const Judge *judge)
{
    return judge->request.new->failure && !judge->request.old->failure;
}

static const char *why_unusable(const Trial *self)
{
    const Judge *judge = self->judge;
    const char *failure = judge->request.old->failure;

    if (judge->request.new == judge->request.old) {
        const char *advice = strstr(failure, " (--timeout");
        return text_format(judge->lasting, "with noise, the original %.*s",
                           (int)(advice ? (size_t)(advice - failure) : strlen(failure)), failure);
    }
    StringList not_finite =
        saved_not_finite(judge->arena, judge->old, judge->request.verifier->root);
    vec_each(name, not_finite)
        if (!list_contains(self->plain->not_finite, *name))
            return "with noise, the original stopped being finite";
    if (new_code_fails(judge))
        return NULL;
    if (!both_report_alike(judge, "noise"))
        return "the two sides did not take the same variables into the changed code";
    if (!both_report_alike(judge, "gpu noise"))
        return "an array got its noise on the GPU on one side only";
    return NULL;
}

/* Whether each change that ran on the RUN's own inputs has run here too. */
static bool shows_all(const Trial *self)
{
    SurveyedChangeList changes = counted_changes(self->judge);
    const Verdict *plain = &self->plain->verdict;

    for (size_t i = 0; i < changes.count && i < plain->changes.count; i++)
        if (!plain->changes.items[i].reason &&
            (why_it_never_ran(self->judge, changes.items[i]) || why_nothing_follows(self->judge)))
            return false;
    return true;
}

static ChangeResult amended(const Trial *self, size_t number)
{
    const Judge *judge = self->judge;
    ChangeResult result = self->plain->verdict.changes.items[number];
    const char *doubt = judge->findings.hidden.count ? why_nothing_follows(judge) : NULL;

    if (doubt && !result.reason) {
        result.outcome = INCONCLUSIVE;
        result.reason = text_format(judge->lasting, "with noise, %s", doubt);
    }
    if (judge->findings.is_close && result.outcome == IDENTICAL)
        result.outcome = CLOSE;
    return result;
}

static void pass(const Trial *self)
{
    const Judge *judge = self->judge;
    Verdict *verdict = &self->out->verdict;
    Buffer text = {.arena = judge->lasting};

    verdict->outcome = IDENTICAL;
    verdict->changes = (__typeof__(verdict->changes)){0};
    for (size_t i = 0; i < self->plain->verdict.changes.count; i++) {
        ChangeResult result = amended(self, i);
        vec_push(judge->lasting, &verdict->changes, result);
        verdict->outcome = result.outcome > verdict->outcome ? result.outcome : verdict->outcome;
    }
    buffer_printf(&text, "the two also agree with %s", noise_phrase(self));
    if (self->is_short)
        buffer_printf(&text, ", over the first %d steps", SHORT_TRIAL);
    if (judge->findings.is_close)
        buffer_printf(&text, "; %s", findings_errors_text(&judge->findings));
    verdict->noise = "passed";
    verdict->noise_text = buffer_text(&text);
}

static void condemn(const Trial *self)
{
    Verdict *verdict = &self->out->verdict;

    judge_word_difference(self->judge, verdict);
    verdict->noise = "failed";
    verdict->noise_text = text_format(self->judge->lasting,
                                      "the RUN's own inputs hide this difference, and %s shows it",
                                      noise_phrase(self));
}

static bool weigh(const Trial *self)
{
    const Judge *judge = self->judge;
    const Findings *findings = &judge->findings;
    WantedRun wanted = judge_wanted_run(judge);

    if (self->is_short && wanted != WANTS_ROUNDED && !shows_all(self))
        return discard(self, "it was too short");
    self->out->wanted = wanted;
    if (self->out->wanted)
        return true;
    if (findings->doubt)
        return discard(self, findings->doubt);
    if (findings->unsteady.list.count)
        return discard(self, "with noise, the original did not repeat itself");
    if (findings->differences && saved_has(judge->old, "noise on a view"))
        return discard(self, "it went into a view, which the backend may hold as a copy");
    if (findings->differences || new_code_fails(judge))
        condemn(self);
    else
        pass(self);
    return true;
}

static bool hold(const Trial *self)
{
    Judge *judge = self->judge;

    bool is_alone = judge->request.new == judge->request.old;

    if (is_alone ? !judge->request.old->failure : !noisy_variables(self).count) {
        self->out->verdict.noise_text =
            "numlift found no float input that it could alter alike for both versions";
        return true;
    }
    const char *unusable = why_unusable(self);
    if (unusable)
        return discard(self, unusable);
    vec_each(name, self->plain->varying)
        set_add(judge->arena, &judge->varying, *name);
    replays_compare_noisy(self->replays);
    return judge_compare(judge) && weigh(self);
}

bool judge_trial(const JudgeRequest *request, const Ruling *plain, Ruling *out)
{
    JudgeRequest whole = *request;

    whole.new = request->new ? request->new : request->old;
    Trial self = {.judge = judge_open(&whole), .plain = plain, .out = out};
    self.is_short = saved_has(self.judge->old, "cut") || saved_has(self.judge->old, "stopped");
    *out = *plain;
    out->trial[SIDE_OLD] = out->trial[SIDE_NEW] = NULL;
    self.replays = replays_pair(self.judge);
    bool held = hold(&self);
    if (held && !out->wanted) {
        if (out->verdict.outcome != DIFFERENT)
            replays_amend(self.replays, &out->verdict);
        stages_advance(self.judge, plain, self.is_short, out);
    }
    judge_close(self.judge);
    return held;
}
