#include "verify/judge/judge.h"

#include "base/files.h"
#include "verify/account.h"
#include "verify/judge/freedoms.h"
#include "verify/judge/records.h"
#include "verify/judge/streams.h"
#include "verify/judge/written_files.h"

static StringList stores_of(Arena *arena, const JudgeRequest *request)
{
    const Run *const runs[] = {request->new, request->old, request->repeat, request->partner};
    StringList stores = {0};

    for (size_t i = 0; i < COUNT_OF(runs); i++)
        if (runs[i])
            vec_push(arena, &stores, path_join(arena, runs[i]->folder, "arrays"));
    for (size_t i = 0; i < request->rounded_count; i++)
        vec_push(arena, &stores, path_join(arena, request->rounded[i]->folder, "arrays"));
    return stores;
}

static bool must_keep_bits(const Judge *self)
{
    vec_each(change, self->survey->changes)
        if (!change->same_bits)
            return false;
    return self->survey->changes.count && !self->request.across &&
           account_is_ordered(self->request.new);
}

static bool is_within(FileLinesList spans, Caller caller)
{
    vec_each(span, spans)
        if (text_equal(span->path, caller.path) && span->lines.first <= caller.line &&
            caller.line <= span->lines.last)
            return true;
    return false;
}

static StringSet called_by_changed_script(const Judge *self)
{
    StringSet functions = {0};

    vec_each(function, self->survey->rewired)
        set_add(self->arena, &functions, *function);
    for (Side side = SIDE_OLD; side <= SIDE_NEW; side++)
        vec_each(record, judge_side(self, side)->records)
            vec_each(caller, (*record)->callers)
                if (is_within(self->survey->top_level[side], *caller))
                    set_add(self->arena, &functions, (*record)->owner);
    return functions;
}

static StringList called_alike(const Judge *self)
{
    StringSet uneven = {0};
    StringList functions = {0};

    vec_each(old, self->old->records) {
        const Record *new = (*old)->kind == RECORD_COUNT ? saved_record(self->new, *old) : NULL;
        if (new && !leaves_equal(&(*old)->leaves, &new->leaves))
            set_add(self->arena, &uneven, new->owner);
    }
    vec_each(function, self->survey->functions) {
        StringSet before = saved_inner_calls(self->old, *function);
        StringSet after = saved_inner_calls(self->new, *function);
        if (!set_has(&uneven, *function) && set_counts_equal(&before, &after))
            vec_push(self->arena, &functions, *function);
    }
    return functions;
}

static void open_twins(Judge *self)
{
    size_t place = TWIN_ROUNDED;

    self->twins[TWIN_REPEAT] = self->repeat == self->old ? NULL : self->repeat;
    for (size_t i = 0; i < self->request.rounded_count; i++) {
        SavedRun *run = saved_open(self->arena, self->request.rounded[i]);
        /* Tests may well fail with other rounding, and have still made their calls. */
        bool has_ended = !run->run->failure || (run->run->ran_tests && run->run->status == 1);
        if (has_ended && saved_has(run, "rounded"))
            self->twins[place++] = run;
        else
            saved_close(run);
    }
    self->comparer.scale = arena_one(self->arena, Scale);
    *self->comparer.scale = (Scale){.original = self->old,
                                    .rounded = self->twins[TWIN_ROUNDED],
                                    .stores = self->comparer.stores};
}

Judge *judge_open(const JudgeRequest *request)
{
    const RunOptions *options = &request->verifier->options;
    Arena *arena = arena_new(), *lasting = request->verifier->arena;
    StringList stores = stores_of(arena, request);
    Judge *self = arena_one(arena, Judge);

    *self = (Judge){.arena = arena,
                    .lasting = lasting,
                    .request = *request,
                    .survey = request->survey,
                    .old = saved_open(arena, request->old),
                    .new = saved_open(arena, request->new),
                    .findings = {.arena = lasting, .stores = stores},
                    .witnesses = {.arena = arena}};
    self->repeat = request->repeat && !request->repeat->failure ? saved_open(arena, request->repeat)
                                                                : self->old;
    self->reads_clock = request->old->reads_clock;
    self->comparer =
        (Comparer){.arena = arena,
                   .stores = stores,
                   .tolerance = {.exact = must_keep_bits(self),
                                 .rtol = options->rtol,
                                 .atol = options->atol,
                                 .across = request->across,
                                 .tf32 = request->across && saved_has(self->new, "tf32")}};
    open_twins(self);
    self->has_freedom = survey_has_freedom(arena, self->survey);
    self->called_alike = called_alike(self);
    self->called_by_changed_script = called_by_changed_script(self);
    return self;
}

void judge_close(Judge *self)
{
    saved_close(self->old);
    saved_close(self->new);
    for (size_t i = 0; i < TWINS; i++)
        saved_close(self->twins[i]);
    arena_free(self->arena);
}

const SavedRun *judge_side(const Judge *self, Side side)
{
    return side == SIDE_OLD ? self->old : self->new;
}

bool judge_compare(Judge *self)
{
    bool has_failed = self->request.old->failure || self->request.new->failure;

    if (self->old->is_damaged || self->new->is_damaged)
        findings_say(&self->findings, MATCH_UNKNOWN, "a saved value", "could not be read back");
    records_compare(self, has_failed);
    if (!has_failed && !saved_has(self->old, "tests"))
        streams_compare(self);
    /* A run that is stopped early leaves its files half written. */
    bool compared = has_failed || saved_has(self->old, "stopped") || written_files_compare(self);
    findings_allow_for_chaos(&self->findings);
    return compared;
}
