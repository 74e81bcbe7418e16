/* Finds the groups before every step, by iterating to a fixed point, and answers from them. */
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/project.h"
#include "rewrite/analysis/transfer.h"
#include "rewrite/analysis/value_analysis.h"

/* Steps times slots: about 400 MB. */
enum { MAX_CELLS = 25 * 1000 * 1000 };

typedef struct Sharing {
    Groups *before; /* by step; without slots where no path leads */
} Sharing;

/* Spreads `before[0]`, which is that of step `first`, over `count` steps from there. */
static void spread(Arena *arena, Scope *frame, Groups *before, uint32_t first, uint32_t count)
{
    bool *pending = arena_array(arena, bool, count);
    Groups work = groups_new(arena, before->count);

    pending[0] = true;
    for (uint32_t at = 0; at < count;) {
        if (!pending[at]) {
            at++;
            continue;
        }
        const Step *step = frame->flow->steps.items[first + at];
        pending[at] = false;
        for (uint32_t slot = 0; slot < work.count; slot++)
            work.slots[slot] = before[at].slots[slot];
        transfer_step(&(Transfer){.frame = frame, .groups = work}, step);
        /* A later cell may have made an alias before this one is run again. */
        if (step->opens_cell)
            (void)groups_join(work, frame->summary->groups);
        vec_each(next, step->next) {
            if ((*next)->id <= first || (*next)->id >= first + count)
                continue;
            uint32_t place = (*next)->id - first;
            if (!before[place].slots)
                before[place] = groups_copy(arena, work);
            else if (!groups_join(before[place], work))
                continue;
            pending[place] = true;
            at = place < at ? place : at;
        }
    }
}

bool is_too_large(Scope *frame)
{
    size_t slots = frame->variables.count + SLOT_LOOPS,
           nodes = frame->node->last_id - frame->node->id;

    /* No node makes so many steps, and most frames are spared their flow graph. */
    return (8 * nodes + 8) * slots > MAX_CELLS && flow_of(frame)->steps.count * slots > MAX_CELLS;
}

/* A step that no path reaches gets groups in which everything is outside. */
static Groups groups_before(Arena *arena, const Step *step)
{
    Scope *frame = step->frame;
    uint32_t slots = summary_of(frame)->groups.count;

    if (!frame->sharing) {
        Arena *lasting = frame->module->arena;
        frame->sharing = arena_one(lasting, Sharing);
        frame->sharing->before = arena_array(lasting, Groups, frame->flow->steps.count);
        frame->sharing->before[0] = groups_new(lasting, slots);
        spread(lasting, frame, frame->sharing->before, 0, (uint32_t)frame->flow->steps.count);
    }
    if (frame->sharing->before[step->id].slots)
        return groups_copy(arena, frame->sharing->before[step->id]);
    Groups lost = groups_new(arena, slots);
    for (uint32_t slot = 0; slot < slots; slot++)
        lost.slots[slot].outside = frame->node;
    return lost;
}

static Groups groups_if_renewed(Arena *arena, const Step *step, const Symbol *symbol,
                                const Symbol *partner, const Node *loop)
{
    Scope *frame = step->frame;
    const Step *first = step_of(loop);
    uint32_t count = first->after->id - first->id, place = step->id - first->id;
    Groups *before = arena_array(arena, Groups, count);

    *before = groups_before(arena, first);
    transfer_renew(&(Transfer){.frame = frame, .groups = *before}, symbol);
    if (partner)
        transfer_renew(&(Transfer){.frame = frame, .groups = *before}, partner);
    spread(arena, frame, before, first->id, count);
    return place < count && before[place].slots ? before[place] : groups_before(arena, step);
}

Holder holder_of(const Step *step, const Symbol *symbol, const Node *renewed_at,
                 const Symbol *ignored)
{
    Arena *scratch = arena_new();
    Scope *frame = step->frame;
    Groups groups = renewed_at ? groups_if_renewed(scratch, step, symbol, ignored, renewed_at)
                               : groups_before(scratch, step);
    Holder holder = {.outside = groups.slots[symbol->slot].outside};
    /* Its user may look at any of a notebook's variables, in a cell that is yet to be written. */
    bool all_live = frame->module->has_cells && !frame->parent;

    vec_each(other, frame->variables)
        if (*other != symbol && *other != ignored && (*other)->scope == frame &&
            groups_together(groups, symbol->slot, (*other)->slot) &&
            (all_live || is_live_before(step, *other)))
            holder.alias = *other;
    for (Node *at = step->owner; at && at != frame->node && !holder.loop; at = at->parent)
        if (at->kind == N_FOR && step_is_in_loop(step, at) &&
            groups_together(groups, symbol->slot, loop_slot(at)))
            holder.loop = at;
    arena_free(scratch);
    return holder;
}

