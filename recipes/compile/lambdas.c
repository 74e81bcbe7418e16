/* A lambda that is applied at once to each item, by map() or as a key, becomes a comprehension. */
#include "recipes/compile/kernel.h"

static bool is_applied_at_once(const Node *lambda)
{
    const Node *parameters = lambda->kids[HEAD], *user = lambda->parent;

    if (!parameters || parameters->count != 1 ||
        !text_equal(text_of(parameters), parameters->kids[0]->kids[0]->name))
        return false;
    if (user->kind == N_KEYWORD)
        return text_equal(user->name, "key") && user->parent->count == 3 &&
               (function_row_of(user->parent)->id == PY_MAX ||
                function_row_of(user->parent)->id == PY_MIN);
    return function_row_of(user)->id == PY_MAP && user->count == 3 && user->kids[1] == lambda &&
           user->parent->count == 2 &&
           (calls(user->parent, PY_LIST) || calls(user->parent, PY_SUM) ||
            calls(user->parent, PY_MAX) || calls(user->parent, PY_MIN));
}

bool is_inlined_scope(const Scope *scope)
{
    return scope->node->kind == N_LAMBDA && is_applied_at_once(scope->node);
}

static Type deduce_mapping(Kernel *self, const Node *lambda, const Node *items)
{
    const Node *parameter = lambda->kids[HEAD]->kids[0]->kids[0];
    Type item = deduce_items(self, items);

    *note_of(self, lambda) = (Note){.type = item, .is_reached = true};
    if (is_ambiguous(item))
        return reject_operand(self, lambda->parent, items);
    deduce_store(self, parameter, item, NULL);
    add_argument(self, lambda, lambda->kids[BODY]);
    add_argument(self, lambda, items);
    set_form(self, lambda, "[{0} for %s in ({1})]", parameter->name);
    return deduce_expression(self, lambda->kids[BODY]);
}

Type deduce_map(Kernel *self, const Node *call)
{
    if (call->count != 3 || call->kids[1]->kind != N_LAMBDA || !is_applied_at_once(call->kids[1]) ||
        !call_keywords_among(call, ""))
        return reject_call(self, call);
    unsigned effects = self->effects;
    Type item = deduce_mapping(self, call->kids[1], call->kids[2]);
    if (effects != self->effects && !calls(call->parent, PY_LIST))
        return reject(self, call, "maps a function that changes something");
    add_argument(self, call, call->kids[1]);
    set_form(self, call, "{0}");
    return new_list_of(self, call, item);
}

Type deduce_best(Kernel *self, const Node *call, bool is_max)
{
    const Node *items = call->kids[1], *lambda = call->kids[2]->kids[0];
    unsigned effects = self->effects;

    if (lambda->kind != N_LAMBDA || !is_applied_at_once(lambda) || items->kind == N_KEYWORD)
        return reject_call(self, call);
    Type key = deduce_mapping(self, lambda, items), item = type_at(self, lambda);
    bool is_range = calls(items, PY_RANGE) && items->count == 2;
    if (!key.form)
        return key;
    if (!is_number_of(key, DT_WEAK_INT | DT_INT64 | DT_WEAK_FLOAT | DT_FLOAT64) ||
        effects != self->effects || (type_at(self, items).form == T_ITERATOR && !is_range))
        return reject_call(self, call);
    add_argument(self, call, lambda);
    add_argument(self, call, items);
    set_form(self, call, is_range ? "&place_of_%s({0})" : "({1})[&place_of_%s({0})]",
             is_max ? "largest" : "smallest");
    return item;
}
