#include "verify/changes/rounding_plan.h"

#include "verify/changes/versions.h"
#include "verify/messages.h"

static const char *key_of(Arena *arena, const Statement *statement)
{
    return text_format(arena, "%s\n%s\n%s", statement->scope, statement->nesting, statement->form);
}

static bool is_marked(const Survey *survey, const Statement *statement)
{
    vec_each(change, survey->changes)
        vec_each(mark, change->marks[SIDE_OLD])
            if (mark->node == statement->node)
                return true;
    return false;
}

/* A loop that takes its items in another order changes the rounding of its body. */
static bool is_changed(const Survey *survey, const StringSet *kept, const Statement *statement)
{
    for (; statement && !statement->defined; statement = statement->parent)
        if (is_marked(survey, statement) || !set_has(kept, key_of(survey->trees, statement)))
            return true;
    return false;
}

/* `fix` lists its changes by the new text alone, so the original's are found here. */
static void add_lines(const Survey *survey, const FilePair *pair, json_t *lines)
{
    StringSet kept = {0};

    vec_each(statement, pair->sides[SIDE_NEW].outline.all)
        set_borrow(survey->trees, &kept, key_of(survey->trees, *statement));
    vec_each(statement, pair->sides[SIDE_OLD].outline.all)
        if (is_changed(survey, &kept, *statement))
            (void)json_array_append_new(
                lines, json_pack("[o,i]", json_of_path(pair->path), (*statement)->lines.first));
}

json_t *rounding_plan(const Survey *survey, size_t run, bool in_libraries)
{
    json_t *lines = json_array();

    for (size_t i = 0; survey && i < survey->files.count; i++)
        add_lines(survey, &survey->files.items[i], lines);
    /* A change may only add statements. */
    bool is_wide = run > 0 || (!json_array_size(lines) && !in_libraries);
    return json_pack("{s:o, s:i, s:b, s:b, s:b}", "lines", lines, "seed", (int)run, "is_wide",
                     is_wide, "is_harsh", run > 1, "in_libraries", in_libraries);
}
