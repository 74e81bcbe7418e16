/* What a loop runs over, as ranges of integers, and what its header's names then stand for. */
#include "recipes/common/conditions.h"
#include "recipes/loops/records/records.h"
#include "rewrite/analysis/project.h"

static Loop *new_loop(Iteration *iteration)
{
    Lowering *self = iteration->lowering;
    Nest *nest = self->nest;
    Loop *loop = arena_one(self->arena, Loop);

    *loop = (Loop){.node = iteration->node, .parent = self->loop, .step = 1};
    if (nest->loops.count == MAX_LOOPS) {
        refuse(nest, HAS_ARRAY_FORM, iteration->node, "is one loop too many");
        return loop;
    }
    loop->id = nest->scheme.is_wavefront ? 0 : (int)nest->loops.count;
    loop->is_vector = iteration->is_vector;
    loop->variable = nest_variable(nest, (Variable){V_INDEX, .loop = loop});
    vec_push(self->arena, &nest->loops, loop);
    return loop;
}

static Expr *enter(Iteration *iteration, Loop *loop)
{
    Lowering *self = iteration->lowering;
    Statement *statement = emit(self, S_LOOP, NULL, NULL);
    Expr *index = expr_new(self->nest, E_INDEX, NULL);

    self->loop = statement->loop = index->loop = loop;
    self->out = &statement->body;
    if (!self->nest->top)
        self->nest->top = statement;
    index->axes = index->firm = axis_of(loop);
    return index;
}

/* Whether the variable of a comprehension could be one of the frame without meeting another. */
static bool is_unused_outside(const Nest *nest, const Node *name)
{
    Scope *frame = frame_of(nest->root);

    if (scope_lookup(nest->root->scope, name->name) || frame->dynamic ||
        (!frame->parent && !is_script(frame->module)))
        return false;
    vec_each(other, nest->loops)
        if (text_equal((*other)->name, name->name))
            return false;
    each_node(node, tree_of(name), frame->node)
        if (node->kind == N_NAME && text_equal(node->name, name->name) && !node->symbol)
            return false;
    return true;
}

static void name_index(Iteration *iteration, const Node *target, Expr *index)
{
    Lowering *self = iteration->lowering;

    if (target->kind != N_NAME || binds_symbol(iteration->node->kids[BODY], target->symbol)) {
        refuse(self->nest, HAS_ARRAY_FORM, target, "has an index that the body also sets");
        return;
    }
    if (index->kind == E_INDEX) {
        index->loop->is_new = self->helper_depth ||
                              (iteration->is_clause && !(self->nest->comprehension &&
                                                         is_unused_outside(self->nest, target)));
        index->loop->name = target->name;
    }
    define(self, (Meaning){target->symbol, index, .is_current = iteration->is_clause});
}

static Linear bound_of(Lowering *self, Loop *loop, const Node *node)
{
    Expr *bound = lower_scalar(self, node);
    Linear form = {0};

    vec_push(self->arena, &loop->bounds, bound);
    if (varies(bound))
        refuse(self->nest, "the inner bounds are the same on every pass", node,
               "has a bound that depends on the outer index");
    else if (!affine_form(self, bound, &form))
        refuse(self->nest, HAS_ARRAY_FORM, node, "has a bound that cannot be followed");
    return form;
}

static void name_step(Lowering *self, Loop *loop, const Node *node)
{
    Linear form = bound_of(self, loop, node);
    Dim known = value_of(node).number;

    loop->named_step = loop->bounds.items[loop->bounds.count - 1];
    if (loop->named_step->is_closed && node->kind == N_BINARY && form.count && !self->loop)
        form = linear_variable(nest_variable(self->nest, (Variable){V_NUMBER, .node = node}));
    if (form.count != 1 || form.constant || form.terms[0].factor != 1 ||
        has_index(self->nest, form) || (dim_is_constant(known) && known.offset < 1)) {
        refuse(self->nest, HAS_ARRAY_FORM, node, "has a step that cannot be followed");
        return;
    }
    loop->step_variable = form.terms[0].variable;
    loop->knows_step = dim_is_constant(known) && known.offset > 1 && !self->helper_depth;
    loop->step = loop->knows_step ? known.offset : 2;
    vec_push(self->arena, &self->nest->inequalities, (Equality){linear_constant(1), form});
}

