#include "assess/rules/tracing.h"

#include "recipes/common/conditions.h"
#include "rewrite/analysis/flow.h"

enum { MAX_CALL_DEPTH = 6, MAX_DEPTH = 200, MAX_ROUNDS = 3, MOST_STEPS = 20000 };

typedef struct {
    Size size;
    bool is_long_list; /* its items are of that size, and it may have any number of them */
} Extent;

typedef struct {
    const Node *binding;
    Extent extent;
    int round;
} Bound;

typedef struct {
    bool follows, is_script, changed;
    int round, depth, steps;
} Progress;

struct Trace {
    Progress *progress;
    Trace *outer;
    const Node *call, *function;
    int calls;
    Vec(Trace *) inner;
    Vec(Bound) bound;
};

static const Extent UNTRACED = {SIZE_UNKNOWN, false};

static Extent extent_of(Trace *self, const Node *node);

Trace *trace_start(Module *module)
{
    Trace *self = arena_one(module->arena, Trace);

    self->progress = arena_one(module->arena, Progress);
    self->progress->follows = !is_in_package(module);
    self->progress->is_script = self->progress->follows && works_when_run(module);
    return self;
}

bool trace_again(Trace *self)
{
    Progress *progress = self->progress;
    bool changed = progress->changed;

    progress->changed = false;
    progress->steps = 0;
    return changed && ++progress->round < MAX_ROUNDS;
}

bool trace_is_of_script(const Trace *self)
{
    return self->progress->is_script;
}

const Node *trace_body(const Trace *self)
{
    return self->function->kids[BODY];
}

static Extent joined(Extent a, Extent b)
{
    return (Extent){larger_size(a.size, b.size), a.is_long_list || b.is_long_list};
}

/* The call in which the node is evaluated. */
static Trace *owner_of(Trace *self, const Node *node)
{
    while (self->outer && self->function != frame_of(node)->node)
        self = self->outer;
    return self;
}

static const Node *argument_in(const Trace *self, const Node *parameter)
{
    Node *receiver = NULL;

    if (self->function->kind == N_FUNCTION)
        may_call(self->call, self->function, &receiver);
    Node **given = match_arguments(self->call, receiver, self->function);
    return given ? given[node_index(parameter)] : NULL;
}

/* Also a lambda, or a function that was passed as an argument. */
static const Node *function_meant_by(Trace *self, const Node *called, int depth)
{
    if (called->kind == N_LAMBDA || function_named_by(called))
        return called->kind == N_LAMBDA ? called : function_named_by(called);
    if (!depth || called->kind != N_NAME || !called->symbol || !called->symbol->bindings.count)
        return NULL;
    if (sole_value(called))
        return function_meant_by(self, sole_value(called), depth - 1);
    const Node *parameter = called->symbol->bindings.items[0]->parent;
    if (parameter->kind != N_PARAMETER)
        return NULL;
    const Node *function = parameter->parent->parent, *given = NULL;
    self = owner_of(self, parameter->kids[0]);
    if (self->outer) {
        given = argument_in(self, parameter);
    } else if (function->kind == N_FUNCTION) {
        NodeList calls = near_calls_of(function);
        given = calls.count ? argument_for(calls.items[0], function, node_index(parameter)) : NULL;
    }
    return given ? function_meant_by(self->outer ? self->outer : self, given, depth - 1) : NULL;
}

/* Also a constructor, or the file's only method of that name. */
static const Node *function_run_by(Trace *self, const Node *call)
{
    const Node *called = call->kids[0];
    const NodeList *named = called->name
                                ? map_get(&call->scope->module->functions,
                                          called->kind == N_NAME ? "__init__" : called->name)
                                : NULL;
    Node *receiver;

    if (callee_of(call)->function || callee_of(call)->row->id)
        return callee_of(call)->function;
    for (size_t i = 0; named && i < named->count; i++)
        if ((called->kind == N_NAME || named->count == 1) &&
            may_call(call, named->items[i], &receiver))
            return named->items[i];
    return self->progress->follows ? function_meant_by(self, called, MAX_CALL_DEPTH) : NULL;
}

