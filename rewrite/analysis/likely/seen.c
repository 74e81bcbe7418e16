/* What a RUN shows of a variable or an attribute. Each is looked at where that costs least: on
 * entry to the outermost loop that leaves it bound to one object. */
#include "rewrite/analysis/likely/policy.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/value.h"

#include <string.h>

/* A test is small, so only what is tiny in it is taken to stay so. */
enum { MAX_OPERANDS = 64, TINY = 3 };

void guesses_observe(Module *module, const Observations *observations, WatchList *wanted)
{
    guesses_of(module)->observations = observations;
    guesses_of(module)->wanted = wanted;
}

static bool is_called(const Node *node)
{
    return node->parent->kind == N_CALL && node->parent->kids[0] == node;
}

static const Node *anchor_of(const Node *reference)
{
    const Node *root = reference, *anchor = node_statement((Node *)reference);

    while (root->kind == N_ATTRIBUTE)
        root = root->kids[0];
    if (!root->symbol || root->symbol->scope->node->kind == N_COMPREHENSION ||
        frame_of(reference)->node->kind == N_LAMBDA || frame_of(anchor)->node->kind == N_CLASS ||
        anchor->kind == N_FUNCTION || anchor->kind == N_CLASS || (anchor->flags & IS_MISREAD))
        return NULL;
    if (text_starts_with(qualified_name(root), "numpy"))
        return NULL;
    for (const Node *loop = node_loop(anchor); loop && !binds_symbol(loop, root->symbol);
         loop = node_loop(loop))
        anchor = loop;
    while (anchor->flags & IS_ELIF)
        anchor = node_statement(anchor->parent);
    return anchor;
}

static Position start_of(const Node *node)
{
    const Tree *tree = tree_of(node);
    uint32_t start = node->span.start;

    return (Position){.line = tree_line(tree, start),
                      .column = (int)(start - tree_line_start(tree, start))};
}

static void ask(Guesses *self, const Node *anchor, const char *key, const char *entry)
{
    Arena *arena = arena_of(anchor);
    size_t *place = map_get(&self->watches, key);

    if (!place) {
        place = arena_copy(arena, &self->wanted->count, sizeof *place);
        map_put(arena, &self->watches, key, place);
        vec_push(arena, self->wanted,
                 (Watch){key, anchor->scope->module->path, start_of(anchor), .operands = {0}});
    }
    Watch *watch = &self->wanted->items[*place];
    vec_each(operand, watch->operands)
        if (text_equal(operand->entry, entry))
            return;
    if (watch->operands.count < MAX_OPERANDS)
        vec_push(arena, &watch->operands, (WatchOperand){.key = entry, .entry = entry});
}

static Guess of_seen(const Seen *seen)
{
    unsigned short_axes = 0;

    switch (seen->type) {
    case SEEN_NOTHING:
    case SEEN_OPAQUE:
        return guess_form(FORM_NOTHING);
    case SEEN_ARRAY:
        for (size_t i = 0; i < seen->shape.count && i < MAX_AXES; i++)
            short_axes |= (unsigned)(seen->shape.items[i] <= TINY) << i;
        return seen->shape.count
                   ? guess_array((int)seen->shape.count, short_axes, dtype_named(seen->dtype))
                   : guess_form(FORM_NUMBER);
    case SEEN_LIST:
    case SEEN_TUPLE:
        return (Guess){.form = FORM_PYTHON, .few = seen->type == SEEN_TUPLE};
    case SEEN_GENERATOR:
        return guess_form(FORM_GENERATOR);
    case SEEN_OTHER:
        return guess_form(FORM_FOREIGN);
    default:
        return guess_form(FORM_NUMBER);
    }
}

typedef Vec(const Seen *) SeenList;

/* One for each distinct visit. Until the RUN has looked, this asks it to. */
static SeenList sightings_of(const Node *reference)
{
    Module *module = reference->scope->module;
    Guesses *self = guesses_of(module);
    const Node *anchor = self->observations && !is_called(reference) ? anchor_of(reference) : NULL;
    SeenList all = {0};

    if (!anchor)
        return all;
    const char *key = text_format(module->arena, "rules:%s:%u", module->path, anchor->span.start);
    const char *entry = text_of(reference);
    const Observed *observed = map_get(&self->observations->by_watch, key);
    if (!observed && !strchr(entry, '\n'))
        ask(self, anchor, key, entry);
    for (size_t i = 0; observed && i < observed->operand_keys.count; i++)
        if (text_equal(observed->operand_keys.items[i], entry))
            vec_each(visit, observed->visits)
                vec_push(module->arena, &all, &visit->operands[i]);
    return all;
}

Guess guess_seen(const Node *reference)
{
    SeenList all = sightings_of(reference);
    Guess result = guess_form(FORM_NOTHING);

    vec_each(at, all) {
        Guess seen = of_seen(*at);
        /* None, before the first pass gives it a value, looks like any other object. */
        result = seen.form == FORM_FOREIGN && result.form != FORM_NOTHING ? result
                 : result.form == FORM_FOREIGN && seen.form != FORM_NOTHING
                     ? seen
                     : guess_join(result, seen);
    }
    return result.form == FORM_NOTHING ? guess_form(FORM_UNKNOWN) : result;
}

double elements_seen(const Node *reference)
{
    SeenList all = sightings_of(reference);
    double most = -1;

    vec_each(at, all) {
        double elements = (*at)->type == SEEN_ARRAY || (*at)->type == SEEN_NUMPY_SCALAR;
        vec_each(length, (*at)->shape)
            elements *= (double)*length;
        Form form = of_seen(*at).form;
        if ((form == FORM_ARRAY || form == FORM_NUMBER) && elements > most)
            most = elements;
    }
    return most;
}
