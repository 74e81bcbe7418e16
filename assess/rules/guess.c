/* Guesses for expressions, and the memory that makes each one cheap. */
#include "assess/rules/guessing.h"

#include <string.h>

enum { MAX_ROUNDS = 4, MAX_DEPTH = 400 };

typedef struct Memo {
    Guess guess;
    unsigned round;
    bool open, settled;
} Memo;

Guesses *guesses_of(Module *module)
{
    if (module->guesses)
        return module->guesses;
    Guesses *self = module->guesses = arena_one(module->arena, Guesses);
    self->memos = arena_array(module->arena, Memo *, module->tree->nodes.count);
    vec_each(at, module->imports) {
        const char *source = (*at)->name;
        const char *package = text_slice(module->arena, source, strcspn(source, "."));
        self->has_numpy |= text_equal(package, "numpy");
        self->is_ported |= text_among(package, "cupy cupynumeric cunumeric");
        self->has_tensors |= text_among(package, "torch jax tensorflow keras dask sympy");
        self->has_frames |= text_among(package, "pandas xarray polars");
    }
    return self;
}

static bool is_new_axis(const Node *index)
{
    return index->kind == N_NONE || text_equal(index->name, "newaxis");
}

bool is_single_index(const Node *index)
{
    if (index->kind == N_SLICE || index->kind == N_ELLIPSIS || is_new_axis(index))
        return false;
    Form form = guess_of(index).form;
    /* A lone name may as well be a mask. */
    bool likely = (index->kind == N_BINARY && index->op <= OP_MODULO) || index->parent->count > 2;
    return form == FORM_NUMBER || form == FORM_SCALAR || (form <= FORM_UNKNOWN && likely);
}

/* `[:3]`, `[-2:]`, `[i - 1:i + 2]`, and with a step, as much or less. */
static bool is_short_slice(const Node *slice)
{
    const Node *start = slice->kids[0], *stop = slice->kids[1];

    if (stop)
        return is_short_span(start, stop);
    return node_is(start, N_UNARY) && start->op == OP_SUBTRACT && guess_of(start->kids[0]).few;
}

/* Indexing with arrays or lists, or with what might be either. */
static Guess gathered(Guess base, const Node *subscript)
{
    bool known = false, small = true;

    each_child(index, subscript, 1) {
        Guess guess = guess_of(index);
        if (is_single_index(index))
            continue;
        known |= guess.form > FORM_UNKNOWN || subscript->count > 2;
        small &= guess.few || (guess.form == FORM_ARRAY && !is_data(guess));
    }
    /* `a[tuple(index)]` may be one element. */
    if (!known || (subscript->count == 2 && subscript->kids[1]->kind != N_LIST &&
                   guess_of(subscript->kids[1]).form == FORM_PYTHON))
        return guess_form(FORM_UNKNOWN);
    small &= base.rank == (int)subscript->count - 1 || !base.rank;
    return guess_reshaped(base, 0, small || !is_data(base) ? ALL_AXES : 0);
}

static Guess indexed(Guess base, const Node *subscript)
{
    int used = 0, axis = 0, rank = 0;
    unsigned short_axes = 0;
    bool open_ended = false;

    each_child(index, subscript, 1) {
        open_ended |= index->kind == N_ELLIPSIS;
        if (index->kind == N_SLICE || is_single_index(index))
            used++;
        else if (index->kind != N_ELLIPSIS && !is_new_axis(index))
            return gathered(base, subscript);
    }
    if (subscript->count > MAX_AXES || (open_ended && !base.rank))
        return guess_reshaped(base, 0, is_data(base) ? 0 : ALL_AXES);
    int spare = base.rank - used;
    each_child(index, subscript, 1) {
        if (is_new_axis(index))
            short_axes |= 1U << rank++;
        else if (index->kind == N_SLICE)
            short_axes |= ((base.short_axes >> axis++ & 1) | is_short_slice(index)) << rank++;
        else if (index->kind != N_ELLIPSIS)
            axis++;
        for (; index->kind == N_ELLIPSIS && spare > 0; spare--)
            short_axes |= (base.short_axes >> axis++ & 1) << rank++;
    }
    for (; spare > 0; spare--)
        short_axes |= (base.short_axes >> axis++ & 1) << rank++;
    if (rank)
        return guess_reshaped(base, rank, is_data(base) ? short_axes : ALL_AXES);
    Guess element = guess_scalar(base, subscript);
    element.presumed = !base.rank;
    return element;
}

