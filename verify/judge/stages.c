#include "verify/judge/stages.h"

#include "verify/judge/results.h"
#include "verify/judge/wording.h"

typedef struct {
    const Judge *judge;
    const Ruling *plain;
    Ruling *out;
    /* What the noise would have broken, such as "h is symmetric". */
    StringSet kept, accidents;
} TrialStage;

static bool has_result(const Verdict *verdict, const char *noise)
{
    return text_equal(verdict->noise, noise);
}

/* Takes `amendments` over. */
static void ask_for_trial(const TrialStage *self, json_t *amendments)
{
    *self->out = *self->plain;
    for (Side side = SIDE_OLD; side <= SIDE_NEW; side++) {
        json_t *probes = json_copy(self->plain->trial[side]);
        (void)json_object_update(probes, amendments);
        self->out->trial[side] = json_pooled(self->judge->request.verifier->pool, probes);
    }
    json_decref(amendments);
}

/* The verdict so far stands, unless that trial does better. */
static void ask_to_keep(const TrialStage *self, const char *keep)
{
    Verdict *standing = arena_one(self->judge->lasting, Verdict);
    json_t *amendments = json_pack("{s:s}", "keep", keep);

    *standing = self->out->verdict;
    /* Other inputs would break the very structure that the new code may count on. */
    if (has_result(standing, "failed") && json_object_get(self->plain->trial[SIDE_OLD], "replay"))
        (void)json_object_set_new(amendments, "replay", json_string("views"));
    ask_for_trial(self, amendments);
    self->out->standing = standing;
}

static const char *kept_text(const TrialStage *self, const StringSet *kept)
{
    return say_list(self->judge->arena, kept->list, 4);
}

static void doubt(const TrialStage *self, const StringSet *kept)
{
    Verdict *verdict = &self->out->verdict;
    Arena *arena = self->judge->lasting;

    *verdict = self->plain->verdict;
    doubt_changes(self->judge, verdict, NULL,
                  text_format(arena,
                              "the two differ with noise, and may agree only because %s; if that "
                              "need not be so, add such an input to the RUN",
                              kept_text(self, kept)));
    verdict->noise = "failed";
    verdict->noise_text = text_format(arena, "with noise, %s", self->plain->standing->explanation);
}

/* A program that hangs would have the user wait for it twice. */
static bool may_need_structure(const TrialStage *self)
{
    const Verdict *verdict = &self->out->verdict;
    const Run *original = self->judge->request.old;

    return has_result(verdict, "failed") ||
           (has_result(verdict, "discarded") && !self->judge->survey->is_listed &&
            !(original->failure && text_starts_with(original->failure, "did not end")));
}

static void note_reliance(const TrialStage *self)
{
    Verdict *verdict = &self->out->verdict;

    verdict->noise_text = text_format(
        self->judge->lasting, "%s; %s %s", verdict->noise_text,
        has_result(self->plain->standing, "failed") ? "but only as long as" : "as before,",
        kept_text(self, &self->kept));
}

static void weigh_kept(const TrialStage *self, bool keeps_all)
{
    const Verdict *standing = self->plain->standing;
    Verdict *verdict = &self->out->verdict;
    bool differed = has_result(standing, "failed"), passed = has_result(verdict, "passed");

    if (!self->kept.list.count || (!keeps_all && !passed)) {
        *verdict = *standing;
    } else if (differed && has_result(verdict, "discarded")) {
        doubt(self, &self->kept);
    } else if (differed && passed && self->accidents.list.count) {
        doubt(self, &self->accidents);
        if (self->kept.list.count > self->accidents.list.count)
            ask_to_keep(self, "meant");
    } else if (passed) {
        note_reliance(self);
    }
}

void stages_advance(const Judge *judge, const Ruling *plain, bool is_short, Ruling *out)
{
    const char *keep = field_text(judge->arena, plain->trial[SIDE_OLD], "keep");
    EventList events = saved_events(judge->old, "kept");
    TrialStage self = {.judge = judge, .plain = plain, .out = out};

    vec_each(event, events) {
        const char *what = field_text(judge->arena, *event, "what");
        set_add(judge->arena, &self.kept, what);
        if (!field_is_true(*event, "meant"))
            set_add(judge->arena, &self.accidents, what);
    }
    bool is_settled = has_result(&out->verdict, "passed") || has_result(&out->verdict, "not run");
    /* Right code need not agree half-way through a loop. */
    if (is_short && !is_settled)
        ask_for_trial(&self, json_pack("{s:[], s:n}", "cuts", "last_call"));
    else if (keep)
        weigh_kept(&self, text_equal(keep, "all"));
    else if (may_need_structure(&self))
        ask_to_keep(&self, "all");
}
