/* Git's settings, with the sources that older releases of libgit2 do not read. */
#include "base/files.h"
#include "rewrite/git/internal.h"

#include <stdlib.h>
#include <strings.h>

static void replace_level(Repository *self, git_config *live, git_config_level_t level,
                          const char *path)
{
    (void)git_config_add_file_ondisk(live, *path ? path : "/dev/null", level, self->git, true);
}

static void follow_environment(Repository *self, git_config *live)
{
    const char *global = getenv("GIT_CONFIG_GLOBAL"), *system = getenv("GIT_CONFIG_SYSTEM");
    const char *refusal = getenv("GIT_CONFIG_NOSYSTEM");
    int is_refused = 0;

    if (global) {
        replace_level(self, live, GIT_CONFIG_LEVEL_GLOBAL, global);
        replace_level(self, live, GIT_CONFIG_LEVEL_XDG, "");
    }
    if (refusal && git_config_parse_bool(&is_refused, refusal) == 0 && is_refused)
        system = "";
    if (system)
        replace_level(self, live, GIT_CONFIG_LEVEL_SYSTEM, system);
}

bool repository_load_settings(Repository *self)
{
    const char *own = path_join(self->arena, git_repository_path(self->git), "config.worktree");
    git_config *live = NULL;
    int per_work_tree = 0;

    if (git_repository_config(&live, self->git) != 0)
        return false;
    follow_environment(self, live);
    if (git_config_get_bool(&per_work_tree, live, "extensions.worktreeconfig") == 0 &&
        per_work_tree)
        (void)git_config_add_file_ondisk(live, own, GIT_CONFIG_LEVEL_APP, self->git, 0);
    bool loaded = git_config_snapshot(&self->config, live) == 0;
    git_config_free(live);
    return loaded;
}

static const char *from_variables(Arena *arena, const char *name)
{
    const char *count = getenv("GIT_CONFIG_COUNT"), *value = NULL;

    for (long i = 0; count && i < strtol(count, NULL, 10); i++) {
        const char *key = getenv(text_format(arena, "GIT_CONFIG_KEY_%ld", i));
        if (!key)
            break;
        if (strcasecmp(key, name) == 0)
            value = getenv(text_format(arena, "GIT_CONFIG_VALUE_%ld", i));
    }
    return value;
}

const char *repository_setting(const Repository *self, const char *name)
{
    const char *value = from_variables(self->arena, name);

    return value || git_config_get_string(&value, self->config, name) == 0 ? value : NULL;
}

bool repository_is_on(const Repository *self, const char *name)
{
    const char *value = from_variables(self->arena, name);
    int is_on = 0, status = value ? git_config_parse_bool(&is_on, value)
                                  : git_config_get_bool(&is_on, self->config, name);

    return status == 0 && is_on;
}
