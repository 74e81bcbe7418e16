/* Tells a handful (axes, components, ghost cells) from what grows with the problem. */
#include "rewrite/analysis/likely/policy.h"

#include "rewrite/analysis/flow.h"

enum { MAX_TERMS = 16, MAX_SOURCES = 200 };

typedef struct {
    const Node *nodes[MAX_TERMS];
    int signs[MAX_TERMS];
    int count;
    int64_t constant;
    bool overflowed;
} Terms;

static bool is_among_caseless(const char *name, const char *words)
{
    char lower[24];
    size_t size = 0;

    for (; *name && size < sizeof lower - 1; name++)
        if (*name != '_')
            lower[size++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    lower[size] = '\0';
    return text_among(lower, words);
}

bool is_named_few(const char *name)
{
    return is_among_caseless(
        name,
        "ndim ndims numdims naxes ng ngc nghost nghosts numghost numghosts ghost ghosts ghostcells "
        "nghostcells nguard halo nhalo halowidth nvar nvars nchannels numchannels "
        "idim nlevels nsections nparams numparams nargs ncomp ncomponents order degree");
}

bool is_named_short(const char *name)
{
    return is_among_caseless(name,
                             "shape shapes axes dims strides spacing padwidth ndims kernelsize") ||
           text_ends_with(name, "_shape") || text_ends_with(name, "_axes");
}

static void add_terms(Terms *self, const Node *node, int sign)
{
    int64_t number;

    if (node->kind == N_BINARY && (node->op == OP_ADD || node->op == OP_SUBTRACT)) {
        add_terms(self, node->kids[0], sign);
        add_terms(self, node->kids[1], node->op == OP_ADD ? sign : -sign);
        return;
    }
    if (node_integer(tree_of(node), node, &number)) {
        self->overflowed |= __builtin_add_overflow(self->constant, sign * number, &self->constant);
        return;
    }
    for (int i = 0; i < self->count; i++)
        if (node_equal(tree_of(node), self->nodes[i], node)) {
            self->signs[i] += sign;
            return;
        }
    self->overflowed |= self->count == MAX_TERMS;
    if (!self->overflowed) {
        self->nodes[self->count] = node;
        self->signs[self->count++] = sign;
    }
}

static bool counts_from_end(const Node *bound)
{
    return bound && bound->kind == N_UNARY && bound->op == OP_SUBTRACT;
}

/* From a grid's last cell on, or up to its first, there are only ghost cells. */
static bool lies_outside_grid(const Node *start, const Node *stop)
{
    if (start && start->kind == N_BINARY && start->op == OP_ADD && start->kids[1]->kind == N_INT)
        return text_among(start->kids[0]->name, "ihi jhi khi");
    return (!start || start->kind == N_INT) && text_among(stop->name, "ilo jlo klo");
}

bool is_short_span(const Node *start, const Node *stop)
{
    Terms length = {0};

    /* `[1:-1]` is nearly everything. */
    if (counts_from_end(stop) && !counts_from_end(start))
        return false;
    if (lies_outside_grid(start, stop))
        return true;
    add_terms(&length, stop, 1);
    if (start)
        add_terms(&length, start, -1);
    for (int i = 0; i < length.count; i++) {
        Guess term = guess_of(length.nodes[i]);
        if (length.signs[i] && !(term.form == FORM_NUMBER && term.few) &&
            (length.signs[i] > 0 || length.count == 1 || length.constant > 0))
            return false;
    }
    return !length.overflowed && length.constant <= A_HANDFUL;
}

bool is_short_slice(const Node *slice)
{
    const Node *start = slice->kids[0], *stop = slice->kids[1];

    if (stop)
        return is_short_span(start, stop);
    return counts_from_end(start) && guess_of(start->kids[0]).few;
}

static bool is_short_range(const Node *call)
{
    const Node *first = call_argument(call, 0, NULL), *second = call_argument(call, 1, NULL);

    if (!first || call_has_splat(call))
        return false;
    if (!second)
        return is_short_span(NULL, first);
    if (!counts_from_end(call_argument(call, 2, NULL)))
        return is_short_span(first, second);
    return is_short_span(second, first);
}

bool has_few_items(const Node *iterable)
{
    const Api *row = row_of(iterable);

    if ((row->traits & FN_COUNTS) && text_equal(callee_of(iterable)->owner, "builtins"))
        return is_short_range(iterable);
    if (row->id == PY_ZIP || row->id == PY_MAP) {
        each_child(part, iterable, 1)
            if (has_few_items(part))
                return true;
        return false;
    }
    if (row->id == PY_ENUMERATE || row->id == PY_REVERSED || (row->traits & FN_GATHERS))
        return iterable->count > 1 && has_few_items(iterable->kids[1]);
    if (calls_function(iterable, "itertools", "product combinations permutations")) {
        each_child(part, iterable, 1)
            if (part->kind != N_KEYWORD && !has_few_items(part))
                return false;
        return true;
    }
    if (row->id == PY_DICT || row->id == PY_SLICE)
        return true;
    Guess guess = guess_of(iterable);
    return guess.form == FORM_ARRAY ? guess.short_axes & 1 : guess.few;
}

/* Whether a number too large for a table goes into making it. */
static bool shows_length(const Node *root, int *budget)
{
    Node **nodes = tree_of(root)->nodes.items;
    int64_t number;

    for (uint32_t id = root->id; id <= root->last_id && --*budget > 0; id++) {
        const Node *node = nodes[id];
        if (node->kind == N_LIST ||
            (node->kind == N_CALL &&
             (guess_of(node).form == FORM_GENERATOR || call_argument(node, -1, "axis"))))
            id = node->last_id;
        if (node->kind == N_INT && node_integer(tree_of(node), node, &number) &&
            number > TABLE_LENGTH)
            return true;
        NodeList bindings =
            node->kind == N_NAME && node->symbol ? bindings_of(node) : (NodeList){0};
        vec_each(binding, bindings) {
            const Node *statement = node_statement(*binding);
            if (statement->kind == N_ASSIGN && statement->last_id < node->id &&
                shows_length(statement->kids[0], budget))
                return true;
        }
    }
    return false;
}

bool is_likely_short(const Node *array)
{
    int budget = MAX_SOURCES;
    bool by_name =
        array->name && !guess_of(array).rank &&
        is_among_caseless(array->name,
                          "coeffs coefs coefficients params poles roots residues sigmas events");

    return (by_name || is_in_test(array)) && !guess_of(array).observed &&
           !shows_length(array, &budget);
}

bool is_held_short(const Node *length)
{
    const Node *test = length->parent, *whole = test;
    int64_t number;

    if (test->kind != N_COMPARE || test->count != 2 || test->kids[0] != length ||
        (test->op != OP_EQUAL && test->op != OP_NOT_EQUAL))
        return false;
    const Node *bound = test->kids[1];
    bound = bound->kind == N_TUPLE && bound->count == 1 ? bound->kids[0] : bound;
    if (!node_integer(tree_of(test), bound, &number) || number > SHORT_LENGTH)
        return false;
    while (whole->parent->op == (test->op == OP_EQUAL ? OP_AND : OP_OR))
        whole = whole->parent;
    const Node *statement = whole->parent;
    if (!node_is_statement(statement) || statement->parent->parent->kind != N_FUNCTION)
        return false;
    return test->op == OP_EQUAL
               ? statement->kind == N_ASSERT
               : statement->kind == N_IF && statement->kids[BODY]->kids[0]->kind == N_RAISE;
}
