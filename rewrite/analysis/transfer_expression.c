/* Evaluates an expression for where its memory comes from, and for what it does on the way. */
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/transfer.h"
#include "rewrite/analysis/value_analysis.h"

static const Sources NEW = {0};

static Sources all_children(Transfer *self, const Node *node, uint32_t first)
{
    Sources all = NEW;

    each_child(child, node, first)
        all = sources_union(self->groups, all, transfer_expression(self, child));
    return all;
}

static Sources lost_track(Transfer *self, const Node *node, Sources given)
{
    transfer_write(self, given);
    groups_expose(self->groups, given, node);
    transfer_unknown_code(self);
    return (Sources){.outside = node};
}

static bool is_unchanged_parameter(const Node *node)
{
    const Symbol *symbol = local_symbol(node);

    return symbol && symbol->bindings.count == 1 &&
           symbol->bindings.items[0]->parent->kind == N_PARAMETER;
}

/* Arithmetic and copies of unknown values count as new. If such a value turns out to be a list,
 * its items are not new, so they are taken to come from outside. */
Sources element_sources(const Node *whole, Sources sources)
{
    if ((value_of(whole).kinds & K_UNKNOWN) && !is_unchanged_parameter(whole) && !sources.outside)
        sources.outside = whole;
    return sources;
}

static bool is_collected(const Node *node)
{
    return calls(node->parent, LIST_APPEND) && node != node->parent->kids[0];
}

static Sources subscript_sources(Transfer *self, const Node *node)
{
    const Node *base = node->kids[0];
    Sources sources = transfer_expression(self, base);
    bool sliced = false, gathered = false;

    each_child(index, node, 1) {
        transfer_expression(self, index);
        sliced |= index->kind == N_SLICE || index->kind == N_ELLIPSIS;
        gathered |= index->kind == N_LIST ||
                    (index->kind != N_SLICE && value_is_array(value_of(index)) == YES);
    }
    if (gathered && (sliced || surely(value_of(base), K_ARRAY)))
        return NEW;
    if (!sliced && is_collected(node) && value_is(value_of(node), K_SCALAR) == MAYBE) {
        transfer_rely(self, (Premise){node, K_SCALAR}, sources);
        return NEW;
    }
    return sliced || (node->flags & IS_TUPLE_INDEX) ? sources : element_sources(base, sources);
}

static bool is_property(const Node *function)
{
    return function->kids[DECORATORS] && function->kids[HEAD]->count == 1 &&
           text_ends_with(function->kids[DECORATORS]->kids[0]->name, "property");
}

/* Whether it may be one of this file's properties that does more than compute its value. */
static bool reading_has_effects(const Node *attribute)
{
    const NodeList *named = map_get(&attribute->scope->module->functions, attribute->name);

    if (!named || qualified_name(attribute) ||
        surely(value_of(attribute->kids[0]), ~(K_UNKNOWN | K_OTHER)))
        return false;
    vec_each(function, *named) {
        const Summary *summary =
            is_property(*function) ? summary_of(scope_inside(*function)) : NULL;
        if (summary && (!summary->finished || summary->effects || summary->writes_outside ||
                        summary_writes(summary, *function, 0)))
            return true;
    }
    return false;
}

static Sources attribute_sources(Transfer *self, const Node *node)
{
    Sources sources = transfer_expression(self, node->kids[0]);

    if (reading_has_effects(node))
        return lost_track(self, node, sources);
    if ((member_traits(node->name) & MEMBER_DESCRIBES) && !value_of(node->kids[0]).class)
        return NEW;
    if ((member_traits(node->name) & MEMBER_VIEWS) && !value_of(node->kids[0]).class)
        return sources;
    Sources field = self->summary ? (Sources){.outside = node} : sources_from(self->frame, node);
    /* Whatever is stored in a field is outside, whoever holds the object. */
    return field.origins ? field : sources_union(self->groups, field, sources);
}

static bool is_operation(const Node *node)
{
    return node->kind == N_BINARY || node->kind == N_UNARY ||
           (node->kind == N_COMPARE && node->op < OP_IN);
}

/* Another type's operator may hand back its operand, as the identity does, or a buffer of its own,
 * or keep the other operand. */
