/* When columns may stand in for the fields of records, and when that pays. */
#include "recipes/common/conditions.h"
#include "recipes/loops/records/records.h"
#include "rewrite/analysis/refinement.h"

/* Testing, gathering and writing back a field costs about as much as this many operands and
 * operations. For fewer records, NumPy's calls cost more than the loop did. */
enum { COST_OF_FIELD = 10, LEAST_RECORDS = 16, LEAST_PAIRED = 8 };

/* What is only read need not be of one kind, unless Python's own arithmetic is being followed. */
static Dtypes kinds_of_field(const Nest *nest, const Input *field)
{
    if (field->rank > 1)
        return DT_FLOAT64;
    if (field->was_python)
        return DT_WEAK_FLOAT;
    return field->is_written || nest->scheme.making ? DT_FLOAT64 : TESTED_FLOAT;
}

Type type_of_field(const Nest *nest, const Input *field)
{
    Type type = {.range = ANY_NUMBER};

    for (Dtypes rest = kinds_of_field(nest, field); rest; rest &= rest - 1)
        type_add(&type, rest & -rest, DT_FLOAT64);
    return type;
}

/* Whether the reference may lead to the field of one of the records, by another way. */
static bool may_name(const Node *reference, const char *field)
{
    each_node(node, tree_of(reference), reference)
        if (node->kind == N_ATTRIBUTE ? text_equal(node->name, field)
                                      : node->kind == N_STRING && strstr(text_of(node), field))
            return true;
    return false;
}

static void check_other_input(Nest *self, const Input *input)
{
    each_node(node, tree_of(input->node), input->node)
        if (node_equal(tree_of(node), node, self->records->list.node) &&
            input != &self->records->list)
            refuse(self, HAS_ARRAY_FORM, node, "also uses the list itself");
    vec_each(column, self->inputs)
        if ((*column)->field && ((*column)->is_written || input->is_written) &&
            may_name(input->node, (*column)->field))
            refuse(self, INDEPENDENT, input->node, "has `%s`, which may be a field of an item",
                   brief_text(input->node));
}

static void add_work(Statement *statement, void *data)
{
    *(size_t *)data += statement->value ? statement->value->size : 0;
}

static bool has_pairs(const Nest *self)
{
    vec_each(loop, self->loops)
        if (axis_count(axes_around(*loop)) > 1)
            return true;
    return false;
}

static void check_worth(Nest *self)
{
    size_t work = 0, fields = 0;
    bool repeats = has_pairs(self);

    vec_each(loop, self->loops)
        repeats |= !(*loop)->is_vector && !is_handful((*loop)->node);
    vec_each(column, self->inputs)
        fields += (*column)->field != NULL;
    each_statement(self->statements, add_work, &work);
    /* Each operation on one of NumPy's numbers costs more, and on one of its vectors far more. */
    work *= self->scheme.fields == NUMPY_FIELDS ? 2 : 1;
    vec_each(touch, self->touches)
        work += touch->access->input->field && touch->access->input->rank > 1 ? COST_OF_FIELD : 0;
    if (!fields || (!repeats && !self->scheme.making && work < COST_OF_FIELD * (fields + 1)))
        refuse(self, OVER_ELEMENTS, self->root, "does less than gathering the fields would");
}

void check_records(Nest *self)
{
    const Making *making = self->scheme.making;

    if (!self->records)
        return;
    check_other_input(self, &self->records->list);
    vec_each(input, self->inputs) {
        if (!(*input)->field)
            check_other_input(self, *input);
        else if (making && ((*input)->rank > 1 || !source_of_field(making, (*input)->field)))
            refuse(self, HAS_ARRAY_FORM, self->root, "uses a field that is made of no array");
    }
    vec_each(method, self->records->methods)
        if (making && !method_named(making->class, *method))
            refuse(self, HAS_ARRAY_FORM, self->root, "calls a method of another class");
    vec_each(collector, self->collectors)
        if (!(*collector)->emptied_by)
            refuse(self, HAS_ARRAY_FORM, (*collector)->source, "adds to what may be the same list");
    if (may_be_undefined(self->records->list.node, self->root) ||
        (self->draws && !self->top->loop->is_vector))
        refuse(self, HAS_ARRAY_FORM, self->root, "starts a loop whose items cannot be gathered");
    check_worth(self);
    if (!making)
        vec_push(self->arena, &self->inequalities,
                 (Equality){linear_constant(has_pairs(self) ? LEAST_PAIRED : LEAST_RECORDS),
                            count_of_records(self)});
}

typedef struct {
    const Nest *nest;
    Vec(const Input *) columns; /* for each operand but the first, which is the list */
    Term records, vectors;
} RecordTest;

static Truth holds_kind(const Nest *nest, const Input *column, Value value)
{
    if (column->rank > 1)
        return truth_and(truth_and(value_is_array(value), shape_rank_is(value.shape, 1)),
                         value_has_dtype(value, DT_FLOAT64));
    return truth_and(value_is(value, K_SCALAR),
                     value_has_dtype(value, kinds_of_field(nest, column)));
}

