/* Runs a step on the groups: bindings, stores and the other statements. */
#include "rewrite/analysis/transfer.h"

#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/project.h"
#include "rewrite/analysis/value_analysis.h"

uint32_t extra_slot(const Scope *frame, uint32_t which)
{
    return (uint32_t)frame->variables.count + which;
}

/* The mention, in code that runs at some other time, that does this with the variable's array. */
static const Node *captured_for(const Symbol *symbol, Use use)
{
    if (symbol->captured)
        vec_each(mention, symbol->mentions)
            if ((*mention)->scope != symbol->scope && use_of(*mention) == use)
                return *mention;
    return NULL;
}

static const Node *exposure_of(const Transfer *self, const Symbol *symbol)
{
    bool reachable = self->frame->dynamic || symbol->rebound_elsewhere ||
                     symbol->scope->node->kind == N_CLASS ||
                     ((self->summary || symbol->scope != self->frame) && symbol->captured);

    if (reachable || (!self->summary &&
                      (is_set_meanwhile((Symbol *)symbol) || is_read_meanwhile((Symbol *)symbol))))
        return symbol->mentions.count ? symbol->mentions.items[0] : self->frame->node;
    return captured_for(symbol, USE_KEEPS);
}

void transfer_renew(Transfer *self, const Symbol *symbol)
{
    if (!self->summary)
        groups_isolate(self->groups, symbol->slot);
    groups_expose(self->groups, sources_of_slot(symbol->slot), exposure_of(self, symbol));
}

void transfer_write(Transfer *self, Sources sources)
{
    Sources question = sources_of_slot(extra_slot(self->frame, SLOT_QUESTION));

    self->effects |= sources.count || sources.outside ? WRITES : 0;
    if (self->summary) {
        for (uint32_t i = 0; i < sources.count; i++)
            self->summary->written[sources.slots[i]] = true;
        self->summary->writes_outside |= sources.outside != NULL;
    }
    if (!self->asked)
        return;
    self->hit = self->hit || sources_may_share(self, sources, question);
    /* To the functions that capture them, this frame's variables are outside. */
    if (node_is(sources.outside, N_CALL) || node_is(sources.outside, N_MODULE))
        vec_each(symbol, self->frame->variables)
            self->hit |= groups_together(self->groups, (*symbol)->slot, question.slots[0]) &&
                         captured_for(*symbol, USE_WRITES);
}

void transfer_unknown_code(Transfer *self)
{
    self->effects |= ANYTHING | DRAWS | EMITS | REBINDS;
    transfer_write(self, (Sources){.outside = self->frame->module->tree->root});
}

void transfer_collect(Transfer *self, Sources holder, Sources held, const Node *cause)
{
    held.outside = held.outside ? cause : NULL;
    held.origins = 0;
    for (uint32_t i = 0; i < holder.count; i++)
        groups_add(self->groups, holder.slots[i], held);
    if (holder.outside)
        groups_expose(self->groups, held, cause);
}

void transfer_rely(Transfer *self, Premise premise, Sources involved)
{
    if (!self->summary)
        return;
    /* What the statement binds may be the very thing in question. */
    Sources derived = {0};
    vec_each(binding, self->step->bindings)
        derived = sources_union(self->groups, derived, sources_of_slot((*binding)->symbol->slot));
    if (node_is(self->step->owner, N_RETURN))
        derived = sources_union(self->groups, derived,
                                sources_of_slot(extra_slot(self->frame, SLOT_RESULT)));
    vec_push(self->frame->module->arena, &self->summary->reliances,
             (Reliance){premise, sources_union(self->groups, involved, derived), derived});
}

static void store_item(Transfer *self, const Node *target, Sources value)
{
    const Node *base = target->kids[0];
    Sources holder = transfer_expression(self, base);

    each_child(index, target, 1)
        transfer_expression(self, index);
    transfer_write(self, holder);
    if (value_of(base).class)
        transfer_unknown_code(self);
    if (store_copies(target) || (!value.count && !value.outside))
        return;
    Value container = value_of(base);
    if ((container.kinds & K_HOLDER) || value_has_dtype(container, DT_NUMERIC) == NO)
        transfer_collect(self, holder, value, target);
    else
        transfer_rely(self, (Premise){base, K_ARRAY | K_NUMPY_SCALAR}, value);
}

static void store_attribute(Transfer *self, const Node *target, Sources value)
{
    Sources owner = transfer_expression(self, target->kids[0]);

    self->effects |= REBINDS;
    groups_expose(self->groups, value, target);
    if (member_traits(target->name) & (MEMBER_VIEWS | MEMBER_ALTERS))
        transfer_write(self, owner);
}

