#include "rewrite/analysis/refinement.h"

#include "rewrite/analysis/calls.h"

static bool covers(const Refinement *self, const Node *node)
{
    return node->id >= self->first->id && node->id <= self->last->last_id;
}

/* Whether a global or an attribute stays the same object while the guarded code runs. */
static bool is_stable(const Refinement *self, const Node *reference)
{
    const Tree *tree = tree_of(reference);

    for (uint32_t id = self->first->id; id <= self->last->last_id; id++) {
        const Node *node = tree->nodes.items[id];
        if (node->kind == N_YIELD || (node->kind == N_CALL && !callee_of(node)->api))
            return false;
        if (!(node->flags & IS_STORE) || node->kind == N_SUBSCRIPT)
            continue;
        each_node(part, tree, reference)
            if (part->kind == node->kind && text_equal(part->name, node->name))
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
        Inference before = {inference->arena, inference->analysis, step_of(self->first)};
        Value other = infer(&before, assumption->shaped_as);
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

    if (inference->before == step_of(self->first))
        return value_on_entry(inference, self, assumption, known);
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
    const Node *place = inference->before ? inference->before->owner : reference;

    if (place && covers(self, place))
        vec_each(assumption, self->assumptions)
            if (node_equal(tree_of(reference), assumption->reference, reference))
                return narrowed(inference, self, assumption, reference, known);
    return known;
}

Value refined_value(const Inference *inference, const Refinement *assumed, const Node *reference,
                    Value known)
{
    return assumed ? refined_by(inference, assumed, reference, known) : known;
}
