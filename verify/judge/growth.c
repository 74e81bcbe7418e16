#include "verify/judge/growth.h"

#include "verify/judge/spread.h"
#include "verify/judge/stored_array.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_POINTS = 3, LEAST_ROWS = 16, MOST_BANDS = 128, MOST_TRIED = 32 };

/* The number of its call, printing or step; 0 if it is not one of a series. */
static double place_in_series(const Record *record)
{
    const char *space = strrchr(record->occasion, ' ');
    bool repeats = record->kind <= RECORD_CALL || record->kind == RECORD_PRINTED ||
                   record->kind == RECORD_STEP;

    return repeats && space && !text_starts_with(record->occasion, "by inputs")
               ? strtod(space + 1, NULL)
               : 0;
}

static bool is_in_series_of(const Record *record, const Record *member)
{
    if (record->kind != member->kind || !text_equal(record->owner, member->owner) ||
        !text_equal(record->name, member->name) || !text_equal(record->process, member->process) ||
        place_in_series(record) <= 0)
        return false;
    size_t test_size = (size_t)(strrchr(record->occasion, ' ') - record->occasion);
    return strncmp(record->occasion, member->occasion, test_size + 1) == 0;
}

static const Leaf *counterpart(const SavedRun *run, const Record *record, const Leaf *leaf)
{
    const Record *other = saved_record(run, record);

    return other ? leaves_find(&other->leaves, leaf->path) : NULL;
}

/* NULL unless the original gives the same floats every time, and the new code has their shape. */
static const Leaf *comparable(const Judge *judge, const Record *record, const Leaf *old)
{
    const Leaf *new = old ? counterpart(judge->new, record, old) : NULL;

    if (!new || new->kind != old->kind || !leaf_has_floats(old) || !leaf_has_floats(new) ||
        !text_equal(leaf_shape(judge->arena, old), leaf_shape(judge->arena, new)))
        return NULL;
    const Leaf *repeated = counterpart(judge->repeat, record, old);
    return repeated && leaf_compare(&judge->comparer, old, repeated).match > MATCH_CLOSE ? NULL
                                                                                         : new;
}

static const char *axis_of(Arena *arena, const Record *member)
{
    const char *colon = strrchr(member->owner, ':');

    if (member->kind == RECORD_PRINTED || member->kind == RECORD_STEP)
        return member->kind == RECORD_STEP ? "step" : "print";
    return text_format(arena, "%s() call", colon ? colon + 1 : member->owner);
}

static Growth over_series(const Judge *judge, const Record *member, const Leaf *leaf)
{
    Arena *arena = judge->lasting;
    bool is_printed = member->kind == RECORD_PRINTED, differs = false;
    Growth self = {.subject = is_printed
                                  ? text_format(arena, "the number printed at %s", member->place)
                                  : text_copy(arena, leaf_name(arena, leaf, member->name)),
                   .axis = axis_of(arena, member)};

    vec_each(record, judge->old->records) {
        if (!is_in_series_of(*record, member))
            continue;
        const Leaf *old = leaves_find(&(*record)->leaves, leaf->path);
        const Leaf *new = comparable(judge, *record, old);
        if (!new)
            continue;
        Mismatch found = leaf_compare(&judge->comparer, old, new);
        GrowthPoint point = {place_in_series(*record), found.errors.absolute};
        if (found.match == MATCH_DIFFERENT && !found.is_numeric && old->finite != new->finite)
            point.error = INFINITY;
        else if (found.match && !found.is_numeric)
            continue;
        differs |= found.match == MATCH_DIFFERENT;
        if (!self.points.count || point.at > self.points.items[self.points.count - 1].at)
            vec_push(arena, &self.points, point);
    }
    return differs && self.points.count >= LEAST_POINTS ? self : (Growth){0};
}

/* A number that is printed, or a value of any function or loop, whose last saved instance differs.
 * Unless `name` is NULL, it must be called that. */
