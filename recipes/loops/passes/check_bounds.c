/* Whether each slice takes exactly the elements that the loop did. An index that is out of range
 * raises and a negative one wraps, but a slice is clipped without a word. */
#include "recipes/loops/idioms/idiom.h"
#include "recipes/loops/passes/proof.h"

enum { MOST_PASSES = 1 << 24, LARGEST_TABLE = 1 << 25 };

/* With no passes, `a[1:n - 1]` is empty only if its stop does not count from the end. */
static void prove_empty(Proof *self, const Subscript *subscript, Linear length, const Loop *around)
{
    Sweep sweep = sweep_of(subscript);

    proof_assume_inside(self, around, 0);
    proof_assume_at_most(self, trip_span(subscript->loop), linear_constant(0));
    proof_assume_at_most(self, sweep.stop, linear_constant(-1));
    proof_assume_at_most(self, linear_constant(0), sweep.start);
    Truth truth = proof_is_at_most(self, linear_add(length, sweep.stop, 1), sweep.start);
    if (truth == MAYBE)
        proof_want(self, sweep.stop);
    else
        self->truth = truth_and(self->truth, truth);
}

static Axes axes_in(const Nest *nest, Linear form)
{
    Axes axes = 0;

    for (int i = 0; i < form.count; i++) {
        const Loop *loop = nest->variables.items[form.terms[i].variable].loop;
        axes |= loop ? axis_of(loop) : 0;
    }
    return axes;
}

static void prove_in_range(Proof *self, const Touch *touch, const Subscript *subscript)
{
    Nest *nest = self->geometry->nest;
    Linear form = subscript->form, length = length_of(nest, touch->access->input, subscript->axis);
    bool stays = touch->statement->kind == S_KEPT,
         is_sweep = subscript->kind == SUB_SWEEP && !stays;
    /* The test for dependence took different subscripts for different elements. */
    bool may_wrap = !is_sweep && (!touch->access->input->is_written || linear_is_constant(form));

    proof_assume_inside(self, touch->statement->loop, stays ? LOOP_AXES : axes_in(nest, form));
    if (subscript->is_clipped) {
        proof_require(self, linear_constant(0), subscript->least);
        proof_require(self, subscript->most, linear_shift(length, -1));
        return;
    }
    if (!stays || !may_wrap)
        proof_require(self, linear_add(linear_constant(0), length, -may_wrap), form);
    if (!stays)
        proof_require(self, form, linear_shift(length, -1));
    if (!is_sweep || subscript->counts_from_end || nest->scheme.is_guarded)
        return;
    prove_empty(self, subscript, length, touch->statement->loop);
}

static void prove_a_pass(Proof *self, const Loop *loop)
{
    proof_assume_inside(self, loop->parent, 0);
    if (!loop->is_vector || !self->geometry->nest->scheme.is_guarded)
        proof_require(self, linear_constant(1), trip_span(loop));
}

/* It may be out of range on a late pass, whose error would now come before the first pass's. */
static bool has_computed_gather(const Nest *nest)
{
    vec_each(touch, nest->touches)
        vec_each(subscript, touch->access->subscripts)
            if (subscript->kind == SUB_GATHER && !subscript->is_affine)
                return true;
    return false;
}

/* Rows that do not fit raise in both forms, which will do if that is where the loop would stop. */
static void prove_row(Proof *self, const RowCondition *row)
{
    const Nest *nest = self->geometry->nest;
    bool may_raise = !row->is_silent && !nest->speculates && may_raise_in(nest, row->statement) &&
                     !has_computed_gather(nest) && !nest->may_be_singular;

    for (const Loop *loop = row->statement->loop; loop; loop = loop->parent)
        may_raise &= loop->is_vector || !nest->is_exposed;
    proof_assume_inside(self, row->statement->loop, row->is_silent ? LOOP_AXES : 0);
    if (proof_is_at_most(self, row->a, row->b) == YES)
        return;
    if (!may_raise)
        proof_require(self, row->a, row->b);
    for (const Loop *loop = row->statement->loop; loop && may_raise; loop = loop->parent)
        if (loop->is_vector)
            prove_a_pass(self, loop);
}

static Truth test_bounds(const OperandValues *values)
{
    Proof proof;

    proof_begin(&proof, values);
    const Nest *nest = proof.geometry->nest;
    proof_assume_inside(&proof, NULL, 0);
    /* These come first, since a step is a divisor in what follows. */
    vec_each(inequality, nest->inequalities)
        proof_require(&proof, inequality->a, inequality->b);
    vec_each(loop, nest->loops)
        if ((*loop)->must_run)
            prove_a_pass(&proof, *loop);
    vec_each(row, proof.geometry->rows)
        prove_row(&proof, row);
    proof_assume_inside(&proof, NULL, 0);
    vec_each(equality, nest->equalities) {
        proof_require(&proof, equality->a, equality->b);
        proof_require(&proof, equality->b, equality->a);
    }
    vec_each(touch, nest->touches)
        vec_each(subscript, touch->access->subscripts)
            if (subscript->is_affine && touch->access->input->is_used && proof.truth != NO)
                prove_in_range(&proof, touch, subscript);
    return proof_end(&proof);
}

