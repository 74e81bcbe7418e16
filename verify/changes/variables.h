/* The variables that statements read and bind, going by their words: `dx` stands for `dx`,
 * `self.dx` and `params["dx"]`, which usually hold the same. */
#ifndef NUMLIFT_VERIFY_CHANGES_VARIABLES_H
#define NUMLIFT_VERIFY_CHANGES_VARIABLES_H

#include "base/string_set.h"
#include "verify/changes/outline.h"

/* A name, with any attributes and string keys: `self.params["dx"]`. */
bool is_variable(const Node *node);
/* As Python would print it. Anything else is as it was written. */
const char *variable_text(const Node *node);
const char *variable_word(const Node *node);

/* The whole variables and the numbers that it reads; for `a.sum()`, the variable is `a`. With
 * `nested`, also those of the statements in it, but not of definitions. */
NodeList reads_in(const Node *root, bool nested);
/* Numbers are words too, which start with #. */
StringList words_read(const Node *root);

typedef struct {
    const Statement *statement;
    const Node *target; /* an expression, an N_IMPORTED or an N_PARAMETER */
    const Node *value;  /* or NULL */
    const char *word;
    StringSet read;
} Binding;

typedef Vec(Binding) BindingList;

/* Each variable that the statements give a value. */
BindingList bindings_in(Arena *arena, StatementList statements);
/* Those whose form `others` lack, or have less often. */
StatementList only_in(Arena *arena, StatementList statements, StatementList others);

#endif