static void bind_name(Transfer *self, const Node *name, Sources sources)
{
    uint32_t scratch = extra_slot(self->frame, SLOT_SCRATCH + MAX_ITEMS);

    if (!local_symbol(name)) {
        self->effects |= REBINDS;
        groups_expose(self->groups, sources, name);
        return;
    }
    groups_add(self->groups, scratch, sources);
    transfer_renew(self, name->symbol);
    groups_merge(self->groups, name->symbol->slot, scratch);
    groups_isolate(self->groups, scratch);
}

void transfer_bind(Transfer *self, const Node *target, Sources sources)
{
    if (target->kind == N_NAME) {
        bind_name(self, target,
                  surely(value_of(target), K_SCALAR | K_INERT) ? (Sources){0} : sources);
    } else if (target->kind == N_SUBSCRIPT) {
        store_item(self, target, sources);
    } else if (target->kind == N_ATTRIBUTE) {
        store_attribute(self, target, sources);
    } else {
        /* Binding the first name may take it out of the group that the others need. */
        uint32_t anchor = extra_slot(self->frame, SLOT_SCRATCH + MAX_ITEMS - 1);
        bool outermost = !(target->parent->flags & IS_STORE);
        groups_add(self->groups, anchor, sources);
        each_child(item, target, 0)
            transfer_bind(self, item, sources_of_slot(anchor));
        if (outermost)
            groups_isolate(self->groups, anchor);
    }
}

static bool has_starred(const Node *display)
{
    each_child(item, display, 0)
        if (item->kind == N_STARRED)
            return true;
    return false;
}

/* Whether each target gets a value that has nothing to do with the others'. */
static bool unpacks_apart(const Node *value, const Node *targets)
{
    if (targets->kind != N_TUPLE || targets->count >= MAX_ITEMS - 1 || has_starred(targets))
        return false;
    if (value->kind == N_TUPLE)
        return value->count == targets->count && !has_starred(value);
    if (value->kind != N_CALL)
        return false;
    const Node *function = sure_invocation(value).function;
    if (function)
        return summary_items_are_apart(summary_of(scope_inside(function)), function,
                                       targets->count);
    return (calls(value, NP_MESHGRID) || calls(value, NP_NONZERO) || calls(value, NP_WHERE)) &&
           !(callee_of(value)->effects & SHARES) && surely(value_of(value), K_TUPLE | K_LIST);
}

static void assign(Transfer *self, const Node *statement)
{
    const Node *value = statement->kids[0], *targets = statement->kids[1];
    uint32_t scratch = extra_slot(self->frame, SLOT_SCRATCH), count = 1;

    if (statement->count == 2 && unpacks_apart(value, targets)) {
        count = targets->count;
        for (uint32_t i = 0; i < count; i++)
            groups_add(self->groups, scratch + i,
                       value->kind == N_TUPLE ? transfer_expression(self, value->kids[i])
                                              : transfer_item(self, value, (int)i));
        for (uint32_t i = 0; i < count; i++)
            transfer_bind(self, targets->kids[i], sources_of_slot(scratch + i));
    } else {
        Sources sources = transfer_expression(self, value);
        if (targets->kind == N_TUPLE || targets->kind == N_LIST)
            sources = element_sources(value, sources);
        if (statement->count == 2) {
            transfer_bind(self, targets, sources);
            return;
        }
        groups_add(self->groups, scratch, sources);
        each_child(target, statement, 1)
            transfer_bind(self, target, sources_of_slot(scratch));
    }
    for (uint32_t i = 0; i < count; i++)
        groups_isolate(self->groups, scratch + i);
}

static void update(Transfer *self, const Node *statement)
{
    const Node *target = statement->kids[1];
    Sources value = transfer_expression(self, statement->kids[0]);
    Sources old = transfer_expression(self, target->kind == N_SUBSCRIPT ? target->kids[0] : target);
    Value before = inferred_before(general_values(self->frame), target, statement->step);

    if (target->kind == N_SUBSCRIPT)
        each_child(index, target, 1)
            transfer_expression(self, index);
    else if (!local_symbol(target))
        self->effects |= REBINDS;
    if (target->kind == N_SUBSCRIPT || !surely(before, K_SCALAR | K_INERT))
        transfer_write(self, old);
    if (before.class)
        transfer_unknown_code(self);
    bool extends = (before.kinds & K_HOLDER) ||
                   ((before.kinds & K_UNKNOWN) && (value_of(statement->kids[0]).kinds & K_HOLDER));
    if (extends)
        transfer_collect(self, old, value, statement);
    else if (target->kind == N_NAME && before.kinds != K_ARRAY && (value.count || value.outside))
        rely_on_operand(self, target, value);
}

