/* What can be completed, whatever the shell. */
#include "assess/finding.h"
#include "cli/manual/manual.h"
#include "recipes/registry.h"

#include <string.h>

FlagList flags_of(Arena *arena, Command command)
{
    FlagList flags = {0};

    for (int id = 0; id < FLAG_COUNT; id++)
        if (text_among(command_info(command)->name, flag_info((FlagId)id)->commands))
            vec_push(arena, &flags, flag_info((FlagId)id));
    return flags;
}

static const char *recipes_and_rules(Arena *arena)
{
    StringList ids = {0};

    for (size_t i = 0; i < recipe_count(); i++)
        vec_push(arena, &ids, recipe_info(i)->name);
    for (size_t i = 0; i < rule_count(); i++)
        vec_push(arena, &ids, rule_info(i)->code);
    return text_join(arena, ids, " ");
}

/* It goes by what --help calls the value. */
Offer offer_for_value(Arena *arena, Command command, const Flag *flag)
{
    if (flag == flag_info(FLAG_FORMAT))
        return (Offer){OFFER_WORDS, command_info(command)->formats};
    if (strchr(flag->value, '|')) {
        char *choices = text_copy(arena, flag->value);
        for (char *bar = strchr(choices, '|'); bar; bar = strchr(bar, '|'))
            *bar = ' ';
        return (Offer){OFFER_WORDS, choices};
    }
    if (text_equal(flag->value, "IDS"))
        return (Offer){OFFER_LIST, text_format(arena, "ALL %s", recipes_and_rules(arena))};
    if (text_starts_with(flag->value, "FILE") || text_among(flag->value, "PATH PATTERN"))
        return (Offer){.kind = OFFER_FILES};
    return (Offer){.kind = text_equal(flag->value, "CMD") ? OFFER_PROGRAMS : OFFER_NOTHING};
}

Offer offer_for_operand(Arena *arena, Command command)
{
    const char *operands = command_info(command)->operands;

    if (strstr(operands, "ID"))
        return (Offer){OFFER_WORDS, recipes_and_rules(arena)};
    if (strstr(operands, "BEFORE"))
        return (Offer){.kind = OFFER_REVISIONS};
    return (Offer){.kind = strstr(operands, "PATH") ? OFFER_FILES : OFFER_NOTHING};
}

const char *text_escaped(Arena *arena, const char *text, const char *special)
{
    Buffer out = {.arena = arena};

    for (; *text; text++)
        buffer_printf(&out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    return buffer_text(&out);
}
