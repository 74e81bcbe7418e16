/* Runs the compare kernel on two views of files, for test_kernels.py. It reads one JSON request
 * from stdin, and prints what was found. */
#include "base/files.h"
#include "kernels/compare.h"
#include "verify/messages.h"

#include <stdio.h>

static bool read_view(Arena *arena, const json_t *view, Strided *out, Error *error)
{
    IntegerList given = field_integers(arena, view, "strides");
    ptrdiff_t *strides = arena_array(arena, ptrdiff_t, given.count);
    Bytes content;

    if (!file_read(arena, field_text(arena, view, "path"), &content, error))
        return false;
    for (size_t axis = 0; axis < given.count; axis++)
        strides[axis] = given.items[axis];
    *out = (Strided){content.data + (size_t)field_number(view, "offset"),
                     given.count ? strides : NULL};
    return true;
}

static void print_errors(const ArrayErrors *errors)
{
    printf("unequal %.0f\nfirst_unequal %.0f\nmismatches %.0f\nfirst_mismatch %.0f\n"
           "misplaced %.0f\n",
           (double)errors->unequal, (double)errors->first_unequal, (double)errors->mismatches,
           (double)errors->first_mismatch, (double)errors->misplaced);
    printf("absolute %.17g\nrelative %.17g\nulps %.17g\nrtol_needed %.17g\nnormwise %.17g\n",
           errors->absolute, errors->relative, errors->ulps, errors->rtol_needed,
           errors_normwise(errors));
}

int main(void)
{
    Arena *arena = arena_new();
    json_t *request = json_loadf(stdin, 0, NULL);
    IntegerList extents = field_integers(arena, request, "shape");
    size_t *shape = arena_array(arena, size_t, extents.count);
    ArrayPair pair = {.type = element_named(field_text(arena, request, "dtype")),
                      .rank = extents.count,
                      .shape = shape,
                      .rtol = field_number(request, "rtol"),
                      .atol = field_number(request, "atol"),
                      .threads = (size_t)field_number(request, "threads"),
                      .baseline = field_is_true(request, "baseline")};
    Error error;

    for (size_t axis = 0; axis < extents.count; axis++)
        shape[axis] = (size_t)extents.items[axis];
    bool read = read_view(arena, json_object_get(request, "expected"), &pair.expected, &error) &&
                read_view(arena, json_object_get(request, "actual"), &pair.actual, &error);
    if (read) {
        ArrayErrors errors = compare_arrays(&pair);
        print_errors(&errors);
    }
    json_decref(request);
    arena_free(arena);
    return !read;
}
