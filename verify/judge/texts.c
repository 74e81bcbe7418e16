#include "verify/judge/texts.h"

#include "verify/changes/locator.h"
#include "verify/judge/lines.h"
#include "verify/judge/patterns.h"
#include "verify/judge/wording.h"

enum { MOST_VARYING = 20 };

static Regex TIME_OF_DAY = {.source = "\\d:\\d\\d"};

typedef struct {
    Judge *judge;
    Arena *arena;
    const char *name;
    LineList versions[VERSIONS];
    Mask *masks;        /* for each of the original's lines */
    StringSet varying;  /* titles */
    StringSet suspects; /* those of them that do not look like timings */
    bool floats_vary;
    size_t count, *places; /* of the original's lines as they were given, by number */
    const LineList *rounded;
    TellingLines evidence;
} Texts;

const SavedRun *judge_version(const Judge *self, size_t version)
{
    return version == VERSION_REPEAT ? self->repeat : judge_side(self, (Side)version);
}

static const char *in_text(const Texts *self, const char *title)
{
    return text_format(self->arena, "%s in %s", title, self->name);
}

static void note_varying(Texts *self, const char *line)
{
    if (self->varying.list.count < MOST_VARYING)
        set_add(self->arena, &self->varying, line_title(self->arena, line));
}

static void drop_known_to_vary(Texts *self)
{
    const StringSet *known = &self->judge->varying;
    bool has_any = false;

    vec_each(name, known->list)
        has_any |= text_ends_with(*name, in_text(self, "\""));
    for (size_t i = 0; has_any && i < VERSIONS; i++) {
        LineList kept = {0};
        vec_each(line, self->versions[i])
            if (!set_has(known, in_text(self, line_title(self->arena, line->text))))
                vec_push(self->arena, &kept, *line);
        self->versions[i] = kept;
    }
}

static void drop_occasional_lines(Texts *self)
{
    StringSet surplus = {0};

    vec_each(line, self->versions[VERSION_OLD])
        set_tally(self->arena, &surplus, line_template(self->arena, line->text), 1);
    vec_each(line, self->versions[VERSION_REPEAT])
        set_tally(self->arena, &surplus, line_template(self->arena, line->text), -1);
    for (size_t i = 0; i < VERSIONS; i++) {
        LineList kept = {0};
        vec_each(line, self->versions[i]) {
            if (!set_count(&surplus, line_template(self->arena, line->text)))
                vec_push(self->arena, &kept, *line);
            else if (i != VERSION_NEW)
                note_varying(self, line->text);
        }
        self->versions[i] = kept;
    }
}

static bool have_same_texts(LineList a, LineList b)
{
    for (size_t i = 0; i < a.count; i++)
        if (!text_equal(a.items[i].text, b.items[i].text))
            return false;
    return true;
}

static LineList sorted(Arena *arena, LineList lines)
{
    if (lines.count)
        lines.items = arena_copy(arena, lines.items, lines.count * sizeof *lines.items);
    lines_sort(lines);
    return lines;
}

static void sort_if_order_varies(Texts *self)
{
    LineList *versions = self->versions;

    if (have_same_texts(versions[VERSION_OLD], versions[VERSION_REPEAT]) ||
        !have_same_texts(sorted(self->arena, versions[VERSION_OLD]),
                         sorted(self->arena, versions[VERSION_REPEAT])))
        return;
    set_add(self->arena, &self->varying, "the order of lines");
    for (size_t i = 0; i < VERSIONS; i++)
        versions[i] = sorted(self->arena, versions[i]);
}

static void note_masked(Texts *self, const char *line, const char *wild, Mask mask)
{
    StringList a = line_tokens(self->arena, line), b = line_tokens(self->arena, wild);

    note_varying(self, line);
    for (size_t i = 0; mask.varies && i < a.count; i++) {
        if (!mask.varies[i] || !token_is_float(a.items[i]))
            continue;
        self->floats_vary = true;
        if (token_is_float(b.items[i]) && !regex_occurs(&TIME_OF_DAY, line) &&
            !follows_clock(token_value(a.items[i]), token_value(b.items[i])))
            set_add(self->arena, &self->suspects, line_title(self->arena, line));
    }
}

static void number_lines(Texts *self, LineList old)
{
    size_t last = 0;

    vec_each(line, old)
        last = line->number > last ? line->number : last;
    self->count = old.count;
    self->places = arena_array(self->arena, size_t, last + 1);
    for (size_t i = 0; i < old.count; i++)
        self->places[old.items[i].number] = i;
}

static void align(Texts *self)
{
    const LineList *old = &self->versions[VERSION_OLD], *repeat = &self->versions[VERSION_REPEAT];

    drop_known_to_vary(self);
    if (old->count != repeat->count)
        drop_occasional_lines(self);
    sort_if_order_varies(self);
    self->masks = arena_array(self->arena, Mask, old->count);
    for (size_t i = 0; i < old->count; i++) {
        self->masks[i] =
            mask_between(&self->judge->comparer, old->items[i].text, repeat->items[i].text);
        if (!mask_is_empty(self->masks[i]))
            note_masked(self, old->items[i].text, repeat->items[i].text, self->masks[i]);
    }
}

