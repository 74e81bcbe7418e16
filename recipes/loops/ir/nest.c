#include "recipes/loops/ir/nest.h"

/* Added to an index's number, for the count of steps that it has made. */
enum { STEPS_MADE = 1 << 20 };

const char INDEPENDENT[] = "no pass depends on an earlier one";
const char HAS_ARRAY_FORM[] = "the body has a whole-array form";
const char OVER_ELEMENTS[] = "the loop runs over many elements";
const char STAYS_SMALL[] = "temporaries stay small";

void refuse(Nest *self, const char *sentence, const Node *culprit, const char *format, ...)
{
    va_list arguments;

    if (is_refused(self))
        return;
    va_start(arguments, format);
    self->refusal = (Refusal){sentence, text_vformat(self->arena, format, arguments),
                              culprit && !is_imported(self, culprit) ? culprit : self->root};
    va_end(arguments);
}

bool is_refused(const Nest *self)
{
    return self->refusal.sentence != NULL;
}

const Node *header_of(const Nest *self)
{
    return (self->comprehension ? self->comprehension->kids[1] : self->root)->kids[HEAD];
}

bool is_imported(const Nest *self, const Node *node)
{
    return node->scope->module != self->root->scope->module;
}

bool is_set_by(const Nest *self, const Symbol *symbol)
{
    return binds_symbol(self->comprehension ? self->comprehension : self->root, symbol);
}

Axes axis_of(const Loop *loop)
{
    return loop->is_vector ? 1U << loop->id : 0;
}

Axes axes_around(const Loop *loop)
{
    return loop ? axis_of(loop) | axes_around(loop->parent) : 0;
}

bool is_around(const Loop *outer, const Loop *loop)
{
    while (loop && loop != outer)
        loop = loop->parent;
    return loop != NULL;
}

Axes inner_axes(int rank)
{
    return rank < MAX_INNER ? ((1U << rank) - 1) << MAX_LOOPS : INNER_AXES;
}

int axis_count(Axes axes)
{
    return __builtin_popcount(axes);
}

int inner_rank(Axes axes)
{
    return axis_count(axes & INNER_AXES);
}

bool varies(const Expr *self)
{
    return self->axes & LOOP_AXES;
}

Expr *expr_new(Nest *nest, ExprKind kind, const Node *source)
{
    Expr *self = arena_one(nest->arena, Expr);

    *self = (Expr){.kind = kind,
                   .source = source,
                   .size = 1,
                   .unfolded = 1,
                   .is_closed = source != NULL,
                   .path = nest->path};
    return self;
}

Expr *expr_add(Nest *nest, Expr *self, Expr *kid)
{
    vec_push(nest->arena, &self->kids, kid);
    self->axes |= kid->axes;
    self->firm |= kid->firm;
    self->size += kid->size;
    self->unfolded += kid->unfolded;
    self->is_closed &= kid->is_closed;
    self->may_warn |= kid->may_warn;
    return self;
}

Expr *expr_pair(Nest *nest, ExprKind kind, Operator op, Expr *left, Expr *right)
{
    Expr *self = expr_add(nest, expr_add(nest, expr_new(nest, kind, NULL), left), right);

    self->op = op;
    self->is_boolean = kind == E_COMPARE || kind == E_LOGICAL;
    return self;
}

Expr *expr_not(Nest *nest, Expr *operand)
{
    Expr *negation = expr_add(nest, expr_new(nest, E_NOT, NULL), operand);

    negation->is_boolean = true;
    return negation;
}

Expr *expr_literal(Nest *nest, const char *text)
{
    Expr *literal = expr_new(nest, E_LITERAL, NULL);

    literal->name = text;
    return literal;
}

Expr *expr_copy(Nest *nest, const Expr *self)
{
    Expr *copy = arena_copy(nest->arena, self, sizeof *self);

    copy->subscripts.items = NULL;
    copy->subscripts.count = copy->subscripts.capacity = 0;
    vec_each(subscript, self->subscripts)
        vec_push(nest->arena, &copy->subscripts, *subscript);
    return copy;
}

bool expr_integer(const Expr *self, int64_t *out)
{
    return self->kind == E_LITERAL && self->source &&
           node_integer(tree_of(self->source), self->source, out);
}

bool is_running_sum(const Expr *self)
{
    return self->kind == E_BINARY && self->is_fold && self->kids.items[1]->kind == E_SCAN;
}

bool is_product_fold(const Expr *self)
{
    return self->kind == E_BINARY && self->is_fold && self->op == OP_MULTIPLY &&
           self->kids.items[1]->kind == E_REDUCE && self->kids.items[1]->is_fold;
}

bool is_whole_slice(const Subscript *subscript)
{
    return subscript->kind == SUB_SLICE && !subscript->limits[0] && !subscript->limits[1] &&
           !subscript->limits[2];
}

