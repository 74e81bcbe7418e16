#include "driver/inspection.h"

#include "assess/ranking.h"
#include "base/parallel.h"
#include "base/process.h"
#include "rewrite/analysis/project.h"
#include "verify/profile.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    InspectedFileList modules;
    AssessOptions options;
    pthread_mutex_t lock; /* of the arena */
} Batch;

bool inspection_has_run(const Inspection *self)
{
    return self->job->run.kind != RUN_NONE;
}

double item_share(const Inspection *self, const Item *item)
{
    return self->judgement.array_share >= 0 ? item->seconds / self->profile.seconds : -1;
}

static bool selects(const RuleInfo *rule, void *data)
{
    return list_contains(((const InspectedFile *)data)->settings->rules, rule->code);
}

/* Each file's tree goes as soon as it has been read, so memory does not grow with the project. */
static void survey_one(size_t index, void *data)
{
    Batch *batch = data;
    InspectedFile *module = &batch->modules.items[index];
    AssessOptions options = batch->options;
    Arena *scratch = arena_new();
    FileAssessment survey;
    Error error;

    options.target = module->settings->target;
    options.selects_data = module;
    options.only_problems = module->is_aside;
    bool done = survey_file(scratch, (SourceText){module->file->path, module->file->text}, &options,
                            &survey, &error);
    pthread_mutex_lock(&batch->lock);
    if (done)
        module->survey = survey_copy(batch->arena, &survey);
    else
        module->problem = text_copy(batch->arena, error.message);
    pthread_mutex_unlock(&batch->lock);
    arena_free(scratch);
}

/* The engine names a file by its path from the root. */
static const char *as_shown(const Inspection *self, const SourceFile *file, const char *message)
{
    message = job_relabel(self->job, self->arena, file, message);
    return text_starts_with(message, file->path)
               ? text_format(self->arena, "%s%s", file->shown, message + strlen(file->path))
               : message;
}

static void survey_each(Inspection *self, InspectedFileList modules, const AssessOptions *options)
{
    Batch batch = {self->kept, modules, *options, PTHREAD_MUTEX_INITIALIZER};

    parallel_for(modules.count, self->job->settings->threads, survey_one, &batch);
}

/* Beside a package's own array code, its tests say nothing of its work or its size. */
static void survey_tests_last(Inspection *self, const AssessOptions *options)
{
    InspectedFileList parts[2] = {{0}};
    size_t taken[2] = {0};
    bool has_arrays = false;

    vec_each(module, self->modules)
        vec_push(self->arena, &parts[is_test_file(module->file->path)], *module);
    survey_each(self, parts[false], options);
    vec_each(module, parts[false])
        has_arrays |= tally_has_arrays(&module->survey.tally);
    vec_each(module, parts[true])
        module->is_aside = has_arrays && !module->file->named && !inspection_has_run(self);
    survey_each(self, parts[true], options);
    vec_each(module, self->modules) {
        bool is_test = is_test_file(module->file->path);
        *module = parts[is_test].items[taken[is_test]++];
    }
}

static bool survey_modules(Inspection *self, const AssessOptions *options, Error *error)
{
    size_t kept = 0;

    survey_tests_last(self, options);
    vec_each(module, self->modules) {
        if (!module->problem)
            self->modules.items[kept++] = *module;
        else if (!job_skip(self->job, module->file, SKIP_UNPARSABLE,
                           as_shown(self, module->file, module->problem), error))
            return false;
    }
    self->modules.count = kept;
    if (kept)
        return true;
    if (self->settings.may_be_empty && self->job->project.excluded && !self->job->skips.count) {
        job_note(self->job, "every file is excluded");
        return true;
    }
    return self->job->skips.count
               ? fail(error, "%s\nNo file is left to check", self->job->skips.items[0].message)
               : fail(error, "there is nothing to check: the PATHs hold no Python file or notebook "
                             "that is not ignored or excluded");
}

