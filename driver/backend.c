#include "driver/backend.h"

#include "base/files.h"
#include "driver/switch.h"
#include "recipes/port/backend_text.h"

typedef struct {
    StringList paths, paragraphs;
    size_t recipe;
} Needs;

static void add_once(Arena *arena, StringList *list, const char *text)
{
    if (!list_contains(*list, text))
        vec_push(arena, list, text);
}

/* Two folders on one search path may each have the module, and either may be found. So all hold the
 * same. */
static Needs needs_of(const Draft *self)
{
    Needs needs = {0};

    vec_each(placed, self->applied) {
        if (!placed->site->backend)
            continue;
        needs.recipe = placed->site->recipe;
        add_once(self->arena, &needs.paths, placed->site->backend);
        vec_each(paragraph, placed->site->shared)
            add_once(self->arena, &needs.paragraphs, *paragraph);
    }
    list_sort(needs.paths);
    return needs;
}

static const SourceFile *file_at(const Job *job, const char *path)
{
    vec_each(restored, job->base)
        if (text_equal(restored->path, path))
            return project_other_version(&job->project, restored->path, restored->content);
    vec_each(file, job->project.files)
        if (text_equal((*file)->path, path) && job_starts_from(job, *file))
            return *file;
    SourceFile *file =
        project_other_version(&job->project, text_copy(job->arena, path), bytes_of(""));
    file->is_new = true;
    return file;
}

void draft_add_backends(Draft *self, const Job *job)
{
    Needs needs = needs_of(self);

    self->plans.count = self->planned;
    vec_each(path, needs.paths) {
        const SourceFile *file = file_at(job, *path);
        Bytes text = file->is_new ? backend_opening(self->arena, job->settings->defaults.target,
                                                    switch_import(self->arena, job, *path))
                                  : file->text;
        FilePlan plan = {.file = file,
                         .plan.text = backend_extended(self->arena, text, needs.paragraphs)};
        if (bytes_equal(plan.plan.text, file->text))
            continue;
        vec_push(self->arena, &plan.plan.stages,
                 (Stage){.recipe = needs.recipe, .text = plan.plan.text});
        vec_push(self->arena, &self->plans, plan);
    }
}
