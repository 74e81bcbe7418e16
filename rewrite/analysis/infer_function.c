/* Values across calls: what a closed function's callers give it, and what a function returns for
 * the arguments of one call. */
#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/infer.h"

/* Beyond these, a function's result is worked out as if nothing were known of its arguments. */
enum { MAX_CONTEXTS = 32, MAX_CALL_DEPTH = 12 };
enum { MAX_CALLERS = 200, MAX_RECURSION_ROUNDS = 8 };

typedef struct {
    const Value *arguments; /* NULL if all are unknown */
    Value result;
} Context;

typedef struct Contexts {
    Vec(Context) known;
    bool is_busy;
} Contexts;

/* Two lengths that differ by the same amount in every call get one atom. */
typedef struct {
    Dim a, b;
    Atom atom;
} Pairing;

typedef struct {
    Module *module;
    Atom seed;
    bool is_recursive; /* an atom of `b` is then another call's, even if `a` has it too */
    Vec(Pairing) pairings;
} Generaliser;

static Dim generalise_dim(Generaliser *self, Dim a, Dim b)
{
    if (!a.known || !b.known)
        return (Dim){0};
    if (dim_equal(a, b) == YES && !(a.atom && self->is_recursive))
        return dim_join(a, b);
    Dim result = {.known = true, .clipped = a.clipped || b.clipped};
    vec_each(other, self->pairings)
        if (other->a.atom == a.atom && other->b.atom == b.atom &&
            a.offset - other->a.offset == b.offset - other->b.offset) {
            result.atom = other->atom;
            result.offset = a.offset - other->a.offset;
            return result;
        }
    result.atom = atom_of(self->seed, self->pairings.count);
    vec_push(self->module->arena, &self->pairings, (Pairing){a, b, result.atom});
    a.clipped = b.clipped = false;
    if (!self->is_recursive)
        bound_atom(self->module, result.atom,
                   bounds_join(dim_bounds(self->module, a), dim_bounds(self->module, b)));
    return result;
}

static Shape generalise_shape(Generaliser *self, Shape a, Shape b)
{
    Arena *arena = self->module->arena;

    if (!a.ranked || !shape_has_rank(b, a.rank)) {
        Dim whole = {0};
        if (a.atom && b.atom)
            whole = generalise_dim(self, dim_atom(a.atom), dim_atom(b.atom));
        return (Shape){.has_axes = a.has_axes && b.has_axes, .atom = whole.atom};
    }
    Dim *dims = arena_array(arena, Dim, (size_t)a.rank);
    for (int i = 0; i < a.rank; i++)
        dims[i] = generalise_dim(self, a.dims[i], b.dims[i]);
    a.dims = dims;
    return a;
}

static Value *generalise(Generaliser self, const Value *a, const Value *b, uint32_t count)
{
    Arena *arena = self.module->arena;
    Value *all = arena_array(arena, Value, count);

    for (uint32_t i = 0; i < count; i++) {
        all[i] = value_join(arena, a[i], b[i]);
        if (self.is_recursive)
            all[i] = value_rename(arena, all[i], 0);
        /* A None has no lengths to relate. */
        if (value_is_none(a[i]) || value_is_none(b[i])) {
            all[i] = value_rename(arena, all[i], 0);
            continue;
        }
        all[i].number = generalise_dim(&self, a[i].number, b[i].number);
        all[i].shape = generalise_shape(&self, a[i].shape, b[i].shape);
        all[i].items = generalise_shape(&self, a[i].items, b[i].items);
    }
    return all;
}

static uint32_t parameter_count(const Scope *frame)
{
    return frame->node->kids[HEAD]->count;
}

static bool same_arguments(const Scope *frame, const Value *a, const Value *b)
{
    for (uint32_t i = 0; a && b && i < parameter_count(frame); i++)
        if (!value_identical(a[i], b[i]))
            return false;
    return !a == !b;
}

