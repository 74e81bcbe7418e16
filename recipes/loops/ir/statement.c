/* Assignments, and the blocks that hold them. */
#include "recipes/loops/records/records.h"

NodeList statements_of(const Node *block)
{
    NodeList list = {0};

    if (node_is(block, N_BLOCK))
        each_child(statement, block, 0)
            vec_push(arena_of(block), &list, statement);
    else if (block)
        vec_push(arena_of(block), &list, (Node *)block);
    return list;
}

const Node *sole_target(const Node *statement)
{
    if (statement->flags & IS_MISREAD)
        return NULL;
    const Node *target =
        statement->kind == N_UPDATE ? statement->kids[1] : assignment_target(statement);
    return node_is(target, N_TUPLE) || node_is(target, N_LIST) ? NULL : target;
}

Expr *row_named(Lowering *self, const Node *name)
{
    const Meaning *meaning = name->kind == N_NAME ? meaning_of(self, name->symbol) : NULL;
    Expr *value = meaning ? meaning->value : NULL;

    return value && value->kind == E_ACCESS && inner_rank(value->axes) ? value : NULL;
}

Expr *assigned_value(Lowering *self, const Node *statement)
{
    Expr *peaks = running_extreme(self, statement);

    if (peaks)
        return peaks;
    Expr *value = lower_expression(self, appended_to(statement) ? statement->kids[0]->kids[1]
                                                                : statement->kids[0]);

    if (statement->kind != N_UPDATE)
        return value;
    if (statement->op == OP_MATMUL)
        return unsupported(self, statement);
    Expr *old = lower_target(self, statement->kids[1]);
    /* np.where() of numbers is an array, which an update changes under all its names. */
    if (old->kind == E_TEMP && old->definition && old->definition->kind == E_SELECT &&
        old->definition->name)
        return unsupported(self, statement);
    Expr *result = expr_pair(self->nest, E_BINARY, statement->op, old, value);
    if (statement->op >= OP_DIVIDE && statement->op <= OP_POWER && varies(value))
        note_partial(self, result);
    self->nest->rounds_differently |= statement->op == OP_POWER;
    return result;
}

/* Whether all that mentions the variable in the nest is in the innermost branch. */
static bool is_local_to_branch(const Lowering *self, const Symbol *symbol)
{
    NodeList statements = self->branch->statements;
    NodeList mentions = nodes_within(symbol->mentions, region_of_variable(self, symbol));

    vec_each(mention, mentions)
        if (!statements.count || (*mention)->id < statements.items[0]->id ||
            (*mention)->id > statements.items[statements.count - 1]->last_id)
            return false;
    return true;
}

bool may_alias(const Expr *value)
{
    if (!inner_rank(value->axes))
        return false;
    if (value->kind == E_SELECT)
        return !value->name && (may_alias(value->kids.items[1]) || may_alias(value->kids.items[2]));
    if (value->kind == E_HELPER)
        return may_alias(value->definition);
    if (value->kind == E_IDIOM)
        return value->idiom->is_view;
    return (value->kind == E_ACCESS && !has_array_index(value)) || value->kind == E_TEMP;
}

static bool is_modified(const Lowering *self, const Symbol *symbol)
{
    NodeList mentions = nodes_within(symbol->mentions, region_of_variable(self, symbol));

    vec_each(mention, mentions)
        for (const Node *at = *mention;
             at->parent->kind == N_SUBSCRIPT && at->parent->kids[0] == at; at = at->parent)
            if (at->parent->flags & IS_STORE)
                return true;
    return false;
}

bool is_only_read(const Lowering *self, const Symbol *symbol)
{
    NodeList bindings = nodes_within(symbol->bindings, region_of_variable(self, symbol));

    vec_each(binding, bindings)
        if ((*binding)->parent->kind == N_UPDATE)
            return false;
    return !is_modified(self, symbol);
}

/* A view that cannot be written out at each use is as good as a copy, if nothing changes it. */
static bool is_harmless_view(Lowering *self, const Node *name, Expr *value)
{
    bool is_view = value->kind == E_IDIOM ||
                   (value->kind == E_ACCESS && (is_gathered(value) || is_rolled(value)));

    return is_view && local_symbol(name) && is_only_read(self, name->symbol) &&
           note_view(self, name, value);
}

