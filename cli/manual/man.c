/* numlift(1). */
#include "assess/finding.h"
#include "cli/manual/manual.h"
#include "recipes/registry.h"

#include <string.h>

static const char DESCRIPTION[] =
    ".SH DESCRIPTION\n"
    "numlift finds what in NumPy code will not scale on cuPyNumeric or CuPy, rewrites it,\n"
    "runs the program before and after to show that the numbers did not change,\n"
    "and commits the result to a new git branch.\n"
    "Your files, index and HEAD change only under \\fB\\-\\-in\\-place\\fR.\n"
    ".PP\n"
    "Your code runs only when you give a \\fIRUN\\fR:\n"
    "\\fB\\-\\-run\\fR, \\fB\\-\\-call\\fR, or \\fB\\-\\-\\fR and any command that starts Python.\n"
    "Its writes go to a private layer, which guards against accidents and not hostile code.\n";

static const char ENDING[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\ndone, READY or equivalent\n"
    ".TP\n.B 1\nnot READY, different, or a port that fails\n"
    ".TP\n.B 2\nbad usage or input, or a backend that will not start\n"
    ".TP\n.B 3\ninconclusive, or a port that is unfinished\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nturns colour off\n"
    ".TP\n.B TMPDIR\nholds what runs write\n"
    ".TP\n.B NUMLIFT_CUDA_PLUGIN\nanother CUDA plug\\-in to use; if empty, none\n"
    ".TP\n.B NUMLIFT_CUDA_LIBRARIES\nfolders in which to look first for cuBLAS, cuRAND and NCCL\n"
    ".SH FILES\n"
    ".TP\n.I pyproject.toml\n"
    "Under \\fB[tool.numlift]\\fR, the nearest one may give the options marked as settings.\n";

/* Keeps what can be typed as it is, and any line from being taken for a request. */
static const char *roff(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};

    for (const char *at = text; *at; at++) {
        const char *escape = *at == '\\'   ? "\\e"
                             : *at == '-'  ? "\\-"
                             : *at == '\'' ? "\\(aq"
                             : *at == '`'  ? "\\(ga"
                                           : NULL;
        if (*at == '.' && (at == text || at[-1] == '\n'))
            buffer_puts(&out, "\\&");
        buffer_add(&out, escape ? escape : at, escape ? strlen(escape) : 1);
    }
    return buffer_text(&out);
}

static void write_entry(Buffer *out, const char *term, const char *meaning)
{
    buffer_printf(out, ".TP\n\\fB%s\\fR\n%s\n", roff(out->arena, term), roff(out->arena, meaning));
}

static void write_flag(Buffer *out, const Flag *flag)
{
    Arena *arena = out->arena;

    if (flag->heading)
        buffer_printf(out, ".SS %s\n", roff(arena, flag->heading));
    buffer_printf(out, ".TP\n\\fB%s\\fR", roff(arena, flag->name));
    if (flag->alias)
        buffer_printf(out, ", \\fB%s\\fR", roff(arena, flag->alias));
    if (flag->value)
        buffer_printf(out, " \\fI%s\\fR", roff(arena, flag->value));
    buffer_printf(out, "\n%s\n.br\n[%s%s]\n", roff(arena, flag->help), flag->commands,
                  flag->is_setting ? "; a setting" : "");
}

void write_man_page(Buffer *out)
{
    Arena *arena = out->arena;

    buffer_printf(out, ".TH NUMLIFT 1 \"\" \"numlift %s\" \"User Commands\"\n.nh\n.ad l\n",
                  NUMLIFT_VERSION);
    buffer_puts(out, ".SH NAME\nnumlift \\- take NumPy code to the GPU\n.SH SYNOPSIS\n.nf\n");
    for (Command i = COMMAND_CHECK; i < COMMAND_COUNT; i++)
        buffer_printf(out, "\\fBnumlift %s\\fR [OPTION...] %s\n", command_info(i)->name,
                      roff(arena, command_info(i)->operands));
    buffer_printf(out, ".fi\n%s.SH COMMANDS\n", DESCRIPTION);
    for (Command i = COMMAND_CHECK; i < COMMAND_COUNT; i++)
        write_entry(out, command_info(i)->name, command_info(i)->purpose);
    buffer_puts(out, ".SH OPTIONS\nIn brackets are the commands that take each.\n");
    for (int id = 0; id < FLAG_COUNT; id++)
        write_flag(out, flag_info((FlagId)id));
    buffer_puts(out, ".SH RECIPES\n");
    for (size_t i = 0; i < recipe_count(); i++)
        write_entry(out, recipe_info(i)->name, recipe_info(i)->title);
    buffer_puts(out, ".SH RULES\n");
    for (size_t i = 0; i < rule_count(); i++)
        write_entry(out, rule_info(i)->code, rule_info(i)->title);
    buffer_puts(out, ".SH EXAMPLES\n.nf\n");
    for (Command i = COMMAND_CHECK; i < COMMAND_COUNT; i++)
        buffer_puts(out, roff(arena, command_info(i)->examples));
    buffer_printf(out, ".fi\n%s", ENDING);
}
