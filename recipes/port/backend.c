/* RR-backend: the files of a project take the array package and the port's helpers from one module,
 * which chooses the package when the program starts.
 *
 *     import cupy as np                  from .array_backend import np, to_host
 *     def to_host(value): ...      ->
 *
 * The other recipes write each file so that it stands alone. This one goes last, and gathers. */
#include "recipes/port/backend.h"

#include "recipes/port/api_library.h"
#include "recipes/port/backend_text.h"
#include "recipes/port/locations.h"
#include "recipes/port/rng_draws.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/digest.h"
#include "rewrite/analysis/guard_text.h"
#include "rewrite/engine/proposal.h"
#include "rewrite/library/quirks.h"
#include "rewrite/syntax/cells.h"

enum { LINE_WIDTH = 100 };

void edit_quietly(Gatherer *self, Span span, const char *text)
{
    add_edit(self->rw, (Edit){.span = span, .text = text});
}

static void share(Gatherer *self, const char *paragraph)
{
    if (!list_contains(self->rw->shared, paragraph))
        vec_push(self->arena, &self->rw->shared, paragraph);
}

static const char *as_named(Arena *arena, const char *name, const char *local)
{
    return text_equal(name, local) ? name : text_format(arena, "%s as %s", name, local);
}

static void define(Gatherer *self, const char *name)
{
    const PlanOptions *options = self->rw->context->options;
    const char *methods = text_equal(name, "_Random") && !options->host_rng
                              ? device_methods(self->module, options->target)
                              : "";
    StringList paragraphs = helper_with_needs(self->arena, name, methods);

    vec_each(paragraph, paragraphs)
        share(self, *paragraph);
    if (has_numpys_meaning(name)) {
        define(self, "_or_numpys");
        share(self, text_format(self->arena, "%s = _or_numpys(%s)\n", name, name));
    }
}

static void take_helper(Gatherer *self, const char *name, const char *local)
{
    map_put(self->arena, &self->names, name, (void *)local);
    define(self, name);
    vec_push(self->arena, &self->helpers, as_named(self->arena, name, local));
}

const char *helper_name(Gatherer *self, const char *name)
{
    vec_each(symbol, self->module->scope->variables)
        if (text_equal(imported_helper(*symbol), name))
            return (*symbol)->name;
    if (!map_get(&self->names, name))
        take_helper(self, name, unused_name(self->module, name));
    return map_get(&self->names, name);
}

static bool is_read_by_file(const Gatherer *self, const Symbol *symbol)
{
    vec_each(mention, symbol->mentions) {
        bool counts = !((*mention)->flags & IS_STORE);
        vec_each(definition, self->moved)
            counts &= !node_contains(*definition, *mention);
        if (counts)
            return true;
    }
    return false;
}

static const char *helper_defined_by(Module *module, const Node *definition)
{
    const Node *name = definition->kids[TARGET];
    const char *dotted = helper_named_by(name);

    return dotted ? strchr(dotted, '.') + 1 : converter_called(module, name->name);
}

/* With the blank lines above it, so that those below remain. */
static Span paragraph_of(const Node *definition)
{
    const Tree *tree = tree_of(definition);
    uint32_t start = tree_line_start(tree, definition->span.start);

    for (int line = tree_line(tree, start); line > 1; line--) {
        uint32_t above = tree->line_starts.items[line - 2];
        if (line_end(tree, above) != above)
            break;
        start = above;
    }
    return (Span){start, next_line_start(tree, statement_end(definition))};
}

static void move_definitions(Gatherer *self)
{
    each_child(statement, self->module->tree->root->kids[0], 0)
        if ((statement->kind == N_FUNCTION || statement->kind == N_CLASS) &&
            is_added_definition(statement) && !guard_helper_defined_by(statement))
            vec_push(self->arena, &self->moved, statement);
    vec_each(definition, self->moved) {
        const Node *name = (*definition)->kids[TARGET];
        if (is_read_by_file(self, name->symbol))
            take_helper(self, helper_defined_by(self->module, *definition), name->name);
        edit_quietly(self, paragraph_of(*definition), "");
    }
}

