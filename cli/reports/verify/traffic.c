#include "cli/reports/verify/traffic.h"

#include "assess/figures.h"
#include "cli/reports/verify/quote.h"

const char *traffic_warning(Arena *arena, const HotLoop *loop)
{
    if (!loop->goes_through_host)
        return NULL;
    return text_format(arena, "hot loop still moves arrays through the host on %s",
                       loop->steps_with_arrays < loop->steps ? "most steps" : "every step");
}

static double per_step(const HotLoop *loop, int64_t count)
{
    return (double)count / (double)loop->steps;
}

/* "1 wait", "0.05 waits" */
static const char *rate_of(Arena *arena, double rate, const char *noun)
{
    return text_format(arena, "%s %s%s",
                       rate < 100 ? text_format(arena, "%.*g", rate < 1 ? 2 : 3, rate)
                                  : figure_count(arena, rate),
                       noun, rate == 1 ? "" : "s");
}

static const char *transfers_of(Arena *arena, const HotLoop *loop, int64_t count, int64_t bytes,
                                const char *side)
{
    return text_format(arena, "%s to the %s (%s)",
                       rate_of(arena, per_step(loop, count), "transfer"), side,
                       figure_bytes(arena, per_step(loop, bytes)));
}

static const char *traffic_text(Arena *arena, const HotLoop *loop, Traffic traffic)
{
    StringList parts = {0};

    if (traffic.to_host)
        vec_push(arena, &parts,
                 transfers_of(arena, loop, traffic.to_host, traffic.to_host_bytes, "host"));
    if (traffic.to_device)
        vec_push(arena, &parts,
                 transfers_of(arena, loop, traffic.to_device, traffic.to_device_bytes, "device"));
    if (!parts.count)
        vec_push(arena, &parts, "no transfers");
    vec_push(arena, &parts,
             traffic.waits ? rate_of(arena, per_step(loop, traffic.waits), "wait") : "no waits");
    return text_join(arena, parts, ", ");
}

void traffic_add_lines(Arena *arena, const HotLoop *loop, StringList *lines)
{
    if (!loop->steps)
        return;
    vec_push(arena, lines,
             text_format(arena, "the hot loop, at the ported code's %s, in each of its %s: %s",
                         quote_place(arena, loop->header),
                         figure_of(arena, (size_t)loop->steps, "step"),
                         traffic_text(arena, loop, loop->traffic)));
    for (size_t i = 0; i < loop->lines.count; i++)
        vec_push(arena, lines,
                 text_format(arena, "  %s, %s: %s", quote_place(arena, loop->lines.items[i].quote),
                             quote_source(arena, loop->lines.items[i].quote),
                             traffic_text(arena, loop, loop->lines.items[i].traffic)));
}

static json_t *with_traffic(const HotLoop *loop, Quote quote, Traffic traffic)
{
    json_t *object = quote_json(quote);

    (void)json_object_set_new(
        object, "per_step",
        json_pack("{s:f, s:f, s:f, s:f, s:f, s:f}", "operations",
                  per_step(loop, traffic.operations), "to_host", per_step(loop, traffic.to_host),
                  "to_host_bytes", per_step(loop, traffic.to_host_bytes), "to_device",
                  per_step(loop, traffic.to_device), "to_device_bytes",
                  per_step(loop, traffic.to_device_bytes), "waits", per_step(loop, traffic.waits)));
    return object;
}

json_t *traffic_json(const HotLoop *loop)
{
    if (!loop->steps)
        return json_null();
    json_t *object = with_traffic(loop, loop->header, loop->traffic), *lines = json_array();
    vec_each(line, loop->lines)
        (void)json_array_append_new(lines, with_traffic(loop, line->quote, line->traffic));
    (void)json_object_update_new(object, json_pack("{s:I, s:b, s:o}", "steps",
                                                   (json_int_t)loop->steps, "through_host",
                                                   loop->goes_through_host, "lines", lines));
    return object;
}