Trace *trace_into(Trace *self, const Node *call)
{
    Arena *arena = arena_of(call);

    vec_each(inner, self->inner)
        if ((*inner)->call == call)
            return *inner;
    const Node *function = self->calls < MAX_CALL_DEPTH ? function_run_by(self, call) : NULL;
    for (const Trace *outer = self; outer; outer = outer->outer)
        if (!function || outer->function == function)
            return NULL;
    Trace inner = {self->progress, self, call, function, .calls = self->calls + 1};
    vec_push(arena, &self->inner, arena_copy(arena, &inner, sizeof inner));
    return self->inner.items[self->inner.count - 1];
}

static Size guessed_size(Guess guess)
{
    Magnitude elements = guess_magnitude(guess);

    if (is_data(guess) && elements.is_known && elements.about > MOST_SMALL)
        return SIZE_LARGE;
    if (is_data(guess))
        return elements.is_known && !elements.is_example ? SIZE_SMALL : SIZE_OPEN;
    if (guess.form == FORM_SCALAR || guess.form == FORM_ARRAY)
        return SIZE_SMALL;
    return guess.form == FORM_NUMBER || guess.form == FORM_PYTHON || guess.form == FORM_GENERATOR
               ? SIZE_NO_ARRAY
               : SIZE_UNKNOWN;
}

static Extent of_children(Trace *self, const Node *node, uint32_t first)
{
    Extent extent = {0};

    each_child(child, node, first)
        extent = joined(extent, extent_of(self, child));
    return extent;
}

/* An item of an array of unknown rank is taken for an element. */
static Extent item_of(Trace *self, const Node *whole)
{
    Extent extent = extent_of(self, whole);
    Guess guess = guess_of(whole);
    bool is_list = extent.is_long_list || guess.form == FORM_PYTHON || guess.form == FORM_ARRAYS ||
                   row_of(whole)->traits & FN_ITERATES;

    if (!is_list && guess.rank < 2 && extent.size >= SIZE_OPEN)
        return (Extent){SIZE_SMALL, false};
    return (Extent){extent.size, false};
}

static Extent of_parameter(Trace *self, const Node *parameter)
{
    const Node *function = parameter->parent->parent, *fallback = parameter->kids[1];
    Extent extent = {0};

    if (self->outer) {
        const Node *given = argument_in(self, parameter);
        return given || fallback ? extent_of(self->outer, given ? given : fallback) : UNTRACED;
    }
    NodeList calls = function->kind == N_FUNCTION ? near_calls_of(function) : (NodeList){0};
    vec_each(call, calls) {
        const Node *given = argument_for(*call, function, node_index(parameter));
        extent = joined(extent,
                        given || fallback ? extent_of(self, given ? given : fallback) : UNTRACED);
    }
    return calls.count ? extent : UNTRACED;
}

/* `mention.append(item)` or `mention[i] = item`, or NULL. */
static const Node *item_put_in(const Node *mention)
{
    const Node *user = mention->parent;

    if (user->kids[0] != mention)
        return NULL;
    if (user->kind == N_ATTRIBUTE)
        return row_of(user->parent)->id == LIST_APPEND ? call_argument(user->parent, 0, NULL)
                                                       : NULL;
    return user->kind == N_SUBSCRIPT && (user->flags & IS_STORE) &&
                   (user->parent->kind == N_ASSIGN || user->parent->kind == N_UPDATE)
               ? user->parent->kids[0]
               : NULL;
}

static Extent with_items_put(Trace *self, const Node *target, Extent extent)
{
    if (guess_of(target).form != FORM_PYTHON)
        return extent;
    NodeList mentions = target->symbol ? target->symbol->mentions
                                       : attributes_named(target->scope->module, target->name);
    vec_each(mention, mentions)
        if (item_put_in(*mention))
            extent = joined(extent, (Extent){extent_of(self, item_put_in(*mention)).size, true});
    return extent;
}

