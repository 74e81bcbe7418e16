/* Expressions. The author's text is kept between the operands wherever the operation is. */
#include "recipes/loops/idioms/idiom.h"

#include <string.h>

PrintedExpression atom(const char *text)
{
    return (PrintedExpression){text, BINDS_ATOM};
}

const char *at_least(Printer *self, PrintedExpression phrase, Precedence needed)
{
    return phrase.binds >= needed ? phrase.text : text_format(self->arena, "(%s)", phrase.text);
}

const char *kid_text(Printer *self, const Expr *value, size_t place, Layout layout,
                     Precedence needed)
{
    return at_least(self, print_expression(self, value->kids.items[place], layout), needed);
}

PrintedExpression print_numpy(Printer *self, const char *name, const char *arguments)
{
    return atom(text_format(self->arena, "%s(%s)",
                            numpy_name(self->rewrite, self->nest->root, name), arguments));
}

const char *all_kids(Printer *self, const Expr *value, Layout layout)
{
    StringList arguments = {0};

    for (size_t i = 0; i < value->kids.count; i++)
        vec_push(self->arena, &arguments, kid_text(self, value, i, layout, BINDS_ARGUMENT));
    return text_join(self->arena, arguments, ", ");
}

const char *print_builtin(Printer *self, const char *name)
{
    if (!text_starts_with(qualified_name_in(self->nest->root->scope, name), "builtins."))
        refuse(self->nest, HAS_ARRAY_FORM, self->statement, "needs Python's `%s`, which is hidden",
               name);
    return name;
}

static const char *source_between(Printer *self, const Node *source, uint32_t start, uint32_t end)
{
    const char *text = tree_text(tree_of(source), (Span){start, end});

    return node_contains(self->own_value, source) ? text : unbroken(self->arena, text);
}

static Precedence needed_in(const Node *slot)
{
    NodeKind context = slot->parent->kind;

    if (slot->outer.start != slot->span.start || context == N_CALL || context == N_KEYWORD ||
        context == N_LIST || context == N_TUPLE)
        return BINDS_ARGUMENT;
    if (context == N_ATTRIBUTE)
        return BINDS_ATOM;
    Precedence outer = precedence_of(slot->parent);
    bool is_first = slot == slot->parent->kids[0];
    if (slot->parent->op == OP_POWER)
        return is_first ? BINDS_ATOM : BINDS_UNARY;
    return is_first && context != N_COMPARE ? outer : (Precedence)(outer + 1);
}

const char *splice_operands(Printer *self, const Expr *value, Span span, Layout layout)
{
    Buffer out = {.arena = self->arena};

    for (;;) {
        const Node *slot = NULL;
        size_t place = 0;
        /* Keywords may come in another order than the parameters. */
        for (size_t i = 0; i < value->slots.count; i++)
            if (value->slots.items[i]->span.start >= span.start &&
                (!slot || value->slots.items[i]->id < slot->id))
                slot = value->slots.items[place = i];
        buffer_puts(&out, source_between(self, value->source, span.start,
                                         slot ? slot->span.start : span.end));
        if (!slot)
            return buffer_text(&out);
        buffer_puts(&out, kid_text(self, value, place, layout, needed_in(slot)));
        span.start = slot->span.end;
    }
}

static PrintedExpression as_written(Printer *self, const Expr *value, Layout layout)
{
    return (PrintedExpression){splice_operands(self, value, value->source->span, layout),
                               precedence_of(value->source)};
}

static PrintedExpression infix(Printer *self, const Expr *value, NodeKind kind, Operator op,
                               Layout layout)
{
    Precedence binds = precedence_of(&(Node){.kind = kind, .op = op}),
               tighter = (Precedence)(binds + 1);
    const char *left =
        kid_text(self, value, 0, layout, op == OP_POWER || kind == N_COMPARE ? tighter : binds);

    return (PrintedExpression){text_format(self->arena, "%s %s %s", left, operator_text(op),
                                           kid_text(self, value, 1, layout, tighter)),
                               binds};
}

