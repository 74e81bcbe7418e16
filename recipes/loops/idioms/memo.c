/* A helper that remembers its results, in a dictionary or by `functools`. If nothing else can see
 * what it remembers, and equal arguments always give one result, it is as good as its formula. */
#include "recipes/loops/idioms/idiom.h"

static bool is_cached(const Node *function)
{
    const Node *decorators = function->kids[DECORATORS];
    const Node *decorator = decorators && decorators->count == 1 ? decorators->kids[0] : NULL;
    const char *name =
        decorator ? qualified_name(decorator->kind == N_CALL ? decorator->kids[0] : decorator)
                  : NULL;

    return text_equal(name, "functools.lru_cache") || text_equal(name, "functools.cache");
}

/* 0.0 and -0.0 are one key. NumPy divides by them, where Python raises. */
static bool tells_zeros_apart(const Node *function, Dtypes key)
{
    each_node(node, tree_of(function), function->kids[BODY]) {
        FunctionId id = row_of(node)->twin ? row_of(node)->twin : row_of(node)->id;
        bool divides = node->op == OP_DIVIDE || node->op == OP_FLOOR_DIVIDE || node->op == OP_POWER;
        if (id == NP_ARCTAN2 || id == NP_COPYSIGN || id == NP_SIGNBIT || id == NP_ANGLE ||
            (row_of(node)->domain >= DOMAIN_DIVISION && key != DT_WEAK_FLOAT) ||
            (divides && key != DT_WEAK_FLOAT) || key & (DT_COMPLEX | DT_WEAK_COMPLEX))
            return true;
    }
    return false;
}

/* 1 and 1.0 are one key, so every call must give each parameter the same type. */
static bool has_like_arguments(Symbol *symbol, const Node *function)
{
    const Node *first = NULL;

    if (!is_confined(symbol))
        return false;
    vec_each(mention, symbol->mentions) {
        const Node *call = (*mention)->parent;
        if (call == function)
            continue;
        if (call->kind != N_CALL || call->kids[0] != *mention || !call_keywords_among(call, "") ||
            call->count != function->kids[HEAD]->count + 1)
            return false;
        first = first ? first : call;
        for (uint32_t i = 1; i < call->count; i++) {
            Value value = value_of(call->kids[i]), other = value_of(first->kids[i]);
            if (!surely(value, K_SCALAR) || !dtype_is_single(value.dtypes) ||
                value.dtypes != other.dtypes || value.kinds != other.kinds ||
                (!(value.dtypes & (DT_INTEGER | DT_BOOL | DT_WEAK_INT)) &&
                 tells_zeros_apart(function, value.dtypes)))
                return false;
        }
    }
    return true;
}

static bool is_constant(const Node *name)
{
    Symbol *symbol = name->symbol;
    const Node *statement = symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;

    return node_is(statement, N_ASSIGN) && !symbol->scope->parent && !node_loop(statement) &&
           !symbol->rebound_elsewhere && !name->scope->module->has_cells && is_confined(symbol) &&
           surely(value_of(name), K_SCALAR);
}

static bool is_formula(const Node *function, const Symbol *table)
{
    each_node(node, tree_of(function), function->kids[BODY]) {
        if (node->kind == N_CALL && (!callee_of(node)->api || (callee_of(node)->effects & ~SHARES)))
            return false;
        if (node->kind == N_FOR ||
            (node->kind == N_NAME && !local_symbol(node) && node->symbol && node->symbol != table &&
             !qualified_name(node) && !is_constant(node)))
            return false;
    }
    return true;
}

/* All the parameters, which keep their values, or a variable that holds them. */
static bool is_whole_key(const Node *key, const Node *function)
{
    const Node *parameters = function->kids[HEAD];
    const Symbol *symbol = local_symbol(key);

    if (symbol && symbol->bindings.count == 1 &&
        assignment_target(symbol->bindings.items[0]->parent)) {
        const Node *statement = symbol->bindings.items[0]->parent;
        if (statement->parent != function->kids[BODY] || statement->id > key->id)
            return false;
        key = statement->kids[0];
    }
    bool is_tuple = key->kind == N_TUPLE || key->kind == N_SUBSCRIPT;
    uint32_t first = key->kind == N_SUBSCRIPT;
    if ((is_tuple ? key->count - first : 1) != parameters->count)
        return false;
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Symbol *parameter = parameters->kids[i]->kids[0]->symbol;
        if ((is_tuple ? key->kids[first + i] : key)->symbol != parameter ||
            parameter->bindings.count != 1)
            return false;
    }
    return true;
}

