#include "cli/reports/verify/growth.h"

#include "cli/reports/markup.h"
#include "cli/reports/page.h"

#include <math.h>

enum { COLUMNS = 48 };
/* The frame of the page's plot. Zero has a line of its own below the scale, and NaN one above. */
enum { LEFT = 64, RIGHT = 620, TOP = 32, BOTTOM = 212, APART = 20, MOST_TICKS = 6, MOST_DOTS = 64 };

typedef struct {
    const Growth *growth;
    const GrowthPoint *first, *last;
    const GrowthPoint *onset; /* the first with an error */
    double least, greatest;   /* of the finite errors above zero; 1 if there is none */
    bool is_sparse;           /* later points are ever further apart: a logarithmic axis */
} Plot;

static Plot plot_of(const Growth *growth)
{
    const GrowthPoint *points = growth->points.items;
    size_t count = growth->points.count;
    Plot self = {growth, points, points + count - 1, points, .least = NAN, .greatest = NAN};

    while (self.onset < self.last && self.onset->error == 0)
        self.onset++;
    vec_each(point, growth->points) {
        if (point->error > 0 && isfinite(point->error)) {
            self.least = fmin(self.least, point->error);
            self.greatest = fmax(self.greatest, point->error);
        }
    }
    if (isnan(self.least))
        self.least = self.greatest = 1;
    self.is_sparse = self.first->at > 0 && 20 * points[count / 2].at < self.last->at;
    return self;
}

/* From 0 to 1. */
static double across(const Plot *self, double at)
{
    double first = self->first->at, last = self->last->at;

    return self->is_sparse ? log(at / first) / log(last / first) : (at - first) / (last - first);
}

static const char *error_text(Arena *arena, double error)
{
    return isfinite(error) ? text_format(arena, "%.2g", error) : "NaN or infinity";
}

static const char *caption_of(Arena *arena, const Plot *self)
{
    const Growth *growth = self->growth;
    const char *end = self->onset == self->last
                          ? ""
                          : text_format(arena, ", and %s at %.0f",
                                        error_text(arena, self->last->error), self->last->at);

    return text_format(arena, "the error in %s is %s%s at %s %.0f%s", growth->subject,
                       self->onset == self->first ? "" : "0 at first, ",
                       error_text(arena, self->onset->error), growth->axis, self->onset->at, end);
}

static const char *bar_for(const Plot *self, double error)
{
    static const char *const BARS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    /* A flat line is not to be drawn as a steep one. */
    double range = fmax(log10(self->greatest) - log10(self->least), 1);

    if (error == 0 || !isfinite(error))
        return error == 0 ? "." : "!";
    return BARS[lround((log10(error) - log10(self->least)) / range * 7)];
}

/* A column shows the largest error in it, or else the one before it. */
static const char *sparkline_of(Arena *arena, const Plot *self)
{
    size_t count = self->growth->points.count;
    bool is_whole = self->last->at - self->first->at < COLUMNS && !self->is_sparse;
    int columns = is_whole ? (int)(self->last->at - self->first->at) + 1 : COLUMNS;
    const GrowthPoint *points = self->first;
    Buffer out = {.arena = arena};
    size_t next = 0;

    buffer_printf(&out, "%.0f ", self->first->at);
    for (int column = 0; column < columns; column++) {
        double error = -1;
        while (next < count && lround(across(self, points[next].at) * (columns - 1)) <= column)
            error = fmax(error, points[next++].error);
        buffer_puts(&out, bar_for(self, error < 0 ? points[next - 1].error : error));
    }
    buffer_printf(&out, " %.0f  (%s)", self->last->at,
                  self->is_sparse ? "log scales" : "log scale");
    return buffer_text(&out);
}

static void add_level(Buffer *out, double y, const char *label)
{
    buffer_printf(out,
                  "<path d=\"M%d %.1fH%d\" stroke=\"#8c959f55\"/>"
                  "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>",
                  LEFT, y, RIGHT, LEFT - 8, y + 4, label);
}

static double x_of(const Plot *self, double at)
{
    return LEFT + (RIGHT - LEFT) * across(self, at);
}

static void add_ticks(Buffer *out, const Plot *self)
{
    double first = self->first->at, last = self->last->at, shown = -1;

    for (int i = 0; i < MOST_TICKS; i++) {
        double share = i / (MOST_TICKS - 1.0);
        double at = round(self->is_sparse ? first * pow(last / first, share)
                                          : first + (last - first) * share);
        if (at > shown)
            buffer_printf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.0f</text>",
                          x_of(self, at), BOTTOM + 2 * APART, at);
        shown = at;
    }
    buffer_printf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>",
                  (LEFT + RIGHT) / 2, BOTTOM + 3 * APART,
                  markup_escaped(out->arena, self->growth->axis));
}

static const char *svg_of(Arena *arena, const Plot *self, const char *caption)
{
    int low = (int)floor(log10(self->least)), high = (int)floor(log10(self->greatest)) + 1;
    double per_decade = (double)(BOTTOM - TOP) / (high - low);
    Buffer out = {.arena = arena}, line = {.arena = arena};

    buffer_printf(&out,
                  "<figure class=\"plot\"><svg role=\"img\" aria-label=\"%s\" "
                  "viewBox=\"0 0 %d %d\">",
                  caption, RIGHT + 2 * APART, BOTTOM + 3 * APART + 8);
    for (int power = low; power <= high; power += (high - low) / MOST_TICKS + 1)
        add_level(&out, BOTTOM - (power - low) * per_decade, text_format(arena, "1e%d", power));
    add_level(&out, BOTTOM + APART, "0");
    add_ticks(&out, self);
    bool has_nan = false;
    vec_each(point, self->growth->points) {
        double x = x_of(self, point->at), y = point->error == 0 ? BOTTOM + APART : TOP - APART;
        if (point->error > 0 && isfinite(point->error))
            y = BOTTOM - (log10(point->error) - low) * per_decade;
        has_nan |= !isfinite(point->error);
        buffer_printf(&line, "%.1f,%.1f ", x, y);
        if (self->growth->points.count <= MOST_DOTS)
            buffer_printf(&out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\" fill=\"#db2b24\"/>", x,
                          y);
    }
    if (has_nan)
        add_level(&out, TOP - APART, "NaN, inf");
    buffer_printf(&out,
                  "<polyline points=\"%s\" fill=\"none\" stroke=\"#db2b24\" stroke-width=\"1.5\"/>"
                  "</svg><figcaption>How it grows: %s.</figcaption></figure>",
                  buffer_text(&line), caption);
    return buffer_text(&out);
}

Figure growth_figure(Arena *arena, const Growth *growth)
{
    Plot plot = plot_of(growth);
    const char *caption = caption_of(arena, &plot);
    const char *text = text_format(arena, "%s:\n  %s", caption, sparkline_of(arena, &plot));
    Buffer markdown = {.arena = arena};

    markdown_add_fenced(&markdown, "text", text);
    return (Figure){text, buffer_text(&markdown),
                    svg_of(arena, &plot, markup_escaped(arena, caption))};
}

json_t *growth_json(const Growth *growth)
{
    if (!growth->points.count)
        return json_null();
    json_t *points = json_array();
    vec_each(point, growth->points)
        (void)json_array_append_new(
            points, json_pack("{s:I, s:o}", "at", (json_int_t)point->at, "error",
                              isfinite(point->error) ? json_real(point->error) : json_null()));
    return json_pack("{s:o, s:o, s:o}", "of", json_of_text(growth->subject), "axis",
                     json_of_text(growth->axis), "points", points);
}
