/* How a guard that numlift wrote is recognised when the file is read again. */
#ifndef NUMLIFT_ANALYSIS_GUARD_TEXT_H
#define NUMLIFT_ANALYSIS_GUARD_TEXT_H

#include "rewrite/analysis/module.h"

/* Ends the first line of each function that guards call. */
#define GUARD_MARK "# numlift: ignore (added for guards)"
/* The same for the functions and classes that kernels need. */
#define KERNEL_MARK "# numlift: ignore (added for kernels)"
/* The error in the `else` of a kernel's loop that is written for its first pass alone. */
#define NO_PASSES "\"a loop has no passes\""
/* Follows a guard's `else:`, or stands above a statement with a guarded expression. */
#define FALLBACK_MARK "# numlift: the original, for other inputs"

typedef enum {
    GUARD_NONE,
    GUARD_LENIENT,
    GUARD_PLAIN,
    GUARD_NUMBER,
    GUARD_WRITABLE,
    GUARD_STORED,
    GUARD_DEFINED,
    GUARD_RECORDS,
    GUARD_VECTORS,
    GUARD_HELPER_COUNT,
} GuardHelper;

/* A file that uses the name for something else gives it a suffix. */
const char *guard_helper_name(GuardHelper helper);
GuardHelper guard_helper_defined_by(const Node *statement);
/* What a name refers to. */
GuardHelper guard_helper_named_by(const Node *name);
/* Its definition in the file, or NULL. */
const Node *guard_helper_in(const Module *module, GuardHelper helper);

/* Whether it is a name for one of those with KERNEL_MARK. */
bool is_kernel_helper(const Node *name);
bool defines_kernel_helper(const Node *statement);

bool has_guards(const Module *module);
/* Whether an `if` or a conditional expression is one, with the original code on its other side. */
bool is_guard(const Node *node);
/* Whether it is on that other side, which no rule reports and no recipe returns to. */
bool is_fallback(const Node *node);

#endif
