#include "verify/judge/stored_array.h"

#include "kernels/elements.h"
#include "verify/judge/wording.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SAMPLE = 4099 };

/* NumPy's names in native order and in the other. */
static const struct {
    const char *names;
    ElementType type;
    size_t parts;
} DTYPES[] = {
    {"bool", ELEMENT_BOOL, 1},
    {"int8", ELEMENT_INT8, 1},
    {"int16 >i2", ELEMENT_INT16, 1},
    {"int32 >i4", ELEMENT_INT32, 1},
    {"int64 >i8", ELEMENT_INT64, 1},
    {"uint8", ELEMENT_UINT8, 1},
    {"uint16 >u2", ELEMENT_UINT16, 1},
    {"uint32 >u4", ELEMENT_UINT32, 1},
    {"uint64 >u8", ELEMENT_UINT64, 1},
    {"float16 >f2", ELEMENT_FLOAT16, 1},
    {"float32 >f4", ELEMENT_FLOAT32, 1},
    {"float64 >f8", ELEMENT_FLOAT64, 1},
    {"float128 >f16", ELEMENT_LONG_DOUBLE, 1},
    {"complex64 >c8", ELEMENT_COMPLEX64, 1},
    {"complex128 >c16", ELEMENT_COMPLEX128, 1},
    {"complex256 >c32", ELEMENT_LONG_DOUBLE, 2},
};

static StoredArray typed(const Leaf *leaf)
{
    StoredArray self = {.leaf = leaf, .count = leaf_size(leaf), .type = ELEMENT_UINT8};

    for (size_t i = 0; i < COUNT_OF(DTYPES); i++) {
        if (!text_among(leaf->dtype, DTYPES[i].names))
            continue;
        self.type = DTYPES[i].type;
        self.parts = DTYPES[i].parts;
        self.item_size = self.parts * element_size(self.type);
        self.is_numeric = true;
        self.is_float = self.type >= ELEMENT_FLOAT16;
        self.is_complex = self.type >= ELEMENT_COMPLEX64 || self.parts == 2;
    }
    return self;
}

static int open_in(StringList stores, const char *name)
{
    int file = -1;

    vec_each(store, stores) {
        int folder = file < 0 ? open(*store, O_PATH | O_CLOEXEC) : -1;
        if (folder >= 0) {
            file = openat(folder, name, O_RDONLY | O_CLOEXEC);
            close(folder);
        }
    }
    return file;
}

/* From a file, or else fresh memory. */
static Bytes map_into(StoredArray *self, int file, size_t size)
{
    void *mapped = file < 0 ? mmap(NULL, size, PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                            : mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);

    self->mapped = mapped == MAP_FAILED ? NULL : mapped;
    self->mapped_size = self->mapped ? size : 0;
    return (Bytes){self->mapped, self->mapped_size};
}

static Bytes map_file(StoredArray *self, StringList stores)
{
    int file = open_in(stores, self->leaf->digest);
    struct stat status;
    Bytes content = {0};

    if (file < 0)
        return content;
    if (fstat(file, &status) == 0)
        content = map_into(self, file, (size_t)status.st_size);
    close(file);
    return content;
}

static int64_t offset_of(const StoredArray *self, size_t place)
{
    const Leaf *leaf = self->leaf;
    int64_t offset = leaf->offset;

    if (leaf->strides.count != leaf->shape.count || !leaf->strides.count)
        return offset + (int64_t)(place * self->item_size);
    for (size_t axis = leaf->shape.count; axis-- > 0; place /= (size_t)leaf->shape.items[axis])
        offset += (int64_t)(place % (size_t)leaf->shape.items[axis]) * leaf->strides.items[axis];
    return offset;
}

static bool lies_within(const StoredArray *self, size_t place, Bytes content)
{
    int64_t offset = offset_of(self, place);

    return offset >= 0 && (size_t)offset + self->item_size <= content.size;
}

static StoredArray rearranged(const StoredArray *source, Bytes content, bool swaps)
{
    StoredArray self = *source;
    size_t size = self.item_size, flip = swaps ? size / (self.is_complex ? 2 : 1) - 1 : 0;

    self.data = map_into(&self, -1, self.count * size).data;
    for (size_t i = 0; self.data && i < self.count; i++) {
        if (!lies_within(source, i, content))
            stored_close(&self);
        const char *element = content.data + offset_of(source, i);
        for (size_t byte = 0; self.data && byte < size; byte++)
            ((char *)self.mapped)[i * size + byte] = element[byte ^ flip];
    }
    return self;
}

