/* A store through computed subscripts, which may name one place on several passes. That has an
 * array form if the order does not matter: the passes add, or all store the same value.
 *
 *     for p in range(n):
 *         grid[cell[p]] += mass[p]      ->      np.add.at(grid, cell[:n], mass[:n])
 */
#include "recipes/loops/idioms/idiom.h"

/* Spares most stores a trial. */
static bool may_be_computed(Lowering *self, const Node *target)
{
    for (; target->kind == N_SUBSCRIPT; target = target->kids[0])
        each_child(index, target, 1)
            each_node(node, tree_of(index), index) {
                const Meaning *meaning =
                    node->kind == N_NAME ? meaning_of(self, node->symbol) : NULL;
                if (node->kind == N_SUBSCRIPT || node->kind == N_CALL ||
                    (node->kind == N_BINARY && node->op >= OP_MULTIPLY) ||
                    (meaning && meaning->value && meaning->value->kind != E_INDEX))
                    return true;
            }
    return false;
}

bool is_scatter(Lowering *self, const Node *statement)
{
    const Node *target = sole_target(statement);

    if (!node_is(target, N_SUBSCRIPT) || !may_be_computed(self, target))
        return false;
    const Expr *access = lower_on_trial(self, target, lower_target);
    for (size_t i = 0; access && i < access->subscripts.count; i++)
        if (access->subscripts.items[i].kind == SUB_GATHER &&
            !access->subscripts.items[i].is_affine)
            return true;
    return false;
}

/* Arrays of positions, and then whole axes. */
static void gather_all(Lowering *self, Expr *target, const Expr *mask)
{
    bool has_slice = false, fits = !has_array_index(target);

    vec_each(subscript, target->subscripts) {
        subscript->kind = subscript->kind == SUB_SWEEP ? SUB_GATHER : subscript->kind;
        subscript->is_masked = mask != NULL;
        subscript->is_implicit = is_whole_slice(subscript);
        has_slice |= subscript->is_implicit;
        fits &= subscript->index ? !has_slice : subscript->is_implicit;
        if (mask && subscript->index)
            fits &= varies(subscript->index) ? subscript->index->firm == mask->axes
                                             : subscript->is_affine;
    }
    if (!fits || (target->axes & LOOP_AXES) != axes_around(self->loop))
        refuse(self->nest, INDEPENDENT, self->statement, "may update `%s` on several passes",
               brief_text(target->source));
}

void lower_scatter(Lowering *self, const Node *statement)
{
    Nest *nest = self->nest;
    const Node *node = sole_target(statement);
    Operator op = OP_NONE;
    const Node *term = added_term(statement, &op);
    Expr *value = lower_expression(self, term ? term : statement->kids[0]);
    Expr *target = lower_target(self, node), *mask = self->branch ? mask_of_branches(self) : NULL;

    if (term)
        require_numpy_itself(self, "`np.add.at`");
    if (is_refused(nest))
        return;
    if (!term && (statement->kind == N_UPDATE || value->axes))
        refuse(nest, INDEPENDENT, node, "stores to `%s`, which may be one place twice",
               brief_text(node));
    gather_all(self, target, mask);
    if ((value->axes & ~target->axes) || (mask && varies(value) && value->firm != target->axes))
        unsupported(self, statement);
    Expr *old = term ? expr_copy(nest, target) : NULL;
    Statement *store =
        emit(self, S_STORE, target, term ? expr_pair(nest, E_BINARY, op, old, value) : value);
    store->is_scatter = true;
    store->is_update = term != NULL;
    store->total = old;
    store->mask = mask;
    nest->rounds_differently |= store->is_update;
}

static const char *chosen(Printer *printer, const Statement *statement, const Expr *value,
                          Layout layout)
{
    PrintedExpression all = print_expression(printer, value, layout);

    if (!statement->mask || !varies(value))
        return at_least(printer, all, BINDS_ARGUMENT);
    return text_format(
        printer->arena, "%s[%s]", at_least(printer, all, BINDS_ATOM),
        print_expression(printer, statement->mask, layout_within(layout, LOOP_AXES)).text);
}

const char *print_scatter(Printer *printer, const Statement *statement, const char **head)
{
    Arena *arena = printer->arena;
    const Expr *target = statement->target, *value = statement->value;
    const char *array = input_text(printer, target->input);
    Layout layout = natural_layout(printer, target);
    StringList places = {0};

    vec_each(subscript, target->subscripts)
        if (subscript->index)
            vec_push(
                arena, &places,
                chosen(printer, statement, subscript->index, layout_within(layout, LOOP_AXES)));
    const char *listed = text_join(arena, places, ", ");
    *head = statement->is_update ? "" : text_format(arena, "%s[%s] = ", array, listed);
    if (!statement->is_update)
        return chosen(printer, statement, value, layout);
    return print_numpy(printer, value->op == OP_ADD ? "add.at" : "subtract.at",
                       text_format(arena, places.count > 1 ? "%s, (%s), %s" : "%s, %s, %s", array,
                                   listed,
                                   chosen(printer, statement, value->kids.items[1], layout)))
        .text;
}
