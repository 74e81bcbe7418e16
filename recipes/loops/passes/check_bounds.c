/* Whether each slice takes exactly the elements that the loop did. An index that is out of range
 * raises and a negative one wraps, but a slice is clipped without a word.
 *
 * Where the bounds depend on the index of a loop around the nest, the question is put once, before
 * that loop, for all its passes. A RUN then has one case to record, and not one for each pass. */
#include "recipes/loops/ir/nest.h"

enum {
    /* Numbers of variables that stand for what is not known. */
    UNKNOWNS = 1 << 24,
    /* Rows longer than this are no vector or stencil, and a table of them would be large. */
    SHORT_ROW = 16,
    MOST_PASSES = 1 << 24,
};

typedef struct {
    int variable;
    Linear start, stop;
} OuterLoop;

typedef struct {
    Nest *nest;
    const Node *anchor;
    Vec(OuterLoop) outer;
    Vec(Operand) operands;
    Vec(int) places;     /* for each variable, among the operands; -1 for an index */
    Vec(Linear) extents; /* of the inner axes of values that outgrow their arrays */
} Geometry;

typedef struct {
    const Geometry *geometry;
    Linear *values; /* of each variable */
    System system;
    int given; /* how many of the constraints hold throughout */
    Truth truth;
} Proof;

static Linear resolve(const Proof *self, Linear form)
{
    Linear result = {.constant = form.constant, .broken = form.broken};

    for (int i = 0; i < form.count; i++) {
        int variable = form.terms[i].variable;
        bool is_own = variable < (int)self->geometry->places.count;
        result = linear_add(result, is_own ? self->values[variable] : linear_variable(variable),
                            form.terms[i].factor);
    }
    return result;
}

static Linear from_dim(Dim dim, Atom *atoms, size_t variable)
{
    size_t same = 0;

    dim = dim_as_number(dim);
    if (dim_is_constant(dim))
        return linear_constant(dim.offset);
    atoms[variable] = dim.known ? dim.atom : 0;
    while (same < variable && !(dim.known && atoms[same] == dim.atom))
        same++;
    return linear_shift(linear_variable(UNKNOWNS + (int)same), dim.known ? dim.offset : 0);
}

static void begin_proof(Proof *self, const OperandValues *values)
{
    const Geometry *geometry = self->geometry = values->data;
    size_t count = geometry->places.count;
    Atom *atoms = arena_array(values->arena, Atom, count);

    self->values = arena_array(values->arena, Linear, count);
    self->system.count = 0;
    self->truth = YES;
    for (size_t i = 0; i < count; i++) {
        Variable variable = geometry->nest->variables.items[i];
        self->values[i] = linear_variable((int)i);
        if (geometry->places.items[i] < 0 || !values->count)
            continue;
        Value value = values->values[geometry->places.items[i]];
        if (variable.kind == V_NUMBER) {
            self->truth = truth_and(self->truth, value_is_integer(value));
            /* Its sums would wrap. */
            if (value_has_dtype(value, DT_UNSIGNED | DT_INT8 | DT_INT16) == YES)
                self->truth = NO;
            self->values[i] = from_dim(value.number, atoms, i);
            continue;
        }
        bool is_ranked =
            value.kinds == K_ARRAY && shape_has_rank(value.shape, variable.array->rank);
        self->values[i] =
            from_dim(is_ranked ? value.shape.dims[variable.axis] : (Dim){0}, atoms, i);
        if (self->values[i].count)
            system_at_most(&self->system, linear_constant(0), self->values[i]);
    }
    self->given = self->system.count;
}

static void at_most(Proof *self, Linear a, Linear b)
{
    system_at_most(&self->system, resolve(self, a), resolve(self, b));
}

/* The loops that stay, and of the vector loops those in `running`. */
static void assume_inside(Proof *self, const Loop *loop, Axes running)
{
    self->system.count = self->given;
    vec_each(outer, self->geometry->outer) {
        at_most(self, outer->start, linear_variable(outer->variable));
        at_most(self, linear_variable(outer->variable), linear_shift(outer->stop, -1));
    }
    if (self->geometry->nest->scheme.is_guarded)
        running = LOOP_AXES;
    for (; loop; loop = loop->parent) {
        int first = self->system.count;
        if (!loop->is_vector || (running & axis_of(loop)))
            constrain_to_loop(self->geometry->nest, &self->system, loop, 0);
        for (Constraint *at = self->system.constraints + first;
             at < self->system.constraints + self->system.count; at++)
            at->form = resolve(self, at->form);
    }
}

