#include "verify/judge/replays.h"

#include "verify/judge/results.h"
#include "verify/judge/wording.h"

#include <math.h>

/* As in replay.py. */
static const char AS_GIVEN[] = "as given", WITH_NOISE[] = "with noise";

/* Nobody chose these inputs for being well conditioned, and what they expose is seldom small. So a
 * difference must reach half of a double's digits or most of a single's, and stand clear of the
 * rounding of the largest number in the call and of the control's own error. */
static const double DOUBLE_SHARE = 1.5e-8, SINGLE_SHARE = 1.2e-5, ROUNDINGS = 16, MARGIN = 100;

typedef Vec(const Record *) RecordList;

typedef struct Case {
    const json_t *old, *new;
    const struct Case *control; /* or NULL */
    double share;               /* the largest error that is not clear, as a share of its value */
    const char *function, *name;
    Mismatch mismatch; /* the first clear one */
    Topic topic;
} Case;

struct Replays {
    Judge *judge;
    Map records; /* the original's RecordList, by function and occasion */
    Map by_key;
    Vec(const Case *) cases;
};

/* `field` holds the name of a case of the same call. */
static const char *key_of(Arena *arena, const json_t *event, const char *field)
{
    const char *name = field_text(arena, event, field);

    return text_format(arena, "%s %s %s", field_text(arena, event, "function"),
                       field_text(arena, event, "inputs"), name ? name : "");
}

static void index_records(Replays *self)
{
    Arena *arena = self->judge->arena;

    vec_each(record, self->judge->old->records) {
        if ((*record)->kind != RECORD_REPLAY)
            continue;
        const char *key = text_format(arena, "%s %s", (*record)->owner, (*record)->occasion);
        RecordList *list = map_get(&self->records, key);
        if (!list) {
            list = arena_one(arena, RecordList);
            map_put(arena, &self->records, key, list);
        }
        vec_push(arena, list, *record);
    }
}

static bool is_clear(const Mismatch *mismatch, const Leaf *leaf, Case *one)
{
    Errors errors = mismatch->errors;

    if (mismatch->match != MATCH_DIFFERENT)
        return false;
    if (!mismatch->is_numeric || !leaf_has_floats(leaf) || !isfinite(errors.absolute))
        return true;
    if (errors.absolute <=
        ROUNDINGS * dtype_epsilon(leaf->dtype) * field_number(one->old, "largest"))
        return false;
    double share = leaf->kind == LEAF_ARRAY ? errors.normwise : errors.relative;
    double least = is_single_precision(leaf->dtype) ? SINGLE_SHARE : DOUBLE_SHARE;
    /* No share can be taken of zero. */
    if (share == 0 || share > fmax(least, one->control ? MARGIN * one->control->share : 0))
        return true;
    one->share = fmax(one->share, share);
    return false;
}

static void compare_record(const Judge *judge, const Record *old, Case *out)
{
    const Record *new = saved_record(judge->new, old);
    const Leaf *before = leaves_find(&old->leaves, "");
    const Leaf *after = new ? leaves_find(&new->leaves, "") : NULL;

    if (out->mismatch.match || !before || !after)
        return;
    Mismatch mismatch = leaf_compare(&judge->comparer, before, after);
    if (is_clear(&mismatch, before, out)) {
        out->mismatch = mismatch;
        out->topic = (Topic){.name = new->name, .context = new->context, .place = new->place};
    }
}

static void add_case(Replays *self, const json_t *old, const json_t *new)
{
    Arena *arena = self->judge->arena;
    StringList occasions = field_texts(arena, old, "occasions");
    Case *one = arena_one(arena, Case);

    *one = (Case){.old = old,
                  .new = new,
                  .control = map_get(&self->by_key, key_of(arena, old, "control")),
                  .function = field_text(arena, old, "function"),
                  .name = field_text(arena, old, "case")};
    vec_each(occasion, occasions) {
        const RecordList *records =
            map_get(&self->records, text_format(arena, "%s %s", one->function, *occasion));
        for (size_t i = 0; records && i < records->count; i++)
            compare_record(self->judge, records->items[i], one);
    }
    map_put(arena, &self->by_key, key_of(arena, old, "case"), one);
    vec_push(arena, &self->cases, one);
}

static bool fails(const Case *one)
{
    return json_is_string(json_object_get(one->new, "failure"));
}

static bool counts(const Replays *self, const json_t *old, const json_t *new)
{
    Arena *arena = self->judge->arena;
    const Case *control = map_get(&self->by_key, key_of(arena, old, "control"));

    if (!new || !field_is_true(old, "handled") ||
        map_get(&self->by_key, key_of(arena, old, "case")) ||
        !json_equal(json_object_get(old, "noise"), json_object_get(new, "noise")))
        return false;
    return text_equal(field_text(arena, old, "case"), AS_GIVEN) ||
           (control && !control->mismatch.match && !fails(control));
}

