#include "recipes/arrays/batch_match.h"

#include "recipes/common/conditions.h"

static bool is_whole_slice(const Node *index)
{
    return index->kind == N_ELLIPSIS || (index->kind == N_SLICE && index->last_id == index->id);
}

/* The stack of which `item` is the current one: `a[i]`, `a[i, :]`, or a variable of the loop. */
static const Node *stack_of(const Batch *self, const Node *item)
{
    const Node *stack = NULL;

    if (self->index && item->kind == N_SUBSCRIPT && item->kids[1]->symbol == self->index->symbol) {
        stack = item->kids[0];
        int ellipses = 0;
        each_child(index, item, 2) {
            ellipses += index->kind == N_ELLIPSIS;
            stack = is_whole_slice(index) && ellipses < 2 ? stack : NULL;
        }
    } else if (item->symbol) {
        vec_each(strand, self->header.strands)
            stack = strand->target->symbol == item->symbol ? strand->source : stack;
    }
    if (!stack || !is_reference(stack))
        return NULL;
    each_node(name, tree_of(item), self->header.target)
        if (name->symbol && mentions_symbol(stack, name->symbol))
            return NULL;
    return stack;
}

static bool add_stack(Batch *self, const Node *item)
{
    self->indices[self->total] = item->kind == N_SUBSCRIPT ? item->count - 1 : 1;
    if (item->kind == N_SUBSCRIPT)
        self->indices[self->total] -= item->kids[item->count - 1]->kind == N_ELLIPSIS;
    return (self->stacks[self->total++] = stack_of(self, item));
}

static bool match_iteration(Batch *self)
{
    const Header *header = &self->header;
    const Node *names = header->target;
    Range range = header->range;

    if (range.call == header->source && !range.is_numpy && !range.start)
        self->count = range.stop;
    self->index = self->count ? names : header->index;
    if (names->kind == N_NAME)
        return local_symbol(names) != NULL;
    return header->kind == OVER_ITEMS && !header->first_index && !header->is_strict &&
           header->strands.count + (header->index != NULL) == 2 && local_symbol(names->kids[0]) &&
           local_symbol(names->kids[1]) && names->kids[0]->symbol != names->kids[1]->symbol;
}

/* Looks through `np.abs(...) ** 2` and the like. */
static const Node *inner_call(const Node *value)
{
    if (!value)
        return NULL;
    if (value->kind == N_ATTRIBUTE && (member_traits(value->name) & MEMBER_PART))
        return inner_call(value->kids[0]);
    if (value->kind == N_CALL && value->count == 2 && api_is_ufunc(callee_of(value)->api) &&
        call_keywords_among(value, ""))
        return inner_call(value->kids[1]);
    for (size_t side = 0; value->kind == N_BINARY && value->op <= OP_POWER && side < 2; side++)
        if (value->kids[side]->kind == N_INT || value->kids[side]->kind == N_FLOAT)
            return inner_call(value->kids[1 - side]);
    return value;
}

bool match_batch(Batch *self, bool gives_several)
{
    const Node *call = self->call = gives_several ? self->value : inner_call(self->value);

    if (!call || !api_of(call)->item_rank || calls_any_that(call, FN_SEVERAL) != gives_several ||
        !match_iteration(self) || !call_keywords_among(call, "full_matrices norm UPLO"))
        return false;
    self->inputs = (size_t)api_of(call)->inputs;
    self->total = 0;
    if ((size_t)call_positional_count(call) != self->inputs ||
        self->header.strands.count > self->inputs)
        return false;
    for (size_t i = 0; i < self->inputs; i++)
        if (!add_stack(self, call->kids[1 + i]))
            return false;
    each_child(keyword, call, 1 + self->inputs)
        if (keyword->kids[0]->kind < N_STRING || keyword->kids[0]->kind > N_NONE ||
            keyword->kids[0]->count)
            return false;
    /* What the loop iterates over sets the count, so it must be among the stacks. */
    if (self->header.index)
        return self->stacks[0] == self->header.strands.items[0].source ||
               self->stacks[self->inputs - 1] == self->header.strands.items[0].source;
    return self->header.strands.count < 2 || self->stacks[0] != self->stacks[1];
}

bool match_stored_batch(Batch *self, const Node *target)
{
    bool several = target->kind == N_TUPLE;

    if (!match_batch(self, several) || !self->index ||
        (several && target->count > MAX_STACKS - self->inputs))
        return false;
    for (uint32_t i = 0; i < (several ? target->count : 1); i++)
        if (!add_stack(self, several ? target->kids[i] : target))
            return false;
    return true;
}