/* The share of time in array code is the whole program's, whichever files were asked about. */
static void find_unrequested(Inspection *self)
{
    Map sampled = {0};

    vec_each(stack, self->profile.stacks)
        map_put(self->arena, &sampled, stack->lines.items[0].path, self);
    vec_each(module, self->modules)
        map_put(self->arena, &sampled, module->file->path, NULL);
    vec_each(file, self->job->project.files)
        if (map_get(&sampled, (*file)->path) && !(*file)->problem)
            vec_push(self->arena, &self->unrequested,
                     (InspectedFile){.file = *file, .settings = &self->job->settings->defaults});
}

static void add_watches(Arena *arena, InspectedFileList modules, Map *asked, WatchList *watches)
{
    vec_each(module, modules) {
        vec_each(watch, module->survey.watches) {
            if (map_get(asked, watch->key))
                continue;
            map_put(arena, asked, watch->key, watch);
            vec_push(arena, watches, *watch);
        }
    }
}

/* What only the RUN showed to be a finding has yet to have its recipe's conditions watched. */
static bool has_unasked_conditions(const Inspection *self, const Map *asked)
{
    vec_each(module, self->modules) {
        bool is_open = false, is_new = false;
        vec_each(timed, module->survey.findings)
            is_open |= timed->finding.fix.how == FIX_WITH_RUN &&
                       text_starts_with(timed->finding.fix.note, "needs");
        vec_each(watch, module->survey.watches)
            is_new |= !map_get(asked, watch->key) && !text_starts_with(watch->key, "rules:");
        if (is_open && is_new)
            return true;
    }
    return false;
}

static bool record(Inspection *self, Verifier *verifier, Map *asked, Observations *observations,
                   Error *error)
{
    WatchList watches = {0};

    add_watches(self->arena, self->modules, asked, &watches);
    add_watches(self->arena, self->unrequested, asked, &watches);
    if (!watches.count ||
        verifier_record(verifier, (Overlay){0}, watches, RECORD_ALL, observations, error))
        return true;
    job_note(self->job, "the RUN was timed, but its arrays were not seen: when it ran again, %s",
             error->message);
    return !interrupt_pending();
}

/* What came through standard input is what runs, and not the file of that name. */
static bool find_base(const Inspection *self, Overlay *base, Error *error)
{
    if (!self->job->settings->input.data)
        return true;
    vec_each(module, self->modules)
        if (module->file->named)
            vec_push(self->arena, base,
                     (Replacement){.path = module->file->path, .content = module->file->raw});
    return self->job->settings->input_name ||
           fail(error, "for a RUN, standard input needs a name: give --stdin-filename FILE");
}

/* The first run is only timed, since watching slows some lines far more than others. */
static bool measure(Inspection *self, const AssessOptions *options, Observations *observations,
                    Error *error)
{
    Job *job = self->job;
    Overlay base = {0};

    if (!find_base(self, &base, error))
        return false;
    Verifier *verifier = verifier_open(self->arena, job->project.root, base, &job->run, error);
    if (!verifier)
        return false;
    Map asked = {0};
    bool done = verifier_profile(verifier, &self->profile, error);
    find_unrequested(self);
    survey_each(self, self->unrequested, options);
    done = done && record(self, verifier, &asked, observations, error) &&
           survey_modules(self, options, error);
    if (done && has_unasked_conditions(self, &asked))
        done = record(self, verifier, &asked, observations, error) &&
               survey_modules(self, options, error);
    job_note_each(job, verifier_notes(verifier));
    verifier_close(verifier);
    if (done)
        survey_each(self, self->unrequested, options);
    return done;
}

static const char *label(const char *path, int line, const void *data)
{
    const Inspection *self = data;

    vec_each(file, self->job->project.files)
        if (text_equal((*file)->path, path))
            return source_label(self->arena, *file, (*file)->shown, line);
    return text_format(self->arena, "%s:%d", path, line);
}