/* NULL if no execution gets as far as the call, for all that is known so far. */
static Value *arguments_given(const Inference *caller, Node *const *given, Scope *frame)
{
    Value *arguments = arena_array(caller->arena, Value, parameter_count(frame));
    Inference own = {caller->arena, NULL, NULL};

    for (uint32_t i = 0; i < parameter_count(frame); i++) {
        const Node *fallback = frame->node->kids[HEAD]->kids[i]->kids[1];
        if (!given[i] && fallback && !own.analysis)
            own.analysis = analysis_new(frame);
        arguments[i] = given[i]   ? infer(caller, given[i])
                       : fallback ? infer(&own, fallback)
                                  : value_unknown();
        if (!arguments[i].kinds && given[i])
            return NULL;
        if (!arguments[i].kinds || (arguments[i].kinds & K_UNKNOWN))
            arguments[i] = value_unknown();
    }
    return arguments;
}

static bool is_informative(const Scope *frame, const Value *arguments)
{
    for (uint32_t i = 0; arguments && i < parameter_count(frame); i++)
        if (!(arguments[i].kinds & K_UNKNOWN))
            return true;
    return false;
}

static const Value *join_of_callers(Scope *frame)
{
    NodeList calls = closed_calls(frame->node);
    const Value *all = NULL;

    if (calls.count > MAX_CALLERS || !calls.count || !parameter_count(frame))
        return NULL;
    vec_each(call, calls) {
        if (frame_of(*call) == frame)
            continue;
        Inference caller = {frame->module->arena, general_values(frame_of(*call)), NULL};
        const Value *own = caller.analysis->solved
                               ? arguments_given(&caller, arguments_to(*call, frame->node), frame)
                               : NULL;
        if (own && all)
            own = generalise((Generaliser){frame->module, atom_of((uintptr_t)*call, 2), false, {0}},
                             all, own, parameter_count(frame));
        if (!is_informative(frame, all = own))
            return NULL;
    }
    return all;
}

static NodeList own_calls_of(Scope *frame)
{
    const Node *function = frame->node;
    NodeList own = {0}, closed = closed_calls(function);
    const NodeList *calls = closed.count ? &closed
                            : function->kind == N_FUNCTION
                                ? map_get(&frame->module->calls, function->kids[TARGET]->name)
                                : NULL;

    for (size_t i = 0; calls && i < calls->count; i++)
        if (frame_of(calls->items[i]) == frame &&
            (closed.count || invocation_of(calls->items[i], NULL).function == function))
            vec_push(frame->module->arena, &own, calls->items[i]);
    return own;
}

static Value returned_value(ValueAnalysis *analysis)
{
    Inference inference = {analysis->frame->module->arena, analysis, NULL};
    Value result = {0};

    vec_each(last, analysis->frame->flow->exit->previous)
        if (!node_is((*last)->owner, N_RETURN))
            result = value_none();
    vec_each(at, analysis->frame->returns) {
        const Node *value = (*at)->count ? (*at)->kids[0] : NULL;
        result =
            value_join(inference.arena, result, value ? infer(&inference, value) : value_none());
    }
    return result;
}

/* Widens the arguments and the result to take in the function's calls of itself. Returns whether
 * they already did. */
static bool covers_own_calls(ValueAnalysis *self)
{
    Scope *frame = self->frame;
    Inference inference = {frame->module->arena, self, NULL};
    Generaliser generaliser = {frame->module, atom_of((uintptr_t)frame, self->salt), true, {0}};
    const Value *arguments = self->arguments;

    vec_each(call, self->own_calls) {
        const Value *own =
            arguments ? arguments_given(&inference, arguments_to(*call, frame->node), frame) : NULL;
        if (own)
            arguments = generalise(generaliser, arguments, own, parameter_count(frame));
    }
    Value result = value_join(inference.arena, self->own_result,
                              value_rename(inference.arena, returned_value(self), 0));
    bool is_stable = same_arguments(frame, arguments, self->arguments) &&
                     value_identical(result, self->own_result);
    self->arguments = arguments;
    self->own_result = result;
    return is_stable;
}

