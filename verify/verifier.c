/* What all of a verifier's runs share: its scratch folder, its Python and its backend. */
#include "base/files.h"
#include "base/process.h"
#include "verify/interpreter.h"
#include "verify/runner.h"
#include "verify/scratch.h"

#include <math.h>
#include <string.h>

static const double USUAL_SNAPSHOT_BYTES = 16e9;
/* At most this many runs hold arrays at once. */
enum { RUNS_ON_NUMPY = 5, RUNS_WITH_A_BACKEND = 10 };

static void choose_python(Verifier *self)
{
    const char *own = interpreter_of(self->arena, &self->options), *python = self->options.python;

    /* A backend must be tried where the RUN will look for it, whatever --python says. */
    if (own && (text_equal(python, "python3") || self->options.backend != TARGET_NUMPY))
        python = own;
    self->knows_python = own && python == own;
    self->python =
        strchr(python, '/') && *python != '/' ? path_join(self->arena, self->cwd, python) : python;
}

static bool check_scratch_name(const Verifier *self, Error *error)
{
    return json_pooled(self->pool, json_string(self->scratch)) ||
           fail(error, "the path %s is not UTF-8: set TMPDIR to another folder",
                path_folder(self->arena, self->scratch));
}

Verifier *runner_open(Arena *arena, const char *root, Overlay base, const RunOptions *options,
                      Error *error)
{
    Verifier *self = arena_one(arena, Verifier);
    const char *cwd = path_real(arena, ".");

    interrupts_defer();
    *self = (Verifier){.arena = arena,
                       .pool = json_array(),
                       .options = *options,
                       .root = root,
                       .cwd = cwd ? cwd : root,
                       .original = {root, base}};
    self->scratch = scratch_create(arena, &self->scratch_lock, error);
    if (!self->scratch || !check_scratch_name(self, error)) {
        verifier_close(self);
        return NULL;
    }
    self->feed = feed_open(arena, self->scratch);
    choose_python(self);
    double bytes = options->snapshot_bytes;
    if (bytes <= 0)
        bytes = fmin(USUAL_SNAPSHOT_BYTES, scratch_free_bytes(self->scratch) / 2);
    self->array_budget =
        bytes / (options->backend == TARGET_NUMPY ? RUNS_ON_NUMPY : RUNS_WITH_A_BACKEND);
    return self;
}

Verifier *verifier_open(Arena *arena, const char *root, Overlay base, const RunOptions *options,
                        Error *error)
{
    Verifier *self = runner_open(arena, root, base, options, error);

    if (!self || runtime_require(self, error))
        return self;
    verifier_close(self);
    return NULL;
}

bool runner_find_python(Verifier *self, Error *error)
{
    RunRequest request = {.activity = "running the original, to find its Python",
                          .version = &self->original};

    if (self->knows_python)
        return true;
    const Run *run = runner_run(self, &request, error);
    run_discard(run);
    self->knows_python = true;
    return run != NULL;
}

void verifier_close(Verifier *self)
{
    isolation_close(self->isolation);
    feed_close(self->feed);
    if (self->scratch)
        tree_remove(self->scratch);
    stream_close(&self->scratch_lock);
    json_decref(self->pool);
    interrupts_resume();
}

void runner_note(Verifier *self, const char *note)
{
    if (!list_contains(self->notes, note))
        vec_push(self->arena, &self->notes, note);
}

StringList verifier_notes(const Verifier *self)
{
    return self->notes;
}

Version runner_version(const Verifier *self, Overlay changed)
{
    Version version = {.folder = self->root};

    vec_each(file, self->original.overlay)
        vec_push(self->arena, &version.overlay, *file);
    vec_each(file, changed)
        vec_push(self->arena, &version.overlay, *file);
    return version;
}

double runner_original_seconds(const Verifier *self)
{
    return self->original_run ? self->original_run->wall_seconds : 0;
}

double runner_patience(const Verifier *self)
{
    return self->original_run ? 10 * self->original_run->wall_seconds + 15 : 0;
}

bool verifier_has_run_original(const Verifier *self)
{
    return self->original_run != NULL;
}

void verifier_expect_comparison(Verifier *self)
{
    self->outlook.ahead = (RunCount){.whole = 2, .brief = self->options.without_noise ? 1 : 3};
}