static Growth over_another_series(const Judge *judge, const char *name)
{
    StringSet tried = {0};

    for (size_t i = judge->old->records.count; i-- > 0 && tried.list.count < MOST_TRIED;) {
        const Record *record = judge->old->records.items[i];
        if (place_in_series(record) < LEAST_POINTS || (name && !text_equal(record->name, name)) ||
            (record->kind == RECORD_INNER && !list_contains(judge->called_alike, record->owner)))
            continue;
        const char *key = text_format(judge->arena, "%s %s", record->owner, record->name);
        if (set_has(&tried, key))
            continue;
        set_add(judge->arena, &tried, key);
        vec_each(old, record->leaves.list) {
            const Leaf *new = comparable(judge, record, old);
            if (!new || leaf_compare(&judge->comparer, old, new).match != MATCH_DIFFERENT)
                continue;
            Growth found = over_series(judge, record, old);
            if (found.points.count)
                return found;
            break;
        }
    }
    return (Growth){0};
}

/* The largest error in each band of rows. */
static void add_bands(Arena *arena, Growth *self, const StoredArray sides[2], size_t rows)
{
    size_t bands = rows < MOST_BANDS ? rows : MOST_BANDS, width = sides[0].count / rows;

    for (size_t band = 0; band < bands; band++) {
        size_t first = band * rows / bands, end = (band + 1) * rows / bands;
        GrowthPoint point = {.at = (double)(end - 1)};
        for (size_t i = first * width; i < end * width; i++)
            point.error = fmax(point.error, distance_between(stored_number(&sides[0], i),
                                                             stored_number(&sides[1], i)));
        stored_release(&sides[0]);
        stored_release(&sides[1]);
        vec_push(arena, &self->points, point);
    }
}

/* Whether the error, once there, stays and ends well above its start, as it does in a history. */
static bool builds_up(const Growth *self)
{
    const GrowthPoint *first = self->points.items, *last = first + self->points.count - 1;

    while (first < last && first->error == 0)
        first++;
    for (const GrowthPoint *point = first; point <= last; point++)
        if (point->error == 0)
            return false;
    return last - first >= LEAST_POINTS && last->error > 2 * first->error;
}

static Growth along_first_axis(const Judge *judge, const Record *record, const Leaf *old)
{
    const Leaf *new = comparable(judge, record, old);
    Growth self = {.subject = judge->findings.first.variable, .axis = "first index"};

    if (!new || !old->shape.count || old->shape.items[0] < LEAST_ROWS)
        return (Growth){0};
    StoredArray sides[] = {stored_open(judge->comparer.stores, old),
                           stored_open(judge->comparer.stores, new)};
    if (sides[0].is_numeric && sides[0].data && sides[1].data)
        add_bands(judge->lasting, &self, sides, (size_t)old->shape.items[0]);
    stored_close(&sides[0]);
    stored_close(&sides[1]);
    return self.points.count && builds_up(&self) ? self : (Growth){0};
}

/* The original's leaf of the first difference; NULL if that is in no record. */
static const Leaf *first_to_differ(const Judge *judge, const Record **holder)
{
    const Difference *first = &judge->findings.first;

    vec_each(record, judge->old->records) {
        const Record *new = saved_record(judge->new, *record);
        if (!new || !text_equal(new->context, first->context ? first->context : ""))
            continue;
        *holder = *record;
        vec_each(leaf, (*record)->leaves.list)
            if (text_equal(leaf_name(judge->arena, leaf, new->name), first->variable))
                return leaf;
    }
    return NULL;
}

Growth growth_trace(const Judge *judge)
{
    const Record *record = NULL;
    const Leaf *leaf = first_to_differ(judge, &record);
    Growth self = {0};

    if (leaf && place_in_series(record) > 0)
        self = over_series(judge, record, leaf);
    if (!self.points.count)
        self = over_another_series(judge, NULL);
    return self.points.count || !leaf ? self : along_first_axis(judge, record, leaf);
}

Growth growth_over_steps(const JudgeRequest *request, const char *variable)
{
    Judge *judge = judge_open(request);
    Growth self = over_another_series(judge, variable);

    if (!self.points.count)
        self = over_another_series(judge, NULL);
    judge_close(judge);
    return self;
}