static void solve_with_recursion(ValueAnalysis *self)
{
    self->own_calls = own_calls_of(self->frame);
    analysis_solve(self);
    for (int round = 1; self->own_calls.count && !covers_own_calls(self); round++) {
        if (round == MAX_RECURSION_ROUNDS) {
            self->arguments = NULL;
            self->own_result = value_unknown();
        }
        analysis_solve(self);
        if (round == MAX_RECURSION_ROUNDS)
            break;
    }
    self->solved = true;
}

ValueAnalysis *general_values(Scope *frame)
{
    Module *module = frame->module;

    if (!module->fields)
        solve_fields(module);
    /* The module's variables are then known to all its functions. */
    if (frame->parent)
        general_values(module->scope);
    if (!frame->analysis) {
        frame->analysis = analysis_new(frame);
        if (module->call_depth++ < MAX_CALL_DEPTH)
            frame->analysis->arguments = join_of_callers(frame);
        module->call_depth--;
        solve_with_recursion(frame->analysis);
    }
    return frame->analysis;
}

typedef struct {
    Arena *arena;
    Vec(Atom) atoms;
} AtomSet;

static Atom collect_atom(void *set, Atom atom)
{
    AtomSet *self = set;

    vec_push(self->arena, &self->atoms, atom);
    return atom;
}

static Atom keep_if_collected(void *set, Atom atom)
{
    vec_each(other, ((AtomSet *)set)->atoms)
        if (*other == atom)
            return atom;
    return 0;
}

/* The function's own atoms stand for something else in each call. */
static Value result_for(Scope *frame, const Value *arguments)
{
    Arena *arena = frame->module->arena;
    ValueAnalysis *analysis = analysis_new(frame);
    AtomSet given = {.arena = arena};

    analysis->arguments = arguments;
    analysis->salt = (uintptr_t)analysis;
    solve_with_recursion(analysis);
    for (uint32_t i = 0; arguments && i < parameter_count(frame); i++)
        (void)value_with_atoms(arena, arguments[i], collect_atom, &given);
    Value result = value_with_atoms(arena, returned_value(analysis), keep_if_collected, &given);
    return result.kinds ? result : value_unknown();
}

static Value result_in_context(Scope *frame, const Value *arguments)
{
    Module *module = frame->module;

    /* That of another file has yet to be begun. */
    general_values(module->scope);
    if (!frame->contexts)
        frame->contexts = arena_one(module->arena, Contexts);
    Contexts *self = frame->contexts;
    if (!is_informative(frame, arguments))
        arguments = NULL;
    vec_each(context, self->known)
        if (same_arguments(frame, context->arguments, arguments))
            return context->result;
    if (arguments && self->known.count >= MAX_CONTEXTS)
        return result_in_context(frame, NULL);
    if (self->is_busy || module->call_depth >= 2 * MAX_CALL_DEPTH)
        return value_unknown();
    self->is_busy = true;
    module->call_depth++;
    Context context = {arguments, result_for(frame, arguments)};
    module->call_depth--;
    self->is_busy = false;
    vec_push(module->arena, &self->known, context);
    return context.result;
}

Value infer_invocation(const Inference *self, const Node *call, Invocation invocation)
{
    Scope *frame = scope_inside(invocation.function);

    if (frame == self->analysis->frame)
        vec_each(own, self->analysis->own_calls)
            if (*own == call)
                return self->analysis->own_result;
    const Value *arguments = arguments_given(self, invocation.given, frame);
    return arguments ? result_in_context(frame, arguments) : (Value){0};
}

Invocation sure_invocation(const Node *call)
{
    const Node *callee = call->kids[0];
    bool may_be_method =
        callee->kind == N_ATTRIBUTE && map_get(&call->scope->module->functions, callee->name);

    if (may_be_patched(callee))
        return (Invocation){0};
    return invocation_of(call, may_be_method ? value_of(callee->kids[0]).class : NULL);
}
