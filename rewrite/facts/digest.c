#include "rewrite/facts/digest.h"

#include "base/shared.h"
#include "rewrite/facts/mentions.h"
#include "rewrite/facts/words.h"

struct Digest {
    Arena *arena;
    Bytes text;
    Pieces *pieces;
    _Atomic(const Words *) words;
    _Atomic(const Mentions *) mentions;
};

typedef struct Digests {
    Vec(Digest *) files;
    Map by_path;
} Digests;

void digest_add(Arena *arena, SourceList *project)
{
    SourceText source = project->files.items[project->files.count - 1];
    Digest *self = arena_one(arena, Digest);

    if (!project->digests)
        project->digests = arena_one(arena, Digests);
    self->arena = arena;
    self->text = source.text;
    self->pieces = pieces_new(arena, source.text);
    vec_push(arena, &project->digests->files, self);
    if (!digest_find(project, source.path))
        map_put(arena, &project->digests->by_path, source.path, self);
}

Digest *digest_at(const SourceList *project, size_t file)
{
    return project->digests->files.items[file];
}

Digest *digest_find(const SourceList *project, const char *path)
{
    return project && project->digests ? map_get(&project->digests->by_path, path) : NULL;
}

unsigned digest_uses(Digest *self, const char *name)
{
    if (!self->words) {
        Arena *scratch = arena_new();
        const Words *words = words_of(scratch, self->text);
        self->words = shared_copy(self->arena, words, words_size(words));
        arena_free(scratch);
    }
    return words_uses(self->words, name);
}

Tree *digest_tree(Arena *arena, Digest *self, Bytes text, Error *error)
{
    if (self && text.data == self->text.data)
        return pieces_tree(arena, self->pieces, NULL, error);
    return pieces_edited_tree(arena, self ? self->pieces : NULL, text, error);
}

Slice digest_slice_calling(Arena *arena, Digest *self, const char *name)
{
    const Outline *outline = pieces_outline(self->pieces);

    if (!outline->units.count || outline->fault.cause || (digest_uses(self, name) & WORD_RENAMED))
        return (Slice){NULL, outline->units.count};
    if (!self->mentions)
        self->mentions = mentions_of(self->arena, outline, self->text);
    return (Slice){mentions_around(arena, self->mentions, name), outline->units.count};
}

bool slice_covers(Slice self, Slice other)
{
    for (size_t i = 0; self.wanted && i < self.count; i++)
        if (!self.wanted[i] && (!other.wanted || other.wanted[i]))
            return false;
    return true;
}

Tree *digest_slice_tree(Arena *arena, Digest *self, Slice slice)
{
    Error ignored;

    return pieces_tree(arena, self->pieces, slice.wanted, &ignored);
}
