#include "verify/changes/references.h"

#include "base/files.h"

#include <limits.h>
#include <stdio.h>

enum { MAX_STEPS = 60 };

/* What has been worked out for one side. */
typedef struct Resolved {
    Map referents; /* of imports and bindings */
    Map files;     /* of modules */
    /* The folders of the original's changed files stand for those that a script adds to
     * `sys.path`. So a file that has moved is not looked for in its new place. */
    StringList added_roots;
} Resolved;

static const Referent NOTHING = {.kind = REFERS_TO_NOTHING}, ANYTHING = {.kind = REFERS_TO_UNKNOWN};

static const char *path_of(const Node *node)
{
    return node->scope->module->path;
}

/* True if `*slot` is new, and to be filled in. Until then it is unknown, which ends any circle. */
static bool is_first_asked(Resolver self, const char *key, Referent **slot)
{
    Arena *arena = self.survey->trees;
    Map *referents = &self.known[self.side].referents;

    if ((*slot = map_get(referents, key)))
        return false;
    *slot = arena_copy(arena, &ANYTHING, sizeof ANYTHING);
    map_put(arena, referents, text_copy(arena, key), *slot);
    return true;
}

/* Modules */

static const char *folder_above(Arena *arena, const char *path)
{
    return strchr(path, '/') ? path_folder(arena, path) : "";
}

static const FileVersion *file_of_module(Resolver self, const char *stem)
{
    Arena *arena = self.survey->trees;
    Map *files = &self.known[self.side].files;
    const FileVersion *file = map_get(files, stem);

    if (file)
        return file;
    file = file_version(self.survey, self.side, path_join(arena, stem, "__init__.py"));
    if (!file->exists)
        file = file_version(self.survey, self.side, text_format(arena, "%s.py", stem));
    map_put(arena, files, stem, (void *)file);
    return file;
}

/* A plain folder is a package too. */
static Referent module_at(Resolver self, const char *stem)
{
    bool exists =
        file_of_module(self, stem)->exists ||
        version_has_folder(self.survey->trees, project_version(self.survey, self.side), stem);

    return exists ? (Referent){.kind = REFERS_TO_MODULE, .name = stem} : NOTHING;
}

/* Those that are not packages. */
static void add_roots_above(const Survey *survey, StringList *roots, const char *path)
{
    Arena *arena = survey->trees;

    while (*path) {
        path = folder_above(arena, path);
        if (!*path ||
            !file_version(survey, SIDE_OLD, path_join(arena, path, "__init__.py"))->exists)
            vec_push(arena, roots, path);
    }
}

const Resolver *resolvers_of(const Survey *survey)
{
    Arena *arena = survey->trees;
    Resolver *both = arena_array(arena, Resolver, 2);
    Resolved *known = arena_array(arena, Resolved, 2);
    StringList folders = {0};
    StringSet roots = {0};

    set_borrow(arena, &roots, "src");
    vec_each(pair, survey->files)
        if (pair->sides[SIDE_OLD].exists)
            add_roots_above(survey, &folders, pair->path);
    set_borrow_all(arena, &roots, folders);
    each_side(side) {
        both[side] = (Resolver){survey, side, known, 0};
        known[side].added_roots = roots.list;
    }
    return both;
}

static Referent top_module(Resolver self, const char *path, const char *name)
{
    StringList roots = {0};
    Referent found = NOTHING;

    vec_push(self.survey->trees, &roots, folder_above(self.survey->trees, path));
    add_roots_above(self.survey, &roots, path);
    vec_each(root, self.known[self.side].added_roots)
        vec_push(self.survey->trees, &roots, *root);
    vec_each(root, roots) {
        Referent module = module_at(self, path_join(self.survey->trees, *root, name));
        if (module.kind && file_of_module(self, module.name)->exists)
            return module;
        found = found.kind ? found : module;
    }
    return found;
}