static bool has_unknowns(const Proof *self)
{
    for (int row = self->given; row < self->system.count; row++)
        for (int i = 0; i < self->system.constraints[row].form.count; i++)
            if (self->system.constraints[row].form.terms[i].variable >= UNKNOWNS)
                return true;
    return false;
}

/* That a <= b, given what has been assumed. */
static void prove(Proof *self, Linear a, Linear b)
{
    int count = self->system.count;

    at_most(self, linear_shift(b, 1), a);
    if (self->truth != NO && system_may_hold(&self->system))
        self->truth = truth_and(self->truth, has_unknowns(self) ? MAYBE : NO);
    self->system.count = count;
}

/* With no passes, `a[1:n - 1]` is empty only if its stop does not count from the end. */
static void prove_empty(Proof *self, const Subscript *subscript, Linear length, const Loop *around)
{
    Sweep sweep = sweep_of(subscript);

    assume_inside(self, around, 0);
    at_most(self, trip_span(subscript->loop), linear_constant(0));
    at_most(self, sweep.stop, linear_constant(-1));
    at_most(self, linear_constant(0), sweep.start);
    prove(self, linear_add(length, sweep.stop, 1), sweep.start);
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

    assume_inside(self, touch->statement->loop, stays ? LOOP_AXES : axes_in(nest, form));
    if (!stays || !may_wrap)
        prove(self, linear_add(linear_constant(0), length, -may_wrap), form);
    if (!stays)
        prove(self, form, linear_shift(length, -1));
    if (!is_sweep || subscript->counts_from_end || nest->scheme.is_guarded)
        return;
    prove_empty(self, subscript, length, touch->statement->loop);
}

/* Rows of different lengths do no harm in a loop that makes no pass, but would in its array form.
 * The length of a part of a row is not known, since its bounds may be clipped. */
static bool may_have_unequal_rows(const Proof *self)
{
    Nest *nest = self->geometry->nest;
    int64_t lengths[MAX_INNER] = {0};

    vec_each(touch, nest->touches) {
        int inner = inner_rank(touch->access->axes);
        vec_each(subscript, touch->access->subscripts) {
            inner -= subscript->kind >= SUB_SLICE;
            if (subscript->kind != SUB_SLICE || !touch->access->input->is_used || inner < 0)
                continue;
            if (!is_whole_slice(subscript))
                return true;
            Linear length = resolve(self, length_of(nest, touch->access->input, subscript->axis));
            if (!linear_is_constant(length) || length.constant == 1)
                continue;
            if (lengths[inner] && lengths[inner] != length.constant + 1)
                return true;
            lengths[inner] = length.constant + 1;
        }
    }
    return false;
}

static Truth test_bounds(const OperandValues *values)
{
    Proof proof;

    begin_proof(&proof, values);
    const Nest *nest = proof.geometry->nest;
    bool may_clash = may_have_unequal_rows(&proof);
    vec_each(loop, nest->loops) {
        assume_inside(&proof, (*loop)->parent, 0);
        bool is_known = linear_is_constant(resolve(&proof, trip_span(*loop)));
        if (((*loop)->must_run || (may_clash && is_known && (*loop)->is_vector)) &&
            !nest->scheme.is_guarded)
            prove(&proof, linear_constant(1), trip_span(*loop));
    }
    assume_inside(&proof, NULL, 0);
    vec_each(equality, nest->equalities) {
        prove(&proof, equality->a, equality->b);
        prove(&proof, equality->b, equality->a);
    }
    vec_each(touch, nest->touches)
        vec_each(subscript, touch->access->subscripts)
            if (subscript->is_affine && touch->access->input->is_used && proof.truth != NO)
                prove_in_range(&proof, touch, subscript);
    return proof.truth;
}

