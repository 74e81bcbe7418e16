/* A rewrite's edits, in terms of statements: on their own lines, after semicolons or after colons.
 */
#include "rewrite/engine/proposal.h"
#include "rewrite/syntax/cells.h"

#include <string.h>

static const char OWN_LINE[] = "the statement has its line to itself";

void add_edit(Rewrite *self, Edit edit)
{
    const Module *module = self->context->module;

    if (module->is_notebook && edit.span.start == edit.span.end)
        edit.span.start = edit.span.end = offset_within_cell(module->tree, edit.span.start);
    if (module->is_notebook && touches_marked_line(module->tree, edit.span))
        require(self, false, "the edit leaves magics and the bounds of cells as they are");
    vec_push(self->context->arena, &self->edits, edit);
}

static void insert_line(Rewrite *self, const Node *statement, uint32_t offset, const char *line)
{
    add_edit(self, (Edit){.span = {offset, offset},
                          .text = text_format(self->context->arena, "%s%s%s", indent_of(statement),
                                              line, newline_near(statement)),
                          .is_code = *line != '#'});
}

/* The statement whose line this one shares: the first before a semicolon, or the one with a colon.
 */
static const Node *line_leader(const Node *statement)
{
    while (!starts_line(statement) && statement->parent) {
        const Node *previous = node_sibling(statement, -1);
        statement = previous ? previous : node_statement(statement->parent);
    }
    return statement;
}

static void insert_comment(Rewrite *self, const Node *statement, const char *comment)
{
    const Node *leader = line_leader(statement);

    insert_line(self, leader, tree_line_start(tree_of(leader), leader->span.start), comment);
}

static bool some_edit_holds(const Rewrite *self, const char *text)
{
    vec_each(edit, self->edits)
        if (strstr(edit->text, text))
            return true;
    return false;
}

static void replace_keeping_comments(Rewrite *self, const Node *statement, Span span,
                                     const char *text)
{
    const Tree *tree = tree_of(statement);
    StringList lost = {0};

    /* `while(a)` and `return(b)` have no blank of their own. */
    if (span.start && is_word_byte(tree->text.data[span.start - 1]) && is_word_byte(*text))
        text = text_format(tree->arena, " %s", text);
    if (*text && is_word_byte(text[strlen(text) - 1]) && is_word_byte(tree->text.data[span.end]))
        text = text_format(tree->arena, "%s ", text);
    add_edit(self, (Edit){.span = span, .text = text, .is_code = *text});
    for (size_t i = tree_comment_from(tree, span.start); i < tree_comment_from(tree, span.end);
         i++) {
        const Span *comment = &tree->comments.items[i];
        const char *words = tree_text(tree, (Span){comment->start, line_end(tree, comment->start)});
        if (!some_edit_holds(self, words))
            vec_push(tree->arena, &lost, words);
    }
    vec_each(words, lost)
        insert_comment(self, statement, *words);
}

void replace(Rewrite *self, const Node *node, const char *format, ...)
{
    Span span = {node->span.start, node_is_statement(node) ? statement_end(node) : node->span.end};
    const char *text;

    FORMAT_ARGUMENTS(self->context->arena, format, text);
    replace_keeping_comments(self, node_statement((Node *)node), span, text);
}

void replace_span(Rewrite *self, const Node *statement, Span span, const char *format, ...)
{
    const char *text;

    FORMAT_ARGUMENTS(self->context->arena, format, text);
    replace_keeping_comments(self, statement, span, text);
}

static bool needs_own_line(const char *line)
{
    return text_ends_with(line, ":") || strchr(" \t#", *line);
}

static void insert_ahead(Rewrite *self, const Node *statement, const char *line,
                         bool above_comments)
{
    uint32_t start = statement->span.start;

    if (starts_line(statement) && !(statement->flags & IS_ELIF))
        insert_line(self, statement,
                    above_comments ? paragraph_start(statement)
                                   : tree_line_start(tree_of(statement), start),
                    line);
    else if (needs_own_line(line) || statement->kind >= N_IF)
        require(self, false, OWN_LINE);
    else
        add_edit(self, (Edit){.span = {start, start},
                              .text = text_format(self->context->arena, "%s; ", line),
                              .is_code = true});
}

void insert_before(Rewrite *self, const Node *statement, const char *format, ...)
{
    const char *line;

    FORMAT_ARGUMENTS(self->context->arena, format, line);
    insert_ahead(self, statement, line, false);
}

void insert_above(Rewrite *self, const Node *statement, const char *format, ...)
{
    const char *line;

    FORMAT_ARGUMENTS(self->context->arena, format, line);
    insert_ahead(self, statement, line, true);
}

void insert_after(Rewrite *self, const Node *statement, const char *format, ...)
{
    Arena *arena = self->context->arena;
    uint32_t end = statement_end(statement);
    const char *line;

    FORMAT_ARGUMENTS(arena, format, line);
    if (starts_line(statement) && ends_line(statement)) {
        const char *newline = newline_near(statement), *indent = indent_of(statement);
        end = next_line_start(tree_of(statement), end);
        /* A file without a final line break stays without one. */
        line = strchr("\r\n", tree_of(statement)->text.data[end - 1])
                   ? text_format(arena, "%s%s%s", indent, line, newline)
                   : text_format(arena, "%s%s%s", newline, indent, line);
    } else if (needs_own_line(line)) {
        require(self, false, OWN_LINE);
    } else {
        line = text_format(arena, "; %s", line);
    }
    add_edit(self, (Edit){.span = {end, end}, .text = line, .is_code = true, .trails = true});
}

static Span whole_lines(const Rewrite *self, const Node *statement)
{
    const Tree *tree = tree_of(statement);
    uint32_t start = tree_line_start(tree, statement->span.start), end = statement_end(statement);

    end += (uint32_t)strspn(tree->text.data + end, " \t\f;");
    if (tree->text.data[end] == '#') {
        if (!some_edit_holds(self, tree_text(tree, (Span){end, line_end(tree, end)})))
            return (Span){statement->span.start, end};
        end = line_end(tree, end);
    }
    if (!tree->text.data[end])
        return (Span){start - (start ? (uint32_t)strlen(newline_near(statement)) : 0), end};
    return (Span){start, next_line_start(tree, end)};
}

void delete_statement(Rewrite *self, const Node *statement)
{
    const Node *next = node_sibling(statement, 1), *previous = node_sibling(statement, -1);

    /* Or two deletions could leave the block empty. */
    claim(self, statement->parent);
    if (!next && !previous)
        replace(self, statement, "pass");
    else if (next && !ends_line(statement))
        replace_keeping_comments(self, statement, (Span){statement->span.start, next->span.start},
                                 "");
    else if (previous && !starts_line(statement))
        replace_keeping_comments(self, statement, (Span){previous->span.end, statement->span.end},
                                 "");
    else
        replace_keeping_comments(self, statement, whole_lines(self, statement), "");
}
