#include "verify/changes/dead_names.h"

/* By how they are used, and going by spelling alone. */
typedef struct {
    StringSet bound, read;
} Names;

static void add_names(Arena *arena, Names *names, NodeList nodes)
{
    vec_each(at, nodes) {
        const Node *node = *at, *parent = node->parent;
        if (node->kind != N_NAME || is_definition(parent) ||
            (parent->kind == N_PARAMETER && node == parent->kids[0]))
            continue;
        set_borrow(arena, node->flags & IS_STORE ? &names->bound : &names->read, last_name(node));
    }
}

static void add_names_under(Arena *arena, Names *names, const Node *root)
{
    add_names(arena, names, nodes_within(tree_of(root)->nodes, root));
}

/* What a statement of the loop tests in order to end it, or NULL. */
static const Node *exit_test(const Node *node, const Node *loop)
{
    if (node == loop)
        return node->kind == N_WHILE ? node->kids[HEAD] : NULL;
    const Node *body = node->kind == N_IF ? node->kids[BODY] : NULL;
    return body && body->kids[body->count - 1]->kind == N_BREAK ? node->kids[HEAD] : NULL;
}

static bool holds_removed(const Node *loop, HunkList hunks)
{
    vec_each(hunk, hunks)
        vec_each(statement, hunk->sides[SIDE_OLD])
            if (!*(*statement)->scope && node_contains(loop, (*statement)->node))
                return true;
    return false;
}

/* As `:` and `...` do. */
static bool selects_all(const Node *subscript)
{
    each_child(index, subscript, 1)
        if (index->kind != N_ELLIPSIS &&
            (index->kind != N_SLICE || index->kids[0] || index->kids[1] || index->kids[2]))
            return false;
    return true;
}

/* The name that `a = ...` or `a[:] = ...` gives a whole new value; or NULL. */
static const Node *renewed_name(const Node *statement)
{
    if (statement->kind != N_ASSIGN || statement->count != 2)
        return NULL;
    const Node *target = statement->kids[1];
    if (target->kind == N_SUBSCRIPT && selects_all(target))
        target = target->kids[0];
    return target->kind == N_NAME ? target : NULL;
}

/* The names that each pass sets before it reads them, and so takes over from no other code. */
static StringSet renewed_in(Arena *arena, const FileVersion *old, const Node *loop)
{
    StringSet renewed = {0}, read = {0}, found = {0};

    vec_each(statement, old->outline.all) {
        const Node *node = (*statement)->node, *name = renewed_name(node);
        if (!node_contains(loop, node))
            continue;
        vec_each(part, (*statement)->parts)
            if (*part != name && (*part)->kind == N_NAME && is_loaded(*part))
                set_borrow(arena, set_has(&renewed, last_name(*part)) ? &found : &read,
                           last_name(*part));
        if (name && !set_has(&read, last_name(name)))
            set_borrow(arena, &renewed, last_name(name));
    }
    return found;
}

/* The names whose value some code outside of the loop may take from it. */
static StringSet read_elsewhere(Arena *arena, const FileVersion *old, const Node *loop)
{
    StringSet read = {0};
    Map renewed = {0};

    vec_each(statement, old->outline.all) {
        const Statement *around = NULL;
        if (node_contains(loop, (*statement)->node))
            continue;
        for (const Statement *at = *statement; at && !*at->scope; at = at->parent)
            around = node_is_loop(at->node) && !node_contains(at->node, loop) ? at : around;
        const char *key = around ? mark_name(arena, around->node) : "";
        StringSet *own = map_get(&renewed, key);
        if (!own) {
            own = set_under(arena, &renewed, key);
            *own = around ? renewed_in(arena, old, around->node) : *own;
        }
        const Node *name = renewed_name((*statement)->node);
        vec_each(part, (*statement)->parts)
            if (*part != name && (*part)->kind == N_NAME && is_loaded(*part) &&
                !set_has(own, last_name(*part)))
                set_borrow(arena, &read, last_name(*part));
    }
    return read;
}

static void add_words(Arena *arena, StringSet *words, const Statement *statement)
{
    vec_each(part, statement->parts)
        if ((*part)->kind == N_NAME)
            set_borrow(arena, words, last_name(*part));
}