static Guess subscript_guess(const Node *node)
{
    Guess base = guess_of(node->kids[0]);
    const Node *index = node->count > 1 ? node->kids[1] : NULL;
    int64_t place;

    if (!index)
        return guess_form(FORM_UNKNOWN);
    if (node->kids[0]->kind == N_ATTRIBUTE && base.form == FORM_UNKNOWN) {
        const char *dotted = qualified_name(node->kids[0]);
        if (text_among(dotted, "numpy.mgrid numpy.c_"))
            return guess_array(0, 0, 0);
    }
    /* A field of a record is an array. */
    if (base.form == FORM_ARRAY)
        return index->kind == N_STRING ? guess_form(FORM_UNKNOWN) : indexed(base, node);
    if (base.form == FORM_SCALAR)
        return index->kind == N_SLICE ? guess_array(0, 0, 0) : base;
    if (base.form == FORM_FOREIGN || base.form == FORM_NOTHING)
        return base;
    if (index->kind == N_SLICE && base.form > FORM_ARRAY)
        return (Guess){.form = base.form, .few = base.few};
    if (node_integer(tree_of(node), index, &place) && place >= 0 && place < MAX_AXES)
        return guess_part(node->kids[0], (uint32_t)place);
    return base.form == FORM_ARRAYS || base.few ? guess_item(node->kids[0])
                                                : guess_form(FORM_UNKNOWN);
}

static Guess display_guess(const Node *node)
{
    Guess result = {.form = FORM_PYTHON, .few = node->count && node->count <= TABLE_LENGTH};
    unsigned short_axes = 0;
    bool arrays = node->count > 0, starred = false;

    for (uint32_t i = 0; i < node->count && i < TABLE_LENGTH; i++) {
        Guess item = guess_of(node->kids[i]);
        short_axes |= (unsigned)(item.form == FORM_NUMBER && item.few) << i;
        arrays &= is_data(item);
        starred |= node->kids[i]->kind == N_STARRED;
    }
    Guess shape = guess_array(starred ? 0 : (int)node->count, starred ? 0 : short_axes, 0);
    result.rank = arrays ? 0 : shape.rank;
    result.short_axes = shape.short_axes;
    result.form = arrays ? FORM_ARRAYS : FORM_PYTHON;
    return result;
}

static Guess product_guess(const Node *node)
{
    Guess left = guess_of(node->kids[0]), right = guess_of(node->kids[1]);

    /* A sparse matrix times an array is an array. */
    if (left.form == FORM_FOREIGN && right.form == FORM_ARRAY)
        return right;
    return guess_product(left, right, node);
}

static Guess binary_guess(const Node *node)
{
    if (node->op == OP_MATMUL)
        return product_guess(node);
    Guess left = guess_of(node->kids[0]), right = guess_of(node->kids[1]);
    bool listed = left.form == FORM_PYTHON || right.form == FORM_PYTHON;

    if (node->op == OP_MODULO && node->kids[0]->kind == N_STRING)
        return left;
    if (listed && left.form != FORM_ARRAY && right.form != FORM_ARRAY &&
        (node->op == OP_ADD || node->op == OP_MULTIPLY))
        return (Guess){.form = FORM_PYTHON, .few = left.few && right.few};
    Guess result = guess_combine(left, right);
    /* A handful is still one with another added, but not when it is a power. */
    result.few &= node->op != OP_POWER && node->op != OP_LEFT_SHIFT;
    return result;
}

