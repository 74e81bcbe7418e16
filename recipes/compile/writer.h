/* Writes a kernel out, once inference has left its notes. */
#ifndef NUMLIFT_RECIPES_COMPILE_WRITER_H
#define NUMLIFT_RECIPES_COMPILE_WRITER_H

#include "recipes/compile/candidates.h"
#include "recipes/compile/kernel.h"

typedef struct {
    const Node *call;
    const char *value, *kind;
} Hoisted;

/* One function's text, in which a tab stands for a level of indentation. */
typedef struct {
    Instance *instance;
    Buffer text;
    int depth;
    const Node *statement;
    Vec(Hoisted) hoisted;
    StringList pending; /* lines that follow the statement */
    size_t next_comment;
    bool is_first_pass; /* of the innermost loop */
} Page;

typedef struct {
    const char *name, *text, *original;
} Copy;

typedef struct {
    const char *own, *name;
} Spelled;

typedef struct {
    Kernel *kernel;
    Arena *arena;
    const Node *top; /* the module's statement above which the kernel goes */
    Page *page;
    Vec(Copy) copies;
    Vec(Spelled) spellings;      /* of the helpers that the text needs */
    StringList helpers;          /* the texts of those that the file lacks */
    StringList globals;          /* the names that it adds to the file */
    const char *numpy;           /* the name under which it imports NumPy, if it has to */
    const char *builtins, *math; /* likewise */
    const char *optional_import; /* of NumPy, in a file that loads without it */
    int pass;
    bool has_grown; /* more is tracked than when this pass began, so it must be made again */
} Writer;

typedef struct {
    const char *definitions; /* the kernel and the functions that it calls */
    const char *test;        /* runs it, and holds if it finished */
    StringList lines;        /* take up its results */
} KernelText;

typedef struct {
    StringList inputs;     /* of the decorator */
    StringList parameters; /* of the kernel */
    StringList arguments;  /* of the call */
} Interface;

enum { LINE_WIDTH = 96 };

/* write_kernel.c, write_inputs.c and write_results.c */

/* False if it has rejected the kernel. */
bool write_kernel(Writer *self, KernelText *out);
void take_inputs(Writer *self, Interface *interface);
/* Whether a list that came in goes out again, itself or its rows. */
bool is_refilled(const Place *place);
/* Ends the kernel. `value` is what it returns from the author's function, or NULL. */
void write_results(Writer *self, const Node *value);

/* write_statements.c */

void write_line(Writer *self, const char *format, ...) PRINTF_LIKE(2);
void write_statements(Writer *self, const Node *first, const Node *last);
/* The name of the function's copy, which is written if need be. */
const char *write_instance(Writer *self, Instance *instance);
/* A variable's name with those of its flag and shadow, as parameters or arguments. */
void list_with_companions(Writer *self, Variable *variable, StringList *names);
/* For a variable with a flag that is no cell, at the start of its function. */
void write_unset(Writer *self, Variable *variable);
/* Drops the names that an earlier pass gave out. */
void forget_names(Arena *arena, Instance *instance);
Variable *variable_of(const Writer *self, const Place *place);

/* write_expressions.c */

Note *note_here(const Writer *self, const Node *node);
const char *write_expression(Writer *self, const Node *node);
/* The same where no brackets are around it. */
const char *write_whole(Writer *self, const Node *node);
/* The `for` and `if` parts of a comprehension. */
const char *write_clauses(Writer *self, const Node *comprehension);
const char *write_target(Writer *self, const Node *target);
const char *write_call(Writer *self, const Node *node);
/* With `{}` standing for `inner`. `node` may be NULL if the form has no other braces. */
const char *expand_form(Writer *self, const Node *node, const char *form, const char *inner);
/* How to read or assign it, its flag, and its shadow. */
const char *value_text(Writer *self, const Variable *variable);
const char *flag_name(Writer *self, Variable *variable);
const char *flag_text(Writer *self, Variable *variable);
bool has_flag(const Variable *variable);
/* Any value that Numba holds as it does this type. */
const char *sample_of(Writer *self, Type type);
/* The source with each of `parts`, which are in order, replaced by the text in the same place. */
const char *spliced(Arena *arena, const Node *node, NodeList parts, StringList texts);

/* shadow.c */

const char *shadow_name(Writer *self, Variable *variable);
const char *shadow_text(Writer *self, Variable *variable);
bool is_tracked(const Variable *variable);
/* The kind of an expression that has not been evaluated yet. */
const char *kind_of(Writer *self, const Node *node);
const char *kind_of_variable(Writer *self, Variable *variable, Type type);
/* The shadow of any value of a type that is not ambiguous, and a sample of it for one that is. */
const char *sample_kind(Writer *self, Type type);
/* These write what keeps the shadows in step, ahead of the statement itself. */
void shadow_assignment(Writer *self, const Node *target, const Node *source);
void shadow_mutation(Writer *self, const Node *node);
/* The header of a loop or clause, on either side of its `in`. */
const char *shadowed_target(Writer *self, const Node *target);
const char *shadowed_items(Writer *self, const Node *target, const Node *iterable);
/* After that, for targets whose kind is the same on each pass. */
void shadow_targets(Writer *self, const Node *target);

/* runtime.c */

/* How the file spells a helper, a builtin and one of NumPy's names. */
const char *helper_spelling(Writer *self, const char *name);
const char *builtin_name(Writer *self, const char *name);
const char *math_name(Writer *self);
const char *array_name(Writer *self, const char *name);
/* A new name for the top of the file. */
const char *global_name(Writer *self, const char *wish);
void add_helpers(Writer *self);
/* For Watch.tools. */
const char *kind_tools(Arena *arena);

#endif
