/* RR-import: the import statements, and the names that must go on being NumPy's. */
#include "recipes/port/import.h"

#include <string.h>

static const char NUMPY[] = "numpy";
static const char FROM_NUMPY[] = "take %s from NumPy", AS_ASKED[] = "run %s on the host, as asked";
static const char BY_ELEMENT[] = "run %s on the host, since it goes element by element";
static const char IN_FALLBACK[] = "run %s on the host, for a guard's fallback";

static bool is_read(const Node *name)
{
    if (name->symbol)
        vec_each(mention, name->symbol->mentions)
            if (!((*mention)->flags & IS_STORE))
                return true;
    return false;
}

bool stays_on_numpy(const Porter *self, const Node *imported)
{
    if (!is_swapped_import(self->locations, imported))
        return text_starts_with(imported->name, NUMPY);
    /* RR-api may have replaced every use of it. */
    return is_numpys_at(self->locations, imported, imported->name) ||
           (imported->count && !is_read(imported->kids[0]) &&
            target_support(self->target, imported->name) == SUPPORT_MISSING);
}

static bool is_swapped(const Porter *self, const Node *imported)
{
    return is_swapped_import(self->locations, imported) && !stays_on_numpy(self, imported);
}

static Rewrite *swap_site(Porter *self, const Node *statement)
{
    Rewrite *rewrite = site_for(
        self, statement,
        text_format(self->arena, "import %s in place of NumPy", runtime_name(self->target)), NULL);

    self->first_swap = self->first_swap ? self->first_swap : rewrite;
    return rewrite;
}

static void swap_word(Porter *self, const Node *statement, uint32_t start)
{
    replace_span(swap_site(self, statement), statement,
                 (Span){start, start + (uint32_t)strlen(NUMPY)}, "%s",
                 target_package(self->target));
}

static void swap_modules(Porter *self, const Node *statement)
{
    each_child(imported, statement, 0) {
        if (!is_swapped(self, imported))
            continue;
        /* Other files may take the name from this one, so it stays. */
        if (imported->kids[0]->span.start == imported->span.start)
            replace_span(swap_site(self, statement), statement, imported->span, "%s as %s",
                         target_package(self->target), NUMPY);
        else
            swap_word(self, statement, imported->span.start);
    }
}

const char *separator_after(const Node *statement)
{
    if (!starts_line(statement))
        return "; ";
    return text_format(arena_of(statement), "%s%s", newline_near(statement), indent_of(statement));
}

static void swap_names(Porter *self, const Node *statement)
{
    Arena *arena = self->arena;
    const char *text = text_of(statement), *source = statement->kids[0]->name;
    StringList swapped = {0}, kept = {0};

    each_child(imported, statement, 0)
        if (is_swapped(self, imported))
            vec_push(arena, &swapped, text_of(imported));
        else
            vec_push(arena, &kept, text_of(imported));
    if (swapped.count && !kept.count)
        swap_word(self, statement, statement->span.start + (uint32_t)(strstr(text, NUMPY) - text));
    if (!swapped.count || !kept.count)
        return;
    const char *module = text_slice(arena, source, (size_t)(strrchr(source, '.') - source));
    replace(swap_site(self, statement), statement, "from %s%s import %s%sfrom %s import %s",
            target_package(self->target), module + strlen(NUMPY), text_join(arena, swapped, ", "),
            separator_after(statement), module, text_join(arena, kept, ", "));
}

static void add_pylab_line(Porter *self, const Node *statement, const char *module, Buffer *lines)
{
    StringList names = {0};

    vec_each(node, self->module->tree->nodes) {
        const char *dotted = target_name_at(self->locations, *node);
        if (dotted && residency_of(self->locations, *node)->from_pylab &&
            text_equal(dotted, text_format(self->arena, "%s.%s", module, (*node)->name)) &&
            !is_numpys_name(self->locations, dotted) && !list_contains(names, (*node)->name))
            vec_push(self->arena, &names, (*node)->name);
    }
    list_sort(names);
    if (names.count)
        buffer_printf(lines, "%sfrom %s%s import %s", separator_after(statement),
                      target_package(self->target), module + strlen(NUMPY),
                      text_join(self->arena, names, ", "));
}

/* pylab goes on providing the plotting, and the array names are imported over its own. */
static void override_pylab(Porter *self, const Node *statement)
{
    static const char *const MODULES[] = {"numpy", "numpy.fft", "numpy.linalg", "numpy.random"};
    const Node *alias = map_get(spellings_in(self->module), "np");
    Buffer lines = {.arena = self->arena};
    uint32_t end = statement_end(statement);

    if (alias && residency_of(self->locations, alias)->from_pylab)
        buffer_printf(&lines, "%simport %s as np", separator_after(statement),
                      target_package(self->target));
    for (size_t i = 0; i < COUNT_OF(MODULES); i++)
        add_pylab_line(self, statement, MODULES[i], &lines);
    if (starts_line(statement) && ends_line(statement))
        end = line_end(self->module->tree, end);
    if (lines.size)
        replace_span(swap_site(self, statement), statement, (Span){end, end}, "%s",
                     buffer_text(&lines));
}

void swap_import(Porter *self, const Node *statement)
{
    if (!statement->count)
        return;
    const Node *first = statement->kids[0];
    if (!first->count && text_among(first->name, "pylab matplotlib.pylab"))
        override_pylab(self, statement);
    else if (text_within(first->name, "scipy") &&
             (statement->count == 1 || statement->flags & IS_FROM))
        swap_scipy_import(self, statement);
    else if (!(statement->flags & IS_FROM))
        swap_modules(self, statement);
    else
        swap_names(self, statement);
}

