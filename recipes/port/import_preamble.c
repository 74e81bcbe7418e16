/* RR-import: the imports and the small functions that a file's conversions need. A ported file
 * carries its own, so that it depends on nothing of numlift's, and can be moved or run alone.
 * They test types at run time, which lets the analysis err towards converting. */
#include "recipes/port/import.h"

#include "recipes/port/api_library.h"
#include "rewrite/engine/proposal.h"
#include "rewrite/syntax/cells.h"

#include <string.h>

/* $0 to $2 are the converters, $p the target, $h NumPy, $n the target's name and $g the copy of
 * `value` on the host. A tab is one level of indentation. */
static const char *const DEFINITIONS[] = {
    [TO_HOST] = "def $0(value):  " HELPER_MARK "\n"
                "\t\"\"\"Copy any $n arrays in `value` to NumPy.\"\"\"\n"
                "\tif isinstance(value, $p.ndarray):\n"
                "\t\treturn $g[()]  # with no axes, a scalar\n"
                "\tif type(value) in (list, tuple):\n"
                "\t\treturn type(value)(map($0, value))\n"
                "\tif isinstance(value, tuple) and hasattr(value, \"_make\"):\n"
                "\t\treturn value._make(map($0, value))\n"
                "\tif isinstance(value, dict):\n"
                "\t\treturn {key: $0(item) for key, item in value.items()}\n"
                "\treturn value\n",
    [TO_DEVICE] = "def $1(value):  " HELPER_MARK "\n"
                  "\t\"\"\"Copy any numeric NumPy arrays in `value` to $n.\"\"\"\n"
                  "\tif type(value) is $h.ndarray and value.dtype.kind in \"biufc\":\n"
                  "\t\treturn $p.array(value)\n"
                  "\tif type(value) in (list, tuple):\n"
                  "\t\treturn type(value)(map($1, value))\n"
                  "\tif type(value) is dict:\n"
                  "\t\treturn {key: $1(item) for key, item in value.items()}\n"
                  "\treturn value\n",
    [HOST_CALLBACK] = "def $2(function):  " HELPER_MARK "\n"
                      "\t\"\"\"Let a host library call $n code.\"\"\"\n"
                      "\tif not callable(function):\n"
                      "\t\treturn $0(function)\n"
                      "\n"
                      "\tdef call(*args, **kwargs):\n"
                      "\t\treturn $0(function(*$1(args), **$1(kwargs)))\n"
                      "\n"
                      "\tcall.__wrapped__ = function  # for libraries that read its signature\n"
                      "\treturn call\n",
};

static void note_user(Porter *self, const Node *where)
{
    const Node *statement = top_statement(where);

    if (!self->first_user || statement->id < self->first_user->id)
        self->first_user = statement;
}

const char *use_converter(Porter *self, const Node *where, Converter converter)
{
    note_user(self, where);
    self->uses[converter] = true;
    if (converter == HOST_CALLBACK)
        self->uses[TO_HOST] = self->uses[TO_DEVICE] = true;
    return converter_name(self->module, converter);
}

static bool imports_numpy_as(const Porter *self, const Symbol *symbol, Naming naming)
{
    bool found = false;

    vec_each(binding, symbol->bindings) {
        const Node *source = (*binding)->parent;
        if (source->kind != N_IMPORTED && !node_is(source->kids[0], N_NONE))
            return false;
        found |=
            text_equal(location_name(location_at(self->locations, *binding), naming), "numpy") &&
            !frame_of(*binding)->parent;
    }
    return found;
}

static bool is_imported_in_time(const Porter *self, const Symbol *symbol)
{
    return symbol && symbol->bindings.count && symbol->bindings.items[0]->id < self->first_user->id;
}

const char *use_host_alias(Porter *self, const Node *where)
{
    const char *name = HOST_ALIAS;
    const Symbol *symbol;

    note_user(self, where);
    for (int suffix = 2; (symbol = scope_lookup(self->module->scope, name)) &&
                         !imports_numpy_as(self, symbol, NAMES_NUMPY);
         suffix++)
        name = text_format(self->arena, "%s_%d", HOST_ALIAS, suffix);
    self->uses_host_alias |= !is_imported_in_time(self, symbol);
    return name;
}

const char *use_package(Porter *self, const Node *where)
{
    note_user(self, where);
    vec_each(symbol, self->module->scope->variables)
        if (imports_numpy_as(self, *symbol, NAMES_TARGET) && is_imported_in_time(self, *symbol) &&
            (where == self->first_user || scope_lookup(where->scope, (*symbol)->name) == *symbol))
            return (*symbol)->name;
    self->uses_package = true;
    return target_package(self->target);
}

static const char *cupyx_name(const Porter *self, const char *module)
{
    return map_get(spellings_in(self->module), module)
               ? unused_name(self->module, text_format(self->arena, "device_%s", module))
               : module;
}

