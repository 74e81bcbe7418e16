#include "rewrite/syntax/phrases.h"

#include "rewrite/syntax/phrase_book.h"
#include "rewrite/syntax/tokens.h"

#include <string.h>

/* Longer code is left to grammar_parse, which watches its use of memory. */
enum { LONGEST_EXCERPT = 1 << 20 };
/* A hole is spelled as this letter and its number. No keyword has that letter. */
enum { HOLE = 'v', LONGEST_HOLE = 12 };

/* The phrases being spelled are a stack, since an operand is read in the midst of its phrase. */
typedef struct {
    Arena *arena;
    const Excerpt *excerpt;
    char *text;
    uint32_t *origins; /* as an Excerpt's */
    size_t size, capacity;
    NodeList fillers;
    NodeList nodes;      /* of the tree being filled in */
    size_t loose_blocks; /* read, and not yet put in their statements */
    bool in_doubt;
} Reader;

/* Where one starts on the stacks. */
typedef struct {
    size_t text, fillers;
} Phrase;

static const char *text_at(const Reader *self, const Token *token)
{
    return self->excerpt->text.data + token->span.start;
}

static char last_byte(const Reader *self, const Token *token)
{
    return self->excerpt->text.data[token->span.end - 1];
}

static bool is_spelled(const Reader *self, const Token *token, const char *text)
{
    return token->span.end - token->span.start == strlen(text) &&
           memcmp(text_at(self, token), text, strlen(text)) == 0;
}

static Span place_of(const Reader *self, const Token *first, const Token *last)
{
    const uint32_t *origins = self->excerpt->origins;

    return (Span){origins[first->span.start], origins[last->span.end - 1] + 1};
}

/* Spelling */

static void make_room(Reader *self, size_t more)
{
    if (self->size + more < self->capacity)
        return;
    self->capacity = 2 * (self->size + more) + 256;
    char *text = arena_alloc(self->arena, self->capacity);
    uint32_t *origins = arena_array(self->arena, uint32_t, self->capacity);
    if (self->size) {
        memcpy(text, self->text, self->size);
        memcpy(origins, self->origins, self->size * sizeof *origins);
    }
    self->text = text;
    self->origins = origins;
}

static void put(Reader *self, char byte, uint32_t origin)
{
    size_t place = self->size++;

    self->origins[place] = origin;
    self->text[place] = byte;
}

static void put_as_written(Reader *self, Span span)
{
    const Excerpt *excerpt = self->excerpt;

    make_room(self, span.end - span.start + 1);
    for (uint32_t at = span.start; at < span.end; at++)
        put(self, excerpt->text.data[at], excerpt->origins[at]);
    put(self, ' ', excerpt->origins[span.end - 1] + 1);
}

/* Each run of digits becomes two. Only the first and last byte of a number need their places. */
static void put_number(Reader *self, const Token *token)
{
    const char *text = text_at(self, token);
    Span place = place_of(self, token, token);
    size_t start = self->size, size = token->span.end - token->span.start;

    if (*text == '0' && size > 1 && text[1] > '9') {
        put_as_written(self, token->span);
        return;
    }
    make_room(self, 2 * size + 1);
    for (size_t i = 0; i < size; i++) {
        if (text[i] < '0' || text[i] > '9') {
            put(self, text[i], place.end - 1);
        } else if (self->size == start || self->text[self->size - 1] != '1') {
            put(self, '1', place.end - 1);
            put(self, '1', place.end - 1);
        }
    }
    self->origins[start] = place.start;
    put(self, ' ', place.end);
}

static void put_hole(Reader *self, Phrase phrase, Node *filler)
{
    size_t number = self->fillers.count - phrase.fillers;

    if (!filler) {
        self->in_doubt = true;
        return;
    }
    vec_push(self->arena, &self->fillers, filler);
    make_room(self, LONGEST_HOLE);
    put(self, HOLE, filler->outer.start);
    /* The lowest digit comes first. */
    do
        put(self, (char)('0' + number % 10), filler->outer.end - 1);
    while (number /= 10);
    put(self, ' ', filler->outer.end);
}

