#include "cli/help.h"

#include "cli/flags.h"
#include "cli/terminal.h"

#include <string.h>

enum { TERM_WIDTH = 22 };

static const struct {
    const char *usage, *purpose, *examples;
} COMMANDS[] = {
    [COMMAND_DIFF] = {"numlift diff [PATH...] [RUN]",
                      "Print the rewrites as a patch that `git apply` takes. Changes nothing.",
                      "  numlift diff\n"
                      "  numlift diff solver.py --call 'solve(64, 100)' > faster.patch\n"},
    [COMMAND_FIX] = {"numlift fix [PATH...] [RUN]",
                     "Commit the rewrites to a new branch, one commit for each recipe.",
                     "  numlift fix -- python sim.py\n"
                     "  numlift fix --in-place --select ALL -- pytest -q\n"},
    [COMMAND_VERIFY] = {"numlift verify BEFORE AFTER RUN",
                        "Compare two files, folders or git revisions (. is the work tree).",
                        "  numlift verify old.py new.py --call 'solve(64, 100)'\n"
                        "  numlift verify main . -- python sim.py\n"},
};

static bool covers(Command asked, size_t command)
{
    return asked == COMMAND_NONE || (size_t)asked == command;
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
    for (int id = 0; id < FLAG_COUNT; id++) {
        const Flag *flag = flag_info((FlagId)id);
        Buffer term = {.arena = arena};
        if (command != COMMAND_NONE && !text_among(command_name(command), flag->commands))
            continue;
        if (flag->heading)
            print_heading(flag->heading);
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
    terminal_print(stdout, STYLE_PLAIN,
                   "numlift rewrites NumPy code, and runs it before and after to show that the\n"
                   "numbers did not change.\n");
    print_heading("Usage");
    for (size_t i = COMMAND_DIFF; i < COUNT_OF(COMMANDS); i++) {
        if (!covers(command, i))
            continue;
        terminal_print(stdout, STYLE_PLACE, "  %s", COMMANDS[i].usage);
        terminal_print(stdout, STYLE_PLAIN, "\n      %s\n", COMMANDS[i].purpose);
    }
    print_heading("Your code runs only when you give a RUN, which is one of");
    print_entry("-- COMMAND...", "anything that starts Python: -- python sim.py");
    print_flags(arena, command);
    if (command != COMMAND_VERIFY)
        print_recipes(arena);
    print_heading("Examples");
    for (size_t i = COMMAND_DIFF; i < COUNT_OF(COMMANDS); i++)
        if (covers(command, i))
            terminal_print(stdout, STYLE_PLAIN, "%s", COMMANDS[i].examples);
    print_heading("Exit status");
    terminal_print(stdout, STYLE_PLAIN,
                   "  0 done, or equivalent; 1 different; 2 bad usage or input; 3 inconclusive\n");
}
