#include "driver/draft.h"

#include "base/parallel.h"
#include "driver/backend.h"
#include "recipes/registry.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/project.h"

/* Below this much code, every function is parsed, so that every syntax error is named. */
enum { SKIM_BYTES = 2 * 1000 * 1000 };

typedef struct {
    const Job *job;
    PlanOptions options;
    SourceList skimming; /* no files when the job is not skimmed */
    SiteFilter filter;
    Vec(FilePlan *) todo;
} Batch;

static bool allows(const char *site, void *data)
{
    const SiteFilter *filter = data;

    return (!filter->only || map_get(filter->only, site)) &&
           !(filter->except && map_get(filter->except, site)) &&
           !(filter->withheld && map_get(filter->withheld, site));
}

Bytes plan_bytes(Arena *arena, const FilePlan *self, Bytes text)
{
    Bytes raw = self->file->raw;

    (void)source_encode(arena, self->file, text, &raw);
    return raw;
}

const Stage *plan_stage(const FilePlan *plan, size_t recipe)
{
    vec_each(stage, plan->plan.stages)
        if (stage->recipe == recipe)
            return stage;
    return NULL;
}

static bool check_encodable(Arena *arena, const FilePlan *self, Error *error)
{
    const SourceFile *file = self->file;
    Bytes raw;

    vec_each(stage, self->plan.stages) {
        if ((!file->notebook && !file->encoding.charset) ||
            source_encode(arena, file, stage->text, &raw))
            continue;
        if (file->notebook)
            return fail(error,
                        "%s:1: the rewrites do not fit its cells, which is a fault in numlift",
                        file->path);
        return fail(error, "%s:1: the rewritten text cannot be saved as %s: save it as UTF-8",
                    file->path, file->encoding.charset);
    }
    return true;
}

static void relabel(const Job *job, FilePlan *self)
{
    Arena *arena = self->arena;

    vec_each(site, self->plan.sites) {
        site->summary = job_relabel(job, arena, self->file, site->summary);
        vec_each(condition, site->conditions) {
            condition->sentence = job_relabel(job, arena, self->file, condition->sentence);
            condition->detail = job_relabel(job, arena, self->file, condition->detail);
        }
    }
    vec_each(note, self->plan.notes)
        *note = job_relabel(job, arena, self->file, *note);
}

/* A folder's own settings choose among the recipes that stay on NumPy. A port is the command's. */
static PlanOptions options_for(const Batch *batch, const SourceFile *file)
{
    const FileSettings *own = job_file_settings(batch->job, file);
    PlanOptions options = batch->options;
    uint32_t local = registry_phase(&ALL_RECIPES, PHASE_NUMPY);

    options.recipes =
        ((own->recipes & local) | (options.recipes & ~local)) & ~batch->job->held_back;
    options.check_every = own->check_every;
    options.target = batch->job->settings->port ? options.target : own->target;
    return options;
}

static bool note_wanted(const char *site, void *wanted)
{
    (void)site;
    *(bool *)wanted = true;
    return false;
}

/* Few files of a large project change, and only those need to be read in full. */
static bool settles_by_skimming(const Batch *batch, FilePlan *self, PlanOptions options)
{
    bool wanted = false;
    Error error;

    if (!batch->skimming.files.count || self->file->named || !is_test_file(self->file->path))
        return false;
    options.project = &batch->skimming;
    options.allows = note_wanted;
    options.allows_data = &wanted;
    return plan_file(self->arena, (SourceText){self->file->path, self->file->text}, &options,
                     &self->plan, &error) &&
           !wanted;
}

static bool is_worth_skimming(const Job *job)
{
    size_t bytes = 0;

    vec_each(file, job->files)
        bytes += (*file)->text.size;
    return bytes > SKIM_BYTES && job->run.kind == RUN_NONE && !job->settings->port;
}

static void plan_one(size_t index, void *data)
{
    Batch *batch = data;
    FilePlan *self = batch->todo.items[index];
    SourceText source = {self->file->path, self->file->text};
    PlanOptions options = options_for(batch, self->file);
    Plan *plan = &self->plan;
    Error error;

    self->arena = arena_new();
    if (!(settles_by_skimming(batch, self, options) ||
          plan_file(self->arena, source, &options, plan, &error)) ||
        !check_encodable(self->arena, self, &error)) {
        self->problem =
            source_relabel(self->arena, self->file, text_copy(self->arena, error.message));
        *plan = (Plan){.text = source.text};
    } else if (!plan->sites.count && !plan->watches.count && !plan->notes.count) {
        /* Most files of a large project end here. */
        arena_free(self->arena);
        *self = (FilePlan){.file = self->file, .plan = {.text = source.text}};
    } else {
        relabel(batch->job, self);
    }
}