/* cuPyNumeric loads an HDF5 library of its own, on which h5py cannot start. */
void load_h5py_first(Porter *self)
{
    if (self->target != TARGET_CUPYNUMERIC || !starts_program_with_h5py(self->locations))
        return;
    vec_each(node, self->module->tree->nodes) {
        Location value = location_at(self->locations, *node);
        const char *library = location_name(value, NAMES_LIBRARY);
        if ((*node)->kind != N_IMPORTED || location_name(value, NAMES_NUMPY))
            continue;
        if (library && text_starts_with(library, "h5py") && !frame_of(*node)->parent)
            return;
        if (library)
            continue;
        insert_before(site_of_kind(self, *node, SITE_ORDINARY, "load h5py first", NULL),
                      (*node)->parent, "import h5py%s",
                      starts_line((*node)->parent) ? "  # it cannot be loaded after cuPyNumeric"
                                                   : "");
        return;
    }
}

static bool is_numpys_already(const Porter *self, const Node *node)
{
    while (node->kind == N_ATTRIBUTE)
        node = node->kids[0];
    if (!node->symbol)
        return false;
    vec_each(binding, node->symbol->bindings)
        if ((*binding)->parent->kind == N_IMPORTED && stays_on_numpy(self, (*binding)->parent) &&
            !text_equal((*binding)->parent->name, NUMPY))
            return true;
    return false;
}

static const char *reason_for_host(const Porter *self, const Node *node, const char *dotted)
{
    const Node *parent = node->parent, *call = parent->kind == N_KEYWORD ? parent->parent : parent;
    bool is_first = parent->kids[0] == node && parent->kind != N_KEYWORD;
    bool is_work = numpy_role(dotted) == ROLE_ARRAY_WORK;

    if (is_compiled_for_host(node))
        return "keep NumPy's %s in code that runs on the host";
    if (api_function(dotted)->id == NP_VECTORIZE)
        return BY_ELEMENT;
    if (is_numpys_name(self->locations, dotted))
        return is_work ? AS_ASKED : FROM_NUMPY;
    if (is_numpys_at(self->locations, node, dotted))
        return IN_FALLBACK;
    if (is_first && residency_of(self->locations, parent)->moves_to_host)
        return "keep %s on the host, where its operands are";
    if (is_first && parent->kind == N_SUBSCRIPT && text_equal(dotted, "numpy.ndarray"))
        return FROM_NUMPY;
    if (!is_first && call->kind == N_CALL && is_work &&
        residency_of(self->locations, call)->library)
        return "give the library NumPy's own %s";
    return NULL;
}

void mend_name(Porter *self, const Node *node)
{
    const char *dotted = target_name_at(self->locations, node);

    if (!dotted ||
        (node->parent->kind == N_ATTRIBUTE && target_name_at(self->locations, node->parent)))
        return;
    const char *deed = reason_for_host(self, node, dotted), *rest = dotted + strlen(NUMPY);
    SiteKind kind = deed == AS_ASKED || deed == BY_ELEMENT || deed == IN_FALLBACK ? SITE_ASKED_HOST
                                                                                  : SITE_ORDINARY;
    if (deed && !is_numpys_already(self, node))
        replace(site_of_kind(self, node, kind, deed, rest + (*rest == '.')), node, "%s%s",
                use_host_alias(self, node), rest);
}

static Span annotation_span(const Node *statement)
{
    if (statement->kind == N_FUNCTION)
        return (Span){statement->kids[HEAD]->span.end, statement->kids[BODY]->span.start};
    if (statement->kind == N_DECLARE)
        return (Span){statement->kids[0]->outer.end, statement->span.end};
    if (statement->kind == N_ASSIGN && statement->flags & IS_ANNOTATED)
        return (Span){statement->kids[1]->outer.end, statement->kids[0]->outer.start};
    return (Span){0, 0};
}

static void mend_annotated_name(Porter *self, const Node *statement, Span span)
{
    const Tree *tree = self->module->tree;
    const char *text = tree_text(tree, span), *rest = text + strcspn(text, ".");
    const Symbol *root =
        scope_lookup(statement->scope, text_slice(self->arena, text, (size_t)(rest - text)));

    if (!root || !root->bindings.count ||
        !text_equal(
            location_name(location_at(self->locations, root->bindings.items[0]), NAMES_TARGET),
            NUMPY))
        return;
    const char *dotted = text_format(self->arena, "%s%s", NUMPY, rest);
    if (is_numpys_name(self->locations, dotted) ||
        target_support(self->target, dotted) == SUPPORT_MISSING ||
        (text_equal(rest, ".ndarray") && tree->text.data[span.end] == '['))
        replace_span(site_of_kind(self, statement, SITE_ORDINARY, FROM_NUMPY, rest + 1), statement,
                     span, "%s%s", use_host_alias(self, statement), rest);
}

void mend_annotation(Porter *self, const Node *statement)
{
    const char *text = self->module->tree->text.data;
    Span span = annotation_span(statement);

    for (uint32_t at = span.start, end; at < span.end && text[at] != '#'; at = end + 1) {
        for (end = at; end < span.end && (is_word_byte(text[end]) || text[end] == '.');)
            end++;
        if (end > at)
            mend_annotated_name(self, statement, (Span){at, end});
    }
}
