#include "rewrite/analysis/gaps.h"

#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/guard_text.h"
#include "rewrite/analysis/value_analysis.h"

#include <string.h>

static bool is_callee(const Node *node)
{
    return node_is(node->parent, N_CALL) && node->parent->kids[0] == node;
}

static bool is_listed(const char *name)
{
    return target_support(TARGET_CUPYNUMERIC, name) != SUPPORT_UNLISTED;
}

/* `np.pi.real` ends where the table does, at `np.pi`. */
static bool is_continued(const Node *node, const char *name)
{
    return node_is(node->parent, N_ATTRIBUTE) &&
           is_listed(text_format(arena_of(node), "%s.%s", name, node->parent->name));
}

static const char *member_name(const Node *attribute, const char *owner, unsigned kinds,
                               const Node **doubt)
{
    const char *name = text_format(arena_of(attribute), "numpy.%s.%s", owner, attribute->name);
    const Node *receiver = attribute->kids[0];

    if (!is_listed(name) || !step_of(receiver))
        return NULL;
    Truth truth = value_is(value_of(receiver), kinds);
    if (truth == YES)
        return name;
    /* Too many things have a `base` or a `size`. */
    if (truth == NO || !is_callee(attribute) || callee_of(attribute->parent)->function)
        return NULL;
    *doubt = receiver;
    return name;
}

static bool is_imported_module(const Node *node)
{
    const Symbol *symbol = node->kind == N_NAME ? node->symbol : NULL;

    return symbol && symbol->bindings.count && qualified_name(node) &&
           !node_is(symbol->bindings.items[0]->parent, N_ASSIGN);
}

const char *table_name(const Node *node, const Node **doubt)
{
    *doubt = NULL;
    if ((node->kind != N_NAME && node->kind != N_ATTRIBUTE) || (node->flags & IS_STORE) ||
        node_is(node->parent, N_IMPORTED))
        return NULL;
    const char *name = qualified_name(node);
    if (name && text_starts_with(name, "numpy."))
        return is_listed(name) && !is_continued(node, name) ? name : NULL;
    if (node->kind != N_ATTRIBUTE || is_imported_module(node->kids[0]))
        return NULL;
    name = member_name(node, "ndarray", K_ARRAY | K_NUMPY_SCALAR, doubt);
    return name ? name : member_name(node, "random.Generator", K_GENERATOR, doubt);
}

const char *lacking_parameter(Target target, const Node *call, const char *name,
                              const Node *argument)
{
    if (argument->kind == N_KEYWORD)
        return argument->name && target_lacks_keyword(target, name, argument->name) ? argument->name
                                                                                    : NULL;
    for (uint32_t i = 1; i <= node_index(argument); i++)
        if (call->kids[i]->kind == N_STARRED)
            return NULL;
    return target_lacks_place(arena_of(call), target, name, (int)node_index(argument) - 1);
}

static Gap keyword_gap(Target target, const Node *call)
{
    Gap gap = {.kind = GAP_KEYWORD};

    gap.name = call->count > 1 ? table_name(call->kids[0], &gap.doubt) : NULL;
    for (uint32_t i = 1; gap.name && i < call->count; i++)
        if ((gap.keyword = lacking_parameter(target, call, gap.name, call->kids[i])))
            return gap;
    return (Gap){GAP_NONE};
}

bool slice_has_step(const Node *index)
{
    const Node *step = node_is(index, N_SLICE) ? index->kids[2] : NULL;
    int64_t size;

    return step && step->kind != N_NONE && !(node_integer(tree_of(step), step, &size) && size == 1);
}

/* `slice(0, n, 2)` or `np.s_[::2]`, perhaps in a variable that is given nothing else. */
static bool is_stepped_key(const Node *key)
{
    const Symbol *symbol = key->kind == N_NAME ? key->symbol : NULL;
    const Node *binding = symbol && symbol->bindings.count == 1 ? symbol->bindings.items[0] : NULL;

    if (binding && source_of_target(binding))
        key = source_of_target(binding);
    if (key->kind == N_SUBSCRIPT && text_equal(qualified_name(key->kids[0]), "numpy.s_"))
        each_child(index, key, 1)
            if (slice_has_step(index))
                return true;
    return key->kind == N_CALL && key->count == 4 && key->kids[3]->kind != N_NONE &&
           text_equal(qualified_name(key->kids[0]), "builtins.slice");
}

