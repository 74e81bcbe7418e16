/* What the parts of RR-backend share. */
#ifndef NUMLIFT_RECIPES_PORT_BACKEND_H
#define NUMLIFT_RECIPES_PORT_BACKEND_H

#include "recipes/port/backend_place.h"
#include "rewrite/engine/rewrite.h"

/* One file's one rewrite. */
typedef struct {
    Rewrite *rw;
    Arena *arena;
    Module *module;
    const LocationAnalysis *locations;
    BackendPlace place;
    NodeList moved;     /* the definitions that go to the backend module */
    Map names;          /* of the helpers that it has taken, in the file */
    StringList helpers; /* to import from there: "to_host as to_host_2" */
} Gatherer;

/* backend.c */

/* The name of the helper in the file, which takes it if it has not yet. */
const char *helper_name(Gatherer *self, const char *name);
/* An edit that no RUN has to reach. */
void edit_quietly(Gatherer *self, Span span, const char *text);

/* backend_callers.c */

/* Decorates the functions and classes that code outside the port may call. */
void adapt_public_definitions(Gatherer *self);
/* Whether the file has to say that it is inside the port. */
bool needs_device_flag(const Gatherer *self);

/* backend_lists.c */

/* For a public function or class, on CuPy. */
void accept_lists(Gatherer *self, const Node *definition);

#endif
