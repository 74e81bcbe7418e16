/* Completions for fish. */
#include "cli/manual/manual.h"

static const char PRELUDE[] =
    "function __numlift_is\n"
    "    set -l words (commandline -opc)\n"
    "    test \"$words[2]\" = \"$argv\"; and not contains -- -- $words\n"
    "end\n"
    "function __numlift_run\n"
    "    set -l words (commandline -opc)\n"
    "    set -l dashes (contains -i -- -- $words); or return\n"
    "    set -e words[1..$dashes]\n"
    "    complete -C (string join -- ' ' (string escape -- $words) (commandline -ct))\n"
    "end\n"
    "function __numlift_list\n"
    "    set -l done (commandline -ct | string replace -r -- '^--[^=]*=' '' |\n"
    "        string replace -r -- '[^,]*$' '')\n"
    "    printf '%s\\n' \"$done\"$argv\n"
    "end\n"
    "function __numlift_revisions\n"
    "    git for-each-ref --format='%(refname:short)' 2>/dev/null\n"
    "end\n"
    "\n"
    "complete -c numlift -f -a '(__numlift_run)'\n";

static const char *action(Arena *arena, Offer offer)
{
    switch (offer.kind) {
    case OFFER_WORDS:
        return text_format(arena, "-f -a '%s'", offer.words);
    case OFFER_LIST:
        return text_format(arena, "-f -a '(__numlift_list %s)'", offer.words);
    case OFFER_FILES:
        return "-F";
    case OFFER_REVISIONS:
        return "-F -a '(__numlift_revisions)'";
    case OFFER_PROGRAMS:
        return "-f -a '(__fish_complete_command)'";
    default:
        return "-f";
    }
}

/* `after` is the command that it follows, or "" for the first word. */
static void write_entry(Buffer *out, const char *after, const char *entry, const char *meaning)
{
    buffer_printf(out, "complete -c numlift -n '__numlift_is %s' %s", after, entry);
    if (meaning)
        buffer_printf(out, " -d '%s'", text_escaped(out->arena, meaning, "\\'"));
    buffer_puts(out, "\n");
}

static void write_flag(Buffer *out, Command command, const Flag *flag)
{
    Buffer entry = {.arena = out->arena};

    buffer_printf(&entry, "-l %s", flag->name + 2);
    if (flag->alias && !text_starts_with(flag->alias, "--"))
        buffer_printf(&entry, " -s %s", flag->alias + 1);
    if (flag->value)
        buffer_printf(&entry, " -r %s",
                      action(out->arena, offer_for_value(out->arena, command, flag)));
    write_entry(out, command == COMMAND_NONE ? "" : command_info(command)->name,
                buffer_text(&entry), flag->help);
}

void write_fish_completions(Buffer *out)
{
    Arena *arena = out->arena;

    buffer_puts(out, PRELUDE);
    write_flag(out, COMMAND_NONE, flag_info(FLAG_HELP));
    write_flag(out, COMMAND_NONE, flag_info(FLAG_VERSION));
    for (Command command = COMMAND_CHECK; command < COMMAND_COUNT; command++) {
        const CommandInfo *info = command_info(command);
        FlagList flags = flags_of(arena, command);
        write_entry(out, "", text_format(arena, "-a %s", info->name), info->purpose);
        write_entry(out, info->name, action(arena, offer_for_operand(arena, command)), NULL);
        vec_each(flag, flags)
            write_flag(out, command, *flag);
    }
}
