/* The report on a terminal. Elsewhere its lines are left whole, for grep. */
#include "cli/reports/document/document.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDEST = 110, NARROWEST_COLUMN = 24, GAP = 2, MOST_COLUMNS = 4 };

typedef struct {
    Arena *arena;
    FILE *stream; /* NULL to count the lines, and print nothing */
    size_t width, column, lines;
} Page;

static size_t page_width(FILE *stream)
{
    struct winsize size = {0};

    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return SIZE_MAX;
    return size.ws_col < WIDEST ? size.ws_col : WIDEST;
}

/* Other bytes stay, since a name need not be UTF-8. */
static const char *without_controls(Arena *arena, const char *text)
{
    char *copy = text_copy(arena, text);

    for (char *at = copy; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
            *at = ' ';
    return copy;
}

static void put(Page *self, Style style, const char *text)
{
    if (*text && self->stream)
        terminal_write(self->stream, style, bytes_of(without_controls(self->arena, text)));
    self->column += text_width(text);
}

static void pad_to(Page *self, size_t column)
{
    if (column > self->column)
        put(self, STYLE_PLAIN, text_format(self->arena, "%*s", (int)(column - self->column), ""));
}

static void end_line(Page *self)
{
    if (self->stream)
        terminal_write(self->stream, STYLE_PLAIN, bytes_of("\n"));
    self->lines++;
    self->column = 0;
}

/* The most of the text that fits, in whole words, and at least one. */
static size_t fitting_size(const char *text, size_t room)
{
    size_t size = strlen(text);

    if (text_width(text) <= room)
        return size;
    for (size = room; size && text[size] != ' ';)
        size--;
    return size ? size : strcspn(text, " ");
}

static void put_wrapped(Page *self, Style style, const char *text, size_t indent)
{
    bool wraps = indent + NARROWEST_COLUMN <= self->width;

    while (*text) {
        size_t room = self->column < self->width ? self->width - self->column : 0;
        size_t size = wraps ? fitting_size(text, room) : strlen(text);
        put(self, style, text_slice(self->arena, text, size));
        text += size + strspn(text + size, " ");
        if (*text) {
            end_line(self);
            pad_to(self, indent);
        }
    }
}

static void print_aside(Page *self, const char *name, StyledText content)
{
    if (!content.text)
        return;
    put(self, STYLE_DIM, name);
    put_wrapped(self, content.style, content.text, self->column);
    end_line(self);
}

static void print_exhibit(Page *self, const Exhibit *exhibit)
{
    Excerpt excerpt = exhibit->excerpt;
    const char *margin = text_format(self->arena, "%6d | ", excerpt.line);

    put(self, STYLE_PLACE, exhibit->label);
    put(self, STYLE_PLAIN, ": ");
    put(self, exhibit->code.style, exhibit->code.text);
    put(self, STYLE_PLAIN, " ");
    put_wrapped(self, STYLE_BOLD,
                exhibit->time ? text_format(self->arena, "%s (%s)", exhibit->message, exhibit->time)
                              : exhibit->message,
                GAP);
    end_line(self);
    put(self, STYLE_DIM, margin);
    put(self, STYLE_PLAIN,
        text_format(self->arena, "%s%s%s", excerpt.before, excerpt.marked, excerpt.after));
    end_line(self);
    if (!exhibit->is_terse) {
        pad_to(self, strlen(margin) - 2);
        put(self, STYLE_DIM, "| ");
        put(self, exhibit->code.style, excerpt_underline(self->arena, excerpt));
        end_line(self);
    }
    print_aside(self, "    why: ", (StyledText){exhibit->why, STYLE_PLAIN});
    print_aside(self, "    try: ", (StyledText){exhibit->advice, STYLE_PLAIN});
    print_aside(self, "    fix: ", exhibit->fix);
}

static void print_table(Page *self, const Block *table)
{
    size_t starts[MOST_COLUMNS + 1] = {GAP};

    for (size_t column = 0; column < table->columns; column++) {
        for (size_t i = column; i < table->cells.count; i += table->columns) {
            size_t end = starts[column] + text_width(table->cells.items[i].text) + GAP;
            starts[column + 1] = end > starts[column + 1] ? end : starts[column + 1];
        }
    }
    for (size_t i = 0; table->columns && i < table->cells.count; i++) {
        StyledText cell = table->cells.items[i];
        size_t column = i % table->columns;
        pad_to(self, *cell.text ? starts[column] : 0);
        if (column + 1 < table->columns) {
            put(self, cell.style, cell.text);
        } else {
            put_wrapped(self, cell.style, cell.text, starts[column]);
            end_line(self);
        }
    }
}

static void print_lines(Page *self, StyledText content, size_t indent)
{
    StringList lines = {0};

    text_split(self->arena, content.text, "\n", &lines);
    vec_each(line, lines) {
        size_t own = strspn(*line, " ");
        pad_to(self, indent + own);
        put_wrapped(self, content.style, *line + own, indent + own + GAP);
        end_line(self);
    }
}

static void print_listing(Page *self, const Listing *listing)
{
    enum { DETAILS = 3 * GAP };

    pad_to(self, GAP);
    put(self, STYLE_PLACE, listing->place);
    put(self, STYLE_PLAIN,
        listing->code ? text_format(self->arena, "  %s  ", listing->code) : "  ");
    put_wrapped(self, STYLE_PLAIN, listing->message, DETAILS);
    if (listing->tag.text) {
        const char *tag = text_format(self->arena, "[%s]", listing->tag.text);
        if (self->column + GAP + text_width(tag) > self->width)
            end_line(self);
        pad_to(self, self->column ? self->column + GAP : DETAILS);
        put(self, listing->tag.style, tag);
    }
    end_line(self);
    vec_each(detail, listing->details)
        print_lines(self, *detail, DETAILS);
}

static void print_block(Page *self, const Block *block)
{
    if (block->kind == BLOCK_EXHIBIT) {
        print_exhibit(self, block->exhibit);
    } else if (block->kind == BLOCK_TABLE) {
        print_table(self, block);
    } else if (block->kind == BLOCK_LISTING) {
        print_listing(self, block->listing);
    } else if (block->kind == BLOCK_LINES) {
        print_lines(self, block->content, GAP);
    } else if (block->kind == BLOCK_FIGURE) {
        print_lines(self, (StyledText){block->figure.text ? block->figure.text : "", STYLE_PLAIN},
                    GAP);
    } else {
        size_t own = strspn(block->content.text, " ");
        pad_to(self, block->kind == BLOCK_STEP ? GAP : own);
        put_wrapped(self, block->content.style, block->content.text + own, self->column);
        end_line(self);
    }
    if (block->command) {
        pad_to(self, (size_t)2 * GAP);
        put(self, STYLE_PLACE, block->command);
        end_line(self);
    }
}

static bool needs_space(const Block *before, const Block *block, const Block *after)
{
    /* Sections with nothing in them stand together. */
    if (block->kind == BLOCK_HEADING)
        return before->kind != BLOCK_HEADING || !after || after->kind != BLOCK_HEADING;
    if (block->kind == BLOCK_EXHIBIT && block->exhibit->is_terse)
        return false;
    return block->stands_apart || block->kind == BLOCK_EXHIBIT || before->kind == BLOCK_EXHIBIT ||
           before->kind == BLOCK_TABLE;
}

static void print_blocks(Page *self, const Document *document)
{
    const Block *blocks = document->blocks.items;
    size_t count = document->blocks.count;

    for (size_t i = 0; i < count; i++) {
        if (i && needs_space(&blocks[i - 1], &blocks[i], i + 1 < count ? &blocks[i + 1] : NULL))
            end_line(self);
        print_block(self, &blocks[i]);
    }
}

void document_print_blocks(const Document *self, FILE *stream)
{
    print_blocks(&(Page){.arena = self->arena, .stream = stream, .width = page_width(stream)},
                 self);
}

size_t document_height(const Document *self, FILE *stream)
{
    size_t width = page_width(stream);
    Page page = {.arena = self->arena, .width = width < WIDEST ? width : WIDEST};

    print_blocks(&page, self);
    return page.lines;
}
