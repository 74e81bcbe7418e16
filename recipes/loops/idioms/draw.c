/* Random draws that every pass makes. One block, with an axis for each loop, holds the same numbers
 * in the same order, and leaves the stream in the same state.
 *
 *     for i in range(n):                          draws = np.random.randn(n)
 *         x[i] += 0.1 * np.random.randn()   ->    x[:n] += 0.1 * draws
 *
 * Python's own `random`, and a permutation, have no such block. They are drawn one by one, ahead of
 * the arithmetic. */
#include "recipes/common/conditions.h"
#include "recipes/loops/idioms/idiom.h"
#include "rewrite/analysis/refinement.h"

#include <float.h>
#include <math.h>

/* What the parameters are, and so for which of them the draw raises. */
typedef enum {
    NOTHING,
    SCALE,
    CENTRE_AND_SCALE,
    ANY_TWO,
    ENDS,
    WHOLE_ENDS,
    MEAN,
    ITEMS
} Parameters;

typedef struct {
    FunctionId id;
    Parameters parameters;
    FunctionId standard; /* of which it is a shifted and scaled draw, if any */
    enum { ON_EITHER, ON_GENERATOR, ON_RANDOM_STATE } owner;
} Kind;

static const Kind KINDS[] = {
    {RANDOM_RAND, NOTHING, RANDOM_RANDOM, ON_RANDOM_STATE},
    {RANDOM_RANDOM, NOTHING, RANDOM_RANDOM, ON_EITHER},
    {RANDOM_RANDOM_SAMPLE, NOTHING, RANDOM_RANDOM, ON_RANDOM_STATE},
    {RANDOM_UNIFORM, ENDS, RANDOM_RANDOM, ON_EITHER},
    {RANDOM_RANDN, NOTHING, RANDOM_STANDARD_NORMAL, ON_RANDOM_STATE},
    {RANDOM_STANDARD_NORMAL, NOTHING, RANDOM_STANDARD_NORMAL, ON_EITHER},
    {RANDOM_NORMAL, CENTRE_AND_SCALE, RANDOM_STANDARD_NORMAL, ON_EITHER},
    {RANDOM_LOGNORMAL, CENTRE_AND_SCALE, NO_FUNCTION, ON_EITHER},
    {RANDOM_STANDARD_EXPONENTIAL, NOTHING, NO_FUNCTION, ON_EITHER},
    {RANDOM_EXPONENTIAL, SCALE, NO_FUNCTION, ON_EITHER},
    {RANDOM_POISSON, MEAN, NO_FUNCTION, ON_EITHER},
    {RANDOM_RANDINT, WHOLE_ENDS, NO_FUNCTION, ON_RANDOM_STATE},
    {RANDOM_INTEGERS, WHOLE_ENDS, NO_FUNCTION, ON_GENERATOR},
    {RANDOM_PERMUTATION, ITEMS, NO_FUNCTION, ON_EITHER},
    {RANDOM_CHOICE, ITEMS, NO_FUNCTION, ON_EITHER},
    {PY_RANDOM_INTEGER, WHOLE_ENDS, NO_FUNCTION, ON_EITHER},
    {PY_RANDOM_FRACTION, NOTHING, NO_FUNCTION, ON_EITHER},
    {PY_RANDOM_REAL, ANY_TWO, NO_FUNCTION, ON_EITHER},
};

struct Draws {
    Expr *block, *variable; /* the call's parameters are the block's operands */
    const Loop *loop;       /* that makes them */
    ExprList sites;
    Expr *size; /* of each draw, if it has one */
};

static const Kind *kind_of(const Node *call)
{
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (calls(call, KINDS[i].id))
            return &KINDS[i];
    return NULL;
}

static bool is_one_by_one(const Kind *kind)
{
    return kind->id == PY_RANDOM_FRACTION || kind->id == PY_RANDOM_REAL ||
           kind->id == PY_RANDOM_INTEGER || kind->id == RANDOM_PERMUTATION;
}

bool is_known_draw(const Node *call)
{
    return kind_of(call) != NULL;
}

bool is_drawn_one_by_one(const Node *node)
{
    return kind_of(node) && is_one_by_one(kind_of(node));
}

