/* The runs that one comparison takes:
 *
 *     the original, and the new code
 *     the original again, if it reads a clock or the two differ, to see what varies by itself
 *     both with noise on the changed code's inputs, unless a difference has been found
 *
 * The probe's survey says where the probes go, and its judge reads what they saved. */
#include "base/files.h"
#include "verify/array_service.h"
#include "verify/cost.h"
#include "verify/scratch.h"

#include <unistd.h>

typedef struct {
    Verifier *verifier;
    const Version *changed;
    json_t *request; /* for the judge; it grows with each step */
    const json_t *survey;
    Run *before, *after;
    Error *error;
} Comparison;

static void set(const Comparison *self, const char *key, json_t *value)
{
    (void)json_object_set_new(self->request, key, value);
}

static json_t *json_of_change(const Change *change)
{
    json_t *lines = json_array();

    for (size_t i = 0; i < change->line_count; i++)
        (void)json_array_append_new(
            lines, json_pack("[i,i]", change->lines[i].first, change->lines[i].last));
    return json_pack("{s:o, s:o, s:b, s:b, s:b, s:o}", "path", json_of_text(change->path), "lines",
                     lines, "same_bits", change->same_bits, "adds_passes", change->adds_passes,
                     "thins_output", change->thins_output, "dead_names",
                     json_of_list(change->dead_names));
}

static json_t *json_of_tolerance(double value)
{
    return value < 0 ? json_null() : json_real(value);
}

/* `changes` is NULL to have the survey find them, and is taken over otherwise. */
static bool survey(Comparison *self, ChangedFileList files, json_t *changes)
{
    Verifier *verifier = self->verifier;
    Arena *arena = verifier->arena;
    const RunOptions *options = &verifier->options;
    const char *sources = path_join(arena, verifier->scratch, "sources");
    StringList paths = {0};

    self->request = json_pooled(verifier->pool, json_object());
    set(self, "changes", changes ? changes : json_null());
    tree_remove(sources);
    vec_each(file, files) {
        vec_push(arena, &paths, file->path);
        for (int is_new = 0; is_new < 2; is_new++) {
            Bytes content = is_new ? file->after : file->before;
            const char *path =
                text_format(arena, "%s/%s/%s", sources, is_new ? "new" : "old", file->path);
            if (content.data && !file_write_under(arena, path, content, self->error))
                return false;
        }
    }
    set(self, "paths", json_of_list(paths));
    set(self, "sources", json_of_text(sources));
    set(self, "root", json_of_text(verifier->root));
    /* By process, since the file may be replaced during a long RUN. */
    set(self, "array_service",
        json_pack("[s,s]", text_format(arena, "/proc/%d/exe", (int)getpid()),
                  ARRAY_SERVICE_COMMAND));
    set(self, "rtol", json_of_tolerance(options->rtol));
    set(self, "atol", json_of_tolerance(options->atol));
    set(self, "wants_noise", json_boolean(!options->without_noise));
    set(self, "known_functions",
        verifier->functions ? json_incref(verifier->functions) : json_array());
    json_t *answer = runner_ask(verifier, "survey", self->request, self->error);
    if (!answer)
        return false;
    self->survey = answer;
    set(self, "survey", json_incref(answer));
    verifier->functions = json_object_get(answer, "functions");
    return true;
}

/* Bisection compares many versions with one original, which need not run again for each. */
static Run *run_original(const Comparison *self, size_t slot, RunRequest request)
{
    Verifier *verifier = self->verifier;
    KeptRun *kept = &verifier->kept[slot];
    const char *key = json_text(verifier->arena, request.probes);

    if (kept->run && text_equal(kept->key, key))
        return kept->run;
    run_discard(kept->run);
    request.version = &verifier->original;
    *kept = (KeptRun){key, runner_run(verifier, &request, self->error)};
    return kept->run;
}

static void show_judge(const Comparison *self, const char *name, const Run *run)
{
    set(self, name,
        json_pack("{s:s, s:o, s:o}", "folder", run->folder, "failure", json_of_text(run->failure),
                  "output", json_of_text(run->output)));
}

static Run *run_new(const Comparison *self, const char *activity, const json_t *probes,
                    const Run *partner)
{
    RunRequest request = {.activity = activity,
                          .version = self->changed,
                          .probes = probes,
                          .partner = partner,
                          .timeout = runner_patience(self->verifier)};

    return runner_run(self->verifier, &request, self->error);
}

