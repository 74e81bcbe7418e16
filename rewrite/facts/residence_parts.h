/* What the parts of the analysis in residence.h share. */
#ifndef NUMLIFT_FACTS_RESIDENCE_PARTS_H
#define NUMLIFT_FACTS_RESIDENCE_PARTS_H

#include "rewrite/facts/host_libraries.h"
#include "rewrite/facts/residence.h"

/* Guesses are held back until all that can be seen has been followed. */
typedef enum { FOLLOW_CALLS, GUESS_PARAMETERS, GUESS_THE_REST } Guessing;

typedef enum { MODULE_PORTED = 1, MODULE_ON_TARGET, MODULE_ON_NUMPY, MODULE_ON_HOST } ModuleState;

struct Survey {
    Arena *arena;
    const Survey *base; /* which a file's own cells start from, or NULL */
    Map cells;          /* private to residence.c */
    Map modules;        /* a file's or folder's path, without the ending, to ModuleState * */
    StringList stems;   /* the same paths */
    Guessing phase;
};

struct Residence {
    Arena *arena;
    Module *module;
    Survey *survey;
    Target target;
    StringList on_host;
    const char *stem;    /* the file's path, without the ending */
    bool imports_target; /* so the author has chosen what stays in NumPy */
    Residency *nodes;    /* by id. A binding's value is all that it is ever given */
    Arena *kept;         /* of those values, between the passes of a project's survey */
    bool is_stale;       /* something has changed since its last pass began */
};

/* A cell is a place that values reach from anywhere in the project. */
typedef enum {
    CELL_GLOBAL = 'G', /* owner: a module */
    CELL_STARS = 'S',  /* the modules that one takes every name from */
    CELL_LOADS =
        'L', /* name: "h5py" if importing the module leads to that, "self" if another imports it */
    CELL_ATTRIBUTE = 'A', /* no owner */
    CELL_ARGUMENT = 'P',  /* owner: a function; name: a place, a keyword or "*" */
    CELL_FILLED = 'F',    /* what the function adds to a container that it is given there */
    CELL_CALLED = 'C',
    CELL_RESULT = 'R',
    CELL_BASES = 'B', /* owner: a class with no __init__ of its own */
} Cell;

Held cell_get(const Residence *self, Cell cell, const char *owner, const char *name);
void cell_add(Residence *self, Cell cell, const char *owner, const char *name, Held value);

/* residence_flow.c */
void follow_statement(Residence *self, Node *statement);
void bind_target(Residence *self, Node *target, Held value);
/* Notes that the container in this variable or attribute now holds such an item. */
void add_item(Residence *self, Node *container, Held item);
/* Gives the function its parameters' values, and returns what stands for it. */
Held follow_function(Residence *self, Node *function);
const char *definition_id(const Residence *self, const Node *definition);

/* residence_expression.c */
Held follow_expression(Residence *self, Node *node);
Held follow_arithmetic(Residence *self, Node *operation, Held left, Held right);
/* What to_device() makes of it. */
Held once_converted(Arena *arena, Held value);

/* residence_demand.c */
/* Whether array work is done with the expression's value, here or wherever it goes. */
bool awaits_array_work(const Residence *self, const Node *node);

/* residence_call.c */
Held follow_call(Residence *self, Node *call);
Held call_on_host(Residence *self, Node *call, LibraryCall library);
/* Something that cannot be seen may call it, with anything. */
void let_escape(Residence *self, Held value);
/* Of an argument as in call_argument; no kinds when it is absent. */
Held argument_value(const Residence *self, const Node *call, int place, const char *keyword);

/* residence_library.c */
Held call_builtin(Residence *self, Node *call, const char *name);
Held call_container_method(Residence *self, Node *call, Held receiver);

/* residence_numpy.c */
Held call_numpy(Residence *self, Node *node, const char *dotted, bool on_target);
Held call_helper(Residence *self, Node *node, const char *name);
Held call_array_method(Residence *self, Node *node, Held receiver);

/* residence_import.c */
const char *module_stem(Arena *arena, const char *path);
bool imports_package(const Module *module, const char *package);
Held imported_value(Residence *self, const Node *imported);
/* An attribute of one of Held.names. */
Held member_of(Residence *self, const char *owner, const char *name);
Held unbound_value(Residence *self, Node *name);

#endif
