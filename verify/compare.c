/* The runs that one comparison takes:
 *
 *     the original, and the new code
 *     the new code again, if it had kernels to compile; and once with those uncompiled
 *     the original again, if it reads the date or the two differ, to see what varies by itself
 *     these again, if calls that were not saved seem to differ, to save those
 *     the original with other rounding, if floats differ, to see how far that moves them
 *     both on the original's path, if it turns out to be chaotic
 *     both with noise on the changed code's inputs, unless a difference has been found
 *     both again, if asked, to follow a difference over a changed loop's steps
 *     the original on NumPy, if those ran on another backend
 *     ported code that has failed, with NumPy doing what fails, to find every failure
 *
 * The survey says where the probes go, and the judge reads what they saved. */
#include "rewrite/library/target.h"
#include "verify/account.h"
#include "verify/changes/dependencies.h"
#include "verify/chaos.h"
#include "verify/cost.h"
#include "verify/experiment.h"
#include "verify/notebooks.h"
#include "verify/port_findings.h"
#include "verify/reference.h"
#include "verify/reproducibility/reproducibility.h"
#include "verify/scratch.h"
#include "verify/steps.h"
#include "verify/uncompiled.h"

#include <string.h>

/* `listed` is NULL to have the survey find the changes. */
static bool survey(Comparison *self, ChangedFileList files, const ChangeList *listed)
{
    Verifier *verifier = self->verifier;
    Arena *arena = verifier->arena;
    const RunOptions *options = &verifier->options;
    SurveyRequest request = {.files = files,
                             .listed = listed,
                             .before = &verifier->original,
                             .after = self->changed,
                             .options = options,
                             .python = verifier->python,
                             .known_functions = verifier->functions};

    survey_close(self->survey);
    self->survey = survey_changes(arena, &request, self->error);
    if (!self->survey)
        return false;
    verifier->functions = self->survey->functions;
    self->probes[SIDE_OLD] = json_pooled(verifier->pool, survey_probes(self->survey, SIDE_OLD));
    self->probes[SIDE_NEW] = json_pooled(verifier->pool, survey_probes(self->survey, SIDE_NEW));
    return true;
}

/* In a port only the new code imports the backend, and the original may use what that lacks. */
static void place(Comparison *self)
{
    const RunOptions *options = &self->verifier->options;
    bool is_port = self->survey->is_port;
    bool is_ported = self->survey->is_ported;
    bool emulated = self->verifier->emulates, on_numpy = options->backend == TARGET_NUMPY;

    self->new_placement = self->old_placement =
        (Placement){.backend = options->backend,
                    .as_written = on_numpy ? !options->port && !emulated : is_port || is_ported,
                    .processors = options->counts.count ? (int)options->counts.items[0] : 0,
                    .on_gpus = options->on_gpus,
                    .emulated = emulated};
    if (is_port)
        comparison_move_original_to_numpy(self);
}

static bool wants_calls(const Comparison *self)
{
    return json_object_get(self->probes[SIDE_OLD], "wanted") != NULL;
}

static bool run_original(Comparison *self)
{
    Target backend = self->old_placement.backend;
    RunRequest request = {.activity = "running the original",
                          .probes = self->probes[SIDE_OLD],
                          .is_sampled = comparison_is_sampled(self)};

    if (self->verifier->options.backend != TARGET_NUMPY)
        request.activity =
            text_format(self->verifier->arena, "running the original on %s", runtime_name(backend));
    if (wants_calls(self))
        request.activity = "running the original again, to save more of its calls";
    self->before = comparison_run_original(self, KEPT_PLAIN, request);
    if (!self->before || backend == TARGET_NUMPY)
        return self->before &&
               run_check(self->before, "on the original code, the RUN", self->error);
    if (!self->before->failure)
        return true;
    /* The change may be the very one that makes the program run there. */
    self->stranded = self->before;
    comparison_move_original_to_numpy(self);
    return run_original(self);
}

