/* Work that belongs to a library: calls into it, and operations on the objects that it makes. */
#include "assess/gates/unsuited_workloads.h"
#include "rewrite/analysis/likely/guess.h"

#include <string.h>

enum { MOST_SOURCES = 8, MAX_DEPTH = 64 };

/* The first match counts. */
static const struct {
    const char *prefixes;
    WorkKind work;
} LIBRARIES[] = {
    {"sklearn.metrics.pairwise sklearn.metrics.pairwise_distances", WORK_LEARNING},
    {"sklearn.metrics sklearn.datasets sklearn.utils sklearn.preprocessing "
     "sklearn.model_selection.train_test_split scipy.sparse.issparse scipy.sparse.isspmatrix",
     WORK_OTHER},
    {"scipy.sparse.csgraph networkx igraph graph_tool rustworkx networkit", WORK_GRAPH},
    {"scipy.sparse sparse pyamg sksparse petsc4py pypardiso", WORK_SPARSE},
    {"sklearn torch tensorflow keras jax flax xgboost lightgbm catboost transformers",
     WORK_LEARNING},
    {"numpy.char numpy.strings nltk spacy difflib", WORK_STRING},
    {"scipy.signal.lfilter scipy.signal.sosfilt scipy.signal.filtfilt scipy.signal.sosfiltfilt",
     WORK_RECURRENCE},
};

WorkKind work_of_library(const char *dotted)
{
    for (size_t i = 0; dotted && i < COUNT_OF(LIBRARIES); i++)
        if (text_within(dotted, LIBRARIES[i].prefixes))
            return LIBRARIES[i].work;
    return WORK_OTHER;
}

Origins origins_new(Module *module)
{
    Origins self = {.module = module};

    vec_each(node, module->imports)
        self.imports_any |= work_of_library((*node)->name) != WORK_OTHER ||
                            text_among((*node)->name, "scipy scipy.signal sklearn.metrics");
    if (self.imports_any)
        self.origins = arena_array(module->arena, unsigned char, module->tree->nodes.count);
    return self;
}

static bool is_pairwise(const char *dotted)
{
    return text_starts_with(dotted, "sklearn.metrics.pairwise");
}

static WorkKind origin_of(Origins *self, const Node *node, int depth);

static WorkKind origin_of_parameter(Origins *self, const Node *parameter, int depth)
{
    const Node *function = parameter->parent->parent;
    WorkKind work = origin_of(self, parameter->kids[2], depth);

    if (function->kind != N_FUNCTION)
        return work;
    NodeList calls = near_calls_of(function);
    for (size_t i = 0; !work && i < calls.count && i < MOST_SOURCES; i++) {
        Node *receiver;
        may_call(calls.items[i], function, &receiver);
        Node **given = match_arguments(calls.items[i], receiver, function);
        work = given ? origin_of(self, given[node_index(parameter)], depth) : WORK_OTHER;
    }
    return work;
}

static WorkKind origin_of_target(Origins *self, const Node *target, int depth)
{
    const Node *parent = target->parent;

    if (parent->kind == N_PARAMETER)
        return origin_of_parameter(self, parent, depth);
    if (parent->kind == N_CLASS)
        return origin_of(self, parent->kids[HEAD], depth);
    return parent->kind == N_ASSIGN ? origin_of(self, parent->kids[0], depth) : WORK_OTHER;
}

static WorkKind origin_of_variable(Origins *self, const Node *node, int depth)
{
    const char *dotted = qualified_name(node);
    WorkKind work = WORK_OTHER;

    if (dotted)
        return work_of_library(dotted);
    if (node->kind == N_ATTRIBUTE && text_equal(node->name, "T"))
        return origin_of(self, node->kids[0], depth);
    NodeList targets = node->kind == N_ATTRIBUTE ? self->module->attribute_stores
                       : node->symbol            ? node->symbol->bindings
                                                 : (NodeList){0};
    for (size_t i = 0, tried = 0; !work && i < targets.count && tried < MOST_SOURCES; i++) {
        if (text_equal(targets.items[i]->name, node->name)) {
            work = origin_of_target(self, targets.items[i], depth);
            tried++;
        }
    }
    return work;
}

