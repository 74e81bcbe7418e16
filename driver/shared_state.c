#include "driver/shared_state.h"

#include "recipes/common/conditions.h"
#include "rewrite/analysis/digest.h"

enum { MAX_CALL_DEPTH = 4 };

typedef struct {
    const SourceFile *file;
    StringList entangling; /* its names that ported code could not use with copies */
    StringList bases;      /* the last names of its classes' bases */
    StringList classes;
    bool is_imported;
} Candidate;

static bool is_own_array(const Node *name)
{
    const Symbol *symbol = local_symbol(name);

    for (size_t i = 0; symbol && i < symbol->bindings.count; i++) {
        const Node *statement = symbol->bindings.items[i]->parent;
        if (statement->kind != N_UPDATE &&
            !(assignment_target(statement) &&
              (is_computed(statement->kids[0]) || statement->kids[0]->kind < N_ATTRIBUTE ||
               statement->kids[0]->kind >= N_TUPLE) &&
              statement->kids[0]->kind != N_NAME))
            return false;
    }
    return symbol;
}

static const Node *array_written_at(const Node *node)
{
    const Node *written = NULL;

    if (node->kind == N_CALL)
        written = row_of(node)->effects & WRITES ? api_argument(node, 0, NULL)
                                                 : call_argument(node, -1, "out");
    else if ((node->flags & IS_STORE) && (node->kind != N_NAME || node->parent->kind == N_UPDATE))
        written = node->kind == N_TUPLE || node->kind == N_LIST ? NULL : node;
    while (written && (written->kind == N_SUBSCRIPT || written->kind == N_ATTRIBUTE))
        written = written->kids[0];
    return written && !qualified_name(written) ? written : NULL;
}

/* A conversion does not look inside an object. */
static bool reads_field_of_parameter(const Node *node)
{
    const Symbol *owner = node->kind == N_ATTRIBUTE ? node->kids[0]->symbol : NULL;

    return owner && owner->bindings.count &&
           owner->bindings.items[0]->parent->kind == N_PARAMETER && !member_traits(node->name) &&
           !api_method(node->name, NULL)->id && !text_starts_with(owner->name, "ax") &&
           !text_starts_with(owner->name, "fig");
}

static bool makes_do_with_copies(const Node *function, int depth)
{
    each_node(node, tree_of(function), function->kids[BODY]) {
        const Node *written = array_written_at(node);
        const Node *called = node->kind == N_CALL ? callee_of(node)->function : NULL;
        const char *dotted = node->kind == N_CALL ? qualified_name(node->kids[0]) : NULL;
        if ((written && !is_own_array(written)) || reads_field_of_parameter(node) ||
            node->kind == N_YIELD || text_starts_with(dotted, ".") ||
            (called && (depth == MAX_CALL_DEPTH || !makes_do_with_copies(called, depth + 1))))
            return false;
    }
    return true;
}

static bool is_entangling(const Symbol *symbol)
{
    vec_each(binding, symbol->bindings) {
        const Node *owner = (*binding)->parent;
        if (owner->kind == N_FUNCTION ? !makes_do_with_copies(owner, 0)
            : owner->kind == N_IMPORTED
                ? false
                : owner->kind == N_CLASS || !surely(value_of(*binding), K_SCALAR | K_INERT))
            return true;
    }
    return false;
}

static Candidate candidate_of(Arena *arena, const Job *job, const SourceFile *file)
{
    Candidate self = {.file = file};
    Arena *scratch = arena_new();
    Error unparsable;
    Module *module =
        module_parse(scratch, (SourceText){file->path, file->text}, &job->context, &unparsable);

    self.is_imported = module && is_loaded_by_others(module);
    for (size_t i = 0; module && i < module->scope->variables.count; i++) {
        const Symbol *symbol = module->scope->variables.items[i];
        const Node *class = symbol->bindings.count ? symbol->bindings.items[0]->parent : NULL;
        if (self.is_imported && is_entangling(symbol))
            vec_push(arena, &self.entangling, text_copy(arena, symbol->name));
        if (node_is(class, N_CLASS))
            vec_push(arena, &self.classes, text_copy(arena, symbol->name));
        for (uint32_t j = 0;
             node_is(class, N_CLASS) && class->kids[HEAD] && j < class->kids[HEAD]->count; j++)
            if (class->kids[HEAD]->kids[j]->name)
                vec_push(arena, &self.bases, text_copy(arena, class->kids[HEAD]->kids[j]->name));
    }
    arena_free(scratch);
    return self;
}

/* A package's `__init__.py` names all that it offers, and uses none of it. */
static bool is_needed_by(const Job *job, const Candidate *self, const Candidate *user)
{
    Digest *words = digest_find(&job->context, user->file->path);
    bool only_offers = text_ends_with(user->file->path, "__init__.py");

    vec_each(name, self->entangling)
        if (digest_uses(words, word_of(*name)) & (only_offers ? WORD_CALLED : WORD_PRESENT))
            return true;
    vec_each(base, self->bases)
        if (list_contains(user->classes, *base))
            return true;
    return false;
}

void add_files_that_share_state(const Job *job, Map *taken)
{
    Arena *arena = job->arena;
    Vec(Candidate) all = {0};
    Vec(const Candidate *) users = {0};

    vec_each(file, job->files)
        vec_push(arena, &all, candidate_of(arena, job, *file));
    vec_each(candidate, all)
        if (map_get(taken, candidate->file->path))
            vec_push(arena, &users, candidate);
    for (size_t i = 0; i < users.count; i++)
        vec_each(candidate, all) {
            const SourceFile *file = candidate->file;
            if (map_get(taken, file->path) || !is_needed_by(job, candidate, users.items[i]))
                continue;
            map_put(arena, taken, file->path, (void *)file);
            vec_push(arena, &users, candidate);
        }
}
