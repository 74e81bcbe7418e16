/* The variables of a pass: what each name stands for, and whether the pass has set it itself. */
#include "recipes/loops/ir/lower.h"

enum { MAX_UNFOLDED = 1000 };

Meaning *meaning_of(Lowering *self, const Symbol *symbol)
{
    vec_each(meaning, self->meanings)
        if (meaning->symbol == symbol)
            return meaning;
    return NULL;
}

void define(Lowering *self, Meaning meaning)
{
    Meaning *known = meaning_of(self, meaning.symbol);

    if (known)
        *known = meaning;
    else
        vec_push(self->arena, &self->meanings, meaning);
}

MeaningList copy_meanings(const Lowering *self)
{
    MeaningList copy = {0};

    vec_each(meaning, self->meanings)
        vec_push(self->arena, &copy, *meaning);
    return copy;
}

static Widening *widening_of(Lowering *self, const Symbol *symbol)
{
    vec_each(widening, *self->widenings)
        if (widening->symbol == symbol)
            return widening;
    vec_push(self->arena, self->widenings, (Widening){symbol, 0});
    return &self->widenings->items[self->widenings->count - 1];
}

static Expr *joined(Lowering *self, const Symbol *symbol, Expr *mine, Expr *theirs)
{
    if (mine == theirs)
        return mine;
    if (!mine || !theirs || mine->kind != E_TEMP || theirs->kind != E_TEMP)
        return NULL;
    Widening *widening = widening_of(self, symbol);
    Expr *both = expr_copy(self->nest, mine);
    both->axes |= theirs->axes;
    both->firm &= theirs->firm;
    both->is_boolean &= theirs->is_boolean;
    both->may_warn |= theirs->may_warn;
    both->definition = NULL;
    if (mine->axes != theirs->axes) {
        self->must_restart |= (both->axes & ~widening->axes) != 0;
        widening->axes |= both->axes;
    }
    return both;
}

void join_meanings(Lowering *self, MeaningList other)
{
    vec_each(mine, self->meanings) {
        Expr *theirs = NULL;
        vec_each(meaning, other)
            theirs = meaning->symbol == mine->symbol ? meaning->value : theirs;
        mine->value = joined(self, mine->symbol, mine->value, theirs);
    }
}

/* Whether every assignment in `node` builds on the old value, and so keeps its axes. */
static bool only_grows(const Node *node, const Symbol *symbol)
{
    NodeList bindings = nodes_within(symbol->bindings, node);

    vec_each(binding, bindings) {
        const Node *statement = (*binding)->parent, *value = statement->kids[0];
        if (statement->kind == N_UPDATE)
            continue;
        while (value->kind == N_BINARY && value->op != OP_MATMUL)
            value = value->kids[0];
        if (!assignment_target(statement) || value->kind != N_NAME || value->symbol != symbol)
            return false;
    }
    return true;
}

void blur_meanings(Lowering *self, const Node *node)
{
    vec_each(meaning, self->meanings) {
        if (!meaning->value || !binds_symbol(node, meaning->symbol))
            continue;
        if (meaning->value->kind != E_TEMP) {
            meaning->value = NULL;
            continue;
        }
        meaning->value = expr_copy(self->nest, meaning->value);
        meaning->value->definition = NULL;
        meaning->value->is_boolean = false;
        if (!only_grows(node, meaning->symbol))
            meaning->value->firm = 0;
    }
}

static bool binds(const Step *step, const Symbol *symbol)
{
    vec_each(binding, step->bindings)
        if ((*binding)->symbol == symbol)
            return true;
    return false;
}

/* Whether some path from the start of a pass reaches the read without setting the variable. */
static bool is_carried(Arena *arena, const Node *read, const Node *loop)
{
    const Step *first = step_of(loop);
    bool *seen = arena_array(arena, bool, first->after->id - first->id);
    StepList pending = {0};

    vec_push(arena, &pending, step_of(read));
    while (pending.count) {
        const Step *step = pending.items[--pending.count];
        vec_each(previous, step->previous) {
            uint32_t id = (*previous)->id;
            if (id <= first->head->id || id >= first->after->id)
                return true;
            if (!seen[id - first->id] && !binds(*previous, read->symbol))
                vec_push(arena, &pending, *previous);
            seen[id - first->id] = true;
        }
    }
    return false;
}

/* Whether an import of that name may not have run by then. */
static bool may_lack(const Node *root, const char *name)
{
    const Symbol *symbol = scope_lookup(root->scope, name);

    return symbol && symbol->bindings.count && may_be_undefined(symbol->bindings.items[0], root);
}

bool is_in_sight(Lowering *self, const Node *reference)
{
    const Node *name = reference;

    while (name->kind != N_NAME && name->count)
        name = name->kids[0];
    const Meaning *meaning = name->symbol ? meaning_of(self, name->symbol) : NULL;
    if (is_imported(self->nest, name)
            ? name->kind == N_NAME && qualified_name(name) &&
                  text_equal(qualified_name(name),
                             qualified_name_in(self->nest->root->scope, name->name)) &&
                  !may_lack(self->nest->root, name->name)
            : !self->helper_depth || node_contains(self->nest->root, name) ||
                  (meaning && node_equal(tree_of(name), meaning->argument, name)) ||
                  (!meaning && name->kind == N_NAME &&
                   scope_lookup(self->nest->root->scope, name->name) == name->symbol))
        return true;
    refuse(self->nest, HAS_ARRAY_FORM, reference,
           "uses `%s`, which means something else in the loop", brief_text(name));
    return false;
}

