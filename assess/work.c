#include "assess/work.h"

#include "assess/gates/unsuited_workloads.h"
#include "assess/rules/heat.h"
#include "assess/sizes.h"
#include "rewrite/analysis/calls.h"

#include <string.h>

/* Text is quick to handle beside a large array, so it must fill a file to dominate it. */
enum { HOT_WEIGHT = 10, HEAVY_WEIGHT = 6, HOT_STRING_WEIGHT = 3, FEWEST_STRING_STATEMENTS = 2 };
enum { MAX_CALL_DEPTH = 8 };

/* Of light work on a library's answer, however often it repeats. */
static const double TAIL_WEIGHT = 0.25;

static const WorkInfo WORKS[WORK_COUNT] = {
    [WORK_OTHER] = {"other", "other work", NULL},
    [WORK_ELEMENT_LOOP] = {"element loop", "loops over elements", NULL},
    [WORK_MONTE_CARLO] = {"monte carlo", "Monte Carlo draws", NULL},
    [WORK_FFT] = {"fft", "FFTs", NULL},
    [WORK_DENSE] = {"dense algebra", "dense algebra", NULL},
    [WORK_STENCIL] = {"stencil", "stencils", NULL},
    [WORK_REDUCTION] = {"reduction", "reductions", NULL},
    [WORK_ELEMENTWISE] = {"elementwise", "elementwise arithmetic", NULL},
    [WORK_SPARSE] = {"sparse", "sparse-matrix work",
                     "`cupyx.scipy.sparse` on one GPU, or Legate Sparse or PETSc on several"},
    [WORK_GRAPH] = {"graph", "graph work", "RAPIDS cuGraph, which NetworkX can use as a backend"},
    [WORK_LEARNING] = {"ml framework", "machine-learning framework work",
                       "the framework's own GPU support, or RAPIDS cuML for scikit-learn"},
    [WORK_STRING] = {"string", "string work", "RAPIDS cuDF's string columns"},
    [WORK_RECURRENCE] = {"recurrence", "sequential recurrence",
                         "Numba's `@njit` on the CPU, or many independent sequences as one array"},
};

const WorkInfo *work_info(WorkKind work)
{
    return &WORKS[work];
}

bool work_suits_arrays(WorkKind work)
{
    return work != WORK_OTHER && work < WORK_SPARSE;
}

typedef struct {
    const Observations *observations;
    const Tree *tree;
    Origins origins;
    WorkKind *from_rules; /* by statement */
    size_t hot_strings;
    bool uses[WORK_COUNT];        /* whether the file calls a library of that kind */
    double from_heat[WORK_COUNT]; /* what being hot adds to light work outside time loops */
    Workload workload;
} Classifier;

typedef struct {
    WorkKind library, array;
    bool is_heavy, is_text, is_output;
    uint32_t end;
} Signs;

static WorkKind first_of(WorkKind a, WorkKind b)
{
    return !a || (b && b < a) ? b : a;
}

static bool is_array_operand(const Classifier *self, const Node *node)
{
    return holds_array(node) || was_seen_as_array(node, self->observations);
}

static WorkKind work_of_call(const Classifier *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    const char *owner = callee->owner ? callee->owner : "";

    if (text_among(owner, "numpy.random rng"))
        return is_draw(call) && holds_array(call) ? WORK_MONTE_CARLO : WORK_OTHER;
    if (text_equal(owner, "array") ? !callee->receiver || !is_array_operand(self, callee->receiver)
                                   : !text_starts_with(owner, "numpy"))
        return WORK_OTHER;
    if (callee->api && callee->api->result == AS_REDUCTION)
        return WORK_REDUCTION;
    if (text_equal(owner, "numpy.fft"))
        return WORK_FFT;
    if (text_equal(owner, "numpy.linalg") || callee->row->traits & FN_PRODUCT)
        return WORK_DENSE;
    if (callee->row->traits & FN_STENCIL)
        return WORK_STENCIL;
    return text_starts_with(owner, "numpy.testing") || callee->row->traits & FN_TO_PYTHON
               ? WORK_OTHER
               : WORK_ELEMENTWISE;
}

static WorkKind array_work_at(const Classifier *self, const Node *node)
{
    if (node->kind == N_CALL)
        return work_of_call(self, node);
    if (node->kind == N_SUBSCRIPT)
        return is_array_operand(self, node->kids[0]) || text_equal(node->kids[0]->name, "mgrid")
                   ? WORK_ELEMENTWISE
                   : WORK_OTHER;
    if ((node->kind != N_BINARY && node->kind != N_COMPARE && node->kind != N_UPDATE) ||
        node->op >= OP_IN)
        return WORK_OTHER;
    if (!is_array_operand(self, node->kids[0]) && !is_array_operand(self, node->kids[1]))
        return WORK_OTHER;
    return node->op == OP_MATMUL ? WORK_DENSE : WORK_ELEMENTWISE;
}

static void read_signs(Classifier *self, const Node *node, Signs *signs)
{
    WorkKind library = library_work_at(&self->origins, node);

    self->uses[library] = true;
    signs->library = first_of(signs->library, library);
    signs->is_heavy |= library && is_heavy_library_work(node, library);
    signs->array = first_of(signs->array, array_work_at(self, node));
    signs->is_text |= is_string_work(node);
    signs->is_output |= node->kind == N_CALL && callee_of(node)->api &&
                        (callee_of(node)->effects & EMITS) && node->parent->kind <= N_ASSIGN;
}