static Truth test_small(const OperandValues *values)
{
    Proof proof;

    begin_proof(&proof, values);
    const Nest *nest = proof.geometry->nest;
    assume_inside(&proof, NULL, 0);
    vec_each(extent, proof.geometry->extents)
        prove(&proof, *extent, linear_constant(SHORT_ROW));
    vec_each(loop, nest->loops)
        vec_each(value, nest->oversized)
            if ((*value)->axes == axis_of(*loop)) {
                assume_inside(&proof, (*loop)->parent, 0);
                prove(&proof, trip_span(*loop), linear_constant(MOST_PASSES));
            }
    return proof.truth;
}

/* A long loop of operations on short arrays is slower than one on numbers. */
static Truth test_worthwhile(const OperandValues *values)
{
    enum { FEW = 8, MANY = 64 };
    Proof proof;

    begin_proof(&proof, values);
    vec_each(kept, proof.geometry->nest->loops) {
        Linear passes = resolve(&proof, trip_span(*kept));
        bool is_long = !(*kept)->is_vector && linear_is_constant(passes) && passes.constant > MANY;
        double elements = 1;
        vec_each(loop, proof.geometry->nest->loops) {
            Linear span = resolve(&proof, trip_span(*loop));
            if ((*loop)->is_vector)
                elements *= linear_is_constant(span) ? (double)span.constant : MANY;
        }
        if (is_long && elements > 0 && elements < FEW)
            return NO;
    }
    return YES;
}

static void find_extents(Geometry *self, const Expr *value)
{
    Nest *nest = self->nest;

    if (!inner_rank(value->axes))
        return;
    vec_each(subscript, value->subscripts) {
        int64_t stop;
        if (subscript->kind != SUB_SLICE ||
            (subscript->limits[1] && expr_integer(subscript->limits[1], &stop) && stop >= 0 &&
             stop <= SHORT_ROW))
            continue;
        vec_push(nest->arena, &self->extents,
                 value->input ? length_of(nest, value->input, subscript->axis) : subscript->form);
    }
    if (value->definition)
        find_extents(self, value->definition);
    vec_each(kid, value->kids)
        find_extents(self, *kid);
}

static Linear outer_bound(Nest *nest, const Node *node)
{
    int64_t number;

    if (node_integer(tree_of(node), node, &number))
        return linear_constant(number);
    if (node->kind == N_BINARY && node->op <= OP_SUBTRACT)
        return linear_add(outer_bound(nest, node->kids[0]), outer_bound(nest, node->kids[1]),
                          node->op == OP_ADD ? 1 : -1);
    return linear_variable(nest_variable(nest, (Variable){V_NUMBER, .node = node}));
}

static bool is_outer_index(const Geometry *self, size_t variable)
{
    vec_each(outer, self->outer)
        if (outer->variable == (int)variable)
            return true;
    return false;
}

static bool holds_throughout(const Node *node, const Node *loop, bool is_number)
{
    StepList steps = steps_of_loop(loop);

    each_node(part, tree_of(node), node)
        if (is_number && part->kind == N_SUBSCRIPT && !text_equal(part->kids[0]->name, "shape"))
            return false;
    vec_each(step, steps)
        if (may_rebind(*step, node))
            return false;
    return is_plain_arithmetic(node);
}

/* The variable that is the loop's index, if every other one is the same on all its passes. */
static int sole_changing(const Geometry *self, const Node *loop)
{
    const Symbol *index = loop->kids[TARGET]->symbol;
    int found = -1;

    for (size_t i = 0; i < self->nest->variables.count; i++) {
        Variable variable = self->nest->variables.items[i];
        if (variable.kind == V_INDEX || is_outer_index(self, i))
            continue;
        if (node_is(variable.node, N_NAME) && variable.node->symbol == index)
            found = (int)i;
        else if (!holds_throughout(variable.node ? variable.node : variable.array->node, loop,
                                   variable.node))
            return -1;
    }
    return found;
}

