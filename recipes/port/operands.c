#include "recipes/port/operands.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/analysis/value_analysis.h"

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
    return (file_has(node, "isnan") || file_has(node, "isfinite") || file_has(node, ".nan") ||
            file_has(node, "NaN")) &&
           !has_dtype(node, DT_BOOL | DT_INTEGER | DT_WEAK_INT) &&
           !surely(value_of(node), K_NUMBER);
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