bool has_moving_limits(const Subscript *subscript)
{
    for (size_t i = 0; i < COUNT_OF(subscript->limits); i++)
        if (subscript->limits[i] && varies(subscript->limits[i]))
            return true;
    return false;
}

bool is_gathered(const Expr *access)
{
    vec_each(subscript, access->subscripts)
        if (subscript->kind == SUB_GATHER)
            return true;
    return false;
}

bool is_rolled(const Expr *access)
{
    vec_each(subscript, access->subscripts)
        if (subscript->kind == SUB_SWEEP && subscript->shift)
            return true;
    return false;
}

bool has_array_index(const Expr *access)
{
    vec_each(subscript, access->subscripts)
        if (subscript->index && inner_rank(subscript->index->axes))
            return true;
    return false;
}

bool is_speculative(const Path *path)
{
    return path && (path->is_speculative || is_speculative(path->outer));
}

bool may_raise_in(const Nest *self, const Statement *statement)
{
    if (self->kept.count || ((self->draws || self->scheme.is_wavefront) && self->is_exposed))
        return false;
    vec_each(collector, self->collectors)
        if (self->is_exposed && (*collector)->position < statement->position)
            return false;
    vec_each(touch, self->touches)
        if (self->is_exposed && touch->writes && touch->statement->position < statement->position)
            return false;
    return true;
}

int nest_variable(Nest *self, Variable variable)
{
    vec_each(known, self->variables)
        if (known->kind == variable.kind && known->loop == variable.loop &&
            known->narrowed == variable.narrowed && known->array == variable.array &&
            known->axis == variable.axis &&
            node_equal(tree_of(self->root), known->node, variable.node))
            return (int)(known - self->variables.items);
    vec_push(self->arena, &self->variables, variable);
    return (int)self->variables.count - 1;
}

Linear length_of(Nest *self, Input *array, int axis)
{
    if (array->field && !axis)
        array = &self->records->list;
    return linear_variable(nest_variable(self, (Variable){V_LENGTH, .array = array, .axis = axis}));
}

Linear trip_span(const Loop *loop)
{
    return linear_add(loop->stop, loop->start, -1);
}

Bounds number_bounds(const Nest *self, const Node *number)
{
    bool is_as_on_entry =
        node_contains(self->root, number) && !(number->symbol && is_set_by(self, number->symbol));

    return is_as_on_entry ? integer_bounds(number) : (Bounds){INT64_MIN, INT64_MAX};
}

bool has_index(const Nest *self, Linear form)
{
    for (int i = 0; i < form.count; i++)
        if (self->variables.items[form.terms[i].variable].kind == V_INDEX)
            return true;
    return false;
}

Linear rename_indices(const Nest *self, Linear form, int rename)
{
    for (int i = 0; i < form.count; i++)
        if (self->variables.items[form.terms[i].variable].kind == V_INDEX)
            form.terms[i].variable += rename;
    return form;
}

void constrain_to_loop(const Nest *self, System *system, const Loop *loop, int rename)
{
    Linear index = linear_variable(loop->variable + rename);
    Linear start = rename_indices(self, loop->start, rename);

    system_at_most(system, start, index);
    system_below(system, index, rename_indices(self, loop->stop, rename));
    vec_each(least, loop->ends[0])
        system_at_most(system, *least, index);
    vec_each(beyond, loop->ends[1])
        system_below(system, index, *beyond);
    if (loop->step > 1 && (!loop->named_step || loop->knows_step))
        system_equate(
            system, index,
            linear_add(start, linear_variable(loop->variable + rename + STEPS_MADE), loop->step));
}

void each_statement(StatementList list, void (*visit)(Statement *, void *), void *data)
{
    vec_each(statement, list) {
        visit(*statement, data);
        each_statement((*statement)->body, visit, data);
        each_statement((*statement)->otherwise, visit, data);
    }
}

Sweep sweep_of(const Subscript *subscript)
{
    const Loop *loop = subscript->loop;
    int64_t factor = linear_factor(subscript->form, loop->variable);
    Linear first = linear_substitute(subscript->form, loop->variable, loop->start);
    Linear beyond = linear_substitute(subscript->form, loop->variable, loop->stop);

    if (factor < 0)
        return (Sweep){linear_shift(beyond, 1), linear_shift(first, 1), 1, true};
    return (Sweep){first, beyond, factor * loop->step, false};
}

bool is_truth_value(const Expr *self)
{
    if (self->kind == E_LOGICAL && !self->axes)
        return is_truth_value(self->kids.items[0]) && is_truth_value(self->kids.items[1]);
    return self->is_boolean;
}

bool reads_temp(const Expr *value, const Temp *temp)
{
    bool found = value && value->kind == E_TEMP && value->temp == temp;

    if (!value)
        return false;
    vec_each(kid, value->kids)
        found |= reads_temp(*kid, temp);
    vec_each(subscript, value->subscripts)
        found |= reads_temp(subscript->index, temp);
    return found;
}