static void share_fuse(Gatherer *self)
{
    const NodeList *calls = map_get(&self->module->calls, "fuse");

    for (size_t i = 0; calls && i < calls->count; i++) {
        const Node *called = calls->items[i]->kids[0];
        if (text_equal(qualified_name(called), "numpy.fuse"))
            edit_quietly(self, called->span, helper_name(self, "fuse"));
    }
}

static bool was_in_original(const Gatherer *self, const char *package)
{
    const Digest *original = digest_find(self->module->project, self->module->path);

    return original && text_imports(self->arena, digest_text(original), package);
}

/* One that only the moved definitions needed. */
static bool is_spare(const Gatherer *self, const Node *imported)
{
    const Node *name = imported->count ? imported->kids[0] : NULL;

    if (!name || is_read_by_file(self, name->symbol) || frame_of(imported)->parent)
        return false;
    if (text_starts_with(name->name, HOST_ALIAS))
        return !strstr(self->module->tree->text.data + imported->span.end + 1,
                       text_format(self->arena, "-> %s.", name->name)) &&
               self->moved.count;
    return (text_equal(name->name, "builtins") && !was_in_original(self, "builtins")) ||
           text_among(name->name, "cupy cupynumeric");
}

static bool is_of_runtime(const Node *imported)
{
    return text_within(imported->name, "cupy cupynumeric cupyx.scipy") && !is_in_helper(imported) &&
           !strstr(text_of(imported->parent), backend_name(imported->scope->module->project));
}

typedef struct {
    const char *source; /* after the backend module's name: "" or ".linalg" */
    StringList names;
} ImportLine;

typedef Vec(ImportLine) ImportLines;

static void add_name(Arena *arena, ImportLines *lines, const char *source, const char *name)
{
    ImportLine *line = NULL;

    vec_each(known, *lines)
        line = text_equal(known->source, source) ? known : line;
    if (!line) {
        vec_push(arena, lines, (ImportLine){.source = source});
        line = &lines->items[lines->count - 1];
    }
    if (!list_contains(line->names, name))
        vec_push(arena, &line->names, name);
}

static void translate(Gatherer *self, const Node *imported, ImportLines *lines)
{
    Arena *arena = self->arena;
    const char *rest = imported->name + strcspn(imported->name, "."), *dot = strrchr(rest, '.');
    const char *source = !imported->count ? rest
                         : dot            ? text_slice(arena, rest, (size_t)(dot - rest))
                                          : "";
    StringList paragraphs =
        backend_offers(arena, imported->count ? rest : text_format(arena, "%s.*", rest));

    vec_each(paragraph, paragraphs)
        share(self, *paragraph);
    add_name(arena, lines, source,
             imported->count ? as_named(arena, dot ? dot + 1 : "np", imported->kids[0]->name)
                             : "*");
}

static const char *line_text(const Gatherer *self, const Node *where, const char *module,
                             ImportLine line, const char *indent)
{
    Arena *arena = self->arena;
    const char *head = text_format(arena, "from %s%s import ", module, line.source);
    const char *names = text_join(arena, line.names, ", "), *newline = newline_near(where);
    const char *gap = text_format(arena, "%s%s%s", newline, indent, indent_step(where));

    if (strlen(indent) + strlen(head) + strlen(names) <= LINE_WIDTH)
        return text_format(arena, "%s%s", head, names);
    return text_format(arena, "%s(%s%s,%s%s)", head, gap,
                       text_join(arena, line.names, text_format(arena, ",%s", gap)), newline,
                       indent);
}