static Extent of_names(Trace *self, const Node *name);

static Extent assigned(Trace *self, const Node *target)
{
    const Node *pattern = target;

    while (pattern->parent->kind == N_TUPLE || pattern->parent->kind == N_LIST)
        pattern = pattern->parent;
    const Node *owner = pattern->parent;
    switch (owner->kind) {
    case N_PARAMETER:
        return of_parameter(self, owner);
    case N_FOR:
    case N_CLAUSE:
        return item_of(self, owner->kids[0]);
    case N_UPDATE:
        return joined(of_names(self, target), extent_of(self, owner->kids[0]));
    case N_ASSIGN:
    case N_WALRUS:
        if (target->parent == pattern && owner->kids[0]->kind == N_TUPLE &&
            owner->kids[0]->count == pattern->count)
            return extent_of(self, owner->kids[0]->kids[node_index(target)]);
        return with_items_put(self, target, extent_of(self, owner->kids[0]));
    case N_FUNCTION:
        return (Extent){0};
    default:
        return UNTRACED;
    }
}

static Extent with_guess(const Trace *self, const Node *node, Extent traced);

static Extent of_binding(Trace *self, const Node *binding)
{
    size_t place = 0;

    self = owner_of(self, binding);
    while (place < self->bound.count && self->bound.items[place].binding != binding)
        place++;
    if (place == self->bound.count)
        vec_push(arena_of(binding), &self->bound, (Bound){binding, .round = -1});
    Bound old = self->bound.items[place];
    if (old.round == self->progress->round)
        return old.extent;
    self->bound.items[place].round = self->progress->round;
    Extent extent = with_guess(self, binding, assigned(self, binding));
    self->progress->changed |= extent.size != old.extent.size;
    return self->bound.items[place].extent = extent;
}

/* What reaches a variable, or all that the file stores in an attribute. */
static Extent of_names(Trace *self, const Node *name)
{
    NodeList bindings = name->symbol ? bindings_of(name)
                        : name->kind == N_ATTRIBUTE
                            ? attributes_named(name->scope->module, name->name)
                            : (NodeList){0};
    Extent extent = {0};
    bool is_bound = false;

    vec_each(binding, bindings)
        if (name->symbol || ((*binding)->flags & IS_STORE)) {
            extent = joined(extent, of_binding(self, *binding));
            is_bound = true;
        }
    return is_bound ? extent : UNTRACED;
}

static Size as_array(Extent extent)
{
    return extent.is_long_list ? larger_size(extent.size, SIZE_OPEN) : extent.size;
}

Size traced_arguments(Trace *self, const Node *call)
{
    Size size = SIZE_NO_ARRAY;

    vec_each(argument, callee_of(call)->arguments)
        size = larger_size(size, as_array(extent_of(self, *argument)));
    return size;
}

/* `len(state)`, `state.shape` or `(n, n)`, for a state of a few numbers. */
static bool is_short_count(Trace *self, const Node *count)
{
    if (count->kind == N_TUPLE) {
        each_child(length, count, 0)
            if (!is_short_count(self, length))
                return false;
        return true;
    }
    count = sole_value(count) ? sole_value(count) : count;
    const Node *measure = count->kind == N_SUBSCRIPT ? count->kids[0] : count;
    if (measure->kind == N_ATTRIBUTE &&
        member_traits(measure->name) & (MEMBER_COUNTS | MEMBER_LENGTHS))
        return traced_size(self, measure->kids[0]) == SIZE_SMALL;
    if (row_of(count)->id != PY_LEN)
        return guess_of(count).few;
    return traced_arguments(self, count) <= SIZE_SMALL;
}

