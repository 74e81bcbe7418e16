/* Lists and tuples whose length the source shows. They exist only while the nest is lowered: each
 * item is a value of its own, and a loop over one is written out.
 *
 *     for dx in (-1, 1):
 *         out[i] += a[i + dx]      ->      out[1:-1] += a[:-2]
 *                                          out[1:-1] += a[2:]
 */
#include "recipes/loops/idioms/idiom.h"

enum { MOST_ITEMS = 27 };

static uint32_t written_length(const Node *node)
{
    if ((node->kind != N_TUPLE && node->kind != N_LIST) || node->count > MOST_ITEMS)
        return 0;
    each_child(item, node, 0)
        if (item->kind == N_STARRED)
            return 0;
    return node->count;
}

static bool is_all_literals(const Node *node)
{
    each_node(part, tree_of(node), node)
        if (part->kind != N_INT && part->kind != N_FLOAT && part->kind != N_UNARY &&
            !written_length(part))
            return false;
    return true;
}

/* Whether it is the source of a loop that takes no list out of it. */
static bool is_only_iterated(const Node *mention, const Node *display)
{
    const Node *loop = mention->parent;

    if ((loop->kind != N_FOR && loop->kind != N_CLAUSE) || loop->kids[HEAD] != mention)
        return calls(loop, PY_LEN);
    return display->kids[0]->kind != N_LIST || loop->kids[loop->count - 1]->kind == N_TUPLE;
}

/* The literal that a variable always is, when nothing can change it. */
static const Node *constant_display(const Lowering *self, const Node *name)
{
    Symbol *symbol = name->kind == N_NAME ? name->symbol : NULL;
    const Node *binding = symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0] : NULL;

    if (!binding || assignment_target(binding->parent) != binding)
        return NULL;
    const Node *display = binding->parent->kids[0];
    if (!written_length(display) || !is_all_literals(display) || !is_confined(symbol) ||
        may_be_undefined(name, self->helper_depth ? name : self->nest->root))
        return NULL;
    vec_each(mention, symbol->mentions)
        if (*mention != binding && !is_only_iterated(*mention, display))
            return NULL;
    return display;
}

static Expr *named_display(Lowering *self, const Node *node)
{
    const Meaning *meaning = node->kind == N_NAME ? meaning_of(self, node->symbol) : NULL;

    return meaning && meaning->value && meaning->value->kind == E_TUPLE ? meaning->value : NULL;
}

/* That of the display that it returns on every path. */
static uint32_t returned_length(const Node *function)
{
    uint32_t length = 0;

    vec_each(statement, scope_inside(function)->returns) {
        const Node *value = (*statement)->count ? (*statement)->kids[0] : NULL;
        if (!value || !written_length(value) || (length && length != value->count))
            return 0;
        length = value->count;
    }
    return length;
}

static uint32_t iterated_length(Lowering *self, const Node *source)
{
    const Node *constant = named_display(self, source) ? NULL : constant_display(self, source);

    return constant ? constant->count : display_length(self, source);
}

uint32_t display_length(Lowering *self, const Node *node)
{
    if (node->kind == N_NAME)
        return named_display(self, node) ? (uint32_t)named_display(self, node)->kids.count : 0;
    if (node->kind == N_CALL)
        return helper_called(node) ? returned_length(helper_called(node)) : 0;
    if (node->kind != N_COMPREHENSION)
        return written_length(node);
    bool is_consumed = calls_any_that(node->parent, FN_FOLDS) && node->parent->count == 2;
    bool is_plain =
        node->count == 2 && (node->flags & IS_LAZY ? is_consumed : is_list_display(node));
    return is_plain ? iterated_length(self, node->kids[1]->kids[0]) : 0;
}

static Expr *lower_item(Lowering *self, const Node *node)
{
    return display_length(self, node) ? lower_display(self, node) : lower_expression(self, node);
}

Expr *held(Lowering *self, Expr *value, const char *wish)
{
    Expr *copy = expr_copy(self->nest, value);
    size_t known = self->nest->variables.count;
    Linear form;

    copy->is_closed = false;
    if (value->kind == E_TUPLE) {
        copy->kids = (ExprList){0};
        vec_each(item, value->kids)
            vec_push(self->arena, &copy->kids, held(self, *item, wish));
    }
    if (value->kind == E_TUPLE || value->kind == E_RECORD || value->kind == E_LITERAL ||
        value->kind == E_INDEX)
        return copy;
    bool is_position = !reads_elements(value) && affine_form(self, value, &form);
    self->nest->variables.count = known;
    if (self->keeps_text || self->shared_tests || may_alias(value))
        return unsupported(self, self->statement);
    Expr *variable = snapshot(self, value, wish);
    /* It may raise, even if nothing reads it. */
    variable->temp->is_read |= !is_position;
    return variable;
}

static void bind_items(Lowering *self, const Node *target, Expr *value)
{
    if (target->kind == N_NAME && local_symbol(target))
        define(self,
               (Meaning){target->symbol, held(self, value, target->name), .is_current = true});
    else if (value->kind == E_TUPLE && written_length(target) == value->kids.count)
        for (uint32_t i = 0; i < target->count; i++)
            bind_items(self, target->kids[i], value->kids.items[i]);
    else
        unsupported(self, target);
}

