#include "verify/judge/raw_files.h"

#include "verify/judge/formats.h"
#include "verify/judge/stored_array.h"

typedef struct {
    const char *dtype;
    int64_t item_size, offset;
} Layout;

/* A header or one of Fortran's record lengths may shift the doubles. */
static const Layout GUESSES[] = {{"float64", 8, 0}, {"float32", 4, 0}, {"float64", 8, 4},
                                 {">f8", 8, 0},     {">f4", 4, 0},     {">f8", 8, 4}};

static const Leaf *leaf_in(Arena *arena, const char *path, Layout layout)
{
    int64_t size = path ? (int64_t)file_size(path) - layout.offset : 0;
    Leaf *leaf = arena_one(arena, Leaf);

    *leaf = (Leaf){.kind = LEAF_ARRAY,
                   .path = "",
                   .text = "",
                   .dtype = layout.dtype,
                   .digest = path,
                   .offset = layout.offset};
    vec_push(arena, &leaf->shape, size / layout.item_size);
    return size >= layout.item_size ? leaf : NULL;
}

/* Its item size, if the file has the very bytes of that array; else 0. */
static size_t holds_array(const Judge *self, const char *path, const Leaf *leaf)
{
    StoredArray array = stored_open(self->comparer.stores, leaf);
    StoredArray file =
        stored_open(self->comparer.stores, leaf_in(self->arena, path, (Layout){"uint8", 1, 0}));
    bool holds = array.data && file.data && file.count == array.count * array.item_size &&
                 memcmp(array.data, file.data, file.count) == 0;

    stored_close(&array);
    stored_close(&file);
    return holds ? array.item_size : 0;
}

/* From an array that the original saved, and that the file is a copy of. */
static Layout known_layout(const Judge *self, const char *path)
{
    size_t size = file_size(path);

    vec_each(record, self->old->records)
        vec_each(leaf, (*record)->leaves.list) {
            bool may_fit =
                leaf->kind == LEAF_ARRAY && leaf_size(leaf) && size % leaf_size(leaf) == 0;
            size_t item_size = may_fit ? holds_array(self, path, leaf) : 0;
            if (item_size)
                return (Layout){leaf->dtype, (int64_t)item_size, 0};
        }
    return (Layout){0};
}

static Mismatch compare_as(const Judge *self, Layout layout, const char *old, const char *new,
                           const char *const paths[TWINS])
{
    const Leaf *before = leaf_in(self->arena, old, layout),
               *after = leaf_in(self->arena, new, layout);
    Twins twins = {0};

    for (size_t i = 0; i < TWINS; i++)
        twins.leaves[i] = leaf_in(self->arena, paths[i], layout);
    return before && after ? leaf_weigh(&self->comparer, before, after, &twins) : (Mismatch){0};
}

bool raw_files_compare(Judge *self, const char *name, const char *old, const char *new,
                       const char *const twins[TWINS])
{
    if (file_size(old) != file_size(new) || !file_size(old))
        return false;
    Layout known = known_layout(self, old);
    Mismatch found = known.dtype ? compare_as(self, known, old, new, twins) : (Mismatch){0};
    if (found.match) {
        findings_add(&self->findings, &found, (Topic){.name = name});
        return true;
    }
    /* Small integers or bytes can look like floats that are close, so a guess only casts doubt. */
    for (size_t i = 0; i < COUNT_OF(GUESSES); i++) {
        found = compare_as(self, GUESSES[i], old, new, twins);
        if (found.match == MATCH_CLOSE || found.match == MATCH_UNKNOWN) {
            findings_say(
                &self->findings, MATCH_UNKNOWN, name,
                text_format(self->arena,
                            "has other bytes, which as %s differ only by rounding; np.save "
                            "would tell what they hold",
                            GUESSES[i].dtype));
            return true;
        }
    }
    return false;
}
