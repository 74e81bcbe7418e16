#include "assess/rules/passes.h"

#include "assess/rules/pass.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/analysis/value_analysis.h"
#include "rewrite/library/host_libraries.h"

#include <math.h>

enum { PLANE_DIRECTIONS = 9, MOST_DIRECTIONS = 27, MOST_COMPONENTS = 6 };

const Node *loop_around(const Node *node)
{
    for (const Node *at = node; at->parent; at = node_above(at)) {
        const Node *parent = at->parent;
        if (parent->kind == N_FUNCTION || parent->kind == N_LAMBDA || parent->kind == N_CLASS)
            break;
        if (parent->kind == N_COMPREHENSION && !node_contains(parent->kids[1]->kids[0], node))
            return parent;
        if (node_is_loop(parent) && at != parent->kids[ELSE] &&
            (parent->kind == N_WHILE || at != parent->kids[HEAD]))
            return parent;
    }
    return NULL;
}

const Node *iterable_of(const Node *loop)
{
    return loop->kind == N_WHILE ? NULL : (loop->kind == N_FOR ? loop : loop->kids[1])->kids[0];
}

static const Node *varying_index(const Pass *self, const Node *access)
{
    each_child(index, access, 1)
        if (pass_varies(self, index))
            return index;
    return NULL;
}

/* What a matrix multiplies is a vector, whatever is known of the array that it is taken from. */
static bool is_multiplied(const Node *access)
{
    const Node *user = access->parent;

    if (access->count != 2 || !is_single_index(access->kids[1]))
        return false;
    return user->op == OP_MATMUL ||
           (user->kind == N_CALL && (api_namesake(user->kids[0]->name)->result == AS_PRODUCT ||
                                     text_equal(user->kids[0]->name, "matvec")));
}

/* `u[n + 1, :] = f(u[n, :])`, or the same cell by cell: the index counts time levels. */
static bool steps_through_levels(const Pass *self)
{
    const Tree *tree = tree_of(self->loop);

    vec_each(at, self->accesses) {
        const Node *store = *at, *statement = node_statement(*at);
        if (!((store->flags | (store->parent->kind == N_SUBSCRIPT ? store->parent->flags : 0)) &
              IS_STORE))
            continue;
        bool is_row = holds_data(store), earlier = false, same = false;
        vec_each(read, self->accesses)
            is_row |=
                guess_of(store).presumed && node_contains(statement, *read) && is_multiplied(*read);
        if (!is_row && loop_around(store) == self->loop)
            continue;
        vec_each(read, self->accesses) {
            if (*read == store || !node_equal(tree, (*read)->kids[0], store->kids[0]) ||
                (!is_row && !node_contains(statement, *read)))
                continue;
            bool level = node_equal(tree, varying_index(self, *read), varying_index(self, store));
            same |= level;
            earlier |= !level && !((*read)->flags & IS_STORE);
        }
        if (earlier && (is_row || !same))
            return true;
    }
    return false;
}

bool is_counting(const Node *iterable)
{
    /* `cells = range(n)`, then `for i in cells[1:-1]` */
    if (iterable->kind == N_SUBSCRIPT && iterable->count == 2 && iterable->kids[1]->kind == N_SLICE)
        return is_counting(iterable->kids[0]);
    if (row_of(sole_value(iterable))->id == PY_RANGE || row_of(sole_value(iterable))->id == PY_LIST)
        return sole_value(iterable)->last_id < iterable->id && is_counting(sole_value(iterable));
    const Api *row = row_of(iterable);
    if (row->id == PY_LIST || (row->traits & FN_ITERATES && !(row->traits & FN_PAIRS) &&
                               api_is_complete(row) && row->id != NP_NDENUMERATE))
        return iterable->count > 1 && is_counting(iterable->kids[1]);
    return row->traits & FN_COUNTS;
}

/* The array in `for i, x in enumerate(zip(a, b))`, or NULL. */
static const Node *iterated_array(const Node *iterable)
{
    if (row_of(iterable)->traits & FN_ITERATES && row_of(iterable)->id != ITERTOOLS_PRODUCT) {
        const Node *array = NULL;
        each_child(part, iterable, 1)
            array = array ? array : iterated_array(part);
        return array;
    }
    return holds_data(iterable) && !is_counting(iterable) ? iterable : NULL;
}