static const Node *own_part(const Node *statement)
{
    return statement->kind >= N_IF ? statement->kids[HEAD] : statement;
}

static Signs signs_of(Classifier *self, const Node *statement)
{
    const Node *own = own_part(statement);
    Signs signs = {.end = own->span.end, .array = self->from_rules[statement->id]};

    each_node(node, self->tree, own)
        read_signs(self, node, &signs);
    return signs;
}

static bool is_piecemeal(const Node *statement)
{
    return (node_is_loop(statement) && passes_of(statement)->over >= OVER_CELLS) ||
           piecemeal_loop_around(statement);
}

static bool is_in_time_loop(const Node *node)
{
    for (int depth = 0; node && depth < MAX_CALL_DEPTH; depth++, node = heat_of(node).call)
        for (const Node *loop = loop_around(node); loop; loop = loop_around(loop))
            if (passes_of(loop)->over == OVER_STEPS)
                return true;
    return false;
}

/* Next to a library, such work may be no more than its bookkeeping. */
static bool is_light(const Classifier *self, const Node *statement, WorkKind work)
{
    return self->origins.imports_any &&
           (work == WORK_ELEMENT_LOOP || work == WORK_REDUCTION || work == WORK_ELEMENTWISE) &&
           !is_in_time_loop(statement);
}

static void add_weight(Classifier *self, const Node *statement, WorkKind work, double weight)
{
    if (is_light(self, statement, work)) {
        if (uses_library_answer(&self->origins, own_part(statement)))
            weight = TAIL_WEIGHT;
        else
            self->from_heat[work] += weight - 1;
    }
    self->workload.weights[work] += weight;
}

static void add_statement(Classifier *self, const Node *statement, WorkKind imposed)
{
    Signs signs = signs_of(self, statement);
    WorkKind work = signs.library ? signs.library : imposed;

    if (!work && !signs.is_output)
        work = is_piecemeal(statement) ? WORK_ELEMENT_LOOP : signs.array;
    if (!work && signs.is_text)
        work = WORK_STRING;
    if (!work)
        return;
    bool hot = imposed || is_repeated(statement), by_hand = work == WORK_STRING && !signs.library;
    self->hot_strings += work == WORK_STRING && (hot || signs.library);
    add_weight(self, statement, work,
               by_hand ? (hot ? HOT_STRING_WEIGHT : 0)
                       : (hot ? HOT_WEIGHT : 1) * (signs.is_heavy ? HEAVY_WEIGHT : 1));
    LineRange lines = {tree_line(self->tree, statement->span.start),
                       tree_line(self->tree, signs.end)};
    vec_push(self->tree->arena, &self->workload.statements, (WorkLines){lines, work});
}

static bool does_work(const Node *statement)
{
    return (statement->kind >= N_EXPRESSION && statement->kind <= N_RETURN) ||
           (statement->kind >= N_IF && statement->kind <= N_FOR);
}

static WorkKind work_of_loop(const Node *loop)
{
    if (is_graph_search(loop))
        return WORK_GRAPH;
    return is_recurrence(loop) && !is_compiled(loop) ? WORK_RECURRENCE : WORK_OTHER;
}

static WorkKind work_of_rule(const char *code)
{
    if (text_among(code, "R101 R103 R110"))
        return WORK_ELEMENT_LOOP;
    return text_equal(code, "R005") ? WORK_STENCIL : WORK_OTHER;
}

/* With sparse features and a model, the loops beside them only gather and score the samples. */
static void discount_bookkeeping(Classifier *self)
{
    double *weights = self->workload.weights;

    if (!self->uses[WORK_SPARSE] || !self->uses[WORK_LEARNING])
        return;
    for (WorkKind work = 0; work < WORK_COUNT; work++)
        weights[work] -= self->from_heat[work];
    /* A fit on sparse features is as much the one kind of work as the other. */
    weights[WORK_SPARSE] = weights[WORK_LEARNING] =
        (weights[WORK_SPARSE] + weights[WORK_LEARNING]) / 2;
}

Workload workload_of(const Assessment *assessment, const Observations *observations)
{
    const Tree *tree = assessment->module->tree;
    Classifier self = {.observations = observations,
                       .tree = tree,
                       .origins = origins_new(assessment->module),
                       .from_rules = arena_array(tree->arena, WorkKind, tree->nodes.count)};
    const Node *loop = NULL;
    WorkKind imposed = WORK_OTHER;

    vec_each(finding, assessment->findings) {
        WorkKind *known = &self.from_rules[node_statement((Node *)finding->node)->id];
        *known = first_of(*known, work_of_rule(finding->rule->code));
    }
    vec_each(at, tree->nodes) {
        if (!does_work(*at))
            continue;
        if (!imposed || !node_contains(loop, *at)) {
            loop = *at;
            imposed = node_is_loop(loop) ? work_of_loop(loop) : WORK_OTHER;
        }
        add_statement(&self, *at, imposed);
    }
    if (self.hot_strings < FEWEST_STRING_STATEMENTS)
        self.workload.weights[WORK_STRING] = 0;
    discount_bookkeeping(&self);
    return self.workload;
}