static const char *lines_text(const Gatherer *self, const Node *where, ImportLines lines,
                              const char *module, const char *indent)
{
    StringList texts = {0};

    vec_each(line, lines)
        vec_push(self->arena, &texts, line_text(self, where, module, *line, indent));
    return text_join(
        self->arena, texts,
        starts_line(where) ? text_format(self->arena, "%s%s", newline_near(where), indent) : "; ");
}

static const char *imports_text(const Gatherer *self, const Node *where, ImportLines lines)
{
    const char *indent = indent_of(where), *newline = newline_near(where);
    const char *inner = text_format(self->arena, "%s%s", indent, indent_step(where));

    if (!self->place.is_also_run || !starts_line(where) || !ends_line(where))
        return lines_text(self, where, lines, self->place.module, indent);
    return text_format(self->arena, "if __package__:%s%s%s%s%selse:%s%s%s", newline, inner,
                       lines_text(self, where, lines, self->place.module, inner), newline, indent,
                       newline, inner,
                       lines_text(self, where, lines, backend_name(self->module->project), inner));
}

static void add_helpers(Gatherer *self, ImportLines *lines)
{
    /* A star stands alone on its line. */
    bool has_star = false;

    vec_each(line, *lines)
        has_star |= list_contains(line->names, "*");
    list_sort(self->helpers);
    if (has_star && self->helpers.count)
        vec_push(self->arena, lines, (ImportLine){"", self->helpers});
    for (size_t i = 0; !has_star && i < self->helpers.count; i++)
        add_name(self->arena, lines, "", self->helpers.items[i]);
    self->helpers = (StringList){0};
}

static bool is_at_top(const Node *statement)
{
    return statement->parent->parent->kind == N_MODULE;
}

/* The first statement that needs the helpers; a definition that moves stands above it. */
static uint32_t first_need(const Gatherer *self)
{
    uint32_t first = UINT32_MAX;

    vec_each(edit, self->rw->edits)
        first = edit->span.start < first ? edit->span.start : first;
    return first;
}

static void rewrite_import(Gatherer *self, const Node *statement, uint32_t helpers_by)
{
    StringList kept = {0};
    ImportLines lines = {0};

    each_child(imported, statement, 0)
        if (is_of_runtime(imported) && !is_spare(self, imported))
            translate(self, imported, &lines);
        else if (!is_spare(self, imported))
            vec_push(self->arena, &kept, text_of(imported));
    if (kept.count == statement->count)
        return;
    if ((lines.count || is_of_runtime(statement->kids[0])) && is_at_top(statement) &&
        statement->span.end <= helpers_by)
        add_helpers(self, &lines);
    if (!lines.count && !kept.count && starts_line(statement) && ends_line(statement)) {
        const Tree *tree = self->module->tree;
        edit_quietly(self,
                     (Span){tree_line_start(tree, statement->span.start),
                            next_line_start(tree, statement->span.end)},
                     "");
        return;
    }
    const char *own =
        kept.count ? text_format(self->arena, "import %s", text_join(self->arena, kept, ", "))
                   : NULL;
    if (!lines.count)
        replace(self->rw, statement, "%s", own ? own : "pass");
    else if (!own)
        replace(self->rw, statement, "%s", imports_text(self, statement, lines));
    else
        replace(self->rw, statement, "%s%s%s%s", own,
                starts_line(statement) ? newline_near(statement) : "; ",
                starts_line(statement) ? indent_of(statement) : "",
                imports_text(self, statement, lines));
}

/* The start of the line after the docstring and the imports that open the file, or that come before
 * `limit`. */
static uint32_t place_after_imports(const Gatherer *self, uint32_t limit, const Node **beside)
{
    const Tree *tree = self->module->tree;
    const Node *first = *beside = tree->root->kids[0]->kids[0];
    uint32_t place = paragraph_start(first);

    each_child(statement, tree->root->kids[0], 0) {
        bool is_text = statement->kind == N_EXPRESSION &&
                       (statement->kids[0]->kind == N_STRING || is_magic_call(statement->kids[0]));
        if (statement->span.end > limit || (statement->kind != N_IMPORT && !is_text))
            break;
        if (ends_line(statement) && (statement->kind == N_IMPORT || statement == first))
            place = next_line_start(tree, statement_end(statement));
    }
    return place;
}

