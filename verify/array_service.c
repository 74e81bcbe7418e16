#include "verify/array_service.h"

#include "kernels/compare.h"
#include "verify/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Arrays in C order are mapped this much at a time, so their size is limited only by the disk. */
enum { WINDOW_BYTES = 64 << 20 };

typedef struct {
    const char *path;
    int64_t offset;
    const ptrdiff_t *strides;
    void *mapped;
    size_t mapped_size;
} Source;

static Source source_of(Arena *arena, const json_t *object, size_t rank)
{
    IntegerList given = field_integers(arena, object, "strides");
    ptrdiff_t *strides = given.count ? arena_array(arena, ptrdiff_t, rank) : NULL;
    const char *path = field_text(arena, object, "path");

    for (size_t axis = 0; strides && axis < rank && axis < given.count; axis++)
        strides[axis] = given.items[axis];
    return (Source){.path = path ? path : "",
                    .offset = json_integer_value(json_object_get(object, "offset")),
                    .strides = strides};
}

/* The bytes that the array touches, from its first element. False on overflow. */
static bool find_extent(const Source *self, const ArrayPair *pair, int64_t *low, int64_t *high)
{
    int64_t stride = (int64_t)element_size(pair->type);

    *low = self->offset;
    bool overflows = __builtin_add_overflow(self->offset, stride, high);
    for (size_t axis = pair->rank; axis-- > 0;) {
        int64_t span;
        overflows |= __builtin_mul_overflow(self->strides ? self->strides[axis] : stride,
                                            pair->shape[axis] - 1, &span);
        int64_t *end = span < 0 ? low : high;
        overflows |= __builtin_add_overflow(*end, span, end);
        overflows |= __builtin_mul_overflow(stride, pair->shape[axis], &stride);
    }
    return !overflows;
}

static bool source_map(Source *self, const ArrayPair *pair, Strided *out, Error *error)
{
    int file = open(self->path, O_RDONLY | O_CLOEXEC);
    int64_t low, high;
    struct stat status;

    if (file < 0)
        return fail(error, "cannot read %s: %s", self->path, strerror(errno));
    if (!find_extent(self, pair, &low, &high) || fstat(file, &status) != 0 || low < 0 ||
        high > status.st_size) {
        close(file);
        return fail(error, "%s is too short for the array", self->path);
    }
    low -= low % sysconf(_SC_PAGESIZE);
    self->mapped_size = (size_t)(high - low);
    void *mapped = mmap(NULL, self->mapped_size, PROT_READ, MAP_SHARED | MAP_POPULATE, file, low);
    int cause = errno;
    close(file);
    if (mapped == MAP_FAILED)
        return fail(error, "cannot map %s: %s", self->path, strerror(cause));
    self->mapped = mapped;
    *out = (Strided){(const char *)mapped + (self->offset - low), self->strides};
    return true;
}

static bool compare_mapped(ArrayPair pair, Source sources[2], ArrayErrors *total, Error *error)
{
    bool mapped = source_map(&sources[0], &pair, &pair.expected, error) &&
                  source_map(&sources[1], &pair, &pair.actual, error);

    if (mapped) {
        ArrayErrors errors = compare_arrays(&pair);
        errors_append(total, &errors);
    }
    for (size_t i = 0; i < 2; i++) {
        if (sources[i].mapped)
            (void)munmap(sources[i].mapped, sources[i].mapped_size);
        sources[i].mapped = NULL;
    }
    return mapped;
}

static bool compare_files(ArrayPair pair, Source sources[2], ArrayErrors *total, Error *error)
{
    size_t size = element_size(pair.type), left = 1, count = 0;

    for (size_t axis = 0; axis < pair.rank; axis++)
        if (__builtin_mul_overflow(left, pair.shape[axis], &left))
            return fail(error, "the shape is too large");
    if (left && (sources[0].strides || sources[1].strides))
        return compare_mapped(pair, sources, total, error);
    pair.rank = 1;
    pair.shape = &count;
    for (; left; left -= count) {
        count = left < WINDOW_BYTES / size ? left : WINDOW_BYTES / size;
        if (!compare_mapped(pair, sources, total, error))
            return false;
        sources[0].offset += (int64_t)(count * size);
        sources[1].offset += (int64_t)(count * size);
    }
    return true;
}

static bool serve(Arena *arena, const json_t *request, ArrayErrors *out, Error *error)
{
    const char *dtype = field_text(arena, request, "dtype");
    IntegerList extents = field_integers(arena, request, "shape");
    size_t *shape = arena_array(arena, size_t, extents.count);
    ArrayPair pair = {.type = element_named(dtype ? dtype : ""),
                      .rank = extents.count,
                      .shape = shape,
                      .rtol = field_number(request, "rtol"),
                      .atol = field_number(request, "atol"),
                      .threads = (size_t)json_integer_value(json_object_get(request, "threads")),
                      .baseline = field_is_true(request, "baseline")};
    Source sources[] = {source_of(arena, json_object_get(request, "expected"), pair.rank),
                        source_of(arena, json_object_get(request, "actual"), pair.rank)};

    if (pair.type == ELEMENT_COUNT || pair.rank > MOST_AXES)
        return fail(error, "the request has no dtype and shape that the kernels take");
    for (size_t axis = 0; axis < extents.count; axis++)
        shape[axis] = (size_t)extents.items[axis];
    return compare_files(pair, sources, out, error);
}

static json_t *json_of_errors(Arena *arena, const ArrayErrors *errors)
{
    const char *const names[] = {"absolute", "relative", "ulps", "rtol_needed", "normwise"};
    const double values[] = {errors->absolute, errors->relative, errors->ulps, errors->rtol_needed,
                             errors_normwise(errors)};
    json_t *answer =
        json_pack("{s:I, s:I, s:I, s:I, s:I}", "unequal", (json_int_t)errors->unequal,
                  "first_unequal", (json_int_t)errors->first_unequal, "mismatches",
                  (json_int_t)errors->mismatches, "first_mismatch",
                  (json_int_t)errors->first_mismatch, "misplaced", (json_int_t)errors->misplaced);

    for (size_t i = 0; i < COUNT_OF(names); i++)
        (void)json_object_set_new(answer, names[i],
                                  json_string(text_format(arena, "%.17g", values[i])));
    return answer;
}

bool array_service_run(FILE *input, FILE *output)
{
    char *line = NULL;
    size_t capacity = 0;
    bool written = true;

    while (written && getline(&line, &capacity, input) > 0) {
        Arena *arena = arena_new();
        json_t *request = json_loads(line, 0, NULL);
        ArrayErrors errors = {0};
        Error error;
        json_t *answer = serve(arena, request, &errors, &error)
                             ? json_of_errors(arena, &errors)
                             : json_pack("{s:o}", "error", json_of_text(error.message));
        written = fprintf(output, "%s\n", json_text(arena, answer)) > 0 && fflush(output) == 0;
        json_decref(answer);
        json_decref(request);
        arena_free(arena);
    }
    free(line);
    return written;
}
