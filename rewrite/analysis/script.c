/* Tells a program from a library. */
#include "rewrite/analysis/project.h"

#include "base/files.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/guard_text.h"

#include <ctype.h>

static bool is_main_test(const Node *test)
{
    return test->kind == N_COMPARE && test->op == OP_EQUAL && strstr(text_of(test), "__name__") &&
           strstr(text_of(test), "__main__");
}

static bool calls_own_function(const Node *root)
{
    each_node(node, tree_of(root), root)
        if (node->kind == N_CALL && frame_of(node) == frame_of(root) && node->kids[0]->name &&
            map_get(&root->scope->module->functions, node->kids[0]->name) &&
            !qualified_name(node->kids[0]) && !guard_helper_named_by(node->kids[0]))
            return true;
    return false;
}

/* A library computes things too, but as constants, or for its functions to use. */
static bool is_for_library(const Node *target)
{
    while (target->kind == N_SUBSCRIPT || target->kind == N_ATTRIBUTE || target->kind == N_STARRED)
        target = target->kids[0];
    if (target->kind != N_NAME)
        return target->count && is_for_library(target->kids[0]);
    return !target->symbol || target->symbol->captured || *target->name == '_' ||
           (isupper((unsigned char)target->name[0]) && isupper((unsigned char)target->name[1]));
}

static bool shows_results(const Node *call)
{
    const char *dotted = call->kind == N_CALL ? qualified_name(call->kids[0]) : NULL;

    return text_equal(dotted, "builtins.print") || text_starts_with(dotted, "numpy.save") ||
           text_ends_with(dotted, ".show") || text_ends_with(dotted, ".savefig");
}

static bool changes_variable(const Node *call)
{
    return call->kind == N_CALL && call->kids[0]->kind == N_ATTRIBUTE &&
           !qualified_name(call->kids[0]) && !is_for_library(call->kids[0]);
}

static bool is_work(const Node *statement, bool is_repeated)
{
    switch (statement->kind) {
    case N_FUNCTION:
    case N_CLASS:
    case N_HANDLER:
        return false;
    case N_EXPRESSION:
        return shows_results(statement->kids[0]) || calls_own_function(statement) ||
               (is_repeated && changes_variable(statement->kids[0]));
    case N_ASSIGN:
    case N_UPDATE:
        return !is_for_library(statement->kids[1]) &&
               (is_repeated || statement->kids[1]->kind == N_SUBSCRIPT ||
                calls_own_function(statement));
    default:
        break;
    }
    if (statement->kind == N_IF && is_main_test(statement->kids[HEAD]))
        return true;
    each_child(child, statement, 0)
        if (child->kind < N_IMPORTED && is_work(child, is_repeated || node_is_loop(statement)))
            return true;
    return false;
}

bool is_in_package(const Module *module)
{
    int folder = (int)(path_name(module->path) - module->path);

    return digest_find(module->project,
                       text_format(module->arena, "%.*s__init__.py", folder, module->path));
}

/* A public function or class that the file has no use for is there for other files. The text is
 * the user's, since a rewrite may have written out a helper's only call. */
static bool offers_definition(const Module *module)
{
    const Digest *original = digest_find(module->project, module->path);

    each_child(statement, module->tree->root->kids[0], 0) {
        if ((statement->kind != N_FUNCTION && statement->kind != N_CLASS) ||
            statement->kids[DECORATORS])
            continue;
        const Symbol *symbol = statement->kids[TARGET]->symbol;
        if (*symbol->name != '_' && symbol->mentions.count == 1 && !symbol->captured &&
            count_calls_spelled(original ? digest_text(original) : module->tree->text,
                                symbol->name) <=
                (statement->kind == N_FUNCTION || statement->kids[HEAD]))
            return true;
    }
    return false;
}

bool works_when_run(Module *module)
{
    return module->has_cells || is_work(module->tree->root, false);
}

/* Editors' cell marks also serve as the headings of a library. */
static bool test_script(const Module *module)
{
    if (!module->is_notebook && (is_in_package(module) || is_test_file(module->path) ||
                                 scope_lookup(module->scope, "__all__") ||
                                 offers_definition(module) || !works_when_run((Module *)module)))
        return false;
    return !is_loaded_by_others((Module *)module);
}

bool is_script(Module *module)
{
    return module_test(module, test_script);
}