static bool is_real(Type type, Dtypes dtypes)
{
    return type_is_within(type, dtypes) && !type_was(type, ~dtypes) && !type.may_be_complex &&
           (!type_was(type, DT_WEAK_INT) || type.size <= 0x1p53);
}

static Type with_operands(Type type, const Expr *self, const Type *operands, Dtypes dtypes)
{
    for (size_t i = 0; i < self->kids.count; i++) {
        type.is_wrong |= !is_real(operands[i], dtypes);
        type.is_vague |= operands[i].is_vague;
        type.is_unknown |= operands[i].is_unknown;
    }
    return type;
}

/* The operand for one of the call's parameters, or the range of its default. */
static Interval parameter_range(const Expr *self, const Type *operands, int place, double otherwise)
{
    const char *name = api_parameter(arena_of(self->call), api_of(self->call), place);

    for (size_t i = 0; name && i < self->slots.count; i++)
        if (self->slots.items[i] == named_argument(self->call, name))
            return operands[i].range;
    return interval_between(otherwise, otherwise);
}

static Interval drawn_range(const Expr *self, const Type *operands)
{
    /* No method gets further than this from 53 random bits. */
    static const Interval NORMAL = {-14, 14, false}, EXPONENTIAL = {0, 45, false};
    const Kind *kind = kind_of(self->call);
    Interval first = parameter_range(self, operands, 0, kind->parameters == SCALE);
    Interval second = parameter_range(self, operands, 1, kind->parameters != WHOLE_ENDS);
    bool is_normal =
        kind->standard == RANDOM_STANDARD_NORMAL || self->row == api_row(PY_RANDOM_REAL);

    if (is_normal)
        return interval_of_operation(OP_ADD, first,
                                     interval_of_operation(OP_MULTIPLY, second, NORMAL));
    if (kind->parameters == SCALE || kind->id == RANDOM_STANDARD_EXPONENTIAL)
        return interval_of_operation(OP_MULTIPLY, kind->parameters ? first : second, EXPONENTIAL);
    if (kind->parameters == NOTHING || (kind->standard && !self->slots.count))
        return interval_between(0, nextafter(1, 0));
    if (kind->parameters == MEAN)
        return interval_between(0, 0x1p32);
    if (kind->parameters == CENTRE_AND_SCALE)
        return ANY_NUMBER;
    Interval both = interval_join(first, second);
    /* A sum of floats may round past the end. */
    return kind->parameters == WHOLE_ENDS
               ? both
               : interval_of_operation(OP_ADD, both,
                                       interval_between(-1e-9 * interval_magnitude(both),
                                                        1e-9 * interval_magnitude(both)));
}

/* As each pass had it: one of Python's numbers, unless it had a size or came from `integers`. */
static Type block_type(const Expr *self, const Type *operands)
{
    const Kind *kind = kind_of(self->call);
    bool is_whole = kind->parameters == WHOLE_ENDS || kind->parameters == MEAN;
    Dtypes now = is_whole ? DT_INT64 : DT_FLOAT64, weak = is_whole ? DT_WEAK_INT : DT_WEAK_FLOAT;
    Type type = type_single(self->keeps_dtype || kind->id == RANDOM_INTEGERS ? now : weak, now);

    if (kind->parameters == ITEMS)
        return operands[0];
    /* These are Python's arithmetic on their parameters. */
    for (size_t i = 0; kind->parameters == ANY_TWO && i < self->kids.count; i++) {
        type.count *= !type_is_within(operands[i], ~WEAK);
        if (type_may_be(operands[i], ~WEAK))
            type_add(&type, DT_FLOAT64, DT_FLOAT64);
    }
    type.range = drawn_range(self, operands);
    type.size = interval_magnitude(type.range);
    return with_operands(type, self, operands,
                         kind->parameters == WHOLE_ENDS ? TESTED_INT : TESTED_REAL);
}

static StringList block_shape(Printer *printer, const Draws *draws)
{
    StringList shape = {0};

    vec_each(loop, printer->nest->loops)
        if (is_around(*loop, draws->loop))
            vec_push(printer->arena, &shape, trip_count(printer, *loop));
    if (draws->sites.count > 1)
        vec_push(printer->arena, &shape, text_format(printer->arena, "%zu", draws->sites.count));
    return shape;
}