static Referent find_module(Resolver self, const char *path, const char *dotted)
{
    Arena *arena = self.survey->trees;
    StringList parts = {0};
    Referent module = {.kind = REFERS_TO_MODULE, .name = path};
    size_t next = 0;

    text_split(arena, dotted, ".", &parts);
    for (const char *at = dotted; *at == '.'; at++)
        module.name = folder_above(arena, module.name);
    if (*dotted != '.' && parts.count) {
        module = top_module(self, path, parts.items[next++]);
        Resolver original = {self.survey, SIDE_OLD, self.known, self.depth};
        if (!module.kind && !top_module(original, path, parts.items[0]).kind)
            return (Referent){.kind = REFERS_TO_LIBRARY, .name = dotted};
    }
    while (module.kind && next < parts.count)
        module = module_at(self, path_join(arena, module.name, parts.items[next++]));
    return module;
}

Referent module_named(Resolver self, const char *path, const char *dotted)
{
    char key[PATH_MAX];
    Referent *slot;

    (void)snprintf(key, sizeof key, "%s:%.*s", dotted, (int)(path_name(path) - path), path);
    if (is_first_asked(self, key, &slot))
        *slot = find_module(self, path, dotted);
    return *slot;
}

static bool is_from_import(const Node *item)
{
    /* The tree gives a `__future__` import no module. */
    return (item->parent->flags & IS_FROM) && !is_inert(item->parent);
}

/* What it binds. */
static Referent imported(Resolver self, const Node *item)
{
    /* There is none where a backend module's `np` stands for the target. */
    const char *dot = strrchr(item->name, '.');

    if (!item->count || !dot || !is_from_import(item))
        return module_named(self, path_of(item), item->name);
    const char *module = text_slice(self.survey->trees, item->name, (size_t)(dot - item->name));
    Referent source = module_named(self, path_of(item), module);
    /* A package's own `from . import a` means the file. */
    if (source.kind == REFERS_TO_MODULE &&
        text_equal(file_of_module(self, source.name)->module->path, path_of(item)))
        return module_at(self, path_join(self.survey->trees, source.name, dot + 1));
    return member_named(self, source, dot + 1);
}

/* Variables */

static Referent instance_of(Referent class)
{
    if (class.kind == REFERS_TO_CLASS)
        return (Referent){.kind = REFERS_TO_INSTANCE, .definition = class.definition};
    return class.kind == REFERS_TO_LIBRARY ? (Referent){.kind = REFERS_TO_LIBRARY} : ANYTHING;
}

/* The class whose instance a method's first parameter is, or NULL. */
static const Node *class_of_receiver(const Node *name)
{
    const Node *parameter = name->parent;

    if (parameter->kind != N_PARAMETER || !text_among(name->name, "self cls"))
        return NULL;
    return parameter->scope->node->kind == N_CLASS ? parameter->scope->node : NULL;
}

static Referent bound_by(Resolver self, const Node *name)
{
    const Node *parent = name->parent, *class = class_of_receiver(name);

    if (is_definition(parent)) {
        const Node *own = counterpart_of(self, parent);
        return (Referent){.kind = parent->kind == N_CLASS ? REFERS_TO_CLASS : REFERS_TO_FUNCTION,
                          .definition = own && name->symbol->scope->parent ? own : parent};
    }
    if (class) {
        class = counterpart_of(self, class);
        return class ? (Referent){.kind = text_equal(name->name, "cls") ? REFERS_TO_CLASS
                                                                        : REFERS_TO_INSTANCE,
                                  .definition = class}
                     : ANYTHING;
    }
    if (parent->kind == N_IMPORTED)
        return imported(self, parent);
    if (parent->kind == N_PARAMETER && parent->kids[2] && parent->kids[2]->kind != N_STRING) {
        Referent instance = instance_of(referent_of(self, parent->kids[2]));
        return instance.kind == REFERS_TO_INSTANCE ? instance : ANYTHING;
    }
    if (parent->kind == N_ASSIGN || parent->kind == N_ITEM) {
        Referent value = referent_of(self, parent->kids[0]);
        return value.kind ? value : ANYTHING;
    }
    /* As in `fig, ax = plt.subplots()`. */
    if (parent->kind == N_TUPLE && parent->parent->kind == N_ASSIGN &&
        referent_of(self, parent->parent->kids[0]).kind == REFERS_TO_LIBRARY)
        return (Referent){.kind = REFERS_TO_LIBRARY};
    return ANYTHING;
}

