/* Prints what the sound analysis proves of the first file, a JSON object to a line, for
 * test_claims.py to hold against a run. The other files are the rest of the project. */
#include "base/files.h"
#include "rewrite/analysis/bounds.h"
#include "rewrite/analysis/project.h"
#include "rewrite/analysis/sharing.h"
#include "rewrite/analysis/value_analysis.h"

#include <inttypes.h>
#include <stdio.h>

static void print_place(const Node *node)
{
    const Tree *tree = tree_of(node);
    Span span = node->span;

    printf("[%d, %u, %d, %u]", tree_line(tree, span.start),
           span.start - tree_line_start(tree, span.start), tree_line(tree, span.end),
           span.end - tree_line_start(tree, span.end));
}

static void print_dim(Dim dim)
{
    if (dim.known)
        printf("[%" PRIu64 ", %" PRId64 ", %d]", dim.atom, dim.offset, dim.clipped);
    else
        printf("null");
}

static void print_value(const Node *node)
{
    Value value = value_of(node);
    Bounds bounds = integer_bounds(node);

    printf("{\"at\": ");
    print_place(node);
    printf(
        ", \"kinds\": %u, \"dtypes\": %u, \"has_axes\": %d, \"writable\": %d, \"contiguous\": %d",
        value.kinds, value.dtypes, value.shape.has_axes, value.writable, value.contiguous);
    printf(", \"bounds\": [%" PRId64 ", %" PRId64 "], \"number\": ", bounds.least, bounds.most);
    print_dim(value.number);
    printf(", \"shape\": %s", value.shape.ranked ? "[" : "null");
    for (int i = 0; i < value.shape.rank; i++) {
        printf("%s", i ? ", " : "");
        print_dim(value.shape.dims[i]);
    }
    printf("%s}\n", value.shape.ranked ? "]" : "");
}

static bool is_reference(const Node *node)
{
    if (node->flags & IS_STORE)
        return false;
    while (node->kind == N_ATTRIBUTE)
        node = node->kids[0];
    return node->symbol && node->symbol->scope == node->symbol->scope->frame &&
           node->scope == frame_of(node);
}

static void print_apart(const Node *statement)
{
    NodeList arrays = {0};

    each_node(node, tree_of(statement), statement)
        if (is_reference(node) && frame_of(node) == frame_of(statement) &&
            value_of(node).kinds == K_ARRAY)
            vec_push(arena_of(node), &arrays, node);
    vec_each(a, arrays)
        for (Node **b = arrays.items; b < a; b++) {
            if (may_share_memory(step_of(statement), *a, *b))
                continue;
            printf("{\"apart\": [\"%s\", \"%s\"], \"at\": ", text_of(*b), text_of(*a));
            print_place(statement);
            printf("}\n");
        }
}

int main(int argc, char **argv)
{
    Arena *arena = arena_new();
    SourceList project = {0};
    Error error;

    for (int i = 1; i < argc; i++) {
        SourceText source = {.path = argv[i]};
        if (!file_read(arena, argv[i], &source.text, &error))
            return 2;
        source_list_add(arena, &project, source);
    }
    Module *module =
        project.files.count ? module_parse(arena, project.files.items[0], &project, &error) : NULL;
    if (!module)
        return 2;
    printf("{\"script\": %d, \"traps\": %d}\n", is_script(module), module->traps_floats);
    vec_each(at, module->tree->nodes) {
        const Node *node = *at;
        flow_of(frame_of(node));
        if (node->kind >= N_EXPRESSION && node->kind <= N_UPDATE)
            print_apart(node);
        else if (node->kind >= N_NAME && !(node->flags & IS_STORE) && node->step)
            print_value(node);
    }
    arena_free(arena);
    return 0;
}
