/* The order of axes. One order serves all temporaries, and follows the nest's largest array. */
#include "recipes/loops/emit/print.h"

#include <string.h>

int place_in_layout(Layout layout, Axes axis)
{
    for (int i = 0; i < layout.count; i++)
        if (layout.axes[i] == axis)
            return i;
    return -1;
}

Layout layout_within(Layout whole, Axes axes)
{
    Layout part = {0};

    for (int i = 0; i < whole.count; i++)
        if (whole.axes[i] & axes)
            part.axes[part.count++] = whole.axes[i];
    return part;
}

static void insert_axis(Layout *layout, int place, Axes axis)
{
    if (place_in_layout(*layout, axis) >= 0)
        return;
    memmove(layout->axes + place + 1, layout->axes + place,
            sizeof(Axes) * (size_t)(layout->count++ - place));
    layout->axes[place] = axis;
}

static void append_all(Layout *layout, Layout more)
{
    for (int i = 0; i < more.count; i++)
        insert_axis(layout, layout->count, more.axes[i]);
}

static Layout access_layout(const Printer *self, const Expr *access)
{
    Layout layout = {0};
    Axes gathered = 0;
    int inner = inner_rank(access->axes);

    vec_each(subscript, access->subscripts)
        gathered |= subscript->kind == SUB_GATHER ? subscript->index->axes : 0;
    vec_each(subscript, access->subscripts) {
        if (subscript->kind == SUB_SWEEP)
            insert_axis(&layout, layout.count, axis_of(subscript->loop));
        else if (subscript->kind == SUB_GATHER)
            append_all(&layout, layout_within(self->order, gathered & LOOP_AXES));
        if (subscript->kind >= SUB_SLICE ||
            (subscript->index && inner_rank(subscript->index->axes)))
            insert_axis(&layout, layout.count, 1U << (MAX_LOOPS + --inner));
    }
    return layout;
}

Layout natural_layout(const Printer *self, const Expr *value)
{
    return value->kind == E_ACCESS ? access_layout(self, value)
                                   : layout_within(self->order, value->axes);
}

/* Each new axis goes before the next one of `other` that has a place already. */
static void merge_into(Layout *order, Layout other)
{
    for (int i = other.count, place = order->count; i-- > 0;) {
        insert_axis(order, place, other.axes[i]);
        place = place_in_layout(*order, other.axes[i]);
    }
}

static int weight(const Touch *touch)
{
    return 2 * axis_count(touch->access->axes) + touch->writes;
}

static void sort_inner_axes(Layout *order)
{
    int next = MAX_INNER;

    for (int i = 0; i < order->count; i++)
        if (order->axes[i] & INNER_AXES)
            order->axes[i] = 1U << (MAX_LOOPS + --next);
}

/* Whether the first sum in a subscript or bound has spaces around its sign. */
static bool is_spaced(const Node *root)
{
    each_node(node, tree_of(root), root) {
        const Node *parent = node->parent;
        if (node->kind == N_BINARY && node->op <= OP_SUBTRACT &&
            (parent->kind == N_SUBSCRIPT || parent->kind == N_SLICE || calls(parent, PY_RANGE)))
            return tree_of(root)->text.data[node->kids[0]->outer.end] == ' ';
    }
    return true;
}

Printer printer_for(Nest *nest, Rewrite *rewrite)
{
    return (Printer){nest, rewrite, nest->arena, .is_spaced = is_spaced(nest->root)};
}

void choose_order(Printer *self)
{
    Layout order = {0};

    self->order = (Layout){0};
    vec_each(loop, self->nest->loops)
        if ((*loop)->is_vector)
            insert_axis(&self->order, self->order.count, axis_of(*loop));
    /* A block may have few rows, and NumPy is slow along a short last axis. */
    for (int wanted = 2 * MAX_AXES + 1; wanted > 1 && !self->nest->scheme.has_blocks; wanted--)
        vec_each(touch, self->nest->touches)
            if (weight(touch) == wanted && varies(touch->access) &&
                touch->statement->kind != S_KEPT)
                merge_into(&order, access_layout(self, touch->access));
    append_all(&order, self->order);
    for (int inner = 0; inner < MAX_INNER; inner++) {
        int place = inner ? place_in_layout(order, 1U << (MAX_LOOPS + inner - 1)) : 0;
        insert_axis(&order, place, 1U << (MAX_LOOPS + inner));
    }
    sort_inner_axes(&order);
    if (self->nest->has_stacks || self->nest->allowances.count || self->nest->scheme.has_blocks) {
        Layout inner = layout_within(order, INNER_AXES);
        order = layout_within(order, LOOP_AXES);
        append_all(&order, inner);
    }
    self->order = order;
}

static const char *transposition(Arena *arena, Layout has, Layout wanted)
{
    StringList places = {0};
    bool same = true, reversed = true;

    for (int i = 0; i < wanted.count; i++) {
        int place = place_in_layout(has, wanted.axes[i]);
        same &= place == i;
        reversed &= place == wanted.count - 1 - i;
        vec_push(arena, &places, text_format(arena, "%d", place));
    }
    if (same)
        return "";
    return reversed ? ".T" : text_format(arena, ".transpose((%s))", text_join(arena, places, ", "));
}

static const char *new_axes(Arena *arena, Axes axes, Layout wanted)
{
    StringList parts = {0};
    size_t needed = 0;

    for (int i = 0; i < wanted.count; i++) {
        bool has = wanted.axes[i] & axes;
        if (has || parts.count)
            vec_push(arena, &parts, has ? ":" : "None");
        needed = has ? needed : parts.count;
    }
    return needed ? text_format(arena, "[%s]", text_join(arena, parts, ", ")) : "";
}

PrintedExpression fit(Printer *self, PrintedExpression array, const Expr *value, Layout has,
                      Layout wanted)
{
    Layout present = layout_within(wanted, value->axes);
    const char *suffix = text_format(self->arena, "%s%s", transposition(self->arena, has, present),
                                     new_axes(self->arena, value->axes, wanted));

    if (present.count != has.count || (*suffix && value->firm != value->axes))
        refuse(self->nest, HAS_ARRAY_FORM, self->statement,
               "has a value whose shape depends on the path taken");
    if (!*suffix)
        return array;
    return (PrintedExpression){
        text_format(self->arena, "%s%s", at_least(self, array, BINDS_ATOM), suffix), BINDS_ATOM};
}
