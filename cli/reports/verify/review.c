#include "cli/reports/verify/review.h"

#include "cli/reports/rewrite/report.h"
#include "cli/reports/verify/backend.h"
#include "cli/reports/verify/failures.h"
#include "cli/reports/verify/traffic.h"

#include <inttypes.h>
#include <string.h>

const char *review_claim(const Review *self)
{
    static const char *const CLAIMS[] = {
        [IDENTICAL] = "give the same bits",
        [CLOSE] = "agree within tolerance",
        [INCONCLUSIVE] = "could not be shown to agree",
        [DIFFERENT] = "differ",
    };
    const char *claim = CLAIMS[self->verdict.outcome];

    if (self->verdict.reference.decides)
        return text_format(self->arena, "on %s, neither %s nor %s gives NumPy's results",
                           self->verdict.backend, self->before, self->after);
    if (self->verdict.rules.decided)
        claim = self->verdict.outcome == DIFFERENT ? "break a reproducibility rule"
                                                   : "agree, but could not be shown reproducible";
    return text_format(self->arena, "%s and %s %s on %s", self->before, self->after, claim,
                       self->verdict.backend);
}

const char *review_warning(const Review *self)
{
    const char *warning = traffic_warning(self->arena, &self->verdict.hot_loop);

    return warning ? text_format(self->arena, " The ported code's %s.", warning) : "";
}

const char *review_coverage(const Review *self)
{
    size_t ran = 0, total = 0;

    vec_each(change, self->verdict.changes) {
        ran += change->ran.count;
        total += change->ran.count + change->missed.count;
    }
    if (!self->verdict.changes.count)
        return "No Python statement was added or edited";
    return text_format(self->arena, "%zu of %s ran", ran,
                       counted(self->arena, total, "changed line"));
}

StringList passages_lines(Arena *arena, Passages passages)
{
    StringList lines = {0};

    vec_each(passage, passages)
        vec_each(line, passage->lines)
            vec_push(arena, &lines, *line);
    return lines;
}

void passages_add_line(Arena *arena, Passages *self, const char *line)
{
    Passage passage = {.keeps_end = true};

    vec_push(arena, &passage.lines, line);
    vec_push(arena, self, passage);
}

void passages_add_failures(Arena *arena, Passages *self, const Verdict *verdict)
{
    Passage passage = {0};

    failures_add_lines(arena, verdict, &passage.lines);
    vec_push(arena, self, passage);
}

void passages_add_traffic(Arena *arena, Passages *self, const Verdict *verdict)
{
    Passage passage = {0};

    traffic_add_lines(arena, &verdict->hot_loop, &passage.lines);
    vec_push(arena, self, passage);
}

void passages_add_evidence(Arena *arena, Passages *self, const Verdict *verdict)
{
    StringList lines = {0};

    for (const char *text = verdict->explanation; text && *text;) {
        size_t size = strcspn(text, "\n");
        vec_push(arena, &lines, text_slice(arena, text, size));
        text += size + (text[size] == '\n');
    }
    vec_push(arena, self, (Passage){lines, .keeps_end = true});
    passages_add_failures(arena, self, verdict);
    lines = (StringList){0};
    backend_evidence(arena, verdict, &lines);
    if (verdict->noise_text)
        vec_push(arena, &lines,
                 text_format(arena, "noise trial %s: %s", verdict->noise, verdict->noise_text));
    if (verdict->left_out.count)
        vec_push(arena, &lines,
                 text_format(arena, "not compared, as it varies by itself: %s",
                             text_join(arena, verdict->left_out, "; ")));
    vec_push(arena, self, (Passage){.lines = lines, .is_brief = true});
}

StringList verdict_evidence(Arena *arena, const Verdict *verdict)
{
    Passages passages = {0};

    passages_add_evidence(arena, &passages, verdict);
    return passages_lines(arena, passages);
}

const char *cost_time(Arena *arena, Cost cost)
{
    if (cost.runs < 2)
        return text_format(arena, "%.2f s", cost.seconds);
    return text_format(arena, "%.2f s (%.2f to %.2f)", cost.seconds, cost.fastest, cost.slowest);
}

const char *cost_memory(Arena *arena, Cost cost)
{
    return text_format(arena, "%.0f MB", (double)cost.peak_bytes / 1e6);
}

const char *passes_text(Arena *arena, const Passes *passes)
{
    int64_t extra = passes->after - passes->before;

    return text_format(arena,
                       "the loop at %s made %" PRId64 " passes before and %" PRId64
                       " after: %" PRId64 " %s",
                       passes->place, passes->before, passes->after, extra < 0 ? -extra : extra,
                       extra < 0 ? "fewer" : "extra");
}

void passages_add_costs(Arena *arena, Passages *self, const Verdict *verdict)
{
    Cost before = verdict->before, after = verdict->after;
    StringList lines = {0};

    if (after.runs) {
        const char *method =
            after.runs > 1 ? text_format(arena, "median of %d runs", after.runs) : "one run";
        vec_push(arena, &lines,
                 text_format(arena, "%s: %s before, %s after; %s each",
                             verdict->on_gpu ? "GPU run, start-up included"
                                             : "CPU run, no guide to a GPU",
                             cost_time(arena, before), cost_time(arena, after), method));
        vec_push(arena, &lines,
                 text_format(arena, "peak memory: %s before, %s after", cost_memory(arena, before),
                             cost_memory(arena, after)));
    }
    vec_each(loop, verdict->passes)
        vec_push(arena, &lines, passes_text(arena, loop));
    backend_costs(arena, verdict, &lines);
    vec_push(arena, self, (Passage){.lines = lines, .is_cost = true});
    passages_add_traffic(arena, self, verdict);
    vec_push(arena, self, (Passage){.lines = doctor_lines(arena, verdict)});
}

StringList verdict_costs(Arena *arena, const Verdict *verdict)
{
    Passages passages = {0};

    passages_add_costs(arena, &passages, verdict);
    return passages_lines(arena, passages);
}

const char *change_place(Arena *arena, const ChangeResult *change)
{
    Buffer out = {.arena = arena};

    buffer_puts(&out, change->path);
    if (change->cell)
        buffer_printf(&out, ":cell %d", change->cell);
    if (change->line)
        buffer_printf(&out, ":%d", change->line);
    if (*change->function)
        buffer_printf(&out, ", in %s()", change->function);
    return buffer_text(&out);
}

/* "3-5, 9" */
static const char *ranges_of(Arena *arena, IntegerList lines)
{
    Buffer out = {.arena = arena};

    for (size_t first = 0, last = 0; first < lines.count; first = ++last) {
        while (last + 1 < lines.count && lines.items[last + 1] <= lines.items[last] + 1)
            last++;
        buffer_printf(&out, "%s%" PRId64, first ? ", " : "", lines.items[first]);
        if (lines.items[last] > lines.items[first])
            buffer_printf(&out, "-%" PRId64, lines.items[last]);
    }
    return buffer_text(&out);
}

const char *change_detail(Arena *arena, const ChangeResult *change)
{
    if (change->reason)
        return change->reason;
    if (!change->ran.count)
        return "no line of it was seen to run";
    const char *lines = ranges_of(arena, change->ran);
    return text_format(arena, "%sline%s %s ran", change->removal ? "the removed " : "",
                       strpbrk(lines, ",-") ? "s" : "", lines);
}
