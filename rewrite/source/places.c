/* Names the lines of a file as its author knows them. */
#include "rewrite/source/project.h"

Place source_place(const SourceFile *self, int line)
{
    return self->notebook ? script_place(self->text, line) : (Place){0, line};
}

const char *source_label(Arena *arena, const SourceFile *self, const char *name, int line)
{
    Place place = source_place(self, line);

    if (!place.cell)
        return text_format(arena, "%s:%d", name, line);
    return text_format(arena, "%s:cell %d:%d", name, place.cell, place.line);
}

const char *source_line(Arena *arena, const SourceFile *self, int line)
{
    if (self->notebook)
        return notebook_line(arena, self->notebook, source_place(self, line));
    return text_line(arena, self->text.data, line);
}

int source_stored_line(const SourceFile *self, int line)
{
    return self->notebook ? notebook_json_line(self->notebook, source_place(self, line)) : line;
}

const char *source_relabel(Arena *arena, const SourceFile *self, const char *sentence)
{
    if (!self->notebook || !sentence)
        return sentence;
    sentence = script_relabel(arena, self->text, "line ", sentence);
    return script_relabel(arena, self->text, text_format(arena, "%s:", self->path), sentence);
}