PremiseList premises_about(const Symbol *symbol)
{
    Scope *frame = symbol->scope->frame;
    const Summary *summary = summary_of(frame);
    PremiseList found = {0};

    vec_each(reliance, summary->reliances)
        for (uint32_t i = 0; i < reliance->involved.count; i++)
            if (groups_together(summary->groups, symbol->slot, reliance->involved.slots[i])) {
                vec_push(frame->module->arena, &found, reliance->premise);
                break;
            }
    return found;
}

Transfer transfer_at(Arena *scratch, const Step *step)
{
    return (Transfer){.frame = step->frame, .step = step, .groups = groups_before(scratch, step)};
}

bool is_doubtful(const Transfer *self, Sources sources, const Node *expression)
{
    const Summary *summary = summary_of(self->frame);

    vec_each(reliance, summary->reliances)
        if (node_contains(expression, reliance->premise.node) ||
            groups_meet(summary->groups, reliance->derived, sources))
            return true;
    return false;
}

/* Whether code that a premise rules out could have got hold of it. */
static bool may_be_reached(const Transfer *self, Sources sources, const Node *expression)
{
    const Summary *summary = summary_of(self->frame);

    vec_each(reliance, summary->reliances)
        if (groups_meet(summary->groups, reliance->involved, sources))
            return true;
    return groups_reach_outside(self->groups, sources) || is_doubtful(self, sources, expression);
}

bool may_share_memory(const Step *step, const Node *a, const Node *b)
{
    Arena *scratch = arena_new();
    Transfer transfer = transfer_at(scratch, step);
    Sources first = transfer_expression(&transfer, a), second = transfer_expression(&transfer, b);
    bool shared = sources_may_share(&transfer, first, second) ||
                  (is_doubtful(&transfer, first, a) && may_be_reached(&transfer, second, b)) ||
                  (is_doubtful(&transfer, second, b) && may_be_reached(&transfer, first, a));

    arena_free(scratch);
    return shared;
}

/* Everything that the expression reads, whether or not its result would share with it. */
static void ask_about(Transfer *transfer, const Node *expression)
{
    uint32_t question = extra_slot(transfer->frame, SLOT_QUESTION);

    each_node(node, tree_of(expression), expression)
        if (node->kind == N_NAME && !qualified_name(node) && node->scope == expression->scope &&
            !(node->parent->kind == N_CALL && node == node->parent->kids[0]))
            groups_add(transfer->groups, question, transfer_expression(transfer, node));
    transfer->asked = true;
}

bool may_write(const Step *step, const Node *expression)
{
    Arena *scratch = arena_new();
    Transfer transfer = transfer_at(scratch, step);

    ask_about(&transfer, expression);
    transfer_step(&transfer, step);
    arena_free(scratch);
    return transfer.hit;
}

static bool is_of_unknown_type(const Node *node)
{
    Value value = value_of(node);

    return (value.kinds & (K_UNKNOWN | K_OTHER)) && !value.class && !qualified_name(node);
}

/* Whether the node's operands choose code that it runs. A summary takes them for arrays. */
static bool dispatches(const Node *node)
{
    const Node *function = node->kind == N_CALL ? sure_invocation(node).function : NULL;

    if (function)
        return summary_of(scope_inside(function))->passed_on.count;
    return node->kind == N_BINARY || node->kind == N_UNARY || node->kind == N_UPDATE ||
           node->kind == N_SUBSCRIPT || (node->kind == N_COMPARE && node->op < OP_IS);
}

bool is_rebindable(const Node *expression)
{
    each_node(node, tree_of(expression), expression)
        if (!qualified_name(node) &&
            (node->kind == N_ATTRIBUTE
                 ? !is_array_attribute(node) &&
                       !(node->parent->kind == N_CALL && node == node->parent->kids[0])
                 : node->symbol &&
                       (node->symbol->rebound_elsewhere || is_set_by_others(node->symbol))))
            return true;
    return false;
}

static void add_unknown_operands(Transfer *transfer, const Node *node, bool is_exposed,
                                 NodeList *found)
{
    bool is_property = node->kind == N_ATTRIBUTE && is_of_unknown_type(node->kids[0]) &&
                       !(node->parent->kind == N_CALL && node == node->parent->kids[0]);
    NodeList unknown = {0};

    if (!is_property && !dispatches(node))
        return;
    transfer->hit = is_exposed;
    each_child(operand, node, node->kind == N_CALL) {
        const Node *value = operand->kind == N_KEYWORD ? operand->kids[0] : operand;
        transfer_write(transfer, transfer_expression(transfer, value));
        if (is_of_unknown_type(value) && value->kind != N_SLICE)
            vec_push(arena_of(node), &unknown,
                     (Node *)(is_property && !is_array_attribute(node) ? node : value));
    }
    for (size_t i = 0; transfer->hit && i < unknown.count; i++)
        vec_push(arena_of(node), found, unknown.items[i]);
}

