#include "verify/changes/dependencies.h"

#include "rewrite/syntax/cells.h"
#include "verify/changes/versions.h"
#include "verify/messages.h"

Dependency *dependency_for(Survey *survey, const char *complaint)
{
    vec_each(known, survey->dependencies)
        if (text_equal((*known)->complaint, complaint))
            return *known;
    Dependency *self = arena_one(survey->arena, Dependency);
    self->complaint = text_copy(survey->arena, complaint);
    vec_push(survey->arena, &survey->dependencies, self);
    return self;
}

void dependency_add_use(const Survey *survey, Dependency *self, const Node *node, const Node *place)
{
    Arena *arena = survey->arena;
    const Module *module = node->scope->module;
    const Scope *scope = node->scope;
    Place at = {.line = start_line(node)};

    while (scope->parent && scope->node->kind != N_FUNCTION)
        scope = scope->parent;
    if (module->is_notebook)
        at = script_place(module->tree->text, at.line);
    Use use = {self->data_file || !place ? self->data_file : mark_name(arena, place),
               {.outcome = INCONCLUSIVE,
                .path = text_copy(arena, module->path),
                .function = text_copy(arena, scope_name(scope)),
                .line = at.line,
                .cell = at.cell}};
    const ChangeResult *last =
        self->uses.count ? &self->uses.items[self->uses.count - 1].place : NULL;
    if (!last || !text_equal(self->uses.items[self->uses.count - 1].sign, use.sign) ||
        last->line != at.line)
        vec_push(arena, &self->uses, use);
}

void dependencies_add_probes(const Survey *survey, json_t *probes)
{
    StringSet marks = {0}, files = {0};

    vec_each(dependency, survey->dependencies)
        vec_each(use, (*dependency)->uses)
            if (use->sign)
                set_borrow(survey->trees, (*dependency)->data_file ? &files : &marks, use->sign);
    (void)json_object_set_new(probes, "uses", json_of_paths(marks.list));
    (void)json_object_set_new(probes, "data_files", json_of_paths(files.list));
}

static void judge_one(Arena *arena, const Dependency *self, const StringSet *seen, Verdict *verdict)
{
    const Use *first = NULL;
    size_t unseen = 0;

    vec_each(use, self->uses) {
        if (use->sign && set_has(seen, use->sign))
            continue;
        first = first ? first : use;
        unseen++;
    }
    if (!first || (!self->needs_each && unseen < self->uses.count))
        return;
    ChangeResult result = first->place;
    result.reason = unseen == 1 ? self->complaint
                                : text_format(arena, "%s (the first of %zu such places)",
                                              self->complaint, unseen);
    vec_push(arena, &verdict->changes, result);
    verdict->outcome = INCONCLUSIVE;
}

void dependencies_judge(const Survey *survey, StringList signs, Verdict *verdict)
{
    StringSet seen = {0};

    if (verdict->outcome == DIFFERENT)
        return;
    set_borrow_all(survey->arena, &seen, signs);
    vec_each(dependency, survey->dependencies)
        judge_one(survey->arena, *dependency, &seen, verdict);
}