/* By the last of its bindings that tells anything. */
static Referent held_by(Resolver self, NodeList bindings)
{
    enum { MOST_TRIED = 2 };
    Referent found = ANYTHING;

    for (size_t i = 0; i < bindings.count && i < MOST_TRIED && found.kind == REFERS_TO_UNKNOWN;
         i++) {
        const Node *binding = bindings.items[bindings.count - 1 - i];
        char key[32];
        Referent *slot;
        (void)snprintf(key, sizeof key, "%p", (const void *)binding);
        if (is_first_asked(self, key, &slot))
            *slot = bound_by(self, binding);
        found = *slot;
        found.binding = binding;
    }
    return found;
}

static const Symbol *own_symbol(Scope *scope, const char *name)
{
    const Symbol *symbol = scope_lookup(scope, name);

    return symbol && symbol->scope == scope && symbol->bindings.count ? symbol : NULL;
}

static Referent global_of(Resolver self, const FileVersion *file, const char *name)
{
    Arena *arena = self.survey->trees;
    FileVersionList pending = {0};
    StringSet seen = {0};

    vec_push(arena, &pending, file);
    while (pending.count) {
        file = pending.items[--pending.count];
        const Symbol *symbol = own_symbol(file->module->scope, name);
        if (file->problem || symbol)
            return symbol ? held_by(self, symbol->bindings) : ANYTHING;
        vec_each(star, file->module->scope->star_imports) {
            Referent source = module_named(self, file->module->path, *star);
            if (source.kind == REFERS_TO_MODULE && set_borrow(arena, &seen, source.name))
                vec_push(arena, &pending, file_of_module(self, source.name));
        }
    }
    return NOTHING;
}

Referent global_named(Resolver self, const char *path, const char *name)
{
    const FileVersion *file = file_version(self.survey, self.side, path);
    Referent found = global_of(self, file, name);

    if (found.kind || !file->module->scope->star_imports.count)
        return found;
    const char *source = unbound_source(file->module, name);
    return source && !text_within(source, "builtins")
               ? (Referent){.kind = REFERS_TO_LIBRARY, .name = source}
               : NOTHING;
}

StringList names_starred_by(Resolver self, const Node *item)
{
    Referent source = module_named(self, path_of(item), item->name);
    StringList names = {0};

    if (source.kind == REFERS_TO_MODULE)
        vec_each(symbol, file_of_module(self, source.name)->module->scope->variables)
            vec_push(self.survey->trees, &names, (*symbol)->name);
    return names;
}

/* Classes */

static bool is_set_on_self(const Node *store, const Node *class)
{
    const Symbol *owner = store->kids[0]->symbol;

    return owner && owner->bindings.count && class_of_receiver(owner->bindings.items[0]) == class;
}

NodeList class_members(const Node *class)
{
    NodeList stores = nodes_within(class->scope->module->attribute_stores, class), members = {0};

    vec_each(name, scope_inside(class)->declarations)
        vec_push(arena_of(class), &members, *name);
    vec_each(store, stores)
        if (is_set_on_self(*store, class))
            vec_push(arena_of(class), &members, *store);
    return members;
}

Referent inherited_by(Resolver self, const Node *class, const char *name)
{
    if (class->kids[HEAD]) {
        each_child(base, class->kids[HEAD], 0) {
            Referent owner = referent_of(self, base);
            bool is_base =
                owner.kind == REFERS_TO_CLASS &&
                (owner.definition->scope != class->scope || owner.definition->id < class->id);
            Referent found = is_base ? member_named(self, owner, name) : NOTHING;
            if (found.kind)
                return found;
        }
    }
    return NOTHING;
}

