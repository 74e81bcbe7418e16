#include "recipes/common/joins.h"

#include "recipes/common/conditions.h"
#include "recipes/common/guards.h"
#include "recipes/common/measure.h"
#include "rewrite/analysis/intervals.h"

enum { MAX_MEASURED = 8, NEW_AXIS = -1 };
/* Operands. The rest are the variables in the piece, as they are before the loop. */
enum { SEED, PIECE, MEASURED };

typedef struct {
    Growth growth;
    const Operand *operands;
    bool starts_as_empty_list;
} Join;

/* The fewest axes that its result has; 0 for any other function. */
static int least_rank(FunctionId function)
{
    switch (function) {
    case NP_CONCATENATE:
    case NP_APPEND:
    case NP_HSTACK:
        return 1;
    case NP_VSTACK:
    case NP_COLUMN_STACK:
        return 2;
    default:
        return function == NP_DSTACK ? 3 : 0;
    }
}

bool joins_on_an_axis(FunctionId function)
{
    return least_rank(function) > 0;
}

/* Which of a part's own axes becomes this one of the result. */
static int own_axis(FunctionId function, int rank, int axis)
{
    if (rank < least_rank(function) && rank == 1 && function != NP_COLUMN_STACK)
        axis--;
    return axis >= 0 && axis < rank ? axis : NEW_AXIS;
}

/* How many axes a part has once the function has padded it. */
static int padded_rank(FunctionId function, int rank)
{
    bool pads = function != NP_CONCATENATE && function != NP_APPEND;

    return pads && rank < least_rank(function) ? least_rank(function) : rank;
}

static int64_t joined_axis(const Growth *self, int rank)
{
    FunctionId function = row_of(self->call)->id;
    int64_t axis = 0;

    if (self->axis)
        node_integer(tree_of(self->axis), self->axis, &axis);
    if (function == NP_HSTACK || function == NP_COLUMN_STACK || function == NP_DSTACK)
        axis = function == NP_DSTACK ? 2 : rank > 1;
    return axis < 0 ? axis + rank : axis;
}

static Value part_value(const OperandValues *self, size_t place)
{
    const Join *join = self->data;
    Dim none = dim_constant(0);

    return place == SEED && join->starts_as_empty_list
               ? value_array(DT_FLOAT64, shape_make(self->arena, 1, &none))
               : self->values[place];
}

/* One of Python's integers that needs more than 64 bits makes an array of objects. */
static bool has_small_integers(const Node *node, const Node *before)
{
    const Node *loop = node_loop(node), *counter = loop ? pass_number(loop) : NULL;

    if (node->kind == N_LIST || node->kind == N_TUPLE) {
        each_child(item, node, 0)
            if (!has_small_integers(item, NULL))
                return false;
        return true;
    }
    return !(value_of(node).kinds & (K_INT | K_HOLDER | K_UNKNOWN)) ||
           (counter && node->symbol == counter->symbol) ||
           interval_magnitude(interval_before(node, before)) < 0x1p63;
}

static Truth holds_numbers(const OperandValues *self, size_t place)
{
    const Growth *growth = &((const Join *)self->data)->growth;
    Value part = part_value(self, place);
    Truth truth = value_is(part, K_NUMERIC | K_LIST | K_TUPLE);
    bool is_nest = part.kinds & (K_LIST | K_TUPLE);

    if (truth != YES || (is_nest && !part.shape.ranked))
        return truth_and(truth, MAYBE);
    if (((part.kinds & K_INT) || (is_nest && (part.dtypes & DT_INTEGER))) &&
        !(place == SEED ? has_small_integers(growth->name, growth->loop)
                        : has_small_integers(growth->piece, NULL)))
        return MAYBE;
    return value_has_dtype(part, ~(Dtypes)DT_OTHER);
}

/* Promotion depends on the order only where signed and unsigned integers meet a narrow float. */
static Truth test_dtypes(const OperandValues *self)
{
    Truth truth = truth_and(holds_numbers(self, SEED), holds_numbers(self, PIECE));
    Dtypes pieces = part_value(self, PIECE).dtypes, all = pieces | part_value(self, SEED).dtypes;
    bool is_ordered = (all & DT_SIGNED & ~DT_INT64) && (all & DT_UNSIGNED) &&
                      (all & (DT_FLOAT16 | DT_FLOAT32 | DT_COMPLEX64));

    return is_ordered && !dtype_is_single(pieces) ? truth_and(truth, MAYBE) : truth;
}

/* How a guard before the loop can write one of the piece's lengths, or NULL. */
static const char *length_on_entry(const OperandValues *self, Dim length)
{
    const Join *join = self->data;

    if (dim_is_constant(length))
        return text_format(self->arena, "%lld", (long long)length.offset);
    for (size_t i = MEASURED; i < self->count; i++) {
        Value value = self->values[i];
        const char *name = join->operands[i].node->name;
        if (value_is_integer(value) == YES && dim_equal(value.number, length) == YES)
            return name;
        for (int axis = 0; surely(value, K_ARRAY) && axis < value.shape.rank; axis++)
            if (dim_equal(value.shape.dims[axis], length) == YES)
                return text_format(self->arena, "%s.shape[%d]", name, axis);
    }
    return NULL;
}