static PrintedExpression print_logical(Printer *self, const Expr *value, Layout layout)
{
    if (!value->axes)
        return infix(self, value, N_LOGICAL, value->op, layout);
    bool is_and = value->op == OP_AND;
    if (!is_truth_value(value->kids.items[0]) || !is_truth_value(value->kids.items[1]))
        return print_numpy(self, is_and ? "logical_and" : "logical_or",
                           all_kids(self, value, layout));
    /* Few readers know which of `&` and `|` binds more tightly. */
    Precedence binds = is_and ? BINDS_BIT_AND : BINDS_BIT_OR;
    PrintedExpression left = print_expression(self, value->kids.items[0], layout);
    const char *first = left.binds == binds ? left.text : at_least(self, left, BINDS_SHIFT);
    return (PrintedExpression){text_format(self->arena, "%s %c %s", first, is_and ? '&' : '|',
                                           kid_text(self, value, 1, layout, BINDS_SHIFT)),
                               binds};
}

static PrintedExpression print_not(Printer *self, const Expr *value, Layout layout)
{
    if (!value->axes)
        return (PrintedExpression){
            text_format(self->arena, "not %s", kid_text(self, value, 0, layout, BINDS_NOT)),
            BINDS_NOT};
    /* On one of Python's own bools, `~` gives -1 or -2. */
    if (!value->firm || !is_truth_value(value->kids.items[0]))
        return print_numpy(self, "logical_not", all_kids(self, value, layout));
    return (PrintedExpression){
        text_format(self->arena, "~%s", kid_text(self, value, 0, layout, BINDS_UNARY)),
        BINDS_UNARY};
}

static PrintedExpression print_select(Printer *self, const Expr *value, Layout layout)
{
    if (value->name || value->kids.items[0]->axes)
        return print_numpy(self, "where", all_kids(self, value, layout));
    const char *chosen = kid_text(self, value, 1, layout, BINDS_OR);
    const char *test = kid_text(self, value, 0, layout, BINDS_OR);
    return (PrintedExpression){text_format(self->arena, "%s if %s else %s", chosen, test,
                                           kid_text(self, value, 2, layout, BINDS_ARGUMENT)),
                               BINDS_ARGUMENT};
}

static PrintedExpression print_extreme(Printer *self, const Expr *value, Layout layout)
{
    const char *arguments = all_kids(self, value, layout);

    if (value->axes)
        return print_numpy(self, value->name, arguments);
    return atom(text_format(self->arena, "%s(%s)",
                            print_builtin(self, value->op == OP_GREATER ? "max" : "min"),
                            arguments));
}

static PrintedExpression print_call(Printer *self, const Expr *value, Layout layout)
{
    bool converts = varies(value) && value->function >= F_INTEGER && value->function <= F_FLOAT;

    if (!value->name && !converts)
        return as_written(self, value, layout);
    PrintedExpression result = value->name
                                   ? print_numpy(self, value->name, all_kids(self, value, layout))
                                   : print_expression(self, value->kids.items[0], layout);
    if (!converts)
        return result;
    if (!value->firm)
        refuse(self->nest, HAS_ARRAY_FORM, self->statement, "converts what may not be an array");
    return atom(text_format(self->arena, "%s.astype(%s)", at_least(self, result, BINDS_ATOM),
                            print_builtin(self, value->function == F_FLOAT ? "float" : "int")));
}

const char *axis_argument(Printer *self, Layout layout, Axes over)
{
    StringList places = {0};

    for (int i = 0; i < layout.count; i++)
        if (layout.axes[i] & over)
            vec_push(self->arena, &places, text_format(self->arena, "%d", i));
    if ((int)places.count == layout.count)
        return "";
    const char *list = text_join(self->arena, places, ", ");
    return places.count == 1 ? text_format(self->arena, ", axis=%s", list)
                             : text_format(self->arena, ", axis=(%s)", list);
}

/* `np.sum(np.where(test, 1, 0))`, as one of Python's integers. */
static bool is_count(const Expr *total, const Expr *term)
{
    int64_t one;

    return total->to_python && total->row->id == NP_SUM && term->is_neutral &&
           expr_integer(term->kids.items[1], &one) && one == 1;
}

