#include "recipes/port/api_library.h"

#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/gaps.h"
#include "rewrite/engine/proposal.h"
#include "rewrite/library/api.h"
#include "rewrite/library/python_names.h"
#include "rewrite/syntax/cells.h"

#include <string.h>

/* The files *_helpers.py.in. */
extern const char PORT_HELPERS[];

/* What goes to the top of a file, in its order there. */
typedef enum { TIER_IMPORT = 1, TIER_DEFINITION, TIER_BLANK } Tier;

static const char *definition_of(const char *name)
{
    static Embedded helpers = {.source = PORT_HELPERS};

    return embedded_definition(&helpers, name);
}

const char *helper_method(Arena *arena, const char *name)
{
    const char *start = strstr(PORT_HELPERS, text_format(arena, "\n    def %s(", name));

    return start ? text_slice(arena, start, (size_t)(strstr(start, "\n\n") + 1 - start)) : NULL;
}

const Node *helper_refuses(const char *name, const Node *call, int leading)
{
    Arena *arena = arena_of(call);
    StringList keywords = {0};
    int places = 0;
    bool by_place = true, variadic = false, takes_any = false;

    /* A class takes what the one that it derives from does. */
    if (text_starts_with(definition_of(name), "class "))
        return NULL;
    for (const char *at = strchr(definition_of(name), '('); *at != ')'; at += strcspn(at, ",)")) {
        at += strspn(at, "(, ");
        if (*at == '/') {
            keywords.count = 0;
        } else if (text_starts_with(at, "**")) {
            takes_any = true;
        } else if (*at == '*') {
            variadic = is_word_byte(at[1]);
            by_place = false;
        } else {
            vec_push(arena, &keywords, text_slice(arena, at, strcspn(at, "=,)")));
            places += by_place;
        }
    }
    each_child(argument, call, 1)
        if (argument->kind == N_KEYWORD
                ? !takes_any && (!argument->name || !list_contains(keywords, argument->name))
                : !variadic && (argument->kind == N_STARRED || ++leading > places))
            return argument;
    return NULL;
}

static Module *module_of(const Library *self)
{
    return self->rw->context->module;
}

static bool is_preamble(const Node *statement)
{
    return statement->kind == N_IMPORT ||
           (statement->kind == N_EXPRESSION &&
            (statement->kids[0]->kind == N_STRING || is_magic_call(statement->kids[0])));
}

/* The plain import of NumPy, or of a runtime in its place, that runs before the rewrite does. */
static const Node *array_import(const Library *self)
{
    Module *module = module_of(self);

    each_child(statement, module->tree->root->kids[0], 0) {
        if (statement->last_id >= self->where->id)
            break;
        for (uint32_t i = 0; statement->kind == N_IMPORT && i < statement->count; i++) {
            const Node *name = statement->kids[i]->count ? statement->kids[i]->kids[0] : NULL;
            if (name && text_equal(qualified_name_in(module->scope, name->name), "numpy") &&
                !is_host_name(self->rw->context->options->target, name))
                return name;
        }
    }
    return NULL;
}

/* The last of the imports around that one, or of those that open the file. NULL if none do. */
static const Node *last_import(const Library *self)
{
    const Node *name = array_import(self), *last = NULL;
    const Node *at =
        name ? node_statement((Node *)name) : tree_of(self->where)->root->kids[0]->kids[0];

    for (; at && at->last_id < self->where->id && is_preamble(at); at = node_sibling(at, 1))
        last = at;
    return last;
}

/* Then every rewrite puts the same lines in the same place, so one pass can make them all. */
static bool opens_with_array_import(const Library *self)
{
    const Node *name = array_import(self);

    for (const Node *at = name ? node_statement((Node *)name) : NULL; at; at = node_sibling(at, -1))
        if (!is_preamble(at))
            return false;
    return name;
}

