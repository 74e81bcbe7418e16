/* NumPy's functions that join arrays of one or two axes. */
#include "recipes/compile/kernel.h"

/* The rank that the function gives a piece before it joins them. */
static int widen_piece(Kernel *self, const Node *piece, FunctionId id, int axis)
{
    int rank = type_at(self, piece).rank;

    if (id == NP_HSTACK && !rank) {
        wrap_node(self, piece, "$full(1, {})");
        return 1;
    }
    if (id == NP_STACK && rank != 1)
        return 0;
    if (rank != 1 || (id != NP_VSTACK && id != NP_COLUMN_STACK && id != NP_STACK))
        return rank;
    wrap_node(self, piece, "$expand_dims({}, %d)", axis);
    return 2;
}

/* Of a list whose length only the run shows. */
static Type join_items(Kernel *self, const Node *call, FunctionId id, int axis)
{
    const Node *pieces = argument_at(self, call, 0);
    Type item = deduce_items(self, pieces);

    if (type_at(self, pieces).form != T_LIST || item.form != T_ARRAY || item.rank != 1 || axis)
        return item.form ? reject_call(self, call) : item;
    bool is_flat = id == NP_CONCATENATE || id == NP_HSTACK;
    set_form(self, call, is_flat ? "&chained({0})" : "&stacked({0})");
    return array_type(item.dtypes, is_flat ? 1 : 2);
}

static Type join_pieces(Kernel *self, const Node *call, FunctionId id, int axis, bool is_flattened)
{
    NodeList pieces = note_of(self, call)->arguments;
    Dtypes dtype = 0;
    int rank = 0;
    bool is_turned = false;

    for (size_t i = 0; i < pieces.count; i++) {
        Type piece = deduce_operand(self, call, i);
        if (!piece.form)
            return piece;
        int own = is_flattened ? 1 : widen_piece(self, pieces.items[i], id, axis);
        if (piece.dtypes & (DT_NARROW | DT_TRUTH) || piece.is_matrix || !own || own > 2 ||
            (i && own != rank) || (!is_flattened && !dtype_is_single(piece.dtypes)))
            return reject_call(self, call);
        dtype = i ? dtype_promote(dtype, dtype_strong(piece.dtypes)) : dtype_strong(piece.dtypes);
        rank = own;
        is_turned |= piece.is_turned && !is_flattened;
    }
    axis = id == NP_HSTACK ? rank - 1 : axis;
    if (axis >= rank)
        return reject_call(self, call);
    if (rank == 2)
        set_form(self, call, "$ascontiguousarray($concatenate(({+},), %d))", axis);
    else
        set_form(self, call, is_flattened ? "$append({+})" : "$concatenate(({+},))");
    Type result = array_type(dtype, rank);
    result.is_turned = is_turned;
    return result;
}

Type deduce_join(Kernel *self, const Node *call, FunctionId id)
{
    bool has_axis = id == NP_CONCATENATE || id == NP_STACK;
    int64_t axis = id == NP_COLUMN_STACK;

    if (!bind_arguments(self, call, NULL,
                        id == NP_APPEND ? "arr values axis"
                        : has_axis      ? "arrays axis"
                                        : "tup") ||
        !argument_at(self, call, 0))
        return reject_call(self, call);
    const Node *pieces = argument_at(self, call, 0);
    const Node *given = argument_at(self, call, id == NP_APPEND ? 2 : 1);
    if (given && !(node_integer(tree_of(call), given, &axis) && (axis == 0 || axis == 1)))
        return reject_call(self, call);
    if (id == NP_APPEND) {
        note_of(self, call)->arguments.count = 2;
        return join_pieces(self, call, id, (int)axis, !given);
    }
    if (pieces->kind != N_TUPLE && pieces->kind != N_LIST)
        return join_items(self, call, id, (int)axis);
    note_of(self, call)->arguments.count = 0;
    each_child(piece, pieces, 0)
        add_argument(self, call, piece);
    return pieces->count ? join_pieces(self, call, id, (int)axis, false) : reject_call(self, call);
}