/* The space after the last token becomes a line break. */
static void end_line(Reader *self)
{
    if (!self->in_doubt)
        self->text[self->size - 1] = '\n';
}

static Phrase open_phrase(const Reader *self)
{
    return (Phrase){self->size, self->fillers.count};
}

/* Filling in */

/* Moves past the hole's name. */
static Node *take_filler(const Reader *self, Phrase phrase, const char **name)
{
    size_t number = 0;

    for (size_t scale = 1; *++*name >= '0' && **name <= '9'; scale *= 10)
        number += scale * (size_t)(**name - '0');
    return self->fillers.items[phrase.fillers + number];
}

/* An import's source: `..v0.v1`, say. */
static const char *dotted_name(Reader *self, Phrase phrase, const char *at)
{
    Buffer name = {.arena = self->arena};

    while (*at) {
        if (*at == HOLE) {
            const char *part = take_filler(self, phrase, &at)->name;
            self->in_doubt |= !part;
            buffer_puts(&name, part ? part : "");
        } else {
            buffer_add(&name, at++, 1);
        }
    }
    return buffer_text(&name);
}

static Span moved(const uint32_t *origins, Span span)
{
    uint32_t start = origins[span.start];

    return (Span){start, span.end > span.start ? origins[span.end - 1] + 1 : start};
}

static bool may_fill(const Node *hole, const Node *filler)
{
    NodeKind whole = hole->parent ? hole->parent->kind : N_MODULE;
    bool is_bare = filler->span.start == filler->outer.start;

    if (filler->kind == N_NAME && is_bare)
        return true;
    if (hole->kind != N_NAME || whole == N_GLOBAL || whole == N_NONLOCAL)
        return false;
    if (!(hole->flags & IS_STORE))
        return filler->kind >= N_NAME;
    return is_bare && (filler->kind == N_ATTRIBUTE || filler->kind == N_SUBSCRIPT) &&
           whole != N_PARAMETER && whole != N_WALRUS && whole != N_FUNCTION && whole != N_CLASS;
}

static void fill(Reader *self, Node *hole, const Node *filler)
{
    if (filler->kind == N_BLOCK) {
        Node *block = node_is(hole->parent, N_EXPRESSION) ? hole->parent->parent : NULL;
        if (block && block->count == 1 && block->parent) {
            *block = *filler;
            self->loose_blocks--;
        }
    } else if (!may_fill(hole, filler)) {
        self->in_doubt = true;
    } else if (hole->kind != N_NAME) {
        hole->name = filler->name;
    } else {
        unsigned flags = hole->flags;
        Span outer = hole->outer;
        *hole = *filler;
        hole->flags |= flags;
        hole->outer = outer;
    }
}

static Node *close_phrase(Reader *self, Phrase phrase, Reading reading)
{
    const Packed *packed = NULL;
    Node *root = NULL;

    if (!self->in_doubt) {
        end_line(self);
        self->text[self->size] = '\0';
        self->origins[self->size] = self->origins[self->size - 1];
        packed = phrase_book_read(
            self->arena, (Bytes){self->text + phrase.text, self->size - phrase.text}, reading);
    }
    if (packed) {
        root = unpack_part(self->arena, packed, &self->nodes);
        vec_each(at, self->nodes) {
            Node *node = *at;
            const char *name = self->fillers.count > phrase.fillers ? node->name : NULL;
            node->span = moved(self->origins + phrase.text, node->span);
            node->outer = moved(self->origins + phrase.text, node->outer);
            if (name && node->kind == N_IMPORTED)
                node->name = dotted_name(self, phrase, name);
            else if (name && *name == HOLE)
                fill(self, node, take_filler(self, phrase, &name));
        }
    }
    self->in_doubt |= !packed;
    self->size = phrase.text;
    self->fillers.count = phrase.fillers;
    return self->in_doubt ? NULL : root;
}

