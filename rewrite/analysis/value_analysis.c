/* The values of variables: one for each binding, iterated to a fixed point over each loop. */
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/infer.h"
#include "rewrite/analysis/project.h"
#include "rewrite/analysis/refinement.h"

#include <string.h>

typedef struct {
    Value value;
    unsigned epoch;
} Entry;

struct ValueAnalysis {
    Scope *frame;
    Entry **entries; /* by node: a binding's value, or an expression's in the given epoch */
    unsigned epoch;  /* advances whenever a binding's value changes */
    bool general, solved;
    bool returning; /* its result is being worked out, and may depend on itself */
    const Value *arguments;
    const Refinement *assumed;
    Value *unions; /* by variable, for those with very many bindings: all their values so far */
};

enum { MANY_BINDINGS = 100 };

static Entry *entry_of(ValueAnalysis *self, const Node *node)
{
    Entry **entry = &self->entries[node->id - self->frame->node->id];

    if (!*entry)
        *entry = arena_one(self->frame->module->arena, Entry);
    return *entry;
}

static Value join_bindings(ValueAnalysis *self, NodeList bindings)
{
    Value value = {0};

    if (bindings.count > MANY_BINDINGS && self->unions)
        return self->unions[bindings.items[0]->symbol->slot];
    vec_each(binding, bindings)
        value = value_join(arena_of(*binding), value, entry_of(self, *binding)->value);
    return value;
}

/* A variable of an enclosing frame may hold any of its bindings by the time this one runs. */
static Value outer_value(const Inference *self, Symbol *symbol)
{
    ValueAnalysis *owner = general_values(symbol->scope->frame);

    if (!owner->solved || !symbol->bindings.count)
        return value_unknown();
    Value value = join_bindings(owner, symbol->bindings);
    return symbol->bindings.count == 1 ? value : value_rename(self->arena, value, 0);
}

/* On the first pass of a loop, what its later statements bind has not arrived yet. */
static NodeList first_pass_bindings(NodeList bindings, const Step *reader)
{
    NodeList earlier = {0};

    vec_each(binding, bindings)
        if ((*binding)->step && (*binding)->step->id < reader->id)
            vec_push(arena_of(*binding), &earlier, *binding);
    return earlier.count ? earlier : bindings;
}

static Value local_value(const Inference *self, const Node *name)
{
    NodeList bindings =
        self->before ? bindings_before(self->before, name->symbol) : bindings_of(name);

    if (!self->analysis->general && bindings.count > 1 && bindings.count <= MANY_BINDINGS)
        bindings = first_pass_bindings(bindings, self->before ? self->before : name->step);
    return join_bindings(self->analysis, bindings);
}

static Value variable_value(const Inference *self, const Node *name)
{
    Symbol *symbol = name->symbol;
    Scope *home = symbol->scope->frame;

    if (symbol->rebound_elsewhere || (home->dynamic && !home->parent) ||
        symbol->scope->node->kind == N_COMPREHENSION ||
        (home == self->analysis->frame ? is_set_meanwhile(symbol) : is_set_by_others(symbol)))
        return value_unknown();
    Value value =
        home == self->analysis->frame ? local_value(self, name) : outer_value(self, symbol);
    /* A list's contents can change without a new binding, and in such a file so can an array's
     * shape. */
    if (value.kinds & K_LIST || (value.kinds & K_ARRAY && home->module->alters_arrays))
        return self->analysis->general ? value_of_kind(value.kinds) : value;
    return value;
}

Value infer(const Inference *self, const Node *node)
{
    if (node->kind == N_NAME && node->symbol && !qualified_name(node))
        return refined_value(self, self->analysis->assumed, node, variable_value(self, node));
    if (node->kind == N_ATTRIBUTE && !qualified_name(node))
        return refined_value(self, self->analysis->assumed, node, infer_expression(self, node));
    if (self->before || node->kind == N_NAME)
        return infer_expression(self, node);
    Entry *entry = entry_of(self->analysis, node);
    if (entry->epoch != self->analysis->epoch)
        *entry = (Entry){infer_expression(self, node), self->analysis->epoch};
    return entry->value;
}