static bool fail_on_backend(const Comparison *self)
{
    const char *backend = runtime_name(self->new_placement.backend);
    const Run *run = self->after;
    Remark at = run->raised;

    if (!at.path)
        return run_check(
            run, text_format(self->verifier->arena, "on %s, both versions of the RUN", backend),
            self->error);
    return fail(
        self->error,
        "%s:%d: on %s, both versions fail: %s\nThe original works on NumPy. `numlift check` "
        "lists what %s lacks, and `numlift fix --port` mends most of it",
        at.path, at.line, backend, at.message, backend);
}

static bool compare_plainly(Comparison *self, Ruling *out)
{
    if (!run_original(self))
        return false;
    self->partner = self->verifier->original_run = self->before;
    self->after =
        comparison_run_new(self, "running the new code", self->probes[SIDE_NEW], self->before);
    if (self->after && self->after->has_compiled && !self->after->failure) {
        run_discard(self->after);
        self->after = comparison_run_new(self, "running the new code again, from Numba's cache",
                                         self->probes[SIDE_NEW], self->before);
    }
    if (!self->after || (self->stranded && self->after->failure && !fail_on_backend(self)) ||
        !uncompiled_reach(self))
        return false;
    JudgeRequest request = comparison_request(self, self->before, self->after);
    request.wants_noise = !self->verifier->options.without_noise;
    request.may_want_calls = !wants_calls(self);
    if (!comparison_judge(self, request, NULL, out))
        return false;
    if (!out->wanted_calls)
        return chaos_judge_calls(self, out);
    for (Side side = SIDE_OLD; side <= SIDE_NEW; side++)
        (void)json_object_set(self->probes[side], "wanted", out->wanted_calls);
    run_discard(self->after);
    self->after = NULL;
    return compare_plainly(self, out);
}

static bool compare_with_noise(const Comparison *self, Ruling *ruling)
{
    Ruling plain = *ruling;
    const Run *after = NULL;
    const Run *before =
        comparison_run_original(self, KEPT_NOISY,
                                (RunRequest){.activity = "running the original with noise",
                                             .probes = plain.trial[SIDE_OLD],
                                             .is_brief = true,
                                             .timeout = 2 * self->before->wall_seconds + 5});

    if (!before)
        return false;
    bool is_news = plain.standing ? before->kept_structure : before->had_noise;
    /* Tests that fail on noisy data have still made their calls. */
    if (is_news && (!before->failure || (before->ran_tests && before->status == 1))) {
        after = comparison_run_new(self, "running the new code with noise", plain.trial[SIDE_NEW],
                                   before);
        if (!after)
            return false;
    }
    bool judged = comparison_judge(self, comparison_request(self, before, after), &plain, ruling);
    run_discard(after);
    return judged;
}

static void describe_backend(const Comparison *self, Verdict *out)
{
    Arena *arena = self->verifier->arena;
    const RunOptions *options = &self->verifier->options;
    const Run *before = self->before, *after = self->after;
    const char *name = account_backend(arena, after->numpy ? after : before);

    /* New code may fail before it imports anything. */
    if (!after->runtime && after->failure && options->backend != TARGET_NUMPY)
        name = text_format(arena, "%s %s", runtime_name(options->backend),
                           self->verifier->runtime.version);
    if (!name)
        name = before->was_watched ? "Python without NumPy" : "an unknown backend";
    out->backend = name;
    if (self->new_placement.emulated)
        out->backend = text_format(arena, "%s (GPUs emulated)", out->backend);
    out->backend = account_with_numba(arena, out->backend,
                                      after->kernels.version || after->compiler ? after : before);
    out->kernels_before = before->kernels;
    out->kernels_after = after->kernels;
    out->across = comparison_is_across(self);
    out->unordered |= !account_is_ordered(after);
    out->obstacle = self->stranded ? self->stranded->raised : (Remark){0};
    out->failure = after->failure ? after->raised : (Remark){0};
    out->work_before = before->work;
    out->work_after = after->failure ? (Work){0} : after->work;
    out->device_draws = after->device_draws;
    out->on_gpu = after->gpus > 0 || (after->kernels.version && !after->kernels.simulated);
    memcpy(out->installed, before->installed, sizeof out->installed);
}

