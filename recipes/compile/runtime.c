/* The Python in runtime/, of which a file gets what its kernels need. */
#include "recipes/compile/writer.h"
#include "rewrite/analysis/guard_text.h"
#include "rewrite/engine/embedded.h"
#include "rewrite/engine/proposal.h"
#include "rewrite/library/python_names.h"

extern const char KERNEL_HELPERS[];

static const char *definition_of(const char *name)
{
    static Embedded helpers = {.source = KERNEL_HELPERS};

    return embedded_definition(&helpers, name);
}

const char *kind_tools(Arena *arena)
{
    return text_format(arena, "import numpy as np\n%s%s%s", definition_of("_kinds"),
                       definition_of("_class_attribute"), definition_of("_step"));
}

static Module *module_written(const Writer *self)
{
    return self->top->scope->module;
}

static bool is_free(const Writer *self, const char *name)
{
    vec_each(instance, self->kernel->instances)
        if (map_get(spellings_in((*instance)->frame->module), name))
            return false;
    return !list_contains(self->globals, name);
}

const char *global_name(Writer *self, const char *wish)
{
    const char *name = wish;

    for (int suffix = 2; !is_free(self, name) || definition_of(name); suffix++)
        name = text_format(self->arena, "%s_%d", wish, suffix);
    vec_push(self->arena, &self->globals, name);
    return name;
}

/* A name for `import module as name` at the top of the file, which is added if need be. */
static const char *own_import(Writer *self, const char *module, const char **name)
{
    Scope *scope = module_written(self)->scope;
    const char *wish = text_format(self->arena, "_%s", module);

    if (*name)
        return *name;
    *name = wish;
    for (int suffix = 2; map_get(spellings_in(scope->module), *name); suffix++) {
        const Symbol *symbol = scope_lookup(scope, *name);
        if (symbol && text_equal(qualified_name_in(scope, *name), module) &&
            symbol->bindings.items[0]->id < self->top->id)
            return *name;
        *name = text_format(self->arena, "%s_%d", wish, suffix);
    }
    const char *line = text_format(self->arena, "import %s as %s", module, *name);
    if (name == &self->numpy && may_load_without_numpy(scope->module))
        self->optional_import = line;
    else
        add_import_line(self->kernel->rewrite, self->top, line);
    return *name;
}

/* Whether the name means that at the top of the file, and in the function that is being written. */
static bool means(const Writer *self, const char *name, const char *dotted)
{
    const Instance *instance = self->page ? self->page->instance : NULL;

    for (size_t i = 0; instance && i < instance->variables.count; i++)
        if (text_equal(instance->variables.items[i]->name, name))
            return false;
    return text_equal(qualified_name_in(module_written(self)->scope, name), dotted);
}

const char *builtin_name(Writer *self, const char *name)
{
    if (means(self, name, text_format(self->arena, "builtins.%s", name)))
        return name;
    return text_format(self->arena, "%s.%s", own_import(self, "builtins", &self->builtins), name);
}

static const char *module_name(Writer *self, const char *module, const char **own)
{
    each_child(statement, tree_of(self->top)->root->kids[0], 0) {
        if (statement == self->top)
            break;
        for (uint32_t i = 0; statement->kind == N_IMPORT && i < statement->count; i++) {
            const Node *imported = statement->kids[i];
            if (imported->count && text_equal(imported->name, module) &&
                means(self, imported->kids[0]->name, module))
                return imported->kids[0]->name;
        }
    }
    return own_import(self, module, own);
}

static const char *numpy_alias(Writer *self)
{
    return module_name(self, "numpy", &self->numpy);
}

const char *math_name(Writer *self)
{
    return module_name(self, "math", &self->math);
}

const char *array_name(Writer *self, const char *name)
{
    return text_format(self->arena, "%s.%s", numpy_alias(self), name);
}

static const char *spell_word(void *writer, const char *word, const char *after)
{
    Writer *self = writer;

    (void)after;
    if (*word == '_' && definition_of(word))
        return helper_spelling(self, word + 1);
    if (text_equal(word, "np"))
        return numpy_alias(self);
    return is_builtin_name(word) ? builtin_name(self, word) : word;
}

/* As it stands at the top of the file, under that name. The helpers that it needs come before it.
 */
static const char *text_of_helper(Writer *self, const char *own, const char *name,
                                  const char *indent)
{
    Page *page = self->page;

    vec_push(self->arena, &self->spellings, (Spelled){own, name});
    self->page = NULL;
    const char *text = respelled(&(Respelling){self->arena, KERNEL_MARK, indent, spell_word, self},
                                 definition_of(own));
    self->page = page;
    return text;
}

/* Another release's helper of the same name, or one that has been edited, may do something else. */
static bool take_up_helper(Writer *self, const char *own, const char *name)
{
    const Symbol *symbol = scope_lookup(module_written(self)->scope, name);
    size_t spellings = self->spellings.count, helpers = self->helpers.count;

    if (!symbol || !symbol->bindings.count || !is_kernel_helper(symbol->bindings.items[0]))
        return false;
    const Node *definition = symbol->bindings.items[0]->parent;
    const Node *first = definition->kind == N_FUNCTION && definition->kids[DECORATORS]
                            ? definition->kids[DECORATORS]->kids[0]
                            : definition;
    const Tree *tree = tree_of(definition);
    const char *wanted = text_of_helper(self, own, name, indent_step(definition));
    const char *found = tree_text(tree, (Span){tree_line_start(tree, first->span.start),
                                               next_line_start(tree, statement_end(definition))});
    for (; *found && (*found == '\r' || *found == *wanted); found++)
        wanted += *found != '\r';
    if (!*found && !*wanted && definition->id < self->top->id)
        return true;
    self->spellings.count = spellings;
    self->helpers.count = helpers;
    return false;
}

const char *helper_spelling(Writer *self, const char *name)
{
    const char *own = text_format(self->arena, "_%s", name);

    vec_each(known, self->spellings)
        if (text_equal(known->own, own))
            return known->name;
    name = own;
    for (int suffix = 2; map_get(spellings_in(module_written(self)), name); suffix++) {
        if (take_up_helper(self, own, name))
            return name;
        name = text_format(self->arena, "%s_%d", own, suffix);
    }
    const char *text = text_of_helper(self, own, name, "\t");
    vec_push(self->arena, &self->helpers, text);
    return name;
}

void add_helpers(Writer *self)
{
    /* Last, since the helpers of later kernels go after those that open the file. */
    if (self->optional_import)
        vec_push(self->arena, &self->helpers,
                 text_format(self->arena, "try:\n\t%s\nexcept ImportError:\n\tpass\n",
                             self->optional_import));
    if (self->helpers.count)
        add_definitions(self->kernel->rewrite, self->top,
                        text_join(self->arena, self->helpers, "\n\n"));
}
