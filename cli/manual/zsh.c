/* Completions for zsh. */
#include "cli/manual/manual.h"

#include <string.h>

static const char PRELUDE[] =
    "#compdef numlift\n"
    "\n"
    "_numlift_revisions() {\n"
    "    local -a names=(${(f)\"$(git for-each-ref --format='%(refname:short)' 2>/dev/null)\"})\n"
    "    _alternative 'revisions:revision:compadd -a names' 'files:file:_files'\n"
    "}\n"
    "\n"
    "local run=${words[(i)--]}\n"
    "if ((run < CURRENT)); then\n"
    "    shift $run words\n"
    "    ((CURRENT -= run))\n"
    "    _normal\n"
    "    return\n"
    "fi\n";

/* For between double quotes. */
static const char *quoted(Arena *arena, const char *text)
{
    return text_escaped(arena, text, "\\\"$`");
}

static const char *action(Arena *arena, Offer offer)
{
    switch (offer.kind) {
    case OFFER_WORDS:
        return text_format(arena, "(%s)", offer.words);
    case OFFER_LIST:
        return text_format(arena, "_sequence compadd - %s", offer.words);
    case OFFER_FILES:
        return "_files";
    case OFFER_REVISIONS:
        return "_numlift_revisions";
    case OFFER_PROGRAMS:
        return "_command_names -e";
    default:
        return " ";
    }
}

static void write_flag(Buffer *out, Command command, const Flag *flag, const char *name)
{
    Arena *arena = out->arena;

    buffer_printf(out, " \\\n        \"%s%s%s[%s]", strstr(flag->help, "repeatable") ? "*" : "",
                  name, flag->value ? "=" : "",
                  quoted(arena, text_escaped(arena, flag->help, "[]\\")));
    if (flag->value)
        buffer_printf(out, ":%s:%s", quoted(arena, text_escaped(arena, flag->value, ":")),
                      action(arena, offer_for_value(arena, command, flag)));
    buffer_puts(out, "\"");
}

static void write_command(Buffer *out, Command command)
{
    Offer operand = offer_for_operand(out->arena, command);
    FlagList flags = flags_of(out->arena, command);

    buffer_printf(out, "%s)\n    _arguments :", command_info(command)->name);
    vec_each(flag, flags) {
        write_flag(out, command, *flag, (*flag)->name);
        if ((*flag)->alias && !text_starts_with((*flag)->alias, "--"))
            write_flag(out, command, *flag, (*flag)->alias);
    }
    if (operand.kind != OFFER_NOTHING)
        buffer_printf(out, " \\\n        \"*: :%s\"", action(out->arena, operand));
    buffer_puts(out, "\n    ;;\n");
}

static void write_first_word(Buffer *out, const char *word, const char *meaning)
{
    buffer_printf(out, "        \"%s:%s\"\n", word, quoted(out->arena, meaning));
}

void write_zsh_completions(Buffer *out)
{
    buffer_puts(out, PRELUDE);
    buffer_puts(out, "if ((CURRENT == 2)); then\n    local -a choices=(\n");
    for (Command command = COMMAND_CHECK; command < COMMAND_COUNT; command++)
        write_first_word(out, command_info(command)->name, command_info(command)->purpose);
    write_first_word(out, flag_info(FLAG_HELP)->name, flag_info(FLAG_HELP)->help);
    write_first_word(out, flag_info(FLAG_VERSION)->name, flag_info(FLAG_VERSION)->help);
    buffer_puts(out, "    )\n    _describe command choices\n    return\nfi\n"
                     "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (Command command = COMMAND_CHECK; command < COMMAND_COUNT; command++)
        write_command(out, command);
    buffer_puts(out, "esac\n");
}