/* The names in what the new code has for the loop. */
static StringSet kept_in(Arena *arena, const FileVersion *old, const Node *loop, HunkList hunks)
{
    StringSet kept = {0}, removed = {0};

    vec_each(hunk, hunks) {
        if (!holds_removed(loop, (HunkList){hunk, 1, 1}))
            continue;
        vec_each(statement, hunk->sides[SIDE_OLD])
            set_borrow(arena, &removed, mark_name(arena, (*statement)->node));
        vec_each(statement, hunk->sides[SIDE_NEW])
            add_words(arena, &kept, *statement);
    }
    vec_each(statement, old->outline.all)
        if (node_contains(loop, (*statement)->node) &&
            !set_has(&removed, mark_name(arena, (*statement)->node)))
            add_words(arena, &kept, *statement);
    return kept;
}

/* A temporary that the new loop does without keeps whatever other code last gave it, such as a
 * placeholder. */
static void add_abandoned(Arena *arena, StringSet *dead, const FileVersion *old, const Node *loop,
                          HunkList hunks)
{
    StringSet kept = kept_in(arena, old, loop, hunks), renewed = renewed_in(arena, old, loop);
    StringSet read = read_elsewhere(arena, old, loop);

    vec_each(name, renewed.list)
        if (!set_has(&kept, *name) && !set_has(&read, *name))
            set_borrow(arena, dead, *name);
}

/* Its indices, its temporaries, and the value that only decides when it ends. */
static void add_loop_scratch(Arena *arena, StringSet *dead, const FileVersion *old,
                             const Node *loop)
{
    Names inside = {0}, outside = {0}, indices = {0};
    StringSet tested = {0};

    vec_each(statement, old->outline.all) {
        if (node_contains(loop, (*statement)->node))
            add_names(arena, &inside, (*statement)->parts);
        else if ((*statement)->node->kind < N_IF)
            add_names(arena, &outside, (*statement)->parts);
    }
    each_node(node, tree_of(loop), loop) {
        const Node *test = exit_test(node, loop);
        if (node->kind == N_FOR)
            add_names_under(arena, &indices, node->kids[TARGET]);
        if (test)
            each_node(part, tree_of(loop), test)
                if (part->kind == N_COMPARE && part->kids[0]->kind == N_NAME)
                    set_borrow(arena, &tested, last_name(part->kids[0]));
    }
    set_borrow_all(arena, dead, indices.bound.list);
    vec_each(name, inside.bound.list)
        if (set_has(&inside.read, *name) && !set_has(&outside.read, *name) &&
            (set_has(&tested, *name) || !set_has(&outside.bound, *name)))
            set_borrow(arena, dead, *name);
}

static void add_mere_indices(Arena *arena, StringSet *dead, const FileVersion *old,
                             StringList names)
{
    StringSet indices = {0}, others = {0};

    vec_each(at, old->module->tree->nodes) {
        const Node *node = *at, *parent = node->parent;
        if (node->kind != N_NAME || (node->flags & IS_STORE) || !is_loaded(node))
            continue;
        bool is_index = parent->kind == N_SUBSCRIPT && !(parent->flags & IS_TUPLE_INDEX) &&
                        node != parent->kids[0];
        set_borrow(arena, is_index ? &indices : &others, last_name(node));
    }
    vec_each(name, names)
        if (set_has(&indices, *name) && !set_has(&others, *name))
            set_borrow(arena, dead, *name);
}

StringList find_dead_names(Arena *arena, const FileVersion *old, HunkList hunks)
{
    Names changed = {0};
    StringSet dead = {0};

    vec_each(hunk, hunks)
        each_side(side)
            vec_each(statement, hunk->sides[side])
                if (!*(*statement)->scope)
                    add_names(arena, &changed, (*statement)->parts);
    add_mere_indices(arena, &dead, old, changed.bound.list);
    vec_each(loop, old->module->scope->loops) {
        if (!holds_removed(*loop, hunks))
            continue;
        add_loop_scratch(arena, &dead, old, *loop);
        add_abandoned(arena, &dead, old, *loop, hunks);
    }
    return set_sorted(arena, &dead);
}