Expr *lower_name(Lowering *self, const Node *name)
{
    if (is_input(self, name))
        return whole_input(self, name, 0);
    Expr *value = pass_value(self, name);
    return value->kind == E_TUPLE || value->kind == E_RECORD ? unsupported(self, name) : value;
}

Expr *pass_value(Lowering *self, const Node *name)
{
    const Meaning *meaning = name->symbol ? meaning_of(self, name->symbol) : NULL;
    const Loop *loop = is_imported(self->nest, name) ? NULL : self->loop;

    if (self->instance && local_symbol(name) && !is_bound_before(step_of(name), name->symbol) &&
        !(meaning && meaning->is_current))
        return unsupported(self, name);
    while (loop && !(loop->is_vector && binds_symbol(loop->node, name->symbol)))
        loop = loop->parent;
    bool in_loop = loop && node_contains(loop->node->kids[BODY], name);
    if (meaning && meaning->value &&
        (meaning->is_current || !(in_loop && is_carried(self->arena, name, loop->node))))
        return meaning->value;
    refuse(self->nest, INDEPENDENT, name, "may read the `%s` of an earlier pass", name->name);
    return expr_literal(self->nest, "0");
}

Statement *emit(Lowering *self, StatementKind kind, Expr *target, Expr *value)
{
    Statement *statement = arena_one(self->arena, Statement);

    *statement = (Statement){kind,
                             self->site ? self->site : self->statement,
                             self->loop,
                             target,
                             value,
                             .path = self->nest->path,
                             .is_auxiliary = self->site != NULL,
                             .is_hidden = self->hides};
    vec_push(self->arena, self->out, statement);
    return statement;
}

static Temp *temp_named(Nest *nest, const char *name, bool is_new, int instance)
{
    vec_each(known, nest->temps)
        if (!is_new && (*known)->is_new == (instance != 0) && (*known)->instance == instance &&
            text_equal((*known)->name, name))
            return *known;
    Temp *temp = arena_one(nest->arena, Temp);
    *temp = (Temp){name, is_new || instance, .instance = instance, .place = nest->temps.count};
    vec_push(nest->arena, &nest->temps, temp);
    return temp;
}

static Expr *holding(Lowering *self, Temp *temp, Expr *value)
{
    Expr *variable = expr_new(self->nest, E_TEMP, NULL);

    variable->temp = temp;
    /* Following definitions takes time that doubles with each `t = t * t`. */
    variable->definition = value->unfolded < MAX_UNFOLDED ? value : NULL;
    variable->unfolded = variable->definition ? value->unfolded : 1;
    variable->axes = value->axes;
    variable->firm = value->firm;
    variable->is_boolean = is_truth_value(value);
    /* Outside all branches, a selection has replaced whatever the skipped elements gave. */
    variable->may_warn = value->may_warn && self->speculation;
    return variable;
}

bool reads_elements(const Expr *value)
{
    bool found = value->kind == E_ACCESS && value->input->rank;

    for (size_t i = 0; i < value->kids.count && value->kind != E_POSITION; i++)
        found |= reads_elements(value->kids.items[i]);
    return found || (value->kind == E_HELPER && reads_elements(value->definition));
}

Statement *set_variable(Lowering *self, const Node *name, Expr *value)
{
    Expr *variable =
        holding(self, temp_named(self->nest, name->name, false, self->instance), value);

    if (!local_symbol(name))
        refuse(self->nest, HAS_ARRAY_FORM, name, "sets `%s`, which outlives the call", name->name);
    variable->axes |=
        widening_of(self, name->symbol)->axes & (axes_around(self->loop) | INNER_AXES);
    /* Only what names a subscript may be left out. The rest may raise, even if nothing reads it. */
    if (self->statement->kind != N_FOR && local_symbol(name) &&
        (!reads_of(name).count || reads_elements(value)))
        variable->temp->is_read = true;
    define(self, (Meaning){name->symbol, .value = variable});
    variable->setter = emit(self, S_SET, variable, value);
    return variable->setter;
}

Expr *snapshot(Lowering *self, Expr *value, const char *wish)
{
    Expr *variable = holding(self, temp_named(self->nest, wish, true, 0), value);

    variable->setter = emit(self, S_SET, variable, value);
    variable->setter->is_auxiliary = true;
    return variable;
}

Expr *name_value(Lowering *self, Expr *value, const char *wish)
{
    bool is_simple = value->kind <= E_TEMP && !is_gathered(value) && !is_rolled(value);

    if (is_simple || self->keeps_text || self->shared_tests || !varies(value))
        return value;
    return snapshot(self, value, wish);
}
