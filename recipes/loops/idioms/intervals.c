/* Each pass marks, or counts in, a slice of its own. The number of slices that cover an element is
 * the running sum of those that start there, less those that stop.
 *
 *     for k in range(n):                     edges = np.bincount(begin, ...) - np.bincount(end,
 * ...) busy[begin[k]:end[k]] = True   ->  busy[:] = np.where(np.cumsum(edges) > 0, True, busy)
 */
#include "recipes/loops/idioms/idiom.h"

#include <math.h>

static bool is_position(Type type)
{
    return type_is_within(type, DT_INT64) && !type_was(type, ~(DT_INT64 | DT_WEAK_INT));
}

/* The operands are a limit, the least that it may be if there is one, and the length. */
static Type clipped_type(const Expr *self, const Type *operands)
{
    Type type = type_single(DT_INT64, DT_INT64);

    (void)self;
    type.is_wrong = !is_position(operands[0]);
    type.is_vague = operands[0].is_vague;
    return type;
}

static PrintedExpression print_clipped(Printer *printer, const Expr *self, Layout wanted)
{
    return print_numpy(printer, self->kids.count == 2 ? "minimum" : "clip",
                       all_kids(printer, self, wanted));
}

static Expr *clipped(Lowering *self, const Node *limit, Expr *least, Linear length)
{
    static const Idiom CLIPPED = {clipped_type, .print = print_clipped};
    Expr *value = lower_scalar(self, limit), *result = idiom_new(self, &CLIPPED);

    if (value->firm != axes_around(self->loop))
        unsupported(self, limit);
    /* A negative limit counts from the end. */
    expr_add(self->nest, result, kept_within(self, value, interval_between(0, INFINITY)));
    if (least)
        expr_add(self->nest, result, least);
    expr_add(self->nest, result, position_at(self->nest, length));
    return snapshot(self, result, least ? "stops" : "starts");
}

static Type depth_type(const Expr *self, const Type *operands)
{
    Type type = type_single(DT_INT64, DT_INT64);

    (void)self;
    (void)operands;
    type.range = interval_between(0, 0x1p48);
    return type;
}

/* How many slices start, or stop, at each element. */
static PrintedExpression print_counts(Printer *printer, const Expr *self, Layout wanted)
{
    const char *arguments =
        text_format(printer->arena, "%s, minlength=%s",
                    kid_text(printer, self, 0, in_pass_order(self->over), BINDS_ARGUMENT),
                    print_linear(printer, linear_shift(self->form, 1)));

    (void)wanted;
    return atom(
        text_format(printer->arena, "%s[:-1]", print_numpy(printer, "bincount", arguments).text));
}

static PrintedExpression print_depth(Printer *printer, const Expr *self, Layout wanted)
{
    return print_numpy(printer, "cumsum", all_kids(printer, self, wanted));
}

static Extents depth_extents(RowWalk *walk, const Expr *self, const Extents *operands)
{
    (void)walk;
    (void)operands;
    return (Extents){{self->form}, {true}};
}

static Expr *counts_of(Lowering *self, Expr *limits, Linear length)
{
    static const Idiom COUNTS = {depth_type, print_counts, .extents = depth_extents};
    Expr *counts = expr_add(self->nest, idiom_new(self, &COUNTS), limits);

    counts->form = length;
    counts->over = limits->axes;
    counts->axes = counts->firm = inner_axes(1);
    return counts;
}

static bool is_own_slice(Lowering *self, const Node *target)
{
    const Node *slice = node_is(target, N_SUBSCRIPT) && target->count == 2 ? target->kids[1] : NULL;

    if (!node_is(slice, N_SLICE) || !slice->kids[0] || !slice->kids[1] || slice->kids[2] ||
        !is_input(self, target->kids[0]) || !self->loop || self->loop->parent || self->nest->path)
        return false;
    const Expr *start = lower_on_trial(self, slice->kids[0], lower_scalar);
    return start && varies(start) && (start->kind == E_TEMP || reads_elements(start));
}

bool lower_intervals(Lowering *self, const Node *statement)
{
    static const Idiom DEPTH = {depth_type, .print = print_depth};
    Nest *nest = self->nest;
    const Node *target = sole_target(statement), *source = target ? statement->kids[0] : statement;
    bool counts = statement->kind == N_UPDATE;
    int64_t step;

    if (!is_own_slice(self, target) ||
        (counts && (statement->op > OP_SUBTRACT || !node_integer(tree_of(source), source, &step) ||
                    step != 1)))
        return false;
    Expr *array = whole_input(self, target->kids[0], 1), *value = lower_scalar(self, source);
    if (array->input->rank != 1 || value->kind != E_LITERAL)
        return false;
    Linear length = length_of(nest, array->input, 0);
    Expr *starts = clipped(self, target->kids[1]->kids[0], NULL, length);
    Expr *stops = clipped(self, target->kids[1]->kids[1], starts, length);
    Expr *edges = expr_pair(nest, E_BINARY, OP_SUBTRACT, counts_of(self, starts, length),
                            counts_of(self, stops, length));
    Expr *depth = expr_add(nest, idiom_new(self, &DEPTH), snapshot(self, edges, "edges"));
    Expr *covered = expr_pair(nest, E_COMPARE, OP_GREATER, depth, expr_literal(nest, "0"));
    Statement *store = emit(self, S_STORE, expr_copy(nest, array),
                            counts ? expr_pair(nest, E_BINARY, statement->op, array, depth)
                                   : select_between(self, covered, value, array));
    store->is_update = counts;
    store->total = array;
    store->is_alone = true;
    nest->rounds_differently |= counts;
    demand_a_pass(self);
    return true;
}
