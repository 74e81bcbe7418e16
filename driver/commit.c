#include "driver/commit.h"

#include "recipes/registry.h"
#include "rewrite/source/store.h"

static Commit commit_of(Arena *arena, const Draft *draft, size_t recipe)
{
    Commit commit = {0};

    vec_each(plan, draft->plans) {
        const Stage *stage = plan_stage(plan, recipe);
        if (!stage)
            continue;
        /* The branch must end on the text that was verified, whatever the stages say. */
        bool last = stage == &plan->plan.stages.items[plan->plan.stages.count - 1];
        vec_push(arena, &commit.files,
                 (CommitFile){plan->file->path,
                              plan_bytes(arena, plan, last ? plan->plan.text : stage->text)});
    }
    return commit;
}

CommitSeries commit_series_of(Arena *arena, const Draft *draft)
{
    CommitSeries series = {0};

    for (size_t recipe = 0; recipe < recipe_count(); recipe++) {
        Commit commit = commit_of(arena, draft, recipe);
        if (commit.files.count) {
            vec_push(arena, &series.commits, commit);
            vec_push(arena, &series.recipes, recipe);
        }
    }
    return series;
}

bool commit_to_branch(Job *job, const CommitSeries *series, const char *branch, Error *error)
{
    if (!branch_create(job->project.repository, branch, series->commits, error))
        return false;
    job_note_each(job, branch_caveats(job->project.repository));
    return true;
}

bool commit_in_place(const Job *job, const Draft *draft, Error *error)
{
    UpdateList updates = {0};

    vec_each(plan, draft->plans)
        if (plan->plan.stages.count)
            vec_push(job->arena, &updates,
                     (Update){plan->file, plan_bytes(job->arena, plan, plan->plan.text)});
    return store_all(job->arena, updates, error);
}
