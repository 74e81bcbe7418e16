/* A record has no value of its own. It is a position in the columns. */
#include "recipes/loops/records/records.h"

bool is_list_of_records(Lowering *self, const Node *node)
{
    const Records *records = self->nest->records;

    return records && !self->helper_depth && node_equal(tree_of(node), node, records->list.node) &&
           is_input(self, node);
}

Linear count_of_records(Nest *nest)
{
    return length_of(nest, &nest->records->list, 0);
}

Expr *record_at(Lowering *self, const Node *name, Expr *index)
{
    Records *records = self->nest->records;

    if (name && !records->item && local_symbol(name))
        records->item = name;
    if (name && !index->loop->name) {
        index->loop->name = text_format(self->arena, "%s_index", name->name);
        index->loop->is_new = true;
    }
    return expr_add(self->nest, expr_new(self->nest, E_RECORD, NULL), index);
}

bool is_record(Lowering *self, const Node *node)
{
    if (!self->nest->records)
        return false;
    if (node->kind == N_SUBSCRIPT)
        return node->count == 2 && !(node->flags & IS_TUPLE_INDEX) &&
               is_list_of_records(self, node->kids[0]);
    const Meaning *meaning = node->kind == N_NAME ? meaning_of(self, node->symbol) : NULL;
    return meaning && meaning->value && meaning->value->kind == E_RECORD;
}

/* Its position is evaluated at each use of a field and nowhere else, so it must be one that cannot
 * change or be out of range. */
Expr *lower_record(Lowering *self, const Node *node)
{
    if (node->kind == N_NAME)
        return pass_value(self, node);
    Expr *index = lower_scalar(self, node->kids[1]);
    if (index->kind != E_INDEX)
        return unsupported(self, node);
    vec_push(self->arena, &self->nest->inequalities,
             (Equality){linear_constant(0), index->loop->start});
    vec_push(self->arena, &self->nest->inequalities,
             (Equality){index->loop->stop, count_of_records(self->nest)});
    return record_at(self, NULL, index);
}

bool name_record(Lowering *self, const Node *name, const Node *value)
{
    if (!local_symbol(name) || value->kind != N_SUBSCRIPT || !is_record(self, value) ||
        name->parent->parent != self->loop->node->kids[BODY] ||
        nodes_within(name->symbol->bindings, self->loop->node).count != 1)
        return false;
    Expr *record = lower_record(self, value);
    if (record->kind == E_RECORD)
        define(self,
               (Meaning){name->symbol, .value = record_at(self, name, record->kids.items[0])});
    return true;
}

bool is_field(Lowering *self, const Node *node)
{
    return node->kind == N_ATTRIBUTE && is_record(self, node->kids[0]);
}

static Input *column_of_field(Lowering *self, const Node *attribute)
{
    Nest *nest = self->nest;

    vec_push(self->arena, &nest->records->uses, (Node *)attribute);
    vec_each(known, nest->inputs)
        if (text_equal((*known)->field, attribute->name))
            return *known;
    Input *column = arena_one(self->arena, Input);
    *column = (Input){nest->records->list.node, 1 + looks_like_vector(attribute),
                      .field = attribute->name};
    nest->survey->has_element_fields |= looks_like_element(attribute);
    column->was_python = column->rank == 1 && nest->scheme.fields == PYTHON_FIELDS;
    vec_push(self->arena, &nest->inputs, column);
    return column;
}

static Expr *lower_field_of_record(Lowering *self, const Node *attribute)
{
    const Node *owner = attribute->kids[0];
    Expr *index = owner->kind == N_NAME ? pass_value(self, owner) : NULL;

    if (!index)
        index = lower_scalar(self, owner->kids[1]);
    else if (index->kind == E_RECORD)
        index = index->kids.items[0];
    require_numpy_itself(self, "the fields of objects");
    Input *column = column_of_field(self, attribute);
    bool rebinds = (attribute->flags & IS_STORE) && attribute->parent->kind != N_UPDATE;
    /* One element of a column is NumPy's number, where the field may have been Python's. A call
     * that stays would read the object itself, and a new vector would be another array. */
    if (!varies(index) || self->hides || (self->keeps_text && self->helper_depth) ||
        (rebinds && column->rank > 1) || text_starts_with(attribute->name, "__"))
        return unsupported(self, attribute);
    Expr *element = element_of(self, all_of_input(self, column, NULL), index);
    element->source = attribute;
    return element;
}

Expr *lower_about_records(Lowering *self, const Node *node)
{
    if (is_field(self, node))
        return lower_field_of_record(self, node);
    if (calls(node, PY_LEN) && node->count == 2 && is_list_of_records(self, node->kids[1]))
        return position_at(self->nest, count_of_records(self->nest));
    if (node->kind != N_COMPARE || node->count != 2 || node->op < OP_IS || node->op > OP_IS_NOT ||
        !is_record(self, node->kids[0]) || !is_record(self, node->kids[1]))
        return NULL;
    Expr *left = lower_record(self, node->kids[0]), *right = lower_record(self, node->kids[1]);
    if (is_refused(self->nest))
        return unsupported(self, node);
    return expr_pair(self->nest, E_COMPARE, node->op == OP_IS ? OP_EQUAL : OP_NOT_EQUAL,
                     left->kids.items[0], right->kids.items[0]);
}

const Node *function_called(Lowering *self, const Node *call)
{
    const Node *called = call->kids[0];

    if (!is_field(self, called))
        return helper_called(call);
    StringList *methods = &self->nest->records->methods;
    if (!list_contains(*methods, called->name))
        vec_push(self->arena, methods, called->name);
    return callee_of(call)->receiver ? sole_method(called) : NULL;
}
