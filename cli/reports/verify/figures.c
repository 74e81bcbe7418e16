#include "cli/reports/verify/figures.h"

#include "cli/reports/markup.h"
#include "cli/reports/page.h"
#include "cli/reports/verify/backend.h"
#include "cli/reports/verify/review.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_row(Buffer *out, const char *name, const char *value)
{
    if (value && *value)
        buffer_printf(out, "<tr><th>%s<td><code>%s</code>\n", name,
                      markup_escaped(out->arena, value));
}

static const char *color_of(char cell, bool is_error)
{
    static const char *const FIELD[] = {"#440154", "#482878", "#3e4989", "#31688e", "#26828e",
                                        "#1f9e89", "#35b779", "#6ece58", "#b5de2b", "#fde725"};
    static const char *const ERRORS[] = {"#f0f0f0", "#fdc9b4", "#fcab8f", "#fc8d6d", "#fb6e4e",
                                         "#f14c35", "#db2b24", "#bc141a", "#980c13", "#67000d"};

    if (cell < '0' || cell > '9')
        return "#000";
    return is_error ? ERRORS[cell - '0'] : FIELD[cell - '0'];
}

/* A rectangle for each run of equal cells in a row. */
static void add_grid(Buffer *out, const Picture *picture, bool is_error, const char *caption)
{
    const char *cells = is_error ? picture->errors : picture->field;
    double aspect = fmin(fmax((double)picture->columns / picture->rows, 1), 8);

    buffer_printf(out,
                  "<figure><svg role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %d %d\" "
                  "preserveAspectRatio=\"none\" shape-rendering=\"crispEdges\" "
                  "style=\"aspect-ratio:%d/100\">",
                  caption, picture->columns, picture->rows, (int)(aspect * 100));
    for (int row = 0; row < picture->rows; row++, cells += picture->columns) {
        for (int start = 0, end = 0; start < picture->columns; start = end) {
            while (end < picture->columns && cells[end] == cells[start])
                end++;
            buffer_printf(out, "<path d=\"M%d %dh%dv1H%d\" fill=\"%s\"/>", start, row, end - start,
                          start, color_of(cells[start], is_error));
        }
    }
    buffer_printf(out, "</svg><figcaption>%s</figcaption></figure>\n", caption);
}

static void add_difference(Buffer *out, const Difference *difference)
{
    const Picture *picture = &difference->picture;

    buffer_puts(out, "<table>\n");
    add_row(out, "Line", difference->place);
    add_row(out, "When", difference->context);
    add_row(out, "Variable", difference->variable);
    add_row(out, "Index", difference->index);
    add_row(out, "Before", difference->before);
    add_row(out, "After", difference->after);
    if (difference->total)
        add_row(out, "Elements",
                text_format(out->arena, "%" PRId64 " of %" PRId64 " differ", difference->count,
                            difference->total));
    buffer_puts(out, "</table>\n");
    if (!picture->rows)
        return;
    buffer_printf(out, "<p class=\"dim\">%s</p>\n<div class=\"pictures\">\n",
                  markup_escaped(out->arena, picture->axes));
    add_grid(out, picture, false, "The original: purple is least, yellow greatest.");
    add_grid(out, picture, true,
             "Where it differs: grey agrees, darker red is a larger error, and black is NaN or "
             "infinity on one side.");
    buffer_puts(out, "</div>\n");
}

static void add_bars(Buffer *out, const char *name, const double sizes[2], const char *before,
                     const char *after)
{
    double largest = fmax(fmax(sizes[0], sizes[1]), 1e-9);

    for (int i = 0; i < 2; i++)
        buffer_printf(out,
                      "<tr><td>%s<th>%s<td class=\"word\">%s<td><div class=\"bar %s\" "
                      "style=\"width:%d%%\"></div>\n",
                      i ? "" : markup_escaped(out->arena, name), i ? "after" : "before",
                      i ? after : before, i ? "after" : "before", (int)(100 * sizes[i] / largest));
}

static void add_tally(Buffer *out, Tally tally)
{
    add_bars(out,
             text_format(out->arena, "%c%s", toupper((unsigned char)*tally.name), tally.name + 1),
             (double[]){(double)tally.before, (double)tally.after},
             tally.has_before ? text_format(out->arena, "%" PRId64, tally.before) : "not counted",
             text_format(out->arena, "%" PRId64, tally.after));
}

