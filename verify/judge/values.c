#include "verify/judge/values.h"

#include "verify/judge/wording.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { SHORT_LIST = 8 };

static const char *const LEAF_NAMES[] = {"Scalar", "Array", "Text", "Form", "Opaque"};
static const char *const RECORD_NAMES[RECORD_KINDS] = {"inner",  "call",    "figure", "test",
                                                       "result", "shown",   "local",  "global",
                                                       "count",  "printed", "replay", "step"};

static size_t place_among(const json_t *name, const char *const *names, size_t count)
{
    size_t place = 0;

    while (place < count && !text_equal(json_string_value(name), names[place]))
        place++;
    return place;
}

static const char *text_or_empty(Arena *arena, const json_t *value)
{
    return json_is_string(value) ? text_of_json(arena, value) : "";
}

static const char *item_text(Arena *arena, const json_t *row, size_t place)
{
    return text_or_empty(arena, json_array_get(row, place));
}

static Bytes bytes_of_hex(Arena *arena, const json_t *hex)
{
    const char *digits = json_string_value(hex);
    size_t size = json_string_length(hex) / 2;
    char *data = digits ? arena_alloc(arena, size) : NULL;

    for (size_t i = 0; data && i < 2 * size; i++)
        data[i / 2] = (char)((unsigned char)data[i / 2] << 4 |
                             (digits[i] <= '9' ? digits[i] - '0' : digits[i] - 'a' + 10));
    return (Bytes){data, size};
}

/* From "True", "1.5", "2j" or "(1-2j)". */
static void read_number(Leaf *self)
{
    char *end;

    self->real = strtod(self->text + (*self->text == '('), &end);
    if (*end == 'j') {
        self->imaginary = self->real;
        self->real = 0;
    } else if (*end) {
        self->imaginary = strtod(end, NULL);
    }
    if (text_equal(self->text, "True"))
        self->real = 1;
    self->finite = !leaf_has_floats(self) || (isfinite(self->real) && isfinite(self->imaginary));
}

static void read_array(Arena *arena, const json_t *fields, Leaf *self)
{
    self->dtype = text_or_empty(arena, json_object_get(fields, "dtype"));
    self->digest = text_or_empty(arena, json_object_get(fields, "digest"));
    self->shape = field_integers(arena, fields, "shape");
    self->offset = json_integer_value(json_object_get(fields, "offset"));
    self->strides = field_integers(arena, fields, "strides");
    self->bytes = bytes_of_hex(arena, json_object_get(fields, "inline"));
    self->listed_as = field_text(arena, fields, "listed_as");
    self->telling = field_is_true(fields, "telling");
    self->finite = field_is_true(fields, "finite");
}

/* A row is the path, the kind, and then the fields. */
static Leaf leaf_read(Arena *arena, const json_t *row)
{
    Leaf self = {.kind = (LeafKind)place_among(json_array_get(row, 1), LEAF_NAMES, LEAF_OPAQUE),
                 .path = item_text(arena, row, 0),
                 .text = item_text(arena, row, 2),
                 .dtype = "",
                 .digest = "",
                 .finite = true};

    if (self.kind == LEAF_SCALAR) {
        self.number = item_text(arena, row, 3);
        self.dtype = item_text(arena, row, 4);
        read_number(&self);
    } else if (self.kind == LEAF_ARRAY) {
        read_array(arena, json_array_get(row, 2), &self);
    } else if (self.kind == LEAF_FORM) {
        self.digest = item_text(arena, row, 3);
    }
    return self;
}

Leaves leaves_read(Arena *arena, const json_t *list)
{
    Leaves self = {0};

    self.list.count = self.list.capacity = json_array_size(list);
    self.list.items = arena_array(arena, Leaf, self.list.count);
    for (size_t i = 0; i < self.list.count; i++) {
        Leaf *leaf = &self.list.items[i];
        *leaf = leaf_read(arena, json_array_get(list, i));
        if (self.list.count > SHORT_LIST)
            map_put(arena, &self.by_path, leaf->path, leaf);
    }
    return self;
}

