#include "cli/options/retype.h"

#include "cli/options/flags.h"

static void add_words(Buffer *out, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, " %s", shell_quote(out->arena, words[i]));
}

const char *retype(Arena *arena, const Options *options, Retyping changes)
{
    const char *command = command_name(changes.command ? changes.command : options->command);
    StringList operands = changes.operands.count ? changes.operands : options->paths;
    Buffer out = {.arena = arena};

    buffer_printf(&out, "numlift %s", command);
    vec_each(operand, operands)
        buffer_printf(&out, " %s%s", **operand == '-' && (*operand)[1] ? "./" : "",
                      shell_quote(arena, *operand));
    vec_each(typed, options->typed_flags) {
        const Flag *flag = flag_info((FlagId)typed->id);
        if (text_among(command, flag->commands) &&
            !(changes.without && text_among(flag->name, changes.without)))
            add_words(&out, typed->words, typed->count);
    }
    if (changes.extra && *changes.extra)
        buffer_printf(&out, " %s", changes.extra);
    if (options->run.kind == RUN_COMMAND)
        buffer_printf(&out, " -- %s", run_description(arena, &options->run));
    return buffer_text(&out);
}