static void add_preamble(Gatherer *self, uint32_t limit, bool has_flag)
{
    const Node *beside;
    uint32_t place = place_after_imports(self, limit, &beside);
    const char *newline = newline_near(beside);
    Buffer text = {.arena = self->arena};
    ImportLines lines = {0};

    if (place && !strchr("\r\n", self->module->tree->text.data[place - 1]))
        buffer_puts(&text, newline);
    add_helpers(self, &lines);
    if (lines.count)
        buffer_printf(&text, "%s%s", imports_text(self, beside, lines), newline);
    if (has_flag)
        buffer_printf(&text, "%s" DEVICE_FLAG " = True  # this file passes the backend's arrays%s",
                      place || lines.count ? newline : "", newline);
    if (has_flag && line_end(self->module->tree, place) != place)
        buffer_puts(&text, newline);
    /* It goes above a decorator that is added at the same place. */
    if (lines.count || has_flag)
        add_edit(self->rw,
                 (Edit){{place, place}, buffer_text(&text), .is_code = true, .trails = true});
}

static bool imports_runtime_itself(const Module *module)
{
    vec_each(imported, module->imports)
        if (is_of_runtime(*imported))
            return true;
    return false;
}

static void visit(RecipeContext *context, Node *root)
{
    Module *module = context->module;
    Gatherer self = {.arena = context->arena, .module = module};

    if (context->options->target == TARGET_NUMPY || !module->project || !root->kids[0]->count)
        return;
    self.locations = port_locations(context, root);
    self.place = backend_place(module, self.locations);
    if (!self.place.path)
        return;
    self.rw =
        propose(context, root->kids[0]->kids[0], "take the arrays from `%s`", self.place.path);
    mark(self.rw, ROUNDS_DIFFERENTLY);
    /* Its author, or an earlier port, has chosen how this file gets the target. */
    bool is_settled = was_in_original(&self, target_package(context->options->target));
    if (!is_settled) {
        move_definitions(&self);
        share_fuse(&self);
        adapt_public_definitions(&self);
    }
    uint32_t limit = first_need(&self);
    for (size_t i = 0; !is_settled && i < module->imports.count; i++)
        if (!node_index(module->imports.items[i]))
            rewrite_import(&self, module->imports.items[i]->parent, limit);
    if (self.rw->edits.count || self.helpers.count)
        self.rw->backend = self.place.path;
    if (!is_settled || !imports_runtime_itself(module))
        add_preamble(&self, limit, needs_device_flag(&self));
    if (!self.rw->edits.count)
        context->rewrites.count--;
    else if (!self.rw->backend)
        self.rw->summary = "keep the arrays on the device between calls";
}

const Recipe RR_BACKEND = {
    {.name = "RR-backend",
     .phase = PHASE_GATHER,
     .title = "Choose the array package in one module",
     .whole_file = true,
     .needs_port = true,
     .why = "A project has to go on working where the target is not installed, and for callers "
            "that pass NumPy's arrays. One small module chooses the package by ARRAY_BACKEND, and "
            "holds the port's helpers once.",
     .needs = "--port is given.\n"
              "The file is no lone script or notebook.\n",
     .before = "import numpy as np\n"
               "\n"
               "def norm(u):\n"
               "    return np.sqrt(np.sum(u * u))\n",
     .after = "from array_backend import np, accepts_numpy\n"
              "\n"
              "_ON_DEVICE = True  # this file passes the backend's arrays\n"
              "\n"
              "@accepts_numpy\n"
              "def norm(u):\n"
              "    return np.sqrt(np.sum(u * u))\n"},
    visit,
};
