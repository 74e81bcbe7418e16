#include "rewrite/edit/layout.h"

#include <string.h>

enum { MAX_BRIEF = 48 };

static const char BLANKS[] = " \t\f";

Precedence precedence_of(const Node *expression)
{
    static const Precedence of_operator[OP_COUNT] = {
        [OP_ADD] = BINDS_SUM,
        [OP_SUBTRACT] = BINDS_SUM,
        [OP_MULTIPLY] = BINDS_PRODUCT,
        [OP_DIVIDE] = BINDS_PRODUCT,
        [OP_MODULO] = BINDS_PRODUCT,
        [OP_FLOOR_DIVIDE] = BINDS_PRODUCT,
        [OP_MATMUL] = BINDS_PRODUCT,
        [OP_POWER] = BINDS_POWER,
        [OP_BIT_AND] = BINDS_BIT_AND,
        [OP_BIT_OR] = BINDS_BIT_OR,
        [OP_BIT_XOR] = BINDS_BIT_XOR,
        [OP_LEFT_SHIFT] = BINDS_SHIFT,
        [OP_RIGHT_SHIFT] = BINDS_SHIFT,
        [OP_AND] = BINDS_AND,
        [OP_OR] = BINDS_OR,
    };

    switch (expression->kind) {
    case N_BINARY:
    case N_LOGICAL:
        return of_operator[expression->op];
    case N_UNARY:
        return BINDS_UNARY;
    case N_NOT:
        return BINDS_NOT;
    case N_COMPARE:
        return BINDS_COMPARISON;
    case N_CHOICE:
    case N_LAMBDA:
        return BINDS_ARGUMENT;
    case N_TUPLE:
    case N_WALRUS:
    case N_YIELD:
    case N_OPAQUE:
        return BINDS_TUPLE;
    default:
        return BINDS_ATOM;
    }
}

static bool has_own_parentheses(const Node *node)
{
    return node->outer.start != node->span.start;
}

static uint32_t skip_comment(const Tree *tree, uint32_t offset)
{
    if (tree->text.data[offset] != '#')
        return offset;
    size_t next = tree_comment_from(tree, offset);
    bool starts_here = next < tree->comments.count && tree->comments.items[next].start == offset;
    return starts_here ? tree->comments.items[next].end : offset;
}

static uint32_t skip_string(const Node *root, uint32_t offset)
{
    if (strchr("'\"", tree_of(root)->text.data[offset]))
        each_node(node, tree_of(root), root)
            if (node->kind == N_STRING && node->span.start <= offset && offset < node->span.end &&
                !strpbrk(text_of(node), "\r\n"))
                return node->span.end - 1;
    return offset;
}

/* Whether it relies on brackets around it to go on to another line. */
static bool breaks_in_the_open(const Node *node)
{
    const Tree *tree = tree_of(node);
    int depth = 0;

    if (!strpbrk(text_of(node), "\r\n"))
        return false;
    for (uint32_t at = node->span.start; at < node->span.end; at++) {
        at = skip_string(node, skip_comment(tree, at));
        char byte = tree->text.data[at];
        depth += (strchr("([{", byte) != NULL) - (strchr(")]}", byte) != NULL);
        if (depth <= 0 && strchr("\r\n", byte))
            return true;
    }
    return has_multiline_string(node);
}

const char *text_as(const Node *expression, Precedence needed)
{
    const char *text = text_of(expression);

    if (precedence_of(expression) >= needed && !breaks_in_the_open(expression))
        return text;
    if (has_own_parentheses(expression))
        return tree_text(tree_of(expression), expression->outer);
    return text_format(arena_of(expression), "(%s)", text);
}

const char *brief_text(const Node *node)
{
    const Tree *tree = tree_of(node);
    Buffer out = {.arena = tree->arena};
    bool gap = false;

    for (uint32_t at = node->span.start; (at = skip_comment(tree, at)) < node->span.end; at++) {
        char byte = tree->text.data[at];
        if (strchr(" \t\f\r\n\\", byte)) {
            gap = true;
            continue;
        }
        if (out.size >= MAX_BRIEF && (byte & 0xC0) != 0x80) {
            buffer_puts(&out, "...");
            break;
        }
        if (gap)
            buffer_puts(&out, " ");
        buffer_add(&out, &byte, 1);
        gap = false;
    }
    return buffer_text(&out);
}