/* `row = a[i]` makes a view, so the name is replaced by what it stands for. */
static void name_row(Lowering *self, const Node *name, Expr *value)
{
    size_t bindings = 0;
    bool is_stable = value->kind == E_ACCESS && !is_gathered(value) && !is_rolled(value);
    NodeList in_nest = nodes_within(name->symbol->bindings, region_of_variable(self, name->symbol));

    vec_each(binding, in_nest)
        bindings += (*binding)->parent->kind != N_UPDATE;
    /* Its subscripts will be evaluated again at each use. */
    vec_each(subscript, value->subscripts) {
        is_stable &= !subscript->index || subscript->kind == SUB_SWEEP ||
                     subscript->index->is_closed || subscript->index->kind == E_INDEX;
        for (size_t i = 0; i < COUNT_OF(subscript->limits); i++)
            is_stable &= !subscript->limits[i] || subscript->limits[i]->is_closed;
    }
    if (bindings != 1 || !is_stable)
        refuse(self->nest, HAS_ARRAY_FORM, name, "makes `%s` another name for an array",
               name->name);
    /* It is checked where it is used, and reading it may raise or run a property. */
    if (local_symbol(name) && !reads_of(name).count)
        refuse(self->nest, HAS_ARRAY_FORM, name, "sets `%s`, which nothing reads", name->name);
    value = expr_copy(self->nest, value);
    value->is_closed = false;
    define(self, (Meaning){name->symbol, .value = value});
}

static Statement *assign_variable(Lowering *self, const Node *name, Expr *value)
{
    const Meaning *meaning = meaning_of(self, name->symbol);
    Expr *old = meaning ? meaning->value : NULL;

    if (row_named(self, name) || (may_alias(value) && !is_harmless_view(self, name, value))) {
        name_row(self, name, value);
        return NULL;
    }
    if (old && self->branch && !is_local_to_branch(self, name->symbol))
        value = blend(self, value, old, false);
    return set_variable(self, name, value);
}

static void check_target(Lowering *self, const Node *node, const Expr *target, const Expr *value)
{
    Nest *nest = self->nest;
    Axes around = axes_around(self->loop);

    if (target->kind == E_PART) {
        const Expr *array = target->kids.items[0];
        if (!array->temp->is_owned || (array->firm & LOOP_AXES) != around)
            refuse(nest, HAS_ARRAY_FORM, node, "stores into `%s`, which the pass did not just make",
                   array->temp->name);
    } else if (target->kind != E_ACCESS || !target->input->rank) {
        unsupported(self, node);
    }
    vec_each(subscript, target->subscripts)
        if (subscript->shift || (subscript->kind == SUB_GATHER && !subscript->is_affine))
            refuse(nest, INDEPENDENT, node, "stores to `%s`, which may be one place twice",
                   brief_text(node));
    if (value->axes & LOOP_AXES & ~target->axes)
        refuse(nest, INDEPENDENT, node, "overwrites `%s` on every pass", brief_text(node));
    else if (value->axes & ~target->axes)
        refuse(nest, HAS_ARRAY_FORM, node, "stores more axes than `%s` has", brief_text(node));
    if (around & ~target->axes)
        demand_a_pass(self);
}

Expr *lower_target(Lowering *self, const Node *node)
{
    const Node *outer = self->target;

    self->target = node;
    Expr *target = lower_expression(self, node);
    self->target = outer;
    return target;
}

static Statement *assign_elements(Lowering *self, const Node *node, Expr *value)
{
    Expr *target = lower_target(self, node);

    value = self->branch ? blend(self, value, expr_copy(self->nest, target), false)
                         : as_running_total(self, target, value);
    check_target(self, node, target, value);
    Statement *statement = emit(self, S_STORE, expr_copy(self->nest, target), value);
    statement->is_update = node->parent->kind == N_UPDATE && value->kind == E_BINARY &&
                           !value->source && !value->is_fold;
    return statement;
}

Statement *assign(Lowering *self, const Node *target, Expr *value)
{
    bool is_update = target->parent->kind == N_UPDATE;
    Statement *statement = NULL;

    if (value->kind == E_TUPLE)
        unsupported(self, target);
    else if (value->size > MAX_SIZE)
        refuse(self->nest, HAS_ARRAY_FORM, target, "would become too long to read");
    else if (target->kind == N_SUBSCRIPT || (is_update && row_named(self, target)) ||
             (is_field(self, target) && (target->flags & IS_STORE)))
        statement = assign_elements(self, target, value);
    else if (target->parent->kind == N_CALL)
        statement = lower_append(self, target, value);
    else if (target->kind == N_NAME)
        statement = assign_variable(self, target, value);
    else
        refuse(self->nest, INDEPENDENT, target, "sets `%s` on every pass", brief_text(target));
    if (statement) {
        statement->is_in_place = is_update && statement->kind == S_SET && inner_rank(value->axes);
        statement->remark = self->remark;
    }
    self->remark = NULL;
    return statement;
}

static bool mentions_target(const Node *value, const Node *target)
{
    while (target->kind == N_SUBSCRIPT)
        target = target->kids[0];
    each_node(node, tree_of(value), value)
        if (node_equal(tree_of(value), node, target))
            return true;
    return false;
}

