/* RR-elements: what else may see an array while a loop works on its copy. */
#include "recipes/common/conditions.h"
#include "recipes/port/element_uses.h"
#include "recipes/port/elements.h"
#include "rewrite/analysis/gaps.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/analysis/project.h"
#include "rewrite/library/host_libraries.h"

enum { MAX_CALL_DEPTH = 4 };

typedef struct {
    const Node *code, *array;
    bool is_written;
} Question;

static bool is_only_here(const Question *self)
{
    const Symbol *symbol = local_symbol(self->array);

    return symbol && !symbol->captured && is_unshared(self->code, symbol);
}

bool may_show_array(const Node *reference)
{
    Form form = guess_of(reference).form;
    const Node *user = reference->parent;

    if (form == FORM_NUMBER || form == FORM_SCALAR)
        return false;
    if (form == FORM_ARRAY || form == FORM_ARRAYS || is_iterated(reference))
        return true;
    if (user->kind == N_CALL)
        return user->kids[0] != reference &&
               !(row_of(user)->traits & (FN_ELEMENTWISE | FN_MEASURES)) &&
               !text_within(qualified_name(user->kids[0]), "builtins math cmath");
    return user->kind == N_SUBSCRIPT && user->kids[0] == reference;
}

static bool may_be_property(const Node *node)
{
    return node->kind == N_ATTRIBUTE && !qualified_name(node) &&
           !(node->parent->kind == N_CALL && node->parent->kids[0] == node) &&
           (map_get(&node->scope->module->functions, node->name) ||
            is_property_elsewhere(node->scope->module, node->name));
}

/* A global or attribute that a called function names. */
static bool may_stand_for(const Question *self, const Node *other)
{
    const Node *array = self->array;

    if (!self->is_written && use_of(other) == USE_READS && !(other->flags & IS_STORE))
        return false;
    if (other->kind == array->kind &&
        (other->kind == N_NAME ? other->symbol == array->symbol
                               : text_equal(other->name, array->name)))
        return true;
    if (!may_show_array(other) || is_only_here(self))
        return false;
    bool is_in_frame = other->symbol && other->symbol->scope->frame == frame_of(self->code) &&
                       other->symbol->bindings.count;
    return !is_in_frame ||
           may_share_memory(step_of(self->code), array, other->symbol->bindings.items[0]);
}

static bool is_harmless_callee(const Node *call)
{
    const Callee *callee = callee_of(call);
    const char *dotted = qualified_name(call->kids[0]);

    if (callee->row->traits & FN_CALLS_BACK)
        return false;
    return callee->row->id || helper_named_by(call->kids[0]) || library_of_method(callee->name) ||
           text_within(dotted, "numpy builtins math cmath random time matplotlib scipy.special");
}

static bool reaches(const Question *self, const Node *code, int depth)
{
    each_node(node, tree_of(code), code) {
        bool is_outer = node->kind == N_ATTRIBUTE ||
                        (node->kind == N_NAME && node->symbol && !local_symbol(node));
        if (depth && is_outer && step_of(node) && !qualified_name(node) &&
            may_stand_for(self, node))
            return true;
        if (may_be_property(node) && !is_only_here(self))
            return true;
        if (node->kind != N_CALL)
            continue;
        const Node *function = callee_of(node)->function;
        if (function
                ? !node_contains(function, code) &&
                      (depth == MAX_CALL_DEPTH || reaches(self, function->kids[BODY], depth + 1))
                : !is_harmless_callee(node) && !is_only_here(self))
            return true;
    }
    return false;
}

bool is_in_reach_of_calls(const Node *code, const Node *array, bool is_written)
{
    return reaches(&(Question){code, array, is_written}, code, 0);
}

bool is_written_in(const Node *loop, const Node *array)
{
    NodeList references = references_in(array);

    each_node(node, tree_of(loop), loop->kids[BODY])
        if (node->kind >= N_NAME && is_reference(node) && !qualified_name(node) && step_of(node) &&
            use_of(node) != USE_READS && guess_of(node).form == FORM_ARRAY &&
            (!(node->flags & IS_STORE) || node->parent->kind == N_UPDATE) &&
            may_share_memory(step_of(node), node, array))
            return true;
    vec_each(reference, references)
        if (guess_of(*reference).form == FORM_ARRAY &&
            is_in_reach_of_calls(loop, *reference, false))
            return true;
    return false;
}