static WorkKind origin_of_result(Origins *self, const Node *call, int depth)
{
    const Node *function = call->kids[0], *defined = callee_of(call)->function;
    WorkKind work = WORK_OTHER;

    if (defined) {
        each_node(node, tree_of(defined), defined)
            if (!work && node->kind == N_RETURN && node->count)
                work = origin_of(self, node->kids[0], depth);
        return work;
    }
    /* These give plain arrays. */
    if (is_pairwise(qualified_name(function)) ||
        text_among(function->name, "toarray todense numpy dot diagonal sum mean predict "
                                   "predict_proba decision_function kneighbors transform "
                                   "fit_transform score spsolve solve to_numpy_array item"))
        return WORK_OTHER;
    work = origin_of(self, function, depth);
    if (!work && function->kind == N_ATTRIBUTE && !qualified_name(function))
        work = origin_of(self, function->kids[0], depth);
    return work == WORK_RECURRENCE || work == WORK_STRING ? WORK_OTHER : work;
}

static WorkKind find_origin(Origins *self, const Node *node, int depth)
{
    WorkKind work = WORK_OTHER;

    if (node->kind == N_NAME || node->kind == N_ATTRIBUTE)
        return origin_of_variable(self, node, depth);
    if (node->kind == N_CALL)
        return origin_of_result(self, node, depth);
    /* A sparse matrix times a vector is a vector. */
    if (node->kind == N_BINARY && node->op == OP_MATMUL)
        return origin_of(self, node->kids[0], depth) ? origin_of(self, node->kids[1], depth) : work;
    if (node->kind == N_SUBSCRIPT || node->kind == N_UNARY)
        return origin_of(self, node->kids[0], depth);
    if (node->kind == N_BINARY || node->kind == N_GROUP)
        each_child(child, node, 0)
            work = work ? work : origin_of(self, child, depth);
    return work;
}

static WorkKind origin_of(Origins *self, const Node *node, int depth)
{
    if (!node || node->scope->module != self->module || depth > MAX_DEPTH)
        return WORK_OTHER;
    if (!self->origins[node->id]) {
        self->origins[node->id] = WORK_OTHER + 1;
        self->origins[node->id] = (unsigned char)(find_origin(self, node, depth + 1) + 1);
    }
    return (WorkKind)(self->origins[node->id] - 1);
}

WorkKind library_work_at(Origins *self, const Node *node)
{
    if (node->kind != N_CALL && node->kind != N_BINARY && node->kind != N_SUBSCRIPT)
        return WORK_OTHER;
    const Node *first = node->kids[0];
    const char *dotted = node->kind == N_CALL ? qualified_name(first) : NULL;
    if (dotted || !self->imports_any)
        return work_of_library(dotted);
    WorkKind work = origin_of(self, first, 0);
    if (!work && node->kind == N_BINARY)
        return origin_of(self, node->kids[1], 0);
    if (!work && node->kind == N_CALL && first->kind == N_ATTRIBUTE)
        return origin_of(self, first->kids[0], 0);
    return work;
}

bool is_heavy_library_work(const Node *node, WorkKind work)
{
    if (node->kind != N_CALL)
        return node->kind == N_BINARY && node->op == OP_MATMUL;
    const char *name = node->kids[0]->name, *dotted = qualified_name(node->kids[0]);
    if (work == WORK_GRAPH)
        return dotted != NULL;
    return (dotted && strstr(dotted, ".sparse.linalg.")) || is_pairwise(dotted) ||
           text_among(name, "dot solve fit fit_transform fit_predict partial_fit train backward "
                            "cross_val_score predict predict_proba decision_function kneighbors");
}