/* `a, b = x, y` evaluates all its values first. */
static void lower_unpacking(Lowering *self, const Node *targets, const Node *values)
{
    Expr *tuple = lower_tuple(self, values, targets->count);
    ExprList lowered = {0};

    for (uint32_t i = 0; i < targets->count && !is_refused(self->nest); i++) {
        const Node *source =
            values->kind == N_TUPLE || values->kind == N_LIST ? values->kids[i] : values;
        Expr *value = tuple->kids.items[i];
        bool is_affected = false;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            is_affected |= targets->kids[earlier]->kind != N_NAME ||
                           mentions_target(source, targets->kids[earlier]);
        if (is_affected && may_alias(value))
            unsupported(self, values);
        vec_push(self->arena, &lowered,
                 is_affected && value->kind != E_LITERAL ? snapshot(self, value, "value") : value);
    }
    for (size_t i = 0; i < lowered.count; i++)
        assign(self, targets->kids[i], lowered.items[i]);
}

/* `a[i] = b[i] = x` evaluates its value once. */
static void lower_chain(Lowering *self, const Node *node)
{
    Expr *value = lower_scalar(self, node->kids[0]);

    if (value->kind != E_LITERAL)
        value = snapshot(self, value, "value");
    each_child(target, node, 1)
        assign(self, target, value);
}

/* A small array that the pass stores into needs room for every pass. */
static bool lower_scratch(Lowering *self, const Node *target, const Node *value)
{
    if (target->kind != N_NAME || !is_modified(self, target->symbol))
        return false;
    Expr *filled = lower_filled(self, value);
    if (!filled)
        return false;
    NodeList bindings = nodes_within(target->symbol->bindings, self->nest->root);
    vec_each(binding, bindings)
        if (*binding != target && (*binding)->parent->kind != N_UPDATE)
            refuse(self->nest, HAS_ARRAY_FORM, *binding, "sets `%s` a second time", target->name);
    set_variable(self, target, filled)->target->temp->is_owned = true;
    return true;
}

static void lower_assignment(Lowering *self, const Node *node)
{
    const Node *target = sole_target(node), *value = node->kids[0];

    if (target) {
        if (node->kind == N_UPDATE ||
            !(name_record(self, target, value) || lower_scratch(self, target, value) ||
              name_display(self, target, value)))
            assign(self, target, assigned_value(self, node));
    } else if (node->kind == N_ASSIGN && node->count > 2) {
        lower_chain(self, node);
    } else if (assignment_target(node) && node->kids[1]->count) {
        lower_unpacking(self, node->kids[1], value);
    } else {
        unsupported(self, node);
    }
}

void lower_statement(Lowering *self, const Node *node)
{
    self->statement = node;
    if (is_refused(self->nest) || node->kind == N_PASS ||
        (node->kind == N_EXPRESSION && node->kids[0]->kind == N_STRING && !node->kids[0]->count))
        return;
    if (step_counter(self, node) || lower_intervals(self, node) || lower_search(self, node))
        return;
    if (is_scatter(self, node))
        lower_scatter(self, node);
    else if (is_fold(self, node))
        lower_fold(self, node);
    else if (node->kind == N_ASSIGN || node->kind == N_UPDATE)
        lower_assignment(self, node);
    else if (appended_to(node))
        assign(self, appended_to(node), assigned_value(self, node));
    else if (node->kind == N_EXPRESSION && node->kids[0]->kind == N_CALL &&
             (callee_of(node->kids[0])->function || is_field(self, node->kids[0]->kids[0])) &&
             function_called(self, node->kids[0]))
        lower_procedure(self, node->kids[0]);
    else if (node->kind == N_IF)
        lower_if(self, node, statements_of(node->kids[BODY]), statements_of(node->kids[ELSE]));
    else if (node->kind == N_FOR)
        lower_loop(self, node);
    else if (node->kind == N_BREAK || node->kind == N_RETURN || node->kind == N_RAISE)
        refuse(self->nest, "every pass runs", node, "leaves the loop early");
    else
        unsupported(self, node->kind == N_EXPRESSION ? node->kids[0] : node);
}

void lower_block(Lowering *self, NodeList statements, bool ends_pass)
{
    for (size_t i = 0; i < statements.count; i++) {
        const Node *node = statements.items[i];
        NodeList taken = node->kind == N_IF ? statements_of(node->kids[BODY]) : (NodeList){0};
        if (!ends_pass || !taken.count || taken.items[taken.count - 1]->kind != N_CONTINUE ||
            node->kids[ELSE]) {
            lower_statement(self, node);
            continue;
        }
        /* What follows `if ...: continue` is its other branch. */
        taken.count--;
        self->statement = node;
        lower_if(self, node, taken,
                 (NodeList){.items = statements.items + i + 1, .count = statements.count - i - 1});
        return;
    }
}
