#include "verify/judge/records.h"

#include "verify/changes/locator.h"
#include "verify/judge/arrays.h"
#include "verify/judge/freedoms.h"

static const char *const NOUNS[RECORD_KINDS] = {
    [RECORD_CALL] = "call",         [RECORD_INNER] = "call",    [RECORD_RESULT] = "--call result",
    [RECORD_SHOWN] = "cell output", [RECORD_GLOBAL] = "global", [RECORD_LOCAL] = "local",
    [RECORD_FIGURE] = "plot"};

typedef struct {
    Judge *judge;
    StringSet printed_unevenly; /* owners */
} Walk;

static bool is_call(const Record *record)
{
    return record && (record->kind == RECORD_CALL || record->kind == RECORD_INNER);
}

static bool is_result(const Record *record)
{
    return text_equal(record->name, "the result");
}

/* "Class.method", for a call. */
static const char *function_of(const Record *record)
{
    const char *colon = strrchr(record->owner, ':');

    return colon ? colon + 1 : record->owner;
}

/* The same for all of a function's calls. */
static const char *general_name(Arena *arena, const Record *record, const char *name)
{
    if (is_call(record))
        return text_format(arena, "%s of %s()", name, function_of(record));
    if (record && record->kind == RECORD_GLOBAL)
        return text_format(arena, "%s in %s", name, record->owner);
    return name;
}

static const char *place_of(const Judge *self, const Record *record, const char *name)
{
    const char *found = NULL;

    if (is_call(record)) {
        const char *scope = function_of(record);
        const char *path =
            text_slice(self->arena, record->owner, (size_t)(scope - record->owner) - 1);
        found = locate_variable(self->survey, path, scope, name);
    } else if (record->kind == RECORD_GLOBAL) {
        found = locate_variable(self->survey, record->owner, "", name);
    }
    return found ? found : record->place;
}

static bool is_unsteady(const Judge *self, const Subject *subject, const Leaf *old,
                        const Leaf *repeated)
{
    if (old->kind != LEAF_ARRAY && old->kind != LEAF_SCALAR)
        return false;
    if (!self->reads_clock)
        return !text_equal(old->number, "int") || strstr(subject->name, "result");
    if (old->kind == LEAF_SCALAR || old->listed_as ||
        (subject->record && subject->record->kind == RECORD_FIGURE))
        return false;
    return repeated->kind != LEAF_ARRAY || !arrays_hold_durations(&self->comparer, old, repeated);
}

static bool is_suspect(const Leaf *usual, const Leaf *wild)
{
    return text_equal(usual->number, "float") && wild->kind == LEAF_SCALAR &&
           !follows_clock(usual->real, wild->real);
}

static Mismatch weigh(const Judge *self, const Subject *subject, const Leaf *old, const Leaf *new)
{
    Twins twins = {0};

    if (subject->repeat != subject->old)
        twins.leaves[TWIN_REPEAT] = leaves_find(subject->repeat, old->path);
    for (size_t i = 0; i < ROUNDED_RUNS; i++)
        if (subject->rounded[i])
            twins.leaves[TWIN_ROUNDED + i] = leaves_find(subject->rounded[i], old->path);
    return leaf_weigh(&self->comparer, old, new, &twins);
}

/* Sums in another order, as on a GPU, only widen a value's tolerance. */
static bool varies_beyond_rounding(const Judge *self, const Leaf *old, const Leaf *repeated)
{
    Twins twins = {.leaves[TWIN_REPEAT] = repeated};

    return repeated && leaf_weigh(&self->comparer, old, repeated, &twins).match > MATCH_CLOSE;
}

/* Whether the original varies it, now or in an earlier comparison. */
static bool leave_out(Judge *self, const Subject *subject, const Leaf *old)
{
    const Leaf *repeated = leaves_find(subject->repeat, old->path);
    bool varies = varies_beyond_rounding(self, old, repeated);

    if (!varies && !self->varying.list.count)
        return false;
    const char *name =
        general_name(self->arena, subject->record, leaf_name(self->arena, old, subject->name));
    if (set_has(&self->varying, name))
        return true;
    if (varies)
        findings_leave_out(&self->findings, name, is_unsteady(self, subject, old, repeated),
                           is_suspect(old, repeated));
    return varies;
}