/* The grammar lets a block end with comments. */
uint32_t statement_end(const Node *statement)
{
    uint32_t end = 0;

    if (statement->kind < N_IF)
        return statement->span.end;
    each_node(node, tree_of(statement), statement)
        if (node_is_statement(node) && node->kind < N_IF && node->span.end > end)
            end = node->span.end;
    return end ? end : statement->span.end;
}

uint32_t line_end(const Tree *tree, uint32_t offset)
{
    return offset + (uint32_t)strcspn(tree->text.data + offset, "\r\n");
}

uint32_t next_line_start(const Tree *tree, uint32_t offset)
{
    size_t line = (size_t)tree_line(tree, offset);

    return line < tree->line_starts.count ? tree->line_starts.items[line]
                                          : (uint32_t)tree->text.size;
}

const char *newline_near(const Node *node)
{
    const Tree *tree = tree_of(node);
    const char *end = tree->text.data + line_end(tree, node->span.start);

    if (!*end)
        end = tree->text.data + line_end(tree, 0);
    if (*end != '\r')
        return "\n";
    return end[1] == '\n' ? "\r\n" : "\r";
}

int column_of(const Tree *tree, uint32_t offset)
{
    int column = 0;

    for (uint32_t at = tree_line_start(tree, offset); at < offset; at++)
        column += (tree->text.data[at] & 0xC0) != 0x80;
    return column;
}

static bool continues_previous_line(const Tree *tree, uint32_t line_start)
{
    uint32_t at = line_start;

    while (at && strchr("\r\n", tree->text.data[at - 1]) && line_start - at < 2)
        at--;
    if (!at || at == line_start || tree->text.data[at - 1] != '\\')
        return false;
    size_t next = tree_comment_from(tree, at);
    return !next || tree->comments.items[next - 1].end < at;
}

bool starts_line(const Node *statement)
{
    const Tree *tree = tree_of(statement);
    uint32_t start = tree_line_start(tree, statement->span.start);

    return start + strspn(tree->text.data + start, BLANKS) == statement->span.start &&
           !continues_previous_line(tree, start);
}

bool ends_line(const Node *statement)
{
    const char *rest = tree_of(statement)->text.data + statement_end(statement);

    return strchr("#\r\n", rest[strspn(rest, " \t\f;")]) != NULL;
}

static const char *indent_at(const Tree *tree, uint32_t offset)
{
    const char *start = tree->text.data + tree_line_start(tree, offset);
    size_t size = strspn(start, BLANKS);
    const char *feed = memrchr(start, '\f', size);

    /* A form feed sets the column back to zero. */
    return feed ? text_slice(tree->arena, feed + 1, size - (size_t)(feed + 1 - start))
                : text_slice(tree->arena, start, size);
}

const char *indent_of(const Node *node)
{
    return indent_at(tree_of(node), node->span.start);
}

const char *indent_step(const Node *node)
{
    for (; node; node = node->parent) {
        if (node->kind < N_IF || node->kind > N_CLASS || !node_is(node->kids[BODY], N_BLOCK) ||
            !node->kids[BODY]->count)
            continue;
        const char *outer = indent_of(node), *inner = indent_of(node->kids[BODY]->kids[0]);
        if (strlen(inner) > strlen(outer))
            return inner + strlen(outer);
    }
    return "    ";
}

static bool introduces(const Node *statement, Span comment)
{
    const Tree *tree = tree_of(statement);
    const char *text = tree->text.data + comment.start, *indent = indent_of(statement);

    /* The first two lines may hold a shebang and the encoding, and %% starts an editor's cell. */
    return tree_line(tree, comment.start) > 2 &&
           !text_starts_with(text + strspn(text, "# "), "%%") &&
           comment.start == tree_line_start(tree, comment.start) + strlen(indent) &&
           text_equal(indent_at(tree, comment.start), indent);
}

uint32_t paragraph_start(const Node *statement)
{
    const Tree *tree = tree_of(statement);
    uint32_t start = tree_line_start(tree, statement->span.start);

    for (size_t i = tree_comment_from(tree, start); i-- > 0;) {
        Span comment = tree->comments.items[i];
        if (tree_line(tree, comment.start) != tree_line(tree, start) - 1 ||
            !introduces(statement, comment))
            break;
        start = tree_line_start(tree, comment.start);
    }
    return start;
}

const char *trailing_comment(const Node *statement)
{
    const Tree *tree = tree_of(statement);
    uint32_t end = statement_end(statement);
    const char *rest = tree_text(tree, (Span){end, line_end(tree, end)});

    return starts_line(statement) && rest[strspn(rest, BLANKS)] == '#' ? rest : "";
}