static void open_range(Iteration *iteration, Range range, const Node *target)
{
    Lowering *self = iteration->lowering;
    Loop *loop = new_loop(iteration);

    loop->range = range.call;
    if (range.start)
        loop->start = bound_of(self, loop, range.start);
    loop->stop = bound_of(self, loop, range.stop);
    if (range.step && !node_integer(tree_of(range.call), range.step, &loop->step))
        name_step(self, loop, range.step);
    if (loop->step < -1 || !loop->step || (range.is_reversed && loop->step != 1)) {
        refuse(self->nest, HAS_ARRAY_FORM, range.call,
               "has a step that is neither -1 nor positive");
        loop->step = 1;
    }
    if (range.is_cut) {
        loop->start = linear_shift(loop->start, range.first);
        loop->stop = linear_shift(loop->stop, range.last);
        loop->step = range.stride;
    }
    loop->descends = range.is_reversed || loop->step < 0;
    if (loop->step < 0) {
        Linear last = linear_shift(loop->stop, 1);
        loop->stop = linear_shift(loop->start, 1);
        loop->start = last;
        loop->step = 1;
    }
    loop->is_numpy_range = range.is_numpy;
    name_index(iteration, target, enter(iteration, loop));
}

/* `x[1:]`, which can stand as an array of its own. */
static bool is_literal_slice(Lowering *self, const Node *node)
{
    int64_t limit;

    if (node->kind != N_SUBSCRIPT || node->count != 2 || node->kids[1]->kind != N_SLICE)
        return false;
    each_child(part, node->kids[1], 0)
        if (!node_integer(tree_of(node), part, &limit))
            return false;
    return node->kids[1]->last_id > node->kids[1]->id && is_input(self, node->kids[0]);
}

/* An array whose first inner axis is whole, and that axis's length. */
static Expr *iterable(Lowering *self, const Node *node, bool has_rows, Linear *length)
{
    bool is_line = !self->loop && is_line_of_reals(node);
    Expr *array = is_line || is_input(self, node) || is_literal_slice(self, node)
                      ? whole_input(self, node, 1 + has_rows)
                      : lower_expression(self, node);

    if (array->kind != E_ACCESS || has_array_index(array))
        return unsupported(self, node);
    vec_each(subscript, array->subscripts) {
        if (subscript->kind < SUB_SLICE)
            continue;
        if (!is_whole_slice(subscript))
            break;
        *length = length_of(self->nest, array->input, subscript->axis);
        return array;
    }
    return unsupported(self, node);
}

static void add_element(Iteration *iteration, const Node *target, Expr *element)
{
    Lowering *self = iteration->lowering;

    if (target->kind == N_NAME) {
        vec_push(self->arena, &iteration->elements, (Element){target, element});
        return;
    }
    const Expr *tuple = target->kind == N_TUPLE ? unpack_row(self, target, element, target->count)
                                                : unsupported(self, target);
    for (size_t i = 0; i < tuple->kids.count; i++)
        add_element(iteration, target->kids[i], tuple->kids.items[i]);
}

/* The `range(n)` of `zip(a, range(n))`. */
static bool counts_from_zero(const Strand *strand)
{
    Range range = read_range(strand->source);

    return range.call == strand->source && !range.is_numpy && !range.start;
}

/* `for x in a`, or `for x, y in zip(a, b)`. Returns the index that they share. */
static Expr *open_strands(Iteration *iteration, const Header *header)
{
    Lowering *self = iteration->lowering;
    Loop *loop = new_loop(iteration);
    ExprList arrays = {0};

    vec_each(strand, header->strands) {
        Linear length = {0};
        Expr *array = NULL;
        if (counts_from_zero(strand))
            length = bound_of(self, loop, read_range(strand->source).stop);
        else if (strand->target->kind == N_NAME && is_list_of_records(self, strand->source))
            length = count_of_records(self->nest);
        else
            array = iterable(self, strand->source, strand->target->kind == N_TUPLE, &length);
        if (arrays.count)
            vec_push(self->arena, &self->nest->equalities, (Equality){length, loop->stop});
        else
            loop->stop = length;
        vec_push(self->arena, &arrays, array);
    }
    Expr *index = enter(iteration, loop);
    for (size_t i = 0; i < arrays.count && !is_refused(self->nest); i++) {
        const Node *target = header->strands.items[i].target;
        if (counts_from_zero(&header->strands.items[i])) {
            name_index(iteration, target, index);
            continue;
        }
        Expr *element = arrays.items[i] ? element_of(self, arrays.items[i], index)
                                        : record_at(self, target, index);
        if (arrays.items[i])
            vec_push(self->arena, &loop->bounds, element);
        else if (binds_symbol(iteration->node->kids[BODY], target->symbol))
            unsupported(self, target);
        add_element(iteration, target, element);
    }
    return index;
}