static bool conclude(Comparison *self, Verdict *out)
{
    const Weighing *weighing = self->weighing;
    Ruling ruling;

    if (!compare_plainly(self, &ruling))
        return false;
    if (weighing && ruling.verdict.outcome != DIFFERENT &&
        !weighing->weigh(weighing->data, &self->before->profile, &self->after->profile,
                         self->error))
        return false;
    if (weighing && weighing->gives_up) {
        *out = (Verdict){.outcome = INCONCLUSIVE};
        return true;
    }
    /* On NumPy nothing looks at the new code's run again, and the disk is better spent. */
    if (self->new_placement.backend == TARGET_NUMPY && !self->new_placement.emulated)
        run_discard(self->after);
    /* One trial may ask for another: see judge/stages.h. */
    json_t *noisy[2] = {0};
    while (ruling.trial[SIDE_OLD]) {
        memcpy(noisy, ruling.trial, sizeof noisy);
        if (!compare_with_noise(self, &ruling))
            return false;
    }
    if (!experiment_check(self, text_equal(ruling.verdict.noise, "passed") ? noisy : NULL, &ruling))
        return false;
    *out = ruling.verdict;
    if (!steps_trace(self, out))
        return false;
    notebooks_relabel(self->verifier->arena, self->survey, out);
    describe_backend(self, out);
    if (!port_findings_add(self, out) || !reference_check(self, out) ||
        !reproducibility_check(self, out))
        return false;
    dependencies_judge(self->survey, self->after->used, out);
    return cost_measure(self, out);
}

/* Code that has been ported by hand says where it runs, even with no --backend. */
static bool adopt_backend(Comparison *self, ChangedFileList files)
{
    Verifier *verifier = self->verifier;
    StringList names = self->survey->new_backends;

    if (!names.count || verifier->options.backend != TARGET_NUMPY || verifier->emulates)
        return true;
    verifier->options.backend = list_contains(names, backend_package(TARGET_CUPYNUMERIC))
                                    ? TARGET_CUPYNUMERIC
                                    : TARGET_CUPY;
    return runtime_require(verifier, self->error) && survey(self, files, NULL);
}

static bool compare(Comparison *self, ChangedFileList files, const ChangeList *listed, Verdict *out)
{
    bool concluded = survey(self, files, listed) && (listed || adopt_backend(self, files));

    if (concluded) {
        place(self);
        verifier_expect_comparison(self->verifier);
        concluded = conclude(self, out);
    }
    self->verifier->outlook.ahead = (RunCount){0};
    run_discard(self->after);
    survey_close(self->survey);
    return concluded;
}

bool verifier_compare(Verifier *self, Overlay changed, ChangeList changes, const Weighing *weighing,
                      Verdict *out, Error *error)
{
    Version version = runner_version(self, changed);
    Comparison comparison = {
        .verifier = self, .changed = &version, .weighing = weighing, .error = error};
    ChangedFileList files = {0};

    vec_each(file, changed)
        vec_push(self->arena, &files,
                 (ChangedFile){file->path, version_read(self->arena, &self->original, file->path),
                               file->content});
    return compare(&comparison, files, &changes, out);
}

bool verify_versions(Arena *arena, const VersionPair *pair, const RunOptions *options, Verdict *out,
                     StringList *notes, Error *error)
{
    Verifier *verifier = runner_open(arena, pair->after.folder, (Overlay){0}, options, error);
    Comparison comparison = {.verifier = verifier, .changed = &pair->after, .error = error};

    if (!verifier)
        return false;
    verifier->original = pair->before;
    verifier->cwd = pair->cwd;
    verifier->alias = pair->alias;
    verifier->aliased = pair->alias ? pair->files.items[0].path : NULL;
    bool compared =
        runtime_require(verifier, error) && compare(&comparison, pair->files, NULL, out);
    vec_each(note, verifier->notes)
        vec_push(arena, notes, *note);
    verifier_close(verifier);
    return compared;
}
