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
    StringList helpers; /* to import from there: "to_host as to_host_2" */
} Gatherer;

/* backend.c */

/* Has the file import the helper as `local`, and the backend module define it. */
void take_helper(Gatherer *self, const char *name, const char *local);
/* An edit that no RUN has to reach. */
void edit_quietly(Gatherer *self, Span span, const char *text);

/* backend_callers.c */

/* Decorates the functions and classes that code outside the port may call. */
void adapt_public_definitions(Gatherer *self);
/* Whether the file has to say that it is inside the port. */
bool needs_device_flag(const Gatherer *self);

#endif
