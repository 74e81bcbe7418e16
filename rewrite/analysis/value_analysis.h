/* Infers the values in one frame, given what its parameters are.
 *
 * The general analysis covers every call and every pass of every loop, so what holds in it is
 * proved. It assumes nothing of an open function's parameters, and gives a closed one the join of
 * its callers' arguments. A sample follows only the first pass, with the arguments of one visible
 * call, so what fails in it is refuted. */
#ifndef NUMLIFT_ANALYSIS_VALUE_ANALYSIS_H
#define NUMLIFT_ANALYSIS_VALUE_ANALYSIS_H

#include "rewrite/analysis/call_graph.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/value.h"

typedef struct ValueAnalysis ValueAnalysis;
struct Refinement;

typedef struct {
    ValueAnalysis *analysis;
    const Node *call; /* NULL for the sample that assumes nothing of the parameters */
} Sample;

ValueAnalysis *general_values(Scope *frame);
/* The same, as it would be behind a guard that is not written yet. */
ValueAnalysis *assumed_values(const struct Refinement *assumed);
/* Cheaper, and only for inferred_before() at the first statement behind the guard. */
ValueAnalysis *assumed_on_entry(const struct Refinement *assumed);
/* `arguments` has a value for each parameter, or is NULL. */
ValueAnalysis *sample_values(Scope *frame, const Value *arguments);
/* Sample 0 assumes nothing, and the rest follow the visible calls. Past the last, `analysis` is
 * NULL. Each is made when it is first asked for, since most need another file to be read. */
Sample sample_at(Scope *frame, size_t index);

/* Of an expression where it stands. Of a name that is being bound, the value that it gets. */
Value inferred_value(ValueAnalysis *self, const Node *node);
/* What the expression would be if it were evaluated just before `step`. */
Value inferred_before(ValueAnalysis *self, const Node *node, const Step *step);
/* In the general analysis. */
Value value_of(const Node *node);
/* The bindings that a local name may have, where it stands or else before the step, however cells
 * are run and whenever a generator expression is iterated. */
NodeList possible_bindings(const Node *name, const Step *before);

/* invocation_of, given what is proved of the receiver, unless the function may be patched. */
Invocation sure_invocation(const Node *call);
/* Whether the attribute is merely stored in an instance of a closed class: it is no property, and
 * only the file's own stores change it. */
bool is_plain_field(const Node *attribute);
/* The expression that a target takes its value from, if it has one to itself; else NULL. */
const Node *source_of_target(const Node *target);

#endif