static PrintedExpression print_one_by_one(Printer *printer, const Expr *self, StringList shape)
{
    const char *text = splice_operands(printer, self, self->call->span, in_pass_order(INNER_AXES));

    while (shape.count)
        text = text_format(printer->arena, "[%s for _ in %s(%s)]", text,
                           print_builtin(printer, "range"), shape.items[--shape.count]);
    each_node(node, tree_of(self->call), printer->nest->root)
        if (node->kind == N_NAME && text_equal(node->name, "_") && !(node->flags & IS_STORE))
            refuse(printer->nest, HAS_ARRAY_FORM, node, "reads `_`, which the draws would hide");
    return print_numpy(printer, "array", text);
}

static PrintedExpression print_block(Printer *printer, const Expr *self, Layout wanted)
{
    Arena *arena = printer->arena;
    const Draws *draws = printer->nest->draws;
    const Node *called = self->call->kids[0];
    StringList shape = block_shape(printer, draws), arguments = {0};

    (void)wanted;
    if (is_one_by_one(kind_of(self->call)))
        return print_one_by_one(printer, self, shape);
    if (draws->size)
        vec_push(arena, &shape, print_expression(printer, draws->size, (Layout){0}).text);
    for (size_t i = 0; i < self->slots.count; i++) {
        const Node *keyword = self->slots.items[i]->parent;
        const char *text = kid_text(printer, self, i, in_pass_order(INNER_AXES), BINDS_ARGUMENT);
        vec_push(arena, &arguments,
                 keyword->kind == N_KEYWORD ? text_format(arena, "%s=%s", keyword->name, text)
                                            : text);
    }
    const char *size = text_join(arena, shape, ", "), *function = unbroken(arena, text_of(called));
    if (api_place(self->row, "size") != NO_SUCH_PARAMETER)
        size = text_format(arena, shape.count > 1 ? "%s(%s)" : "%s%s",
                           api_place(self->row, "size") ? "size=" : "", size);
    vec_push(arena, &arguments, size);
    if (self->row != api_of(self->call))
        function =
            callee_of(self->call)->receiver
                ? text_format(arena, "%s.%s", text_of(called->kids[0]), api_name(self->row->id))
                : numpy_name(printer->rewrite, printer->nest->root,
                             text_format(arena, "random.%s", api_name(self->row->id)));
    return atom(text_format(arena, "%s(%s)", function, text_join(arena, arguments, ", ")));
}

static Extents block_extents(RowWalk *walk, const Expr *self, const Extents *operands)
{
    if (calls(self->call, RANDOM_PERMUTATION))
        return operands[0];
    if (calls(self->call, RANDOM_CHOICE))
        rows_demand(walk, linear_constant(1), extent_at(operands[0], 0));
    return (Extents){{self->form}, {self->keeps_dtype}};
}

static const Idiom BLOCK = {block_type, print_block, block_extents, .is_unrepeatable = true};

/* The operands are the block, and the indices of the loops that stay. */
static Type site_type(const Expr *self, const Type *operands)
{
    (void)self;
    return operands[0];
}

static PrintedExpression print_site(Printer *printer, const Expr *self, Layout wanted)
{
    const Draws *draws = printer->nest->draws;
    StringList parts = {0};
    size_t needed = 0;

    vec_each(loop, printer->nest->loops) {
        if (!is_around(*loop, draws->loop))
            continue;
        Linear pass = linear_add(linear_variable((*loop)->variable), (*loop)->start, -1);
        vec_push(printer->arena, &parts, (*loop)->is_vector ? ":" : print_linear(printer, pass));
        needed = (*loop)->is_vector ? needed : parts.count;
    }
    if (draws->sites.count > 1) {
        vec_push(printer->arena, &parts, print_linear(printer, self->form));
        needed = parts.count;
    }
    parts.count = needed;
    const char *block = temp_name(printer, draws->variable->temp);
    if (needed)
        block =
            text_format(printer->arena, "%s[%s]", block, text_join(printer->arena, parts, ", "));
    return fit(printer, atom(block), self, in_pass_order(self->axes), wanted);
}

