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

static bool holds_removed(const Node *loop, HunkList hunks)
{
    vec_each(hunk, hunks)
        vec_each(statement, hunk->sides[SIDE_OLD])
            if (!*(*statement)->scope && node_contains(loop, (*statement)->node))
                return true;
    return false;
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
    vec_each(loop, old->module->scope->loops)
        if (holds_removed(*loop, hunks))
            add_loop_scratch(arena, &dead, old, *loop);
    return set_sorted(arena, &dead);
}