static Size of_numpy_call(Trace *self, const Node *call)
{
    const Api *row = callee_of(call)->row;
    const Node *target = assignment_target(call->parent), *first = api_argument(call, 0, NULL);
    Size given = larger_size(SIZE_SMALL, traced_arguments(self, call));

    if (row->traits & FN_MEASURES)
        return SIZE_NO_ARRAY;
    if ((row->result == AS_REDUCTION || row->extent == EXTENT_NUMBER) &&
        callee_of(call)->arguments.count == 1 && !call_argument(call, -1, "axis"))
        return SIZE_SMALL;
    if ((row->result == AS_FILLED || row->result == AS_SQUARE ||
         (row->id == NP_ARANGE && call->count == 2)) &&
        first && is_short_count(self, first))
        return SIZE_SMALL;
    if (row->traits & (FN_FACTORISES | FN_SOLVES))
        return given;
    /* With no size, a draw is as large as its parameters, or one of the items to choose from. */
    if (is_draw(call) && row->id && guess_of(call).form == FORM_UNKNOWN)
        return row->effects & SHARES ? SIZE_SMALL : given;
    if (!row->id && !is_draw(call) && guess_of(call).form == FORM_UNKNOWN &&
        traced_arguments(self, call) == SIZE_SMALL)
        return SIZE_SMALL;
    if (is_draw(call) || row->extent == EXTENT_ANY || !row->inputs)
        return larger_size(SIZE_SMALL, guessed_size(guess_of(call)));
    /* What is joined to itself grows. */
    if (row->traits & FN_JOINS && target && mentions_reference(call, target))
        return larger_size(given, SIZE_OPEN);
    return given;
}

static Extent of_call(Trace *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    Trace *inner = trace_into(self, call);
    Extent extent = {0};

    if (inner && inner->function->kind == N_LAMBDA)
        return extent_of(inner, trace_body(inner));
    if (inner) {
        vec_each(exit, scope_inside(inner->function)->returns)
            extent = joined(extent, of_children(inner, *exit, 0));
        return extent;
    }
    if (is_numpy_call(self, call))
        return (Extent){of_numpy_call(self, call), false};
    if (callee->row->traits & (FN_MEASURES | FN_TO_PYTHON | FN_FORMATS | FN_COUNTS) ||
        callee->row->id == PY_LEN || text_among(callee->owner, "math cmath random time"))
        return (Extent){SIZE_NO_ARRAY, callee->row->traits & FN_COUNTS && !has_few_items(call)};
    if (callee->row->traits & FN_ITERATES) {
        each_child(part, call, 1)
            extent = joined(extent, item_of(self, part));
        return (Extent){extent.size, true};
    }
    if (callee->row->traits & FN_FOLDS && call->count == 2)
        return item_of(self, call->kids[1]);
    extent = of_children(self, call, 1);
    /* Python's own give back what they get, and so may a function that gets arrays. */
    return text_equal(callee->owner, "builtins") || extent.size ? extent : UNTRACED;
}

static Extent of_subscript(Trace *self, const Node *node)
{
    Extent whole = extent_of(self, node->kids[0]);
    int rank = guess_of(node->kids[0]).rank;

    each_child(index, node, 1) {
        if (index->kind == N_SLICE || index->kind == N_ELLIPSIS || index->kind == N_NONE)
            return whole;
        Extent places = extent_of(self, index);
        if (places.size >= SIZE_OPEN || places.is_long_list)
            return joined(whole, places);
    }
    return node->count > 2 && rank < (int)node->count && whole.size >= SIZE_OPEN
               ? (Extent){SIZE_SMALL, false}
               : item_of(self, node->kids[0]);
}

