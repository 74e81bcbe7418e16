#include "verify/changes/hunks.h"

#include "rewrite/analysis/guard_text.h"
#include "verify/changes/matching.h"

#include <stdlib.h>

static const char *scoped_form(Arena *arena, const Statement *statement)
{
    return text_format(arena, "%s:%s", statement->scope, statement->form);
}

static bool is_in_new_guard_helper(const Statement *statement, const FileVersion *other)
{
    while (statement->parent)
        statement = statement->parent;
    return guard_helper_defined_by(statement->node) &&
           !outline_function(&other->outline, statement->defined);
}

/* Files the side's statements under their scopes, without what only a guard's coming or going
 * accounts for. */
static void add_by_scope(Arena *arena, Map *scopes, const FilePair *pair, Side side)
{
    const FileVersion *version = &pair->sides[side], *other = &pair->sides[!side];
    NameSet known = {0};

    if (has_guards(version->module))
        vec_each(statement, other->outline.all)
            name_set_add(arena, &known, scoped_form(arena, *statement));
    vec_each(at, version->outline.all) {
        const Statement *statement = *at;
        if (is_in_new_guard_helper(statement, other) ||
            (is_fallback(statement->node) && name_set_has(&known, scoped_form(arena, statement))))
            continue;
        Hunk *scope = map_get(scopes, statement->scope);
        if (!scope) {
            scope = arena_one(arena, Hunk);
            map_put(arena, scopes, statement->scope, scope);
        }
        vec_push(arena, &scope->sides[side], statement);
    }
}

/* Whether its removal changes what a call does, rather than breaking it. */
static bool is_override(const Statement *function)
{
    const Node *around = function->node->scope->node;

    if (around->kind != N_CLASS)
        return false;
    return (around->kids[HEAD] && around->kids[HEAD]->count) ||
           text_starts_with(label_last_name(function->defined), "__");
}

/* Code that went away with its function, or its file, does not have to run. */
static StringList compared_scopes(Arena *arena, const FilePair *pair)
{
    const FileVersion *new = &pair->sides[SIDE_NEW];
    NameSet scopes = {0};

    if (new->exists)
        name_set_add(arena, &scopes, "");
    vec_each(statement, new->outline.all)
        if ((*statement)->defined)
            name_set_add(arena, &scopes, (*statement)->defined);
    vec_each(function, pair->sides[SIDE_OLD].outline.functions)
        if (is_override(*function) && name_set_has(&scopes, (*function)->scope))
            name_set_add(arena, &scopes, (*function)->defined);
    return name_set_sorted(arena, &scopes);
}

static const char *key_of(Arena *arena, const Statement *statement)
{
    return text_format(arena, "%s%s", statement->nesting, statement->form);
}

/* A definition that only moved has not changed, and a new function has a change of its own, for
 * its body. */
static Hunk without_settled_definitions(Arena *arena, const Hunk *scope)
{
    NameSet keys[2] = {0}, altered = {0};
    Hunk kept = {0};

    each_side(side)
        vec_each(statement, scope->sides[side])
            if ((*statement)->defined)
                name_set_add(arena, &keys[side], key_of(arena, *statement));
    each_side(side) {
        vec_each(at, scope->sides[side]) {
            const Statement *statement = *at;
            if (statement->defined && name_set_has(&keys[!side], key_of(arena, statement)))
                continue;
            if (statement->defined && side == SIDE_OLD)
                name_set_add(arena, &altered, statement->defined);
            if (statement->node->kind != N_FUNCTION || !statement->children.count ||
                name_set_has(&altered, statement->defined))
                vec_push(arena, &kept.sides[side], statement);
        }
    }
    return kept;
}

static void add_hunks(Arena *arena, HunkList *hunks, const Hunk *scope)
{
    Hunk whole = without_settled_definitions(arena, scope);
    StringList keys[2] = {0};

    each_side(side)
        vec_each(statement, whole.sides[side])
            vec_push(arena, &keys[side], key_of(arena, *statement));
    StretchList stretches = unmatched_stretches(arena, keys);
    vec_each(stretch, stretches) {
        Hunk hunk = {0};
        each_side(side)
            for (size_t i = stretch->start[side]; i < stretch->end[side]; i++)
                if (side == SIDE_NEW || !whole.sides[side].items[i]->defined)
                    vec_push(arena, &hunk.sides[side], whole.sides[side].items[i]);
        if (hunk.sides[SIDE_OLD].count || hunk.sides[SIDE_NEW].count)
            vec_push(arena, hunks, hunk);
    }
}

static int by_lines(const void *a, const void *b)
{
    const Hunk *hunks[] = {a, b};
    const Statement *first[2];

    for (int i = 0; i < 2; i++)
        first[i] = hunks[i]->sides[hunks[i]->sides[SIDE_NEW].count > 0].items[0];
    if (first[0]->lines.first != first[1]->lines.first)
        return first[0]->lines.first - first[1]->lines.first;
    if (first[0]->lines.last != first[1]->lines.last)
        return first[0]->lines.last - first[1]->lines.last;
    return strcmp(first[0]->scope, first[1]->scope);
}

HunkList find_hunks(Arena *arena, const FilePair *pair)
{
    StringList names = compared_scopes(arena, pair);
    HunkList hunks = {0};
    Map scopes = {0};

    each_side(side)
        add_by_scope(arena, &scopes, pair, side);
    vec_each(name, names) {
        const Hunk *scope = map_get(&scopes, *name);
        if (scope)
            add_hunks(arena, &hunks, scope);
    }
    if (hunks.count > 1)
        qsort(hunks.items, hunks.count, sizeof(Hunk), by_lines);
    return hunks;
}