static Referent member_of_class(Resolver self, const Node *class, const char *name)
{
    const Symbol *symbol = own_symbol(scope_inside(class), name);

    if (symbol)
        return held_by(self, symbol->bindings);
    NodeList stores = nodes_within(attributes_named(class->scope->module, name), class);
    vec_each(store, stores)
        if (((*store)->flags & IS_STORE) && is_set_on_self(*store, class))
            return held_by(self, (NodeList){store, 1, 1});
    return inherited_by(self, class, name);
}

const Node *counterpart_of(Resolver self, const Node *definition)
{
    const FileVersion *file = file_version(self.survey, self.side, path_of(definition));

    if (file->module == definition->scope->module)
        return definition;
    const Statement *found = map_get(&file->outline.defined, scope_name(scope_inside(definition)));
    return found && found->node->kind == definition->kind ? found->node : NULL;
}

Referent member_named(Resolver self, Referent owner, const char *name)
{
    Arena *arena = self.survey->trees;
    Referent found;

    if (++self.depth > MAX_STEPS)
        return ANYTHING;
    switch (owner.kind) {
    case REFERS_TO_NOTHING:
        return NOTHING;
    case REFERS_TO_LIBRARY:
        return (Referent){.kind = REFERS_TO_LIBRARY,
                          .name =
                              owner.name ? text_format(arena, "%s.%s", owner.name, name) : NULL};
    case REFERS_TO_MODULE:
        found = global_of(self, file_of_module(self, owner.name), name);
        return found.kind ? found : module_at(self, path_join(arena, owner.name, name));
    case REFERS_TO_CLASS:
    case REFERS_TO_INSTANCE:
        found = member_of_class(self, owner.definition, name);
        found.is_bound = owner.kind == REFERS_TO_INSTANCE;
        return found;
    default:
        return ANYTHING;
    }
}

/* For `super().name`. */
static Referent member_of_super(Resolver self, const Node *attribute)
{
    const Scope *scope = attribute->scope;

    while (scope && scope->node->kind != N_CLASS)
        scope = scope->parent;
    const Node *class = scope ? counterpart_of(self, scope->node) : NULL;
    Referent found = class ? inherited_by(self, class, last_name(attribute)) : ANYTHING;
    found.is_bound = true;
    return found;
}

static Referent variable_named(Resolver self, const Node *name)
{
    const Symbol *symbol = name->symbol;
    const Node *frame = frame_of(name)->node;

    if (symbol && symbol->scope->parent)
        return held_by(self, symbol->bindings);
    /* On this side it may be a local. */
    const Node *function =
        !symbol && frame->kind == N_FUNCTION ? counterpart_of(self, frame) : NULL;
    symbol = function ? scope_lookup(scope_inside(function), name->name) : NULL;
    if (symbol && symbol->scope->parent)
        return held_by(self, symbol->bindings);
    return global_named(self, path_of(name), name->name);
}

Referent referent_of(Resolver self, const Node *node)
{
    if (++self.depth > MAX_STEPS)
        return ANYTHING;
    switch (node->kind) {
    case N_NAME:
        return variable_named(self, node);
    case N_IMPORTED:
        /* For `import a.b`, the tree has only the `a` that it binds. */
        if (!is_from_import(node) && node->kids[0]->span.start == node->span.start)
            return module_named(self, path_of(node), text_of(node));
        return imported(self, node);
    case N_ATTRIBUTE:
        if (node->kids[0]->kind == N_CALL && text_equal(last_name(node->kids[0]->kids[0]), "super"))
            return member_of_super(self, node);
        return member_named(self, referent_of(self, node->kids[0]), last_name(node));
    case N_CALL:
        return instance_of(referent_of(self, node->kids[0]));
    default:
        return ANYTHING;
    }
}
