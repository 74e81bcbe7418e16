/* Slices of one width that move with the loops. All of them together are a view.
 *
 *     for i in range(n):
 *         y[i] = w @ x[i:i + 5]      ->      y[:n] = sliding_window_view(x[:n + 4], 5) @ w
 *
 * The operand is the part of the array that they cover. */
#include "recipes/loops/idioms/idiom.h"

static const char VIEW[] = "lib.stride_tricks.sliding_window_view";

static PrintedExpression print_windows(Printer *printer, const Expr *self, Layout wanted)
{
    Arena *arena = printer->arena;
    const Expr *region = self->kids.items[0];
    Layout whole = natural_layout(printer, region), has = whole;
    StringList widths = {0}, axes = {0}, steps = {0};
    size_t stepped = 0;
    int place = 0;

    vec_each(subscript, region->subscripts) {
        if (subscript->kind == SUB_FIXED)
            continue;
        const Loop *loop = subscript->is_window ? subscript->loop : NULL;
        int64_t step = loop ? linear_factor(subscript->least, loop->variable) * loop->step : 1;
        vec_push(arena, &steps,
                 step == 1 ? ":"
                 : loop->named_step
                     ? text_format(arena, "::%s", print_step(printer, loop, BINDS_OR))
                     : text_format(arena, "::%lld", (long long)step));
        stepped = step == 1 ? stepped : steps.count;
        if (loop) {
            vec_push(arena, &widths, print_linear(printer, subscript->form));
            vec_push(arena, &axes, text_format(arena, "%d", place));
            has.axes[has.count++] = has.axes[place];
            has.axes[place] = axis_of(loop);
        }
        place++;
    }
    const char *brackets = widths.count > 1 ? "(%s)" : "%s";
    Buffer arguments = {.arena = arena};
    buffer_printf(&arguments, "%s, %s", kid_text(printer, self, 0, whole, BINDS_ARGUMENT),
                  text_format(arena, brackets, text_join(arena, widths, ", ")));
    if ((int)widths.count < whole.count)
        buffer_printf(&arguments, ", axis=%s",
                      text_format(arena, brackets, text_join(arena, axes, ", ")));
    PrintedExpression view = print_numpy(printer, VIEW, buffer_text(&arguments));
    steps.count = stepped;
    if (stepped)
        view.text = text_format(arena, "%s[%s]", view.text, text_join(arena, steps, ", "));
    return fit(printer, view, self, has, wanted);
}

static Type windows_type(const Expr *self, const Type *operands)
{
    (void)self;
    return operands[0];
}

static const Idiom WINDOWS = {windows_type, print_windows, .is_view = true};

bool is_windows(const Expr *value)
{
    while (value->kind == E_TEMP && value->definition)
        value = value->definition;
    return value->idiom == &WINDOWS;
}

static bool follow_slice(Lowering *self, Subscript *subscript)
{
    Nest *nest = self->nest;
    Linear stop;

    if (!subscript->limits[0] || !subscript->limits[1] || subscript->limits[2] ||
        !affine_form(self, subscript->limits[0], &subscript->least) ||
        !affine_form(self, subscript->limits[1], &stop))
        return false;
    Loop *loop = subscript->loop = swept_by(nest, subscript->least);
    int64_t factor = loop ? linear_factor(subscript->least, loop->variable) : 0;
    subscript->form = linear_add(stop, subscript->least, -1);
    subscript->is_window = true;
    return factor > 0 && !subscript->form.broken && !has_index(nest, subscript->form) &&
           !has_index(nest, trip_span(loop)) && (factor == 1 || !loop->named_step) &&
           (factor * loop->step == 1 || target_takes_steps(nest->target));
}

Expr *as_windows(Lowering *self, Expr *access)
{
    Nest *nest = self->nest;
    Expr *windows = expr_add(nest, idiom_new(self, &WINDOWS), access);
    Allowance allowance = {0};
    bool fits = !is_gathered(access) && !is_rolled(access) && !is_target(self, access) &&
                target_has(nest, VIEW);

    vec_each(subscript, access->subscripts) {
        if (subscript->kind == SUB_SWEEP)
            vec_push(self->arena, &allowance.lengths, trip_span(subscript->loop));
        if (!has_moving_limits(subscript))
            continue;
        fits = fits && follow_slice(self, subscript) && !(windows->axes & axis_of(subscript->loop));
        if (!fits)
            break;
        windows->axes |= axis_of(subscript->loop);
        /* Windows that lie side by side are no larger than the array. */
        Linear stride = subscript->loop->named_step
                            ? linear_variable(subscript->loop->step_variable)
                            : linear_constant(subscript->loop->step);
        int64_t overlap;
        vec_push(self->arena, &allowance.lengths, trip_span(subscript->loop));
        if (!linear_distance(subscript->form, stride, &overlap) || overlap > 0)
            vec_push(self->arena, &allowance.lengths, subscript->form);
    }
    if (!fits)
        refuse(nest, HAS_ARRAY_FORM, access->source, "takes a different slice on each pass");
    allowance.axes = windows->firm = windows->axes;
    windows->is_closed = access->is_closed = false;
    vec_push(self->arena, &nest->allowances, allowance);
    vec_push(self->arena, &nest->viewed, access);
    demand_a_pass(self);
    return windows;
}
