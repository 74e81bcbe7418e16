#include "verify/changes/dependents.h"

#include "base/files.h"
#include "rewrite/library/api.h"
#include "rewrite/library/python_names.h"
#include "verify/changes/affected_names.h"
#include "verify/changes/canonical.h"
#include "verify/changes/dependencies.h"
#include "verify/changes/signatures.h"

typedef struct {
    Survey *survey;
    const Resolver *resolvers;
    AffectedNames affected;
    StringSet changed; /* the marks that have to run anyway */
    Map owners; /* a member's name to the NodeList * of the original's classes that no longer have
                   it as it was */
} Search;

/* A handler's types are evaluated only once something is raised. */
static const Node *what_must_run(const Node *node)
{
    const Node *place = place_of(node);

    for (; node != place; node = node->parent)
        if (node->kind == N_HANDLER)
            return node->kids[BODY]->kids[0];
    return place;
}

typedef struct {
    const Node *node, *place; /* as for dependency_add_use */
    const char *name;
    const Node *call; /* whose callee it is, or NULL */
} Mention;

static Dependency *add_use(const Search *self, Mention use, Referent old, const char *fate)
{
    Arena *arena = self->survey->trees;
    const Node *binding = old.binding;
    const char *origin = binding ? text_format(arena, " of %s", binding->scope->module->path) : "";
    Dependency *dependency =
        dependency_for(self->survey, text_format(arena, "`%s`%s %s", use.name, origin, fate));

    dependency_add_use(self->survey, dependency, use.node, use.place);
    return dependency;
}

/* Equal for the same thing on either side; NULL if that cannot be told. */
static const char *identity_of(Arena *arena, Referent self)
{
    const Node *node = self.definition;

    if (node && self.kind != REFERS_TO_INSTANCE)
        return text_format(arena, "%s:%s%s", node->scope->module->path,
                           scope_name(scope_inside(node)),
                           node->kind == N_CLASS ? canonical_form(node) : "");
    if (self.kind == REFERS_TO_LIBRARY && self.name)
        return canonical_import(arena, self.name);
    return self.kind == REFERS_TO_MODULE ? self.name : NULL;
}

/* New code has changes of its own, which show whether it ran. */
static bool is_new_code(const Search *self, Referent referent)
{
    const char *folder = referent.kind == REFERS_TO_MODULE ? referent.name : NULL;

    if (referent.definition)
        return !counterpart_of(self->resolvers[SIDE_OLD], referent.definition);
    vec_each(pair, self->survey->files)
        if (folder && !pair->sides[SIDE_OLD].exists && text_starts_with(pair->path, folder) &&
            strchr("./", pair->path[strlen(folder)]))
            return true;
    return false;
}

static bool has_other_meaning(const Search *self, const Referent referents[2])
{
    if (referents[SIDE_OLD].definition &&
        referents[SIDE_OLD].definition == referents[SIDE_NEW].definition)
        return false;
    const char *old = identity_of(self->survey->trees, referents[SIDE_OLD]);
    const char *new = identity_of(self->survey->trees, referents[SIDE_NEW]);

    return old && new && !text_equal(old, new) && !is_new_code(self, referents[SIDE_NEW]);
}

static void compare_referents(const Search *self, Mention use, const Referent referents[2])
{
    Referent old = referents[SIDE_OLD];
    /* A class is called only where that is written, but a function wherever it is handed on. */
    bool is_called =
        use.call || (old.kind == REFERS_TO_FUNCTION && use.place && use.node->kind != N_IMPORTED);
    CallFit fit = is_called ? call_fit(self->resolvers, referents, use.call) : CALL_FITS;
    const char *fate = fit ? "has other parameters, and this use of it never ran" : NULL;

    if (old.kind && !referents[SIDE_NEW].kind)
        fate = use.place ? "is gone, and this use of it never ran" : "is gone, but is still listed";
    else if (old.definition)
        old.binding = old.definition;
    bool runs_anyway =
        fate && use.place && set_has(&self->changed, mark_name(self->survey->trees, use.place));
    /* To have run is not enough, since equal values would hide it. */
    if (fit == CALL_MISPLACES && use.call) {
        fate = "takes its arguments in another order, and this call has not been changed";
        use.place = NULL;
    }
    if (fate && !runs_anyway)
        add_use(self, use, old, fate)->needs_each = true;
    else if (!fate && use.place && use.node->kind != N_IMPORTED &&
             has_other_meaning(self, referents))
        add_use(self, use, old, "now means something else, and no use of it ran");
}

