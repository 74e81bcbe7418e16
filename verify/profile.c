#include "verify/profile.h"

#include "base/files.h"
#include "verify/runner.h"

typedef struct {
    Arena *arena, *scratch;
    Map places; /* a stack's text, also with each process's name, to its size_t place in the profile
                 */
    Profile *profile;
} Reader;

static Stack stack_of(Arena *arena, const json_t *object)
{
    const json_t *lines = json_object_get(object, "lines");
    const char *library = field_text(arena, object, "library");
    Stack stack = {.library = library ? library : ""};

    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *pair = json_array_get(lines, i);
        const char *path = text_of_json(arena, json_array_get(pair, 0));
        vec_push(arena, &stack.lines,
                 (StackLine){path ? path : "", (int)json_integer_value(json_array_get(pair, 1))});
    }
    return stack;
}

/* Each process reports many times, so that little is lost when it ends without warning. */
static void add_stack(Reader *self, const json_t *object, const char *process)
{
    const json_t *lines = json_object_get(object, "lines");
    Profile *profile = self->profile;

    if (!json_array_size(lines))
        return;
    const char *key = text_format(self->scratch, "%s %s", json_text(self->scratch, lines),
                                  field_text(self->scratch, object, "library"));
    size_t *place = map_get(&self->places, key);
    if (!place) {
        place = arena_copy(self->scratch, &profile->stacks.count, sizeof *place);
        map_put(self->scratch, &self->places, key, place);
        vec_push(self->arena, &profile->stacks, stack_of(self->arena, object));
    }
    const char *own = text_format(self->scratch, "%s %s", process, key);
    profile->stacks.items[*place].processes += !map_get(&self->places, own);
    map_put(self->scratch, &self->places, own, place);
    profile->stacks.items[*place].seconds += field_number(object, "seconds");
    profile->seconds += field_number(object, "seconds");
    profile->samples += (size_t)field_number(object, "count");
}

static void add_reached(Arena *arena, Reach *reach, const json_t *event)
{
    StringList *paths = field_is_true(event, "repeats") ? &reach->repeated : &reach->ran;

    if (text_equal(field_text(arena, event, "event"), "reached"))
        vec_push(arena, paths, field_text(arena, event, "path"));
}

static bool read_profile(Arena *arena, Run *run, Reach *reach)
{
    json_t *events = json_read_lines(path_join(arena, run->folder, "events.jsonl"));

    if (!events)
        return false;
    Reader reader = {.arena = arena, .scratch = arena_new(), .profile = &run->profile};
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *stacks = json_object_get(json_array_get(events, i), "stacks");
        for (size_t j = 0; j < json_array_size(stacks); j++)
            add_stack(&reader, json_array_get(stacks, j),
                      field_text(reader.scratch, json_array_get(events, i), "process"));
        if (reach)
            add_reached(arena, reach, json_array_get(events, i));
    }
    arena_free(reader.scratch);
    json_decref(events);
    return true;
}

bool run_read_profile(Arena *arena, Run *run)
{
    return read_profile(arena, run, NULL);
}

static bool take_profile(Verifier *self, Profile *out, Reach *reach, Error *error)
{
    RunRequest request = {.activity = "timing the program",
                          .version = &self->original,
                          .probes = json_pooled(self->pool, json_pack("{s:b, s:b}", "profile", true,
                                                                      "reach", reach != NULL))};
    Run *run = runner_run(self, &request, error);
    bool done =
        run && run_check(run, "the RUN", error) &&
        (read_profile(self->arena, run, reach) ||
         fail(error, "the RUN ended one of its processes while that was reporting its times"));

    *out = done ? run->profile : (Profile){0};
    run_discard(run);
    return done;
}

bool verifier_profile(Verifier *self, Profile *out, Error *error)
{
    return take_profile(self, out, NULL, error);
}

bool verifier_reach(Verifier *self, Profile *profile, Reach *out, Error *error)
{
    *out = (Reach){0};
    return take_profile(self, profile, out, error);
}

static json_t *json_of_lines(ChangeList changes)
{
    json_t *lines = json_array();

    vec_each(change, changes)
        for (size_t i = 0; i < change->line_count; i++)
            (void)json_array_append_new(lines,
                                        json_pack("[o,i,i]", json_of_path(change->path),
                                                  change->lines[i].first, change->lines[i].last));
    return lines;
}

bool verifier_time(Verifier *self, Overlay changed, ChangeList changes, Timed *out, Error *error)
{
    Version version = runner_version(self, changed);
    RunRequest request = {
        .activity = changed.count ? "timing the new code" : "timing the original",
        .version = &version,
        .probes = json_pooled(self->pool, json_pack("{s:o}", "changed", json_of_lines(changes))),
        .is_sampled = true,
        .timeout = changed.count ? runner_patience(self) : 0};

    self->outlook.ahead.whole++;
    Run *run = runner_run(self, &request, error);
    if (!run)
        return false;
    *out = (Timed){run->profile, run->seconds, run->failure, run->has_compiled, run->fallbacks};
    if (!run->failure && !changed.count && !self->original_run)
        self->original_run = run;
    run_discard(run);
    return true;
}

Timed verifier_original_times(const Verifier *self)
{
    const Run *run = self->original_run;

    return run ? (Timed){.profile = run->profile, .seconds = run->seconds} : (Timed){0};
}

StringList verifier_loaded_files(const Verifier *self)
{
    return self->original_run ? self->original_run->loaded : (StringList){0};
}