static void give_back(Transfer *self, const Node *statement)
{
    const Node *value = statement->count ? statement->kids[0] : NULL;
    bool spelled = node_is(value, N_TUPLE) && value->count <= MAX_ITEMS && !has_starred(value);
    Summary *summary = self->summary;

    if (summary)
        summary->items = spelled && (summary->items == 0 || summary->items == (int)value->count)
                             ? (int)value->count
                             : -1;
    for (uint32_t i = 0; value && i < (spelled ? value->count : 1); i++) {
        Sources sources = transfer_expression(self, spelled ? value->kids[i] : value);
        groups_add(self->groups, extra_slot(self->frame, spelled ? SLOT_ITEMS + i : SLOT_RESULT),
                   sources);
    }
}

static void define(Transfer *self, const Node *definition)
{
    each_node(node, tree_of(definition), definition)
        if (!(node->flags & IS_STORE) && local_symbol(node) && frame_of(node) == self->frame)
            groups_expose(self->groups, sources_of_slot(node->symbol->slot), definition);
    if (definition->kind == N_CLASS || definition->kids[DECORATORS])
        transfer_unknown_code(self);
    transfer_bind(self, definition->kids[TARGET], (Sources){.outside = definition});
}

uint32_t loop_slot(const Node *loop)
{
    uint32_t number = loop->step->for_number;

    if (number >= OWN_LOOP_SLOTS)
        number = OWN_LOOP_SLOTS + for_depth_of(loop) - 1;
    return extra_slot(frame_of(loop), SLOT_LOOPS + number);
}

static void iterate(Transfer *self, const Step *step, const Node *loop)
{
    const Node *iterable = loop->kids[HEAD];
    uint32_t slot = loop_slot(loop);

    if (step == loop->step) {
        Sources sources = transfer_expression(self, iterable);
        if (!self->summary)
            groups_isolate(self->groups, slot);
        groups_add(self->groups, slot, sources);
    } else if (step->parts.count) {
        transfer_bind(self, loop->kids[TARGET], element_sources(iterable, sources_of_slot(slot)));
    } else if (step == loop->step->head && may_run_code(iterable)) {
        /* A generator runs between the passes. */
        transfer_unknown_code(self);
    }
}

static void run_part(Transfer *self, const Step *step, const Node *part)
{
    switch (part->kind) {
    case N_ASSIGN:
        assign(self, part);
        return;
    case N_UPDATE:
        update(self, part);
        return;
    case N_RETURN:
        give_back(self, part);
        return;
    case N_FUNCTION:
    case N_CLASS:
        define(self, part);
        return;
    case N_DELETE:
        transfer_bind(self, part->kids[0], (Sources){0});
        return;
    case N_GLOBAL:
    case N_NONLOCAL:
    case N_DECLARE:
    case N_IMPORT:
        break;
    case N_ITEM:
        /* Whatever a manager was given, it may give to `as`. */
        groups_expose(self->groups, transfer_expression(self, part->kids[0]), part);
        if (!calls(part->kids[0], NP_ERRSTATE))
            transfer_unknown_code(self);
        break;
    default: {
        Sources sources = transfer_expression(self, part);
        if (part->kind == N_RAISE || part->kind == N_ASSERT || node_is(step->owner, N_MATCH))
            groups_expose(self->groups, sources, part);
    }
    }
    vec_each(binding, step->bindings)
        if ((*binding)->scope->node->kind != N_COMPREHENSION &&
            (*binding)->parent->kind != N_WALRUS)
            bind_name(self, *binding, (Sources){.outside = part});
}

void transfer_step(Transfer *self, const Step *step)
{
    self->step = step;
    if (node_is(step->owner, N_FOR)) {
        iterate(self, step, step->owner);
    } else if (step->owner) {
        vec_each(part, step->parts)
            run_part(self, step, *part);
    } else if (step == self->frame->flow->entry) {
        vec_each(symbol, self->frame->variables)
            transfer_renew(self, *symbol);
        if (!self->summary)
            vec_each(parameter, step->bindings)
                transfer_bind(self, *parameter, sources_from(self->frame, (*parameter)->parent));
    }
}