static PrintedExpression to_python(Printer *self, const Expr *total, PrintedExpression phrase)
{
    if (!total->to_python)
        return phrase;
    return atom(text_format(self->arena, "%s.item()", at_least(self, phrase, BINDS_ATOM)));
}

static Layout stack_layout(const Printer *self, const Expr *value);

static PrintedExpression print_reduction(Printer *self, const Expr *value, Layout wanted)
{
    const Expr *operand = value->kids.items[0];
    Layout layout =
        operand->kind == E_STACK ? stack_layout(self, operand) : natural_layout(self, operand);

    if (value->is_chained) {
        StringList items = {0};
        for (size_t i = 0; i < operand->kids.count; i++)
            vec_push(self->arena, &items, kid_text(self, operand, i, wanted, BINDS_PRODUCT));
        return (PrintedExpression){text_join(self->arena, items, " + "), BINDS_SUM};
    }
    if (is_count(value, operand)) {
        PrintedExpression count =
            print_numpy(self, "count_nonzero", kid_text(self, operand, 0, layout, BINDS_ARGUMENT));
        return atom(text_format(self->arena, "%s(%s)", print_builtin(self, "int"), count.text));
    }
    const char *arguments =
        text_format(self->arena, "%s%s", kid_text(self, value, 0, layout, BINDS_ARGUMENT),
                    axis_argument(self, layout, value->over));
    if (value->is_as_float)
        arguments =
            text_format(self->arena, "%s, dtype=%s", arguments, print_builtin(self, "float"));
    const char *name = value->name                     ? value->name
                       : value->row->id == LINALG_NORM ? "linalg.norm"
                                                       : api_name(value->row->id);
    return fit(self, to_python(self, value, print_numpy(self, name, arguments)), value,
               layout_within(layout, value->axes), wanted);
}

static Layout with_contracted(const Expr *factor, Axes over, bool comes_last)
{
    Axes other = factor->axes & ~over;

    if (!other)
        return (Layout){1, {over}};
    return comes_last ? (Layout){2, {other, over}} : (Layout){2, {over, other}};
}

/* Of the two ways round, the one that transposes less. */
static bool prefers_swap(const Printer *self, const Expr *product, Layout wanted)
{
    const Expr *left = product->kids.items[0], *right = product->kids.items[1];
    Axes rows = left->axes & ~product->over, columns = right->axes & ~product->over;

    if (rows && columns)
        return place_in_layout(wanted, columns) < place_in_layout(wanted, rows);
    if (!rows && !columns)
        return false;
    return (natural_layout(self, rows ? left : right).axes[0] == product->over) == (rows != 0);
}

static const char *letters_of(Printer *self, Layout layout)
{
    Buffer letters = {.arena = self->arena};

    for (int i = 0; i < layout.count; i++)
        buffer_add(&letters, &"ijkmnopqrstudcba"[__builtin_ctz(layout.axes[i])], 1);
    return buffer_text(&letters);
}

static PrintedExpression print_einsum(Printer *self, const Expr *value, Layout wanted)
{
    Layout left = natural_layout(self, value->kids.items[0]),
           right = natural_layout(self, value->kids.items[1]);
    Layout result = natural_layout(self, value);
    const char *arguments = text_format(
        self->arena, "\"%s,%s->%s\", %s, %s", letters_of(self, left), letters_of(self, right),
        letters_of(self, result), kid_text(self, value, 0, left, BINDS_ARGUMENT),
        kid_text(self, value, 1, right, BINDS_ARGUMENT));

    return fit(self, print_numpy(self, "einsum", arguments), value, result, wanted);
}

