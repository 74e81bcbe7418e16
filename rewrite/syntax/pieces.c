#include "rewrite/syntax/pieces.h"

#include "base/shared.h"
#include "rewrite/syntax/limits.h"
#include "rewrite/syntax/packed.h"
#include "rewrite/syntax/phrases.h"

#include <string.h>

typedef _Atomic(const Packed *) PackedSlot;

typedef struct {
    Outline outline;
    PackedSlot *packs; /* one for each unit, and last the rest of the file */
} Parts;

struct Pieces {
    Arena *arena;
    Bytes text;
    _Atomic(Parts *) parts;
    _Atomic(const Fault *) refusal; /* so that a costly failure is not repeated */
};

Pieces *pieces_new(Arena *arena, Bytes text)
{
    return shared_copy(arena, &(Pieces){.arena = arena, .text = text}, sizeof(Pieces));
}

static Parts *parts_of(Pieces *self)
{
    Parts *known = self->parts;

    if (known)
        return known;
    Arena *scratch = arena_new();
    Parts parts = {.outline = outline_of(scratch, self->text)};
    size_t size = (parts.outline.units.count + 1) * sizeof(PackedSlot);
    shared_keep(self->arena, &parts.outline.units);
    shared_keep(self->arena, &parts.outline.comments);
    shared_keep(self->arena, &parts.outline.line_starts);
    parts.packs = shared_copy(self->arena, arena_alloc(scratch, size), size);
    arena_free(scratch);
    Parts *made = shared_copy(self->arena, &parts, sizeof parts);
    return atomic_compare_exchange_strong(&self->parts, &known, made) ? made : known;
}

const Outline *pieces_outline(Pieces *self)
{
    return &parts_of(self)->outline;
}

static Bytes text_of_unit(const Pieces *self, const Unit *unit)
{
    return (Bytes){self->text.data + unit->span.start, unit->span.end - unit->span.start};
}

/* Edits seldom add or remove functions, so it is looked for in the same place from either end. */
static const Packed *packed_before(const Pieces *self, Pieces *earlier, size_t index)
{
    const Outline *own = &self->parts->outline;
    const Parts *other = parts_of(earlier);
    const size_t places[] = {index, index + other->outline.units.count - own->units.count};

    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i] < other->outline.units.count &&
            bytes_equal(text_of_unit(self, &own->units.items[index]),
                        text_of_unit(earlier, &other->outline.units.items[places[i]])))
            return other->packs[places[i]];
    return NULL;
}

Pieces *pieces_edited(Arena *arena, Pieces *earlier, Bytes text)
{
    Pieces *self = pieces_new(arena, text);
    Parts *parts = parts_of(self);

    for (size_t i = 0; earlier && i < parts->outline.units.count; i++) {
        const Packed *packed = packed_before(self, earlier, i);
        if (packed)
            parts->packs[i] = arena_copy(arena, packed, packed->size);
    }
    return self;
}

static Packed *parse_piece(Arena *scratch, Pieces *self, const Unit *unit, Fault *fault)
{
    Excerpt excerpt = outline_excerpt(scratch, pieces_outline(self), self->text, unit);
    Node *block = phrases_parse(scratch, &excerpt);
    Span all = {0, (uint32_t)self->text.size};
    Node module = {.kind = N_MODULE, .count = 1, .span = all, .outer = all, .kids = &block};
    const Node *node =
        block ? &module
              : grammar_parse(&(Tree){.arena = scratch, .text = self->text}, &excerpt, fault);

    if (node && unit)
        node = node->kids[0]->count == 1 ? node->kids[0]->kids[0] : NULL;
    return node ? pack(scratch, node, unit ? unit->span.start : 0, fault) : NULL;
}

static const Packed *piece_at(Pieces *self, size_t index, Fault *fault)
{
    Parts *parts = parts_of(self);
    const Packed *packed = parts->packs[index];

    if (packed)
        return packed;
    Arena *scratch = arena_new();
    bool is_unit = index < parts->outline.units.count;
    packed = parse_piece(scratch, self, is_unit ? &parts->outline.units.items[index] : NULL, fault);
    if (packed)
        parts->packs[index] = packed = shared_copy(self->arena, packed, packed->size);
    arena_free(scratch);
    return packed;
}

static bool assemble(Tree *tree, Pieces *self, const bool *wanted, Fault *fault)
{
    const Outline *outline = pieces_outline(self);
    const Packed *module = piece_at(self, outline->units.count, fault);
    GraftList grafts = {0};
    size_t nodes = module ? module->nodes : 0;

    for (size_t i = 0; module && i < outline->units.count; i++) {
        if (wanted && !wanted[i]) {
            vec_push(tree->arena, &grafts, (Graft){outline->units.items[i].span.start, NULL});
            continue;
        }
        Graft graft = {outline->units.items[i].span.start, piece_at(self, i, fault)};
        if (graft.packed && (nodes += graft.packed->nodes) > MAX_NODES)
            fault_note(fault, TOO_LONG, 0);
        if (!graft.packed || fault->cause)
            return false;
        vec_push(tree->arena, &grafts, graft);
    }
    if (module)
        unpack(tree, module, grafts);
    return module;
}

static void parse_whole(Tree *tree, Fault *fault)
{
    Arena *scratch = arena_new();
    Tree draft = {.arena = scratch, .text = tree->text};
    const Node *root = grammar_parse(&draft, NULL, fault);
    const Packed *packed = root ? pack(scratch, root, 0, fault) : NULL;

    if (packed) {
        unpack(tree, packed, (GraftList){0});
        tree->comments = draft.comments;
        shared_keep(tree->arena, &tree->comments);
    }
    arena_free(scratch);
}

static Tree *tree_by(Arena *arena, Pieces *self, const bool *wanted, bool by_pieces, Error *error)
{
    const Outline *outline = pieces_outline(self);
    Tree *tree = arena_one(arena, Tree);
    const Fault *refusal = wanted ? NULL : self->refusal;
    Fault fault = refusal ? *refusal : outline->fault;

    *tree = (Tree){.arena = arena,
                   .text = self->text,
                   .comments = outline->comments,
                   .line_starts = outline->line_starts};
    if (by_pieces && outline->is_sure && !fault.cause && assemble(tree, self, wanted, &fault))
        return tree;
    /* The text as it was written has the last word on what is valid. */
    if (!refusal && (!fault.cause || text_equal(fault.cause, INVALID_SYNTAX))) {
        fault = (Fault){0};
        parse_whole(tree, &fault);
    }
    if (tree->root)
        return tree;
    self->refusal = shared_copy(self->arena, &fault, sizeof fault);
    error_set(error, "%d: %s", tree_line(tree, fault.offset), fault.cause);
    return NULL;
}

Tree *pieces_tree(Arena *arena, Pieces *self, const bool *wanted, Error *error)
{
    return tree_by(arena, self, wanted, true, error);
}

Tree *tree_parse_whole(Arena *arena, Bytes text, Error *error)
{
    return tree_by(arena, &(Pieces){.arena = arena, .text = text}, NULL, false, error);
}

Tree *tree_parse(Arena *arena, Bytes text, Error *error)
{
    return pieces_tree(arena, &(Pieces){.arena = arena, .text = text}, NULL, error);
}
