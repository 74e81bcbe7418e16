#include "recipes/compile/candidates.h"

#include "recipes/loops/ir/lower.h"
#include "recipes/loops/vectorise.h"
#include "rewrite/analysis/guard_text.h"

enum { MAX_DEPTH = 5 };

/* How many calls lead to the function from code that may run; -1 if none does. */
static int call_depth(const Node *function, int limit)
{
    int depth = -1;

    if (function->kind != N_FUNCTION || !limit)
        return 0;
    NodeList calls = calls_of(function);
    vec_each(call, calls) {
        int outer = is_fallback(*call) ? -1 : call_depth(frame_of(*call)->node, limit - 1);
        depth = outer >= 0 && outer + 1 > depth ? outer + 1 : depth;
    }
    return calls.count ? depth : 0;
}

static bool is_copied(const Node *function)
{
    Bytes text = tree_of(function)->text;

    return function->kind == N_FUNCTION &&
           bytes_find(
               text, text.data,
               text_format(arena_of(function), COPY_MARK "%s()", function->kids[TARGET]->name));
}

bool is_candidate_loop(const Node *loop)
{
    if (!node_is_loop(loop) || !node_is_statement(loop) || loop->flags & IS_MISREAD ||
        is_fallback(loop) || is_compiled(loop) || defines_kernel_helper(top_statement(loop)) ||
        guard_helper_defined_by(top_statement(loop)))
        return false;
    return frame_of(loop)->node->kind != N_CLASS &&
           !(loop->kind == N_FOR && is_handful(loop) && !has_inner_loop(loop));
}

NodeList candidate_loops(const Module *module)
{
    NodeList by_depth[MAX_DEPTH + 1] = {0}, all = {0};

    vec_each(frame, module->frames) {
        int depth = (*frame)->loops.count && !is_copied((*frame)->node)
                        ? call_depth((*frame)->node, MAX_DEPTH)
                        : -1;
        for (size_t i = 0; depth >= 0 && i < (*frame)->loops.count; i++)
            if (is_candidate_loop((*frame)->loops.items[i]))
                vec_push(module->arena, &by_depth[depth], (*frame)->loops.items[i]);
    }
    for (int depth = 0; depth <= MAX_DEPTH; depth++)
        vec_each(loop, by_depth[depth])
            vec_push(module->arena, &all, *loop);
    return all;
}
