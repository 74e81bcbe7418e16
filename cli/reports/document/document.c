#include "cli/reports/document/document.h"

#include <string.h>

Block *document_last(const Document *self)
{
    return &self->blocks.items[self->blocks.count - 1];
}

Block *document_add(Document *self, BlockKind kind, Style style, const char *text)
{
    vec_push(self->arena, &self->blocks, (Block){.kind = kind, .content = {text, style}});
    return document_last(self);
}

void document_add_cell(Document *self, Style style, const char *text)
{
    vec_push(self->arena, &document_last(self)->cells, (StyledText){text, style});
}

void document_add_table(Document *self, const char *names)
{
    Block *table = document_add(self, BLOCK_TABLE, STYLE_PLAIN, NULL);

    while (*names) {
        size_t size = strcspn(names, "|");
        document_add_cell(self, STYLE_DIM, text_slice(self->arena, names, size));
        table->columns++;
        names += size + (names[size] == '|');
    }
}

void document_add_lines(Document *self, StringList lines, size_t most, bool keeps_end)
{
    StringList shown = {0};

    vec_each(line, lines)
        text_split(self->arena, *line, "\n", &shown);
    if (shown.count > most && shown.count - most > 1) {
        size_t tail = keeps_end ? most / 2 : 0, head = most - tail;
        shown.items[head] = text_format(self->arena, "... %zu more lines, which --verbose shows",
                                        shown.count - most);
        memmove(&shown.items[head + 1], &shown.items[shown.count - tail],
                tail * sizeof *shown.items);
        shown.count = most + 1;
    }
    if (!shown.count)
        return;
    const char *text = text_join(self->arena, shown, "\n");
    if (self->blocks.count && document_last(self)->kind == BLOCK_LINES)
        document_last(self)->content.text =
            text_format(self->arena, "%s\n%s", document_last(self)->content.text, text);
    else
        document_add(self, BLOCK_LINES, STYLE_PLAIN, text);
}

void document_add_step(Document *self, const char *purpose, const char *command)
{
    document_add(self, BLOCK_STEP, STYLE_PLAIN, text_format(self->arena, "%s:", purpose))->command =
        command;
}
