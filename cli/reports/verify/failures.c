#include "cli/reports/verify/failures.h"

#include "cli/reports/verify/quote.h"

void failures_add_lines(Arena *arena, const Verdict *verdict, StringList *lines)
{
    if (!verdict->failures.count)
        return;
    vec_each(failure, verdict->failures) {
        vec_push(arena, lines,
                 text_format(arena, "the ported code %s at %s: %s",
                             failure->is_recovered ? "fails" : "stops",
                             quote_place(arena, failure->quote), failure->message));
        vec_push(arena, lines, text_format(arena, "  %s", quote_source(arena, failure->quote)));
    }
    vec_push(arena, lines,
             verdict->may_fail_elsewhere
                 ? "there may be more, since NumPy could not keep the RUN going"
                 : "with NumPy doing that work, the RUN reached its end");
}

json_t *failures_json(const Verdict *verdict)
{
    json_t *lines = json_array();

    vec_each(failure, verdict->failures) {
        json_t *object = quote_json(failure->quote);
        (void)json_object_set_new(object, "message", json_of_text(failure->message));
        (void)json_object_set_new(object, "recovered", json_boolean(failure->is_recovered));
        (void)json_array_append_new(lines, object);
    }
    return lines;
}