Record *record_read(Arena *arena, const json_t *object)
{
    const json_t *callers = json_object_get(object, "callers");
    Record *self = arena_one(arena, Record);

    *self = (Record){
        .kind =
            (RecordKind)place_among(json_object_get(object, "kind"), RECORD_NAMES, RECORD_KINDS),
        .owner = text_or_empty(arena, json_object_get(object, "owner")),
        .process = text_or_empty(arena, json_object_get(object, "process")),
        .occasion = text_or_empty(arena, json_object_get(object, "occasion")),
        .name = text_or_empty(arena, json_object_get(object, "name")),
        .context = text_or_empty(arena, json_object_get(object, "context")),
        .place = text_or_empty(arena, json_object_get(object, "place")),
        .leaves = leaves_read(arena, json_object_get(object, "leaves")),
        .is_early = field_is_true(object, "is_early"),
        .cut_short = field_is_true(object, "cut_short"),
        .callback_inputs = text_or_empty(arena, json_object_get(object, "callback_inputs"))};
    for (size_t i = 0; i < json_array_size(callers); i++) {
        const json_t *caller = json_array_get(callers, i);
        vec_push(arena, &self->callers,
                 (Caller){item_text(arena, caller, 0),
                          (int)json_integer_value(json_array_get(caller, 1))});
    }
    /* Unless it starts with a space, the occasion names a test or the call's inputs. */
    self->key =
        text_format(arena, "%d\n%s\n%s\n%s\n%s", self->kind, self->owner,
                    *self->occasion == ' ' ? self->process : "", self->occasion, self->name);
    return self->kind < RECORD_KINDS && leaves_find(&self->leaves, "") ? self : NULL;
}

const Leaf *leaves_find(const Leaves *self, const char *path)
{
    if (self->list.count > SHORT_LIST)
        return map_get(&self->by_path, path);
    vec_each(leaf, self->list)
        if (text_equal(leaf->path, path))
            return leaf;
    return NULL;
}

static bool integers_equal(IntegerList a, IntegerList b)
{
    return a.count == b.count &&
           (!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

bool leaf_equal(const Leaf *a, const Leaf *b)
{
    return b && a->kind == b->kind && text_equal(a->text, b->text) &&
           text_equal(a->dtype, b->dtype) && text_equal(a->digest, b->digest) &&
           a->offset == b->offset && integers_equal(a->shape, b->shape) &&
           integers_equal(a->strides, b->strides);
}

bool leaves_equal(const Leaves *a, const Leaves *b)
{
    if (a == b)
        return true;
    vec_each(leaf, a->list)
        if (!leaf_equal(leaf, leaves_find(b, leaf->path)))
            return false;
    return a->list.count == b->list.count;
}

const char *leaf_name(Arena *arena, const Leaf *self, const char *variable)
{
    size_t size = strlen(self->path) - (text_ends_with(self->path, "[:]") ? 3 : 0);

    return text_format(arena, "%s%.*s", variable, (int)size, self->path);
}

const char *leaf_shape(Arena *arena, const Leaf *self)
{
    StringList extents = {0};

    if (!self->shape.count)
        return "()";
    vec_each(extent, self->shape)
        vec_push(arena, &extents, text_format(arena, "%" PRId64, *extent));
    return text_format(arena, "(%s%s)", text_join(arena, extents, ", "),
                       extents.count == 1 ? "," : "");
}

size_t leaf_size(const Leaf *self)
{
    size_t size = 1;

    vec_each(extent, self->shape)
        size *= (size_t)*extent;
    return size;
}

const char *leaf_describe(Arena *arena, const Leaf *self)
{
    switch (self->kind) {
    case LEAF_SCALAR:
        return text_format(arena, "the %s %s", self->number, self->text);
    case LEAF_ARRAY:
        return text_format(arena, "an array of %s with shape %s", self->dtype,
                           leaf_shape(arena, self));
    case LEAF_TEXT:
        return say_string(arena, self->text);
    case LEAF_FORM:
        return self->text;
    default:
        return text_format(arena, "a %s", self->text);
    }
}

bool leaf_is_telling(const Leaf *self)
{
    switch (self->kind) {
    case LEAF_SCALAR:
        return self->finite;
    case LEAF_TEXT:
        return *self->text;
    case LEAF_FORM:
        return *self->digest && !text_starts_with(self->text, "a dict") &&
               !text_starts_with(self->text, "a set {}") && !text_starts_with(self->text, "0 b");
    default:
        return self->telling;
    }
}

bool leaf_has_floats(const Leaf *self)
{
    if (self->kind == LEAF_SCALAR)
        return text_among(self->number, "float complex");
    return self->kind == LEAF_ARRAY && leaf_size(self) &&
           (strchr(self->dtype, 'f') || strchr(self->dtype, 'c'));
}

const char *record_kind_name(RecordKind kind)
{
    return RECORD_NAMES[kind];
}
