/* RR-elements: a small table or a shape that is only looked up stays on the host.
 *
 *     shifts = np.array([0, 1, -1])      ->    shifts = host_np.array([0, 1, -1])
 *     cy, cx = np.array(a.shape) // 2    ->    cy, cx = host_np.array(a.shape) // 2
 */
#include "recipes/port/api_library.h"
#include "recipes/port/element_uses.h"
#include "recipes/port/elements.h"
#include "rewrite/analysis/gaps.h"

static bool holds_plain_numbers(const Node *node)
{
    if (node->kind == N_ATTRIBUTE && text_equal(node->name, "shape"))
        return true;
    if (node->kind != N_LIST && node->kind != N_TUPLE)
        return guess_of(node).form == FORM_NUMBER;
    each_child(item, node, 0)
        if (!holds_plain_numbers(item))
            return false;
    return node->count;
}

static bool makes_table(const Node *call)
{
    const Api *row = function_row_of(call);

    if (call->count < 2 || !call_keywords_among(call, "dtype") ||
        call->kids[0]->kind != N_ATTRIBUTE)
        return false;
    if (row->id == NP_ARANGE)
        return call->count == 2 && holds_plain_numbers(call->kids[1]) && has_few_items(call);
    return (row->id == NP_ARRAY || row->id == NP_ASARRAY) && call->kids[1]->kind != N_NAME &&
           holds_plain_numbers(call->kids[1]) && guess_of(call->kids[1]).form != FORM_NUMBER;
}

/* With the arithmetic that is done on it by plain numbers. */
static const Node *whole_table(const Node *table)
{
    for (const Node *user = table->parent; user->kind == N_BINARY; user = user->parent) {
        if (guess_of(user->kids[user->kids[0] == table]).form != FORM_NUMBER)
            break;
        table = user;
    }
    return table;
}

static bool is_only_looked_up(const Node *table, bool is_vector)
{
    const Node *target = assignment_target(table->parent);
    Symbol *symbol = target ? target->symbol : NULL;
    unsigned uses = 0;

    if (!symbol)
        return is_vector && (node_is(target, N_TUPLE) || is_iterated(table));
    if (symbol->bindings.count != 1 || symbol->scope->node->kind == N_CLASS ||
        (!symbol->scope->parent && is_read_in_project(symbol)))
        return false;
    vec_each(mention, symbol->mentions)
        if (*mention != target)
            uses |= step_of(*mention) ? element_use(*mention) : TAKES_WHOLE;
    return uses == TAKES_ELEMENTS;
}

void keep_table_on_host(RecipeContext *context, const Node *statement)
{
    NodeList nodes = nodes_evaluated_by(statement);

    vec_each(at, nodes) {
        const Node *call = *at;
        if (call->kind != N_CALL || !step_of(call) || !makes_table(call) ||
            is_host_name(context->options->target, call->kids[0]) ||
            !is_only_looked_up(whole_table(call), guess_of(call).rank < 2))
            continue;
        Rewrite *rw = propose(context, call, "keep the table `%s` on the host", brief_text(call));
        Library library = {.rw = rw, .where = call};
        replace(rw, call->kids[0], "%s", library_host_name(&library, call->kids[0]->name));
        const Node *target = assignment_target(statement);
        if (target && target->symbol)
            claim(rw, target->symbol);
    }
}
