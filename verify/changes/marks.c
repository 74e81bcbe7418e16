#include "verify/changes/marks.h"

#include "rewrite/analysis/guard_text.h"
#include "verify/changes/canonical.h"
#include "verify/changes/kernels.h"

#include <stdlib.h>

/* With its role, since the same value in the other arm is other code. */
static const char *deferred_key(const Node *part)
{
    return text_format(arena_of(part), "%d.%u%s", part->parent->kind, node_index(part),
                       canonical_form(part));
}

static bool is_own_deferred(const Node *node)
{
    return is_deferred(node) && !is_fallback(node);
}

Marker marker_of(Survey *survey, const FilePair *pair)
{
    Marker self = {.survey = survey, .pair = pair};

    each_side(side)
        vec_each(statement, pair->sides[side].outline.all)
            vec_each(part, (*statement)->parts)
                if (is_own_deferred(*part))
                    set_borrow(survey->trees, &self.deferred[side], deferred_key(*part));
    return self;
}

/* A new default or decorator shows nothing until the function is called. Nor does a new condition
 * that never holds, unless it only guards an error. */
static bool needs_its_body(const Marker *self, const Node *node)
{
    if (node->kind != N_IF)
        return node->kind == N_FUNCTION;
    const Node *body = node->kids[BODY];
    return !self->survey->is_listed && !node->kids[ELSE] &&
           body->kids[body->count - 1]->kind != N_RAISE;
}

static int by_position(const void *a, const void *b)
{
    uint32_t first = (*(Statement *const *)a)->node->span.start;
    uint32_t second = (*(Statement *const *)b)->node->span.start;

    return (first > second) - (first < second);
}

Hunk marker_widen(const Marker *self, Hunk hunk)
{
    Arena *arena = self->survey->trees;
    StatementList all = {0};

    vec_each(statement, hunk.sides[SIDE_NEW]) {
        vec_push(arena, &all, *statement);
        if ((*statement)->children.count && needs_its_body(self, (*statement)->node))
            vec_push(arena, &all, (*statement)->children.items[0]);
    }
    if (all.count > 1)
        qsort(all.items, all.count, sizeof(Statement *), by_position);
    hunk.sides[SIDE_NEW] = (StatementList){0};
    vec_each(statement, all)
        if (statement == all.items || *statement != statement[-1])
            vec_push(arena, &hunk.sides[SIDE_NEW], *statement);
    return hunk;
}

static void add_expression(const Marker *self, MarkList *marks, const Node *node)
{
    Arena *arena = self->survey->arena;

    vec_push(arena, marks,
             (Mark){.name = mark_name(arena, node), .node = node, .lines = lines_of(node)});
}

static void add_new_deferred(const Marker *self, MarkList *marks, const Statement *statement)
{
    vec_each(part, statement->parts) {
        const char *key = is_own_deferred(*part) ? deferred_key(*part) : NULL;
        if (key &&
            set_count(&self->deferred[SIDE_NEW], key) > set_count(&self->deferred[SIDE_OLD], key))
            add_expression(self, marks, *part);
    }
}

static void add_new_defaults(const Marker *self, MarkList *marks, const Statement *function)
{
    const Statement *old =
        outline_function(&self->pair->sides[SIDE_OLD].outline, function->defined);

    each_child(parameter, function->node->kids[HEAD], 0) {
        const Node *before = old ? parameter_named(old->node, last_name(parameter->kids[0])) : NULL;
        if (before && before->kids[1] && parameter->kids[1] &&
            !text_equal(canonical_form(before->kids[1]), canonical_form(parameter->kids[1])))
            add_expression(self, marks, parameter->kids[1]);
    }
}

MarkList marker_marks(const Marker *self, Hunk hunk, Side side)
{
    Arena *arena = self->survey->arena;
    MarkList marks = {0};

    vec_each(statement, hunk.sides[side])
        if (!is_kernel_exit((*statement)->node) && !is_in_first_pass((*statement)->node))
            vec_push(arena, &marks,
                     (Mark){.name = mark_name(arena, (*statement)->node),
                            .node = (*statement)->node,
                            .lines = (*statement)->lines,
                            .is_statement = true,
                            .computes = statement_computes((*statement)->node)});
    if (side == SIDE_OLD)
        return marks;
    vec_each(statement, hunk.sides[side]) {
        if (!is_in_first_pass((*statement)->node))
            add_new_deferred(self, &marks, *statement);
        if ((*statement)->node->kind == N_FUNCTION)
            add_new_defaults(self, &marks, *statement);
    }
    return marks;
}

int mark_line(const char *name)
{
    const char *start = strrchr(name, ':');

    while (start[-1] != ':')
        start--;
    return (int)strtol(start, NULL, 10);
}

const Mark *mark_named(MarkList marks, const char *name)
{
    vec_each(mark, marks)
        if (text_equal(mark->name, name))
            return mark;
    return NULL;
}