static void add_cost(Buffer *out, const Verdict *verdict)
{
    Arena *arena = out->arena;
    Cost before = verdict->before, after = verdict->after;

    buffer_puts(out, "<table class=\"cost\">\n");
    add_bars(out, "Time", (double[]){before.seconds, after.seconds}, cost_time(arena, before),
             cost_time(arena, after));
    add_bars(out, "Peak memory", (double[]){(double)before.peak_bytes, (double)after.peak_bytes},
             cost_memory(arena, before), cost_memory(arena, after));
    vec_each(loop, verdict->passes)
        add_tally(out, (Tally){text_format(arena, "passes at %s", loop->place), true, loop->before,
                               loop->after});
    TallyList tallies = backend_tallies(arena, verdict);
    vec_each(tally, tallies)
        add_tally(out, *tally);
    buffer_printf(
        out, "</table>\n<p class=\"dim\">%s Measured on the %s.</p>\n",
        after.runs > 1
            ? text_format(arena, "The median of %d runs each, and their range.", after.runs)
            : "One run each; --repeat N gives a spread.",
        verdict->on_gpu ? "GPU, start-up included" : "CPU, which is no guide to a GPU");
}

static bool is_among(IntegerList lines, int64_t line)
{
    vec_each(each, lines)
        if (*each == line)
            return true;
    return false;
}

static const char *coverage_of(const Verdict *verdict, const char *path, int64_t line, bool removed)
{
    for (size_t i = 0; verdict && i < verdict->changes.count; i++) {
        const ChangeResult *change = &verdict->changes.items[i];
        if (change->removal != removed || !text_equal(change->path, path))
            continue;
        if (is_among(change->missed, line))
            return "<b class=\"warn\">never ran</b>";
        if (is_among(change->ran, line))
            return "<b class=\"good\">ran</b>";
    }
    return "<b></b>";
}

static void add_diff(Buffer *out, Bytes patch, const Verdict *verdict)
{
    Arena *arena = out->arena;
    const char *path = "";
    int64_t old = 0, new = 0;
    bool in_header = false;

    buffer_puts(out, "<pre class=\"diff\">");
    for (const char *at = patch.data; *at;) {
        size_t size = strcspn(at, "\n");
        const char *line = text_slice(arena, at, size), *kind = "", *mark = "<b></b>";
        at += size + (at[size] == '\n');
        in_header = text_starts_with(line, "diff ") || (in_header && *line != '@');
        if (in_header) {
            if (!text_starts_with(line, "+++ b/") && !text_starts_with(line, "--- a/"))
                continue;
            const char *name = text_slice(arena, line + 6, strcspn(line + 6, "\t"));
            if (!text_equal(name, path))
                buffer_printf(out, "<div class=\"file\">%s</div>", markup_escaped(arena, name));
            path = name;
            continue;
        }
        if (*line == '@') {
            old = strtol(line + 4, NULL, 10);
            new = strtol(strchrnul(line, '+'), NULL, 10);
            kind = "dim";
        } else if (*line == '+' || *line == '-') {
            kind = *line == '+' ? "add" : "remove";
            mark = coverage_of(verdict, path, *line == '+' ? new : old, *line == '-');
        }
        old += *line == ' ' || *line == '-';
        new += *line == ' ' || *line == '+';
        buffer_printf(out, "<div class=\"%s\">%s%s</div>", kind, mark, markup_escaped(arena, line));
    }
    buffer_puts(out, "</pre>\n");
}

Figure difference_figure(Arena *arena, const Difference *difference)
{
    Buffer page = {.arena = arena};

    add_difference(&page, difference);
    return (Figure){.html = buffer_text(&page)};
}

Figure cost_figure(Arena *arena, const Verdict *verdict)
{
    Buffer page = {.arena = arena};

    add_cost(&page, verdict);
    return (Figure){.html = buffer_text(&page)};
}

Figure patch_figure(Arena *arena, Bytes patch, const Verdict *verdict)
{
    Buffer page = {.arena = arena}, markdown = {.arena = arena};

    add_diff(&page, patch, verdict);
    markdown_add_fenced(&markdown, "diff", patch.data);
    return (Figure){.markdown = buffer_text(&markdown), .html = buffer_text(&page)};
}