void rely_on_operand(Transfer *self, const Node *operand, Sources involved)
{
    if (!self->summary || !(value_of(operand).kinds & (K_UNKNOWN | K_OTHER)))
        return;
    if (!is_operation(operand))
        transfer_rely(self, (Premise){operand, K_NUMERIC}, involved);
    else if (involved.count)
        each_child(part, operand, 0)
            rely_on_operand(self, part, involved);
}

static Sources operator_sources(Transfer *self, const Node *node)
{
    Sources held = NEW, both = NEW;
    bool joins = node->op == OP_ADD || node->op == OP_MULTIPLY || node->op == OP_BIT_OR;

    each_child(operand, node, 0) {
        Sources sources = transfer_expression(self, operand);
        both = sources_union(self->groups, both, sources);
        if (joins && (value_of(operand).kinds & K_HOLDER))
            held = sources_union(self->groups, held, sources);
    }
    if (is_operation(node))
        each_child(operand, node, 0)
            rely_on_operand(self, operand, both);
    return held;
}

static bool may_not_be_array(const Callee *callee)
{
    return callee->receiver && text_equal(callee->owner, "array") &&
           !surely(value_of(callee->receiver), ~(K_UNKNOWN | K_OTHER));
}

/* A method that is named like a listed one, but that this file defines, or whose result is dropped.
 */
static bool is_foreign_method(const Node *call, const Callee *callee)
{
    if (!callee->receiver || surely(value_of(callee->receiver), ~(K_UNKNOWN | K_OTHER)))
        return false;
    if (map_get(&call->scope->module->functions, callee->name))
        return call->count > 1 || callee->api->id != NP_COPY;
    return call->parent->kind == N_EXPRESSION && !callee->effects && !callee->out;
}

static Sources api_sources(Transfer *self, const Node *call, const Callee *callee)
{
    Sources first = NEW, others = NEW, out = NEW;
    const Node *leader = callee->arguments.count ? callee->arguments.items[0] : NULL;
    unsigned effects = callee->effects;

    if (callee->receiver)
        first = transfer_expression(self, callee->receiver);
    each_child(argument, call, 1) {
        Sources sources = transfer_expression(self, argument);
        if (argument == leader)
            first = sources;
        else if (argument->kind == N_KEYWORD && argument->kids[0] == callee->out)
            out = sources;
        else
            others = sources_union(self->groups, others, sources);
    }
    Sources all = sources_union(self->groups, first, others);
    if (is_foreign_method(call, callee))
        return lost_track(self, call, sources_union(self->groups, all, out));
    if (may_not_be_array(callee))
        transfer_rely(self, (Premise){callee->receiver, K_ARRAY | K_NUMPY_SCALAR}, all);
    self->effects |= effects & (DRAWS | EMITS);
    if (effects & WRITES)
        transfer_write(self, leader && !(effects & DRAWS) ? first : all);
    if (callee->out)
        transfer_write(self, out);
    if (effects & COLLECTS)
        transfer_collect(self, first, others, call);
    if (effects & KEEPS) {
        groups_expose(self->groups, all, call);
        return (Sources){.outside = call};
    }
    /* A shallow copy, or an array of objects, still holds the same items. */
    Value result = value_of(call);
    bool shallow =
        callee->api->result == AS_CONVERSION && leader && (value_of(leader).kinds & K_HOLDER) &&
        (callee->receiver || result.dtypes == DT_OTHER || value_of(leader).kinds == K_CONTAINER);
    return (effects & SHARES) || shallow ? sources_union(self->groups, all, out) : out;
}

static Sources function_sources(Transfer *self, const Node *call, Invocation invocation, int item)
{
    const Node *function = invocation.function;
    const Summary *summary = summary_of(scope_inside(function));
    Node **given = invocation.given;
    Sources result = NEW, all = NEW, items = NEW, written = NEW;

    /* Nothing here can check a premise about another file. */
    if (!summary->finished ||
        summary->passed_on.count > (tree_of(function) == tree_of(call) ? MAX_PREMISES : 0))
        return lost_track(self, call, all_children(self, call, 0));
    for (uint32_t i = 0; i < function->kids[HEAD]->count; i++) {
        Sources sources =
            given[i] ? transfer_expression(self, given[i]) : (Sources){.outside = call};
        all = sources_union(self->groups, all, sources);
        if (given[i] && (value_of(given[i]).kinds & (K_LIST | K_CONTAINER)))
            items = sources_union(self->groups, items, sources);
        if (summary_writes(summary, function, i)) {
            transfer_write(self, sources);
            written = sources_union(self->groups, written, sources);
        }
        if (summary_keeps(summary, function, i))
            groups_expose(self->groups, sources, call);
        if (summary_returns(summary, function, i, item))
            result = sources_union(self->groups, result, sources);
    }
    /* The summary took `a + b`, `a += b` and `a.copy()` for arithmetic, which on lists they are
     * not. */
    if (items.count) {
        transfer_collect(self, written, items, call);
        result = sources_union(self->groups, result, items);
    }
    if (summary->writes_outside)
        transfer_write(self, (Sources){.outside = call});
    self->effects |= summary->effects;
    vec_each(premise, summary->passed_on)
        transfer_rely(self, *premise, all);
    if (summary_returns(summary, function, UINT32_MAX, item))
        result = sources_union(self->groups, (Sources){.outside = call}, result);
    return result;
}

