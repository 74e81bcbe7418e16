/* The definitions and imports that RR-api and RR-rng add to the top of a file. */
#ifndef NUMLIFT_RECIPES_PORT_API_LIBRARY_H
#define NUMLIFT_RECIPES_PORT_API_LIBRARY_H

#include "rewrite/engine/embedded.h"
#include "rewrite/engine/rewrite.h"

/* What one rewrite adds. Start one as `Library library = {.rw = rw, .where = node};`. */
typedef struct {
    Rewrite *rw;
    const Node *where; /* the first place that needs it */
    const char *alias;
    bool has_host, has_builtins;
    Map names; /* of the definitions, in the file */
    StringList paragraphs;
} Library;

/* Each gives the name to write, and adds to the file whatever that needs. */
const char *library_array_name(Library *self, const Node *where, const char *name);
const char *library_host_name(Library *self, const char *name);
const char *library_helper(Library *self, const char *name);
/* For a class, with more methods. */
const char *library_class(Library *self, const char *name, const char *methods);
/* Adds `name = value` after all of those. */
void library_add_variable(Library *self, const char *name, const char *value);
/* Makes the edits for the definitions and variables. */
void library_close(Library *self);

/* Its text as it stands in the backend module, and those of the helpers that it calls. */
StringList helper_with_needs(Arena *arena, const char *name, const char *methods);
/* The text of a method, after a blank line; NULL if there is none. */
const char *helper_method(Arena *arena, const char *name);
/* An argument of the call that the helper does not take after `leading` others, or NULL. */
const Node *helper_refuses(const char *name, const Node *call, int leading);

/* All that the statement evaluates, with lambdas, f-strings and the body of a class. */
NodeList nodes_evaluated_by(const Node *statement);
/* As the author wrote it, for use between commas again. */
const char *argument_text(const Node *argument);
void insert_at(Rewrite *rw, const Node *node, uint32_t offset, const char *text);
/* Puts `function(` and `)` around the node. */
void wrap_in_call(Rewrite *rw, const Node *node, const char *function);
/* From `f(` to `function(leading`, with a comma if the call has arguments. */
void replace_callee(Rewrite *rw, const Node *call, const char *function, const char *leading);
/* Just after the call's opening bracket. */
uint32_t arguments_start(const Node *call);

#endif
