#include "verify/launch.h"

#include "base/files.h"
#include "kernels/plugin.h"
#include "verify/reproducibility/draw_service.h"
#include "verify/run/environment.h"

#include <string.h>
#include <unistd.h>

const char *launch_file(const Launch *self, const char *name)
{
    return path_join(self->arena, self->run->folder, name);
}

bool launch_has_launcher(const Launch *self)
{
    return self->verifier->options.launcher && self->placement.backend == TARGET_CUPYNUMERIC;
}

const char *launch_path(const Launch *self, const char *real)
{
    return isolation_path(self->isolation, self->arena, real);
}

static json_t *json_of_places(const Launch *self)
{
    const Verifier *verifier = self->verifier;
    StringList replaced = {0};

    vec_each(file, self->version.overlay)
        vec_push(self->arena, &replaced, file->path);
    return json_pack(
        "{s:o, s:o, s:o, s:[o,o], s:o, s:o, s:o, s:o, s:o}", "scratch",
        json_of_path(verifier->scratch), "mirror", json_of_path(self->isolation->space.mirror.top),
        "project", json_of_path(launch_path(self, verifier->root)), "roots",
        json_of_path(verifier->root), json_of_path(verifier->original.folder), "source",
        json_of_path(self->version.folder), "replaced", json_of_paths(replaced), "alias",
        json_of_path(verifier->alias), "aliased", json_of_path(verifier->aliased), "module",
        json_of_path(verifier->options.module));
}

bool launch_write_plan(const Launch *self)
{
    const Verifier *verifier = self->verifier;
    const RunRequest *request = self->request;
    /* An isolated process may not look into this one. */
    const char *program = path_real(self->arena, "/proc/self/exe");
    json_t *plan = json_pack(
        "{s:o, s:o, s:b, s:s?, s:f, s:O?}", "calls", json_of_list(verifier->options.calls),
        "settings", json_of_list(verifier->options.settings), "wild_clocks", request->wild_clocks,
        "partner", request->partner ? request->partner->folder : NULL, "array_budget",
        verifier->array_budget, "probes", request->probes);

    (void)json_object_update_new(plan, json_of_places(self));
    (void)json_object_update_new(
        plan, json_pack("{s:s, s:b, s:O?, s:b, s:O?}", "backend",
                        backend_package(self->placement.backend), "redirected",
                        !self->placement.as_written, "rounding", request->rounding, "launched",
                        launch_has_launcher(self), "draws", request->draws));
    (void)json_object_update_new(
        plan, json_pack("{s:i, s:[o,s]}", "emulated_gpus",
                        self->placement.emulated ? self->placement.processors : 0, "draw_service",
                        json_of_path(program ? program : "numlift"), DRAW_SERVICE_COMMAND));
    (void)json_object_update_new(
        plan, json_pack("{s:b, s:b, s:b}", "is_sampled", request->is_sampled, "counts_traffic",
                        request->counts_traffic, "recovers", request->recovers));
    /* cuPyNumeric hands out only host memory. */
    const char *plugin = self->placement.backend == TARGET_CUPY ? plugin_path(self->arena) : NULL;
    (void)json_object_set_new(plan, "cuda_plugin", plugin ? json_of_text(plugin) : json_null());
    const char *text = json_text(self->arena, plan);
    json_decref(plan);
    return file_write(launch_file(self, "plan.json"), bytes_of(text), self->error);
}

StringList launch_command(const Launch *self, const char *cwd)
{
    const RunOptions *options = &self->verifier->options;
    Arena *arena = self->arena;
    StringList words = {0};

    vec_each(word, options->command)
        vec_push(arena, &words, isolation_relocate(self->isolation, arena, *word));
    if (words.count) {
        /* A copy, or two folders that are compared, need not hold the environment that runs. */
        const char *program = words.items[0], *here = path_real(arena, ".");
        if (here && strchr(program, '/') && access(path_join(arena, cwd, program), F_OK) != 0)
            words.items[0] = access(program, F_OK) == 0 ? path_join(arena, here, program) : program;
        return words;
    }
    vec_push(arena, &words, options->python);
    if (options->kind == RUN_CALL) {
        vec_push(arena, &words, "-c");
        vec_push(arena, &words, "from numlift_probe.inside.call import main; main()");
    } else {
        vec_push(arena, &words,
                 launch_path(self, path_join(arena, self->verifier->root, options->module)));
    }
    return words;
}

StringList launch_environment(const Launch *self)
{
    StringList settings = environment_for(self->isolation, self->arena);

    /* Moves every field of a date that the probe cannot reach, as in datetime.now(). */
    if (self->request->wild_clocks)
        vec_push(self->arena, &settings, "TZ=WILD-22:37:29");
    placement_environment(self->arena, &self->placement, &self->verifier->runtime, &settings);
    return settings;
}
