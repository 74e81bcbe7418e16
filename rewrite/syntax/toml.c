/* tree-sitter's TOML grammar does the parsing, since Debian has no C library for it; this follows
 * the keys to the table that is wanted. */
#include "rewrite/syntax/toml.h"

#include "rewrite/syntax/outline.h"

#include <stdlib.h>
#include <string.h>
#include <tree_sitter/api.h>

const TSLanguage *tree_sitter_toml(void);

enum { MAX_DEPTH = 32 };

typedef struct {
    Arena *arena;
    Bytes text;
    const char *wanted;
    TomlTable *out;
} Reader;

static bool is_a(TSNode node, const char *types)
{
    return text_among(ts_node_type(node), types);
}

static const char *source_of(const Reader *self, TSNode node)
{
    return text_slice(self->arena, self->text.data + ts_node_start_byte(node),
                      ts_node_end_byte(node) - ts_node_start_byte(node));
}

static void add_character(Buffer *out, unsigned long code)
{
    int more = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);

    buffer_printf(out, "%c", (int)((more ? 0xff80U >> more : 0) | code >> 6 * more) & 0xff);
    while (more--)
        buffer_printf(out, "%c", (int)(0x80 | (code >> 6 * more & 0x3f)));
}

/* Given what follows a backslash, which the grammar has checked. Returns the escape's length. */
static size_t add_escaped(Buffer *out, const char *at)
{
    static const char LETTERS[] = "btnfr\"\\", BYTES[] = "\b\t\n\f\r\"\\";
    const char *letter = strchr(LETTERS, *at);
    size_t digits = *at == 'u' ? 4 : *at == 'U' ? 8 : 0;

    if (letter)
        buffer_add(out, BYTES + (letter - LETTERS), 1);
    else if (digits)
        add_character(out, strtoul(text_slice(out->arena, at + 1, digits), NULL, 16));
    return letter || digits ? 1 + digits : strspn(at, " \t\r\n");
}

static const char *unquoted(const Reader *self, TSNode node)
{
    const char *text = source_of(self, node);
    size_t size = strlen(text), quotes = size >= 6 && text[1] == *text && text[2] == *text ? 3 : 1;
    Buffer out = {.arena = self->arena};
    size_t first_break = text_starts_with(text + quotes, "\r\n") ? 2 : text[quotes] == '\n';

    for (size_t at = quotes + first_break; at < size - quotes; at++) {
        if (*text == '"' && text[at] == '\\')
            at += add_escaped(&out, text + at + 1);
        else
            buffer_add(&out, text + at, 1);
    }
    return buffer_text(&out);
}

static const char *key_of(const Reader *self, const char *prefix, TSNode key, int depth)
{
    if (is_a(key, "dotted_key") && depth < MAX_DEPTH)
        return key_of(self, key_of(self, prefix, ts_node_named_child(key, 0), depth + 1),
                      ts_node_named_child(key, 1), depth + 1);
    return text_format(self->arena, "%s%s%s", prefix, *prefix ? "." : "",
                       is_a(key, "quoted_key") ? unquoted(self, key) : source_of(self, key));
}

static TomlKind add_scalar(const Reader *self, TSNode value, StringList *values)
{
    Buffer plain = {.arena = self->arena};

    if (is_a(value, "string")) {
        vec_push(self->arena, values, unquoted(self, value));
        return TOML_STRING;
    }
    if (!is_a(value, "integer float boolean"))
        return TOML_OTHER;
    for (const char *at = source_of(self, value); *at; at++)
        buffer_add(&plain, at, *at != '_');
    vec_push(self->arena, values, buffer_text(&plain));
    return is_a(value, "boolean") ? TOML_BOOLEAN : TOML_NUMBER;
}

static int line_at(Bytes text, uint32_t offset)
{
    int line = 1;

    for (uint32_t at = 0; at < offset; at++)
        line += text.data[at] == '\n';
    return line;
}

