#include "verify/judge/freedoms.h"

#include "verify/judge/patterns.h"
#include "verify/judge/stored_array.h"

#include <math.h>

enum { MOST_ELEMENTS = 1 << 24 };

static Regex FREE_CALL = {
    .source = "\\b(?:eig(?:s?h|s|_banded|h_tridiagonal|vals)?|lobpcg|(?:randomized_)?svds?|qr|rq|"
              "schur|null_space|orth|roots|PCA|TruncatedSVD|argsort|argpartition)\\s*\\("};

bool survey_has_freedom(Arena *arena, const Survey *survey)
{
    vec_each(file, survey->request.files)
        for (Side side = SIDE_OLD; side <= SIDE_NEW; side++) {
            Bytes text = survey_text(survey, side, file->path);
            if (text.size && regex_occurs(&FREE_CALL, text_slice(arena, text.data, text.size)))
                return true;
        }
    return false;
}

/* In order; none if they cannot be had, or one is not finite. */
static DoubleList magnitudes_of(Arena *arena, StringList stores, const Leaf *leaf)
{
    StoredArray array = stored_open(stores, leaf);
    bool is_usable = array.data && array.is_numeric && array.count <= MOST_ELEMENTS && leaf->finite;
    size_t count = is_usable ? array.count : 0;
    DoubleList sizes = {arena_array(arena, double, count), count, count};

    for (size_t i = 0; i < count; i++)
        sizes.items[i] = cabs(stored_number(&array, i));
    stored_close(&array);
    doubles_sort(sizes);
    return sizes;
}

bool differ_only_freely(const Comparer *self, const Leaf *old, const Leaf *new)
{
    Arena *arena = arena_new();
    DoubleList a = magnitudes_of(arena, self->stores, old),
               b = magnitudes_of(arena, self->stores, new);
    bool are_alike = a.count && a.count == b.count && text_equal(old->dtype, new->dtype) &&
                     text_equal(leaf_shape(arena, old), leaf_shape(arena, new));
    double share = leaf_has_floats(old) ? sqrt(dtype_epsilon(old->dtype)) : 0;

    for (size_t i = 0; are_alike && i < a.count; i++)
        are_alike = fabs(a.items[i] - b.items[i]) <= share * a.items[a.count - 1];
    arena_free(arena);
    return are_alike;
}
