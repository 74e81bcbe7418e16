/* For a pull request. Whatever came from the user's program is fenced or escaped. */
#include "cli/reports/document/document.h"
#include "cli/reports/markup.h"
#include "cli/reports/page.h"

static const char *code_span(Arena *arena, const char *code)
{
    char *line = text_copy(arena, markup_printable(arena, code));

    for (char *at = line; *at; at++)
        if (*at == '\n')
            *at = ' ';
    return *line ? text_format(arena, "`%s`", line) : "";
}

static const char *sentence(Arena *arena, const char *text)
{
    return sentence_marked_up(arena, text, markdown_escaped, code_span);
}

static void add_item(Buffer *out, const char *name, const char *text)
{
    if (text)
        buffer_printf(out, "- %s: %s\n", name, sentence(out->arena, text));
}

static void add_exhibit(Buffer *out, const Exhibit *exhibit)
{
    Arena *arena = out->arena;
    Excerpt excerpt = exhibit->excerpt;

    buffer_printf(out, "\n**%s** %s: %s\n", exhibit->code.text,
                  markdown_escaped(arena, exhibit->label), sentence(arena, exhibit->message));
    markdown_add_fenced(out, "text",
                        text_format(arena, "%s%s%s\n%s", excerpt.before, excerpt.marked,
                                    excerpt.after, excerpt_underline(arena, excerpt)));
    buffer_puts(out, "\n");
    add_item(out, "Measured", exhibit->time);
    add_item(out, "Why", exhibit->why);
    add_item(out, "Try", exhibit->advice);
    add_item(out, "Fix", exhibit->fix.text);
}

static void add_table(Buffer *out, const Block *table)
{
    buffer_puts(out, "\n");
    for (size_t i = 0; i < table->cells.count; i++) {
        StyledText cell = table->cells.items[i];
        buffer_printf(
            out, "| %s ",
            (cell.style == STYLE_PLACE ? markdown_escaped : sentence)(out->arena, cell.text));
        buffer_puts(out, (i + 1) % table->columns ? "" : "|\n");
        for (size_t j = 0; i + 1 == table->columns && j < table->columns; j++)
            buffer_puts(out, j + 1 < table->columns ? "|---" : "|---|\n");
    }
}

const char *document_markdown(const Document *self)
{
    Buffer out = {.arena = self->arena};

    buffer_printf(&out, "## numlift check: %s\n", self->verdict.text);
    vec_each(block, self->blocks) {
        if (block->kind == BLOCK_EXHIBIT)
            add_exhibit(&out, block->exhibit);
        else if (block->kind == BLOCK_TABLE)
            add_table(&out, block);
        else
            buffer_printf(&out, "\n%s%s\n", block->kind == BLOCK_HEADING ? "### " : "",
                          sentence(self->arena, block->content.text));
        if (block->command)
            markdown_add_fenced(&out, "sh", block->command);
    }
    return buffer_text(&out);
}
