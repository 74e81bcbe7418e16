#include "recipes/port/operands.h"

#include "recipes/common/conditions.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/analysis/value_analysis.h"
#include "rewrite/library/quirks.h"

bool has_dtype(const Node *node, Dtypes dtypes)
{
    return node && value_has_dtype(value_of(node), dtypes) == YES;
}

bool likely_has_dtype(const Node *node, Dtypes dtypes)
{
    if (!step_of(node))
        return false;
    Dtypes guessed = guess_of(node).dtype;
    return has_dtype(node, dtypes) || (guessed && !(guessed & ~dtypes));
}

bool likely_has_axes(const Node *node)
{
    return surely(value_of(node), K_LIST | K_TUPLE) || guess_of(node).form == FORM_ARRAY;
}

bool file_has(const Node *node, const char *text)
{
    Bytes whole = tree_of(node)->text;

    return bytes_find(whole, whole.data, text);
}

bool may_have_nan(const Node *node)
{
    return !has_dtype(node, DT_BOOL | DT_INTEGER | DT_WEAK_INT) &&
           !surely(value_of(node), K_NUMBER);
}

bool is_mask(const Node *index)
{
    const Node *value = earlier_value(index);

    if (index->kind == N_COMPARE || likely_has_dtype(index, DT_BOOL))
        return true;
    if (index->kind == N_UNARY)
        return index->op == OP_INVERT;
    if (index->kind == N_BINARY)
        return index->op >= OP_BIT_AND && index->op <= OP_BIT_XOR && is_mask(index->kids[1]);
    return value && is_mask(value);
}

bool may_be_index_array(const LocationAnalysis *locations, const Node *index)
{
    Location value = location_at(locations, index);

    return index->kind != N_SLICE &&
           (value.kinds & H_LIST ||
            (value.kinds & (H_DEVICE | H_UNKNOWN) && !location_has_rank(value, 0) &&
             (likely_has_axes(index) || (value.shape && value.shape->has_axes))));
}

bool picks_by_array(const LocationAnalysis *locations, const Node *node)
{
    if (node->kind == N_SUBSCRIPT)
        each_child(index, node, 1)
            if (may_be_index_array(locations, index))
                return true;
    return false;
}

const Node *output_argument(const Node *call, const Api *row)
{
    int place = api_is_ufunc(row) ? row->inputs : api_place(row, "out");

    return call_argument(call, place > 0 ? place - (callee_of(call)->receiver != NULL) : -1, "out");
}

bool catches_index_errors(const Node *node)
{
    const Node *handler = handler_around(node);

    if (node_is(handler, N_TRY))
        each_child(clause, handler, 3)
            if (clause->kids[0] && strstr(text_of(clause->kids[0]), "IndexError"))
                return true;
    return false;
}

bool is_inexact(const Node *node)
{
    if (node->kind == N_BINARY && node->op <= OP_DIVIDE)
        return node->op == OP_DIVIDE || is_inexact(node->kids[0]) || is_inexact(node->kids[1]);
    return has_dtype(node, DT_FLOAT | DT_COMPLEX | DT_WEAK_FLOAT | DT_WEAK_COMPLEX) ||
           api_of(node)->dtype == TO_INEXACT || api_of(node)->dtype == TO_QUOTIENT ||
           (earlier_value(node) && is_inexact(earlier_value(node)));
}

bool asks_for_float_errors(const Node *call)
{
    if ((api_namesake(call->kids[0]->name)->traits | function_row_of(call)->traits) & FN_SETS_TRAPS)
        each_child(argument, call, 1)
            if (text_among(text_of(argument->kind == N_KEYWORD ? argument->kids[0] : argument),
                           "'raise' \"raise\""))
                return true;
    return false;
}

bool imports_numpy_by_name(const Node *call)
{
    const Node *name = call_argument(call, 0, NULL);

    return node_is(name, N_STRING) && call->kids[0]->name &&
           text_among(call->kids[0]->name, "import_module __import__") &&
           text_among(text_of(name), "'numpy' \"numpy\"");
}

static bool is_called(const Node *node)
{
    return node->parent->kind == N_CALL && node->parent->kids[0] == node;
}

static bool is_numpys(const char *source, const char *spelling)
{
    return (text_equal(source, "numpy") || text_starts_with(source, "numpy.")) &&
           !text_equal(spelling, HOST_ALIAS);
}

static bool mentions_numpy(const Node *code)
{
    each_node(node, tree_of(code), code)
        if (node->kind == N_NAME && is_numpys(qualified_name(node), node->name))
            return true;
    return false;
}

static bool has_word_of_numpy(Scope *scope, const Node *string)
{
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

    for (const char *at = strpbrk(text_of(string), "'\""); at && *at; at++) {
        size_t length = strspn(at, LETTERS);
        if (!length)
            continue;
        const char *word = text_slice(arena_of(string), at, length);
        if (is_numpys(qualified_name_in(scope, word), word))
            return true;
        at += length - 1;
    }
    return false;
}