/* Expressions */

static Node *read_word(Reader *self, const Token *token)
{
    if (token->kind == T_NAME) {
        Node *name = arena_one(self->arena, Node);
        name->kind = N_NAME;
        name->span = name->outer = place_of(self, token, token);
        name->name =
            text_slice(self->arena, text_at(self, token), token->span.end - token->span.start);
        return name;
    }
    Phrase phrase = open_phrase(self);
    if (token->kind == T_NUMBER)
        put_number(self, token);
    else
        put_as_written(self, token->span);
    Node *literal = close_phrase(self, phrase, AS_EXPRESSION);
    return literal && literal->kind >= N_INT && literal->kind <= N_NONE ? literal : NULL;
}

/* Past the calls, subscripts and attributes that follow the word or bracket. */
static const Token *operand_end(const Reader *self, const Token *at)
{
    for (at += at->length + 1;;) {
        if (at->kind == T_OPEN && *text_at(self, at) != '{')
            at += at->length + 1;
        else if (at->kind == T_SIGNS && is_spelled(self, at, ".") && at[1].kind == T_NAME)
            at += 2;
        else
            return at;
    }
}

/* A bracket after a keyword, or in a bare list, may be part of the statement's own syntax. */
static bool starts_operand(const Reader *self, const Token *at, bool is_nested)
{
    const Token *before = at - 1;

    if (before->kind == T_SIGNS && last_byte(self, before) == '.')
        return false;
    if (at->kind != T_OPEN)
        return at->kind <= T_CONSTANT;
    return before->kind == T_OPEN ||
           (before->kind == T_SIGNS && (is_nested || last_byte(self, before) != ','));
}

static bool is_arithmetic(const Reader *self, const Token *token)
{
    return token->kind == T_SIGNS && token->span.end - token->span.start == 1 &&
           strchr("+-*/", *text_at(self, token));
}

/* The end of an item in brackets that is only operands and arithmetic; else NULL. Lists of signed
 * numbers would otherwise all be different phrases. */
static const Token *item_end(const Reader *self, const Token *at)
{
    if (at[-1].kind != T_OPEN && !is_spelled(self, at - 1, ","))
        return NULL;
    for (at += is_spelled(self, at, "-"); at->kind <= T_CONSTANT; at++) {
        at = operand_end(self, at);
        if (at->kind == T_CLOSE || is_spelled(self, at, ","))
            return at;
        if (!is_arithmetic(self, at))
            break;
    }
    return NULL;
}

/* What becomes a hole. */
typedef enum { WORDS, OPERANDS, INNER_OPERANDS } Holes;

static void put_tokens(Reader *self, Phrase phrase, const Token *at, const Token *end, Holes holes);

static Node *read_operand(Reader *self, const Token *first, const Token *end, Holes holes)
{
    if (end == first + 1)
        return read_word(self, first);
    Phrase phrase = open_phrase(self);
    put_tokens(self, phrase, first, end, holes);
    return close_phrase(self, phrase, AS_EXPRESSION);
}

static void put_tokens(Reader *self, Phrase phrase, const Token *at, const Token *end, Holes holes)
{
    for (int depth = 0; at < end && !self->in_doubt;) {
        const Token *next = at + 1, *item = holes != WORDS && depth ? item_end(self, at) : NULL;
        if (item && (at->kind == T_SIGNS || item != operand_end(self, at))) {
            next = item;
            put_hole(self, phrase, read_operand(self, at, next, OPERANDS));
        } else if ((holes == OPERANDS || (holes == INNER_OPERANDS && depth)) &&
                   starts_operand(self, at, depth)) {
            next = operand_end(self, at);
            put_hole(self, phrase, read_operand(self, at, next, INNER_OPERANDS));
        } else if (at->kind <= T_CONSTANT) {
            /* In an annotation, `name[...]` is no subscript and `"text"[...]` is. */
            self->in_doubt |= holes == WORDS && at->kind != T_NAME && next->kind == T_OPEN;
            put_hole(self, phrase, read_word(self, at));
        } else {
            depth += (at->kind == T_OPEN) - (at->kind == T_CLOSE);
            put_as_written(self, at->span);
        }
        at = next;
    }
}