static Truth agree_on_axis(const OperandValues *self, int axis)
{
    const Growth *growth = &((const Join *)self->data)->growth;
    FunctionId function = row_of(growth->call)->id;
    Value seed = part_value(self, SEED), piece = part_value(self, PIECE);
    int of_seed = own_axis(function, seed.shape.rank, axis),
        of_piece = own_axis(function, piece.shape.rank, axis);
    Dim length = of_piece == NEW_AXIS ? dim_constant(1) : piece.shape.dims[of_piece];
    Truth truth =
        dim_equal(of_seed == NEW_AXIS ? dim_constant(1) : seed.shape.dims[of_seed], length);
    const char *text = length_on_entry(self, length);

    if (truth != MAYBE || !text || of_seed == NEW_AXIS || !surely(seed, K_ARRAY))
        return truth;
    return given_term(self,
                      (Term){TERM_COMPARE,
                             text_format(self->arena, "%s.shape[%d]", growth->name->name, of_seed),
                             text, .op = OP_EQUAL});
}

/* A join follows its parts' order in memory, and many may settle a conflict in another way. */
static Truth is_in_row_order(Value part)
{
    return part.shape.rank <= 1 || surely(part, K_LIST | K_TUPLE) ? YES : part.row_order;
}

static Truth test_shapes(const OperandValues *self)
{
    const Growth *growth = &((const Join *)self->data)->growth;
    FunctionId function = row_of(growth->call)->id;
    Value seed = part_value(self, SEED), piece = part_value(self, PIECE);

    if (!seed.shape.ranked || !piece.shape.ranked)
        return MAYBE;
    int rank = padded_rank(function, seed.shape.rank);
    int64_t joined = joined_axis(growth, rank);
    if (rank != padded_rank(function, piece.shape.rank) || joined < 0 || joined >= rank)
        return NO;
    Truth truth = truth_and(is_in_row_order(seed), is_in_row_order(piece));
    for (int axis = 0; axis < rank; axis++)
        truth = axis == joined ? truth : truth_and(truth, agree_on_axis(self, axis));
    return truth;
}

/* `found = []`, just before the loop or with no use in between. */
static bool starts_as_empty_list(const Growth *self)
{
    const Symbol *symbol = self->name->symbol;
    NodeList bindings = bindings_before(step_of(self->loop), symbol);
    const Node *start = bindings.count == 1 ? bindings.items[0]->parent : NULL;

    if (!start || !assignment_target(start) || start->kids[0]->kind != N_LIST ||
        start->kids[0]->count || start->parent != self->loop->parent)
        return false;
    vec_each(mention, symbol->mentions)
        if ((*mention)->id > start->last_id && (*mention)->id < self->loop->id)
            return false;
    return true;
}

void require_one_join(Rewrite *self, const Growth *growth)
{
    Arena *arena = arena_of(growth->loop);
    Operand *operands = arena_array(arena, Operand, MEASURED + MAX_MEASURED);
    Join *join = arena_one(arena, Join);
    size_t count = MEASURED;

    *join = (Join){*growth, operands, starts_as_empty_list(growth)};
    operands[SEED] = ON_ENTRY(growth->name);
    operands[PIECE] = IN_PLACE(growth->piece);
    require_fact(self, (Predicate){growth->loop, operands, count, test_dtypes, .data = join},
                 "`%s` and its pieces hold plain numbers, which one join converts as many do",
                 growth->name->name);
    if (growth->flattens)
        return;
    each_node(node, tree_of(growth->piece), growth->piece)
        if (count < MEASURED + MAX_MEASURED && node->symbol && node->scope == growth->loop->scope &&
            !qualified_name(node) && !may_be_undefined(node, growth->loop))
            operands[count++] = ON_ENTRY(node);
    require_fact(self, (Predicate){growth->loop, operands, count, test_shapes, .data = join},
                 "every piece fits the shape of `%s`, and is in C order", growth->name->name);
}

bool joins_alone(const Growth *growth, Dtypes dtypes)
{
    Value seed = inferred_before(general_values(frame_of(growth->loop)), growth->name,
                                 step_of(growth->loop));

    if (seed.kinds != K_ARRAY || !seed.shape.ranked || (seed.dtypes & ~dtypes) ||
        seed.writable != YES || is_in_c_order(seed) != YES ||
        !is_unshared(growth->loop, growth->name->symbol))
        return false;
    return growth->flattens ? seed.shape.rank == 1
                            : seed.shape.rank >= least_rank(row_of(growth->call)->id);
}
