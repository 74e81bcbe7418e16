/* np.matrix. It is held as an array, and taken only where what it makes of that is known. */
#include "recipes/compile/kernel.h"
#include "rewrite/library/members.h"

static bool keeps_matrix(const Node *user)
{
    FunctionId id = user->kind == N_CALL ? row_of(user)->id : 0;

    if (user->kind == N_BINARY)
        return user->op == OP_ADD || user->op == OP_SUBTRACT || user->op == OP_MULTIPLY ||
               user->op == OP_DIVIDE || user->op == OP_MATMUL;
    if (user->kind == N_ATTRIBUTE)
        return text_among(user->name, "T I");
    return user->kind == N_UNARY || id == NP_DOT || id == NP_MATMUL || id == NP_TRANSPOSE ||
           id == LINALG_INV || id == NP_COPY;
}

bool takes_matrix(const Node *node)
{
    const Node *user = node->parent;

    switch (user->kind) {
    case N_SUBSCRIPT:
        return node == user->kids[0];
    case N_ATTRIBUTE:
        return text_among(user->name, "T I") || (member_traits(user->name) & MEMBER_LENGTHS) ||
               (user->parent->kind == N_CALL && user->parent->kids[0] == user &&
                keeps_matrix(user->parent));
    case N_UPDATE:
        return user->op == OP_ADD || user->op == OP_SUBTRACT;
    case N_CALL:
        if (!is_library_name(qualified_name(user->kids[0])) && !row_of(user)->id)
            return true;
        return keeps_matrix(user) || row_of(user)->id == LIST_APPEND || row_of(user)->id == PY_LEN;
    default:
        return user->kind == N_ASSIGN || user->kind == N_RETURN || user->kind == N_TUPLE ||
               keeps_matrix(user);
    }
}

Type keep_matrix(Kernel *self, const Node *node, Type result)
{
    const Note *note = note_of(self, node);
    bool has_matrix = node->kind == N_ATTRIBUTE && type_at(self, node->kids[0]).is_matrix;

    vec_each(operand, note->arguments)
        has_matrix |= *operand && type_at(self, *operand).is_matrix;
    if (!has_matrix || note->callee || result.form == T_NOTHING ||
        !(node->kind == N_UPDATE || keeps_matrix(node)))
        return result;
    if (result.rank != 2 || result.dtypes & ~(DT_INT64 | DT_FLOAT64 | DT_COMPLEX128))
        return reject(self, node, "has `%s`, which an np.matrix may shape otherwise",
                      brief_text(node));
    /* np.copy gives a plain array. */
    result.is_matrix = node->kind != N_CALL || row_of(node)->id != NP_COPY || note->has_receiver;
    return result;
}

bool is_matrix_product(Type a, Type b)
{
    return (a.is_matrix || b.is_matrix) && (a.form != T_NUMBER || a.is_boxed) &&
           (b.form != T_NUMBER || b.is_boxed);
}

Type deduce_matrix(Kernel *self, const Node *call)
{
    if (!bind_arguments(self, call, NULL, "data") || !argument_at(self, call, 0) ||
        argument_at(self, call, 0)->kind != N_LIST)
        return reject_call(self, call);
    Type array = deduce_operand(self, call, 0);
    if (!array.form || array.rank > 2)
        return array.form ? reject_call(self, call) : array;
    set_form(self, call, array.rank == 2 ? "{0}" : "$expand_dims({0}, 0)");
    array.rank = 2;
    array.is_matrix = true;
    return array;
}