static const Idiom SITE = {site_type, print_site, .is_unrepeatable = true};

/* The operands are `start + width * draw` and its parameters, which were made doubles. */
static Type scaled_type(const Expr *self, const Type *operands)
{
    Type type = with_operands(type_single(DT_WEAK_FLOAT, DT_FLOAT64), self, operands, TESTED_REAL);

    type.range = operands[self->kids.count - 1].range;
    return type;
}

static Expr *parameter_of(Lowering *self, const Node *call, int place, Expr *block)
{
    const char *name = api_parameter(self->arena, api_of(call), place);
    const Node *node = name ? named_argument(call, name) : NULL;

    if (!node)
        return NULL;
    Expr *value =
        kind_of(call)->parameters == ITEMS ? lower_factor(self, node) : lower_scalar(self, node);
    add_operand(self, block, node, value);
    return value;
}

static Expr *width_between(Lowering *self, Expr *start, Expr *end, double least)
{
    return kept_within(self, expr_pair(self->nest, E_BINARY, OP_SUBTRACT, end, start),
                       interval_between(least, 1e18));
}

/* A block of the call's own kind. What must hold for it not to raise is among its operands. */
static Expr *block_for(Lowering *self, const Node *call, Expr **start, Expr **width)
{
    static const int COUNTS[] = {[SCALE] = 1, [CENTRE_AND_SCALE] = 2, [ANY_TWO] = 2,
                                 [ENDS] = 2,  [WHOLE_ENDS] = 2,       [MEAN] = 1,
                                 [ITEMS] = 1};
    static const Interval POSITIVE = {DBL_TRUE_MIN, INFINITY, true};
    Nest *nest = self->nest;
    Parameters parameters = kind_of(call)->parameters;
    Expr *block = idiom_new(self, &BLOCK), *given[2] = {NULL, NULL};
    Expr *zero = expr_literal(nest, "0");

    block->call = call;
    block->row = api_of(call);
    for (int place = 0; place < COUNTS[parameters]; place++)
        given[place] = parameter_of(self, call, place, block);
    *start = parameters == SCALE || parameters == MEAN ? NULL : given[0];
    *width = NULL;
    if (parameters == ENDS || (parameters == WHOLE_ENDS && given[0] && given[1]))
        *width = width_between(self, given[0] ? given[0] : zero,
                               given[1] ? given[1] : position_at(nest, linear_constant(1)),
                               parameters == WHOLE_ENDS);
    else if (parameters == WHOLE_ENDS && given[0])
        *width = kept_within(self, given[0], interval_between(1, 1e18));
    else if (parameters == MEAN && given[0])
        *width = kept_within(self, given[0], interval_between(0, LARGE_COUNT));
    else if ((parameters == SCALE || parameters == CENTRE_AND_SCALE) &&
             given[COUNTS[parameters] - 1])
        *width = kept_within(self, given[COUNTS[parameters] - 1], POSITIVE);
    else if (parameters == ITEMS ? !given[0] || given[0]->firm != inner_axes(1)
                                 : parameters >= ANY_TWO && parameters != MEAN && !given[1])
        unsupported(self, call);
    if ((parameters == ANY_TWO && !given[0]) || (calls(call, PY_RANDOM_INTEGER) && !given[1]))
        unsupported(self, call);
    return block;
}

static const Node *size_of(const Node *call)
{
    bool takes_lengths = calls(call, RANDOM_RAND) || calls(call, RANDOM_RANDN);

    return takes_lengths ? call_argument(call, 0, NULL) : named_argument(call, "size");
}

static bool is_made_by_every_pass(const Lowering *self, const Node *call)
{
    const Scheme *scheme = &self->nest->scheme;
    const Draws *draws = self->nest->draws;

    for (const Loop *loop = self->loop; loop; loop = loop->parent)
        if (loop->descends || (!loop->is_vector && loop->step != 1) ||
            (loop->parent && scheme->is_guarded) || has_index(self->nest, trip_span(loop)))
            return false;
    if (draws &&
        (draws->loop != self->loop || !node_equal(tree_of(call), callee_of(call)->receiver,
                                                  callee_of(draws->block->call)->receiver)))
        return false;
    return !self->nest->path && !self->keeps_text && !self->target && !self->is_out_of_order &&
           !scheme->left && !scheme->peels && scheme->bounding != BY_NARROWING;
}

