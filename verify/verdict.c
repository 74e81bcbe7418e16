#include "verify/verdict.h"

#include "verify/messages.h"

#include <string.h>

static const char *const OUTCOME_NAMES[] = {"identical", "close", "inconclusive", "different"};

const char *outcome_name(Outcome outcome)
{
    return OUTCOME_NAMES[outcome];
}

Outcome outcome_of_rule(RuleState state)
{
    return state == RULE_FAILED ? DIFFERENT : state == RULE_PASSED ? CLOSE : INCONCLUSIVE;
}

Outcome outcome_of(const json_t *object)
{
    const char *name = json_string_value(json_object_get(object, "outcome"));

    for (size_t i = 0; i < COUNT_OF(OUTCOME_NAMES); i++)
        if (text_equal(name, OUTCOME_NAMES[i]))
            return (Outcome)i;
    return INCONCLUSIVE;
}

static ChangeResult change_of(Arena *arena, const json_t *object)
{
    return (ChangeResult){.outcome = outcome_of(object),
                          .reason = field_text(arena, object, "reason"),
                          .path = field_text(arena, object, "path"),
                          .function = field_text(arena, object, "function"),
                          .line = (int)field_number(object, "line"),
                          .cell = (int)field_number(object, "cell"),
                          .removal = field_is_true(object, "removal"),
                          .ran = field_integers(arena, object, "ran"),
                          .missed = field_integers(arena, object, "missed")};
}

static Picture picture_of(Arena *arena, const json_t *object)
{
    Picture self = {.rows = (int)field_number(object, "rows"),
                    .columns = (int)field_number(object, "columns"),
                    .axes = field_text(arena, object, "axes"),
                    .field = field_text(arena, object, "field"),
                    .errors = field_text(arena, object, "errors")};
    size_t cells = (size_t)self.rows * (size_t)self.columns;

    if (!self.field || !self.errors || strlen(self.field) != cells || strlen(self.errors) != cells)
        return (Picture){0};
    return self;
}

static Difference difference_of(Arena *arena, const json_t *object)
{
    return (Difference){.place = field_text(arena, object, "place"),
                        .context = field_text(arena, object, "context"),
                        .variable = field_text(arena, object, "variable"),
                        .index = field_text(arena, object, "index"),
                        .before = field_text(arena, object, "before"),
                        .after = field_text(arena, object, "after"),
                        .count = (int64_t)field_number(object, "count"),
                        .total = (int64_t)field_number(object, "total"),
                        .picture = picture_of(arena, json_object_get(object, "picture"))};
}

void verdict_read(Arena *arena, const json_t *answer, Verdict *out)
{
    const json_t *changes = json_object_get(answer, "changes");
    const json_t *loops = json_object_get(answer, "passes");

    *out = (Verdict){.outcome = outcome_of(answer),
                     .explanation = field_text(arena, answer, "explanation"),
                     .left_out = field_texts(arena, answer, "left_out"),
                     .difference = difference_of(arena, json_object_get(answer, "difference")),
                     .noise = field_text(arena, answer, "noise"),
                     .noise_text = field_text(arena, answer, "noise_text")};
    for (size_t i = 0; i < json_array_size(changes); i++)
        vec_push(arena, &out->changes, change_of(arena, json_array_get(changes, i)));
    for (size_t i = 0; i < json_array_size(loops); i++) {
        const json_t *loop = json_array_get(loops, i);
        vec_push(arena, &out->passes,
                 (Passes){field_text(arena, loop, "place"), (int64_t)field_number(loop, "before"),
                          (int64_t)field_number(loop, "after")});
    }
}