static Guess comparison_guess(const Node *node)
{
    Guess result = guess_form(FORM_NOTHING);

    if (node->op >= OP_IN)
        return guess_form(FORM_NUMBER);
    each_child(operand, node, 0) {
        Guess guess = guess_of(operand);
        if (guess.form == FORM_PYTHON)
            return guess_form(FORM_NUMBER);
        result = guess_combine(result, guess);
    }
    result.dtype = DT_BOOL;
    result.few = result.presumed = false;
    return result;
}

static Guess fresh_guess(const Node *node)
{
    int64_t number;

    switch (node->kind) {
    case N_INT:
        return (Guess){.form = FORM_NUMBER,
                       .few = node_integer(tree_of(node), node, &number) && number <= A_HANDFUL};
    case N_FLOAT:
    case N_IMAGINARY:
    case N_TRUE:
    case N_FALSE:
        return guess_form(FORM_NUMBER);
    case N_NONE:
        return guess_form(FORM_NOTHING);
    case N_STRING:
    case N_MAPPING:
        return (Guess){.form = FORM_PYTHON, .few = node->kind == N_STRING || node->count};
    case N_COMPREHENSION:
        return (Guess){.form = holds_data(node->kids[0]) ? FORM_ARRAYS : FORM_PYTHON,
                       .few = has_few_items(node->kids[1]->kids[0])};
    case N_TUPLE:
    case N_LIST:
        return node->flags & IS_STORE ? guess_form(FORM_UNKNOWN) : display_guess(node);
    case N_NAME:
        return node->flags & IS_STORE ? guess_binding(node) : guess_name(node);
    case N_ATTRIBUTE:
        return guess_attribute(node);
    case N_SUBSCRIPT:
        return subscript_guess(node);
    case N_CALL:
        return guess_with_items(guess_call(node), node);
    case N_BINARY:
        return guess_with_items(binary_guess(node), node);
    case N_COMPARE:
        return guess_with_items(comparison_guess(node), node);
    case N_UNARY:
    case N_WALRUS:
        return guess_of(node->kids[0]);
    case N_NOT:
        return (Guess){.form = FORM_NUMBER, .origin = guess_of(node->kids[0]).origin};
    case N_LOGICAL:
    case N_CHOICE:
        return guess_join(guess_of(node->kids[0]), guess_of(node->kids[node->count - 1]));
    default:
        return guess_form(FORM_UNKNOWN);
    }
}

static Guess this_round(Guesses *self, Memo *memo, const Node *node)
{
    if (memo->open || memo->round == self->round) {
        self->met_cycle |= memo->open;
        return memo->guess;
    }
    if (self->depth == MAX_DEPTH)
        return guess_form(FORM_UNKNOWN);
    if (!memo->round)
        vec_push(arena_of(node), &self->unsettled, memo);
    memo->round = self->round;
    memo->open = true;
    self->depth++;
    Guess guess = fresh_guess(node);
    self->depth--;
    memo->open = false;
    self->changed |= guess.form != memo->guess.form || guess.rank != memo->guess.rank ||
                     guess.short_axes != memo->guess.short_axes;
    memo->guess = guess;
    return guess;
}

/* A variable that a loop carries depends on itself. Each round starts from the last one's guess. */
Guess guess_of(const Node *node)
{
    Guesses *self = guesses_of(node->scope->module);
    Memo **memo = &self->memos[node->id];

    if (!*memo)
        *memo = arena_one(arena_of(node), Memo);
    if ((*memo)->settled)
        return (*memo)->guess;
    if (self->depth)
        return this_round(self, *memo, node);
    for (int round = 0; round < MAX_ROUNDS && (!round || (self->met_cycle && self->changed));
         round++) {
        self->round++;
        self->met_cycle = self->changed = false;
        this_round(self, *memo, node);
    }
    vec_each(other, self->unsettled)
        (*other)->settled = true;
    self->unsettled.count = 0;
    return (*memo)->guess;
}

bool holds_array(const Node *node)
{
    return node && guess_of(node).form == FORM_ARRAY;
}

bool holds_data(const Node *node)
{
    return node && is_data(guess_of(node));
}

bool holds_device_data(const Node *node)
{
    return holds_data(node) && guess_of(node).home != HOME_HOST;
}