static PrintedExpression print_dot(Printer *self, const Expr *value, Layout wanted)
{
    size_t first = prefers_swap(self, value, wanted);
    Layout left = with_contracted(value->kids.items[first], value->over, true);
    Layout right = with_contracted(value->kids.items[!first], value->over, false), result = {0};
    bool is_scalar = !value->axes;

    if (left.count == 2)
        result.axes[result.count++] = left.axes[0];
    if (right.count == 2)
        result.axes[result.count++] = right.axes[1];
    const char *a = kid_text(self, value, first, left, is_scalar ? BINDS_ARGUMENT : BINDS_UNARY);
    const char *b = kid_text(self, value, !first, right, is_scalar ? BINDS_ARGUMENT : BINDS_UNARY);
    if (is_scalar)
        return to_python(self, value,
                         print_numpy(self, "dot", text_format(self->arena, "%s, %s", a, b)));
    return fit(self, (PrintedExpression){text_format(self->arena, "%s @ %s", a, b), BINDS_PRODUCT},
               value, result, wanted);
}

const char *trip_count(Printer *self, const Loop *loop)
{
    if (self->nest->scheme.is_wavefront)
        refuse(self->nest, HAS_ARRAY_FORM, self->statement, "needs the length of each diagonal");
    if (loop->step == 1)
        return print_linear(self, trip_span(loop));
    Linear step =
        loop->named_step ? linear_variable(loop->step_variable) : linear_constant(loop->step);
    return text_format(self->arena, "(%s) // %s",
                       print_linear(self, linear_shift(linear_add(trip_span(loop), step, 1), -1)),
                       print_step(self, loop, BINDS_UNARY));
}

static PrintedExpression print_filled(Printer *self, const Expr *value, Layout wanted)
{
    Layout layout = natural_layout(self, value);
    StringList extents = {0};
    size_t next = 0;

    for (int i = 0; i < layout.count; i++)
        vec_push(self->arena, &extents,
                 layout.axes[i] & INNER_AXES
                     ? kid_text(self, value, next++, (Layout){0}, BINDS_ARGUMENT)
                     : trip_count(self, self->nest->loops.items[__builtin_ctz(layout.axes[i])]));
    const char *shape = text_format(self->arena, "(%s)", text_join(self->arena, extents, ", "));
    return fit(self, print_numpy(self, value->name, shape), value, layout, wanted);
}

/* The inner axes, and then the loops'. */
static Layout stack_layout(const Printer *self, const Expr *value)
{
    Layout layout = layout_within(self->order, value->axes & INNER_AXES);
    Layout loops = layout_within(self->order, value->axes & LOOP_AXES);

    for (int i = 0; i < loops.count; i++)
        layout.axes[layout.count++] = loops.axes[i];
    return layout;
}

static const char *listed_items(Printer *self, const Expr *stack)
{
    StringList items = {0};

    vec_each(item, stack->kids)
        vec_push(self->arena, &items,
                 (*item)->kind == E_STACK
                     ? listed_items(self, *item)
                     : at_least(self, print_expression(self, *item, stack_layout(self, *item)),
                                BINDS_ARGUMENT));
    return text_format(self->arena, "[%s]", text_join(self->arena, items, ", "));
}

static PrintedExpression print_stack(Printer *self, const Expr *value, Layout wanted)
{
    return fit(self, print_numpy(self, "array", listed_items(self, value)), value,
               stack_layout(self, value), wanted);
}

static PrintedExpression print_leaf(Printer *self, const Expr *value)
{
    switch (value->kind) {
    case E_INDEX:
        return atom(self->is_on_entry ? print_indices(self, value->loop)
                                      : index_name(self, value->loop));
    case E_POSITION:
        return (PrintedExpression){
            print_linear(self, value->form),
            value->kids.count || (!value->form.count && value->form.constant >= 0) ? BINDS_ATOM
                                                                                   : BINDS_SUM};
    case E_TEMP:
        return atom(temp_name(self, value->temp));
    case E_PART:
        return print_part(self, value);
    case E_OPAQUE:
        return (PrintedExpression){unbroken(self->arena, text_of(value->source)),
                                   precedence_of(value->source)};
    default:
        if (!value->source)
            return atom(value->name);
        return as_written(self, value, natural_layout(self, value));
    }
}

