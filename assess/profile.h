/* The stacks that a RUN was caught in. */
#ifndef NUMLIFT_ASSESS_PROFILE_H
#define NUMLIFT_ASSESS_PROFILE_H

#include "rewrite/engine/engine.h"

typedef struct {
    const char *path; /* from the project's root */
    int line;
} StackLine;

typedef struct {
    Vec(StackLine) lines; /* the project's own, from the innermost outwards; at least one */
    const char *library;  /* the Python module that the innermost had called, or "" */
    double seconds;
    size_t processes; /* that were caught in it */
} Stack;

typedef struct {
    Vec(Stack) stacks; /* all different */
    double seconds;
    size_t samples;
} Profile;

bool stack_passes_through(const Stack *self, const char *path, LineRange lines);

#endif
