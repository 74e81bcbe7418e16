/* Whether each slice takes exactly the elements that the loop did. An index that is out of range
 * raises and a negative one wraps, but a slice is clipped without a word.
 *
 * Where the bounds depend on the index of a loop around the nest, the question is put for all its
 * passes. A RUN then has one case to record, and not one for each pass.
 *
 * What cannot be proved is left to the guard, as inequalities between what is known on entry. */
#include "recipes/loops/ir/nest.h"
#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/refinement.h"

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

/* `n // 2`, which is a variable of its own. */
typedef struct {
    int variable;
    Linear dividend;
    int64_t divisor;
} Quotient;

typedef struct {
    Nest *nest;
    Vec(Quotient) quotients;
    const Node *outermost; /* of the loops in `outer`, or the nest */
    RowConditionList rows;
    size_t own_variables; /* the rest only bound the loops around, or are dividends */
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
    const OperandValues *inputs;
    bool knows_outer;   /* the bounds of the loops around are integers that do not wrap */
    Vec(Linear) wanted; /* each is at least zero, if the guard says so */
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

static void constrain_by_bounds(Proof *self, Linear value, Bounds bounds)
{
    if (value.count && bounds.least > INT64_MIN)
        system_at_most(&self->system, linear_constant(bounds.least), value);
    if (value.count && bounds.most < INT64_MAX)
        system_at_most(&self->system, value, linear_constant(bounds.most));
}

static void bind_number(Proof *self, size_t variable, Value value, Atom *atoms)
{
    const Geometry *geometry = self->geometry;
    const Node *node = geometry->nest->variables.items[variable].node;
    /* The sums of a narrower one could wrap. */
    Truth is_integer = truth_and(value_is_integer(value), value_has_dtype(value, TESTED_INT));

    if (variable < geometry->own_variables)
        self->truth = truth_and(self->truth, is_integer);
    else
        self->knows_outer &= is_integer == YES;
    self->values[variable] = from_dim(value.number, atoms, variable);
    constrain_by_bounds(self, self->values[variable],
                        dim_bounds(node->scope->module, value.number));
    if (!self->inputs->seen && node_contains(geometry->nest->root, node))
        constrain_by_bounds(self, self->values[variable], integer_bounds(node));
}

static void begin_proof(Proof *self, const OperandValues *values)
{
    const Geometry *geometry = self->geometry = values->data;
    const Module *module = geometry->nest->root->scope->module;
    size_t count = geometry->places.count;
    Atom *atoms = arena_array(values->arena, Atom, count);

    self->values = arena_array(values->arena, Linear, count);
    self->system.count = 0;
    self->truth = YES;
    self->inputs = values;
    self->knows_outer = true;
    memset(&self->wanted, 0, sizeof self->wanted);
    for (size_t i = 0; i < count; i++) {
        Variable variable = geometry->nest->variables.items[i];
        self->values[i] = linear_variable((int)i);
        if (geometry->places.items[i] < 0)
            continue;
        Value value = values->values[geometry->places.items[i]];
        if (variable.kind == V_NUMBER) {
            bind_number(self, i, value, atoms);
            continue;
        }
        bool is_ranked =
            value.kinds == K_ARRAY && shape_has_rank(value.shape, variable.array->rank);
        Dim length = is_ranked ? value.shape.dims[variable.axis] : (Dim){0};
        self->values[i] = from_dim(length, atoms, i);
        constrain_by_bounds(self, self->values[i], length_bounds(module, length));
    }
    for (size_t i = 0; self->knows_outer && i < geometry->quotients.count; i++) {
        Quotient quotient = geometry->quotients.items[i];
        Linear dividend = resolve(self, quotient.dividend);
        Linear whole =
            linear_add(linear_constant(0), self->values[quotient.variable], quotient.divisor);
        system_at_most(&self->system, whole, dividend);
        system_below(&self->system, dividend, linear_shift(whole, quotient.divisor));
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
        if (!self->knows_outer)
            break;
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
    if (self->geometry->outer.count && !self->knows_outer)
        return true;
    for (int row = self->given; row < self->system.count; row++)
        for (int i = 0; i < self->system.constraints[row].form.count; i++)
            if (self->system.constraints[row].form.terms[i].variable >= UNKNOWNS)
                return true;
    return false;
}

static Linear last_index(const Proof *self, const Loop *loop)
{
    const Nest *nest = self->geometry->nest;
    Linear before_stop = linear_shift(loop->stop, -1), span = trip_span(loop);

    if (loop->step > 1 && linear_is_constant(span) && span.constant > 0)
        return linear_shift(before_stop, -((span.constant - 1) % loop->step));
    for (int i = 0; i < span.count; i++)
        if (nest->variables.items[span.terms[i].variable].kind == V_INDEX)
            return before_stop;
    vec_each(variable, nest->variables)
        if (variable->kind == V_LAST && variable->loop == loop)
            return linear_variable((int)(variable - nest->variables.items));
    return before_stop;
}

/* Leaves it to the guard that `form` is at least zero: on the pass where it is least. */
static void want(Proof *self, Linear form)
{
    const Nest *nest = self->geometry->nest;

    for (size_t id = nest->loops.count; id-- > 0;) {
        const Loop *loop = nest->loops.items[id];
        int64_t factor = linear_factor(form, loop->variable);
        if (factor)
            form = linear_substitute(form, loop->variable,
                                     factor > 0 ? loop->start : last_index(self, loop));
    }
    Linear known = resolve(self, form);
    if (!self->inputs->terms || form.broken || (linear_is_constant(known) && known.constant < 0))
        self->truth = truth_and(self->truth, MAYBE);
    else
        vec_push(self->inputs->arena, &self->wanted, form);
}

/* Whether a <= b, given what has been assumed. */
static Truth is_at_most(Proof *self, Linear a, Linear b)
{
    int count = self->system.count;
    Truth truth = YES;

    at_most(self, linear_shift(b, 1), a);
    if (a.broken || b.broken)
        truth = MAYBE;
    else if (self->truth != NO && system_may_hold(&self->system))
        truth = has_unknowns(self) ? MAYBE : NO;
    self->system.count = count;
    return truth;
}

static void prove(Proof *self, Linear a, Linear b)
{
    Truth truth = is_at_most(self, a, b);

    if (truth == MAYBE)
        want(self, linear_add(b, a, -1));
    else
        self->truth = truth_and(self->truth, truth);
}

static bool loads_an_element(const Nest *nest, Linear form)
{
    for (int i = 0; i < form.count; i++) {
        const Node *number = nest->variables.items[form.terms[i].variable].node;
        if (number && !is_size(number))
            each_node(node, tree_of(number), number)
                if (node->kind == N_SUBSCRIPT && !is_size(node))
                    return true;
    }
    return false;
}

static void drop_implied(Proof *self)
{
    Linear *wanted = self->wanted.items;

    for (size_t i = self->wanted.count; i-- > 0;) {
        assume_inside(self, NULL, 0);
        for (size_t other = 0; other < self->wanted.count; other++)
            if (other != i && !loads_an_element(self->geometry->nest, wanted[other]))
                at_most(self, linear_constant(0), wanted[other]);
        if (is_at_most(self, linear_constant(0), wanted[i]) == YES)
            memmove(wanted + i, wanted + i + 1, sizeof *wanted * (--self->wanted.count - i));
    }
}

/* Gives the guard what was wanted. An element is loaded only once its subscript has been tested. */
static Truth end_proof(Proof *self)
{
    Nest *nest = self->geometry->nest;

    if (self->truth != YES)
        return self->truth;
    drop_implied(self);
    vec_each(form, self->wanted) {
        const Linear *opposite = NULL;
        vec_each(other, self->wanted) {
            Linear sum = linear_add(*form, *other, 1);
            opposite = linear_is_constant(sum) && !sum.constant ? other : opposite;
        }
        if (opposite && opposite < form)
            continue;
        Term term = comparison_term(nest, *form, opposite != NULL);
        if (loads_an_element(nest, *form))
            term = (Term){TERM_DOMAIN, .subject = text_format(nest->arena, "%s %s %s", term.subject,
                                                              operator_text(term.op), term.other)};
        given_term(self->inputs, term);
    }
    return YES;
}

/* With no passes, `a[1:n - 1]` is empty only if its stop does not count from the end. */
static void prove_empty(Proof *self, const Subscript *subscript, Linear length, const Loop *around)
{
    Sweep sweep = sweep_of(subscript);

    assume_inside(self, around, 0);
    at_most(self, trip_span(subscript->loop), linear_constant(0));
    at_most(self, sweep.stop, linear_constant(-1));
    at_most(self, linear_constant(0), sweep.start);
    Truth truth = is_at_most(self, linear_add(length, sweep.stop, 1), sweep.start);
    if (truth == MAYBE)
        want(self, sweep.stop);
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

    assume_inside(self, touch->statement->loop, stays ? LOOP_AXES : axes_in(nest, form));
    if (!stays || !may_wrap)
        prove(self, linear_add(linear_constant(0), length, -may_wrap), form);
    if (!stays)
        prove(self, form, linear_shift(length, -1));
    if (!is_sweep || subscript->counts_from_end || nest->scheme.is_guarded)
        return;
    prove_empty(self, subscript, length, touch->statement->loop);
}

static void prove_a_pass(Proof *self, const Loop *loop)
{
    assume_inside(self, loop->parent, 0);
    if (!self->geometry->nest->scheme.is_guarded)
        prove(self, linear_constant(1), trip_span(loop));
}

/* Rows that do not fit raise in both forms, which will do if that is where the loop would stop. */
static void prove_row(Proof *self, const RowCondition *row)
{
    const Nest *nest = self->geometry->nest;
    bool may_raise = !nest->speculates && may_raise_in(nest, row->statement);

    for (const Loop *loop = row->statement->loop; loop; loop = loop->parent)
        may_raise &= loop->is_vector || !nest->is_exposed;
    assume_inside(self, row->statement->loop, 0);
    if (is_at_most(self, row->a, row->b) == YES)
        return;
    if (!may_raise)
        prove(self, row->a, row->b);
    for (const Loop *loop = row->statement->loop; loop && may_raise; loop = loop->parent)
        if (loop->is_vector)
            prove_a_pass(self, loop);
}

static Truth test_bounds(const OperandValues *values)
{
    Proof proof;

    begin_proof(&proof, values);
    const Nest *nest = proof.geometry->nest;
    vec_each(loop, nest->loops)
        if ((*loop)->must_run)
            prove_a_pass(&proof, *loop);
    vec_each(row, proof.geometry->rows)
        prove_row(&proof, row);
    assume_inside(&proof, NULL, 0);
    vec_each(equality, nest->equalities) {
        prove(&proof, equality->a, equality->b);
        prove(&proof, equality->b, equality->a);
    }
    vec_each(touch, nest->touches)
        vec_each(subscript, touch->access->subscripts)
            if (subscript->is_affine && touch->access->input->is_used && proof.truth != NO)
                prove_in_range(&proof, touch, subscript);
    return end_proof(&proof);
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
    return end_proof(&proof);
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

static Linear source_form(Nest *nest, const Node *node)
{
    int64_t number;

    if (node_integer(tree_of(node), node, &number))
        return linear_constant(number);
    if (node->kind == N_BINARY && node->op <= OP_SUBTRACT)
        return linear_add(source_form(nest, node->kids[0]), source_form(nest, node->kids[1]),
                          node->op == OP_ADD ? 1 : -1);
    return linear_variable(nest_variable(nest, (Variable){V_NUMBER, .node = node}));
}

static void find_quotients(Geometry *self)
{
    for (size_t i = 0; i < self->own_variables; i++) {
        const Node *node = self->nest->variables.items[i].node;
        int64_t divisor;
        if (node_is(node, N_BINARY) && node->op == OP_FLOOR_DIVIDE && is_plain_arithmetic(node) &&
            node_integer(tree_of(node), node->kids[1], &divisor) && divisor > 0)
            vec_push(self->nest->arena, &self->quotients,
                     (Quotient){(int)i, source_form(self->nest, node->kids[0]), divisor});
    }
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
        if (variable.loop || is_outer_index(self, i))
            continue;
        if (node_is(variable.node, N_NAME) && variable.node->symbol == index)
            found = (int)i;
        else if (!holds_throughout(variable.node ? variable.node : variable.array->node, loop,
                                   variable.node))
            return -1;
    }
    return found;
}

static bool add_outer_loop(Geometry *self)
{
    const Node *loop = self->outermost->parent->parent;
    int64_t step = 1;

    if (loop->kind != N_FOR || self->outermost->parent != loop->kids[BODY] ||
        loop->kids[TARGET]->kind != N_NAME)
        return false;
    const Node *range = loop->kids[HEAD];
    bool is_reversed = calls(range, PY_REVERSED) && range->count == 2;
    range = is_reversed ? range->kids[1] : range;
    if (!calls(range, PY_RANGE) || !call_keywords_among(range, "") || range->count < 2 ||
        jump_in(loop->kids[BODY], loop) ||
        binds_symbol(loop->kids[BODY], loop->kids[TARGET]->symbol) ||
        mentions_symbol(range, loop->kids[TARGET]->symbol) ||
        (range->count > 3 &&
         (!node_integer(tree_of(loop), range->kids[3], &step) || step * step != 1)))
        return false;
    each_child(bound, range, 1)
        if (!holds_throughout(bound, loop, true))
            return false;
    OuterLoop outer = {sole_changing(self, loop), {0}, {0}};
    if (outer.variable < 0)
        return false;
    Linear first = range->count > 2 ? source_form(self->nest, range->kids[1]) : linear_constant(0);
    Linear beyond = source_form(self->nest, range->kids[range->count > 2 ? 2 : 1]);
    outer.start = step > 0 ? first : linear_shift(beyond, 1);
    outer.stop = step > 0 ? beyond : linear_shift(first, 1);
    vec_push(self->nest->arena, &self->outer, outer);
    self->outermost = loop;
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
    require_fact(rewrite,
                 (Predicate){self->nest->root, self->operands.items, self->operands.count, test,
                             self, .role = role},
                 "%s", sentence);
}

void require_in_bounds(Nest *self, Rewrite *rewrite)
{
    Geometry *geometry = arena_one(self->arena, Geometry);
    bool must_run = false, keeps_loops = false;

    *geometry = (Geometry){.nest = self, .outermost = self->root};
    vec_each(touch, self->touches)
        vec_each(subscript, touch->access->subscripts)
            if ((subscript->is_affine || is_whole_slice(subscript)) &&
                touch->access->input->is_used)
                length_of(self, touch->access->input, subscript->axis);
    vec_each(value, self->oversized)
        find_extents(geometry, *value);
    geometry->rows = row_conditions(self);
    vec_each(loop, self->loops)
        if ((*loop)->step > 1)
            nest_variable(self, (Variable){V_LAST, .loop = *loop});
    geometry->own_variables = self->variables.count;
    find_quotients(geometry);
    while (add_outer_loop(geometry))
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