static Truth is_small_table(const Proof *proof, LinearList lengths)
{
    Nest *nest = proof->geometry->nest;
    StringList factors = {0};
    double most = 1;
    bool is_known = true;

    vec_each(length, lengths) {
        Linear known = proof_resolve(proof, *length);
        Expr *position = position_at(nest, *length);
        is_known &= linear_is_constant(known);
        most *= (double)known.constant;
        bool is_name = length->count == 1 && !length->constant && length->terms[0].factor == 1;
        const char *text =
            proof->inputs->terms && !has_index(nest, *length)
                ? print_on_entry(nest, NULL, position, is_name ? BINDS_SUM : BINDS_UNARY)
                : NULL;
        if (text)
            vec_push(nest->arena, &factors, text);
    }
    if (is_known)
        return truth_of(most <= LARGEST_TABLE);
    if (factors.count < lengths.count)
        return MAYBE;
    const char *product = text_join(nest->arena, factors, " * ");
    return given_term(proof->inputs, (Term){TERM_DOMAIN, .subject = text_format(
                                                             nest->arena, "%s <= 2**25", product)});
}

static Truth test_small(const OperandValues *values)
{
    Proof proof;

    proof_begin(&proof, values);
    const Nest *nest = proof.geometry->nest;
    proof_assume_inside(&proof, NULL, 0);
    vec_each(extent, proof.geometry->extents)
        proof_require(&proof, *extent, linear_constant(SHORT_ROW));
    vec_each(loop, nest->loops)
        vec_each(value, nest->oversized)
            if ((*value)->axes == axis_of(*loop)) {
                proof_assume_inside(&proof, (*loop)->parent, 0);
                proof_require(&proof, trip_span(*loop), linear_constant(MOST_PASSES));
            }
    vec_each(table, nest->tables)
        proof.truth = truth_and(proof.truth, is_small_table(&proof, *table));
    return proof_end(&proof);
}

/* So that one short visit says nothing of the others. */
static bool has_changing_bounds(const Nest *nest)
{
    vec_each(variable, nest->variables)
        if (variable->node && !dim_is_constant(value_of(variable->node).number))
            return true;
    return false;
}

/* A long loop of operations on short arrays is slower than one on numbers, as is a short list. */
static Truth test_worthwhile(const OperandValues *values)
{
    enum { FEW = 8, MANY = 64 };
    Proof proof;

    proof_begin(&proof, values);
    vec_each(kept, proof.geometry->nest->loops) {
        Linear passes = proof_resolve(&proof, trip_span(*kept));
        bool is_long =
            (proof.geometry->nest->collectors.count && !values->seen &&
             !has_changing_bounds(proof.geometry->nest)) ||
            (!(*kept)->is_vector && linear_is_constant(passes) && passes.constant > MANY);
        double elements = 1;
        vec_each(loop, proof.geometry->nest->loops) {
            Linear span = proof_resolve(&proof, trip_span(*loop));
            if ((*loop)->is_vector)
                elements *= linear_is_constant(span) ? (double)span.constant : MANY;
        }
        if (is_long && elements > 0 && elements < FEW)
            return NO;
    }
    return YES;
}

/* A short inner loop is better kept, around operations on all of the outer one's passes. */
static Truth test_long_rows(const OperandValues *values)
{
    enum { SHORT = 32, MUCH_LONGER = 4 };
    Proof proof;
    double row = 1;

    proof_begin(&proof, values);
    const Nest *nest = proof.geometry->nest;
    vec_each(loop, nest->loops) {
        Linear span = proof_resolve(&proof, trip_span(*loop));
        if ((*loop)->is_vector && (*loop)->parent)
            row *= linear_is_constant(span) ? (double)span.constant : SHORT;
    }
    Linear rows = proof_resolve(&proof, trip_span(nest->top->loop));
    return truth_of(row >= SHORT || !linear_is_constant(rows) ||
                    (double)rows.constant < MUCH_LONGER * row);
}

static void require_of(Geometry *self, Rewrite *rewrite, Truth (*test)(const OperandValues *),
                       FactRole role, const char *sentence)
{
    require_fact(rewrite,
                 (Predicate){self->nest->root, self->operands.items, self->operands.count, test,
                             self, .role = role},
                 "%s", sentence);
}

void require_in_bounds(Nest *self, Rewrite *rewrite)
{
    Geometry *geometry = geometry_of(self);
    bool must_run = false, keeps_loops = false, is_nested = false;

    vec_each(loop, self->loops) {
        must_run |= (*loop)->must_run && !self->scheme.is_guarded;
        keeps_loops |= !(*loop)->is_vector;
        is_nested |= (*loop)->is_vector && (*loop)->parent;
    }
    require_of(geometry, rewrite, test_bounds, FACT_NEEDED,
               text_format(self->arena, "%s%s", must_run ? "the range is not empty and " : "",
                           self->has_guessed_lengths ? "lengths match" : "indices stay in bounds"));
    if (self->oversized.count || self->tables.count)
        require_of(geometry, rewrite, test_small, FACT_NEEDED, STAYS_SMALL);
    if (self->scheme.has_blocks && is_nested)
        require_of(geometry, rewrite, test_long_rows, FACT_VETO, "the inner loop is long");
    if (keeps_loops || self->collectors.count)
        require_of(geometry, rewrite, test_worthwhile, FACT_VETO, OVER_ELEMENTS);
}