static int compare(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_urgency(const void *left, const void *right)
{
    const Item *a = left, *b = right;
    int orders[] = {compare(a->finding->class, b->finding->class),
                    compare(b->seconds, a->seconds),
                    !a->rank - !b->rank,
                    compare((double)a->rank, (double)b->rank),
                    a->in_test - b->in_test,
                    b->finding->hot - a->finding->hot,
                    strcmp(a->file->path, b->file->path),
                    (a->finding > b->finding) - (a->finding < b->finding)};

    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static void list_module(Inspection *self, InspectedFile *module)
{
    vec_each(timed, module->survey.findings) {
        Finding *finding = &timed->finding;
        Item item = {module->file,           finding,         timed->seconds,
                     module->survey.is_test, timed->standing, timed->rank};
        finding->message = job_relabel(self->job, self->arena, module->file, finding->message);
        const char **texts[] = {&finding->fix.note, &finding->obstacle.detail};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            if (*texts[i])
                *texts[i] = job_relabel(self->job, self->arena, module->file, *texts[i]);
        if (finding->class == RULE_SCALES)
            vec_push(self->arena, &self->scaling, item);
        if (finding->class != RULE_SCALES || module->settings->lists_scaling)
            vec_push(self->arena, &self->items, item);
    }
    vec_each(note, module->survey.notes)
        job_note(self->job, "%s", as_shown(self, module->file, *note));
    self->suppressed += module->survey.suppressed;
    self->deselected += module->survey.deselected;
}

static void list_places(Inspection *self)
{
    size_t count = 0;

    vec_each(item, self->items)
        count += item->rank > 0;
    self->places = (ItemList){arena_array(self->arena, Item, count), count, count};
    vec_each(item, self->items)
        if (item->rank)
            self->places.items[item->rank - 1] = *item;
}

static void conclude(Inspection *self, const Premises *premises)
{
    SurveyList surveys = {0};

    vec_each(module, self->modules)
        vec_push(self->arena, &surveys, &module->survey);
    size_t requested = surveys.count;
    vec_each(module, self->unrequested) {
        FileAssessment *survey = &module->survey;
        survey->tally = (Tally){.sizes.measured = survey->tally.sizes.measured};
        vec_push(self->arena, &surveys, survey);
    }
    vec_each(survey, surveys)
        survey_charge(self->arena, *survey, &self->profile);
    self->tally = surveys_tally(surveys);
    if (inspection_has_run(self) && !self->profile.samples &&
        self->tally.sizes.measured.elements <= 0)
        job_note(self->job,
                 "the RUN showed no arrays and no time in this project's code: does it reach it?");
    self->judgement = judge(self->arena, &self->tally, premises);
    surveys.count = requested;
    rank_places(self->arena, surveys, self->judgement.array_share >= 0);
    if (!self->modules.count)
        self->judgement.verdict_reason = "Every file is excluded, so nothing was checked.";
    vec_each(module, self->modules) {
        module->judgement = self->modules.count == 1
                                ? self->judgement
                                : judge(self->arena, &module->survey.tally, premises);
        list_module(self, module);
    }
    /* A few stray samples must not shuffle the order from one run to the next. */
    vec_each(item, self->items)
        item->seconds = item_share(self, item) < 0 ? 0 : item->seconds;
    if (self->items.count)
        qsort(self->items.items, self->items.count, sizeof(Item), by_urgency);
    list_places(self);
}

bool inspect(Job *job, InspectionSettings settings, Inspection *out, Error *error)
{
    Observations observations = {0};

    *out = (Inspection){.arena = job->arena, .kept = arena_new(), .job = job, .settings = settings};
    Premises premises = settings.premises;
    premises.profile = inspection_has_run(out) ? &out->profile : NULL;
    premises.label = label;
    premises.label_data = out;
    int64_t most = most_gpus(premises_gpus(job->arena, &premises));
    AssessOptions options = {.gpus = most < INT32_MAX ? (int)most : INT32_MAX,
                             .project = &job->context,
                             .observations = inspection_has_run(out) ? &observations : NULL,
                             .selects = selects};
    vec_each(file, job->files)
        vec_push(job->arena, &out->modules,
                 (InspectedFile){.file = *file, .settings = job_file_settings(job, *file)});
    if (!survey_modules(out, &options, error) ||
        (inspection_has_run(out) && !measure(out, &options, &observations, error)))
        return false;
    conclude(out, &premises);
    return true;
}

void inspection_close(Inspection *self)
{
    arena_free(self->kept);
    self->kept = NULL;
}
