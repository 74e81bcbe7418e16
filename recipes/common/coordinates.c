#include "recipes/common/coordinates.h"

bool is_first_item(const Node *node)
{
    int64_t place;

    return node_is(node, N_SUBSCRIPT) && node->count == 2 &&
           !(node->flags & (IS_TUPLE_INDEX | IS_STORE)) &&
           node_integer(tree_of(node), node->kids[1], &place) && place == 0;
}

bool match_coordinates(const Node *node, Coordinates *out)
{
    bool first_item = is_first_item(node);
    const Node *call = first_item ? node->kids[0] : node;
    bool flat = !first_item && calls(call, NP_FLATNONZERO);

    if ((!flat && !calls(call, NP_NONZERO) && !calls(call, NP_WHERE)) ||
        !call_keywords_among(call, "") || callee_of(call)->arguments.count != 1)
        return false;
    *out = (Coordinates){callee_of(call)->arguments.items[0], flat || first_item};
    return true;
}