/* Whether the text, which may be known only as the program runs, can name a part of NumPy. */
static bool may_name_numpy(Scope *scope, const Node *text)
{
    text = earlier_value(text) ? earlier_value(text) : text;
    if (text->kind == N_STRING && !text->count)
        return has_word_of_numpy(scope, text);
    for (; scope; scope = scope->parent) {
        SymbolList imported = imported_symbols(scope);
        vec_each(symbol, imported)
            if (is_numpys(qualified_name_in(scope, (*symbol)->name), (*symbol)->name))
                return true;
        vec_each(source, scope->star_imports)
            if (is_numpys(*source, NULL))
                return true;
    }
    return false;
}

static bool evaluates_numpy(const Node *call)
{
    const Node *text = call_argument(call, 0, NULL), *names = call_argument(call, 1, "globals");

    if (!text || !(row_of(call)->traits & FN_EVALUATES))
        return false;
    names = names && earlier_value(names) ? earlier_value(names) : names;
    if (node_is(names, N_MAPPING) && !strstr(text_of(names), "**"))
        return mentions_numpy(names) || mentions_numpy(call);
    return may_name_numpy(call->scope, text);
}

/* `getattr(np, name)`, `vars(np)[name]` or `globals()[name]`, if that may be NumPy's; or NULL. */
static const Node *chosen_by_name(const Node *call)
{
    const Node *owner = call_argument(call, 0, NULL), *user = call->parent;
    bool is_of_numpy = owner && is_numpys(qualified_name(owner), NULL) && mentions_numpy(owner);

    if (text_equal(qualified_name(call->kids[0]), "builtins.getattr"))
        return is_of_numpy ? call : NULL;
    if (!(row_of(call)->traits & FN_SHOWS_NAMES) || user->kids[0] != call)
        return NULL;
    if (user->kind == N_ATTRIBUTE && text_equal(user->name, "get") && is_called(user))
        user = user->parent;
    else if (user->kind != N_SUBSCRIPT)
        return NULL;
    if (user->count < 2 || !(owner ? is_of_numpy : may_name_numpy(call->scope, user->kids[1])))
        return NULL;
    /* A module is not called itself, and under `import numpy` no other name is NumPy's. */
    if (!owner && user->parent->kind == N_ATTRIBUTE)
        return user->kids[1]->kind == N_STRING ? user->parent : NULL;
    return owner || file_has(call, "from numpy") ? user : NULL;
}

bool calls_numpy_by_name(const Node *call)
{
    const Node *chosen = chosen_by_name(call);

    if (!chosen)
        return evaluates_numpy(call);
    const Node *target = assignment_target(chosen->parent);
    if (node_is(target, N_NAME) && target->symbol)
        vec_each(mention, target->symbol->mentions)
            if (is_called(*mention))
                return true;
    return is_called(chosen);
}

const Node *earlier_value(const Node *name)
{
    const Node *value = name->kind == N_NAME && !(name->flags & IS_STORE) ? sole_value(name) : NULL;

    return value && value->last_id < name->id ? value : NULL;
}

bool is_kept(const Node *node)
{
    const Node *parent = node->parent;

    if (parent->kind == N_TUPLE || parent->kind == N_LIST || parent->kind == N_MAPPING ||
        (parent->kind == N_COMPREHENSION && parent->kids[0] == node) ||
        (parent->kind == N_CHOICE && parent->kids[1] != node))
        return is_kept(parent);
    if (parent->kind == N_CALL && parent->count > 2 && parent->kids[0] != node &&
        text_starts_with(qualified_name(parent->kids[0]), "builtins.") &&
        row_of(parent)->traits & FN_EXTREME)
        return is_kept(parent);
    if (parent->kind == N_CALL)
        return parent->kids[0] != node && parent->kids[0]->kind == N_ATTRIBUTE &&
               api_method(parent->kids[0]->name, NULL)->traits & FN_ADDS_ITEM;
    return parent->kind == N_YIELD ||
           ((parent->kind == N_ASSIGN || parent->kind == N_WALRUS) && parent->kids[0] == node);
}

bool may_be_scalar(Location value)
{
    return (value.kinds & H_DEVICE && !value.shape->has_axes) ||
           (value.kinds & H_TUPLE && value.item && may_be_scalar(*value.item));
}

bool is_scalar(Location value)
{
    return location_has_rank(value, 0) &&
           location_only(value, H_DEVICE | H_NUMBER | H_NONE | H_NAMED | H_INERT);
}

bool is_shared_total(const Node *target, Location old)
{
    bool shared = false;

    if (!(old.kinds & H_NUMBER) || !may_be_scalar(old) || !target->symbol)
        return false;
    vec_each(mention, target->symbol->mentions) {
        if ((*mention)->parent->kind == N_PARAMETER)
            return false;
        shared |= !((*mention)->flags & IS_STORE) && is_kept(*mention);
    }
    return shared;
}
