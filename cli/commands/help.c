#include "cli/commands/help.h"

#include "cli/options/flags.h"
#include "cli/reports/terminal.h"
#include "recipes/registry.h"

#include <string.h>

enum { TERM_WIDTH = 22 };

static bool covers(Command asked, Command command)
{
    return asked == COMMAND_NONE || asked == command;
}

static void print_heading(const char *heading)
{
    terminal_print(stdout, STYLE_BOLD, "\n%s:", heading);
    terminal_print(stdout, STYLE_PLAIN, "\n");
}

static void print_entry(const char *term, const char *meaning)
{
    terminal_print(stdout, STYLE_PLACE, "  %s", term);
    if (strlen(term) >= TERM_WIDTH)
        terminal_print(stdout, STYLE_PLAIN, "\n  %*s%s\n", TERM_WIDTH, "", meaning);
    else
        terminal_print(stdout, STYLE_PLAIN, "%*s%s\n", TERM_WIDTH - (int)strlen(term), "", meaning);
}

static void print_flags(Arena *arena, Command command)
{
    const char *heading = NULL;

    for (int id = 0; id < FLAG_COUNT; id++) {
        const Flag *flag = flag_info((FlagId)id);
        Buffer term = {.arena = arena};
        heading = flag->heading ? flag->heading : heading;
        if (command != COMMAND_NONE && !text_among(command_name(command), flag->commands))
            continue;
        if (heading)
            print_heading(heading);
        heading = NULL;
        if (flag->alias && !text_starts_with(flag->alias, "--"))
            buffer_printf(&term, "%s, ", flag->alias);
        buffer_printf(&term, "%s%s%s", flag->name, flag->value ? " " : "",
                      flag->value ? flag->value : "");
        print_entry(buffer_text(&term), flag->help);
    }
}

static void print_recipes(Arena *arena)
{
    print_heading("Recipes");
    for (size_t i = 0; i < recipe_count(); i++) {
        const RecipeInfo *recipe = recipe_info(i);
        print_entry(text_format(arena, "%s %s", recipe->name, recipe->rules ? recipe->rules : ""),
                    text_format(arena, "%s%s", recipe->title,
                                recipe->opt_in ? " (only when selected)" : ""));
    }
}

void help_print(Arena *arena, Command command)
{
    terminal_print(
        stdout, STYLE_PLAIN,
        "numlift takes NumPy code to the GPU. It finds what will not scale, rewrites it,\n"
        "and runs it before and after to show that the numbers did not change.\n");
    print_heading("Usage");
    for (Command i = COMMAND_CHECK; i < COMMAND_COUNT; i++) {
        if (!covers(command, i))
            continue;
        terminal_print(stdout, STYLE_PLACE, "  numlift %s %s", command_info(i)->name,
                       command_info(i)->operands);
        terminal_print(stdout, STYLE_PLAIN, "\n      %s\n", command_info(i)->purpose);
    }
    if (command <= COMMAND_VERIFY) {
        print_heading("Your code runs only when you give a RUN, which is one of");
        print_entry("-- COMMAND...", "anything that starts Python: -- python sim.py");
    }
    print_flags(arena, command);
    if (covers(command, COMMAND_DIFF) || command == COMMAND_FIX)
        print_recipes(arena);
    print_heading("Examples");
    for (Command i = COMMAND_CHECK; i < COMMAND_COUNT; i++)
        if (covers(command, i))
            terminal_print(stdout, STYLE_PLAIN, "%s", command_info(i)->examples);
    print_heading("Exit status");
    terminal_print(stdout, STYLE_PLAIN,
                   "  0 done, READY or equivalent; 1 not READY, different, or a failed port;\n"
                   "  2 bad usage or input, or a backend that will not start;\n"
                   "  3 inconclusive, or an unfinished port\n");
}
