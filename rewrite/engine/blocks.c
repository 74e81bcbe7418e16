/* Edits that move whole statements a level in, and those that add top-level definitions. */
#include "rewrite/engine/proposal.h"
#include "rewrite/syntax/cells.h"

enum { LINE_WIDTH = 100 };

static bool can_indent(const Node *first, const Node *last)
{
    bool movable = starts_line(first) && ends_line(last) && !(first->flags & IS_ELIF);

    for (uint32_t i = node_index(first); movable && i <= node_index(last); i++)
        movable = !has_multiline_string(first->parent->kids[i]);
    return movable;
}

static bool is_blank(const char *line)
{
    return strchr("\r\n", line[strspn(line, " \t")]);
}

/* Where one more level goes in a line: after the indentation that `first` has. */
static size_t indent_place(const Node *first, const char *line)
{
    size_t blank = strspn(line, " \t"), depth = strlen(indent_of(first));

    return blank < depth ? blank : depth;
}

/* Each line but, unless it `opens_line`, the first. */
static const char *indented(const Node *first, const char *text, bool opens_line)
{
    Buffer out = {.arena = arena_of(first)};

    for (; *text; opens_line = true) {
        size_t size = strcspn(text, "\n"), place = 0;
        size += text[size] != 0;
        if (opens_line && !is_blank(text)) {
            buffer_add(&out, text, place = indent_place(first, text));
            buffer_puts(&out, indent_step(first));
        }
        buffer_add(&out, text + place, size - place);
        text += size;
    }
    return buffer_text(&out);
}

static bool is_replaced(EditList edits, uint32_t offset)
{
    vec_each(edit, edits)
        if (edit->span.start < offset && offset < edit->span.end)
            return true;
    return false;
}

/* The lines from the one at `start` to the last of `last`, other than those that `edits` replace.
 */
static void indent_lines(Rewrite *self, EditList edits, uint32_t start, const Node *last)
{
    const Tree *tree = tree_of(last);

    for (int line = tree_line(tree, start); line <= tree_line(tree, statement_end(last)); line++) {
        uint32_t offset = tree->line_starts.items[line - 1];
        const char *text = tree->text.data + offset;
        bool is_deleted = false;
        vec_each(edit, edits)
            is_deleted |= edit->span.start == offset && edit->span.end > line_end(tree, offset) &&
                          !*edit->text;
        offset += (uint32_t)indent_place(last, text);
        if (!is_blank(text) && !is_deleted && !is_replaced(edits, offset))
            add_edit(self, (Edit){.span = {offset, offset}, .text = indent_step(last)});
    }
}

void wrap_in_block(Rewrite *self, const Node *first, const Node *last, const char *header)
{
    if (!can_indent(first, last)) {
        require(self, false, "the statement has its line to itself");
        return;
    }
    insert_before(self, first, "%s:", header);
    indent_lines(self, (EditList){0}, first->span.start, last);
}

void wrap_in_if(Rewrite *self, const Node *first, const Node *last, const char *condition)
{
    wrap_in_block(self, first, last, text_format(arena_of(first), "if %s", condition));
}

bool can_write_guard(const Rewrite *self)
{
    const Node *first = self->guard.first;

    if (node_is_statement(first))
        return can_indent(first, self->guard.last);
    const Node *statement = node_statement((Node *)first);
    for (const Node *at = first; at != statement; at = at->parent)
        if (at->kind == N_STRING || at->scope != statement->scope)
            return false;
    return starts_line(statement);
}

static const char *guard_header(const Node *first, StringList tests)
{
    Arena *arena = arena_of(first);
    const char *indent = indent_of(first), *newline = newline_near(first);
    const char *test = text_join(arena, tests, " and ");

    if (strlen(indent) + strlen(test) + strlen("if :") > LINE_WIDTH) {
        const char *gap = text_format(arena, "%s%s%s", newline, indent, indent_step(first));
        test = text_format(arena, "(%s%s%s%s)", gap,
                           text_join(arena, tests, text_format(arena, "%sand ", gap)), newline,
                           indent);
    }
    return text_format(arena, "%sif %s:%s", indent, test, newline);
}

