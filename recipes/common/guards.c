#include "recipes/common/guards.h"

#include "recipes/common/conditions.h"
#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/guard_text.h"
#include "rewrite/analysis/project.h"
#include "rewrite/analysis/refinement.h"

static Truth is_long_enough(const Module *module, Dim length)
{
    if (dim_is_constant(length))
        return truth_of(length.offset > 0);
    return length_bounds(module, length).least > 0 ? YES : MAYBE;
}

Truth has_items(const Module *module, Value array)
{
    return array.shape.rank ? is_long_enough(module, array.shape.dims[0]) : MAYBE;
}

Truth has_elements(const Module *module, Value array)
{
    Truth truth = array.shape.ranked ? YES : MAYBE;

    for (int axis = 0; axis < array.shape.rank; axis++)
        truth = truth_and(truth, is_long_enough(module, array.shape.dims[axis]));
    return truth;
}

Truth is_in_c_order(Value array)
{
    return truth_and(array.row_order, array.contiguous);
}

/* The operands are the array, and then the references in it. The guard measures one of those if it
 * is as long, so as not to compute the array twice. */
static Truth test_items(const OperandValues *self)
{
    const Operand *operands = self->data;
    const Node *measured = operands[0].node;
    Value array = self->values[0];
    Truth truth = has_items(measured->scope->module, array);

    if (truth != MAYBE || value_is_array(array) != YES || effects_of(measured))
        return truth;
    for (size_t i = self->count - 1; i > 0 && array.shape.rank; i--)
        if (surely(self->values[i], K_ARRAY) && self->values[i].shape.rank &&
            dim_equal(self->values[i].shape.dims[0], array.shape.dims[0]) == YES)
            measured = operands[i].node;
    return given_term(self, (Term){TERM_LENGTH, text_as(measured, BINDS_ATOM), .other = "0"});
}

void require_items(Rewrite *self, const Node *anchor, Operand array)
{
    NodeList references = is_reference(array.node) ? (NodeList){0} : references_in(array.node);
    Operand *operands = arena_array(arena_of(anchor), Operand, references.count + 1);
    size_t count = 1;

    operands[0] = array;
    vec_each(reference, references)
        if ((*reference)->scope == array.node->scope)
            operands[count++] = (Operand){.node = *reference, .on_entry = array.on_entry};
    require_fact(self, (Predicate){anchor, operands, count, test_items, .data = operands},
                 "`%s` is not empty", brief_text(array.node));
}

static Truth test_lenient(const OperandValues *self)
{
    return given_term(self, (Term){TERM_LENIENT, .subject = NULL});
}

void require_lenient(Rewrite *self, const Node *anchor)
{
    static const char sentence[] = "no floating-point error is set to raise";
    Module *module = anchor->scope->module;
    const Refinement *guard = guard_around(anchor);

    if (module->traps_floats || is_script(module) || (guard && has_tested_traps(guard)))
        require(self, !module->traps_floats, sentence);
    else
        require_fact(self, (Predicate){anchor, .test = test_lenient}, sentence);
}

static Truth test_defined(const OperandValues *self)
{
    return given_term(self, *(const Term *)self->data);
}

void require_own_function(Rewrite *self, const Node *anchor, const Symbol *symbol,
                          const char *function)
{
    Term term = {TERM_DEFINED, function, .other = symbol->name};

    if (scope_lookup(anchor->scope, symbol->name) != symbol)
        require(self, false, "`%s` means the same in the new text", symbol->name);
    require_fact(self,
                 (Predicate){anchor, .test = test_defined,
                             .data = arena_copy(arena_of(anchor), &term, sizeof term)},
                 "`%s` is the function in this file", symbol->name);
}

void require_unseen_after_error(Rewrite *self, const Node *statement, const Node *variable)
{
    require_no_handler(self, statement);
    require(self, !is_named_after_error(statement, variable),
            "nothing sees `%s` if the loop stops on an error", variable->name);
}

bool is_worth_duplicating(const Node *first, const Node *last, int most_lines)
{
    const Tree *tree = tree_of(first);

    if (first->parent != last->parent || first->id > last->id ||
        tree_line(tree, statement_end(last)) - tree_line(tree, first->span.start) >= most_lines)
        return false;
    for (uint32_t id = first->id; id <= last->last_id; id++) {
        const Node *node = tree->nodes.items[id];
        if (node->kind == N_FUNCTION || node->kind == N_CLASS || node->kind == N_GLOBAL ||
            node->kind == N_NONLOCAL || node->kind == N_IMPORT || is_guard(node))
            return false;
    }
    return true;
}

void allow_short_guard(Rewrite *self, const Node *first, const Node *last, int most_lines)
{
    if (is_worth_duplicating(first, last, most_lines))
        allow_guard(self, first, last);
}