const char *moved_text(const Node *statement, int column)
{
    int shift = column - column_of(tree_of(statement), statement->span.start);

    return shift_lines(statement, text_of(statement), shift);
}

bool has_multiline_string(const Node *node)
{
    each_node(inner, tree_of(node), node)
        if (inner->kind == N_STRING && strpbrk(text_of(inner), "\r\n"))
            return true;
    return false;
}

const char *shift_lines(const Node *node, const char *text, int columns)
{
    Buffer out = {.arena = arena_of(node)};

    if (strchr(text, '\t') || has_multiline_string(node))
        return text;
    for (const char *end; (end = strchr(text, '\n'));) {
        buffer_add(&out, text, (size_t)(end + 1 - text));
        int width = (int)strspn(end + 1, " ");
        text = end + 1 + width;
        if (!*text || !strchr("\r\n", *text))
            buffer_printf(&out, "%*s", width + columns > 0 ? width + columns : width, "");
    }
    buffer_puts(&out, text);
    return buffer_text(&out);
}

/* What lies between two operands, with a comma in place of the operator. */
static const char *gap_with_comma(const Tree *tree, Span gap)
{
    Buffer out = {.arena = tree->arena};
    const char *text = tree_text(tree, gap);

    buffer_puts(&out, ",");
    if (!strpbrk(text, "\r\n"))
        return ", ";
    for (bool first = true; *text; first = false) {
        size_t size = strcspn(text, "\r\n"), code = strcspn(text, "#\r\n");
        bool last = !text[size];
        if (!first && (last || code < size))
            buffer_add(&out, text, strspn(text, BLANKS));
        if (code < size)
            buffer_printf(&out, "%s%.*s", first ? "  " : "", (int)(size - code), text + code);
        size_t breaks = strspn(text + size, "\r\n");
        buffer_add(&out, text + size, breaks);
        text += size + breaks;
    }
    return buffer_text(&out);
}

/* Parentheses that only held an operand together are not needed between commas. */
static const char *argument_text(const Node *operand)
{
    const Tree *tree = tree_of(operand);
    const char *whole = tree_text(tree, operand->outer);

    return strpbrk(whole, "\r\n") ? whole : text_as(operand, BINDS_ARGUMENT);
}

static const char *call_plus_out(const Node *call, const char *out, int column)
{
    const Tree *tree = tree_of(call);
    const Node *last = call->kids[call->count - 1];
    uint32_t split = call->count > 1 ? last->outer.end : call->span.end - 1;
    const char *text = text_format(
        tree->arena, "%s%sout=%s%s", tree_text(tree, (Span){call->span.start, split}),
        call->count > 1 ? ", " : "", out, tree_text(tree, (Span){split, call->span.end}));
    bool hangs = call->count > 1 &&
                 tree_line(tree, call->kids[1]->outer.start) != tree_line(tree, call->span.start);

    return hangs ? text : shift_lines(call, text, column - column_of(tree, call->span.start));
}

const char *call_with_out(const Node *operation, const char *function, const char *out, int column)
{
    const Tree *tree = tree_of(operation);
    const Node *first = operation->kids[0];
    Buffer inner = {.arena = tree->arena};

    if (operation->kind == N_CALL)
        return call_plus_out(operation, out, column);
    buffer_puts(&inner, argument_text(first));
    if (operation->count > 1 && operation->op != OP_POWER) {
        Span gap = {first->outer.end, operation->kids[1]->outer.start};
        buffer_printf(&inner, "%s%s", gap_with_comma(tree, gap), argument_text(operation->kids[1]));
    }
    if (tree_line(tree, operation->outer.start) != tree_line(tree, operation->span.start)) {
        const char *newline = newline_near(operation);
        const char *opening =
            tree_text(tree, (Span){operation->outer.start, operation->span.start});
        const char *closing = tree_text(tree, (Span){operation->span.end, operation->outer.end});
        if (!strchr(opening + 1, '(') && strpbrk(closing, "\r\n")) {
            int comment = (int)strcspn(closing, "\r\n");
            return text_format(tree->arena, "%s%s%s,%.*s%s%sout=%s,%s", function, opening,
                               buffer_text(&inner), comment, closing, newline, indent_of(operation),
                               out, closing + comment);
        }
    }
    int shift = column + (int)strlen(function) + 1 - column_of(tree, first->outer.start);
    return text_format(tree->arena, "%s(%s, out=%s)", function,
                       shift_lines(operation, buffer_text(&inner), shift), out);
}
