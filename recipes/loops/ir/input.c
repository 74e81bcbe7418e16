/* What the nest takes from outside, and how many axes it is taken to have. */
#include "recipes/loops/ir/lower.h"

enum { MAX_OPEN = 32, MAX_RANK = 8 };

bool is_size(const Node *node)
{
    if (node->kind == N_SUBSCRIPT)
        return node_is(node->kids[0], N_ATTRIBUTE) && text_equal(node->kids[0]->name, "shape");
    return calls(node, PY_LEN) ||
           (node->kind == N_ATTRIBUTE && member_traits(node->name) & MEMBER_COUNTS);
}

const Node *measured_by(const Node *size)
{
    if (size->kind == N_CALL)
        return size->kids[1];
    return size->kind == N_SUBSCRIPT ? size->kids[0]->kids[0] : size->kids[0];
}

/* `len(a[0])` is as good as `a.shape[1]`. */
static bool is_measurable(Lowering *self, const Node *node)
{
    while (node->kind == N_SUBSCRIPT && node->count == 2 && node->kids[1]->kind == N_INT)
        node = node->kids[0];
    return is_input(self, node);
}

/* What the source, or else some visible call, makes it. */
static Value hinted_value(const Nest *nest, const Node *node)
{
    Scope *frame = frame_of(nest->root);

    general_values(frame->module->scope);
    /* Callers are in other files, and so are looked for last. */
    size_t next = 0;
    for (ValueAnalysis *analysis = general_values(frame); analysis;
         analysis = nest->survey->is_hopeless ? NULL : sample_at(frame, next++).analysis) {
        Value value = inferred_before(analysis, node, step_of(nest->root));
        if (surely(value, K_LIST | K_TUPLE) || (surely(value, K_NUMERIC) && value.shape.ranked))
            return value;
    }
    return value_unknown();
}

/* A literal, or a variable that the nest leaves alone. */
static bool is_fixed_place(const Nest *nest, const Node *index)
{
    int64_t place;

    return node_integer(tree_of(index), index, &place) ||
           (local_symbol(index) && frame_of(index) == frame_of(nest->root) &&
            !is_set_by(nest, index->symbol) && !may_be_undefined(index, nest->root));
}

/* Whether `c[0]` is taken as a thing of its own, and not as part of an array. */
static bool is_list(Nest *nest, const Node *container)
{
    if (!node_contains(nest->root, container))
        return false;
    each_node(node, tree_of(container), nest->root) {
        const Node *item = node->parent;
        if (node->kind == container->kind && node_equal(tree_of(node), node, container) &&
            (item->kind != N_SUBSCRIPT || (item->flags & IS_STORE) || item->count != 2 ||
             item->kids[0] != node || !is_fixed_place(nest, item->kids[1])))
            return false;
    }
    Value hint = hinted_value(nest, container);
    if (!(hint.kinds & K_UNKNOWN))
        return surely(hint, K_LIST | K_TUPLE);
    nest->survey->has_literal_items = true;
    return nest->scheme.has_lists;
}

bool is_input(Lowering *self, const Node *node)
{
    int64_t place;

    switch (node->kind) {
    case N_NAME: {
        const Meaning *meaning = node->symbol ? meaning_of(self, node->symbol) : NULL;
        if (meaning)
            return meaning->argument != NULL;
        if (is_imported(self->nest, node))
            return false;
        return !node->symbol || !is_set_by(self->nest, node->symbol);
    }
    case N_ATTRIBUTE:
        return is_input(self, node->kids[0]);
    case N_SUBSCRIPT:
        return node->count == 2 && is_input(self, node->kids[0]) &&
               ((node->kids[1]->kind == N_STRING && !node->kids[1]->count) ||
                (is_size(node) ? node_integer(tree_of(node), node->kids[1], &place)
                               : is_fixed_place(self->nest, node->kids[1]) &&
                                     is_list(self->nest, node->kids[0])));
    default:
        return is_size(node) && node->count == 2 && is_measurable(self, node->kids[1]) &&
               !(node->kids[1]->symbol && meaning_of(self, node->kids[1]->symbol));
    }
}

