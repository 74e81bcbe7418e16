#include "cli/options/job_settings.h"

#include "base/files.h"
#include "base/map.h"
#include "cli/options/exclude.h"
#include "cli/options/selection.h"

/* What one pyproject.toml, or none, makes of the command line. */
typedef struct {
    const Options *options;
    FileSettings settings;
} Config;

typedef struct {
    Arena *arena;
    const Config *own; /* the run's */
    const char *cwd;
    Map by_folder, by_path; /* to Config * */
} ConfigCache;

static const Config *new_config(Arena *arena, const Options *options)
{
    Config *self = arena_one(arena, Config);

    self->options = options;
    self->settings = (FileSettings){
        .target = options->target,
        .recipes = options->recipes,
        .check_every = options->check_every,
        .rules = selection_rules(arena, options),
        .lists_scaling = options->verbose || options->selected_rules.count,
    };
    return self;
}

static const Config *config_at(ConfigCache *self, const char *path, Error *error)
{
    const Options *own = self->own->options;
    const char *key = path ? path : "";
    const Config *found = map_get(&self->by_path, key);

    if (text_equal(key, own->config ? own->config : ""))
        return self->own;
    if (found)
        return found;
    Options *options = arena_one(self->arena, Options);
    if (!options_parse_under(self->arena, own->arguments, path, options, error))
        return NULL;
    options->target = own->port ? own->target : options->target;
    found = new_config(self->arena, options);
    map_put(self->arena, &self->by_path, key, (void *)found);
    return found;
}

static const Config *config_for(ConfigCache *self, const char *file, Error *error)
{
    const char *folder = path_folder(self->arena, file), *path = NULL;
    const Config *found =
        self->own->options->isolated ? self->own : map_get(&self->by_folder, folder);

    if (found || !config_find(self->arena, folder, &path, error))
        return found;
    found = config_at(self, path, error);
    map_put(self->arena, &self->by_folder, folder, (void *)found);
    return found;
}

static const FileSettings *settings_for(void *cache, const char *file, Error *error)
{
    const Config *config = config_for(cache, file, error);

    return config ? &config->settings : NULL;
}

static bool config_excludes(Arena *arena, const Config *config, const char *file)
{
    const Options *options = config ? config->options : NULL;

    return options && options->configured_exclude.count &&
           is_excluded(options->configured_exclude, path_folder(arena, options->config), file);
}

/* The run's own file comes first, so that a folder which it excludes has no say. */
static bool excludes(void *cache, const char *file)
{
    ConfigCache *self = cache;
    Error later;

    return (self->cwd && is_excluded(self->own->options->exclude, self->cwd, file)) ||
           config_excludes(self->arena, self->own, file) ||
           config_excludes(self->arena, config_for(self, file, &later), file);
}

static Goal goal_of(const Options *options)
{
    if (options->command == COMMAND_FIX)
        return options->in_place ? GOAL_IN_PLACE : GOAL_BRANCH;
    return options->command == COMMAND_CHECK ? GOAL_ASSESS : GOAL_PATCH;
}

JobSettings *job_settings_of(Arena *arena, const Options *options)
{
    ConfigCache *cache = arena_one(arena, ConfigCache);
    JobSettings *settings = arena_one(arena, JobSettings);

    *cache = (ConfigCache){
        .arena = arena, .own = new_config(arena, options), .cwd = path_real(arena, ".")};
    *settings = (JobSettings){
        .goal = goal_of(options),
        .command = command_name(options->command),
        .paths = options->paths,
        .excludes_named = options->force_exclude,
        .input_name = options->stdin_name,
        .defaults = cache->own->settings,
        .lookup = {settings_for, excludes, cache},
        .assume = options->assume,
        .port = options->port,
        .host_rng = options->host_rng,
        .on_host = options->on_host,
        .run = options->run,
        .requires_backend = options->chose_backend,
        .skip_verification = options->skip_verification,
        .threads = options->threads,
    };
    return settings;
}
