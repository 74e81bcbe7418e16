#include "cli/settings.h"

#include "base/files.h"
#include "base/map.h"
#include "cli/exclude.h"

struct Settings {
    Arena *arena;
    const Options *options;
    const char *cwd;
    Map by_folder, by_config; /* to Options * */
};

Settings *settings_open(Arena *arena, const Options *options)
{
    Settings *self = arena_one(arena, Settings);

    *self = (Settings){.arena = arena, .options = options, .cwd = path_real(arena, ".")};
    return self;
}

static const Options *under_config(Settings *self, const char *config, Error *error)
{
    const char *key = config ? config : "";
    Options *found = map_get(&self->by_config, key);

    if (text_equal(key, self->options->config ? self->options->config : ""))
        return self->options;
    if (found)
        return found;
    found = arena_one(self->arena, Options);
    if (!options_parse_under(self->arena, self->options->arguments, config, found, error))
        return NULL;
    found->target = self->options->port ? self->options->target : found->target;
    map_put(self->arena, &self->by_config, key, found);
    return found;
}

const Options *settings_for(Settings *self, const char *file, Error *error)
{
    const char *folder = path_folder(self->arena, file), *config = NULL;
    const Options *found =
        self->options->isolated ? self->options : map_get(&self->by_folder, folder);

    if (found || !config_find(self->arena, folder, &config, error))
        return found;
    found = under_config(self, config, error);
    map_put(self->arena, &self->by_folder, folder, (void *)found);
    return found;
}

static bool config_excludes(const Settings *self, const Options *options, const char *file)
{
    return options && options->configured_exclude.count &&
           is_excluded(options->configured_exclude, path_folder(self->arena, options->config),
                       file);
}

/* The run's own file comes first, so that a folder which it excludes has no say. */
bool settings_exclude(Settings *self, const char *file)
{
    Error later;

    return (self->cwd && is_excluded(self->options->exclude, self->cwd, file)) ||
           config_excludes(self, self->options, file) ||
           config_excludes(self, settings_for(self, file, &later), file);
}
