#include "recipes/loops/passes/proof.h"

#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/refinement.h"

/* Numbers of variables that stand for what is not known. */
enum { UNKNOWNS = 1 << 24 };

Linear proof_resolve(const Proof *self, Linear form)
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
    if (!self->inputs->seen)
        constrain_by_bounds(self, self->values[variable], number_bounds(geometry->nest, node));
}

/* The largest or the least of its forms, which is known if they are a known distance apart. */
static void bind_end(Proof *self, size_t place, Variable variable)
{
    LinearList ends = variable.narrowed->ends[variable.axis];
    Linear best = proof_resolve(self, ends.items[0]);
    bool is_known = true;

    vec_each(end, ends) {
        int64_t distance = 0;
        is_known &= linear_distance(proof_resolve(self, *end), best, &distance);
        best = (distance < 0) == variable.axis ? proof_resolve(self, *end) : best;
    }
    self->values[place] = is_known ? best : linear_variable(UNKNOWNS + (int)place);
    vec_each(end, ends) {
        Linear sides[] = {*end, linear_variable((int)place)};
        if (!is_known)
            proof_assume_at_most(self, sides[variable.axis], sides[!variable.axis]);
    }
}

void proof_begin(Proof *self, const OperandValues *values)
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
    for (size_t i = 0; i < count; i++)
        if (geometry->nest->variables.items[i].kind == V_END)
            bind_end(self, i, geometry->nest->variables.items[i]);
    for (size_t i = 0; self->knows_outer && i < geometry->quotients.count; i++) {
        Quotient quotient = geometry->quotients.items[i];
        Linear dividend = proof_resolve(self, quotient.dividend);
        Linear whole =
            linear_add(linear_constant(0), self->values[quotient.variable], quotient.divisor);
        system_at_most(&self->system, whole, dividend);
        system_below(&self->system, dividend, linear_shift(whole, quotient.divisor));
    }
    self->given = self->system.count;
}

void proof_assume_at_most(Proof *self, Linear a, Linear b)
{
    system_at_most(&self->system, proof_resolve(self, a), proof_resolve(self, b));
}

/* A named step may be known for these values, and not for all. */
static void constrain_by_step(Proof *self, const Loop *loop)
{
    Loop known = *loop;

    if (loop->named_step && linear_is_constant(self->values[loop->step_variable])) {
        known.step = self->values[loop->step_variable].constant;
        known.knows_step = true;
    } else if (loop->named_step) {
        system_at_most(&self->system, linear_constant(1), linear_variable(loop->step_variable));
    }
    constrain_to_loop(self->geometry->nest, &self->system, &known, 0);
}

void proof_assume_inside(Proof *self, const Loop *loop, Axes running)
{
    self->system.count = self->given;
    vec_each(outer, self->geometry->outer) {
        if (!self->knows_outer)
            break;
        proof_assume_at_most(self, outer->start, linear_variable(outer->variable));
        proof_assume_at_most(self, linear_variable(outer->variable), linear_shift(outer->stop, -1));
    }
    if (self->geometry->nest->scheme.is_guarded)
        running = LOOP_AXES;
    for (; loop; loop = loop->parent) {
        int first = self->system.count;
        if (!loop->is_vector || (running & axis_of(loop)))
            constrain_by_step(self, loop);
        for (Constraint *at = self->system.constraints + first;
             at < self->system.constraints + self->system.count; at++)
            at->form = proof_resolve(self, at->form);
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

    if (loop->step > 1 && !loop->named_step && linear_is_constant(span) && span.constant > 0)
        return linear_shift(before_stop, -((span.constant - 1) % loop->step));
    for (int i = 0; i < span.count; i++)
        if (nest->variables.items[span.terms[i].variable].kind == V_INDEX)
            return before_stop;
    vec_each(variable, nest->variables)
        if (variable->kind == V_LAST && variable->loop == loop)
            return linear_variable((int)(variable - nest->variables.items));
    return before_stop;
}

void proof_want(Proof *self, Linear form)
{
    const Nest *nest = self->geometry->nest;

    for (size_t id = nest->loops.count; id-- > 0;) {
        const Loop *loop = nest->loops.items[id];
        int64_t factor = linear_factor(form, loop->variable);
        if (factor)
            form = linear_substitute(form, loop->variable,
                                     factor > 0 ? loop->start : last_index(self, loop));
    }
    Linear known = proof_resolve(self, form);
    if (!self->inputs->terms || form.broken || (linear_is_constant(known) && known.constant < 0))
        self->truth = truth_and(self->truth, MAYBE);
    else
        vec_push(self->inputs->arena, &self->wanted, form);
}

Truth proof_is_at_most(Proof *self, Linear a, Linear b)
{
    int count = self->system.count;
    Truth truth = YES;

    proof_assume_at_most(self, linear_shift(b, 1), a);
    if (a.broken || b.broken)
        truth = MAYBE;
    else if (self->truth != NO && system_may_hold(&self->system))
        truth = has_unknowns(self) ? MAYBE : NO;
    self->system.count = count;
    return truth;
}

void proof_require(Proof *self, Linear a, Linear b)
{
    Truth truth = proof_is_at_most(self, a, b);

    if (truth == MAYBE)
        proof_want(self, linear_add(b, a, -1));
    else
        self->truth = truth_and(self->truth, truth);
}

/* Whether it loads an element, or divides by a named step. */
static bool may_raise(const Nest *nest, Linear form)
{
    for (int i = 0; i < form.count; i++) {
        Variable variable = nest->variables.items[form.terms[i].variable];
        const Node *number = variable.node;
        if (variable.kind == V_LAST && variable.loop->named_step)
            return true;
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
        proof_assume_inside(self, NULL, 0);
        for (size_t other = 0; other < self->wanted.count; other++)
            if (other != i && !may_raise(self->geometry->nest, wanted[other]))
                proof_assume_at_most(self, linear_constant(0), wanted[other]);
        if (proof_is_at_most(self, linear_constant(0), wanted[i]) == YES)
            memmove(wanted + i, wanted + i + 1, sizeof *wanted * (--self->wanted.count - i));
    }
}

Truth proof_end(Proof *self)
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
        if (may_raise(nest, *form))
            term = (Term){TERM_DOMAIN, .subject = text_format(nest->arena, "%s %s %s", term.subject,
                                                              operator_text(term.op), term.other)};
        given_term(self->inputs, term);
    }
    return YES;
}