static void add_fallback(Rewrite *self)
{
    const Node *first = self->guard.first;
    const Tree *tree = tree_of(first);
    const char *newline = newline_near(first);
    Span own = {tree_line_start(tree, first->span.start),
                line_end(tree, statement_end(self->guard.last))};
    uint32_t after = next_line_start(tree, own.end);
    /* A file without a final line break stays without one. */
    bool is_last = after == own.end;

    add_edit(self, (Edit){.span = {after, after},
                          .text = text_format(tree->arena, "%s%selse:  " FALLBACK_MARK "%s%s%s",
                                              is_last ? newline : "", indent_of(first), newline,
                                              indented(first, tree_text(tree, own), true),
                                              is_last ? "" : newline),
                          .trails = true});
}

/* The new code stays where the old was, so that it keeps its identity. The original is copied. */
static void guard_statements(Rewrite *self, StringList tests)
{
    const Node *first = self->guard.first;
    const Tree *tree = tree_of(first);
    uint32_t start = tree_line_start(tree, first->span.start);
    EditList own = {0}, all = self->edits;

    self->edits = (EditList){0};
    vec_each(edit, all) {
        if (edit->is_preamble) {
            vec_push(tree->arena, &self->edits, *edit);
            continue;
        }
        start = edit->span.start < start ? edit->span.start : start;
        edit->text = indented(first, edit->text,
                              edit->span.start == edit->span.end &&
                                  edit->span.start == tree_line_start(tree, edit->span.start));
        vec_push(tree->arena, &own, *edit);
    }
    if (start < paragraph_start(first))
        require(self, false, "the rewrite lies within its guard");
    add_edit(self, (Edit){.span = {start, start}, .text = guard_header(first, tests)});
    vec_each(edit, own)
        vec_push(tree->arena, &self->edits, *edit);
    indent_lines(self, own, start, self->guard.last);
    add_fallback(self);
}

void guard_by_hand(Rewrite *self, const Node *first, const Node *last, const char *test,
                   StringList lines)
{
    StringList tests = {0};

    allow_guard(self, first, last);
    if (!require(self, can_write_guard(self), "the loop has its lines to itself"))
        return;
    const char *gap = text_format(arena_of(first), "%s%s", newline_near(first), indent_of(first));
    Span span = {first->span.start, line_end(tree_of(first), statement_end(last))};
    add_edit(self,
             (Edit){.span = span, .text = text_join(arena_of(first), lines, gap), .is_code = true});
    vec_push(arena_of(first), &tests, test);
    write_guard(self, tests);
    self->guard.is_from_run = self->context->options->observations;
}

static bool is_whole_operand(const Node *node)
{
    const Node *parent = node->parent;

    return node->outer.start != node->span.start || parent->kind == N_KEYWORD ||
           (node_is_statement(parent) && parent->kind < N_IF) ||
           (parent->kind == N_CALL && node != parent->kids[0]);
}

/* What goes before the new expression, and after it. A long one gets a line for each part. */
static void choice_text(const Node *node, StringList tests, const char **before, const char **after)
{
    const Tree *tree = tree_of(node);
    Arena *arena = tree->arena;
    const char *test = text_join(arena, tests, " and "), *original = text_as(node, BINDS_OR);
    size_t width = line_end(tree, node->span.start) - tree_line_start(tree, node->span.start);
    bool is_bare = is_whole_operand(node);

    if (width + strlen(test) + strlen(original) + strlen("( if  else )") <= LINE_WIDTH) {
        *before = is_bare ? "" : "(";
        *after = text_format(arena, " if %s else %s%s", test, original, is_bare ? "" : ")");
        return;
    }
    const char *margin = text_format(arena, "%s%s", newline_near(node), indent_of(node));
    const char *gap = text_format(arena, "%s%s", margin, indent_step(node_statement((Node *)node)));
    if (strlen(gap) + strlen("if ") + strlen(test) > LINE_WIDTH)
        test = text_join(arena, tests, text_format(arena, "%sand ", gap));
    *before = text_format(arena, "(%s", gap);
    *after = text_format(arena, "%sif %s%selse %s%s)", gap, test, gap, original, margin);
}