static void open_draws(Lowering *self, Expr *block, Expr *size)
{
    Nest *nest = self->nest;
    Draws *draws = nest->draws = arena_one(self->arena, Draws);
    StatementList *out = self->out, first = {0};

    *draws = (Draws){block, .loop = self->loop, .size = size};
    self->out = &first;
    draws->variable = snapshot(self, block, "draws");
    self->out = out;
    draws->variable->axes = draws->variable->firm = 0;
    draws->variable->temp->is_read = true;
    for (Loop *loop = self->loop; loop; loop = loop->parent)
        loop->must_run = true;
}

static bool stays_the_same(const Expr *value)
{
    bool holds = value->kind != E_TEMP && value->kind != E_INDEX && !varies(value);

    vec_each(kid, value->kids)
        holds &= stays_the_same(*kid);
    return holds && (value->kind != E_ACCESS || value->is_closed);
}

static Expr *scaled(Lowering *self, Expr *site, const Expr *block, Expr *start, Expr *width)
{
    static const Idiom SCALED = {.type = scaled_type};
    Nest *nest = self->nest;
    Expr *value = width ? expr_pair(nest, E_BINARY, OP_MULTIPLY, width, site) : site;
    Expr *result = idiom_new(self, &SCALED);

    if (!block->kids.count)
        return site;
    /* NumPy may fuse the two steps. */
    nest->rounds_differently = true;
    vec_each(parameter, block->kids)
        expr_add(nest, result, *parameter);
    return expr_add(nest, result, start ? expr_pair(nest, E_BINARY, OP_ADD, start, value) : value);
}

Expr *lower_draw(Lowering *self, const Node *call)
{
    Nest *nest = self->nest;
    const Kind *kind = kind_of(call);
    const Node *size = size_of(call), *receiver = callee_of(call)->receiver;
    Expr *start, *width, *length = size ? lower_scalar(self, size) : NULL;
    Expr *block = block_for(self, call, &start, &width);
    bool is_standard = nest->scheme.scales_draws;

    const Node *replaces = kind->id == RANDOM_CHOICE ? call_argument(call, -1, "replace") : NULL;

    block->keeps_dtype = size || kind->id == RANDOM_PERMUTATION;
    if (!is_made_by_every_pass(self, call) ||
        call->count != 1 + block->slots.count + (size != NULL) + node_is(replaces, N_TRUE) ||
        (receiver &&
         (!is_input(self, receiver) || !is_reference(receiver) || self->helper_depth)) ||
        (size && (is_one_by_one(kind) || !stays_the_same(length) ||
                  !affine_form(self, length, &block->form))))
        return unsupported(self, call);
    const Node *first = nest->draws ? nest->draws->block->call : call;
    bool is_alike = node_equal(tree_of(call), first, call) && stays_the_same(block) &&
                    !(self->helper_depth && block->kids.count && first != call);
    if (is_standard ? size || !kind->standard || kind->standard != kind_of(first)->standard
                    : !is_alike) {
        nest->survey->has_unlike_draws |= kind->standard != NO_FUNCTION;
        return unsupported(self, call);
    }
    is_in_sight(self, call->kids[0]);
    require_numpy_itself(self, "NumPy's own stream");
    if (!nest->draws) {
        Expr *whole = is_standard ? idiom_new(self, &BLOCK) : block;
        whole->call = call;
        whole->row = is_standard ? api_row(kind->standard) : block->row;
        if (is_one_by_one(kind))
            whole->source = call;
        if (width && !is_standard)
            expr_add(nest, whole, width);
        if (size) {
            expr_add(nest, whole, length);
            vec_push(self->arena, &nest->inequalities, (Equality){linear_constant(0), block->form});
        }
        open_draws(self, whole, length);
    }
    Expr *site = expr_add(nest, idiom_new(self, &SITE), nest->draws->variable);
    site->form = linear_constant((int64_t)nest->draws->sites.count);
    site->axes = site->firm = axes_around(self->loop) | inner_axes(block->keeps_dtype);
    site->call = call;
    vec_push(self->arena, &nest->draws->sites, site);
    return is_standard ? scaled(self, site, block, start, width) : site;
}

