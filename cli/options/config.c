/* [tool.numlift] in pyproject.toml: its keys stand in for flags that the command line lacks. */
#include "base/files.h"
#include "cli/options/parser.h"
#include "cli/options/suggest.h"
#include "rewrite/syntax/toml.h"

#include <string.h>
#include <unistd.h>

static bool read_table(Arena *arena, const char *path, TomlTable *table, Error *error)
{
    Bytes text;
    Error cause;

    *table = (TomlTable){0};
    if (!file_read(arena, path, &text, error))
        return false;
    /* Other tools' settings are not ours to find fault with. */
    return !strstr(text.data, "numlift") ||
           toml_read_table(arena, text, "tool.numlift", table, &cause) ||
           fail(error, "%s:%s", path, cause.message);
}

bool config_find(Arena *arena, const char *folder, const char **path, Error *error)
{
    TomlTable table;

    for (;; folder = path_folder(arena, folder)) {
        *path = path_join(arena, folder, "pyproject.toml");
        if (access(*path, F_OK) == 0) {
            if (!read_table(arena, *path, &table, error))
                return false;
            if (table.exists)
                return true;
        }
        *path = NULL;
        if (*folder != '/' || !folder[1] || access(path_join(arena, folder, ".git"), F_OK) == 0)
            return true;
    }
}

static bool find_setting(const Parser *self, const char *path, const TomlEntry *entry, FlagId *out)
{
    StringList known = {0};

    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        const Flag *flag = flag_info(id);
        *out = id;
        if (text_equal(entry->key, flag->name + 2))
            return flag->is_setting ||
                   fail(self->error, "%s:%d: `%s` is no setting: give %s on the command line", path,
                        entry->line, entry->key, flag->name);
        if (flag->is_setting)
            vec_push(self->arena, &known, flag->name + 2);
    }
    const char *nearest = suggest_nearest(entry->key, known);
    return fail(self->error, "%s:%d: unknown key `%s` in [tool.numlift]%s", path, entry->line,
                entry->key,
                nearest ? text_format(self->arena, "; did you mean `%s`?", nearest)
                        : text_format(self->arena, ". The keys are %s",
                                      text_join(self->arena, known, ", ")));
}

static const char *wrong_type(FlagId id, TomlKind kind)
{
    if (!flag_info(id)->value)
        return kind == TOML_BOOLEAN ? NULL : "true or false";
    if (kind == TOML_NUMBER && text_among(flag_info(id)->name, "--exclude --on-host"))
        return "a string or a list";
    if (kind == TOML_STRING || kind == TOML_NUMBER)
        return NULL;
    if (!text_among(flag_info(id)->name, "--select --ignore --exclude --gpus --have --on-host"))
        return "one string or number";
    return kind == TOML_ARRAY ? NULL : "a list";
}

/* A project's hardware describes it to `check`, and must not make `fix` look for GPUs. */
static bool applies(const Parser *self, FlagId id)
{
    Command command = self->options->command;

    if (id == FLAG_GPUS || id == FLAG_NODES)
        return command == COMMAND_CHECK && !self->values[FLAG_CPUS].count;
    if (id == FLAG_IGNORE && self->values[FLAG_SELECT].count && !self->from_file[FLAG_SELECT])
        return false;
    return id == FLAG_TARGET || text_among(command_name(command), flag_info(id)->commands);
}

static void take_setting(Parser *self, FlagId id, const TomlEntry *entry)
{
    const char *value = text_join(self->arena, entry->values, ",");

    if (id == FLAG_EXCLUDE) {
        self->options->configured_exclude = entry->values;
        return;
    }
    if (!*value || (entry->kind == TOML_BOOLEAN && text_equal(value, "false")) ||
        (self->values[id].count && id != FLAG_IGNORE))
        return;
    self->from_file[id] = !self->values[id].count;
    vec_push(self->arena, &self->values[id], value);
}

bool config_read(Parser *self, const char *path)
{
    bool seen[FLAG_COUNT] = {0};
    TomlTable table;
    FlagId id;

    if (!read_table(self->arena, path, &table, self->error))
        return false;
    vec_each(entry, table.entries) {
        if (!find_setting(self, path, entry, &id))
            return false;
        const char *wanted = wrong_type(id, entry->kind);
        if (wanted || seen[id])
            return fail(self->error, "%s:%d: `%s` %s%s", path, entry->line, entry->key,
                        wanted ? "must be " : "is given twice", wanted ? wanted : "");
        seen[id] = true;
        if (self->takes_all || applies(self, id))
            take_setting(self, id, entry);
    }
    return true;
}
