#include "verify/changes/lineage.h"

#include "verify/changes/canonical.h"
#include "verify/changes/variables.h"

static const char MODULES[] = "np numpy math";

typedef struct {
    Binding binding;
    const char *formula;
    bool is_changed;
} Source;

/* What a call of one of the files' own functions gives a parameter. */
typedef struct {
    const char *callee, *parameter;
    StringSet read;
} Argument;

struct Lineage {
    StringSet surplus[2]; /* by side: the words that its changed code reads more than the other's */
    Vec(Source) sources;
    Vec(Argument) arguments;
};

/* From each word to those that it was worked out from. The maps lead to StringSets. */
typedef struct {
    Arena *arena;
    Map parents, formulas, ancestors;
} Graph;

static void add_argument(Arena *arena, Lineage *self, const Node *call, const char *parameter,
                         const Node *value)
{
    Argument argument = {.callee = last_name(call->kids[0]), .parameter = parameter};

    set_borrow_all(arena, &argument.read, words_read(value));
    vec_push(arena, &self->arguments, argument);
}

static void add_arguments(Arena *arena, Lineage *self, const Node *call, const Statement *function)
{
    StringList parameters = parameter_names(function->node);
    int place = 0;

    vec_each(name, parameters) {
        const Node *value =
            text_among(*name, "self cls") ? NULL : call_argument(call, place++, NULL);
        if (value)
            add_argument(arena, self, call, *name, value);
    }
    each_child(argument, call, 1)
        if (argument->kind == N_KEYWORD && argument->name)
            add_argument(arena, self, call, argument->name, argument->kids[0]);
}

/* `changed` is a selection of `all`, in the same order. */
static void add_sources(Arena *arena, Lineage *self, StatementList all, StatementList changed)
{
    size_t next = 0;

    vec_each(statement, all) {
        bool is_changed = next < changed.count && changed.items[next] == *statement;
        BindingList bindings = bindings_in(arena, (StatementList){statement, 1, 1});
        next += is_changed;
        vec_each(binding, bindings)
            vec_push(arena, &self->sources,
                     (Source){*binding, binding->value ? canonical_form(binding->value) : "",
                              is_changed});
    }
}

static bool works_when_run(const FileVersion *file)
{
    vec_each(statement, file->outline.all) {
        const Node *node = (*statement)->node;
        if (!*(*statement)->scope && (node_is_loop(node) || node->kind == N_EXPRESSION))
            return true;
    }
    return false;
}

StringSet lone_scripts(const Survey *survey)
{
    Arena *arena = survey->trees;
    StringList paths = {0}, words = {0};
    StringSet scripts = {0};

    vec_each(pair, survey->files) {
        const char *word = module_word(arena, pair->path);
        if (works_when_run(&pair->sides[SIDE_NEW]) && !text_among(word, "__init__ conftest")) {
            vec_push(arena, &paths, pair->path);
            vec_push(arena, &words, word);
        }
    }
    if (paths.count < 2)
        return scripts;
    FileVersionList files = files_with_words(survey, words);
    vec_each(path, paths) {
        Arena *scratch = arena_new();
        bool is_imported = false;
        for (size_t i = 0; !is_imported && i < files.count; i++)
            is_imported = may_import(scratch, files.items[i]->module, *path);
        arena_free(scratch);
        if (!is_imported)
            set_borrow(arena, &scripts, *path);
    }
    return scripts;
}

const Lineage *lineage_of(Arena *arena, const Survey *survey, const StringSet *scripts,
                          const FilePair *own)
{
    Lineage *self = arena_one(arena, Lineage);
    StatementList all[2] = {0};
    StringSet read[2] = {0};
    Map functions = {0};

    each_side(side) {
        vec_each(pair, survey->files) {
            if (scripts && pair != own && set_has(scripts, pair->path))
                continue;
            vec_each(statement, pair->sides[side].outline.all)
                vec_push(arena, &all[side], *statement);
            vec_each(function, pair->sides[side].outline.functions)
                map_put(arena, &functions, label_last_name((*function)->defined),
                        (void *)*function);
        }
    }
    each_side(side) {
        StatementList changed = only_in(arena, all[side], all[!side]);
        vec_each(statement, changed)
            set_borrow_all(arena, &read[side], words_read((*statement)->node));
        add_sources(arena, self, all[side], changed);
        vec_each(statement, all[side]) {
            vec_each(part, (*statement)->parts) {
                const Statement *function = (*part)->kind == N_CALL
                                                ? map_get(&functions, last_name((*part)->kids[0]))
                                                : NULL;
                if (function)
                    add_arguments(arena, self, *part, function);
            }
        }
    }
    each_side(side)
        vec_each(word, read[side].list)
            if (set_count(&read[side], *word) > set_count(&read[!side], *word))
                set_borrow(arena, &self->surplus[side], *word);
    return self;
}

static void add_parents(Graph *self, const char *word, StringList read)
{
    vec_each(parent, read)
        if (!text_equal(*parent, word))
            set_borrow(self->arena, set_under(self->arena, &self->parents, word), *parent);
}

