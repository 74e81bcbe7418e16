#include "rewrite/analysis/refinement.h"

#include "rewrite/analysis/alteration.h"
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/guard_text.h"

enum { MAX_TESTED_RANK = 64 };

typedef struct Refinements {
    Vec(Refinement) all; /* of a frame, outer ones first */
} Refinements;

Value tested_number(Dtypes class)
{
    Value value = value_of_kind(K_NUMPY_SCALAR | (class & DT_WEAK_INT ? K_INT : 0) |
                                (class & DT_WEAK_FLOAT ? K_FLOAT : 0));

    value.dtypes = class;
    return value;
}

Value tested_array(Arena *arena, int rank, Dtypes dtypes)
{
    Value value = value_of_kind(K_ARRAY);

    value.dtypes = dtypes;
    value.shape = rank ? shape_make(arena, rank, NULL) : (Shape){.has_axes = true};
    return value;
}

static Assumption *assumption_about(Refinement *self, const Node *reference)
{
    vec_each(known, self->assumptions)
        if (node_equal(tree_of(reference), known->reference, reference))
            return known;
    vec_push(arena_of(reference), &self->assumptions,
             (Assumption){reference, value_of_kind(K_ARRAY), NULL});
    return &self->assumptions.items[self->assumptions.count - 1];
}

static Dtypes dtype_at(const Node *node)
{
    const char *name = node ? qualified_name(node) : NULL;
    Dtypes dtype = name && strchr(name, '.') ? dtype_named(strrchr(name, '.') + 1) : 0;

    return dtype ? dtype : DT_ANY;
}

static void read_helper_call(Refinement *self, const Node *call)
{
    GuardHelper helper = guard_helper_named_by(call->kids[0]);
    const Node *ndim = call_argument(call, -1, "ndim");
    Dtypes kind = dtype_at(call_argument(call, -1, "kind"));
    int64_t rank = 0;

    if (call_has_splat(call) ||
        (ndim && (!node_integer(tree_of(call), ndim, &rank) || rank < 0 || rank > MAX_TESTED_RANK)))
        return;
    for (int i = 1; i <= call_positional_count(call); i++) {
        if (helper == GUARD_PLAIN)
            assumption_about(self, call->kids[i])->value =
                tested_array(arena_of(call), (int)rank, dtype_at(call_argument(call, -1, "dtype")));
        else if (helper == GUARD_NUMBER)
            assumption_about(self, call->kids[i])->value =
                tested_number(kind == DT_ANY       ? TESTED_REAL
                              : kind == DT_FLOAT64 ? TESTED_FLOAT
                                                   : TESTED_INT);
        else if (helper == GUARD_WRITABLE && i == 1)
            assumption_about(self, call->kids[i])->value.writable = YES;
    }
}

static const Node *owner_of(const Node *attribute, const char *name)
{
    return node_is(attribute, N_ATTRIBUTE) && text_equal(attribute->name, name) ? attribute->kids[0]
                                                                                : NULL;
}

/* A guard asks an array for its shape or flags only once it knows that it is a plain one. */
static void read_test(Refinement *self, const Node *test)
{
    const Node *ordered = owner_of(owner_of(test, "c_contiguous"), "flags");

    if (test->kind == N_LOGICAL && test->op == OP_AND) {
        read_test(self, test->kids[0]);
        read_test(self, test->kids[1]);
        return;
    }
    vec_push(arena_of(test), &self->tests, (Node *)test);
    if (test->kind == N_CALL) {
        read_helper_call(self, test);
    } else if (ordered) {
        Value *value = &assumption_about(self, ordered)->value;
        value->row_order = value->contiguous = YES;
    } else if (test->kind == N_COMPARE && test->op == OP_EQUAL && test->count == 2 &&
               owner_of(test->kids[0], "shape") && owner_of(test->kids[1], "shape")) {
        assumption_about(self, test->kids[0]->kids[0])->shaped_as = test->kids[1]->kids[0];
    }
}

static const Refinements *refinements_of(Scope *frame)
{
    const Module *module = frame->module;

    if (frame->refinements)
        return frame->refinements;
    frame->refinements = arena_one(module->arena, Refinements);
    if (!module_test(module, has_guards))
        return frame->refinements;
    each_node(node, module->tree, frame->node) {
        if (frame_of(node) != frame || !is_guard(node))
            continue;
        const Node *fast = node->kids[node->kind == N_IF ? BODY : 0];
        Refinement found = {.first = fast, .last = fast};
        if (node->kind == N_IF)
            found = (Refinement){.first = fast->kids[0], .last = fast->kids[fast->count - 1]};
        read_test(&found, node->kids[node->kind == N_IF ? HEAD : 1]);
        vec_push(module->arena, &frame->refinements->all, found);
    }
    return frame->refinements;
}

static bool covers(const Refinement *self, const Node *node)
{
    return node->id >= self->first->id && node->id <= self->last->last_id;
}

/* Whether a global, an attribute or an item stays the same object while the guarded code runs. */
static bool is_stable(const Refinement *self, const Node *reference)
{
    const Tree *tree = tree_of(reference);

    for (uint32_t id = self->first->id; id <= self->last->last_id; id++) {
        const Node *node = tree->nodes.items[id];
        /* A guarded expression's calls run after their arguments have been read. */
        if (!node_is_statement(self->first) && node->kind == N_CALL &&
            ((node_contains(node, reference) && node->scope == reference->scope) ||
             row_of(node)->id == NP_VECTORIZE))
            continue;
        if (node->kind == N_YIELD || (node->kind == N_CALL && !callee_of(node)->api))
            return false;
        bool changes_list = node->kind == N_CALL && (callee_of(node)->effects & WRITES);
        if (!(node->flags & IS_STORE) && !changes_list)
            continue;
        each_node(part, tree, reference)
            if (part->kind == N_SUBSCRIPT
                    ? node->kind == N_SUBSCRIPT || changes_list
                    : part->kind == node->kind && text_equal(part->name, node->name))
                return false;
    }
    return true;
}