/* A call that all passes share takes its arguments as it always did. */
static PrintedExpression print_shared_call(Printer *self, const Expr *value, Layout wanted)
{
    Axes axes = 0;

    for (size_t i = 0; i < value->kids.count; i++)
        axes |= value->kids.items[i]->axes;
    return fit(self, as_written(self, value, layout_within(self->order, axes)), value,
               natural_layout(self, value), wanted);
}

/* `start + cumsum(terms)` or `start * prod(terms)`, rounded as one step after another. */
static PrintedExpression print_running(Printer *self, const Expr *sums, Layout wanted)
{
    const Expr *scan = sums->kids.items[1];
    Layout layout = natural_layout(self, scan->kids.items[0]);
    bool is_negated = sums->op == OP_SUBTRACT;
    const char *pieces =
        text_format(self->arena, "%s, %s%s", kid_text(self, sums, 0, (Layout){0}, BINDS_ARGUMENT),
                    is_negated ? "-" : "",
                    kid_text(self, scan, 0, layout, is_negated ? BINDS_POWER : BINDS_ARGUMENT));
    PrintedExpression all =
        print_numpy(self, api_name(scan->row->id), print_numpy(self, "append", pieces).text);

    if (scan->kind == E_REDUCE)
        return to_python(self, scan, all);
    return fit(self, atom(text_format(self->arena, "%s[1:]", all.text)), sums, layout, wanted);
}

static PrintedExpression print_matvec(Printer *self, const Expr *value, Layout wanted)
{
    const Expr *vector = value->kids.items[0];
    Layout layout = natural_layout(self, vector);
    bool is_columns = layout.count == 2 && (layout.axes[0] & INNER_AXES);
    bool transposes = is_columns != (value->op == OP_MATMUL);

    if (!is_columns) {
        layout = layout_within(layout, LOOP_AXES);
        layout.axes[layout.count++] = inner_axes(1);
    }
    const char *vectors = kid_text(self, value, 0, layout, BINDS_UNARY);
    const char *matrix =
        text_format(self->arena, "%s%s",
                    kid_text(self, value, 1, layout_within(self->order, inner_axes(2)), BINDS_ATOM),
                    transposes ? ".T" : "");
    const char *text = text_format(self->arena, "%s @ %s", is_columns ? matrix : vectors,
                                   is_columns ? vectors : matrix);
    return fit(self, (PrintedExpression){text, BINDS_PRODUCT}, value, layout, wanted);
}

PrintedExpression print_expression(Printer *self, const Expr *value, Layout layout)
{
    switch (value->kind) {
    case E_ACCESS:
        return print_access(self, value, layout, false);
    case E_BINARY:
    case E_COMPARE:
        if (value->starts_afresh)
            return print_expression(self, value->kids.items[1], layout);
        if (is_running_sum(value) || is_product_fold(value))
            return print_running(self, value, layout);
        if (value->source)
            return as_written(self, value, layout);
        return infix(self, value, value->kind == E_BINARY ? N_BINARY : N_COMPARE, value->op,
                     layout);
    case E_UNARY:
        return as_written(self, value, layout);
    case E_HELPER:
        return varies(value) ? as_written(self, value, layout)
                             : print_shared_call(self, value, layout);
    case E_LOGICAL:
        return print_logical(self, value, layout);
    case E_NOT:
        return print_not(self, value, layout);
    case E_SELECT:
        return print_select(self, value, layout);
    case E_EXTREME:
        return print_extreme(self, value, layout);
    case E_CALL:
        return print_call(self, value, layout);
    case E_REDUCE:
    case E_SCAN:
        return print_reduction(self, value, layout);
    case E_DOT:
        return value->name ? print_einsum(self, value, layout) : print_dot(self, value, layout);
    case E_MATVEC:
        return print_matvec(self, value, layout);
    case E_FILLED:
        return print_filled(self, value, layout);
    case E_IDIOM:
        return value->idiom->print
                   ? value->idiom->print(self, value, layout)
                   : print_expression(self, value->kids.items[value->kids.count - 1], layout);
    case E_STACK:
        return print_stack(self, value, layout);
    default:
        return fit(self, print_leaf(self, value), value, natural_layout(self, value), layout);
    }
}