NodeList unknown_operands(const Step *step, const Node *expression)
{
    Arena *scratch = arena_new();
    Transfer transfer = transfer_at(scratch, step);
    NodeList found = {0};

    ask_about(&transfer, expression);
    transfer_unknown_code(&transfer);
    bool is_exposed = transfer.hit || is_rebindable(expression);
    vec_each(part, step->parts)
        each_node(node, tree_of(*part), *part)
            if (frame_of(node) == step->frame)
                add_unknown_operands(&transfer, node, is_exposed, &found);
    arena_free(scratch);
    return found;
}

unsigned effects_of(const Node *expression)
{
    Arena *scratch = arena_new();
    Transfer transfer = transfer_at(scratch, step_of(expression));

    transfer_expression(&transfer, expression);
    arena_free(scratch);
    return transfer.effects;
}

unsigned effects_of_step(const Step *step)
{
    Arena *scratch = arena_new();
    Transfer transfer = transfer_at(scratch, step);

    transfer_step(&transfer, step);
    arena_free(scratch);
    return transfer.effects;
}

static bool step_contains(const Step *step, const Node *node)
{
    vec_each(part, step->parts)
        if (node_contains(*part, node))
            return true;
    return false;
}

static bool calls_rebinding_code(const Step *step)
{
    bool is_store = node_is(step->owner, N_ASSIGN) || node_is(step->owner, N_UPDATE);

    return (is_store ? effects_of(step->owner->kids[0]) : effects_of_step(step)) & REBINDS;
}

static bool may_be_property(const Node *attribute)
{
    Module *module = attribute->scope->module;

    return map_get(&module->functions, attribute->name) ||
           is_property_elsewhere(module, attribute->name);
}

static bool may_set_attribute(const Step *step, const Node *attribute)
{
    Module *module = step->frame->module;
    bool set_elsewhere = !is_plain_field(attribute);

    vec_each(store, module->attribute_stores) {
        if (!text_equal((*store)->name, attribute->name))
            continue;
        if (step_contains(step, *store))
            return true;
        const Node *function = frame_of(*store)->node;
        set_elsewhere |=
            function->kind != N_MODULE && frame_of(*store) != step->frame &&
            !(function->kind == N_FUNCTION && text_equal(function->kids[TARGET]->name, "__init__"));
    }
    /* An object whose attribute this file never sets is run by code that cannot be seen. */
    bool ours = false;
    vec_each(store, module->attribute_stores)
        ours |= text_equal((*store)->name, attribute->name);
    if (!ours || map_get(&module->functions, attribute->name)) {
        /* A property may be worked out from anything that the object holds. */
        const Node *owner = attribute->kids[0];
        return calls_rebinding_code(step) ||
               (!qualified_name(owner) && may_write(step, owner) && may_be_property(attribute));
    }
    return set_elsewhere && calls_rebinding_code(step);
}

static bool may_rebind_name(const Step *step, const Node *name)
{
    Symbol *symbol = name->symbol;

    vec_each(binding, symbol->bindings)
        if (step_contains(step, *binding) && frame_of(*binding) == step->frame)
            return true;
    return (symbol->rebound_elsewhere || is_set_by_others(symbol)) && calls_rebinding_code(step);
}

bool is_array_attribute(const Node *attribute)
{
    const Module *module = attribute->scope->module;

    if (!(member_traits(attribute->name) & (MEMBER_DESCRIBES | MEMBER_TRANSPOSES | MEMBER_PART)))
        return false;
    if (surely(value_of(attribute->kids[0]), K_NUMERIC))
        return true;
    /* `self.size` is the author's own. */
    vec_each(store, module->attribute_stores)
        if (node_equal(module->tree, *store, attribute))
            return false;
    return !text_equal(attribute->kids[0]->name, "self");
}

bool may_rebind(const Step *step, const Node *expression)
{
    each_node(node, tree_of(expression), expression) {
        if (node->kind == N_NAME && node->symbol && may_rebind_name(step, node))
            return true;
        bool is_method = node->parent->kind == N_CALL && node == node->parent->kids[0];
        if (node->kind == N_ATTRIBUTE && !is_method &&
            !text_starts_with(qualified_name(node), "numpy.") && !is_array_attribute(node) &&
            may_set_attribute(step, node))
            return true;
    }
    return false;
}

const Step *first_to_change(StepList steps, const Node *expression)
{
    vec_each(step, steps)
        if (may_rebind(*step, expression) || may_write(*step, expression))
            return *step;
    return NULL;
}