/* Asks the judge, and repeats the original for as long as it wants that. */
static json_t *judge(const Comparison *self, const char *task, const json_t *probes,
                     const Run *original)
{
    set(self, "repeat", json_null());
    set(self, "breaches", json_of_list(self->verifier->breaches));
    for (;;) {
        json_t *answer = runner_ask(self->verifier, task, self->request, self->error);
        const char *wanted = json_string_value(json_object_get(answer, "repeat"));
        if (!wanted)
            return answer;
        bool wild = text_equal(wanted, "wild");
        const Run *repeat =
            run_original(self, wild ? KEPT_WILD : KEPT_REPEAT,
                         (RunRequest){.activity = "running the original again, to see what varies",
                                      .probes = probes,
                                      .partner = original,
                                      .wild_clocks = wild,
                                      .timeout = runner_patience(self->verifier)});
        if (!repeat)
            return NULL;
        show_judge(self, "repeat", repeat);
        set(self, "repeat_is_wild", json_boolean(wild));
    }
}

static json_t *compare_plainly(Comparison *self)
{
    const json_t *probes = json_object_get(self->survey, "old_probes");

    self->before = run_original(self, KEPT_PLAIN,
                                (RunRequest){.activity = "running the original", .probes = probes});
    if (!self->before || !run_check(self->before, "on the original code, the RUN", self->error))
        return NULL;
    self->verifier->original_seconds = self->before->wall_seconds;
    self->after = run_new(self, "running the new code", json_object_get(self->survey, "new_probes"),
                          self->before);
    if (!self->after)
        return NULL;
    show_judge(self, "old", self->before);
    show_judge(self, "new", self->after);
    json_t *answer = judge(self, "judge", probes, self->before);
    run_discard(self->after);
    return answer;
}

static json_t *compare_with_noise(const Comparison *self, json_t *plain)
{
    const json_t *trial = json_object_get(plain, "trial");
    const json_t *probes = json_object_get(trial, "old_probes");
    const Run *after = NULL;

    const Run *before =
        run_original(self, KEPT_NOISY,
                     (RunRequest){.activity = "running the original with noise",
                                  .probes = probes,
                                  .timeout = 2 * self->verifier->original_seconds + 5});
    if (!before)
        return NULL;
    set(self, "plain", json_incref(plain));
    set(self, "new", json_null());
    show_judge(self, "old", before);
    /* Tests that fail on noisy data have still made their calls. */
    if (before->had_noise && (!before->failure || (before->ran_tests && before->status == 1))) {
        after = run_new(self, "running the new code with noise",
                        json_object_get(trial, "new_probes"), before);
        if (!after)
            return NULL;
        show_judge(self, "new", after);
    }
    json_t *answer = judge(self, "trial", probes, before);
    run_discard(after);
    return answer;
}

static bool compare(Comparison *self, ChangedFileList files, json_t *changes, Verdict *out)
{
    Arena *arena = self->verifier->arena;
    json_t *answer = survey(self, files, changes) ? compare_plainly(self) : NULL;

    /* A short trial comes first, and may ask for a full one. */
    while (answer && json_is_object(json_object_get(answer, "trial")))
        answer = compare_with_noise(self, answer);
    if (!answer)
        return false;
    verdict_read(arena, answer, out);
    const char *numpy = self->after->numpy ? self->after->numpy : self->before->numpy;
    out->backend = numpy ? text_format(arena, "NumPy %s", numpy) : "Python, without NumPy";
    return cost_measure(self->verifier, self->changed, self->before, self->after, out, self->error);
}

bool verifier_compare(Verifier *self, Overlay changed, ChangeList changes, Verdict *out,
                      Error *error)
{
    Version version = runner_version(self, changed);
    Comparison comparison = {.verifier = self, .changed = &version, .error = error};
    ChangedFileList files = {0};
    json_t *list = json_array();

    vec_each(file, changed)
        vec_push(self->arena, &files,
                 (ChangedFile){file->path, version_read(self->arena, &self->original, file->path),
                               file->content});
    vec_each(change, changes)
        (void)json_array_append_new(list, json_of_change(change));
    return compare(&comparison, files, list, out);
}

bool verify_versions(Arena *arena, const VersionPair *pair, const RunOptions *options, Verdict *out,
                     Error *error)
{
    Verifier *verifier = verifier_open(arena, pair->after.folder, (Overlay){0}, options, error);
    Comparison comparison = {.verifier = verifier, .changed = &pair->after, .error = error};

    if (!verifier)
        return false;
    verifier->original = pair->before;
    verifier->cwd = pair->cwd;
    verifier->alias = pair->alias;
    verifier->aliased = pair->alias ? pair->files.items[0].path : NULL;
    bool compared = compare(&comparison, pair->files, NULL, out);
    verifier_close(verifier);
    return compared;
}