static void guard_expression(Rewrite *self, StringList tests)
{
    const Node *node = self->guard.first, *statement = node_statement((Node *)node);
    const Tree *tree = tree_of(node);
    Arena *arena = self->context->arena;
    uint32_t line = tree_line_start(tree, statement->span.start);
    const char *before, *after;
    bool is_marked = false;

    /* It is told from the author's own conditional expressions by starting with a helper. */
    if (*tests.items[0] != '_') {
        Spelling spelling = guard_spelling(self);
        tests.items[0] = text_format(arena, "%s() and %s",
                                     spelling.helper(spelling.data, GUARD_LENIENT), tests.items[0]);
    }
    choice_text(node, tests, &before, &after);
    if (*before && is_word_byte(tree->text.data[node->span.start - 1]))
        before = text_format(arena, " %s", before);
    if (*before)
        add_edit(self, (Edit){.span = {node->span.start, node->span.start}, .text = before});
    add_edit(self, (Edit){.span = {node->span.end, node->span.end}, .text = after});
    each_node(other, tree, statement)
        is_marked |=
            other->kind == N_CHOICE && node_statement(other) == statement && is_guard(other);
    if (!is_marked)
        add_edit(self, (Edit){.span = {line, line},
                              .text = text_format(arena, "%s" FALLBACK_MARK "%s",
                                                  indent_of(statement), newline_near(statement))});
    claim(self, statement);
}

void write_guard(Rewrite *self, StringList tests)
{
    self->guard.text = text_join(self->context->arena, tests, " and ");
    if (node_is_statement(self->guard.first))
        guard_statements(self, tests);
    else
        guard_expression(self, tests);
}

static const char *file_indent_step(const Tree *tree)
{
    vec_each(node, tree->nodes)
        if (node_is_statement(*node) && starts_line(*node) && *indent_of(*node))
            return indent_of(*node);
    return "    ";
}

static void add_definition(Buffer *out, const Node *near, const char *text)
{
    const char *newline = newline_near(near), *step = file_indent_step(tree_of(near));

    for (; *text; text++) {
        if (*text == '\t' || *text == '\n')
            buffer_puts(out, *text == '\t' ? step : newline);
        else
            buffer_add(out, text, 1);
    }
}

void replace_definition(Rewrite *self, const Node *definition, const char *text)
{
    const Tree *tree = tree_of(definition);
    Span span = {definition->span.start, next_line_start(tree, statement_end(definition))};
    Buffer out = {.arena = self->context->arena};

    add_definition(&out, definition, text);
    if (!text_equal(buffer_text(&out), tree_text(tree, span)))
        add_edit(self, (Edit){.span = span, .text = buffer_text(&out)});
}

void insert_definition(Rewrite *self, const Node *last, const Node *next, const char *text)
{
    const Tree *tree = tree_of(next);
    const char *newline = newline_near(next);
    uint32_t offset = last ? next_line_start(tree, statement_end(last)) : paragraph_start(next);
    Buffer out = {.arena = self->context->arena};

    if (last && !ends_line(last))
        require(self, false, "the imports have their lines to themselves");
    if (offset || self->imported)
        buffer_printf(&out, "%s%s", newline, newline);
    add_definition(&out, next, text);
    /* The blank lines that follow are shared by all that are added here. */
    vec_each(edit, self->edits)
        if (edit->is_preamble && edit->span.start == offset && is_blank(edit->text) &&
            !edit->text[strspn(edit->text, "\r\n")])
            edit->text = "";
    add_edit(self, (Edit){.span = {offset, offset}, .text = buffer_text(&out)});
    const char *after = tree->text.data + offset, *gap = "";
    for (int blank = 0; blank < 2 && !text_starts_with(after, CELL_MARK); blank++) {
        if (*after == '\r' || *after == '\n')
            after += text_starts_with(after, "\r\n") ? 2 : 1;
        else
            gap = text_format(out.arena, "%s%s", gap, newline);
    }
    add_edit(self, (Edit){.span = {offset, offset}, .text = gap});
}