static Value annotated_value(const Inference *self, const Node *annotation)
{
    const Node *type =
        annotation->kind == N_NAME || !annotation->count || annotation->kind == N_ATTRIBUTE
            ? annotation
            : annotation->kids[0];
    const char *name = qualified_name(type);
    Value value = value_unknown();

    if (text_among(name, "numpy.ndarray numpy.typing.NDArray")) {
        value = value_array(DT_ANY, (Shape){.has_axes = true});
        value.writable = value.row_order = value.contiguous = MAYBE;
        const Node *item = type == annotation ? NULL : annotation->kids[1];
        while (node_is(item, N_OPAQUE) && item->count == 1)
            item = item->kids[0];
        if (item && text_ends_with(name, "NDArray"))
            value.dtypes = infer_dtype(self, item);
    } else if (text_among(name, "builtins.int builtins.float")) {
        /* NumPy's own scalars pass for these. */
        bool real = text_equal(name, "builtins.float");
        value = value_of_kind(K_INT | K_NUMPY_SCALAR | (real ? K_FLOAT : 0));
        value.dtypes = DT_WEAK_INT | DT_INT64 | (real ? DT_WEAK_FLOAT | DT_FLOAT64 : 0);
    }
    bool is_union = annotation->kind == N_BINARY ||
                    memchr(text_of(annotation), '|', strlen(text_of(annotation)));
    return is_union ? value_unknown() : value;
}

/* Whether the read would fail for anything but an integer. */
static bool demands_integer(const Node *read)
{
    const Node *parent = read->parent;

    if (parent->kind == N_TUPLE)
        return is_call_to(parent->parent, "numpy", "zeros ones empty full") &&
               api_argument(parent->parent, 0, NULL) == parent;
    return is_call_to(parent, "builtins", "range") ||
           (is_call_to(parent, "numpy", "linspace") && api_argument(parent, 2, NULL) == read);
}

static bool is_unconditional(const Node *read, const Node *function)
{
    const Node *statement = node_statement((Node *)read);

    for (const Node *at = read; at != statement; at = at->parent)
        if (at->kind == N_CHOICE || at->kind == N_LOGICAL || at->scope != statement->scope)
            return false;
    return statement->parent == function->kids[BODY] &&
           runs_on_every_pass(statement, function->kids[BODY]->parent);
}

static Value parameter_value(const Inference *self, const Node *parameter)
{
    const Node *function = self->analysis->frame->node;
    const Symbol *symbol = parameter->kids[0]->symbol;
    const Value *given = self->analysis->arguments;

    if (parameter->flags & IS_VARIADIC)
        return value_of_kind(K_TUPLE | K_CONTAINER);
    if (given && !(given[node_index(parameter)].kinds & K_UNKNOWN))
        return given[node_index(parameter)];
    if (parameter->kids[2] && !node_is(parameter->kids[1], N_NONE))
        return annotated_value(self, parameter->kids[2]);
    if (function->kind == N_FUNCTION && symbol->bindings.count == 1)
        vec_each(read, symbol->mentions)
            if (demands_integer(*read) && is_unconditional(*read, function)) {
                Value value = value_of_kind(K_INT | K_NUMPY_SCALAR);
                value.dtypes = DT_WEAK_INT | DT_INTEGER;
                return value;
            }
    return value_unknown();
}

static Value updated_value(const Inference *self, const Node *update)
{
    Value old = infer(self, update->kids[1]);

    if (old.kinds == K_ARRAY)
        return old;
    Value computed = infer_arithmetic(self->arena, update->op, old, infer(self, update->kids[0]));
    return old.kinds & K_ARRAY ? value_join(self->arena, old, computed) : computed;
}

static Value target_value(const Inference *self, const Node *target);

/* The expression that a target takes its value from, if it has one to itself. */
static const Node *source_of(const Node *target)
{
    const Node *parent = target->parent;

    if (parent->kind == N_ASSIGN)
        return parent->kids[0];
    if (parent->kind != N_TUPLE && parent->kind != N_LIST)
        return NULL;
    const Node *whole = source_of(parent);
    if (!node_is(whole, N_TUPLE) || whole->count != parent->count)
        return NULL;
    for (uint32_t i = 0; i < whole->count; i++)
        if (whole->kids[i]->kind == N_STARRED || parent->kids[i]->kind == N_STARRED)
            return NULL;
    return whole->kids[node_index(target)];
}

static Value unpacked_value(const Inference *self, const Node *target)
{
    Value whole = target_value(self, target->parent);
    const Node *source = source_of(target->parent);

    if (whole.kinds == K_TUPLE && shape_has_rank(whole.items, (int)target->parent->count))
        return value_integer(dim_as_number(whole.items.dims[node_index(target)]));
    if (node_is(source, N_ATTRIBUTE) && text_equal(source->name, "shape"))
        return value_of_kind(K_INT);
    if (is_call_to(source, "numpy", "meshgrid") && source->count > 2)
        return infer_grid(self, source, node_index(target));
    return infer_element(self->arena, whole);
}