static Truth test_records(const OperandValues *values)
{
    const RecordTest *test = values->data;
    Truth truth = value_is(values->values[0], K_LIST | K_TUPLE);

    for (size_t i = 0; i < test->columns.count; i++)
        truth =
            truth_and(truth, holds_kind(test->nest, test->columns.items[i], values->values[i + 1]));
    if (truth == NO || values->seen)
        return truth;
    truth = given_access(values, test->nest->records->list.node);
    truth = truth_and(truth, given_term(values, test->records));
    return test->vectors.other ? truth_and(truth, given_term(values, test->vectors)) : truth;
}

static const char *kinds_text(const Nest *self, Rewrite *rewrite, const Input *column)
{
    Dtypes kinds = kinds_of_field(self, column);
    StringList names = {0};

    if (kinds & DT_WEAK_FLOAT)
        vec_push(self->arena, &names, "float");
    if (kinds & DT_FLOAT64)
        vec_push(self->arena, &names,
                 numpy_name(rewrite, self->root, column->rank > 1 ? "ndarray" : "float64"));
    return text_format(self->arena, "%s={%s}", column->field, text_join(self->arena, names, ", "));
}

static void write_terms(const Nest *self, Rewrite *rewrite, RecordTest *test)
{
    Arena *arena = self->arena;
    const char *list = unbroken(arena, text_of(self->records->list.node));
    StringList members = {0}, vectors = {0}, arrays = {0};

    vec_each(method, self->records->methods)
        vec_push(arena, &members, text_format(arena, "\"%s\"", *method));
    vec_each(own, self->inputs) {
        const Input *input = *own;
        if (input->field)
            vec_push(arena, &members, kinds_text(self, rewrite, input));
        if (input->field && input->rank > 1)
            vec_push(arena, &vectors, text_format(arena, "\"%s\"", input->field));
    }
    vec_each(own, self->inputs) {
        const Input *input = *own;
        if (!vectors.count || input->field ||
            !(input->rank || (input->may_be_array && !input->is_used)) ||
            is_line_of_reals(input->node))
            continue;
        require(rewrite, input->is_used && !may_be_undefined(input->node, self->root),
                "a guard can tell whether `%s` is an item's vector", brief_text(input->node));
        vec_push(arena, &arrays, unbroken(arena, text_of(input->node)));
    }
    if (arrays.count)
        vec_push(arena, &vectors,
                 text_format(arena, "apart_from=[%s]", text_join(arena, arrays, ", ")));
    test->records = (Term){TERM_RECORDS, list, .other = text_join(arena, members, ", ")};
    test->vectors =
        (Term){TERM_VECTORS, list, .other = vectors.count ? text_join(arena, vectors, ", ") : NULL};
}

/* A place where the nest's own code reads the field, which a RUN can look at; or NULL. */
static const Node *read_of(const Nest *self, const Input *column)
{
    vec_each(use, self->records->uses)
        if (text_equal((*use)->name, column->field) && !((*use)->flags & IS_STORE) &&
            node_contains(self->root, *use))
            return *use;
    return NULL;
}

static void require_gathered(Nest *self, Rewrite *rewrite)
{
    const Node *list = self->records->list.node;
    RecordTest *test = arena_one(self->arena, RecordTest);
    Vec(Operand) operands = {0};

    test->nest = self;
    write_terms(self, rewrite, test);
    vec_push(self->arena, &operands, ON_ENTRY(list));
    vec_each(column, self->inputs)
        if ((*column)->field && read_of(self, *column)) {
            vec_push(self->arena, &test->columns, *column);
            vec_push(self->arena, &operands, IN_PLACE(read_of(self, *column)));
        }
    expect(rewrite, list, value_of_kind(K_LIST));
    require_fact(
        rewrite,
        (Predicate){self->root, operands.items, operands.count, test_records, .data = test},
        "`%s` is a list of distinct objects that merely store %s floats", brief_text(list),
        self->scheme.fields == PYTHON_FIELDS ? "Python's" : "NumPy's");
}

static Truth test_sources(const OperandValues *values)
{
    const Header *header = values->data;
    Truth truth = YES;

    for (size_t i = 0; i < values->count; i++) {
        const Node *target = header->strands.items[i].target;
        Value array = values->values[i];
        truth =
            truth_and(truth, truth_and(value_is_array(array), value_has_dtype(array, DT_FLOAT64)));
        truth = truth_and(truth, shape_rank_is(array.shape, 1 + (target->kind == N_TUPLE)));
        if (truth != YES)
            return truth;
        Dim length = array.shape.dims[0];
        if (dim_is_constant(length) && length.offset < LEAST_RECORDS)
            return NO;
        truth = i ? dim_equal(length, values->values[0].shape.dims[0]) : YES;
        if (target->kind == N_TUPLE)
            truth = truth_and(truth, dim_equal(array.shape.dims[1], dim_constant(target->count)));
    }
    return truth;
}

static void require_unmade(Nest *self, Rewrite *rewrite)
{
    const Making *making = self->scheme.making;
    Vec(Operand) arrays = {0};

    vec_each(strand, making->header.strands)
        vec_push(self->arena, &arrays, ON_ENTRY(strand->source));
    require_fact(rewrite,
                 (Predicate){making->definition, arrays.items, arrays.count, test_sources,
                             .data = &making->header},
                 "the objects are made of many rows of float64 arrays");
    mark_dead(rewrite, self->records->list.node->symbol);
    replace_making(self, rewrite);
}

void require_records(Nest *self, Rewrite *rewrite)
{
    if (self->records)
        (self->scheme.making ? require_unmade : require_gathered)(self, rewrite);
}
