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

typedef struct Digests {
    Map *findings; /* about all the files together */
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
    project->digests->findings = arena_one(arena, Map);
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

const void *source_list_recall(const SourceList *project, const char *question)
{
    return project && project->digests ? shared_get(project->digests->findings, question) : NULL;
}

void source_list_remember(const SourceList *project, const char *question, const void *answer,
                          size_t size)
{
    if (!project || !project->digests)
        return;
    Arena *arena = digest_at(project, 0)->arena;
    shared_put(arena, project->digests->findings, question, shared_copy(arena, answer, size));
}

bool source_list_any(const SourceList *project, const char *question, bool (*ask)(Bytes text))
{
    const bool *known = source_list_recall(project, question);
    bool holds = false;

    if (known)
        return *known;
    for (size_t i = 0; !holds && i < project->files.count; i++)
        holds = ask(project->files.items[i].text);
    source_list_remember(project, question, &holds, sizeof holds);
    return holds;
}

Bytes digest_text(const Digest *self)
{
    return self->text;
}

static bool has_trait(Digest *self, unsigned trait)
{
    if (!(self->traits & trait << TRAITS_KNOWN))
        self->traits |= trait << TRAITS_KNOWN | text_traits(self->text, trait);
    return self->traits & trait;
}

FileNumbers files_with_trait(const SourceList *project, unsigned trait)
{
    const char question[] = {'#', (char)trait, '\0'};
    const FileNumbers *known = source_list_recall(project, question);
    FileNumbers found = {0};

    if (known || !project || !project->digests)
        return known ? *known : found;
    Arena *scratch = arena_new();
    for (size_t i = 0; i < project->files.count; i++)
        if (has_trait(digest_at(project, i), trait))
            vec_push(scratch, &found, i);
    shared_keep(digest_at(project, 0)->arena, &found);
    arena_free(scratch);
    source_list_remember(project, question, &found, sizeof found);
    return found;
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

SourceList *source_list_with(Arena *arena, const SourceList *project, const Map *texts)
{
    SourceList *copy = arena_one(arena, SourceList);

    copy->importers = project->importers;
    copy->digests = arena_one(arena, Digests);
    for (size_t i = 0; i < project->files.count; i++) {
        SourceText file = project->files.items[i];
        const Bytes *text = map_get(texts, file.path);
        if (text)
            file.text = (Bytes){text_slice(arena, text->data, text->size), text->size};
        vec_push(arena, &copy->files, file);
        if (text) {
            digest_add(arena, copy);
            continue;
        }
        vec_push(arena, &copy->digests->files, digest_at(project, i));
        if (!digest_find(copy, file.path))
            map_put(arena, &copy->digests->by_path, file.path, digest_at(project, i));
    }
    copy->digests->findings = project->digests->findings;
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
           digest_uses(self, word_of("cupy")) || digest_uses(self, word_of("numba")) ||
           digest_uses(self, word_of("_ON_DEVICE"));
}

Tree *source_tree(Arena *arena, const SourceList *project, SourceText source, Error *error)
{
    Digest *self = digest_find(project, source.path);

    if (!self || source.text.data != self->text.data)
        return tree_parse(arena, source.text, error);
    bool skims = project->digests->skims && is_test_file(source.path) && !names_runtime(self) &&
                 mentions_in(self);
    return pieces_tree(arena, self->pieces,
                       skims ? mentions_of_sites(arena, self->mentions).wanted : NULL, error);
}

Pieces *digest_pieces(const Digest *self)
{
    return self ? self->pieces : NULL;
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