static Value target_value(const Inference *self, const Node *target)
{
    const Node *parent = target->parent, *source = source_of(target);

    if (source)
        return infer(self, source);
    switch (parent->kind) {
    case N_PARAMETER:
        return parameter_value(self, parent);
    case N_UPDATE:
        return updated_value(self, parent);
    case N_FOR:
        return infer_element(self->arena, infer(self, parent->kids[HEAD]));
    case N_TUPLE:
    case N_LIST:
        return unpacked_value(self, target);
    case N_FUNCTION:
    case N_CLASS:
        return value_of_kind(K_OTHER);
    default:
        return value_unknown();
    }
}

static void add_to_union(ValueAnalysis *self, const Symbol *symbol, Value value)
{
    Arena *arena = self->frame->module->arena;

    if (symbol->bindings.count <= MANY_BINDINGS)
        return;
    if (!self->unions)
        self->unions = arena_array(arena, Value, self->frame->variables.count);
    self->unions[symbol->slot] = value_join(arena, self->unions[symbol->slot], value);
}

static bool bind_step(ValueAnalysis *self, const Step *step, bool repeated)
{
    Inference inference = {.arena = self->frame->module->arena, .analysis = self};
    bool changed = false;

    vec_each(binding, step->bindings) {
        Entry *entry = entry_of(self, *binding);
        Value value = target_value(&inference, *binding);
        /* What is bound only once in a call can stand for itself in later shapes. */
        if (!repeated && value.kinds)
            value = value_rename(inference.arena, value, atom_of((uintptr_t)*binding, 0));
        value = value_join(inference.arena, entry->value, value);
        if (!value_identical(value, entry->value)) {
            entry->value = value;
            add_to_union(self, (*binding)->symbol, value);
            self->epoch++;
            changed = true;
        }
    }
    return changed;
}

static void solve(ValueAnalysis *self)
{
    StepList steps = flow_of(self->frame)->steps;

    for (uint32_t id = 0; id < steps.count; id++) {
        const Step *step = steps.items[id];
        bind_step(self, step, false);
        if (!step->after)
            continue;
        for (bool again = true; again;) {
            again = false;
            for (uint32_t inner = id + 1; inner < step->after->id; inner++)
                again |= bind_step(self, steps.items[inner], true) && self->general;
        }
        id = step->after->id;
    }
    self->solved = true;
}

static ValueAnalysis *new_analysis(Scope *frame)
{
    ValueAnalysis *self = arena_one(frame->module->arena, ValueAnalysis);

    *self = (ValueAnalysis){.frame = frame, .epoch = 1};
    self->entries =
        arena_array(frame->module->arena, Entry *, frame->node->last_id - frame->node->id + 1);
    return self;
}

ValueAnalysis *general_values(Scope *frame)
{
    if (!frame->analysis) {
        frame->analysis = new_analysis(frame);
        frame->analysis->general = true;
        solve(frame->analysis);
    }
    return frame->analysis;
}

ValueAnalysis *assumed_values(const Refinement *assumed)
{
    ValueAnalysis *self = new_analysis(frame_of(assumed->first));

    self->general = true;
    self->assumed = assumed;
    solve(self);
    return self;
}

ValueAnalysis *sample_values(Scope *frame, const Value *arguments)
{
    ValueAnalysis *self = new_analysis(frame);

    self->arguments = arguments;
    solve(self);
    return self;
}

Value infer_result_of(const Node *function)
{
    Scope *frame = scope_inside(function);
    Arena *arena = frame->module->arena;

    /* Solving it now, with its enclosing frame half done, would lose what that frame knows. */
    ValueAnalysis *analysis =
        frame->parent->frame->analysis && !frame->parent->frame->analysis->solved
            ? NULL
            : general_values(frame);
    if (!analysis || !analysis->solved || analysis->returning)
        return value_unknown();
    Value result = {0};
    analysis->returning = true;
    vec_each(last, frame->flow->exit->previous) {
        const Node *statement = (*last)->owner;
        bool gives_value = node_is(statement, N_RETURN) && statement->count;
        result = value_join(arena, result,
                            gives_value ? inferred_value(analysis, statement->kids[0])
                                        : value_unknown());
    }
    analysis->returning = false;
    return result.kinds ? value_rename(arena, result, 0) : value_unknown();
}

Value inferred_value(ValueAnalysis *self, const Node *node)
{
    if (node->kind == N_NAME && (node->flags & IS_STORE) && local_symbol(node))
        return entry_of(self, node)->value;
    return inferred_before(self, node, NULL);
}

Value inferred_before(ValueAnalysis *self, const Node *node, const Step *step)
{
    Value value = infer(&(Inference){self->frame->module->arena, self, step}, node);

    return value.kinds ? value : value_unknown();
}

Value value_of(const Node *node)
{
    /* Whatever calls this function is then free to use its result. */
    general_values(node->scope->module->scope);
    return inferred_value(general_values(frame_of(node)), node);
}
