/* Subscripts as slices, and affine forms as the author would have written them. */
#include "recipes/loops/records/records.h"

#include <inttypes.h>
#include <stdlib.h>

const char *input_text(Printer *self, const Input *input)
{
    if (input->field && self->is_on_entry)
        return print_gather(self, input);
    return input->name && self->rewrite && !self->is_on_entry
               ? input->name
               : unbroken(self->arena, text_of(input->node));
}

const char *index_name(Printer *self, Loop *loop)
{
    if (!loop->name || loop->is_new)
        loop->name = fresh_name(self->rewrite, self->nest->root,
                                loop->name && *loop->name != '_' ? loop->name : "i");
    loop->is_new = false;
    return loop->name;
}

const char *temp_name(Printer *self, Temp *temp)
{
    if (temp->is_new)
        temp->name = fresh_name(self->rewrite, self->nest->root, temp->name);
    temp->is_new = false;
    return temp->name;
}

static const char *variable_text(Printer *self, int number, Precedence needed);

const char *print_step(Printer *self, const Loop *loop, Precedence needed)
{
    return loop->named_step ? variable_text(self, loop->step_variable, needed)
                            : text_format(self->arena, "%" PRId64, loop->step);
}

const char *print_end(Printer *self, const Loop *loop, int which)
{
    StringList ends = {0};

    vec_each(end, loop->ends[which])
        vec_push(self->arena, &ends, print_linear(self, *end));
    const char *name = which ? "min" : "max";
    return text_format(self->arena, "%s(%s)", print_builtin(self, name),
                       text_join(self->arena, ends, ", "));
}

const char *print_indices(Printer *self, const Loop *loop)
{
    Buffer bounds = {.arena = self->arena};

    if (!linear_is_constant(loop->start) || loop->start.constant || loop->step > 1)
        buffer_printf(&bounds, "%s, ", print_linear(self, loop->start));
    buffer_puts(&bounds, print_linear(self, loop->stop));
    if (loop->step > 1)
        buffer_printf(&bounds, ", %s", print_step(self, loop, BINDS_ARGUMENT));
    return text_format(self->arena, "%s(%s)", numpy_name(self->rewrite, loop->node, "arange"),
                       buffer_text(&bounds));
}

static const char *last_index(Printer *self, const Loop *loop)
{
    const char *stop = print_linear(self, linear_shift(loop->stop, -1));

    return text_format(self->arena, "(%s - (%s) %% %s)", stop,
                       print_linear(self, linear_shift(trip_span(loop), -1)),
                       print_step(self, loop, BINDS_UNARY));
}

static const char *variable_text(Printer *self, int number, Precedence needed)
{
    Variable variable = self->nest->variables.items[number];

    if (variable.kind == V_INDEX)
        return index_name(self, variable.loop);
    if (variable.kind == V_LAST)
        return last_index(self, variable.loop);
    if (variable.kind == V_END)
        return self->rewrite && !self->is_on_entry && variable.narrowed->end_names[variable.axis]
                   ? variable.narrowed->end_names[variable.axis]
                   : print_end(self, variable.narrowed, variable.axis);
    if (variable.kind == V_NUMBER)
        return unbroken(self->arena, text_as(variable.node, needed));
    if (variable.array->field && (!self->rewrite || self->is_on_entry))
        return text_format(self->arena, "len(%s[0].%s)",
                           unbroken(self->arena, text_of(variable.array->node)),
                           variable.array->field);
    const char *array = input_text(self, variable.array);
    if (!variable.axis &&
        text_equal(qualified_name_in(self->nest->root->scope, "len"), "builtins.len"))
        return text_format(self->arena, "len(%s)", array);
    return text_format(self->arena, "%s.shape[%d]", array, variable.axis);
}

static void add_sign(const Printer *self, Buffer *out, int64_t number)
{
    const char *gap = self->is_spaced ? " " : "";

    if (out->size)
        buffer_printf(out, "%s%c%s", gap, number < 0 ? '-' : '+', gap);
    else if (number < 0)
        buffer_puts(out, "-");
}

static void add_term(Printer *self, Buffer *out, LinearTerm term)
{
    bool is_bare = term.factor == 1 || (term.factor == -1 && out->size);

    add_sign(self, out, term.factor);
    if (llabs(term.factor) != 1)
        buffer_printf(out, "%lld%s", llabs(term.factor), self->is_spaced ? " * " : "*");
    buffer_puts(out, variable_text(self, term.variable, is_bare ? BINDS_PRODUCT : BINDS_UNARY));
}

