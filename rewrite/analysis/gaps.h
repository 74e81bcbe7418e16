/* Where source text uses something of NumPy's that the target lacks. */
#ifndef NUMLIFT_ANALYSIS_GAPS_H
#define NUMLIFT_ANALYSIS_GAPS_H

#include "rewrite/analysis/module.h"
#include "rewrite/library/target.h"

typedef enum {
    GAP_NONE,
    GAP_NAME,    /* at the whole of a dotted name, or at a method's attribute */
    GAP_KEYWORD, /* at a call, which gives `keyword` by name or by place */
    GAP_STEP,    /* at a subscript */
} GapKind;

typedef struct {
    GapKind kind;
    const char *name; /* as in target.h; NULL for a step */
    const char *keyword;
    /* What must be an array or a generator for this to be a gap at all, when the source does not
     * show that it is one. NULL when the gap is certain. */
    const Node *doubt;
} Gap;

/* The table's name for a name or attribute that is not itself part of a longer dotted name, or
 * NULL. `doubt` is as in Gap. */
const char *table_name(const Node *node, const Node **doubt);

/* Ask it of every node; each gap is given at one node only. */
Gap gap_at(Target target, const Node *node);
/* "`numpy.std`", "`order=` on `numpy.zeros`", "slices with a step". */
const char *gap_describe(Arena *arena, Gap gap);

/* The parameter that one of the call's arguments gives, if the target's `name` lacks it. */
const char *lacking_parameter(Target target, const Node *call, const char *name,
                              const Node *argument);
/* Whether the index is a slice whose step may be other than 1. */
bool slice_has_step(const Node *index);

/* The name under which a port keeps NumPy itself. */
#define HOST_ALIAS "host_np"
/* Ends the first line of each definition that a port adds. */
#define HELPER_MARK "# numlift: ignore (added by the port)"

/* Whether the file imports the target, outside of any function. */
bool imports_runtime(const Module *module, Target target);
/* Whether a dotted name starts from NumPy itself, in a file that has it beside the target. */
bool is_host_name(Target target, const Node *node);
/* "helper._std" if the name refers to that definition, under any suffix; else NULL. */
const char *helper_named_by(const Node *name);

#endif