static int most_indices(const Node *root, const Node *array)
{
    int most = 0;

    each_node(node, tree_of(root), root) {
        int count = 0;
        if (node->kind != array->kind || !node_equal(tree_of(root), node, array))
            continue;
        /* What has a length has an axis. */
        most = most || !calls(node->parent, PY_LEN) ? most : 1;
        for (const Node *at = node; at->parent->kind == N_SUBSCRIPT && at->parent->kids[0] == at;
             at = at->parent) {
            bool has_slice = false;
            each_child(index, at->parent, 1) {
                count += index->kind != N_NONE && index->kind != N_ELLIPSIS &&
                         !text_equal(qualified_name(index), "numpy.newaxis");
                has_slice |= index->kind == N_SLICE;
            }
            if (has_slice)
                break;
        }
        most = count > most ? count : most;
    }
    return most;
}

static int assumed_rank(Nest *nest, const Node *node, int indices)
{
    LoopSurvey *survey = nest->survey;
    Value hint = hinted_value(nest, node);
    int most = most_indices(nest->root, node);
    size_t place = 0;

    most = most > indices ? most : indices;
    survey->has_complex |= value_has_dtype(hint, DT_COMPLEX | DT_WEAK_COMPLEX) == YES;
    survey->has_integers |= value_is_array(hint) == YES && value_has_dtype(hint, DT_INTEGER) == YES;
    if (surely(hint, K_NUMERIC))
        return hint.shape.rank > most ? hint.shape.rank : most;
    while (place < survey->open.count &&
           !node_equal(tree_of(node), survey->open.items[place], node))
        place++;
    if (place == MAX_OPEN)
        return most;
    if (place == survey->open.count) {
        vec_push(nest->arena, &survey->open, (Node *)node);
        survey->subscripted |= (uint32_t)(most > 0) << place;
    }
    return most + (int)(nest->scheme.rows >> place & 1);
}

/* A helper's global, as the loop's own function spells it, if it does. */
static const Node *local_spelling(const Node *root, const Node *node)
{
    Scope *frame = frame_of(root);

    if (frame_of(node) != frame)
        each_node(other, tree_of(root), frame->node)
            if (other->scope == root->scope && other->kind == node->kind &&
                node_equal(tree_of(root), other, node) && other->parent->kind != N_PARAMETER)
                return other;
    return node;
}

static Input *input_for(Lowering *self, const Node *node, int indices, bool is_scalar)
{
    Nest *nest = self->nest;

    vec_each(known, nest->inputs)
        if (!(*known)->field && node_equal(tree_of(node), (*known)->node, node))
            return *known;
    Input *input = arena_one(self->arena, Input);
    input->node = local_spelling(nest->root, node);
    input->rank = is_scalar ? 0 : assumed_rank(nest, input->node, indices);
    if (input->rank > MAX_RANK) {
        unsupported(self, node);
        input->rank = 0;
    }
    for (const Node *at = input->node; at->kind == N_SUBSCRIPT || at->kind == N_ATTRIBUTE;
         at = at->kids[0])
        if (at->kind == N_SUBSCRIPT && !is_size(at) && at->kids[1]->kind != N_STRING &&
            at->kids[1]->kind != N_SLICE)
            vec_push(self->arena, &nest->items, (Node *)at);
    vec_push(self->arena, &nest->inputs, input);
    return input;
}

/* Whether it reads all its names whenever it is evaluated. */
static bool is_plain_header(const Nest *nest)
{
    each_node(node, tree_of(nest->root), header_of(nest))
        if (node->kind == N_CHOICE || node->kind == N_LOGICAL)
            return false;
    return true;
}

Expr *all_of_input(Lowering *self, Input *input, const Node *source)
{
    Expr *access = expr_new(self->nest, E_ACCESS, source);

    access->input = input;
    for (int axis = 0; axis < input->rank; axis++)
        vec_push(self->arena, &access->subscripts,
                 (Subscript){SUB_SLICE, .axis = axis, .is_implicit = true});
    access->axes = access->firm = inner_axes(input->rank);
    return access;
}

Expr *whole_input(Lowering *self, const Node *node, int indices)
{
    const Meaning *meaning = node->kind == N_NAME ? meaning_of(self, node->symbol) : NULL;

    if (meaning && meaning->argument)
        node = meaning->argument;
    is_in_sight(self, calls(node, PY_LEN) ? node->kids[1] : node);
    if (local_symbol(node) && node_contains(self->nest->root, node) &&
        !is_bound_before(step_of(self->nest->root), node->symbol) &&
        !(mentions_symbol(header_of(self->nest), node->symbol) && is_plain_header(self->nest))) {
        if (self->speculation)
            refuse(self->nest, "both branches are safe on every element", node,
                   "reads `%s`, which may have no value", node->name);
        demand_a_pass(self);
    }
    return all_of_input(self, input_for(self, node, indices, is_size(node)), node);
}