const char *print_linear(Printer *self, Linear form)
{
    Buffer out = {.arena = self->arena};
    int lead = 0;

    if (form.broken)
        refuse(self->nest, HAS_ARRAY_FORM, self->statement, "has a subscript that is too long");
    while (lead < form.count && form.terms[lead].factor < 0)
        lead++;
    bool constant_leads = lead == form.count && (form.constant > 0 || !form.count);
    if (constant_leads)
        buffer_printf(&out, "%" PRId64, form.constant);
    else if (lead < form.count)
        add_term(self, &out, form.terms[lead]);
    for (int i = 0; i < form.count; i++)
        if (i != lead)
            add_term(self, &out, form.terms[i]);
    if (form.constant && !constant_leads) {
        add_sign(self, &out, form.constant);
        buffer_printf(&out, "%lld", llabs(form.constant));
    }
    return buffer_text(&out);
}

static const char *sweep_text(Printer *self, const Subscript *subscript)
{
    Sweep sweep = sweep_of(subscript);
    Buffer out = {.arena = self->arena};

    if (!linear_is_constant(sweep.start) || sweep.start.constant)
        buffer_puts(&out, print_linear(self, sweep.start));
    buffer_puts(&out, ":");
    if (!subscript->counts_from_end)
        buffer_puts(&out, print_linear(self, sweep.stop));
    else if (subscript->margin)
        buffer_printf(&out, "-%" PRId64, subscript->margin);
    if (subscript->loop->named_step)
        buffer_printf(&out, ":%s", print_step(self, subscript->loop, BINDS_OR));
    else if (sweep.step > 1)
        buffer_printf(&out, ":%" PRId64, sweep.step);
    return buffer_text(&out);
}

/* From the start of the first window to the end of the last. */
static const char *covered_text(Printer *self, const Subscript *subscript)
{
    const Loop *loop = subscript->loop;
    Linear start = linear_substitute(subscript->least, loop->variable, loop->start);
    Linear last = linear_substitute(subscript->least, loop->variable, linear_shift(loop->stop, -1));
    const char *stop = print_linear(self, linear_add(last, subscript->form, 1));

    return text_format(self->arena, "%s:%s",
                       start.count || start.constant ? print_linear(self, start) : "", stop);
}

static const char *scalar_text(Printer *self, const Expr *value)
{
    return value ? at_least(self, print_expression(self, value, (Layout){0}), BINDS_OR) : "";
}

static const char *gather_text(Printer *self, const Expr *access, const Subscript *subscript,
                               Layout gathered)
{
    const char *index =
        at_least(self, print_expression(self, subscript->index, gathered), BINDS_OR);

    if (!subscript->is_clipped)
        return index;
    Linear last = linear_shift(length_of(self->nest, access->input, subscript->axis), -1);
    return print_numpy(self, "clip",
                       text_format(self->arena, "%s, 0, %s", index, print_linear(self, last)))
        .text;
}

static const char *subscript_text(Printer *self, const Expr *access, const Subscript *subscript,
                                  Layout gathered)
{
    Expr *const *limits = subscript->limits;

    switch (subscript->kind) {
    case SUB_FIXED:
        if (!subscript->index || (subscript->is_affine && self->nest->is_peeled))
            return print_linear(self, subscript->form);
        return scalar_text(self, subscript->index);
    case SUB_SWEEP:
        return sweep_text(self, subscript);
    case SUB_GATHER:
        return gather_text(self, access, subscript, gathered);
    case SUB_SLICE:
        if (subscript->is_window)
            return covered_text(self, subscript);
        return text_format(self->arena, "%s:%s%s%s", scalar_text(self, limits[0]),
                           scalar_text(self, limits[1]), limits[2] ? ":" : "",
                           scalar_text(self, limits[2]));
    default:
        return "None";
    }
}

static bool is_in_order(Layout has, Layout wanted)
{
    for (int i = 1; i < has.count; i++)
        if (place_in_layout(wanted, has.axes[i]) < place_in_layout(wanted, has.axes[i - 1]))
            return false;
    return true;
}

