#include "verify/changes/hunks.h"

#include "rewrite/analysis/guard_text.h"
#include "verify/changes/matching.h"

#include <stdlib.h>

static bool is_in_new_guard_helper(const Statement *statement, const FileVersion *other)
{
    while (statement->parent)
        statement = statement->parent;
    return (guard_helper_defined_by(statement->node) || defines_kernel_helper(statement->node)) &&
           !map_get(&other->outline.defined, statement->defined);
}

const Statement *fast_twin(const FileVersion *version, const Statement *statement)
{
    if (!is_fallback(statement->node))
        return NULL;
    const char *form = statement_scoped_form(statement);
    vec_each(other, version->outline.all)
        if (text_equal((*other)->scope, statement->scope) && !is_fallback((*other)->node) &&
            text_equal(statement_scoped_form(*other), form))
            return *other;
    return NULL;
}

/* Files the side's statements under their scopes, without what only a guard's coming or going
 * accounts for. */
static void add_by_scope(Arena *arena, Map *scopes, const FilePair *pair, Side side)
{
    const FileVersion *version = &pair->sides[side], *other = &pair->sides[!side];
    StringSet known = {0};

    if (has_guards(version->module))
        vec_each(statement, other->outline.all)
            set_borrow(arena, &known, statement_scoped_form(*statement));
    vec_each(at, version->outline.all) {
        const Statement *statement = *at;
        if (is_in_new_guard_helper(statement, other) || fast_twin(version, statement) ||
            (is_fallback(statement->node) && set_has(&known, statement_scoped_form(statement))))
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
    StringSet scopes = {0};

    if (new->exists)
        set_borrow(arena, &scopes, "");
    vec_each(statement, new->outline.all)
        if ((*statement)->defined)
            set_borrow(arena, &scopes, (*statement)->defined);
    vec_each(function, pair->sides[SIDE_OLD].outline.functions)
        if (is_override(*function) && set_has(&scopes, (*function)->scope))
            set_borrow(arena, &scopes, (*function)->defined);
    return set_sorted(arena, &scopes);
}

static const char *plain_key(Arena *arena, const Statement *statement)
{
    return text_format(arena, "%s%s", statement->nesting, statement->form);
}

/* One scope's statements, with their plain keys. */
typedef struct {
    Arena *arena;
    const Hunk *scope;
    StringSet keys[2];
    Map places[2]; /* a key to the last statement that has it */
} Keys;

static Keys keys_of(Arena *arena, const Hunk *scope)
{
    Keys self = {.arena = arena, .scope = scope};

    each_side(side) {
        vec_each(statement, scope->sides[side]) {
            const char *key = plain_key(arena, *statement);
            set_borrow(arena, &self.keys[side], key);
            map_put(arena, &self.places[side], key, (void *)*statement);
        }
    }
    return self;
}

/* With the statement around it, unless that has itself changed. So one that has moved from one
 * loop into the next differs. */
static const char *full_key(const Keys *self, const Statement *statement)
{
    const char *around = *statement->nesting ? plain_key(self->arena, statement->parent) : "";
    bool is_kept =
        set_count(&self->keys[SIDE_OLD], around) == set_count(&self->keys[SIDE_NEW], around);

    return text_format(self->arena, "%s%s", is_kept ? around : "",
                       plain_key(self->arena, statement));
}

/* Whether running the reader takes a name that the writer binds. */
static bool reads_from(const Statement *reader, const Statement *writer)
{
    vec_each(part, reader->parts)
        if ((*part)->kind == N_NAME && (*part)->symbol && (*part)->scope == reader->node->scope)
            vec_each(binding, (*part)->symbol->bindings)
                if (node_statement(*binding) == writer->node)
                    return true;
    return false;
}

/* A call of one of the file's functions may need any other. */
static bool may_call_own_code(const Statement *statement)
{
    vec_each(part, statement->parts) {
        const Symbol *callee = (*part)->kind == N_CALL ? (*part)->kids[0]->symbol : NULL;
        if (callee && callee->bindings.count && is_definition(callee->bindings.items[0]->parent))
            return true;
    }
    return false;
}

/* Whether it has changed places with a statement that it depends on, or that may need it. */
static bool has_moved_tellingly(const Keys *self, const Statement *old, const Statement *new)
{
    vec_each(key, self->keys[SIDE_NEW].list) {
        const Statement *before = map_get(&self->places[SIDE_OLD], *key);
        const Statement *other = map_get(&self->places[SIDE_NEW], *key);
        bool is_earlier = other->node->span.start < new->node->span.start;
        if (before && is_earlier != (before->node->span.start < old->node->span.start) &&
            (reads_from(new, other) || reads_from(other, new) ||
             (is_earlier && !other->defined && may_call_own_code(other))))
            return true;
    }
    return false;
}

static bool is_in_same_order(const Keys *self)
{
    uint32_t last = 0;

    vec_each(statement, self->scope->sides[SIDE_NEW]) {
        const char *key = plain_key(self->arena, *statement);
        const Statement *old = map_get(&self->places[SIDE_OLD], key);
        if (!old || map_get(&self->places[SIDE_NEW], key) != *statement)
            continue;
        if (old->node->span.start < last)
            return false;
        last = old->node->span.start;
    }
    return true;
}

/* A definition that only moved has not changed, and a new function has a change of its own, for
 * its body. Those that are left have, so the original's are of no use in lining the two up. */
static Hunk without_settled_definitions(const Keys *self)
{
    bool has_moves = !is_in_same_order(self);
    StringSet known = {0};
    Hunk kept = {0};

    vec_each(statement, self->scope->sides[SIDE_OLD]) {
        if (!(*statement)->defined)
            vec_push(self->arena, &kept.sides[SIDE_OLD], *statement);
        else if (!set_has(&self->keys[SIDE_NEW], plain_key(self->arena, *statement)))
            set_borrow(self->arena, &known, (*statement)->defined);
    }
    vec_each(at, self->scope->sides[SIDE_NEW]) {
        const Statement *new = *at;
        const Statement *old = map_get(&self->places[SIDE_OLD], plain_key(self->arena, new));
        bool is_settled = old ? new->defined && !(has_moves && has_moved_tellingly(self, old, new))
                              : new->node->kind == N_FUNCTION &&new->children.count &&
                                    !set_has(&known, new->defined);
        if (!is_settled)
            vec_push(self->arena, &kept.sides[SIDE_NEW], new);
    }
    return kept;
}

static void add_hunks(Arena *arena, HunkList *hunks, const Hunk *scope)
{
    Keys plain = keys_of(arena, scope);
    Hunk whole = without_settled_definitions(&plain);
    StringList keys[2] = {0};

    each_side(side)
        vec_each(statement, whole.sides[side])
            vec_push(arena, &keys[side], full_key(&plain, *statement));
    StretchList stretches = unmatched_stretches(arena, keys);
    vec_each(stretch, stretches) {
        Hunk hunk = {0};
        each_side(side)
            hunk.sides[side] =
                statements_between(whole.sides[side], stretch->start[side], stretch->end[side]);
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