static Expr *lower_iterated(Lowering *self, const Node *source)
{
    const Node *constant = named_display(self, source) ? NULL : constant_display(self, source);

    return held(self, lower_display(self, constant ? constant : source), "item");
}

static void forget_items(Lowering *self, const Node *target)
{
    each_node(name, tree_of(target), target)
        if (name->symbol)
            define(self, (Meaning){name->symbol, .value = NULL});
}

Expr *lower_display(Lowering *self, const Node *node)
{
    Expr *tuple = expr_new(self->nest, E_TUPLE, NULL);

    tuple->is_list = node->kind != N_TUPLE;
    if (node->kind == N_NAME)
        return pass_value(self, node);
    if (node->kind == N_CALL)
        return lower_helper(self, node, display_length(self, node));
    if (node->kind != N_COMPREHENSION) {
        each_child(item, node, 0)
            expr_add(self->nest, tuple, lower_item(self, item));
        return tuple;
    }
    const Node *clause = node->kids[1];
    Expr *items = lower_iterated(self, clause->kids[0]);
    self->unrollings++;
    for (size_t i = 0; i < items->kids.count && !is_refused(self->nest); i++) {
        bind_items(self, clause->kids[1], items->kids.items[i]);
        expr_add(self->nest, tuple, lower_item(self, node->kids[0]));
    }
    self->unrollings--;
    return tuple;
}

bool name_display(Lowering *self, const Node *name, const Node *value)
{
    if (!local_symbol(name) || !display_length(self, value) || value->kind == N_NAME ||
        nodes_within(name->symbol->bindings, region_of_variable(self, name->symbol)).count != 1)
        return false;
    define(self,
           (Meaning){name->symbol, .value = held(self, lower_display(self, value), name->name)});
    return true;
}

Expr *item_of_display(Lowering *self, const Node *node)
{
    Expr *tuple = lower_display(self, node->kids[0]);
    Expr *index = node->count == 2 ? lower_scalar(self, node->kids[1]) : NULL;
    int64_t count = (int64_t)tuple->kids.count, place;

    if (!index || node->kids[0]->kind != N_NAME || (node->flags & (IS_STORE | IS_TUPLE_INDEX)) ||
        !expr_integer(index, &place) || place < -count || place >= count ||
        tuple->kids.items[(place + count) % count]->kind == E_TUPLE)
        return unsupported(self, node);
    return tuple->kids.items[(place + count) % count];
}

bool unroll(Lowering *self, const Node *loop)
{
    const Node *target = loop->kids[TARGET];

    if (!iterated_length(self, loop->kids[HEAD]))
        return false;
    each_node(name, tree_of(target), target)
        if (name->symbol && binds_symbol(loop->kids[BODY], name->symbol))
            return false;
    Expr *items = lower_iterated(self, loop->kids[HEAD]);
    self->unrollings++;
    for (size_t i = 0; i < items->kids.count && !is_refused(self->nest); i++) {
        bind_items(self, target, items->kids.items[i]);
        lower_block(self, statements_of(loop->kids[BODY]), true);
    }
    self->unrollings--;
    forget_items(self, target);
    return true;
}

static Expr *stack_of(Lowering *self, const Expr *tuple, Axes loops, const Node *culprit)
{
    Expr *stack = expr_new(self->nest, E_STACK, NULL);
    int rank = -1;

    vec_each(item, tuple->kids) {
        Expr *part = (*item)->kind == E_TUPLE ? stack_of(self, *item, loops, culprit)
                                              : repeated(self, *item, loops);
        if ((rank >= 0 && rank != inner_rank(part->axes)) || part->firm != part->axes ||
            (part->axes & LOOP_AXES) != loops || inner_rank(part->axes) > 1)
            return unsupported(self, culprit);
        rank = inner_rank(part->axes);
        expr_add(self->nest, stack, part);
    }
    stack->axes = stack->firm = loops | inner_axes(rank + 1);
    return stack;
}

Expr *lower_as_array(Lowering *self, const Node *node)
{
    if (!display_length(self, node) || (node->flags & IS_LAZY))
        return lower_expression(self, node);
    Expr *tuple = lower_display(self, node);
    return is_refused(self->nest) ? tuple : stack_of(self, tuple, tuple->axes & LOOP_AXES, node);
}

Expr *fold_display(Lowering *self, const Node *call)
{
    Expr *tuple = lower_display(self, call->kids[1]), *result = NULL;

    is_in_sight(self, call->kids[0]);
    vec_each(item, tuple->kids) {
        if ((*item)->kind == E_TUPLE || inner_rank((*item)->axes))
            return unsupported(self, call);
        if (!calls(call, PY_SUM)) {
            result = result ? extreme_of(self, calls(call, PY_MAX), result, *item) : *item;
            continue;
        }
        bool is_first = !result;
        result = expr_pair(self->nest, E_BINARY, OP_ADD,
                           is_first ? expr_literal(self->nest, "0") : result, *item);
        result->starts_afresh = is_first;
    }
    /* Later versions of Python add floats with a correction. */
    self->nest->rounds_differently |= calls(call, PY_SUM);
    return result ? result : unsupported(self, call);
}