/* The subscripts, with a None for each axis of `wanted` that lies among or after the array's. */
static StringList subscript_texts(Printer *self, const Expr *access, Layout has, Layout wanted)
{
    StringList parts = {0};
    Axes gathered = 0;
    int axis = 0, place = has.count ? place_in_layout(wanted, has.axes[0]) : wanted.count;

    vec_each(subscript, access->subscripts)
        gathered |= subscript->kind == SUB_GATHER ? subscript->index->axes : 0;
    Layout positions = layout_within(has, gathered & LOOP_AXES);
    if (inner_rank(gathered))
        positions.axes[positions.count++] = inner_axes(1);
    vec_each(subscript, access->subscripts) {
        if (subscript->kind != SUB_FIXED && !gathered) {
            for (; wanted.axes[place] != has.axes[axis]; place++)
                vec_push(self->arena, &parts, "None");
            axis++;
            place++;
        }
        vec_push(self->arena, &parts, subscript_text(self, access, subscript, positions));
    }
    for (; !gathered && place < wanted.count; place++)
        vec_push(self->arena, &parts, "None");
    /* Axes that the author left out stay left out. */
    for (size_t last = access->subscripts.count;
         last && access->subscripts.items[last - 1].is_implicit &&
         text_equal(parts.items[parts.count - 1], ":");
         last--)
        parts.count--;
    return parts;
}

static const char *bracketed(Arena *arena, StringList parts)
{
    bool is_whole = true;

    vec_each(part, parts)
        is_whole &= text_equal(*part, ":");
    return is_whole ? "" : text_format(arena, "[%s]", text_join(arena, parts, ", "));
}

static const char *reversal(Printer *self, const Expr *access, Layout has)
{
    StringList parts = {0};
    Axes reversed = 0;

    vec_each(subscript, access->subscripts)
        if (subscript->kind == SUB_SWEEP && sweep_of(subscript).is_reversed)
            reversed |= axis_of(subscript->loop);
    for (int i = 0; i < has.count; i++)
        vec_push(self->arena, &parts, has.axes[i] & reversed ? "::-1" : ":");
    return bracketed(self->arena, parts);
}

static const char *rolled(Printer *self, const Expr *access, Layout has, const char *array)
{
    StringList shifts = {0}, axes = {0};
    Arena *arena = self->arena;

    vec_each(subscript, access->subscripts)
        if (subscript->kind == SUB_SWEEP && subscript->shift) {
            vec_push(arena, &shifts, text_format(arena, "%" PRId64, -subscript->shift));
            vec_push(arena, &axes,
                     text_format(arena, "%d", place_in_layout(has, axis_of(subscript->loop))));
        }
    const char *roll = numpy_name(self->rewrite, self->nest->root, "roll");
    const char *by = text_join(arena, shifts, ", "), *along = text_join(arena, axes, ", ");
    if (has.count == 1)
        return text_format(arena, "%s(%s, %s)", roll, array, by);
    return shifts.count == 1
               ? text_format(arena, "%s(%s, %s, axis=%s)", roll, array, by, along)
               : text_format(arena, "%s(%s, (%s), axis=(%s))", roll, array, by, along);
}

PrintedExpression print_access(Printer *self, const Expr *access, Layout wanted, bool stores)
{
    Layout has = natural_layout(self, access);
    const char *backwards = reversal(self, access, has);
    bool fits_itself = !*backwards && !is_gathered(access) && !is_rolled(access) &&
                       is_in_order(has, wanted) &&
                       layout_within(wanted, access->axes).count == has.count;
    const char *subscripts =
        bracketed(self->arena, subscript_texts(self, access, has, fits_itself ? wanted : has));

    /* That would store into the copy which the gathering makes. */
    if (stores && *backwards && is_gathered(access))
        refuse(self->nest, HAS_ARRAY_FORM, self->statement, "mixes slices and computed subscripts");
    if (stores && !*subscripts && !*backwards)
        subscripts = "[:]";
    PrintedExpression array = {
        text_format(self->arena, "%s%s%s", input_text(self, access->input), subscripts, backwards),
        BINDS_ATOM};
    if (is_rolled(access))
        array.text = rolled(self, access, has, array.text);
    return fits_itself ? array : fit(self, array, access, has, wanted);
}

PrintedExpression print_part(Printer *self, const Expr *part)
{
    const Expr *array = part->kids.items[0];
    Layout layout = natural_layout(self, array);
    StringList parts = {0};

    for (size_t i = 0, next = 1; next < part->kids.count; i++)
        vec_push(self->arena, &parts,
                 layout.axes[i] & INNER_AXES ? scalar_text(self, part->kids.items[next++]) : ":");
    return (PrintedExpression){text_format(self->arena, "%s[%s]", temp_name(self, array->temp),
                                           text_join(self->arena, parts, ", ")),
                               BINDS_ATOM};
}