static bool is_sweep(const Node *array)
{
    return row_of(sole_value(array) ? sole_value(array) : array)->traits & FN_SPACED;
}

static bool is_used_as_object(const Symbol *item)
{
    vec_each(mention, item->mentions)
        if ((*mention)->parent->kind == N_ATTRIBUTE && !is_array_member((*mention)->parent->name))
            return true;
    return false;
}

static Passes over_members(const Pass *self, const Node *array)
{
    bool of_rows = false;

    /* The columns of a table of points are its coordinates. */
    if (array->kind == N_ATTRIBUTE && text_equal(array->name, "T") && !guess_of(array).rank)
        return (Passes){OVER_FEW, NULL};
    if (self->varying.count && is_used_as_object(self->varying.items[0]))
        return (Passes){OVER_OTHER, NULL};

    vec_each(symbol, self->varying)
        of_rows |= (*symbol)->bindings.count && holds_data((*symbol)->bindings.items[0]);
    bool takes_long =
        is_sweep(array) ? self->works_whole || self->calls_others : self->works_whole && !of_rows;
    if (of_rows && self->hands_over)
        takes_long = true;
    return (Passes){takes_long ? OVER_OTHER : OVER_MEMBERS, array};
}

/* The directions of a lattice, or the species of a mixture, each with a whole field. */
static bool counts_fields(const Pass *self, const Node *iterable)
{
    if (!self->row || !iterable || row_of(iterable)->id != PY_RANGE || iterable->count != 2)
        return false;
    Dim count = value_of(iterable->kids[1]).number;
    return dim_is_constant(count) &&
           count.offset <= (guess_of(self->row).rank > 2 ? MOST_DIRECTIONS : PLANE_DIRECTIONS);
}

static bool is_also_whole(const Pass *self, const Node *array)
{
    each_node(node, tree_of(array), self->loop)
        if (node->parent->kind == N_BINARY && node_equal(tree_of(array), node, array))
            return true;
    return false;
}

/* `q[i + k]`, where `k` runs over a handful. */
static bool reads_stencil(const Pass *self)
{
    vec_each(access, self->accesses) {
        const Node *inner = loop_around(*access), *index = varying_index(self, *access);
        if (inner != self->loop && node_is(index, N_BINARY) && !holds_data(*access) &&
            passes_of(inner)->over == OVER_FEW)
            return true;
    }
    return false;
}

static bool draws_frames(const Node *loop)
{
    each_node(node, tree_of(loop), loop)
        if (node->kind == N_CALL &&
            text_among(node->kids[0]->name, "savefig imshow pause grab_frame"))
            return true;
    return false;
}

static bool runs_steps(const Node *loop)
{
    each_node(inner, tree_of(loop), loop)
        if (inner != loop && inner->kind == N_FOR && passes_of(inner)->over == OVER_STEPS)
            return true;
    return false;
}

/* Each pass has a loop whose counter nothing reads. */
static bool retries(const Node *loop)
{
    if (loop->kind != N_FOR)
        return false;
    each_child(inner, loop->kids[BODY], 0)
        if (inner->kind == N_FOR && inner->kids[TARGET]->symbol &&
            !mentions_symbol(inner->kids[BODY], inner->kids[TARGET]->symbol))
            return true;
    return false;
}

static Passes over_indices(const Pass *self, const Node *iterable)
{
    const Node *piece = self->row ? self->row : self->store ? self->window : NULL;

    /* Each pass is a job of its own, for which it looks up the settings. */
    if (self->calls_others &&
        ((!self->store && (retries(self->loop) || draws_frames(self->loop))) ||
         runs_steps(self->loop)))
        return (Passes){OVER_OTHER, NULL};
    if (piece && (self->hands_over || counts_fields(self, iterable)))
        return (Passes){OVER_OTHER, NULL};
    if (piece)
        return (Passes){row_of(iterable)->id == NP_NDINDEX ? OVER_CELLS : OVER_ROWS, piece};
    /* Each element against all the others. */
    if (self->load && self->store && !self->calls_others && is_also_whole(self, self->load))
        return (Passes){OVER_CELLS, self->load};
    if (self->store && reads_stencil(self))
        return (Passes){OVER_CELLS, self->store};
    if (self->works_whole || self->window || (!self->load && (!self->store || self->calls_others)))
        return (Passes){OVER_OTHER, NULL};
    return (Passes){OVER_CELLS, self->store ? self->store : self->load};
}

