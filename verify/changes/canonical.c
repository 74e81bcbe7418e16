/* The tree leaves out what the analysis has no use for, such as annotations and patterns. So a
 * node's form has its children's, and also the words and signs that stand between them. */
#include "verify/changes/canonical.h"

#include "verify/changes/nodes.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

/* No source holds these, so they cannot be taken for a part of it. */
#define OPEN "\1"
#define CLOSE "\2"
#define ESCAPE "\3"

static void add_node(Buffer *out, const Node *node);

typedef struct {
    Buffer *out;
    const char *text, *at;
    NodeList fields; /* the interpolated expressions that are yet to come */
} StringReader;

static void take_escape(StringReader *self, bool is_raw)
{
    static const char LETTERS[] = "\\'\"abfnrtv", MEANINGS[] = "\\'\"\a\b\f\n\r\t\v";
    char next = *++self->at;
    const char *letter = strchr(LETTERS, next);

    if (is_raw) {
        buffer_puts(self->out, "\\");
        if (next == '\\' || next == '\'' || next == '"')
            buffer_add(self->out, self->at++, 1);
    } else if (next == '\n' || next == '\r') {
        self->at += 1 + (next == '\r');
    } else if (letter) {
        buffer_add(self->out, MEANINGS + (letter - LETTERS), 1);
        self->at++;
    } else {
        buffer_puts(self->out, strchr("01234567xNuU", next) ? ESCAPE : "\\");
    }
}

static void take_field(StringReader *self)
{
    const Node *field = *self->fields.items++;
    const char *end = self->text + field->outer.end;

    self->fields.count--;
    /* With `=`, its own text is printed. */
    if (end[strspn(end, " ")] == '=')
        buffer_add(self->out, self->at, (size_t)(end - self->at));
    else
        add_node(self->out, field);
    self->at = end;
}

/* One literal, from its prefix to its closing quote. */
static void take_literal(StringReader *self)
{
    bool is_raw = false, has_fields = false;

    for (; isalpha((unsigned char)*self->at); self->at++) {
        is_raw |= tolower(*self->at) == 'r';
        has_fields |= tolower(*self->at) == 'f' || tolower(*self->at) == 't';
    }
    const char *quote = self->at;
    size_t quotes = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    for (self->at += quotes; *self->at;) {
        if (self->fields.count && self->at >= self->text + self->fields.items[0]->outer.start) {
            take_field(self);
        } else if (strncmp(self->at, quote, quotes) == 0) {
            self->at += quotes;
            return;
        } else if (*self->at == '\\' && self->at[1]) {
            take_escape(self, is_raw);
        } else {
            buffer_add(self->out, self->at, !has_fields && strchr("{}", *self->at));
            buffer_add(self->out, self->at, *self->at != '\r');
            self->at++;
        }
    }
}

const char *canonical_string(const Node *string)
{
    const char *text = tree_of(string)->text.data;
    Buffer out = {.arena = arena_of(string)};
    StringReader reader = {&out, text, text + string->span.start, {string->kids, string->count, 0}};

    for (; reader.at < text + string->span.end; reader.at = past_layout(reader.at))
        take_literal(&reader);
    return buffer_text(&out);
}

static const char *plain_digits(const Node *number)
{
    Buffer out = {.arena = arena_of(number)};

    for (const char *at = text_of(number); *at; at++)
        buffer_add(&out, &(char){(char)tolower(*at)}, *at != '_');
    return buffer_text(&out);
}

/* False if it is too long. */
static bool read_integer(const char *digits, unsigned long long *out)
{
    int base = digits[1] == 'x' ? 16 : digits[1] == 'o' ? 8 : digits[1] == 'b' ? 2 : 10;

    errno = 0;
    *out = strtoull(digits + (base == 10 ? 0 : 2), NULL, base);
    return !errno;
}

double number_value(const Node *number)
{
    const char *digits = plain_digits(number);
    unsigned long long integer;

    return number->kind == N_INT && read_integer(digits, &integer) ? (double)integer
                                                                   : strtod(digits, NULL);
}

static void add_number(Buffer *out, const Node *number)
{
    unsigned long long integer;

    if (number->kind != N_INT)
        buffer_printf(out, "%a", number_value(number));
    else if (read_integer(plain_digits(number), &integer))
        buffer_printf(out, "%llu", integer);
    else
        buffer_puts(out, plain_digits(number));
}

