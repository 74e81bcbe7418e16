/* Helpers that are lowered as statements: one with a loop of its own, which stays a loop around
 * whole arrays, and one that is called for its stores. Its variables get names of their own. */
#include "recipes/loops/records/records.h"

bool has_statements(const Node *function)
{
    vec_each(loop, scope_inside(function)->loops)
        if ((*loop)->kind == N_FOR)
            return true;
    return false;
}

const Node *region_of_variable(const Lowering *self, const Symbol *symbol)
{
    const Node *root = self->nest->root;

    return symbol->scope->frame == frame_of(root) || !self->helper_depth
               ? root
               : symbol->scope->frame->node;
}

/* Whether it only ends at its end, and with a result stores nothing. */
static bool is_straight(const Node *function, bool has_result)
{
    const Node *body = function->kids[BODY], *last = body->kids[body->count - 1];

    each_node(node, tree_of(function), body)
        if ((node->kind == N_RETURN && (node != last || !has_result)) ||
            (has_result && (node->flags & IS_STORE) &&
             (node->kind == N_SUBSCRIPT || node->kind == N_ATTRIBUTE)))
            return false;
    return !has_result || (last->kind == N_RETURN && last->count && last->kids[0]);
}

static void bind_parameter(Lowering *self, const Node *name, Meaning meaning)
{
    bool is_rebound = name->symbol->bindings.count > 1;
    Expr *value =
        meaning.argument && is_rebound ? whole_input(self, meaning.argument, 0) : meaning.value;

    if (!value)
        define(self, meaning);
    else if (value->kind == E_RECORD ? is_rebound
                                     : inner_rank(value->axes) && (is_rebound || may_alias(value)))
        unsupported(self, name);
    else if (is_rebound)
        set_variable(self, name, value);
    else
        define(self, (Meaning){name->symbol, .value = held(self, value, name->name)});
}

Expr *run_statements(Lowering *self, const Node *call, MeaningList arguments, int results)
{
    const Node *function = function_called(self, call);
    NodeList statements = statements_of(function->kids[BODY]);
    Lowering outer = *self;
    Expr *result = NULL;

    if (!is_straight(function, results >= 0) || self->keeps_text || self->shared_tests ||
        self->target)
        return unsupported(self, call);
    outer.meanings = copy_meanings(self);
    self->site = self->site ? self->site : self->statement;
    self->instance = ++self->nest->instances;
    self->helper_depth++;
    /* What it computes for the passes that skip it goes nowhere. */
    if (results >= 0)
        self->branch = NULL;
    for (size_t i = 0; i < arguments.count; i++)
        bind_parameter(self, function->kids[HEAD]->kids[i]->kids[0], arguments.items[i]);
    statements.count -= results >= 0;
    lower_block(self, statements, false);
    if (results >= 0) {
        const Node *value = statements.items[statements.count]->kids[0];
        result =
            results ? lower_tuple(self, value, (uint32_t)results) : lower_expression(self, value);
    }
    outer.must_restart = self->must_restart;
    *self = outer;
    return result;
}
