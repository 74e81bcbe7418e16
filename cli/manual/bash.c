/* Completions for bash. They need nothing from the bash-completion package. */
#include "cli/manual/manual.h"

static const char PRELUDE[] =
    "_numlift_words() { mapfile -t COMPREPLY < <(compgen -W \"$1\" -- \"$word\"); }\n"
    "_numlift_programs() { mapfile -t COMPREPLY < <(compgen -c -- \"$word\"); }\n"
    "_numlift_files() { compopt -o default 2>/dev/null; }\n"
    "_numlift_list() {\n"
    "    local last=${word##*,}\n"
    "    mapfile -t COMPREPLY < <(compgen -P \"${word%\"$last\"}\" -W \"$1\" -- \"$last\")\n"
    "}\n"
    "_numlift_revisions() {\n"
    "    local name\n"
    "    compopt -o filenames 2>/dev/null\n"
    "    mapfile -t COMPREPLY < <(compgen -f -- \"$word\")\n"
    "    while read -r name; do\n"
    "        [[ $name != \"$word\"* ]] || COMPREPLY+=(\"$name\")\n"
    "    done < <(git for-each-ref --format='%(refname:short)' 2>/dev/null)\n"
    "}\n"
    "\n"
    "_numlift() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} i\n"
    "    COMPREPLY=()\n"
    "    for ((i = 2; i < COMP_CWORD; i++)); do\n"
    "        [[ ${COMP_WORDS[i]} == -- ]] || continue\n"
    "        if ((i + 1 == COMP_CWORD)); then _numlift_programs; else _numlift_files; fi\n"
    "        return 0\n"
    "    done\n"
    "    # bash takes --flag=value for three words.\n"
    "    [[ $word != = ]] || word=\n"
    "    [[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}\n";

static const char *action(Arena *arena, Offer offer)
{
    static const char *const FUNCTIONS[] = {
        [OFFER_WORDS] = "words",         [OFFER_LIST] = "list",         [OFFER_FILES] = "files",
        [OFFER_REVISIONS] = "revisions", [OFFER_PROGRAMS] = "programs",
    };

    if (offer.kind == OFFER_NOTHING)
        return ":";
    const char *call = text_format(arena, "_numlift_%s", FUNCTIONS[offer.kind]);
    return offer.words ? text_format(arena, "%s '%s'", call, offer.words) : call;
}

static void write_command(Buffer *out, Command command)
{
    Arena *arena = out->arena;
    FlagList flags = flags_of(arena, command);
    StringList names = {0};

    buffer_printf(out, "    %s)\n        case \"$flag $word\" in\n", command_info(command)->name);
    vec_each(each, flags) {
        const Flag *flag = *each;
        vec_push(arena, &names, flag->name);
        if (!flag->value)
            continue;
        buffer_printf(out, "        '%s '*", flag->name);
        if (flag->alias)
            buffer_printf(out, " | '%s '*", flag->alias);
        buffer_printf(out, ") %s ;;\n", action(arena, offer_for_value(arena, command, flag)));
    }
    buffer_printf(out, "        *' -'*) _numlift_words '%s' ;;\n", text_join(arena, names, " "));
    buffer_printf(out, "        *) %s ;;\n        esac\n        ;;\n",
                  action(arena, offer_for_operand(arena, command)));
}

void write_bash_completions(Buffer *out)
{
    buffer_puts(out, PRELUDE);
    buffer_puts(out, "    if ((COMP_CWORD == 1)); then\n        _numlift_words '");
    for (Command command = COMMAND_CHECK; command < COMMAND_COUNT; command++)
        buffer_printf(out, "%s ", command_info(command)->name);
    buffer_printf(out, "%s %s'\n        return 0\n    fi\n    case ${COMP_WORDS[1]} in\n",
                  flag_info(FLAG_HELP)->name, flag_info(FLAG_VERSION)->name);
    for (Command command = COMMAND_CHECK; command < COMMAND_COUNT; command++)
        write_command(out, command);
    buffer_puts(out, "    esac\n    return 0\n}\n\ncomplete -F _numlift numlift\n");
}
