/* RR-import: calls that the target has, but not for the operands that the source shows. */
#include "recipes/port/import.h"
#include "recipes/port/operands.h"
#include "rewrite/library/quirks.h"

#include <string.h>

static bool is_wide(Shape shape)
{
    return shape_has_rank(shape, 2) && shape.dims && dim_is_constant(shape.dims[0]) &&
           dim_is_constant(shape.dims[1]) && shape.dims[0].offset < shape.dims[1].offset;
}

/* A product of integers with floats is one of floats. */
static bool all_have_dtype(const Node *first, const Node *second, Dtypes dtypes)
{
    return likely_has_dtype(first, dtypes) && (!second || likely_has_dtype(second, dtypes));
}

static const char *failing_operand(const Porter *self, FunctionId id, const Node *first,
                                   const Node *second)
{
    unsigned failures = failures_of(self->target, id);

    if (!failures || !first || !step_of(first))
        return NULL;
    Location held = location_at(self->locations, first);
    Shape shape = value_of(first).shape;
    Dim size = shape_size(shape);
    if (failures & FAILS_ON_COMPLEX && likely_has_dtype(first, DT_COMPLEX))
        return "complex numbers";
    if (failures & FAILS_ON_INTEGERS && all_have_dtype(first, second, DT_INTEGER) &&
        !(second && shape_has_rank(shape, 1) && shape_has_rank(value_of(second).shape, 1)))
        return "integers";
    if (failures & FAILS_ON_MASK && all_have_dtype(first, second, DT_BOOL))
        return "a mask";
    if (failures & FAILS_ON_NUMBER && (is_scalar(held) || location_only(held, H_NUMBER)))
        return "a single number";
    if (failures & FAILS_ON_EMPTY && dim_is_constant(size) && !size.offset)
        return "no elements";
    return failures & FAILS_ON_WIDE && is_wide(shape) ? "a wide matrix" : NULL;
}

/* Arguments that choose a mode which the target lacks. */
static const char *failing_mode(const Porter *self, FunctionId id, const Node *first,
                                const Node *call, bool is_method)
{
    if (id == NP_HISTOGRAM && node_is(call_argument(call, 1, "bins"), N_STRING))
        return "a named rule";
    if (self->target == TARGET_CUPY)
        return id == ARRAY_ITEM && call->count > 1 ? "an index" : NULL;
    if (id == ARRAY_VIEW && is_method && call->count > 1)
        return "another dtype";
    const Node *order = id == LINALG_NORM ? call_argument(call, 1, "ord") : NULL;
    if (!order || call_argument(call, 2, "axis"))
        return NULL;
    bool is_other =
        text_among(text_of(order), "None 1 -1 'fro' \"fro\"") || strstr(text_of(order), "inf");
    Location matrix = location_at(self->locations, first);
    return !is_other && (location_has_rank(matrix, 2) || (matrix.item && matrix.item->item))
               ? "a matrix's singular values"
               : NULL;
}

static void leave_failure(Porter *self, const Node *node, FunctionId id, const char *what)
{
    if (!what)
        return;
    const char *subject = text_format(self->arena, "`%s` of %s", api_name(id), what);
    leave_gap(self, node, subject,
              text_format(self->arena, "%s has %s", runtime_name(self->target), subject), NULL);
}

static void check_call(Porter *self, const Node *call)
{
    const Node *receiver;
    const Api *row = array_call_row(self, call, &receiver);
    int skipped = receiver ? -1 : row->id == NP_EINSUM;
    const Node *first = receiver ? receiver : call_argument(call, skipped, NULL);
    const Node *second = row->traits & FN_PRODUCT ? call_argument(call, skipped + 1, NULL) : NULL;
    const char *what = failing_operand(self, row->id, first, second);

    if (!what && row->id == NP_MESHGRID)
        what = failing_operand(self, row->id, call_argument(call, 1, NULL), NULL);
    leave_failure(self, call, row->id,
                  what ? what : failing_mode(self, row->id, first, call, receiver));
}

void find_failure(Porter *self, const Node *node)
{
    if (residency_of(self->locations, node)->library)
        return;
    if (node->kind == N_CALL)
        check_call(self, node);
    else if (node->kind == N_BINARY && node->op == OP_MATMUL &&
             location_at(self->locations, node).kinds & H_DEVICE)
        leave_failure(self, node, NP_MATMUL,
                      failing_operand(self, NP_MATMUL, node->kids[0], node->kids[1]));
}
