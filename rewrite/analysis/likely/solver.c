/* Works guesses out on demand, and remembers them. */
#include "rewrite/analysis/likely/policy.h"

#include <string.h>

enum { MAX_ROUNDS = 4, MAX_DEPTH = 400 };

typedef struct Memo {
    Guess guess;
    unsigned round;
    bool open, settled;
} Memo;

Guesses *guesses_of(Module *module)
{
    if (module->guesses)
        return module->guesses;
    Guesses *self = module->guesses = arena_one(module->arena, Guesses);
    self->memos = arena_array(module->arena, Memo *, module->tree->nodes.count);
    vec_each(at, module->imports) {
        const char *source = (*at)->name;
        const char *package = text_slice(module->arena, source, strcspn(source, "."));
        self->has_numpy |= text_equal(package, "numpy");
        self->is_ported |= module->backend || text_among(package, "cupy cupynumeric cunumeric");
        self->has_tensors |= text_among(package, "torch jax tensorflow keras dask sympy");
        self->has_frames |= text_among(package, "pandas xarray polars");
    }
    return self;
}

static Guess this_round(Guesses *self, Memo *memo, const Node *node)
{
    if (memo->open || memo->round == self->round) {
        self->met_cycle |= memo->open;
        return memo->guess;
    }
    if (self->depth == MAX_DEPTH)
        return guess_form(FORM_UNKNOWN);
    if (!memo->round)
        vec_push(arena_of(node), &self->unsettled, memo);
    memo->round = self->round;
    memo->open = true;
    self->depth++;
    Guess guess = guess_expression(node);
    self->depth--;
    memo->open = false;
    self->changed |= guess.form != memo->guess.form || guess.rank != memo->guess.rank ||
                     guess.short_axes != memo->guess.short_axes;
    memo->guess = guess;
    return guess;
}

/* A variable that a loop carries depends on itself. Each round starts from the last one's guess. */
Guess guess_of(const Node *node)
{
    Guesses *self = guesses_of(node->scope->module);
    Memo **memo = &self->memos[node->id];

    if (!*memo)
        *memo = arena_one(arena_of(node), Memo);
    if ((*memo)->settled)
        return (*memo)->guess;
    if (self->depth)
        return this_round(self, *memo, node);
    for (int round = 0; round < MAX_ROUNDS && (!round || (self->met_cycle && self->changed));
         round++) {
        self->round++;
        self->met_cycle = self->changed = false;
        this_round(self, *memo, node);
    }
    vec_each(other, self->unsettled)
        (*other)->settled = true;
    self->unsettled.count = 0;
    return (*memo)->guess;
}

bool holds_array(const Node *node)
{
    return node && guess_of(node).form == FORM_ARRAY;
}

bool holds_data(const Node *node)
{
    return node && is_data(guess_of(node));
}

bool holds_device_data(const Node *node)
{
    return holds_data(node) && guess_of(node).home != HOME_HOST;
}
