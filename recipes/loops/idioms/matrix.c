/* Small matrices, one for each pass. NumPy's linear algebra takes a stack of them, if the loops'
 * axes come first.
 *
 *     for e in range(n):
 *         size[e] = det(ref @ corners[e])      ->      size[:n] = det(ref @ corners[:n])
 */
#include "recipes/loops/idioms/idiom.h"

enum { LAST_AXIS = 1 << MAX_LOOPS, NEXT_AXIS = 2 << MAX_LOOPS };

static Layout with_inner_swapped(Layout layout)
{
    for (int i = 0; i < layout.count; i++)
        if (layout.axes[i] & (LAST_AXIS | NEXT_AXIS))
            layout.axes[i] ^= LAST_AXIS | NEXT_AXIS;
    return layout;
}

static Layout stacked(const Printer *printer, const Expr *self, int rank)
{
    return loops_first(printer, (self->axes & LOOP_AXES) | inner_axes(rank));
}

static PrintedExpression fitted(Printer *printer, PrintedExpression text, const Expr *self,
                                Layout wanted)
{
    return fit(printer, text, self, loops_first(printer, self->axes), wanted);
}

/* An operand as a stack of matrices: a vector becomes a column, or else a row. */
static const char *matrices_text(Printer *printer, const Expr *self, size_t place, bool is_column,
                                 Precedence needed)
{
    const Expr *operand = self->kids.items[place];
    Layout layout = stacked(printer, self, 2);

    if (inner_rank(operand->axes) == 2)
        return kid_text(printer, self, place, layout, needed);
    return kid_text(printer, self, place, is_column ? with_inner_swapped(layout) : layout, needed);
}

static Type promoted_type(const Expr *self, const Type *operands)
{
    Type type = type_of_function(F_PROMOTED, operands, self->kids.count, true);

    type.is_wrong |= !type_is_within(type, DT_FLOAT64 | DT_COMPLEX128 | DT_INT64);
    type.range = ANY_NUMBER;
    return type;
}

static Type factored_type(const Expr *self, const Type *operands)
{
    Type promoted = promoted_type(self, operands);

    return type_of_function(F_INEXACT, &promoted, 1, true);
}

static PrintedExpression print_product(Printer *printer, const Expr *self, Layout wanted)
{
    const Expr *left = self->kids.items[0], *right = self->kids.items[1];
    /* `@` takes a single vector as it is. */
    bool has_row = inner_rank(left->axes) == 1 && varies(left);
    bool has_column = inner_rank(right->axes) == 1 && varies(right);
    const char *text = text_format(printer->arena, "%s @ %s",
                                   matrices_text(printer, self, 0, false, BINDS_PRODUCT),
                                   matrices_text(printer, self, 1, has_column, BINDS_UNARY));

    if (!has_row && !has_column)
        return fitted(printer, (PrintedExpression){text, BINDS_PRODUCT}, self, wanted);
    return fitted(printer,
                  atom(text_format(printer->arena, "(%s)[..., 0%s]", text, has_row ? ", :" : "")),
                  self, wanted);
}

static Extents product_extents(RowWalk *walk, const Expr *self, const Extents *operands)
{
    int left = inner_rank(self->kids.items[0]->axes), right = inner_rank(self->kids.items[1]->axes);
    Extents extents = {0};

    rows_equate(walk, extent_at(operands[0], 0), extent_at(operands[1], right - 1));
    extents.lengths[right - 1] = extent_at(operands[0], 1);
    extents.has[right - 1] = left == 2;
    if (right == 2) {
        extents.lengths[0] = extent_at(operands[1], 0);
        extents.has[0] = true;
    }
    return extents;
}

static Expr *stacking(Lowering *self, const Idiom *idiom, Expr *first, Expr *second, int rank)
{
    Expr *result = expr_add(self->nest, idiom_new(self, idiom), first);

    if (second)
        expr_add(self->nest, result, second);
    vec_each(operand, result->kids)
        if ((*operand)->firm != (*operand)->axes)
            unsupported(self, self->statement);
    result->axes = result->firm = (result->axes & LOOP_AXES) | inner_axes(rank);
    self->nest->has_stacks = self->nest->rounds_differently = true;
    demand_a_pass(self);
    return result;
}

Expr *matrix_product(Lowering *self, Expr *left, Expr *right)
{
    static const Idiom PRODUCT = {promoted_type, print_product, .extents = product_extents};

    return stacking(self, &PRODUCT, left, right,
                    inner_rank(left->axes) + inner_rank(right->axes) - 2);
}

static void demand_equal(RowWalk *walk, Linear a, Linear b)
{
    rows_demand(walk, a, b);
    rows_demand(walk, b, a);
}

static PrintedExpression print_linalg(Printer *printer, const Expr *self, Layout wanted)
{
    Arena *arena = printer->arena;
    const char *arguments = matrices_text(printer, self, 0, false, BINDS_ARGUMENT);
    bool has_column = self->kids.count == 2 && inner_rank(self->axes) == 1;

    if (self->kids.count == 2)
        arguments = text_format(arena, "%s, %s", arguments,
                                matrices_text(printer, self, 1, true, BINDS_ARGUMENT));
    if (self->row->id == NP_TRACE)
        return fitted(
            printer,
            print_numpy(printer, "trace", text_format(arena, "%s, axis1=-2, axis2=-1", arguments)),
            self, wanted);
    const char *call =
        print_numpy(printer, text_format(arena, "linalg.%s", api_name(self->row->id)), arguments)
            .text;
    return fitted(printer, atom(has_column ? text_format(arena, "%s[..., 0]", call) : call), self,
                  wanted);
}

