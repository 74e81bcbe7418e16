/* Parses with tree-sitter and walks its tree once, bottom up, with a cursor. */
#include "rewrite/syntax/lower.h"

#include <pthread.h>
#include <string.h>
#include <tree_sitter/api.h>

const TSLanguage *tree_sitter_python(void);

/* Every later walk recurses, so this bounds the stack that they need. */
enum { MAX_DEPTH = 6000, MAX_SYMBOLS = 512 };

typedef struct {
    Tree *tree;
    TSTreeCursor cursor;
    Vec(Part) parts; /* a stack */
    const char *fault;
    uint32_t fault_at;
} Walk;

static const Lowering *lowerings[MAX_SYMBOLS];

static void index_lowerings(void)
{
    const TSLanguage *language = tree_sitter_python();

    for (uint32_t i = 0; i < ts_language_symbol_count(language) && i < MAX_SYMBOLS; i++)
        lowerings[i] = lowering_for(ts_language_symbol_name(language, (TSSymbol)i));
}

static void note_fault(Walk *self, const char *fault, uint32_t offset)
{
    if (!self->fault) {
        self->fault = fault;
        self->fault_at = offset;
    }
}

static void walk(Walk *self, int depth)
{
    TSNode node = ts_tree_cursor_current_node(&self->cursor);
    Span span = {ts_node_start_byte(node), ts_node_end_byte(node)};
    Part part = {ts_node_type(node), ts_tree_cursor_current_field_name(&self->cursor), NULL};
    size_t base = self->parts.count;

    if (ts_node_is_error(node) || ts_node_is_missing(node))
        note_fault(self, "invalid syntax", span.start);
    if (depth > MAX_DEPTH)
        note_fault(self, "nested too deeply to analyse", span.start);
    if (self->fault)
        return;
    if (ts_node_is_extra(node)) {
        if (text_equal(part.type, "comment"))
            vec_push(self->tree->arena, &self->tree->comments, span);
        return;
    }
    if (ts_node_is_named(node) && ts_tree_cursor_goto_first_child(&self->cursor)) {
        do
            walk(self, depth + 1);
        while (!self->fault && ts_tree_cursor_goto_next_sibling(&self->cursor));
        ts_tree_cursor_goto_parent(&self->cursor);
    }
    if (ts_node_is_named(node) && !self->fault) {
        Production production = {self->tree, span, NULL, self->parts.count - base};
        production.parts = production.count ? self->parts.items + base : NULL;
        part.node = lower(lowerings[ts_node_symbol(node)], &production);
    }
    self->parts.count = base;
    vec_push(self->tree->arena, &self->parts, part);
}

static void number_nodes(Tree *tree, Node *node, Node *parent)
{
    node->parent = parent;
    node->id = (uint32_t)tree->nodes.count;
    vec_push(tree->arena, &tree->nodes, node);
    if (node->flags & IS_MISREAD)
        node_statement(node)->flags |= IS_MISREAD;
    each_child(child, node, 0)
        number_nodes(tree, child, node);
    node->last_id = (uint32_t)tree->nodes.count - 1;
}

static void index_lines(Walk *self)
{
    Tree *tree = self->tree;

    vec_push(tree->arena, &tree->line_starts, 0);
    for (uint32_t i = 0; i < tree->text.size; i++) {
        if (tree->text.data[i] == '\n')
            vec_push(tree->arena, &tree->line_starts, i + 1);
        /* CPython starts a new line here and the grammar does not, so they would disagree. */
        else if (tree->text.data[i] == '\r' && tree->text.data[i + 1] != '\n')
            note_fault(self, "a line ends with a lone carriage return", i);
    }
}

static void build(Walk *self, const TSTree *parsed)
{
    TSNode root = ts_tree_root_node(parsed);

    self->cursor = ts_tree_cursor_new(root);
    walk(self, 0);
    ts_tree_cursor_delete(&self->cursor);
    /* A missing token that the grammar hides has no node of its own. */
    if (ts_node_has_error(root))
        note_fault(self, "invalid syntax", 0);
}

Tree *tree_parse(Arena *arena, Bytes text, Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Tree *tree = arena_one(arena, Tree);
    Walk self = {.tree = tree};

    if (text.size >= INT32_MAX) {
        error_set(error, "1: the file is too large to analyse");
        return NULL;
    }
    pthread_once(&once, index_lowerings);
    *tree = (Tree){.arena = arena, .text = text};
    index_lines(&self);

    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_python());
    TSTree *parsed = ts_parser_parse_string(parser, NULL, text.data, (uint32_t)text.size);
    build(&self, parsed);
    ts_tree_delete(parsed);
    ts_parser_delete(parser);

    if (self.fault || !self.parts.count) {
        error_set(error, "%d: %s", tree_line(tree, self.fault_at), self.fault);
        return NULL;
    }
    tree->root = self.parts.items[0].node;
    number_nodes(tree, tree->root, NULL);
    return tree;
}
