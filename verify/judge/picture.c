#include "verify/judge/picture.h"

#include "verify/judge/spread.h"
#include "verify/judge/stored_array.h"
#include "verify/judge/wording.h"

#include <inttypes.h>
#include <math.h>

enum { SIDE = 128, STRIP = 512, RELEASE_EVERY = 1 << 22 };

/* The two longest axes, through the first difference. Steps are in elements. */
typedef struct {
    size_t origin, rows, columns, row_step, column_step;
    const char *axes;
} Plane;

/* The last of the longest, but for `taken`. */
static size_t longest_axis(IntegerList shape, size_t taken)
{
    size_t best = taken == 0 ? 1 : 0;

    for (size_t axis = 0; axis < shape.count; axis++)
        if (axis != taken && shape.items[axis] >= shape.items[best])
            best = axis;
    return best;
}

static Plane plane_through(Arena *arena, const StoredArray *array, size_t first)
{
    IntegerList shape = array->leaf->shape, index = stored_index(arena, array, first);
    Plane self = {.rows = 1, .columns = array->count, .column_step = 1};
    size_t step = array->count;
    StringList words = {0};

    if (shape.count == 1) {
        self.axes = text_format(arena, "Elements 0 to %s, from left to right.",
                                say_integer(arena, (int64_t)array->count - 1));
        return self;
    }
    size_t one = longest_axis(shape, shape.count), other = longest_axis(shape, one);
    for (size_t axis = 0; axis < shape.count; axis++) {
        size_t extent = (size_t)shape.items[axis];
        bool is_shown = axis == one || axis == other, is_down = axis < one || axis < other;
        step /= extent;
        if (is_shown) {
            *(is_down ? &self.rows : &self.columns) = extent;
            *(is_down ? &self.row_step : &self.column_step) = step;
        } else {
            self.origin += step * (size_t)index.items[axis];
        }
        vec_push(arena, &words, is_shown ? ":" : text_format(arena, "%" PRId64, index.items[axis]));
    }
    self.axes = text_format(arena, "[%s]: %s rows from the top down, %s columns from the left.",
                            text_join(arena, words, ", "), say_integer(arena, (int64_t)self.rows),
                            say_integer(arena, (int64_t)self.columns));
    return self;
}

static size_t place_in(const Plane *self, size_t row, size_t column)
{
    return self->origin + row * self->row_step + column * self->column_step;
}

/* 0 where they agree, and infinite where NaN or infinity is on one side. */
static double error_of(double complex old, double complex new, Limits limits)
{
    double error = distance_between(old, new);

    return isfinite(error) && error <= limits.atol + limits.rtol * cabs(old) ? 0 : error;
}

/* The largest in each cell, so that one wrong element among millions still shows. */
static double *largest_errors(Arena *arena, const StoredArray sides[2], const Plane *plane,
                              const Picture *grid, Limits limits)
{
    size_t rows = (size_t)grid->rows, columns = (size_t)grid->columns, seen = 0;
    double *largest = arena_array(arena, double, rows *columns);

    for (size_t i = 0; i < plane->rows; i++)
        for (size_t j = 0; j < plane->columns; j++) {
            size_t place = place_in(plane, i, j);
            double error =
                error_of(stored_number(&sides[0], place), stored_number(&sides[1], place), limits);
            if (error > 0) {
                double *cell =
                    &largest[i * rows / plane->rows * columns + j * columns / plane->columns];
                *cell = fmax(*cell, error);
            }
            if (++seen % RELEASE_EVERY == 0) {
                stored_release(&sides[0]);
                stored_release(&sides[1]);
            }
        }
    return largest;
}

static double *picked_values(Arena *arena, const StoredArray *array, const Plane *plane,
                             const Picture *grid)
{
    size_t rows = (size_t)grid->rows, columns = (size_t)grid->columns;
    double *values = arena_array(arena, double, rows *columns);

    for (size_t cell = 0; cell < rows * columns; cell++) {
        double complex value =
            stored_number(array, place_in(plane, cell / columns * plane->rows / rows,
                                          cell % columns * plane->columns / columns));
        values[cell] = array->is_complex ? cabs(value) : creal(value);
    }
    return values;
}

/* Of the finite ones; 0 if there is none. */
static double extreme(const double *values, size_t count, double (*pick)(double, double))
{
    double found = NAN;

    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            found = pick(found, values[i]);
    return isnan(found) ? 0 : found;
}

static char digit_for(double value, double level)
{
    return (char)(isfinite(value) ? '0' + (int)fmin(fmax(level, 0), 9) : '!');
}

static Picture draw(Arena *arena, const StoredArray sides[2], const Mismatch *mismatch)
{
    Plane plane = plane_through(arena, &sides[0], mismatch->first);
    size_t widest = plane.rows > 1 ? SIDE : STRIP;
    Picture self = {.rows = (int)(plane.rows < SIDE ? plane.rows : SIDE),
                    .columns = (int)(plane.columns < widest ? plane.columns : widest)};
    size_t cells = (size_t)self.rows * (size_t)self.columns;
    const double *values = picked_values(arena, &sides[0], &plane, &self);
    const double *errors = largest_errors(arena, sides, &plane, &self, mismatch->limits);
    double low = extreme(values, cells, fmin), high = extreme(values, cells, fmax);
    double worst = extreme(errors, cells, fmax);
    char *field = arena_alloc(arena, cells + 1), *shades = arena_alloc(arena, cells + 1);

    for (size_t i = 0; i < cells; i++) {
        field[i] = digit_for(values[i], (values[i] - low) / (high - low) * 10);
        shades[i] = digit_for(errors[i], errors[i] > 0 ? fmax(ceil(errors[i] / worst * 9), 1) : 0);
    }
    self.axes = text_format(arena, "%s Values run from %.3g to %.3g; errors reach %.3g.",
                            plane.axes, low, high, worst);
    self.field = field;
    self.errors = shades;
    return self;
}

Picture picture_draw(Arena *arena, StringList stores, const Mismatch *mismatch)
{
    Picture self = {0};

    if (!mismatch->arrays[0])
        return self;
    StoredArray sides[] = {stored_open(stores, mismatch->arrays[0]),
                           stored_open(stores, mismatch->arrays[1])};
    if (sides[0].is_numeric && sides[0].count > 1 && sides[0].data && sides[1].data)
        self = draw(arena, sides, mismatch);
    stored_close(&sides[0]);
    stored_close(&sides[1]);
    return self;
}
