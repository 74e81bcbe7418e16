#include "verify/reproducibility/study.h"

#include "base/files.h"
#include "verify/changes/rounding_plan.h"

#include <string.h>

static void note_event(Arena *arena, const json_t *event, DrawFacts *facts)
{
    const char *kind = json_string_value(json_object_get(event, "event"));

    facts->on_device |= text_equal(kind, "device draws");
    facts->on_host |= text_equal(kind, "host draws");
    facts->unseeded |= text_equal(kind, "unseeded");
    facts->reads_clock |= text_equal(kind, "clock");
    facts->draws_again |= text_equal(kind, "successive draws");
    facts->tiles_sums |= text_equal(kind, "tiled sum");
    if (text_equal(kind, "ignored seed") && !facts->ignored_seed)
        facts->ignored_seed = text_format(arena, "%s: %s", field_text(arena, event, "at"),
                                          field_text(arena, event, "call"));
}

json_t *study_events(const Study *self, const Run *run, const char *kind)
{
    json_t *events = json_read_lines(path_join(self->arena, run->folder, "events.jsonl"));
    json_t *found = json_pooled(self->comparison.verifier->pool, json_array());

    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        if (text_equal(json_string_value(json_object_get(event, "event")), kind))
            (void)json_array_append(found, event);
    }
    json_decref(events);
    return found;
}

DrawFacts study_facts(const Study *self, const Run *run)
{
    json_t *events = json_read_lines(path_join(self->arena, run->folder, "events.jsonl"));
    StringList digests = {0};
    DrawFacts facts = {0};

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        note_event(self->arena, event, &facts);
        if (text_equal(json_string_value(json_object_get(event, "event")), "draw sequence"))
            vec_push(self->arena, &digests, field_text(self->arena, event, "digest"));
    }
    json_decref(events);
    list_sort(digests);
    facts.sequence = text_join(self->arena, digests, " ");
    return facts;
}

Study study_open(const Comparison *comparison)
{
    Verifier *verifier = comparison->verifier;
    Study self = {
        .comparison = *comparison, .arena = verifier->arena, .counts = verifier->options.counts};

    self.facts = study_facts(&self, comparison->after);
    if (!self.counts.count)
        vec_push(self.arena, &self.counts, comparison->after->processors);
    int first = (int)self.counts.items[0];
    int original = comparison_is_across(comparison) ? 0 : first;
    vec_push(self.arena, &self.runs, (StudyRun){{.processors = first}, comparison->after});
    vec_push(self.arena, &self.runs,
             (StudyRun){{.original = true, .processors = original}, comparison->before});
    self.borrowed = self.runs.count;
    return self;
}

void study_close(Study *self)
{
    for (size_t i = self->borrowed; i < self->runs.count; i++)
        run_discard(self->runs.items[i].run);
}

const char *study_place(const Study *self, int processors)
{
    bool on_gpus = self->comparison.new_placement.on_gpus || self->comparison.after->gpus;

    if (!processors)
        return "NumPy";
    if (self->comparison.after->stand_in)
        return "a stand-in device";
    return text_format(self->arena, "%d %s%s", processors, on_gpus ? "GPU" : "CPU",
                       processors == 1 ? "" : "s");
}

const char *study_places(const Study *self, size_t first)
{
    size_t last = self->counts.count - 1;
    Buffer out = {.arena = self->arena};

    for (size_t i = first; i < last; i++)
        buffer_printf(&out, "%d%s", (int)self->counts.items[i], i + 1 < last ? ", " : " and ");
    buffer_puts(&out, study_place(self, (int)self->counts.items[last]));
    return buffer_text(&out);
}

const char *study_emulation(const Study *self)
{
    const Comparison *comparison = &self->comparison;
    size_t first = 0;

    if (!comparison->new_placement.on_gpus || comparison->after->stand_in)
        return NULL;
    if (comparison->new_placement.emulated)
        return text_format(self->arena,
                           "emulated on NumPy, with cuRAND's XORWOW and sums by tiles, as "
                           "cuPyNumeric %s",
                           comparison->verifier->runtime.installed ? "will not start"
                                                                   : "is not installed");
    while (first < self->counts.count &&
           (int)self->counts.items[first] <= comparison->verifier->runtime.gpus)
        first++;
    if (first == self->counts.count)
        return NULL;
    return text_format(self->arena, "%s emulated by as many CPUs, which draw from cuRAND's XORWOW",
                       study_places(self, first));
}

static const char *activity_of(const Study *self, Variant variant)
{
    const char *draws = variant.rounding         ? ", with other rounding"
                        : variant.draws.shift    ? ", with other seeds"
                        : variant.draws.on_host  ? ", with draws made on the host"
                        : variant.draws.numbered ? ", to test its draws"
                                                 : "";

    return text_format(self->arena, "running the %s on %s%s",
                       variant.original ? "original" : "new code",
                       study_place(self, variant.processors), draws);
}

