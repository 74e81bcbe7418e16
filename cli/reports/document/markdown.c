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

/* In a table, a bar ends the cell even within code. */
static const char *code_in_cell(Arena *arena, const char *code)
{
    Buffer out = {.arena = arena};

    for (const char *at = code_span(arena, code); *at; at++)
        buffer_add(&out, *at == '|' ? "\\|" : at, *at == '|' ? 2 : 1);
    return buffer_text(&out);
}

static void add_table(Buffer *out, const Block *table)
{
    buffer_puts(out, "\n");
    for (size_t i = 0; i < table->cells.count; i++) {
        StyledText cell = table->cells.items[i];
        buffer_printf(
            out, "| %s ",
            cell.style == STYLE_PLACE
                ? markdown_escaped(out->arena, cell.text)
                : sentence_marked_up(out->arena, cell.text, markdown_escaped, code_in_cell));
        buffer_puts(out, (i + 1) % table->columns ? "" : "|\n");
        for (size_t j = 0; i + 1 == table->columns && j < table->columns; j++)
            buffer_puts(out, j + 1 < table->columns ? "|---" : "|---|\n");
    }
}

static void add_listing(Buffer *out, const Listing *listing)
{
    Arena *arena = out->arena;

    buffer_printf(out, "- **%s** ", markdown_escaped(arena, listing->place));
    if (listing->code)
        buffer_printf(out, "%s: ", listing->code);
    buffer_puts(out, sentence(arena, listing->message));
    if (listing->tag.text)
        buffer_printf(out, " (%s)", listing->tag.text);
    buffer_puts(out, "\n");
    vec_each(detail, listing->details)
        buffer_printf(out, "  - %s\n", sentence(arena, detail->text));
}

static void add_block(Buffer *out, const Block *block, bool follows_listing)
{
    const char *text = block->content.text;

    if (block->kind == BLOCK_EXHIBIT) {
        add_exhibit(out, block->exhibit);
    } else if (block->kind == BLOCK_TABLE) {
        add_table(out, block);
    } else if (block->kind == BLOCK_LISTING) {
        buffer_puts(out, follows_listing ? "" : "\n");
        add_listing(out, block->listing);
    } else if (block->kind == BLOCK_LINES) {
        markdown_add_fenced(out, "text", text);
    } else if (block->kind == BLOCK_FIGURE) {
        buffer_puts(out, block->figure.markdown ? block->figure.markdown : "");
    } else if (block->is_folded) {
        buffer_printf(out, "\n<details><summary>%s</summary>\n", markup_escaped(out->arena, text));
    } else {
        buffer_printf(out, "\n%s%s\n", block->kind == BLOCK_HEADING ? "### " : "",
                      sentence(out->arena, text + strspn(text, " ")));
    }
    if (block->command)
        markdown_add_fenced(out, "sh", block->command);
}

const char *document_markdown(const Document *self)
{
    Buffer out = {.arena = self->arena};

    buffer_printf(&out, "## numlift %s: %s\n", self->command, self->verdict.text);
    for (size_t i = 0; i < self->blocks.count; i++) {
        add_block(&out, &self->blocks.items[i],
                  i && self->blocks.items[i - 1].kind == BLOCK_LISTING);
        buffer_puts(&out, document_ends_fold(self, i) ? "\n</details>\n" : "");
    }
    return buffer_text(&out);
}
