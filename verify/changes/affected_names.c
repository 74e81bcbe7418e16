#include "verify/changes/affected_names.h"

#include "base/files.h"

static void add_module_name(Arena *arena, StringSet *names, const char *path)
{
    if (text_equal(path_name(path), "__init__.py"))
        path = path_folder(arena, path);
    set_borrow(arena, names, text_slice(arena, path_name(path), strcspn(path_name(path), ".")));
}

static void add_members(Arena *arena, StringSet *names, const Node *class)
{
    NodeList members = class_members(class);

    vec_each(member, members)
        set_borrow(arena, names, last_name(*member));
}

/* Whether what it binds is worth more than its value: a definition, an import or an alias. */
static bool gives_meaning(const Node *statement)
{
    const Node *value = statement->kind == N_ASSIGN ? statement->kids[0] : NULL;

    return is_definition(statement) || statement->kind == N_IMPORT || (value && *last_name(value));
}

/* With what a star import or a base class brings. */
static void add_bound_by(Resolver resolver, StringSet *names, const Statement *statement)
{
    Arena *arena = resolver.survey->trees;
    const Node *node = statement->node, *around = node->scope->node;

    /* A constructor and a class's fields are reached through the class's name. */
    if (around->kind == N_CLASS)
        set_borrow(arena, names, last_name(around->kids[TARGET]));
    if (around->kind == N_FUNCTION || !gives_meaning(node))
        return;
    each_child(child, node, 0) {
        if (child->kind == N_IMPORTED && !child->count)
            set_borrow_all(arena, names, names_starred_by(resolver, child));
        const Node *name = child->kind == N_IMPORTED && child->count ? child->kids[0] : child;
        if (name->kind == N_NAME && (name->flags & IS_STORE))
            set_borrow(arena, names, last_name(name));
    }
    if (node->kind != N_CLASS || !node->kids[HEAD])
        return;
    each_child(base, node->kids[HEAD], 0) {
        Referent class = referent_of(resolver, base);
        if (class.kind == REFERS_TO_CLASS)
            add_members(arena, names, class.definition);
    }
}

static void add_lost_names(Resolver resolver, StringSet *names, const FilePair *pair)
{
    Arena *arena = resolver.survey->trees;

    if (!pair->sides[SIDE_NEW].exists)
        add_module_name(arena, names, pair->path);
    vec_each(symbol, pair->sides[SIDE_OLD].module->scope->variables) {
        const Symbol *kept = scope_lookup(pair->sides[SIDE_NEW].module->scope, (*symbol)->name);
        if (!(*symbol)->scope->parent && !(kept && kept->bindings.count))
            set_borrow(arena, names, (*symbol)->name);
    }
    vec_each(statement, pair->sides[SIDE_OLD].outline.all) {
        const Node *class = (*statement)->node;
        const Node *new = class->kind == N_CLASS ? counterpart_of(resolver, class) : NULL;
        StringSet members[2] = {0};
        if (!new)
            continue;
        add_members(arena, &members[SIDE_OLD], class);
        add_members(arena, &members[SIDE_NEW], new);
        if (!text_equal(text_join(arena, members[SIDE_OLD].list, " "),
                        text_join(arena, members[SIDE_NEW].list, " ")))
            set_borrow(arena, names, last_name(class->kids[TARGET]));
        vec_each(name, members[SIDE_OLD].list)
            if (!set_has(&members[SIDE_NEW], *name))
                set_borrow(arena, names, *name);
    }
}

static void add_redefined_names(const Resolver resolvers[2], StringSet *names, const FilePair *pair)
{
    StringSet kept[2] = {0};

    each_side(side)
        vec_each(statement, pair->sides[side].outline.all)
            set_borrow(resolvers->survey->trees, &kept[side], statement_scoped_form(*statement));
    each_side(side)
        vec_each(statement, pair->sides[side].outline.all)
            if (!set_has(&kept[!side], statement_scoped_form(*statement)))
                add_bound_by(resolvers[side], names, *statement);
}

static void add_derived_names(Arena *arena, StringSet *names, const FileVersion *file)
{
    vec_each(item, file->module->imports) {
        const char *dot = strrchr((*item)->name, '.');
        if ((*item)->count && set_has(names, dot ? dot + 1 : (*item)->name))
            set_borrow(arena, names, last_name((*item)->kids[0]));
    }
    vec_each(statement, file->outline.all) {
        const Node *node = (*statement)->node, *target = assignment_target(node);
        if (node->kind == N_CLASS && node->kids[HEAD])
            each_child(base, node->kids[HEAD], 0)
                if (set_has(names, last_name(base)))
                    set_borrow(arena, names, last_name(node->kids[TARGET]));
        if (target && !*(*statement)->scope && set_has(names, last_name(node->kids[0])))
            set_borrow(arena, names, last_name(target));
    }
}

AffectedNames affected_names(const Resolver resolvers[2])
{
    const Survey *survey = resolvers->survey;
    AffectedNames self = {0};
    size_t known;

    vec_each(pair, survey->files) {
        if (pair->sides[SIDE_OLD].exists && !pair->sides[SIDE_NEW].problem) {
            add_lost_names(resolvers[SIDE_NEW], &self.names, pair);
            add_redefined_names(resolvers, &self.names, pair);
        }
    }
    do {
        known = self.names.list.count;
        self.files = files_with_words(survey, self.names.list);
        vec_each(file, self.files)
            add_derived_names(survey->trees, &self.names, *file);
    } while (known < self.names.list.count);
    return self;
}
