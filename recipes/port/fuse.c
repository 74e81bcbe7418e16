/* RR-fuse: on CuPy, one kernel for a chain of elementwise operations.
 *
 *                                             @np.fuse()
 *                                             def fused_v(v, dt, x):
 *     v = v - dt * np.sin(x)           ->         return v - dt * np.sin(x)
 *                                             v = fused_v(v, dt, x)
 *
 * cupy.fuse has promotion rules of its own. They agree with NumPy's where every array is float64,
 * every scalar a float64 or an integer, and every operation has an array. So that is all that is
 * fused.
 */
#include "recipes/port/fuse.h"

#include "recipes/common/conditions.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/likely/guess.h"
#include "rewrite/engine/proposal.h"
#include "rewrite/library/quirks.h"

enum { MAX_INPUTS = 24 };

static bool is_literal(const Node *node)
{
    return node->kind == N_INT || node->kind == N_FLOAT ||
           (node->kind == N_UNARY && is_literal(node->kids[0]));
}

/* A kernel works out `dt / dx` in float16, so that is done before the call. */
static bool is_on_numbers(const Node *node)
{
    return surely(value_of(node), K_SCALAR) || guess_of(node).form == FORM_NUMBER;
}

static bool is_operation(const Node *node)
{
    int64_t exponent = 0;

    if (is_literal(node) ||
        (node->kind != N_BINARY && node->kind != N_UNARY && node->kind != N_CALL))
        return false;
    if (node->kind == N_CALL)
        return !callee_of(node)->out && call_keywords_among(node, "") &&
               node->kids[0]->kind == N_ATTRIBUTE &&
               quirks_of(TARGET_CUPY, api_of(node)->id) & QUIRK_FUSES && !is_on_numbers(node);
    /* What stands for an array in a kernel has no unary plus. */
    if (node->kind == N_UNARY && *text_of(node) == '+')
        return false;
    /* In a kernel, an integer to a negative power is an integer. */
    bool is_plain_power =
        node->op == OP_POWER &&
        (node->kids[1]->kind == N_FLOAT ||
         (node_integer(tree_of(node), node->kids[1], &exponent) && exponent >= 0));
    return (node->op <= OP_DIVIDE || is_plain_power) && !is_on_numbers(node);
}

static void gather(const Node *node, Chain *chain)
{
    if (is_literal(node))
        return;
    if (!is_operation(node)) {
        vec_push(arena_of(node), &chain->inputs, (Node *)node);
        return;
    }
    vec_push(arena_of(node), &chain->operations, (Node *)node);
    each_child(operand, node, node->kind == N_CALL)
        gather(operand, chain);
}

Chain chain_at(const Node *node)
{
    Chain chain = {0};

    if (is_operation(node) && !is_operation(node->parent))
        gather(node, &chain);
    return chain;
}

static Truth test_inputs(const OperandValues *self)
{
    const Chain *chain = self->data;
    Truth plain = YES;

    for (size_t i = 0; i < self->count; i++) {
        Value value = self->values[i];
        Dtypes allowed = surely(value, K_SCALAR)
                             ? DT_FLOAT64 | DT_INT64 | DT_WEAK_INT | DT_WEAK_FLOAT
                             : DT_FLOAT64 | DT_WEAK_FLOAT;
        Truth fits = truth_and(value_is(value, K_NUMERIC), value_has_dtype(value, allowed));
        plain = truth_and(plain, fits);
    }
    vec_each(operation, chain->operations) {
        Truth best = NO;
        for (size_t i = 0; i < self->count; i++)
            if (node_contains(*operation, chain->inputs.items[i]))
                best = truth_or(best, value_is_array(self->values[i]));
        plain = truth_and(plain, best);
    }
    return plain;
}

static const char *stem_of(const Node *node)
{
    while (node->kind == N_SUBSCRIPT)
        node = node->kids[0];
    return node->kind == N_NAME || node->kind == N_ATTRIBUTE ? node->name : "term";
}

/* Names keep theirs, and the rest are named after the array that they come from. */
static const char *parameter_for(Arena *arena, const Chain *chain, const Node *input,
                                 StringList taken)
{
    if (input->kind == N_NAME)
        return input->name;
    for (int suffix = input->kind == N_ATTRIBUTE ? 0 : 1;; suffix++) {
        const char *name =
            suffix ? text_format(arena, "%s_%d", stem_of(input), suffix) : stem_of(input);
        bool is_free = !list_contains(taken, name);
        each_node(node, tree_of(input), chain->operations.items[0])
            is_free = is_free && !(node->kind == N_NAME && text_equal(node->name, name));
        if (is_free)
            return name;
    }
}

typedef struct {
    StringList parameters, arguments;
    const char *body;
} Kernel;

static Kernel kernel_of(Arena *arena, const Chain *chain)
{
    const Node *root = chain->operations.items[0];
    const Tree *tree = tree_of(root);
    Buffer body = {.arena = arena};
    Kernel kernel = {0};
    uint32_t at = root->span.start;

    vec_each(input, chain->inputs) {
        const char *text = text_as(*input, BINDS_ARGUMENT);
        size_t place = 0;
        while (place < kernel.arguments.count && !text_equal(kernel.arguments.items[place], text))
            place++;
        if (place == kernel.arguments.count) {
            const char *name = parameter_for(arena, chain, *input, kernel.parameters);
            vec_push(arena, &kernel.parameters, name);
            vec_push(arena, &kernel.arguments, text);
        }
        buffer_printf(&body, "%s%s", tree_text(tree, (Span){at, (*input)->outer.start}),
                      kernel.parameters.items[place]);
        at = (*input)->outer.end;
    }
    buffer_puts(&body, tree_text(tree, (Span){at, root->span.end}));
    bool spans_lines = tree_line(tree, root->span.start) != tree_line(tree, root->span.end);
    kernel.body = text_format(arena, spans_lines ? "(%s)" : "%s", buffer_text(&body));
    return kernel;
}

