#include "rewrite/engine/rewrite_limits.h"

/* Sites times the nodes of their function. docs/commands.md gives these to users. */
enum { MAX_WORK = 5 * 1000 * 1000, ALWAYS_ALLOWED = 10 };

typedef struct {
    size_t sites;
    const Node *last; /* a site's alternatives follow one another, and count once */
} Crowd;

static bool claims(const Rewrite *rewrite, const void *thing)
{
    vec_each(claimed, rewrite->claims)
        if (*claimed == thing)
            return true;
    return false;
}

/* The function or block around the site that the rewrite needs to itself, or NULL. */
static const Node *place_claimed(const Rewrite *rewrite)
{
    const Scope *frame = frame_of(rewrite->node);

    if (claims(rewrite, frame))
        return frame->node;
    for (const Node *at = rewrite->node; at && at != frame->node; at = at->parent)
        if (at->kind == N_BLOCK && claims(rewrite, at))
            return at;
    return NULL;
}

void decline_beyond_limits(const RecipeContext *context)
{
    if (context->rewrites.count <= ALWAYS_ALLOWED)
        return;
    Arena *scratch = arena_new();
    Crowd *crowds = arena_array(scratch, Crowd, context->module->tree->nodes.count);
    vec_each(rewrite, context->rewrites) {
        const Node *place = is_refuted(*rewrite) ? NULL : place_claimed(*rewrite);
        if (place && crowds[place->id].last != (*rewrite)->node)
            crowds[place->id] = (Crowd){crowds[place->id].sites + 1, (*rewrite)->node};
    }
    vec_each(rewrite, context->rewrites) {
        const Node *place = place_claimed(*rewrite), *function = frame_of((*rewrite)->node)->node;
        size_t sites = place ? crowds[place->id].sites : 0;
        if (sites > ALWAYS_ALLOWED && sites * (function->last_id - function->id) > MAX_WORK)
            require(*rewrite, false,
                    "the function is short enough for its %zu such sites to be made one at a time: "
                    "split it",
                    sites);
    }
    arena_free(scratch);
}
