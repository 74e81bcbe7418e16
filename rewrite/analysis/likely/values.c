/* Where the likely policy meets the interpreter: the operands that it presumes, and what it takes
 * from the result. */
#include "rewrite/analysis/likely/policy.h"

#include <math.h>

static bool has_detail(Guess guess, unsigned kinds)
{
    return guess.detail && surely(*guess.detail, kinds);
}

/* The guess has the last word on the rank and on which axes are short. */
static Shape shape_of(Arena *arena, Guess guess, Shape known)
{
    Dim dims[MAX_AXES] = {{0}};

    if (!guess.rank)
        return (Shape){.has_axes = true};
    for (int i = 0; i < guess.rank; i++) {
        if (known.rank == guess.rank)
            dims[i] = known.dims[i];
        dims[i].size.is_few = guess.short_axes >> i & 1;
        dims[i].size.is_example |= guess.is_example;
    }
    return shape_make(arena, guess.rank, dims);
}

static Value value_of_guess(Arena *arena, Guess guess)
{
    Value value;

    switch (guess.form) {
    case FORM_NUMBER:
    case FORM_SCALAR:
        value = has_detail(guess, K_SCALAR) ? *guess.detail : value_of_kind(K_INT | K_FLOAT);
        value.number.size.is_few = guess.few;
        value.number.size.is_example |= guess.is_example;
        return value;
    case FORM_ARRAY:
        return value_array(guess.dtype ? guess.dtype : DT_NUMERIC,
                           shape_of(arena, guess, guess.detail ? guess.detail->shape : (Shape){0}));
    case FORM_ARRAYS:
    case FORM_PYTHON:
        value = has_detail(guess, K_HOLDER | K_RANGE) ? *guess.detail : value_of_kind(K_TUPLE);
        value.kinds = value.kinds == K_LIST ? K_TUPLE : value.kinds;
        value.items = guess.rank ? shape_of(arena, guess, value.items) : (Shape){0};
        return value;
    case FORM_GENERATOR:
        return value_of_kind(K_GENERATOR);
    default:
        return value_unknown();
    }
}

static Value as_integer(Value value)
{
    return value.kinds & (K_INT | K_NUMPY_SCALAR | K_UNKNOWN) ? value_integer(value.number) : value;
}

/* An array has at least as many axes as it is given indices. */
static Guess as_indexed(Guess base, const Node *subscript)
{
    int used = 0;

    each_child(index, subscript, 1) {
        if (index->kind == N_SLICE || is_single_index(index))
            used++;
        else if (!is_new_axis(index))
            return base;
    }
    return used > base.rank ? guess_reshaped(base, used, base.short_axes) : base;
}

static Value presumed_argument(Arena *arena, const Node *call, const Node *node, Guess guess)
{
    const Callee *callee = callee_of(call);
    bool is_input = false;

    for (int i = 0; i < callee->row->inputs && (size_t)i < callee->arguments.count; i++)
        is_input |= callee->arguments.items[i] == node;
    if (is_input && (guess.form == FORM_PYTHON || guess.form == FORM_ARRAYS))
        guess = guess_converted(node);
    if ((callee->row->traits & FN_SPACED) && guess.form <= FORM_UNKNOWN)
        guess = guess_form(FORM_NUMBER);
    Value value = value_of_guess(arena, guess);
    bool is_data =
        is_input || (callee->row->traits & FN_SPACED) || node == named_argument(call, "fill_value");
    return is_data || guess.form <= FORM_UNKNOWN ? value : as_integer(value);
}

/* What the expression is taken for, given what is done with it. */
static Value presumed_operand(const Node *node)
{
    const Node *user = node->parent;
    Arena *arena = arena_of(node);

    if (node->kind == N_SLICE)
        return value_integer((Dim){.size.is_few = is_short_slice(node)});
    Guess guess = guess_of(node);
    if (user->kind == N_CALL || (user->kind == N_KEYWORD && user->parent->kind == N_CALL))
        return presumed_argument(arena, user->kind == N_CALL ? user : user->parent, node, guess);
    if (user->kind == N_SUBSCRIPT && user->kids[0] == node && guess.form == FORM_ARRAY)
        guess = as_indexed(guess, user);
    Value value = value_of_guess(arena, guess);
    bool counts = user->kind == N_SLICE || user->kind == N_TUPLE ||
                  (user->kind == N_SUBSCRIPT && user->kids[0] != node && is_single_index(node));
    return counts ? as_integer(value) : value;
}

Inference likely_inference(const Node *node)
{
    static ValueAnalysis policy = {.presume = presumed_operand};

    return (Inference){arena_of(node), &policy, NULL};
}

Value likely_value(const Node *node)
{
    return value_of_guess(arena_of(node), guess_of(node));
}

Value interpreted(const Node *node)
{
    Inference inference = likely_inference(node);

    return infer_expression(&inference, node);
}

Value interpreted_as(const Node *call, const Api *row)
{
    Inference inference = likely_inference(call);

    return infer_api_call(&inference, call, row);
}

static void take_axes(Guess *self, Shape shape, bool stays_short)
{
    unsigned short_axes = stays_short ? ALL_AXES : 0;

    for (int i = 0; i < shape.rank && i < MAX_AXES; i++)
        short_axes |= (unsigned)shape.dims[i].size.is_few << i;
    *self = guess_reshaped(*self, shape.rank, short_axes);
}

Guess guess_refined(Guess lead, Value value, const Node *node)
{
    bool fits = false;

    if (lead.form == FORM_NUMBER || lead.form == FORM_SCALAR) {
        lead.detail = NULL;
        fits = surely(value, K_NUMBER) || (surely(value, K_SCALAR) && value.number.size.is_known);
    } else if (lead.form == FORM_ARRAY && (value.kinds & K_ARRAY) && surely(value, K_NUMERIC)) {
        lead.dtype = dtype_is_single(value.dtypes) ? value.dtypes : 0;
        fits = value.shape.rank;
        if (fits)
            take_axes(&lead, value.shape, !is_data(lead));
    } else if (lead.form == FORM_PYTHON || lead.form == FORM_ARRAYS) {
        fits = surely(value, K_HOLDER | K_RANGE);
        if (fits && value.items.rank && lead.form == FORM_PYTHON)
            take_axes(&lead, value.items, false);
    }
    if (fits)
        lead.detail = arena_copy(arena_of(node), &value, sizeof value);
    return lead;
}

Guess guess_with_part(Guess lead, Guess whole, int place, const Node *node)
{
    Value all = value_of_guess(arena_of(node), whole), part;

    if (place >= 0 && place < all.items.rank)
        part = value_integer(all.items.dims[place]);
    else if (place >= 0 && (uint32_t)place < all.part_count)
        part = all.parts[place];
    else
        part = infer_element(arena_of(node), all);
    if (lead.form == FORM_UNKNOWN && surely(part, K_SCALAR) && part.number.size.is_known)
        lead = guess_form(FORM_NUMBER);
    lead.is_example |= whole.is_example;
    return guess_refined(lead, part, node);
}

Magnitude guess_magnitude(Guess guess)
{
    Magnitude size = {0};

    if (guess.detail && guess.form == FORM_ARRAY)
        size = shape_size(guess.detail->shape).size;
    else if (guess.detail && guess.form == FORM_PYTHON)
        size = shape_size(guess.detail->items).size;
    else if (guess.detail)
        size = guess.detail->number.size;
    size.is_example |= guess.is_example;
    return size;
}
