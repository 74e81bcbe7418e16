/* Between the parts of inference: variables (value_analysis.c), expressions (infer.c), library
 * calls (infer_call.c), the project's functions (infer_function.c) and fields (infer_field.c). */
#ifndef NUMLIFT_ANALYSIS_INFER_H
#define NUMLIFT_ANALYSIS_INFER_H

#include "rewrite/analysis/value_analysis.h"

struct ValueAnalysis {
    /* The likely policy, which then gives every operand and needs none of the rest. */
    Value (*presume)(const Node *operand);
    Scope *frame;
    struct Entry **entries; /* by node: a binding's value, or an expression's in the given epoch */
    unsigned epoch;         /* advances whenever a binding's value changes */
    bool general, solved;
    uint32_t settled; /* the steps before this one have their last values */
    Atom salt;        /* keeps its atoms apart from those of other calls */
    const Value *arguments;
    NodeList own_calls; /* of a recursive function, all of which give `own_result` */
    Value own_result;
    const struct Refinement *assumed;
    Value *unions; /* by variable, for those with very many bindings: all their values so far */
};

/* A general one, with nothing worked out. */
ValueAnalysis *analysis_new(Scope *frame);
/* Afresh. */
void analysis_solve(ValueAnalysis *self);
/* Before any other analysis of the module. */
void solve_fields(Module *module);

typedef struct {
    Arena *arena;
    ValueAnalysis *analysis;
    const Step *before; /* where to look variables up; NULL for where each stands */
} Inference;

Value infer(const Inference *self, const Node *node);
Value infer_expression(const Inference *self, const Node *node);
Value infer_attribute(const Inference *self, const Node *node);
Value infer_api_call(const Inference *self, const Node *node, const Api *api);
/* One of the arrays that a call of meshgrid gives. */
Value infer_grid(const Inference *self, const Node *call, size_t place);
Value infer_invocation(const Inference *self, const Node *call, Invocation invocation);
/* What a statement or clause stores in a name, an attribute or a tuple of them. */
Value infer_target(const Inference *self, const Node *target);
/* Of a variable that another frame binds, at any time. */
Value infer_outer(Symbol *symbol, bool may_solve);
/* A new one, or the `self` of a method. */
Value infer_instance(const Node *class, const Node *method);
Value infer_field(const Inference *self, Value object, const Node *attribute);
/* `args.n`, where `args` is what argparse gave. */
Value infer_option(const Node *attribute);
/* Whether a call of `add_argument` has a flag that spells the name. */
bool declares_option(const Node *call, const char *name);
/* What stays true of a value between where it is stored and where it is read. */
Value value_when_read(const Node *reference, const Step *before, Value value);

/* Whether a test keeps a None that the binding gives from getting as far as `place`. */
bool is_none_ruled_out(const Node *binding, const Node *place);

bool is_new_axis(const Node *index);
Value infer_arithmetic(Arena *arena, Operator op, Value left, Value right);
Value infer_product(Arena *arena, Value left, Value right);
/* What iterating over the value, or unpacking it, yields. */
Value infer_element(Arena *arena, Value whole);
/* The dtypes that an expression such as `np.float32` or `u.dtype` names. */
Dtypes infer_dtype(const Inference *self, const Node *node);

#endif