static void add_while_counters(Pass *self)
{
    each_node(node, tree_of(self->loop), self->loop->kids[BODY])
        if (node->kind == N_NAME && node->symbol && (node->flags & IS_STORE) &&
            node_loop(node) == self->loop &&
            mentions_symbol(self->loop->kids[HEAD], node->symbol) &&
            guess_of(node).form <= FORM_NUMBER &&
            (node->parent->kind == N_UPDATE ||
             (node->parent->kind == N_ASSIGN &&
              mentions_symbol(node->parent->kids[0], node->symbol))))
            pass_add_varying(self, node);
}

static bool counts_axes(const Node *target)
{
    target = target->kind == N_TUPLE && target->count ? target->kids[0] : target;
    return target->kind == N_NAME && text_among(target->name, "axis ax dim idim channel ivar");
}

/* `range(N)`, where the program fixes `N = 5`. */
static bool counts_components(const Node *iterable)
{
    if (row_of(iterable)->id != PY_RANGE || iterable->count < 2 || call_has_splat(iterable))
        return false;
    for (uint32_t i = 1; i < iterable->count; i++) {
        Magnitude bound = guess_magnitude(guess_of(iterable->kids[i]));
        if (!bound.is_known || bound.is_example || fabs(bound.about) > MOST_COMPONENTS)
            return false;
    }
    return true;
}

static Passes classify(const Node *loop)
{
    Pass self = {.loop = loop};
    const Node *header = loop->kind == N_COMPREHENSION ? loop->kids[1] : loop;
    const Node *iterable = iterable_of(loop);

    if (iterable &&
        (has_few_items(iterable) || counts_axes(header->kids[header == loop ? TARGET : 1])) &&
        (loop->kind == N_FOR || loop->count < 3 || loop->kids[2]->kind != N_CLAUSE))
        return (Passes){OVER_FEW, NULL};
    /* `[a[k] for k in range(n)]` with nothing done to them splits an array into its parts. */
    if (loop->kind == N_COMPREHENSION && loop->kids[0]->kind == N_SUBSCRIPT &&
        holds_data(loop->kids[0]))
        return (Passes){OVER_OTHER, NULL};
    if (iterable)
        pass_add_varying(&self, header->kids[header == loop ? TARGET : 1]);
    else
        add_while_counters(&self);
    pass_survey(&self, loop->kind == N_FOR ? loop->kids[BODY] : loop);
    if (self.has_state || steps_through_levels(&self))
        return (Passes){OVER_STEPS, NULL};
    if (iterable && self.accesses.count && counts_components(iterable))
        return (Passes){OVER_FEW, NULL};
    if (iterable && iterated_array(iterable))
        return over_members(&self, iterated_array(iterable));
    return !iterable || is_counting(iterable) ? over_indices(&self, iterable)
                                              : (Passes){OVER_OTHER, NULL};
}

const Passes *passes_of(const Node *loop)
{
    Module *module = loop->scope->module;

    if (!module->loops)
        module->loops = arena_array(module->arena, Passes *, module->tree->nodes.count);
    if (!module->loops[loop->id]) {
        module->loops[loop->id] = arena_one(module->arena, Passes);
        *module->loops[loop->id] = classify(loop);
    }
    return module->loops[loop->id];
}

const Node *piecemeal_loop_around(const Node *node)
{
    const Node *found = NULL;

    for (const Node *loop = loop_around(node); loop; loop = loop_around(loop))
        if (passes_of(loop)->over >= OVER_CELLS)
            found = loop;
    return found;
}