static void add_entry(const Reader *self, const char *key, TSNode pair, TSNode value)
{
    TomlEntry entry = {key, line_at(self->text, ts_node_start_byte(pair)), TOML_ARRAY, {0}};

    if (!is_a(value, "array"))
        entry.kind = add_scalar(self, value, &entry.values);
    for (uint32_t i = 0; entry.kind == TOML_ARRAY && i < ts_node_named_child_count(value); i++) {
        TSNode item = ts_node_named_child(value, i);
        if (!is_a(item, "comment") && add_scalar(self, item, &entry.values) > TOML_NUMBER)
            entry.kind = TOML_OTHER;
    }
    vec_push(self->arena, &self->out->entries, entry);
}

static void read_table(const Reader *self, const char *prefix, TSNode table, int depth)
{
    size_t length = strlen(self->wanted);

    self->out->exists |= text_equal(prefix, self->wanted);
    for (uint32_t i = 0; depth < MAX_DEPTH && i < ts_node_named_child_count(table); i++) {
        TSNode part = ts_node_named_child(table, i);
        if (!is_a(part, "pair table table_array_element"))
            continue;
        const char *key = key_of(self, prefix, ts_node_named_child(part, 0), 0);
        TSNode value = is_a(part, "pair") ? ts_node_named_child(part, 1) : part;
        if (is_a(value, "table table_array_element inline_table")) {
            read_table(self, key, value, depth + 1);
        } else if (text_starts_with(key, self->wanted) && key[length] == '.') {
            self->out->exists = true;
            add_entry(self, key + length + 1, part, value);
        }
    }
}

static bool fail_at_fault(Arena *arena, Bytes text, TSNode node, Error *error)
{
    for (uint32_t i = 0; !ts_node_is_error(node) && i < ts_node_child_count(node); i++)
        if (ts_node_has_error(ts_node_child(node, i))) {
            node = ts_node_child(node, i);
            i = UINT32_MAX;
        }
    int line = line_at(text, ts_node_start_byte(node));
    const char *words = text_line(arena, text.data, line);
    const char *cause = strstr(words, "\u00a0") ? "it has a no-break space"
                        : strchr(text.data, '\r') && !strchr(text.data, '\n')
                            ? "its lines end with a lone carriage return"
                            : words;
    return fail(error, "%d: not valid TOML: %.80s", line, cause);
}

/* Only a string in double quotes has escapes. */
static const char *past_string(const char *at)
{
    const char *quotes = text_starts_with(at, "'''") ? "'''" : "'";
    const char *end = *at == '"' ? string_end(at) : strstr(at + strlen(quotes), quotes);

    /* Quotes just before the closing ones belong to the string. */
    while (end && *end == *at)
        end++;
    return end ? end : at + 1;
}

/* TOML 1.1 lets an inline table span lines and end with a comma. The grammar is of 1.0. */
static const char *with_inline_tables_joined(Arena *arena, Bytes text)
{
    char *copy = text_slice(arena, text.data, text.size), *comma = NULL;
    int depth = 0;

    for (char *at = copy; *at;) {
        bool is_layout = strchr("# \t\r\n", *at) != NULL;
        size_t size = *at == '#'                  ? strcspn(at, "\n")
                      : *at == '"' || *at == '\'' ? (size_t)(past_string(at) - at)
                                                  : 1;
        if (is_layout && depth > 0)
            memset(at, ' ', size);
        if (*at == '}' && comma)
            *comma = ' ';
        if (!is_layout)
            comma = *at == ',' ? at : NULL;
        depth += (*at == '{') - (*at == '}');
        at += size;
    }
    return copy;
}

bool toml_read_table(Arena *arena, Bytes text, const char *name, TomlTable *out, Error *error)
{
    TSParser *parser = ts_parser_new();

    *out = (TomlTable){0};
    ts_parser_set_language(parser, tree_sitter_toml());
    TSTree *tree = ts_parser_parse_string(parser, NULL, with_inline_tables_joined(arena, text),
                                          (uint32_t)text.size);
    TSNode root = ts_tree_root_node(tree);
    bool valid = !ts_node_has_error(root) || fail_at_fault(arena, text, root, error);

    if (valid)
        read_table(&(Reader){arena, text, name, out}, "", root, 0);
    ts_tree_delete(tree);
    ts_parser_delete(parser);
    return valid;
}
