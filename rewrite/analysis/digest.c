#include "rewrite/analysis/digest.h"

#include "base/shared.h"
#include "rewrite/analysis/project.h"

enum { TRAITS_KNOWN = 8 };

struct Digest {
    Arena *arena;
    Bytes text;
    Pieces *pieces;
    _Atomic(unsigned) traits; /* and, shifted by TRAITS_KNOWN, those that were looked for */
    _Atomic(const Words *) words;
    _Atomic(const Mentions *) mentions;
};

typedef struct Reply {
    const struct Reply *earlier;
    bool (*ask)(Bytes text);
    bool holds;
} Reply;

typedef struct Digests {
    _Atomic(const Reply *) replies;
    Vec(Digest *) files;
    Map by_path;
    bool skims;
} Digests;

void digest_add(Arena *arena, SourceList *project)
{
    SourceText source = project->files.items[project->files.count - 1];
    Digest *self = arena_one(arena, Digest);

    if (!project->digests)
        project->digests = arena_one(arena, Digests);
    project->digests->replies = NULL;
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

bool source_list_any(const SourceList *project, bool (*ask)(Bytes text))
{
    Digests *digests = project->digests;
    Reply reply = {digests->replies, ask, false};

    for (const Reply *known = reply.earlier; known; known = known->earlier)
        if (known->ask == ask)
            return known->holds;
    for (size_t i = 0; !reply.holds && i < project->files.count; i++)
        reply.holds = ask(project->files.items[i].text);
    /* Another thread's reply may be lost here, and is then worked out again. */
    digests->replies = shared_copy(digest_at(project, 0)->arena, &reply, sizeof reply);
    return reply.holds;
}

Bytes digest_text(const Digest *self)
{
    return self->text;
}

bool digest_has_trait(Digest *self, unsigned trait)
{
    if (!(self->traits & trait << TRAITS_KNOWN))
        self->traits |= trait << TRAITS_KNOWN | text_traits(self->text, trait);
    return self->traits & trait;
}

unsigned digest_uses(Digest *self, Word word)
{
    if (!self->words) {
        Arena *scratch = arena_new();
        const Words *words = words_of(scratch, self->text);
        self->words = shared_copy(self->arena, words, words_size(words));
        arena_free(scratch);
    }
    return words_uses(self->words, word);
}

SourceList source_list_skimming(Arena *arena, const SourceList *project)
{
    SourceList copy = *project;

    copy.digests = arena_copy(arena, project->digests, sizeof(Digests));
    copy.digests->skims = true;
    return copy;
}

/* NULL when the file cannot be cut up. */
static const Mentions *mentions_in(Digest *self)
{
    const Outline *outline = pieces_outline(self->pieces);

    if (!self->mentions && outline->units.count && !outline->fault.cause)
        self->mentions = mentions_of(self->arena, outline, self->text);
    return self->mentions;
}

/* Code that is already ported has other recipes too. */
static bool names_runtime(Digest *self)
{
    return digest_uses(self, word_of("cupynumeric")) || digest_uses(self, word_of("cunumeric")) ||
           digest_uses(self, word_of("cupy")) || digest_uses(self, word_of("numba"));
}

Tree *source_tree(Arena *arena, const SourceList *project, SourceText source, Error *error)
{
    Digest *self = digest_find(project, source.path);

    if (self && project->digests->skims && source.text.data == self->text.data &&
        is_test_file(source.path) && !names_runtime(self) && mentions_in(self))
        return pieces_tree(arena, self->pieces, mentions_of_sites(arena, self->mentions).wanted,
                           error);
    return digest_tree(arena, self, source.text, error);
}

Tree *digest_tree(Arena *arena, Digest *self, Bytes text, Error *error)
{
    if (self && text.data == self->text.data)
        return pieces_tree(arena, self->pieces, NULL, error);
    return pieces_edited_tree(arena, self ? self->pieces : NULL, text, error);
}

bool digest_slice_calling(Arena *arena, Digest *self, const char *name, Among among, Slice *out)
{
    *out = (Slice){0};
    if (among.needs_word && !digest_uses(self, word_of(among.needs_word)))
        return false;
    return (digest_uses(self, word_of(name)) & WORD_RENAMED) || !mentions_in(self) ||
           mentions_around(arena, self->mentions, name, among, out);
}

bool slice_covers(Slice self, Slice other)
{
    for (size_t i = 0; self.wanted && i < self.count; i++)
        if (!self.wanted[i] && (!other.wanted || other.wanted[i]))
            return false;
    return true;
}

const Outline *digest_outline(Digest *self)
{
    return pieces_outline(self->pieces);
}

Tree *digest_slice_tree(Arena *arena, Digest *self, Slice slice)
{
    Error ignored;

    return pieces_tree(arena, self->pieces, slice.wanted, &ignored);
}
