/* A comment after code covers that statement, with its body. One on a line of its own covers the
 * next statement, or the whole file if it comes before all of the code. */
#include "rewrite/suppress.h"

#include "rewrite/engine.h"

#include <ctype.h>
#include <string.h>

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

static bool take(const char **at, const char *word)
{
    bool found = strncasecmp(*at, word, strlen(word)) == 0;

    *at = found ? skip_blanks(*at + strlen(word)) : *at;
    return found;
}

static bool is_name(const char *word)
{
    for (size_t i = 0; i < recipe_count(); i++)
        if (strcasecmp(word, recipe_info(i)->name) == 0)
            return true;
    if (strcasecmp(word, "ALL") == 0)
        return true;
    return strlen(word) == 4 && strchr("RN", toupper((unsigned char)*word)) &&
           strspn(word + 1, "0123456789") == 3;
}

static bool read_names(Arena *arena, const char *at, StringList *names)
{
    if (!take(&at, "["))
        return !*at || strchr("#-(", *at);
    for (at += strspn(at, ", "); *at != ']'; at += strspn(at, ", ")) {
        const char *word = text_slice(arena, at, strcspn(at, ", ]"));
        if (!is_name(word))
            return false;
        vec_push(arena, names, word);
        at += strlen(word);
    }
    return names->count > 0;
}

static bool is_docstring(const Node *statement)
{
    return statement->kind == N_EXPRESSION && statement->kids[0]->kind == N_STRING;
}

static bool has_body(const Node *statement)
{
    return statement->kind >= N_IF;
}

/* The statement and all others on its first line, as in `for x in y: a = 1; b = 2`. */
static Span lines_of(const Tree *tree, const Node *statement)
{
    Span span = {tree_line_start(tree, statement->span.start), statement->span.end};

    for (const Node *outer = statement; outer && outer->span.start >= span.start;
         outer = outer->parent)
        if (node_is_statement(outer) && outer->span.end > span.end)
            span.end = outer->span.end;
    return span;
}

static Span reach_of(const Tree *tree, uint32_t comment)
{
    uint32_t line = tree_line_start(tree, comment);
    bool is_alone = skip_blanks(tree->text.data + line) == tree->text.data + comment;
    const Node *last = NULL, *next = NULL;

    each_node(node, tree, tree->root) {
        if (!node_is_statement(node))
            continue;
        if (node->span.start < comment && (!last || node->span.start > last->span.start))
            last = node;
        if (node->span.start > comment && (!next || node->span.start < next->span.start))
            next = node;
    }
    if (!last ||
        (is_alone && is_docstring(last) && last->parent->parent == tree->root && !node_index(last)))
        return (Span){0, (uint32_t)tree->text.size};
    if (has_body(last) ? !is_alone : last->span.end > line)
        return lines_of(tree, last);
    if (!next)
        return (Span){0};
    /* After `else:` or `except:`, which start no statement. */
    return is_alone ? lines_of(tree, next) : next->parent->span;
}

static void read_comment(Arena *arena, const Tree *tree, Span comment, Suppressions *out)
{
    Suppression found = {0};

    /* It may follow another tool's, as in `# noqa  # numlift: ignore`. */
    for (const char *at = tree_text(tree, comment); (at = strchr(at, '#'));) {
        at = skip_blanks(at + 1);
        if (!take(&at, "numlift"))
            continue;
        bool has_colon = take(&at, ":"), ignores = take(&at, "ignore");
        bool whole_file = take(&at, "-file");
        if (!has_colon && !(ignores && strchr("[\r", *at)))
            continue;
        if (!has_colon || !ignores ||
            !read_names(arena, text_slice(arena, at, strcspn(at, "\r")), &found.names)) {
            vec_push(arena, &out->misspelt, comment.start);
            return;
        }
        found.covers =
            whole_file ? (Span){0, (uint32_t)tree->text.size} : reach_of(tree, comment.start);
        vec_push(arena, &out->all, found);
        return;
    }
}

Suppressions *suppressions_of(Arena *arena, const Tree *tree)
{
    Suppressions *self = arena_one(arena, Suppressions);

    vec_each(comment, tree->comments)
        if (memmem(tree->text.data + comment->start, comment->end - comment->start, "numlift", 7))
            read_comment(arena, tree, *comment, self);
    return self;
}

void note_misspelt(Arena *arena, const Suppressions *self, const Tree *tree, const char *path,
                   StringList *notes)
{
    vec_each(offset, self->misspelt)
        vec_push(arena, notes,
                 text_format(arena,
                             "%s:%d: this comment has no effect: write it as "
                             "`# numlift: ignore[R201, RR-loop]`",
                             path, tree_line(tree, *offset)));
}

static bool names(const Suppression *self, const char *code)
{
    vec_each(name, self->names)
        if (strcasecmp(*name, code) == 0 || strcasecmp(*name, "ALL") == 0)
            return true;
    return !self->names.count;
}

bool is_span_suppressed(const Suppressions *self, Span span, const char *code)
{
    vec_each(one, self->all)
        if (span.start < one->covers.end && one->covers.start < span.end && names(one, code))
            return true;
    return false;
}

bool is_suppressed(const Suppressions *self, const Node *node, const char *code)
{
    return is_span_suppressed(self, (Span){node->span.start, node->span.start + 1}, code);
}
