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