StoredArray stored_open(StringList stores, const Leaf *leaf)
{
    StoredArray self = typed(leaf);

    if (leaf->kind == LEAF_SCALAR) {
        self.data = leaf->text;
        return self;
    }
    Bytes content = leaf->bytes.data ? leaf->bytes : map_file(&self, stores);
    bool swaps = self.is_numeric && *leaf->dtype == '>';

    if (!content.data || !self.count) {
        self.data = content.data;
        return self;
    }
    if (!self.is_numeric)
        self.parts = self.item_size = content.size / self.count;
    if (swaps || leaf->strides.count) {
        StoredArray copy = rearranged(&self, content, swaps);
        stored_close(&self);
        return copy;
    }
    self.data = lies_within(&self, self.count - 1, content) ? content.data + leaf->offset : NULL;
    return self;
}

void stored_close(StoredArray *self)
{
    if (self->mapped)
        (void)munmap(self->mapped, self->mapped_size);
    self->mapped = NULL;
    self->data = NULL;
}

void stored_release(const StoredArray *self)
{
    if (self->mapped)
        (void)madvise(self->mapped, self->mapped_size, MADV_DONTNEED);
}

double complex stored_number(const StoredArray *self, size_t place)
{
    const char *element = self->data + place * self->item_size;

    if (self->leaf->kind == LEAF_SCALAR)
        return __builtin_complex(self->leaf->real, self->leaf->imaginary);
    return __builtin_complex(read_double(self->type, element, 0),
                             self->is_complex ? read_double(self->type, element, 1) : 0.0);
}

DoubleList stored_sample(Arena *arena, const StoredArray *self)
{
    DoubleList sizes = {0};

    for (size_t i = 0; self->data && self->is_numeric && i < self->count;
         i += self->count / SAMPLE + 1) {
        vec_push(arena, &sizes, cabs(stored_number(self, i)));
        /* The kernel maps the pages around each one too. */
        if (sizes.count % 256 == 0 && self->count > (size_t)SAMPLE * SAMPLE)
            stored_release(self);
    }
    return sizes;
}

static const char *text_of_characters(Arena *arena, const char *element, size_t size, size_t width)
{
    Buffer out = {.arena = arena};

    for (size_t i = 0; i < size / width; i++) {
        uint32_t code = width == 1 ? READ(uint8_t, element, i) : READ(uint32_t, element, i);
        if (code >= ' ' && code <= '~')
            buffer_printf(&out, "%c", (char)code);
        else if (code)
            buffer_printf(&out, width == 1 ? "\\x%02x" : "\\u%04x", code);
    }
    return buffer_text(&out);
}

static const char *text_of_complex(Arena *arena, double complex value, double epsilon)
{
    return text_format(arena, "(%s%s%sj)", say_float(arena, creal(value), epsilon),
                       signbit(cimag(value)) ? "-" : "+",
                       say_float(arena, fabs(cimag(value)), epsilon));
}

const char *stored_text(Arena *arena, const StoredArray *self, size_t place)
{
    const char *element = self->data + place * self->item_size, *dtype = self->leaf->dtype;

    if (self->type == ELEMENT_INT64 || (!self->is_numeric && strstr(dtype, "time")))
        return text_format(arena, "%" PRId64, READ(int64_t, element, 0));
    if (!self->is_numeric)
        return text_of_characters(arena, element, self->item_size, strchr(dtype, 'U') ? 4 : 1);
    if (self->type == ELEMENT_UINT64)
        return text_format(arena, "%" PRIu64, READ(uint64_t, element, 0));
    if (self->type == ELEMENT_BOOL)
        return *element ? "True" : "False";
    double complex value = stored_number(self, place);
    if (self->is_complex)
        return text_of_complex(arena, value, dtype_epsilon(dtype));
    return self->is_float ? say_float(arena, creal(value), dtype_epsilon(dtype))
                          : text_format(arena, "%.0f", creal(value));
}

IntegerList stored_index(Arena *arena, const StoredArray *self, size_t place)
{
    IntegerList shape = self->leaf->shape;
    IntegerList index = {arena_array(arena, int64_t, shape.count), shape.count, shape.count};

    for (size_t axis = shape.count; axis-- > 0; place /= (size_t)shape.items[axis])
        index.items[axis] = (int64_t)(place % (size_t)shape.items[axis]);
    return index;
}

const char *stored_position(Arena *arena, const StoredArray *self, size_t place)
{
    IntegerList index = stored_index(arena, self, place);
    StringList parts = {0};

    vec_each(part, index)
        vec_push(arena, &parts, text_format(arena, "%" PRId64, *part));
    return text_format(arena, "[%s]", text_join(arena, parts, ", "));
}
