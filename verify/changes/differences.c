#include "verify/changes/differences.h"

#include "rewrite/library/members.h"
#include "verify/changes/canonical.h"
#include "verify/changes/lone_parts.h"
#include "verify/changes/nodes.h"

#include <math.h>

typedef struct {
    Specimens *specimens;
    const StringSet *forms;
} Differ;

static bool has_same_form(const Node *old, const Node *new)
{
    return text_equal(canonical_form(old), canonical_form(new));
}

/* The same operation, on operands that may differ. */
static bool is_alike(const Node *old, const Node *new)
{
    if (old->kind != new->kind || old->op != new->op || old->count != new->count || !old->count)
        return false;
    for (uint32_t i = 0; i < old->count; i++)
        if (!old->kids[i] != !new->kids[i])
            return false;
    return (!old->name && !new->name) || text_equal(old->name, new->name);
}

bool is_same_expression(const Node *old, const Node *new)
{
    if (!old || !new)
        return old == new;
    if (old->kind == N_NAME && new->kind == N_NAME)
        return text_equal(old->name, new->name) ||
               (old->symbol && new->symbol && !scope_lookup(old->scope, new->name) &&
                !scope_lookup(new->scope, old->name));
    if (old->kind != new->kind)
        return false;
    if (!old->count || old->kind == N_OPAQUE || (old->kind == N_COMPARE && old->count > 2))
        return has_same_form(old, new);
    if (!is_alike(old, new))
        return false;
    for (uint32_t i = 0; i < old->count; i++)
        if (!is_same_expression(old->kids[i], new->kids[i]))
            return false;
    return true;
}

bool is_buffer(const Node *value)
{
    if (value->kind == N_LIST)
        return !value->count || (value->count == 1 && is_buffer(value->kids[0]));
    if (value->kind == N_BINARY)
        return value->op == OP_MULTIPLY && value->kids[0]->kind == N_LIST &&
               value->kids[0]->count == 1 && is_literal(value->kids[0]->kids[0]);
    return value->kind == N_CALL && (is_filler_call(value) || called_row(value)->id == NP_COPY);
}

static double signed_value(const Node *number)
{
    if (number->kind != N_UNARY)
        return number_value(number);
    return (number->op == OP_SUBTRACT ? -1 : 1) * signed_value(number->kids[0]);
}

static bool is_other_number(const Node *old, const Node *new)
{
    return is_number(old) && is_number(new) && signed_value(old) != signed_value(new);
}

/* The change is a disturbance itself, which did not show, so no larger one may vouch for it. */
static void add_other_number(const Differ *self, const Node *number)
{
    bool is_index = node_above(number)->kind == N_SUBSCRIPT || number->parent->kind == N_SLICE;

    specimens_add(self->specimens, number, is_index ? 0 : MAY_BE_BOUND);
}

/* False if the two differ in more than numbers. */
static bool add_other_numbers(const Differ *self, const Node *old, const Node *new)
{
    bool is_all = true;

    if (is_same_expression(old, new))
        return true;
    if (is_other_number(old, new)) {
        add_other_number(self, new);
        return true;
    }
    if (!is_alike(old, new))
        return is_number(old) && is_number(new);
    for (uint32_t i = 0; i < new->count; i++)
        is_all &= add_other_numbers(self, old->kids[i], new->kids[i]);
    return is_all;
}

static bool has_same_operands(const Node *old, const Node *new)
{
    return old->count == 2 && new->count == 2 && is_same_expression(old->kids[0], new->kids[0]) &&
           is_same_expression(old->kids[1], new->kids[1]);
}

static bool differ_on_ties(Operator a, Operator b)
{
    bool are_less = a <= OP_LESS_EQUAL && b <= OP_LESS_EQUAL;

    return a != b && (are_less || (a >= OP_GREATER && a <= OP_GREATER_EQUAL && b >= OP_GREATER &&
                                   b <= OP_GREATER_EQUAL));
}

static void add_comparison(const Differ *self, const Node *old, const Node *new)
{
    if (has_same_operands(old, new) && differ_on_ties(old->op, new->op))
        specimens_add_check(self->specimens, SPECIMEN_TIE, new);
    else if (!add_other_numbers(self, old, new) || new->count > 2)
        lone_parts_add_comparison(self->specimens, new);
}

static bool is_part_of(const Node *part, const Node *whole)
{
    each_node(node, tree_of(whole), whole)
        if (is_same_expression(node, part))
            return true;
    return false;
}

/* `None` and infinity bound nothing. */
static bool is_real_choice(const Node *node)
{
    if (!is_choice(node) || node->kind == N_NONE)
        return false;
    const double *size =
        constant_named(qualified_name(node->kind == N_UNARY ? node->kids[0] : node));
    return !size || !isinf(*size);
}

