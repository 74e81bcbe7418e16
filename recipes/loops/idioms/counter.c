/* An integer that every pass steps is an affine function of the index.
 *
 *     for i in range(n):
 *         out[k] = x[i]       ->    out[k:k + n] = x[:n]
 *         k += 1                    k += n
 */
#include "recipes/common/conditions.h"
#include "recipes/loops/idioms/idiom.h"
#include "rewrite/analysis/refinement.h"

/* The operands are its start, and its value on each pass. */
static Type counter_type(const Expr *self, const Type *operands)
{
    Type type = operands[1];

    (void)self;
    type.count = 0;
    vec_each(start, operands[0]) {
        type_add(&type, start->was, DT_INT64);
        type.is_wrong |= start->now != DT_WEAK_INT && start->now != DT_INT64;
    }
    type.is_wrong |= !(interval_magnitude(type.range) < 0x1p62);
    type.size = interval_magnitude(type.range);
    return type;
}

static const Idiom COUNTER = {.type = counter_type};

static bool match_step(const Node *statement, int64_t *step)
{
    const Node *target = sole_target(statement), *value = statement->kids[0];
    Operator op = statement->op;

    if (!local_symbol(target))
        return false;
    if (statement->kind != N_UPDATE) {
        if (value->kind != N_BINARY || value->kids[0]->symbol != target->symbol)
            return false;
        op = value->op;
        value = value->kids[1];
    }
    if ((op != OP_ADD && op != OP_SUBTRACT) || !node_integer(tree_of(value), value, step))
        return false;
    *step *= op == OP_ADD ? 1 : -1;
    return *step != 0;
}

static void define_counter(Lowering *self, const Counter *counter, int steps_ahead)
{
    Nest *nest = self->nest;
    Loop *loop = nest->top->loop;
    Expr *start = whole_input(self, counter->name, 0), *index = expr_new(nest, E_INDEX, NULL);
    Linear offset = linear_add(linear_constant(steps_ahead), loop->start, -1);

    index->loop = loop;
    index->axes = index->firm = axis_of(loop);
    if (offset.count || offset.constant < 0)
        index = expr_pair(nest, E_BINARY, OP_SUBTRACT, index,
                          position_at(nest, linear_add(linear_constant(0), offset, -1)));
    else if (offset.constant)
        index = expr_pair(nest, E_BINARY, OP_ADD, index, position_at(nest, offset));
    if (llabs(counter->step) != 1)
        index = expr_pair(nest, E_BINARY, OP_MULTIPLY,
                          position_at(nest, linear_constant(llabs(counter->step))), index);
    Expr *value = expr_pair(nest, E_BINARY, counter->step > 0 ? OP_ADD : OP_SUBTRACT, start, index);
    Expr *all = expr_add(nest, expr_add(nest, idiom_new(self, &COUNTER), start), value);
    Linear form;
    if (!affine_form(self, all, &form))
        unsupported(self, counter->statement);
    define(self, (Meaning){counter->name->symbol, all, .is_current = true});
}

static bool skips_statements(const Node *loop)
{
    each_node(node, tree_of(loop), loop->kids[BODY])
        if (node->kind == N_CONTINUE && node_loop(node) == loop)
            return true;
    return false;
}

/* The operands are the start and the step. The first pass had the start itself. */
static Type stepped_type(const Expr *self, const Type *operands)
{
    Type type = {.is_vague = operands[0].is_vague || operands[1].is_vague,
                 .is_unknown = operands[0].is_unknown || operands[1].is_unknown,
                 .size = type_was(operands[0], DT_WEAK_INT) ? operands[0].size : 0};
    Type later = type_of_operation(self->op, operands[0], operands[1]);
    Interval way = interval_of_operation(OP_MULTIPLY, operands[1].range,
                                         interval_between(0, 2 * MOST_ELEMENTS));

    vec_each(pair, operands[0])
        type_add(&type, pair->was, DT_FLOAT64);
    vec_each(pair, later)
        type_add(&type, pair->was, DT_FLOAT64);
    type.range = interval_of_operation(self->op, operands[0].range, way);
    type.is_wrong = later.is_wrong || !type_is_within(later, TESTED_FLOAT) ||
                    !(type.size <= 0x1p53) ||
                    type_was(type_union(operands[0], operands[1]), ~(TESTED_FLOAT | DT_WEAK_INT)) ||
                    (type_was(operands[1], DT_WEAK_INT) && !(operands[1].size <= 0x1p53));
    return type;
}