/* Statements */

static bool is_keyword(const Reader *self, const Token *token, const char *keyword)
{
    return token->kind == T_KEYWORD && is_spelled(self, token, keyword);
}

static uint32_t indent_of(const Token *line)
{
    return line->span.end - line->span.start;
}

static bool opens_block(const Reader *self, const Token *line)
{
    const Token *last = line + line->length - 1;

    return last->kind == T_SIGNS && last_byte(self, last) == ':';
}

/* The grammar has rules of its own for annotations, and for these statements' operands. */
static Holes holes_in(const Reader *self, const Token *line)
{
    const Token *end = line + line->length - opens_block(self, line);
    Holes holes = OPERANDS;

    for (const Token *at = line + 1; at < end; at += at->length + 1) {
        if (at->kind == T_KEYWORD) {
            if (is_keyword(self, at, "def") || is_keyword(self, at, "class") ||
                is_keyword(self, at, "type") || is_keyword(self, at, "exec") ||
                is_keyword(self, at, "import"))
                holes = WORDS;
        } else if (at->kind == T_SIGNS &&
                   memchr(text_at(self, at), ':', at->span.end - at->span.start)) {
            holes = WORDS;
        }
    }
    return holes;
}

static bool continues_statement(const Reader *self, const Token *line, const Token *previous)
{
    if (!line->length)
        return false;
    if (*text_at(self, previous + 1) == '@')
        return true;
    return indent_of(line) == indent_of(previous) &&
           (is_keyword(self, line + 1, "else") || is_keyword(self, line + 1, "elif") ||
            is_keyword(self, line + 1, "except") || is_keyword(self, line + 1, "finally"));
}

static Node *read_block(Reader *self, const Token **line);

/* With its decorators and all of its clauses. A line with semicolons gives several. */
static Node *read_statement(Reader *self, const Token **line)
{
    Phrase phrase = open_phrase(self);
    const Token *own;

    do {
        own = *line;
        *line += own->length;
        put_tokens(self, phrase, own + 1, *line, holes_in(self, own));
        if (!self->in_doubt && opens_block(self, own)) {
            self->in_doubt = !(*line)->length || is_keyword(self, own + 1, "match");
            self->loose_blocks++;
            put_hole(self, phrase, read_block(self, line));
        }
        end_line(self);
    } while (!self->in_doubt && continues_statement(self, *line, own));
    return close_phrase(self, phrase, AS_STATEMENTS);
}

/* The outline has checked the indentation. */
static Node *read_block(Reader *self, const Token **line)
{
    uint32_t indent = indent_of(*line);
    NodeList statements = {0};

    while (!self->in_doubt && (*line)->length && indent_of(*line) == indent) {
        const Node *some = read_statement(self, line);
        for (uint32_t i = 0; some && i < some->count; i++)
            vec_push(self->arena, &statements, some->kids[i]);
    }
    if (self->in_doubt || !statements.count)
        return NULL;
    Node *block = arena_one(self->arena, Node);
    block->kind = N_BLOCK;
    block->kids = statements.items;
    block->count = (uint32_t)statements.count;
    block->span = block->outer =
        (Span){block->kids[0]->outer.start, block->kids[block->count - 1]->outer.end};
    return block;
}

Node *phrases_parse(Arena *arena, const Excerpt *excerpt)
{
    const Token *line =
        excerpt->text.size <= LONGEST_EXCERPT ? tokens_of(arena, excerpt->text) : NULL;
    Reader self = {.arena = arena, .excerpt = excerpt};

    if (!line)
        return NULL;
    make_room(&self, LONGEST_HOLE);
    Node *block = read_block(&self, &line);
    return block && !line->length && !self.loose_blocks ? block : NULL;
}
