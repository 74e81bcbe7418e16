#include "verify/tally/sums.h"

#include <math.h>
#include <string.h>

/* An array is taken a chunk at a time, which stays in the cache for both its hash and its sums.
 * Every LANES-th float of a chunk goes to one lane, which has a scale of its own. */
enum { CHUNK = 512, LANES = 8 };

typedef struct {
    char kind;    /* f, c, i, u or b as in NumPy, or S for anything that is only bytes */
    size_t width; /* of a number, of half a complex one, or 1 */
} Item;

/* A place among an array's numbers, in C order. The numbers of one item are the last axis. */
typedef struct {
    const char *at;
    int rank;
    ssize_t shape[PyBUF_MAX_NDIM + 1], strides[PyBUF_MAX_NDIM + 1], index[PyBUF_MAX_NDIM + 1];
} Cursor;

static double weights[CHUNK];
static uint64_t keys[CHUNK];

/* Between 1 and 2 in size, so that no float is weighted away. The sign lets rounding cancel. */
static double weight_of(uint64_t hash)
{
    uint64_t bits = (hash & 0x800fffffffffffff) | 0x3ff0000000000000;
    double weight;

    memcpy(&weight, &bits, sizeof weight);
    return weight;
}

void sums_start(void)
{
    for (size_t i = 0; i < CHUNK; i++) {
        keys[i] = hash_pair(hash_pair(i, 1), 2);
        weights[i] = weight_of(hash_pair(keys[i], 3));
    }
}

static uint64_t hash_words(const uint64_t words[2], size_t place)
{
    return hash_pair(words[0] ^ keys[place], words[1] ^ keys[place + 1]);
}

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size)
{
    const char *bytes = data;
    uint64_t hash = hash_pair(seed, size), words[2];

    while (size >= sizeof words) {
        size_t pairs = (size < sizeof keys ? size : sizeof keys) / sizeof words;
        uint64_t sum = 0;
        for (size_t i = 0; i < pairs; i++) {
            memcpy(words, bytes + i * sizeof words, sizeof words);
            sum += hash_words(words, 2 * i);
        }
        hash = hash_pair(hash, sum);
        bytes += pairs * sizeof words;
        size -= pairs * sizeof words;
    }
    words[0] = words[1] = 0;
    memcpy(words, bytes, size);
    return hash_pair(hash, hash_words(words, 0));
}

void sums_add_integer(TallyEntry *entry, uint64_t seed, uint64_t value)
{
    entry->exact += hash_pair(seed, value);
}

/* Continuous, and within 0.09 of log2 plus a constant. */
static double rough_logarithm(double size)
{
    int64_t bits;

    memcpy(&bits, &size, sizeof bits);
    return (double)bits * 0x1p-52;
}

/* False if any lane is not finite. */
static bool sum_lanes(const double *values, size_t count, double *sums, double *sizes)
{
    typedef double Pair __attribute__((vector_size(16), aligned(8), may_alias));
    typedef uint64_t Bits __attribute__((vector_size(16)));
    Pair sum[LANES / 2] = {{0}}, size[LANES / 2] = {{0}};
    size_t whole = count - count % LANES;
    double total = 0;

    for (size_t i = 0; i < whole; i += LANES)
        for (size_t lane = 0; lane < LANES; lane += 2) {
            Pair pair = *(const Pair *)&values[i + lane];
            sum[lane / 2] += *(const Pair *)&weights[i + lane] * pair;
            size[lane / 2] += (Pair)((Bits)pair & (UINT64_MAX >> 1));
        }
    memcpy(sums, sum, sizeof sum);
    memcpy(sizes, size, sizeof size);
    for (size_t i = whole; i < count; i++) {
        sums[i - whole] += weights[i] * values[i];
        sizes[i - whole] += fabs(values[i]);
    }
    for (size_t lane = 0; lane < LANES; lane++)
        total += sizes[lane];
    return isfinite(2 * total);
}

/* NaN and infinity must sit in the same places, and would swamp the sums, as would the very largest
 * floats. Those are hashed by their leading digits. */
static void set_extremes_aside(TallyEntry *entry, uint64_t seed, const double *values, size_t count,
                               double *rest)
{
    for (size_t i = 0; i < count; i++) {
        bool is_extreme = !(fabs(values[i]) < 0x1p1000);
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        if (is_extreme)
            sums_add_integer(entry, seed + i, isnan(values[i]) ? 0 : bits >> 32);
        rest[i] = is_extreme ? 0 : values[i];
    }
}

static void add_floats(TallyEntry *entry, uint64_t seed, const double *values, size_t count)
{
    double sums[LANES], sizes[LANES], rest[CHUNK], sum = 0, squares = 0, relative = 0;
    size_t lanes = count < LANES ? count : LANES, length = (count + LANES - 1) / LANES;

    if (!count)
        return;
    if (!sum_lanes(values, count, sums, sizes)) {
        set_extremes_aside(entry, seed, values, count, rest);
        (void)sum_lanes(rest, count, sums, sizes);
        values = rest;
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        sum += sums[lane];
        squares += sizes[lane] * sizes[lane];
        /* Below this, floats lose digits as they fade to zero. */
        double size = sizes[lane] + (entry->is_single ? 0x1p-126 : 0x1p-1022);
        relative += weights[lane] * rough_logarithm(size) + sums[lane] / size;
    }
    double weight = weight_of(hash_pair(seed, 0));
    entry->bits += hash_bytes(seed, values, count * sizeof *values);
    entry->sum += weight * sum;
    entry->squares += squares / (double)length;
    entry->relative += weight * relative;
}

void sums_add_scalar(TallyEntry *entry, uint64_t seed, const double *parts, size_t count)
{
    sums_add_integer(entry, ~seed, count);
    add_floats(entry, seed, parts, count);
}