bool study_check_count(const Study *self, const Run *run, int processors)
{
    if (!processors || !run->runtime || run->ranks > 1 || run->processors == processors)
        return true;
    return fail(self->comparison.error,
                "the RUN was to have %s, and had %d: it sets its own count, by LEGATE_CONFIG or "
                "the legate command. Run it with plain python, and leave the count to numlift",
                study_place(self, processors), run->processors);
}

Run *study_fresh_run(const Study *self, Variant variant)
{
    const Comparison *comparison = &self->comparison;
    Verifier *verifier = comparison->verifier;
    Placement placement = comparison->new_placement;
    json_t *draws =
        json_pack("{s:I, s:b, s:b, s:b, s:b}", "shift", (json_int_t)variant.draws.shift,
                  "shift_host", variant.draws.shift_host, "on_host", variant.draws.on_host,
                  "numbered", variant.draws.numbered, "unordered", variant.is_repeat);

    if (verifier->options.counts.count)
        placement.processors = variant.processors;
    RunRequest request = {
        .activity = activity_of(self, variant),
        .version = variant.original ? &verifier->original : comparison->changed,
        .probes = comparison->probes[variant.original ? SIDE_OLD : SIDE_NEW],
        .placement = variant.processors ? &placement : NULL,
        .draws = json_pooled(verifier->pool, draws),
        .wild_clocks = variant.is_repeat && self->facts.reads_clock,
        .rounding = variant.rounding
                        ? json_pooled(verifier->pool,
                                      rounding_plan(variant.original ? comparison->survey : NULL,
                                                    variant.rounding - 1, true))
                        : NULL,
        /* Each processor may take a turn on the same core. */
        .timeout = comparison_patience(comparison) * (variant.processors + 1)};
    Run *run = runner_run(verifier, &request, comparison->error);
    if (!run || study_check_count(self, run, variant.processors))
        return run;
    run_discard(run);
    return NULL;
}

static bool is_same(Variant a, Variant b)
{
    return a.original == b.original && a.processors == b.processors && a.is_repeat == b.is_repeat &&
           a.rounding == b.rounding && a.draws.shift == b.draws.shift &&
           a.draws.on_host == b.draws.on_host && a.draws.numbered == b.draws.numbered;
}

const Run *study_run(Study *self, Variant variant)
{
    vec_each(kept, self->runs)
        if (is_same(kept->variant, variant))
            return kept->run;
    const Run *run = study_fresh_run(self, variant);
    if (run)
        vec_push(self->arena, &self->runs, (StudyRun){variant, run});
    return run;
}

static const char *last_line(Arena *arena, const char *text)
{
    size_t end = strlen(text);

    while (end && text[end - 1] == '\n')
        end--;
    const char *line = text_slice(arena, text, end), *start = strrchr(line, '\n');
    return start ? start + 1 : line;
}

const char *study_failure(const Study *self, Variant variant, const Run *run)
{
    const char *cause = last_line(self->arena, run->output);

    return text_format(self->arena, "%s %s%s%s", activity_of(self, variant), run->failure,
                       *cause ? ": " : "", cause);
}

/* Neither the original's failure counts against the new code, nor one that numlift's own
 * meddling may have caused. */
static bool take(Study *self, Variant variant, const Run **taken, Agreement *out)
{
    const Run *run = study_run(self, variant);
    bool is_excused =
        variant.original || variant.draws.on_host || (variant.is_repeat && self->facts.reads_clock);

    if (!run)
        return false;
    *taken = run;
    if (run->failure && !out->explanation)
        *out = (Agreement){.outcome = is_excused ? INCONCLUSIVE : DIFFERENT,
                           .explanation = study_failure(self, variant, run)};
    return true;
}

bool study_add_rounded(Study *self, Variant variant, JudgeRequest *request)
{
    variant.rounding = ++request->rounded_count;
    request->rounded[variant.rounding - 1] = study_run(self, variant);
    return request->rounded[variant.rounding - 1] != NULL;
}

bool study_compare(Study *self, Standard standard, Variant first, Variant second, Agreement *out)
{
    JudgeRequest request = comparison_request(&self->comparison, NULL, NULL);
    bool wants_repeat = self->facts.reads_clock || standard == HELD_TO_BITS;
    Variant repeat = first;

    repeat.is_repeat = true;
    request.across = false;
    *out = (Agreement){0};
    if (!take(self, first, &request.old, out) || !take(self, second, &request.new, out) ||
        (wants_repeat && !take(self, repeat, &request.repeat, out)))
        return false;
    if (out->explanation)
        return true;
    while (judge_agreement(&request, standard, out)) {
        if (!out->wants_rounded)
            return true;
        if (!study_add_rounded(self, first, &request))
            break;
    }
    return false;
}
