#include "verify/judge/summaries.h"

#include "verify/judge/tokens.h"
#include "verify/judge/wording.h"

#include <ctype.h>
#include <math.h>

enum {
    SMALL_ARRAY = 32, /* up to here, each element is a number of its own */
    PARTS = 8,
    SAMPLE = 1 << 24,
    TABLE_LINES = 64, /* more alike than this are taken as columns */
};

/* The numbers of the lines that have one form. */
typedef Vec(StringList) Rows;

/* `lead` comes before the name. */
static void add(Summary *self, const char *lead, const char *name, SampledNumber number)
{
    if (self->numbers.count >= self->limit)
        return;
    number.name = text_format(self->arena, "%s%s%s", lead, name, self->where);
    number.is_result = self->role == ROLE_RESULT;
    vec_push(self->arena, &self->numbers, number);
}

static void add_number(Summary *self, const char *name, double value, bool is_whole, double digit)
{
    /* Larger whole numbers are hashes and generators' states. */
    if (is_whole && fabs(value) >= 0x1p53)
        return;
    if (isfinite(value))
        add(self, "", name,
            (SampledNumber){.value = value, .role = self->role, .last_digit = digit});
    if (self->role == ROLE_RESULT)
        add(self, "whether ", text_format(self->arena, "%s is finite", name),
            (SampledNumber){.value = isfinite(value) ? 1 : 0, .role = ROLE_FLAW});
}

void summary_add_scalar(Summary *self, const char *name, const Leaf *scalar)
{
    if (!text_equal(scalar->number, "complex")) {
        add_number(self, name, scalar->real, !leaf_has_floats(scalar), 0);
        return;
    }
    add_number(self, text_format(self->arena, "the real part of %s", name), scalar->real, false, 0);
    add_number(self, text_format(self->arena, "the imaginary part of %s", name), scalar->imaginary,
               false, 0);
}

static double mean_of(const double *values, size_t count)
{
    long double total = 0;

    for (size_t i = 0; i < count; i++)
        total += values[i];
    return (double)(total / (long double)count);
}

static void add_detail(Summary *self, const char *lead, const char *name, double value,
                       double scale)
{
    add(self, lead, name, (SampledNumber){.value = value, .role = ROLE_DETAIL, .scale = scale});
}

static void add_percentiles(Summary *self, const char *name, DoubleList values, double scale)
{
    static const int PERCENTS[] = {5, 50, 95};
    Arena *arena = arena_new();
    DoubleList thinned = {0};

    for (size_t i = 0; i < values.count; i += values.count / 100003 + 1)
        vec_push(arena, &thinned, values.items[i]);
    doubles_sort(thinned);
    for (size_t i = 0; thinned.count > 1 && i < COUNT_OF(PERCENTS); i++) {
        double place = (double)(thinned.count - 1) * PERCENTS[i] / 100;
        const double *below = &thinned.items[(size_t)place];
        add_detail(self, text_format(arena, "the %dth percentile of ", PERCENTS[i]), name,
                   below[0] + (below[1] - below[0]) * (place - floor(place)), scale);
    }
    arena_free(arena);
}

static void add_parts(Summary *self, const char *name, DoubleList values, double scale)
{
    for (size_t part = 0, start = 0; part < PARTS; part++) {
        size_t count = values.count / PARTS + (part < values.count % PARTS);
        add_detail(self,
                   text_format(self->arena, "the mean of part %zu of %d of ", part + 1, PARTS),
                   name, mean_of(values.items + start, count), scale);
        start += count;
    }
}

/* Elements that are draws have nothing in common from run to run, but these do. It drops from
 * `values` those that are not finite. */
static void add_bulk(Summary *self, const char *name, DoubleList values)
{
    size_t total = values.count;
    long double squares = 0, steps = 0;

    values.count = 0;
    for (size_t i = 0; i < total; i++)
        if (isfinite(values.items[i]))
            values.items[values.count++] = values.items[i];
    add_detail(self, "the share of ", text_format(self->arena, "%s that is finite", name),
               (double)values.count / (double)total, 0);
    if (values.count < PARTS)
        return;
    double mean = mean_of(values.items, values.count);
    for (size_t i = 0; i < values.count; i++) {
        squares += (long double)(values.items[i] - mean) * (values.items[i] - mean);
        steps += i ? fabs(values.items[i] - values.items[i - 1]) : 0;
    }
    double spread = (double)sqrtl(squares / (long double)values.count), size = hypot(mean, spread);
    SeriesRole bulk = self->role == ROLE_RESULT ? ROLE_RESULT_BULK : ROLE_STATE_BULK;
    add(self, "the mean of ", name, (SampledNumber){.value = mean, .role = bulk, .scale = size});
    add(self, "the standard deviation of ", name,
        (SampledNumber){.value = spread, .role = bulk, .scale = size});
    add_percentiles(self, name, values, size);
    add_parts(self, name, values, size);
    add_detail(self, "the mean step between neighbours in ", name,
               (double)(steps / (long double)(values.count - 1)), size);
}

