#include "verify/uncompiled.h"

#include "verify/changes/kernels.h"
#include "verify/judge/saved_run.h"

static StringList kernel_marks(const Survey *survey)
{
    StringList names = {0};

    vec_each(change, survey->changes)
        vec_each(mark, change->marks[SIDE_NEW])
            if (is_in_kernel(mark->node))
                vec_push(survey->arena, &names, mark->name);
    return names;
}

bool uncompiled_reach(Comparison *comparison)
{
    Verifier *verifier = comparison->verifier;
    StringList awaited = kernel_marks(comparison->survey);

    if (!awaited.count || comparison->after->failure || !comparison->after->compiler ||
        comparison->reached_uncompiled.count)
        return true;
    json_t *probes = json_pooled(verifier->pool, json_copy(comparison->probes[SIDE_NEW]));
    (void)json_object_update_new(
        probes, json_pack("{s:b, s:o}", "uncompiled", true, "awaited", json_of_paths(awaited)));
    RunRequest request = {.activity = "running the new code uncompiled",
                          .version = comparison->changed,
                          .placement = &comparison->new_placement,
                          .probes = probes,
                          .partner = comparison->before,
                          .is_brief = true,
                          .timeout = 3 * comparison->before->wall_seconds + 3};
    verifier->outlook.ahead.brief++;
    const Run *run = runner_run(verifier, &request, comparison->error);
    if (!run)
        return false;
    SavedRun *saved = saved_open(comparison->survey->trees, run);
    vec_each(name, awaited)
        if (set_has(&saved->reached, *name))
            vec_push(verifier->arena, &comparison->reached_uncompiled, *name);
    saved_close(saved);
    run_discard(run);
    return true;
}