/* From the `struct` module's notation. The kind is 0 for a format that is not read here. */
static Item item_of(const Py_buffer *view)
{
    const char *format = view->format + strspn(view->format, "@=0123456789");
    size_t size = (size_t)view->itemsize;

    if (format[0] == 'Z' && (format[1] == 'd' || format[1] == 'f'))
        return (Item){'c', size / 2};
    if (format[0] == 'd' || format[0] == 'f')
        return (Item){'f', size};
    if (format[0] && strchr("bhilq", format[0]))
        return (Item){'i', size};
    if (format[0] && strchr("BHILQ", format[0]))
        return (Item){'u', size};
    if (format[0] == '?')
        return (Item){'b', 1};
    return (Item){format[0] && strchr("swxc", format[0]) ? 'S' : 0, 1};
}

static void cursor_add_axis(Cursor *self, ssize_t extent, ssize_t stride)
{
    int last = self->rank - 1;

    if (extent == 1)
        return;
    if (self->shape[last] == 1 || self->strides[last] == extent * stride) {
        self->shape[last] *= extent;
        self->strides[last] = stride;
        return;
    }
    self->shape[self->rank] = extent;
    self->strides[self->rank] = stride;
    self->index[self->rank++] = 0;
}

/* Axes that follow on from each other in memory become one. */
static void cursor_start(Cursor *self, const Py_buffer *view, size_t width)
{
    self->at = view->buf;
    self->rank = 1;
    self->shape[0] = 1;
    self->strides[0] = (ssize_t)width;
    self->index[0] = 0;
    for (int axis = 0; axis < view->ndim; axis++)
        cursor_add_axis(self, view->shape[axis], view->strides[axis]);
    cursor_add_axis(self, view->itemsize / (ssize_t)width, (ssize_t)width);
}

static void cursor_advance(Cursor *self, ssize_t count)
{
    for (int axis = self->rank - 1; axis >= 0 && count; axis--) {
        ssize_t was = self->index[axis], next = was + count;
        count = next < self->shape[axis] ? 0 : next / self->shape[axis];
        self->index[axis] = next - count * self->shape[axis];
        self->at += (self->index[axis] - was) * self->strides[axis];
    }
}

static void copy_strided(char *to, const char *from, size_t count, ssize_t stride, size_t width)
{
    if (stride == (ssize_t)width)
        memcpy(to, from, count * width);
    else if (width == sizeof(double))
        for (size_t i = 0; i < count; i++, from += stride)
            memcpy(to + i * sizeof(double), from, sizeof(double));
    else
        for (size_t i = 0; i < count; i++, from += stride)
            memcpy(to + i * width, from, width);
}

/* The next `count` numbers, `step` apart: in place if they lie side by side, or else in `room`. */
static const void *cursor_take(Cursor *self, size_t count, size_t step, size_t width, char *room)
{
    int last = self->rank - 1;

    for (size_t taken = 0; taken < count;) {
        const char *from = self->at;
        size_t run = step > 1 ? 1 : (size_t)(self->shape[last] - self->index[last]);
        run = run < count - taken ? run : count - taken;
        cursor_advance(self, (ssize_t)(run * step));
        if (run == count && self->strides[last] == (ssize_t)width && (uintptr_t)from % width == 0)
            return from;
        copy_strided(room + taken * width, from, run, self->strides[last], width);
        taken += run;
    }
    return room;
}

static const double *as_doubles(const void *numbers, size_t count, size_t width, double *room)
{
    if (width == sizeof(double))
        return numbers;
    for (size_t i = 0; i < count; i++)
        room[i] = ((const float *)numbers)[i];
    return room;
}

static uint64_t integer_at(const void *number, Item item)
{
    bool is_signed = item.kind == 'i';

    switch (item.width) {
    case 1:
        return is_signed ? (uint64_t) * (const int8_t *)number : *(const uint8_t *)number;
    case 2:
        return is_signed ? (uint64_t) * (const int16_t *)number : *(const uint16_t *)number;
    case 4:
        return is_signed ? (uint64_t) * (const int32_t *)number : *(const uint32_t *)number;
    default:
        return *(const uint64_t *)number;
    }
}

bool sums_add_array(TallyEntry *entry, uint64_t seed, const Py_buffer *view, bool is_sampled)
{
    Item item = item_of(view);
    bool is_float = item.kind == 'f' || item.kind == 'c';
    double gathered[CHUNK], widened[CHUNK];
    Cursor cursor;

    if (!item.kind)
        return false;
    size_t total = (size_t)view->len / item.width, step = is_sampled ? total / CHUNK + 1 : 1;
    uint64_t type = (uint64_t)view->itemsize << 8 | (uint8_t)item.kind;
    if (view->ndim)
        entry->exact +=
            hash_bytes(hash_pair(seed, type), view->shape, (size_t)view->ndim * sizeof(ssize_t));
    entry->is_single |= is_float && item.width < sizeof(double);
    cursor_start(&cursor, view, item.width);
    for (size_t left = total / step; left; seed = hash_pair(seed, 1)) {
        size_t count = left < CHUNK ? left : CHUNK;
        const void *numbers = cursor_take(&cursor, count, step, item.width, (char *)gathered);
        if (is_float)
            (view->ndim ? add_floats : sums_add_scalar)(
                entry, seed, as_doubles(numbers, count, item.width, widened), count);
        else if (!view->ndim && item.kind != 'S')
            sums_add_integer(entry, seed + (item.kind == 'b'), integer_at(numbers, item));
        else
            entry->exact += hash_bytes(seed, numbers, count * item.width);
        left -= count;
    }
    return true;
}