static size_t choices_in(const Node *whole)
{
    size_t count = 0;

    each_node(node, tree_of(whole), whole)
        count += is_real_choice(node);
    return count;
}

/* As from `clip(x, 0, top)` to `maximum(x, 0)`. */
static void add_lost_choices(const Differ *self, const Node *old, const Node *new)
{
    each_node(node, tree_of(old), old)
        if (is_real_choice(node) && !is_part_of(node, new))
            lone_parts_add(self->specimens, node, &self->forms[SIDE_NEW], MAY_BE_BOUND);
}

static void add_replacement(const Differ *self, const Node *old, const Node *new)
{
    Specimens *specimens = self->specimens;

    if (new->kind == N_BINARY && old->kind == N_BINARY &&has_same_operands(old, new)) {
        each_child(operand, new, 0)
            specimens_add(specimens, operand, 0);
        return;
    }
    if (!is_buffer(new))
        lone_parts_add(specimens, new, &self->forms[SIDE_OLD], is_choice(new) ? MAY_BE_BOUND : 0);
    /* A term or a bound was taken away, and only the original can show what it did. */
    specimens->side = SIDE_OLD;
    if (is_part_of(new, old))
        (void)lone_parts_add_within(specimens, old, &self->forms[SIDE_NEW]);
    else if (choices_in(new) < choices_in(old))
        add_lost_choices(self, old, new);
    specimens->side = SIDE_NEW;
}

static bool is_option(const Node *argument)
{
    return argument->kind == N_KEYWORD &&
           (!is_number(argument->kids[0]) && is_literal(argument->kids[0]));
}

static bool is_plain_reference(const Node *node)
{
    return node->kind == N_NAME || (node->kind == N_ATTRIBUTE && is_plain_reference(node->kids[0]));
}

/* Whether the operands that differ can be disturbed apart, and the whole be sure to depend on
 * them. Moving a slice's bound mostly gives a wrong shape. */
static bool divides(const Node *old, const Node *new)
{
    if (!is_alike(old, new) || reads_shape(new) || new->kind == N_OPAQUE)
        return false;
    if (new->kind == N_BINARY)
        return !is_same_expression(old->kids[0], new->kids[1]) ||
               !is_same_expression(old->kids[1], new->kids[0]);
    for (uint32_t i = 0; i < new->count; i++) {
        const Node *before = old->kids[i], *after = new->kids[i];
        if (is_same_expression(before, after))
            continue;
        bool is_owner = i == 0 && new->kind >= N_ATTRIBUTE &&new->kind <= N_CALL;
        if (is_option(after) || (is_owner && is_plain_reference(after)) ||
            (after->kind == N_SLICE && !(new->flags &IS_STORE)) ||
            (after->kind == N_KEYWORD && text_equal(after->name, "out")) ||
            ((after->kind == N_KEYWORD || is_owner) && !is_alike(before, after)))
            return false;
    }
    return true;
}

static void add_difference(const Differ *self, const Node *old, const Node *new)
{
    if (is_same_expression(old, new))
        return;
    if (is_other_number(old, new))
        add_other_number(self, new);
    else if (old->kind == N_COMPARE && new->kind == N_COMPARE)
        add_comparison(self, old, new);
    else if (!divides(old, new))
        add_replacement(self, old, new);
    else
        for (uint32_t i = 0; i < new->count; i++)
            add_difference(self, old->kids[i], new->kids[i]);
}

static void add_defaults(const Differ *self, const Node *old, const Node *new)
{
    each_child(parameter, new->kids[HEAD], 0) {
        const Node *before = parameter_named(old, last_name(parameter->kids[0]));
        if (before && before->kids[1] && parameter->kids[1])
            add_difference(self, before->kids[1], parameter->kids[1]);
    }
}

void differences_add(Specimens *specimens, const Node *old, const Node *new,
                     const StringSet forms[2])
{
    const Differ self = {specimens, forms};
    const Node *value = statement_value(new);

    if (new->kind == N_FUNCTION) {
        add_defaults(&self, old, new);
        return;
    }
    add_difference(&self, old->kids[HEAD], new->kids[HEAD]);
    for (uint32_t i = 1; value && i < new->count; i++) {
        if (old->op == new->op && is_same_expression(old->kids[i], new->kids[i]))
            continue;
        if (!is_buffer(value))
            specimens_add(specimens, value, new->kind == N_ASSIGN ? MOVES_ZEROS : 0);
        if (new->kids[i]->kind == N_SUBSCRIPT)
            add_difference(&self, old->kids[i], new->kids[i]);
    }
}