/* The module-level name for CuPy, bound before `top`; or NULL. */
static const Node *cupy_import(const Node *top)
{
    each_child(statement, top->parent, 0)
        if (statement->kind == N_IMPORT && statement->id < top->id)
            each_child(imported, statement, 0)
                if (text_equal(imported->name, "cupy") && imported->count &&
                    imported->kids[0]->symbol->bindings.count == 1)
                    return imported->kids[0];
    return NULL;
}

static bool calls_only(const Chain *chain, const Node *cupy)
{
    vec_each(operation, chain->operations)
        if ((*operation)->kind == N_CALL && (*operation)->kids[0]->kids[0]->symbol != cupy->symbol)
            return false;
    return true;
}

static const char *kernel_name(Rewrite *rw, const Node *statement, const Node *top)
{
    const Node *target =
        statement->kind == N_UPDATE ? statement->kids[1] : assignment_target(statement);
    const Node *frame = frame_of(statement)->node;
    const char *stem = target                      ? stem_of(target)
                       : frame->kind == N_FUNCTION ? frame->kids[TARGET]->name
                                                   : "term";

    while (*stem == '_')
        stem++;
    return fresh_name(rw, top, text_format(arena_of(top), "fused_%s", stem));
}

/* The line breaks that leave two blank lines above a definition put there. */
static const char *gap_above(const Node *top)
{
    const Tree *tree = tree_of(top);
    int blank = tree_line(tree, paragraph_start(top)) -
                tree_line(tree, statement_end(node_sibling(top, -1))) - 1;
    const char *newline = newline_near(top);

    return text_format(arena_of(top), "%s%s", blank < 2 ? newline : "", blank < 1 ? newline : "");
}

static void fuse(RecipeContext *context, const Node *statement, const Node *top, const Chain *found)
{
    Arena *arena = context->arena;
    const Node *root = found->operations.items[0], *cupy = cupy_import(top);
    Operand *operands = arena_array(arena, Operand, found->inputs.count);
    Chain *chain = arena_one(arena, Chain);

    if (!cupy || !calls_only(found, cupy))
        return;
    Rewrite *rw = propose(context, root, "work `%s` out in one kernel", brief_text(root));
    *chain = *found;
    for (size_t i = 0; i < chain->inputs.count; i++)
        operands[i] = IN_PLACE(chain->inputs.items[i]);
    /* The compiler may contract a product and a sum. */
    mark(rw, ROUNDS_DIFFERENTLY);
    allow_guard_on(rw, root);
    require_array(rw, statement, IN_PLACE(root), FACT_GATE);
    require_fact(
        rw, (Predicate){statement, operands, chain->inputs.count, test_inputs, chain, FACT_NEEDED},
        "every operation is on float64 arrays, or on one and a real number");
    require(rw, !effects_of(root), "the operands have no side effects");
    Kernel kernel = kernel_of(arena, chain);
    const char *name = kernel_name(rw, statement, top), *newline = newline_near(top);
    insert_above(rw, top, "%s@%s.fuse()%sdef %s(%s):%s%sreturn %s%s%s", gap_above(top), cupy->name,
                 newline, name, text_join(arena, kernel.parameters, ", "), newline,
                 indent_step(statement), kernel.body, newline, newline);
    /* No line of a kernel can be seen to run. The call stands for it, and has its value. */
    vec_each(edit, rw->edits)
        edit->is_code = false;
    replace(rw, root, "%s(%s)", name, text_join(arena, kernel.arguments, ", "));
}

static void visit(RecipeContext *context, Node *statement)
{
    const Node *top = statement;

    if (context->options->target != TARGET_CUPY || statement->kind >= N_IF)
        return;
    while (top->parent->parent->kind != N_MODULE)
        top = top->parent;
    if (!cupy_import(top) || !is_hot(statement))
        return;
    NodeList nodes = expressions_in(statement);
    vec_each(node, nodes) {
        Chain chain = chain_at(*node);
        if (chain.operations.count >= WORTH_FUSING && chain.inputs.count <= MAX_INPUTS &&
            (*node)->scope == statement->scope)
            fuse(context, statement, top, &chain);
    }
}

const Recipe RR_FUSE = {
    {
        .name = "RR-fuse",
        .phase = PHASE_TARGET,
        .rules = "N103",
        .title = "Fuse elementwise chains into one kernel",
        .why = "CuPy launches a kernel and writes a temporary for every operation. A fused chain "
               "reads each array once and writes one result.",
        .before = "import cupy as cp\n\nx = cp.linspace(0, 1, 8)\nfor _ in range(3):\n    x = x - "
                  "0.1 * cp.sin(x)\nprint(x)\n",
        .after =
            "import cupy as cp\n\nx = cp.linspace(0, 1, 8)\n\n\n@cp.fuse()\ndef fused_x(x):\n    "
            "return x - 0.1 * cp.sin(x)\n\n\nfor _ in range(3):\n    x = fused_x(x)\nprint(x)\n",
        .needs = "`--target cupy`, and a file that imports CuPy or is being ported to it.\n"
                 "The chain is hot, and has at least three operations on arrays.\n"
                 "Every array is float64, and every scalar a float or an integer.\n"
                 "The operands have no side effects.\n",
    },
    visit,
};
