/* Watches go to the probe, and its reports come back as observations. */
#include "base/files.h"
#include "verify/runner.h"

enum { MOST_OPERANDS = 64 };

static const char *const SEEN_NAMES[] = {
    [SEEN_NOTHING] = "nothing",     [SEEN_OPAQUE] = "opaque",
    [SEEN_ARRAY] = "array",         [SEEN_NUMPY_SCALAR] = "numpy scalar",
    [SEEN_BOOL] = "bool",           [SEEN_INT] = "int",
    [SEEN_FLOAT] = "float",         [SEEN_COMPLEX] = "complex",
    [SEEN_LIST] = "list",           [SEEN_TUPLE] = "tuple",
    [SEEN_GENERATOR] = "generator",
};

static size_t operand_count(const Watch *watch)
{
    return watch->operands.count < MOST_OPERANDS ? watch->operands.count : MOST_OPERANDS;
}

static json_t *json_of_watch(const Watch *watch)
{
    json_t *operands = json_array(), *words = json_array();

    vec_each(word, watch->words)
        (void)json_array_append_new(words, json_of_text(*word));
    for (size_t i = 0; i < operand_count(watch); i++) {
        const WatchOperand *operand = &watch->operands.items[i];
        Position at = operand->position;
        (void)json_array_append_new(
            operands,
            json_pack("{s:o, s:[i,i,i,i], s:b, s:b, s:b}", "entry", json_of_text(operand->entry),
                      "position", at.line, at.column, at.end_line, at.end_column, "wants_number",
                      operand->wants_number, "wants_overlap", operand->wants_overlap,
                      "must_be_array", operand->must_be_array));
    }
    return json_pack("{s:o, s:[i,i], s:o, s:o, s:o}", "path", json_of_path(watch->path), "anchor",
                     watch->anchor.line, watch->anchor.column, "operands", operands, "words", words,
                     "tools", json_of_text(watch->tools));
}

static uint64_t bits_of(Arena *arena, const json_t *object, const char *key)
{
    IntegerList places = field_integers(arena, object, key);
    uint64_t bits = 0;

    vec_each(place, places)
        bits |= UINT64_C(1) << ((uint64_t)*place % MOST_OPERANDS);
    return bits;
}

static Seen seen_of(Arena *arena, const json_t *object)
{
    const char *type = json_string_value(json_object_get(object, "type"));
    IntegerList shape = field_integers(arena, object, "shape");
    IntegerList numbers = field_integers(arena, object, "numbers");
    Seen seen = {.type = SEEN_OTHER,
                 .dtype = field_text(arena, object, "dtype"),
                 .shape = {shape.items, shape.count, shape.capacity},
                 .writable = field_is_true(object, "writable"),
                 .row_order = field_is_true(object, "row_order"),
                 .contiguous = field_is_true(object, "contiguous"),
                 .has_numbers = json_is_array(json_object_get(object, "numbers")),
                 .numbers = {numbers.items, numbers.count, numbers.capacity},
                 .same_view = bits_of(arena, object, "same_view"),
                 .overlaps = bits_of(arena, object, "overlaps")};

    for (size_t i = 0; i < COUNT_OF(SEEN_NAMES); i++)
        if (text_equal(type, SEEN_NAMES[i]))
            seen.type = (SeenType)i;
    return seen;
}

static void add_visit(Arena *arena, Observed *observed, const json_t *operands)
{
    Seen *seen = arena_array(arena, Seen, observed->operand_keys.count);

    for (size_t i = 0; i < observed->operand_keys.count; i++)
        seen[i] = seen_of(arena, json_array_get(operands, i));
    vec_push(arena, &observed->visits, (Visit){seen});
}

static void add_kinds(Arena *arena, Observed *observed, json_t *paths)
{
    const char *path;
    const json_t *kinds;

    json_object_foreach(paths, path, kinds)
    {
        StringList *known = map_get(&observed->kinds, path);
        if (!known)
            map_put(arena, &observed->kinds, text_copy(arena, path),
                    known = arena_one(arena, StringList));
        for (size_t i = 0; i < json_array_size(kinds); i++) {
            const char *kind = json_string_value(json_array_get(kinds, i));
            if (kind && !list_contains(*known, kind))
                vec_push(arena, known, text_copy(arena, kind));
        }
    }
}

static void add_reports(Arena *arena, const json_t *reports, Observed *observed, size_t count)
{
    Arena *scratch = arena_new();
    Map known = {0};

    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        size_t number = (size_t)field_number(report, "watch");
        /* Each process of the run reports for itself. */
        const char *text = json_text(scratch, report);
        if (number >= count || map_get(&known, text))
            continue;
        map_put(scratch, &known, text, observed);
        if (field_is_true(report, "incomplete"))
            observed[number].incomplete = true;
        else if (json_object_get(report, "kinds"))
            add_kinds(arena, &observed[number], json_object_get(report, "kinds"));
        else
            add_visit(arena, &observed[number], json_object_get(report, "operands"));
    }
    arena_free(scratch);
}

static bool read_observations(Arena *arena, const Run *run, WatchList watches, Observations *into,
                              Error *error)
{
    json_t *reports = json_read_lines(path_join(arena, run->folder, "visits.jsonl"));
    Observed *observed = arena_array(arena, Observed, watches.count);

    if (!reports)
        return fail(error, "the RUN ended one of its processes while that was reporting a fact");
    for (size_t i = 0; i < watches.count; i++) {
        const Watch *watch = &watches.items[i];
        for (size_t j = 0; j < operand_count(watch); j++)
            vec_push(arena, &observed[i].operand_keys,
                     text_copy(arena, watch->operands.items[j].key));
        map_put(arena, &into->by_watch, text_copy(arena, watch->key), &observed[i]);
    }
    add_reports(arena, reports, observed, watches.count);
    json_decref(reports);
    return true;
}

bool verifier_record(Verifier *self, Overlay changed, WatchList watches, Thoroughness thoroughness,
                     Observations *into, Error *error)
{
    /* What it shares would be left half written. */
    bool samples = thoroughness == RECORD_A_SAMPLE && !self->options.shared.count;
    Version version = runner_version(self, changed);
    json_t *list = json_array();

    vec_each(watch, watches)
        (void)json_array_append_new(list, json_of_watch(watch));
    RunRequest request = {
        .activity = watches.count ? "recording types and shapes" : "running the original",
        .version = &version,
        .probes =
            json_pooled(self->pool, json_pack("{s:o, s:b}", "watches", list, "samples", samples)),
        .is_sampled = !changed.count,
        /* Watching an element loop can slow it many times over. */
        .timeout = changed.count ? 10 * runner_patience(self) : 0};
    /* It is not among the runs of the comparison that follows. */
    self->outlook.ahead.whole++;
    const Run *run = runner_run(self, &request, error);
    bool recorded = run && run_check(run, "the RUN", error) &&
                    read_observations(self->arena, run, watches, into, error);

    if (recorded && !changed.count && !run->ended_early && !self->original_run)
        self->original_run = run;
    self->outlook.ahead = (RunCount){0};
    run_discard(run);
    return recorded;
}