static void gather_applied(Draft *self)
{
    for (size_t recipe = 0; recipe < recipe_count(); recipe++) {
        vec_each(file, self->plans) {
            vec_each(site, file->plan.sites)
                if (site->applied && site->recipe == recipe)
                    vec_push(self->arena, &self->applied, (FileSite){file->file, site});
        }
    }
}

static void gather(Draft *self, const Job *job)
{
    self->applied.count = self->overlay.count = self->watches.count = 0;
    gather_applied(self);
    draft_add_backends(self, job);
    vec_each(file, self->plans) {
        if (file->plan.stages.count)
            vec_push(self->arena, &self->overlay,
                     (Replacement){.path = file->file->path,
                                   .content = plan_bytes(self->arena, file, file->plan.text)});
        vec_each(watch, file->plan.watches)
            vec_push(self->arena, &self->watches, *watch);
    }
}

static Draft *new_draft(size_t count)
{
    Arena *arena = arena_new();
    Draft *self = arena_one(arena, Draft);

    self->arena = arena;
    self->plans.items = arena_array(arena, FilePlan, count);
    self->plans.count = self->plans.capacity = self->planned = count;
    return self;
}

static Draft *run_batch(Draft *self, const Job *job, const Observations *observations, Batch *batch)
{
    const JobSettings *settings = job->settings;

    batch->job = job;
    batch->options = (PlanOptions){
        .registry = &ALL_RECIPES,
        .target = settings->defaults.target,
        .recipes = settings->defaults.recipes,
        .check_every = settings->defaults.check_every,
        .assume = settings->assume,
        .port = settings->port,
        .host_rng = settings->host_rng,
        .on_host = settings->on_host,
        .project = &job->context,
        .observations = observations,
        .allows = allows,
        .allows_data = &batch->filter,
    };
    if (is_worth_skimming(job))
        batch->skimming = source_list_skimming(self->arena, &job->context);
    parallel_for(batch->todo.count, settings->threads, plan_one, batch);
    gather(self, job);
    return self;
}

Draft *draft_first(const Job *job)
{
    static const Observations NONE_YET;
    Draft *self = new_draft(job->files.count);
    Batch batch = {0};

    for (size_t i = 0; i < job->files.count; i++) {
        self->plans.items[i].file = job->files.items[i];
        vec_push(self->arena, &batch.todo, &self->plans.items[i]);
    }
    return run_batch(self, job, job->run.kind == RUN_NONE ? NULL : &NONE_YET, &batch);
}

/* With no RUN there are no new facts, so only the loss of one of its own sites changes a plan. */
static bool may_turn_out_otherwise(const Job *job, const Plan *plan, SiteFilter filter)
{
    if (job->run.kind != RUN_NONE || filter.only)
        return plan->stages.count || plan->watches.count;
    vec_each(site, plan->sites)
        if (!allows(site->id, &filter))
            return true;
    return false;
}

Draft *draft_again(const Job *job, const Draft *first, const Observations *observations,
                   SiteFilter filter)
{
    Draft *self = new_draft(first->planned);
    Batch batch = {.filter = filter};

    for (size_t i = 0; i < first->planned; i++) {
        const FilePlan *before = &first->plans.items[i];
        FilePlan *plan = &self->plans.items[i];
        plan->file = before->file;
        if (may_turn_out_otherwise(job, &before->plan, filter))
            vec_push(self->arena, &batch.todo, plan);
        else
            plan->plan = before->plan;
    }
    return run_batch(self, job, job->run.kind == RUN_NONE ? NULL : observations, &batch);
}

void draft_abandon(Draft *self, const Job *job, FilePlan *plan)
{
    plan->plan = (Plan){.text = plan->file->text};
    gather(self, job);
}

void draft_free(Draft *self)
{
    if (!self)
        return;
    vec_each(plan, self->plans)
        arena_free(plan->arena);
    arena_free(self->arena);
}