/* The variables behind it, numbers and modules aside. */
static const StringSet *ancestors_of(Graph *self, const char *word)
{
    Arena *arena = self->arena;
    StringSet *found = map_get(&self->ancestors, word), seen = {0};

    if (found)
        return found;
    found = set_under(arena, &self->ancestors, word);
    set_borrow(arena, &seen, word);
    for (size_t i = 0; i < seen.list.count; i++) {
        const char *next = seen.list.items[i];
        set_borrow_all(arena, &seen, set_under(arena, &self->parents, next)->list);
        if (i > 0 && *next != '#' && !text_among(next, MODULES))
            set_borrow(arena, found, next);
    }
    return found;
}

static bool have_same_names(const StringSet *a, const StringSet *b)
{
    vec_each(name, a->list)
        if (!set_has(b, *name))
            return false;
    return a->list.count == b->list.count;
}

static bool is_inlined(Graph *self, const char *word, const StringSet *others)
{
    StringList parents = set_under(self->arena, &self->parents, word)->list;

    vec_each(parent, parents)
        if (!text_among(*parent, MODULES) && !set_has(others, *parent))
            return false;
    return parents.count > 0;
}

/* Adds the word and its relatives, if it could be written in terms of `others`.
 *
 * Two variables with one formula, such as `dx` and `dy`, are two settings that happen to be equal.
 * Two with different formulas in the same terms, such as `dx` and `1 / dx`, are one. */
static void add_equals(Graph *self, StringSet *frozen, const char *word, const StringSet *others)
{
    Arena *arena = self->arena;
    const StringSet *ancestors = ancestors_of(self, word);
    bool has_equal = set_has_any(others, ancestors->list) || is_inlined(self, word, others);

    vec_each(other, others->list) {
        if (ancestors->list.count && have_same_names(ancestors, ancestors_of(self, *other)) &&
            !have_same_names(set_under(arena, &self->formulas, word),
                             set_under(arena, &self->formulas, *other))) {
            set_borrow(arena, frozen, *other);
            has_equal = true;
        }
    }
    if (has_equal) {
        set_borrow(arena, frozen, word);
        set_borrow_all(arena, frozen, ancestors->list);
    }
}

static bool is_onwards(const Statement *statement, const StatementList onwards[2])
{
    const Node *node = statement->node;

    each_side(side) {
        if (!onwards[side].count)
            continue;
        const Node *first = onwards[side].items[0]->node;
        if (node->scope == first->scope && node->span.start >= first->span.start &&
            (!statement->defined || *statement->nesting))
            return true;
    }
    return false;
}

static Graph graph_of(const Lineage *self, Arena *arena, const char *function,
                      const StatementList onwards[2])
{
    Graph graph = {.arena = arena};

    vec_each(source, self->sources) {
        const Binding *binding = &source->binding;
        /* As with one formula, `dy = dx` makes a setting of its own. */
        bool is_copy = node_is(statement_value(binding->statement->node), N_NAME) &&
                       binding->target->kind == N_NAME;
        if (is_onwards(binding->statement, onwards) || (is_copy && !source->is_changed))
            continue;
        add_parents(&graph, binding->word, binding->read.list);
        set_borrow(arena, set_under(arena, &graph.formulas, binding->word), source->formula);
    }
    vec_each(argument, self->arguments)
        if (text_equal(argument->callee, function) && argument->read.list.count > 1)
            add_parents(&graph, argument->parameter, argument->read.list);
    return graph;
}

/* Of another function's work, only a new attribute does: not its locals, nor its updates of state
 * that both sides keep. */
static bool reaches(const Binding *binding, const char *scope)
{
    const Statement *statement = binding->statement;

    if (!*statement->scope || text_equal(statement->scope, scope))
        return true;
    return statement->node->kind == N_ASSIGN && (binding->target->flags & IS_STORE) &&
           binding->target->kind != N_NAME;
}

/* The variables that come into the scope from changed code, and so may not correspond. */
static StringList remade_words(const Lineage *self, Arena *arena, const char *scope,
                               const StatementList onwards[2])
{
    StringSet found = {0}, hoisted = {0};

    vec_each(source, self->sources) {
        const Binding *binding = &source->binding;
        if (!source->is_changed || is_onwards(binding->statement, onwards) ||
            set_has(&binding->read, binding->word))
            continue;
        if (reaches(binding, scope))
            set_borrow(arena, &found, binding->word);
        if (binding->target->kind == N_NAME && set_has(&self->surplus[SIDE_NEW], binding->word))
            set_borrow(arena, &hoisted, binding->word);
    }
    vec_each(argument, self->arguments)
        if (text_equal(argument->callee, label_last_name(scope)) &&
            set_has_any(&hoisted, argument->read.list))
            set_borrow(arena, &found, argument->parameter);
    return found.list;
}

void lineage_add_frozen(const Lineage *self, Arena *arena, const char *scope,
                        const StatementList onwards[2], StringSet *frozen)
{
    Graph graph = graph_of(self, arena, label_last_name(scope), onwards);
    StringList remade = remade_words(self, arena, scope, onwards);

    vec_each(word, remade) {
        if (set_has(&self->surplus[SIDE_OLD], *word) || set_has(&self->surplus[SIDE_NEW], *word)) {
            set_borrow(arena, frozen, *word);
            set_borrow_all(arena, frozen, ancestors_of(&graph, *word)->list);
        }
    }
    each_side(side)
        vec_each(word, self->surplus[side].list)
            add_equals(&graph, frozen, *word, &self->surplus[!side]);
}