/* That the lines run says nothing about the rewrite, so they do not count as its code. */
static void add_lines(Library *self, const Node *after, Tier tier, const char *lines)
{
    for (const Node *next; after && !ends_line(after) && (next = node_sibling(after, 1)) &&
                           next->last_id < self->where->id;)
        after = next;
    const Tree *tree = module_of(self)->tree;
    const Node *first = tree->root->kids[0]->kids[0];
    uint32_t offset = after ? next_line_start(tree, statement_end(after))
                            : tree_line_start(tree, first->span.start);
    const char *newline = newline_near(first);
    Buffer text = {.arena = tree->arena};

    if (module_of(self)->is_notebook)
        offset = offset_within_cell(tree, offset);
    if (after && !ends_line(after))
        require(self->rw, false, "the imports have their lines to themselves");
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        buffer_add(&text, lines, (size_t)(end - lines));
        buffer_puts(&text, newline);
    }
    buffer_puts(&text, lines);
    vec_push(tree->arena, &self->rw->edits,
             (Edit){.span = {offset, offset}, .text = buffer_text(&text), .tier = tier});
    if (!opens_with_array_import(self))
        claim(self->rw, module_of(self));
}

/* Two blank lines follow, counting those that are there. */
static void close_paragraphs(Library *self, const Node *after)
{
    const Tree *tree = module_of(self)->tree;
    uint32_t offset = after ? next_line_start(tree, statement_end(after)) : 0;
    const char *blanks = "\n\n";

    for (; after && *blanks && line_end(tree, offset) == offset; blanks++)
        offset = next_line_start(tree, offset);
    if (*blanks)
        add_lines(self, after, TIER_BLANK, blanks);
}

static const char *alias_of(Library *self)
{
    const Node *name = array_import(self);

    if (!self->alias && name)
        self->alias = name->name;
    if (!self->alias) {
        self->alias = unused_name(module_of(self), "np");
        add_lines(self, last_import(self), TIER_IMPORT,
                  text_format(arena_of(self->where), "import numpy as %s\n", self->alias));
    }
    return self->alias;
}

const char *library_array_name(Library *self, const Node *where, const char *name)
{
    const char *alias = alias_of(self);
    const Symbol *symbol = scope_lookup(where->scope, alias);

    if (symbol && !text_equal(qualified_name_in(where->scope, alias), "numpy"))
        require(self->rw, false, "`%s` means NumPy here", alias);
    return text_format(arena_of(where), "%s.%s", alias, name);
}

const char *library_host_name(Library *self, const char *name)
{
    Module *module = module_of(self);
    const Node *import = array_import(self);

    if (!self->has_host && !map_get(spellings_in(module), HOST_ALIAS))
        add_lines(self, import ? node_statement((Node *)import) : last_import(self), TIER_IMPORT,
                  "import numpy as " HOST_ALIAS "\n");
    else if (!self->has_host && !text_equal(qualified_name_in(module->scope, HOST_ALIAS), "numpy"))
        require(self->rw, false, "the name `" HOST_ALIAS "` is free");
    self->has_host = true;
    return text_format(module->arena, HOST_ALIAS ".%s", name);
}

static const Node *existing_helper(const Module *module, const char *name)
{
    const char *dotted = text_format(module->arena, "helper.%s", name);

    each_child(statement, module->tree->root->kids[0], 0)
        if ((statement->kind == N_FUNCTION || statement->kind == N_CLASS) &&
            text_equal(helper_named_by(statement->kids[TARGET]), dotted))
            return statement;
    return NULL;
}

/* As after `from numpy import *`, or `max = 10`. */
static bool is_hidden_builtin(const Module *module, const char *word)
{
    return (scope_lookup(module->scope, word) ||
            (module->scope->star_imports.count &&
             (api_in("numpy", word)->id || is_sometimes_numpys(word)))) &&
           api_in("builtins", word)->id;
}

static const char *builtin_name(Library *self, const char *word)
{
    if (!self->has_builtins && !scope_lookup(module_of(self)->scope, "builtins"))
        add_lines(self, last_import(self), TIER_IMPORT, "import builtins\n");
    self->has_builtins = true;
    return text_format(arena_of(self->where), "builtins.%s", word);
}

static const char *local_word(void *library, const char *word, const char *after)
{
    Library *self = library;

    (void)after;
    if (text_equal(word, "np"))
        return alias_of(self);
    if (is_hidden_builtin(module_of(self), word))
        return builtin_name(self, word);
    /* CuPy's draws are in order as they are. */
    if (text_equal(word, "_InOrder") && self->rw->context->options->target == TARGET_CUPY)
        return "";
    if (text_equal(word, HOST_ALIAS))
        library_host_name(self, "");
    return *word == '_' && definition_of(word) ? library_helper(self, word) : word;
}