static void compare_leaf(Judge *self, const Subject *subject, const Leaf *old, const Leaf *new)
{
    Mismatch mismatch = weigh(self, subject, old, new);
    const Record *record = subject->record;

    if (!mismatch.match)
        return;
    if (mismatch.match == MATCH_DIFFERENT && self->has_freedom && old->kind <= LEAF_ARRAY &&
        differ_only_freely(&self->comparer, old, new))
        mismatch_put_down_to(&mismatch, CAUSE_FREEDOM);
    Topic topic = {.name = leaf_name(self->arena, old, subject->name),
                   .context = record ? record->context : NULL,
                   .is_call = is_call(record)};
    if (record && mismatch.match != MATCH_CLOSE && !self->findings.differences &&
        (mismatch.match == MATCH_DIFFERENT || !self->findings.doubt))
        topic.place = place_of(self, record, topic.name);
    findings_add(&self->findings, &mismatch, topic);
}

Shown subject_compare(Judge *self, const Subject *subject)
{
    Shown shown = {0};

    vec_each(old, subject->old->list) {
        const Leaf *new = leaves_find(subject->new, old->path);
        /* Such as a generator, whose state only NumPy shows. */
        if (!new || (self->request.across && new->kind == LEAF_OPAQUE) ||
            leave_out(self, subject, old)) {
            if (subject->record)
                witnesses_add_record(&self->witnesses, subject->record, old->path);
            continue;
        }
        shown.telling |= leaf_is_telling(old);
        if (leaf_has_floats(old))
            set_add(self->arena, leaf_is_telling(old) ? &shown.finite : &shown.lost,
                    leaf_shape(self->arena, old));
        compare_leaf(self, subject, old, new);
    }
    if (shapes_have_array(&shown.lost))
        shown.finite = (StringSet){0};
    return shown;
}

static void explain(Judge *self, const Subject *subject)
{
    Findings *findings = &self->findings;

    vec_each(old, subject->old->list) {
        const Leaf *new = leaves_find(subject->new, old->path);
        if (findings->explanation || findings->differences)
            return;
        if (!new || !leaf_equal(old, leaves_find(subject->repeat, old->path)))
            continue;
        Mismatch mismatch = weigh(self, subject, old, new);
        /* No run is made to tell whether this is cancellation. */
        bool is_slight = mismatch.is_numeric &&
                         mismatch.errors.absolute <=
                             scale_small_error(self->comparer.scale, 0, dtype_epsilon(old->dtype));
        if (mismatch.match != MATCH_DIFFERENT || is_slight)
            continue;
        const char *name = leaf_name(self->arena, old, subject->name);
        Topic topic = {name, subject->record->context, place_of(self, subject->record, name), true};
        findings->explanation = mismatch_sentence(self->lasting, &mismatch, topic);
    }
}

static Mismatch compare_whole(const Judge *self, const Subject *subject)
{
    return weigh(self, subject, leaves_find(subject->old, ""), leaves_find(subject->new, ""));
}

static void compare_count(Judge *self, const Subject *subject, const Record *old)
{
    Mismatch mismatch = compare_whole(self, subject);

    witnesses_add_record(&self->witnesses, old, NULL);
    if (!leaves_equal(subject->old, subject->repeat))
        findings_leave_out(&self->findings, old->name, true, false);
    else if (mismatch.match)
        findings_add(&self->findings, &mismatch,
                     (Topic){old->name, old->context, old->place, false});
}

static void compare_value(Judge *self, const Subject *subject, const Record *old)
{
    Findings *findings = &self->findings;
    Shown shown = subject_compare(self, subject);

    witnesses_add(&self->witnesses, &shown);
    witnesses_add_record(&self->witnesses, old, NULL);
    if (old->cut_short || subject->record->cut_short)
        findings_note(findings, "%s was compared only in part: up to 200,000 values, 60 deep",
                      old->name);
    vec_each(leaf, old->leaves.list)
        if (leaf->kind == LEAF_OPAQUE && is_result(old))
            findings_note(findings, "a returned %s was not looked into", leaf->text);
    if (NOUNS[old->kind] && (!is_call(old) || is_result(old)))
        set_add(findings->arena, &findings->compared, NOUNS[old->kind]);
}

/* Of a number before it was rounded for printing. Nobody sees its last digits, so unless every bit
 * must be kept, they only cast doubt. */