static PrintedExpression print_stepped(Printer *printer, const Expr *self, Layout wanted)
{
    Arena *arena = printer->arena;
    bool is_negated = self->op == OP_SUBTRACT;
    const char *steps = text_format(
        arena, "%s, %s%s", print_linear(printer, linear_shift(trip_span(self->loop), -1)),
        is_negated ? "-" : "",
        kid_text(printer, self, 1, (Layout){0}, is_negated ? BINDS_POWER : BINDS_ARGUMENT));
    const char *pieces =
        text_format(arena, "%s, %s", kid_text(printer, self, 0, (Layout){0}, BINDS_ARGUMENT),
                    print_numpy(printer, "full", steps).text);

    return fit(printer, print_numpy(printer, "cumsum", print_numpy(printer, "append", pieces).text),
               self, in_pass_order(self->axes), wanted);
}

/* `t += dt` at the end of each pass, whose steps must be rounded one by one. */
static void open_stepped(Lowering *self, const Node *loop)
{
    static const Idiom STEPPED = {stepped_type, .print = print_stepped};
    const Node *body = loop->kids[BODY];

    each_child(statement, body, 1) {
        Operator op = OP_NONE;
        const Node *step = statement->kind == N_IF ? NULL : added_term(statement, &op);
        const Node *name = sole_target(statement);
        if (!step || !local_symbol(name) || meaning_of(self, name->symbol) ||
            !(step->kind == N_FLOAT || (is_reference(step) && is_input(self, step))))
            continue;
        NodeList mentions = nodes_within(name->symbol->mentions, loop);
        if (mentions.items[0]->id > statement->id || !node_contains(body, mentions.items[0]) ||
            mentions.items[mentions.count - 1]->id > statement->last_id ||
            nodes_within(name->symbol->bindings, loop).count != 1 || skips_statements(loop) ||
            is_live_before(step_of(loop)->after, name->symbol) || is_named_after_error(loop, name))
            continue;
        Expr *all = expr_add(self->nest, idiom_new(self, &STEPPED), whole_input(self, name, 0));
        if (expr_add(self->nest, all, lower_expression(self, step))->axes)
            unsupported(self, statement);
        all->op = op;
        all->loop = self->loop;
        all->axes = all->firm = axis_of(self->loop);
        set_variable(self, name, all)->is_auxiliary = true;
        meaning_of(self, name->symbol)->is_current = true;
        vec_push(self->arena, &self->nest->dead, name->symbol);
        vec_push(self->arena, &self->nest->counters, (Counter){statement, .name = name});

        demand_a_pass(self);
    }
}

void open_counters(Lowering *self, const Node *loop)
{
    Nest *nest = self->nest;
    const Scheme *scheme = &nest->scheme;

    if (loop != nest->root || self->loop->parent || !self->loop->is_vector ||
        self->loop->step != 1 || self->loop->descends || scheme->left || scheme->peels ||
        scheme->bounding == BY_NARROWING)
        return;
    each_child(statement, loop->kids[BODY], 0) {
        Counter counter = {.statement = statement};
        if ((statement->kind != N_UPDATE && statement->kind != N_ASSIGN) ||
            !match_step(statement, &counter.step))
            continue;
        counter.name = sole_target(statement);
        Symbol *symbol = counter.name->symbol;
        Value start = inferred_before(general_values(frame_of(loop)), counter.name, step_of(loop));
        if (nodes_within(symbol->bindings, loop).count != 1 || value_is_integer(start) == NO ||
            skips_statements(loop) || is_named_after_error(loop, counter.name))
            continue;
        counter.is_needed = is_live_before(step_of(loop)->after, symbol);
        if (counter.is_needed)
            demand_a_pass(self);
        else
            vec_push(self->arena, &nest->dead, symbol);
        vec_push(self->arena, &nest->counters, counter);
        define_counter(self, &counter, 0);
    }
    open_stepped(self, loop);
}

bool step_counter(Lowering *self, const Node *statement)
{
    vec_each(counter, self->nest->counters)
        if (counter->statement == statement) {
            if (counter->step)
                define_counter(self, counter, 1);
            return true;
        }
    return false;
}
