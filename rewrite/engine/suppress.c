/* A comment after code covers that statement, with its body. One on a line of its own covers the
 * next statement, or the whole file if it comes before all of the code. */
#include "rewrite/engine/suppress.h"

#include "rewrite/engine/rewrite.h"

#include <ctype.h>
#include <stdlib.h>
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

static bool is_name(const Registry *recipes, const char *word)
{
    for (size_t i = 0; i < recipes->count; i++)
        if (strcasecmp(word, recipes->items[i]->info.name) == 0)
            return true;
    if (strcasecmp(word, "ALL") == 0)
        return true;
    return strlen(word) == 4 && strchr("RN", toupper((unsigned char)*word)) &&
           strspn(word + 1, "0123456789") == 3;
}

/* False if it names nothing. One unknown name must not cancel the others. */
static bool read_names(Arena *arena, const Registry *recipes, const char *at, StringList *names,
                       const char **unknown)
{
    if (!take(&at, "["))
        return !*at || strchr("#-(", *at);
    for (at += strspn(at, ", "); *at && *at != ']'; at += strspn(at, ", ")) {
        const char *word = text_slice(arena, at, strcspn(at, ", ]"));
        if (is_name(recipes, word))
            vec_push(arena, names, word);
        else
            *unknown = word;
        at += strlen(word);
    }
    return *at && names->count;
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

typedef struct {
    Arena *arena;
    const Tree *tree;
    const Registry *recipes;
    NodeList statements; /* in the order of the text, once a comment needs them */
    Suppressions *out;
} Reader;

static int by_start(const void *left, const void *right)
{
    uint32_t a = (*(Node *const *)left)->span.start, b = (*(Node *const *)right)->span.start;

    return (a > b) - (a < b);
}

static size_t statements_before(Reader *self, uint32_t offset)
{
    if (!self->statements.count) {
        vec_each(node, self->tree->nodes)
            if (node_is_statement(*node))
                vec_push(self->arena, &self->statements, *node);
        if (self->statements.count)
            qsort((void *)self->statements.items, self->statements.count, sizeof(Node *), by_start);
    }
    size_t low = 0, high = self->statements.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (self->statements.items[middle]->span.start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Span reach_of(Reader *self, uint32_t comment)
{
    const Tree *tree = self->tree;
    uint32_t line = tree_line_start(tree, comment);
    bool is_alone = skip_blanks(tree->text.data + line) == tree->text.data + comment;
    size_t before = statements_before(self, comment);
    const Node *last = before ? self->statements.items[before - 1] : NULL;
    const Node *next = before < self->statements.count ? self->statements.items[before] : NULL;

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

static void read_comment(Reader *self, Span comment)
{
    Arena *arena = self->arena;
    Suppression found = {0};
    Misspelling slip = {comment.start, NULL};

    /* It may follow another tool's, as in `# noqa  # numlift: ignore`. */
    for (const char *at = tree_text(self->tree, comment); (at = strchr(at, '#'));) {
        at = skip_blanks(at + 1);
        if (text_starts_with(at, &FALLBACK_MARK[strlen("# ")]) || !take(&at, "numlift"))
            continue;
        bool has_colon = take(&at, ":"), ignores = take(&at, "ignore");
        bool whole_file = take(&at, "-file");
        if (!has_colon && !(ignores && strchr("[\r", *at)))
            continue;
        if (!has_colon || !ignores ||
            !read_names(arena, self->recipes, text_slice(arena, at, strcspn(at, "\r")),
                        &found.names, &slip.name)) {
            vec_push(arena, &self->out->misspelt, (Misspelling){comment.start, NULL});
            return;
        }
        if (slip.name)
            vec_push(arena, &self->out->misspelt, slip);
        found.covers =
            whole_file ? (Span){0, (uint32_t)self->tree->text.size} : reach_of(self, comment.start);
        vec_push(arena, &self->out->all, found);
        return;
    }
}

Suppressions *suppressions_of(Arena *arena, const Tree *tree, const Registry *recipes)
{
    Reader reader = {
        .arena = arena, .tree = tree, .recipes = recipes, .out = arena_one(arena, Suppressions)};

    vec_each(comment, tree->comments)
        if (memmem(tree->text.data + comment->start, comment->end - comment->start, "numlift", 7))
            read_comment(&reader, *comment);
    return reader.out;
}

void note_misspelt(Arena *arena, const Suppressions *self, const Tree *tree, const char *path,
                   StringList *notes)
{
    vec_each(slip, self->misspelt) {
        const char *fault =
            slip->name
                ? text_format(arena, "there is no recipe or rule `%s`", slip->name)
                : "this comment has no effect: write it as `# numlift: ignore[R201, RR-loop]`";
        vec_push(arena, notes,
                 text_format(arena, "%s:%d: %s", path, tree_line(tree, slip->offset), fault));
    }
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