static bool has_word(const Node *node, const char *word)
{
    return map_get(spellings_in(node->scope->module), word) ||
           attributes_named(node->scope->module, word).count;
}

static bool imports_file(const Node *node, const char *path)
{
    const Module *module = node->scope->module;

    return may_import(arena_of(node), module, path) || text_equal(module->path, path);
}

static bool is_any_method(const Search *self, const char *name, const Node *but)
{
    vec_each(file, self->affected.files) {
        const NodeList *functions = map_get(&(*file)->module->functions, name);
        for (size_t i = 0; functions && i < functions->count; i++)
            if (functions->items[i] != but && functions->items[i]->scope->node->kind == N_CLASS)
                return true;
    }
    return false;
}

/* Whether an object of unknown type, with this member, may well be an instance of the class. */
static bool may_be_instance(const Search *self, Mention use, const Node *class,
                            const Referent members[2])
{
    if (is_array_member(use.name) || api_method(use.name, NULL)->id)
        return has_word(use.node, last_name(class->kids[TARGET])) &&
               use.node->scope->module->path != class->scope->module->path;
    if (has_word(use.node, last_name(class->kids[TARGET])) ||
        imports_file(use.node, class->scope->module->path))
        return true;
    return members[SIDE_OLD].kind == REFERS_TO_FUNCTION &&
           !is_any_method(self, use.name, members[SIDE_NEW].definition);
}

static void check_member_of_unknown(const Search *self, Mention use)
{
    const NodeList *owners = map_get(&self->owners, use.name);

    for (size_t i = 0; owners && i < owners->count; i++) {
        const Node *class = owners->items[i];
        const Node *classes[] = {class, counterpart_of(self->resolvers[SIDE_NEW], class)};
        Referent members[2];
        each_side(side)
            members[side] = member_named(
                self->resolvers[side],
                (Referent){.kind = REFERS_TO_INSTANCE, .definition = classes[side]}, use.name);
        if (members[SIDE_OLD].kind && may_be_instance(self, use, class, members))
            compare_referents(self, use, members);
    }
}

static void check_member(const Search *self, Mention use, const Node *owner)
{
    Referent owners[2], members[2];

    each_side(side) {
        owners[side] = referent_of(self->resolvers[side], owner);
        members[side] = use.node->kind == N_ATTRIBUTE
                            ? referent_of(self->resolvers[side], use.node)
                            : member_named(self->resolvers[side], owners[side], use.name);
    }
    /* What is wrong with the owner is said of the owner. */
    if (!owners[SIDE_NEW].kind || has_other_meaning(self, owners))
        return;
    if (members[SIDE_OLD].kind == REFERS_TO_UNKNOWN && !members[SIDE_OLD].binding)
        check_member_of_unknown(self, use);
    else if (members[SIDE_NEW].kind != REFERS_TO_UNKNOWN || members[SIDE_NEW].binding)
        compare_referents(self, use, members);
}

/* A base class no longer calls a method that it has renamed. */
static void check_override(const Search *self, const Node *function)
{
    const Node *class = function->scope->node, *body = function->kids[BODY];
    const Node *old = counterpart_of(self->resolvers[SIDE_OLD], class);
    Mention use = {.node = function, .name = last_name(function->kids[TARGET])};

    if (!old || text_starts_with(use.name, "__"))
        return;
    use.place = body->kids[body->count > 1 && is_inert(body->kids[0])];
    Referent inherited[] = {inherited_by(self->resolvers[SIDE_OLD], old, use.name),
                            inherited_by(self->resolvers[SIDE_NEW], class, use.name)};
    if (!has_other_meaning(self, inherited))
        compare_referents(self, use, inherited);
}

