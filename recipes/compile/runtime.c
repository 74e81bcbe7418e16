/* The Python in runtime/, of which a file gets what its kernels need. */
#include "recipes/compile/writer.h"
#include "rewrite/analysis/guard_text.h"
#include "rewrite/library/python_names.h"

extern const char KERNEL_HELPERS[];

/* With its decorator; NULL if there is none of that name. */
static const char *definition_of(Arena *arena, const char *name)
{
    const char *const heads[] = {"\n@_compiled\ndef %s(", "\ndef %s(", "\nclass %s:"};

    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        const char *hole = strstr(heads[i], "%s");
        const char *start =
            strstr(KERNEL_HELPERS, text_format(arena, "%.*s%s%s", (int)(hole - heads[i]), heads[i],
                                               name, hole + 2));
        if (start)
            return text_slice(arena, start + 1, (size_t)(strstr(start, "\n\n\n") - start));
    }
    return NULL;
}

const char *kind_tools(Arena *arena)
{
    return text_format(arena, "import numpy as np\n%s%s", definition_of(arena, "_kinds"),
                       definition_of(arena, "_step"));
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

    for (int suffix = 2; !is_free(self, name) || definition_of(self->arena, name); suffix++)
        name = text_format(self->arena, "%s_%d", wish, suffix);
    vec_push(self->arena, &self->globals, name);
    return name;
}

/* A file that has the name for something else gives it a suffix. */
static const char *spelling_of_helper(const Writer *self, const char *own, bool *is_defined)
{
    Module *module = module_written(self);
    const char *name = own;

    for (int suffix = 2;; name = text_format(self->arena, "%s_%d", own, suffix++)) {
        const Symbol *symbol = scope_lookup(module->scope, name);
        *is_defined =
            symbol && symbol->bindings.count == 1 && is_kernel_helper(symbol->bindings.items[0]);
        if (*is_defined || !map_get(spellings_in(module), name))
            return name;
    }
}

const char *helper_spelling(Writer *self, const char *name)
{
    const char *own = text_format(self->arena, "_%s", name);
    bool is_defined;
    const char *spelling = spelling_of_helper(self, own, &is_defined);

    if (!is_defined && !list_contains(self->helpers, own))
        vec_push(self->arena, &self->helpers, own);
    return spelling;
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
    add_import_line(self->kernel->rewrite, self->top,
                    text_format(self->arena, "import %s as %s", module, *name));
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

static const char *respelled(Writer *self, const char *word)
{
    if (*word == '_' && definition_of(self->arena, word))
        return helper_spelling(self, word + 1);
    if (text_equal(word, "np"))
        return numpy_alias(self);
    return is_builtin_name(word) ? builtin_name(self, word) : word;
}

/* The helpers keep builtins out of their strings' fields, but for those that no file hides. */
static void add_respelled(Writer *self, Buffer *out, const char *text)
{
    bool is_marked = false, opens_line = true;

    for (const char *at = text; *at;) {
        size_t size = 1;
        if (opens_line && text_starts_with(at, "    ")) {
            buffer_puts(out, "\t");
            at += 4;
            continue;
        }
        opens_line = *at == '\n';
        if (*at == '\n' && at[-1] == ':' && !is_marked)
            is_marked = true, buffer_puts(out, "  " KERNEL_MARK);
        if (*at == '#')
            size = strcspn(at, "\n");
        else if (text_starts_with(at, "\"\"\""))
            size = (size_t)(strstr(at + 3, "\"\"\"") + 3 - at);
        else if (*at == '"')
            size = strcspn(at + 1, "\"") + 2;
        while (is_word_byte(*at) && is_word_byte(at[size]))
            size++;
        const char *piece = text_slice(self->arena, at, size);
        buffer_puts(out, is_word_byte(*at) && at > text && at[-1] != '.' && at[size] != '='
                             ? respelled(self, piece)
                             : piece);
        at += size;
    }
}

void add_helpers(Writer *self)
{
    StringList texts = {0};

    for (size_t i = 0; i < self->helpers.count; i++) {
        Buffer out = {.arena = self->arena};
        add_respelled(self, &out, definition_of(self->arena, self->helpers.items[i]));
        vec_push(self->arena, &texts, buffer_text(&out));
    }
    /* The decorator comes before what it marks. */
    for (size_t i = 1; i < texts.count; i++)
        if (text_equal(self->helpers.items[i], "_compiled")) {
            const char *decorator = texts.items[i];
            texts.items[i] = texts.items[0];
            texts.items[0] = decorator;
        }
    if (texts.count)
        add_definitions(self->kernel->rewrite, self->top, text_join(self->arena, texts, "\n\n"));
}