static Extents linalg_extents(RowWalk *walk, const Expr *self, const Extents *operands)
{
    Linear side = extent_at(operands[0], 0);

    demand_equal(walk, side, extent_at(operands[0], 1));
    if (self->kids.count == 2)
        demand_equal(walk, side, extent_at(operands[1], inner_rank(self->axes) - 1));
    return inner_rank(self->axes) ? operands[self->kids.count - 1] : (Extents){0};
}

static const Idiom TRACE = {promoted_type, print_linalg, .extents = linalg_extents};
static const Idiom DETERMINANT = {factored_type, print_linalg, .extents = linalg_extents};
const Idiom INVERSION = {factored_type, print_linalg, .extents = linalg_extents};

Expr *determinant_of(Nest *nest, Expr *matrix)
{
    Expr *determinant = expr_add(nest, expr_new(nest, E_IDIOM, NULL), matrix);

    determinant->idiom = &DETERMINANT;
    determinant->row = api_row(LINALG_DET);
    determinant->axes = determinant->firm = matrix->axes & LOOP_AXES;
    return determinant;
}

static PrintedExpression print_cross(Printer *printer, const Expr *self, Layout wanted)
{
    return fitted(printer,
                  print_numpy(printer, "cross", all_kids(printer, self, stacked(printer, self, 1))),
                  self, wanted);
}

static Extents cross_extents(RowWalk *walk, const Expr *self, const Extents *operands)
{
    for (size_t i = 0; i < self->kids.count; i++)
        demand_equal(walk, extent_at(operands[i], 0), linear_constant(3));
    return operands[0];
}

static PrintedExpression print_outer(Printer *printer, const Expr *self, Layout wanted)
{
    return (PrintedExpression){
        text_format(printer->arena, "%s * %s",
                    kid_text(printer, self, 0, with_inner_swapped(wanted), BINDS_PRODUCT),
                    kid_text(printer, self, 1, wanted, BINDS_UNARY)),
        BINDS_PRODUCT};
}

static Extents outer_extents(RowWalk *walk, const Expr *self, const Extents *operands)
{
    (void)walk;
    (void)self;
    return (Extents){{extent_at(operands[1], 0), extent_at(operands[0], 0)}, {true, true}};
}

Expr *lower_matrix_call(Lowering *self, const Node *call)
{
    static const Idiom CROSS = {promoted_type, print_cross, .extents = cross_extents};
    static const Idiom OUTER = {promoted_type, print_outer, .extents = outer_extents};
    const Api *row = api_of(call);
    NodeList arguments = callee_of(call)->arguments;
    bool of_vectors = row->id == NP_CROSS || row->id == NP_OUTER;
    bool inverts = row->id == LINALG_INV || row->id == LINALG_SOLVE;

    if (!of_vectors && !inverts && row->id != LINALG_DET && row->id != NP_TRACE)
        return NULL;
    if ((int)arguments.count != row->inputs || (inverts && self->speculation) ||
        (row->id == NP_CROSS && !target_has(self->nest, "cross")))
        return unsupported(self, call);
    Expr *first = lower_factor(self, arguments.items[0]);
    Expr *second = row->inputs == 2 ? lower_factor(self, arguments.items[1]) : NULL;
    int rank = inner_rank((second ? second : first)->axes);
    if (inner_rank(first->axes) != (of_vectors ? 1 : 2) || !rank || rank > (of_vectors ? 1 : 2))
        return unsupported(self, call);
    if (of_vectors)
        return row->id == NP_CROSS ? stacking(self, &CROSS, first, second, 1)
                                   : stacking(self, &OUTER, first, second, 2);
    /* NumPy 1 takes a matrix with one axis less than the stack for a stack of vectors. */
    if (second)
        second = repeated(self, second, (first->axes | second->axes) & LOOP_AXES);
    Expr *result = stacking(self,
                            inverts               ? &INVERSION
                            : row->id == NP_TRACE ? &TRACE
                                                  : &DETERMINANT,
                            first, second, inverts ? rank : 0);
    result->row = row;
    self->nest->may_be_singular |= inverts;
    return result;
}

static PrintedExpression print_transposed(Printer *printer, const Expr *self, Layout wanted)
{
    return print_expression(printer, self->kids.items[0], with_inner_swapped(wanted));
}

static Extents transposed_extents(RowWalk *walk, const Expr *self, const Extents *operands)
{
    (void)walk;
    (void)self;
    return (Extents){{extent_at(operands[0], 1), extent_at(operands[0], 0)}, {true, true}};
}

Expr *transposed(Lowering *self, Expr *matrix)
{
    static const Idiom TRANSPOSED = {NULL, print_transposed, transposed_extents, .is_view = true};

    return expr_add(self->nest, idiom_new(self, &TRANSPOSED), matrix);
}

Expr *lower_transposed(Lowering *self, const Node *node, const Node *operand)
{
    Expr *array = lower_expression(self, operand);

    if (inner_rank(array->firm) == 1 && inner_rank(array->axes) == 1)
        return array;
    if (array->firm != array->axes || inner_rank(array->axes) != 2 ||
        !note_view(self, operand, array))
        return unsupported(self, node);
    return transposed(self, array);
}
