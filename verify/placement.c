#include "verify/placement.h"

#include <string.h>

static const char *count_flags(Arena *arena, const Placement *self, const Runtime *runtime)
{
    if (!self->processors)
        return "";
    if (self->on_gpus && self->processors <= runtime->gpus)
        return text_format(arena, " --gpus %d", self->processors);
    /* With no driver, Legate refuses even `--gpus 0`. */
    return text_format(arena, " --cpus %d%s", self->processors, runtime->gpus ? " --gpus 0" : "");
}

void placement_environment(Arena *arena, const Placement *self, const Runtime *runtime,
                           StringList *environment)
{
    if (self->backend == TARGET_NUMPY)
        return;
    vec_each(setting, runtime->settings) {
        bool is_config = text_starts_with(*setting, "LEGATE_CONFIG=");
        vec_push(arena, environment,
                 text_format(arena, "%s%s", *setting,
                             is_config ? count_flags(arena, self, runtime) : ""));
    }
}

static void add_words(Arena *arena, StringList *words, const char *text)
{
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        vec_push(arena, words, text_slice(arena, text, strcspn(text, " ")));
        text += strcspn(text, " ");
    }
}

StringList launcher_command(Arena *arena, const RunOptions *options, const Runtime *runtime,
                            StringList command, StringList *environment)
{
    StringList words = {0}, kept = {0};

    vec_push(arena, &words, runtime->python);
    add_words(arena, &words,
              text_format(arena, "-m legate.driver --nodes %d --launcher %s --run-mode exec env",
                          options->nodes ? options->nodes : 1, options->launcher));
    vec_each(setting, *environment) {
        bool is_legates = text_starts_with(*setting, "LEGATE_") || !strchr(*setting, '=');
        vec_push(arena, is_legates ? &kept : &words, *setting);
    }
    vec_each(word, command)
        vec_push(arena, &words, *word);
    *environment = kept;
    return words;
}