static void compare_printed(Walk *walk, const Subject *subject)
{
    Judge *self = walk->judge;
    const Record *new = subject->record;
    Topic topic = {new->name, "before rounding", new->place, false};

    if (set_count(&walk->printed_unevenly, new->owner) || set_has(&self->varying, new->owner))
        return;
    if (varies_beyond_rounding(self, leaves_find(subject->old, ""),
                               leaves_find(subject->repeat, ""))) {
        set_add(self->lasting, &self->findings.unrounded_varying, new->owner);
        witnesses_add_record(&self->witnesses, new, "");
        return;
    }
    witnesses_add_record(&self->witnesses, new, NULL);
    Mismatch mismatch = compare_whole(self, subject);
    if (mismatch.match <= MATCH_CLOSE || self->comparer.tolerance.exact)
        findings_add(&self->findings, &mismatch, topic);
    else
        findings_hide(&self->findings, new->owner, &mismatch, topic);
}

/* A global string that was final before any rewritten line ran. One left over from a loop over a
 * set follows addresses, which any edit moves. */
static bool predates_rewrites(const SavedRun *run, const Record *record)
{
    return record->is_early && !saved_reached_elsewhere(run, record->process).count;
}

bool record_is_dead(const Survey *survey, const Record *record)
{
    vec_each(change, survey->changes)
        if (text_equal(change->path, record->owner) &&
            list_contains(change->dead_names, record->name))
            return true;
    return false;
}

static bool is_passed_over(Judge *self, const Record *old, const Record *new)
{
    const Survey *survey = self->survey;
    bool is_dead = record_is_dead(survey, old), differs = !leaves_equal(&old->leaves, &new->leaves);

    if (is_dead && differs && !survey->is_listed)
        findings_note(&self->findings, "%s is a temporary, and was not compared", old->name);
    /* A user's change may be in a data file, so there it is compared. */
    if (differs && survey->is_listed && predates_rewrites(self->old, old) &&
        predates_rewrites(self->new, new)) {
        findings_note(&self->findings,
                      "%s in %s differs, but was set before any rewritten line ran", old->name,
                      old->owner);
        return true;
    }
    return is_dead || list_contains(survey->unpaired, old->owner) ||
           (saved_has(self->old, "tests") && belongs_to_tests(old->owner));
}

static Subject subject_of(const Judge *self, const Record *old, const Record *new)
{
    const Record *repeat = saved_record(self->repeat, old);
    Subject subject = {.name = new->name,
                       .record = new,
                       .old = &old->leaves,
                       .new = &new->leaves,
                       .repeat = &(repeat ? repeat : old)->leaves};

    for (size_t i = 0; i < ROUNDED_RUNS && self->twins[TWIN_ROUNDED + i]; i++) {
        const Record *twin = saved_record(self->twins[TWIN_ROUNDED + i], old);
        subject.rounded[i] = twin ? &twin->leaves : NULL;
    }
    return subject;
}

/* A rewrite that keeps every bit keeps its inner calls too. Any other change is free to make them
 * differently, so that they only explain. */
static void compare_record(Walk *walk, const Record *old, const Record *new)
{
    Judge *self = walk->judge;
    Subject subject = subject_of(self, old, new);
    bool is_inner =
        old->kind == RECORD_INNER || set_has(&self->called_by_changed_script, old->owner);

    if (is_inner && !list_contains(self->called_alike, old->owner))
        return;
    /* Rounding sends a solver or an optimiser down another path, to the same end. */
    if (self->findings.is_close && !text_equal(old->callback_inputs, new->callback_inputs))
        set_add(self->arena, &self->diverted, old->owner);
    if (set_has(&self->diverted, old->owner))
        return;
    if (old->kind == RECORD_PRINTED)
        compare_printed(walk, &subject);
    else if (is_inner && !self->comparer.tolerance.exact)
        explain(self, &subject);
    else if (old->kind == RECORD_COUNT)
        compare_count(self, &subject, old);
    else
        compare_value(self, &subject, old);
}

void records_compare(Judge *self, bool only_calls)
{
    Walk walk = {.judge = self};

    for (Side side = SIDE_OLD; side <= SIDE_NEW; side++)
        vec_each(record, judge_side(self, side)->records)
            if ((*record)->kind == RECORD_PRINTED)
                set_tally(self->arena, &walk.printed_unevenly, (*record)->owner,
                          side == SIDE_OLD ? 1 : -1);
    vec_each(old, self->old->records) {
        const Record *new = saved_record(self->new, *old);
        if (new &&new->kind != RECORD_REPLAY && (!only_calls || is_call(new)) &&
            !is_passed_over(self, *old, new))
            compare_record(&walk, *old, new);
    }
}