static void check_string(const Search *self, Mention use)
{
    const Node *parent = use.node->parent, *statement = node_statement((Node *)use.node);
    const char *callee = parent->kind == N_CALL ? last_name(parent->kids[0]) : "";
    const char *path = use.node->scope->module->path;
    Referent referents[2];

    if (text_equal(callee, "getattr") && use.node == call_argument(parent, 1, NULL)) {
        check_member(self, use, parent->kids[1]);
    } else if (text_among(callee, "import_module __import__ run_module")) {
        each_side(side)
            referents[side] = module_named(self->resolvers[side], path, use.name);
        compare_referents(self, use, referents);
    } else if (statement->kind == N_ASSIGN && text_equal(statement->kids[1]->name, "__all__")) {
        each_side(side)
            referents[side] = global_named(self->resolvers[side], path, use.name);
        use.place = NULL;
        compare_referents(self, use, referents);
    }
}

static bool is_affected(const Search *self, const char *dotted)
{
    StringList parts = {0};

    if (!strchr(dotted, '.'))
        return *dotted && set_has(&self->affected.names, dotted);
    text_split(self->survey->trees, dotted, ".", &parts);
    return set_has_any(&self->affected.names, parts);
}

static const char *name_in(const Node *node)
{
    switch (node->kind) {
    case N_IMPORTED:
        return node->count && node->kids[0]->span.start == node->span.start &&
                       !strchr(node->name, '.')
                   ? text_of(node)
                   : node->name;
    case N_FUNCTION:
        return node->scope->node->kind == N_CLASS ? last_name(node->kids[TARGET]) : "";
    case N_STRING:
        return is_literal(node) && node->parent->kind != N_EXPRESSION ? canonical_string(node) : "";
    default:
        return *last_name(node) && is_loaded(node) ? last_name(node) : "";
    }
}

static void check_node(const Search *self, const Node *node)
{
    Mention use = {.node = node, .name = name_in(node)};
    Referent referents[2];

    /* A local, or a name from a library's `*`, has no users in other files. */
    bool is_unbound_here = node->kind == N_NAME && !node->symbol && *use.name &&
                           changed_pair(self->survey, node->scope->module->path);
    if (!is_unbound_here && !is_affected(self, use.name))
        return;
    use.place = what_must_run(node);
    use.call = node->parent->kind == N_CALL && node == node->parent->kids[0] ? node->parent : NULL;
    if (node->kind == N_FUNCTION) {
        check_override(self, node);
    } else if (node->kind == N_STRING) {
        check_string(self, use);
    } else if (node->kind == N_ATTRIBUTE) {
        check_member(self, use, node->kids[0]);
    } else {
        each_side(side)
            referents[side] = referent_of(self->resolvers[side], node);
        /* Of an import that is broken, it is enough to name the import. */
        if (node->kind == N_IMPORTED || referents[SIDE_NEW].kind || !node->symbol ||
            !node->symbol->bindings.count)
            compare_referents(self, use, referents);
    }
}

/* The container into which the name's value is put, as in `table[key] = name`; or NULL. */
static const Node *container_of(const Node *name)
{
    const Node *parent = name->parent, *target = assignment_target(parent);

    if (node_is(target, N_SUBSCRIPT))
        return target->kids[0];
    if (parent->kind != N_CALL || parent->kids[0]->kind != N_ATTRIBUTE)
        return NULL;
    return container_method(parent->kids[0]->name).adds ? parent->kids[0]->kids[0] : NULL;
}