Sources transfer_item(Transfer *self, const Node *call, int item)
{
    const Callee *callee = callee_of(call);
    Invocation invocation = sure_invocation(call);

    if (invocation.function)
        return function_sources(self, call, invocation, item);
    if (callee->api)
        return api_sources(self, call, callee);
    return lost_track(self, call, all_children(self, call, 0));
}

static Sources comprehension_sources(Transfer *self, const Node *node)
{
    Sources iterated = NEW;

    each_child(clause, node, 1) {
        if (clause->kind != N_CLAUSE) {
            transfer_expression(self, clause);
            continue;
        }
        Sources sources = transfer_expression(self, clause->kids[0]);
        if (may_run_code(clause->kids[0]))
            transfer_unknown_code(self);
        iterated = sources_union(self->groups, iterated, sources);
        transfer_bind(self, clause->kids[1], element_sources(clause->kids[0], sources));
    }
    Sources elements = transfer_expression(self, node->kids[0]);
    return node->flags & IS_LAZY ? sources_union(self->groups, elements, iterated) : elements;
}

static Sources lambda_sources(Transfer *self, const Node *node)
{
    each_child(parameter, node->kids[HEAD], 0)
        groups_expose(self->groups, all_children(self, parameter, 1), node);
    return NEW;
}

/* On an instance of one of the file's classes, each is a call of its method. */
static bool is_overloaded(const Node *node)
{
    if (node->kind == N_SUBSCRIPT)
        return value_of(node->kids[0]).class;
    if (is_operation(node))
        each_child(operand, node, 0)
            if (value_of(operand).class)
                return true;
    return false;
}

static Sources sources_by_kind(Transfer *self, const Node *node)
{
    if (is_overloaded(node))
        return lost_track(self, node, all_children(self, node, 0));
    switch (node->kind) {
    case N_NAME:
        if (local_symbol(node))
            return sources_of_slot(node->symbol->slot);
        return self->summary ? (Sources){.outside = node} : sources_from(self->frame, node);
    case N_SUBSCRIPT:
        return subscript_sources(self, node);
    case N_ATTRIBUTE:
        return attribute_sources(self, node);
    case N_CALL:
        return transfer_item(self, node, -1);
    case N_BINARY:
    case N_UNARY:
    case N_COMPARE:
    case N_NOT:
    case N_STRING:
        return operator_sources(self, node);
    case N_CHOICE:
        transfer_expression(self, node->kids[1]);
        return sources_union(self->groups, transfer_expression(self, node->kids[0]),
                             transfer_expression(self, node->kids[2]));
    case N_STARRED:
        return element_sources(node->kids[0], transfer_expression(self, node->kids[0]));
    case N_COMPREHENSION:
        return comprehension_sources(self, node);
    case N_LAMBDA:
        return lambda_sources(self, node);
    case N_WALRUS:
    case N_YIELD:
    case N_OPAQUE:
    case N_ITEM:
        return lost_track(self, node, all_children(self, node, 0));
    default:
        return all_children(self, node, 0);
    }
}

Sources transfer_expression(Transfer *self, const Node *node)
{
    Sources sources = sources_by_kind(self, node);

    if (node->kind < N_NAME || (node->kind == N_NAME && (node->flags & IS_STORE)))
        return sources;
    bool immutable = surely(value_of(node), K_SCALAR | K_INERT | K_RANGE);
    return immutable || (node->kind != N_CALL && text_starts_with(qualified_name(node), "numpy."))
               ? NEW
               : sources;
}