static void open_items(Iteration *iteration, const Header *header)
{
    Lowering *self = iteration->lowering;
    Expr *first = header->first_index ? lower_scalar(self, header->first_index) : NULL;
    Expr *index = open_strands(iteration, header);

    if (first && first->kind != E_LITERAL)
        unsupported(self, header->first_index);
    if (header->index)
        name_index(iteration, header->index,
                   first ? expr_pair(self->nest, E_BINARY, OP_ADD, index, first) : index);
}

/* np.ndindex(n, m) or np.ndindex(a.shape). */
static void open_ndindex(Iteration *iteration, const Node *call, const Node *target)
{
    Lowering *self = iteration->lowering;
    const Node *shape = call->kids[1]->kind == N_STARRED ? call->kids[1]->kids[0] : call->kids[1];
    Input *array = NULL;

    if (call->count == 2 && shape->kind == N_ATTRIBUTE && text_equal(shape->name, "shape") &&
        is_input(self, shape->kids[0]))
        array = whole_input(self, shape->kids[0], (int)target->count)->input;
    if (array ? array->rank != (int)target->count : call->count != target->count + 1) {
        unsupported(self, call);
        return;
    }
    for (uint32_t i = 0; i < target->count; i++) {
        Loop *loop = new_loop(iteration);
        loop->stop =
            array ? length_of(self->nest, array, (int)i) : bound_of(self, loop, call->kids[i + 1]);
        name_index(iteration, target->kids[i], enter(iteration, loop));
    }
}

static void open_product(Iteration *iteration, const Header *header)
{
    vec_each(strand, header->strands) {
        Range range = read_range(strand->source);
        /* All the ranges are made before any index is set. */
        if (range.call != strand->source || mentions_symbol(header->source, strand->target->symbol))
            unsupported(iteration->lowering, header->source);
        else
            open_range(iteration, range, strand->target);
    }
}

void open_iteration(Iteration *iteration)
{
    Header header = read_header(iteration->node);

    if (header.kind == OVER_RANGE)
        open_range(iteration, header.range, header.target);
    else if (!iteration->is_vector)
        unsupported(iteration->lowering, header.source);
    else if (header.kind == OVER_PRODUCT)
        open_product(iteration, &header);
    else if (header.kind == OVER_INDICES)
        open_ndindex(iteration, header.source, header.target);
    else
        open_items(iteration, &header);
}

static bool is_mentioned_in(const Node *root, const Input *array)
{
    each_node(node, tree_of(root), root)
        if (node_equal(tree_of(root), node, array->node))
            return true;
    return false;
}

/* A row is a view, and follows the array. An element is a copy, made as the pass starts. */
void name_elements(Iteration *iteration)
{
    Lowering *self = iteration->lowering;

    vec_each(element, iteration->elements) {
        const Symbol *symbol = element->name->symbol;
        if (iteration->is_clause || element->value->kind == E_RECORD) {
            define(self, (Meaning){symbol, element->value, .is_current = true});
            continue;
        }
        bool may_change = binds_symbol(iteration->node->kids[BODY], symbol) ||
                          is_mentioned_in(self->nest->root->kids[BODY], element->value->input) ||
                          element->value->subscripts.count > 1;
        if (inner_rank(element->value->axes) || !may_change)
            define(self, (Meaning){symbol, .value = element->value});
        else
            set_variable(self, element->name, element->value)->is_auxiliary = true;
    }
}

/* The clause as the `for` that it stands for. */
static const Node *as_loop(Lowering *self, const Node *clause)
{
    Node *loop = arena_copy(self->arena, clause->parent, sizeof(Node));

    loop->kind = N_FOR;
    loop->flags = clause->flags;
    loop->count = TARGET + 1;
    loop->kids = arena_array(self->arena, Node *, loop->count);
    loop->kids[HEAD] = clause->kids[0];
    loop->kids[BODY] = clause->parent->kids[0];
    loop->kids[TARGET] = clause->kids[1];
    return loop;
}

void enter_clause(Lowering *self, const Node *clause)
{
    const Node *node = as_loop(self, clause);
    Iteration iteration = {self, node, .is_vector = true, .is_clause = true};

    if (is_handful(node) && !self->loop)
        refuse(self->nest, OVER_ELEMENTS, node, "makes only a handful of passes");
    open_iteration(&iteration);
    name_elements(&iteration);
}
