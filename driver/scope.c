#include "driver/scope.h"

#include "base/files.h"
#include "driver/shared_state.h"
#include "rewrite/analysis/location/analysis.h"
#include "rewrite/analysis/project.h"
#include "verify/profile.h"

enum { MOST_NAMED = 5, LEAST_SAMPLES = 20 };
static const double HOT_SHARE = 0.05;

static bool has(const SourceFile *file, const char *words)
{
    return bytes_find(file->text, file->text.data, words);
}

/* `speed_test.py` may be the program itself. */
static bool is_test(const SourceFile *file)
{
    const char *path = file->path;

    return text_equal(path_name(path), "conftest.py") || text_starts_with(path, "tests/") ||
           strstr(path, "/tests/") ||
           ((text_starts_with(path_name(path), "test") || is_test_file(path) ||
             text_ends_with(path, "tests.py") || text_starts_with(path, "test/") ||
             strstr(path, "/test/")) &&
            (has(file, "def test") || has(file, "unittest") || has(file, "pytest")));
}

static bool builds_project(const SourceFile *file)
{
    return text_among(path_name(file->path), "setup.py noxfile.py") ||
           (text_equal(path_name(file->path), "conf.py") && has(file, "sphinx"));
}

static bool uses_tensors(Arena *arena, const SourceFile *file)
{
    return text_imports(arena, file->text, "torch") || text_imports(arena, file->text, "jax") ||
           text_imports(arena, file->text, "tensorflow");
}

static void keep_on_numpy(Job *job, const Map *leaving, const char *why)
{
    StringList names = {0};
    size_t staying = 0, count = 0;

    vec_each(at, job->files) {
        const SourceFile *file = *at;
        if (file->named || !map_get(leaving, file->path)) {
            job->files.items[staying++] = file;
            continue;
        }
        vec_push(job->arena, &job->kept, file->path);
        if (has(file, "numpy") && count++ < MOST_NAMED)
            vec_push(job->arena, &names, file->shown);
    }
    job->files.count = staying;
    if (count > MOST_NAMED)
        vec_push(job->arena, &names, text_format(job->arena, "and %zu more", count - MOST_NAMED));
    if (count && why)
        job_note(job, "left on NumPy, as %s: %s. Name a file to port it too", why,
                 text_join(job->arena, names, ", "));
}

void scope_by_source(Job *job)
{
    Map apart = {0}, tensors = {0};

    vec_each(file, job->files)
        if (is_test(*file) || builds_project(*file))
            map_put(job->arena, &apart, (*file)->path, job);
        else if (uses_tensors(job->arena, *file))
            map_put(job->arena, &tensors, (*file)->path, job);
    keep_on_numpy(job, &apart, NULL);
    keep_on_numpy(job, &tensors, "code for PyTorch, JAX or TensorFlow");
}

/* Drawing and saving are no array work, however long they take. */
static bool takes_time(const Profile *profile, const char *path)
{
    double all = 0, own = 0;

    vec_each(stack, profile->stacks) {
        bool is_within = false;
        if (*stack->library && !text_within(stack->library, "numpy scipy"))
            continue;
        vec_each(line, stack->lines)
            is_within |= text_equal(line->path, path);
        all += stack->seconds;
        own += is_within ? stack->seconds : 0;
    }
    return profile->samples >= LEAST_SAMPLES && own > HOT_SHARE * all;
}

static bool does_array_work(Arena *arena, const SourceFile *file)
{
    return text_imports(arena, file->text, "numpy") || text_imports(arena, file->text, "pylab");
}

/* A file with no NumPy in it may be what passes the arrays on. */
static Map hot_files(const Job *job, const Profile *profile, const Reach *reach)
{
    Map hot = {0}, ran = {0};
    bool has_arrays = false;

    vec_each(at, job->files) {
        const SourceFile *file = *at;
        bool has_run = list_contains(reach->ran, file->path);
        bool is_hot = list_contains(reach->repeated, file->path) || takes_time(profile, file->path);
        bool is_numpys = does_array_work(job->arena, file);
        has_arrays |= is_hot && is_numpys;
        if (file->named || has_run)
            map_put(job->arena, &ran, file->path, (void *)file);
        if (file->named || is_hot || (has_run && !is_numpys))
            map_put(job->arena, &hot, file->path, (void *)file);
    }
    return has_arrays ? hot : ran;
}

bool scope_by_run(Job *job, Verifier *verifier, Error *error)
{
    Profile profile;
    Reach reach;
    Map leaving = {0};

    if (job->files.count < 2)
        return true;
    if (!verifier_reach(verifier, &profile, &reach, error))
        return false;
    Map taken = hot_files(job, &profile, &reach);
    /* The RUN may use another copy of the project, which verification then says. */
    if (!taken.count)
        return true;
    add_files_that_share_state(job, &taken);
    vec_each(file, job->files)
        if (!map_get(&taken, (*file)->path))
            map_put(job->arena, &leaving, (*file)->path, job);
    keep_on_numpy(job, &leaving, "the RUN spends next to no time there");
    return true;
}
