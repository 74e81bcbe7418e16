#include "rewrite/syntax/phrase_book.h"

#include "base/shared.h"

/* A longer text is unlikely to come again. These bound the book to some tens of megabytes. */
enum { LONGEST_KEPT = 400, SLOTS = 1 << 16, MAX_PROBES = 8 };

typedef struct {
    uint64_t hash;
    Bytes text;
    const Packed *packed;
} Entry;

/* An entry is never changed or removed, so readers need no lock. */
static _Atomic(const Entry *) entries[SLOTS];

static const Packed *parse(Arena *arena, Bytes text, Reading reading)
{
    Arena *scratch = arena_new();
    uint32_t *origins = arena_array(scratch, uint32_t, text.size + 1);
    Fault fault = {0};

    for (uint32_t i = 0; i <= text.size; i++)
        origins[i] = i;
    const Node *node =
        grammar_parse(&(Tree){.arena = scratch, .text = text}, &(Excerpt){text, origins}, &fault);
    node = node ? node->kids[0] : NULL;
    if (node && reading == AS_EXPRESSION) {
        const Node *statement = node->count == 1 ? node->kids[0] : NULL;
        node = node_is(statement, N_EXPRESSION) && !statement->flags ? statement->kids[0] : NULL;
    }
    const Packed *packed = node ? pack(scratch, node, 0, &fault) : NULL;
    packed = packed ? arena_copy(arena, packed, packed->size) : NULL;
    arena_free(scratch);
    return packed;
}

static void *lasting_copy(const void *data, size_t size)
{
    return memcpy(lasting_alloc(size), data, size);
}

static void remember(size_t slot, Entry entry)
{
    const Entry *none = NULL;

    entry.text.data = lasting_copy(entry.text.data, entry.text.size);
    entry.packed = lasting_copy(entry.packed, entry.packed->size);
    (void)atomic_compare_exchange_strong(&entries[slot], &none, lasting_copy(&entry, sizeof entry));
}

const Packed *phrase_book_read(Arena *arena, Bytes text, Reading reading)
{
    /* The lowest bit tells the two readings of one text apart. */
    uint64_t hash = bytes_hash_quickly(text) << 1 | reading;

    for (size_t probe = 0; text.size <= LONGEST_KEPT && probe < MAX_PROBES; probe++) {
        size_t slot = ((hash >> 1) + probe) % SLOTS;
        const Entry *entry = entries[slot];
        if (entry && entry->hash == hash && bytes_equal(entry->text, text))
            return entry->packed;
        if (entry)
            continue;
        const Packed *packed = parse(arena, text, reading);
        if (packed)
            remember(slot, (Entry){hash, text, packed});
        return packed;
    }
    return parse(arena, text, reading);
}
