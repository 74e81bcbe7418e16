#include "rewrite/analysis/interactive.h"

#include "rewrite/analysis/star_imports.h"
#include "rewrite/syntax/cells.h"

#include <string.h>

static void give_up_on(Symbol *symbol)
{
    if (symbol)
        symbol->captured = symbol->rebound_elsewhere = true;
}

/* A word may follow an escape such as \n, so it is tried both ways. */
static void note_words(Module *module, const Node *call, const char *text)
{
    for (const char *at = text; *at;) {
        size_t size = 0;
        while (is_word_byte(at[size]))
            size++;
        if (size) {
            const char *word = text_slice(module->arena, at, size);
            map_put(module->arena, spellings_in(module), word, (void *)call);
            give_up_on(scope_lookup(call->scope, word));
            if (at > text && at[-1] == '\\')
                give_up_on(scope_lookup(call->scope, word + 1));
        }
        at += size ? size : 1;
    }
}

static bool starts_with_magic(const Node *call, const char *names)
{
    const char *text = call->count > 1 ? text_of(call->kids[1]) : "";

    text += strspn(text, "\"'%");
    return text_among(text_slice(arena_of(call), text, strcspn(text, "\"' ")), names);
}

static void note_magic(Module *module, const Node *call)
{
    const char *text = text_of(call);
    bool runs_file = starts_with_magic(call, "run load");

    /* The text of a path or of a shell's command is not Python, but `{u}` and `$u` in it are. */
    if (!starts_with_magic(call, "matplotlib config load_ext autoreload pip conda") ||
        strpbrk(text, "{$"))
        note_words(module, call, text);
    module->scope->dynamic |= starts_with_magic(call, "reset reset_selective") ||
                              (starts_with_magic(call, "store") && strstr(text, "-r")) ||
                              (runs_file && (strstr(text, ".ipy") || strstr(text, "-i"))) ||
                              strstr(text, "globals(") || strstr(text, "locals(");
    if (!runs_file && !strstr(text, "import *"))
        return;
    vec_push(module->arena, &module->scope->star_imports, MAGIC_FUNCTION);
    note_unseen_bindings(module, call);
}

/* `_`, `__`, `_3` and `Out[3]`. A bound `_` is the author's own, and IPython leaves it alone. */
static bool reads_history(const Node *node)
{
    if (node->kind != N_NAME || node->symbol)
        return false;
    return text_among(node->name, "Out _oh") ||
           (node->name[0] == '_' && !node->name[strspn(node->name, "_0123456789")]);
}

static void note_displayed_values(Module *module)
{
    each_child(statement, module->tree->root->kids[0], 0)
        if (statement->kind == N_EXPRESSION)
            each_node(node, module->tree, statement)
                give_up_on(node->symbol);
}

/* As editors and Jupytext mark them. */
static bool has_cell_comment(const Tree *tree, Span span)
{
    for (size_t i = tree_comment_from(tree, span.start);
         i < tree->comments.count && tree->comments.items[i].start < span.end; i++) {
        const char *text = tree->text.data + tree->comments.items[i].start + 1;
        text += strspn(text, " ");
        if (text_starts_with(text, "%%") || text_starts_with(text, "In[") ||
            text_starts_with(text, "<codecell>"))
            return true;
    }
    return false;
}

void note_interactive_uses(Module *module)
{
    bool has_history = false;

    module->has_cells =
        module->is_notebook ||
        has_cell_comment(module->tree, (Span){0, (uint32_t)module->tree->text.size});
    if (!module->is_notebook && !map_get(&module->calls, "get_ipython"))
        return;
    vec_each(node, module->tree->nodes) {
        if (is_magic_call(*node))
            note_magic(module, *node);
        has_history |= module->is_notebook && reads_history(*node);
    }
    if (has_history)
        note_displayed_values(module);
}

bool opens_cell(const Node *statement, const Node *previous)
{
    const Module *module = statement->scope->module;
    Span gap = {previous ? previous->span.end : 0, statement->span.start};

    if (module->is_notebook)
        return cell_starts_within(module->tree, gap);
    return module->has_cells && has_cell_comment(module->tree, gap);
}