/* Elsewhere they may be all that is left of an annotation's or a pattern's structure. */
static bool punctuation_is_layout(const Node *node)
{
    switch (node->kind) {
    case N_CASE:
    case N_OPAQUE:
    case N_DECLARE:
    case N_ASSIGN:
    case N_FUNCTION:
        return false;
    default:
        return true;
    }
}

static void add_between(Buffer *out, const Node *node, uint32_t start, uint32_t end)
{
    const char *text = tree_of(node)->text.data;

    /* `elif` is `else: if`, and a slice's empty places are in the tree. */
    if (start >= end || node->kind == N_IF || node->kind == N_SLICE)
        return;
    for (const char *at = text + start; (at = past_layout(at)) < text + end;) {
        if (*at == '"' || *at == '\'') {
            StringReader reader = {out, text, at, {0}};
            buffer_puts(out, OPEN);
            take_literal(&reader);
            buffer_puts(out, CLOSE);
            at = reader.at;
        } else {
            bool is_layout = punctuation_is_layout(node)
                                 ? strchr("(),", *at) != NULL
                                 : *at == ',' && *past_layout(at + 1) == ']';
            buffer_add(out, at, !is_layout);
            at++;
        }
    }
}

static int by_position(const void *a, const void *b)
{
    const Node *first = *(Node *const *)a, *second = *(Node *const *)b;

    if (first->outer.start != second->outer.start)
        return first->outer.start < second->outer.start ? -1 : 1;
    return first->id < second->id ? -1 : 1;
}

/* `a[(i, j)]` is `a[i, j]`. */
static bool has_tuple_in_parentheses(const Node *node)
{
    return node->kind == N_SUBSCRIPT && !(node->flags & IS_TUPLE_INDEX) &&
           node->kids[1]->kind == N_TUPLE && node->kids[1]->count;
}

static NodeList children_as_written(const Node *node)
{
    NodeList children = {0};

    if (has_tuple_in_parentheses(node)) {
        vec_push(arena_of(node), &children, node->kids[0]);
        each_child(index, node->kids[1], 0)
            vec_push(arena_of(node), &children, index);
        return children;
    }
    /* `class A():` is `class A:`. */
    each_child(child, node, 0)
        if (node->kind != N_CLASS || child->kind != N_GROUP || child->count)
            vec_push(arena_of(node), &children, child);
    if (children.count > 1)
        qsort(children.items, children.count, sizeof(Node *), by_position);
    return children;
}

static void add_parts(Buffer *out, const Node *node)
{
    NodeList children = children_as_written(node);
    uint32_t at = node->span.start, end = node->span.end;

    for (uint32_t i = 0; node->kind == N_SLICE && i < node->count; i++)
        buffer_puts(out, node->kids[i] ? "+" : "-");
    vec_each(child, children) {
        if (holds_statements(*child)) {
            end = (*child)->outer.start;
            break;
        }
        add_between(out, node, at, (*child)->outer.start);
        add_node(out, *child);
        at = (*child)->outer.end > at ? (*child)->outer.end : at;
    }
    add_between(out, node, at, end);
}

static void add_node(Buffer *out, const Node *node)
{
    unsigned flags = node->flags | (has_tuple_in_parentheses(node) ? IS_TUPLE_INDEX : 0);
    /* A misread tree may be the one that other parentheses would rightly give. */
    const char head[] = {*OPEN, (char)('0' + node->kind),
                         (char)('0' + (flags & (IS_TUPLE_INDEX | IS_LAZY))),
                         flags & IS_MISREAD ? '?' : '.'};

    buffer_add(out, head, sizeof head);
    if (node->kind == N_NAME) {
        buffer_puts(out, last_name(node));
    } else if (node->kind == N_STRING) {
        buffer_puts(out, is_bytes(node) ? "b" : "s");
        buffer_puts(out, canonical_string(node));
    } else if (node->kind >= N_INT && node->kind <= N_IMAGINARY) {
        add_number(out, node);
    } else {
        add_parts(out, node);
    }
    buffer_puts(out, CLOSE);
}

const char *canonical_form(const Node *node)
{
    Buffer out = {.arena = arena_of(node)};

    add_node(&out, node);
    return buffer_text(&out);
}