typedef struct {
    Arena *arena;
    StringList names, texts;
} Needs;

static void add_with_needs(Needs *self, const char *name, const char *text);

static const char *note_need(void *needs, const char *word, const char *after)
{
    Needs *self = needs;

    if ((*word == '_' || *after == '(') && definition_of(word) && !list_contains(self->names, word))
        add_with_needs(self, word, definition_of(word));
    return word;
}

static void add_with_needs(Needs *self, const char *name, const char *text)
{
    vec_push(self->arena, &self->names, name);
    vec_push(self->arena, &self->texts, text);
    (void)respelled(&(Respelling){self->arena, "", "", note_need, self}, text);
}

StringList helper_with_needs(Arena *arena, const char *name, const char *methods)
{
    Needs needs = {.arena = arena};

    add_with_needs(&needs, name, text_format(arena, "%s%s", definition_of(name), methods));
    return needs.texts;
}

const char *library_class(Library *self, const char *name, const char *methods)
{
    Module *module = module_of(self);
    const Node *existing = existing_helper(module, name);
    const char *local = existing ? existing->kids[TARGET]->name : map_get(&self->names, name);

    for (size_t i = 0; module->backend && i < module->scope->variables.count; i++)
        if (text_equal(imported_helper(module->scope->variables.items[i]), name))
            local = module->scope->variables.items[i]->name;
    if (local)
        return local;
    local = unused_name(module, name);
    map_put(module->arena, &self->names, name, (void *)local);
    if (self->rw->context->options->only_weighs)
        return local;
    Respelling here = {module->arena, HELPER_MARK, indent_step(self->where), local_word, self};
    const char *text =
        respelled(&here, text_format(module->arena, "%s%s", definition_of(name), methods));
    vec_push(module->arena, &self->paragraphs, text);
    return local;
}

const char *library_helper(Library *self, const char *name)
{
    return library_class(self, name, "");
}

void library_add_variable(Library *self, const char *name, const char *value)
{
    /* Another rewrite would choose the same name. */
    claim(self->rw, module_of(self));
    vec_push(arena_of(self->where), &self->paragraphs,
             text_format(arena_of(self->where), "%s = %s\n", name, value));
}

void library_close(Library *self)
{
    const Node *after = last_import(self);

    /* After the definitions that are there, which the new ones may need at once. */
    for (const Node *next; after && (next = node_sibling(after, 1)) &&
                           (next->kind == N_FUNCTION || next->kind == N_CLASS) &&
                           helper_named_by(next->kids[TARGET]);)
        after = next;
    vec_each(paragraph, self->paragraphs)
        add_lines(self, after, TIER_DEFINITION,
                  text_format(arena_of(self->where), "\n\n%s", *paragraph));
    if (self->paragraphs.count)
        close_paragraphs(self, after);
}

static void add_evaluated(const Node *node, NodeList *found)
{
    each_child(child, node, 0) {
        if (child->kind == N_BLOCK &&
            (!child->count || frame_of(child->kids[0])->node->kind != N_CLASS))
            continue;
        vec_push(arena_of(node), found, child);
        add_evaluated(child, found);
    }
}

NodeList nodes_evaluated_by(const Node *statement)
{
    NodeList found = {0};

    add_evaluated(statement, &found);
    return found;
}

const char *argument_text(const Node *argument)
{
    return tree_text(tree_of(argument), argument->outer);
}

void insert_at(Rewrite *rw, const Node *node, uint32_t offset, const char *text)
{
    replace_span(rw, node_statement((Node *)node), (Span){offset, offset}, "%s", text);
}

void wrap_in_call(Rewrite *rw, const Node *node, const char *function)
{
    insert_at(rw, node, node->outer.start, text_format(arena_of(node), "%s(", function));
    insert_at(rw, node, node->outer.end, ")");
}

uint32_t arguments_start(const Node *call)
{
    const char *text = tree_of(call)->text.data;

    return (uint32_t)(strchr(text + call->kids[0]->outer.end, '(') + 1 - text);
}

void replace_callee(Rewrite *rw, const Node *call, const char *function, const char *leading)
{
    replace_span(rw, node_statement((Node *)call), (Span){call->span.start, arguments_start(call)},
                 "%s(%s%s", function, leading, *leading && call->count > 1 ? ", " : "");
}
