#include "cli/reports/verify/review.h"

#include "cli/reports/rewrite/report.h"
#include "cli/reports/terminal.h"
#include "cli/reports/verify/backend.h"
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

StringList verdict_evidence(Arena *arena, const Verdict *verdict)
{
    StringList lines = {0};

    for (const char *text = verdict->explanation; text && *text;) {
        size_t size = strcspn(text, "\n");
        vec_push(arena, &lines, text_slice(arena, text, size));
        text += size + (text[size] == '\n');
    }
    backend_evidence(arena, verdict, &lines);
    if (verdict->noise_text)
        vec_push(arena, &lines,
                 text_format(arena, "noise trial %s: %s", verdict->noise, verdict->noise_text));
    if (verdict->left_out.count)
        vec_push(arena, &lines,
                 text_format(arena, "not compared, as it varies by itself: %s",
                             text_join(arena, verdict->left_out, "; ")));
    return lines;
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

StringList verdict_costs(Arena *arena, const Verdict *verdict)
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
    return lines;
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

static void print_section(const Review *self, const char *heading, StringList lines)
{
    if (!lines.count)
        return;
    terminal_print(stdout, STYLE_BOLD, "\n%s:", heading);
    terminal_print(stdout, STYLE_PLAIN, "\n%s",
                   indented(self->arena, "  ", text_join(self->arena, lines, "\n")));
}

static void print_changes(const Review *self, bool verbose)
{
    enum { MOST_LISTED = 20 };
    size_t listed = 0, count = self->verdict.changes.count;

    terminal_print(stdout, STYLE_BOLD, "\n%s%s", review_coverage(self), count ? ":" : ".");
    terminal_print(stdout, STYLE_PLAIN, "\n");
    for (int outcome = DIFFERENT; outcome >= IDENTICAL; outcome--) {
        vec_each(change, self->verdict.changes) {
            if ((int)change->outcome != outcome || (listed == MOST_LISTED && !verbose))
                continue;
            listed++;
            terminal_print(stdout, outcome_style(change->outcome), "  %-13s",
                           outcome_name(change->outcome));
            terminal_print(stdout, STYLE_PLACE, "%s", change_place(self->arena, change));
            terminal_print(stdout, STYLE_PLAIN, ": %s\n", change_detail(self->arena, change));
        }
    }
    if (listed < count)
        terminal_print(stdout, STYLE_DIM, "  and %zu more, which --verbose lists\n",
                       count - listed);
}

void review_print_text(const Review *self, bool verbose)
{
    const Verdict *verdict = &self->verdict;
    StringList evidence = verdict_evidence(self->arena, verdict), command = {0};

    terminal_print(stdout, outcome_style(verdict->outcome), "%s", outcome_name(verdict->outcome));
    terminal_print(stdout, STYLE_PLAIN, ": %s, with %s.%s\n%s", review_claim(self),
                   run_with_settings(self->arena, &self->run), review_warning(self),
                   indented(self->arena, "  ", text_join(self->arena, evidence, "\n")));
    print_changes(self, verbose);
    print_section(self, "Cost", verdict_costs(self->arena, verdict));
    if (verdict->outcome == DIFFERENT)
        vec_push(self->arena, &command, self->command);
    print_section(self, "To reproduce it", command);
}
