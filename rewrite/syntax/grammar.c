/* Parses with tree-sitter and walks its tree once, bottom up, with a cursor. */
#include "rewrite/syntax/grammar.h"

#include "rewrite/syntax/limits.h"
#include "rewrite/syntax/lower.h"
#include "rewrite/syntax/pool.h"
#include "rewrite/syntax/respell.h"

#include <pthread.h>
#include <string.h>
#include <tree_sitter/api.h>

const TSLanguage *tree_sitter_python(void);

enum { MAX_SYMBOLS = 512 };
/* In hundreds of the parser's steps, which is how often it reports. Recovering from an error only
 * serves to name its place, and can take minutes. */
enum { MAX_PROGRESS_IN_ERROR = 200 };

typedef struct {
    Tree *tree;
    const uint32_t *origins; /* or NULL */
    Pool pool;
    TSTreeCursor cursor;
    Vec(Part) parts; /* a stack */
    Fault *fault;
    int progress_in_error;
    uint32_t first_error;
} Walk;

static const Lowering *lowerings[MAX_SYMBOLS];
static const char *types[MAX_SYMBOLS];

static void index_lowerings(void)
{
    const TSLanguage *language = tree_sitter_python();

    for (uint32_t i = 0; i < ts_language_symbol_count(language) && i < MAX_SYMBOLS; i++) {
        types[i] = ts_language_symbol_name(language, (TSSymbol)i);
        lowerings[i] = lowering_for(types[i]);
    }
}

void fault_note(Fault *self, const char *cause, uint32_t offset)
{
    if (!self->cause)
        *self = (Fault){cause, offset};
}

/* One for each line, since join_comments may have made several into one. */
static void add_comments(Tree *tree, Span span)
{
    const char *text = tree->text.data;

    while (span.start < span.end) {
        uint32_t end = (uint32_t)(strchrnul(text + span.start, '\n') - text);
        vec_push(tree->arena, &tree->comments, (Span){span.start, end});
        span.start = end + (uint32_t)strspn(text + end, " \t\r\n");
    }
}

static Span span_of(const Walk *self, TSNode node)
{
    uint32_t start = ts_node_start_byte(node), end = ts_node_end_byte(node);

    if (!self->origins)
        return (Span){start, end};
    return (Span){self->origins[start],
                  end > start ? self->origins[end - 1] + 1 : self->origins[start]};
}

static void walk(Walk *self, bool has_fields, int depth);

static Node *lower_named(Walk *self, TSNode node, const Lowering *how, int depth)
{
    Production production = {self->tree, span_of(self, node), NULL, 0};
    size_t base = self->parts.count;
    bool is_plain_string = how->kind == N_STRING && production.span.end > production.span.start &&
                           !memchr(self->tree->text.data + production.span.start, '{',
                                   production.span.end - production.span.start);

    if (depth > MAX_DEPTH)
        fault_note(self->fault, TOO_DEEP, production.span.start);
    else if (!(is_plain_string && self->origins) && how->kind != N_NAME &&
             ts_tree_cursor_goto_first_child(&self->cursor)) {
        do
            walk(self, lowering_reads_fields(how), depth + 1);
        while (!self->fault->cause && ts_tree_cursor_goto_next_sibling(&self->cursor));
        ts_tree_cursor_goto_parent(&self->cursor);
    }
    production.count = self->parts.count - base;
    production.parts = production.count ? self->parts.items + base : NULL;
    self->parts.count = base;
    return self->fault->cause ? NULL : lower(how, &production);
}

static void walk(Walk *self, bool has_fields, int depth)
{
    TSNode node = ts_tree_cursor_current_node(&self->cursor);
    TSSymbol symbol = ts_node_symbol(node);
    Part part = {symbol < MAX_SYMBOLS ? types[symbol] : "", NULL, NULL};

    if (!self->origins && (ts_node_is_error(node) || ts_node_is_missing(node))) {
        fault_note(self->fault, INVALID_SYNTAX, ts_node_start_byte(node));
        return;
    }
    if (ts_node_is_extra(node)) {
        if (text_equal(part.type, "comment"))
            add_comments(self->tree, span_of(self, node));
        return;
    }
    if (has_fields)
        part.field = ts_tree_cursor_current_field_name(&self->cursor);
    if (ts_node_is_named(node))
        part.node = lower_named(self, node, lowerings[symbol], depth);
    vec_push(self->tree->arena, &self->parts, part);
}