static void report(Texts *self, Line line, Mismatch mismatch)
{
    Judge *judge = self->judge;

    if (!mismatch.match)
        return;
    Topic topic = {.name = text_format(self->arena, "line %zu of %s", line.number, self->name)};
    if (mismatch.match == MATCH_DIFFERENT && !judge->findings.differences)
        topic.place = locate_printed(judge->survey, line.text);
    findings_add(&judge->findings, &mismatch, topic);
}

/* The line, in quotes, comes between the two parts of the sentence. */
static void report_unpaired(Texts *self, Line line, const char *lead, const char *ending)
{
    const char *quoted = say_line(self->arena, line.text);
    Mismatch mismatch = {.match = MATCH_DIFFERENT,
                         .detail = text_format(self->arena, "%s %s%s", lead, quoted, ending)};

    if (self->rounded[0].count && self->rounded[0].count != self->count)
        mismatch_put_down_to(&mismatch, CAUSE_FLIP);
    report(self, line, mismatch);
}

/* The line in the same place, counted from the end if that fits better: rounding may have given a
 * loop that prints another number of passes. */
static const char *twin_of(const Texts *self, LineList twin, Line old)
{
    size_t place = self->places[old.number], from_end = self->count - place;

    if (twin.count != self->count && from_end <= twin.count &&
        (place >= twin.count || !text_equal(line_template(self->arena, twin.items[place].text),
                                            line_template(self->arena, old.text))))
        place = twin.count - from_end;
    return place < twin.count ? twin.items[place].text : NULL;
}

static Mismatch compare_at(const Texts *self, size_t place, Line new)
{
    Line old = self->versions[VERSION_OLD].items[place];
    LineVersions lines = {.old = old.text, .new = new.text, .mask = self->masks[place]};

    lines.twins[TWIN_REPEAT] = self->versions[VERSION_REPEAT].items[place].text;
    for (size_t i = 0; i < ROUNDED_RUNS; i++)
        lines.twins[TWIN_ROUNDED + i] = twin_of(self, self->rounded[i], old);
    return line_compare(&self->judge->comparer, &lines);
}

static void add_evidence(Texts *self, size_t place)
{
    Arena *arena = self->arena;
    Line line = self->versions[VERSION_OLD].items[place];
    Mask mask = self->masks[place];

    if (!mask_is_empty(mask))
        line.text =
            text_join(arena, mask_steady_tokens(arena, mask, line_tokens(arena, line.text)), " ");
    Holding holding = line_holding(line.text);
    self->evidence.count += holding != 0;
    self->evidence.holding |= holding;
}

static void compare_in_step(Texts *self)
{
    LineList old = self->versions[VERSION_OLD], new = self->versions[VERSION_NEW];

    for (size_t i = 0; i < old.count && i < new.count; i++) {
        Mismatch mismatch = compare_at(self, i, new.items[i]);
        add_evidence(self, i);
        report(self, new.items[i], mismatch);
        if (mismatch.match > MATCH_CLOSE && !mismatch.is_numeric && mismatch.cause != CAUSE_FLIP)
            return;
    }
    if (old.count > new.count)
        report_unpaired(self, old.items[new.count], "was", ", and is now missing");
    else if (new.count > old.count)
        report_unpaired(self, new.items[old.count], "is new:", "");
}

/* A loop that runs longer may print more of the lines that it prints again and again, for steps
 * that the original has no line for. The first number is taken for the step. */
static bool is_from_extra_pass(const Texts *self, const char *line)
{
    Arena *arena = arena_new();
    const char *template = line_template(arena, line), *step = line_first_number(arena, line);
    bool runs_longer = false, is_known = false;
    size_t alike = 0;

    vec_each(change, self->judge->survey->changes)
        runs_longer |= change->adds_passes;
    vec_each(old, self->versions[VERSION_OLD])
        if (text_equal(line_template(arena, old->text), template)) {
            alike++;
            is_known |= text_equal(line_first_number(arena, old->text), step);
        }
    arena_free(arena);
    return runs_longer && alike > 1 && !is_known;
}

/* Moves `start` past the first line from there on that the new one matches, if any does. */
static bool match_later_line(Texts *self, Line new, size_t *start)
{
    for (size_t place = *start; place < self->versions[VERSION_OLD].count; place++) {
        Mismatch mismatch = compare_at(self, place, new);
        if (mismatch.match <= MATCH_CLOSE) {
            add_evidence(self, place);
            report(self, new, mismatch);
            *start = place + 1;
            return true;
        }
    }
    return false;
}

static void compare_thinned(Texts *self)
{
    size_t start = 0;

    vec_each(new, self->versions[VERSION_NEW])
        if (!match_later_line(self, *new, &start) && !is_from_extra_pass(self, new->text)) {
            report_unpaired(self, *new, "is", ", which the original does not print there");
            return;
        }
}

TellingLines texts_compare(Judge *judge, const char *name, const LineList versions[VERSIONS],
                           const LineList rounded[ROUNDED_RUNS], bool thins)
{
    Texts self = {.judge = judge, .arena = judge->arena, .name = name, .rounded = rounded};

    number_lines(&self, versions[VERSION_OLD]);
    memcpy(self.versions, versions, sizeof self.versions);
    align(&self);
    vec_each(title, self.varying.list)
        findings_leave_out(&judge->findings, in_text(&self, *title),
                           self.floats_vary && !judge->reads_clock,
                           set_has(&self.suspects, *title));
    if (thins)
        compare_thinned(&self);
    else
        compare_in_step(&self);
    return self.evidence;
}