const char *use_cupyx(Porter *self, const Node *where, const char *module)
{
    note_user(self, where);
    if (!list_contains(self->cupyx_modules, module))
        vec_push(self->arena, &self->cupyx_modules, module);
    return cupyx_name(self, module);
}

static const char *placeholder(Porter *self, char letter)
{
    if (letter == 'p')
        return use_package(self, self->first_user);
    if (letter == 'h')
        return use_host_alias(self, self->first_user);
    if (letter == 'n')
        return runtime_name(self->target);
    if (letter != 'g')
        return converter_name(self->module, (Converter)(letter - '0'));
    if (self->target == TARGET_CUPY)
        return text_format(self->arena, "%s.asnumpy(value)", use_package(self, self->first_user));
    return text_format(self->arena, "%s.asarray(value).copy()",
                       use_host_alias(self, self->first_user));
}

static const char *indentation(const Porter *self)
{
    vec_each(node, self->module->tree->nodes)
        if (node_is_statement(*node) && starts_line(*node) && *indent_of(*node))
            return indent_of(*node);
    return "    ";
}

static void add_text(Porter *self, Buffer *out, const char *text)
{
    const char *indent = indentation(self), *newline = newline_near(self->first_user);

    for (; *text; text++) {
        if (*text == '$')
            buffer_puts(out, placeholder(self, *++text));
        else if (*text == '\t' || *text == '\n')
            buffer_puts(out, *text == '\t' ? indent : newline);
        else
            buffer_add(out, text, 1);
    }
}

/* By itself, or under `try` or `if`. */
static bool imports_arrays(const Porter *self, const Node *statement)
{
    each_node(node, self->module->tree, statement)
        if (node->kind == N_IMPORTED && !frame_of(node)->parent &&
            location_name(location_at(self->locations, node), NAMES_TARGET))
            return true;
    return false;
}

/* The start of the line after the last top-level import that is in time; with `of_target`, after
 * the last of NumPy's, if there is one. */
static uint32_t place_after_imports(const Porter *self, bool of_target)
{
    const Tree *tree = self->module->tree;
    uint32_t limit = tree_line_start(tree, self->first_user->span.start), last = 0, preferred = 0;
    const Node *first = NULL;

    each_child(statement, tree->root->kids[0], 0) {
        bool is_docstring = statement->kind == N_EXPRESSION && statement->kids[0]->kind == N_STRING;
        uint32_t after = next_line_start(tree, statement_end(statement));
        first = first || is_docstring ? first : statement;
        if (after > limit)
            break;
        if (imports_arrays(self, statement))
            last = preferred = after;
        else if (statement->kind == N_IMPORT || (!of_target && is_added_definition(statement)))
            last = after;
    }
    if (of_target && preferred)
        return preferred;
    return last ? last : paragraph_start(first ? first : self->first_user);
}

static const char *missing_definitions(Porter *self, uint32_t offset)
{
    const char *after = self->module->tree->text.data + offset;
    Buffer out = {.arena = self->arena};

    for (Converter converter = 0; converter < CONVERTER_COUNT; converter++) {
        if (!self->uses[converter] ||
            scope_lookup(self->module->scope, converter_name(self->module, converter)))
            continue;
        add_text(self, &out, "\n\n");
        add_text(self, &out, DEFINITIONS[converter]);
    }
    for (int blank = 0; out.size && blank < 2 && !text_starts_with(after, CELL_MARK); blank++) {
        if (*after == '\r' || *after == '\n')
            after += text_starts_with(after, "\r\n") ? 2 : 1;
        else
            add_text(self, &out, "\n");
    }
    return buffer_text(&out);
}

static void insert_text(const Porter *self, Rewrite *rewrite, uint32_t offset, const char *text)
{
    if (!*text)
        return;
    replace_span(rewrite, self->first_user, (Span){offset, offset}, "%s", text);
    /* No RUN takes every branch of a converter, and none has to. */
    rewrite->edits.items[rewrite->edits.count - 1].is_code = false;
}

void add_preamble(Porter *self)
{
    if (!self->first_user)
        return;
    uint32_t below = place_after_imports(self, false);
    const char *definitions = missing_definitions(self, below);
    Buffer imports = {.arena = self->arena};
    if (self->uses_package)
        add_text(self, &imports,
                 text_format(self->arena, "import %s\n", target_package(self->target)));
    if (self->uses_host_alias)
        add_text(self, &imports, "import numpy as $h\n");
    vec_each(module, self->cupyx_modules) {
        const char *name = cupyx_name(self, *module);
        add_text(self, &imports,
                 text_format(self->arena, "from cupyx.scipy import %s%s%s\n", *module,
                             name == *module ? "" : " as ", name == *module ? "" : name));
    }
    Rewrite *carrier = self->first_swap;
    vec_each(rewrite, self->context->rewrites)
        carrier = carrier || !(*rewrite)->edits.count || is_refuted(*rewrite) ? carrier : *rewrite;
    if (!carrier)
        return;
    insert_text(self, carrier, place_after_imports(self, true), buffer_text(&imports));
    insert_text(self, carrier, below, definitions);
}
