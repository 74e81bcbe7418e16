#include "verify/run/environment.h"

#include "base/files.h"

#include <stdlib.h>
#include <unistd.h>

static const char *const FIXED[] = {"MPLBACKEND=agg",      "DISPLAY",
                                    "WAYLAND_DISPLAY",     "NUMLIFT_PARENT",
                                    "PYTEST_CURRENT_TEST", "SOURCE_DATE_EPOCH=1000000000"};

/* Where MPI's and Slurm's daemons on other nodes, which know nothing of our TMPDIR, meet ranks. */
static const char MEETING_PLACES[] = "\n+/tmp/ompi.*\n+/tmp/openmpi-sessions*\n+/tmp/prte*"
                                     "\n+/tmp/pmix*\n+/tmp/spmix_*\n+/var/spool/slurm*";

typedef struct {
    const Isolation *isolation;
    const Workspace *space;
    Arena *arena;
    StringList settings;
} Builder;

static void set(Builder *self, const char *name, const char *value)
{
    vec_push(self->arena, &self->settings, text_format(self->arena, "%s=%s", name, value));
}

static const char *in_scratch(const Builder *self, const char *name)
{
    return path_join(self->arena, self->space->scratch, name);
}

static const char *in_run_folder(const Builder *self, const char *name)
{
    return path_join(self->arena, self->isolation->run_folder, name);
}

/* Either may be NULL or empty. */
static const char *chained(const Builder *self, const char *first, const char *second)
{
    if (first && *first && second && *second)
        return text_format(self->arena, "%s:%s", first, second);
    return first && *first ? first : second;
}

/* In the form that preload/fence.c reads. */
static const char *fence_rules(const Builder *self)
{
    const Version *version = self->isolation->version;
    StringList writable = isolation_writable(self->isolation, self->arena);
    Buffer rules = {.arena = self->arena};

    buffer_printf(&rules, "\n-%s\n-%s", self->space->root, version->folder);
    buffer_puts(&rules, MEETING_PLACES);
    vec_each(path, writable)
        buffer_printf(&rules, "\n+%s", *path);
    /* The probe has Python read the side's own code. A variable's size is limited. */
    vec_each(file, version->overlay)
        if (!text_ends_with(file->path, ".py") && rules.size < 64 << 10)
            buffer_printf(&rules, "\n!%s/%s", version->folder, file->path);
    return buffer_text(&rules);
}

static void add_preloads(Builder *self)
{
    IsolationLevel level = self->isolation->level;
    const char *libraries = in_scratch(self, "probe/watch.so");

    if (level != ISOLATION_OVERLAY) {
        libraries = chained(self, libraries, in_scratch(self, "probe/fence.so"));
        set(self, "NUMLIFT_FENCE", fence_rules(self));
    }
    if (level == ISOLATION_COPY)
        set(self, "NUMLIFT_MIRROR", self->space->mirror.top);
    else
        set(self, "NUMLIFT_LOCAL", "1");
    set(self, "NUMLIFT_NOTICES", in_run_folder(self, NOTICES_FILE));
    set(self, "NUMLIFT_PRELOAD", libraries);
    set(self, "LD_PRELOAD", chained(self, getenv("LD_PRELOAD"), libraries));
}

static void add_for_copy(Builder *self)
{
    for (char **entry = environ; *entry; entry++) {
        const char *moved = isolation_relocate(self->isolation, self->arena, *entry);
        if (!text_equal(moved, *entry))
            vec_push(self->arena, &self->settings, moved);
    }
    set(self, "XDG_CACHE_HOME",
        isolation_path(self->isolation, self->arena, self->space->sharing.cache_home));
    /* Numba could not write beside the installed libraries. */
    if (!getenv("NUMBA_CACHE_DIR"))
        set(self, "NUMBA_CACHE_DIR", in_scratch(self, "caches/numba"));
}

/* uv would take the project for a changed one, and spend a run's time on installing it again. */
static bool holds_uv_back(const Builder *self)
{
    const char *usual = path_join(self->arena, self->space->root, ".venv");

    if (getenv("UV_PROJECT_ENVIRONMENT"))
        return self->isolation->level != ISOLATION_OVERLAY;
    return access(usual, F_OK) == 0 && !list_contains(self->space->wanted, usual);
}

StringList environment_for(const Isolation *isolation, Arena *arena)
{
    Builder self = {isolation, &isolation->space, arena, {0}};
    const char *path = getenv("PYTHONPATH"), *hash_seed = getenv("PYTHONHASHSEED");
    const char *probe = in_scratch(&self, "probe");

    if (isolation->level != ISOLATION_OVERLAY)
        add_for_copy(&self);
    for (size_t i = 0; i < COUNT_OF(FIXED); i++)
        vec_push(arena, &self.settings, FIXED[i]);
    vec_each(setting, self.space->sharing.settings)
        vec_push(arena, &self.settings, *setting);
    set(&self, "NUMLIFT_PLAN", in_run_folder(&self, "plan.json"));
    set(&self, "NUMLIFT_PROBE", probe);
    set(&self, "PYTHONPATH",
        chained(&self, probe, path ? isolation_relocate(isolation, arena, path) : NULL));
    set(&self, "TMPDIR", isolation->temporary);
    set(&self, "NUMLIFT_TEMPORARY", isolation->temporary);
    set(&self, "PWD", isolation_path(isolation, arena, self.space->cwd));
    if (!hash_seed || !*hash_seed || text_equal(hash_seed, "random"))
        set(&self, "PYTHONHASHSEED", "0");
    if (holds_uv_back(&self))
        set(&self, "UV_NO_SYNC", "1");
    if (!isolation_preload_obstacle(isolation))
        add_preloads(&self);
    return self.settings;
}

bool environment_export(const Isolation *isolation, Arena *arena, StringList *settings,
                        Error *error)
{
    static const char VARIABLE[] = "OMPI_MCA_mca_base_envar_file_prefix";
    const char *path = path_join(arena, isolation->run_folder, "exports"), *own = getenv(VARIABLE);
    Buffer lines = {.arena = arena};

    /* Open MPI refuses both ways at once. */
    if (isolation->level != ISOLATION_COPY || getenv("OMPI_MCA_mca_base_env_list"))
        return true;
    vec_each(setting, *settings)
        if (strchr(*setting, '='))
            buffer_printf(&lines, "-x %.*s\n", (int)strcspn(*setting, "="), *setting);
    vec_push(arena, settings,
             text_format(arena, "%s=%s%s%s", VARIABLE, path, own ? "," : "", own ? own : ""));
    return file_write(path, buffer_bytes(&lines), error);
}