/* Whether the function, or one in it, puts an argument into a container that outlasts it. */
static bool keeps_argument(const Node *function)
{
    each_node(node, tree_of(function), function) {
        const Symbol *symbol = node->kind == N_NAME ? node->symbol : NULL;
        bool is_argument = symbol && symbol->bindings.count &&
                           symbol->bindings.items[0]->parent->kind == N_PARAMETER;
        const Node *container = is_argument ? container_of(node) : NULL;
        if (container &&
            !(container->symbol && node_contains(function, container->symbol->scope->node)))
            return true;
    }
    return false;
}

static bool registers(const Search *self, const Node *decorator)
{
    const Node *callee = decorator->kind == N_CALL ? decorator->kids[0] : decorator;
    Referent referent = referent_of(self->resolvers[SIDE_OLD], callee);

    if (referent.kind == REFERS_TO_FUNCTION)
        return keeps_argument(referent.definition);
    return strstr(last_name(callee), "register") ||
           text_among(last_name(callee), "route command callback overload");
}

static bool is_defined_anew(const Search *self, const Node *definition)
{
    const char *decorators = canonical_form(definition->kids[DECORATORS]);

    vec_each(pair, self->survey->files) {
        const Statement *found =
            map_get(&pair->sides[SIDE_NEW].outline.defined, scope_name(scope_inside(definition)));
        if (found && (pair->path == definition->scope->module->path ||
                      (found->node->kids[DECORATORS] &&
                       text_equal(decorators, canonical_form(found->node->kids[DECORATORS])))))
            return true;
    }
    return false;
}

/* What a decorator has put in a table is used without its name. */
static void check_registration(const Search *self, const Node *definition)
{
    if (!definition->kids[DECORATORS] || is_defined_anew(self, definition))
        return;
    each_child(decorator, definition->kids[DECORATORS], 0) {
        Mention use = {.node = definition, .name = last_name(definition->kids[TARGET])};
        if (!registers(self, decorator))
            continue;
        Dependency *dependency =
            add_use(self, use, (Referent){0},
                    "is gone, and its decorator may have registered it for use elsewhere");
        dependency->uses.items[dependency->uses.count - 1].place.removal = true;
        return;
    }
}

/* Whatever made an instance of a class that is gone is found by the class's name. */
static void note_members(Search *self, const Node *class)
{
    Arena *arena = self->survey->trees;
    Referent new = {.kind = REFERS_TO_INSTANCE,
                    .definition = counterpart_of(self->resolvers[SIDE_NEW], class)};
    NodeList members = new.definition ? class_members(class) : (NodeList){0};

    vec_each(member, members) {
        const char *name = last_name(*member);
        const Node *function = node_is((*member)->parent, N_FUNCTION) ? (*member)->parent : NULL;
        Referent kept = member_named(self->resolvers[SIDE_NEW], new, name);
        if (kept.kind && (!function || !kept.definition ||
                          text_equal(canonical_form(function), canonical_form(kept.definition))))
            continue;
        NodeList *owners = map_get(&self->owners, name);
        if (!owners)
            map_put(arena, &self->owners, name, owners = arena_one(arena, NodeList));
        vec_push(arena, owners, (Node *)class);
    }
}

void find_dependents(Survey *survey)
{
    const Resolver *resolvers = resolvers_of(survey);
    Search self = {.survey = survey, .resolvers = resolvers, .affected = affected_names(resolvers)};

    vec_each(change, survey->changes)
        vec_each(mark, change->marks[SIDE_NEW])
            set_borrow(survey->trees, &self.changed, mark->name);
    vec_each(pair, survey->files) {
        vec_each(statement, pair->sides[SIDE_OLD].outline.all) {
            if ((*statement)->node->kind == N_CLASS)
                note_members(&self, (*statement)->node);
            if ((*statement)->defined && !belongs_to_tests(pair->path))
                check_registration(&self, (*statement)->node);
        }
    }
    vec_each(file, self.affected.files)
        vec_each(node, (*file)->module->tree->nodes)
            check_node(&self, *node);
}
