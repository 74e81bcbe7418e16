/* RR-import: operations on two views of one array that cuPyNumeric 26.06 gets wrong, with no error.
 * A copy of one view mends each. */
#include "recipes/port/import.h"

#include "rewrite/library/api.h"

/* On cuPyNumeric, `a[:] = a.T` does nothing and `a += a.T` aborts. */
static void copy_own_transpose(Porter *self, const Node *statement)
{
    const Node *value = statement->kids[0], *target = statement->kids[1];
    const Node *turned = value->kind == N_CALL ? value->kids[0] : value;

    bool transposes =
        turned->kind == N_ATTRIBUTE && (member_traits(turned->name) & MEMBER_TRANSPOSES ||
                                        api_namesake(turned->name)->traits & FN_TRANSPOSES);

    if (!transposes || (statement->kind == N_ASSIGN && target->kind != N_SUBSCRIPT))
        return;
    const Node *source =
        target_name_at(self->locations, turned) ? call_argument(value, 0, NULL) : turned->kids[0];
    while (node_is(source, N_SUBSCRIPT))
        source = source->kids[0];
    while (target->kind == N_SUBSCRIPT)
        target = target->kids[0];
    if (source && location_at(self->locations, source).kinds & (H_DEVICE | H_UNKNOWN) &&
        node_equal(self->module->tree, source, target))
        wrap(site_for(self, value, "copy %s, which overlaps its destination", brief_text(value)),
             value, "", ".copy()");
}

/* The array that the operand is a view of. Sets `turned` if the view lays it along other axes. */
static const Node *viewed_array(const Node *operand, bool *turned)
{
    for (;; operand = operand->kids[0]) {
        if (operand->kind == N_SUBSCRIPT)
            each_child(index, operand, 1)
                *turned |= index->kind == N_NONE || text_equal(index->name, "newaxis");
        else if (operand->kind == N_ATTRIBUTE && text_equal(operand->name, "T"))
            *turned = true;
        else
            return operand;
    }
}

/* On several processors, `x[:, None] - x` now and then reads a part of `x` before it is written. */
static void copy_crossed_view(Porter *self, const Node *left, const Node *right, bool is_outer)
{
    const Tree *tree = self->module->tree;
    bool turned = is_outer;
    const Node *array = viewed_array(left, &turned), *other = viewed_array(right, &turned);

    if (turned && (array->kind == N_NAME || array->kind == N_ATTRIBUTE) &&
        node_equal(tree, array, other) && (is_outer || !node_equal(tree, left, right)) &&
        location_at(self->locations, right).kinds & (H_DEVICE | H_UNKNOWN))
        wrap(
            site_for(self, right, "copy %s, which meets another view of itself", brief_text(right)),
            right, "", ".copy()");
}

static void mend_call(Porter *self, const Node *call)
{
    const char *dotted = target_name_at(self->locations, call->kids[0]);
    bool is_outer = text_equal(dotted, "numpy.outer");

    if (is_outer || api_is_ufunc(api_function(dotted)))
        copy_crossed_view(self, call->kids[1], call->kids[2], is_outer);
}

void mend_overlaps(Porter *self, const Node *node)
{
    if (self->target != TARGET_CUPYNUMERIC || residency_of(self->locations, node)->library)
        return;
    if (node->kind == N_UPDATE || node->kind == N_ASSIGN)
        copy_own_transpose(self, node);
    else if ((node->kind == N_BINARY || node->kind == N_COMPARE) && node->count == 2 &&
             node->op != OP_MATMUL && node->op < OP_IN)
        copy_crossed_view(self, node->kids[0], node->kids[1], false);
    else if (node->kind == N_CALL && call_positional_count(node) >= 2)
        mend_call(self, node);
}
