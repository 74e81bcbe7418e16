#include "verify/reproducibility/draw_match.h"

#include "verify/judge/wording.h"

/* As in numbered_draws.py. */
static const uint64_t DIGESTS = (uint64_t)1 << 48;

typedef struct {
    int64_t count;
    uint64_t digest;
    const json_t *first; /* its first draws; NULL unless one process made them all */
} DrawLog;

static int64_t integer_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static DrawLog log_of(const Study *study, const Run *run)
{
    const json_t *events = study_events(study, run, "numbered draws");
    DrawLog self = {0};

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        self.count += integer_of(event, "count");
        self.digest = (self.digest + (uint64_t)integer_of(event, "digest")) % DIGESTS;
        self.first = i ? NULL : json_object_get(event, "first");
    }
    return self;
}

static bool agree_in(const json_t *old, const json_t *new, const char *key)
{
    return json_equal(json_object_get(old, key), json_object_get(new, key));
}

static DrawMatch faulty(const char *text)
{
    return (DrawMatch){text, text};
}

static bool is_first_at_place(DrawLog log, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (agree_in(json_array_get(log.first, i), json_array_get(log.first, index), "place"))
            return false;
    return true;
}

/* Another method, order or grouping may be as right as the original's. A later draw's size may
 * follow from results that rounding has moved. */
static DrawMatch match_draw(Arena *arena, DrawLog before, DrawLog after, size_t index)
{
    const json_t *old = json_array_get(before.first, index),
                 *new = json_array_get(after.first, index);
    const char *place = field_text(arena, new, "place");

    if (!agree_in(old, new, "family"))
        return (DrawMatch){.obstacle = text_format(
                               arena, "%s draws from `%s`, and the original from `%s`", place,
                               field_text(arena, new, "family"), field_text(arena, old, "family"))};
    if (!agree_in(old, new, "shape")) {
        const char *text =
            text_format(arena, "%s draws the shape %s, and the original %s", place,
                        field_text(arena, new, "shape"), field_text(arena, old, "shape"));
        bool is_fault = before.count == after.count && !agree_in(old, new, "size") &&
                        is_first_at_place(after, index);
        return (DrawMatch){text, is_fault ? text : NULL};
    }
    if (field_is_true(new, "repeats") && !field_is_true(old, "repeats"))
        return faulty(text_format(
            arena, "%s repeats an earlier draw, where the original makes a new one", place));
    if (!agree_in(old, new, "number"))
        return (DrawMatch){
            .obstacle = text_format(
                arena, "%s does not repeat the earlier draw that the original does", place)};
    int64_t bits = integer_of(new, "bits"), wanted = integer_of(old, "bits");
    if (bits && bits < wanted)
        return faulty(text_format(arena, "%s draws float%d, and the original float%d", place,
                                  (int)bits, (int)wanted));
    return (DrawMatch){0};
}

static bool draws_in_any_order(const Study *study, const Run *run)
{
    return json_array_size(study_events(study, run, "unordered draws"));
}

DrawMatch draws_match_by_number(const Study *study, const Run *old, const Run *new)
{
    DrawLog before = log_of(study, old), after = log_of(study, new);
    DrawMatch match = {0};

    if (draws_in_any_order(study, old) || draws_in_any_order(study, new))
        return (DrawMatch){.obstacle = "threads or workers draw, in no fixed order"};
    for (size_t i = 0;
         !match.obstacle && i < json_array_size(before.first) && i < json_array_size(after.first);
         i++)
        match = match_draw(study->arena, before, after, i);
    if (match.obstacle)
        return match;
    if (!after.count || before.count != after.count)
        match.obstacle = text_format(study->arena, "the new code makes %s, and the original %s",
                                     say_count(study->arena, after.count, "draw"),
                                     say_integer(study->arena, before.count));
    else if (before.digest != after.digest)
        match.obstacle = "their later draws differ in kind or shape, or in which are repeats";
    return match;
}

DrawMatch draws_match_by_value(const Study *study, const Run *old, const Run *new)
{
    const char *drawn = study_facts(study, old).sequence;
    bool matches = *drawn && text_equal(drawn, study_facts(study, new).sequence);

    return (DrawMatch){.obstacle = matches ? NULL : "on the host, the two draw other numbers"};
}