static Gap step_gap(const Node *subscript)
{
    const Node *base = subscript->kids[0];
    const char *name = qualified_name(base);
    bool stepped = false;

    each_child(index, subscript, 1)
        stepped |= slice_has_step(index) || is_stepped_key(index);
    /* In `np.mgrid[0:1:5j]` the slices are arguments. */
    if (!stepped || (name && text_starts_with(name, "numpy.")) || !step_of(base))
        return (Gap){GAP_NONE};
    Truth truth = value_is(value_of(base), K_ARRAY);
    return truth == NO ? (Gap){GAP_NONE} : (Gap){GAP_STEP, .doubt = truth == YES ? NULL : base};
}

static Gap find_gap(Target target, const Node *node)
{
    Gap gap = {.kind = GAP_NAME};

    if (target == TARGET_NUMPY)
        return (Gap){GAP_NONE};
    if (node->kind == N_CALL)
        return keyword_gap(target, node);
    if (node->kind == N_SUBSCRIPT && !target_takes_steps(target))
        return step_gap(node);
    if (node->kind == N_ATTRIBUTE && !qualified_name(node) &&
        !target_lacks_member(target, node->name))
        return (Gap){GAP_NONE};
    gap.name = table_name(node, &gap.doubt);
    return target_support(target, gap.name) == SUPPORT_MISSING ? gap : (Gap){GAP_NONE};
}

static bool imports_from(const Node *imported, const char *package)
{
    return node_is(imported, N_IMPORTED) && text_starts_with(imported->name, package) &&
           strchr(".", imported->name[strlen(package)]);
}

static bool imports_package(const Module *module, const char *package)
{
    vec_each(star, module->scope->star_imports)
        if (text_equal(*star, package))
            return true;
    vec_each(imported, module->imports)
        if (imports_from(*imported, package) && (*imported)->count &&
            (*imported)->kids[0]->symbol && (*imported)->kids[0]->symbol->scope == module->scope)
            return true;
    return false;
}

static bool imports_cupy(const Module *module)
{
    return imports_package(module, "cupy");
}

static bool imports_cupynumeric(const Module *module)
{
    return imports_package(module, "cupynumeric");
}

bool imports_runtime(const Module *module, Target target)
{
    return module->backend ||
           module_test(module, target == TARGET_CUPY ? imports_cupy : imports_cupynumeric);
}

bool is_host_name(Target target, const Node *node)
{
    while (node->kind == N_ATTRIBUTE)
        node = node->kids[0];
    if (node->kind != N_NAME || !node->symbol || !node->symbol->bindings.count ||
        !imports_from(node->symbol->bindings.items[0]->parent, "numpy"))
        return false;
    return text_equal(node->name, HOST_ALIAS) || imports_runtime(node->scope->module, target);
}

Gap gap_at(Target target, const Node *node)
{
    Gap gap = find_gap(target, node);

    if (gap.name && is_host_name(target, node->kind == N_CALL ? node->kids[0] : node))
        return (Gap){GAP_NONE};
    /* `_stepped(a)[::2]` is the mended form. */
    if (gap.kind == GAP_STEP && node_is(node->kids[0], N_CALL) &&
        text_equal(helper_named_by(node->kids[0]->kids[0]), "helper._stepped"))
        return (Gap){GAP_NONE};
    return gap;
}

const char *helper_named_by(const Node *name)
{
    const Symbol *symbol = name->kind == N_NAME && name->name[0] == '_' ? name->symbol : NULL;

    if (symbol && imported_helper(symbol))
        return symbol->bindings.items[0]->parent->name;
    if (!symbol || symbol->bindings.count != 1)
        return NULL;
    if (guard_helper_named_by(name))
        return "helper.guard";
    const char *line = tree_of(name)->text.data + symbol->bindings.items[0]->span.start;
    if (!memmem(line, strcspn(line, "\n"), HELPER_MARK, strlen(HELPER_MARK)))
        return NULL;
    const char *suffix = strrchr(name->name, '_');
    bool numbered = strspn(suffix + 1, "0123456789") == strlen(suffix + 1);
    return text_format(arena_of(name), "helper.%.*s",
                       (int)(numbered ? (size_t)(suffix - name->name) : strlen(name->name)),
                       name->name);
}

const char *gap_describe(Arena *arena, Gap gap)
{
    if (gap.kind == GAP_STEP)
        return "slices with a step";
    if (gap.kind == GAP_KEYWORD)
        return text_format(arena, "`%s=` on `%s`", gap.keyword, gap.name);
    return text_format(arena, "`%s`", gap.name);
}