static bool is_empty_table(const Node *value)
{
    return (value->kind == N_MAPPING && !value->count) ||
           (calls(value, PY_DICT) && value->count == 1);
}

/* `if key in table: return table[key]` */
static bool returns_hit(const Node *test)
{
    const Node *body = test->parent->kids[BODY], *value = body->kids[0];

    value = body->count == 1 && value->kind == N_RETURN && value->count ? value->kids[0] : NULL;
    return node_is(value, N_SUBSCRIPT) && value->kids[0]->symbol == test->kids[1]->symbol;
}

/* Whether a hit gives what a miss does: the store comes last but for returning the same value. */
static bool is_returned(const Node *store, const Node *test)
{
    const Node *last = store->parent == test->parent->kids[BODY] ? test->parent : store;
    const Node *next = node_sibling(last, 1),
               *value = node_is(next, N_RETURN) && next->count ? next->kids[0] : NULL;

    if (!value || (last != store && (node_sibling(store, 1) || test->parent->kids[ELSE])) ||
        last->parent != test->parent->parent)
        return false;
    if (value->kind == N_SUBSCRIPT)
        return value->kids[0]->symbol == test->kids[1]->symbol &&
               (test->op == OP_IN) == (last == store);
    return test->op == OP_IN && last == store && local_symbol(value) &&
           value->symbol == store->kids[0]->symbol;
}

static bool is_memo_test(const Node *test, const Node *function)
{
    Symbol *table = test->kids[1]->symbol;
    const Node *binding = table && table->bindings.count == 1 ? table->bindings.items[0] : NULL;
    size_t stores = 0;

    if (!binding || table->scope->parent || assignment_target(binding->parent) != binding ||
        !is_empty_table(binding->parent->kids[0]) || !is_confined(table) ||
        may_be_undefined(test->kids[1], test) || !is_whole_key(test->kids[0], function) ||
        (test->op == OP_IN && (!returns_hit(test) || test->parent->kids[ELSE])))
        return false;
    vec_each(mention, table->mentions) {
        const Node *item = (*mention)->parent;
        if (*mention == binding || item == test || item->kind == N_GLOBAL)
            continue;
        if (!node_contains(function, item) || item->kind != N_SUBSCRIPT ||
            item->kids[0] != *mention ||
            !is_whole_key(item->count == 2 ? item->kids[1] : item, function) ||
            (item->count == 2 && !node_equal(tree_of(item), item->kids[1], test->kids[0])) ||
            (item->flags & IS_STORE
                 ? !assignment_target(item->parent) || !is_returned(item->parent, test)
                 : item->parent->kind != N_RETURN))
            return false;
        stores += (item->flags & IS_STORE) != 0;
    }
    return stores == 1;
}

const Node *memo_test_of(const Node *function)
{
    each_child(statement, function->kids[BODY], 0) {
        const Node *test = statement->kind == N_IF ? statement->kids[HEAD] : NULL;
        if (node_is(test, N_COMPARE) && test->count == 2 &&
            (test->op == OP_IN || test->op == OP_NOT_IN))
            return is_memo_test(test, function) && is_formula(function, test->kids[1]->symbol) &&
                           has_like_arguments(function->kids[TARGET]->symbol, function)
                       ? test
                       : NULL;
    }
    return NULL;
}

const Node *cached_function(const Node *call)
{
    Symbol *symbol = call->kids[0]->kind == N_NAME ? call->kids[0]->symbol : NULL;
    const Node *function =
        symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0]->parent : NULL;

    return node_is(function, N_FUNCTION) && is_cached(function) &&
                   !scope_inside(function)->suspends && is_formula(function, NULL) &&
                   has_like_arguments(symbol, function)
               ? function
               : NULL;
}
