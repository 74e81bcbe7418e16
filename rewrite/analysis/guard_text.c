#include "rewrite/analysis/guard_text.h"

static const char *const NAMES[] = {
    [GUARD_LENIENT] = "_lenient",   [GUARD_PLAIN] = "_plain",     [GUARD_NUMBER] = "_number",
    [GUARD_WRITABLE] = "_writable", [GUARD_STORED] = "_stored",   [GUARD_DEFINED] = "_defined",
    [GUARD_RECORDS] = "_records",   [GUARD_VECTORS] = "_vectors",
};

const char *guard_helper_name(GuardHelper helper)
{
    return NAMES[helper];
}

static bool has_mark(const Node *definition, const char *mark)
{
    const char *line = tree_of(definition)->text.data + definition->span.start;
    /* A formatter may have given the parameters lines of their own. */
    size_t size = definition->kids[BODY]->kids[0]->span.start - definition->span.start;

    return definition->kids[TARGET]->name[0] == '_' && memmem(line, size, mark, strlen(mark));
}

bool defines_kernel_helper(const Node *statement)
{
    return (statement->kind == N_FUNCTION || statement->kind == N_CLASS) &&
           has_mark(statement, KERNEL_MARK);
}

bool is_kernel_helper(const Node *name)
{
    const Symbol *symbol = name->kind == N_NAME ? name->symbol : NULL;

    return symbol && symbol->bindings.count == 1 &&
           defines_kernel_helper(symbol->bindings.items[0]->parent);
}

GuardHelper guard_helper_defined_by(const Node *statement)
{
    if (statement->kind != N_FUNCTION || !has_mark(statement, GUARD_MARK))
        return GUARD_NONE;
    for (GuardHelper helper = GUARD_NONE + 1; helper < GUARD_HELPER_COUNT; helper++)
        if (text_starts_with(statement->kids[TARGET]->name, NAMES[helper]))
            return helper;
    return GUARD_NONE;
}

GuardHelper guard_helper_named_by(const Node *name)
{
    const Symbol *symbol = name->kind == N_NAME ? name->symbol : NULL;

    return symbol && symbol->bindings.count == 1
               ? guard_helper_defined_by(symbol->bindings.items[0]->parent)
               : GUARD_NONE;
}

const Node *guard_helper_in(const Module *module, GuardHelper helper)
{
    each_child(statement, module->tree->root->kids[0], 0)
        if (guard_helper_defined_by(statement) == helper)
            return statement;
    return NULL;
}

bool has_guards(const Module *module)
{
    Bytes text = module->tree->text;

    return bytes_find(text, text.data, FALLBACK_MARK) != NULL;
}

/* Past its indentation. */
static const char *line_text(const Tree *tree, int line)
{
    const char *start = tree->text.data + tree->line_starts.items[line - 1];

    return start + strspn(start, " \t");
}

/* A guarded expression's test starts with a helper, which tells it from the author's own. */
static bool is_guard_test(const Node *test)
{
    while (test->kind == N_LOGICAL)
        test = test->kids[0];
    return test->kind == N_CALL && guard_helper_named_by(test->kids[0]);
}

bool is_guard(const Node *node)
{
    const Tree *tree = tree_of(node);

    if (node->kind == N_CHOICE)
        return is_guard_test(node->kids[1]);
    if (node->kind != N_IF || !node_is(node->kids[ELSE], N_BLOCK))
        return false;
    /* The mark is on the last line above the first statement that is not blank or a comment. */
    int line = tree_line(tree, node->kids[ELSE]->kids[0]->span.start) - 1;
    while (line > 1 && strchr("#\r\n", *line_text(tree, line)))
        line--;
    if (line < 1 || !text_starts_with(line_text(tree, line), "else:"))
        return false;
    const char *rest = line_text(tree, line) + strlen("else:");
    return text_starts_with(rest + strspn(rest, " \t"), FALLBACK_MARK);
}

bool is_fallback(const Node *node)
{
    if (!module_test(node->scope->module, has_guards))
        return false;
    for (; node->parent; node = node->parent)
        if (node->parent->count > ELSE && node == node->parent->kids[ELSE] &&
            is_guard(node->parent))
            return true;
    return false;
}