static Truth either(Truth a, Truth b)
{
    return a == MAYBE ? b : a;
}

static Value value_on_entry(const Inference *inference, const Refinement *self,
                            const Assumption *assumption, Value known)
{
    Value value = assumption->value;

    if (surely(known, K_NUMERIC) && (known.kinds & value.kinds) && (known.dtypes & value.dtypes)) {
        value.kinds &= known.kinds;
        value.dtypes &= known.dtypes;
        value.number = known.number;
        value.memory = known.memory;
        value.writable = either(value.writable, known.writable);
        value.row_order = either(value.row_order, known.row_order);
        value.contiguous = either(value.contiguous, known.contiguous);
        if (!value.shape.ranked || shape_has_rank(known.shape, value.shape.rank))
            value.shape = known.shape.ranked || known.shape.has_axes ? known.shape : value.shape;
    }
    if (assumption->shaped_as) {
        Inference before = *inference;
        before.before = step_of(self->first);
        Value other = infer(&before, assumption->shaped_as);
        /* In the test of a guarded expression, it is not yet known for an array. */
        vec_each(its, self->assumptions)
            if (!node_is_statement(self->first) && !its->shaped_as &&
                node_equal(tree_of(self->first), its->reference, assumption->shaped_as))
                other = value_on_entry(inference, self, its, other);
        if (!other.kinds)
            return other;
        if (surely(other, K_ARRAY))
            value.shape = other.shape;
    }
    return value_rename(inference->arena, value, atom_of((uintptr_t)assumption, 1));
}

static Value narrowed(const Inference *inference, const Refinement *self,
                      const Assumption *assumption, const Node *reference, Value known)
{
    const Symbol *symbol = local_symbol(reference);

    if (inference->before == step_of(self->first) && node_is_statement(self->first))
        return value_on_entry(inference, self, assumption, known);
    if (assumption->value.kinds == K_ARRAY &&
        may_be_altered_since(self->first, reference, inference->before))
        return known;
    if (!symbol || symbol->rebound_elsewhere)
        return is_stable(self, reference) ? value_on_entry(inference, self, assumption, known)
                                          : known;
    NodeList bindings =
        inference->before ? bindings_before(inference->before, symbol) : bindings_of(reference);
    Value inside = {0}, outside = {0};
    size_t rebound = 0;
    vec_each(binding, bindings) {
        Value *side = covers(self, *binding) ? &inside : &outside;
        *side = value_join(inference->arena, *side, inferred_value(inference->analysis, *binding));
        rebound += side == &inside;
    }
    if (!rebound)
        return value_on_entry(inference, self, assumption, known);
    if (rebound == bindings.count)
        return known;
    return value_join(inference->arena, inside,
                      value_on_entry(inference, self, assumption, outside));
}

static Value refined_by(const Inference *inference, const Refinement *self, const Node *reference,
                        Value known)
{
    const Node *place =
        inference->before && node_is_statement(self->first) ? inference->before->owner : reference;

    if (place && frame_of(place) == frame_of(self->first) && covers(self, place))
        vec_each(assumption, self->assumptions)
            if (node_equal(tree_of(reference), assumption->reference, reference))
                return narrowed(inference, self, assumption, reference, known);
    return known;
}

Value refined_value(const Inference *inference, const Refinement *assumed, const Node *reference,
                    Value known)
{
    const Node *place = inference->before ? inference->before->owner : reference;

    if (place)
        vec_each(guard, refinements_of(frame_of(place))->all)
            known = refined_by(inference, guard, reference, known);
    return assumed ? refined_by(inference, assumed, reference, known) : known;
}

const Refinement *guard_around(const Node *node)
{
    const Refinement *innermost = NULL;

    vec_each(guard, refinements_of(frame_of(node))->all)
        if (covers(guard, node))
            innermost = guard;
    return innermost;
}

bool is_behind_guard(const Node *node)
{
    return guard_around(node) != NULL;
}

static GuardHelper helper_called_by(const Node *test)
{
    return test->kind == N_CALL ? guard_helper_named_by(test->kids[0]) : GUARD_NONE;
}

bool has_tested_traps(const Refinement *self)
{
    vec_each(test, self->tests)
        if (helper_called_by(*test) == GUARD_PLAIN || helper_called_by(*test) == GUARD_LENIENT)
            return true;
    return false;
}

static bool tests_apart(const Node *test, const Node *written, const Node *other)
{
    const Node *others =
        helper_called_by(test) == GUARD_WRITABLE ? call_argument(test, -1, "apart_from") : NULL;

    if (node_is(others, N_LIST) && node_equal(tree_of(test), test->kids[1], written))
        each_child(listed, others, 0)
            if (node_equal(tree_of(test), listed, other))
                return true;
    return false;
}

bool has_tested_apart(const Refinement *self, const Node *a, const Node *b)
{
    vec_each(test, self->tests)
        if (tests_apart(*test, a, b) || tests_apart(*test, b, a))
            return true;
    return false;
}