static Extent followed(Trace *self, const Node *node)
{
    if (is_reference(node) && text_starts_with(qualified_name(node), "scipy.constants."))
        return (Extent){0};
    switch (node->kind) {
    case N_NAME:
        return of_names(self, node);
    case N_ATTRIBUTE:
        return member_traits(node->name) & (MEMBER_COUNTS | MEMBER_LENGTHS) ? (Extent){0}
               : member_traits(node->name) & (MEMBER_VIEWS | MEMBER_PART) &&
                       !text_equal(node->kids[0]->name, "self")
                   ? extent_of(self, node->kids[0])
                   : of_names(self, node);
    case N_SUBSCRIPT:
        return of_subscript(self, node);
    case N_CALL:
        return of_call(self, node);
    case N_COMPREHENSION:
        return (Extent){extent_of(self, node->kids[0]).size, !guess_of(node).few};
    case N_CHOICE:
        return joined(extent_of(self, node->kids[0]), extent_of(self, node->kids[2]));
    case N_LIST:
    case N_TUPLE:
    case N_BINARY:
    case N_UNARY:
    case N_COMPARE:
    case N_LOGICAL:
    case N_KEYWORD:
    case N_STARRED:
    case N_MAPPING:
        return of_children(self, node, 0);
    default:
        return node->kind == N_OPAQUE || node->kind == N_YIELD ? UNTRACED : (Extent){0};
    }
}

/* As an outer product or a tiling does. */
static bool outgrows_operands(const Node *node)
{
    if (node->kind != N_BINARY && !numpy_row_of(node)->id)
        return false;
    each_child(operand, node, 0)
        if (guessed_size(guess_of(operand)) == SIZE_LARGE)
            return false;
    return node->kind == N_BINARY || !holds_data(callee_of(node)->receiver);
}

/* The guess is for all calls, so within one it is only an upper bound. */
static Extent with_guess(const Trace *self, const Node *node, Extent traced)
{
    Guess guess = guess_of(node);
    Size size = guessed_size(guess);

    if (guess.form == FORM_PYTHON || guess.form == FORM_ARRAYS)
        return (Extent){traced.size, traced.is_long_list ||
                                         (!guess.few && !self->outer && !numpy_row_of(node)->id)};
    if (guess.form == FORM_NUMBER || guess.form == FORM_GENERATOR)
        return (Extent){traced.size == SIZE_UNKNOWN || !traced.size ? SIZE_NO_ARRAY : SIZE_SMALL,
                        false};
    if (size == SIZE_SMALL && (traced.size > size || !self->outer))
        return (Extent){size, false};
    if (size >= SIZE_OPEN &&
        (traced.size >= SIZE_UNKNOWN || (size == SIZE_LARGE && outgrows_operands(node))))
        return (Extent){larger_size(size, traced.size), false};
    return traced;
}

/* A script is its own test, so there the RUN's few numbers are taken to stay few. */
static Size with_run(const Trace *self, const Node *node, Size size)
{
    bool is_in_doubt = size == SIZE_UNKNOWN || size == SIZE_OPEN;
    double seen = is_in_doubt && is_reference(node) ? elements_seen(node) : -1;

    if (seen < 0 || (seen > 1 && !self->progress->follows))
        return size;
    return seen > MOST_SMALL ? SIZE_LARGE : seen > 0 ? SIZE_SMALL : SIZE_NO_ARRAY;
}

static Extent extent_of(Trace *self, const Node *node)
{
    Progress *progress = self->progress;
    Extent extent = {guessed_size(guess_of(node)), false};

    if (progress->follows && progress->depth < MAX_DEPTH && progress->steps++ < MOST_STEPS) {
        progress->depth++;
        extent = with_guess(self, node, followed(self, node));
        progress->depth--;
    }
    extent.size = with_run(self, node, extent.size);
    return extent;
}

Size traced_size(Trace *self, const Node *node)
{
    return extent_of(self, node).size;
}

bool is_numpy_call(Trace *self, const Node *call)
{
    const Callee *callee = callee_of(call);

    if (is_draw(call) || numpy_row_of(call)->id)
        return true;
    if (!self->progress->follows || !callee->receiver)
        return self->progress->follows && text_starts_with(callee->owner, "numpy");
    Extent receiver =
        text_equal(callee->owner, "array") ? extent_of(self, callee->receiver) : UNTRACED;
    return receiver.size && receiver.size != SIZE_UNKNOWN && !receiver.is_long_list;
}

Size settled_size(const Node *node)
{
    Trace *trace = trace_start(node->scope->module);
    Size size;

    do
        size = as_array(extent_of(trace, node));
    while (trace_again(trace));
    return size;
}
