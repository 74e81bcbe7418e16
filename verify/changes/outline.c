#include "verify/changes/outline.h"

#include "base/string_set.h"
#include "rewrite/analysis/guard_text.h"
#include "verify/changes/canonical.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    StatementOutline out;
    StringSet compiled; /* the names that are passed to a compiler */
} Outliner;

static bool names_compiler(const Node *callee)
{
    const char *simulates = getenv("NUMBA_ENABLE_CUDASIM");
    bool found = false;

    each_node(node, tree_of(callee), callee) {
        const char *source = node->kind == N_NAME ? qualified_name(node) : NULL;
        /* Numba's simulator runs a kernel as plain Python. */
        if (text_equal(last_name(node), "cuda") && text_equal(simulates, "1"))
            return false;
        found |= (source && text_within(source, "numba taichi triton warp")) ||
                 text_among(last_name(node),
                            "jit njit jitclass guvectorize cfunc fuse rawkernel register_jitable");
    }
    return found;
}

static bool is_handed_to_compiler(const Outliner *self, const Node *definition)
{
    if (definition->kids[DECORATORS])
        each_child(decorator, definition->kids[DECORATORS], 0)
            if (names_compiler(decorator))
                return true;
    return set_has(&self->compiled, last_name(definition->kids[TARGET]));
}

static void add_parts(Arena *arena, Statement *statement, const Node *node)
{
    each_child(child, node, 0) {
        if (holds_statements(child))
            continue;
        vec_push(arena, &statement->parts, child);
        add_parts(arena, statement, child);
    }
}

static LineRange own_lines(const Statement *self)
{
    const Node *node = self->node;
    uint32_t end = node->kind < N_IF ? node->span.end : start_offset(node);

    vec_each(part, self->parts)
        if ((*part)->kind >= N_NAME && (*part)->span.end > end)
            end = (*part)->span.end;
    return (LineRange){tree_line(tree_of(node), node->span.start), tree_line(tree_of(node), end)};
}

static void add_block(Outliner *self, const Node *block, Statement *parent, Statement at);

static void add_nested(Outliner *self, Statement *statement, uint32_t place)
{
    const Node *node = statement->node, *child = node->kids[place];
    Statement at = *statement;

    if (!child || !holds_statements(child))
        return;
    if (statement->defined) {
        at.scope = statement->defined;
        at.function = node->kind == N_FUNCTION ? at.scope : at.function;
        at.nesting = "";
        at.is_compiled = at.is_compiled || is_handed_to_compiler(self, node);
    } else if (child->kind == N_BLOCK) {
        at.nesting = text_format(self->arena, "%s/%d.%u", at.nesting, node->kind, place);
    } else {
        at.nesting = text_format(self->arena, "%s/%s", at.nesting, canonical_form(child));
    }
    add_block(self, child->kind == N_BLOCK ? child : child->kids[BODY], statement, at);
}

static void add_statement(Outliner *self, const Node *node, Statement *parent, Statement at)
{
    Arena *arena = self->arena;
    Statement *statement = arena_one(arena, Statement);

    *statement = (Statement){.node = node,
                             .parent = parent,
                             .form = canonical_form(node),
                             .scope = at.scope,
                             .function = at.function,
                             .nesting = at.nesting,
                             .is_compiled = at.is_compiled};
    if (node->kind != N_IMPORT && node->kind != N_GLOBAL && node->kind != N_NONLOCAL)
        add_parts(arena, statement, node);
    statement->lines = own_lines(statement);
    vec_push(arena, &self->out.all, statement);
    vec_push(arena, parent ? &parent->children : &self->out.top, statement);
    if (is_definition(node)) {
        statement->defined = scope_name(scope_inside(node));
        map_put(arena, &self->out.defined, statement->defined, statement);
    }
    if (node->kind == N_FUNCTION)
        vec_push(arena, &self->out.functions, statement);
    /* The tree has a `try`'s finally and else before its handlers. */
    for (uint32_t place = 1; place < node->count; place++)
        if (node->kind != N_TRY || place != ELSE)
            add_nested(self, statement, place);
    if (node->kind == N_TRY) {
        add_nested(self, statement, ELSE);
        add_nested(self, statement, HEAD);
    }
}

static void add_block(Outliner *self, const Node *block, Statement *parent, Statement at)
{
    size_t known = self->out.all.count;

    each_child(node, block, 0)
        if (!is_inert(node))
            add_statement(self, node, parent, at);
    /* `except KeyError: pass` is not nothing, and a guard's `pass` shows that its kernel ran. */
    if (self->out.all.count == known &&
        (holds_statements(block->parent) || is_guard(block->parent)))
        add_statement(self, block->kids[0], parent, at);
}

StatementOutline outline_statements(const Module *module)
{
    Outliner self = {.arena = module->arena};

    vec_each(node, module->tree->nodes) {
        const Node *first = (*node)->kind == N_CALL ? call_argument(*node, 0, NULL) : NULL;
        if (first && first->kind == N_NAME && names_compiler((*node)->kids[0]))
            set_borrow(self.arena, &self.compiled, last_name(first));
    }
    add_block(&self, module->tree->root->kids[0], NULL,
              (Statement){.scope = "", .function = "", .nesting = ""});
    return self.out;
}

const Statement *outline_function(const StatementOutline *self, const char *name)
{
    const Statement *found = map_get(&self->defined, name);

    return found && found->node->kind == N_FUNCTION ? found : NULL;
}

StatementList statements_between(StatementList statements, size_t start, size_t end)
{
    return start < end ? (StatementList){statements.items + start, end - start, end - start}
                       : (StatementList){0};
}

static void add_within(Arena *arena, StatementList *found, StatementList statements)
{
    vec_each(statement, statements) {
        vec_push(arena, found, *statement);
        if (!(*statement)->defined)
            add_within(arena, found, (*statement)->children);
    }
}

StatementList statements_within(Arena *arena, StatementList statements)
{
    StatementList found = {0};

    add_within(arena, &found, statements);
    return found;
}

const char *statement_whole_form(const Statement *self)
{
    Buffer out = {.arena = arena_of(self->node)};
    StatementList within = statements_within(out.arena, (StatementList){&self, 1, 1});

    vec_each(statement, within)
        if (!(*statement)->defined)
            buffer_printf(&out, "%s%s", (*statement)->nesting + strlen(self->nesting),
                          (*statement)->form);
    return buffer_text(&out);
}

const char *statement_scoped_form(const Statement *self)
{
    return text_format(arena_of(self->node), "%s:%s", self->scope, self->form);
}