static Linear permuted_length(Lowering *self, const Expr *block)
{
    Expr *items = block->kids.items[0];
    Linear length = linear_constant(1);

    if (items->kind == E_ACCESS && items->input->rank == 1 && inner_rank(items->axes))
        return length_of(self->nest, items->input, 0);
    if (inner_rank(items->axes) || !affine_form(self, items, &length))
        unsupported(self, block->call);
    return length;
}

void finish_draws(Lowering *self)
{
    Nest *nest = self->nest;
    const Draws *draws = nest->draws;
    LinearList lengths = {0};

    if (!draws || is_refused(nest))
        return;
    StatementList body = {0};
    draws->variable->setter->source = nest->root;
    draws->variable->setter->is_hidden = false;
    draws->variable->setter->loop = nest->top->loop;
    vec_push(self->arena, &body, draws->variable->setter);
    vec_each(statement, nest->top->body)
        vec_push(self->arena, &body, *statement);
    nest->top->body = body;
    for (const Loop *loop = draws->loop; loop; loop = loop->parent)
        vec_push(self->arena, &lengths, trip_span(loop));
    if (draws->size)
        vec_push(self->arena, &lengths, draws->block->form);
    if (draws->block->row->id == RANDOM_PERMUTATION)
        vec_push(self->arena, &lengths, permuted_length(self, draws->block));
    bool is_table = lengths.count > 1;
    if (draws->sites.count > 1)
        vec_push(self->arena, &lengths, linear_constant((int64_t)draws->sites.count));
    if (is_table)
        vec_push(self->arena, &nest->tables, lengths);
    nest->drawn = draws->block;
    vec_push(self->arena, &nest->allowances,
             (Allowance){draws->sites.items[0]->axes, lengths, is_table});
}

typedef struct {
    const Node *receiver;
    const char *test;
    bool takes_generator;
} Stream;

static Truth test_stream(const OperandValues *values)
{
    const Stream *stream = values->data;

    if (stream->takes_generator && surely(values->values[0], K_GENERATOR))
        return YES;
    return truth_and(given_access(values, stream->receiver),
                     given_term(values, (Term){TERM_DOMAIN, .subject = stream->test}));
}

void require_streams(Nest *self, Rewrite *rewrite)
{
    const Draws *draws = self->draws;
    const Node *receiver = draws ? callee_of(draws->block->call)->receiver : NULL;
    bool takes[] = {[ON_GENERATOR] = true, [ON_RANDOM_STATE] = true};
    StringList classes = {0};

    if (!receiver)
        return;
    vec_each(site, draws->sites) {
        takes[ON_GENERATOR] &= kind_of((*site)->call)->owner != ON_RANDOM_STATE;
        takes[ON_RANDOM_STATE] &= kind_of((*site)->call)->owner != ON_GENERATOR;
    }
    if (takes[ON_GENERATOR])
        vec_push(self->arena, &classes, numpy_name(rewrite, self->root, "random.Generator"));
    if (takes[ON_RANDOM_STATE])
        vec_push(self->arena, &classes, numpy_name(rewrite, self->root, "random.RandomState"));
    static const char sentence[] = "it draws from one of NumPy's generators";
    if (!require(rewrite,
                 classes.count && !may_be_undefined(receiver, self->root) &&
                     text_equal(qualified_name_in(self->root->scope, "type"), "builtins.type"),
                 sentence))
        return;
    Stream *stream = arena_one(self->arena, Stream);
    *stream =
        (Stream){receiver,
                 text_format(self->arena, classes.count > 1 ? "type(%s) in (%s)" : "type(%s) is %s",
                             text_of(receiver), text_join(self->arena, classes, ", ")),
                 takes[ON_GENERATOR]};
    require_fact(
        rewrite,
        (Predicate){self->root, OPERANDS(ON_ENTRY(receiver)), .test = test_stream, .data = stream},
        sentence);
}