static bool move_anchor_out(Geometry *self)
{
    const Node *loop = self->anchor->parent->parent;
    int64_t step = 1;

    if (loop->kind != N_FOR || self->anchor->parent != loop->kids[BODY] ||
        loop->kids[TARGET]->kind != N_NAME)
        return false;
    const Node *range = loop->kids[HEAD];
    bool is_reversed = is_call_to(range, "builtins", "reversed") && range->count == 2;
    range = is_reversed ? range->kids[1] : range;
    if (!is_call_to(range, "builtins", "range") || !call_keywords_among(range, "") ||
        range->count < 2 || jump_in(loop->kids[BODY], loop) ||
        binds_symbol(loop->kids[BODY], loop->kids[TARGET]->symbol) ||
        mentions_symbol(range, loop->kids[TARGET]->symbol) ||
        (range->count > 3 &&
         (!node_integer(tree_of(loop), range->kids[3], &step) || step * step != 1)))
        return false;
    each_child(bound, range, 1)
        if (!is_plain_arithmetic(bound))
            return false;
    OuterLoop outer = {sole_changing(self, loop), {0}, {0}};
    if (outer.variable < 0)
        return false;
    Linear first = range->count > 2 ? outer_bound(self->nest, range->kids[1]) : linear_constant(0);
    Linear beyond = outer_bound(self->nest, range->kids[range->count > 2 ? 2 : 1]);
    outer.start = step > 0 ? first : linear_shift(beyond, 1);
    outer.stop = step > 0 ? beyond : linear_shift(first, 1);
    vec_push(self->nest->arena, &self->outer, outer);
    self->anchor = loop;
    return true;
}

static int place_of(Geometry *self, Operand operand)
{
    vec_each(known, self->operands)
        if (known->node == operand.node)
            return (int)(known - self->operands.items);
    vec_push(self->nest->arena, &self->operands, operand);
    return (int)self->operands.count - 1;
}

static void list_operands(Geometry *self)
{
    for (size_t i = 0; i < self->nest->variables.count; i++) {
        Variable variable = self->nest->variables.items[i];
        int place = -1;
        if (variable.kind == V_LENGTH)
            place = place_of(self, ON_ENTRY(variable.array->node));
        else if (variable.kind == V_NUMBER && !is_outer_index(self, i))
            place =
                place_of(self, (Operand){variable.node, is_plain_arithmetic(variable.node), true});
        vec_push(self->nest->arena, &self->places, place);
    }
}

static void require_of(Geometry *self, Rewrite *rewrite, Truth (*test)(const OperandValues *),
                       FactRole role, const char *sentence)
{
    if (self->operands.count)
        require_fact(rewrite,
                     (Predicate){self->anchor, self->operands.items, self->operands.count, test,
                                 self, .role = role},
                     "%s", sentence);
    else
        require(rewrite, test(&(OperandValues){.arena = self->nest->arena, .data = self}) == YES,
                "%s", sentence);
}

void require_in_bounds(Nest *self, Rewrite *rewrite)
{
    Geometry *geometry = arena_one(self->arena, Geometry);
    bool must_run = false, keeps_loops = false;

    *geometry = (Geometry){.nest = self, .anchor = self->root};
    vec_each(touch, self->touches)
        vec_each(subscript, touch->access->subscripts)
            if ((subscript->is_affine || is_whole_slice(subscript)) &&
                touch->access->input->is_used)
                length_of(self, touch->access->input, subscript->axis);
    vec_each(value, self->oversized)
        find_extents(geometry, *value);
    while (move_anchor_out(geometry))
        continue;
    list_operands(geometry);
    vec_each(loop, self->loops) {
        must_run |= (*loop)->must_run && !self->scheme.is_guarded;
        keeps_loops |= !(*loop)->is_vector;
    }
    require_of(geometry, rewrite, test_bounds, FACT_NEEDED,
               text_format(self->arena, "%s%s", must_run ? "the range is not empty and " : "",
                           self->has_guessed_lengths ? "lengths match" : "indices stay in bounds"));
    if (self->oversized.count)
        require_of(geometry, rewrite, test_small, FACT_NEEDED, STAYS_SMALL);
    if (keeps_loops)
        require_of(geometry, rewrite, test_worthwhile, FACT_VETO, OVER_ELEMENTS);
}
