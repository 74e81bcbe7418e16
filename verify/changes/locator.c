#include "verify/changes/locator.h"

#include "verify/changes/canonical.h"
#include "verify/changes/variables.h"
#include "verify/changes/versions.h"

enum { SHORTEST_TELLING_TEXT = 4 };

static const char BLANKS[] = " \t\r\n\f\v";

static const char *place_text(const Survey *survey, const Node *node)
{
    return text_format(survey->arena, "%s:%d", node->scope->module->path, start_line(node));
}

static bool writes(const Statement *statement, const char *variable)
{
    NodeList stores = statement_stores(statement->node);

    vec_each(target, stores) {
        const char *name = variable_text(whole_target(*target));
        if (text_starts_with(variable, name) && strchr(".[", variable[strlen(name)]))
            return true;
    }
    return false;
}

static bool is_changed(const Survey *survey, const Statement *statement)
{
    vec_each(change, survey->changes)
        vec_each(mark, change->marks[SIDE_NEW])
            if (mark->node == statement->node)
                return true;
    return false;
}

const char *locate_variable(const Survey *survey, const char *path, const char *scope,
                            const char *variable)
{
    StatementList statements = file_version(survey, SIDE_NEW, path)->outline.all;
    const Statement *last = NULL, *changed = NULL;

    vec_each(statement, statements) {
        if (text_equal((*statement)->scope, scope) && writes(*statement, variable)) {
            last = *statement;
            changed = is_changed(survey, last) ? last : changed;
        }
    }
    return last ? place_text(survey, (changed ? changed : last)->node) : NULL;
}

/* Whether one of its strings starts as the line does, up to the first value that goes into it. */
static bool prints(const Statement *statement, const char *line)
{
    vec_each(part, statement->parts) {
        const char *text = (*part)->kind == N_STRING ? canonical_string(*part) : "";
        text += strspn(text, BLANKS);
        size_t size = strcspn(text, "%{");
        while (size && strchr(BLANKS, text[size - 1]))
            size--;
        if (size >= SHORTEST_TELLING_TEXT && strncmp(line, text, size) == 0)
            return true;
    }
    return false;
}

const char *locate_printed(const Survey *survey, const char *line)
{
    const Statement *found = NULL;

    line += strspn(line, BLANKS);
    vec_each(pair, survey->files) {
        vec_each(statement, pair->sides[SIDE_NEW].outline.all) {
            if (!prints(*statement, line))
                continue;
            if (found)
                return NULL;
            found = *statement;
        }
    }
    return found ? place_text(survey, found->node) : NULL;
}