static void add_elements(Summary *self, const char *name, const StoredArray *array,
                         double (*part)(double complex))
{
    Arena *arena = arena_new();
    /* An odd step, since a power of two could keep to one column. */
    size_t step = array->count / SAMPLE | 1, count = (array->count + step - 1) / step;
    DoubleList values = {arena_array(arena, double, count), count, count};

    for (size_t i = 0; i < count; i++)
        values.items[i] = part(stored_number(array, i * step));
    add_detail(self, "the size of ", name, (double)array->count, 0);
    if (count > SMALL_ARRAY)
        add_bulk(self, name, values);
    for (size_t i = 0; count <= SMALL_ARRAY && i < count; i++)
        add_number(self, text_format(arena, "%s%s", name, stored_position(arena, array, i)),
                   values.items[i], !array->is_float, 0);
    arena_free(arena);
}

void summary_add_array(Summary *self, const char *name, const StoredArray *array)
{
    if (!array->is_complex) {
        add_elements(self, name, array, creal);
        return;
    }
    add_elements(self, text_format(self->arena, "%s.real", name), array, creal);
    add_elements(self, text_format(self->arena, "%s.imag", name), array, cimag);
}

static void add_columns(Summary *self, Arena *arena, const char *title, Rows rows, size_t width)
{
    bool is_table = width <= SMALL_ARRAY;

    for (size_t column = 0; column < (is_table ? width : 1); column++) {
        DoubleList values = {0};
        vec_each(row, rows)
            for (size_t i = column; i < (is_table ? column + 1 : row->count); i++)
                vec_push(arena, &values, token_value(row->items[i]));
        add_bulk(self, text_format(arena, "column %zu of the lines %s", column + 1, title), values);
    }
}

static void add_rows(Summary *self, Arena *arena, const char *form, const char *name, Rows rows)
{
    size_t width = SIZE_MAX;

    vec_each(row, rows)
        width = row->count < width ? row->count : width;
    if (rows.count > TABLE_LINES || width > TABLE_LINES) {
        add_columns(self, arena, text_format(arena, "\"%s\" in %s", form, name), rows, width);
        return;
    }
    for (size_t i = 0; i < rows.count; i++)
        for (size_t j = 0; j < rows.items[i].count; j++) {
            const char *word = rows.items[i].items[j];
            bool has_digits =
                token_is_float(word) && isdigit((unsigned char)word[strlen(word) - 1]);
            const char *label =
                text_format(arena, "%s\"%s\"%s in %s",
                            width > 1 ? text_format(arena, "number %zu of ", j + 1) : "", form,
                            i ? text_format(arena, " (time %zu)", i + 1) : "", name);
            add_number(self, label, token_value(word), false,
                       has_digits ? token_last_place(word) : 0);
        }
}

/* By tokens, since NumPy pads an array's elements according to their values. */
static const char *form_of(Arena *arena, const char *line, StringList *numbers)
{
    StringList tokens = line_tokens(arena, line);

    vec_each(token, tokens)
        if (token_is_number(*token)) {
            vec_push(arena, numbers, *token);
            *token = "#";
        }
    const char *form = text_join(arena, tokens, " ");
    return text_slice(arena, form, characters_size(form, 100));
}

void summary_add_text(Summary *self, const char *name, Bytes text)
{
    Arena *arena = arena_new();
    LineList lines = lines_split(arena, text);
    StringList forms = {0};
    Map by_form = {0};

    vec_each(line, lines) {
        StringList numbers = {0};
        const char *form = form_of(arena, line->text, &numbers);
        if (!numbers.count || line_is_legate_log(line->text))
            continue;
        Rows *rows = map_get(&by_form, form);
        if (!rows) {
            map_put(arena, &by_form, form, rows = arena_one(arena, Rows));
            vec_push(arena, &forms, form);
        }
        vec_push(arena, rows, numbers);
    }
    vec_each(form, forms)
        add_rows(self, arena, *form, name, *(Rows *)map_get(&by_form, *form));
    arena_free(arena);
}