static void build(Walk *self, const TSTree *parsed)
{
    TSNode root = ts_tree_root_node(parsed);

    /* Only the whole text is asked where the error is. */
    if (!self->origins || !ts_node_has_error(root)) {
        self->cursor = ts_tree_cursor_new(root);
        walk(self, false, 0);
    }
    /* A missing token that the grammar hides has no node of its own. */
    if (ts_node_has_error(root))
        fault_note(self->fault, INVALID_SYNTAX, 0);
}

/* The grammar takes quadratic time over a run of comment lines, so it gets each run as one line.
 * That is harmless where they are really part of a string. */
static Bytes join_comments(Arena *arena, Bytes text)
{
    char *copy = text_slice(arena, text.data, text.size);

    for (char *at = copy + strspn(copy, " \t\r\n"); *at;) {
        char *end = strchrnul(at, '\n'), *next = end + strspn(end, " \t\r\n");
        if (*at == '#' && *next == '#' && end[end[-1] == '\r' ? -2 : -1] != '\\')
            memset(end, ' ', (size_t)(next - end));
        at = next;
    }
    return (Bytes){copy, text.size};
}

static const char *supply(void *payload, uint32_t offset, TSPoint point, uint32_t *size)
{
    const Bytes *text = payload;

    (void)point;
    *size = offset < text->size ? (uint32_t)text->size - offset : 0;
    return *size ? text->data + offset : "";
}

static bool should_stop(TSParseState *state)
{
    Walk *self = state->payload;

    if (state->has_error && !self->progress_in_error)
        self->first_error = state->current_byte_offset;
    if ((state->has_error || self->progress_in_error) &&
        ++self->progress_in_error > MAX_PROGRESS_IN_ERROR)
        fault_note(self->fault, INVALID_SYNTAX, self->first_error);
    if (self->pool.taken > (size_t)MAX_PARSER_MEGABYTES << 20)
        fault_note(self->fault, TOO_LONG, 0);
    return self->fault->cause;
}

static Node *parse(Tree *tree, Bytes text, const uint32_t *origins, Fault *fault)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Walk self = {.tree = tree, .origins = origins, .fault = fault};

    (void)pthread_once(&once, index_lowerings);
    pool_open(&self.pool);
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_python());
    const TSTree *parsed = ts_parser_parse_with_options(
        parser, NULL, (TSInput){.payload = &text, .read = supply, .encoding = TSInputEncodingUTF8},
        (TSParseOptions){.payload = &self, .progress_callback = should_stop});
    if (parsed)
        build(&self, parsed);
    /* The grammar's scanner has memory from outside the pool. */
    ts_parser_delete(parser);
    pool_close(&self.pool);
    if (fault->cause || !self.parts.count)
        return NULL;
    Node *module = self.parts.items[0].node;
    module->span = module->outer = (Span){0, (uint32_t)tree->text.size};
    if (!module->kids[0]->count)
        module->kids[0]->span = module->kids[0]->outer = (Span){0, 0};
    return module;
}

Node *grammar_parse(Tree *tree, const Excerpt *excerpt, Fault *fault)
{
    Bytes text = excerpt ? excerpt->text : join_comments(tree->arena, tree->text);
    const uint32_t *origins = excerpt ? excerpt->origins : NULL;
    Node *module = parse(tree, text, origins, fault);

    if (!text_equal(fault->cause, INVALID_SYNTAX))
        return module;
    Bytes respelled = respell(tree->arena, text);
    if (bytes_equal(respelled, text))
        return NULL;
    *fault = (Fault){0};
    tree->comments.count = 0;
    return parse(tree, respelled, origins, fault);
}