const Replays *replays_pair(Judge *judge)
{
    Arena *arena = judge->arena;
    Replays *self = arena_one(arena, Replays);
    EventList old = saved_events(judge->old, "replay"), new = saved_events(judge->new, "replay");
    Map counterparts = {0};

    self->judge = judge;
    if (judge->request.new == judge->request.old)
        return self;
    index_records(self);
    vec_each(event, new)
        map_put(arena, &counterparts, key_of(arena, *event, "case"), (void *)*event);
    vec_each(event, old) {
        const json_t *counterpart = map_get(&counterparts, key_of(arena, *event, "case"));
        if (counts(self, *event, counterpart))
            add_case(self, *event, counterpart);
    }
    return self;
}

StringList replays_noisy_variables(const Replays *self)
{
    Arena *arena = self->judge->arena;
    StringSet labels = {0};

    vec_each(one, self->cases) {
        StringList own = field_texts(arena, (*one)->old, "noise");
        vec_each(label, own)
            set_add(arena, &labels, *label);
    }
    return labels.list;
}

void replays_compare_noisy(const Replays *self)
{
    Judge *judge = self->judge;

    vec_each(at, self->cases) {
        const Case *one = *at;
        if (!text_equal(one->name, WITH_NOISE))
            continue;
        if (fails(one))
            findings_say(&judge->findings, MATCH_DIFFERENT,
                         text_format(judge->arena, "a worker's call of %s()",
                                     label_last_name(one->function)),
                         text_format(judge->arena, "now raises %s",
                                     field_text(judge->arena, one->new, "failure")));
        else if (one->mismatch.match)
            findings_add(&judge->findings, &one->mismatch, one->topic);
    }
}

static bool goes_by_value(Arena *arena, const Case *one)
{
    StringList old = field_texts(arena, one->old, "handlers");
    StringList new = field_texts(arena, one->new, "handlers");

    vec_each(name, old)
        if (!list_contains(new, *name))
            return true;
    return json_is_null(json_object_get(one->old, "handlers"));
}

/* How the two versions disagree, or NULL. */
static const char *disagreement(Arena *arena, const Case *one, bool minds_exceptions)
{
    Topic topic = {.name = one->topic.name};

    if (fails(one) && minds_exceptions)
        return text_format(arena, "only the new code raises %s",
                           field_text(arena, one->new, "failure"));
    if (field_number(one->new, "not_finite") > field_number(one->old, "not_finite"))
        return "the new code gives NaN or infinity where the original does not";
    if (!one->mismatch.match || !goes_by_value(arena, one))
        return NULL;
    /* They were compared after sorting. */
    if (field_is_true(one->old, "in_any_order"))
        return text_format(arena, "%s differs", topic.name);
    return mismatch_sentence(arena, &one->mismatch, topic);
}

/* Several cases of one call may have a trait, and only one of them need be the way that it is meant
 * to be had: which of two integers goes with which axis, say. */
static const char *disagreement_on(const Replays *self, const Case *first, const char *trait)
{
    const char *found = NULL;

    vec_each(one, self->cases) {
        const json_t *minds = json_object_get(json_object_get((*one)->old, "traits"), trait);
        if (!minds || !text_equal((*one)->function, first->function) ||
            !json_equal(json_object_get((*one)->old, "inputs"),
                        json_object_get(first->old, "inputs")))
            continue;
        const char *how = disagreement(self->judge->arena, *one, json_is_true(minds));
        if (!how)
            return NULL;
        found = found ? found : how;
    }
    return found;
}

static const char *why_views_differ(const Judge *judge, const Case *one)
{
    StringList old = field_texts(judge->arena, one->old, "views");
    StringList new = field_texts(judge->arena, one->new, "views");
    const char *function = label_last_name(one->function);

    vec_each(view, new)
        if (!list_contains(old, *view))
            return text_format(judge->lasting,
                               "after %s(), %s now, so a later write to either would change both",
                               function, *view);
    vec_each(view, old)
        if (!list_contains(new, *view))
            return text_format(judge->lasting,
                               "after the original %s(), %s, and now a later write to one would "
                               "miss the other",
                               function, *view);
    return NULL;
}

static const char *why_in_doubt(const Replays *self, const Case *one)
{
    const char *trait;
    json_t *minds;

    if (text_equal(one->name, AS_GIVEN))
        return one->mismatch.match || fails(one) ? NULL : why_views_differ(self->judge, one);
    json_object_foreach(json_object_get(one->old, "traits"), trait, minds)
    {
        const char *how = disagreement_on(self, one, trait);
        if (how)
            return text_format(self->judge->lasting,
                               "the RUN never calls %s() with %s, and then %s",
                               label_last_name(one->function), trait, how);
    }
    return NULL;
}

void replays_amend(const Replays *self, Verdict *verdict)
{
    int64_t others = 0;
    bool agree = true;

    /* From the end, since a wrong value says more than a view. */
    for (size_t i = self->cases.count; i-- > 0;) {
        const Case *one = self->cases.items[i];
        const char *reason = why_in_doubt(self, one);
        if (reason)
            doubt_changes(self->judge, verdict, one->function, reason);
        agree = agree && !reason;
        others += json_object_size(json_object_get(one->old, "traits")) > 0;
    }
    if (agree && others)
        verdict->explanation =
            text_format(self->judge->lasting, "%s\ncalls were also tried on %s",
                        verdict->explanation, say_count(self->judge->arena, others, "other input"));
}
